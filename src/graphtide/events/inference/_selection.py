"""Choosing among effects, by how well they foresee later events."""

import math

import numpy as np
from scipy import special

from graphtide.core.arrays import Bools, Floats, Ints, Times
from graphtide.events.data.design import Design
from graphtide.events.inference.logit import SEARCH_RIDGE, Logit, Optimiser

_RUN = 20
_ROUGH = 0.01
"""How near its optimum a fit must be, in log-likelihood, to be compared with another."""
_LINEAR = 20.0
"""The loss of log-likelihood up to which a fit is updated by its curvature alone."""


def select(
    design: Design, time: Times, earlier: int, kept: Bools, *, start: Floats, tried: int
) -> tuple[Bools, Floats]:
    """The effects to use, and their weights on the ``earlier`` choices. ``kept`` ones always stay.

    The weakest effect goes, again and again. It stops at one that is clear on the earlier choices,
    and without which the later ones are foreseen worse than at best, by over a standard error.
    Being clear allows for how many effects were ``tried``. The first fit begins at ``start``.
    """
    optimiser, later = (
        Optimiser(Logit(design, slice(earlier)), SEARCH_RIDGE),
        Logit(design, slice(earlier, None)),
    )
    earlier_runs, later_runs = _runs(time[:earlier]), _runs(time[earlier:])
    free, clear = np.ones(len(kept), np.bool_), special.ndtri(0.025 / tried) ** 2
    point = optimiser.optimum(start, free, _ROUGH)
    weights, lost = point.weights, 0.0

    def held_out(weights: Floats) -> Floats:
        return np.add.reduceat(later.log_likelihoods(weights), later_runs)

    best = held_out(weights)
    while (free & ~kept).any():
        covariance = optimiser.covariance(point, free)
        strength = np.where(kept[free], np.inf, weights[free] ** 2 / np.diag(covariance))
        place = int(strength.argmin())
        fewer, moved, shift = free.copy(), weights.copy(), np.zeros(len(free))
        shift[free] = covariance[place] / covariance[place, place]
        weakest = np.flatnonzero(free)[place]
        moved -= shift * weights[weakest]
        fewer[weakest], moved[weakest] = False, 0.0
        lost += strength[place] / 2
        found = held_out(moved)
        if lost > _LINEAR or _is_worse(best - found):
            # Bursts make the likelihood overstate its evidence by this much.
            scatter = (np.add.reduceat(point.scores @ shift, earlier_runs) ** 2).sum()
            inflation = max(scatter * covariance[place, place], 1)
            point, lost = optimiser.optimum(moved, fewer, _ROUGH), 0.0
            moved, found = point.weights, held_out(point.weights)
            fall = optimiser.logit.log_likelihoods(weights).sum() - point.log_likelihoods.sum()
            if 2 * fall > clear * inflation and _is_worse(best - found):
                break
        free, weights = fewer, moved
        best = max(best, found, key=np.sum)
    return free, weights


def _runs(time: Times) -> Ints:
    """Where each run of a few choices begins. Those at one time stay together."""
    length = min(_RUN, 1 + len(time) // _RUN)
    return np.unique(np.searchsorted(time, time[::length]))


def _is_worse(losses: Floats) -> bool:
    return bool(losses.sum() > losses.std() * math.sqrt(len(losses)))
