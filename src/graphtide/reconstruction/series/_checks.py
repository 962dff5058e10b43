"""Whether states depend on each other across steps or within one, and whether linearly."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from graphtide.core.arrays import Bools, Floats
from graphtide.reconstruction.series._regression import FEWEST_ROWS, p_value, residual, select
from graphtide.reconstruction.series._series import Series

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
    one_way: float
    """The part of ``lagged`` that would differ if time ran backwards."""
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
    nodes = np.flatnonzero(stepped.sum(axis=0) >= FEWEST_ROWS).tolist()
    common = np.column_stack([series.age / len(now), _common(before)])
    for node in nodes:
        rows = stepped[:, node]
        state, others, past = now[rows, node], before[rows], earlier[rows, node]
        own = np.column_stack([np.ones(len(state)), others[:, node]])
        history = np.column_stack([own, past])
        surprise = surprises[rows, node] = _tamed(residual(state, history))
        near = others.clip(-_FAR, _FAR)
        bends, apart = np.abs(near), np.tile(np.arange(size) != node, 2)
        lagged += select(surprise, np.hstack([near, bends]) * apart, history)[1]
        sources = select(state, others, own)[0]
        fitted, linked[sources, node] = np.column_stack([own, others[:, sources]]), True
        errors[rows, node] = residual(state, fitted)
        chances[0, node] = p_value(state, fitted, earlier[rows][:, [node, *sources]])
        bent = select(surprise, bends, fitted)[0][:1]
        chances[2, node] = 2 * min(
            p_value(state, fitted, np.hstack([fitted[:, 1:] ** n for n in (2, 3)])),
            size * p_value(surprise, fitted, bends[:, bent]) if bent else 1,
        )
        if symmetric:
            weight[:, node], variance[:, node] = _slopes(state, others, own, sources)
        else:
            # Other nodes would stand in for a trend. Under diffusion all rightly drift as one.
            rivals = others[:, select(state, others, np.hstack([own, common[rows]]))[0]]
            chances[3, node] = p_value(state, np.hstack([own, rivals]), common[rows])
    for node in nodes:
        rows = stepped[:, node]
        others = surprises[rows] * (np.arange(size) != node)
        # Each pair is met from both ends.
        same_time += select(surprises[rows, node], others, np.ones((len(others), 1)))[1] / 2
    chances[1] = _shared(errors, stepped)
    if symmetric:
        unit = series.scale / series.scale[:, None]
        chances[4] = _lopsided(weight * unit, variance * unit**2, linked)
    failed = {fault: _failing(row) for fault, row in zip(_FAULTS, chances, strict=True)}
    failures = {fault: count for fault, count in failed.items() if count}
    return Checks(lagged, same_time, _one_way(surprises), failures)


def _one_way(surprises: Floats) -> float:
    """What is gained where news at one node comes before another's more than after it."""
    unit = surprises / (np.linalg.norm(surprises, axis=0) + 1e-12)
    leads = unit[:-1].T @ unit[1:]
    gains = len(unit) * (leads - leads.T) ** 2 / 4 - np.log(leads.size) - 2
    return float(np.maximum(np.triu(gains), 0).sum())


def _tamed(values: Floats) -> Floats:
    for _ in range(3):
        values = values.clip(-_FAR * values.std(), _FAR * values.std())
    return values


def _common(states: Floats) -> Floats:
    """The leading principal components, if each holds a large share of the variance."""
    courses, sizes, _ = np.linalg.svd(states, full_matrices=False)
    return courses[:, sizes**2 > max(0.3 * np.sum(sizes**2), 3 * len(states))]


def _shared(errors: Floats, read: Bools) -> Floats:
    """For each node, the p-value of its errors' largest correlation with another's."""
    power, rows = (errors**2).T @ read + 1e-9, read.T.astype(np.float64) @ read
    correlation = (errors.T @ errors / np.sqrt(power * power.T)).clip(-0.999999, 0.999999)
    np.fill_diagonal(correlation, 0)
    score = np.abs(np.arctanh(correlation)) * np.sqrt(np.maximum(rows - 6, 0))
    return np.minimum(2 * len(score) * stats.norm.sf(score.max(axis=0)), 1)


def _slopes(state: Floats, others: Floats, own: Floats, sources: list[int]) -> Floats:
    """Each node's slope and its variance, beside the sources."""
    noise = np.mean(residual(state, np.column_stack([own, others[:, sources]])) ** 2) + 1e-12
    rest = residual(others, np.column_stack([own, others[:, sources]]))
    for source in sources:
        beside = others[:, [each for each in sources if each != source]]
        rest[:, source] = residual(others[:, source], np.column_stack([own, beside]))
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
