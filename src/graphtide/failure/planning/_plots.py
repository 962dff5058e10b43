"""Maps, rankings and the layered graph."""

from collections.abc import Sequence

import numpy as np

from graphtide.failure.layers.maps import GREY, MapSegment, map_panel
from graphtide.failure.layers.system import System
from graphtide.results import Chart, alt, charts

SHOWN = 12
_LAYERS = ("Failure events", "Links and nodes", "Flows")


def ranking(
    title: str,
    measure: str,
    bars: Sequence[tuple[str, float]],
    drawn: Sequence[MapSegment],
    key: str | tuple[str, str],
) -> Chart:
    """The largest values as bars, beside a map if there is one.

    ``key`` names the map's scale, or else its two kinds of part, of value 0 and 1.
    """
    data = [{"name": f"{i}. {name}", "value": v} for i, (name, v) in enumerate(bars[:SHOWN], 1)]
    x = alt.X("value:Q", title=measure).axis(format=".2~g", tickCount=4)
    chart = charts.chart_of(data, title=charts.heading(title, "") if drawn else title, width=260)
    panels = [chart.mark_bar(color=charts.MODELLED).encode(x, charts.name_axis("name"))]
    if drawn:
        shades = [GREY, charts.ALERT]
        if isinstance(key, str):
            top = max(each.value for each in drawn) or 1
            scale = alt.Scale(range=shades, domain=[0, top], interpolate="rgb")
            colour = alt.Color("shade:Q", title=key, scale=scale).legend(format=".2~g")
            panels.append(map_panel(drawn, float, colour, "Where", ""))
        else:
            colour = charts.colour_key("shade", dict(zip(key, shades, strict=True)))
            panels.append(map_panel(drawn, lambda value: key[bool(value)], colour, "Where", ""))
    return charts.grid(panels)


def layered_graph(system: System) -> Chart:
    """Draw the events, the parts that they take down, and the flows whose paths use those.

    It shows the likeliest events, and the flows that put most traffic through what they hit.

    Args:
        system: What ``layered_system`` returns.

    Examples:
        >>> import graphtide as gt
        >>> path = gt.Network.from_arrays("abc", [0, 1], [1, 2])
        >>> gt.failure.layered_graph(gt.failure.layered_system(path, 0.1)).save("layers.html")
    """
    net, flows = system.topology, system.flows
    events = sorted(system.events, key=lambda event: (-event.probability, event.name))[: 2 * SHOWN]
    hits = [(*event.links, *(net.link_count + node for node in event.nodes)) for event in events]
    parts = list(dict.fromkeys(part for hit in hits for part in hit))[: 3 * SHOWN]
    uses = system.crossing(parts)
    chosen = np.argsort(-flows.volume * uses.any(axis=1), kind="stable")[:SHOWN]
    names = [
        [event.name for event in events],
        [net.part_name(part) for part in parts],
        [f"{net.labels[flows.source[f]]} to {net.labels[flows.target[f]]}" for f in chosen],
    ]

    def place(layer: int, index: int) -> float:
        return (index + 0.5) / len(names[layer])

    joins = [(0, i, parts.index(p)) for i, hit in enumerate(hits) for p in hit if p in parts]
    joins += [(1, int(part), int(flow)) for flow, part in np.argwhere(uses[chosen])]
    lines = [{"x": k, "y": place(k, i), "x2": k + 1, "y2": place(k + 1, j)} for k, i, j in joins]
    points = [
        {"x": k, "y": place(k, i), "name": name, "layer": _LAYERS[k]}
        for k in range(3)
        for i, name in enumerate(names[k])
    ]
    x = alt.X("x:Q", axis=None).scale(domain=[-0.5, 2.5], nice=False)
    y = alt.Y("y:Q", axis=None).scale(domain=[1, 0])
    edges = charts.chart_of(lines).mark_rule(color=GREY).encode(x, y, x2="x2:Q", y2="y2:Q")
    marks = charts.chart_of(points).encode(x, y)
    dots = marks.mark_circle(size=70, opacity=1).encode(alt.Color("layer:N", title=None, sort=None))
    labels = marks.mark_text(dy=-10, fontSize=10, limit=220).encode(text="name:N")
    note = f"{len(events)} of {len(system.events):,} events, {len(chosen)} of {len(uses):,} flows"
    chart, height = edges + dots + labels, 26 * max(map(len, names))
    return charts.finished(chart, "What depends on what", note, width=720, height=height)


def figure(value: float, std_error: float) -> str:
    """An error that cannot reach the digits shown is left out."""
    return f"{value:.4g}" + (f" ± {std_error:.2g}" if std_error > 1e-6 * abs(value) else "")
