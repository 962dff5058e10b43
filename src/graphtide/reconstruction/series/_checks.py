"""Whether states depend on each other across steps or within one, and whether linearly."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, stats

from graphtide.core.arrays import Bools, Floats
from graphtide.reconstruction.series._series import Series

_MOST_SOURCES = 20
_FEWEST_ROWS = 12
_FAR = 3.0
"""Standard deviations. Two values beyond it that coincide once must not pass for a link."""
_LEVEL = 0.01
"""At which one node fails one check."""
_CHANCE = 1e-3
"""That a model which is right fails a check."""
_FAULTS = (
    "errors that last (noise in the readings, a delay or a hidden driver)",
    "errors shared with another node (a hidden driver)",
    "a curved response",
    "a trend or cycle that many nodes share",
    "a link that is negative or one-way",
)


class Checks(NamedTuple):
    """What links add to each node's own past, in log likelihood, and how a linear fit fails."""

    lagged: float
    same_time: float
    failures: dict[str, int]
    """For each check that failed, at how many nodes."""


def check_series(series: Series, *, symmetric: bool = False) -> Checks:
    """Regress each node on the few others that clearly help, and test what is left.

    Under ``symmetric``, links must also be positive and the same both ways.
    """
    now, before, earlier = series.values, series.back(1), series.back(2)
    stepped, size = series.stepped, len(series.nodes)
    surprises, errors = np.zeros((2, *now.shape))
    chances, weight, variance = np.ones((5, size)), np.zeros((size, size)), np.ones((size, size))
    linked, lagged, same_time = np.zeros((size, size), np.bool_), 0.0, 0.0
    nodes = np.flatnonzero(stepped.sum(axis=0) >= _FEWEST_ROWS).tolist()
    common = np.column_stack([series.age / len(now), _common(before)])
    for node in nodes:
        rows = stepped[:, node]
        state, others, past = now[rows, node], before[rows], earlier[rows, node]
        own = np.column_stack([np.ones(len(state)), others[:, node]])
        surprise = surprises[rows, node] = _tamed(_rest(state, np.column_stack([own, past])))
        near = others.clip(-_FAR, _FAR)
        bends, apart = np.abs(near), np.tile(np.arange(size) != node, 2)
        lagged += _select(surprise, np.hstack([near, bends]) * apart, np.column_stack([own, past]))[
            1
        ]
        sources = _select(state, others, own)[0]
        fitted, linked[sources, node] = np.column_stack([own, others[:, sources]]), True
        errors[rows, node] = _rest(state, fitted)
        chances[0, node] = _chance(state, fitted, earlier[rows][:, [node, *sources]])
        bent = _select(surprise, bends, fitted)[0][:1]
        chances[2, node] = 2 * min(
            _chance(state, fitted, np.hstack([fitted[:, 1:] ** n for n in (2, 3)])),
            size * _chance(surprise, fitted, bends[:, bent]) if bent else 1,
        )
        if symmetric:
            weight[:, node], variance[:, node] = _slopes(state, others, own, sources)
        else:
            # Other nodes would stand in for a trend. Under diffusion all rightly drift as one.
            rivals = others[:, _select(state, others, np.hstack([own, common[rows]]))[0]]
            chances[3, node] = _chance(state, np.hstack([own, rivals]), common[rows])
    for node in nodes:
        rows = stepped[:, node]
        others = surprises[rows] * (np.arange(size) != node)
        # Each pair is met from both ends.
        same_time += _select(surprises[rows, node], others, np.ones((len(others), 1)))[1] / 2
    chances[1] = _shared(errors, stepped)
    if symmetric:
        unit = series.scale / series.scale[:, None]
        chances[4] = _lopsided(weight * unit, variance * unit**2, linked)
    failed = {fault: _failing(row) for fault, row in zip(_FAULTS, chances, strict=True)}
    return Checks(lagged, same_time, {fault: count for fault, count in failed.items() if count})


def _tamed(values: Floats) -> Floats:
    for _ in range(3):
        values = values.clip(-_FAR * values.std(), _FAR * values.std())
    return values


def _common(states: Floats) -> Floats:
    """The leading principal components, if each holds a large share of the variance."""
    courses, sizes, _ = np.linalg.svd(states, full_matrices=False)
    return courses[:, sizes**2 > max(0.3 * np.sum(sizes**2), 3 * len(states))]


def _rest(values: Floats, fitted: Floats) -> Floats:
    basis = linalg.orth(fitted, rcond=1e-9)
    return values - basis @ (basis.T @ values)


def _select(response: Floats, candidates: Floats, fixed: Floats) -> tuple[list[int], float]:
    """Forward selection, and the log likelihood that it gains beyond what chance would."""
    left, rest = _rest(response, fixed), _rest(candidates, fixed)
    rows, price = len(left) - fixed.shape[1], np.log(candidates.shape[1]) + 2
    chosen: list[int] = []
    total = 0.0
    while len(chosen) < min(_MOST_SOURCES, rows // 4) and left @ left > 1e-12 * rows:
        norms = np.einsum("ij,ij->j", rest, rest)
        share = (left @ rest) ** 2 / np.where(norms > 1e-9 * rows, norms, np.inf) / (left @ left)
        best = int(share.argmax())
        gain = -(rows - len(chosen) - 1) / 2 * np.log(max(1 - share[best], 1e-12)) - price
        if gain <= 0:
            break
        chosen.append(best)
        total, unit = total + gain, rest[:, best] / np.sqrt(norms[best])
        left, rest = left - unit * (unit @ left), rest - np.outer(unit, unit @ rest)
    return chosen, float(total)


def _chance(response: Floats, fitted: Floats, extra: Floats) -> float:
    """The p-value of the F test that ``extra`` adds nothing."""
    without, left = (
        np.sum(_rest(response, terms) ** 2) for terms in (fitted, np.hstack([fitted, extra]))
    )
    free = len(response) - fitted.shape[1] - extra.shape[1]
    if free < 2 or without < 1e-10 * len(response):
        return 1.0
    ratio = (without / max(left, 1e-300) - 1) * free / extra.shape[1]
    return float(stats.f.sf(ratio, extra.shape[1], free))


def _shared(errors: Floats, read: Bools) -> Floats:
    """For each node, the p-value of its errors' largest correlation with another's."""
    power, rows = (errors**2).T @ read + 1e-9, read.T.astype(np.float64) @ read
    correlation = (errors.T @ errors / np.sqrt(power * power.T)).clip(-0.999999, 0.999999)
    np.fill_diagonal(correlation, 0)
    score = np.abs(np.arctanh(correlation)) * np.sqrt(np.maximum(rows - 6, 0))
    return np.minimum(2 * len(score) * stats.norm.sf(score.max(axis=0)), 1)


def _slopes(state: Floats, others: Floats, own: Floats, sources: list[int]) -> Floats:
    """Each node's slope and its variance, beside the sources."""
    noise = np.mean(_rest(state, np.column_stack([own, others[:, sources]])) ** 2) + 1e-12
    rest = _rest(others, np.column_stack([own, others[:, sources]]))
    for source in sources:
        beside = others[:, [each for each in sources if each != source]]
        rest[:, source] = _rest(others[:, source], np.column_stack([own, beside]))
    norms = np.sum(rest**2, axis=0) + 1e-9
    return np.array([state @ rest / norms, noise / norms])


def _lopsided(weight: Floats, variance: Floats, linked: Bools) -> Floats:
    """Among states that drift as one, a wrong source is picked now and then. So a few may fail."""
    apart = np.abs(weight - weight.T) / np.sqrt(variance + variance.T)
    score = np.where(linked, np.maximum(apart, -weight / np.sqrt(variance)), 0)
    chances = np.minimum(2 * len(score) * stats.norm.sf(score.max(axis=0)), 1)
    return chances if np.mean(chances < _LEVEL) > 0.1 else np.ones(len(chances))


def _failing(chances: Floats) -> int:
    """How many nodes fail, if they are too many or fail too badly for chance."""
    count, size = int(np.count_nonzero(chances < _LEVEL)), len(chances)
    # Sources that were too faint to be picked fail a few nodes more than the level says.
    many = stats.binom.sf(count - 1, size, 3 * _LEVEL) < _CHANCE
    return count if many or chances.min() * size < _CHANCE / 100 else 0
