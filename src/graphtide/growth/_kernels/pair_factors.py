"""The factors of a product that read a pair: walks, both ends' degrees, and shared attributes.

The likelihood, the simulator and forecasts share these. The last axis of each float array is the
parameter index, as in ``NodeWeights``.
"""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.growth._kernels.graph import GrowingGraph, around
from graphtide.growth._kernels.node_weights import BLANK, DEGREE, SAME, UNRELATED
from graphtide.growth._kernels.walks import Frontier, Walks, last_column, leads, walk_from
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import inlined, subroutine


@by_reference
class PairFactors(NamedTuple):
    is_pairwise: Bools  # [term]: if not, it has none of these
    is_confined: Bools  # [term]: it weighs only nodes that its walks reach
    walk_start: Ints  # [term + 1]
    walks: Walks
    plus: Floats  # [walk]: 1 for a count of paths, and 0 for a chance
    power: Floats  # [walk, parameter]: its exponent
    tilt: Floats  # [term, parameter]: the power of degree that each doubling of the other's adds
    tilted: Floats  # [term, degree]: the degree to that power; no columns if no term has one
    group_start: Ints  # [term + 1]
    group: Ints  # [attribute, node]; -1 is in no group
    boost: Floats  # [attribute, SAME | BLANK, parameter]


@by_reference
class Reach(NamedTuple):
    """The nodes at which one term's walks from one node end."""

    size: Ints  # [1]
    node: Ints  # [position]
    is_listed: Bools  # [node]
    affinity: Floats  # [node, walk of the term]
    frontier: Frontier


def blank_reach(factors: PairFactors, frontier: Frontier) -> Reach:
    nodes, walks = frontier.node.shape[1], np.diff(factors.walk_start).max(initial=0)
    listed = np.empty(nodes, np.int32), np.zeros(nodes, np.bool_)
    return Reach(np.zeros(1, np.int64), *listed, np.zeros((nodes, walks)), frontier)


@subroutine
def reach_from(
    graph: GrowingGraph, factors: PairFactors, term: int, start: Ints, reach: Reach
) -> None:
    """``start`` holds one node, or none."""
    for node in reach.node[: reach.size[0]]:
        reach.is_listed[node] = False
        for place in range(reach.affinity.shape[1]):
            reach.affinity[node, place] = 0.0
    size, frontier = 0, reach.frontier
    for place, walk in enumerate(range(factors.walk_start[term], factors.walk_start[term + 1])):
        walk_from(graph, factors.walks, walk, start, frontier)
        column = last_column(factors.walks, walk)
        for middle in frontier.node[0, : frontier.size[0]]:
            amount = frontier.amount[0, middle]
            for node in graph.pool[around(graph, middle)]:
                if amount > 0 and leads(graph, column, middle, node):
                    reach.affinity[node, place] += amount
                    if not reach.is_listed[node]:
                        reach.is_listed[node], reach.node[size] = True, node
                        size += 1
    reach.size[0] = size


@inlined
def by_walks(factors: PairFactors, term: int, reach: Reach, node: int) -> float:
    weight = 1.0
    for place, walk in enumerate(range(factors.walk_start[term], factors.walk_start[term + 1])):
        base, power = factors.plus[walk] + reach.affinity[node, place], factors.power[walk, 0]
        weight *= base if power == 1 or base == 0 else math.exp(power * math.log(base))
    return weight


@inlined
def doublings_of(degree: int) -> int:
    """The whole part of its logarithm to the base 2."""
    count = 0
    while degree >> (count + 1):
        count += 1
    return count


@inlined
def relation_in(factors: PairFactors, attribute: int, chooser: int, node: int) -> int:
    """``chooser`` is the newcomer, or the first end of an internal link, or -1 for neither."""
    if chooser < 0 or factors.group[attribute, chooser] < 0:
        return UNRELATED
    group = factors.group[attribute, node]
    return BLANK if group < 0 else SAME if group == factors.group[attribute, chooser] else UNRELATED


@inlined
def by_kind(
    factors: PairFactors, term: int, state: Ints, chooser: int, doublings: int, node: int
) -> float:
    """What the factors other than walks give."""
    weight = (
        factors.tilted[term, state[node, DEGREE]] ** doublings if factors.tilt[term, 0] else 1.0
    )
    for attribute in range(factors.group_start[term], factors.group_start[term + 1]):
        related = relation_in(factors, attribute, chooser, node)
        weight *= 1.0 if related == UNRELATED else factors.boost[attribute, related, 0]
    return weight
