"""Joining the ends of links that meet at a corner of a newcomer's triangle."""

import numpy as np

from graphtide.core.arrays import Bools, Ints
from graphtide.numerics.adjacency import degrees, oriented
from graphtide.numerics.jit import bare_kernel, inlined


def join_corners(one: Ints, other: Ints, is_new: Bools) -> tuple[Ints, int]:
    """Label the ends of a simple graph's links, and count its triangles of old and new nodes.

    Two ends share a label if they are an old corner of such a triangle, or are joined by a chain of
    those corners. The labels are [link, (``one``, ``other``)], and ``one`` is the lower node.
    """
    nodes = len(is_new)
    lists = oriented(one, other, degrees(one, other, nodes))
    label = np.arange(2 * len(one))
    triangles = _join(*lists, is_new, np.full(nodes, -1, np.int32), label)
    return label.reshape(-1, 2), triangles


@inlined
def _root(label: Ints, end: int) -> int:
    while label[end] != end:
        label[end] = label[label[end]]
        end = label[end]
    return end


@bare_kernel
def _join(start: Ints, near: Ints, link: Ints, is_new: Bools, link_to: Ints, label: Ints) -> int:
    """It lists no triangle, since a large team has very many."""
    triangles = 0
    for low in range(len(is_new)):
        for entry in range(start[low], start[low + 1]):
            link_to[near[entry]] = link[entry]
        for entry in range(start[low], start[low + 1]):
            middle = near[entry]
            for onward in range(start[middle], start[middle + 1]):
                high = near[onward]
                if link_to[high] < 0 or is_new[low] == is_new[middle] == is_new[high]:
                    continue
                triangles += 1
                corners = np.int64(low), np.int64(middle), np.int64(high)
                opposite = link[onward], link_to[high], link[entry]
                for at in range(3):
                    node, left, right = corners[at], (at + 1) % 3, (at + 2) % 3
                    if not is_new[node]:
                        first = _root(label, 2 * opposite[right] + (node > corners[left]))
                        label[_root(label, 2 * opposite[left] + (node > corners[right]))] = first
        for entry in range(start[low], start[low + 1]):
            link_to[near[entry]] = -1
    for end in range(len(label)):
        label[end] = _root(label, end)
    return triangles
