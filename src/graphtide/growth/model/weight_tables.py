"""From a term and its numbers to the tables that the kernels read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.core.errors import InputError
from graphtide.growth._kernels import node_weights as columns
from graphtide.growth._kernels.activity import past_levels
from graphtide.growth._kernels.link_log import ONE_MODE, LinkLog, count_degrees, count_sides
from graphtide.growth._kernels.node_weights import Exposure, NodeWeights
from graphtide.growth._kernels.simulate.draws import LinkPlan
from graphtide.growth._kernels.walks import Walks
from graphtide.growth.model._exposure import NO_EXPOSURE, exposure_of
from graphtide.growth.model.attributes import Attributes
from graphtide.growth.model.law import Role, Term, TermFactor
from graphtide.growth.model.rule import ATTRIBUTES, Step

_KEYS = {
    "degree": columns.DEGREE,
    "in_degree": columns.IN_DEGREE,
    "out_degree": columns.OUT_DEGREE,
    "unanswered": columns.UNANSWERED,
    "triangles": columns.TRIANGLES,
}
_WAYS_ON = {"any": columns.DEGREE, "in": columns.IN_DEGREE, "out": columns.OUT_DEGREE}
_DEGREE_ON_SIDE = (columns.OUT_DEGREE, columns.IN_DEGREE)
"""With two modes every link's tail is on side 0, so each of these is zero on the other side."""
_WIDEST_RANGE = 1e120
_LONGEST_FADE = 300.0
_STEP = 1e-5
_NO_PAST = np.empty(0, np.int64)


class WeightsOutOfRange(InputError):
    """The numbers of a term make weights that floating point cannot hold."""


@dataclass(frozen=True)
class Population:
    """What is known of the nodes before any link is looked at."""

    batch_nodes: Ints
    links: int
    top_degree: int
    attributes: Attributes = field(default_factory=Attributes)
    side: Ints = field(default_factory=lambda: ONE_MODE)
    """Of each node. Empty with one mode."""
    log: LinkLog | None = None
    """The links, unless they are still to be grown."""
    plan: LinkPlan | None = None
    """Those that are to be grown."""

    @cached_property
    def exposure(self) -> Exposure:
        links = self.log or self.plan
        assert links is not None
        return exposure_of(links.tail, links.head, links.batch_start, self.batch_nodes, self.side)

    @cached_property
    def past(self) -> Ints:
        """Where each node's rows begin, in a table with one for each count of its links."""
        assert self.log is not None
        return np.append(0, np.cumsum(count_degrees(self.log) + 1, dtype=np.int64))

    def counts(self, key: int) -> Floats:
        """Every value that a count can take. Degree 0 is never a candidate's, and stands as 1."""
        top = self.top_degree
        if key == columns.TRIANGLES:
            top = min(self.links, top * (top - 1) // 2)
        counts = np.arange(top + 1, dtype=np.float64)
        counts[0] = key == columns.DEGREE
        return counts

    @cached_property
    def ranks(self) -> Floats:
        """Each node's place in the order of arrival, from 1, among those of its side.

        Tied nodes share their mean place.
        """

        def among(nodes_before: Ints) -> Floats:
            places = (nodes_before[:-1] + 1.0 + nodes_before[1:]) / 2
            return np.repeat(places, np.diff(self.batch_nodes))

        if not len(self.side):
            return among(self.batch_nodes)
        first, second = map(among, count_sides(self.side, self.batch_nodes).T)
        return np.where(self.side, second, first)


_FIRST_RATE, _LAST_RATE, _SAME_BOOST, _BLANK_BOOST = -10, -11, -12, -13
_SCALARS = {
    "first_link": _FIRST_RATE,
    "last_link": _LAST_RATE,
    "activity": _LAST_RATE,
    "group": _SAME_BOOST,
    "no_group": _BLANK_BOOST,
}
Nudge = Callable[[float], Term]
"""Gives a term with one of its parameters moved by a step."""


def _effects(factor: TermFactor, in_product: bool, population: Population) -> dict[int, Any]:
    """By key: a factor's table, and what it adds to a clock's rate or to the log boost."""
    rule, exponent = factor.rule, factor.exponent
    assert exponent is not None
    if rule.reads in ("nothing", "fitness"):
        return {}
    if rule.reads in _SCALARS:
        rate = rule.formula(*factor.shapes) if rule.shapes else 1
        found: dict[int, Any] = {_SCALARS[rule.reads]: exponent * rate}
        if rule.reads == "activity" and population.log is not None:
            found[columns.PAST] = past_levels(population.log, population.past, rate) ** exponent
        return found
    with np.errstate(all="ignore"):
        if rule.reads in ATTRIBUTES:
            return {columns.NODE: np.exp(exponent * population.attributes.log_weights(factor))}
        key = _KEYS.get(rule.reads, columns.NODE)
        values = population.ranks if key == columns.NODE else population.counts(key)
        formula = (in_product and rule.as_factor) or rule.formula
        weights = np.asarray(formula(values, *factor.shapes), np.float64)
        weights = np.broadcast_to(weights, values.shape) ** exponent
    if factor.side is None:
        return {key: weights}
    return {_DEGREE_ON_SIDE[factor.side]: np.append(1.0, weights[1:])}


def moved_factors(nudged: Sequence[Nudge]) -> Iterator[tuple[int, int, TermFactor, TermFactor]]:
    """Each parameter from 1, the place of the factor that it moves, and that factor each way."""
    for param, nudge in enumerate(nudged, 1):
        moved = zip(nudge(_STEP).factors, nudge(-_STEP).factors, strict=True)
        yield from ((param, at, high, low) for at, (high, low) in enumerate(moved) if high != low)


def _fitnesses(term: Term, population: Population, nudged: Sequence[Nudge]) -> list[Floats]:
    """A table for each such factor."""

    def numbers(factor: TermFactor) -> Floats:
        return np.array([*factor.shapes, factor.exponent], np.float64)

    tables = {
        place: np.column_stack([numbers(factor), np.zeros((2, len(nudged)))])
        for place, factor in enumerate(term.factors)
        if factor.rule.reads == "fitness"
    }
    for param, place, above, below in moved_factors(nudged) if tables else ():
        if place in tables:
            tables[place][:, param] = (numbers(above) - numbers(below)) / (2 * _STEP)
    for variance, exponent in (table[:, 0] for table in tables.values()):
        with np.errstate(all="ignore"):
            check_range(term, [(1 + variance * np.array([0, population.links])) ** exponent], 0.0)
    return list(tables.values())


def weigh(term: Term, population: Population, nudged: Sequence[Nudge] = ()) -> NodeWeights:
    """The tables of a term whose numbers are all given. For a product over pairs, those of the
    factors that read the candidate alone.

    Each of ``nudged`` adds a column of derivatives.
    """
    params = 1 + len(nudged)
    own = term.by_candidate if term.is_pairwise else term
    effects = partial(_effects, in_product=term.is_product, population=population)
    scalars = {key: np.zeros(params) for key in _SCALARS.values()}
    tables: dict[int, Floats] = {}
    for factor in own.factors:
        for key, effect in effects(factor).items():
            if key in scalars:
                scalars[key][0] += effect
                continue
            if key not in tables:
                tables[key] = np.zeros((len(effect), params))
                tables[key][:, 0] = 1.0
            with np.errstate(all="ignore"):
                tables[key][:, 0] *= effect
    log_boost = max(abs(scalars[_SAME_BOOST][0]), abs(scalars[_BLANK_BOOST][0]))
    check_range(term, [table[:, 0] for table in tables.values()], log_boost)
    for param, place, above, below in moved_factors(nudged):
        if term.factors[place] not in own.factors:
            continue
        # Log weights are linear in nearly every parameter, so a central difference is exact.
        for (key, high), low in zip(effects(above).items(), effects(below).values(), strict=True):
            if key in scalars:
                scalars[key][param] = (high - low) / (2 * _STEP)
                continue
            ratio = np.divide(high, low, out=np.ones(len(low)), where=(low > 0) & (high > 0))
            tables[key][:, param] = np.log(ratio) / (2 * _STEP)
    boost = np.array([scalars[_SAME_BOOST], scalars[_BLANK_BOOST]])
    boost[:, 0] = np.exp(boost[:, 0])
    memories = [
        (factor.rule.formula(*factor.shapes), factor.exponent)
        for factor in own.factors
        if factor.rule.reads == "activity" and population.log is None
    ]
    kept_up = [np.ones((0, 1))] * len(memories)
    fitnesses = _fitnesses(term, population, nudged)
    every, grouped = [*tables.values(), *fitnesses, *kept_up], own.group_columns
    keys = [*tables, *[columns.FITNESS] * len(fitnesses)]
    return NodeWeights(
        np.array([0, len(every)]),
        np.array([*keys, *[columns.KEPT_UP] * len(memories)], np.int64),
        np.cumsum([0, *map(len, every)])[:-1],
        np.concatenate([*every, np.zeros((1, params))]),
        np.array([[scalars[_FIRST_RATE], scalars[_LAST_RATE]]]),
        population.attributes.groups(grouped[0])[None] if grouped else np.empty((1, 0), np.int32),
        boost[None],
        population.past if columns.PAST in tables else _NO_PAST,
        np.array([(0.0, 0.0)] * len(keys) + memories, np.float64).reshape(-1, 2),
        population.exposure if fitnesses else NO_EXPOSURE,
    )


def by_degree(term: Term, population: Population) -> Floats:
    """The weight at each degree, for a term that looks at nothing else."""
    table = weigh(term, population).table[:-1, 0]
    return table if len(table) else np.ones(population.top_degree + 1)


def rules_none_out(term: Term, population: Population) -> bool:
    """Whether it is sure to give every candidate a chance that floating point can hold."""
    walks = (f for f in term.factors if f.rule.reads == "neighbours")
    # Shunning the few nodes that a count of paths reaches leaves all the others a chance.
    if not all(f.rule.counts_paths and (f.exponent or 0) < 0 for f in walks):
        return False
    weights = weigh(term, population)
    fades = np.abs(weights.rates).sum() * population.links
    return bool(weights.table[:-1].min(initial=1) > 0 and fades < _LONGEST_FADE)


def no_weight() -> NodeWeights:
    """A term whose total is always zero, and so is uniform at no cost."""
    return NodeWeights(
        np.array([0, 1]),
        np.array([columns.SPARE]),
        np.array([0]),
        np.zeros((1, 1)),
        np.zeros((1, 2, 1)),
        np.empty((1, 0), np.int32),
        np.ones((1, 2, 1)),
        _NO_PAST,
        np.zeros((1, 2)),
        NO_EXPOSURE,
    )


def stacked(terms: Sequence[NodeWeights], room: int = 0) -> NodeWeights:
    """Single terms without derivatives, as one, with ``room`` for so many nodes' activity."""
    rows = np.cumsum([0, *(len(term.table) for term in terms)])
    nodes = max(term.group.shape[1] for term in terms)
    key = np.concatenate([term.key for term in terms])
    offset = np.concatenate([term.offset + row for term, row in zip(terms, rows, strict=False)])
    memories = int((key == columns.KEPT_UP).sum())
    offset[key == columns.KEPT_UP] = rows[-1] + np.arange(memories)
    return NodeWeights(
        np.cumsum([0, *(len(term.key) for term in terms)]),
        key,
        offset,
        np.concatenate([*(term.table for term in terms), np.ones((room * memories, 1))]),
        np.concatenate([term.rates for term in terms]),
        np.concatenate(
            [t.group if t.group.size else np.full((1, nodes), -1, np.int32) for t in terms]
        ),
        np.concatenate([term.boost for term in terms]),
        max((term.past for term in terms), key=len),
        np.concatenate([term.memory for term in terms]),
        max((term.exposure for term in terms), key=lambda exposure: len(exposure.reviewed)),
        memories,
    )


def walks_of(terms: Sequence[Term], population: Population, roles: Sequence[Role]) -> Walks:
    """The walk that each of these terms begins with, for the role in its place."""
    two_mode = bool(len(population.side))
    walks = [term.factors[0].steps(role, two_mode) for term, role in zip(terms, roles, strict=True)]
    is_weighted = any(step.weight for steps in walks for step in steps)
    ways = np.maximum(np.arange(1.0 + population.top_degree * is_weighted), 1)
    column = np.zeros((len(walks), max(map(len, walks), default=0)), np.int64)
    weight = np.ones((*column.shape, len(ways)))
    for walk, steps in enumerate(walks):
        for place, step in enumerate(steps):
            column[walk, place] = _WAYS_ON[step.direction]
            with np.errstate(all="ignore"):
                weight[walk, place] = step.weight(ways) if step.weight else 1.0
        check_range(terms[walk], list(weight[walk]), 0.0)
    is_two_step = np.array([steps == (Step(), Step()) for steps in walks], np.bool_)
    return Walks(np.array([*map(len, walks)], np.int64), column, weight, is_two_step)


def check_range(term: Term, tables: list[Floats], log_boost: float) -> None:
    largest = smallest = 1.0
    for table in tables:
        if table.min() < 0:
            raise WeightsOutOfRange(
                f"{term.text(4)} gives a node a negative weight", hint="Correct the term's formula."
            )
        largest *= float(table.max())
        smallest *= float(table.min(where=table > 0, initial=1.0))
    if not (largest < _WIDEST_RANGE and smallest > 1 / _WIDEST_RANGE and log_boost < 40):
        raise WeightsOutOfRange(
            f"{term.text(4)} gives weights too far apart to compute with",
            hint="Use numbers nearer to zero.",
        )
