"""Modularity, and its search by the Leiden method (Traag, Waltman and van Eck, 2019).

Links are directed, as in Leicht and Newman (2008). An undirected link is two opposite halves.
If all links go from one side to another, this is Barber's (2007) two-mode modularity.
Refinement is greedy: a lone node joins the part of its community that gains most.
"""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.core.ordering import stable_order
from graphtide.numerics.jit import kernel, prefetch

_ROUNDS = 2
# A move must gain this share of the node's strength, or rounding could keep it going for ever.
_LEAST_GAIN = 1e-10


class WeightedGraph(NamedTuple):
    """Each link listed at both ends, with weights as shares of their total. A pair may repeat."""

    start: Ints
    neighbour: Ints
    weight: Floats
    sent: Floats
    received: Floats


def graph_of(
    source: Ints, target: Ints, weight: Floats, node_count: int, *, directed: bool
) -> WeightedGraph:
    """From at least one link, with positive weights and no self-loops."""
    from scipy import sparse

    share = weight / weight.sum()
    sent, received = (_sums(end, share, node_count) for end in (source, target))
    if not directed:
        sent = received = (sent + received) / 2
    ends = np.append(source, target), np.append(target, source)
    lists = sparse.csr_array((np.tile(share, 2), ends), shape=(node_count, node_count))
    return WeightedGraph(
        lists.indptr.astype(np.int64), lists.indices.astype(np.int32), lists.data, sent, received
    )


def inside(graph: WeightedGraph, labels: Ints) -> Floats:
    """1 for each entry of ``graph.neighbour`` whose link stays within a community, and else 0."""
    return (np.repeat(labels, np.diff(graph.start)) == labels[graph.neighbour]).astype(np.float64)


def modularity(graph: WeightedGraph, labels: Ints, resolution: float = 1.0) -> float:
    """The share of weight inside communities, less ``resolution`` times the share expected."""
    expected = (np.bincount(labels, graph.sent) * np.bincount(labels, graph.received)).sum()
    return float((graph.weight * inside(graph, labels)).sum() / 2 - resolution * expected)


def leiden(
    graph: WeightedGraph,
    rng: np.random.Generator,
    resolution: float = 1.0,
    initial: Ints | None = None,
) -> Ints:
    """Each node's community, numbered from 0. Every community is connected."""
    labels = np.arange(len(graph.sent)) if initial is None else initial
    for _ in range(_ROUNDS):
        level = graph
        place: Ints = np.arange(len(labels))
        while True:
            labels = moved(level, labels, rng, resolution)
            parts: Ints = np.arange(len(labels), dtype=np.int32)
            order = rng.permutation(len(labels))
            _move(*level, parts, labels, True, order, float(resolution))
            parts = _numbered(parts)
            count = int(parts.max()) + 1
            if count == len(labels):
                break
            whole = np.empty(count, np.int32)
            whole[parts] = labels
            level, place, labels = _coarsened(level, parts, count), parts[place], whole
        labels = place
    return labels


def moved(
    graph: WeightedGraph, labels: Ints, rng: np.random.Generator, resolution: float = 1.0
) -> Ints:
    """``labels`` after single nodes have moved to the communities that gain most."""
    labels = _numbered(labels)
    _move(*graph, labels, labels, False, rng.permutation(len(labels)), float(resolution))
    return _numbered(labels)


def _sums(labels: Ints, values: Floats, count: int) -> Floats:
    return np.asarray(np.bincount(labels, values, count), np.float64)


def _numbered(labels: Ints) -> Ints:
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - 1)[labels]


def _coarsened(graph: WeightedGraph, parts: Ints, count: int) -> WeightedGraph:
    start = np.zeros(count + 1, np.int64)
    neighbour, weight = np.empty_like(graph.neighbour), np.empty_like(graph.weight)
    members, slot = stable_order(parts), np.full(count, -1)
    _join(*graph[:3], parts, members, slot, start, neighbour, weight)
    sent, received = (_sums(parts, each, count) for each in (graph.sent, graph.received))
    return WeightedGraph(start, neighbour[: start[-1]], weight[: start[-1]], sent, received)


@kernel
def _move(
    start: Ints,
    neighbour: Ints,
    weight: Floats,
    sent: Floats,
    received: Floats,
    labels: Ints,
    within: Ints,
    refining: bool,
    queue: Ints,
    resolution: float,
) -> None:
    """Move nodes until none waits. When ``refining``, only lone nodes move, inside ``within``."""
    count = len(labels)
    all_sent, all_received, pull = np.zeros(count), np.zeros(count), np.zeros(count)
    size, met = np.zeros(count, np.int64), np.zeros(len(neighbour) + 1, np.int32)
    idle, vacant = np.zeros(count, np.int32), np.zeros(count, np.int32)
    for node in range(count):
        all_sent[labels[node]] += sent[node]
        all_received[labels[node]] += received[node]
        size[labels[node]] += 1
    vacancies = 0
    for label in range(count):
        if size[label] == 0:
            vacant[vacancies] = label
            vacancies += 1
    head, waiting = 0, count
    while waiting:
        # Nodes come in a random order, so start to load what the next will read, in three stages.
        last = count - 1
        node, near, far = queue[head], queue[min(head + 3, last)], queue[min(head + 12, last)]
        middle = queue[min(head + 6, last)]
        prefetch(start, far)
        prefetch(labels, far)
        prefetch(sent, far)
        prefetch(received, far)
        prefetch(neighbour, start[middle])
        prefetch(weight, start[middle])
        for entry in range(start[near], min(start[near + 1], start[near] + 4)):
            prefetch(labels, neighbour[entry])
        head, waiting, idle[node] = 0 if head == last else head + 1, waiting - 1, 1
        home = labels[node]
        if refining and size[home] > 1:
            continue
        found = 0
        for entry in range(start[node], start[node + 1]):
            other = np.uint32(neighbour[entry])
            if not refining or within[other] == within[node]:
                # Written so that there is no branch to mispredict.
                theirs = met[found] = np.uint32(labels[other])
                found += pull[theirs] == 0
                pull[theirs] += weight[entry]
        all_sent[home] -= sent[node]
        all_received[home] -= received[node]
        size[home] -= 1
        out, into = resolution * sent[node], resolution * received[node]
        best, most = home, pull[home] - out * all_received[home] - into * all_sent[home]
        most += _LEAST_GAIN * (sent[node] + received[node])
        for index in range(found):
            label = met[index]
            gain = pull[label] - out * all_received[label] - into * all_sent[label]
            pull[label] = 0
            best, most = label if gain > most else best, max(most, gain)
        if most < 0 and size[home] > 0:
            vacancies -= 1
            best = vacant[vacancies]
        labels[node] = best
        all_sent[best] += sent[node]
        all_received[best] += received[node]
        size[best] += 1
        if size[home] == 0:
            vacant[vacancies] = home
            vacancies += 1
        if best != home and not refining:
            for entry in range(start[node], start[node + 1]):
                other = neighbour[entry]
                if idle[other] and labels[other] != best:
                    queue[head + waiting - (count if head + waiting > last else 0)] = other
                    waiting, idle[other] = waiting + 1, 0


@kernel
def _join(
    start: Ints,
    neighbour: Ints,
    weight: Floats,
    parts: Ints,
    members: Ints,
    slot: Ints,
    new_start: Ints,
    new_neighbour: Ints,
    new_weight: Floats,
) -> None:
    """Sum the links between parts. Those inside a part change no gain, and are dropped."""
    filled = 0
    for node in members:
        part = parts[node]
        for entry in range(start[node], start[node + 1]):
            other = parts[neighbour[entry]]
            if other == part:
                continue
            if slot[other] < new_start[part]:
                slot[other], new_neighbour[filled], new_weight[filled] = filled, other, 0.0
                filled += 1
            new_weight[slot[other]] += weight[entry]
        new_start[part + 1] = filled
