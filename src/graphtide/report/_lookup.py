"""What the page holds on single nodes: each one's history, and its likeliest next partners."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from graphtide.core.arrays import Bools, Ints
from graphtide.events import EventFit
from graphtide.events.prediction import next_targets
from graphtide.events.removals.turnover import has_turnover
from graphtide.growth import Forecast, GrowthFit
from graphtide.growth.forecasting import NextPartners
from graphtide.network import Network, modes
from graphtide.report._picture import Picture
from graphtide.report._steps import even_moments, names_of, pairs_of
from graphtide.results import Result
from graphtide.results.text import counted

MOST_HELD = 3000
_MOST_EVENTS = 2_000_000
"""In all the histories that are held, though never fewer than ``_LEADING`` of them."""
_LEADING, _LISTED = 20, 5
_NAME_ENDS = 100
"""A long name keeps so many characters at each end, since addresses often differ only late."""
# Counts of steps, as a limit in seconds would let the same seed give another page.
_LAW_WORK, _EVENT_WORK = 200_000_000, 50_000_000


@dataclass(frozen=True)
class Lookup:
    scope: str
    """Which nodes it holds, in words."""
    data: dict[str, Any]
    """For ``lookup.js``. Nodes are the network's indices, and times are places in ``times``."""


def lookup_for(
    net: Network, results: Mapping[str, Result], picture: Picture | None, executor: Executor | None
) -> Lookup | None:
    """The event model has a say where most events are repeats, which a growth law leaves out.

    Where links last, it would list those that are still live.
    """
    if picture is None:
        return None
    law, events, ahead = (results.get(name) for name in ("growth", "events", "forecast"))
    wanted = [dot.node for dot in picture.panels[0].dots]
    if isinstance(ahead, Forecast):
        wanted = [*(net.index_of(hub.node) for hub in ahead.hubs), *wanted]
    law = law if isinstance(law, GrowthFit) and ahead else None
    is_repetitive = 2 * net.links().repeats > net.event_count and not has_turnover(net)
    events = events if isinstance(events, EventFit) and events.roles and is_repetitive else None
    return lookup_of(net, wanted, law, events, executor)


def lookup_of(
    net: Network,
    wanted: list[int],
    law: GrowthFit | None,
    events: EventFit | None,
    executor: Executor | None,
) -> Lookup:
    """Of the ``wanted`` nodes and the best-linked. The event model has the first say."""
    links = net.links()
    degree = np.bincount(np.append(links.source, links.target), minlength=net.node_count)
    ranked = np.argsort(-degree, kind="stable")[: np.count_nonzero(degree)]
    order = [*ranked[:_LEADING].tolist(), *wanted, *ranked[:MOST_HELD].tolist()]
    held = np.array([*dict.fromkeys(order)])[:MOST_HELD]
    load = np.bincount(np.append(net.source, net.target))[held].cumsum()
    held = held[: max(int(np.searchsorted(load, _MOST_EVENTS)), _LEADING)]
    is_held = np.zeros(net.node_count, np.bool_)
    is_held[held] = True
    rows = (is_held[net.source] | is_held[net.target]) & (net.source != net.target)

    nodes, times = _histories(net, is_held, rows)
    moments = even_moments(net)
    pairs = pairs_of(net, moments, rows)
    kinds = {"partners": False} | ({} if net.end is None else {"live": True})
    for key, live in kinds.items():
        courses = pairs.degrees(held, net.node_count, len(moments), live=live).tolist()
        for node, course in zip(held.tolist(), courses, strict=True):
            nodes[node][key] = course
    if net.modes:
        for node, each in nodes.items():
            each["side"] = int(net.modes.side[node])
    _add_forecasts(nodes, net, held, law, events, executor)

    lists = ("first", "latest", "most", "nextEvent", "nextLink")
    met = (row[0] for each in nodes.values() for key in lists for row in each.get(key, ()))
    named = sorted({*nodes, *met})
    labels = map(_shortened, net.labels.gather(named))
    data = {
        "names": dict(zip(named, labels, strict=True)),
        "nameEnds": _NAME_ENDS,
        "nodes": [{"id": node} | nodes[node] for node in held.tolist()],
        "times": times,
        "steps": names_of(moments, net),
        "sides": [modes.singular(name) for name in net.modes.names] if net.modes else [],
        "directed": net.directed and not net.two_mode,
    }
    foreseen = sum(bool({"nextEvent", "nextLink"} & each.keys()) for each in nodes.values())
    return Lookup(_scope(len(held), len(ranked), foreseen, law), data)


def _shortened(name: str) -> str:
    return f"{name[:_NAME_ENDS]}…{name[-_NAME_ENDS:]}" if len(name) > 2 * _NAME_ENDS else name


def _histories(
    net: Network, is_held: Bools, rows: Bools
) -> tuple[dict[int, dict[str, Any]], list[str]]:
    """Each held node's record, and the names of the times in them."""
    source, target, time = net.source[rows], net.target[rows], net.time[rows]
    ends = {"node": np.append(source, target), "other": np.append(target, source)}
    met = (
        pl.DataFrame(ends | {"time": np.tile(time, 2)})
        .filter(is_held[ends["node"]])
        .group_by("node", "other")
        .agg(since=pl.min("time"), last=pl.max("time"), count=pl.len().cast(pl.Int64))
        .sort("node", "since", "other")
    )
    node, other, since, last, count = (column.to_numpy() for column in met)
    starts = np.flatnonzero(np.append(True, node[1:] != node[:-1]))
    stops = np.append(starts[1:], len(node))
    lasts = np.maximum.reduceat(last, starts)
    place = np.arange(len(node)) - starts.repeat(stops - starts)
    is_listed = (place < _LISTED) | ((stops - starts).repeat(stops - starts) - place <= _LISTED)
    times = np.union1d(since[is_listed], lasts)
    since, lasts = np.searchsorted(times, since), np.searchsorted(times, lasts)

    def listing(rows: Ints, values: Ints) -> list[list[int]]:
        return np.column_stack([other[rows], values[rows]]).tolist()

    nodes = {}
    for start, stop, final in zip(starts, stops, lasts.tolist(), strict=True):
        own = np.arange(start, stop)
        most = own[np.argsort(-count[own], kind="stable")[:_LISTED]]
        nodes[int(node[start])] = {
            "events": int(count[own].sum()),
            "last": final,
            "first": listing(own[:_LISTED], since),
            "latest": listing(own[_LISTED:][::-1][:_LISTED], since),
            "most": listing(most[count[most] > 1], count),
        }
    return nodes, names_of(times, net)


def _add_forecasts(
    nodes: dict[int, dict[str, Any]],
    net: Network,
    held: Ints,
    law: GrowthFit | None,
    events: EventFit | None,
    executor: Executor | None,
) -> None:
    def rounded(chance: float) -> float:
        return float(f"{chance:.2g}")

    by_events = next_targets(net, events, held, _LISTED, _EVENT_WORK, executor) if events else {}
    for node, targets in by_events.items():
        nodes[node]["nextEvent"] = [(other, rounded(chance)) for other, chance in targets]
    rest = [node for node in held.tolist() if node not in by_events]
    if law is None or not rest:
        return
    partners = NextPartners(net, law)
    if law.account.newcomer_links:
        for node, chance in zip(rest, partners.first_choices(np.array(rest)), strict=True):
            nodes[node] |= {"picked": rounded(chance)} if chance else {}
    for node in rest[: _LAW_WORK // partners.cost] if law.account.internal_links else ():
        found = partners.among_old(node, _LISTED)
        nodes[node]["nextLink"] = [(other, rounded(chance)) for other, chance in found]


def _scope(held: int, linked: int, foreseen: int, law: GrowthFit | None) -> str:
    text = f"This page holds all {counted(held, 'node')} that have a link."
    if held < linked:
        text = (
            f"This page holds {held:,} of the {linked:,} nodes: the best-linked, and others "
            "from the picture."
        )
    if not foreseen and law and not law.account.internal_links:
        text += " Old nodes never link here, so it gives their chance with the next newcomer."
    elif not foreseen:
        text += " It has no forecast of their next partners."
    elif foreseen < held:
        text += f" It lists the likeliest next partners of {foreseen:,} of them."
    return text
