"""The effective diameter."""

import math

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.numerics.adjacency import adjacency
from graphtide.numerics.distances import pairs_by_hops

_SHARE = 0.9


def effective_diameter(source: Ints, target: Ints, node_count: int, origins: Ints) -> float:
    """The hops within which 90% of the connected pairs from ``origins`` lie, interpolated.

    Direction is ignored. Leskovec, Kleinberg and Faloutsos, ACM TKDD 1(1), 2007.
    """
    pairs = pairs_by_hops(adjacency(source, target, node_count), origins)
    within = np.cumsum(pairs)
    if not within[-1]:
        return math.nan
    wanted = _SHARE * within[-1]
    hops = int(np.searchsorted(within, wanted))
    return float(hops - (within[hops] - wanted) / pairs[hops])
