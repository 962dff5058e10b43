"""What the headers and the first cells of a table say of its form."""

import re
from collections.abc import Sequence
from string import digits

import numpy as np
import polars as pl

from graphtide.core.arrays import Floats
from graphtide.io.columns import kinds, vocabulary
from graphtide.io.columns.numbers import is_gap, looks_numeric
from graphtide.io.text.cells import TICKS

GLANCE = 40
"""The rows and columns that tell a matrix from a list."""
_FEW_COLUMNS = 8
"""Among more, a header such as ``u`` or ``day`` may well be a node's name."""
_MANY_ROWS = 200
_ANY_COLUMN = ("", "v", "x", "c", "col", "column", "var", "field")


def spelled(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().replace(TICKS)


def rough_entries(cells: pl.Series) -> Floats | None:
    """Rough values, with 0 for a gap. None if a cell is no number."""
    if cells.dtype == pl.String:
        text = spelled(cells)
        if not (looks_numeric(text) | is_gap(text)).all():
            return None
        cells = text.str.replace(",", ".").cast(pl.Float64, strict=False)
    elif not (cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null)):
        return None
    return np.nan_to_num(cells.cast(pl.Float64).to_numpy())


def series_stem(header: Sequence[str]) -> str | None:
    """``e`` for ``person, e1, e2``, and "" for plain ids. None unless only the corner differs."""
    corner, *stems = (name.rstrip(digits) if name[-1:].isdecimal() else None for name in header)
    return stems[0] if len(set(stems)) == 1 and corner not in stems else None


def names_roles(header: Sequence[str]) -> bool:
    def is_role(name: str) -> bool:
        is_value_name = vocabulary.is_quantity(name) or vocabulary.time_rank(name) is not None
        return not re.search(r"\d", name) and (
            is_value_name or vocabulary.node_end(name) is not None
        )

    if vocabulary.node_end(header[0]) is not None:
        header = header[1:]  # A cross table of sources and targets has that in its corner.
    if len(header) > _FEW_COLUMNS:
        header = [name for name in header[:_FEW_COLUMNS] if len(name) > 1]
        return bool(vocabulary.node_pairs(header)) or sum(map(is_role, header)) > 1
    is_pair = vocabulary.node_pairs(header) or kinds.node_pairs(header)
    return bool(is_pair) or any(map(is_role, header))


def may_name_nodes(one: str, other: str) -> bool:
    """Unlike ``oak, ash`` or ``plot1, plot2``, programs head any columns ``V1, V2`` or ``0, 1``."""
    stem = series_stem(["", one, other])
    if stem is None:
        return (one, other) == ("A", "B") or kinds.verdict(one, other) not in ("one", "unsaid")
    return vocabulary.plain(stem) not in _ANY_COLUMN


def are_like_ends(one: pl.Series, other: pl.Series) -> bool:
    """The ends of links share their values, but hardly ever in one row."""
    one, other = (cells.cast(pl.Int64, strict=False) for cells in (one, other))
    if one.has_nulls() or other.has_nulls():
        return False
    rows, ids = len(one), np.union1d(one, other)
    # In a few rows, counts may do so by chance. Ids also begin at 0 or 1, and leave no gap.
    if rows < _MANY_ROWS and (ids[0] > 1 or (rows < GLANCE and np.ptp(ids) >= len(ids))):
        return False
    shared = one.unique().is_in(other.implode()).sum()
    are_alike = 2 * shared >= max(one.n_unique(), other.n_unique())
    return bool(are_alike and (one == other).sum() <= rows / 100)
