"""Neighbour lists that remember the order of the links."""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.numerics.jit import bare_kernel, prefetch

_AHEAD = 16


class Adjacency(NamedTuple):
    """Node ``v`` has the entries ``start[v]`` to ``start[v + 1]``, in the order of the links.

    So a prefix of each list is the graph at an earlier time.
    """

    start: Ints
    """int64, one more than there are nodes."""
    neighbour: Ints
    """int32."""
    link: Ints
    """int32: the position of each entry's link among those given."""


def adjacency(source: Ints, target: Ints, node_count: int) -> Adjacency:
    """Each link listed at both of its ends. O(n + m)."""
    return _lists(source, target, node_count, both_ends=True)


def one_way(source: Ints, target: Ints, node_count: int) -> Adjacency:
    """Each link listed once, at its source."""
    return _lists(source, target, node_count, both_ends=False)


def oriented(source: Ints, target: Ints, rank: Ints) -> Adjacency:
    """Each link listed once, at its end of lower rank. Equal ranks go by node index.

    Ranked by degree or by peeling order, no list is longer than sqrt(2m), even at a hub.
    """
    source_rank, target_rank = rank[source], rank[target]
    forward = (source_rank < target_rank) | ((source_rank == target_rank) & (source < target))
    lower, higher = np.where(forward, source, target), np.where(forward, target, source)
    return one_way(lower, higher, len(rank))


def degrees(source: Ints, target: Ints, node_count: int) -> Ints:
    return np.bincount(source, minlength=node_count) + np.bincount(target, minlength=node_count)


def _lists(source: Ints, target: Ints, node_count: int, *, both_ends: bool) -> Adjacency:
    if len(source) != len(target):
        raise ValueError("source and target differ in length")
    entries = len(source) * (2 if both_ends else 1)
    lists = Adjacency(
        np.zeros(node_count + 1, np.int64), np.empty(entries, np.int32), np.empty(entries, np.int32)
    )
    _fill(_node_indices(source, node_count), _node_indices(target, node_count), both_ends, *lists)
    return lists


def _node_indices(nodes: Ints, node_count: int) -> Ints:
    """Kernels check no bounds, and would compile twice for writable and read-only arrays."""
    if len(nodes) and not 0 <= nodes.min() <= nodes.max() < node_count:
        raise ValueError(f"node indices must lie in [0, {node_count})")
    view = np.ascontiguousarray(nodes, dtype=np.int32).view()
    view.flags.writeable = False
    return view


@bare_kernel
def _fill(
    source: Ints, target: Ints, both_ends: bool, start: Ints, neighbour: Ints, link: Ints
) -> None:
    for index in range(len(source)):
        start[source[index]] += 1
        if both_ends:
            start[target[index]] += 1
    for node in range(1, len(start)):
        start[node] += start[node - 1]
    # Filling each list from its back leaves ``start`` at its front.
    for index in range(len(source) - 1, -1, -1):
        for ends in (source, target if both_ends else source):
            coming = start[ends[max(index - _AHEAD, 0)]] - 1
            prefetch(neighbour, coming)
            prefetch(link, coming)
        one, other = source[index], target[index]
        start[one] -= 1
        neighbour[start[one]], link[start[one]] = other, index
        if both_ends:
            start[other] -= 1
            neighbour[start[other]], link[start[other]] = one, index
