"""Pictures of floods, deliveries and outbreaks."""

import math
from typing import Any

import altair as alt
import numpy as np

from graphtide.results import charts
from graphtide.temporal.lengths import elapsed_axis
from graphtide.temporal.spreading.floods import Flooding
from graphtide.temporal.spreading.infections import Spread
from graphtide.temporal.spreading.protocols import Routing

_SIZE = {"width": 300, "height": 220}
_SINCE = "Time since the start"


def _share(field: str, title: str) -> alt.Y:
    return alt.Y(f"{field}:Q", title=title).scale(domain=[0, 1]).axis(format="%", tickCount=5)


def _time(title: str) -> alt.X:
    return alt.X("time:Q", title=title).scale(nice=False).axis(tickCount=6)


def flood_course(result: Flooding) -> charts.Chart:
    counts = np.array([level.informed for level in result.levels]) / result.nodes
    times = np.array([(level.fast, level.median, level.slow) for level in result.levels]).T
    steps = np.unique(times[np.isfinite(times)])
    steps = np.append(steps, 1.03 * steps[-1] or 1)
    title, size = elapsed_axis(result.clock, steps[-1], _SINCE)
    high, median, low = (
        counts[row.searchsorted(steps, side="right") - 1].tolist() for row in times
    )
    base = alt.Chart(
        charts.rows(
            {"time": time / size, "low": low[i], "median": median[i], "high": high[i]}
            for i, time in enumerate(steps.tolist())
        )
    ).encode(_time(title))
    band = base.mark_area(opacity=0.2, color=charts.MODELLED, interpolate="step-after")
    line = base.mark_line(color=charts.MODELLED, interpolate="step-after")
    layers = alt.layer(
        band.encode(_share("low", "Nodes informed"), y2="high:Q"),
        line.encode(_share("median", "Nodes informed")),
    )
    heading = charts.heading("Flooding", "The median source, and the middle 90% of sources.", 70)
    return charts.styled(layers.properties(width=440, height=220, title=heading))


def deliveries(result: Routing) -> charts.Chart:
    delays = {each.protocol: np.sort(each.delays) for each in result.protocols}
    longest = max(float(row[row < math.inf].max(initial=0)) for row in delays.values()) or 1
    title, size = elapsed_axis(result.clock, longest, "Delay")
    grid = np.linspace(0, longest, 200)
    curves = (
        {"protocol": name, "time": time / size, "share": count / len(row)}
        for name, row in delays.items()
        for time, count in zip(grid.tolist(), row.searchsorted(grid, "right").tolist(), strict=True)
    )
    colour = alt.Color("protocol:N", title=None).scale(domain=list(delays))
    speed = alt.Chart(charts.rows(curves)).mark_line(interpolate="step-after")
    costs = ({"protocol": each.protocol, "sent": each.mean_sent} for each in result.protocols)
    cost = alt.Chart(charts.rows(costs)).encode(
        alt.X("protocol:N", title=None, sort=list(delays)).axis(labelAngle=0),
        alt.Y("sent:Q", title="Transmissions"),
    )
    labels = cost.mark_text(dy=-7).encode(text=alt.Text("sent:Q", format=",.1f"))
    return charts.grid(
        [
            speed.encode(_time(title), _share("share", "Messages delivered"), colour).properties(
                **_SIZE, title=charts.heading("Delivery", "The share that arrives within a delay.")
            ),
            alt.layer(cost.mark_bar().encode(colour.legend(None)), labels).properties(
                **_SIZE, title=charts.heading("Cost", "The mean for a message, until delivery.")
            ),
        ]
    )


def outbreaks(result: Spread) -> charts.Chart:
    title, size = elapsed_axis(result.clock, result.course[-1].elapsed, _SINCE)
    states = {"infected": "Ever infected"}
    if result.model == "SIR":
        states["infectious"] = "Infectious"
    stages = (
        {"time": stage.elapsed / size, "state": name}
        | {f"count{end}": getattr(stage, key + end) for end in ("", "_low", "_high")}
        for key, name in states.items()
        for stage in result.course
    )
    colour = alt.Color("state:N", title=None).legend(symbolOpacity=1)
    base = alt.Chart(charts.rows(stages)).encode(_time(title), colour)
    course: Any = alt.layer(
        base.mark_area(opacity=0.18).encode(alt.Y("count_low:Q", title="Nodes"), y2="count_high:Q"),
        base.mark_line().encode(alt.Y("count:Q", title="Nodes")),
    )
    width = math.ceil(max(result.sizes) / 40)
    counts = np.bincount((np.array(result.sizes) - 1) // width).tolist()
    bins = (
        {"size": i * width + 0.5, "to": (i + 1) * width + 0.5, "runs": count}
        for i, count in enumerate(counts)
    )
    sizes = alt.Chart(charts.rows(bins)).mark_rect(color=charts.MODELLED)
    sizes = sizes.encode(
        alt.X("size:Q", title="Nodes ever infected").axis(tickCount=6, tickMinStep=1),
        alt.Y("runs:Q", title="Runs"),
        x2="to:Q",
        y2=alt.datum(0),
    )
    headings = (
        charts.heading(f"{result.model} spreading", "The mean, and the middle 90% of the runs."),
        charts.heading("Outbreak sizes", "The nodes that each run infects."),
    )
    panels = zip((course, sizes), headings, strict=True)
    return charts.grid([panel.properties(**_SIZE, title=heading) for panel, heading in panels])
