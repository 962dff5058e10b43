"""Pictures of a law's checks."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from graphtide.growth.diagnostics.descriptions import described, formatted
from graphtide.growth.diagnostics.records import TRAITS, Band, Comparison
from graphtide.growth.inference.plots import SIZE, panel
from graphtide.growth.model.law import Sides
from graphtide.measures.plots import clock_axis
from graphtide.network import Clock, Moment
from graphtide.network.modes import plural
from graphtide.results import Chart, alt, charts
from graphtide.results.charts import ALERT, MODELLED, OBSERVED, chart_of, records, rows


def comparison(each: Comparison) -> Any:
    """By degree, as a rate against blind choice. By any other trait, as a share of choices."""
    total = sum(one.observed for one in each.bins)
    data: list[dict[str, Any]] = []
    for one in each.bins:
        unit = one.by_chance or total
        if one.by_chance and one.expected + one.observed < 3 and len(each.bins) > 4:
            continue
        centre = math.sqrt(one.first * one.last) if one.by_chance else (one.first + one.last) / 2
        data.append(
            {
                "x": centre,
                "range": f"{one.first:,} to {one.last:,}",
                "choices": one.observed,
                "expected": round(one.expected, 1),
                "observed": one.observed / unit if one.observed or not one.by_chance else None,
                "middle": one.expected / unit if one.expected or not one.by_chance else None,
                "low": max(one.low, 0.3 if one.by_chance else 0) / unit,
                "high": one.high / unit,
            }
        )
    x = alt.X("x:Q", title=TRAITS[each.trait][1])
    top = max((row["x"] for row in data), default=1)
    if each.trait == "degree":
        x = x.scale(type="log", nice=False).axis(values=_decades(top, (1, 3)), format=",d")
        y = alt.Y("low:Q", title="Times as often as by blind choice").scale(type="log", nice=False)
        y = y.axis(tickCount=3, format="~r", labelSeparation=4)
    else:
        ticks = [0, *_decades(top, (1,))[1:]]
        x = x.scale(type="symlog", nice=False).axis(values=ticks, format=",d")
        y = alt.Y("low:Q", title="Share of choices").axis(format="%", tickCount=4)
    title = f"{each.titles[0]}: choices by {each.titles[1].lower()}"
    layers = banded(data, x, y, ["range:N", "choices:Q", "expected:Q"], "The law", line=False)
    return layers.properties(title=alt.Title(title, frame="group"), **SIZE)


def over_time(
    bands: Sequence[Band],
    times: Sequence[Moment],
    clock: Clock,
    is_exact: bool,
    sides: Sides | None,
) -> Iterator[Any]:
    places, x = clock_axis(times, clock)
    y = alt.Y("low:Q", title=None).axis(tickCount=4)
    tooltip = ["time:N", *(alt.Tooltip(f"{k}:Q", format=".4~r") for k in ("observed", "middle"))]
    for band in bands:
        if not (all(map(math.isnan, band.observed)) or all(map(math.isnan, band.low))):
            data = points_of(band, place=places, time=list(map(str, times)))
            yield statistic_panel(banded(data, x, y, tooltip, "Twins"), band.name, is_exact, sides)


def statistic_panel(chart: Any, name: str, is_exact: bool, sides: Sides | None) -> Any:
    title, explanation = described(sides)[name]
    is_bound = name == "top_clique" and not is_exact
    return panel(chart, title + " (lower bound)" * is_bound, explanation)


def against_real(bands: Sequence[Band], sides: Sides | None) -> Any:
    """Statistics of one moment, on one scale: that of each one's real value."""
    data = []
    for band in bands:
        (point,) = points_of(band)
        shown = {key: formatted(band.name, point[key]) for key in ("observed", "middle")}
        data.append(
            {key: value / point["observed"] for key, value in point.items()}
            | {"statistic": described(sides)[band.name].title}
            | {"real": shown["observed"], "median twin": shown["middle"]}
        )
    tooltip = ["statistic:N", "real:N", "median twin:N"]
    base = chart_of(data).encode(
        charts.name_axis("statistic").axis(labelLimit=190), tooltip=tooltip
    )
    x = alt.X("low:Q", title="Twins, as a share of the real value").scale(zero=False)
    layers = [
        chart_of([{"low": 1}]).mark_rule(color=OBSERVED).encode(x.axis(format="%", tickCount=4)),
        base.mark_bar(color=MODELLED, opacity=0.25, size=10).encode(x="low:Q", x2="high:Q"),
        base.mark_circle(color=MODELLED, size=50, opacity=1).encode(x="middle:Q"),
    ]
    note = "The median twin, with a 95% band"
    return panel(alt.layer(*layers), "More statistics, at the end", note, width=230)


def degree_tail(band: Band, degrees: Sequence[int], side: str | None) -> Any:
    """Of the nodes of the ``side`` so named, or of all."""
    floor = min(share for share in (*band.observed, *band.middle) if share) / 2
    data = [
        {key: value or None for key, value in point.items()}
        | {"low": max(point["low"], floor), "high": max(point["high"], floor)}
        for point in points_of(band, degree=degrees)
        if point["observed"] or point["middle"]
    ]
    x = alt.X("degree:Q", title="Degree").scale(type="log", nice=False)
    x = x.axis(values=_decades(degrees[len(data) - 1], (1, 3)), format=",d")
    y = alt.Y("low:Q", title=None).scale(type="log", nice=False).axis(format="~p", tickCount=3)
    layers = banded(data, x, y, ["degree:Q", "observed:Q"], "Twins")
    title, whose = "Spread of degrees", "nodes" if side is None else plural(side)
    title += f" of {whose}" * (side is not None)
    return panel(layers, title, f"The share of {whose} with at least this many partners")


def points_of(band: Band, **more: Sequence[Any]) -> list[dict[str, Any]]:
    return records(observed=band.observed, low=band.low, middle=band.middle, high=band.high, **more)


def banded(
    data: list[dict[str, Any]], x: Any, y: Any, tooltip: list[Any], model: str, *, line: bool = True
) -> Any:
    """``observed`` over a band from ``low`` to ``high`` around ``middle``."""
    names = ["Real", f"{model}, with a 95% band"]
    colour = charts.colour_key("series", dict(zip(names, (OBSERVED, MODELLED), strict=True)))
    base = alt.Chart().encode(x)

    def coloured(name: str) -> Any:
        return base.transform_calculate(series=repr(name)).encode(colour)

    # Altair takes milliseconds to make a channel from bare text.
    real = alt.Y("observed:Q")
    tips = [alt.Tooltip(each) if isinstance(each, str) else each for each in tooltip]
    layers = [
        base.mark_area(color=MODELLED, opacity=0.2).encode(y, alt.Y2("high:Q")),
        coloured(names[1]).mark_line(strokeWidth=1.5).encode(alt.Y("middle:Q")),
        coloured(names[0]).mark_circle(size=30, opacity=1).encode(real, tooltip=tips),
    ]
    if line:
        layers.append(base.mark_line(color=OBSERVED, strokeWidth=1.2).encode(real))
    return alt.layer(*layers, data=rows(data))


def _decades(top: float, steps: tuple[int, ...]) -> list[int]:
    ticks = (step * 10**power for power in range(10) for step in steps)
    return [tick for tick in ticks if tick <= top]


def error_curves(
    term: str,
    shape: str,
    values: Sequence[float],
    deviances: Sequence[float],
    rmses: Sequence[float],
) -> Chart:
    def curve(title: str, heights: Sequence[float], form: str) -> Any:
        # The RMSE moves only in its later digits, which an axis would round away.
        lowest = min(heights)
        base = chart_of(records(value=values, rise=[y - lowest for y in heights])).encode(
            alt.X("value:Q", title=shape).scale(zero=False, nice=False).axis(tickCount=5),
            alt.Y("rise:Q", title="Rise above the least").axis(format=form, tickCount=5),
        )
        mark = base.mark_point(color=ALERT, filled=True, size=70, opacity=1)
        layers = base.mark_line(color=MODELLED) + mark.transform_filter("datum.rise == 0")
        words = f"Least, {lowest:,.7g}, at {shape} = {values[heights.index(lowest)]:.4g}."
        return charts.titled(layers, f"{title} of {term}", words, width=280, height=200)

    return charts.grid([curve("Deviance", deviances, ",~r"), curve("RMSE", rmses, ".2~e")])
