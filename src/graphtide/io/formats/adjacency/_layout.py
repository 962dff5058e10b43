"""Where a matrix has its labels, its entries and its margins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from graphtide.core.arrays import Floats
from graphtide.io.columns import kinds
from graphtide.io.columns.totals import TOTALS
from graphtide.io.formats.adjacency._clues import (
    GLANCE,
    are_like_ends,
    may_name_nodes,
    names_roles,
    rough_entries,
    series_stem,
)
from graphtide.io.table import Table
from graphtide.io.text.cells import folded_label, is_value
from graphtide.io.wording import quoted

_IDS = (pl.String, pl.Int64)


@dataclass(frozen=True)
class Layout:
    table: Table
    first: int
    """The first column of entries: 1 if the rows are labelled."""
    columns: Sequence[str] | None
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Table) -> "Layout":
        if table.header and table.index == (table.width - 1,) and table.cells(-1).dtype in _IDS:
            # A pandas index labels the rows, though it comes last.
            frame = table.frame.select(pl.last(), pl.exclude(table.frame.columns[-1]))
            table = replace(table, frame=frame, header=("", *table.header[:-1]))
        names = table.header or ("",) * table.width
        kept = [at for at, name in enumerate(names) if name or not table.is_blank(at)]
        if table.header and 0 < len(kept) < table.width:
            table = replace(
                table, frame=table.frame[:, kept], header=(*(names[at] for at in kept),)
            )
        header = table.header
        if header is None and (header := _header_of_ids(table)):
            table = replace(table, header=header, frame=table.frame[1:], lines=table.lines[1:])  # type: ignore[index]
        has_corner = header is not None and (
            not header[0]
            or table.width == table.height + 1
            or (not is_value(header[0]) and _heads_row_ids(table))
        )
        first = int(has_corner or rough_entries(table.cells(0).head(GLANCE)) is None)
        return _without_totals(cls(table, first, header and header[first:]))

    @property
    def shape(self) -> tuple[int, int]:
        return self.table.height, self.table.width - self.first

    def rows(self) -> list[str] | None:
        return self.table.names(0).to_list() if self.first else None

    def column_places(self) -> list[int] | None:
        """The row of each column's node, if rows and columns are the same nodes."""
        count, width = self.shape
        if count != width:
            return None
        if not self.first or not self.columns:
            return list(range(count))
        rows = self.table.text(0).fill_null("").to_list()
        for spell in (str, folded_label):
            places = {spell(name): place for place, name in enumerate(rows)}
            found = [places.get(spell(name), -1) for name in self.columns]
            if sorted(found) == list(range(count)):
                return found
        return None


def _header_of_ids(table: Table) -> tuple[str, ...] | None:
    """The first row, if it is like ``person, 11, 12``, or is pandas' ``0, 1, 2`` above a square."""
    if table.lines is None or table.height < 4 or table.width < 3:
        return None
    corner, *ids = row = tuple(map(str, table.frame.row(0)))
    if row == tuple(map(str, range(table.width))):
        is_header = table.height == table.width + 1 and rough_entries(table.cells(0)) is not None
    else:
        are_rising = all(a.zfill(20) < b.zfill(20) for a, b in pairwise(ids))
        is_kind = bool(kinds.kind_of(corner).family)
        is_header = is_kind and are_rising and all(map(str.isdecimal, ids))
    return row if is_header else None


def _heads_row_ids(table: Table) -> bool:
    """Whether the first column, though it may hold numbers, is unlike those beside it."""
    assert table.header is not None
    if series_stem(table.header) is not None:
        return True
    first, *rest = map(rough_entries, table.frame[:GLANCE, :GLANCE])
    if first is None or len(np.unique(first)) < max(len(first), 3):
        return False
    is_binary = all(each is not None and np.isin(each, (0, 1)).all() for each in rest)
    kind = kinds.kind_of(table.header[0])
    if is_binary or kind.is_id or kind.family:
        return True
    numbers = [each for each in rest if each is not None]
    return len(numbers) == len(rest) > 1 and _counts_its_rows(table, first, numbers[-1])


def _counts_its_rows(table: Table, first: Floats, last: Floats) -> bool:
    """As ``site`` does in ``site, oak, ash``, and as the sources of a short list may by chance."""
    assert table.header is not None
    if table.width == table.height or (np.diff(first) != 1).any():
        return False
    corner, one, other = table.header[:3]
    is_corner = len(corner) > 1 and kinds.verdict(corner, one) != "one"
    if not is_corner or not may_name_nodes(one, other) or names_roles(table.header):
        return False
    has_times = (np.diff(last) >= 0).all() and len(np.unique(last)) > len(last) / 2
    return not has_times and not are_like_ends(table.cells(0), table.cells(1))


def _without_totals(layout: Layout) -> Layout:
    """The margins that a spreadsheet or ``crosstab`` adds are no nodes."""
    table, columns = layout.table, layout.columns
    if not (layout.first and columns and min(layout.shape) > 2):
        return layout
    frame, notes = table.frame, []
    if columns[-1].lower() in TOTALS:
        notes.append(f"Set aside the column {quoted(columns[-1])}.")
        frame, columns = frame[:, :-1], columns[:-1]
    if str(last := frame[-1, 0]).lower() in TOTALS:
        notes.append(f"Set aside the row {quoted(last)}.")
        frame = frame[:-1]
    return Layout(replace(table, frame=frame), layout.first, columns, tuple(notes))
