"""A law's open numbers as one vector: each term's weight, then its free parameters."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.growth._kernels.likelihood.mixture import TermMixture
from graphtide.growth.model.law import DRAWS, Law, Term, TermFactor
from graphtide.growth.model.rule import ATTRIBUTES, CLOCKS, Shape
from graphtide.growth.model.weight_tables import Population
from graphtide.numerics.newton import Region

WEIGHT = Shape("weight", 0.0, 1.0, (), 1.0)
EXPONENT = -1
_MOST_NEGATIVE = 20.0


@dataclass(frozen=True)
class Slot:
    """The place of one number in a term: a shape of a factor, or its ``EXPONENT``."""

    factor: int
    position: int
    shape: Shape

    def get(self, term: Term) -> float | None:
        factor = term.factors[self.factor]
        return factor.exponent if self.position == EXPONENT else factor.shapes[self.position]

    def set(self, term: Term, value: float) -> Term:
        factors = list(term.factors)
        factor = factors[self.factor]
        if self.position == EXPONENT:
            factors[self.factor] = replace(factor, exponent=value)
        else:
            shapes = (*factor.shapes[: self.position], value, *factor.shapes[self.position + 1 :])
            factors[self.factor] = replace(factor, shapes=shapes)
        return replace(term, factors=tuple(factors))


def slots_of(term: Term, population: Population) -> Iterator[Slot]:
    """Every number of a term but its weight, written or not."""
    for index, factor in enumerate(term.factors):
        for position, shape in enumerate(factor.rule.shapes):
            if factor.rule.reads in CLOCKS:
                # A memory much longer than the history is no different from none.
                starts = tuple(start for start in shape.starts if start <= max(population.links, 3))
                shape = replace(shape, high=100.0 * population.links, starts=starts)
            if term.is_product:
                shape = replace(shape, name=f"{factor.name}.{shape.name}")
            yield Slot(index, position, shape)
        if term.is_product and factor.has_exponent:
            yield Slot(index, EXPONENT, _exponent(factor, population))


def _exponent(factor: TermFactor, population: Population) -> Shape:
    if factor.rule.reads == "number":
        # In units of the attribute's own spread, so that its scale changes nothing.
        values = population.attributes.log_weights(factor)
        spread, reach = float(values.std()) or 1.0, float(np.abs(values).max()) or 1.0
        return Shape(factor.label(), -60 / reach, 60 / reach, (0.0,), 1.0, unit=1 / spread)
    if factor.rule.reads in ATTRIBUTES:
        return Shape(factor.label(), -15, 15, (0.0,), 1.5)
    if factor.rule.reads == "both_degrees":
        return Shape(factor.label(), -0.8, 0.8, (0.0,), 0.1)
    if factor.rule.reads == "activity":
        return Shape(factor.name, -8, 8, (0.75,), 0.5)
    is_pull = factor.name == "degree" or factor.rule.reads in ("neighbours", "fitness")
    return Shape(factor.label(), -8, 8, (0.75 * is_pull,), 0.75)


class Space:
    """Maps between points of the search and laws with all their numbers."""

    def __init__(self, law: Law, population: Population) -> None:
        self.law = law
        self.slots = [
            [slot for slot in slots_of(term, population) if slot.get(term) is None]
            for term in law.terms
        ]
        self.shapes = [s for slots in self.slots for s in (WEIGHT, *(slot.shape for slot in slots))]
        widths = np.array([1 + len(slots) for slots in self.slots])
        self.leads = np.cumsum(widths) - widths
        """The index of each term's weight."""
        self.walking = [t for t, term in enumerate(law.terms) if term.reads_pairs]
        """The terms that weigh a candidate apart for each node already drawn."""
        self.term_of = np.repeat(np.arange(len(widths)), widths)
        self.is_weight = np.isin(np.arange(len(self.shapes)), self.leads)
        serves = [[term.draw in (None, draw) for term in law.terms] for draw in DRAWS]
        self.serves = np.array(serves).take(self.term_of, axis=1)
        """[draw, parameter]"""
        self.walk_params = self.leads[self.walking].tolist() + [
            param for term in self.walking for param in range(len(self.shapes))[self.params(term)]
        ]
        """Those of the ``walking`` terms: their weights, and then the others."""

        written = np.array([np.nan if t.weight is None else t.weight for t in law.terms])
        self.start = np.array([s.to_axis(s.starts[0]) if s.starts else 0.0 for s in self.shapes])
        self.start[self.leads] = written
        low = np.array([shape.to_axis(shape.low) for shape in self.shapes])
        high = np.array([shape.to_axis(shape.high) for shape in self.shapes])
        summed = np.zeros(len(low), np.bool_)
        for draw, served in zip(law.draws, self.serves, strict=False):
            open_weights, spare = np.isnan(self.start) & served, law.spare(draw)
            self.start[open_weights] = spare / max(open_weights.sum(), 1)
            summed[open_weights] = open_weights.sum() > 1 and (spare > 0 or law.signed)
        if law.signed:
            high[self.leads] = 1 + _MOST_NEGATIVE
            low[self.leads[[term.by_degree for term in law.terms]]] = -_MOST_NEGATIVE
        fixed = self.is_weight & ~summed
        low[fixed] = high[fixed] = self.start[fixed]
        strides = np.array([shape.stride for shape in self.shapes])
        self.region = Region(
            low, high, strides, summed, self.leads[self.term_of], 1 - self.serves[0]
        )

    @property
    def dimension(self) -> int:
        """How many numbers are fitted."""
        return self.region.dimension

    def params(self, term: int) -> slice:
        """The indices of a term's free parameters."""
        return slice(self.leads[term] + 1, self.leads[term] + 1 + len(self.slots[term]))

    def slot_of(self, param: int) -> Slot:
        """For a parameter that is no weight."""
        term = self.term_of[param]
        return self.slots[term][param - self.leads[term] - 1]

    def term_at(self, term: int, point: Floats) -> Term:
        filled = replace(self.law.terms[term], weight=float(point[self.leads[term]]))
        for slot, position in zip(self.slots[term], point[self.params(term)], strict=True):
            filled = slot.set(filled, slot.shape.from_axis(float(position)))
        return filled

    def law_at(self, point: Floats) -> Law:
        return Law(tuple(self.term_at(term, point) for term in range(len(self.leads))))

    def point_of(self, fitted: Law) -> Floats:
        """The point of a law whose terms are the last of each mixture. Others get no weight."""
        point = np.where(self.is_weight, 0.0, self.start)
        for draw, served in zip(self.law.draws, self.serves, strict=False):
            places = np.flatnonzero(served[self.leads])[::-1]
            for index, term in zip(places, fitted.filled().terms_of(draw)[::-1], strict=False):
                shapes = [slot.shape.to_axis(slot.get(term) or 0.0) for slot in self.slots[index]]
                point[self.term_of == index] = [term.weight, *shapes]
        return np.clip(point, self.region.low, self.region.high)

    def nudges(self, term: int, point: Floats) -> list[Callable[[float], Term]]:
        # Rounded: a difference magnifies the last bits, which depend on how a sum was sharded.
        point = np.round(point, 8)
        directions = np.eye(len(point))[self.params(term)]
        return [lambda step, d=d: self.term_at(term, point + step * d) for d in directions]  # type: ignore[misc]

    def mixture_at(self, point: Floats) -> TermMixture:
        lead = self.leads[self.term_of]
        walk = np.full(len(point), -1)
        walk[self.walk_params] = range(len(self.walk_params))
        return TermMixture(point[lead], self.serves, lead, walk)

    def unsigned(self, point: Floats) -> Floats:
        """``point`` with its negative weights set to zero, and the rest scaled to sum to 1."""
        moved, weights = point.copy(), np.maximum(point[self.leads], 0)
        if (point[self.leads] < 0).any():
            moved[self.leads] = weights / weights.sum()
        return moved

    def pinned(self, region: Region, params: slice | list[int], point: Floats) -> Region:
        """``region`` with these parameters held where ``point`` has them."""
        low, high, summed = region.low.copy(), region.high.copy(), region.summed.copy()
        low[params] = high[params] = point[params]
        summed[params] = False
        return replace(region, low=low, high=high, summed=summed)
