"""The lengths of shortest paths, by breadth-first search from 64 origins at once."""

import numpy as np
from numpy.typing import NDArray

from graphtide.core.arrays import Ints
from graphtide.numerics.adjacency import Adjacency
from graphtide.numerics.jit import bare_kernel, inlined

Masks = NDArray[np.uint64]
_WIDE = 8
"""Once a front has one in so many of the links, each node asks its neighbours instead."""


def pairs_by_hops(lists: Adjacency, origins: Ints) -> Ints:
    """For each count of hops, the pairs of an origin and another node that lie so far apart.

    ``lists`` has each link at both ends, and ``origins`` has no node twice.
    """
    nodes = len(lists.start) - 1
    pairs, queues = np.zeros(nodes + 1, np.int64), np.empty((2, nodes), np.int64)
    for first in range(0, len(origins), 64):
        own, masks = origins[first : first + 64], np.zeros((3, nodes), np.uint64)
        queues[0, : len(own)] = own
        masks[:2, own] = np.uint64(1) << np.arange(len(own), dtype=np.uint64)
        (seen, fresh, coming), (front, following) = masks, queues
        _count_hops(*lists[:2], len(own), seen, fresh, coming, front, following, pairs)
    return pairs


@inlined
def count_bits(bits: np.uint64) -> int:
    """The compiler knows this loop, and makes one instruction of it."""
    count = 0
    while bits:
        bits &= bits - np.uint64(1)
        count += 1
    return count


@bare_kernel
def _count_hops(
    start: Ints,
    neighbour: Ints,
    size: int,
    seen: Masks,
    fresh: Masks,
    coming: Masks,
    front: Ints,
    following: Ints,
    pairs: Ints,
) -> None:
    """A mask has a bit an origin: those that have reached a node, just did, and are about to."""
    everyone, hops, links = ~np.uint64(0) >> np.uint64(64 - size), 0, 0
    while size:
        found, hops, is_wide = 0, hops + 1, links * _WIDE > len(neighbour) + len(seen)
        for node in range(len(seen) if is_wide else 0):
            if seen[node] != everyone:
                near = np.uint64(0)
                for entry in range(np.uint64(start[node]), np.uint64(start[node + 1])):
                    near |= fresh[np.uint32(neighbour[entry])]
                coming[node], following[found] = near & ~seen[node], node
                found += coming[node] != 0
        for place in range(0 if is_wide else size):
            node = front[place]
            for entry in range(start[node], start[node + 1]):
                other = neighbour[entry]
                new = fresh[node] & ~seen[other]
                if new:
                    if not coming[other]:
                        following[found] = other
                        found += 1
                    coming[other] |= new
        links = 0
        for place in range(found):
            node = following[place]
            fresh[node], coming[node] = coming[node], 0
            seen[node] |= fresh[node]
            pairs[hops] += count_bits(fresh[node])
            links += start[node + 1] - start[node]
        front, following, size = following, front, found
