"""``walk_affinities`` for two plain steps, which count common neighbours. Hubs don't slow it."""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.growth._kernels.likelihood.mixture import MAX_ORDERED, Affinities, blank_affinities
from graphtide.growth._kernels.link_log import NEW_PAIR, ChoiceEvents, LinkLog, OrientedLinks
from graphtide.numerics import pair_table
from graphtide.numerics.adjacency import Adjacency
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import bare_kernel, inlined, prefetch, subroutine

_HUB = 48
_LONGEST_SCAN = 512
"""Reading this many neighbours in a row costs about as much as one look-up in a large table."""


@by_reference
class _Counts(NamedTuple):
    node: Ints  # [node, (degree, scratch count)]
    paths: Ints  # [node, (degrees pushed by neighbours, paths that end at barred nodes)]
    joined: Ints  # pair -> its first link
    reversed_at: Ints  # [link]: the link that adds the other direction, if any
    memo_row: Ints  # pair of hubs -> row of `memo`
    memo: Ints  # [row, (common, degree of lower node, degree of higher node, links then)]


def count_two_step_paths(
    log: LinkLog,
    events: ChoiceEvents,
    oriented: OrientedLinks,
    graph: Adjacency,
    triangles: tuple[Ints, Ints],
    internal: bool,
) -> Affinities:
    """``graph`` holds the undirected graph, each list in time order."""
    found = blank_affinities(events, is_symmetric=True)
    hubs = int(np.count_nonzero(np.diff(graph.start) > _HUB))
    remembered = 0 if internal else min(hubs * hubs // 2, int(found.start[-1]), 2**21)
    nodes, links = int(log.batch_nodes[-1]), len(log.tail)
    work = _Counts(
        np.zeros((nodes, 2), np.int32),
        np.zeros((nodes, 2), np.int64),
        pair_table.pair_table(links),
        np.full(links if log.directed else 0, links, np.int32),
        pair_table.pair_table(remembered),
        np.zeros((remembered, 4), np.int32),
    )
    _count(log, events, oriented, graph, *triangles, internal, work, found)
    return found


@subroutine
def _shared(graph: Adjacency, work: _Counts, node: int, since: int, other: int, before: int) -> int:
    """How many neighbours of ``node``, from its ``since``-th on, met ``other`` before a link."""
    count, slots = 0, (graph.start[node] + since, graph.start[node] + work.node[node, 0])
    for slot in range(*slots):
        prefetch(work.joined, pair_table.home(work.joined, graph.neighbour[slot], other))
    for slot in range(*slots):
        link = pair_table.get(work.joined, graph.neighbour[slot], other)
        count += link != pair_table.ABSENT and link < before
    return count


@subroutine
def _common(graph: Adjacency, work: _Counts, one: int, other: int, now: int) -> int:
    """The common neighbours before link ``now``, up to which ``work`` has counted degrees."""
    if work.node[one, 0] > work.node[other, 0]:
        one, other = other, one
    if work.node[other, 0] > _LONGEST_SCAN:
        return _shared(graph, work, one, 0, other, now)
    longer = graph.neighbour[graph.start[other] : graph.start[other] + work.node[other, 0]]
    count = 0
    for slot in range(graph.start[one], graph.start[one] + work.node[one, 0]):
        neighbour, found = graph.neighbour[slot], False
        for position in range(len(longer)):
            found |= longer[position] == neighbour
        count += found
    return count


@inlined
def _common_remembered(
    graph: Adjacency, work: _Counts, one: int, other: int, now: int, used: int
) -> tuple[int, int]:
    """Newcomers choose the same two hubs again and again, so only their new links are read."""
    low, high = min(one, other), max(one, other)
    fewest = min(work.node[low, 0], work.node[high, 0])
    if fewest <= _HUB:
        return _common(graph, work, low, high, now), used
    memo, row = work.memo, pair_table.get(work.memo_row, low, high)
    if row == pair_table.ABSENT:
        if used == len(memo):
            return _common(graph, work, low, high, now), used
        row, used = used, used + 1
        pair_table.put(work.memo_row, low, high, row)
    if work.node[low, 0] - memo[row, 1] + work.node[high, 0] - memo[row, 2] < fewest:
        memo[row, 0] += _shared(graph, work, low, memo[row, 1], high, now)
        memo[row, 0] += _shared(graph, work, high, memo[row, 2], low, memo[row, 3])
    else:
        memo[row, 0] = _common(graph, work, low, high, now)
    memo[row, 1], memo[row, 2], memo[row, 3] = work.node[low, 0], work.node[high, 0], now
    return memo[row, 0], used


@inlined
def _sums_in_huge_set(
    events: ChoiceEvents, event: int, graph: Adjacency, work: _Counts, found: Affinities
) -> None:
    first = events.start[event]
    for stage in range(3):
        for choice in range(first, events.start[event + 1]):
            node, total = events.node[choice], 0
            for slot in range(graph.start[node], graph.start[node] + work.node[node, 0]):
                if stage == 1:
                    total += work.node[graph.neighbour[slot], 1] - 1
                else:
                    work.node[graph.neighbour[slot], 1] += 1 - stage
            if stage == 1:
                found.pair[0, found.start[event] + choice - first] = total


@inlined
def _points_to(log: LinkLog, work: _Counts, tail: int, head: int, through: int) -> bool:
    link = pair_table.get(work.joined, tail, head)
    return log.tail[link] == tail or work.reversed_at[link] <= through


@inlined
def _bar_triangles(
    log: LinkLog, link: int, graph: Adjacency, triangle_start: Ints, apex: Ints, work: _Counts
) -> None:
    """Count the two-step paths that end at a node which their start is already linked to."""
    tail, head = log.tail[link], log.head[link]
    if not log.is_new_pair[link]:
        work.paths[tail, 1] += _common(graph, work, tail, head, link)
    for corner in range(triangle_start[link], triangle_start[link + 1]):
        corners = (tail, head, apex[corner])
        for own in range(3):
            for step in (1, 2):
                other = corners[(own + step) % 3]
                if not log.directed or _points_to(log, work, corners[own], other, link):
                    work.paths[corners[own], 1] += 1


@inlined
def _look_ahead(
    log: LinkLog, oriented: OrientedLinks, graph: Adjacency, work: _Counts, link: int
) -> None:
    """Start to load what the next links will read. Each stage needs the one before."""
    last = len(log.tail) - 1
    far, middle, near = min(link + 18, last), min(link + 12, last), min(link + 6, last)
    for node in (log.tail[far], log.head[far]):
        prefetch(oriented.start, node)
        prefetch(graph.start, node)
        prefetch(work.node, node)
        prefetch(work.paths, node)
    for node in (log.tail[middle], log.head[middle]):
        prefetch(oriented.entry, oriented.start[node])
        prefetch(graph.neighbour, graph.start[node])
        prefetch(graph.neighbour, graph.start[node] + work.node[node, 0])
    for node in (log.tail[near], log.head[near]):
        for entry in range(
            oriented.start[node], min(oriented.start[node + 1], oriented.start[node] + 4)
        ):
            prefetch(work.node, oriented.entry[entry, 0])
            prefetch(work.paths, oriented.entry[entry, 0])


@bare_kernel
def _count(
    log: LinkLog,
    events: ChoiceEvents,
    oriented: OrientedLinks,
    graph: Adjacency,
    triangle_start: Ints,
    apex: Ints,
    internal: bool,
    work: _Counts,
    found: Affinities,
) -> None:
    for link in range(len(log.tail)):
        ahead = min(link + 16, len(log.tail) - 1)
        prefetch(work.joined, pair_table.home(work.joined, log.tail[ahead], log.head[ahead]))
        if log.is_new_pair[link]:
            pair_table.put(work.joined, log.tail[link], log.head[link], link)
        else:
            work.reversed_at[pair_table.get(work.joined, log.tail[link], log.head[link])] = link
    used = 0
    for batch in range(len(log.batch_start) - 1):
        now, end = log.batch_start[batch], log.batch_start[batch + 1]
        for event in range(events.batch_start[batch], events.batch_start[batch + 1]):
            first, last = events.start[event], events.start[event + 1]
            for choice in range(first, last):
                node = events.node[choice]
                paths = work.paths[node, 0] - work.paths[node, 1] - work.node[node, 0]
                for entry in range(oriented.start[node], oriented.start[node + 1]):
                    if oriented.entry[entry, 1] >= now:
                        break
                    if oriented.entry[entry, 2] & NEW_PAIR:
                        paths += work.node[oriented.entry[entry, 0], 0]
                found.reach[0, choice] = paths
            if last - first > MAX_ORDERED:
                _sums_in_huge_set(events, event, graph, work, found)
                continue
            slot = found.start[event]
            for choice in range(first, last):
                for earlier in range(first, choice):
                    found.pair[0, slot], used = _common_remembered(
                        graph, work, events.node[choice], events.node[earlier], now, used
                    )
                    slot += 1

        for link in range(now, end):
            _look_ahead(log, oriented, graph, work, link)
            if internal:
                _bar_triangles(log, link, graph, triangle_start, apex, work)
            if not log.is_new_pair[link]:
                continue
            for node in (log.tail[link], log.head[link]):
                work.node[node, 0] += 1
                for entry in range(oriented.start[node], oriented.start[node + 1]):
                    kept = oriented.entry[entry, 1]
                    if kept > link:
                        break
                    if oriented.entry[entry, 2] & NEW_PAIR:
                        gain = work.node[node, 0] if kept == link else 1
                        work.paths[oriented.entry[entry, 0], 0] += gain
