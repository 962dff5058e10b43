"""A result's blocks and main table, cut to a size that a page or a notebook can hold."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from graphtide.results.blocks import Bullets, Figure, Plain, Text, TextTable
from graphtide.results.text import counted

if TYPE_CHECKING:
    import polars as pl

_MOST_COLUMNS = 24
_LONGEST_CELL = 300
_LONGEST_TEXT = 5000
_MOST_BLOCKS = 120


def bounded(blocks: Iterable[Plain | Figure], most_rows: int) -> tuple[list[Plain], list[Figure]]:
    """The words and tables, each cut to ``most_rows`` and saying so; and the charts."""
    words: list[Plain] = []
    figures: list[Figure] = []
    for block in blocks:
        if isinstance(block, Figure):
            figures.append(block)
        else:
            words += _bounded(block, most_rows)
    if len(words) > _MOST_BLOCKS:
        words[_MOST_BLOCKS:] = [Text("The summary goes on.", "small")]
    return words, figures


def _bounded(block: Plain, most_rows: int) -> list[Plain]:
    if isinstance(block, TextTable):
        count = len(block.rows)
        rows = [_cut_row(row) for row in block.rows[:most_rows]]
        block = replace(block, header=_cut_row(block.header), rows=rows)
    elif isinstance(block, Bullets):
        count = len(block.items)
        block = Bullets([_cut(item, _LONGEST_TEXT) for item in block.items[:most_rows]])
    else:
        lines = block.text.split("\n")
        count = len(lines)
        block = replace(block, text="\n".join(_cut(x, _LONGEST_TEXT) for x in lines[:most_rows]))
    more = [Text(f"And {count - most_rows:,} more.", "small")] if count > most_rows else []
    return [block, *more]


def _cut_row(row: Sequence[str]) -> list[str]:
    cells = [_cut(cell, _LONGEST_CELL) for cell in row[:_MOST_COLUMNS]]
    return cells + ["…"] * (len(row) > _MOST_COLUMNS)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"


def frame_table(frame: "pl.DataFrame", most_rows: int) -> tuple[TextTable, str]:
    """The top left of a table, and words for how much of it that is."""
    shown = frame[:most_rows, :_MOST_COLUMNS]
    table = as_table(shown)
    extent = counted(frame.height, "row")
    if shown.height < frame.height:
        extent = f"the first {shown.height:,} of {extent}"
    if shown.width < frame.width:
        extent += f", and the first {shown.width} of {frame.width:,} columns"
    rows = list(map(_cut_row, table.rows))
    return replace(table, header=_cut_row(table.header), rows=rows), extent


def as_table(frame: "pl.DataFrame") -> TextTable:
    """Every cell, as a person reads it."""
    rows = [[_cell(value) for value in row] for row in frame.iter_rows()]
    words = [place for place, dtype in enumerate(frame.dtypes) if not dtype.is_numeric()]
    return TextTable(frame.columns, rows, left=0, also_left=words)


def _cell(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        # A large number may be a time, which needs all its digits.
        return f"{value:.15g}" if abs(value) >= 1e5 else f"{value:.6g}"
    return str(value)
