"""From two columns of names to node indices.

Labels come out sorted, so the order of the rows never changes a node's index.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from graphtide.core.arrays import Ints
from graphtide.core.errors import InputError
from graphtide.core.executors import parallel_map
from graphtide.core.ordering import stable_order
from graphtide.io import whole_ids
from graphtide.io.columns.kinds import kind_of
from graphtide.io.table import Table
from graphtide.network import Network
from graphtide.network.modes import labels_apart, labels_of_ids

_INTEGERS = (pl.Int64, pl.Int32, pl.UInt32)


class Nodes(NamedTuple):
    labels: pl.Series
    source: Ints
    target: Ints


def node_ids(table: Table, source: int, target: int) -> list[pl.Series]:
    """The two columns as whole numbers, text, or lists."""
    ids = [table.ids(source), table.ids(target)]
    written = [table.cells(source).dtype, table.cells(target).dtype]
    is_restored = any(each.dtype != dtype for each, dtype in zip(ids, written, strict=True))
    # Beside 1.5 and 2.0, a column of 1.0 and 2.0 holds names such as versions.
    if is_restored and any(map(whole_ids.has_floats, ids)):
        return [_as_written(table, column) for column in (source, target)]
    return ids


def _as_written(table: Table, column: int) -> pl.Series:
    cells = table.cells(column)
    return cells.cast(pl.String) if cells.dtype.is_float() else table.text(column)


def node_labels(table: Table, column: int, net: Network) -> list[str | None]:
    """The label of the node that each cell of another table names, or None if there is none.

    With two modes, a header that names a side says whose ids these are.
    """
    ids, labels = table.text(column), net.labels.to_list()
    kind = kind_of(table.header[column]).name if table.header else ""
    if net.modes is not None and kind in net.modes.names:
        ids = labels_of_ids(net.modes, net.labels, net.modes.names.index(kind), ids)
    names = ids.drop_nulls().unique(maintain_order=True).to_list()
    try:
        nodes = dict(zip(names, net.find_nodes(names), strict=True))
    except InputError as error:
        raise table.error(f"in {table.label(column)}, {error.cause}", hint=error.hint) from error
    return [None if (node := nodes.get(name)) is None else labels[node] for name in ids]


def index_nodes(source: pl.Series, target: pl.Series) -> Nodes:
    """A name means one node, whichever column it is in."""
    labels, (sources, targets) = _indexed([source, target])
    return Nodes(labels, sources, targets)


def index_sides(
    source: pl.Series, target: pl.Series, names: Sequence[str], *, always: bool
) -> tuple[Nodes, Ints]:
    """Each column names its own nodes. Also each node's side. ``always`` forces prefixes."""
    (first, (sources,)), (second, (targets,)) = _indexed([source]), _indexed([target])
    labels = pl.concat(labels_apart(first, second, names, always=always))
    targets += np.int32(len(first))
    return Nodes(labels, sources, targets), np.repeat([0, 1], [len(first), len(second)])


def _indexed(columns: Sequence[pl.Series]) -> tuple[pl.Series, list[Ints]]:
    if all(each.dtype in _INTEGERS for each in columns):
        return _index_numbers([each.cast(pl.Int64) for each in columns])
    return _index_text([each.cast(pl.String) for each in columns])


def _index_numbers(columns: Sequence[pl.Series]) -> tuple[pl.Series, list[Ints]]:
    both = pl.concat(columns)
    extremes: Any = (both.min(), both.max())
    low, high = extremes
    if high - low > 2 * len(both) + 1000:
        return _index_sparse_numbers(columns)
    # Ids that fill their range are looked up in an array, several times faster than by hashing.
    present = np.zeros(high - low + 1, dtype=np.bool_)

    def mark(column: pl.Series) -> None:
        for chunk in column.get_chunks():
            present[chunk.to_numpy() - low] = True

    parallel_map(mark, columns)
    index = None if present.all() else np.cumsum(present, dtype=np.int32) - np.int32(1)

    def look_up(column: pl.Series) -> Ints:
        nodes, done = np.empty(len(column), np.int32), 0
        for chunk in column.get_chunks():
            places = chunk.to_numpy() - low
            nodes[done : done + len(places)] = places if index is None else index[places]
            done += len(places)
        return nodes

    return pl.Series(np.flatnonzero(present) + low).cast(pl.String), parallel_map(look_up, columns)


def _index_sparse_numbers(columns: Sequence[pl.Series]) -> tuple[pl.Series, list[Ints]]:
    ranked = [_ranked(column) for column in columns]
    ids = np.sort(np.concatenate([distinct for distinct, _ in ranked]))
    names = pl.Series(ids).set_sorted().unique(maintain_order=True)
    return names.cast(pl.String), [
        np.searchsorted(names.to_numpy(), distinct).astype(np.int32)[ranks]
        for distinct, ranks in ranked
    ]


def _ranked(ids: pl.Series) -> tuple[Ints, Ints]:
    """The distinct ids in order, and each row's place among them."""
    values = ids.to_numpy()
    order = stable_order(values)
    values = values[order]
    is_new = np.concatenate([[True], values[1:] != values[:-1]])
    ranks = np.empty(len(values), dtype=np.int32)
    ranks[order] = np.cumsum(is_new, dtype=np.int32) - np.int32(1)
    return values[is_new], ranks


def _index_text(columns: Sequence[pl.Series]) -> tuple[pl.Series, list[Ints]]:
    # A mapping of its own is freed with the columns; polars' global one lives for ever.
    coded = pl.concat(columns).cast(pl.Categorical(pl.Categories.random()))
    distinct = coded.unique()
    names = distinct.cast(pl.String)
    order = names.arg_sort()
    codes = distinct.to_physical().gather(order).to_numpy()
    index = np.empty(codes.max() + 1, dtype=np.int32)
    index[codes] = np.arange(len(codes))
    parts = np.split(coded.to_physical().to_numpy(), len(columns))
    return names.gather(order), [index[part] for part in parts]
