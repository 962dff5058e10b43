"""Fitting a half-life, by treating the effect's slope in it as one more effect."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphtide.core.errors import UnsuitableError
from graphtide.events.data.design import Design, Sample, design_of
from graphtide.events.inference.logit import Logit, Optimiser
from graphtide.events.inference.time_scales import half_lives
from graphtide.events.model.effects import RULES
from graphtide.events.model.formula import FITTED, Term
from graphtide.events.model.lengths import spelled_length

_NUDGE, _SETTLED, _MOST_STEPS, _GRID = 0.05, 0.005, 20, 7


def is_open(term: Term) -> bool:
    """Whether it has a half-life to fit. The factors of one product share theirs."""
    if term.factors:
        return any(map(is_open, term.factors))
    return [each.lower() for each in term.arguments] == [FITTED] and RULES[term.name].remembers


def _at(sample: Sample, term: Term, log_length: float) -> Term:
    if term.factors:
        factors = (_at(sample, f, log_length) if is_open(f) else f for f in term.factors)
        return replace(term, factors=tuple(factors))
    return replace(term, arguments=(spelled_length(sample.log.net.clock, math.exp(log_length), 4),))


def with_slopes(sample: Sample, terms: Sequence[Term], logs: dict[int, float]) -> Design:
    """The terms at these log half-lives, and then each such term's slope in its own."""
    settled = [_at(sample, t, logs[at]) if at in logs else t for at, t in enumerate(terms)]
    sides = [
        [_at(sample, terms[at], value + way * _NUDGE) for at, value in logs.items()]
        for way in (1, -1)
    ]
    design = design_of(sample, [*settled, *sides[0], *sides[1]])
    values, split = design.values, len(terms) + len(logs)
    values[:, len(terms) : split] = (values[:, len(terms) : split] - values[:, split:]) / (
        2 * _NUDGE
    )
    return replace(design, values=np.ascontiguousarray(values[:, :split]))


def fit_half_lives(sample: Sample, terms: Sequence[Term]) -> tuple[list[Term], dict[int, float]]:
    """The terms with their half-lives written, and the logs of those by place."""
    places = [at for at, term in enumerate(terms) if is_open(term)]
    if not places:
        return list(terms), {}
    grid = np.log(half_lives(sample.log, _GRID))
    if not len(grid):
        raise UnsuitableError("all the events are at one time, so no half-life can be fitted")
    weights = np.array([term.weight or 0.0 for term in terms] + [0.0] * len(places))
    free = np.array([term.weight is None for term in terms] + [False] * len(places))

    def attempt(logs: dict[int, float]) -> tuple[float, dict[int, float], np.ndarray]:
        optimiser = Optimiser(Logit(with_slopes(sample, terms, logs)))
        point = optimiser.optimum(weights, free, 1e-4)
        both = np.append(free[: len(terms)], [True] * len(places))
        slopes = (optimiser.covariance(point, both) @ point.scores.sum(0)[both])[-len(places) :]
        steps = np.divide(
            slopes, point.weights[places], where=point.weights[places] != 0, out=0 * slopes
        )
        return float(point.log_likelihoods.sum()), logs, np.clip(steps, -1.5, 1.5)

    # Several start apart, so that two scales of one effect are not the same column.
    apart = np.arange(len(places)) - (len(places) - 1) / 2
    starts = [dict(zip(places, (value + apart).tolist(), strict=True)) for value in grid]
    height, logs, steps = max(map(attempt, starts), key=lambda found: found[0])
    for _ in range(_MOST_STEPS):
        moved = np.clip(np.array([*logs.values()]) + steps, grid[0] - 5, grid[-1] + 3)
        if np.abs(moved - [*logs.values()]).max() < _SETTLED:
            break
        found = attempt(dict(zip(places, moved.tolist(), strict=True)))
        height, logs, steps = found if found[0] > height else (height, logs, steps / 2)
    return [_at(sample, t, logs[at]) if at in logs else t for at, t in enumerate(terms)], logs
