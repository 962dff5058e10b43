"""The coefficient plot: a dot and an interval for each number, of one model or of several."""

import math
from collections.abc import Iterable, Sequence
from textwrap import wrap
from typing import Any, NamedTuple

from graphtide.results import charts
from graphtide.results._late_altair import alt

_LABEL_WIDTH = 40
_FIGURES = ("estimate", "low", "high")
_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross")
_COLOURS = charts.PALETTE[:7]


class Coefficient(NamedTuple):
    label: str
    estimate: float
    low: float | None
    high: float | None
    """Both None for a number that was written."""
    is_doubtful: bool = False
    model: str = ""


def coefficient_panel(
    numbers: Iterable[Coefficient],
    title: str,
    note: str,
    *,
    models: Sequence[str] = (),
    logarithmic: bool = False,
) -> list[Any]:
    """One unstyled panel, or none if no number can be drawn. One with no bounds is left out."""
    drawn = [each for each in numbers if _is_bounded(each, logarithmic)]
    if not drawn:
        return []
    labels = list(dict.fromkeys(each.label for each in drawn))
    data = [
        each._asdict() | {"label": "\n".join(wrap(each.label, _LABEL_WIDTH)), "number": each.label}
        for each in drawn
    ]
    names = charts.name_axis("label").axis(
        labelLimit=280, labelExpr="split(datum.label, '\\n')", grid=True, tickBand="extent"
    )
    base = charts.chart_of(data).encode(
        names.scale(type="band", paddingInner=0, paddingOuter=0),
        opacity=alt.condition("datum.is_doubtful", alt.value(0.35), alt.value(1)),
        color=alt.value(charts.MODELLED),
        tooltip=["number:N", *(alt.Tooltip(f"{key}:Q", format=".4~g") for key in _FIGURES)],
    )
    shape: Any = alt.value(_SHAPES[0])
    if models:
        # Shapes tell the models apart in print, and where the colours run out.
        colours = {name: _COLOURS[at % len(_COLOURS)] for at, name in enumerate(models)}
        marks = [_SHAPES[at % len(_SHAPES)] for at in range(len(models))]
        shape = alt.Shape("model:N", title=None).scale(domain=list(models), range=marks)
        base = base.encode(
            alt.YOffset("model:N").scale(domain=list(models), paddingOuter=0.5),
            charts.colour_key("model", colours).legend(columns=4, symbolOpacity=1),
        )
    scale = alt.Scale(type="log") if logarithmic else alt.Scale(zero=True, padding=6)
    x = alt.X("estimate:Q", title=None, scale=scale).axis(tickCount=4, labelSeparation=6)
    layers = [base.mark_point(filled=True, size=36).encode(x, shape=shape)]
    if any(each.low is not None for each in drawn):
        layers.append(base.mark_rule().encode(x="low:Q", x2="high:Q"))
    if not logarithmic:
        zero = charts.chart_of([{"estimate": 0}]).mark_rule(color=charts.PALETTE[6])
        layers.append(zero.encode(x="estimate:Q"))
    lines = max(len(wrap(label, _LABEL_WIDTH)) for label in labels)
    row = max(8 + 12 * lines, 9 * (len(models) + 1))
    note += ". Pale: unsettled" * any(each.is_doubtful for each in drawn)
    note += ". No line: not fitted" * any(each.low is None for each in drawn)
    size = {"width": 260, "height": row * len(labels)}
    return [charts.titled(alt.layer(*layers), title, note, 54, **size)]


def _is_bounded(number: Coefficient, logarithmic: bool) -> bool:
    values = (each for each in (number.estimate, number.low, number.high) if each is not None)
    return all(math.isfinite(each) and (each > 0 or not logarithmic) for each in values)
