"""From a matrix to a network of one snapshot."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from graphtide.core.errors import phrase
from graphtide.io.columns.numbers import looks_numeric, read_numbers
from graphtide.io.errors import AmbiguityError
from graphtide.io.formats.adjacency._clues import spelled
from graphtide.io.formats.adjacency._layout import Layout
from graphtide.io.table import Table
from graphtide.io.wording import quoted
from graphtide.network import Network, Origin
from graphtide.network.modes import labels_apart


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
    told = (account, *notes, *table.notes)
    is_numbered = rows is None and columns is None
    origin = Origin(table.name, net.event_count, {}, told, is_numbered=is_numbered)
    return replace(net, origin=origin)


def _sparse(layout: Layout) -> tuple[Any, bool]:
    """The entries, and whether all on one side of the diagonal are blank."""
    from scipy import sparse

    table, rows, values = layout.table, [], []
    is_filled = [False, False]
    for place, column in enumerate(range(layout.first, table.width)):
        if (cells := table.cells(column)).dtype == pl.String:
            frame = table.frame.with_columns(spelled(cells))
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
