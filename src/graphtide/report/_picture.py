"""The picture of the network through time, and of a twin beside it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Times
from graphtide.core.errors import UnsuitableError
from graphtide.core.randomness import streams
from graphtide.events import LinkEnds
from graphtide.growth import GrowthFit, simulate
from graphtide.network import Moment, Network, forever, modes
from graphtide.numerics.adjacency import degrees
from graphtide.report._layout import COLOURED, MOST_NODES, Layout, layout_of
from graphtide.report._steps import Pairs, busy_moments, names_of, pairs_of
from graphtide.results import Result
from graphtide.results.text import counted, percent
from graphtide.temporal import Communities

MOST_LINKS = 400_000
"""Of a longer history, only the start is drawn."""
_MOST_LINES = 1500
_SIZE, _MARGIN = 600, 18
_COLOURS: dict[str | None, str] = {
    "clear": "Colours are communities.",
    "none": "Colours are the best grouping, but it is no clearer than chance.",
}


class Dot(NamedTuple):
    node: int
    x: int
    y: int
    colour: int
    side: int
    first: int
    """The step by which it has a link."""
    radii: list[float]
    """At each step. 0 where it has no partner."""


class Line(NamedTuple):
    one: Dot
    other: Dot
    first: int
    live: int
    """A bit for each step."""


@dataclass(frozen=True)
class Panel:
    title: str
    dots: list[Dot]
    lines: list[Line]
    counts: list[str]
    """The whole network's nodes and links at each step."""
    modularity: float


@dataclass(frozen=True)
class Picture:
    steps: list[str]
    panels: list[Panel]
    """The real network, and then any twin."""
    sides: list[str]
    shows_ended: bool
    """Whether links that have ended stay, as dashes."""
    caption: str
    method: str


class _Graph(NamedTuple):
    net: Network
    pairs: Pairs
    layout: Layout

    @classmethod
    def of(cls, net: Network, moments: Times, seed: int, *, apart: bool) -> "_Graph":
        pairs = pairs_of(net, moments)
        return cls(net, pairs, layout_of(pairs.one, pairs.other, streams(seed, 1)[0], apart=apart))

    def drawn_pairs(self) -> Pairs:
        is_drawn = np.zeros(self.net.node_count, np.bool_)
        is_drawn[self.layout.nodes] = True
        return self.pairs.select(is_drawn[self.pairs.one] & is_drawn[self.pairs.other])


def picture_for(
    net: Network,
    results: Mapping[str, Result],
    start: Moment | date | None,
    ends: bool | LinkEnds | None,
    seed: int,
) -> Picture | None:
    """With a twin, if the report could grow any."""
    law, groups, grow = results.get("growth"), results.get("communities"), None
    if isinstance(law, GrowthFit) and "twins" in results:
        grow = partial(_twin, replace(law, regimes=(), latest=None), start, ends, seed)
    verdict = groups.structure if isinstance(groups, Communities) else None
    return picture_of(net, grow, seed, verdict)


def _twin(
    law: GrowthFit,
    start: Moment | date | None,
    ends: bool | LinkEnds | None,
    seed: int,
    net: Network,
) -> Network:
    if start is not None and net.clock.parse(start) >= net.time[-1]:
        raise UnsuitableError("all the links that are drawn are in the starting graph")
    return simulate(law, like=net, start=start, ends=ends, rng=seed)


def picture_of(
    net: Network, grow_twin: Callable[[Network], Network] | None, seed: int, verdict: str | None
) -> Picture | None:
    """None if there is no link. ``verdict`` says whether communities stand out from chance."""
    links, notes = net.links(), []
    if not len(links.time):
        return None
    if is_cut := len(links.time) > MOST_LINKS:
        whole, net = len(links.time), _start_of(net)
        notes.append(f"Only the first {len(net.links().time):,} of {whole:,} links are used.")
    moments = busy_moments(net)
    # Islands would suggest communities where the test found none.
    graph_of = partial(_Graph.of, moments=moments, seed=seed, apart=verdict == "clear")
    graphs = [graph_of(net)]
    try:
        graphs += [graph_of(grow_twin(net))] if grow_twin else []
    except UnsuitableError:
        notes.append("No twin could be grown.")
    real, twin = graphs[0], graphs[-1]
    shows_ended = net.end is not None and (twin is real or twin.net.end is None)
    share = min(_MOST_LINES / max(1, *(len(each.drawn_pairs().one) for each in graphs)), 1)
    top = max(np.bincount(np.append(each.pairs.one, each.pairs.other)).max() for each in graphs)
    panels = [
        _panel(title, graph, len(moments), share, int(top), seed, live=not shows_ended)
        for title, graph in zip(("Real", "Twin"), graphs, strict=False)
    ]

    drawn = len(real.layout.nodes)
    linked = int(np.count_nonzero(degrees(real.pairs.one, real.pairs.other, net.node_count)))
    if drawn < linked:
        notes.append(f"A sample of {drawn:,} of {'their' if is_cut else 'the'} {linked:,} nodes.")
    notes.append(_COLOURS.get(verdict, "Colours are the best grouping, which may be chance."))
    if net.end is not None:
        notes.append(f"Links that have ended are {'dashed' if shows_ended else 'not drawn'}.")
    if twin is not real:
        notes.append("The twin has the same nodes and times, but the law chose its links.")
        notes += ["Its links never end."] * shows_ended
    sides = [modes.plural(name) for name in net.modes.names] if net.modes else []
    method = _method(panels, share, is_sampled=drawn < linked)
    return Picture(names_of(moments, net), panels, sides, shows_ended, " ".join(notes), method)


def _start_of(net: Network) -> Network:
    """Cut by rows, since one time may hold all the links. What ends later has not yet ended."""
    before = int(np.searchsorted(net.time, net.links().time[MOST_LINKS]))
    events = net.events.select(slice(max(before, MOST_LINKS)))
    if (end := events.end) is not None:
        events = events._replace(end=np.where(end > events.time[-1], forever(end.dtype), end))
    return replace(net, **events._asdict(), origin=None)


def _panel(
    title: str, graph: _Graph, steps: int, share: float, top: int, seed: int, *, live: bool
) -> Panel:
    net, pairs, layout = graph
    degree = pairs.degrees(layout.nodes, net.node_count, steps, live=live)
    arrival = np.full(net.node_count, steps)
    np.minimum.at(arrival, np.append(pairs.one, pairs.other), np.tile(pairs.first, 2))
    least = 3.4 * (MOST_NODES / len(layout.nodes)) ** 0.3
    radii = np.where(degree > 0, np.minimum(least, 8) + 10 * np.sqrt(degree / max(top, 20)), 0)
    x, y = np.round(_MARGIN + layout.place * (_SIZE - 2 * _MARGIN)).astype(int).T
    side = net.modes.side[layout.nodes] if net.modes else 0 * x
    columns = layout.nodes, x, y, layout.colour, side, arrival[layout.nodes], radii.round(1)
    dots = {row[0]: Dot(*row) for row in zip(*(each.tolist() for each in columns), strict=True)}

    drawn = graph.drawn_pairs()
    lots = streams(seed, 1)[0].permutation(len(drawn.one))
    drawn = drawn.select(lots < math.ceil(share * len(lots)))
    lines = [
        Line(dots[one], dots[other], first, bits)
        for one, other, first, bits in zip(*(each.tolist() for each in drawn), strict=True)
    ]
    counts = []
    for step in range(steps):
        nodes = counted(int(np.count_nonzero(arrival <= step)), "node")
        noun = "pair" if net.directed else "link"
        noun = f"{'linked ' * net.directed}{noun}" if net.end is None else f"live {noun}"
        counts.append(f"{nodes}, {counted(int((pairs.live >> step & 1).sum()), noun)}")
    # The large go under the small.
    by_size = sorted(dots.values(), key=lambda dot: -max(dot.radii))
    return Panel(title, by_size, lines, counts, layout.modularity)


def _method(panels: list[Panel], share: float, *, is_sampled: bool) -> str:
    scores = " and ".join(f"{each.modularity:.2f}" for each in panels)
    sentences = [
        "Both networks are drawn by the same method, each from its own links." * (len(panels) > 1),
        "Communities are found among all the links that ever appear, without their direction or "
        f"repeats, and so differ from those of single snapshots. Their modularity is {scores}. The "
        f"{COLOURED} largest have a colour each.",
        "In each of the largest, a random walk from its best-linked node picks a share of about "
        f"{MOST_NODES} nodes, so the sample leans to the well linked." * is_sampled,
        f"A random {percent(share)} of the links among these nodes are drawn." * (share < 1),
        "Linked nodes, and those of one community, are placed close together. A larger mark has "
        "more partners in the whole network at that time.",
    ]
    return " ".join(filter(None, sentences))
