"""The likeliest next partners of many nodes, at one pass over the graph for each."""

from collections.abc import Iterator

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth.data.history import History
from graphtide.growth.drawing.simulator import law_for
from graphtide.growth.forecasting._latest_law import LatestLaw
from graphtide.growth.forecasting._probabilities import Snapshot, largest
from graphtide.growth.inference.result import GrowthFit
from graphtide.network import Network

_NEWCOMERS_AVERAGED = 20


class NextPartners:
    """By the law that holds at the end of a history. Nodes are the network's indices."""

    def __init__(self, net: Network, fit: GrowthFit) -> None:
        self._history = history = History(net)
        laws = LatestLaw.of(fit, history.sides).laws
        self._snapshot = Snapshot(history, laws).move_to(len(history.times))
        self._arrival = np.full(net.node_count, -1)
        self._arrival[history.original] = np.arange(len(history.original))
        terms = sum(bool(term.weight) for term in law_for(laws, "internal").terms)
        self.cost = (len(history.original) + len(history.log.tail) // 4) * (terms + 2)
        """Of one node's list, in steps."""

    def among_old(self, node: int, top: int) -> Iterator[tuple[int, float]]:
        """Each one's probability, given that the next internal link is this node's.

        In a directed network of one mode, that is a link from it.
        """
        snapshot, given = self._snapshot, int(self._arrival[node])
        if given < 0:
            return
        common = snapshot.adjacent_to(snapshot.neighbours(given), 1.0)
        row = np.maximum(snapshot.links_of(given, snapshot.ways_of(given)[0], common), 0)
        for other in largest(row, top).tolist():
            if row[other] > 0:
                yield int(self._history.original[other]), float(row[other] / row.sum())

    def first_choices(self, nodes: Ints) -> Floats:
        """The probability that the next newcomer picks each first, if it is like the latest."""
        history, snapshot = self._history, self._snapshot
        chance = np.zeros(snapshot.old + 1)
        for role in history.new_roles:
            count = _NEWCOMERS_AVERAGED if snapshot.reads_groups(role) else 1
            latest = history.events[role].newcomer[-count:].tolist()
            for newcomer in latest:
                chance[:-1] += np.maximum(snapshot.partners(newcomer), 0) / len(latest)
        return chance[self._arrival[nodes]]
