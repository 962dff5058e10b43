"""Drawing one node by a product over pairs.

The nodes that its walks reach are weighed one by one. Any other is proposed by its weight alone,
and kept with a chance in proportion to the rest of the product.
"""

import math
from typing import NamedTuple

import numpy as np

from graphtide.growth._kernels.graph import EVENTS, TOP_DEGREE, GrowingGraph, around
from graphtide.growth._kernels.node_weights import (
    BLANK,
    DEGREE,
    OUT_DEGREE,
    SAME,
    SPARE,
    clock_exponent,
    has_clock,
    table_weight,
)
from graphtide.growth._kernels.pair_factors import (
    by_kind,
    by_walks,
    doublings_of,
    reach_from,
)
from graphtide.growth._kernels.simulate.candidates import (
    FAINT,
    SECOND_END,
    SECOND_END_IN_BATCH,
    TILT_STEP,
    TILTS,
    TRIES,
    Draw,
    Sampler,
    is_barred,
    member,
)
from graphtide.growth._kernels.simulate.weight_trees import WeightTrees
from graphtide.growth._kernels.walks import leads
from graphtide.numerics import sum_tree
from graphtide.numerics.jit import inlined, subroutine
from graphtide.numerics.splitmix import State, below, uniform


class _Pick(NamedTuple):
    """One of the nodes seen so far, in proportion to their weights."""

    node: int
    total: float
    until: float  # the total at which the next takes its place


@inlined
def _with(pick: _Pick, node: int, weight: float, random: State) -> _Pick:
    total = pick.total + weight
    if total <= pick.until:
        return _Pick(pick.node, total, pick.until)
    return _Pick(int(np.int64(node)), total, total / (1 - uniform(random)))


@inlined
def _walk_from(graph: GrowingGraph, sampler: Sampler, draw: Draw, term: int, place: int) -> int:
    """Fill the reach of a node already drawn, if there is any. Returns its degree's doublings."""
    start = sampler.picks[place : min(place + 1, draw.picked)]
    reach_from(graph, sampler.factors, term, start, sampler.reach)
    return doublings_of(graph.state[start[0], DEGREE]) if len(start) else 0


@subroutine
def _weigh_all(
    graph: GrowingGraph, trees: WeightTrees, sampler: Sampler, draw: Draw, term: int
) -> int:
    """Slow, but right however faint the weights are. -1 if no candidate has any."""
    factors, reach, state = sampler.factors, sampler.reach, graph.state
    is_confined = factors.is_confined[term] and draw.picked > 0
    pick, origin = _Pick(-1, 0.0, 0.0), -np.inf
    for place in range(max(draw.picked, 1)):
        doublings = _walk_from(graph, sampler, draw, term, place)
        for position in range(reach.size[0] if is_confined else draw.old):
            node = reach.node[position] if is_confined else member(sampler, draw.side, position)
            weight = table_weight(trees.weights, term, state, node)
            weight *= by_kind(factors, term, state, draw.drawn, doublings, node)
            weight *= by_walks(factors, term, reach, node) if draw.picked else 1.0
            if weight == 0 or is_barred(graph, draw, node):
                continue
            exponent = clock_exponent(trees.weights, term, state, node, 0)
            if exponent > origin:
                scale, origin = math.exp(origin - exponent), exponent
                pick = _Pick(pick.node, pick.total * scale, pick.until * scale)
            pick = _with(pick, node, weight * math.exp(exponent - origin), sampler.random)
    return pick.node


@inlined
def _proposer(graph: GrowingGraph, sampler: Sampler, draw: Draw, term: int) -> tuple[int, float]:
    """Which of the term's trees proposes, and the most that the rest of the product can be."""
    factors, most, step = sampler.factors, 1.0, 0
    if factors.tilt[term, 0] and draw.picked:
        least = highest = graph.state[sampler.picks[0], DEGREE]
        for node in sampler.picks[1 : draw.picked]:
            degree = graph.state[node, DEGREE]
            least, highest = min(least, degree), max(highest, degree)
        # The tilt that is left over then favours degree 1, unless the trees run out.
        if factors.tilt[term, 0] < 0:
            step = min(doublings_of(least) // TILT_STEP, TILTS - 1)
        else:
            step = min(-(-doublings_of(highest) // TILT_STEP), TILTS - 1)
            beyond = max(doublings_of(highest) - step * TILT_STEP, 0)
            most = factors.tilted[term, graph.counters[TOP_DEGREE]] ** beyond
    for attribute in range(factors.group_start[term], factors.group_start[term + 1]):
        most *= max(factors.boost[attribute, SAME, 0], factors.boost[attribute, BLANK, 0], 1.0)
    return step, most


@inlined
def _mark_targets(graph: GrowingGraph, source: int) -> None:
    """As the nodes already drawn are marked, so that none needs a look-up."""
    graph.counters[EVENTS] += 1
    graph.state[source, SPARE] = graph.counters[EVENTS]
    for node in graph.pool[around(graph, source)]:
        if leads(graph, OUT_DEGREE if graph.directed else DEGREE, source, node):
            graph.state[node, SPARE] = graph.counters[EVENTS]


@subroutine
def by_pairs(
    graph: GrowingGraph, trees: WeightTrees, sampler: Sampler, draw: Draw, term: int
) -> int:
    """A node, or -1 if no candidate has any weight."""
    factors, reach, state, random = sampler.factors, sampler.reach, graph.state, sampler.random
    alone, starts = trees.sums[term, trees.first_leaf :], max(draw.picked, 1)
    near = _Pick(-1, 0.0, 0.0)
    if draw.kind >= SECOND_END and reach.affinity.shape[1]:
        _mark_targets(graph, draw.drawn)
    for place in range(starts):
        doublings = _walk_from(graph, sampler, draw, term, place)
        for node in reach.node[: reach.size[0]]:
            if state[node, SPARE] == graph.counters[EVENTS]:
                continue
            weight = alone[node] * by_walks(factors, term, reach, node)
            weight *= by_kind(factors, term, state, draw.drawn, doublings, node)
            if draw.kind != SECOND_END_IN_BATCH or not is_barred(graph, draw, node):
                near = _with(near, node, weight, random)
    floor = FAINT if has_clock(trees.weights, term) else 0.0
    step, most = _proposer(graph, sampler, draw, term)
    is_confined = factors.is_confined[term] and draw.picked > 0
    far = 0.0 if is_confined else starts * most * trees.sums[term + step, sum_tree.TOTAL]
    walked = starts - 1
    for _ in range(TRIES + draw.old // 8 if near.total + far > floor else 0):
        if uniform(random) * (near.total + far) < near.total:
            return near.node
        node = sum_tree.pick(trees.sums, term + step, trees.first_leaf, uniform(random))
        if node < 0:
            continue
        place = below(random, starts)
        doublings = doublings_of(state[sampler.picks[place], DEGREE]) if draw.picked else 0
        rest = by_kind(factors, term, state, draw.drawn, doublings - step * TILT_STEP, node)
        if uniform(random) * most >= rest or is_barred(graph, draw, node):
            continue
        if place != walked:
            _walk_from(graph, sampler, draw, term, place)
            walked = place
        if not reach.is_listed[node]:
            return node
    return _weigh_all(graph, trees, sampler, draw, term)
