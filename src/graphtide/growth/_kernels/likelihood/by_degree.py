"""Quicker passes, for a term that reads nothing but degree.

All that they look up about a node is that one number, so far more nodes fit in the cache. Each is
as ``totals.weigh_choices``, but gives up, and returns False, if rounding defeats a sum.
"""

from collections.abc import Iterator

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.growth._kernels.likelihood.running_totals import Weights, doubt_of
from graphtide.growth._kernels.likelihood.totals import TermColumns, record, share_of
from graphtide.growth._kernels.link_log import ChoiceEvents, LinkLog, OrientedLinks
from graphtide.growth._kernels.node_weights import DEGREE, NodeWeights
from graphtide.numerics.jit import bare_kernel, inlined, prefetch
from graphtide.numerics.two_sum import Sum, difference, plus

_AHEAD = 24
_MOST_SEARCHED = 1000
"""The old nodes among which those that are linked to all the others are sought, for each link."""


def reads_only_degree(weights: NodeWeights) -> bool:
    return weights.key.tolist() == [DEGREE] and not (weights.rates.any() or weights.group.size)


def weigh_sets_by_degree(
    log: LinkLog, events: ChoiceEvents, side: int | None, weights: NodeWeights, out: TermColumns
) -> bool:
    """With two modes, ``side`` is that of the newcomers, whose nodes are no candidates."""
    idle, doubt = -1 if side is None else side, doubt_of(weights)
    return all(
        _weigh_sets(log, events, degree, idle, values, doubt, out, by)
        for by, values, degree in _passes(log, weights)
    )


def weigh_pairs_by_degree(
    log: LinkLog, events: ChoiceEvents, lists: OrientedLinks, weights: NodeWeights, out: TermColumns
) -> bool:
    """For undirected links of one mode. ``lists`` has each at both its ends."""
    return all(
        _weigh_pairs(log, events, lists, degree, values, doubt_of(weights), _MOST_SEARCHED, out, by)
        for by, values, degree in _passes(log, weights)
    )


def _passes(log: LinkLog, weights: NodeWeights) -> Iterator[tuple[int, Weights, Ints]]:
    """For each derivative: its parameter, the weights by degree, and room for the degrees."""
    table = weights.table
    for by in range(1, table.shape[1]) or [0]:
        values = table[:, 0].astype(np.complex128)
        values.imag = table[:, 0] * table[:, by]
        values[0] = 0
        yield by, values, np.zeros(log.batch_nodes[-1], np.int32)


@inlined
def _count_batch(
    log: LinkLog, batch: int, degree: Ints, idle_end: int, values: Weights, total: Sum
) -> tuple[Sum, float, int]:
    """The new total, the highest that it has been on the way, and the top degree that was seen."""
    highest, top = 0.0, 0
    for link in range(log.batch_start[batch], log.batch_start[batch + 1]):
        ahead = min(link + _AHEAD, len(log.tail) - 1)
        prefetch(degree, log.tail[ahead])
        prefetch(degree, log.head[ahead])
        for end in range(2):
            if end != idle_end and log.is_new_pair[link]:
                node = np.uint32(log.head[link] if end else log.tail[link])
                had = np.uint32(degree[node])
                degree[node] = had + 1
                gain = difference(values[had + 1], values[had])
                total = plus((total[0], total[1] + gain[1]), gain[0])
                highest, top = max(highest, total[0].real), max(top, degree[node])
    return total, highest, top


@bare_kernel
def _weigh_sets(
    log: LinkLog,
    events: ChoiceEvents,
    degree: Ints,
    idle_end: int,
    values: Weights,
    doubt: float,
    out: TermColumns,
    by: int,
) -> bool:
    first_event = events.batch_start[out.first_batch]
    skipped = events.start[first_event]
    total, highest = (0j, 0j), 0.0
    for batch in range(out.stop_batch):
        for event in range(
            max(events.batch_start[batch], first_event), events.batch_start[batch + 1]
        ):
            left, lightest = total, np.inf
            for choice in range(events.start[event], events.start[event + 1]):
                weight = values[degree[events.node[choice]]]
                left, lightest = plus(left, -weight), min(lightest, weight.real)
                record(out.chosen, choice - skipped, out.param, by, weight)
            others = left[0] + left[1]
            if others.real + lightest < doubt * highest:
                return False
            others = complex(max(others.real, 0.0), others.imag)
            record(out.rest, event - first_event, out.param, by, others)
        total, peak, _ = _count_batch(log, batch, degree, idle_end, values, total)
        highest = max(highest, peak)
    return True


@bare_kernel
def _weigh_pairs(
    log: LinkLog,
    events: ChoiceEvents,
    lists: OrientedLinks,
    degree: Ints,
    values: Weights,
    doubt: float,
    most_searched: int,
    out: TermColumns,
    by: int,
) -> bool:
    first_event = events.batch_start[out.first_batch]
    total, highest, top = (0j, 0j), 0.0, 0
    for batch in range(out.stop_batch):
        old = log.batch_nodes[batch]
        for event in range(
            max(events.batch_start[batch], first_event), events.batch_start[batch + 1]
        ):
            if top == old - 1 and old > most_searched:
                return False
            for draw in range(4):
                end = (draw ^ (draw >> 1)) & 1  # tail, head, head, tail
                left, barred = total, 0
                if draw & 1:
                    drawn = events.node[2 * event + 1 - end]
                    left, barred = plus(left, -values[degree[drawn]]), 1 + degree[drawn]
                    for entry in range(lists.start[drawn], lists.start[drawn] + degree[drawn]):
                        left = plus(left, -values[degree[lists.entry[entry, 0]]])
                elif top == old - 1:
                    for node in range(old):
                        if degree[node] == top:
                            left, barred = plus(left, -values[top]), barred + 1
                weight, others = values[degree[events.node[2 * event + end]]], left[0] + left[1]
                if others.real < doubt * highest:
                    return False
                share = share_of(weight, others) if others.real > 0 else complex(1 / (old - barred))
                record(out.chosen, 4 * (event - first_event) + draw, out.param, by, share)
        total, peak, most = _count_batch(log, batch, degree, -1, values, total)
        highest, top = max(highest, peak), max(top, most)
    return True
