"""The picture of outages over time."""

from collections.abc import Sequence

import numpy as np

from graphtide.network import Clock, Moment
from graphtide.results import Chart, alt, charts
from graphtide.states.outage._records import Outage, OutageCluster, Reset, Unobserved
from graphtide.states.outage._updates import is_dated, ticks_per_second

_WIDTH, _STEPS = 620, 600


def timeline(
    outages: Sequence[Outage],
    resets: Sequence[Reset],
    unobserved: Sequence[Unobserved],
    clusters: Sequence[OutageCluster],
    period: tuple[Moment, Moment],
    clock: Clock,
) -> Chart:
    dated = is_dated(clock)
    # A calendar axis takes milliseconds since 1970.
    unit = 1000 / ticks_per_second(clock) if dated else 1

    def place(moment: Moment | None) -> float:
        given = period[1] if moment is None else moment
        return unit * (clock.parse(given) if isinstance(given, str) else given)

    span = list(map(place, period))
    scale = alt.Scale(type="utc" if dated else "linear", domain=span, nice=False, zero=False)
    title = charts.calendar_title(map(clock.as_date, period)) if dated else "Seconds"
    x = alt.X(f"start:{'T' if dated else 'Q'}", title=title, scale=scale)
    x = x.axis(tickCount=6, format="%b %d %H:%M" if dated else "~r")

    grid, steps = np.linspace(span[0], span[1], _STEPS), np.zeros(_STEPS + 1)
    for outage in outages:
        steps[grid.searchsorted(place(outage.start))] += outage.probability
        steps[grid.searchsorted(place(outage.end), side="right")] -= outage.probability
    out, unseen = (
        np.maximum(steps.cumsum()[:-1], 0),
        [(place(u.start), place(u.end)) for u in unobserved],
    )
    for start, end in unseen:
        out[grid.searchsorted(start, side="right") : grid.searchsorted(end)] = 0
    counts = charts.records(start=grid.tolist(), out=out.tolist())
    area = charts.chart_of(counts).mark_area(interpolate="step-after", color=charts.ALERT)
    spans = sorted({(place(reset.start), place(reset.end)) for reset in resets}.union(unseen))
    lost = charts.chart_of({"start": start, "end": end} for start, end in spans)
    lost = lost.mark_rect(color="#8a8a8a", stroke="#8a8a8a", opacity=0.25)
    until = alt.X2(field="end")
    top = alt.layer(area.encode(x, alt.Y("out:Q", title="Subnets")), lost.encode(x, until))
    note = "Grey marks a peer's lost session, or a time that nobody observed."
    top = charts.titled(top, "Expected subnets out", note, 90, width=_WIDTH, height=90)

    rows = charts.rows(
        {"row": f"{c.label()} (#{c.number})", "p": c.probability}
        | {"start": place(c.start), "end": place(c.end)}
        for c in clusters
    )
    y = charts.name_axis("row").axis(labelLimit=280)
    shades = alt.Scale(domain=[0, 1], range=["#c6dbef", charts.ALERT], interpolate="rgb")
    colour = alt.Color("p:Q", title="Probability of an outage", scale=shades)
    bars = alt.Chart(rows, width=_WIDTH, height=alt.Step(14)).mark_bar().encode(x, y, colour, until)
    veil = charts.chart_of({"start": start, "end": end} for start, end in unseen)
    veil = veil.mark_rect(color="#e2e2e2", opacity=0.85).encode(x, until)
    note = "Subnets that went and came back together."
    return charts.styled(
        alt.vconcat(top, charts.titled(alt.layer(bars, veil), "The gravest clusters", note, 90))
    )
