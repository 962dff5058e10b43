"""A law's weights as smooth curves over time, by local likelihood."""

from functools import partial

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth.inference.optimiser import softened
from graphtide.growth.inference.records import Curve, RoleFit
from graphtide.growth.likelihood.objective import Likelihood
from graphtide.numerics.newton import ValueAndGradient, maximise
from graphtide.numerics.tails import Z95

_BLOCKS = 100
_POINTS = 21
_REACH = 0.1
"""The share of the choices on each side of a point that it draws on."""
_FEWEST_CHOICES = 300


def weight_curves(likelihood: Likelihood, point: Floats, part: RoleFit) -> list[Curve]:
    """The free weights, with every shape held at the whole history's estimate."""
    space, history = likelihood.space, likelihood.history
    cuts = history.cut(likelihood.roles, likelihood.batches, _BLOCKS)
    reach = max(_REACH, _FEWEST_CHOICES / likelihood.choices)
    if not space.region.summed.any() or len(cuts) < 5 or reach > 0.5:
        return []
    before = history.choices_at(likelihood.roles, cuts)
    shares = np.diff(before) / likelihood.choices
    middles = np.cumsum(shares) - shares / 2
    centres = np.unique(np.abs(middles - np.linspace(0, 1, _POINTS)[:, None]).argmin(axis=1))
    region = space.pinned(space.region, np.flatnonzero(~space.is_weight).tolist(), point)
    free = np.flatnonzero(region.summed)
    axes = [np.eye(len(point))[:, summed] for summed in region.sums]
    basis = np.hstack([each[:, :-1] - each[:, -1:] for each in axes])
    estimates, errors, local = [], [], point
    for centre in centres:
        kernel = 1 - ((middles - middles[centre]) / reach) ** 2
        near = np.flatnonzero(kernel > 0)
        window, kernel, mass = cuts[near[0] : near[-1] + 2], kernel[near], shares[near]
        objective = partial(_local_objective, likelihood, window, kernel, mass)
        optimum = maximise(objective, softened(local, region, 0.02), region, 0.01)
        local = optimum.point
        inverse = basis @ np.linalg.pinv(basis.T @ optimum.information @ basis) @ basis.T
        model = np.diag(inverse) * np.average(kernel, None, mass * kernel)
        # Neighbouring blocks differ by noise, but hardly by the drift that the curve follows.
        pulls = likelihood.sums(local, window).score * kernel[:, None] @ inverse
        robust = (np.diff(pulls, axis=0) ** 2).sum(axis=0) / 2
        estimates.append(local[free])
        errors.append(np.sqrt(np.maximum(model, robust))[free])
    times = tuple(history.time_of(int(cuts[at] + cuts[at + 1] - 1) // 2) for at in centres)
    weights, reaches = np.transpose(estimates), Z95 * np.transpose(errors)
    low = np.maximum(weights - reaches, region.low[free, None])
    high = np.minimum(weights + reaches, region.high[free, None])
    terms = (space.law.terms[term] for term in space.term_of[free])
    bands = zip(terms, weights.tolist(), low.tolist(), high.tolist(), strict=True)
    return [
        Curve(
            part.role,
            term.text(3),
            times,
            tuple(middle),
            tuple(least),
            tuple(most),
            part.side,
            term.draw,
        )
        for term, middle, least, most in bands
    ]


def _local_objective(
    likelihood: Likelihood, cuts: Ints, kernel: Floats, mass: Floats, point: Floats
) -> ValueAndGradient:
    sums, mean = likelihood.sums(point, cuts), np.average(kernel, None, mass)
    return ValueAndGradient(float(kernel @ sums.value), kernel @ sums.score, mean * sums.outer)
