"""The passes over a history's links that give each term's weights of the nodes that were chosen."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from graphtide.core.arrays import Ints
from graphtide.growth._kernels.graph import GrowingGraph, empty_graph
from graphtide.growth._kernels.likelihood.by_degree import (
    reads_only_degree,
    weigh_pairs_by_degree,
    weigh_sets_by_degree,
)
from graphtide.growth._kernels.likelihood.four_cycles import cheapest_method, count_four_cycles
from graphtide.growth._kernels.likelihood.mixture import MAX_EXACT, Affinities
from graphtide.growth._kernels.likelihood.pair_products import pair_affinities
from graphtide.growth._kernels.likelihood.totals import TermColumns, weigh_choices
from graphtide.growth._kernels.likelihood.two_mode_totals import weigh_choices_on_side
from graphtide.growth._kernels.likelihood.two_step_paths import count_two_step_paths
from graphtide.growth._kernels.likelihood.walk_affinities import walk_affinities
from graphtide.growth._kernels.link_log import NO_TRIANGLES, count_candidates
from graphtide.growth._kernels.node_weights import TRIANGLES, NodeWeights
from graphtide.growth.data.choices import Choices
from graphtide.growth.data.history import History
from graphtide.growth.data.pass_cache import PassCache
from graphtide.growth.model.law import ROLE_FACTS, Role, Term, is_new
from graphtide.growth.model.pair_tables import pair_factors
from graphtide.growth.model.rule import Step
from graphtide.growth.model.weight_tables import Nudge, Population, walks_of, weigh


@dataclass
class Passes(ABC):
    """Over a whole history in memory, or over one shard of it."""

    choices: Choices
    population: Population
    cache: PassCache

    @abstractmethod
    def weigh_choices(self, role: Role, weights: NodeWeights, out: TermColumns) -> None:
        """Fill a term's columns."""

    @abstractmethod
    def candidates(self, batches: range) -> Ints:
        """How many nodes each draw of an internal link could take."""

    @abstractmethod
    def affinities(
        self, role: Role, term: Term, nudged: Sequence[Nudge], batches: range
    ) -> Affinities:
        """For a term that reads pairs. They are laid out for all events, but need only be filled
        for those of ``batches``."""

    def has_large_sets(self, role: Role, batches: range) -> bool:
        """Whether a newcomer takes more partners than have all their orders summed."""
        sizes = self.choices.sizes_of_sets
        return is_new(role) and bool(sizes(role, batches).max(initial=0) > MAX_EXACT)


class HistoryPasses(Passes):
    def __init__(self, history: History) -> None:
        super().__init__(history, history.population, history.pass_cache)
        self._history = history

    def weigh_choices(self, role: Role, weights: NodeWeights, out: TermColumns) -> None:
        history = self._history
        log, events = history.log, history.events[role]
        is_plain, own = reads_only_degree(weights), ROLE_FACTS[role].side
        if is_plain and is_new(role) and weigh_sets_by_degree(log, events, own, weights, out):
            return
        if history.sides:
            oriented = None if is_new(role) else history.oriented_by_runs
            for side in ROLE_FACTS[role].chooses:
                weigh_choices_on_side(log, events, oriented, history.joined, side, weights, out)
            return
        pulled = None if is_new(role) else history.pulled
        both_ways = None if log.directed else pulled
        if is_plain and both_ways and weigh_pairs_by_degree(log, events, both_ways, weights, out):
            return
        oriented = None if is_new(role) else pulled or history.oriented
        triangles = history.triangles if TRIANGLES in weights.key else NO_TRIANGLES
        weigh_choices(log, events, oriented, triangles, weights, out, pushes=pulled is None)

    def candidates(self, batches: range) -> Ints:
        return count_candidates(self.choices.log, self.choices.events["internal"], batches)

    def affinities(
        self, role: Role, term: Term, nudged: Sequence[Nudge], batches: range
    ) -> Affinities:
        if nudged:
            return self._product(role, term, nudged, batches)
        known, key = self._history.affinities, (role, term.plain)
        if key not in known:
            every = range(len(self._history.times))
            known[key] = (
                self._walk(role, term) if term.is_walk else self._product(role, term, (), every)
            )
        return known[key]

    def _product(
        self, role: Role, term: Term, nudged: Sequence[Nudge], batches: range
    ) -> Affinities:
        history, population = self._history, self.population
        weights = weigh(term, population, nudged)
        factors = pair_factors([term], population, [role], nudged)
        graph = self._graph(triangles=term.reads("triangles"))
        return pair_affinities(history.log, history.events[role], graph, weights, factors, batches)

    def _graph(self, *, pairs: bool = False, triangles: bool = False) -> GrowingGraph:
        history = self._history
        size, pairs = history.size_before(len(history.times)), pairs or history.directed
        lists = history.neighbour_lists()
        return empty_graph(*size, history.directed, lists=lists, pairs=pairs, triangles=triangles)

    def _walk(self, role: Role, term: Term) -> Affinities:
        history, internal = self._history, role == "internal"
        log, events, lists = history.log, history.events[role], history.neighbour_lists()
        walks = walks_of([term], self.population, [role])
        if walks.is_two_step[0]:
            triangles = history.triangles if internal else NO_TRIANGLES
            return count_two_step_paths(log, events, history.oriented, lists, triangles, internal)
        if history.sides and term.factors[0].steps(role, True) == (Step(),) * 3:
            side = cheapest_method(log, events, history.degree).side
            if side is not None:
                return count_four_cycles(log, events, lists, side)
        return walk_affinities(log, events, self._graph(pairs=True), walks, internal)
