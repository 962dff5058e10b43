"""The section on communities."""

import heapq
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from graphtide.core.errors import UnsuitableError
from graphtide.network import Network, Snapshots, snapshots
from graphtide.report._page import Block, Finding, Folded, Section
from graphtide.results import Figure, Text, TextTable
from graphtide.results.text import counted
from graphtide.temporal import Communities, communities
from graphtide.temporal.simple_graphs import LEAST_DEGREE, simple_graph

COMMUNITIES = ("communities", "Communities")
_SNAPSHOTS = 12
_MANY_EVENTS, _MOST_EVENTS = 100_000, 2_000_000
_LISTED = 30


def find_communities(net: Network, seed: int, executor: Executor | None) -> Communities:
    """In few snapshots, which are denser and so show more."""
    windows = snapshots(net, about=_SNAPSHOTS)
    events = [each.event_count for each in windows]
    if sum(events) > _MOST_EVENTS:
        raise UnsuitableError(
            f"the snapshots hold over {_MOST_EVENTS:,} events, which would slow this page",
            hint="Run graphtide communities.",
        )
    if len(events) > 2 and net.end is None and net.spells is None and events[-1] < events[-2] / 2:
        # By itself, a last period that was cut short would seem the death of its communities.
        stops = np.delete(windows.stops, -2)
        windows = replace(windows, starts=windows.starts[:-1], stops=stops)
    if sum(events) > _MANY_EVENTS:
        _check_dense_enough(windows)
    return communities(windows, rng=seed, executor=executor)


def _check_dense_enough(windows: Snapshots) -> None:
    """The page would show none of the groups, so a long search for them is spared."""
    graphs = (simple_graph(each, weighted=True) for each in windows)
    links, nodes = np.sum([(len(graph.source), len(graph.nodes)) for graph in graphs], axis=0)
    if 2 * links < LEAST_DEGREE * nodes:
        raise UnsuitableError(
            f"a snapshot has only {2 * links / nodes:.1f} links a node",
            hint="Run graphtide communities on longer snapshots.",
        )


def the_communities(found: Communities) -> Section:
    empty = sum(not each.links for each in found.snapshots)
    weighted = found.provenance.settings.get("weighted", True)
    blocks: list[Block] = [
        Text(
            "A community is a group with more links inside it than its degrees explain"
            + ", where each link counts by its weight or its repeats" * bool(weighted)
            + f". The history is cut into {counted(len(found.snapshots), 'snapshot')}"
            + (f", with no link in {empty:,} of them." if empty else ".")
        )
    ]
    if found.structure != "clear":
        advice = "For longer snapshots, run graphtide communities with --every or --cumulative."
        return Section(
            *COMMUNITIES, [*blocks, Text(found.verdict(), "caution"), Text(advice, "small")]
        )
    blocks += [
        Text(f"{found.verdict()} {found.tally()}"),
        Figure(lambda: [found.panel(620)], "The largest communities, and the nodes that move."),
    ]
    if found.events:
        rows = _largest_events(found)
        title = "The events" if len(rows) == len(found.events) else f"The {_LISTED} largest events"
        doubt = "Events are not tested against chance. Where groups are weak, some will be noise."
        blocks.append(Text(doubt, "small"))
        blocks.append(Folded(title, [TextTable(("Snapshot", "Event", "Nodes"), rows, left=2)]))
    return Section(*COMMUNITIES, blocks, [Finding("Communities.", found.verdict())])


def _largest_events(found: Communities) -> list[tuple[str, str, str]]:
    """In time order. A death is as large as the community last was."""
    size = {(s.time, c.id): len(c.members) for s in found.snapshots for c in s.communities}
    last, names = {name: count for (_, name), count in size.items()}, found.time_names()
    nodes = {
        each: sum(size[each.time, name] for name in each.after) or last[each.before[0]]
        for each in found.events
    }
    largest = heapq.nlargest(_LISTED, nodes, key=nodes.__getitem__)
    return [(names[e.time], e.describe(), f"{nodes[e]:,}") for e in found.events if e in largest]
