"""Whether diffusion explains a series better than links that are free in sign and direction."""

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.reconstruction.series._regression import (
    FEWEST_ROWS,
    MOST_SOURCES,
    p_value,
    residual,
    select,
)
from graphtide.reconstruction.series._series import Series

_CHANCE = 1e-4


def diffusion_gain(series: Series) -> float:
    """In log likelihood over a linear model, once each has paid for the terms that it picked.

    One weight serves both ends of a link and their own slopes, so diffusion wins where it is right.
    """
    before, stepped = series.back(1) * series.scale, series.stepped
    change, size = series.values * series.scale - before, len(series.nodes)
    later, ones = series.age > 0, np.ones((len(before), 1))
    level, drift = (each[later].mean(axis=1) / series.scale.mean() for each in (before, change))
    # Diffusion conserves the mean state, so a mean that keeps returning rules it out.
    if later.sum() < FEWEST_ROWS or p_value(drift, ones[later], level[:, None]) < _CHANCE:
        return -np.inf
    nodes = np.flatnonzero(stepped.sum(axis=0) >= FEWEST_ROWS).tolist()
    linked = np.zeros((size, size), np.bool_)
    precision, shift, pooled = np.zeros((3, size, size))
    fits, prices = np.zeros(size), list[float]()

    def refit(node: int) -> None:
        rows = stepped[:, node]
        pulls = (before[rows] - before[rows, node, None]) / series.scale[node]
        terms = np.hstack([ones[rows], pulls[:, linked[node]]])
        left = residual(change[rows, node] / series.scale[node], terms)
        rest = residual(pulls, terms)
        has_room = linked[node].sum() < min(MOST_SOURCES, len(left) // 4)
        weight, fits[node] = has_room / _variance(left), _log_likelihood(left)
        precision[node], shift[node] = weight * np.sum(rest**2, axis=0), weight * (left @ rest)
        score = np.maximum(shift[node] + shift[:, node], 0) * ~linked[node] * has_room
        pooled[node] = pooled[:, node] = score**2 / (precision[node] + precision[:, node] + 1e-9)

    for node in nodes:
        refit(node)
    # The more links there are, the less surprising one more is.
    while pooled.max() / 2 > (price := np.log(size * (size - 1) / 2 / (len(prices) + 1)) + 2):
        prices.append(price + 0.5)  # Each end has a weight of its own, which gains by chance.
        one, other = divmod(int(pooled.argmax()), size)
        linked[one, other] = linked[other, one] = True
        for node in sorted({one, other}.intersection(nodes)):
            refit(node)
    if not linked.any():
        return -np.inf
    free = sum(
        _free_fit(change[stepped[:, at], at] / series.scale[at], before[stepped[:, at]], at)
        for at in nodes
    )
    return float(fits.sum() - sum(prices) - free)


def _free_fit(change: Floats, before: Floats, node: int) -> float:
    """The node's own slope is paid for too, and is left out unless it earns that."""
    before = before / (before.std(axis=0) + 1e-300)
    own = np.column_stack([np.ones(len(change)), before[:, node]])
    sloped = _log_likelihood(residual(change, own)) + select(change, before, own)[1]
    return max(sloped - float(np.log(len(change))) / 2, _log_likelihood(change - change.mean()))


def _variance(errors: Floats) -> float:
    return float(np.mean(errors**2)) + 1e-12


def _log_likelihood(errors: Floats) -> float:
    return -len(errors) / 2 * float(np.log(_variance(errors)))
