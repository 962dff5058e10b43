"""Drawing the open ends of planned links from a mixture of terms."""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.growth._kernels.activity import remember
from graphtide.growth._kernels.graph import (
    EVENTS,
    PENDING,
    GrowingGraph,
    add_batch,
    around,
    bits_of,
    direction_bit,
)
from graphtide.growth._kernels.link_log import ONE_MODE
from graphtide.growth._kernels.node_weights import SPARE, STAMP, review
from graphtide.growth._kernels.simulate.candidates import (
    FIRST_END,
    PARTNER,
    SECOND_END,
    TRIES,
    Draw,
    Sampler,
    has_two_modes,
    is_barred,
    member,
)
from graphtide.growth._kernels.simulate.samplers import UNIFORM, draw_node
from graphtide.growth._kernels.simulate.weight_trees import WeightTrees, expect, reweigh
from graphtide.numerics import pair_table, sum_tree
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import bare_kernel, inlined, subroutine
from graphtide.numerics.splitmix import below, uniform

OPEN, PEER = -1, -2
NO_SEAT, NO_SEATS = -1, np.empty((0, 2), np.int32)


@by_reference
class LinkPlan(NamedTuple):
    """Links in batches, as in ``LinkLog``, with ``OPEN`` for each end that is to be drawn.

    The links of one newcomer's set stand together. A ``PEER`` head is drawn for an old tail, the
    host, and a host of -k is the head of the link k places back. A host that is linked to every
    old node gives way to a drawn one.

    Open ends of one batch that share a ``seat`` are one old node. The first is drawn, and the
    others copy it. A copy that would repeat a link is drawn afresh.

    With two modes every tail is on side 0 and every head on side 1, and there are no peers.
    """

    tail: Ints
    head: Ints
    batch_start: Ints
    batch_nodes: Ints
    side: Ints = ONE_MODE  # [node]
    seat: Ints = NO_SEATS  # [link, (tail, head)]: from 0 up, or NO_SEAT; empty if no end has one


@inlined
def _choose_term(sampler: Sampler, mixture: int) -> int:
    term = 0
    if sampler.bound[mixture, 0] < 1:
        mark = uniform(sampler.random)
        while sampler.bound[mixture, term] <= mark:
            term += 1
    return term


@subroutine
def _survives(
    graph: GrowingGraph, trees: WeightTrees, sampler: Sampler, draw: Draw, mixture: int, node: int
) -> bool:
    """Thin the draws of the positive terms by degree, by what the negative ones take away."""
    anchor, two_mode = draw.drawn, has_two_modes(sampler)
    if draw.kind == FIRST_END:
        # A node that can take no link has all that it could link to, and so the newest.
        anchor = member(sampler, 1 - draw.side, draw.room - two_mode)
    nearby = graph.pool[around(graph, anchor)]
    if draw.kind == PARTNER:
        nearby = sampler.picks[: draw.picked]
    given = net = 0.0
    for term in range(sampler.signed.shape[1]):
        if sampler.signed[mixture, term] == 0:
            continue
        tree, candidates = sampler.method[mixture, draw.side, term], draw.old
        total = trees.sums[tree, sum_tree.TOTAL]
        for slot in range(len(nearby) + (draw.kind != PARTNER and not two_mode)):
            other = nearby[slot] if slot < len(nearby) else anchor
            if is_barred(graph, draw, other):
                total -= trees.sums[tree, trees.first_leaf + other]
                candidates -= 1
        own = trees.sums[tree, trees.first_leaf + node]
        probability = sampler.signed[mixture, term] * (own / total if total > 0 else 1 / candidates)
        given, net = given + max(probability, 0.0), net + probability
    return uniform(sampler.random) * given <= net


@inlined
def _first_side(graph: GrowingGraph, sampler: Sampler) -> int:
    """That from which an internal link's first end is drawn."""
    return below(sampler.random, 2) if has_two_modes(sampler) and not graph.directed else 0


@inlined
def _draw_event(
    graph: GrowingGraph,
    trees: WeightTrees,
    sampler: Sampler,
    old: tuple[int, int],
    role: int,
    newcomer: int,
    count: int,
    size: int,
    distinct: bool,
) -> None:
    """Fill ``picks`` with a newcomer's partners or, with no newcomer, with a link's two ends.

    The first ``count`` are there already. ``old`` counts the nodes of each side. With two modes, a
    newcomer's ``role`` is its side.
    """
    picks, clashes, two_mode = sampler.picks, 0, int(has_two_modes(sampler))
    # The side of the end that is given: the newcomer, or the first end.
    given = _first_side(graph, sampler) if newcomer == OPEN else role * two_mode
    while count < size:
        kind, drawn, side = PARTNER, newcomer, two_mode - given
        if newcomer == OPEN and count == 0:
            kind, side = FIRST_END, given
        elif newcomer == OPEN:
            kind, drawn = SECOND_END + (clashes > TRIES), picks[0]
        mixture = 2 * role + (count > 0)
        term = _choose_term(sampler, mixture)
        method = sampler.method[mixture, side, term]
        if kind == FIRST_END and clashes > 4 * TRIES:
            # The law's first ends may have had all their links within this batch.
            method = UNIFORM
        own, other = (old[1], old[0]) if side else old
        draw = Draw(kind, side, own, other - (1 - two_mode), drawn, count)
        node = draw_node(graph, trees, sampler, draw, method)
        thinned = sampler.signed[mixture, term] > 0 and clashes <= TRIES
        if thinned and not _survives(graph, trees, sampler, draw, mixture, node):
            continue
        if kind >= SECOND_END and distinct:
            pending = direction_bit(graph, picks[0], node) << PENDING
            bits = pending if node < 0 else bits_of(graph, picks[0], node)
            if bits & pending:
                count, clashes, given = 0, clashes + 1, _first_side(graph, sampler)
                continue
            pair_table.put(graph.pairs, picks[0], node, bits | pending)
        expect(trees, graph, node)
        picks[count] = node
        graph.state[node, SPARE] = graph.counters[EVENTS]
        count += 1
    if newcomer == OPEN and given:
        picks[0], picks[1] = picks[1], picks[0]


@inlined
def _sitter(plan: LinkPlan, seated: Ints, link: int, end: int) -> int:
    """The node that this end is to copy, or ``OPEN``."""
    return seated[plan.seat[link, end]] if len(seated) and plan.seat[link, end] >= 0 else OPEN


@inlined
def _settle(plan: LinkPlan, seated: Ints, link: int, end: int, node: int) -> None:
    (plan.head if end else plan.tail)[link] = node
    if len(seated) and plan.seat[link, end] >= 0 and seated[plan.seat[link, end]] == OPEN:
        seated[plan.seat[link, end]] = node


@inlined
def _copy_partners(
    plan: LinkPlan, seated: Ints, graph: GrowingGraph, picks: Ints, links: tuple[int, int], end: int
) -> int:
    """Give a newcomer those of its team that are already drawn. Returns their count."""
    count = 0
    for link in range(links[0], links[1] if len(seated) else 0):
        node = _sitter(plan, seated, link, end)
        if node != OPEN and graph.state[node, SPARE] != graph.counters[EVENTS]:
            graph.state[node, SPARE], picks[count] = graph.counters[EVENTS], node
            _settle(plan, seated, link, end, node)
            count += 1
    return count


@inlined
def _copy_ends(plan: LinkPlan, seated: Ints, graph: GrowingGraph, picks: Ints, link: int) -> int:
    """Put in ``picks`` the ends that an internal link can copy. Returns their count."""
    tail, head = _sitter(plan, seated, link, 0), _sitter(plan, seated, link, 1)
    picks[0], picks[1] = tail, head
    if min(tail, head) == OPEN or tail == head:
        return int(tail != OPEN)
    bit, bits = direction_bit(graph, tail, head), bits_of(graph, tail, head)
    if bits & (bit | bit << PENDING):
        return 1
    pair_table.put(graph.pairs, tail, head, bits | bit << PENDING)
    return 2


@bare_kernel
def grow(
    plan: LinkPlan,
    seated: Ints,
    side_nodes: Ints,
    tail: Ints,
    head: Ints,
    shadow: bool,
    graph: GrowingGraph,
    trees: WeightTrees,
    sampler: Sampler,
    first_batch: int,
    stop_batch: int,
) -> None:
    """Draw the plan's open ends in these batches, and after each add the links ``tail``-``head``.

    Those are the plan's own arrays or, for a ``shadow``, the links of a real history. The nodes
    that are old at ``first_batch`` enter the trees first, so new trees can take over from others,
    once their memories hold the earlier links.
    ``side_nodes`` is as in ``LinkLog``. ``seated`` is room for the node in each seat.
    """
    changed = judged = plan.batch_nodes[first_batch]
    two_mode = has_two_modes(sampler)
    for node in range(changed):
        graph.touched[node], graph.state[node, STAMP] = node, first_batch
    remembers, starts = len(trees.memories.factor) > 0, plan.batch_start
    for batch in range(first_batch, stop_batch):
        since = starts[batch] if batch > first_batch else 0
        reweigh(trees, graph, changed, judged, since, plan.batch_nodes[batch], two_mode)
        old = plan.batch_nodes[batch], plan.batch_nodes[batch]
        if two_mode:
            old = side_nodes[batch, 0], side_nodes[batch, 1]
        link, stop = plan.batch_start[batch], plan.batch_start[batch + 1]
        for each in range(link, stop if len(seated) else 0):
            for seat in plan.seat[each]:
                if seat != NO_SEAT:
                    seated[seat] = OPEN
        while link < stop:
            one, other, links = plan.tail[link], plan.head[link], 1
            picks, given = sampler.picks, 0
            if other == PEER:
                picks[0], given = one if one >= 0 else plan.head[link + one], 1
                one = other = OPEN
            newcomer = max(one, other)
            if min(one, other) == OPEN:
                while (
                    newcomer != OPEN
                    and link + links < stop
                    and plan.tail[link + links] == one
                    and plan.head[link + links] == other
                ):
                    links += 1
                size = 2 if newcomer == OPEN else links
                role = 1 + two_mode if newcomer == OPEN else int(two_mode and one == OPEN)
                end = int(other == OPEN)
                graph.counters[EVENTS] += 1
                if newcomer != OPEN:
                    given = _copy_partners(plan, seated, graph, picks, (link, link + links), end)
                elif not given:
                    given = _copy_ends(plan, seated, graph, picks, link)
                _draw_event(graph, trees, sampler, old, role, newcomer, given, size, not shadow)
                if newcomer == OPEN:
                    _settle(plan, seated, link, 0, picks[0])
                    given = 1
                for each in range(link, link + links):
                    if (plan.head if end else plan.tail)[each] < 0:
                        _settle(plan, seated, each, end, picks[given])
                        given += 1
            link += links
        changed = add_batch(graph, tail, head, starts[batch], stop, batch)
        nodes = plan.batch_nodes[batch + 1]
        judged = review(trees.weights, graph.state, nodes, batch, graph.touched, changed)
        if remembers:
            remember(trees.memories, trees.weights, tail, head, starts[batch], stop)
