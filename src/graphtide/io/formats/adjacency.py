"""Tables that are matrices, with a row and a column a node, and not lists of links."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from string import digits
from typing import Any, Literal

import numpy as np
import polars as pl

from graphtide.core.arrays import Floats
from graphtide.core.errors import InputError, phrase
from graphtide.io.columns import kinds, vocabulary
from graphtide.io.columns.numbers import is_gap, looks_numeric, read_numbers
from graphtide.io.errors import AmbiguityError
from graphtide.io.table import Table
from graphtide.io.text.cells import TICKS, folded_label, is_value
from graphtide.io.wording import quoted
from graphtide.network import Network, Origin
from graphtide.network.modes import labels_apart

_GLANCE = 40
"""The rows and columns that tell a matrix from a list."""
_FEW_COLUMNS = 8
"""Among more, a header such as ``u`` or ``day`` may well be a node's name."""
_MANY_ROWS = 200
_LARGEST_COUNT = 10**6
"""A larger number is more likely an id or a Unix time."""
_ANY_COLUMN = ("", "v", "x", "c", "col", "column", "var", "field")
_IDS = (pl.String, pl.Int64)
_TOTALS = ("total", "sum", "all", "grand total")

Verdict = Literal["matrix", "either", "list"]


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
        first = int(has_corner or _entries(table.cells(0).head(_GLANCE)) is None)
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
        is_header = table.height == table.width + 1 and _entries(table.cells(0)) is not None
    else:
        are_rising = all(a.zfill(20) < b.zfill(20) for a, b in pairwise(ids))
        is_kind = bool(kinds.kind_of(corner).family)
        is_header = is_kind and are_rising and all(map(str.isdecimal, ids))
    return row if is_header else None


def _series_stem(header: Sequence[str]) -> str | None:
    """``e`` for ``person, e1, e2``, and "" for plain ids. None unless only the corner differs."""
    corner, *stems = (name.rstrip(digits) if name[-1:].isdecimal() else None for name in header)
    return stems[0] if len(set(stems)) == 1 and corner not in stems else None


def _heads_row_ids(table: Table) -> bool:
    """Whether the first column, though it may hold numbers, is unlike those beside it."""
    assert table.header is not None
    if _series_stem(table.header) is not None:
        return True
    first, *rest = map(_entries, table.frame[:_GLANCE, :_GLANCE])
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
    if not is_corner or not _may_name_nodes(one, other) or _names_roles(table.header):
        return False
    has_times = (np.diff(last) >= 0).all() and len(np.unique(last)) > len(last) / 2
    return not has_times and not _are_like_ends(table.cells(0), table.cells(1))


def _spelled(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().replace(TICKS)


def _entries(cells: pl.Series) -> Floats | None:
    """Rough values, with 0 for a gap. None if a cell is no number."""
    if cells.dtype == pl.String:
        text = _spelled(cells)
        if not (looks_numeric(text) | is_gap(text)).all():
            return None
        cells = text.str.replace(",", ".").cast(pl.Float64, strict=False)
    elif not (cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null)):
        return None
    return np.nan_to_num(cells.cast(pl.Float64).to_numpy())


def _names_roles(header: Sequence[str]) -> bool:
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


def verdict(layout: Layout) -> Verdict:
    """What the table's labels and the top left of its entries show."""
    table, first, (height, width) = layout.table, layout.first, layout.shape
    is_labelled = first and layout.columns
    if min(height, width) < 2 or table.cells(0).dtype.is_nested():
        return "list"
    if not is_labelled and height != width and width < 4 - bool(first or layout.columns):
        return "list"
    top = table.frame[:_GLANCE, first : first + _GLANCE]
    found = [each for each in map(_entries, top.iter_columns()) if each is not None]
    if is_labelled and layout.column_places() and 2 * len(found) >= top.width:
        is_counted = height < 4 and layout.columns[0] == "0"  # type: ignore[index]
        # Under ",0,1" pandas also writes a list of two links.
        return _square(np.array(found).T, has_names=True, unsure=True) if is_counted else "matrix"
    if len(found) < top.width:
        return "list"
    entries = np.array(found).T
    is_hollow = height == width > 4 and not entries.diagonal().any()
    if first and table.cells(0).head(_GLANCE).is_duplicated().any():
        return "list"
    if table.header and not is_hollow and _names_roles(table.header):
        # The columns e1 and e2 are named like the two ends of a link.
        is_numbered = is_labelled and _series_stem(table.header) is not None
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
    has_words = not all(map(is_value, table.text(0).head(_GLANCE).fill_null("0")))
    is_sparse = (entries == 0).mean() >= 0.2 and (entries[:, :2] == 0).mean() >= 0.2
    stem = _series_stem(table.header)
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
    if (
        len(entries) < 3
        or entries.max() > _LARGEST_COUNT
        or not _may_name_nodes(*table.header[1:3])
    ):
        return False
    is_numbered = vocabulary.is_label(table.header[0])
    return not (is_numbered and _are_like_ends(table.cells(1), table.cells(2)))


def _may_name_nodes(one: str, other: str) -> bool:
    """Unlike ``oak, ash`` or ``plot1, plot2``, programs head any columns ``V1, V2`` or ``0, 1``."""
    stem = _series_stem(["", one, other])
    if stem is None:
        return (one, other) == ("A", "B") or kinds.verdict(one, other) not in ("one", "unsaid")
    return vocabulary.plain(stem) not in _ANY_COLUMN


def _are_like_ends(one: pl.Series, other: pl.Series) -> bool:
    """The ends of links share their values, but hardly ever in one row."""
    one, other = (cells.cast(pl.Int64, strict=False) for cells in (one, other))
    if one.has_nulls() or other.has_nulls():
        return False
    rows, ids = len(one), np.union1d(one, other)
    # In a few rows, counts may do so by chance. Ids also begin at 0 or 1, and leave no gap.
    if rows < _MANY_ROWS and (ids[0] > 1 or (rows < _GLANCE and np.ptp(ids) >= len(ids))):
        return False
    shared = one.unique().is_in(other.implode()).sum()
    are_alike = 2 * shared >= max(one.n_unique(), other.n_unique())
    return bool(are_alike and (one == other).sum() <= rows / 100)


def may_be_meant(table: Table) -> bool:
    """For a table whose columns could not be told apart: whether it has the form of a matrix."""
    layout = Layout.of(table)
    top = table.frame[:_GLANCE, layout.first : _GLANCE]
    is_shaped = (layout.first and layout.columns) or layout.shape[0] == layout.shape[1]
    return bool(is_shaped) and top.width > 1 and all(_entries(each) is not None for each in top)


def could_be_either(table: Table) -> InputError:
    cause = "cannot tell whether this is an adjacency matrix or a list of links"
    hint = phrase("Use {matrix:True} or {matrix:False}.")
    return AmbiguityError.of(table.header_error(cause, hint=hint))


def _sparse(layout: Layout) -> tuple[Any, bool]:
    """The entries, and whether all on one side of the diagonal are blank."""
    from scipy import sparse

    table, rows, values = layout.table, [], []
    is_filled = [False, False]
    for place, column in enumerate(range(layout.first, table.width)):
        if (cells := table.cells(column)).dtype == pl.String:
            frame = table.frame.with_columns(_spelled(cells))
            numbers = read_numbers(replace(table, frame=frame), column, gaps=True)
        else:
            numbers = read_numbers(table, column, gaps=True)
        entries = numbers.cast(pl.Float64).to_numpy()
        filled = np.flatnonzero(~np.isnan(entries))
        if len(filled):
            is_filled = [is_filled[0] or filled[0] < place, is_filled[1] or filled[-1] > place]
        rows.append(filled[entries[filled] != 0])
        values.append(entries[rows[-1]])
    starts = np.cumsum([0, *map(len, rows)])
    parts = np.concatenate(values), np.concatenate(rows), starts
    is_half = is_filled[0] != is_filled[1] and sum(map(len, rows)) > 0 and _has_zeros(layout)
    return sparse.csc_array(parts, shape=layout.shape), is_half


def _has_zeros(layout: Layout) -> bool:
    """Where no 0 is written, a blank is one, and says nothing of direction."""
    entries = layout.table.frame[:, layout.first :]
    return any(cells.cast(pl.Float64, strict=False).eq(0).any() for cells in entries)


def _without_totals(layout: Layout) -> Layout:
    """The margins that a spreadsheet or ``crosstab`` adds are no nodes."""
    table, columns = layout.table, layout.columns
    if not (layout.first and columns and min(layout.shape) > 2):
        return layout
    frame, notes = table.frame, []
    if columns[-1].lower() in _TOTALS:
        notes.append(f"Set aside the column {quoted(columns[-1])}.")
        frame, columns = frame[:, :-1], columns[:-1]
    if str(last := frame[-1, 0]).lower() in _TOTALS:
        notes.append(f"Set aside the row {quoted(last)}.")
        frame = frame[:-1]
    return Layout(replace(table, frame=frame), layout.first, columns, tuple(notes))


def _distinct(layout: Layout, names: Sequence[str] | None, what: str) -> pl.Series | None:
    if names is None:
        return None
    labels = pl.Series(names, dtype=pl.String)
    if len(faulty := labels.filter(labels.is_duplicated() | (labels == ""))):
        cause = (
            f"two {what}s are named {quoted(faulty[0])}" if faulty[0] else f"a {what} has no name"
        )
        raise layout.table.header_error(f"in the matrix, {cause}", hint="Give each its own name.")
    return labels


def network(layout: Layout, directed: bool | None, two_mode: bool | None) -> Network:
    """One snapshot, at time 0. A link goes from its row's node to its column's."""
    table, (height, width), notes = layout.table, layout.shape, list(layout.notes)
    if not width:
        raise table.header_error("the matrix has no entries", hint=phrase("Give {separator}."))
    matrix, is_half = _sparse(layout)
    rows = _distinct(layout, layout.rows(), "row")
    columns = _distinct(layout, layout.columns, "column")
    places = layout.column_places()
    if places is not None and not two_mode:
        labels = next(
            (each for each in (rows, columns) if each is not None), _counting(table, height)
        )
        matrix = matrix[:, np.argsort(places)]
        net = _one_mode(
            matrix + matrix.T - _diagonal(matrix) if is_half else matrix, labels, directed
        )
    else:
        rows = _counting(table, height) if rows is None else rows
        columns = _counting(table, width) if columns is None else columns
        net = _of_two_lists(table, matrix, rows, columns, directed, two_mode)
    account = f"It is a matrix of {height:,} rows and {width:,} columns: one snapshot, at time 0."
    if net.modes is not None:
        notes.append("Its rows and its columns are two modes.")
    elif net.directed:
        notes.append("Its links are directed, from row to column.")
    origin = Origin(table.name, net.event_count, {}, (account, *notes, *table.notes))
    return replace(net, origin=origin)


def _counting(table: Table, count: int) -> pl.Series:
    """A file's rows count from 1, and a dataframe's from 0."""
    return (pl.int_range(count, eager=True) + int(table.lines is not None)).cast(pl.String)


def _diagonal(matrix: Any) -> Any:
    from scipy import sparse

    return sparse.diags_array(matrix.diagonal())


def _one_mode(matrix: Any, labels: pl.Series, directed: bool | None) -> Network:
    net = Network.from_scipy(matrix, labels, directed=directed or None)
    return net.as_undirected() if directed is False else net


def _of_two_lists(
    table: Table,
    matrix: Any,
    rows: pl.Series,
    columns: pl.Series,
    directed: bool | None,
    two_mode: bool | None,
) -> Network:
    """A table of who wrote to whom lacks the row of anyone who wrote nothing."""
    from scipy import sparse

    shared = rows.filter(rows.is_in(columns.implode()) & ~looks_numeric(rows))
    if two_mode is None and len(shared) >= max(min(len(rows), len(columns)) / 2, 1):
        cause = f"its rows and columns differ, but share names such as {quoted(shared[0])}"
        hint = phrase("Use {two_mode:True} or {two_mode:False}.")
        raise AmbiguityError.of(table.header_error(cause, hint=hint))
    if two_mode is not False:
        labels = pl.concat(labels_apart(rows, columns))
        return Network.from_scipy(matrix, labels, directed=directed, two_mode=True)
    labels, entries = pl.concat([rows, columns]).unique(maintain_order=True), matrix.tocoo()
    places = columns.cast(pl.Enum(labels)).to_physical().to_numpy().astype(np.int64)
    parts = entries.data, (entries.row, places[entries.col])
    return _one_mode(sparse.coo_array(parts, shape=(len(labels),) * 2), labels, directed)
