"""A law's probability for every candidate at one moment of a history.

The likelihood needs only the probability of the node that was chosen. A forecast needs them all.
"""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.node_weights import (
    BLANK,
    SAME,
    UNRELATED,
    NodeWeights,
    boost_of,
    clock_exponent,
    has_clock,
    has_group,
    relation,
    table_weight,
)
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import bare_kernel, inlined, kernel, subroutine
from graphtide.numerics.two_sum import add_to, plus

# Two doubles hold about 32 digits. A total that has lost more than this many is summed again.
CANCELLED = 1e-18
FAINT = 1e-150
_UNDERFLOW = -700
_AMPLE = 0.01
"""A total that keeps this share loses nothing that matters in one double."""


@by_reference
class Lists(NamedTuple):
    """Lists in the order of the links, so that a prefix of each is the graph so far."""

    start: Ints  # [node + 1]
    node: Ints
    column: int  # of the state, with the prefix's length


@by_reference
class NeighbourLists(NamedTuple):
    """Undirected, ``targets`` and ``sources`` are ``near``."""

    state: Ints  # [node, column]
    near: Lists
    targets: Lists
    sources: Lists
    side: Ints  # [node]; empty with one mode


@by_reference
class Scales(NamedTuple):
    """One law on one graph. The terms are all but those that read pairs.

    After a first end ``u``, those terms give a candidate ``v`` the probability ``even[u] +
    sum(per_weight[term, u] * weight of v)``, with that weight measured from ``origin[term, u]``.
    """

    weights: NodeWeights
    shares: Floats  # [term]
    value: Floats  # [term, node]: its weight, with clocks measured from its side's `top`
    top: Floats  # [term, side]
    origin: Floats  # [term, node]
    per_weight: Floats  # [term, node]
    even: Floats  # [node]


@inlined
def span(lists: Lists, state: Ints, node: int) -> slice:
    return slice(lists.start[node], lists.start[node] + state[node, lists.column])


@inlined
def _side_of(graph: NeighbourLists, node: int) -> int:
    return graph.side[node] if len(graph.side) else 0


@inlined
def _weight(weights: NodeWeights, term: int, state: Ints, node: int, origin: float) -> float:
    weight = table_weight(weights, term, state, node)
    if weight > 0 and has_clock(weights, term):
        exponent = clock_exponent(weights, term, state, node, 0) - origin
        weight = weight * math.exp(exponent) if exponent > _UNDERFLOW else 0.0
    return weight


@subroutine
def _weigh_free(
    graph: NeighbourLists,
    weights: NodeWeights,
    term: int,
    side: int,
    drawn: int,
    barred: Ints,
    mark: int,
    out: Floats,
) -> tuple[float, float]:
    """Weigh a side's nodes without ``mark``. Returns their total, and the clocks' origin."""
    origin, total, state = -np.inf, 0.0, graph.state
    for node in range(len(out) if has_clock(weights, term) else 0):
        exponent = clock_exponent(weights, term, state, node, 0)
        is_free = barred[node] != mark and _side_of(graph, node) == side
        if exponent > origin and is_free and table_weight(weights, term, state, node) > 0:
            origin = exponent
    for node in range(len(out)):
        if _side_of(graph, node) != side:
            continue
        out[node] = 0.0
        if barred[node] != mark:
            out[node] = _weight(weights, term, state, node, origin)
            out[node] *= boost_of(weights, term, drawn, node)
            total += out[node]
    return total, origin


@kernel
def draw_probabilities(
    graph: NeighbourLists,
    scales: Scales,
    side: int,
    newcomer: int,
    barred: Ints,
    even: float,
    by_pairs: Floats,
) -> Floats:
    """Each old node's probability in one draw from ``side`` by ``newcomer``, or by none if -1.

    ``barred`` is 1 for each node that can't be drawn, those of another side too. ``by_pairs`` has
    what the terms that read pairs give, and ``even`` is the share of those that give no
    candidate any weight.
    """
    old, free = len(barred), len(barred) - barred.sum()
    probabilities, weight = np.zeros(old), np.zeros(old)
    for term, share in enumerate(scales.shares):
        total = _weigh_free(graph, scales.weights, term, side, newcomer, barred, 1, weight)[0]
        if total == 0:
            even += share
        for node in range(old if total > 0 else 0):
            probabilities[node] += share / total * weight[node]
    for node in range(old):
        probability = probabilities[node] + even / free + by_pairs[node]
        probabilities[node] = 0.0 if barred[node] else max(probability, 0.0)
    return probabilities


@kernel
def spread(lists: Lists, state: Ints, amounts: Floats) -> Floats:
    """Each node's sum of the ``amounts`` of those that list it. Zeros cost nothing."""
    sums = np.zeros(len(amounts))
    for node, amount in enumerate(amounts):
        if amount:
            for other in lists.node[span(lists, state, node)]:
                sums[other] += amount
    return sums


@kernel
def rescale(graph: NeighbourLists, scales: Scales, old: int, side: int) -> None:
    """Normalise each term for each first end whose candidates are on ``side``.

    That takes what it may not choose from the total. ``even`` begins as the share of the other
    terms that give no candidate any weight.
    """
    state, weights, two_mode = graph.state, scales.weights, int(len(graph.side) > 0)
    first_side, candidates = two_mode - side, two_mode - 1
    for node in range(old):
        candidates += _side_of(graph, node) == side
    barred, scratch = np.full(old, -1, np.int32), np.empty(old)
    # A row a group, and the last for the nodes in none. Then one for each relation to a first end.
    groups, free = np.empty((weights.group.shape[1] + 1, 2)), np.empty((3, 2))
    for term, share in enumerate(scales.shares):
        value = scales.value[term, :old]
        same, blank = weights.boost[term, SAME, 0], weights.boost[term, BLANK, 0]
        scales.top[term, side] = _weigh_free(graph, weights, term, side, -1, barred, -2, value)[1]
        whole, whole_low = 0.0, 0.0
        groups.fill(0.0)
        for node in range(old):
            if _side_of(graph, node) != side:
                continue
            whole, whole_low = plus((whole, whole_low), value[node])
            if weights.group.shape[1]:
                add_to(groups, weights.group[term, node], (value[node], 0.0))
        for node in range(old):
            if _side_of(graph, node) != first_side:
                continue
            targets = graph.targets.node[span(graph.targets, state, node)]
            total = whole if two_mode else whole - value[node]
            for other in targets:
                total -= value[other]
            if total > max(_AMPLE * whole, FAINT) and not has_group(weights, term, node):
                scales.origin[term, node] = scales.top[term, side]
                scales.per_weight[term, node] = share / total
                continue
            free.fill(0.0)
            add_to(free, UNRELATED, (whole, whole_low))
            if has_group(weights, term, node):
                for related in (SAME, BLANK):
                    row = weights.group[term, node] if related == SAME else -1
                    add_to(free, related, (groups[row, 0], groups[row, 1]))
                    add_to(free, UNRELATED, (-groups[row, 0], -groups[row, 1]))
            if not two_mode:
                add_to(free, relation(weights, term, node, node), (-value[node], 0.0))
            for other in targets:
                add_to(free, relation(weights, term, node, other), (-value[other], 0.0))
            total, origin = free[UNRELATED, 0] + free[UNRELATED, 1], scales.top[term, side]
            total += same * (free[SAME, 0] + free[SAME, 1])
            total += blank * (free[BLANK, 0] + free[BLANK, 1])
            if whole > 0 and total < max(CANCELLED * whole * max(same, blank, 1.0), FAINT):
                barred[node] = node
                for other in targets:
                    barred[other] = node
                total, origin = _weigh_free(graph, weights, term, side, node, barred, node, scratch)
            scales.origin[term, node] = origin
            scales.per_weight[term, node] = share / total if total > 0 else 0.0
            scales.even[node] += 0.0 if total > 0 else share
    for node in range(old):
        if _side_of(graph, node) == first_side:
            scales.even[node] /= max(candidates - state[node, graph.targets.column], 1)


@inlined
def _second(graph: NeighbourLists, scales: Scales, term: int, first: int, node: int) -> float:
    weight, origin = scales.value[term, node], scales.origin[term, first]
    if origin != scales.top[term, _side_of(graph, node)]:
        weight = _weight(scales.weights, term, graph.state, node, origin)
    return scales.per_weight[term, first] * weight * boost_of(scales.weights, term, first, node)


@kernel
def link_probabilities(
    graph: NeighbourLists,
    scales: Scales,
    first: Floats,
    by_pairs: Floats,
    given: int,
    ways: tuple[bool, bool],
) -> Floats:
    """The probability that the next internal link joins ``given`` to each node, or else -1.

    ``ways`` says whether to count the link from ``given``, and the link to it.
    ``by_pairs`` has, for each way, the second end's probability under the terms that read pairs,
    and the other terms are added to it.
    """
    probabilities, state = np.zeros(len(first)), graph.state
    for term in range(len(scales.shares)):
        for node in range(len(first) * ways[0]):
            by_pairs[0, node] += _second(graph, scales, term, given, node)
        for node in range(len(first) * ways[1]):
            by_pairs[1, node] += _second(graph, scales, term, node, given)
    for node in range(len(first)):
        if len(graph.side) and graph.side[node] == graph.side[given]:
            probabilities[node] = -1.0
            continue
        if ways[0]:
            probabilities[node] += first[given] * max(scales.even[given] + by_pairs[0, node], 0.0)
        if ways[1]:
            probabilities[node] += first[node] * max(scales.even[node] + by_pairs[1, node], 0.0)
    probabilities[given] = -1.0
    taken = graph.targets if ways[0] else graph.sources
    for node in taken.node[span(taken, state, given)]:
        probabilities[node] = -1.0
    return probabilities


@bare_kernel
def tied_ranks(scores: Floats, probabilities: Floats, chosen: int) -> tuple[int, int]:
    """Among the nodes that can be chosen, the first and last place that ``chosen`` ties for."""
    # Equal scores can be summed in different orders.
    low, high = scores[chosen] * (1 - 1e-11), scores[chosen] * (1 + 1e-11)
    above = at_least = 0
    for node in range(len(scores)):
        above += (probabilities[node] >= 0) & (scores[node] > high)
        at_least += (probabilities[node] >= 0) & (scores[node] >= low)
    return above + 1, at_least
