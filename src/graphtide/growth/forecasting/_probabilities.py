"""What a law expects next, exactly: the probability of each link, and the likeliest of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.growth._kernels.forecast.probabilities import (
    Lists,
    NeighbourLists,
    Scales,
    draw_probabilities,
    link_probabilities,
    rescale,
    spread,
)
from graphtide.growth._kernels.graph import empty_graph, replay
from graphtide.growth._kernels.node_weights import DEGREE, IN_DEGREE, OUT_DEGREE
from graphtide.growth.data.history import History
from graphtide.growth.drawing.simulator import Laws, crosses, law_for
from graphtide.growth.forecasting._walks import CrossingTerm, WalkTerm
from graphtide.growth.model.law import Role, Term
from graphtide.growth.model.weight_tables import no_weight, stacked, weigh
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
            role: [term for term in law_for(laws, role).terms if term.weight]
            for role in history.all_roles
        }
        near = history.neighbour_lists()
        is_local = any(t.reads("triangles", "neighbours") for each in used.values() for t in each)
        self._grown = empty_graph(
            *history.size_before(len(history.times)),
            history.directed,
            lists=near,
            pairs=history.directed or is_local,
            triangles=is_local and not self.two_mode,
        )
        self.graph = _lists(history, self._grown.state, Lists(near.start, near.neighbour, DEGREE))
        self.scales = {role: _scales(history, terms) for role, terms in used.items()}
        walked = history.population, self._grown, self.graph
        self.walks = {
            role: [
                CrossingTerm(term, *walked, self.log)
                if self.two_mode and crosses(term, role)
                else WalkTerm(term, *walked, role)
                for term in terms
                if term.reads("neighbours")
            ]
            for role, terms in used.items()
        }
        self.per_affinity: list[Floats] = []
        """For each internal walk and first end, a candidate's probability over its affinity."""
        self._side = self.log.side if self.two_mode else np.zeros(len(history.degree), np.int8)
        self._first_ends: Floats | None = None

    def move_to(self, batch: int) -> "Snapshot":
        if batch > self.batch:
            replay(self._grown, self.log, self.batch, batch)
            self.batch, self._first_ends = batch, None
        return self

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
        role, side = self._draws_of(newcomer)
        barred, by_walks, even = (self.side != side).astype(np.int32), np.zeros(self.old), 0.0
        barred[drawn] = 1
        for walk in self.walks[role]:
            weights = walk.onward(self._at(drawn, 1.0)) * (1 - barred) if len(drawn) else 0.0
            if reach := np.sum(weights):
                by_walks += walk.share / reach * weights
            else:
                even += walk.share
        scales = self.scales[role]
        found = draw_probabilities(self.graph, scales, side, newcomer, barred, even, by_walks)
        return np.where(barred, -1.0, found)

    def second_partners(self, newcomer: int, first: Floats) -> Floats:
        """The probabilities of a newcomer's second draw, over all its possible ``first`` draws.

        A walk is uniform on a first draw, and shows its leanings only here. It is summed exactly,
        and the other terms are taken to be as they were on the first draw.
        """
        role, side = self._draws_of(newcomer)
        is_candidate = self.side == side
        first, count = np.where(is_candidate, first, 0.0), np.count_nonzero(is_candidate)
        second = first * (count > 1)
        for walk in self.walks[role] if count > 1 else ():
            reach, returning = walk.totals(self.old)
            per_affinity = np.divide(first, reach, out=np.zeros(self.old), where=reach > 0)
            ends = walk.onward(per_affinity) - returning * per_affinity
            stranded = np.where(reach > 0, 0.0, first)
            ends += (stranded.sum() - stranded) / (count - 1)
            second += walk.share * (ends - 1 / count)
        return np.maximum(second, 0) * is_candidate

    def _draws_of(self, newcomer: int) -> tuple[Role, int]:
        """Its role, and the side from which it draws."""
        side = int(self._side[newcomer])
        return self._new_roles[side], self.across(side)

    def first_ends(self) -> Floats:
        if self._first_ends is None:
            graph, scales, old = self.graph, self.scales["internal"], self.old
            scales.even[:old], self.per_affinity = 0.0, []
            for walk in self.walks["internal"]:
                reach = walk.totals(old)[0]
                self.per_affinity.append(walk.share / np.where(reach > 0, reach, np.inf))
                scales.even[:old] += walk.share * (reach == 0)
            even, found = float(sum(walk.share for walk in self.walks["internal"])), np.zeros(old)
            for side in self.first_sides:
                rescale(graph, scales, old, self.across(side))
                room = np.count_nonzero(self.side != side) if self.two_mode else old - 1
                is_full = graph.state[:old, graph.targets.column] >= room
                barred = (is_full | (self.side != side)).astype(np.int32)
                found += draw_probabilities(graph, scales, side, -1, barred, even, np.zeros(old))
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
        first, by_walks = self.first_ends(), np.zeros((2, self.old))
        for walk, per_affinity in zip(self.walks["internal"], self.per_affinity, strict=True):
            onward, backward = walk.both_ways(node, common)
            by_walks[0] += per_affinity[node] * onward
            by_walks[1] += per_affinity * backward
        return link_probabilities(self.graph, self.scales["internal"], first, by_walks, node, ways)


def _lists(history: History, state: Ints, near: Lists) -> NeighbourLists:
    log = history.log
    if not log.directed:
        return NeighbourLists(state, near, near, near, log.side)
    out, into = one_way(log.tail, log.head, len(state)), one_way(log.head, log.tail, len(state))
    targets = Lists(out.start, out.neighbour, OUT_DEGREE)
    sources = Lists(into.start, into.neighbour, IN_DEGREE)
    return NeighbourLists(state, near, targets, sources, log.side)


def _scales(history: History, used: list[Term]) -> Scales:
    terms = [term for term in used if not term.reads("neighbours")]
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
    highest = [walk.highest(snapshot.old) for walk in snapshot.walks["internal"]]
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
        for bound, nodes in _next_visits(snapshot, waiting, highest):
            least = best.probability[-1] if len(best.probability) == count else 0.0
            if bound <= least * (1 + 1e-12):
                return best
            for given in nodes:
                best = visit(given)
    return best


def _next_visits(
    snapshot: Snapshot, waiting: Bools, highest: list[Floats]
) -> Iterator[tuple[float, list[int]]]:
    """Nodes to visit, each with a bound on the links among it and those that wait after it.

    Two sides take turns, so a small one runs out, which ends the search however loose the bounds.
    """
    bounds, visited = _bounds(snapshot, waiting, highest), np.count_nonzero(~waiting)
    sides = [np.flatnonzero(waiting & (snapshot.side == s)) for s in range(1 + snapshot.two_mode)]
    count = int(visited) // len(sides) + 1
    orders = 1 if snapshot.log.directed or snapshot.two_mode else 2
    for nodes in zip(*(own[largest(bounds[own], count)].tolist() for own in sides), strict=False):
        yield orders * float(bounds[list(nodes)].sum()), list(nodes)


def _bounds(snapshot: Snapshot, waiting: Bools, highest: list[Floats]) -> Floats:
    """For each waiting node, the most probability of drawing it and then any one waiting node.

    ``highest`` bounds each node's affinity under each walk.
    """
    bounds = np.where(waiting, 0.0, -1.0)
    for side in snapshot.first_sides:
        second = np.maximum(_second_bounds(snapshot, waiting, snapshot.across(side), highest), 0)
        bounds = np.where(waiting & (snapshot.side == side), snapshot.first_ends() * second, bounds)
    return bounds


def _second_bounds(snapshot: Snapshot, waiting: Bools, side: int, highest: list[Floats]) -> Floats:
    """For each first end, the most probability that it draws any one waiting node of ``side``."""
    scales, old = snapshot.scales["internal"], snapshot.old
    waiting = waiting & (snapshot.side == side)
    # A path of three steps is fixed by a neighbour of each of its ends.
    paths = snapshot.degree * float(snapshot.degree[waiting].max())
    walks = zip(snapshot.walks["internal"], snapshot.per_affinity, highest, strict=True)
    second = scales.even[:old] + sum(
        per_affinity * (np.minimum(most, paths) if isinstance(walk, CrossingTerm) else most)
        for walk, per_affinity, most in walks
    )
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
    return second
