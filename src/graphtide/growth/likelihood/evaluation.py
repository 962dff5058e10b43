"""A law's passes over a span of batches, and the sums that the likelihood takes from them."""

from dataclasses import dataclass
from functools import partial
from typing import Protocol, runtime_checkable

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.core.executors import parallel_map
from graphtide.growth._kernels.likelihood import mixture
from graphtide.growth._kernels.likelihood.mixture import Orders, Sums
from graphtide.growth._kernels.likelihood.totals import TermColumns
from graphtide.growth.data.history import History
from graphtide.growth.data.protocol import HistoryLike
from graphtide.growth.likelihood._event_tables import PARTS, PairTable, SetTable
from graphtide.growth.likelihood.passes import HistoryPasses, Passes
from graphtide.growth.model.law import Law, Role, Term, TermFactor, is_new
from graphtide.growth.model.parameters import Space
from graphtide.growth.model.weight_tables import weigh

THREADS_FROM = 100_000
"""The choices above which a pass is worth sharing among threads."""

_RANDOM = Law((Term((TermFactor("random"),)),))

Place = tuple[int, Role, Ints]
"""A batch, a role, and some of that role's events, as counted from the batch's first."""


class Evaluator(Protocol):
    @property
    def has_large_sets(self) -> bool: ...

    def sums(self, point: Floats, cuts: Ints, gradient: bool) -> Sums:
        """The value and the score of each block of batches between two ``cuts``."""

    def ordered_draws(self, point: Floats) -> int:
        """The draws in the large sets whose order matters at ``point``."""

    def sample_orders(self, point: Floats, samples: int) -> object:
        """From now on, score those sets by orders that are sampled at ``point``."""

    def first_impossible(self, point: Floats) -> Place | None:
        """The events to which the law gives no probability, in the earliest batch that has any."""


@runtime_checkable
class Scorer(Protocol):
    """What makes the passes over a history. A history that is shared among workers is its own."""

    def evaluator(self, space: Space, roles: tuple[Role, ...], batches: range) -> Evaluator: ...

    def random_log_likelihood(self, roles: tuple[Role, ...], batches: range) -> float: ...


@dataclass(frozen=True)
class LocalScorer:
    passes: Passes

    def evaluator(self, space: Space, roles: tuple[Role, ...], batches: range) -> "LocalEvaluator":
        return LocalEvaluator(self.passes, space, roles, batches)

    def random_log_likelihood(self, roles: tuple[Role, ...], batches: range) -> float:
        passes, total = self.passes, 0.0
        if "internal" in roles and batches:
            space = Space(_RANDOM, passes.population)
            cuts = np.unique(np.linspace(batches.start, batches.stop, PARTS + 1).astype(np.int64))
            sums = self.evaluator(space, ("internal",), batches).sums(space.start, cuts, False)
            total += float(sums.value.sum())
        for role in filter(is_new, roles):
            old = passes.choices.candidates_of_sets(role, batches)
            total += mixture.uniform_sets(old, passes.choices.sizes_of_sets(role, batches))
        return total


def scorer_of(history: HistoryLike) -> Scorer:
    if isinstance(history, Scorer):
        return history
    assert isinstance(history, History)
    return LocalScorer(HistoryPasses(history))


class LocalEvaluator:
    """Each term takes one pass over the links, and another only when its own parameters move."""

    def __init__(
        self, passes: Passes, space: Space, roles: tuple[Role, ...], batches: range
    ) -> None:
        self.passes, self.space, self.roles = passes, space, roles
        self.tables: list[SetTable | PairTable] = [
            (SetTable if is_new(role) else PairTable)(passes, role, batches, len(space.start))
            for role in roles
        ]
        self._sets = [table for table in self.tables if isinstance(table, SetTable)]
        self._is_large = sum(int(table.start[-1]) for table in self.tables) > THREADS_FROM
        self._filled: list[Floats | None] = [None] * len(space.law.terms)

    @property
    def has_large_sets(self) -> bool:
        return any(table.has_large_sets for table in self.tables)

    def borrow(self, other: "LocalEvaluator", point: Floats) -> None:
        """Copy the passes of the terms that ``other``, of the same choices, has too."""
        other._fill(point)
        theirs = [term.plain for term in other.space.law.terms]
        for index, term in enumerate(self.space.law.terms):
            if term.plain not in theirs or term.reads_pairs:
                continue
            source = theirs.index(term.plain)
            mine, given = self.space.term_of == index, other.space.term_of == source
            for table, lender in zip(self.tables, other.tables, strict=True):
                table.chosen[:, mine], table.rest[:, mine] = (
                    lender.chosen[:, given],
                    lender.rest[:, given],
                )
            self._filled[index] = other._filled[source]

    def sums(self, point: Floats, cuts: Ints, gradient: bool) -> Sums:
        self._fill(point)
        mix, params, blocks = self.space.mixture_at(point), len(point), len(cuts) - 1
        value, score = np.zeros(blocks), np.zeros((blocks, params))

        def score_part(part: Ints) -> Floats:
            rows = slice(part[0], part[-1] + 1)
            sums = Sums(value[rows], score[rows], np.zeros((params, params)))
            for table in self.tables:
                events = table.events.batch_start[cuts[part[0] : part[-1] + 2]] - table.first
                table.score(mix, events.astype(np.int64), gradient, sums)
            return sums.outer

        first, last = self.passes.choices.choices_at(self.roles, cuts[[0, -1]])
        parts = min(blocks, PARTS if last - first > THREADS_FROM else 1)
        outer = np.sum(parallel_map(score_part, np.array_split(np.arange(blocks), parts)), axis=0)
        return Sums(value, score, outer + np.tril(outer, -1).T)

    def event_scores(self, point: Floats) -> Floats:
        """[event, parameter], for a single role."""
        self._fill(point)
        (table,), params = self.tables, len(point)
        events = table.stop - table.first
        sums = Sums(np.zeros(events), np.zeros((events, params)), np.zeros((params, params)))
        table.score(self.space.mixture_at(point), np.arange(events + 1), True, sums)
        return sums.score

    def ordered_draws(self, point: Floats) -> int:
        self._fill(point)
        return sum(table.ordered_draws(self.space.mixture_at(point)) for table in self._sets)

    def sample_orders(self, point: Floats, samples: int) -> list[Orders]:
        """Those of each role of newcomers."""
        self._fill(point)
        sampled = [table.sampled(self.space.mixture_at(point), samples) for table in self._sets]
        self.use_orders(sampled)
        return sampled

    def use_orders(self, orders: list[Orders]) -> None:
        """With none, no set is sampled."""
        for place, table in enumerate(self._sets):
            table.orders = orders[place] if orders else mixture.no_orders()

    def first_impossible(self, point: Floats) -> Place | None:
        self._fill(point)
        found = []
        for table in self.tables:
            events = table.stop - table.first
            sums = Sums(np.zeros(events), np.zeros((0, 0)), np.zeros((0, 0)))
            table.score(self.space.mixture_at(point), np.arange(events + 1), False, sums)
            if len(failed := np.flatnonzero(~(sums.value > -np.inf)) + table.first):
                batch = int(np.searchsorted(table.events.batch_start, failed[0], side="right")) - 1
                first, stop = table.events.batch_start[batch : batch + 2]
                found.append((batch, table.role, failed[failed < stop] - first))
        return min(found, key=lambda place: place[:2], default=None)

    def _fill(self, point: Floats) -> None:
        space = self.space
        stale = [
            term
            for term, filled in enumerate(self._filled)
            if filled is None or not np.array_equal(filled, point[space.params(term)])
        ]
        walking = [term for term in stale if term in space.walking]
        # A walk takes much memory, which is freed before the other terms fill theirs.
        for terms in (walking, [term for term in stale if term not in walking]):
            if self._is_large:
                parallel_map(partial(self._fill_term, point), terms)
                continue
            for term in terms:
                self._fill_term(point, term)
        for table in self._sets if walking else ():
            table.join_walks(space.mixture_at(point))

    def _fill_term(self, point: Floats, index: int) -> None:
        space = self.space
        term, param = space.term_at(index, point), int(space.leads[index])
        cache, numbers = self.passes.cache, point[space.params(index)].copy()
        known = space.law.terms[index].plain, numbers.tobytes()
        # Only a first pass and a standard start are likely to be asked for again.
        worth_keeping = self._filled[index] is None or all(
            position in map(shape.to_axis, shape.starts)
            for position, shape in zip(numbers, space.shapes[space.params(index)], strict=True)
        )
        nudged = space.nudges(index, point)
        for table in self.tables:
            # Of a term that reads pairs, only a link's first end is weighed as by the others.
            by_candidate = not term.reads_pairs or not (is_new(table.role) or term.draw == "later")
            if by_candidate and (term.reads("nothing") or term.is_walk):
                table.fill_random(param)
            elif by_candidate:
                columns = table.columns(slice(param, space.params(index).stop))
                if not cache.recall((table.role, known), *columns):
                    weights = weigh(term, self.passes.population, nudged)
                    span = table.batches.start, table.batches.stop
                    out = TermColumns(*span, table.chosen, table.rest, param)
                    self.passes.weigh_choices(table.role, weights, out)
                    if worth_keeping:
                        cache.keep((table.role, known), *columns)
            if term.reads_pairs:
                found = self.passes.affinities(table.role, term, nudged, table.batches)
                table.fill_walk(param, found)
        self._filled[index] = numbers
