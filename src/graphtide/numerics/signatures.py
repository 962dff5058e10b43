"""A number for each node that depends only on its place in a graph with labelled links."""

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.numerics.jit import kernel
from graphtide.numerics.splitmix import GOLDEN, scramble

_ROUNDS = 3


@kernel
def signatures(tail: Ints, head: Ints, label: Ints) -> Ints:
    """Weisfeiler and Leman's refinement, with hashes for colours. Direction is ignored."""
    colour = np.zeros(max(tail.max(), head.max()) + 1, np.uint64)
    for _ in range(_ROUNDS):
        refined = colour.copy()
        for link in range(len(tail)):
            mark = scramble(np.uint64(label[link]) + GOLDEN)
            refined[tail[link]] += scramble(colour[head[link]] + mark)
            refined[head[link]] += scramble(colour[tail[link]] + mark)
        colour = refined
    return colour.view(np.int64)
