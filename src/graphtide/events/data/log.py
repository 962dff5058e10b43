"""A network's events as choices, and who could have been chosen at each."""

import hashlib
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from graphtide.core.arrays import Bools, Floats, Ints, Times
from graphtide.core.checks import check_choice
from graphtide.core.errors import UnsuitableError
from graphtide.events._kernels.risk_sets import Choices
from graphtide.events._kernels.state import Arcs, Presence
from graphtide.events.data._covariates import read_covariates
from graphtide.events.model.effect import Role, Rule, Setting
from graphtide.network import Network, forever
from graphtide.network.events import EventArrays

Pool = Literal["seen", "all"]


class Questions(NamedTuple):
    """Sources at times, in time order, and what each chose if that is known."""

    source: Ints
    target: Ints
    time: Times

    def select(self, rows: Any) -> "Questions":
        return Questions(*(each[rows] for each in self))


class EventLog:
    """``closed`` says for each side whether its candidates are listed, or are those seen so far."""

    def __init__(
        self,
        net: Network,
        *,
        self_loops: bool = False,
        closed: tuple[bool, bool] = (False, False),
        covariates: Any = None,
    ) -> None:
        net = net.with_roster() if any(closed) else net
        is_loop = net.source == net.target
        self.loops_set_aside = 0 if self_loops else int(is_loop.sum())
        events = net.events.select(~is_loop) if self.loops_set_aside else net.events
        if not len(events.time):
            raise UnsuitableError("there is no event between two nodes")
        # With two modes the first side acts, whether or not the file says so.
        self.directed = net.directed or net.two_mode
        self.net = replace(net, **_in_order(events, self.directed)._asdict())
        self.self_loops, self.closed, self.target_side = self_loops, closed, int(net.two_mode)
        self.side = (
            np.zeros(net.node_count, np.int8) if net.modes is None else net.modes.side.copy()
        )
        self.covariates: pl.DataFrame | None = (
            None if covariates is None else read_covariates(self.net, covariates, self.directed)
        )
        self.own_rules: dict[str, Rule] = {}

    def until(self, time: Any) -> "EventLog":
        """The same nodes and candidates, without the events after a stored time."""
        net = replace(self.net, **self.net.events.select(self.net.time <= time)._asdict())
        earlier = EventLog(net, self_loops=self.self_loops, closed=self.closed)
        earlier.covariates = self.covariates
        return earlier

    def digest(self) -> str:
        """Tells logs apart whatever their nodes' names, by how busy each event's ends are."""
        (source, target, time), nodes = self.events, self.net.node_count
        busy = np.bincount(source, minlength=nodes) + np.bincount(target, minlength=nodes)
        marks = busy[source] * (busy[target] + self.directed)
        by_time = np.add.reduceat(marks, np.flatnonzero(np.append(True, time[1:] != time[:-1])))
        listed = len(self._changes[0])
        return hashlib.sha256(np.append(by_time, listed).astype("<i8").tobytes()).hexdigest()[:16]

    def setting(self, role: Role) -> Setting:
        return Setting(self.net, role, self.directed, self.covariates, own_rules=self.own_rules)

    def has_newcomers(self, role: Role) -> bool:
        sides = {"source": [0], "target": [self.target_side], "pair": [0, self.target_side]}
        return not all(self.closed[side] for side in sides[role])

    @property
    def span(self) -> float:
        return float(self.net.time[-1]) - float(self.net.time[0])

    @property
    def events(self) -> Questions:
        return Questions(self.net.source, self.net.target, self.net.time)

    @cached_property
    def both_ways(self) -> Questions:
        """The events, with each undirected one also from its other end."""
        source, target, time = self.events
        if self.directed:
            return self.events
        is_kept = np.stack([np.ones(len(time), np.bool_), source != target], axis=1).ravel()
        ends = np.stack([source, target], axis=1)
        return Questions(ends.ravel(), ends[:, ::-1].ravel(), time.repeat(2)).select(is_kept)

    def observed(self, role: Role) -> Questions:
        return self.events if role == "pair" else self.both_ways

    @cached_property
    def arcs(self) -> Arcs:
        source, target, time = self.both_ways
        batch = np.cumsum(np.append(False, time[1:] != time[:-1]), dtype=np.int32)
        return Arcs(np.array(source), np.array(target), self._elapsed(time), batch)

    def _elapsed(self, time: Times) -> Floats:
        return (time - self.net.time[0]).astype(np.float64)

    @cached_property
    def _changes(self) -> tuple[Ints, Bools, Floats | Times]:
        """Who joins or leaves the listed candidates, and when."""
        is_listed, spells = np.array(self.closed)[self.side], self.net.spells
        if spells is None:
            nodes = np.flatnonzero(is_listed)
            return nodes, np.ones(len(nodes), np.bool_), np.full(len(nodes), -np.inf)
        node, time, end, _ = spells.select(is_listed[spells.node])
        # A spell of an instant includes that instant.
        after = np.nextafter(time, np.inf) if time.dtype.kind == "f" else time + 1
        ends = end != forever(end.dtype)
        times = np.append(time, np.maximum(end, after)[ends])
        joins = np.arange(len(times)) < len(time)
        order = np.lexsort((joins, times))
        return np.append(node, node[ends])[order], joins[order], times[order]

    @cached_property
    def presence(self) -> Presence:
        node, joins, _ = self._changes
        return Presence(self.side, ~np.array(self.closed), node.astype(np.int32), joins)

    def choices(self, questions: Questions, seeds: Ints) -> Choices:
        return Choices(
            questions.source.astype(np.int64),
            questions.target.astype(np.int64),
            self._elapsed(questions.time),
            np.searchsorted(self.both_ways.time, questions.time),
            np.searchsorted(self._changes[2], questions.time, side="right"),
            seeds,
        )


def closed_sides(net: Network, candidates: Pool | None) -> tuple[bool, bool]:
    """By default, the sides that a table of nodes or of spells lists."""
    if candidates is not None:
        check_choice("candidates", candidates, ("seen", "all"))
        return candidates == "all", candidates == "all"
    listed = (0, 1) if net.spells is not None else net.roster.sides if net.roster else ()
    return 0 in listed, int(net.two_mode) in listed


def _in_order(events: EventArrays, directed: bool) -> EventArrays:
    """Ties in an order of their own, so that the order of the rows changes no random draw."""
    source, target, time = events[:3]
    if not directed:
        source, target = np.minimum(source, target), np.maximum(source, target)
    events = EventArrays(source, target, time, None, None)
    has_ties = (time[1:] == time[:-1]).any()
    return events.select(np.lexsort((target, source, time))) if has_ties else events
