"""What a product over pairs gives all that can be drawn after each node.

Weights are logarithms here, since all that a walk reaches may be too faint for a double.
"""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.forecast.probabilities import CANCELLED, FAINT, Lists, span
from graphtide.growth._kernels.graph import GrowingGraph
from graphtide.growth._kernels.node_weights import NodeWeights, clock_exponent, table_weight
from graphtide.growth._kernels.pair_factors import PairFactors, Reach, by_walks, reach_from
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import bare_kernel, inlined
from graphtide.numerics.two_sum import plus


@by_reference
class PairTotals(NamedTuple):
    """Log weights of the candidates that are left after each start."""

    whole: Floats  # [start]
    far: Floats  # [start]: of those that its walks do not reach
    heaviest: Floats  # [start]: of one that they reach


@bare_kernel
def weigh_alone(weights: NodeWeights, state: Ints, table: Floats, clock: Floats) -> None:
    """Each node's weight under a single term is ``table * exp(clock)``."""
    for node in range(len(table)):
        table[node] = table_weight(weights, 0, state, node)
        clock[node] = clock_exponent(weights, 0, state, node, 0)


@inlined
def _log_sum(one: float, other: float) -> float:
    high, low = max(one, other), min(one, other)
    return high if low < high - 50 or low == -np.inf else high + math.log1p(math.exp(low - high))


@bare_kernel
def total_after(
    graph: GrowingGraph,
    targets: Lists,
    factors: PairFactors,
    reach: Reach,
    log_value: Floats,
    value: Floats,
    starts: Ints,
    internal: bool,
    barred_by: Ints,
    totals: PairTotals,
    first: Floats,
    second: Floats,
) -> None:
    """Fill ``totals`` for ``starts``, for all of which a node weighs ``value`` before any walk.

    Unless the draw is ``internal``, each start's probability in ``first`` is passed on to
    ``second``, for the nodes that its walks reach. ``barred_by`` begins as -1.
    """
    whole, has_walks = (0.0, 0.0), reach.affinity.shape[1] > 0
    for weight in value:
        whole = plus(whole, weight)
    for at, start in enumerate(starts):
        left, barred_by[start] = plus(whole, -value[start]), start
        if internal:
            for node in targets.node[span(targets, graph.state, start)]:
                left, barred_by[node] = plus(left, -value[node]), start
        near = heaviest = far = -np.inf
        if has_walks:
            reach_from(graph, factors, 0, starts[at : at + 1], reach)
        for node in reach.node[: reach.size[0]]:
            if barred_by[node] != start:
                weight = log_value[node] + math.log(by_walks(factors, 0, reach, node))
                near, heaviest = _log_sum(near, weight), max(heaviest, weight)
                left = plus(left, -value[node])
        if not factors.is_confined[0] and whole[0] > 0:
            if left[0] + left[1] > max(CANCELLED * whole[0], FAINT):
                far = math.log(left[0] + left[1])
            else:
                for node in range(len(value)):
                    if barred_by[node] != start and not reach.is_listed[node]:
                        far = _log_sum(far, log_value[node])
        total = _log_sum(near, far)
        totals.whole[start], totals.far[start], totals.heaviest[start] = total, far, heaviest
        for node in reach.node[: 0 if internal or near == -np.inf else reach.size[0]]:
            if node != start:
                weight = log_value[node] + math.log(by_walks(factors, 0, reach, node))
                second[node] += first[start] * math.exp(weight - total)
