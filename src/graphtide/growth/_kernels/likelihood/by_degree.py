"""A quicker pass over newcomers' sets, for a term that reads nothing but degree.

All that it looks up about a node is that one number, so far more nodes fit in the cache.
"""

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.growth._kernels.likelihood.running_totals import Weights, doubt_of
from graphtide.growth._kernels.likelihood.totals import TermColumns, record
from graphtide.growth._kernels.link_log import ChoiceEvents, LinkLog
from graphtide.growth._kernels.node_weights import DEGREE, NodeWeights
from graphtide.numerics.jit import bare_kernel, prefetch
from graphtide.numerics.two_sum import difference, plus

_AHEAD = 24


def reads_only_degree(weights: NodeWeights) -> bool:
    return weights.key.tolist() == [DEGREE] and not (weights.rates.any() or weights.group.size)


def weigh_by_degree(
    log: LinkLog, events: ChoiceEvents, side: int | None, weights: NodeWeights, out: TermColumns
) -> bool:
    """As ``totals.weigh_choices``. Gives up, and returns False, if rounding defeats a sum.

    With two modes, ``side`` is that of the newcomers, whose nodes are no candidates.
    """
    table = weights.table
    for by in range(1, table.shape[1]) or [0]:
        values = table[:, 0].astype(np.complex128)
        values.imag = table[:, 0] * table[:, by]
        values[0] = 0
        degree, idle = np.zeros(log.batch_nodes[-1], np.int32), -1 if side is None else side
        if not _weigh(log, events, degree, idle, values, doubt_of(weights), out, by):
            return False
    return True


@bare_kernel
def _weigh(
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
                    highest = max(highest, total[0].real)
    return True
