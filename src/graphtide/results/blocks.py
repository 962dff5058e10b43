"""Text, lists and tables as plain values, for a page or a notebook. Their HTML escapes all text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

_TAGS = {"heading": "h3", "code": "pre"}
_SHORT = 25


@dataclass(frozen=True)
class Text:
    text: str
    style: str = "plain"
    """plain, lead, caption, caution, small, code or heading."""

    def to_html(self) -> str:
        tag = _TAGS.get(self.style, "p")
        return f'<{tag} class="{escape(self.style)}">{escape(self.text)}</{tag}>'


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]

    def to_html(self) -> str:
        return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in self.items)}</ul>"


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: int = 1
    """How many columns are flush left."""
    marked: int | None = None
    """The row to stress."""
    also_left: Sequence[int] = ()
    """Later columns that hold words."""

    def to_html(self) -> str:
        head = f"<thead><tr>{self._cells('th', self.header)}</tr></thead>" if self.header else ""
        body = "\n".join(
            ('<tr class="marked">' if place == self.marked else "<tr>")
            + f"{self._cells('td', row)}</tr>"
            for place, row in enumerate(self.rows)
        )
        return f'<div class="scroll"><table>{head}<tbody>\n{body}\n</tbody></table></div>'

    def _cells(self, tag: str, cells: Iterable[str]) -> str:
        def cell(place: int, text: str) -> str:
            attributes = ' scope="col"' * (tag == "th")
            if place >= self.left and place not in self.also_left:
                attributes += ' class="figure"'
            elif len(text) <= _SHORT and re.search("[ -]", text):
                # A phone would break a date or 1e-08 across lines.
                attributes += ' class="short"'
            return f"<{tag}{attributes}>{escape(text)}</{tag}>"

        return "".join(cell(place, str(text)) for place, text in enumerate(cells))


Plain = Text | Bullets | Table
