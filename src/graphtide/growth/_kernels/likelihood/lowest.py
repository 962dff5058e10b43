"""The lowest probability that signed terms by degree give to any candidate of any draw."""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.likelihood.mixture import MAX_EXACT
from graphtide.growth._kernels.link_log import ChoiceEvents, LinkLog
from graphtide.numerics.adjacency import Adjacency
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import kernel


@by_reference
class Lowest(NamedTuple):
    probability: float
    """Times the count of candidates, so that ``random`` gives 1."""
    batch: int
    degree: int
    candidates: Floats
    """How many that draw had of each degree."""


@kernel
def _weakest(table: Floats, weights: Floats, count: Floats, present: Ints) -> tuple[float, int]:
    """The lowest probability among the degrees that have candidates, and its degree."""
    scale, flat, nodes = np.zeros(len(weights)), 0.0, 0.0
    for degree in present:
        nodes += count[degree]
        for term in range(len(weights)):
            scale[term] += count[degree] * table[degree, term]
    for term in range(len(weights)):
        if scale[term] > 0:
            scale[term] = weights[term] * nodes / scale[term]
        else:
            flat += weights[term]
    least, place = np.inf, 0
    for degree in present:
        probability = flat
        for term in range(len(weights)):
            probability += scale[term] * table[degree, term]
        if probability < least and count[degree] > 0:
            least, place = probability, degree
    return least, place


@kernel
def _barred(
    log: LinkLog,
    graph: Adjacency,
    out: Ints,
    degree: Ints,
    nodes: Ints,
    batch: int,
    draw: int,
    side: int,
    newest: int,
) -> Ints:
    """The degrees of the nodes that an internal link's first draw, or a second, cannot choose."""
    now, two_mode = log.batch_start[batch], len(log.side) > 0
    targets = log.side_nodes[batch, 1 - side] if two_mode else log.batch_nodes[batch] - 1
    # A node that can take no link is a neighbour of all its targets, and so of the newest.
    anchor = newest if draw == 0 else nodes[draw - 1]
    found = [degree[anchor]]
    if two_mode or (draw == 0 and out[anchor] < targets):
        found.pop()
    for slot in range(graph.start[anchor], graph.start[anchor + 1]):
        link, other = graph.link[slot], graph.neighbour[slot]
        if link >= now:
            break
        if draw == 0:
            if log.is_new_pair[link] and out[other] >= targets:
                found.append(degree[other])
        elif not log.directed or log.tail[link] == anchor:
            found.append(degree[other])
    return np.array(found)


@kernel
def _drawn(degrees: Ints, draw: int) -> Ints:
    """Every subset of a small set. Of a large one, the lightest few and the heaviest few."""
    size = len(degrees)
    if size <= MAX_EXACT:
        return np.array([degrees[i] for i in range(size) if (draw >> i) & 1])
    return degrees[:draw].copy() if draw < size else degrees[draw - size + 1 :].copy()


@kernel
def scan(
    log: LinkLog,
    events: ChoiceEvents,
    graph: Adjacency,
    table: Floats,
    weights: Floats,
    first: int,
    stop: int,
    side: int,
) -> tuple[float, int, int, Floats]:
    """The fields of ``Lowest``, for the events in these batches. ``table`` is [degree, term].

    With two modes, it is for the draws from ``side``.
    """
    two_mode, newest = len(log.side) > 0, 0
    degree, out = np.zeros(log.batch_nodes[-1], np.int32), np.zeros(log.batch_nodes[-1], np.int32)
    count, worst = np.zeros(len(table)), np.zeros(len(table))
    present, slot_of, classes = np.zeros(len(table), np.int32), np.zeros(len(table), np.int32), 0
    least, least_batch, least_degree = np.inf, 0, 0
    for batch in range(stop):
        for event in range(events.batch_start[max(batch, first)], events.batch_start[batch + 1]):
            nodes = events.node[events.start[event] : events.start[event + 1]]
            degrees, draws = np.sort(degree[nodes]), 2 if log.directed else 3
            if len(events.newcomer):
                draws = 2 ** len(nodes) - 1 if len(nodes) <= MAX_EXACT else 2 * len(nodes) - 1
            for draw in range(draws):
                if len(events.newcomer):
                    barred = _drawn(degrees, draw)
                elif two_mode and (draw == 1 + side or (draw == 0 and side and log.directed)):
                    continue
                else:
                    barred = _barred(log, graph, out, degree, nodes, batch, draw, side, newest)
                for each in barred:
                    count[each] -= 1
                probability, place = _weakest(table, weights, count, present[:classes])
                if probability < least:
                    least, least_batch, least_degree, worst = (
                        probability,
                        batch,
                        place,
                        count.copy(),
                    )
                for each in barred:
                    count[each] += 1
        for link in range(log.batch_start[batch], log.batch_start[batch + 1]):
            out[log.tail[link]] += 1
            out[log.head[link]] += not log.directed
            if not log.is_new_pair[link]:
                continue
            for node in (log.tail[link], log.head[link]):
                was = degree[node]
                degree[node] += 1
                if not two_mode or log.side[node] != side:
                    newest = max(newest, node)
                if two_mode and log.side[node] != side:
                    continue
                count[was] -= was > 0
                if was > 0 and count[was] == 0:
                    classes -= 1
                    present[slot_of[was]] = present[classes]
                    slot_of[present[classes]] = slot_of[was]
                count[was + 1] += 1
                if count[was + 1] == 1:
                    present[classes], slot_of[was + 1] = was + 1, classes
                    classes += 1
    return least, least_batch, least_degree, worst
