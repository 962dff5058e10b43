"""What a law expects next, exactly: the probability of each link, and the likeliest of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.growth._kernels.forecast.probabilities import (
    Lists,
    NeighbourLists,
    link_probabilities,
    spread,
)
from graphtide.growth._kernels.graph import empty_graph, replay
from graphtide.growth._kernels.node_weights import DEGREE, IN_DEGREE, OUT_DEGREE, STAMP
from graphtide.growth.data.history import History
from graphtide.growth.drawing.simulator import Laws, law_for
from graphtide.growth.forecasting._mixture import Mixture
from graphtide.growth.model.law import DRAWS, Role
from graphtide.numerics.adjacency import one_way

_NONE: Ints = np.empty(0, np.int32)
_MOST_PAIRS_WEIGHED = 1_000_000_000
_HUBS_FIRST = 16


class Pairs(NamedTuple):
    """Links, the likeliest first."""

    tail: Ints
    head: Ints
    probability: Floats
    is_exhaustive: bool = True
    """Whether no link that is left out is likelier."""


class Snapshot:
    """The laws on the graph before one batch. It only moves forward."""

    def __init__(self, history: History, laws: Laws) -> None:
        self.log, self.batch, self.two_mode = history.log, 0, history.sides is not None
        self._new_roles = history.new_roles
        used = {
            (role, draw): tuple(t for t in law_for(laws, role).terms_of(draw) if t.weight)
            for role in history.all_roles
            for draw in DRAWS
        }
        near, terms = history.neighbour_lists(), [term for each in used.values() for term in each]
        has_fitness = any(term.reads("fitness") for term in terms)
        self._reviewed = history.population.exposure.reviewed if has_fitness else _NONE
        self._grown = empty_graph(
            *history.size_before(len(history.times)),
            history.directed,
            lists=near,
            pairs=history.directed or any(term.reads("neighbours") for term in terms),
            triangles=not self.two_mode and any(term.reads("triangles") for term in terms),
        )
        self.graph = _lists(history, self._grown.state, Lists(near.start, near.neighbour, DEGREE))
        mixtures = {
            (role, own): Mixture(list(own), role, history, self._grown, self.graph)
            for role, own in {(role, own) for (role, _), own in used.items()}
        }
        self.mixtures = {(role, draw): mixtures[role, own] for (role, draw), own in used.items()}
        self.second_ends = self.mixtures["internal", "later"]
        self._side = self.log.side if self.two_mode else np.zeros(len(history.degree), np.int8)
        self._first_ends: Floats | None = None

    def move_to(self, batch: int) -> "Snapshot":
        if batch > self.batch:
            replay(self._grown, self.log, self.batch, batch)
            if len(self._reviewed) and self._reviewed[batch] != self._reviewed[self.batch]:
                # A review has judged every node's fitness again.
                self._grown.state[: self.log.batch_nodes[batch], STAMP] = batch
            self.batch, self._first_ends = batch, None
            for mixture in self.mixtures.values():
                mixture.move_to(self.old)
        return self

    def cost(self, role: Role) -> float:
        """Of summing over every first draw, in the end and beyond a pass over the links."""
        state = np.zeros_like(self.graph.state)
        state[:, DEGREE] = np.diff(self.graph.near.start)
        return sum(term.cost(state) for term in self.mixtures[role, "later"].paired)

    def reads_groups(self, role: Role) -> bool:
        """Whether its draws depend on who the newcomer is."""
        return any(self.mixtures[role, draw].reads_groups for draw in DRAWS)

    @property
    def old(self) -> int:
        return int(self.log.batch_nodes[self.batch])

    @property
    def degree(self) -> Ints:
        return self.graph.state[: self.old, DEGREE]

    @property
    def side(self) -> Ints:
        """Of each old node. With one mode, all are on side 0."""
        return self._side[: self.old]

    @property
    def first_sides(self) -> range:
        """Those from which an internal link's first end is drawn, with equal probability."""
        return range(1 + (self.two_mode and not self.log.directed))

    def across(self, side: int) -> int:
        """The side with which this one links."""
        return self.two_mode - side

    def partners(self, newcomer: int, drawn: Ints = _NONE) -> Floats:
        """The probabilities of a newcomer's draw after ``drawn``. -1 marks no candidate.

        ``newcomer`` is any node with its attributes and side.
        """
        role, side = self.draws_of(newcomer)
        is_free = self.side == side
        is_free[drawn] = False
        mixture = self.mixtures[role, "later" if len(drawn) else "first"]
        return np.where(is_free, mixture.draw(side, newcomer, drawn, is_free), -1.0)

    def second_partners(self, newcomer: int, first: Floats) -> Floats:
        """The probabilities of a newcomer's second draw, over all its possible ``first`` draws.

        A walk is uniform on a first draw, and shows its leanings only here. It is summed exactly,
        and the other terms are taken not to miss the node that was drawn first.
        """
        role, side = self.draws_of(newcomer)
        is_candidate = self.side == side
        if np.count_nonzero(is_candidate) < 2:
            return np.zeros(self.old)
        first = np.where(is_candidate, first, 0.0)
        return self.mixtures[role, "later"].second_draw(side, newcomer, first, is_candidate)

    def draws_of(self, newcomer: int) -> tuple[Role, int]:
        """Its role, and the side from which it draws."""
        side = int(self._side[newcomer])
        return self._new_roles[side], self.across(side)

    def first_ends(self) -> Floats:
        if self._first_ends is None:
            old, sides, found = self.old, self.first_sides, np.zeros(self.old)
            self.second_ends.normalise(self.side < len(sides), [*map(self.across, sides)])
            for side in sides:
                room = np.count_nonzero(self.side != side) if self.two_mode else old - 1
                is_free = (self.graph.state[:old, self.graph.targets.column] < room) & (
                    self.side == side
                )
                found += self.mixtures["internal", "first"].draw(side, -1, _NONE, is_free)
            self._first_ends = found / len(self.first_sides)
        return self._first_ends

    def neighbours(self, node: int) -> Ints:
        first = self.graph.near.start[node]
        return self.graph.near.node[first : first + self.degree[node]]

    def adjacent_to(self, nodes: Ints, worth: Floats | float) -> Floats:
        """For each node, the summed ``worth`` of those of ``nodes`` that are its neighbours."""
        return self.step(self._at(nodes, worth))

    def step(self, amounts: Floats) -> Floats:
        """For each node, the summed ``amounts`` of its neighbours."""
        return spread(self.graph.near, self.graph.state, amounts)

    def _at(self, nodes: Ints, worth: Floats | float) -> Floats:
        amounts = np.zeros(self.old)
        amounts[nodes] = worth
        return amounts

    def ways_of(self, node: int) -> tuple[bool, ...]:
        """For each list of its links that ``links_of`` has, whether the node is their tail."""
        if self.two_mode:
            return (not self.side[node],)
        return (True, False) if self.log.directed else (True,)

    def links_of(self, node: int, outward: bool, common: Floats) -> Floats:
        """The probability of the next internal link from ``node``, or to it. -1 marks no candidate.

        ``common`` counts each node's common neighbours with ``node``.
        """
        ways = (outward, not outward) if self.log.directed else (True, True)
        first, by_pairs = self.first_ends(), np.zeros((2, self.old))
        for term in self.second_ends.paired:
            for row, added in zip(by_pairs, term.both_ways(node, common), strict=True):
                row += added
        return link_probabilities(self.graph, self.second_ends.scales, first, by_pairs, node, ways)


def _lists(history: History, state: Ints, near: Lists) -> NeighbourLists:
    log = history.log
    if not log.directed:
        return NeighbourLists(state, near, near, near, log.side)
    out, into = one_way(log.tail, log.head, len(state)), one_way(log.head, log.tail, len(state))
    targets = Lists(out.start, out.neighbour, OUT_DEGREE)
    sources = Lists(into.start, into.neighbour, IN_DEGREE)
    return NeighbourLists(state, near, targets, sources, log.side)


def largest(values: Floats, count: int) -> Ints:
    """The places of the ``count`` largest values, largest first. Ties go to the earliest."""
    cut = max(len(values) - count, 0)
    level = np.partition(values, cut)[cut]
    places = np.concatenate([np.flatnonzero(values > level), np.flatnonzero(values == level)])
    places = places[:count]
    return places[np.argsort(-values[places], kind="stable")]


def likeliest_links(snapshot: Snapshot, count: int, node: int | None = None) -> Pairs:
    """The likeliest next internal links, of all or of one ``node``.

    Nodes are visited in falling order of a bound on their links, and each visit weighs all the
    links of one node. The search ends when no link between two unvisited nodes can make the list.
    """
    snapshot.first_ends()
    waiting = np.ones(snapshot.old, np.bool_)
    best = Pairs(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))

    def visit(given: int) -> Pairs:
        waiting[given] = False
        found, common = best, snapshot.adjacent_to(snapshot.neighbours(given), 1.0)
        for outward in snapshot.ways_of(given):
            row = np.where(waiting, snapshot.links_of(given, outward, common), 0.0)
            others = largest(row, count)
            others = others[row[others] > 0]
            ends = (np.full(len(others), given), others)[:: 1 if outward else -1]
            tail, head = np.append(found.tail, ends[0]), np.append(found.head, ends[1])
            probability = np.append(found.probability, row[others])
            kept = np.argsort(-probability, kind="stable")[:count]
            found = Pairs(tail[kept], head[kept], probability[kept])
        return found

    if node is not None:
        return visit(node)
    # A hub loosens the other side's bounds until it is visited, even if it is never a first end.
    for side in (0, 1) if snapshot.two_mode else ():
        own = np.flatnonzero(snapshot.side == side)
        for given in own[largest(snapshot.degree[own].astype(np.float64), _HUBS_FIRST)].tolist():
            best = visit(given)
    while (visited := np.count_nonzero(~waiting)) < snapshot.old:
        if visited * snapshot.old > _MOST_PAIRS_WEIGHED:
            return best._replace(is_exhaustive=False)
        if snapshot.two_mode and np.ptp(snapshot.side[waiting]) == 0:
            return best
        # Each visited hub lowers the other nodes' bounds, so they are made again now and then.
        for bound, nodes in _next_visits(snapshot, waiting):
            least = best.probability[-1] if len(best.probability) == count else 0.0
            if bound <= least * (1 + 1e-12):
                return best
            for given in nodes:
                best = visit(given)
    return best


def _next_visits(snapshot: Snapshot, waiting: Bools) -> Iterator[tuple[float, list[int]]]:
    """Nodes to visit, each with a bound on the links among it and those that wait after it.

    Two sides take turns, so a small one runs out, which ends the search however loose the bounds.
    """
    bounds, visited = _bounds(snapshot, waiting), np.count_nonzero(~waiting)
    sides = [np.flatnonzero(waiting & (snapshot.side == s)) for s in range(1 + snapshot.two_mode)]
    count = int(visited) // len(sides) + 1
    orders = 1 if snapshot.log.directed or snapshot.two_mode else 2
    for nodes in zip(*(own[largest(bounds[own], count)].tolist() for own in sides), strict=False):
        yield orders * float(bounds[list(nodes)].sum()), list(nodes)


def _bounds(snapshot: Snapshot, waiting: Bools) -> Floats:
    """For each waiting node, the most probability of drawing it and then any one waiting node."""
    bounds = np.where(waiting, 0.0, -1.0)
    for side in snapshot.first_sides:
        across = snapshot.across(side)
        second = snapshot.second_ends.bounds(waiting & (snapshot.side == across), across)
        bounds = np.where(waiting & (snapshot.side == side), snapshot.first_ends() * second, bounds)
    return bounds
