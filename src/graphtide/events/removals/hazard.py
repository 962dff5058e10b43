"""A hazard of removal as plain data, and the effects that it may read."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.events.model.effect import Candidates, Setting
from graphtide.events.model.effects import attributes
from graphtide.events.model.formula import combination, effect_of, parse
from graphtide.network import Network


class LinkStates(NamedTuple):
    """Live links, each at one moment. Lengths are in the network's numbers, or else seconds."""

    age: Floats
    """At the end of the step. For a link that was there from the start, the time since then."""
    from_start: Bools
    earlier_lives: Floats
    last_life: Floats
    last_absence: Floats
    """With ``last_life``: not read for a first life."""
    source_degree: Floats
    target_degree: Floats
    """Live neighbours in either direction, this link's other end among them."""
    closures: Floats
    """Shared live neighbours, or with two modes the live four-cycles through the link."""
    reciprocated: Floats
    of_nodes: Mapping[str, Floats] = {}
    """From ``attribute_values``."""

    def select(self, rows: Any) -> "LinkStates":
        of_nodes = {effect: values[rows] for effect, values in self.of_nodes.items()}
        return LinkStates._make([*(each[rows] for each in self[:-1]), of_nodes])


class EndEffect(NamedTuple):
    values: Callable[[LinkStates, float], Any]
    """Of the links, and of the length by which times are measured."""
    change: str = ""
    """What a finding says of it."""
    is_log: bool = True


def _of_past(links: LinkStates, length: Floats, unit: float) -> Floats:
    return np.log(np.where(links.earlier_lives > 0, length / unit, 1))


EFFECTS = {
    "age": EndEffect(lambda x, unit: np.log(x.age / unit) * ~x.from_start),
    "at_age": EndEffect(
        lambda x, age: np.isclose(x.age, age, rtol=1e-9, atol=0) * ~x.from_start * 1.0, is_log=False
    ),
    "from_start": EndEffect(lambda x, _: x.from_start * 1.0),
    "time_watched": EndEffect(lambda x, unit: np.log(x.age / unit) * x.from_start),
    "returned": EndEffect(
        lambda x, _: (x.earlier_lives > 0) * 1.0, "Having ended and come back before", False
    ),
    "earlier_lives": EndEffect(
        lambda x, _: np.log1p(x.earlier_lives), "Twice as many lives so far"
    ),
    "last_life": EndEffect(
        lambda x, unit: _of_past(x, x.last_life, unit), "A previous life twice as long"
    ),
    "last_absence": EndEffect(
        lambda x, unit: _of_past(x, x.last_absence, unit), "Twice as long away before this life"
    ),
    "degree": EndEffect(
        lambda x, _: np.log(x.source_degree * x.target_degree), "Twice the degree at one end"
    ),
    "low_degree": EndEffect(
        lambda x, _: np.log(np.minimum(x.source_degree, x.target_degree)),
        "Twice the degree at its smaller end",
    ),
    "high_degree": EndEffect(
        lambda x, _: np.log(np.maximum(x.source_degree, x.target_degree)),
        "Twice the degree at its larger end",
    ),
    "source_degree": EndEffect(
        lambda x, _: np.log(x.source_degree), "Twice the degree at its source"
    ),
    "target_degree": EndEffect(
        lambda x, _: np.log(x.target_degree), "Twice the degree at its target"
    ),
    "shared_partners": EndEffect(
        lambda x, _: np.log1p(x.closures), "A first neighbour that its ends share"
    ),
    "four_cycles": EndEffect(lambda x, _: np.log1p(x.closures), "A first four-cycle through it"),
    "reciprocity": EndEffect(lambda x, _: x.reciprocated, "A live link the other way", False),
}
AGE_EFFECTS = ("age", "at_age", "from_start", "time_watched")
ATTRIBUTE_EFFECTS = tuple(rule.name for rule in attributes.RULES)
EFFECT_NAMES = (*EFFECTS, *ATTRIBUTE_EFFECTS)


@dataclass(frozen=True)
class HazardTerm:
    """An effect and its weight. At its ``knot``, ``age`` bends and ``at_age`` is 1."""

    name: str
    weight: float = 0.0
    knot: float | None = None
    factors: tuple["HazardTerm", ...] = ()
    """Of ``product`` and ``log``."""
    of_nodes: str | None = None
    """The whole effect, if it reads an attribute, as in ``source.attr(size)``."""

    def leaves(self) -> Iterator["HazardTerm"]:
        """The plain effects that it is made of."""
        if not self.factors:
            yield self
        for factor in self.factors:
            yield from factor.leaves()

    def reads(self, *names: str) -> bool:
        return any(each.name in names for each in self.leaves())

    def values(self, links: LinkStates, typical_life: float) -> Floats:
        if self.factors:
            return combination(self.name, [f.values(links, typical_life) for f in self.factors])
        if self.of_nodes is not None:
            return links.of_nodes[self.of_nodes]
        if self.knot is None:
            return EFFECTS[self.name].values(links, typical_life)
        return np.maximum(EFFECTS[self.name].values(links, self.knot), 0)


def attribute_values(
    terms: Iterable[HazardTerm], net: Network, source: Ints, target: Ints
) -> dict[str, Floats]:
    """For those links, each effect of an attribute that the terms read. A node of -1 is new."""
    setting = Setting(net, "pair", net.directed or net.two_mode)
    links = Candidates(source, target, np.zeros(len(source), np.int64), net.time[:1], {})
    effects = {each.of_nodes for term in terms for each in term.leaves() if each.of_nodes}
    return {
        effect: effect_of(parse(effect)["target"][0], setting).values(links).astype(np.float64)
        for effect in effects
    }


@dataclass(frozen=True)
class Hazard:
    """A link's removals per unit of time are ``exp(baseline + sum(weight * effect))``.

    It ends within a step of length ``w`` with probability ``1 - exp(-w * rate)``.
    """

    baseline: float
    """That of the latest period."""
    terms: tuple[HazardTerm, ...]
    typical_life: float
    """The median of the lives that ended. Effects measure times by it."""
    step: float
    """The usual time between snapshots, or the precision of the times. 0 if they have no limit."""

    def fixed_terms(self) -> list[float]:
        """The ages that have a hazard of their own."""
        leaves = (each for term in self.terms for each in term.leaves())
        return sorted({each.knot or 0.0 for each in leaves if each.name == "at_age"})

    def rate(self, links: LinkStates) -> Floats:
        total = np.full(len(links.age), self.baseline)
        for term in self.terms:
            total += term.weight * term.values(links, self.typical_life)
        return np.exp(np.minimum(total, 200))

    def probability(self, links: LinkStates, horizon: float) -> Floats:
        """That each link, of that age now, ends within ``horizon`` if its surroundings stay."""
        edges = horizon * np.linspace(0, 1, 25) ** 3
        if self.step:
            edges = np.unique(np.minimum(np.ceil(edges / self.step) * self.step, horizon))
        smooth = replace(self, terms=tuple(each for each in self.terms if not each.reads("at_age")))
        total = np.zeros(len(links.age))
        for age in self.fixed_terms():
            then = links._replace(age=np.full(len(total), age))
            is_due = (links.age < age - self.step / 2) & (age < links.age + horizon + self.step / 2)
            total += is_due * self.step * (self.rate(then) - smooth.rate(then))
        for start, width in zip(edges, np.diff(edges), strict=False):
            later = start + (width + self.step) / 2
            total += width * smooth.rate(links._replace(age=links.age + later))
        return -np.expm1(-np.maximum(total, 0))
