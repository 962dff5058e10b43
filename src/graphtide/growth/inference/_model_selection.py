"""Choosing a law by its score on later links that its fit never saw."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from itertools import repeat

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.core.executors import Held, Pool, shares_memory
from graphtide.growth._kernels.likelihood.mixture import MAX_EXACT, MAX_ORDERED
from graphtide.growth.data.history import History
from graphtide.growth.data.protocol import HistoryLike
from graphtide.growth.inference._candidates import (
    Attempt,
    HoldoutScorer,
    Names,
    Proposal,
    ScoredLaw,
    expression,
    in_order,
    name_of,
)
from graphtide.growth.inference._expansion import bound
from graphtide.growth.inference._many_terms import (
    MAX_TERMS,
    ManyTerms,
    is_by_degree_alone,
    many_terms,
)
from graphtide.growth.inference._vocabulary import DIRECTED_EXTRAS, EXTRAS, Vocabulary, of_degree
from graphtide.growth.inference.optimiser import LARGE
from graphtide.growth.inference.plain_chance import gains_over_random
from graphtide.growth.inference.records import Contest, RivalLaw
from graphtide.growth.inference.role_fit import fit_role
from graphtide.growth.inference.unsettled import HANDFUL
from graphtide.growth.likelihood.objective import Likelihood
from graphtide.growth.model.formula import parse_law
from graphtide.growth.model.law import Law, Role, is_new
from graphtide.growth.model.rule import ATTRIBUTES

HELD_OUT = 0.2

_STANDARD = ("random", "degree", "power", "pfp", "random + degree")
_BASES = (*_STANDARD, "random + power", "random + pfp")
"""The ways to depend on degree. They are near rivals, so one is swapped for another whole."""
_BASE_TERMS = ("random", "degree", "power", "pfp")
_FEWEST_HELD_OUT = 100
_LEAST_GAIN = 2.5
"""The held-out log-likelihood that each further number must earn."""
_LEAST_SHARE = 0.005
"""It must also earn this share of what the best law gains over ``random``."""
_SEARCH_PRICE = 2.0
"""With nothing held out, what an added term pays for being the best of about eight."""
_STRICTER = 10
"""An attribute is tested at 0.5%: a hub in a rare category gives its score long tails."""
_REFINED = 2
_MOST_ORDERED_PAIRS = 500_000
_FEWEST_OF_MANY = 3
_RACED = 100_000
"""The choices of each role on which the laws of a large history compete."""


class LawSearch:
    """Adds, drops and swaps terms for as long as the held-out score gains enough.

    Unless it must keep to ``few_terms``, a law of many with written shapes is one more rival.
    Each trial is a task for ``pool``, where ``held`` is the history. A history on disk is instead
    scored shard by shard, and only terms of degrees are tried on it.
    """

    def __init__(
        self,
        history: HistoryLike,
        roles: tuple[Role, ...],
        pool: Pool,
        held: Held,
        *,
        few_terms: bool = False,
    ) -> None:
        self.vocabulary = Vocabulary(history, roles) if isinstance(history, History) else None
        self._is_large = isinstance(history, History) and len(history.log.tail) > LARGE
        self._is_sampled = self._is_large and any(
            history.choices(role, history.scored) > _RACED for role in roles
        )
        if isinstance(history, History) and self._is_sampled:
            history = history.thinned(_RACED)
            held = pool.hold(history)
        self.history, self._pool, self._held = history, pool, held
        self._tries_many = not few_terms
        self._struck: set[str] = set()
        self._written: dict[str, int] = {}
        """For each term of the law of many: whether its shapes count as a fitted number."""
        scored = history.scored
        first, last = history.choices_at(roles, np.array([scored.start, scored.stop]))
        beyond = np.array([math.floor(last - HELD_OUT * (last - first)) + 1])
        boundary = int(history.batches_reaching(roles, beyond)[0]) - 1
        before = int(history.choices_at(roles, np.array([boundary]))[0])
        kept_back = int(last - before)
        self.holds_out = kept_back >= _FEWEST_HELD_OUT and before - first >= kept_back / 2
        earlier = range(scored.start, boundary) if self.holds_out else scored
        self.later = range(boundary, scored.stop) if self.holds_out else scored
        self.judged = kept_back if self.holds_out else int(last - first)
        self.trials: dict[frozenset[str], ScoredLaw] = {}
        self._scorer = HoldoutScorer(
            roles, earlier, self.later, _LEAST_GAIN, _can_sample(history, roles)
        )

    @cached_property
    def _extras(self) -> Names:
        vocabulary, many = self.vocabulary, self._many
        if vocabulary is None:
            names = EXTRAS + DIRECTED_EXTRAS * self.history.directed
            return tuple(name for name in names if parse_law(name).reads_only_degrees)
        kept = many and {factor.name for term in many.law.terms for factor in term.factors}
        rarer = (name for name in vocabulary.rarer_extras if kept is None or name in kept)
        return vocabulary.extras_of_degree if self._is_by_degree else (*vocabulary.extras, *rarer)

    @cached_property
    def _is_by_degree(self) -> bool:
        """A pass over a large history is dear, so a few first show if the rest are worth it."""
        if not (self._is_large and self.vocabulary and self.holds_out):
            return False
        sample, probes, scorer = (
            self.vocabulary.history.sample,
            self.vocabulary.probes(),
            self._scorer,
        )
        return is_by_degree_alone(sample, probes, scorer.roles, self.history.scored)

    @cached_property
    def _many(self) -> ManyTerms | None:
        if not (self.vocabulary and self.holds_out and self._tries_many):
            return None
        sample, scorer = self.vocabulary.history.sample, self._scorer
        law = self.vocabulary.written()
        if self._is_by_degree:
            law = of_degree(law)
        return many_terms(sample, law, scorer.roles, scorer.earlier)

    @cached_property
    def _effects_tried(self) -> int:
        """The effects of attributes that could have been found, for all roles together."""
        assert self.vocabulary
        history, roles, names = self.history, self._scorer.roles, self.vocabulary.attribute_products
        laws = (bound(parse_law(name), history, roles) for name in names)
        terms = (law.terms[0] for law in laws)
        effects = {factor for term in terms for factor in term.attribute_effects}
        return len(effects) * len(self.history.roles()) // len(self._scorer.roles)

    def choose(self) -> Proposal:
        while True:
            best = self._run()
            if self._is_no_better_than_chance(best):
                best = self.trials[frozenset(["random"])]
            law = bound(parse_law(expression(best.names)), self.history, self._scorer.roles)
            start = np.concatenate(list(best.numbers.values()))
            if not (unfounded := self._unfounded(best, law, start)):
                too_slow = self.vocabulary.too_slow if self.vocabulary else ()
                return Proposal(law, start, replace(self._contest(best), too_slow=too_slow))
            self._struck |= unfounded
            self.trials = {key: each for key, each in self.trials.items() if not key & unfounded}

    def _is_no_better_than_chance(self, best: ScoredLaw) -> bool:
        """With two modes, a law pays for one number at least, and for being the best of several.

        Chance soon gives all nodes of a small side about one degree, so that ``degree`` is next to
        ``random`` and wins by luck. Such a side also has few newcomers to judge by.
        """
        if self.judged < HANDFUL:
            return True
        gains = gains_over_random(self.history, self._scorer.roles, self.later).values()
        if not self.history.sides:
            return any(self._merit(best) <= self._random_score + gain for gain in gains)
        chance = self._random_score + max([0.0, *gains])
        bar = chance + self._price() * max(best.dimension, 1) + _SEARCH_PRICE
        return best.score < bar

    def _unfounded(self, best: ScoredLaw, law: Law, start: Floats) -> set[str]:
        """The added terms that win by a handful of links, or by an attribute that may be noise.

        The later links go to the same hubs as the earlier, so a good score on them does not show
        that a hub's attributes matter.
        """
        history, roles = self.history, self._scorer.roles
        choices = sum(history.choices(role, self._scorer.earlier) for role in roles)
        added = [name for name in best.names if name not in (*_BASE_TERMS, *self._written)]
        unfounded = {name for name in added if best.numbers[name][0] * choices < HANDFUL}
        if unfounded or not any(term.reads(*ATTRIBUTES) for term in law.terms):
            return unfounded
        fitted = fit_role(history, law, roles, history.scored, "all", start=start, brief=True)
        for position, (name, term) in enumerate(zip(best.names, law.terms, strict=True)):
            labels = {factor.label() for factor in term.attribute_effects}
            found = (p for p in fitted.parameters if p.position == position and p.name in labels)
            if labels and not any(p.is_clear(_STRICTER * self._effects_tried) for p in found):
                unfounded.add(name)
        return unfounded

    def _run(self) -> ScoredLaw:
        if self._is_large:
            # These set a price, so that no shape is sought more closely than it need be.
            self._try_all([("random",), ("degree",)], None)
        self._try_all([_names(base) for base in _STANDARD], None)
        many = self._many
        if not (many and many.needs_many):
            self._step_by_step()
        if many and (many.needs_many or len(many.law.terms) >= _FEWEST_OF_MANY):
            self._try_many(many.law)
        return self.best()

    def _try_many(self, law: Law) -> None:
        """It is then given each attribute that earns a place."""
        assert self.vocabulary
        names = tuple(name_of(term.text(), term.draw) for term in law.terms)
        self._written = {name: "(" in name for name in names}
        weights = {n: np.array([term.weight]) for n, term in zip(names, law.terms, strict=True)}
        if frozenset(names) not in self.trials:
            start = ScoredLaw(names, law, weights, 0, -math.inf)
            (self.trials[frozenset(names)],) = self._attempt([(names, start, False)])
        products = self.vocabulary.attribute_products
        extras = [name_of(name, draw) for draw in law.draws for name in products]
        extended = None
        while extras and (best := self.best()) is not extended and names[0] in best.names:
            extended, hopeless = best, self._add_one(best, extras)
            extras = [name for name in extras if name not in hopeless]

    def _step_by_step(self) -> None:
        extras, small = list(self._extras), partial(self.best, is_small=True)
        while True:
            best = small()
            if len(best.names) < MAX_TERMS:
                hopeless = self._add_one(best, extras)
                extras = [name for name in extras if name not in hopeless]
            grown = small()
            kept = tuple(name for name in grown.names if name not in _BASE_TERMS)
            swaps = [_names(base) + kept for base in _BASES]
            drops = [tuple(name for name in grown.names if name != gone) for gone in grown.names]
            self._try_all([names for names in swaps + drops if 0 < len(names) <= MAX_TERMS], grown)
            if small() is best:
                return

    def judge(self, law: Law) -> Contest:
        """Score a given law beside the standard ones."""
        self._try_all([_names(base) for base in _STANDARD], None)
        scorer = replace(self._scorer, price=self._price())
        likelihood = Likelihood(self.history, law, scorer.roles, self.history.scored)
        trial = scorer.fit((law.text(),), likelihood)
        self.trials[frozenset(_names(law.text()))] = trial
        return self._contest(trial)

    def best(self, *, is_small: bool = False) -> ScoredLaw:
        many = {name for name, has_shapes in self._written.items() if has_shapes or ":" in name}
        trials = (each for key, each in self.trials.items() if not (is_small and key & many))
        return max(trials, key=self._merit)

    def _contest(self, chosen: ScoredLaw) -> Contest:
        ranked = sorted(self.trials.values(), key=lambda t: (-round(t.score, 6), t.dimension))
        rivals = tuple(
            RivalLaw(
                expression(trial.names),
                trial.law.text(3),
                trial.dimension,
                trial.score,
                math.exp((trial.score - self._random_score) / self.judged),
                trial is chosen,
            )
            for trial in ranked
        )
        start = self.history.time_of(self.later.start) if self.holds_out else None
        return Contest(start, self.judged, self._price(), rivals, is_sampled=self._is_sampled)

    @property
    def _random_score(self) -> float:
        return self.trials[frozenset(["random"])].score

    def _price(self) -> float:
        if not self.holds_out:
            return math.log(max(self.judged, 8)) / 2
        top = max(trial.score for trial in self.trials.values())
        return max(_LEAST_GAIN, _LEAST_SHARE * (top - self._random_score))

    def _merit(self, trial: ScoredLaw) -> float:
        cost = self._price() * (
            trial.dimension + sum(map(self._written.get, trial.names, repeat(0)))
        )
        if not self.holds_out:
            cost += _SEARCH_PRICE * sum(name not in _BASE_TERMS for name in trial.names)
        # Rounded, so that rounding error never decides between laws that are the same.
        return round(trial.score - cost, 6)

    def _add_one(self, best: ScoredLaw, extras: list[str]) -> set[str]:
        """Screen each extra term with the other shapes held, then fit the best few in full.

        Returns those that gained so little that they would gain nothing beside a better law.
        """
        self._lend(best)
        grown = (in_order((*best.names, name)) for name in extras if name not in self._struck)
        fresh = (names for names in grown if frozenset(names) not in self.trials)
        screened = self._attempt((names, best, True) for names in fresh)
        screened.sort(key=self._merit, reverse=True)
        self.trials |= {frozenset(trial.names): trial for trial in screened}
        self._refine([trial for trial in screened if trial.score > best.score + self._price() / 4])
        enough = best.score + self._price() / 4
        return {name for trial in screened if trial.score < enough for name in trial.names}

    def _try_all(self, laws: list[Names], near: ScoredLaw | None) -> None:
        fresh = {frozenset(names): names for names in laws if frozenset(names) not in self.trials}
        if near and fresh:
            self._lend(near)
        fitted = self._attempt((names, near, bool(near)) for names in fresh.values())
        self.trials |= zip(fresh, fitted, strict=True)
        if near:
            fitted.sort(key=self._merit, reverse=True)
            least = self._merit(near) - 2 * self._price()
            self._refine([trial for trial in fitted if self._merit(trial) > least])

    def _refine(self, hopeful: list[ScoredLaw]) -> None:
        for trial in self._attempt((trial.names, trial, False) for trial in hopeful[:_REFINED]):
            self.trials[frozenset(trial.names)] = trial

    def _lend(self, trial: ScoredLaw) -> None:
        if isinstance(self.history, History) and shares_memory(self._pool.executor):
            likelihood = self._scorer.likelihood(self.history, trial.names)
            point = np.concatenate(list(trial.numbers.values()))
            likelihood.value(point)
            self._scorer = replace(self._scorer, lender=(likelihood, point))

    def _attempt(self, attempts: Iterable[Attempt]) -> list[ScoredLaw]:
        scorer = replace(self._scorer, price=self._price() if self.trials else _LEAST_GAIN)
        if not isinstance(self.history, History):
            return [scorer.attempt(self.history, attempt) for attempt in attempts]
        return self._pool.run(scorer.attempt, [([self._held], each) for each in attempts])


def _can_sample(history: HistoryLike, roles: tuple[Role, ...]) -> bool:
    """Whether each trial can afford the orders of large sets. A user may rate 200 in a day."""
    if not (history.sides and isinstance(history, History)):
        return True
    sizes = (history.sizes_of_sets(role, history.scored) for role in filter(is_new, roles))
    sampled = (each[(each > MAX_EXACT) & (each <= MAX_ORDERED)] for each in sizes)
    return sum(int(np.square(each).sum()) for each in sampled) <= _MOST_ORDERED_PAIRS


def _names(text: str) -> Names:
    return tuple(text.split(" + "))
