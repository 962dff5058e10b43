"""A term that reads neighbours, for every node at once."""

from functools import cached_property

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.growth._kernels.forecast.probabilities import Lists, NeighbourLists, spread
from graphtide.growth._kernels.forecast.walk_totals import (
    add_four_cycles,
    highest_affinities,
    weigh_barred,
    weigh_ways_on,
)
from graphtide.growth._kernels.graph import GrowingGraph
from graphtide.growth._kernels.node_weights import DEGREE, IN_DEGREE, OUT_DEGREE, STAMP
from graphtide.growth._kernels.walks import CANCELLED, blank_frontier
from graphtide.growth.model.law import Role, Term
from graphtide.growth.model.weight_tables import Population, walks_of

_REVERSED = {DEGREE: DEGREE, IN_DEGREE: OUT_DEGREE, OUT_DEGREE: IN_DEGREE}
_FEW_WALKS = 2000


def count_walks(near: Lists, state: Ints, steps: int) -> float:
    """Of so many steps, from every node and along any link."""
    amounts = np.ones(len(state))
    for _ in range(steps):
        amounts = spread(near, state, amounts)
    return float(amounts.sum())


class WalkTerm:
    """It follows ``graph`` as that grows. Arrays have an entry for each old node."""

    def __init__(
        self,
        term: Term,
        population: Population,
        graph: GrowingGraph,
        lists: NeighbourLists,
        role: Role,
    ) -> None:
        walk = walks_of([term], population, [role])
        self.share, self.steps = term.weight or 0.0, int(walk.steps[0])
        self._walk, self._graph, self._internal = walk, graph, role == "internal"
        self._lists = {DEGREE: lists.near, OUT_DEGREE: lists.targets, IN_DEGREE: lists.sources}
        self._steps = list(enumerate(walk.column[0].tolist()))
        self._frontier = blank_frontier(len(graph.state))
        self._barred, self._stamp = np.zeros(len(graph.state)), 0
        self.move_to(0)

    def move_to(self, old: int) -> None:
        self._old, self._per_affinity = old, np.zeros(old)
        self._highest: Floats | None = None
        state, tables = self._graph.state[:old], self._walk.weight[0]
        self._step_weights = [
            table.take(state[:, column]) if len(table) > 1 else table
            for table, (_, column) in zip(tables, self._steps, strict=True)
        ]

    def cost(self, state: Ints) -> float:
        """What ``normalise`` takes beyond a pass over the links, counted in links."""
        return count_walks(self._lists[DEGREE], state, self.steps - 1) if self.steps > 2 else 0.0

    def weights(self, newcomer: int, drawn: Ints, is_free: Bools) -> Floats:
        """The candidates' weights after ``drawn``, on any scale."""
        amounts = np.zeros(self._old)
        amounts[drawn] = 1.0
        return self.onward(amounts) * is_free if len(drawn) else amounts

    def second_draw(
        self, newcomer: int, first: Floats, is_candidate: Bools
    ) -> tuple[Floats, Bools]:
        """A newcomer's, over every ``first``. Also the nodes after which nothing has weight."""
        reach = self._reach()
        per_affinity = first / np.where(reach > 0, reach, np.inf)
        returning = self.backward(np.ones(self._old)) - reach
        return self.onward(per_affinity) - returning * per_affinity, reach == 0

    def normalise(self, is_first: Bools) -> Bools:
        """Prepare for internal links. Returns the first ends after which nothing has weight."""
        reach = self._reach()
        self._per_affinity = self.share / np.where(reach > 0, reach, np.inf)
        return reach == 0

    def both_ways(self, node: int, common: Floats) -> tuple[Floats, Floats]:
        """What it adds to the probability of each node after this one, and of this after each.

        ``common`` counts the node's paths of two steps.
        """
        onward, backward = self._affinities(node, common)
        return self._per_affinity[node] * onward, self._per_affinity * backward

    def bounds(self, waiting: Bools) -> Floats:
        """For each first end, the most that it adds for any one ``waiting`` node."""
        if self._highest is None:
            self._highest = self._bound_affinities()
        return self._per_affinity * self._highest

    def onward(self, amounts: Floats) -> Floats:
        """For each node, the sum over the others of their amount times their affinity for it."""
        for step, column in self._steps:
            amounts = self._spread(column, self._step_weights[step] * amounts)
        return amounts

    def backward(self, amounts: Floats) -> Floats:
        """The same, with its affinity for them."""
        for step, column in reversed(self._steps):
            amounts = self._step_weights[step] * self._spread(_REVERSED[column], amounts)
        return amounts

    def _affinities(self, node: int, common: Floats) -> tuple[Floats, Floats]:
        """Its affinity for each node, and theirs for it."""
        if self._walk.is_two_step[0]:
            return common, common
        start = np.eye(1, self._old, node)[0]
        return self.onward(start), self.backward(start)

    def _reach(self) -> Floats:
        """Each node's affinity for all that can be drawn after it."""
        stamps = self._graph.state[: self._old, STAMP]
        # Only the nodes within a walk of a new link are weighed again.
        stale = (stamps > self._stamp).astype(np.float64)
        for _ in self._steps[1:]:
            stale += self._spread(DEGREE, stale)
        nodes, self._stamp = np.flatnonzero(stale).astype(np.int32), int(stamps.max())
        weigh_barred(self._graph, self._walk, self._frontier, nodes, self._internal, self._barred)
        whole = self.backward(np.ones(self._old))
        left = whole - self._barred[: self._old]
        return np.where(left > CANCELLED * whole, left, 0.0)

    def _bound_affinities(self) -> Floats:
        """A bound on each node's affinity for any one that it is free to link to."""
        nodes = np.arange(self._old, dtype=np.int32)
        return highest_affinities(self._graph, self._walk, self._frontier, nodes)

    def _spread(self, column: int, amounts: Floats) -> Floats:
        return spread(self._lists[column], self._graph.state, amounts)


class TwoStepTerm(WalkTerm):
    """It keeps a total for each link, so that a hub's new link costs little at its neighbours."""

    @cached_property
    def _by_link(self) -> tuple[Ints, Ints, Floats, Floats]:
        near, nodes = self._lists[DEGREE], len(self._graph.state)
        owner = np.repeat(np.arange(nodes), np.diff(near.start))
        mirror = np.empty(len(owner), np.int64)
        mirror[np.lexsort((owner, near.node))] = np.lexsort((near.node, owner))
        return mirror, np.zeros(nodes, np.int8), np.zeros(len(owner)), np.zeros(nodes)

    def _reach(self) -> Floats:
        (_, first), (_, last) = self._steps
        steps = first, self._lists[last], self._lists[OUT_DEGREE], self._internal
        mirror, mark, ways_on, totals = self._by_link
        weight = self._walk.weight[0, 1]
        weigh_ways_on(self._graph, *steps, weight, self._stamp, mirror, mark, ways_on, totals)
        self._stamp = int(self._graph.state[: self._old, STAMP].max())
        return self._step_weights[0] * totals[: self._old]


class CrossingTerm(WalkTerm):
    """Three plain steps from one mode to the other. Hubs would slow the general way."""

    def __init__(
        self,
        term: Term,
        population: Population,
        graph: GrowingGraph,
        lists: NeighbourLists,
        role: Role,
    ) -> None:
        super().__init__(term, population, graph, lists, role)
        assert population.log is not None
        self._log, self._counted = population.log, 0
        self._degree, self._mark = np.zeros((2, len(graph.state)), np.int32)
        self._cycles = np.zeros(len(graph.state))

    def cost(self, state: Ints) -> float:
        return 0.0

    def bounds(self, waiting: Bools) -> Floats:
        """A path of three steps is fixed by a neighbour of each of its ends."""
        degree = self._graph.state[: self._old, DEGREE]
        paths = degree * float(degree[waiting].max())
        return np.minimum(super().bounds(waiting), self._per_affinity * paths)

    def _affinities(self, node: int, common: Floats) -> tuple[Floats, Floats]:
        paths = self._spread(DEGREE, common)
        return paths, paths

    def _reach(self) -> Floats:
        """A walk that ends at a neighbour goes round a four-cycle, or turns back on the way."""
        degree = self._graph.state[: self._old, DEGREE].astype(np.float64)
        first, self._counted = self._counted, int(degree.sum()) // 2
        counts = self._degree, self._mark, self._cycles
        add_four_cycles(self._graph, self._log, first, self._counted, *counts)
        two_steps = self._spread(DEGREE, degree)
        barred = 2 * self._cycles[: self._old] + degree * (degree - 1) + two_steps
        return self._spread(DEGREE, two_steps) - barred

    def _bound_affinities(self) -> Floats:
        """Each path of two steps leads on to a given node at most once."""
        two_steps = self._spread(DEGREE, self._graph.state[: self._old, DEGREE].astype(np.float64))
        few = np.flatnonzero(two_steps <= _FEW_WALKS).astype(np.int32)
        bound = np.minimum(two_steps, self._reach())
        bound[few] = highest_affinities(self._graph, self._walk, self._frontier, few)
        return bound
