"""Pictures of a growth law, as unstyled panels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from textwrap import wrap
from typing import Any, NamedTuple

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.growth.inference._families import families_of, shares_of
from graphtide.growth.inference._readings import draws_of, is_long, labels_of, names_of, shapes_of
from graphtide.growth.inference.records import Change, Curve, Parameter, ProfileCurve, RoleFit
from graphtide.growth.inference.wording import interval
from graphtide.growth.model import parse_law
from graphtide.growth.model.law import Draw
from graphtide.measures.plots import clock_axis
from graphtide.network import Clock
from graphtide.results import Figure, alt, charts
from graphtide.results.charts import ALERT, MODELLED, OBSERVED, chart_of, records, rows
from graphtide.results.coefficients import Coefficient, coefficient_panel
from graphtide.results.text import numbered

SIZE = {"width": 340, "height": 190}
_LABEL_WIDTH = 30


class _Mixture(NamedTuple):
    """The terms of one role whose weights sum to 1."""

    part: RoleFit
    draw: Draw | None
    title: str
    directed: bool

    def has(self, curve: Curve) -> bool:
        return (curve.role, curve.side, curve.draw) == (self.part.role, self.part.side, self.draw)


def panel(chart: Any, title: str, note: str, **size: int) -> Any:
    return charts.titled(chart, title, note, 66, **SIZE | size)


def figures(
    roles: Sequence[RoleFit],
    curves: Sequence[Curve],
    changes: Sequence[Change],
    clock: Clock,
    directed: bool,
) -> dict[str, Figure]:
    mixtures = [
        _Mixture(part, draw, f"{part.title}: {name}" if name else part.title, directed)
        for part in roles
        for draw, name in draws_of(part, directed).items()
    ]
    found = {}
    if any(map(is_long, roles)):
        found["families"] = Figure(
            lambda: list(map(_families, mixtures)), "The weight of each family of terms."
        )
    found["weights"] = Figure(lambda: list(map(_weights, mixtures)), "The weight of each term.")
    if any(map(_coefficients, mixtures)):
        found["shapes"] = Figure(
            lambda: [panel for each in mixtures for panel in _shapes(each)],
            "Each exponent and shape, with its interval.",
        )
    if any(part.profiles for part in roles):
        found["profiles"] = Figure(
            lambda: [_profile(part, curve) for part in roles for curve in part.profiles],
            "The loss of fit as each shape moves off its estimate.",
        )
    if curves:
        owned = [(each, list(filter(each.has, curves))) for each in mixtures]
        found["curves"] = Figure(
            lambda: [_over_time(each, own, changes, clock) for each, own in owned if own],
            "Each term's weight over time.",
        )
    return found


def _by_family(mixture: _Mixture, curves: list[Curve]) -> list[Curve]:
    """The sum of each family's curves. Its band is unknown, and has no width."""
    sums: dict[str, Floats] = defaultdict(lambda: np.zeros(len(curves[0].times)))
    for curve in curves:
        term = replace(parse_law(curve.term).terms[0], draw=curve.draw)
        for family, share in families_of(term, mixture.part, mixture.directed).items():
            sums[family.title] += share * np.array(curve.weights)
    lines = {title: tuple(weights.tolist()) for title, weights in sums.items()}
    return [replace(curves[0], term=t, weights=w, low=w, high=w) for t, w in lines.items()]


def _over_time(
    mixture: _Mixture, curves: list[Curve], changes: Sequence[Change], clock: Clock
) -> Any:
    """Each weight's curve and band, and each change with its interval."""
    whose = "family" if is_long(mixture.part) else "term"
    curves = _by_family(mixture, curves) if whose == "family" else curves
    places, x = clock_axis(curves[0].times, clock)
    data = rows(
        row | {"term": name}
        for name, curve in zip(numbered([each.term for each in curves]), curves, strict=True)
        for row in records(place=places, weight=curve.weights, low=curve.low, high=curve.high)
    )
    colour = alt.Color("term:N", title=None, sort=None).legend(columns=2, symbolOpacity=1)
    base = alt.Chart(data).encode(x, colour)
    y = alt.Y("low:Q", title=None).axis(format="%", tickCount=5)
    tooltip = ["term:N", alt.Tooltip("weight:Q", format=".1%")]
    layers = [
        base.mark_area(opacity=0.2).encode(y.stack(None), y2="high:Q"),
        base.mark_line(strokeWidth=2).encode(y="weight:Q", tooltip=tooltip),
    ]
    if changes:
        times = (clock_axis([each.time, each.earliest, each.latest], clock)[0] for each in changes)
        marks = chart_of({"place": at, "earliest": a, "latest": b} for at, a, b in times)
        kind = "T" if isinstance(places[0], str) else "Q"
        shade = marks.mark_rect(color=OBSERVED, opacity=0.1)
        layers.append(shade.encode(x=f"earliest:{kind}", x2=f"latest:{kind}"))
        layers.append(marks.mark_rule(color=OBSERVED, strokeDash=[4, 3]).encode(x))
    note = f"Each {whose}'s share of choices" + ". Dashed lines are changes" * bool(changes)
    return panel(alt.layer(*layers), f"{mixture.title} over time", note)


def _families(mixture: _Mixture) -> Any:
    labels = labels_of(mixture.part)
    data = [
        {
            "term": share.family.title,
            "weight": share.weight,
            "terms": ", ".join(labels[numbers["weight"].position] for _, numbers in share.terms),
        }
        for share in shares_of(mixture.part, mixture.draw, mixture.directed)
    ]
    bars = _bars(_named(data), "terms:N")
    note = "Share of choices, by family of terms"
    return charts.titled(bars, mixture.title, note, width=220, height=26 * len(data))


def _weights(mixture: _Mixture) -> Any:
    part, labels = mixture.part, labels_of(mixture.part)
    weights = [p for p in part.parameters if p.name == "weight" and p.draw == mixture.draw]
    data = [
        {
            "term": labels[p.position],
            "weight": p.estimate,
            "low": p.low,
            "high": p.high,
            "likeliest": p.likeliest,
            "95% interval": interval(p),
        }
        for p in weights
    ]
    base = _named(data)
    errors = base.mark_rule(color=OBSERVED, strokeWidth=2).encode(x="low:Q", x2="high:Q")
    chart, note = _bars(base, "95% interval:N") + errors, "Share of choices, with a 95% interval"
    if any(each.likeliest is not None for each in weights):
        chart += base.mark_point(color=ALERT, filled=True, opacity=1).encode(x="likeliest:Q")
        note += ". Dots are the likeliest weights"
    row = 38 if any(len(wrap(each, _LABEL_WIDTH)) > 2 for each in labels) else 30
    return charts.titled(chart, mixture.title, note, 40, width=220, height=row * len(data))


def _coefficients(mixture: _Mixture) -> list[tuple[Coefficient, bool]]:
    """Each shape and exponent that is worth drawing, and whether it is a scale."""
    labels = labels_of(mixture.part)

    def is_drawn(number: Parameter, is_scale: bool) -> bool:
        if number.fixed:
            return not is_scale and number.estimate != 1
        return number.low is not None and number.unsettled != "no_bounds"

    return [
        (
            Coefficient(
                f"{labels[p.position]}: {name}", p.estimate, p.low, p.high, bool(p.unsettled)
            ),
            is_scale,
        )
        for p, name, is_scale in shapes_of(mixture.part)
        if p.draw == mixture.draw and is_drawn(p, is_scale)
    ]


def _shapes(mixture: _Mixture) -> Iterator[Any]:
    numbers = _coefficients(mixture)
    for logarithmic, what in ((False, "Exponents and shapes"), (True, "Memories and other scales")):
        yield from coefficient_panel(
            (each for each, is_scale in numbers if is_scale == logarithmic),
            mixture.title,
            f"{what}, with 95% intervals",
            logarithmic=logarithmic,
        )


def _named(data: list[dict[str, Any]]) -> Any:
    """A row a term. A long name is broken in lines, as a cut one could pass for another."""
    names = (wrap(row["term"], _LABEL_WIDTH, max_lines=3, placeholder=" …") for row in data)
    labels = numbered(["\n".join(lines) for lines in names])
    named = (row | {"label": label} for row, label in zip(data, labels, strict=True))
    axis = charts.name_axis("label").axis(labelLimit=220, labelExpr="split(datum.label, '\\n')")
    return chart_of(named).encode(axis)


def _bars(base: Any, detail: str) -> Any:
    x = alt.X("weight:Q", title=None).axis(format="%", tickCount=5)
    return base.mark_bar(color=MODELLED, opacity=0.75, size=18).encode(
        x.scale(domain={"unionWith": [0, 1]}),
        tooltip=["term:N", alt.Tooltip("weight:Q", format=".4f"), detail],
    )


def _profile(part: RoleFit, curve: ProfileCurve) -> Any:
    scale = alt.Scale(type="log", nice=False) if curve.logarithmic else alt.Scale(zero=False)
    base = chart_of(records(value=curve.values, rise=curve.deviances)).encode(
        alt.X("value:Q", title=curve.name, scale=scale).axis(tickCount=5, labelSeparation=6),
        alt.Y("rise:Q", title="Rise in deviance").axis(tickCount=4),
        tooltip=[alt.Tooltip(f"{key}:Q", format=".4~r") for key in ("value", "rise")],
    )
    dots = {"color": MODELLED, "size": 14}
    line = base.mark_line(color=MODELLED, interpolate="monotone", point=dots)
    limit = chart_of([{"rise": curve.threshold}]).mark_rule(color=ALERT, strokeDash=[4, 3])
    term = curve.term if curve.position is None else names_of(part)[curve.position]
    title = f"{part.title}: {curve.name} of {term}"
    note = "Values below the dashed line fit the history"
    return charts.titled(line + limit.encode(y="rise:Q"), title, note, width=320, height=130)
