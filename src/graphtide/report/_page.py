"""A page as plain values, and its HTML. All text is escaped on the way out."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from graphtide.core import files
from graphtide.core.version import __version__
from graphtide.network import Clock, Moment
from graphtide.results import Bullets, Figure, Plain, Text, drawing, notebook
from graphtide.results.charts import styled
from graphtide.results.failures import NOT_DRAWN, dispensable

# A grid that has anything else, such as a title or a selection, needs its panels together.
_GRID_KEYS = {"$schema", "concat", "columns", "config", "resolve", "data", "datasets"}


@dataclass(frozen=True)
class Folded:
    """Detail that opens on a click."""

    title: str
    blocks: Sequence["Block"]


Block = Plain | Figure | Folded


@dataclass(frozen=True)
class Finding:
    lead: str
    text: str
    items: Sequence[str] = ()


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    """Empty for a section that follows the page's own title."""
    blocks: Sequence[Block]
    findings: Sequence[Finding] = ()
    """What it adds to the top of the page."""


@dataclass(frozen=True, repr=False)
class Page:
    """One HTML file that needs no network."""

    title: str
    subtitle: str
    sections: tuple[Section, ...]
    _template: ClassVar[str] = "page.html"

    def to_html(self) -> str:
        import jinja2
        from markupsafe import Markup

        script = ""
        with dispensable("The page's charts"):
            script = drawing.script()

        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("graphtide.report"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters["kind"] = lambda block: type(block).__name__
        environment.filters["specs"] = lambda figure: _specs(figure) if script else [""]
        environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        return environment.get_template(self._template).render(
            **vars(self),
            findings=self._findings(),
            footer=self._footer(),
            not_drawn=NOT_DRAWN,
            bundle=Markup(script),
        )

    def save(self, path: str | Path) -> None:
        """Write the page, whole or not at all."""
        html = self.to_html()
        with files.writing(path) as scratch:
            scratch.write_text(html, encoding="utf-8", errors="replace")

    def _findings(self) -> list[Finding]:
        return [finding for section in self.sections for finding in section.findings]

    def _footer(self) -> str:
        return f"Made by graphtide {__version__}."

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.title}>"

    def _repr_html_(self) -> str:
        blocks: list[Plain] = [Text(self.title, "heading"), Text(self.subtitle)]
        for each in self._findings():
            blocks += [Text(f"{each.lead} {each.text}"), Bullets(each.items)]
        hint = Text('For the whole page, with its charts: save("page.html").', "small")
        return notebook.framed([*blocks, hint])


def _specs(figure: Figure) -> list[str]:
    """Each of a figure's panels as JSON that is safe inside a script tag. Blank if it fails."""
    from jinja2.utils import htmlsafe_json_dumps

    with dispensable(f'The chart "{figure.description.rstrip(".")}"'):
        drawn = figure.draw()
        if isinstance(drawn, list):
            panels = [styled(panel).to_dict(validate=False) for panel in drawn]
        else:
            panels = _panels(drawn.to_dict(validate=False))
        return [htmlsafe_json_dumps(panel, sort_keys=True, allow_nan=False) for panel in panels]
    return [""]


def _panels(spec: dict[str, Any]) -> list[dict[str, Any]]:
    """A grid is taken apart, so that its panels can wrap on a phone."""
    if "concat" not in spec or spec.get("columns") == 1 or spec.keys() - _GRID_KEYS:
        return [spec]
    shared = {key: spec[key] for key in ("$schema", "config", "data") if key in spec}
    panels = [shared | panel for panel in spec["concat"]]
    for panel in panels:
        text = json.dumps(panel)
        panel["datasets"] = {k: v for k, v in spec.get("datasets", {}).items() if k in text}
    return panels


def readable(times: Sequence[Moment], clock: Clock) -> list[str]:
    """Unix times become dates, and the time of day is dropped where the days tell them apart."""
    dates = [date for time in times if (date := clock.as_date(time))]
    if len(dates) < len(times):
        return [f"step {time:,}" if clock.kind == "step" else str(time) for time in times]
    if len({date[:10] for date in dates}) >= min(len(set(dates)), max(len(set(dates)) // 3, 3)):
        return [date[:10] for date in dates]
    return [date[:19].replace("T", " ") for date in dates]
