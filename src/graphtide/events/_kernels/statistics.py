"""Reading the memory of past events, for the candidates of one choice."""

import math
from typing import Any, NamedTuple

from numpy.typing import NDArray

from graphtide.core.arrays import Floats, Ints
from graphtide.events._kernels.state import (
    FOLLOWS,
    IN,
    LAST,
    NOBODY,
    OUT,
    PAIR,
    State,
    count,
    degree,
    entry_of,
    entry_row,
    node_row,
    ordinal,
    pair_row,
)
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import inlined, subroutine

BINARY, COUNT, ELAPSED, STEPS, TWO_PATHS, THREE_PATHS = range(6)
READING, STREAM, END, COLUMN, SECOND_WAY = range(5)
"""The fields of a statistic. ``END`` is 1 for the target's row, or for the pair reversed. For
paths it is the way of the first step. A ``COLUMN`` of -1 reads links as there or not."""


@by_reference
class Block(NamedTuple):
    """A row a candidate, for some consecutive choices."""

    source: Ints
    target: Ints
    density: Floats
    """The probability of drawing each as a rival. 1 where all are listed."""
    values: NDArray[Any]
    """By statistic and row."""
    entry: Ints
    reached: Floats
    """With ``entry``: room to work in, by row and by node."""


@subroutine
def measure(state: State, plan: Ints, block: Block, first: int, stop: int, now: float) -> None:
    for row in range(first, stop):
        block.entry[row] = entry_of(state.pairs, block.source[row], block.target[row])
    for at in range(len(plan)):
        reading, stream = plan[at, READING], plan[at, STREAM]
        end, column = plan[at, END], plan[at, COLUMN]
        if reading == THREE_PATHS:
            _three_paths(state, block, at, column, first, stop, now)
            continue
        for row in range(first, stop):
            one, other = block.source[row], block.target[row]
            if reading == TWO_PATHS:
                value = _two_paths(state, one, other, end, plan[at, SECOND_WAY], column, now)
            else:
                if end:
                    one, other = other, one
                key = _row_of(state, stream, block.entry[row], one, other)
                value = _read(state, reading, stream, key, column, one, now)
            block.values[at, row] = value


@inlined
def _row_of(state: State, stream: int, entry: int, one: int, other: int) -> int:
    if stream == PAIR:
        return entry_row(state, PAIR, entry, one, other)
    if stream != FOLLOWS:
        return node_row(state, stream, one)
    last = NOBODY if one == NOBODY else state.last_target[one]
    return entry_row(state, FOLLOWS, entry_of(state.sequences, last, other), last, other)


@inlined
def _read(
    state: State, reading: int, stream: int, row: int, column: int, sender: int, now: float
) -> float:
    seen = ordinal(state, row)
    if seen == 0:
        return 0.0 if reading <= COUNT else math.inf
    if reading == COUNT:
        return count(state, stream, row, column, now)
    if reading == ELAPSED:
        return now - state.cells[row + LAST]
    if reading == STEPS:
        return float(state.step[sender] - seen + 1)
    return 1.0 if stream == PAIR else float(seen)


@inlined
def _strength(state: State, way: int, node: int, other: int, column: int, now: float) -> float:
    """How much of the link is remembered, from 0 to 1."""
    row = pair_row(state, node, other) if way == OUT else pair_row(state, other, node)
    if column < 0:
        return 1.0 if ordinal(state, row) else 0.0
    return min(count(state, PAIR, row, column, now), 1.0)


@inlined
def _known_strength(state: State, way: int, node: int, at: int, column: int, now: float) -> float:
    """The same for the partner at a place in ``partners``, whose link is known to exist."""
    return 1.0 if column < 0 else _strength(state, way, node, state.partners[at], column, now)


@subroutine
def _two_paths(
    state: State, one: int, other: int, way: int, second_way: int, column: int, now: float
) -> float:
    """It goes through the shorter list of partners, so that one hub costs nothing."""
    back = 1 - second_way
    if degree(state, back, other) < degree(state, way, one):
        one, other, way, back = other, one, back, way
    total = 0.0
    for step in range(degree(state, way, one)):
        at = state.first_partner[way, one] + step
        middle = state.partners[at]
        if middle != one and middle != other:
            second = _strength(state, back, other, middle, column, now)
            if second > 0:
                total += second * _known_strength(state, way, one, at, column, now)
    return total


@subroutine
def _three_paths(
    state: State, block: Block, out: int, column: int, first: int, stop: int, now: float
) -> None:
    """Paths i→k←l→j through four different nodes. Rows of one source share their first steps."""
    spread = NOBODY
    for row in range(first, stop):
        source, target = block.source[row], block.target[row]
        if source != spread:
            _spread(state, block.reached, spread, column, now, 0.0)
            _spread(state, block.reached, source, column, now, 1.0)
            spread = source
        total = 0.0
        if source != NOBODY and source != target:
            direct = _strength(state, OUT, source, target, column, now)
            for step in range(degree(state, IN, target)):
                at = state.first_partner[IN, target] + step
                peer = state.partners[at]
                if block.reached[peer] > 0 and peer != target:
                    last = _known_strength(state, IN, target, at, column, now)
                    total += last * max(block.reached[peer] - direct * last, 0.0)
        block.values[out, row] = total
    _spread(state, block.reached, spread, column, now, 0.0)


@subroutine
def _spread(state: State, reached: Floats, node: int, column: int, now: float, on: float) -> None:
    """Add the paths i→k←l to each ``reached[l]`` or, if ``on`` is 0, clear them."""
    column = column if on else -1
    for step in range(degree(state, OUT, node)):
        at = state.first_partner[OUT, node] + step
        shared, strength = state.partners[at], _known_strength(state, OUT, node, at, column, now)
        for second in range(degree(state, IN, shared) if shared != node and strength else 0):
            back = state.first_partner[IN, shared] + second
            peer = state.partners[back]
            if peer != node and peer != shared:
                gain = strength * _known_strength(state, IN, shared, back, column, now)
                reached[peer] = on * (reached[peer] + gain)
