"""What the terms that read neighbours weigh: short walks from the nodes already drawn.

The affinity of one node for another is the summed weight of the walks between them. All but the
last step are taken one by one. The last is counted from degrees, so a hub nearby costs nothing.
"""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.growth._kernels.graph import GrowingGraph, around, bits_of, direction_bit
from graphtide.growth._kernels.node_weights import DEGREE, IN_DEGREE, OUT_DEGREE
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import inlined, subroutine

CANCELLED = 1e-9
"""What is left of a total is rounding, if it is less than this share of it."""
_LOOK_UP = 8
"""A look-up of a pair costs about as much as reading this many neighbours."""


@by_reference
class Walks(NamedTuple):
    steps: Ints  # [walk]
    column: Ints  # [walk, step]: the degree that counts a node's ways on, and so their direction
    weight: Floats  # [walk, step, ways]; one entry stands for all if no step has weights
    is_two_step: Bools  # [walk]: two plain steps, for which there are quicker kernels


@by_reference
class Frontier(NamedTuple):
    """Side 0 has the nodes from which the last step is taken. Side 1 is scratch."""

    size: Ints  # [side]
    node: Ints  # [side, position]
    amount: Floats  # [side, node]: the weight of the walks so far, and of the next step


def blank_frontier(nodes: int) -> Frontier:
    return Frontier(np.zeros(2, np.int64), np.empty((2, nodes), np.int32), np.zeros((2, nodes)))


@inlined
def left_after(total: float, taken: float) -> float:
    """Exactly zero if all is taken, since a term with no weight to give is uniform."""
    return total - taken if total - taken > CANCELLED * total else 0.0


@inlined
def leads(graph: GrowingGraph, column: int, node: int, neighbour: int) -> bool:
    """Whether a step in this direction can go from ``node`` to one of its neighbours."""
    return column == DEGREE or _is_step(graph, column, node, neighbour)


@inlined
def _is_step(graph: GrowingGraph, column: int, node: int, other: int) -> bool:
    tail, head = (other, node) if column == IN_DEGREE else (node, other)
    wanted = 3 if column == DEGREE else direction_bit(graph, tail, head)
    return bits_of(graph, node, other) & wanted != 0


@inlined
def last_column(walks: Walks, walk: int) -> int:
    return walks.column[walk, walks.steps[walk] - 1]


@inlined
def _clear(frontier: Frontier, side: int) -> None:
    for node in frontier.node[side, : frontier.size[side]]:
        frontier.amount[side, node] = 0.0
    frontier.size[side] = 0


@inlined
def _add(frontier: Frontier, side: int, node: int, amount: float) -> None:
    if frontier.amount[side, node] == 0:
        frontier.node[side, frontier.size[side]] = node
        frontier.size[side] += 1
    frontier.amount[side, node] += amount


@subroutine
def walk_from(
    graph: GrowingGraph, walks: Walks, walk: int, starts: Ints, frontier: Frontier
) -> float:
    """Fill ``frontier``. Returns the weight of all the walks from ``starts``, wherever they end."""
    _clear(frontier, 0)
    steps, total = walks.steps[walk], 0.0
    for node in starts:
        _add(frontier, (steps - 1) & 1, node, 1.0)
    for step in range(steps):
        side, column = (steps - 1 - step) & 1, walks.column[walk, step]
        for node in frontier.node[side, : frontier.size[side]]:
            ways = graph.state[node, column]
            weight = walks.weight[walk, step, min(ways, walks.weight.shape[2] - 1)]
            frontier.amount[side, node] = amount = frontier.amount[side, node] * weight
            if step == steps - 1:
                total += amount * ways
            elif amount > 0:
                for other in graph.pool[around(graph, node)]:
                    if leads(graph, column, node, other):
                        _add(frontier, 1 - side, other, amount)
        if step < steps - 1:
            _clear(frontier, side)
    return total


@inlined
def affinity(graph: GrowingGraph, column: int, frontier: Frontier, end: int) -> float:
    """The weight of the walks whose last step, in the direction of ``column``, goes to ``end``."""
    total = 0.0
    if graph.state[end, DEGREE] > _LOOK_UP * frontier.size[0]:
        for node in frontier.node[0, : frontier.size[0]]:
            total += frontier.amount[0, node] * _is_step(graph, column, node, end)
    else:
        for node in graph.pool[around(graph, end)]:
            if frontier.amount[0, node] > 0 and leads(graph, column, node, end):
                total += frontier.amount[0, node]
    return total


@subroutine
def barred_weight(
    graph: GrowingGraph, column: int, frontier: Frontier, start: int, internal: bool
) -> float:
    """Of the walks that end at their start or, for an internal link, at one of its targets."""
    total = affinity(graph, column, frontier, start)
    if internal:
        for other in graph.pool[around(graph, start)]:
            if leads(graph, OUT_DEGREE if graph.directed else DEGREE, start, other):
                total += affinity(graph, column, frontier, other)
    return total
