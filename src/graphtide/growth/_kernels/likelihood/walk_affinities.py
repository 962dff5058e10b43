"""One pass that gives the chosen nodes' affinities for each other, under any walk."""

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.growth._kernels.graph import GrowingGraph, add_batch
from graphtide.growth._kernels.likelihood.mixture import (
    MAX_ORDERED,
    Affinities,
    blank_affinities,
    pair_index,
)
from graphtide.growth._kernels.link_log import ChoiceEvents, LinkLog
from graphtide.growth._kernels.walks import (
    Frontier,
    Walks,
    affinity,
    barred_weight,
    blank_frontier,
    last_column,
    left_after,
    walk_from,
)
from graphtide.numerics.jit import bare_kernel


def walk_affinities(
    log: LinkLog, events: ChoiceEvents, graph: GrowingGraph, walks: Walks, internal: bool
) -> Affinities:
    """For the first of ``walks``. ``graph`` is empty, and takes the links as the pass goes."""
    found = blank_affinities(events, is_symmetric=False)
    returning = np.zeros(np.diff(events.start).max(initial=0))
    _walk(log, events, graph, walks, internal, blank_frontier(len(graph.state)), returning, found)
    return found


@bare_kernel
def _walk(
    log: LinkLog,
    events: ChoiceEvents,
    graph: GrowingGraph,
    walks: Walks,
    internal: bool,
    frontier: Frontier,
    returning: Floats,
    found: Affinities,
) -> None:
    column = last_column(walks, 0)
    for batch in range(len(log.batch_start) - 1):
        for event in range(events.batch_start[batch], events.batch_start[batch + 1]):
            first, pairs = events.start[event], found.start[event]
            nodes = events.node[first : events.start[event + 1]]
            # Nothing is drawn after an only partner, or after a directed link's head.
            for one in range(len(nodes) - (len(nodes) == 1 or (internal and log.directed))):
                total = walk_from(graph, walks, 0, nodes[one : one + 1], frontier)
                returning[one] = barred_weight(graph, column, frontier, nodes[one], internal)
                found.reach[0, first + one] = left_after(total, returning[one])
                for other in range(len(nodes) if len(nodes) <= MAX_ORDERED else 0):
                    if other != one:
                        weight = affinity(graph, column, frontier, nodes[other])
                        found.pair[int(one < other), pairs + pair_index(one, other)] = weight
            if len(nodes) > MAX_ORDERED:
                walk_from(graph, walks, 0, nodes, frontier)
                for one in range(len(nodes)):
                    weight = affinity(graph, column, frontier, nodes[one])
                    found.pair[0, pairs + one] = left_after(weight, returning[one])
        links = log.batch_start[batch], log.batch_start[batch + 1]
        add_batch(graph, log.tail, log.head, links[0], links[1], batch)
