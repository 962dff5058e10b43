"""The weight of a draw's candidates on one side, summed node by node.

With two modes a running total is often lost in rounding: a user in mid-session is linked to every
film that a short memory still weighs. So the side's nodes are kept in the order of the term's
clock, and a sum stops where the rest can no longer matter.
"""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.growth._kernels.likelihood.running_totals import RunningTotals, weigh_afresh
from graphtide.growth._kernels.link_log import LinkLog
from graphtide.growth._kernels.node_weights import (
    DEGREE,
    FIRST,
    FITNESS,
    LAST,
    NodeWeights,
    clock_exponent,
    table_weight,
)
from graphtide.numerics import pair_table
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import inlined, subroutine
from graphtide.numerics.two_sum import plus

_NEGLIGIBLE = 1e-13
_UNDERFLOW = -750.0
_OLDER, _NEWER = 0, 1
_DRAWN, _NODE = 0, 1
_NOBODY = -2


@by_reference
class NewestFirst(NamedTuple):
    ring: Ints  # [node, _OLDER | _NEWER]; the last row closes the ring
    clock: int  # the column of a node's state by which they are ordered
    heaviest: float  # the most that a node can weigh but for that clock; infinite if there is none
    joined: Ints  # pair -> its link
    bookmark: Ints  # [_DRAWN | _NODE]: after that end, every newer node than this one is barred


def blank_order(weights: NodeWeights, nodes: int, joined: Ints) -> NewestFirst:
    rates = weights.rates[0, :, 0]
    tables = np.split(weights.table[:-1, 0], weights.offset[1:]) if len(weights.key) else []
    heaviest = math.prod(table.max() for table in tables) * max(weights.boost[0, :, 0].max(), 1)
    has_one_memory = rates.min() == 0 < rates.max() and FITNESS not in weights.key
    return NewestFirst(
        np.full((nodes + 1, 2), nodes, np.int32),
        LAST if has_one_memory and rates[1] else FIRST,
        float(heaviest) if has_one_memory else math.inf,
        joined,
        np.full(2, _NOBODY),
    )


@inlined
def keep_order(
    order: NewestFirst, running: RunningTotals, log: LinkLog, batch: int, changed: int
) -> None:
    """Follow a batch that ``running`` has counted."""
    ring, top, end = order.ring, len(order.ring) - 1, log.batch_start[batch + 1]
    drawn = log.tail if running.side else log.head
    for link in range(log.batch_start[batch], end):
        if drawn[link] != order.bookmark[_DRAWN]:
            order.bookmark[_DRAWN] = _NOBODY
    for node in running.touched[:changed]:
        if node == order.bookmark[_NODE]:
            order.bookmark[_DRAWN] = _NOBODY
        if running.state[node, order.clock] != end:
            continue
        if running.state[node, FIRST] != end:
            ring[ring[node, _NEWER], _OLDER] = ring[node, _OLDER]
            ring[ring[node, _OLDER], _NEWER] = ring[node, _NEWER]
        ring[node, _OLDER], ring[node, _NEWER] = ring[top, _OLDER], top
        ring[ring[top, _OLDER], _NEWER] = node
        ring[top, _OLDER] = node


@inlined
def _counts(order: NewestFirst, running: RunningTotals, drawn: int, limit: int, node: int) -> bool:
    if drawn < 0 and running.state[node, DEGREE] == limit:
        return False
    if drawn >= 0 and 0 <= pair_table.get(order.joined, drawn, node) < limit:
        return False
    return table_weight(running.weights, 0, running.state, node) > 0


@subroutine
def sum_on_side(
    order: NewestFirst, running: RunningTotals, drawn: int, limit: int, origin: float
) -> tuple[complex, float]:
    """As ``sum_afresh``, without the nodes that met ``drawn`` before the link ``limit``.

    For a first end, ``drawn`` is -1 and ``limit`` the degree of a node that can take no link.
    """
    ring, top, weights, state = order.ring, len(order.ring) - 1, running.weights, running.state
    newest = order.bookmark[_NODE] if order.bookmark[_DRAWN] == drawn else ring[top, _OLDER]
    while newest != top and not _counts(order, running, drawn, limit, newest):
        newest = ring[newest, _OLDER]
    order.bookmark[_DRAWN], order.bookmark[_NODE] = drawn, newest
    node = newest
    while node != top:
        if _counts(order, running, drawn, limit, node):
            origin = max(origin, clock_exponent(weights, 0, state, node, 0))
        node = ring[node, _OLDER] if order.heaviest == np.inf else top
    total, node = (0j, 0j), newest
    faded = -np.inf if order.heaviest == np.inf else origin + _UNDERFLOW
    while node != top and not clock_exponent(weights, 0, state, node, 0) < faded:
        if _counts(order, running, drawn, limit, node):
            total = plus(total, weigh_afresh(running, drawn, node, origin))
            if node == newest:
                faded = max(
                    faded, origin + np.log(_NEGLIGIBLE * total[0].real / order.heaviest / top)
                )
        node = ring[node, _OLDER]
    return total[0] + total[1], origin
