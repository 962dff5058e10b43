"""A graph that takes its links a batch at a time, for the simulator, forecasts and walks."""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.growth._kernels.link_log import LinkLog
from graphtide.growth._kernels.node_weights import (
    DEGREE,
    blank_state,
    count_link,
    count_triangle,
    touch,
)
from graphtide.numerics import pair_table
from graphtide.numerics.adjacency import Adjacency
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import bare_kernel, inlined, prefetch

ENDS_USED, POOL_USED, EVENTS, TOP_DEGREE = range(4)
PENDING = 2
"""Shifts a direction's bit to the one for a link that is drawn, but whose batch is not over."""
_MARKS_A_LOOK_UP = 32
_AHEAD = 16


@by_reference
class GrowingGraph(NamedTuple):
    """An array that the laws don't need is empty, and is then not kept up."""

    directed: bool
    state: Ints  # [node, column]
    touched: Ints
    counters: Ints  # [ENDS_USED | POOL_USED | EVENTS | TOP_DEGREE]
    ends: Ints  # each node, once for each of its neighbours
    pairs: Ints  # pair -> the bits of its directions
    lists: Ints  # [node]: where its neighbours begin in `pool`
    pool: Ints
    fills_lists: bool
    next_to: Ints  # [node]: one of its neighbours, or -1; empty unless triangles are counted


def empty_graph(
    nodes: int,
    links: int,
    directed: bool,
    *,
    lists: Adjacency | bool = False,
    pairs: bool = False,
    ends: bool = False,
    triangles: bool = False,
) -> GrowingGraph:
    """With room for this much. Where the links to come are known, so are the ``lists``."""
    if isinstance(lists, bool):
        start, pool = np.zeros(nodes * lists, np.int64), np.empty(8 * links * lists, np.int32)
    else:
        start, pool = lists.start, lists.neighbour
    return GrowingGraph(
        directed,
        blank_state(nodes),
        np.empty(nodes, np.int32),
        np.zeros(4, np.int64),
        np.empty(2 * links * ends, np.int32),
        pair_table.pair_table(links) if pairs or triangles else np.empty((0, 3), np.int32),
        start,
        pool,
        lists is True,
        np.full(nodes * triangles, -1, np.int32),
    )


@inlined
def around(graph: GrowingGraph, node: int) -> slice:
    """Where its neighbours are in ``pool``."""
    return slice(graph.lists[node], graph.lists[node] + graph.state[node, DEGREE])


@inlined
def direction_bit(graph: GrowingGraph, tail: int, head: int) -> int:
    return (1 if tail < head else 2) if graph.directed else 3


@inlined
def bits_of(graph: GrowingGraph, one: int, other: int) -> int:
    return max(pair_table.get(graph.pairs, one, other), 0)


@inlined
def _list_neighbour(graph: GrowingGraph, node: int, other: int) -> None:
    """A list moves to twice the room whenever its length is a power of two."""
    length = graph.state[node, DEGREE]
    if length & (length - 1) == 0:
        moved = graph.counters[POOL_USED]
        graph.counters[POOL_USED] += max(2 * length, 1)
        for slot in range(length):
            graph.pool[moved + slot] = graph.pool[graph.lists[node] + slot]
        graph.lists[node] = moved
    graph.pool[graph.lists[node] + length] = other
    graph.counters[TOP_DEGREE] = max(graph.counters[TOP_DEGREE], length + 1)


@inlined
def _close_triangles(graph: GrowingGraph, tail: int, head: int, batch: int, changed: int) -> int:
    state = graph.state
    few, many = (tail, head) if state[tail, DEGREE] <= state[head, DEGREE] else (head, tail)
    is_marked = state[many, DEGREE] <= _MARKS_A_LOOK_UP * state[few, DEGREE]
    if is_marked:
        for node in graph.pool[around(graph, many)]:
            graph.next_to[node] = many
    for apex in graph.pool[around(graph, few)]:
        if graph.next_to[apex] == many if is_marked else bits_of(graph, apex, many) & 3 != 0:
            changed = count_triangle(state, tail, head, apex, batch, graph.touched, changed)
    return changed


@inlined
def add_batch(
    graph: GrowingGraph, tail: Ints, head: Ints, first: int, stop: int, batch: int
) -> int:
    """Add these links, and list the nodes that they change. Returns that list's length."""
    changed = 0
    for link in range(first, stop):
        one, other, is_new_pair = tail[link], head[link], True
        if len(graph.pairs):
            bits = bits_of(graph, one, other)
            is_new_pair = not bits & 3
            if is_new_pair and len(graph.next_to):
                changed = _close_triangles(graph, one, other, batch, changed)
            pair_table.put(graph.pairs, one, other, bits | direction_bit(graph, one, other))
        for node, neighbour in ((one, other), (other, one)):
            changed = touch(graph.state, node, batch, graph.touched, changed)
            if is_new_pair and graph.fills_lists:
                _list_neighbour(graph, node, neighbour)
            if is_new_pair and len(graph.ends):
                graph.ends[graph.counters[ENDS_USED]] = node
                graph.counters[ENDS_USED] += 1
        count_link(graph.state, one, other, is_new_pair, stop)
    return changed


@bare_kernel
def replay(graph: GrowingGraph, log: LinkLog, first: int, stop: int) -> None:
    """Add these batches of a history. A directed one needs the graph's ``pairs``."""
    for batch in range(first, stop):
        links = log.batch_start[batch], log.batch_start[batch + 1]
        for link in range(links[0] + _AHEAD, min(links[1] + _AHEAD, len(log.tail))):
            prefetch(graph.pairs, pair_table.home(graph.pairs, log.tail[link], log.head[link]))
            prefetch(graph.state, log.tail[link])
            prefetch(graph.state, log.head[link])
        add_batch(graph, log.tail, log.head, links[0], links[1], batch)
