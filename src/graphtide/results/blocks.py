"""Text, lists and tables as plain values, for a page or a notebook. Their HTML escapes all text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

_TAGS = {"heading": "h3", "code": "pre"}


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
        def attributes(place: int) -> str:
            is_figure = place >= self.left and place not in self.also_left
            return ' scope="col"' * (tag == "th") + ' class="figure"' * is_figure

        return "".join(
            f"<{tag}{attributes(place)}>{escape(str(cell))}</{tag}>"
            for place, cell in enumerate(cells)
        )


Plain = Text | Bullets | Table
