"""Tests for a step or a jump in a sequence of vectors, from their inner products alone."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from graphtide.core.arrays import Floats, Ints

FEWEST_FREE = 5
"""The degrees of freedom that a test needs, to know the noise."""
SMALLEST_P = 1e-300
_MOST_FOR_SKEW = 48
_RUN = 5


class Test(NamedTuple):
    p_value: float
    effect: float
    """The distance between the two sides, over a snapshot's usual distance from its own side."""


NO_EVIDENCE = Test(1.0, 0.0)


def whitened(gram: Floats, memory: float) -> Floats:
    """The inner products of x(t) - memory·x(t - 1), with the first vector scaled to match."""
    for _ in range(2):
        gram = np.vstack([gram[:1] * math.sqrt(1 - memory**2), gram[1:] - memory * gram[:-1]]).T
    return gram


def distances(gram: Floats, lag: int) -> Floats:
    own = np.diag(gram)
    return np.maximum(own[lag:] + own[:-lag] - 2 * np.diag(gram, lag), 0)


def memory_of(gram: Floats, phases: Ints) -> float:
    """The correlation from one snapshot to the next, by the distances at lags 1 and 2.

    A median, because a change lies across only a few such pairs.
    """
    if len(gram) < 6:
        return 0.0
    rest = _residual_maker(_dummies(phases))
    near, far = (distances(rest @ gram @ rest, lag) for lag in (1, 2))
    near = (near[1:] + near[:-1]) / 2
    if not near.any():
        return 0.0
    return float(np.clip(np.median(far[near > 0] / near[near > 0]) - 1, 0, 0.98))


def memory_over(gram: Floats, phases: Ints, stay: int) -> float:
    """The memory that makes a long mean as noisy as nodes do that each ``stay`` so many snapshots.

    Their correlation falls in a straight line, so it is weak from one snapshot to the next but adds
    up. ``memory_of`` would miss it.
    """
    if not 1 < stay <= len(gram) / 3:
        return 0.0
    rest = _less_phase_means(*phases.tolist())
    gram, cuts = rest @ gram @ rest, np.arange(1, len(gram))
    # A real step would pass for memory, so pairs across the likeliest one are left out.
    before = np.diag(gram.cumsum(axis=0).cumsum(axis=1))[:-1]
    cut = int(cuts[np.argmax(before / (cuts * cuts[::-1]))])
    near, far = (
        float(np.median(np.delete(distances(gram, lag), slice(max(cut - lag, 0), cut))))
        for lag in (1, stay)
    )
    summed = (1 - near / far) * stay / 2 if far > near else 0.0
    return summed / (1 + summed)


def tamed(gram: Floats, lengths: Floats) -> Floats:
    """Each vector shrunk as one of the given ``lengths`` would be to the median one."""
    usual = float(np.median(lengths))
    scale = np.divide(usual, lengths, out=np.ones(len(gram)), where=lengths > max(usual, 0))
    return gram * np.outer(scale, scale) if usual > 0 else gram


def step_test(
    gram: Floats,
    cut: int,
    phases: Ints,
    floor: float = 0.0,
    *,
    drift: Floats | None = None,
    wanders: bool = False,
) -> Test:
    """Whether the mean from ``cut`` on differs, beyond each phase's own mean and any ``drift``.

    The statistic is the squared difference of means less its noise, as Chen and Qin's is. It is
    referred to the F distribution that has its first three cumulants, which is exact for one normal
    coordinate and for many of equal variance. The noise is taken as at least ``floor``.
    With ``wanders``, the step must also be more than the sides move by themselves.
    """
    count = len(gram)
    if drift is None:
        rest = _less_phase_means(*phases.tolist())
    else:
        rest = _residual_maker(np.column_stack([_dummies(phases), drift - drift.mean(axis=0)]))
    contrast = rest[:, cut:].sum(axis=1)
    size = float(contrast @ contrast)
    if size < 0.5:
        return NO_EVIDENCE
    contrast /= math.sqrt(size)
    rest = rest - np.outer(contrast, contrast)
    free, kept = round(float(np.trace(rest))), np.diag(rest)
    if free < FEWEST_FREE:
        return NO_EVIDENCE
    between, within = float(contrast @ gram @ contrast), rest @ gram @ rest
    mean_noise = max(float(np.trace(within)) / free, floor)
    if mean_noise <= 1e-9 * between or between <= 1e-18:
        return Test(SMALLEST_P, math.inf) if between > 1e-9 else NO_EVIDENCE
    # Each snapshot's own noise, since quiet and busy ones differ.
    noise = np.divide(np.diag(within), kept, out=np.full(count, mean_noise), where=kept > 1e-6)
    scatter = (within - rest * noise @ rest) * ~np.eye(count, dtype=np.bool_)
    pairs = np.outer(kept, kept) + rest**2
    square = float(np.sum(scatter**2) / (pairs.sum() - np.trace(pairs))) * (free + 1) / (free - 1)
    coordinates = max(mean_noise**2 / max(square, floor**2, 1e-300), 1.0)
    # Where coordinates are few, a snapshot's noise cannot be told from its luck.
    own = coordinates / (coordinates + 30)
    expected = own * float(contrast**2 @ noise) + (1 - own) * mean_noise
    if wanders:
        between /= _wander(scatter / mean_noise, rest, cut, coordinates)
    evenness = 1 - own * float(np.sum(contrast**4))
    z = (between - expected) / (max(expected, mean_noise) * math.sqrt(2 * evenness / coordinates))
    part = scatter[-_MOST_FOR_SKEW:, -_MOST_FOR_SKEW:]
    cube = float(np.trace(part @ part @ part)) / max(float(np.sum(part**2)) ** 1.5, 1e-300)
    freedom = float(np.clip(1 / max(cube, 1e-9) ** 2, 1, min(coordinates, free)))
    ratio = max(1 + z * math.sqrt(2 / freedom), 0.0)
    p_value = float(special.fdtrc(freedom, freedom * free, ratio))
    return Test(max(p_value, SMALLEST_P), math.sqrt(max(between - expected, 0) / size / mean_noise))


def _wander(scatter: Floats, rest: Floats, cut: int, coordinates: float) -> float:
    """How many times their noise the means of neighbouring runs differ by, away from the cut.

    It is 1 unless clearly more on each side. Links that last but are seen only now and then, or
    nodes that rise and fade, keep a longer memory than whitening takes out.
    """
    run = np.repeat([1.0, -1.0], _RUN)
    sides = []
    for start, stop in ((0, cut), (cut, len(rest))):
        places = [slice(at, at + len(run)) for at in range(start, stop - len(run) + 1)]
        if places:
            excess = sum(run @ scatter[at, at] @ run for at in places)
            sides.append(excess / max(sum(run @ rest[at, at] @ run for at in places), 1.0))
    least = min(sides, default=0.0)
    # The sides of a step are longer than a run, and wander about twice as far.
    return 1 + 2 * least if least > 1 / math.sqrt(coordinates) else 1.0


def parting(gram: Floats, cut: int, phases: Ints, memory: float) -> float:
    """How much of the scatter a step at ``cut`` explains, for choosing between nearby places."""
    whitener = np.eye(len(gram)) - memory * np.eye(len(gram), k=-1)
    whitener[0] *= math.sqrt(1 - memory**2)
    contrast = _residual_maker(whitener @ _dummies(phases)) @ whitener[:, cut:].sum(axis=1)
    along = contrast @ whitener
    return float(along @ gram @ along) / max(float(contrast @ contrast), 1e-9)


def outlier_test(
    values: Floats, at: int, usable: Ints, phases: Ints, floor: float, *, both_ways: bool
) -> Test:
    """Whether one value stands out from the ``usable`` others, each against its phase's mean."""
    others = usable[usable != at]
    peers = others[phases[others] == phases[at]]
    groups, group = np.unique(phases[others], return_inverse=True)
    free = len(others) - len(groups)
    if free < FEWEST_FREE or not len(peers):
        return NO_EVIDENCE
    means = np.bincount(group, values[others]) / np.bincount(group)
    spread = math.sqrt(float(np.sum((values[others] - means[group]) ** 2)) / free)
    if len(peers) > 2:
        spread = max(spread, float(values[peers].std(ddof=1)))
    spread = max(spread, floor)
    gap = float(values[at] - values[peers].mean())
    gap = abs(gap) if both_ways else gap
    if gap <= 1e-5:
        return NO_EVIDENCE
    if spread <= 1e-9 * gap:
        return Test(SMALLEST_P, math.inf)
    tail = float(special.stdtr(free, -gap / spread / math.sqrt(1 + 1 / len(peers))))
    return Test(max(tail * (1 + both_ways), SMALLEST_P), gap / spread)


def _dummies(phases: Ints) -> Floats:
    return (phases[:, None] == np.unique(phases)).astype(np.float64)


@lru_cache(maxsize=8)
def _less_phase_means(*phases: int) -> Floats:
    """Each aspect is tested over the same few spans, so they share this."""
    return _residual_maker(_dummies(np.array(phases)))


def _residual_maker(design: Floats) -> Floats:
    axes, sizes, _ = np.linalg.svd(design, full_matrices=False)
    axes = axes[:, sizes > 1e-9]
    return np.eye(len(design)) - axes @ axes.T
