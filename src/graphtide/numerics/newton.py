"""Maximum likelihood inside a box, where some coordinates are weights with a fixed sum."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints

_MAX_STEPS = 200
_SECANTS_KEPT = 4


class ValueAndGradient(NamedTuple):
    value: float
    gradient: Floats
    information: Floats
    """The summed outer products of each observation's gradient, which stand in for curvature."""


@dataclass(frozen=True)
class Region:
    """Where the search may go. A coordinate with ``low == high`` is fixed."""

    low: Floats
    high: Floats
    stride: Floats
    """The longest step that a coordinate may take at once."""
    summed: Bools
    """The coordinates whose sum stays as it starts."""
    carrier: Ints | None = None
    """For each coordinate, the weight that scales all its effect, or else itself."""
    part: Ints | None = None
    """Where several sets of weights each keep their own sum: the set of each coordinate."""

    @property
    def sums(self) -> list[Bools]:
        """Each set of coordinates that keeps its sum."""
        part = np.zeros(len(self.low), np.int64) if self.part is None else self.part
        return [self.summed & (part == each) for each in np.unique(part[self.summed])]

    @property
    def dimension(self) -> int:
        """In how many ways a point can move."""
        return int((self.low < self.high).sum()) - len(self.sums)


class Optimum(NamedTuple):
    point: Floats
    value: float
    gradient: Floats
    information: Floats
    converged: bool


def maximise(
    objective: Callable[[Floats], ValueAndGradient],
    start: Floats,
    region: Region,
    tolerance: float = 1e-10,
    crawl: float = 0.0,
) -> Optimum:
    """Newton steps until the gain that they promise falls below ``tolerance``.

    Each evaluation is a pass over all the data, so the curvature comes free with the gradient (the
    BHHH method), and the last few secants correct it where the model is wrong. The climb
    also ends if three steps gain less than ``crawl`` in all, and are not closing in on an optimum.
    """
    objective = partial(_within, objective, region.low < region.high)
    point, here = start, objective(start)
    if not np.isfinite(here.value):
        return Optimum(point, *here, False)
    # Smaller gains than this are lost in the rounding of the value.
    tolerance = max(tolerance, 1e-14 * abs(here.value))
    secants: list[tuple[Floats, Floats]] = []
    values = [here.value]
    for _ in range(_MAX_STEPS):
        curvature = _corrected(here.information, secants)
        step = _best_step(here.gradient, curvature, point, region)
        rise = here.gradient @ step
        promised = float(rise - step @ curvature @ step / 2)
        lately = values[-1] - values[-4] if len(values) > 3 else np.inf
        if promised < tolerance or lately < min(crawl, 100 * promised):
            return Optimum(point, *here, True)
        found = _search_line(objective, point, here, step, region, tolerance)
        if found is None:
            if not secants:
                return Optimum(point, *here, bool(rise < 1e-3))
            secants = []
            continue
        secants = [*secants, (found[0] - point, here.gradient - found[1].gradient)][-_SECANTS_KEPT:]
        point, here = found
        values.append(here.value)
        if len(values) > 8 and values[-1] - values[-4] < max(1e-4, 30 * tolerance):
            # A flat ridge: the data cannot say where along it the optimum is.
            return Optimum(point, *here, True)
    return Optimum(point, *here, False)


def _within(
    objective: Callable[[Floats], ValueAndGradient], free: Bools, point: Floats
) -> ValueAndGradient:
    """Without the fixed coordinates: the slope of a weight that is held at zero can overflow."""
    value, gradient, information = objective(point)
    both = free & free[:, None]
    return ValueAndGradient(value, np.where(free, gradient, 0.0), np.where(both, information, 0.0))


def _search_line(
    objective: Callable[[Floats], ValueAndGradient],
    point: Floats,
    here: ValueAndGradient,
    step: Floats,
    region: Region,
    tolerance: float,
) -> tuple[Floats, ValueAndGradient] | None:
    rise, length = here.gradient @ step, 1.0
    while length * rise > tolerance / 10:
        trial = np.clip(point + _bent(length * step, point, region), region.low, region.high)
        # Where one weight reaches 1, rounding must not leave another just off zero.
        trial[region.summed & (np.abs(trial) < 1e-14)] = 0.0
        there = objective(trial)
        gain = there.value - here.value
        if gain >= 1e-4 * length * rise and np.isfinite(there.information).all():
            return trial, there
        parabola = length * rise / (2 * (length * rise - gain)) if gain < 0 else 0.5
        length *= float(np.clip(parabola, 0.1, 0.5))
    return None


def _bent(step: Floats, point: Floats, region: Region) -> Floats:
    """A shape acts through its weight, so where that doubles the shape need move half as far.

    This follows the curved ridge that appears when a term is nearly the same as another.
    """
    if region.carrier is None:
        return step
    weight, gain = point[region.carrier], step[region.carrier]
    carried = (region.carrier != np.arange(len(point))) & (weight > 0)
    shrink = np.divide(
        weight, np.maximum(weight + gain, weight / 2), out=np.ones_like(step), where=carried
    )
    return np.clip(step * shrink, -region.stride, region.stride)


def _corrected(information: Floats, secants: list[tuple[Floats, Floats]]) -> Floats:
    """BFGS updates with Powell's damping, which keeps the matrix positive."""
    matrix = information
    for move, change in secants:
        expected = matrix @ move
        modelled, seen = move @ expected, move @ change
        if modelled <= 1e-300:
            continue
        trust = 1.0 if seen >= 0.2 * modelled else 0.8 * modelled / (modelled - seen)
        blend = trust * change + (1 - trust) * expected
        matrix = (
            matrix
            - np.outer(expected, expected) / modelled
            + np.outer(blend, blend) / (move @ blend)
        )
    return matrix


def _best_step(gradient: Floats, curvature: Floats, point: Floats, region: Region) -> Floats:
    """The optimum of the quadratic model inside the region, by the active-set method."""
    low = np.maximum(region.low - point, -region.stride)
    high = np.minimum(region.high - point, region.stride)
    # A weight lands on zero only from nearby: the curvature there is so high that leaving is slow.
    far = region.summed & (region.low == 0) & (point > 0.02)
    low[far] = -0.95 * point[far]

    scale = np.sqrt(np.abs(np.diag(curvature)) + 1e-6)
    curvature = curvature / np.outer(scale, scale) + 1e-12 * np.eye(len(point))
    gradient, low, high = gradient / scale, low * scale, high * scale
    summed = np.reshape(region.sums, (-1, len(point))) / scale
    movable = low < high
    free, step = movable.copy(), np.zeros(len(point))
    for _ in range(10 * len(point)):
        pull = gradient - curvature @ step
        move, price = _free_move(pull, curvature, summed, free)
        moving = np.flatnonzero(move)
        room = (np.where(move < 0, low, high) - step)[moving] / move[moving]
        if len(room) and room.min() < 1:
            blocked = moving[room.argmin()]
            step += room.min() * move
            step[blocked] = low[blocked] if move[blocked] < 0 else high[blocked]
            free[blocked] = False
            continue
        step += move
        pull = gradient - curvature @ step - price @ summed
        inward = np.where(movable & ~free, np.where(step <= low, pull, -pull), 0.0)
        if inward.max() <= 1e-12:
            break
        free[inward.argmax()] = True
    on_floor = (step <= low) & np.isclose(low / scale, region.low - point, rtol=1e-12, atol=0)
    return np.where(on_floor, region.low - point, step / scale)


def _free_move(
    pull: Floats, curvature: Floats, summed: Floats, free: Bools
) -> tuple[Floats, Floats]:
    """The Newton move of the free coordinates that keeps each sum, and its Lagrange multipliers."""
    move, price = np.zeros(len(pull)), np.zeros(len(summed))
    counts, size = np.count_nonzero(summed[:, free], axis=1), np.count_nonzero(free)
    rows = summed[np.ix_(counts > 0, free)]
    scale = np.abs(rows).max(axis=1, initial=0.0)
    system = np.zeros((size + len(rows),) * 2)
    system[:size, :size] = curvature[np.ix_(free, free)]
    system[size:, :size] = rows / scale[:, None]
    system[:size, size:] = system[size:, :size].T
    solution = np.linalg.solve(system, np.append(pull[free], np.zeros(len(rows))))
    move[free], price[counts > 0] = solution[:size], solution[size:] / scale
    move[summed[counts == 1].any(axis=0)] = 0.0
    return move, price
