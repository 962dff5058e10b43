"""Routing as IP routers do it: by least IGP weight, split equally among the next hops."""

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.core.checks import check_limit
from graphtide.core.errors import UnsuitableError, phrase
from graphtide.failure.layers._forwarding import Arcs, Dags, forward, repair
from graphtide.failure.layers.topology import Demands, Topology

MAX_TABLE = 20_000_000
"""Destinations times links and nodes."""
_MOST_KEPT_LINKS = 3000
_ALMOST_FREE = 1e-6
_NO_SHARES = np.empty((0, 0, 0))


class Router:
    """The demands' shortest paths with every link up, from which those of any state follow."""

    def __init__(self, topology: Topology, demands: Demands) -> None:
        self._demands, self._nodes = demands, topology.node_count
        self._links = links = topology.link_count
        self._ends, self._row = np.unique(demands.target.astype(np.int64), return_inverse=True)
        self.work = len(self._ends) * (links + self._nodes)
        """What one state costs, in steps."""
        check_limit(
            self.work,
            MAX_TABLE,
            "the destinations times the links and nodes come to {}",
            phrase("Give fewer {demands}, or use {routing:reroute}."),
            UnsuitableError,
        )
        self._arcs, self._matrix = _arcs_of(topology), self._matrix_of(demands.volume)
        room = topology.capacity
        self._capacity = np.full(2 * links, np.inf) if room is None else room.flatten()
        self._whole, all_up = self._blank(), np.ones(links, np.bool_)
        every = np.ones(len(self._ends), np.bool_)
        repair(self._arcs, all_up, self._ends, every, self._blank(), self._whole)
        self._uses = np.zeros((links, len(self._ends)), np.bool_)
        for row, (hops, size) in enumerate(zip(*self._whole[:2], strict=True)):
            self._uses[hops[:size] >> 1, row] = True
        # Sampling and planning meet these states again and again.
        self._lost_alone = np.full(links + 1, np.nan)
        self.keeps_single_failures = links <= _MOST_KEPT_LINKS
        self._traffic_alone: dict[int, Floats] = {}

    def route(self, usable: Bools) -> tuple[Floats, Floats]:
        """For each row of ``usable`` links: the traffic offered to each arc, and the volume lost.

        Link k is the arcs 2k, from its source, and 2k + 1.
        """
        traffic, lost = self._forward(usable, self._matrix, self._capacity, _NO_SHARES)
        rows, link = _single_failures(usable)
        self._lost_alone[link] = lost[rows]
        if self.keeps_single_failures:
            self._traffic_alone.update(zip(link.tolist(), traffic[rows], strict=True))
        return traffic, lost

    def single_failures(self) -> Floats:
        """The traffic on each arc with each link down, and last with none, if those are kept."""
        down = np.arange(self._links + 1)
        if lacking := [link for link in down.tolist() if link not in self._traffic_alone]:
            self.route(down[:-1] != np.array(lacking)[:, None])
        return np.array([self._traffic_alone[link] for link in down.tolist()])

    def lost_volume(self, usable: Bools) -> Floats:
        """As from ``route``, which runs only once for each single failure."""
        lost, (rows, link) = np.full(len(usable), np.nan), _single_failures(usable)
        lost[rows] = self._lost_alone[link]
        if (is_new := np.isnan(lost)).any():
            lost[is_new] = self.route(usable[is_new])[1]
        return lost

    def lost_shares(self, usable: Bools, active: Bools | None) -> Floats:
        """The share of each demand that each state loses, if only the ``active`` are offered."""
        volume, lost = self._demands.volume, np.empty((len(usable), len(self._row)))
        for state, links in enumerate(usable):
            matrix = self._matrix if active is None else self._matrix_of(volume * active[state])
            lost[state] = self._shares(links, matrix, self._capacity)
        return lost

    def crossing(self, usable: Bools, links: Bools) -> Bools:
        """Which demands send traffic over any of the marked ``links``."""
        closed = np.where(np.repeat(links, 2), 0, np.inf)
        joined = self._shares(usable, self._matrix, np.full(len(closed), np.inf)) == 0
        return np.asarray(joined & (self._shares(usable, self._matrix, closed) > 0))

    def _shares(self, usable: Bools, matrix: Floats, capacity: Floats) -> Floats:
        shares = np.empty((1, *matrix.shape))
        self._forward(usable[None], matrix, capacity, shares)
        return shares[0, self._row, self._demands.source]

    def _forward(
        self, usable: Bools, matrix: Floats, capacity: Floats, shares: Floats
    ) -> tuple[Floats, Floats]:
        fixed = self._arcs, capacity, self._ends, self._whole, self._uses
        return forward(*fixed, matrix, np.array(usable, order="C"), self._blank(), shares)

    def _matrix_of(self, volume: Floats) -> Floats:
        """A row a destination, and a column a source."""
        cells = self._row * self._nodes + self._demands.source
        totals = np.bincount(cells, volume, len(self._ends) * self._nodes)
        return np.asarray(totals, np.float64).reshape(-1, self._nodes)

    def _blank(self) -> Dags:
        rows = len(self._ends)
        hops, size = np.empty((rows, self._links), np.uint32), np.zeros(rows, np.int64)
        return Dags(hops, size, np.empty((rows, self._nodes)), np.empty((rows, self._nodes)))


def _arcs_of(topology: Topology) -> Arcs:
    tail, head = (each.astype(np.uint32) for each in topology.arcs)
    weight = np.ones(len(tail)) if topology.igp_weight is None else topology.igp_weight.flatten()
    # Links of weight 0 would let traffic circle, so of equal paths those with fewest of them win.
    weight[weight == 0] = _ALMOST_FREE * weight[weight > 0].min(initial=weight.max(initial=0) or 1)
    leaving = np.argsort(tail, kind="stable")
    start = np.searchsorted(tail[leaving], np.arange(topology.node_count + 1))
    return Arcs(tail, head, weight, start, leaving)


def _single_failures(usable: Bools) -> tuple[Ints, Ints]:
    """The rows with at most one link down, and that link. One past the last stands for none."""
    rows = np.flatnonzero(usable.sum(axis=1) >= usable.shape[1] - 1)
    return rows, np.column_stack([usable[rows], np.zeros(len(rows), np.bool_)]).argmin(axis=1)
