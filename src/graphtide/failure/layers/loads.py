"""The load on each link under ECMP: with nothing down, and under every single failure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphtide.core import progress
from graphtide.core.arrays import Floats, Ints
from graphtide.failure.layers._forwarding import ROUNDING
from graphtide.failure.layers.system import System
from graphtide.results import TextTable, text

_SHOWN = 5
_AT_ONCE = 64


@dataclass(frozen=True)
class ArcLoad:
    """One direction of a link. A load is traffic over capacity, and None without a capacity."""

    link: int
    """The link's row, from 0, which tells parallel links apart."""
    source: str
    target: str
    igp_weight: float
    capacity: float | None
    traffic: float
    load: float | None
    worst_traffic: float
    """The most, with any one link down or none."""
    worst_load: float | None
    worst_failure: str | None
    """The link whose failure brings that about. None if no failure adds traffic."""

    @property
    def name(self) -> str:
        return f"{self.source} > {self.target}"


@dataclass(frozen=True)
class SingleFailure:
    """What follows when one link is down, and nothing else."""

    link: int
    name: str
    peak_load: float | None
    busiest_arc: str | None
    loss: float
    """The share of all traffic that is cut off or dropped."""


class Loads(NamedTuple):
    arcs: tuple[ArcLoad, ...] = ()
    """The highest worst load first."""
    failures: tuple[SingleFailure, ...] = ()
    """The highest peak load first."""


def loads_of(system: System) -> Loads:
    """Fail each link in turn. Nothing, unless ECMP has demands or capacities to work with."""
    net = system.topology
    if not (system.follows_ecmp and net.link_count):
        return Loads()
    usable, total = system.usable(system.intact), system.flows.volume.sum()
    room = np.full(2 * net.link_count, np.inf) if net.capacity is None else net.capacity.ravel()
    (traffic,), (lost,) = system.router.route(usable)
    worst, cause = traffic.copy(), np.full(len(room), -1)
    # The failure of a link that carries nothing changes nothing.
    busiest, peak = (np.repeat(each, net.link_count) for each in _peaks(traffic[None], room))
    loss, carrying = np.full(net.link_count, lost), traffic.reshape(-1, 2).any(axis=1)
    # By name, so that the order of the rows settles no tie.
    tried = np.array(sorted(np.flatnonzero(carrying).tolist(), key=net.link_name), np.int64)
    firsts = range(0, len(tried), _AT_ONCE)
    with progress.task("Failing each link", len(firsts)) as advance:
        for first in firsts:
            down = tried[first : first + _AT_ONCE]
            after, loss[down] = system.router.route(
                usable & (np.arange(net.link_count) != down[:, None])
            )
            busiest[down], peak[down] = _peaks(after, room)
            for link, offered in zip(down, after, strict=True):
                is_worse = offered > worst * ROUNDING
                worst[is_worse], cause[is_worse] = offered[is_worse], link
            advance()

    weight = np.ones(len(room)) if net.igp_weight is None else net.igp_weight.ravel()
    tail, head = net.arcs
    load, worst_load = (load_ratio(each, room).tolist() for each in (traffic, worst))
    is_known = np.isfinite(room)
    arcs = [
        ArcLoad(
            link=arc // 2,
            source=net.labels[tail[arc]],
            target=net.labels[head[arc]],
            igp_weight=float(weight[arc]),
            capacity=float(room[arc]) if is_known[arc] else None,
            traffic=float(traffic[arc]),
            load=load[arc] if is_known[arc] else None,
            worst_traffic=float(worst[arc]),
            worst_load=worst_load[arc] if is_known[arc] else None,
            worst_failure=net.link_name(cause[arc]) if cause[arc] >= 0 else None,
        )
        for arc in range(len(room))
    ]
    present = np.flatnonzero(usable[0]).tolist()
    failures = [
        SingleFailure(
            link=link,
            name=net.link_name(link),
            peak_load=float(peak[link]) if is_known.any() else None,
            busiest_arc=arcs[busiest[link]].name if peak[link] else None,
            loss=min(float(loss[link] / total), 1.0),
        )
        for link in present
    ]
    arcs = [arc for arc in arcs if usable[0, arc.link]]
    arcs.sort(key=lambda a: (-_rounded(a.worst_load), -_rounded(a.worst_traffic), a.name))
    failures.sort(key=lambda each: (-_rounded(each.peak_load), -_rounded(each.loss), each.name))
    return Loads(tuple(arcs), tuple(failures))


def load_ratio(traffic: Floats, capacity: Floats) -> Floats:
    """An idle arc has no load, even if it has no capacity."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(traffic > 0, traffic / capacity, 0.0)


def _peaks(traffic: Floats, capacity: Floats) -> tuple[Ints, Floats]:
    load = load_ratio(traffic, capacity)
    return load.argmax(axis=1), load.max(axis=1)


def _rounded(value: float | None) -> float:
    """So that the order of sums settles no tie."""
    return float(f"{value or 0:.9g}")


def describe_loads(
    arcs: Sequence[ArcLoad], failures: Sequence[SingleFailure]
) -> Iterator[str | TextTable]:
    if failures[0].peak_load is None:
        yield "No link has a capacity, so none is overloaded."
        rows = [
            (a.name, text.number(a.traffic), text.number(a.worst_traffic), a.worst_failure or "")
            for a in arcs[:_SHOWN]
        ]
        yield TextTable(("Arc", "Traffic", "At worst", "When down"), rows, also_left=(3,))
        return
    busiest, worst = max(arcs, key=lambda arc: arc.load or 0), failures[0]
    yield f"Peak load with nothing down: {_percent(busiest.load)}, on {busiest.name}."
    if worst.busiest_arc:
        yield (
            f"Peak load with one link down: {_percent(worst.peak_load)}, on {worst.busiest_arc} "
            f"when {worst.name} fails."
        )
    overloading = sum((each.peak_load or 0) > ROUNDING for each in failures)
    yield (
        f"Single failures that leave an arc overloaded: {overloading:,} of {len(failures):,}. "
        f"Those that lose traffic: {sum(each.loss > 0 for each in failures):,}."
    )
    if unknown := len({arc.link for arc in arcs if arc.capacity is None}):
        yield f"Links of unknown capacity, which are never overloaded: {unknown:,}."
    rows = [
        (each.name, _percent(each.peak_load), each.busiest_arc or "", text.number(each.loss))
        for each in failures[:_SHOWN]
    ]
    yield TextTable(("Link down", "Peak load", "On", "Share lost"), rows, also_left=(2,))
    rows = [
        (arc.name, _percent(arc.load), _percent(arc.worst_load), arc.worst_failure or "")
        for arc in arcs[:_SHOWN]
    ]
    yield TextTable(("Arc", "Load", "At worst", "When down"), rows, also_left=(3,))


def _percent(load: float | None) -> str:
    if load == np.inf:
        return "no capacity"
    return "n/a" if load is None else f"{text.number(100 * load)}%"
