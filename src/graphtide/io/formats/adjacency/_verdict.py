"""Whether a table is a matrix, a list of links, or could be either."""

from typing import Literal

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.core.errors import InputError, phrase
from graphtide.io.columns import vocabulary
from graphtide.io.errors import AmbiguityError
from graphtide.io.formats.adjacency._clues import (
    GLANCE,
    are_like_ends,
    may_name_nodes,
    names_roles,
    rough_entries,
    series_stem,
)
from graphtide.io.formats.adjacency._layout import Layout
from graphtide.io.table import Table
from graphtide.io.text.cells import is_value

_LARGEST_COUNT = 10**6
"""A larger number is more likely an id or a Unix time."""

Verdict = Literal["matrix", "either", "list"]


def verdict(layout: Layout) -> Verdict:
    """What the table's labels and the top left of its entries show."""
    table, first, (height, width) = layout.table, layout.first, layout.shape
    is_labelled = first and layout.columns
    if min(height, width) < 2 or table.cells(0).dtype.is_nested():
        return "list"
    if not is_labelled and height != width and width < 4 - bool(first or layout.columns):
        return "list"
    top = table.frame[:GLANCE, first : first + GLANCE]
    found = [each for each in map(rough_entries, top.iter_columns()) if each is not None]
    if is_labelled and layout.column_places() and 2 * len(found) >= top.width:
        is_counted = height < 4 and layout.columns[0] == "0"  # type: ignore[index]
        # Under ",0,1" pandas also writes a list of two links.
        return _square(np.array(found).T, has_names=True, unsure=True) if is_counted else "matrix"
    if len(found) < top.width:
        return "list"
    entries = np.array(found).T
    is_hollow = height == width > 4 and not entries.diagonal().any()
    if first and table.cells(0).head(GLANCE).is_duplicated().any():
        return "list"
    if table.header and not is_hollow and names_roles(table.header):
        # The columns e1 and e2 are named like the two ends of a link.
        is_numbered = is_labelled and series_stem(table.header) is not None
        is_timed = vocabulary.time_rank(table.header[0]) is not None
        if is_timed or not (is_numbered and (width > 2 or _has_many_loops(entries))):
            return "list"
    if is_labelled:
        shown = _oblong(table, entries)
        return "either" if shown == "list" and _may_be_counts(table, entries) else shown
    if height == width:
        return _square(entries, has_names=bool(layout.columns), unsure=height > 10)
    is_sparse = (
        width > 4
        and (entries == 0).mean() >= 0.5
        and (entries[:, :2] == 0).mean(axis=0).min() >= 0.3
    )
    return "either" if is_sparse or np.isin(entries, (0, 1)).all() else "list"


def _square(entries: Floats, *, has_names: bool, unsure: bool) -> Verdict:
    size, is_symmetric = len(entries), np.array_equal(entries, entries.T)
    has_fractions = (entries[:, :2] % 1).any(axis=0).all()
    is_like_one = not entries.diagonal().any() or np.isin(entries, (0, 1)).all()
    if is_like_one or (has_fractions and (is_symmetric or size > 3)) or (is_symmetric and size > 4):
        return "matrix" if size > 3 - has_names else "either"
    zeros = (entries == 0).mean()
    if size > 10 and zeros >= 0.25:
        return "matrix"
    is_doubtful = (is_symmetric and (has_names or size > 3)) or (zeros >= 0.4 and size > 3)
    return "either" if unsure or is_doubtful else "list"


def _oblong(table: Table, entries: Floats) -> Verdict:
    """Under labels that differ. A list of links has ids in its first two columns of numbers."""
    assert table.header is not None
    is_wide, has_corner = entries.shape[1] > 2, not table.header[0]
    has_words = not all(map(is_value, table.text(0).head(GLANCE).fill_null("0")))
    is_sparse = (entries == 0).mean() >= 0.2 and (entries[:, :2] == 0).mean() >= 0.2
    stem = series_stem(table.header)
    if stem == "" and table.header[1] != "0":
        return "matrix"
    if np.isin(entries, (0, 1)).all():
        return "matrix" if is_wide or (has_words and (has_corner or stem)) else "either"
    if has_corner and has_words:
        return "matrix" if is_wide or is_sparse else "either"
    is_series = bool(stem) and is_wide and not has_corner
    if is_series and (has_words or is_sparse):
        return "matrix"
    if is_sparse and (has_words or entries.shape[1] > 4):
        return "matrix" if entries.shape[1] > 3 else "either"
    # As a list, each name would have just one link, and that to a number.
    has_lone_names = has_words and len(entries) > 2
    return "either" if is_series or has_lone_names or _has_many_loops(entries) else "list"


def _has_many_loops(entries: Floats) -> bool:
    """Two columns of small counts often agree, as the two ends of a link seldom do."""
    return int((entries[:, 0] == entries[:, 1]).sum()) >= max(len(entries) / 10, 2)


def _may_be_counts(table: Table, entries: Floats) -> bool:
    """Whether a row for each site, say, and a column for each species would give this table."""
    assert table.header is not None
    if len(entries) < 3 or entries.max() > _LARGEST_COUNT or not may_name_nodes(*table.header[1:3]):
        return False
    is_numbered = vocabulary.is_label(table.header[0])
    return not (is_numbered and are_like_ends(table.cells(1), table.cells(2)))


def may_be_meant(table: Table) -> bool:
    """For a table whose columns could not be told apart: whether it has the form of a matrix."""
    layout = Layout.of(table)
    top = table.frame[:GLANCE, layout.first : GLANCE]
    is_shaped = (layout.first and layout.columns) or layout.shape[0] == layout.shape[1]
    return (
        bool(is_shaped) and top.width > 1 and all(rough_entries(each) is not None for each in top)
    )


def could_be_either(table: Table) -> InputError:
    cause = "cannot tell whether this is an adjacency matrix or a list of links"
    hint = phrase("Use {matrix:True} or {matrix:False}.")
    return AmbiguityError.of(table.header_error(cause, hint=hint))
