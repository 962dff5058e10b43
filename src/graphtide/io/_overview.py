"""What was read: the first thing to check about a network."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np
import polars as pl

from graphtide.io.wording import bare
from graphtide.network import Moment, Network, forever
from graphtide.network.modes import plural
from graphtide.network.snapshots import grid_clock
from graphtide.results import Chart, Description, Result, TextTable, alt, caption, charts

_BINS = 60


@dataclass(frozen=True)
class Activity:
    time: Moment
    """Where the period begins. It lasts until the next one does."""
    events: int


@dataclass(frozen=True, kw_only=True)
class Info(Result):
    """The size and span of a network, and the account of its reading."""

    kind = "info"
    page_title = "How the network was read"
    _paths = ("name",)
    name: str | None
    """The file's, without its folder."""
    nodes: int
    events: int
    """Rows read, with any that only removed a link, named a node or had a stray time. A row
    that lists several nodes counts once for each."""
    links: int
    """Distinct pairs, without self-loops."""
    self_loops: int
    repeats: int
    directed: bool
    weighted: bool
    has_ends: bool
    start: Moment | None
    end: Moment | None
    """The last time at which an event begins or ends."""
    distinct_times: int
    time_kind: str
    """step, number, date or datetime."""
    attributes: tuple[str, ...]
    columns: dict[str, str]
    notes: tuple[str, ...]
    activity: tuple[Activity, ...]
    stray_rows: int = 0
    """Rows set aside for times far outside all the others. Only ``events`` counts them."""
    zero_rows: int = 0
    """Rows set aside for a weight of 0, which is no link. Only ``events`` counts them."""
    two_mode: bool = False
    sides: dict[str, int] = field(default_factory=dict)
    """With two modes, the name of each side and its count of nodes."""

    def _describe(self) -> Description:
        traits = ["directed" if self.directed else "undirected"]
        traits += ["two-mode"] * self.two_mode
        traits += ["weighted"] * self.weighted + ["with ends"] * self.has_ends
        counts = {
            "nodes": self.nodes,
            **{f"  {plural(name)}": count for name, count in self.sides.items()},
            "events": self.events,
            "links": self.links,
            "repeats": self.repeats,
            "self-loops": self.self_loops,
            "distinct times": self.distinct_times,
        }
        rows = [(label, f"{count:,}") for label, count in counts.items()]
        if self.start is not None:
            unit = "step " if self.time_kind == "step" else ""
            rows += [("start", f"{unit}{self.start}"), ("end", f"{unit}{self.end}")]
        if self.stray_rows:
            rows.append(("stray rows set aside", f"{self.stray_rows:,}"))
        if self.zero_rows:
            rows.append(("rows of weight 0 set aside", f"{self.zero_rows:,}"))
        if self.attributes:
            rows.append(("attributes", ", ".join(self.attributes)))
        yield caption(f"{self.name or 'Network'}: {', '.join(traits)}")
        yield TextTable((), rows, left=2)

    def to_frame(self) -> pl.DataFrame:
        """The count of events in each period."""
        return pl.DataFrame(self.activity, ["time", "events"])

    def plot(self) -> Chart:
        if self.time_kind in ("date", "datetime"):
            span = charts.calendar_title(str(at.time) for at in self.activity)
            across = alt.X("time:T", title=span or "time", scale=alt.Scale(type="utc"))
        else:
            title = "step" if self.time_kind == "step" else "time"
            across = alt.X("time:Q", title=title, scale={"zero": False}, axis={"format": "~f"})
        data = ({"time": _in_utc(at.time), "events": at.events} for at in self.activity)
        chart = charts.chart_of(data, title="Events over time", width=520, height=220)
        line = chart.mark_line(interpolate="step-after", point=True, color=charts.MODELLED)
        return charts.styled(line.encode(across, alt.Y("events:Q", title="events in the period")))


def _in_utc(moment: Moment) -> Moment:
    """The time on the wall as if in UTC. A browser would move any other to its own zone."""
    if not (isinstance(moment, str) and "T" in moment):
        return moment
    return datetime.fromisoformat(moment).replace(tzinfo=UTC).isoformat()


def info(net: Network) -> Info:
    """Count a network's nodes, events and links, and say how it was read.

    Args:
        net: The network.

    Examples:
        >>> import graphtide as gt
        >>> found = gt.io.info(gt.read("examples/history.csv"))
        >>> found.nodes, found.events, found.start
        (320, 517, '2018-01-01')
    """
    links, origin = net.links(), net.origin
    changes = np.count_nonzero(net.time[1:] != net.time[:-1])
    return Info(
        name=bare(origin.name) if origin else None,
        nodes=net.node_count,
        events=origin.rows + origin.added_events if origin else net.event_count,
        links=len(links.source),
        self_loops=links.self_loops,
        repeats=links.repeats,
        directed=net.directed,
        weighted=net.weight is not None,
        has_ends=net.end is not None,
        start=net.start,
        end=_last_moment(net),
        distinct_times=int(changes) + bool(net.event_count),
        time_kind=net.clock.kind,
        attributes=() if net.attributes is None else tuple(net.attributes.columns),
        columns=dict(origin.columns) if origin else {},
        notes=origin.notes if origin else (),
        activity=_activity(net),
        stray_rows=origin.stray_rows if origin else 0,
        zero_rows=origin.zero_rows if origin else 0,
        two_mode=net.two_mode,
        sides=dict(zip(net.modes.names, net.modes.counts, strict=True)) if net.modes else {},
    )


def _last_moment(net: Network) -> Moment | None:
    if net.end is None or not net.event_count:
        return net.last
    is_closed = net.end != forever(net.end.dtype)
    return net.clock.show(net.end.max(where=is_closed, initial=net.time[-1]))


def _activity(net: Network) -> tuple[Activity, ...]:
    """Periods of equal length: whole days or seconds for dates, whole numbers for whole times."""
    if not net.event_count:
        return ()
    first, last = net.time[0].item(), net.time[-1].item()
    if isinstance(first, float):
        starts = np.unique(np.linspace(first, last, _BINS, endpoint=False))
    else:
        clock = net.clock
        unit = int(clock.duration("1d")) if clock.kind == "date" else clock.per_length
        if clock.zone and clock.is_calendar and last - first > clock.duration(f"{_BINS // 2}d"):
            unit = int(clock.duration("1d"))
            first = min(clock.from_wall(clock.to_wall(first) // unit * unit), first)
        step = unit * ((last - first) // (unit * _BINS) + 1)
        grid = grid_clock(clock, step)
        walls = range(grid.to_wall(first), grid.to_wall(last) + 1, step)
        starts = grid.from_wall(np.array(walls or [grid.to_wall(first)], dtype=np.int64))
    counts = np.diff(np.searchsorted(net.time, starts), append=net.event_count)
    return tuple(
        Activity(net.clock.show(start), int(count))
        for start, count in zip(starts, counts, strict=True)
    )
