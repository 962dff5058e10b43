"""Which nodes of a graph to draw, and where. A real network and its twin both go through this."""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.numerics import leiden

MOST_NODES = 300
COLOURED = 7
"""So many of the largest communities have a colour each, and the rest share one."""
_WALK = 30
"""The most steps of a walk, for each node that it is to find."""
_ROUNDS = 160


class Layout(NamedTuple):
    nodes: Ints
    colour: Ints
    """The rank by size of each one's community, up to ``COLOURED``."""
    place: Floats  # [node, axis], from 0 to 1
    modularity: float
    """Of the whole graph."""


def layout_of(one: Ints, other: Ints, rng: np.random.Generator, *, apart: bool) -> Layout:
    """From at least one linked pair. Unless ``apart``, no gap opens between the communities."""
    linked, ends = np.unique_inverse(np.array([one, other]))
    graph = leiden.graph_of(ends[0], ends[1], np.ones(len(one)), len(linked), directed=False)
    found = leiden.leiden(graph, rng)
    community = np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]
    drawn = np.arange(len(linked)) if len(linked) <= MOST_NODES else _sample(graph, community, rng)
    index = np.full(len(linked), -1)
    index[drawn] = np.arange(len(drawn))
    ends = index[ends]
    place = _placed(ends[:, (ends >= 0).all(axis=0)], community[drawn], rng, apart=apart)
    colour = np.minimum(community[drawn], COLOURED)
    return Layout(linked[drawn], colour, place, leiden.modularity(graph, found))


def _sample(graph: leiden.WeightedGraph, community: Ints, rng: np.random.Generator) -> Ints:
    """A walk in each of the largest communities, which get nodes in proportion to their sizes.

    Nodes taken at random would seldom be linked, and the hubs alone would be one tangle.
    """
    sizes = np.bincount(community)
    count = max(COLOURED, int(np.searchsorted(np.cumsum(sizes), MOST_NODES, side="right")))
    sizes = sizes[:count]
    quotas = np.minimum(sizes, np.maximum(MOST_NODES * sizes // sizes.sum(), 2))
    degree, drawn = np.diff(graph.start), dict[int, None]()
    for group, quota in enumerate(quotas.tolist()):
        node, goal = int(np.argmax(degree * (community == group))), len(drawn) + quota
        for lot in rng.random(_WALK * quota):
            drawn[node] = None
            near = graph.neighbour[graph.start[node] : graph.start[node + 1]]
            near = near[community[near] == group]
            if len(drawn) == goal or not len(near):
                break
            node = int(near[int(lot * len(near))])
    return np.array([*drawn])


def _placed(ends: Ints, community: Ints, rng: np.random.Generator, *, apart: bool) -> Floats:
    """Nodes repel each other, and are pulled by their links, their community and the centre.

    Places are complex numbers. A link pulls by one over the smaller degree of its ends, so that
    dense and sparse graphs spread alike.
    """
    count, (one, other) = len(community), ends
    degree, sizes = np.bincount(ends.ravel(), minlength=count), np.bincount(community)
    is_inside = community[one] == community[other]
    across, gather = (1.0, 1.5) if apart else (2.5, 0.35)
    pull = np.where(is_inside, 12.0, across) / np.minimum(degree[one], degree[other])
    turn = 2 * np.pi * ((np.cumsum(sizes) - sizes / 2) / count)[community]
    place = (np.exp(1j * turn) + 0.3 * rng.normal(size=(count, 2)).view(complex)[:, 0]) / 2
    for heat in np.geomspace(0.1, 0.003, _ROUNDS):
        x, y = (axis[:, None] - axis for axis in np.array([place.real, place.imag], np.float32))
        push = 1 / (x * x + y * y + np.float32(1e-5))
        force = ((x * push).sum(axis=1) + 1j * (y * push).sum(axis=1)) * (3 / count)
        along = pull * (place[other] - place[one])
        force += (_sums(one, along, count) - _sums(other, along, count)) / 4
        middle = _sums(community, place, len(sizes)) / np.maximum(sizes, 1)
        force += gather * (middle[community] - place) - 2.0 * place
        place += force * heat / np.maximum(np.abs(force), 0.5)
    points = np.column_stack([place.real, place.imag])
    low, high = points.min(axis=0), points.max(axis=0)
    return 0.5 + (points - (low + high) / 2) / max((high - low).max(), math.ulp(1))


def _sums(index: Ints, values: Floats, length: int) -> Floats:
    return np.bincount(index, values.real, length) + 1j * np.bincount(index, values.imag, length)
