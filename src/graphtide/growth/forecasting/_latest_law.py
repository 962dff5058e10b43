"""The law that holds at the end of a history, and others that the history would allow as well."""

import math
from dataclasses import dataclass, replace

import numpy as np

from graphtide.growth.drawing.simulator import Laws
from graphtide.growth.inference.records import Parameter
from graphtide.growth.inference.result import GrowthFit
from graphtide.growth.model.formula import model_of
from graphtide.growth.model.law import ROLE_FACTS, TURNED, Law, Role, Sides, Term
from graphtide.growth.model.parameters import slots_of
from graphtide.growth.model.weight_tables import Population
from graphtide.growth.simulation.stages import stages_of
from graphtide.numerics.tails import Z95

Numbers = dict[tuple[int, str], Parameter]
"""The numbers of a law that have errors, by their term's place and their name."""


@dataclass(frozen=True)
class LatestLaw:
    laws: Laws
    numbers: dict[Role, Numbers]

    @classmethod
    def of(cls, fit: GrowthFit, sides: Sides | None) -> "LatestLaw":
        """A role that the last regime lacks keeps its law from the whole history."""
        if fit.latest:
            fit = replace(fit, regimes=(fit.latest,))
        laws = stages_of(fit, sides=sides)[-1].laws
        turn = TURNED if fit.is_turned_in(sides) else {}
        numbers: dict[Role, Numbers] = {}
        for part in (*fit.roles, *(fit.regimes[-1].roles if fit.regimes else ())):
            known = {(p.position, p.name): p for p in part.parameters if p.std_error}
            numbers |= {
                role: known
                for role, law in laws.items()
                if part.explains in (turn.get(role, role), ROLE_FACTS[role].kind, "all")
                or law.text() == part.model
            }
        return cls(laws, numbers)

    def text(self, sides: Sides | None) -> str:
        return model_of({role: law.text() for role, law in self.laws.items()}, sides)

    def drawn(self, population: Population, rng: np.random.Generator) -> Laws:
        """The laws with each fitted number moved by its standard error, independently."""
        return {
            role: _drawn(law, self.numbers.get(role, {}), population, rng)
            for role, law in self.laws.items()
        }


def _drawn(law: Law, numbers: Numbers, population: Population, rng: np.random.Generator) -> Law:
    if law.has_negative_weight:
        # Such a fit often lies at the edge of what is valid, and a step could cross it.
        return law
    terms = [_reshaped(term, at, numbers, population, rng) for at, term in enumerate(law.terms)]
    for draw in law.draws:
        free = [at for at, t in enumerate(terms) if t.draw == draw and (at, "weight") in numbers]
        if len(free) < 2:
            continue
        weights = np.array([terms[at].weight for at in free])
        errors = np.minimum([numbers[at, "weight"].std_error or 0.0 for at in free], 0.5)
        steps = errors * rng.standard_normal(len(free)) * math.sqrt(len(free) / (len(free) - 1))
        moved = np.maximum(weights + steps - steps.sum() * errors**2 / (errors**2).sum(), 0)
        for at, weight in zip(free, moved * weights.sum() / (moved.sum() or 1), strict=True):
            terms[at] = replace(terms[at], weight=float(weight))
    return Law(tuple(terms))


def _reshaped(
    term: Term, at: int, numbers: Numbers, population: Population, rng: np.random.Generator
) -> Term:
    for slot in list(slots_of(term, population)):
        found, shape = numbers.get((at, slot.shape.name)), slot.shape
        if found is None or found.low is None or found.high is None:
            continue
        if found.std_error == math.inf or found.unsettled == "no_bounds":
            # The ends of its range are the search's, and no statement about the history.
            continue
        low, middle, high = map(shape.to_axis, (found.low, found.estimate, found.high))
        step = rng.standard_normal() / Z95
        moved = middle + step * (high - middle if step > 0 else middle - low)
        term = slot.set(term, min(max(shape.from_axis(moved), shape.low), shape.high))
    return term
