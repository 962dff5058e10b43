"""The terms that make one draw, on a graph that grows."""

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.growth._kernels.forecast.probabilities import (
    NeighbourLists,
    Scales,
    draw_probabilities,
    rescale,
)
from graphtide.growth._kernels.graph import GrowingGraph
from graphtide.growth.data.history import History
from graphtide.growth.drawing.simulator import crosses
from graphtide.growth.forecasting._pair_products import PairProduct
from graphtide.growth.forecasting._walks import CrossingTerm, TwoStepTerm, WalkTerm
from graphtide.growth.model.law import Role, Term
from graphtide.growth.model.weight_tables import no_weight, stacked, weigh


class Mixture:
    """``paired`` has the terms that read the nodes already drawn, and ``scales`` the others."""

    def __init__(
        self,
        terms: list[Term],
        role: Role,
        history: History,
        graph: GrowingGraph,
        lists: NeighbourLists,
    ) -> None:
        self._lists, self._old = lists, 0
        self.scales = _scales(history, [term for term in terms if not term.reads_pairs])
        self._paired = [_paired(t, role, history, graph, lists) for t in terms if t.reads_pairs]
        self.reads_groups = any(term.group_columns for term in terms)
        self._is_stale = True

    def move_to(self, old: int) -> None:
        self._old, self._is_stale = old, True

    @property
    def paired(self) -> list[WalkTerm | PairProduct]:
        for term in self._paired if self._is_stale else ():
            term.move_to(self._old)
        self._is_stale = False
        return self._paired

    def draw(self, side: int, newcomer: int, drawn: Ints, is_free: Bools) -> Floats:
        """The probabilities of one draw from ``side``. A ``newcomer`` of -1 is none."""
        by_pairs, even = np.zeros(self._old), 0.0
        for term in self.paired:
            weights = term.weights(newcomer, drawn, is_free)
            if total := weights.sum():
                by_pairs += term.share / total * weights
            else:
                even += term.share
        return self._with_tables(side, newcomer, is_free, even, by_pairs)

    def second_draw(self, side: int, newcomer: int, first: Floats, is_candidate: Bools) -> Floats:
        """The same over every ``first`` draw, whose removal only the paired terms feel."""
        by_pairs, others = np.zeros(self._old), np.count_nonzero(is_candidate) - 1
        for term in self.paired:
            ends, is_stranded = term.second_draw(newcomer, first, is_candidate)
            stranded = first * is_stranded
            by_pairs += term.share * (ends + (stranded.sum() - stranded) / others)
        return self._with_tables(side, newcomer, is_candidate, 0.0, by_pairs)

    def normalise(self, is_first: Bools, sides: list[int]) -> None:
        """For each first end of an internal link, whose second is on one of ``sides``."""
        even = self.scales.even[: self._old]
        even[:] = 0.0
        for term in self.paired:
            even += term.share * term.normalise(is_first)
        for side in sides:
            rescale(self._lists, self.scales, self._old, side)

    def bounds(self, waiting: Bools, side: int) -> Floats:
        """For each first end, the most probability that it draws any one ``waiting`` node."""
        scales, old = self.scales, self._old
        second = scales.even[:old] + sum(term.bounds(waiting) for term in self.paired)
        for term, share in enumerate(scales.shares):
            value, per_weight = scales.value[term, :old], scales.per_weight[term, :old]
            if share < 0:
                second += per_weight * value[waiting].min()
                continue
            heaviest = np.full(old, value[waiting].max())
            if scales.weights.group.size:
                group = scales.weights.group[term, :old]
                in_group = np.zeros(group.max() + 2)
                np.maximum.at(in_group, group[waiting], value[waiting])
                same, blank = scales.weights.boost[term, :, 0]
                heaviest = np.maximum(
                    heaviest, np.maximum(in_group[group] * same, in_group[-1] * blank)
                )
            same_origin = scales.origin[term, :old] == scales.top[term, side]
            second += np.where(same_origin, np.minimum(per_weight * heaviest, share), share)
        return np.maximum(second, 0)

    def _with_tables(
        self, side: int, newcomer: int, is_free: Bools, even: float, by_pairs: Floats
    ) -> Floats:
        barred = (~is_free).astype(np.int32)
        return draw_probabilities(self._lists, self.scales, side, newcomer, barred, even, by_pairs)


def _paired(
    term: Term, role: Role, history: History, graph: GrowingGraph, lists: NeighbourLists
) -> WalkTerm | PairProduct:
    parts, two_mode = (term, history.population, graph, lists, role), history.sides is not None
    if term.is_pairwise:
        return PairProduct(*parts)
    if two_mode and crosses(term, role):
        return CrossingTerm(*parts)
    return (TwoStepTerm if len(term.factors[0].steps(role, two_mode)) == 2 else WalkTerm)(*parts)


def _scales(history: History, terms: list[Term]) -> Scales:
    shape = len(terms), len(history.degree)
    return Scales(
        stacked([weigh(term, history.population) for term in terms] or [no_weight()]),
        np.array([term.weight for term in terms], np.float64),
        value=np.zeros(shape),
        top=np.zeros((len(terms), 2)),
        origin=np.zeros(shape),
        per_weight=np.zeros(shape),
        even=np.zeros(shape[1]),
    )
