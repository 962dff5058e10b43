"""What results are made of: sentences, lists, tables and charts, for a terminal or a page.

Each block escapes its own text, in either form.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from html import escape
from itertools import pairwise
from typing import Any, Literal

from graphtide.results.text import one_line, printable

_TAGS = {"heading": "h3", "code": "pre"}
_SHORT = 25


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["plain", "lead", "caption", "caution", "small", "code", "heading"] = "plain"
    """A caption stands over a table or a list. Only code keeps its line breaks in a terminal."""

    def to_text(self) -> str:
        return printable(self.text) if self.style == "code" else one_line(self.text)

    def to_html(self) -> str:
        tag = _TAGS.get(self.style, "p")
        return f'<{tag} class="{escape(self.style)}">{escape(self.text)}</{tag}>'


def caption(text: str) -> Text:
    return Text(text, "caption")


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]

    def to_text(self) -> str:
        return "\n".join(map(one_line, self.items))

    def to_html(self) -> str:
        items = "".join(f"<li>{escape(item)}</li>" for item in self.items)
        return items and f"<ul>{items}</ul>"


@dataclass(frozen=True)
class TextTable:
    header: Sequence[str]
    """Empty for a table of names and values."""
    rows: Sequence[Sequence[str]]
    left: int = 1
    """How many columns are flush left."""
    marked: int | None = None
    """The row to stress."""
    also_left: Sequence[int] = ()
    """Later columns that hold words."""
    headings: Sequence[int] = ()
    """The rows whose first cell, the only one that is filled, heads those below."""

    def to_text(self) -> str:
        rows = [[one_line(cell) for cell in row] for row in [self.header, *self.rows] if row]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for place in reversed([each for each in self.headings if 0 < each < len(self.rows)]):
            rows.insert(place + bool(self.header), [])
        return "\n".join(
            "  ".join(
                cell.ljust(widths[place]) if self.is_left(place) else cell.rjust(widths[place])
                for place, cell in enumerate(row)
            ).rstrip()
            for row in rows
        )

    def to_html(self) -> str:
        head = f"<thead><tr>{self._cells('th', self.header)}</tr></thead>" if self.header else ""
        body = "\n".join(
            ('<tr class="marked">' if place == self.marked else "<tr>")
            + (self._heading(row) if place in self.headings else self._cells("td", row))
            + "</tr>"
            for place, row in enumerate(self.rows)
        )
        return f'<div class="scroll"><table>{head}<tbody>\n{body}\n</tbody></table></div>'

    def is_left(self, place: int) -> bool:
        return place < self.left or place in self.also_left

    def _heading(self, row: Sequence[str]) -> str:
        return f'<th scope="rowgroup" colspan="{len(row)}">{escape(row[0])}</th>'

    def _cells(self, tag: str, cells: Iterable[str]) -> str:
        def cell(place: int, text: str) -> str:
            attributes = ' scope="col"' * (tag == "th")
            if not self.is_left(place):
                attributes += ' class="figure"'
            elif len(text) <= _SHORT and re.search("[ -]", text):
                # A phone would break a date or 1e-08 across lines.
                attributes += ' class="short"'
            return f"<{tag}{attributes}>{escape(text)}</{tag}>"

        return "".join(cell(place, str(text)) for place, text in enumerate(cells))


@dataclass(frozen=True)
class Figure:
    """A chart, which is drawn only where it can be shown."""

    draw: Callable[[], Any]
    """Gives a finished chart or, for a page, a list of panels that are not yet styled."""
    description: str
    """For a reader who cannot see it."""

    def __reduce__(self) -> tuple[Any, ...]:
        # ``draw`` is often a lambda, which would keep a page from being pickled.
        return Figure, (partial(copy, self.draw()), self.description)


Plain = Text | Bullets | TextTable
Description = Iterable[Plain | str]
"""What a result says of itself. A string is a paragraph, and an empty one is left out."""


def as_text(blocks: Iterable[Plain | Figure]) -> str:
    """For a terminal: no charts, and a blank line around each table or list and its caption."""
    shown = [block for block in blocks if not isinstance(block, Figure) and block.to_text()]
    lines = [block.to_text() for block in shown[:1]]
    for before, block in pairwise(shown):
        is_caption = isinstance(block, Text) and block.style in ("caption", "heading")
        is_prose = isinstance(block, Text) and block.style != "code"
        if isinstance(before, Text) and before.style == "caption" and not is_prose:
            lines += [f"  {line}" for line in block.to_text().split("\n")]
        else:
            runs_on = is_prose and not is_caption and isinstance(before, Text)
            lines += [block.to_text()] if runs_on else ["", block.to_text()]
    return "\n".join(lines)
