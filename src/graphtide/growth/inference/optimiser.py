"""Finding the numbers of a law that make a history most likely."""

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.growth.likelihood.objective import Likelihood
from graphtide.numerics.newton import Optimum, Region, maximise

PRECISE = 1e-10
LARGE = 300_000
"""Choices above which extras that cost many passes are left out by default."""

_ANCHOR_ROUNDS = 5
_ANCHOR_GAIN = 0.5
_CRAWL = 0.05
"""A gain that no test could notice, and that is not worth passes over a large history."""
_PILOT_TOLERANCE = 0.1
_IDLE = 1e-4


def estimate(
    likelihood: Likelihood,
    start: Floats | None = None,
    *,
    unexplored: list[int] | None = None,
    region: Region | None = None,
    tolerance: float = PRECISE,
) -> Optimum:
    """The optimum. The ``unexplored`` terms (or else all) try each start of their shapes first."""
    space = likelihood.space
    region = region or space.region
    point = space.start if start is None else start
    terms = list(range(len(space.leads))) if unexplored is None else unexplored
    if start is None and likelihood.choices > LARGE and space.is_weight.all() and region.dimension:
        # Weights alone have one hill, and the early links bring them most of the way up.
        early = maximise(likelihood.pilot.value_and_gradient, point, region, _PILOT_TOLERANCE)
        point = softened(early.point, region, 2e-3 if early.point.min() > 0.01 else 0.1)
    optimum = _climb(likelihood, point, region, terms, tolerance)
    # Of two memories, the first to be explored can take the other's part and leave it no weight.
    rivals = [t for t in terms if any(len(slot.shape.starts) > 1 for slot in space.slots[t])]
    is_idle = len(rivals) > 1 and (np.abs(optimum.point[space.leads[rivals]]) < _IDLE).any()
    # Sampled orders follow the last climb, so two climbs could not be compared.
    if is_idle and likelihood.choices <= LARGE and not likelihood.has_large_sets:
        other = _climb(likelihood, point, region, terms[::-1], tolerance)
        return other if other.value > optimum.value + _CRAWL else optimum
    return optimum


def _climb(
    likelihood: Likelihood, point: Floats, region: Region, terms: list[int], tolerance: float
) -> Optimum:
    for term in terms:
        point = _best_start(likelihood, point, region, term)
    crawl = _CRAWL if likelihood.choices > LARGE else 0.0
    if not likelihood.has_large_sets:
        return maximise(likelihood.value_and_gradient, point, region, tolerance, crawl)
    # Sampled orders are accurate only near the law that they were drawn under.
    optimum = maximise(likelihood.value_and_gradient, point, region, max(tolerance, 0.01), crawl)
    for _ in range(_ANCHOR_ROUNDS):
        sampled = likelihood.sample_orders(optimum.point)
        anchored = likelihood.value(optimum.point)
        optimum = maximise(likelihood.value_and_gradient, optimum.point, region, tolerance, crawl)
        if not (sampled and optimum.value - anchored > max(_ANCHOR_GAIN, 10 * tolerance)):
            break
    return optimum


def head_start(likelihood: Likelihood, point: Floats, region: Region) -> Floats:
    """A start nearer the optimum than ``point``, from the early part of a large history."""
    if likelihood.choices <= LARGE or region.dimension < 2:
        return point
    optimum = maximise(likelihood.pilot.value_and_gradient, point, region, _PILOT_TOLERANCE)
    found = softened(optimum.point, region, 1e-4)
    # The early links may follow another law.
    return max(point, found, key=lambda each: likelihood.value_and_gradient(each).value)


def softened(point: Floats, region: Region, share: float = 0.1) -> Floats:
    """``point`` with its free weights moved a little towards equal, and so off zero."""
    moved = point.copy()
    for summed in region.sums:
        moved[summed] += share * (point[summed].mean() - point[summed])
    return moved


def _best_start(likelihood: Likelihood, point: Floats, region: Region, term: int) -> Floats:
    """A shape can have several optima, as a memory that is either very short or very long has."""
    space = likelihood.space
    weights_only = np.flatnonzero(~space.is_weight).tolist()
    for param in range(len(point))[space.params(term)]:
        shape = space.shapes[param]
        if len(shape.starts) < 2 or (likelihood.choices > LARGE and not shape.logarithmic):
            continue
        optima = []
        for start in shape.starts:
            trial = softened(point, region)
            trial[param] = shape.to_axis(start)
            pinned = space.pinned(region, weights_only, trial)
            loose = max(0.2, 1e-4 * likelihood.choices)
            optima.append(maximise(likelihood.value_and_gradient, trial, pinned, loose))
            point = optima[-1].point
        best = max(optima, key=lambda optimum: np.nan_to_num(optimum.value, nan=-np.inf))
        point = softened(best.point, region, 0.02)
    return point
