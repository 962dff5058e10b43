"""The triangles of a simple undirected graph whose links are in time order.

Each link is listed at its end of lower rank, so each triangle is met once, from its lowest corner,
in O(m^1.5) in all. Those within a dense core are instead counted 64 at a time, in a matrix of bits.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.numerics.adjacency import Adjacency, degrees, oriented
from graphtide.numerics.distances import Masks, count_bits
from graphtide.numerics.jit import kernel, prefetch

_MOST_COUNTERS = 2**25
_LARGEST_CORE = 2**14
_LEAST_SAVING = 20_000_000
"""In steps of the walk. Less is not worth the compiling of another kernel."""
_WORDS_A_STEP = 4
_AHEAD = 8


class ClosedTriangles(NamedTuple):
    """Link ``i`` completes one triangle with each node of ``apex[start[i]:start[i + 1]]``."""

    start: Ints
    """int64, one more than there are links."""
    apex: Ints
    """int32, in no set order within a link."""


def closed_triangles(source: Ints, target: Ints, node_count: int) -> ClosedTriangles:
    """For each link, the third nodes of the triangles that it is the last to complete.

    The links must hold no self-loop and no pair twice, in either direction. The answer takes four
    bytes a triangle: to count them, ``triangles_at_nodes`` needs less.
    """
    lists = oriented(source, target, degrees(source, target, node_count))
    start = np.zeros(len(source) + 1, np.int64)
    marks = np.full(node_count, -1, np.int32)
    _list_triangles(*lists, marks, start, np.empty(0, np.int32))
    np.cumsum(start, out=start)
    apex = np.empty(start[-1], np.int32)
    if len(apex):
        _list_triangles(*lists, marks, start, apex)
    return ClosedTriangles(start, apex)


def triangles_at_nodes(lists: Adjacency, stops: Ints, rank: Ints | None = None) -> Iterator[Ints]:
    """For each of the ascending ``stops``, the triangles at each node among that many links.

    ``lists`` comes from ``oriented``. Given its ``rank``, a dense core costs far less. One walk
    serves as many stops as fit in 256 MB of counters.
    """
    node_count = len(lists.start) - 1
    marks, is_walked = np.full(node_count, -1, np.int32), np.diff(lists.start) > 1
    core = np.empty(0, np.int64) if rank is None else _dense_core(lists, rank, len(stops))
    is_walked[core], in_core = False, _triangles_in_core(lists, core, stops)
    stops_a_walk, lows = max(1, _MOST_COUNTERS // max(1, node_count)), np.flatnonzero(is_walked)
    for first in range(0, len(stops), stops_a_walk):
        batch = stops[first : first + stops_a_walk]
        stage_of_link = np.repeat(
            np.arange(len(batch) + 1, dtype=np.int32),
            np.diff(batch, prepend=0, append=len(lists.link)),
        )
        gained = np.zeros((len(batch), node_count), np.int64)
        stage = stage_of_link[lists.link]
        _count_triangles(lists.start, lists.neighbour, lows, stage, marks, gained)
        so_far = np.zeros(node_count, np.int64)
        for gain in gained:
            so_far += gain
            counts = so_far.copy()
            if len(core):
                counts[core] += next(in_core)
            yield counts


def _dense_core(lists: Adjacency, rank: Ints, stops: int) -> Ints:
    """The nodes of highest rank, as many as save most. Their lists lead only to each other."""
    length = np.diff(lists.start)
    if length @ length / 2 < _LEAST_SAVING:
        return np.empty(0, np.int64)
    top = np.argsort(rank, kind="stable")[::-1][:_LARGEST_CORE]
    words = 1 + np.arange(len(top)) // 64
    by_bits = (stops + 1) / 2 * np.cumsum(length[top]) * (2 + words / _WORDS_A_STEP)
    saving = np.cumsum(length[top] ** 2) / 2 - by_bits
    return top[: saving.argmax() + 1 if saving.max() > _LEAST_SAVING else 0]


def _triangles_in_core(lists: Adjacency, core: Ints, stops: Ints) -> Iterator[Ints]:
    place = np.full(len(lists.start) - 1, -1, np.int32)
    place[core] = np.arange(len(core))
    owner = np.repeat(place, np.diff(lists.start))
    one, other, link = (each[owner >= 0] for each in (owner, place[lists.neighbour], lists.link))
    rows = np.zeros((len(core), (len(core) + 63) // 64), np.uint64)
    for stop in stops.tolist():
        twice = np.zeros(len(core), np.int64)
        _count_common(one, other, link, stop, rows, twice)
        yield twice // 2


@kernel
def _count_common(one: Ints, other: Ints, link: Ints, stop: int, rows: Masks, twice: Ints) -> None:
    """Add to both ends of each link before ``stop`` the count of their common neighbours."""
    for entry in range(len(link)):
        if link[entry] < stop:
            rows[one[entry], other[entry] >> 6] |= np.uint64(1) << np.uint64(other[entry] & 63)
            rows[other[entry], one[entry] >> 6] |= np.uint64(1) << np.uint64(one[entry] & 63)
    for entry in range(len(link)):
        if link[entry] < stop:
            common, near, far = 0, one[entry], other[entry]
            for word in range(rows.shape[1]):
                common += count_bits(rows[near, word] & rows[far, word])
            twice[near] += common
            twice[far] += common


@kernel
def _list_triangles(
    start: Ints, neighbour: Ints, link: Ints, link_to: Ints, cursor: Ints, apex: Ints
) -> None:
    """With an empty ``apex``, count into ``cursor``. Otherwise fill backwards from it."""
    for low in range(len(start) - 1):
        for entry in range(start[low], start[low + 1]):
            link_to[neighbour[entry]] = link[entry]
        for entry in range(start[low], start[low + 1]):
            middle = neighbour[entry]
            for onward in range(start[middle], start[middle + 1]):
                high = neighbour[onward]
                if link_to[high] < 0:
                    continue
                last, opposite = link[entry], np.int64(high)
                if link_to[high] > last:
                    last, opposite = link_to[high], np.int64(middle)
                if link[onward] > last:
                    last, opposite = link[onward], np.int64(low)
                if len(apex):
                    cursor[last] -= 1
                    apex[cursor[last]] = opposite
                else:
                    cursor[last] += 1
        for entry in range(start[low], start[low + 1]):
            link_to[neighbour[entry]] = -1


@kernel
def _count_triangles(
    start: Ints, neighbour: Ints, lows: Ints, stage: Ints, stage_to: Ints, gained: Ints
) -> None:
    for low in lows:
        for entry in range(start[low + 1], min(start[low + 1] + _AHEAD, len(neighbour))):
            prefetch(neighbour, start[neighbour[entry]])
        for entry in range(start[low], start[low + 1]):
            stage_to[neighbour[entry]] = stage[entry]
        for entry in range(start[low], start[low + 1]):
            if stage[entry] == len(gained):
                break
            middle = neighbour[entry]
            # Unsigned indices spare numba's test for those that count from the end.
            for onward in range(np.uint64(start[middle]), np.uint64(start[middle + 1])):
                high = np.uint32(neighbour[onward])
                if stage_to[high] < 0:
                    continue
                completed = max(stage[entry], stage[onward], stage_to[high])
                if completed < len(gained):
                    gained[completed, low] += 1
                    gained[completed, middle] += 1
                    gained[completed, high] += 1
        for entry in range(start[low], start[low + 1]):
            stage_to[neighbour[entry]] = -1
