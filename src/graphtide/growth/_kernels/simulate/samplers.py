"""Drawing one node by one term.

A draw picks a node, and tries again while the node is barred. Where that
keeps failing it weighs every candidate, so each draw has exactly the probabilities of the
likelihood.
"""

import math

import numpy as np

from graphtide.growth._kernels.graph import (
    ENDS_USED,
    GrowingGraph,
    around,
    bits_of,
)
from graphtide.growth._kernels.node_weights import (
    BLANK,
    DEGREE,
    OUT_DEGREE,
    SAME,
    boost_of,
    clock_exponent,
    has_clock,
    has_group,
    table_weight,
)
from graphtide.growth._kernels.simulate.candidates import (
    FAINT,
    SECOND_END,
    TRIES,
    Draw,
    Sampler,
    has_two_modes,
    is_barred,
    member,
)
from graphtide.growth._kernels.simulate.pair_draws import by_pairs
from graphtide.growth._kernels.simulate.weight_trees import WeightTrees, refresh
from graphtide.growth._kernels.walks import last_column, leads, walk_from
from graphtide.numerics import sum_tree
from graphtide.numerics.jit import inlined, subroutine
from graphtide.numerics.splitmix import below, uniform

UNIFORM, ENDS, TWO_STEPS, WALK = -1, -2, -3, -4
"""Methods of drawing. ``WALK - i`` is by walk i, and from 0 up it is by the tree of that index."""

_STEPS_A_TRY = 8
"""A try at a path of three steps costs about as much as this many steps of a walk."""


@inlined
def _link_end(graph: GrowingGraph, sampler: Sampler, side: int) -> int:
    """A random place in ``ends``. With two modes, each link has its end on side 0 first."""
    end = below(sampler.random, graph.counters[ENDS_USED])
    return end >> 1 << 1 | side if has_two_modes(sampler) else end


@subroutine
def _list_free(graph: GrowingGraph, sampler: Sampler, draw: Draw, slot: int) -> int:
    """Bring up to date the list of nodes that the first end can still link to. Returns its slot.

    If it has none and all are taken, it takes over ``slot``.
    """
    giants = sampler.giants
    for each in range(len(giants)):
        if giants[each, 0] == draw.drawn or (giants[each, 0] < 0 and giants[slot, 0] != draw.drawn):
            slot = each
    if giants[slot, 0] != draw.drawn:
        giants[slot, 0], giants[slot, 1], giants[slot, 2] = draw.drawn, 0, 0
    committed = Draw(SECOND_END, draw.side, draw.old, draw.room, draw.drawn, 1)
    listed, kept = giants[slot, 2], 0
    for position in range(listed + draw.old - giants[slot, 1]):
        node = (
            sampler.free[slot, position]
            if position < listed
            else member(sampler, draw.side, giants[slot, 1] + position - listed)
        )
        if not is_barred(graph, committed, node):
            sampler.free[slot, kept] = node
            kept += 1
    giants[slot, 1], giants[slot, 2] = draw.old, kept
    return slot


@subroutine
def _weigh_all(
    graph: GrowingGraph, trees: WeightTrees, sampler: Sampler, draw: Draw, method: int, slot: int
) -> int:
    """Draw by weighing every candidate. -1 if none has any weight.

    With a ``slot`` of 0 or more the first end is a giant, whose few candidates are kept in a list.
    """
    weights, state = trees.weights, graph.state
    slot = _list_free(graph, sampler, draw, slot) if slot >= 0 else slot
    origin, total, node = -np.inf, 0.0, -1
    for position in range(draw.old if slot < 0 else sampler.giants[slot, 2]):
        candidate = (
            member(sampler, draw.side, position) if slot < 0 else sampler.free[slot, position]
        )
        if is_barred(graph, draw, candidate):
            continue
        weight = 1.0 if method == UNIFORM else float(state[candidate, DEGREE])
        if method == TWO_STEPS:
            weight = 0.0
            for middle in graph.pool[around(graph, candidate)]:
                weight += bits_of(graph, middle, draw.drawn) & 3 != 0
        elif method >= 0:
            weight = table_weight(weights, method, state, candidate)
            weight *= boost_of(weights, method, draw.drawn, candidate)
            if weight > 0:
                exponent = clock_exponent(weights, method, state, candidate, 0)
                if exponent > origin:
                    total, origin = total * math.exp(origin - exponent), exponent
                weight *= math.exp(exponent - origin)
        total += weight
        if uniform(sampler.random) * total < weight:
            node = candidate
    return node


@inlined
def _by_tree(
    graph: GrowingGraph, trees: WeightTrees, sampler: Sampler, draw: Draw, term: int
) -> tuple[int, bool]:
    """A node or -1, and whether that is final. Barred nodes leave the tree as they turn up."""
    sums, weights, first_leaf = trees.sums, trees.weights, trees.first_leaf
    floor = FAINT if has_clock(weights, term) else 0.0
    same = blank = 1.0
    if has_group(weights, term, draw.drawn):
        same, blank = weights.boost[term, SAME, 0], weights.boost[term, BLANK, 0]
    hidden = misses = 0
    node = -1
    while node < 0 and sums[term, sum_tree.TOTAL] > floor and misses < TRIES + draw.old // 8:
        node = sum_tree.pick(sums, term, first_leaf, uniform(sampler.random))
        if node >= 0 and is_barred(graph, draw, node):
            sampler.hidden[hidden], sampler.hidden_weight[hidden] = (
                node,
                sums[term, first_leaf + node],
            )
            sum_tree.put(sums, term, first_leaf + node, 0.0)
            hidden, node = hidden + 1, -1
            continue
        if node >= 0 and (same != 1 or blank != 1 or trees.is_stale[term]):
            favour = boost_of(weights, term, draw.drawn, node)
            favour *= refresh(trees, term, graph.state, node) if trees.is_stale[term] else 1.0
            if uniform(sampler.random) * max(same, blank, 1.0) >= favour:
                node = -1
        misses += 1
    settled = node >= 0 or (floor == 0 and sums[term, sum_tree.TOTAL] == 0)
    for slot in range(hidden):
        sum_tree.put(sums, term, first_leaf + sampler.hidden[slot], sampler.hidden_weight[slot])
    return node, settled


@subroutine
def _try_three_steps(graph: GrowingGraph, sampler: Sampler, draw: Draw) -> int:
    """The end of a path of three steps from the first end, or -1 once a walk would be quicker.

    A random neighbour and a random link are the first and last steps of each such path equally
    often. Among hubs, where walks are slow, a link joins the two within a few tries.
    """
    near = graph.pool[around(graph, draw.drawn)]
    for neighbour in near:
        for _ in range(graph.state[neighbour, DEGREE] // _STEPS_A_TRY):
            end = _link_end(graph, sampler, draw.side)
            is_path = bits_of(graph, near[below(sampler.random, len(near))], graph.ends[end ^ 1])
            if is_path & 3 and not is_barred(graph, draw, graph.ends[end]):
                return graph.ends[end]
    return -1


@inlined
def _try_random_walk(graph: GrowingGraph, sampler: Sampler, draw: Draw, steps: int) -> int:
    """Its end, or -1 if that keeps being barred."""
    for _ in range(TRIES):
        node = sampler.picks[below(sampler.random, draw.picked)]
        for _ in range(steps):
            node = graph.pool[graph.lists[node] + below(sampler.random, graph.state[node, DEGREE])]
        if not is_barred(graph, draw, node):
            return node
    return -1


@subroutine
def _by_walk(graph: GrowingGraph, sampler: Sampler, draw: Draw, walk: int) -> int:
    """The end of a walk from a node already drawn. -1 if no walk ends at a candidate."""
    node = -1
    if sampler.crosses[walk] and draw.picked:
        node = _try_three_steps(graph, sampler, draw)
    elif sampler.is_random[walk] and draw.picked:
        node = _try_random_walk(graph, sampler, draw, sampler.walks.steps[walk])
    if node >= 0 or not draw.picked:
        return node
    frontier, column = sampler.reach.frontier, last_column(sampler.walks, walk)
    walk_from(graph, sampler.walks, walk, sampler.picks[: draw.picked], frontier)
    middles, amount, total = frontier.node[0, : frontier.size[0]], frontier.amount[0], 0.0
    for middle in middles:
        total += amount[middle] * graph.state[middle, DEGREE]
    for _ in range(TRIES if total else 0):
        mark = uniform(sampler.random) * total
        for middle in middles:
            mark -= amount[middle] * graph.state[middle, DEGREE]
            if mark < 0:
                end = graph.pool[around(graph, middle)][
                    below(sampler.random, graph.state[middle, DEGREE])
                ]
                if leads(graph, column, middle, end) and not is_barred(graph, draw, end):
                    return end
                break
    total = 0.0
    for middle in middles:
        for end in graph.pool[around(graph, middle)]:
            if leads(graph, column, middle, end) and not is_barred(graph, draw, end):
                total += amount[middle]
                if uniform(sampler.random) * total < amount[middle]:
                    node = end
    return node


@inlined
def _by_two_steps(graph: GrowingGraph, sampler: Sampler, draw: Draw) -> int:
    """``_by_walk`` for two plain steps. Hubs don't slow it."""
    state, lists, pool = graph.state, graph.lists, graph.pool
    paths = middles = 0
    for pick in sampler.picks[: draw.picked]:
        middles += state[pick, DEGREE]
    ends = graph.counters[ENDS_USED]
    # Next to a giant, a random link is the second step of such a path often enough.
    for _ in range(middles if middles * middles > ends * draw.picked else 0):
        end = _link_end(graph, sampler, draw.side)
        pick = sampler.picks[below(sampler.random, draw.picked)]
        if bits_of(graph, pick, graph.ends[end ^ 1]) & 3 and not is_barred(
            graph, draw, graph.ends[end]
        ):
            return graph.ends[end]
    for pick in sampler.picks[: draw.picked]:
        for slot in range(lists[pick], lists[pick] + state[pick, DEGREE]):
            paths += state[pool[slot], DEGREE]
    for _ in range(TRIES if paths else 0):
        path = below(sampler.random, paths)
        for pick in sampler.picks[: draw.picked]:
            for slot in range(lists[pick], lists[pick] + state[pick, DEGREE]):
                middle = pool[slot]
                if path < state[middle, DEGREE]:
                    end = pool[lists[middle] + path]
                    if not is_barred(graph, draw, end):
                        return end
                    path = -1
                    break
                path -= state[middle, DEGREE]
            if path < 0:
                break
    node, found = -1, 0
    for pick in sampler.picks[: draw.picked]:
        for middle in graph.pool[around(graph, pick)]:
            for end in graph.pool[around(graph, middle)]:
                if not is_barred(graph, draw, end):
                    found += 1
                    if below(sampler.random, found) == 0:
                        node = end
    return node


@inlined
def draw_node(
    graph: GrowingGraph, trees: WeightTrees, sampler: Sampler, draw: Draw, method: int
) -> int:
    """A node by one term, or uniformly if it gives none any weight. -1 if none is left."""
    slot = -1
    if draw.kind >= SECOND_END:
        linked = graph.state[draw.drawn, OUT_DEGREE if graph.directed else DEGREE]
        if draw.old - linked <= min(sampler.free.shape[1], linked):
            slot = below(sampler.random, len(sampler.giants))
    while True:
        node, settled = -1, False
        if method <= WALK:
            node, settled = _by_walk(graph, sampler, draw, WALK - method), True
        elif method >= 0 and sampler.factors.is_pairwise[method]:
            node, settled = by_pairs(graph, trees, sampler, draw, method), True
        elif slot >= 0:
            pass
        elif method >= 0:
            node, settled = _by_tree(graph, trees, sampler, draw, method)
        elif method == TWO_STEPS:
            node, settled = _by_two_steps(graph, sampler, draw), True
        else:
            for _ in range(TRIES + draw.old // 8):
                if method == ENDS:
                    node = graph.ends[_link_end(graph, sampler, draw.side)]
                else:
                    node = member(sampler, draw.side, below(sampler.random, draw.old))
                if not is_barred(graph, draw, node):
                    return node
        if not settled:
            node = _weigh_all(graph, trees, sampler, draw, method, slot)
        if node >= 0 or method == UNIFORM:
            return node
        method = UNIFORM
