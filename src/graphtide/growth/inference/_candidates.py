"""One law of a search: fitted to the earlier links, and scored on the later ones."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.growth.data.protocol import HistoryLike
from graphtide.growth.inference import signed_weights
from graphtide.growth.inference._expansion import bound
from graphtide.growth.inference.optimiser import estimate, softened
from graphtide.growth.inference.records import Contest
from graphtide.growth.likelihood.objective import Likelihood
from graphtide.growth.model.formula import parse_law
from graphtide.growth.model.law import DRAWS, Draw, Law, Role

Names = tuple[str, ...]
"""A law's terms. In a law for each draw, each is marked as by ``name_of``."""


def name_of(text: str, draw: Draw | None) -> str:
    return text if draw is None else f"{draw}:{text}"


def in_order(names: Names) -> Names:
    """As their law has them."""
    return tuple(sorted(names, key=lambda name: name.startswith(name_of("", "later"))))


def expression(names: Names) -> str:
    marks = (name_of("", draw) for draw in DRAWS)
    drawn = [[name.removeprefix(mark) for name in names if name.startswith(mark)] for mark in marks]
    return " then ".join(" + ".join(terms) for terms in (drawn if all(drawn) else [list(names)]))


@dataclass(frozen=True)
class ScoredLaw:
    """A law fitted to the earlier links."""

    names: Names
    law: Law
    numbers: dict[str, Floats]
    """Each term's parameters."""
    dimension: int
    score: float


class Proposal(NamedTuple):
    """The law that is to be fitted to one role's whole history."""

    law: Law
    """With its numbers left open."""
    start: Floats | None = None
    contest: Contest | None = None
    guided: Law | None = None
    """Where twins have guided it: with the numbers that take the place of the likeliest."""


Attempt = tuple[Names, ScoredLaw | None, bool]
"""A law's terms, a trial to start from, and whether only to screen it."""


@dataclass(frozen=True)
class HoldoutScorer:
    """All that a worker needs, beside the history, to try a law."""

    roles: tuple[Role, ...]
    earlier: range
    later: range
    price: float
    """What a further number must earn. It sets how closely an optimum is sought."""
    samples_orders: bool = True
    """If False, only a law with a walk samples them, since no formula is close for that."""
    lender: tuple[Likelihood, Floats] | None = None
    """Passes that this process has already made."""

    def likelihood(self, history: HistoryLike, names: Names) -> Likelihood:
        law = bound(parse_law(expression(names)), history, self.roles)
        likelihood = Likelihood(history, law, self.roles, history.scored)
        if self.lender:
            likelihood.borrow(*self.lender)
        return likelihood

    def attempt(self, history: HistoryLike, attempt: Attempt) -> ScoredLaw:
        names, near, screening = attempt
        return self.fit(names, self.likelihood(history, names), near, screening)

    def fit(
        self,
        names: Names,
        likelihood: Likelihood,
        near: ScoredLaw | None = None,
        screening: bool = False,
    ) -> ScoredLaw:
        space = likelihood.space
        likelihood.samples_orders = self.samples_orders or bool(space.walking)
        start, region, unexplored = space.start.copy(), space.region, None
        if near:
            seen = [term for term, name in enumerate(names) if name in near.numbers]
            unexplored = [term for term in range(len(names)) if term not in seen]
            for term in seen:
                start[space.term_of == term] = near.numbers[names[term]]
            for served in space.serves[: len(space.law.draws)] & space.is_weight:
                start[served] /= start[served].sum() or 1.0
                start[served] += (1 - start[served].sum()) / served.sum()
            start = softened(start, region, 0.02)
            if screening:
                held = np.flatnonzero(np.isin(space.term_of, seen) & ~space.is_weight)
                region = space.pinned(region, held.tolist(), start)
        likelihood.narrow(self.earlier)
        tolerance = self.price / (20 if screening else 100)
        if space.law.signed:
            optimum = signed_weights.estimate(likelihood)[0]
        else:
            optimum = estimate(
                likelihood, start, unexplored=unexplored, region=region, tolerance=tolerance
            )
        likelihood.narrow(self.later)
        # No weights could be fitted to a law that gives some earlier choice no chance.
        score = likelihood.value(optimum.point) if optimum.value > -np.inf else -np.inf
        return ScoredLaw(
            names,
            space.law_at(optimum.point),
            {name: optimum.point[space.term_of == term] for term, name in enumerate(names)},
            space.dimension,
            float(np.nan_to_num(score, nan=-np.inf, neginf=-np.inf)),
        )
