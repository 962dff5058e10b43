"""What a job gives back."""

from dataclasses import dataclass

import polars as pl

from graphtide.growth import Parameter
from graphtide.results import Chart, Description, Result, Text, TextTable, alt, caption, charts
from graphtide.results.text import counted, listed, number

_MOST_POINTS_DRAWN = 400


@dataclass(frozen=True)
class Stretch:
    """One interval of the object model, scored. With no choices its ``c0`` is NaN."""

    start: int
    end: int
    model: str
    choices: int
    c0: float
    raw: float
    """The log-likelihood less that of ``random``, as FETA3 prints it."""
    log_likelihood: float
    parameters: tuple[Parameter, ...] = ()


@dataclass(frozen=True, kw_only=True)
class JobResult(Result):
    """What ``run`` returns. Scores have ``intervals``, and the other actions a table over time."""

    kind = "feta_job"
    page_title = "The outcome of a FETA3 job"
    _paths = ("files", "job")

    action: str
    nodes: int
    links: int
    """With ``nodes``: the size of the network when the action stopped."""
    files: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[int | float, ...], ...] = ()
    intervals: tuple[Stretch, ...] = ()
    c0: float | None = None
    raw: float | None = None
    choices: int | None = None

    def _describe(self) -> Description:
        if self.intervals:
            for stretch in self.intervals:
                yield from _described(stretch)
            yield f"c0 {self.c0:.10g} raw {self.raw:.10g} choices {self.choices}"
        elif self.files:
            size = f"{counted(self.nodes, 'node')} and {counted(self.links, 'link')}"
            seed = "" if self.provenance.seed is None else f" (seed {self.provenance.seed})"
            yield f"{self.action} reached {size}{seed}. Wrote {listed(self.files)}."
        else:
            # Not a table, whose padding would upset the scripts that read FETA3's output.
            yield Text("\n".join(map(row_text, self.rows)), "code")

    def to_frame(self) -> pl.DataFrame:
        """A row an interval, or a row a time."""
        if not self.intervals:
            return pl.DataFrame(self.rows, self.columns, orient="row", infer_schema_length=None)
        keys = ("start", "end", "model", "choices", "c0", "raw", "log_likelihood")
        return pl.DataFrame({key: [getattr(each, key) for each in self.intervals] for key in keys})

    def plot(self) -> Chart:
        """Each interval's c0, or each column over time."""
        if self.intervals:
            scores = ({"span": f"{s.start} to {s.end}", "c0": s.c0} for s in self.intervals)
            bars = charts.chart_of(scores).mark_bar(color=charts.MODELLED)
            return charts.styled(bars.encode(alt.X("c0:Q"), charts.name_axis("span")))
        rows = self.rows[:: 1 + len(self.rows) // _MOST_POINTS_DRAWN]
        times, x = charts.time_axis([row[0] for row in rows], [], "Time")
        panels = []
        for index, name in enumerate(self.columns[1:], 1):
            points = charts.records(place=times, value=[row[index] for row in rows])
            line = charts.chart_of(points, title=name, width=220, height=130).mark_line()
            panels.append(line.encode(x, alt.Y("value:Q", title=None)))
        return charts.grid(panels, columns=3)


def row_text(row: tuple[int | float, ...]) -> str:
    """Counts whole and the rest to six places, as Java writes them."""
    cells = (str(value) if isinstance(value, int) else f"{value:f}" for value in row)
    return " ".join(cells).replace("nan", "NaN")


def _described(stretch: Stretch) -> Description:
    title = f"From {stretch.start} to {stretch.end}"
    if not stretch.choices:
        return [f"{title}: no choices."]
    score = f"c0 {number(stretch.c0, 6)} over {counted(stretch.choices, 'choice')}"
    # Several components can be products, which only their factors tell apart.
    terms = [each.rpartition("*")[2] for each in stretch.model.split(" + ")]
    fitted = [
        (terms[each.position], f"{each.estimate:.4f}", f"± {number(each.std_error, 2)}")
        for each in stretch.parameters
        if not each.fixed
    ]
    return [caption(f"{title}: {score}, by {stretch.model}"), TextTable((), fitted)]
