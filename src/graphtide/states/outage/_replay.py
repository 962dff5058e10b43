"""Playing the updates through each peer's table, to find when each subnet was dark."""

import heapq
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import polars as pl

from graphtide.states.outage._coverage import Coverage
from graphtide.states.outage._updates import DUMPED, LOST, WITHDRAWN, Interval


@dataclass(slots=True)
class Spell:
    """A time for which over half of the peers in touch had no route."""

    start: float
    end: float
    depth: float
    """The greatest share of those peers without a route."""
    explored: float
    """Changes of path just before it, for each peer."""
    witnesses: int
    """The most peers without a route."""
    confirmed: float
    """The last time at which a record showed it."""
    missed_end: bool = False
    """Whether a later record, such as a table dump, showed a return that no update had."""
    unheard: list[Interval] = field(default_factory=list)
    """The times when none of the subnet's peers had a session."""
    cut: float | None = None
    """When it was last seen, if its end was not."""


@dataclass(slots=True)
class Subnet:
    born: float = -math.inf
    holders: int = 0
    lackers: int = 0
    path_changes: float = 0.0
    changed: float = -math.inf
    spells: list[Spell] = field(default_factory=list)
    ongoing: Spell | None = None


@dataclass(slots=True)
class SessionGap:
    """A time without a peer's session."""

    peer: str
    start: float
    inferred: bool
    end: float = math.inf


@dataclass(slots=True)
class _Peer:
    routes: dict[str, bool] = field(default_factory=dict)
    paths: dict[str, int] = field(default_factory=dict)
    path_ids: dict[str, set[int]] = field(default_factory=dict)
    stale: set[str] = field(default_factory=set)
    """Subnets known before a session was lost, and not heard of since."""
    unlisted: set[str] = field(default_factory=set)
    """Subnets known before the table dump that is under way, and not yet met in it."""
    back: float = -math.inf
    held: int = 0
    resent: int = 0
    deadline: float = math.inf
    gap: SessionGap | None = None


class Replay:
    """A peer holds a route, lacks it, or, after a lost session, has no say until it speaks.

    Only a withdrawal starts a spell and only an announcement ends one, so a reset does neither.
    """

    def __init__(self, frame: pl.DataFrame, settle: float, coverage: Coverage) -> None:
        self.settle, self._coverage = settle, coverage
        self.subnets: dict[str, Subnet] = defaultdict(Subnet)
        self.gaps: list[SessionGap] = []
        self._peers: dict[str, _Peer] = defaultdict(_Peer)
        self._deadlines: list[tuple[float, str]] = []
        self._presume(frame.filter(pl.col("kind") != LOST))
        rows = frame.select(
            "time", "kind", "peer", "subnet", pl.col("path").hash(), "path_id", "inferred"
        )
        edges = _edges_of(coverage.dumps, frame)
        for time, kind, peer, subnet, path, path_id, inferred in rows.iter_rows():
            while edges and edges[-1][0] < time:
                self._pass_dump_edge(*edges.pop())
            while self._deadlines and self._deadlines[0][0] < time:
                self._expire(*heapq.heappop(self._deadlines))
            if kind == LOST:
                self._lose(SessionGap(peer, time, inferred))
            elif kind == WITHDRAWN:
                self._check_missed_return(time, self._peers[peer], subnet)
                self._withdraw(time, self._peers[peer], subnet, path_id)
            else:
                self._announce(time, peer, subnet, path, path_id, kind == DUMPED)
        while edges:
            self._pass_dump_edge(*edges.pop())

    def _presume(self, routes: pl.DataFrame) -> None:
        """BGP sends only changes, so a peer with no table dump is taken to hold its routes."""
        dumped = set(routes.filter(pl.col("kind") == DUMPED)["peer"].unique())
        firsts = routes.unique(["peer", "subnet"], keep="first", maintain_order=True)
        heard: Counter[tuple[str, bool]] = Counter()
        for time, kind, peer, name in firsts.select("time", "kind", "peer", "subnet").iter_rows():
            if name not in self.subnets and kind not in (DUMPED, WITHDRAWN):
                self.subnets[name].born = time
            if peer not in dumped or kind in (DUMPED, WITHDRAWN):
                self._set(self._peers[peer], name, True)
            heard[peer, ":" in name] += 1
        # A peer that speaks of most of an address family is taken to carry all of it.
        families = {six: [n for n in self.subnets if (":" in n) == six] for six in (False, True)}
        for (peer, six), count in heard.items():
            if peer not in dumped and 2 * count > len(families[six]):
                for name in families[six]:
                    self._set(self._peers[peer], name, True)

    def _set(self, peer: _Peer, name: str, holds: bool) -> Subnet:
        subnet, held = self.subnets[name], peer.routes.get(name)
        peer.routes[name] = holds
        subnet.holders += holds - (held is True)
        subnet.lackers += (not holds) - (held is False)
        return subnet

    def _recent_changes(self, subnet: Subnet, time: float) -> float:
        return subnet.path_changes * math.exp((subnet.changed - time) / self.settle)

    def _announce(
        self, time: float, who: str, name: str, path: int, path_id: int | None, is_dumped: bool
    ) -> None:
        peer = self._peers[who]
        if peer.gap is not None:
            peer.gap.end, peer.gap, peer.back = time, None, time
        peer.unlisted.discard(name)
        if name in peer.stale:
            peer.stale.remove(name)
            peer.resent += 1
            peer.deadline = time + self.settle
            heapq.heappush(self._deadlines, (peer.deadline, who))
        subnet = self._set(peer, name, True)
        if path_id is not None:
            peer.path_ids.setdefault(name, set()).add(path_id)
        elif peer.paths.get(name, path) != path:
            subnet.path_changes, subnet.changed = self._recent_changes(subnet, time) + 1, time
        peer.paths[name] = path
        if (spell := subnet.ongoing) and subnet.holders >= subnet.lackers:
            spell.end, spell.missed_end, subnet.ongoing = time, is_dumped, None
            # A route that comes well after the table transfer is news, and so was absent till then.
            if time > peer.back + self.settle and not is_dumped:
                _confirm(spell, time, peer)
            elif not is_dumped and not (spell.unheard and spell.unheard[-1][1] == math.inf):
                spell.confirmed = time

    def _check_missed_return(self, time: float, peer: _Peer, name: str) -> None:
        """A route that is withdrawn again after a gap had come back in it."""
        subnet = self.subnets[name]
        spell = subnet.ongoing
        if (
            spell
            and peer.routes.get(name) is False
            and self._coverage.gaps_in(spell.confirmed, time)
        ):
            spell.end, spell.missed_end, subnet.ongoing = time, True, None

    def _withdraw(self, time: float, peer: _Peer, name: str, path_id: int | None = None) -> None:
        if peer.gap is not None:
            return
        if path_id is not None and (others := peer.path_ids.get(name)):
            others.discard(path_id)
            if others:
                return
        peer.stale.discard(name)
        subnet = self._set(peer, name, False)
        voters = subnet.holders + subnet.lackers
        if spell := subnet.ongoing:
            spell.depth = max(spell.depth, subnet.lackers / voters)
            spell.witnesses = max(spell.witnesses, subnet.lackers)
            _confirm(spell, time, peer)
        elif subnet.lackers > subnet.holders:
            explored = self._recent_changes(subnet, time) / voters
            depth = subnet.lackers / voters
            subnet.ongoing = Spell(time, math.inf, depth, explored, subnet.lackers, time)
            subnet.spells.append(subnet.ongoing)

    def _lose(self, gap: SessionGap) -> None:
        peer = self._peers[gap.peer]
        if peer.gap is not None:
            peer.gap.inferred &= gap.inferred
            return
        self.gaps.append(gap)
        for name, holds in peer.routes.items():
            subnet = self.subnets[name]
            subnet.holders -= holds
            subnet.lackers -= not holds
            if subnet.ongoing and not subnet.holders + subnet.lackers:
                subnet.ongoing.unheard.append((gap.start, math.inf))
        peer.stale.update(peer.routes)
        self._peers[gap.peer] = _Peer(stale=peer.stale, held=sum(peer.routes.values()), gap=gap)

    def _expire(self, time: float, who: str) -> None:
        """Once a peer has sent its table again, what it left out is withdrawn."""
        peer = self._peers[who]
        # The last condition also keeps the work in proportion to the announcements.
        if (
            time == peer.deadline
            and 2 * peer.resent >= peer.held
            and 10 * peer.resent >= len(peer.stale)
        ):
            for name in list(peer.stale):
                self._withdraw(time, peer, name)

    def _pass_dump_edge(self, time: float, sizes: dict[str, int], is_end: bool) -> None:
        """What a dump of most of a peer's table leaves out is withdrawn."""
        for who, size in sizes.items():
            peer = self._peers[who]
            if is_end:
                for name in peer.unlisted:
                    # The last record of all starts no spell, since none of it would be seen.
                    if time < self._coverage.last or not peer.routes[name]:
                        peer.path_ids.pop(name, None)
                        self._withdraw(time, peer, name)
                peer.unlisted = set()
            elif 2 * size >= len(peer.paths):
                known = peer.routes.items()
                peer.unlisted = {name for name, holds in known if not holds or name in peer.paths}


def _confirm(spell: Spell, time: float, peer: _Peer) -> None:
    spell.confirmed = time
    if spell.unheard and spell.unheard[-1][1] == math.inf:
        since = spell.unheard[-1][0]
        spell.unheard[-1] = since, peer.back if peer.back >= since else time


def _edges_of(
    dumps: list[Interval], frame: pl.DataFrame
) -> list[tuple[float, dict[str, int], bool]]:
    """The instant before each dump, and its end, with each peer's count of routes. Last first."""
    edges, dumped = [], frame.filter(pl.col("kind") == DUMPED).select("time", "peer")
    for start, end in dumps:
        times = dumped["time"]
        own = dumped[times.search_sorted(start) : times.search_sorted(end, side="right")]
        sizes = dict(own.group_by("peer").len().sort("peer").rows())
        edges += [(math.nextafter(start, -math.inf), sizes, False), (end, sizes, True)]
    return edges[::-1]
