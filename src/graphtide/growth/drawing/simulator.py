"""Runs the simulator's kernels: from a plan and laws to finished links."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress, product

import numpy as np

from graphtide.core.arrays import Bools, Ints
from graphtide.growth._kernels.activity import blank_memories, recall
from graphtide.growth._kernels.graph import GrowingGraph, empty_graph
from graphtide.growth._kernels.link_log import LinkLog, count_sides
from graphtide.growth._kernels.node_weights import DEGREE
from graphtide.growth._kernels.pair_factors import blank_reach
from graphtide.growth._kernels.simulate import draws, envelopes, samplers
from graphtide.growth._kernels.simulate.candidates import TILT_STEP, TILTS, Sampler
from graphtide.growth._kernels.simulate.draws import NO_SEATS, OPEN, PEER, LinkPlan
from graphtide.growth._kernels.simulate.weight_trees import WeightTrees
from graphtide.growth._kernels.walks import Walks, blank_frontier
from graphtide.growth.drawing.past import Past
from graphtide.growth.model.attributes import Attributes
from graphtide.growth.model.law import (
    DRAWS,
    ROLE_FACTS,
    TWO_MODE_ROLES,
    Law,
    Role,
    Term,
    TermFactor,
    all_roles,
    is_new,
)
from graphtide.growth.model.pair_tables import pair_factors
from graphtide.growth.model.rule import Step
from graphtide.growth.model.weight_tables import (
    Population,
    by_degree,
    no_weight,
    stacked,
    walks_of,
    weigh,
)
from graphtide.numerics import splitmix
from graphtide.numerics.sum_tree import sum_trees

Laws = Mapping[Role, Law]
Schedule = Sequence[tuple[int, Laws]]
"""Laws, each with the batch at which it takes over. The first does at 0, or after a past."""

BLIND = Law((Term((TermFactor("random"),), 1.0),))
"""It keeps no weights, so it is the quickest law for links that leave nothing to draw."""
_METHODS = {"random": samplers.UNIFORM, "degree": samplers.ENDS}


def fill(
    plan: LinkPlan,
    schedule: Schedule,
    directed: bool,
    rng: np.random.Generator,
    *,
    shadowed: LinkLog | None = None,
    attributes: Attributes | None = None,
    past: Past | None = None,
) -> tuple[Ints, Ints]:
    """The tails and heads of the plan, with its open ends drawn. Every number must be written.

    Beside a ``shadowed`` history, each draw is made against that history's graph, not its own,
    and none is a copy. A plan that begins with a ``past`` needs laws only for what follows.
    """
    seat = plan.seat if shadowed is None else NO_SEATS
    seated = np.empty(seat.max(initial=-1) + 1, np.int32)
    blank, plan = plan, plan._replace(tail=plan.tail.copy(), head=plan.head.copy(), seat=seat)
    nodes, links = int(plan.batch_nodes[-1]), len(plan.tail)
    two_mode = bool(len(plan.side))
    sizes = plan.batch_nodes, links, min(nodes, links)
    if past:
        sizes = plan.batch_nodes, links, min(nodes, past.top_degree + links - len(past.log.tail))
    population = Population(*sizes, attributes or Attributes(), plan.side, plan=blank)
    roles = _roles_in(plan)
    for _, laws in schedule:
        check_laws(laws, roles, directed, two_mode)
    if two_mode:
        schedule = [(first, only_for(laws, roles)) for first, laws in schedule]
    terms = [term for _, laws in schedule for law in laws.values() for term in _in_use(law)]
    random = splitmix.seeded(rng)
    is_plain = shadowed is None and len(schedule) == 1 and not (past or two_mode or len(seated))
    if is_plain and not _needs_pairs(plan, directed):
        lines = _envelopes(plan, law_for(schedule[0][1], "new"), population)
        if lines:
            envelopes.grow(plan, lines, np.zeros(nodes, np.int32), random)
            return plan.tail, plan.head
    graph = _graph_for(plan, terms, directed)
    if past:
        past.fill_graph(graph)
    added = plan if shadowed is None else shadowed
    stops = [*(first for first, _ in schedule[1:]), len(plan.batch_start) - 1]
    side_nodes = count_sides(plan.side, plan.batch_nodes if two_mode else plan.batch_nodes[:0])
    for (first, laws), stop in zip(schedule, stops, strict=True):
        trees, sampler = _prepare(laws, population, random)
        real, starts = (added.tail, added.head, shadowed is not None), plan.batch_start[: first + 1]
        if trees.weights.memories and past and first == past.batches:
            past.fill_memories(trees.memories, trees.weights)
        elif trees.weights.memories and first:
            recall(trees.memories, trees.weights, added.tail, added.head, starts)
        draws.grow(plan, seated, side_nodes, *real, graph, trees, sampler, first, stop)
    return plan.tail, plan.head


def law_for(laws: Laws, role: Role) -> Law:
    """A role with no law of its own follows another's: the other side's newcomers', if it can."""
    return laws[role if role in laws else min(laws, key=lambda other: not is_new(other))]


def check_laws(laws: Laws, roles: Sequence[Role], directed: bool, two_mode: bool) -> None:
    """Refuse a term that means nothing in such a network, whose links are of these ``roles``."""
    for law in laws.values():
        law.check_direction(directed)
    for role in roles:
        law_for(laws, role).check_modes(role, two_mode)


def only_for(laws: Laws, roles: Sequence[Role]) -> Laws:
    """With two modes a walk suits only some roles, so one that is not needed gets no law."""
    return {role: law_for(laws, role) if role in roles else BLIND for role in TWO_MODE_ROLES}


def _roles_in(plan: LinkPlan) -> Sequence[Role]:
    if not len(plan.side):
        return all_roles(False)
    open_ends = (plan.head == OPEN) + 2 * (plan.tail == OPEN)
    return list(compress(TWO_MODE_ROLES, np.bincount(open_ends, minlength=4)[1:]))


def _in_use(law: Law) -> list[Term]:
    return [term for term in law.terms if term.weight != 0]


def _needs_pairs(plan: LinkPlan, directed: bool) -> bool:
    """Only an open tail, a peer, or a written link to a newer node, can bring a pair twice.

    With two modes, only an internal link can.
    """
    if len(plan.side):
        return bool((np.maximum(plan.tail, plan.head) == OPEN).any())
    if (plan.tail == OPEN).any() or (plan.head == PEER).any():
        return True
    return directed and bool((plan.tail < plan.head).any())


def _envelopes(plan: LinkPlan, law: Law, population: Population) -> envelopes.Envelopes | None:
    """None unless each term rises with degree, and no faster than degree does."""
    terms = _in_use(law)
    if law.has_negative_weight or len(law.draws) > 1 or not all(term.by_degree for term in terms):
        return None
    reach = envelopes.MAX_PARTNERS
    if ((plan.tail[reach:] == plan.tail[:-reach]) & (plan.head[reach:] == OPEN)).any():
        return None
    bound = np.cumsum([term.weight or 0.0 for term in terms])
    if all(term.name in _METHODS for term in terms):
        slope = np.array([term.name == "degree" for term in terms], np.float64)
        return envelopes.Envelopes(bound / bound[-1], 1 - slope, slope, np.empty((len(terms), 0)))
    table = np.array([by_degree(term, population) for term in terms])
    degree = np.maximum(np.arange(table.shape[1]), 1)
    if table.min() <= 0 or np.diff(table).min() < 0 or np.diff(table / degree).max() > 1e-12:
        return None
    mean = min(2 * population.links // int(plan.batch_nodes[-1]), table.shape[1] - 2)
    slope = table[:, mean + 1] - table[:, mean]
    base = np.maximum((table - slope[:, None] * degree).max(axis=1), 0)
    kept = table / (base[:, None] + slope[:, None] * degree)
    return envelopes.Envelopes(bound / bound[-1], base, slope, kept)


def _graph_for(plan: LinkPlan, terms: list[Term], directed: bool) -> GrowingGraph:
    triangles, walks = any(t.reads("triangles") for t in terms), any(t.reads_pairs for t in terms)
    return empty_graph(
        int(plan.batch_nodes[-1]),
        len(plan.tail),
        directed,
        lists=triangles or walks or any((term.weight or 0) < 0 for term in terms),
        pairs=walks or _needs_pairs(plan, directed),
        ends=walks or any(term.name == "degree" for term in terms),
        triangles=triangles,
    )


def _prepare(
    laws: Laws, population: Population, random: splitmix.State
) -> tuple[WeightTrees, Sampler]:
    two_mode = bool(len(population.side))
    mixtures = [
        (role, [term for term in law_for(laws, role).terms_of(draw) if term.weight != 0])
        for role, draw in product(all_roles(two_mode), DRAWS)
    ]
    shape = len(mixtures), max(len(terms) for _, terms in mixtures)
    method = np.zeros((shape[0], 1 + two_mode, shape[1]), np.int64)
    bound, signed = np.ones(shape), np.zeros(shape)
    weighed: list[tuple[Term, int, Role]] = []
    places: dict[tuple[Term, int, Role], int] = {}
    walking = [(term, role) for role, terms in mixtures for term in terms if term.is_walk]
    walks = walks_of([term for term, _ in walking], population, [role for _, role in walking])
    for row, (role, terms) in enumerate(mixtures):
        written = np.array([term.weight or 0.0 for term in terms])
        shares = np.cumsum(np.maximum(written, 0))
        bound[row, : len(terms)] = shares / shares[-1]
        sides = ROLE_FACTS[role].chooses if two_mode else [0]
        for side, (position, term) in product(sides, enumerate(terms)):
            if written.min() < 0 and term.by_degree:
                signed[row, position] = written[position]
            if term.name in _METHODS and not signed[row, position]:
                found = _METHODS[term.name]
            elif (term, role) in walking:
                walk = walking.index((term, role))
                found = samplers.TWO_STEPS if walks.is_two_step[walk] else samplers.WALK - walk
            else:
                # Only a walk can differ between roles.
                tree = term.plain, side, role if term.reads("neighbours") else "new"
                found = places.setdefault(tree, len(weighed))
                if found == len(weighed):
                    weighed += [tree, *((each, side, "new") for each in _tilted(term))]
            method[row, side, position] = found
    nodes = int(population.batch_nodes[-1])
    weights = stacked([weigh(term, population) for term, *_ in weighed] or [no_weight()], nodes)
    factors = pair_factors([t for t, *_ in weighed], population, [role for *_, role in weighed])
    is_stale = np.array([_only_falls(term) for term, *_ in weighed], np.bool_)
    is_stale[np.setdiff1d(np.arange(len(weighed)), [*places.values()])] = False
    trees = WeightTrees(
        weights,
        *sum_trees(len(weighed), nodes),
        np.zeros(len(weighed), np.int64),
        np.empty(128, np.int64),
        np.array([side for _, side, _ in weighed], np.int8),
        population.side,
        blank_memories(weights, nodes),
        np.array([term.reads("fitness") for term, *_ in weighed], np.bool_) & ~is_stale,
        is_stale,
        np.array([not term.reads("triangles", "fitness") for term, *_ in weighed], np.bool_),
    )
    needs_room = bool(factors.is_pairwise.any()) or not walks.is_two_step.all()
    giants = min(4 * population.links // nodes + 1, 64)
    sampler = Sampler(
        method,
        bound,
        signed,
        random,
        np.empty(nodes + 2, np.int32),
        np.empty(nodes, np.int32),
        np.empty(nodes),
        np.full((giants, 3), -1, np.int64),
        np.empty((giants, 4 * math.isqrt(nodes)), np.int32),
        walks,
        factors,
        blank_reach(factors, blank_frontier(nodes * needs_room)),
        np.array([two_mode and crosses(term, role) for term, role in walking], np.bool_),
        _are_random(walks),
        _members(population.side),
    )
    return trees, sampler


def _only_falls(term: Term) -> bool:
    """Whether it reads fitness, a review can only lower it, and it is drawn by its tree alone."""
    exponents = [f.exponent or 0.0 for f in term.factors if f.rule.reads == "fitness"]
    return bool(exponents) and min(exponents) > 0 and not term.is_pairwise


def _tilted(term: Term) -> list[Term]:
    """How a product with ``assortativity`` weighs candidates for choosers of ever more partners."""
    tilt = sum(f.exponent or 0.0 for f in term.factors if f.rule.reads == "both_degrees")
    own = term.by_candidate.plain
    return [
        replace(own, factors=(*own.factors, TermFactor("degree", exponent=tilt * TILT_STEP * step)))
        for step in range(1, TILTS if tilt else 0)
    ]


def _are_random(walks: Walks) -> Bools:
    ways = np.arange(1, walks.weight.shape[2])
    is_even = np.isclose(walks.weight[..., 1:] * ways, 1, rtol=1e-12, atol=0).all(axis=2)
    is_step = np.arange(walks.column.shape[1]) < walks.steps[:, None]
    return ((is_even & (walks.column == DEGREE)) | ~is_step).all(axis=1) & (len(ways) > 1)


def crosses(term: Term, role: Role) -> bool:
    """Whether, with two modes, its walk is three plain steps. Those have quicker kernels."""
    return term.factors[0].steps(role, True) == (Step(),) * 3


def _members(side: Ints) -> tuple[Ints, ...]:
    return tuple(np.flatnonzero(side == at).astype(np.int32) for at in range(1 + bool(len(side))))
