"""A table with its gaps filled."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from graphtide.core.files import writing
from graphtide.io import write_table
from graphtide.results import Chart, Description, Result, TextTable, alt, charts, text

_PANELS = 6


@dataclass(frozen=True)
class Source:
    """One mode of the dynamics, as a series sees it. The period is in steps."""

    period: float
    values: tuple[float, ...]


@dataclass(frozen=True)
class FilledSeries:
    """One series, with an entry a step in order of time."""

    name: str
    readings: tuple[float | None, ...]
    values: tuple[float, ...]
    """The estimate without noise, or the readings where nothing needed estimating."""
    std_errors: tuple[float, ...]
    """Of ``values`` as a guess at a reading. NaN where it cannot be told."""
    filled: int
    models: dict[str, float]
    """The weight of each model in the blend."""
    masked_error: float
    """The RMS error on known values that were hidden. They chose the blend, so it runs low."""
    sources: tuple[Source, ...] = ()
    never_negative: bool = False
    """Whether ``values`` and their bands stop at zero."""

    def band(self, step: int) -> tuple[float, float]:
        """The 95% band of the reading at a step, counted from 0."""
        half = 1.96 * self.std_errors[step]
        low, high = self.values[step] - half, self.values[step] + half
        return 0.0 if self.never_negative and low < 0 else low, high


@dataclass(frozen=True, kw_only=True)
class Filling(Result):
    """What ``fill`` returns."""

    kind = "filling"
    page_title = "The series, with their gaps filled"

    header: tuple[str, ...] | None
    cells: tuple[tuple[str | None, ...], ...]
    """The table as text, a tuple a column."""
    series: tuple[FilledSeries, ...]
    notes: tuple[str, ...] = ()

    def _describe(self) -> Description:
        rows = []
        for each in self.series:
            model = next(iter(each.models), "none needed")
            rows.append([each.name, model, f"{each.filled:,}", text.number(each.masked_error)])
        yield TextTable(("Series", "Chief model", "Filled", "RMS error when masked"), rows, left=2)
        if sources := next((each.sources for each in self.series if each.sources), ()):
            periods = (text.number(s.period) if s.period < math.inf else "none" for s in sources)
            yield f"Periods of the sources, in steps: {text.listed(periods)}."
        yield from self.notes

    def to_frame(self) -> pl.DataFrame:
        """The filled table, as text so that known cells keep their spelling."""
        names = self.header or ()
        if len(set(names)) < len(self.cells):
            names = tuple(f"column {place + 1}" for place in range(len(self.cells)))
        return pl.DataFrame(
            dict(zip(names, self.cells, strict=True)), dict.fromkeys(names, pl.String)
        )

    def write(self, path: str | Path) -> None:
        """Write the table. A CSV keeps a header that is absent or repeats a name as it was."""
        frame = self.to_frame()
        if tuple(frame.columns) == self.header or not str(path).lower().endswith((".csv", ".txt")):
            write_table(frame, path)
            return
        if self.header:
            frame = pl.DataFrame([self.header], frame.schema, orient="row").vstack(frame)
        # A dataframe's names must differ, so the stand-ins are written and then cut off.
        with writing(path) as scratch:
            write_table(frame, scratch)
            scratch.write_bytes(scratch.read_bytes().partition(b"\n")[2])

    def plot(self) -> Chart:
        """The series with most gaps: readings, and fills with 95% bands."""
        chosen = sorted(self.series, key=lambda each: -each.filled)[:_PANELS]
        return charts.grid([_panel(each) for each in chosen], columns=1)


def _panel(series: FilledSeries) -> Any:
    records = []
    for step, reading in enumerate(series.readings):
        value = series.values[step] if reading is None else reading
        low, high = series.band(step) if reading is None else (reading, reading)
        is_near = None in series.readings[max(step - 1, 0) : step + 2]
        fill = {"fill": value, "low": low, "high": high}
        records.append(
            {"step": step + 1, "reading": reading} | (fill if is_near else dict.fromkeys(fill))
        )
    base = alt.Chart().encode(x=alt.X("step:Q", title="Step").scale(nice=False).axis(tickMinStep=1))

    def y(field: str) -> Any:
        return alt.Y(f"{field}:Q", title=None).scale(zero=False)

    layers = alt.layer(
        base.mark_area(color=charts.MODELLED, opacity=0.25).encode(y=y("low"), y2="high:Q"),
        base.mark_line(color=charts.OBSERVED, strokeWidth=0.8).encode(y=y("reading")),
        base.mark_line(color=charts.MODELLED, strokeWidth=1.5).encode(y=y("fill")),
        data=charts.rows(records),
    )
    note = "Readings in black; fills in blue, with 95% bands"
    return charts.titled(layers, series.name, note, 90, width=720, height=170)
