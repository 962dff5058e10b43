"""``walk_affinities`` for the three plain steps from one end of an internal link to the other mode.

It keeps how many neighbours each two nodes of one side share, and so suits a side that is small.
"""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.growth._kernels.likelihood.mixture import Affinities, blank_affinities
from graphtide.growth._kernels.link_log import ChoiceEvents, LinkLog
from graphtide.numerics.adjacency import Adjacency
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import bare_kernel

_MOST_TABLED = 8192
"""The nodes of a side whose table takes 256 MB."""
_WALK_STEP = 2.0
"""What a step of a general walk costs, in readings of the table."""


class Method(NamedTuple):
    work: float
    """About a nanosecond each."""
    side: int | None
    """The side to keep a table of, or None to take each walk."""


@by_reference
class _Table(NamedTuple):
    row: Ints  # [node]: its place among those of its side
    shared: Ints  # [row, row], with a diagonal of zeros
    reach: Ints  # [row]: the sum of its row
    row_degree: Ints  # [row]
    degree: Ints  # [node], for the other side


def cheapest_method(log: LinkLog, events: ChoiceEvents, degree: Ints) -> Method:
    """Judged by the final degrees. While the graph grows, about half of each is there."""
    size, ends = degree.astype(np.float64), events.node.reshape(-1, 2)
    two_steps = np.bincount(log.tail, size[log.head], len(size))
    two_steps += np.bincount(log.head, size[log.tail], len(size))
    methods = [Method(_WALK_STEP * float(two_steps[ends].sum()), None)]
    for side, rows in enumerate(log.side_nodes[-1].tolist()):
        readings = np.square(size[ends[:, 1 - side]]).sum() / 6 + rows * (len(ends) + rows)
        if rows <= _MOST_TABLED:
            methods.append(Method(float(readings + np.square(size[log.side != side]).sum()), side))
    return min(methods, key=lambda method: method.work)


def count_four_cycles(
    log: LinkLog, events: ChoiceEvents, graph: Adjacency, side: int
) -> Affinities:
    """``graph`` has each list in time order."""
    found, rows = blank_affinities(events, is_symmetric=True), int(log.side_nodes[-1, side])
    row = np.cumsum(log.side == side, dtype=np.int32) - 1
    table = _Table(
        row,
        np.zeros((rows, rows), np.int32),
        np.zeros(rows, np.int64),
        np.zeros(rows, np.int32),
        np.zeros(len(row), np.int32),
    )
    _count(log, events, graph.start, row[graph.neighbour].view(np.uint32), side, table, found)
    return found


@bare_kernel
def _count(
    log: LinkLog,
    events: ChoiceEvents,
    start: Ints,
    neighbour_row: Ints,
    side: int,
    table: _Table,
    found: Affinities,
) -> None:
    tabled, others = (log.head, log.tail) if side else (log.tail, log.head)
    for batch in range(len(log.batch_start) - 1):
        for event in range(events.batch_start[batch], events.batch_start[batch + 1]):
            shared = table.shared[table.row[events.node[2 * event + side]]]
            other = events.node[2 * event + 1 - side]
            near = neighbour_row[start[other] : start[other] + table.degree[other]]
            # A path goes on from a node of this side by each of its links that the start lacks.
            outward = 0
            for row in range(log.side_nodes[batch, side]):
                outward += np.int64(shared[row]) * (table.row_degree[row] - shared[row])
            cycles = back = 0
            for place in range(len(near)):
                cycles += shared[near[place]]
                theirs, barred = table.shared[near[place]], 0
                for earlier in range(place):
                    barred += theirs[near[earlier]]
                back += table.reach[near[place]] - 2 * barred
            found.pair[0, event] = cycles
            found.reach[0, 2 * event + side], found.reach[0, 2 * event + 1 - side] = outward, back
        for link in range(log.batch_start[batch], log.batch_start[batch + 1]):
            own, other = table.row[tabled[link]], others[link]
            for row in neighbour_row[start[other] : start[other] + table.degree[other]]:
                table.shared[own, row] += 1
                table.shared[row, own] += 1
                table.reach[row] += 1
            table.reach[own] += table.degree[other]
            table.row_degree[own] += 1
            table.degree[other] += 1
