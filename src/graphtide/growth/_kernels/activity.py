"""A node's activity: its links, each counted for less as other links are added.

Only its level at the node's last link is kept here. The clock of that link fades it from there.
"""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.link_log import LinkLog
from graphtide.growth._kernels.node_weights import NodeWeights
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import bare_kernel, inlined, prefetch, subroutine

_FORGOTTEN = 60.0
"""After so many lengths of its memory, what is left of any level is lost in rounding."""


@by_reference
class Memories(NamedTuple):
    """For a history that is being grown."""

    factor: Ints  # [memory]: its place among the factors of the weights
    level: Floats  # [node, memory]
    clock: Ints  # [node]: the links up to the end of its last batch


def blank_memories(weights: NodeWeights, nodes: int) -> Memories:
    factors = np.flatnonzero(weights.memory[:, 0])
    return Memories(factors, np.zeros((nodes, len(factors))), np.zeros(nodes, np.int32))


@inlined
def _with_link(level: float, rate: float, passed: int) -> float:
    return level * math.exp(-rate * passed) + 1 if rate * passed < _FORGOTTEN else 1.0


@inlined
def _power(level: float, exponent: float) -> float:
    """A search's exponents are halves, for which a root is several times quicker."""
    if exponent == 1 or level == 1:
        return level
    if exponent == 0.5 or exponent == 1.5:
        return math.sqrt(level) * (level if exponent > 1 else 1.0)
    return float(level**exponent)


@subroutine
def remember(
    memories: Memories, weights: NodeWeights, tail: Ints, head: Ints, first: int, stop: int
) -> None:
    """Count the links of one batch, and write their ends' new weights into the tables."""
    for link in range(first, stop):
        for node in (tail[link], head[link]):
            for memory, factor in enumerate(memories.factor):
                rate, exponent = weights.memory[factor, 0], weights.memory[factor, 1]
                level = _with_link(memories.level[node, memory], rate, stop - memories.clock[node])
                memories.level[node, memory] = level
                row = weights.offset[factor] + node * weights.memories
                weights.table[row, 0] = _power(level, exponent)
            memories.clock[node] = stop


@bare_kernel
def recall(memories: Memories, weights: NodeWeights, tail: Ints, head: Ints, starts: Ints) -> None:
    """The same for each of the batches that lie between ``starts``."""
    for batch in range(len(starts) - 1):
        remember(memories, weights, tail, head, starts[batch], starts[batch + 1])


def past_levels(log: LinkLog, past: Ints, rate: float) -> Floats:
    """For a history that is known: each node's level after each of its links, from ``past`` on."""
    levels, nodes = np.ones(past[-1]), len(past) - 1
    _fill_levels(log, past[:-1].copy(), np.zeros(nodes, np.int32), rate, levels)
    return levels


@bare_kernel
def _fill_levels(log: LinkLog, row: Ints, clock: Ints, rate: float, levels: Floats) -> None:
    for batch in range(len(log.batch_start) - 1):
        stop = log.batch_start[batch + 1]
        for link in range(log.batch_start[batch], stop):
            far, near = min(link + 24, len(log.tail) - 1), min(link + 12, len(log.tail) - 1)
            for ends in (log.tail, log.head):
                prefetch(row, ends[far])
                prefetch(clock, ends[far])
                prefetch(levels, row[ends[near]])
            for node in (log.tail[link], log.head[link]):
                before = levels[row[node]] if clock[node] else 0.0
                row[node] += 1
                levels[row[node]], clock[node] = _with_link(before, rate, stop - clock[node]), stop
