"""The layered model: failure events drive the state of links and nodes, which drives flows.

States come in batches: a row a state, and a column an event, link, node or demand.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.core.checks import check_limit
from graphtide.core.errors import UnsuitableError
from graphtide.failure.layers import paths
from graphtide.failure.layers.ecmp import Router
from graphtide.failure.layers.topology import Demands, Topology, incidence

Routing = Literal["reroute", "fixed", "protected", "ecmp"]
MAX_LISTED_PAIRS = 500_000
_ROUTING_STEPS, _FEWEST_ROUTED = 5 * 10**8, 500


class Event(NamedTuple):
    """An independent cause of failure, and the links and nodes that it takes down."""

    name: str
    probability: float
    links: tuple[int, ...] = ()
    nodes: tuple[int, ...] = ()


class States(NamedTuple):
    link_up: Bools
    """A link that is up is still of no use if one of its ends is down."""
    node_up: Bools
    active: Bools | None = None
    """Which demands are offered. None is all."""


@dataclass(frozen=True, eq=False)
class System:
    """Make one with ``layered_system``. The bare constructor checks nothing."""

    topology: Topology
    events: tuple[Event, ...]
    demands: Demands | None = None
    """None is one unit between each pair."""
    routing: Routing = "reroute"
    spread: float = 0.0
    """The probability that a link which an event takes down takes down each link that it meets."""
    load: float = 1.0
    """The probability that each demand is offered."""
    absence: tuple[float, ...] = ()
    """Where parts may not exist, a value for each of the first events, which are one part's own:
    the share of the event's probability in which the part is not there at all."""
    stated: tuple[tuple[str, float | str], ...] = ()
    """The assumptions that the events were made from, for a result to record."""

    @property
    def settings(self) -> dict[str, float | str]:
        rules = ("routing", self.routing), ("spread", self.spread), ("load", self.load)
        return dict(self.stated + rules)

    @cached_property
    def probability(self) -> Floats:
        """A value an event."""
        return np.array([event.probability for event in self.events], np.float64)

    @cached_property
    def likely(self) -> Bools:
        """The links and then the nodes that are at least as likely to exist as not."""
        likely = np.ones(self.topology.link_count + self.topology.node_count, np.bool_)
        likely[self._own_parts] = self.probability[: len(self.absence)] * self.absence <= 0.5
        return likely

    @property
    def intact(self) -> States:
        """The one state in which the likely parts are there, and nothing has failed."""
        return States(*np.split(self.likely[None], [self.topology.link_count], axis=1))

    def exists(self, occurred: Bools, random: np.random.Generator | None = None) -> Floats | None:
        """In each state, the probability that each part exists, or with ``random`` a draw.

        None if all parts are certain to exist.
        """
        if not self.absence:
            return None
        exists = np.ones((len(occurred), len(self.likely)))
        exists[:, self._own_parts] = 1 - occurred[:, : len(self.absence)] * np.array(self.absence)
        if random is None:
            return exists
        return (random.random(exists.shape) < exists).astype(np.float64)

    @cached_property
    def flows(self) -> Demands:
        """The demands, with the default listed pair by pair, and each way if directions matter."""
        if self.demands is not None:
            return self.demands
        cause, hint = "{} pairs are too many to follow one by one", "Give the demands that matter."
        check_limit(self._pairs, MAX_LISTED_PAIRS, cause, hint, UnsuitableError)
        by_name = np.argsort(self.topology.rank)
        one, other = np.triu_indices(len(by_name), 1)
        if self.follows_ecmp:
            one, other = np.r_[one, other], np.r_[other, one]
        return Demands(by_name[one], by_name[other], np.ones(len(one)))

    @property
    def has_capacity(self) -> bool:
        return self.topology.capacity is not None

    @property
    def follows_ecmp(self) -> bool:
        """Whether it is ECMP, with traffic whose size means something."""
        return self.routing == "ecmp" and (self.has_capacity or self.demands is not None)

    @property
    def loses_only_by_cuts(self) -> bool:
        """Whether a flow gets through whenever any path is left."""
        return self.routing in ("reroute", "ecmp") and not self.has_capacity

    @cached_property
    def router(self) -> Router:
        return Router(self.topology, self.flows)

    @property
    def affordable(self) -> int | None:
        """Under ECMP with capacities, how many states can be routed in a few seconds."""
        if self.routing != "ecmp" or not self.has_capacity:
            return None
        return max(_FEWEST_ROUTED, _ROUTING_STEPS // self.router.work)

    @property
    def batch(self) -> int:
        """How many states to handle at once, to stay within some tens of megabytes."""
        return self._fitting(0) if self._counts_pairs or self._sums_arcs else self.flow_batch

    @property
    def flow_batch(self) -> int:
        """The same for ``lost``, which has a value for each flow."""
        return self._fitting(len(self.flows.volume))

    def draw(self, count: int, random: np.random.Generator) -> States:
        """Independent states, each with its own probability."""
        return self.states(random.random((count, len(self.events))) < self.probability, random)

    def states(self, occurred: Bools, random: np.random.Generator | None = None) -> States:
        """What follows from events. Without ``random`` nothing spreads, and all is offered."""
        row, event = np.divmod(np.flatnonzero(occurred), max(len(self.events), 1))
        links, hit = self.topology.link_count, self._effects[event]
        up = np.ones((len(occurred), links + self.topology.node_count), np.bool_)
        up[np.repeat(row, np.diff(hit.indptr)), hit.indices] = False
        link_up = up[:, :links]
        if random is None:
            return States(link_up, up[:, links:])
        if self.spread > 0:
            spared = (1 - self.spread) ** self.exposures(link_up, self.exists(occurred, random))
            link_up = link_up & (random.random(link_up.shape) < spared)
        return States(link_up, up[:, links:], self.offered(len(occurred), random))

    def exposures(self, link_up: Bools, exists: Floats | None = None) -> Floats:
        """How often each working link meets a failed one. Parallel links meet at both ends."""
        net, failed = self.topology, (~link_up).astype(np.float64)
        if exists is not None:
            link, node = np.split(exists, [net.link_count], axis=1)
            failed *= link * node[:, net.source] * node[:, net.target]
        return failed @ net.ends @ net.ends.T * link_up

    def offered(self, count: int, random: np.random.Generator) -> Bools | None:
        """Draw which demands are offered, or None if all always are."""
        if self.load == 1:
            return None
        return random.random((count, len(self.flows.volume))) < self.load

    def usable(self, states: States) -> Bools:
        """The links that are up, and whose ends are."""
        if states.node_up.all():
            return np.ascontiguousarray(states.link_up)
        source, target = self.topology.source, self.topology.target
        ends_up = states.node_up[:, source] & states.node_up[:, target]
        return np.ascontiguousarray(states.link_up & ends_up)

    def loss(self, states: States) -> Floats:
        """The share of the offered traffic that each state loses: 0 if none is offered."""
        if self._counts_pairs and states.active is None:
            return (self._pairs - self.topology.components(self.usable(states))[1]) / self._pairs
        volume = self.flows.volume
        if self._sums_arcs and states.active is None:
            return np.minimum(self.router.lost_volume(self.usable(states)) / volume.sum(), 1)
        # Not `@`: BLAS adds up in an order that depends on its threads, which a worker may limit.
        lost = np.einsum("sf,f", self.lost(states), volume)
        offered = (
            volume.sum() if states.active is None else np.einsum("sf,f", states.active, volume)
        )
        return np.minimum(lost / np.where(offered > 0, offered, 1), 1)

    def lost(self, states: States) -> Floats:
        """The share of each of the ``flows`` that each state loses.

        It is 0 or 1 without capacities. With them, an overloaded link scales its flows alike, and
        a flow keeps the least such share on its path. Where ECMP splits a flow, each branch keeps
        the lesser of its own share and what is kept from its far end on.
        """
        usable, flows = self.usable(states), self.flows
        if self.has_capacity and self.routing == "ecmp":
            lost = self.router.lost_shares(usable, states.active)
        elif self.has_capacity:
            offered = flows.volume * (1 if states.active is None else states.active)
            offered = np.broadcast_to(offered, (len(usable), len(flows.volume)))
            rows = [self._congested(*state) for state in zip(usable, offered, strict=True)]
            lost = np.reshape(rows, offered.shape)
        elif self.loses_only_by_cuts:
            part = self.topology.components(usable)[0]
            lost = part[:, flows.source] != part[:, flows.target]
        else:
            lost = np.logical_and.reduce([_broken(routes, usable) for routes in self.routes])
        return np.asarray(lost if states.active is None else lost * states.active, np.float64)

    def needless_links(self, states: States) -> Bools:
        """In each state, links that are known to make no difference to the loss if brought up."""
        if not self.loses_only_by_cuts:
            return np.zeros(states.link_up.shape, np.bool_)
        part = self.topology.components(self.usable(states))[0]
        return np.asarray(part[:, self.topology.source] == part[:, self.topology.target])

    def crossing(self, parts: Sequence[int]) -> Bools:
        """Flows by ``parts``: whether the flow's paths in the intact network use the part."""
        links_of = sparse.hstack(
            [sparse.eye_array(self.topology.link_count), self.topology.ends], format="csc"
        )[:, list(parts)]
        if self.routing != "ecmp":
            return np.asarray((sum(self.routes[1:], self.routes[0]) @ links_of).toarray() > 0)
        usable, marks = self.usable(self.intact)[0], links_of.T.toarray() > 0
        found = [self.router.crossing(usable, links) for links in marks]
        return np.array(found, np.bool_).reshape(len(parts), len(self.flows.volume)).T

    @cached_property
    def routes(self) -> tuple[Any, ...]:
        """Sparse, flows by links: the working paths, and with protection the spare ones too.

        A path takes links that are unlikely to exist only where it has no other way.
        """
        links, likely = self.topology.link_count, self.usable(self.intact)[0]
        working = self._shortest(likely)
        if not likely.all():
            lacking = sparse.diags_array(np.diff(working.indptr) == 0, dtype=np.float64)
            working = (working + lacking @ self._shortest(np.ones(links, np.bool_))).tocsr()
        if self.routing != "protected":
            return (working,)
        spares = []
        for flow in range(working.shape[0]):
            free = np.ones(links, np.bool_)
            free[working.indices[working.indptr[flow] : working.indptr[flow + 1]]] = False
            spare = self._paths(free & likely, slice(flow, flow + 1))[1]
            if not (len(spare) or likely.all()):
                spare = self._paths(free, slice(flow, flow + 1))[1]
            spares.append(spare.copy())
        offsets = np.cumsum([0, *map(len, spares)])
        return working, incidence(offsets, np.concatenate(spares), links)

    @property
    def _pairs(self) -> int:
        return self.topology.node_count * (self.topology.node_count - 1) // 2

    @property
    def _counts_pairs(self) -> bool:
        return self.loses_only_by_cuts and self.demands is None and self.load == 1

    @property
    def _sums_arcs(self) -> bool:
        return self.routing == "ecmp" and self.has_capacity and self.load == 1

    def _fitting(self, flows: int) -> int:
        width = self.topology.link_count + self.topology.node_count + len(self.events)
        return max(1, 2_000_000 // (width + flows))

    @cached_property
    def _effects(self) -> Any:
        links = self.topology.link_count
        hit = [(*event.links, *(links + node for node in event.nodes)) for event in self.events]
        return incidence_of(hit, links + self.topology.node_count)

    @property
    def _own_parts(self) -> Ints:
        return self._effects.indices[: len(self.absence)]

    def _paths(self, usable: Bools, flows: slice) -> tuple[Ints, Ints]:
        source, target = (end[flows].astype(np.int64) for end in self.flows[:2])
        return paths.shortest_paths(*self.topology.adjacency, usable, source, target)

    def _shortest(self, usable: Bools) -> Any:
        return incidence(*self._paths(usable, slice(None)), self.topology.link_count)

    def _congested(self, usable: Bools, offered: Floats) -> Floats:
        assert self.topology.capacity is not None
        choices = [self._shortest(usable)] if self.routing == "reroute" else self.routes
        waiting, carried, taken = np.ones(len(offered), np.bool_), np.zeros(len(usable)), []
        for routes in choices:
            taken.append(waiting & ~_broken(routes, usable[None])[0])
            waiting &= ~taken[-1]
            carried += routes.T @ (offered * taken[-1])
        room = self.topology.capacity.min(axis=1)
        over = np.maximum(carried - room, 0) / np.where(carried > 0, carried, 1)
        lost = waiting.astype(np.float64)
        for routes, flows in zip(choices, taken, strict=True):
            routed = np.flatnonzero(np.diff(routes.indptr))
            worst = np.maximum.reduceat(over[routes.indices], routes.indptr[routed])
            lost[routed] += worst * flows[routed]
        return lost


def incidence_of(sets: Sequence[Sequence[int]], width: int) -> Any:
    """Sparse, a row a set."""
    members = np.array([member for each in sets for member in each], np.int64)
    return incidence(np.cumsum([0, *map(len, sets)]), members, width)


def _broken(routes: Any, usable: Bools) -> Bools:
    return ((routes @ (~usable).T.astype(np.float64)).T > 0) | (np.diff(routes.indptr) == 0)
