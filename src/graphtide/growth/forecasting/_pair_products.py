"""A product over pairs, for every node at once."""

from collections.abc import Iterator

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.growth._kernels.forecast.pair_totals import PairTotals, total_after, weigh_alone
from graphtide.growth._kernels.forecast.probabilities import NeighbourLists
from graphtide.growth._kernels.graph import GrowingGraph
from graphtide.growth._kernels.node_weights import DEGREE
from graphtide.growth._kernels.pair_factors import blank_reach
from graphtide.growth._kernels.walks import blank_frontier
from graphtide.growth.forecasting._walks import WalkTerm, count_walks
from graphtide.growth.model.law import Role, Term
from graphtide.growth.model.pair_tables import pair_factors
from graphtide.growth.model.weight_tables import Population, weigh

_COST_OF_A_WALK = 8
"""Following one costs about so many times as much as passing over a link."""


class PairProduct:
    """It answers as a ``WalkTerm`` does. Inside it, weights are logarithms."""

    def __init__(
        self,
        term: Term,
        population: Population,
        graph: GrowingGraph,
        lists: NeighbourLists,
        role: Role,
    ) -> None:
        self.share, self._graph, self._lists = term.weight or 0.0, graph, lists
        self._weights = weigh(term, population)
        self._factors = factors = pair_factors([term], population, [role])
        self._reach = blank_reach(factors, blank_frontier(len(graph.state)))
        self._walks = [
            WalkTerm(Term((factor,)), population, graph, lists, role)
            for factor in term.factors
            if factor.rule.reads == "neighbours"
        ]
        self._tilt, self._boosts = float(factors.tilt[0, 0]), np.log(factors.boost[:, :, 0])
        self._side = lists.side if len(lists.side) else np.zeros(len(graph.state), np.int8)
        self.move_to(0)

    def move_to(self, old: int) -> None:
        for walk in self._walks:
            walk.move_to(old)
        table, clock = np.empty((2, old))
        weigh_alone(self._weights, self._graph.state, table, clock)
        with np.errstate(divide="ignore"):
            self._alone: Floats = np.log(table) + (clock - (clock.max() if old else 0))
        degree = self._graph.state[:old, DEGREE]
        self._per_doubling = self._tilt * np.log(degree) if self._tilt else np.zeros(old)
        self._doublings = (np.frexp(degree)[1] - 1) * bool(self._tilt)
        self._totals = PairTotals(*np.full((3, old), -np.inf))

    def cost(self, state: Ints) -> float:
        kinds = np.unique(self._factors.group, axis=1).shape[1] if len(self._boosts) else 0
        walks = sum(count_walks(self._lists.near, state, walk.steps) for walk in self._walks)
        return _COST_OF_A_WALK * walks + kinds * len(state)

    def weights(self, newcomer: int, drawn: Ints, is_free: Bools) -> Floats:
        alone = np.where(
            is_free, self._alone + self._by_groups(newcomer, slice(len(is_free))), -np.inf
        )
        if not len(drawn):
            return _scaled(alone)
        if self._walks:
            counts: Ints = np.ones(len(drawn), np.int64)
            rows = np.array([self._after(node) for node in drawn.tolist()])
        else:
            doublings, counts = np.unique(self._doublings[drawn], return_counts=True)
            rows = np.outer(doublings, self._per_doubling)
        return np.einsum("i,ij", counts.astype(np.float64), _scaled(alone + rows))

    def second_draw(
        self, newcomer: int, first: Floats, is_candidate: Bools
    ) -> tuple[Floats, Bools]:
        """What the walks leave over goes to all the nodes, even those that they reach."""
        old = len(first)
        totals, second = PairTotals(*np.full((3, old), -np.inf)), np.zeros(old)
        alone = np.where(is_candidate, self._alone + self._by_groups(newcomer, slice(old)), -np.inf)
        for starts in _by_kind(np.flatnonzero(first), [self._doublings]):
            value = self._total(alone, starts, totals, first, second)
            starts = starts[totals.far[starts] > -np.inf]
            if len(starts):
                far = first[starts] * np.exp(totals.far[starts] - totals.whole[starts])
                second += far.sum() / value.sum() * value
        return second, totals.whole == -np.inf

    def normalise(self, is_first: Bools) -> Bools:
        old, none = len(is_first), np.empty(0)
        side, kinds = self._side[:old], [self._doublings, *self._factors.group]
        for starts in _by_kind(np.flatnonzero(is_first), [side, *kinds]):
            alone = self._alone + self._by_groups(int(starts[0]), slice(old))
            if len(self._lists.side):
                alone[side == side[starts[0]]] = -np.inf
            self._total(alone, starts, self._totals, none, none)
        return self._totals.whole == -np.inf

    def both_ways(self, node: int, common: Floats) -> tuple[Floats, Floats]:
        everyone, whole = slice(len(common)), self._totals.whole
        onward = self._alone + self._by_groups(node, everyone) + self._after(node)
        backward = self._alone[node] + self._by_groups(everyone, node)
        backward = backward + self._doublings * self._per_doubling[node]
        backward += self._by_walks(node, backward=True)
        return self._chances(onward, whole[node]), self._chances(backward, whole)

    def bounds(self, waiting: Bools) -> Floats:
        heaviest = self._totals.heaviest
        if not self._factors.is_confined[0]:
            alone, per_doubling = self._alone[waiting], self._per_doubling[waiting]
            most = [(alone + d * per_doubling).max() for d in range(self._doublings.max() + 1)]
            boost = self._boosts.max(axis=1, initial=0).sum()
            heaviest = np.maximum(heaviest, np.array(most)[self._doublings] + boost)
        return self._chances(heaviest, self._totals.whole)

    def _total(
        self, alone: Floats, starts: Ints, totals: PairTotals, first: Floats, second: Floats
    ) -> Floats:
        """Fill ``totals`` for starts of one kind. Returns the weights before any walk, scaled."""
        log_value = alone + self._doublings[starts[0]] * self._per_doubling
        origin = _origin(log_value)
        log_value -= origin
        value, barred_by = np.exp(log_value), np.full(len(alone), -1, np.int32)
        tables = self._graph, self._lists.targets, self._factors, self._reach
        total_after(
            *tables, log_value, value, starts, not len(first), barred_by, totals, first, second
        )
        for total in totals:
            total[starts] += origin
        return value

    def _chances(self, weights: Floats, whole: Floats) -> Floats:
        return self.share * np.exp(
            np.minimum(weights - np.where(whole > -np.inf, whole, np.inf), 0)
        )

    def _after(self, node: int) -> Floats:
        return self._doublings[node] * self._per_doubling + self._by_walks(node)

    def _by_walks(self, node: int, backward: bool = False) -> Floats | float:
        found: Floats | float = 0.0
        factors = zip(self._walks, self._factors.plus, self._factors.power[:, 0], strict=True)
        for walk, plus, power in factors:
            start = np.eye(1, len(self._alone), node)[0]
            base = plus + (walk.backward if backward else walk.onward)(start)
            found += np.where(base > 0, power * np.log(np.where(base > 0, base, 1)), -np.inf)
        return found

    def _by_groups(self, chooser: int | slice, node: int | slice) -> Floats | float:
        """A ``chooser`` of -1 is nobody."""
        found: Floats | float = 0.0
        for group, (same, blank) in zip(self._factors.group, self._boosts, strict=True):
            boost = np.where(group[node] < 0, blank, same * (group[node] == group[chooser]))
            found += boost * (group[chooser] >= 0) * (chooser != -1)
        return found


def _origin(log_weights: Floats) -> float:
    top = float(log_weights.max())
    return top if top > -np.inf else 0.0


def _scaled(log_weights: Floats) -> Floats:
    return np.exp(log_weights - _origin(log_weights))


def _by_kind(nodes: Ints, traits: list[Ints]) -> Iterator[Ints]:
    """Split into those that are alike in every trait."""
    kind = np.zeros(len(nodes), np.int64)
    for trait in traits:
        kind = kind * (int(trait.max()) + 2) + trait[nodes] + 1
        if kind.max(initial=0) > np.iinfo(np.int16).max:
            kind = np.unique(kind, return_inverse=True)[1]
    order = np.argsort(kind.astype(np.min_scalar_type(kind.max(initial=0))), kind="stable")
    parts = np.split(nodes[order].astype(np.int32), np.flatnonzero(np.diff(kind[order])) + 1)
    return (part for part in parts if len(part))
