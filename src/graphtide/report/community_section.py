"""The section on communities."""

from concurrent.futures import Executor

from graphtide.core.errors import UnsuitableError
from graphtide.network import Network, snapshots
from graphtide.report.page import Block, Charts, Finding, Folded, Section
from graphtide.results.blocks import Table, Text
from graphtide.results.text import counted
from graphtide.temporal import Communities, communities
from graphtide.temporal.community.alluvial import alluvial

HEADING = ("communities", "Communities")
_SNAPSHOTS = 12
_MOST_EVENTS = 2_000_000
_LISTED = 30


def analyse(net: Network, seed: int, executor: Executor | None) -> Communities:
    """In few snapshots, which are denser and so show more."""
    windows = snapshots(net, about=_SNAPSHOTS)
    if sum(each.event_count for each in windows) > _MOST_EVENTS:
        raise UnsuitableError(
            f"the snapshots hold over {_MOST_EVENTS:,} events, which would slow this page",
            mend="Run graphtide communities.",
        )
    return communities(windows, rng=seed, executor=executor)


def the_communities(found: Communities) -> Section:
    cut = f"The history is cut into {counted(len(found.snapshots), 'snapshot')}."
    blocks: list[Block] = [
        Text(f"A community is a group with more links inside it than its degrees explain. {cut}")
    ]
    if found.structure != "clear":
        advice = "For longer snapshots, run graphtide communities with --every or --cumulative."
        return Section(*HEADING, [*blocks, Text(found.verdict(), "caution"), Text(advice, "small")])
    blocks += [
        Text(f"{found.verdict()} {found.tally()}"),
        Charts.drawn(
            lambda: [alluvial(found, 620)], "The largest communities, and the nodes that move."
        ),
    ]
    if found.events:
        names = found.time_names()
        size = {(s.time, c.id): len(c.members) for s in found.snapshots for c in s.communities}
        last = {name: count for (_, name), count in size.items()}
        nodes = [
            sum(size[each.time, name] for name in each.after) or last[each.before[0]]
            for each in found.events
        ]
        largest = sorted(sorted(range(len(nodes)), key=lambda index: -nodes[index])[:_LISTED])
        rows = [
            (names[found.events[i].time], found.events[i].describe(), f"{nodes[i]:,}")
            for i in largest
        ]
        title = "The events" if len(rows) == len(nodes) else f"The {len(rows)} largest events"
        blocks.append(Folded(title, [Table(("Snapshot", "Event", "Nodes"), rows, left=2)]))
    return Section(*HEADING, blocks, [Finding("Communities.", found.verdict())])
