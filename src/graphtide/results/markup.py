"""Tables and their notes as Markdown or LaTeX, in which every cell stays text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from graphtide.core.files import writing
from graphtide.results.blocks import Text, TextTable
from graphtide.results.text import one_line

Printed = Iterable[Text | TextTable]

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "~": "&#126;", "$": "&#36;"}
"""Not every reader of Markdown takes a backslash before these."""
# Besides the marks of style: what would begin a list or a heading, or make a link of an address.
_IN_MARKDOWN = re.compile(r"[\\`*_\[\]|&<>~$@]|:(?=//)|(?<=www)\.", re.IGNORECASE)
_STARTS_A_BLOCK = re.compile(r"^(\d*)([-+#.)])")
_IN_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    # After the \\ that ends a row, these would be taken for its options.
    | {mark: f"{{{mark}}}" for mark in "[*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        '"': r'\texttt{"}',
    }
)


def to_markdown(blocks: Printed) -> str:
    """With tables as GitHub and Pandoc read them."""

    def paragraph(text: str) -> str:
        return _STARTS_A_BLOCK.sub(r"\1\\\2", _markdown(text).strip())

    return _joined(blocks, paragraph, _markdown_table)


def to_latex(blocks: Printed) -> str:
    """A part of a document, which must load the package booktabs."""
    body = _joined(blocks, lambda text: f"\\noindent {_latex(text)}", _latex_table)
    return f"% Needs \\usepackage{{booktabs}}\n{body}"


def write_markup(blocks: Printed, path: str | Path) -> None:
    """LaTeX for ``.tex``, and else Markdown."""
    text = (to_latex if str(path).lower().endswith(".tex") else to_markdown)(blocks)
    with writing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def _joined(
    blocks: Printed, paragraph: Callable[[str], str], table: Callable[[TextTable], Iterator[str]]
) -> str:
    parts = (paragraph(b.text) if isinstance(b, Text) else "\n".join(table(b)) for b in blocks)
    return "\n\n".join(parts) + "\n"


def _markdown(text: str) -> str:
    return _IN_MARKDOWN.sub(lambda mark: _ENTITIES.get(mark[0], f"\\{mark[0]}"), one_line(text))


def _markdown_table(table: TextTable) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    yield line(map(_markdown, table.header))
    yield line(":--" if table.is_left(place) else "--:" for place in range(len(table.header)))
    for place, row in enumerate(table.rows):
        first, *rest = map(_markdown, row)
        yield line([f"**{first}**" if place in table.headings else first, *rest])


def _latex(text: str) -> str:
    # Two hyphens would be joined into a dash, and two commas or apostrophes into a quotation mark.
    return re.sub(r"([-,'])(?=\1)", r"\1{}", one_line(text).translate(_IN_LATEX))


def _latex_table(table: TextTable) -> Iterator[str]:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(cells) + r" \\"

    width = len(table.header)
    sides = "".join("l" if table.is_left(place) else "r" for place in range(width))
    yield r"\medskip"
    yield rf"\noindent\begin{{tabular}}{{{sides}}}"
    yield r"\toprule"
    yield line([_latex(cell) for cell in table.header])
    for place, row in enumerate(table.rows):
        if place == 0 or place in table.headings:
            yield r"\midrule"
        if place in table.headings:
            yield line([rf"\multicolumn{{{width}}}{{l}}{{\emph{{{_latex(row[0])}}}}}"])
            continue
        cells = enumerate(map(_latex, row))
        yield line([c if table.is_left(at) else re.sub(r"^-(?=\d)", "$-$", c) for at, c in cells])
    yield r"\bottomrule"
    yield r"\end{tabular}"
    yield r"\medskip"
