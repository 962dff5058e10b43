"""Each term's weights of the nodes, in trees of sums to draw from."""

import math
from typing import NamedTuple

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.activity import Memories
from graphtide.growth._kernels.node_weights import (
    NodeWeights,
    clock_exponent,
    has_clock,
    table_weight,
)
from graphtide.numerics import sum_tree
from graphtide.numerics.jit import inlined

# Clock terms grow without bound, so their trees shrink by this many bits at a time.
_EPOCH_BITS = 512
_EPOCH_SPAN = _EPOCH_BITS * math.log(2)


class WeightTrees(NamedTuple):
    """A tree of sums for each term that is drawn by weight and, with two modes, each side."""

    weights: NodeWeights
    sums: Floats  # [term, entry]
    first_leaf: int
    epoch: Ints  # [term]
    stack: Ints
    side: Ints  # [term]: the side whose nodes it holds
    side_of: Ints  # [node]; empty with one mode
    memories: Memories


@inlined
def _holds(trees: WeightTrees, term: int, node: int, two_mode: bool) -> bool:
    return not two_mode or trees.side_of[node] == trees.side[term]


@inlined
def _advance_epoch(
    trees: WeightTrees, term: int, state: Ints, nodes: Ints, count: int, two_mode: bool
) -> None:
    reached = trees.epoch[term]
    for position in range(count):
        if _holds(trees, term, nodes[position], two_mode):
            exponent = clock_exponent(trees.weights, term, state, nodes[position], 0)
            reached = max(reached, int(exponent / _EPOCH_SPAN))
    if reached > trees.epoch[term]:
        bits = _EPOCH_BITS * min(reached - trees.epoch[term], 8)
        sum_tree.shrink(trees.sums, term, trees.first_leaf, bits, trees.stack)
        trees.epoch[term] = reached


@inlined
def reweigh(trees: WeightTrees, state: Ints, nodes: Ints, count: int, two_mode: bool) -> None:
    """Bring the first ``count`` of ``nodes`` up to date in every tree."""
    weights = trees.weights
    for term in range(len(trees.sums)):
        ticks = has_clock(weights, term)
        if ticks:
            _advance_epoch(trees, term, state, nodes, count, two_mode)
        for position in range(count):
            node = nodes[position]
            if not _holds(trees, term, node, two_mode):
                continue
            weight = table_weight(weights, term, state, node)
            if ticks and weight > 0:
                exponent = clock_exponent(weights, term, state, node, 0)
                weight *= math.exp(exponent - trees.epoch[term] * _EPOCH_SPAN)
            if weight != trees.sums[term, trees.first_leaf + node]:
                sum_tree.put(trees.sums, term, trees.first_leaf + node, weight)
