"""One pass that gives the chosen nodes' affinities for each other, under a product over pairs.

A total is that of all nodes, less the barred, and corrected at each node that a walk reaches. Where
that is lost in rounding, the candidates are summed one by one.
"""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.graph import GrowingGraph, add_batch, around
from graphtide.growth._kernels.likelihood.kind_totals import (
    KindTotals,
    add_all,
    blank_kind_totals,
    follow,
    weight_alone,
)
from graphtide.growth._kernels.likelihood.mixture import (
    MAX_ORDERED,
    Affinities,
    blank_affinities,
    pair_index,
)
from graphtide.growth._kernels.link_log import ChoiceEvents, LinkLog, old_nodes
from graphtide.growth._kernels.node_weights import (
    DEGREE,
    OUT_DEGREE,
    UNRELATED,
    NodeWeights,
    clock_exponent,
    has_clock,
    review,
    table_weight,
)
from graphtide.growth._kernels.pair_factors import (
    PairFactors,
    Reach,
    blank_reach,
    by_kind,
    by_walks,
    doublings_of,
    reach_from,
    relation_in,
)
from graphtide.growth._kernels.walks import blank_frontier, leads
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import bare_kernel, inlined, subroutine

_TRUSTED = 1e-6
"""The share of a running total below which what is left of it is summed afresh."""
_FAINT = 1e-150


@by_reference
class _Product(NamedTuple):
    weights: NodeWeights
    factors: PairFactors
    totals: KindTotals
    reach: Reach
    side: Ints  # [node]; empty with one mode
    barred: Ints  # [node]: the mark of the last draw that could not take it
    total: Floats  # [parameter]
    own: Floats  # [parameter]
    origins: Floats  # [partner]


class _Draw(NamedTuple):
    chooser: int  # the newcomer, or the first end
    doublings: int
    has_walked: bool  # false on a first draw
    old: int
    mark: int


def pair_affinities(
    log: LinkLog,
    events: ChoiceEvents,
    graph: GrowingGraph,
    weights: NodeWeights,
    factors: PairFactors,
    batches: range,
) -> Affinities:
    """For the events of ``batches``. ``graph`` is empty, and takes the links as the pass goes."""
    nodes, params = len(graph.state), factors.tilt.shape[1]
    found = blank_affinities(events, is_symmetric=False, walks=params)
    if len(events.newcomer):
        found = found._replace(first=np.zeros_like(found.reach))
    product = _Product(
        weights,
        factors,
        blank_kind_totals(factors, log.side, int(np.diff(graph.lists).max())),
        blank_reach(factors, blank_frontier(nodes)),
        log.side,
        np.zeros(nodes, np.int64),
        np.zeros(params),
        np.zeros(params),
        np.zeros(np.diff(events.start).max(initial=0)),
    )
    _pass(log, events, graph, product, batches.start, batches.stop, found)
    return found


@inlined
def _add(
    product: _Product, state: Ints, draw: _Draw, node: int, alone: float, walks: bool, out: Floats
) -> None:
    """Add a node's weight, from that of it ``alone``, with or without the factors that walk."""
    factors = product.factors
    weight = alone * by_kind(factors, 0, state, draw.chooser, draw.doublings, node)
    weight *= by_walks(factors, 0, product.reach, node) if walks else 1.0
    out[0] += weight
    for param in range(1, len(out) if weight else 0):
        slope = product.totals.slope[node, param]
        slope += factors.tilt[0, param] * draw.doublings * product.totals.slope[node, 0]
        for attribute in range(len(factors.group)):
            related = relation_in(factors, attribute, draw.chooser, node)
            slope += 0.0 if related == UNRELATED else factors.boost[attribute, related, param]
        for walk in range(len(factors.plus) if walks else 0):
            if factors.power[walk, param]:
                slope += math.log(factors.plus[walk] + product.reach.affinity[node, walk])
        out[param] += weight * slope


@inlined
def _clear(sums: Floats) -> None:
    for param in range(len(sums)):
        sums[param] = 0.0


@inlined
def _is_weighed(product: _Product, state: Ints, draw: _Draw, node: int) -> bool:
    if len(product.side) and product.side[node] == product.side[draw.chooser]:
        return False
    if product.barred[node] == draw.mark or table_weight(product.weights, 0, state, node) == 0:
        return False
    return not draw.has_walked or by_walks(product.factors, 0, product.reach, node) > 0


@subroutine
def _sum_afresh(product: _Product, state: Ints, draw: _Draw) -> float:
    """Fill ``total``, and return the origin of its clocks."""
    is_confined, origin = _is_confined(product, draw), -np.inf
    _clear(product.total)
    for is_summing in (False, True):
        for place in range(product.reach.size[0] if is_confined else draw.old):
            node = product.reach.node[place] if is_confined else place
            if not _is_weighed(product, state, draw, node):
                continue
            if is_summing:
                alone = weight_alone(product.weights, state, node, origin)
                _add(product, state, draw, node, alone, draw.has_walked, product.total)
            else:
                origin = max(origin, clock_exponent(product.weights, 0, state, node, 0))
    return origin


@inlined
def _is_confined(product: _Product, draw: _Draw) -> bool:
    return draw.has_walked and product.factors.is_confined[0]


@inlined
def _bar(product: _Product, state: Ints, draw: _Draw, node: int) -> None:
    product.barred[node] = draw.mark
    if not _is_confined(product, draw):
        _add(product, state, draw, node, -product.totals.value[node], False, product.total)


@subroutine
def _sum_candidates(product: _Product, state: Ints, draw: _Draw) -> float:
    """Finish ``total``, from which the barred are taken. Returns the origin of its clocks."""
    totals, total, is_confined = product.totals, product.total, _is_confined(product, draw)
    floor = _FAINT if has_clock(product.weights, 0) else -1.0
    if not is_confined:
        floor = max(floor, _TRUSTED * add_all(totals, draw.chooser, draw.doublings, total))
    for node in product.reach.node[: product.reach.size[0] * draw.has_walked]:
        if product.barred[node] != draw.mark:
            _add(product, state, draw, node, totals.value[node], True, total)
            if not is_confined:
                _add(product, state, draw, node, -totals.value[node], False, total)
    if total[0] > floor:
        return totals.origin[0]
    return _sum_afresh(product, state, draw)


@subroutine
def _weigh_chosen(product: _Product, state: Ints, draw: _Draw, node: int, origin: float) -> None:
    _clear(product.own)
    if not draw.has_walked or by_walks(product.factors, 0, product.reach, node) > 0:
        alone = weight_alone(product.weights, state, node, origin)
        _add(product, state, draw, node, alone, draw.has_walked, product.own)


@subroutine
def _first_draw(
    product: _Product, state: Ints, draw: _Draw, nodes: Ints, candidates: int, out: Floats
) -> None:
    """Each partner's probability, and its derivatives."""
    total, own = product.total, product.own
    _clear(total)
    origin = _sum_candidates(product, state, draw)
    for one, node in enumerate(nodes):
        _weigh_chosen(product, state, draw, node, origin)
        out[0, one] = probability = own[0] / total[0] if total[0] > 0 else 1 / candidates
        for param in range(1, len(total) if total[0] > 0 else 0):
            out[param, one] = (own[param] - probability * total[param]) / total[0]


@subroutine
def _later_draws(
    graph: GrowingGraph,
    product: _Product,
    draw: _Draw,
    nodes: Ints,
    one: int,
    found: Affinities,
    choice: int,
    pairs: int,
) -> None:
    """Record the affinities of the event's node ``one``."""
    state, drawn = graph.state, nodes[one]
    reach_from(graph, product.factors, 0, nodes[one : one + 1], product.reach)
    _clear(product.total)
    if not len(product.side) or draw.chooser != drawn:
        _bar(product, state, draw, drawn)
    for node in graph.pool[around(graph, drawn)] if draw.chooser == drawn else graph.pool[:0]:
        if leads(graph, OUT_DEGREE if graph.directed else DEGREE, drawn, node):
            _bar(product, state, draw, node)
    product.origins[one] = origin = _sum_candidates(product, state, draw)
    for param in range(len(product.total)):
        found.reach[param, choice + one] = product.total[param]
    for other in range(len(nodes) if product.total[0] > 0 else 0):
        if other != one:
            _weigh_chosen(product, state, draw, nodes[other], origin)
            for param in range(len(product.own)):
                found.pair[_place(found, param, pairs, one, other, len(nodes))] += product.own[
                    param
                ]


@inlined
def _place(
    found: Affinities, walk: int, pairs: int, one: int, other: int, size: int
) -> tuple[int, int]:
    """Where the affinity of ``one`` for ``other`` is kept."""
    if size > MAX_ORDERED:
        return found.row[walk, 0], pairs + other
    return found.row[walk, int(one < other)], pairs + pair_index(one, other)


@subroutine
def _to_one_scale(product: _Product, found: Affinities, choice: int, pairs: int, size: int) -> None:
    """A newcomer's draw adds the affinities of several partners."""
    top = -np.inf
    for origin in product.origins[:size]:
        top = max(top, origin)
    for one in range(size):
        if -np.inf < product.origins[one] < top:
            scale = math.exp(product.origins[one] - top)
            for walk in range(len(found.reach)):
                found.reach[walk, choice + one] *= scale
                for other in range(size):
                    if other != one:
                        found.pair[_place(found, walk, pairs, one, other, size)] *= scale


@bare_kernel
def _pass(
    log: LinkLog,
    events: ChoiceEvents,
    graph: GrowingGraph,
    product: _Product,
    first_batch: int,
    stop_batch: int,
    found: Affinities,
) -> None:
    state, internal, mark = graph.state, len(events.newcomer) == 0, 0
    is_tilted = product.totals.sums.shape[1] > 1
    for batch in range(stop_batch):
        old = log.batch_nodes[batch]
        first_event = events.batch_start[max(batch, first_batch)]
        for event in range(first_event, events.batch_start[batch + 1]):
            choice, pairs = events.start[event], found.start[event]
            nodes = events.node[choice : events.start[event + 1]]
            if not internal:
                mark += 1
                draw = _Draw(events.newcomer[event], 0, False, old, mark)
                candidates = old_nodes(log, batch, log.side[nodes[0]] if len(log.side) else 0)
                _first_draw(product, state, draw, nodes, candidates, found.first[:, choice:])
            # Nothing is drawn after an only partner, or after a directed link's head.
            walked = len(nodes) - (len(nodes) == 1 or (internal and log.directed))
            for one in range(walked):
                mark += 1
                chooser = nodes[one] if internal else events.newcomer[event]
                doublings = doublings_of(state[nodes[one], DEGREE]) if is_tilted else 0
                draw = _Draw(chooser, doublings, True, old, mark)
                _later_draws(graph, product, draw, nodes, one, found, choice, pairs)
            if not internal and 1 < len(nodes) <= MAX_ORDERED:
                _to_one_scale(product, found, choice, pairs, len(nodes))
        links = log.batch_start[batch], log.batch_start[batch + 1]
        count = add_batch(graph, log.tail, log.head, links[0], links[1], batch)
        old = log.batch_nodes[batch + 1]
        changed = graph.touched[: review(product.weights, state, old, batch, graph.touched, count)]
        follow(product.totals, product.weights, product.factors, state, changed, old)
