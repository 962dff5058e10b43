"""A number for each node that depends only on its place in a graph with labelled links."""

import numpy as np
from numpy.typing import NDArray

from graphtide.core.arrays import Ints
from graphtide.numerics.jit import bare_kernel
from graphtide.numerics.splitmix import GOLDEN, scramble

Hashes = NDArray[np.uint64]
_ROUNDS = 3


def signatures(tail: Ints, head: Ints, label: Ints) -> Ints:
    """Weisfeiler and Leman's refinement, with hashes for colours. Direction is ignored."""
    colour = np.zeros(int(max(tail.max(), head.max())) + 1, np.uint64)
    # Copies of one type, so that one kernel serves every caller.
    links = tail.astype(np.int32), head.astype(np.int32), label.astype(np.int64)
    for _ in range(_ROUNDS):
        _refine(*links, colour.copy(), colour)
    return colour.view(np.int64)


@bare_kernel
def _refine(tail: Ints, head: Ints, label: Ints, colour: Hashes, refined: Hashes) -> None:
    for link in range(len(tail)):
        mark = scramble(np.uint64(label[link]) + GOLDEN)
        refined[tail[link]] += scramble(colour[head[link]] + mark)
        refined[head[link]] += scramble(colour[tail[link]] + mark)
