"""What a forecast needs to know of the walks from every node."""

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.forecast.probabilities import Lists, span
from graphtide.growth._kernels.graph import GrowingGraph, around
from graphtide.growth._kernels.link_log import LinkLog
from graphtide.growth._kernels.node_weights import DEGREE, OUT_DEGREE, STAMP
from graphtide.growth._kernels.walks import (
    Frontier,
    Walks,
    barred_weight,
    last_column,
    leads,
    walk_from,
)
from graphtide.numerics.jit import bare_kernel, inlined, kernel

_WALKS_A_NODE = 64
_ONWARD, _BARRED = 1, 2
_STALE = -1.0


@bare_kernel
def weigh_barred(
    graph: GrowingGraph, walks: Walks, frontier: Frontier, nodes: Ints, internal: bool, out: Floats
) -> None:
    for at, node in enumerate(nodes):
        walk_from(graph, walks, 0, nodes[at : at + 1], frontier)
        out[node] = barred_weight(graph, last_column(walks, 0), frontier, node, internal)


@inlined
def _mark(lists: Lists, state: Ints, node: int, bit: int, mark: Ints) -> None:
    for other in lists.node[span(lists, state, node)]:
        mark[other] ^= bit


@inlined
def _count_marked(lists: Lists, state: Ints, node: int, bit: int, mark: Ints) -> int:
    count = 0
    for other in lists.node[span(lists, state, node)]:
        count += mark[other] & bit
    return count // bit


@bare_kernel
def weigh_ways_on(
    graph: GrowingGraph,
    first_column: int,
    last: Lists,
    targets: Lists,
    internal: bool,
    weight: Floats,
    stamp: int,
    mirror: Ints,
    mark: Ints,
    out: Floats,
    totals: Floats,
) -> None:
    """For each first step of a walk of two, the ``weight`` of the last steps to free nodes.

    ``out`` and ``mirror``, the same link from its other end, go by places in the graph's pool. Only
    the links of nodes changed since ``stamp`` are weighed again. ``mark`` is zero, and is left so.
    ``totals`` has each node's sum of ``out``.
    """
    state, heaviest = graph.state, len(weight) - 1
    for node in range(len(state)):
        if state[node, STAMP] <= stamp:
            continue
        _mark(last, state, node, _ONWARD, mark)
        _mark(targets, state, node, _BARRED, mark)
        degree, own_ways = state[node, DEGREE], state[node, last.column]
        for place in range(graph.lists[node], graph.lists[node] + degree):
            other = graph.pool[place]
            totals[node] = totals[other] = _STALE
            # The end with more links does the work, since it reads the other's list.
            if state[other, STAMP] > stamp and state[other, DEGREE] > degree:
                continue
            if leads(graph, first_column, node, other):
                ways = state[other, last.column]
                free = ways - int(leads(graph, last.column, other, node))
                free -= _count_marked(last, state, other, _BARRED, mark) if internal else 0
                out[place] = weight[min(ways, heaviest)] * free
            if leads(graph, first_column, other, node):
                free = own_ways - (mark[other] & _ONWARD)
                free -= _count_marked(targets, state, other, _ONWARD, mark) if internal else 0
                out[mirror[place]] = weight[min(own_ways, heaviest)] * free
        _mark(last, state, node, _ONWARD, mark)
        _mark(targets, state, node, _BARRED, mark)
    for node in range(len(state)):
        if totals[node] == _STALE:
            totals[node] = out[around(graph, node)].sum()


@inlined
def _two_steps(graph: GrowingGraph, degree: Ints, node: int) -> int:
    walks = 0
    for other in graph.pool[graph.lists[node] : graph.lists[node] + degree[node]]:
        walks += degree[other]
    return walks


@bare_kernel
def add_four_cycles(
    graph: GrowingGraph,
    log: LinkLog,
    first: int,
    stop: int,
    degree: Ints,
    mark: Ints,
    cycles: Floats,
) -> None:
    """Add to each node's ``cycles`` those that these links close. ``degree`` follows the links.

    The graph's lists are whole, and in the order of the links. ``mark`` is zero, and is left so.
    """
    lists, pool = graph.lists, graph.pool
    for link in range(first, stop):
        one, other = log.tail[link], log.head[link]
        if degree[one] and degree[other]:
            if _two_steps(graph, degree, one) > _two_steps(graph, degree, other):
                one, other = other, one
            far = pool[lists[other] : lists[other] + degree[other]]
            for node in far:
                mark[node] = 1
            for near in pool[lists[one] : lists[one] + degree[one]]:
                closed = 0
                for node in pool[lists[near] : lists[near] + degree[near]]:
                    closed += mark[node]
                    cycles[node] += mark[node]
                for corner in (one, other, near):
                    cycles[corner] += closed
            for node in far:
                mark[node] = 0
        degree[one] += 1
        degree[other] += 1


@kernel
def highest_affinities(
    graph: GrowingGraph, walks: Walks, frontier: Frontier, nodes: Ints
) -> Floats:
    """A bound on each node's affinity for any one that it is free to link to.

    It is exact where the walks are few. Elsewhere it supposes that all of the frontier leads to one
    node, which is then a small share of the walks.
    """
    highest, sums = np.zeros(len(nodes)), np.zeros(len(graph.state))
    column = last_column(walks, 0)
    for at, node in enumerate(nodes):
        walk_from(graph, walks, 0, nodes[at : at + 1], frontier)
        middles, count, whole = frontier.node[0, : frontier.size[0]], 0, 0.0
        for middle in middles:
            count, whole = count + graph.state[middle, DEGREE], whole + frontier.amount[0, middle]
        if count > _WALKS_A_NODE * len(middles):
            highest[at] = whole
            continue
        for middle in middles:
            for end in graph.pool[around(graph, middle)]:
                sums[end] += frontier.amount[0, middle] * leads(graph, column, middle, end)
        sums[node] = 0.0
        for end in graph.pool[around(graph, node)]:
            if leads(graph, OUT_DEGREE if graph.directed else DEGREE, node, end):
                sums[end] = 0.0
        for middle in middles:
            for end in graph.pool[around(graph, middle)]:
                highest[at], sums[end] = max(highest[at], sums[end]), 0.0
    return highest
