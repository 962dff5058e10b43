"""A network's history as the growth likelihood sees it: batches of first links, and choices."""

from copy import copy
from datetime import date
from functools import cached_property

import numpy as np

from graphtide.core.arrays import Ints, Times
from graphtide.core.errors import UnsuitableError
from graphtide.growth._kernels.likelihood.mixture import Affinities
from graphtide.growth._kernels.link_log import (
    PULL,
    ChoiceEvents,
    LinkLog,
    OrientedLinks,
    batch_starts,
    count_degrees,
    count_sides,
    index_pairs,
    number_by_arrival,
    orient_links,
    some_events,
    split_into_events,
)
from graphtide.growth.data.choices import Choices
from graphtide.growth.data.pass_cache import PassCache
from graphtide.growth.data.protocol import NO_LINK, HistoryLike
from graphtide.growth.model.attributes import Attributes
from graphtide.growth.model.law import Role, Term
from graphtide.growth.model.weight_tables import Population
from graphtide.network import Moment, Network
from graphtide.network.pairs import first_appearances
from graphtide.numerics.adjacency import Adjacency, adjacency, degrees, one_way, oriented
from graphtide.numerics.signatures import signatures
from graphtide.numerics.splitmix import GOLDEN
from graphtide.numerics.triangles import closed_triangles, triangles_at_nodes

SAMPLED = 40_000
_PULLS_A_PUSH = 2.5


class History(Choices, HistoryLike):
    """The first appearance of each pair. Links up to ``start`` form the starting graph."""

    def __init__(self, network: Network, start: Moment | date | None = None) -> None:
        links = network.links()
        if not len(links.time):
            raise UnsuitableError(NO_LINK)
        self.network, self.clock, self.directed = network, network.clock, network.directed
        self.set_aside = links.self_loops, links.repeats
        batch_start = batch_starts(links.time)
        self.times: Times = links.time[batch_start[:-1]]
        number = np.full(network.node_count, -1, np.int32)
        tail, head, batch_nodes, self.original = number_by_arrival(
            links.source, links.target, batch_start, number
        )
        del number
        is_new_pair = (
            np.array(first_appearances(tail, head, False))
            if network.directed
            else np.ones(len(tail), np.bool_)
        )
        log = LinkLog(tail, head, is_new_pair, batch_start, batch_nodes, network.directed)
        sets, pairs = split_into_events(log)
        by_role = [sets, pairs]
        if modes := network.modes:
            self.sides, side = modes.names, modes.side[self.original]
            log = log._replace(side=side, side_nodes=count_sides(side, batch_nodes))
            by_role = [*(some_events(sets, side[sets.newcomer] == at) for at in (0, 1)), pairs]
        self._take(log, dict(zip(self.all_roles, by_role, strict=True)))
        self.score_from(start, len(self.times))

    def _take(self, log: LinkLog, events: dict[Role, ChoiceEvents]) -> None:
        super().__init__(log, events)
        for name in ("pulled", "sample"):
            vars(self).pop(name, None)
        self.pass_cache = PassCache()
        self.affinities: dict[tuple[Role, Term], Affinities] = {}
        """The passes of the terms that read pairs, which are slow to make again."""

    @cached_property
    def sample(self) -> "History":
        return self.thinned(SAMPLED)

    def thinned(self, choices: int) -> "History":
        """The same links, with at most about so many of each role's ``choices`` left to score.

        No name or order of rows decides which.
        """
        shares = {role: choices / max(self.choices(role, self.scored), 1) for role in self.events}
        if min(shares.values()) >= 1:
            return self
        kept = {}
        for role, events in self.events.items():
            marks = np.append(0, np.cumsum(self.signatures[events.node]))[events.start]
            batch = np.repeat(np.arange(len(self.times)), np.diff(events.batch_start))
            lots = ((np.diff(marks) + batch).view(np.uint64) * GOLDEN) >> np.uint64(11)
            kept[role] = some_events(events, lots < shares[role] * 2.0**53)
        thinned = copy(self)
        thinned._take(self.log, kept)
        return thinned

    def batches_until(self, moment: Moment | date) -> int:
        return int(np.searchsorted(self.times, self.clock.parse(moment), side="right"))

    def time_of(self, batch: int) -> Moment:
        return self.clock.show(self.times[batch])

    def label_of(self, node: int) -> str:
        return self.network.labels[int(self.original[node])]

    def labels_of(self, nodes: Ints) -> list[str]:
        return self.network.labels.gather(self.original[nodes]).to_list()

    def size_before(self, batch: int) -> tuple[int, int]:
        return int(self.log.batch_nodes[batch]), int(self.log.batch_start[batch])

    def degrees_before(self, batch: int) -> Ints:
        if batch == len(self.times):
            return self.degree.astype(np.int64)
        nodes, links = self.size_before(batch)
        return degrees(self.log.tail[:links], self.log.head[:links], nodes)

    def neighbour_lists(self) -> Adjacency:
        """Of the undirected graph, each in time order, and without the links' indices."""
        log = self.log
        simple = log.is_new_pair if log.directed else slice(None)
        lists = adjacency(log.tail[simple], log.head[simple], len(self.degree))
        return lists._replace(link=np.empty(0, np.int32))

    @cached_property
    def degree(self) -> Ints:
        """Each node's links at the end, with both directions of a pair counted."""
        return count_degrees(self.log)

    @cached_property
    def joined(self) -> Ints:
        return index_pairs(self.log)

    @cached_property
    def population(self) -> Population:  # type: ignore[override]
        log, top_degree = self.log, int(self.degree.max())
        sizes = log.batch_nodes, len(log.tail), top_degree
        return Population(*sizes, self.attributes, log.side, log)

    @cached_property
    def attributes(self) -> Attributes:
        frame = self.network.attributes
        if frame is None:
            return Attributes()
        return Attributes(frame[self.original], self.signatures, self.log.side)

    @cached_property
    def signatures(self) -> Ints:
        """A number for each node that only its place in the history decides."""
        log = self.log
        batch = np.repeat(np.arange(len(self.times)), np.diff(log.batch_start))
        return signatures(log.tail, log.head, batch)

    @cached_property
    def oriented(self) -> OrientedLinks:
        return orient_links(self.log, self.degree)

    @cached_property
    def _lesser_degrees(self) -> int:
        """The sum over links of the lesser end's degree."""
        return int(np.minimum(self.degree[self.log.tail], self.degree[self.log.head]).sum())

    def has_more_triangles_than(self, most: int) -> bool:
        """Without listing them, as a huge clique has billions."""
        if self._lesser_degrees <= 3 * most:
            return False
        log, simple = self.log, self.log.is_new_pair
        lists = oriented(log.tail[simple], log.head[simple], self.degree)
        (counts,) = triangles_at_nodes(lists, np.array([len(lists.link)]), self.degree)
        return bool(counts.sum() > 3 * most)

    @cached_property
    def pulled(self) -> OrientedLinks | None:
        """Whole lists of neighbours, if to sum over one for each draw costs less than to keep
        every node's sum up to date. That is so in a sample, and where degrees are alike."""
        log, degree = self.log, self.degree
        pulls = degree[self.events["internal"].node].sum(dtype=np.int64)
        if pulls >= _PULLS_A_PUSH * self._lesser_degrees:
            return None
        lists = (one_way if log.directed else adjacency)(log.tail, log.head, len(degree))
        entry = np.column_stack([lists.neighbour, lists.link, np.full_like(lists.link, PULL)])
        return OrientedLinks(lists.start.astype(np.int32), entry)

    @cached_property
    def oriented_by_runs(self) -> OrientedLinks:
        """For a pass in which a node's run of links in a row costs no more than one link."""
        firsts = [ends[np.diff(ends, prepend=-1) != 0] for ends in (self.log.tail, self.log.head)]
        return orient_links(self.log, np.bincount(np.concatenate(firsts)).astype(np.int32))

    @cached_property
    def triangles(self) -> tuple[Ints, Ints]:
        """Link ``i`` completes a triangle with each of ``apex[start[i]:start[i + 1]]``."""
        log, simple = self.log, self.log.is_new_pair
        start, apex = closed_triangles(log.tail[simple], log.head[simple], len(self.degree))
        return start[np.concatenate([[0], np.cumsum(simple)])] if log.directed else start, apex
