"""Batches of links, with the choices that they stand for: a whole history's, or one shard's."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.growth._kernels.link_log import ChoiceEvents, LinkLog
from graphtide.growth.model.law import ROLE_FACTS, Role, is_new

Arrivals = Counter[tuple[int, int]]
"""How many newcomers took each count of outward and inward old partners. If the links are
undirected, all are outward."""


class Choices:
    def __init__(self, log: LinkLog, events: dict[Role, ChoiceEvents]) -> None:
        self.log, self.events = log, events
        self._choices_before: dict[tuple[Role, ...], Ints] = {}

    def choices_before(self, roles: tuple[Role, ...]) -> Ints:
        """The count of these roles' choices before each batch, and then in all."""
        if roles not in self._choices_before:
            counts = [self.events[role].start[self.events[role].batch_start] for role in roles]
            self._choices_before[roles] = sum(counts[1:], counts[0])
            self._choices_before[roles].flags.writeable = False
        return self._choices_before[roles]

    def choices_at(self, roles: tuple[Role, ...], batches: Ints) -> Ints:
        before = np.zeros(len(batches), np.int64)
        for events in (self.events[role] for role in roles):
            before += events.start[events.batch_start[batches]]
        return before

    def batches_reaching(self, roles: tuple[Role, ...], counts: Ints) -> Ints:
        before = self.choices_before(roles)
        return np.searchsorted(before, counts.astype(before.dtype))

    def chosen_in(self, role: Role, batch: int) -> Ints:
        events = self.events[role]
        first, stop = events.start[events.batch_start[batch : batch + 2]]
        return events.node[first:stop]

    def nodes_of(self, role: Role, batch: int, places: Ints) -> Iterator[list[int]]:
        """For each event its newcomer or first end, and then the nodes that it took."""
        events = self.events[role]
        for event in events.batch_start[batch] + places:
            taken = events.node[events.start[event] : events.start[event + 1]].tolist()
            yield [int(events.newcomer[event]), *taken] if is_new(role) else taken

    def candidates_of_sets(self, role: Role, batches: range) -> Ints:
        """For each of these newcomers' sets, the old nodes from which it was drawn."""
        log, chooses = self.log, ROLE_FACTS[role].chooses
        old = log.side_nodes[:, chooses[0]] if chooses else log.batch_nodes
        sets = np.diff(self.events[role].batch_start[batches.start : batches.stop + 1])
        old = old[batches.start : batches.stop]
        # A mask is several times faster, where each time has one newcomer at most.
        return old[sets > 0] if sets.max(initial=0) <= 1 else np.repeat(old, sets)

    def sizes_of_sets(self, role: Role, batches: range) -> Ints:
        first, stop = self.events[role].batch_start[[batches.start, batches.stop]]
        return np.diff(self.events[role].start[first : stop + 1])

    def arrivals(self, role: Role, batches: range) -> Arrivals:
        sets = self.events[role]
        first, stop = sets.batch_start[[batches.start, batches.stop]]
        first_node, stop_node = map(int, self.log.batch_nodes[[batches.start, batches.stop]])
        sizes = np.zeros((stop_node - first_node, 2), np.int32)
        sizes[sets.newcomer[first:stop] - first_node, 1 - sets.outward[first:stop]] = np.diff(
            sets.start[first : stop + 1]
        )
        if (side := ROLE_FACTS[role].side) is not None:
            sizes = sizes[self.log.side[first_node:stop_node] == side]
        kinds, counts = np.unique(sizes.view(np.int64), return_counts=True)
        pairs = [(out, into) for out, into in kinds.view(np.int32).reshape(-1, 2).tolist()]
        return Counter(dict(zip(pairs, counts.tolist(), strict=True)))
