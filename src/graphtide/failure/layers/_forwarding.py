"""The compiled loops of ECMP: next hops, the traffic on each arc, and what overloads drop.

Link k is the arcs 2k and 2k + 1. Indices are unsigned, which spares a test for negative ones.
"""

from heapq import heappop, heappush
from typing import Any, NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.numerics.jit import kernel

_TIE = 1 + 1e-12
"""So that 0.1 + 0.2 ties with 0.3. Sums of 24-bit metrics that differ by 1 stay apart."""
ROUNDING = 1 + 1e-9
"""An arc that is filled exactly is not overloaded."""


class Arcs(NamedTuple):
    tail: Any
    head: Any
    weight: Floats
    start: Ints
    """Offsets by node into ``leaving``."""
    leaving: Ints


class Dags(NamedTuple):
    """The shortest paths to each destination, in a row of its own."""

    hops: Any
    """The arcs to next hops. Those that leave a node come before those that enter it."""
    size: Ints
    """How many of ``hops`` are filled."""
    fan: Floats
    """Each node's count of next hops: 0 if it is cut off, and 1 at the destination."""
    distance: Floats


@kernel
def repair(arcs: Arcs, usable: Bools, ends: Ints, stale: Bools, old: Dags, new: Dags) -> None:
    """Fill the ``stale`` rows of ``new`` with what becomes of ``old`` on the ``usable`` links.

    A node that keeps a next hop keeps its distance, so Dijkstra's search visits only the others.
    """
    tail, head, weight, start, leaving = arcs
    queue: list[tuple[float, Any]] = [(0.0, 0)]
    queue.pop()
    for row in range(len(ends)):
        if not stale[row]:
            continue
        hops, fan, distance, size = new.hops[row], new.fan[row], new.distance[row], 0
        for node in range(len(fan)):
            fan[node], distance[node] = 0.0, old.distance[row, node]
        fan[ends[row]], distance[ends[row]] = 1.0, 0.0
        for hop in old.hops[row, : old.size[row]]:
            if usable[hop >> 1] and fan[head[hop]] > 0:
                hops[size] = hop
                fan[tail[hop]] += 1
                size += 1
        for node in range(len(fan)):
            if fan[node] == 0:
                distance[node] = np.inf
                for slot in range(start[node], start[node + 1]):
                    arc = leaving[slot]
                    if usable[arc >> 1] and fan[head[arc]] > 0:
                        distance[node] = min(distance[node], distance[head[arc]] + weight[arc])
                if distance[node] < np.inf:
                    heappush(queue, (distance[node], node))
        while queue:
            least, node = heappop(queue)
            if fan[node] > 0:
                continue
            for slot in range(start[node], start[node + 1]):
                arc = leaving[slot]
                other = np.int64(head[arc])
                if other == node or not usable[arc >> 1]:
                    continue
                if fan[other] > 0:
                    if distance[other] + weight[arc] <= least * _TIE:
                        hops[size] = arc
                        fan[node] += 1
                        size += 1
                elif least + weight[arc ^ 1] < distance[other]:
                    distance[other] = least + weight[arc ^ 1]
                    heappush(queue, (distance[other], other))
        new.size[row] = size


@kernel
def forward(
    arcs: Arcs,
    capacity: Floats,
    ends: Ints,
    whole: Dags,
    uses: Bools,
    demand: Floats,
    states: Bools,
    scratch: Dags,
    shares: Floats,
) -> tuple[Floats, Floats]:
    """For each row of usable links: the traffic offered to each arc, and the volume lost.

    ``whole`` has every link up, and ``uses`` says which of its rows each link is in. If ``shares``
    has a table for each state, it gets the share that each cell of ``demand`` loses.
    """
    tail, head = arcs.tail, arcs.head
    traffic, lost = np.zeros((len(states), len(tail))), np.zeros(len(states))
    stale, excess = np.empty(len(ends), np.bool_), np.empty(len(tail))
    amount = np.empty(demand.shape[1])
    for state in range(len(states)):
        usable, offered = states[state], traffic[state]
        for row in range(len(ends)):
            stale[row] = False
        for link in range(len(usable)):
            if not usable[link]:
                for row in range(len(ends)):
                    stale[row] |= uses[link, row]
        repair(arcs, usable, ends, stale, whole, scratch)

        for row in range(len(ends)):
            dags = scratch if stale[row] else whole
            hops, fan, cut_off = dags.hops[row], dags.fan[row], 0.0
            for node in range(len(amount)):
                amount[node] = demand[row, node]
                if fan[node] == 0:
                    cut_off += amount[node]
            lost[state] += cut_off
            for place in range(dags.size[row] - 1, -1, -1):
                hop = hops[np.uint32(place)]
                part = amount[tail[hop]] / fan[tail[hop]]
                offered[hop] += part
                amount[head[hop]] += part

        is_overloaded = False
        for arc in range(len(tail)):
            excess[arc] = 0.0
            if offered[arc] > capacity[arc] * ROUNDING:
                excess[arc], is_overloaded = 1 - capacity[arc] / offered[arc], True
        if not (is_overloaded or len(shares)):
            continue
        for row in range(len(ends)):
            dags = scratch if stale[row] else whole
            fan, dropped = dags.fan[row], 0.0
            for node in range(len(amount)):
                amount[node] = 0.0
            for hop in dags.hops[row, : dags.size[row]]:
                part = max(excess[hop], amount[head[hop]]) / fan[tail[hop]]
                amount[tail[hop]] += part
                dropped += part * demand[row, tail[hop]]
            lost[state] += dropped
            if len(shares):
                for node in range(len(amount)):
                    shares[state, row, node] = amount[node] if fan[node] > 0 else 1.0
    return traffic, lost
