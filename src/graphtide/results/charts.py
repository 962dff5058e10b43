"""The look and the parts that all charts share."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from graphtide.core.files import writing
from graphtide.results import drawing
from graphtide.results._late_altair import Chart, alt

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a8a8a", "#f0e442"]
OBSERVED = "#1c2733"
MODELLED = PALETTE[0]
ALERT = PALETTE[5]

Records = Iterable[Mapping[str, Any]]


def records(**columns: Iterable[Any]) -> list[dict[str, Any]]:
    """A record for each row of equally long columns."""
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def rows(data: Records) -> Any:
    """Inline chart data, which altair neither limits in rows nor validates row by row."""
    finite = (
        {
            key: None if isinstance(value, float) and not math.isfinite(value) else value
            for key, value in record.items()
        }
        for record in data
    )
    # Altair would copy a list, row by row, at every step of building the chart.
    return {"values": tuple(finite)}


def chart_of(data: Records, **properties: Any) -> "alt.Chart":
    """A chart of these records, which has no mark yet."""
    return alt.Chart(rows(data), **properties)


def name_axis(field: str) -> "alt.Y":
    """Names down the side, in the order of the data."""
    return alt.Y(f"{field}:N", sort=None, title=None)


def colour_key(field: str, colours: Mapping[str, str]) -> "alt.Color":
    """A legend that gives each value of the field its colour."""
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    return alt.Color(f"{field}:N", title=None, scale=scale)


def time_axis(
    times: Sequence[Any], dates: Sequence[str | None], title: str
) -> tuple[list[Any], "alt.X"]:
    """Each time's value for the field ``place``, and its axis: a calendar if all have dates."""
    if dates and all(dates):
        # Browsers read a time without a zone as local, which would shift it for some readers.
        moments = [datetime.fromisoformat(str(text)).replace(tzinfo=UTC) for text in dates]
        x = alt.X("place:T", title=calendar_title(dates), scale=alt.Scale(type="utc"))
        return [moment.isoformat() for moment in moments], x.axis(tickCount=4)
    x = alt.X("place:Q", title=title).scale(zero=False, nice=False)
    # Years must not be written as 2,004.
    return list(times), x.axis(tickCount=4, format=".15~r", labelSeparation=8)


def calendar_title(dates: Iterable[str | None]) -> str | None:
    """What the ticks between these ISO dates may leave out: each names only its smallest unit."""
    days = [date.fromisoformat(text[:10]) for text in dates if text]
    if not days:
        return None
    first, last = min(days), max(days)
    if (last - first).days > 2 * 365:
        return None
    if first.year != last.year:
        return f"{first.year} to {last.year}"
    if first.month != last.month:
        return str(first.year)
    return f"{first.day} {first:%B %Y}" if first == last else f"{first:%B %Y}"


def heading(title: str, explanation: str, width: int = 48) -> "alt.Title":
    """A title over two lines of small print. Always two, which keeps a row of panels level."""
    lines = [*textwrap.wrap(explanation, width), " "][:2]
    return alt.Title(title, subtitle=lines, frame="group", offset=8, subtitleFontSize=10)


def titled(chart: Any, title: str, note: str, wrap: int = 48, **size: Any) -> Any:
    """A panel under a ``heading``, whose note wraps at so many letters."""
    return chart.properties(title=heading(title, note, wrap), **size)


def finished(chart: Any, title: str, note: str, wrap: int = 48, **size: Any) -> Chart:
    """A panel that stands alone: ``titled`` and ``styled``."""
    return styled(titled(chart, title, note, wrap, **size))


def grid(panels: Sequence[Any], columns: int = 2) -> Chart:
    """Finished panels as one chart."""
    joined = alt.concat(*panels, columns=columns)
    return styled(joined.resolve_scale(color="independent"))


def styled(chart: Any) -> Chart:
    """The finished chart. Call it last: a styled chart cannot be layered or joined."""
    return chart.configure(
        font="Helvetica Neue, Helvetica, Arial, Liberation Sans, sans-serif",
        view={"stroke": None},
        range={"category": PALETTE},
        axis={"gridColor": "#eceff2", "domainColor": "#9aa5b1", "titleFontWeight": "normal"},
        title={"anchor": "start", "fontSize": 13},
        legend={"orient": "bottom", "labelLimit": 320},
    )


def to_svg(chart: Chart) -> str:
    return drawing.picture(chart.to_dict(validate=False), "svg").decode()


def save_picture(chart: Chart, path: str | Path) -> None:
    """Write SVG, PDF or else PNG, as the name ends."""
    form = {".svg": "svg", ".pdf": "pdf"}.get(Path(path).suffix.lower(), "png")
    picture = drawing.picture(chart.to_dict(validate=False), form)
    with writing(path) as scratch:
        scratch.write_bytes(picture)
