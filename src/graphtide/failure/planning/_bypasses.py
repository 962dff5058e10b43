"""Where a new link would draw traffic away from the arcs that ECMP overloads."""

import numpy as np
from scipy.sparse import csgraph

from graphtide.core.arrays import Bools, Floats
from graphtide.failure.layers.system import System

_FLOWS, _ARCS = 200, 30
_TIE = 1 + 1e-9


def bypassed(system: System, usable: Bools, lost: Floats, new_weight: float) -> Floats:
    """For each new arc, how much of each flow's ``lost`` it would put on a path without overloads.

    Only the flows that lose most are followed, and they stand for all.
    """
    net, flows = system.topology, system.flows
    assert net.capacity is not None
    (tail, head), is_up = net.arcs, np.repeat(usable, 2)
    weight = np.ones(len(tail)) if net.igp_weight is None else net.igp_weight.ravel()
    lengths = np.full((net.node_count, net.node_count), np.inf)
    np.minimum.at(lengths, (tail[is_up], head[is_up]), weight[is_up])
    distance = csgraph.dijkstra(csgraph.csgraph_from_dense(lengths, null_value=np.inf))
    excess = system.router.route(usable[None])[0][0] - net.capacity.ravel()
    clear = distance.copy()
    for arc in np.argsort(-excess, kind="stable")[: min(_ARCS, np.count_nonzero(excess > 0))]:
        through = distance[:, tail[arc], None] + weight[arc] + distance[head[arc]]
        clear[through <= distance * _TIE] = np.inf
    drawn = np.zeros(distance.shape)
    worst = np.argsort(-lost, kind="stable")[: min(_FLOWS, np.count_nonzero(lost))]
    for flow in worst:
        source, target = flows.source[flow], flows.target[flow]
        by_new = clear[source, :, None] + new_weight + clear[:, target]
        drawn[by_new <= distance[source, target] * _TIE] += lost[flow]
    return drawn * lost.sum() / (lost[worst].sum() or 1)
