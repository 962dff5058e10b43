"""Each term's weights of the nodes, in trees of sums to draw from."""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.growth._kernels.activity import Memories
from graphtide.growth._kernels.graph import GrowingGraph
from graphtide.growth._kernels.node_weights import (
    DEGREE,
    FIRST,
    LAST,
    NodeWeights,
    clock_exponent,
    has_clock,
    table_weight,
)
from graphtide.numerics import sum_tree
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import inlined, prefetch, prefetch_run, subroutine

# Clock terms grow without bound, so their trees shrink by this many bits at a time.
_EPOCH_BITS = 512
_EPOCH_SPAN = _EPOCH_BITS * math.log(2)
_WORTH_WRITING = 0.8
_FEW = 16
"""Once more than one node in so many has changed, it is quicker to add up a whole tree."""


@by_reference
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
    is_reviewed: Bools  # [term]: it takes the new weights of all nodes at a review of fitness
    is_stale: Bools  # [term]: reviews only lower its weights, so each waits until it is drawn
    by_own_links: Bools  # [term]: only a node's own links change its weight


@inlined
def _holds(trees: WeightTrees, term: int, node: int, two_mode: bool) -> bool:
    return not two_mode or trees.side_of[node] == trees.side[term]


@inlined
def _advance_epoch(
    trees: WeightTrees, term: int, state: Ints, nodes: Ints, count: int, two_mode: bool
) -> None:
    latest = 0.0
    for position in range(count):
        if _holds(trees, term, nodes[position], two_mode):
            latest = max(latest, clock_exponent(trees.weights, term, state, nodes[position], 0))
    if latest >= (trees.epoch[term] + 1) * _EPOCH_SPAN:
        reached = max(int(latest / _EPOCH_SPAN), trees.epoch[term] + 1)
        bits = _EPOCH_BITS * min(reached - trees.epoch[term], 8)
        sum_tree.shrink(trees.sums, term, trees.first_leaf, bits, trees.stack)
        trees.epoch[term] = reached


@inlined
def expect(trees: WeightTrees, graph: GrowingGraph, node: int) -> None:
    """Start to load what will be rewritten once this node is linked, all of it at once."""
    count, weights, memories = trees.sums.shape[0], trees.weights, trees.memories
    for entry in (trees.first_leaf + node, (trees.first_leaf + node) >> 3):
        prefetch_run(trees.sums, entry * count, len(trees.side))
    if len(weights.exposure.brought):
        prefetch(weights.exposure.brought, node)
        prefetch(weights.exposure.average_gain, graph.state[node, FIRST])
    if graph.fills_lists:
        prefetch_run(graph.pool, graph.lists[node], min(graph.state[node, DEGREE] + 1, 64))
    if weights.memories:
        prefetch(memories.clock, node)
        prefetch_run(memories.level, node * weights.memories, weights.memories)
        first = weights.offset[memories.factor[0]] + node * weights.memories
        prefetch_run(weights.table, first, weights.memories)


@subroutine
def refresh(trees: WeightTrees, term: int, state: Ints, node: int) -> float:
    """Bring a stale weight up to date. Returns the share of it that is left."""
    exponent = clock_exponent(trees.weights, term, state, node, 0) - trees.epoch[term] * _EPOCH_SPAN
    weight = table_weight(trees.weights, term, state, node) * math.exp(exponent)
    share = weight / trees.sums[term, trees.first_leaf + node]
    if share < _WORTH_WRITING:
        sum_tree.put(trees.sums, term, trees.first_leaf + node, weight)
    return share


@inlined
def reweigh(
    trees: WeightTrees,
    graph: GrowingGraph,
    changed: int,
    judged: int,
    since: int,
    old: int,
    two_mode: bool,
) -> None:
    """Bring the first ``changed`` of the touched nodes up to date in every tree.

    A tree that is reviewed takes the first ``judged``, which after a review are all ``old`` ones.
    A node whose last link came before ``since`` links was touched only as the apex of a triangle.
    """
    weights, sums, state, nodes = trees.weights, trees.sums, graph.state, graph.touched
    for term in range(len(trees.side)):
        ticks, count = has_clock(weights, term), judged if trees.is_reviewed[term] else changed
        if ticks:
            _advance_epoch(trees, term, state, nodes, changed, two_mode)
        in_bulk, latest, factor = count > _FEW + old // _FEW, np.nan, 1.0
        earliest = since if trees.by_own_links[term] else 0
        for position in range(count):
            node = nodes[position]
            if not _holds(trees, term, node, two_mode) or state[node, LAST] < earliest:
                continue
            weight = table_weight(weights, term, state, node)
            if ticks:
                # The nodes of one batch mostly share their clock.
                exponent = clock_exponent(weights, term, state, node, 0)
                if exponent != latest:
                    latest, factor = exponent, math.exp(exponent - trees.epoch[term] * _EPOCH_SPAN)
                weight *= factor
            if in_bulk:
                sums[term, trees.first_leaf + node] = weight
            else:
                sum_tree.put(sums, term, trees.first_leaf + node, weight)
        if in_bulk:
            sum_tree.add_up_all(sums, term, trees.first_leaf, old)
