"""The links that an average node would have gained, against which a node's fitness is judged."""

import math

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.growth._kernels.link_log import count_sides
from graphtide.growth._kernels.node_weights import Exposure

_GROWTH_BETWEEN_REVIEWS = 1.02

NO_EXPOSURE = Exposure(np.empty(0, np.int32), np.empty((0, 1)), np.empty(0, np.int32))


def exposure_of(
    tail: Ints, head: Ints, batch_start: Ints, batch_nodes: Ints, side: Ints
) -> Exposure:
    """It does not matter which old node an end is, so one that is still open may be negative."""
    nodes, batches = int(batch_nodes[-1]), len(batch_start) - 1
    batch = np.repeat(np.arange(batches), np.diff(batch_start))
    old = count_sides(side, batch_nodes) if len(side) else batch_nodes[:, None]
    brought, gains = np.zeros(nodes, np.int32), np.zeros((batches, old.shape[1]))
    for end, node in enumerate((tail, head)):
        is_new = node >= batch_nodes[batch]
        brought += np.bincount(node[is_new], minlength=nodes)
        gains[:, end * bool(len(side))] += np.bincount(batch[~is_new], minlength=batches)
    average_gain = np.zeros((len(tail) + 1, old.shape[1]))
    average_gain[batch_start[1:]] = np.cumsum(gains / np.maximum(old[:-1], 1), axis=0)
    era = np.log(np.maximum(batch_start, 0.5)) // math.log(_GROWTH_BETWEEN_REVIEWS)
    reviewed = np.maximum.accumulate(batch_start * (np.diff(era, prepend=era[0]) > 0))
    return Exposure(brought, average_gain, reviewed.astype(np.int32))
