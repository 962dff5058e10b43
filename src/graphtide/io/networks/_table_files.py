"""Several tables as one history: its snapshots, or the parts of its log."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl

from graphtide.core import sources
from graphtide.core.errors import InputError, phrase
from graphtide.io.columns import vocabulary
from graphtide.io.columns.assignment import assign_roles
from graphtide.io.errors import AmbiguityError, NoRowsError, no_rows
from graphtide.io.formats import snapshots
from graphtide.io.formats.file_times import are_dated, file_times, times_in_names
from graphtide.io.formats.graphs.files import edges_limit, is_graph_file, mixed_files
from graphtide.io.formats.inputs import TableFiles
from graphtide.io.formats.snapshots import Snapshot
from graphtide.io.formats.tables import stacked
from graphtide.io.networks._node_columns import with_joined_targets, with_kind_columns
from graphtide.io.networks._table_reader import Reading, TableReader
from graphtide.io.networks.edge_table import named_columns
from graphtide.io.options import TableOptions
from graphtide.io.table import Table
from graphtide.io.text import declarations
from graphtide.io.wording import bare, name_of_all, some
from graphtide.network import Network

_PART = re.compile(r"part[-_.]?\d|chunk[-_.]?\d")
_LEAST_CALENDAR = 10**8
"""Numbers from here up are Unix times sooner than weights."""


class _Files:
    """Tables that are read when first needed, and let go once taken."""

    def __init__(self, data: TableFiles, reader: TableReader) -> None:
        self.data, self.reader = data, reader
        self.names = list(map(sources.name_of, data.files))
        self.are_parts = all(_PART.match(bare(name)) for name in self.names)
        self.held: dict[int, Table | None] = {}
        self.empty: list[str] = []

    def _held(self, place: int) -> Table | None:
        if place not in self.held:
            self.held[place] = _loaded(self.reader, self.data.files[place])
        return self.held[place]

    def with_rows(self) -> Iterator[Table]:
        return filter(None, map(self._held, range(len(self.names))))

    def first(self) -> Table:
        if (table := next(self.with_rows(), None)) is None:
            raise no_rows(name_of_all(self.names), "every file is empty")
        return table

    def take(self, place: int) -> Table | None:
        if self._held(place) is None:
            self.empty.append(bare(self.names[place]))
        return self.held.pop(place)

    def by_timed_folder(self) -> list[tuple[str, list[int]]]:
        """The places of each folder's files, if such as ``year=2020`` tells the folders apart."""
        places: dict[str, list[int]] = {}
        for place, name in enumerate(self.names):
            places.setdefault(str(PurePath(name).parent), []).append(place)
        return list(places.items()) if len(places) > 1 and are_dated(list(places)) else []

    def notes(self) -> list[str]:
        empty = [f"There are no rows in {some(self.empty)}."] if self.empty else []
        return [*self.data.notes, *empty]


def _loaded(reader: TableReader, source: Any) -> Table | None:
    """None for a file without rows."""
    loaded = sources.load(source, edges_limit)
    if is_graph_file(loaded.data):
        raise mixed_files(loaded.name)
    try:
        return reader.table(loaded)
    except NoRowsError:
        return None


def _time_column(reader: TableReader, table: Table) -> int | None:
    if reader.roles["time"] is False or reader.without_times(table) is not None:
        return None
    named, ignored = named_columns(reader.roles, reader.ignore)
    declared = declarations.declaration_of(table)
    table, named, _ = with_joined_targets(table, named, reader.split)
    table, named = with_kind_columns(table, named, ignored)
    roles = assign_roles(table, declared, named, timeless=False, ignore=ignored)
    return roles.columns.get("time")


def _is_surely_time(reader: TableReader, table: Table, column: int) -> bool:
    """A third column of small numbers, that nothing names, may as well hold weights."""
    if reader.roles["time"] is not None or column != 2:
        return True
    if table.header and vocabulary.time_rank(table.header[column]) is not None:
        return True
    typical: Any = table.cells(column).cast(pl.Float64, strict=False).median()
    return typical is None or typical >= _LEAST_CALENDAR or 1800 <= typical <= 2100


def read_files(reader: TableReader, data: TableFiles, times: str | Sequence[Any] | None) -> Reading:
    """Snapshots, unless their rows have times or their names call them parts."""
    files = _Files(data, reader)
    first = files.first()
    column, roles = _time_column(reader, first), {}
    groups = [(name, [place]) for place, name in enumerate(files.names)]
    if column is None:
        if files.are_parts and (by_folder := files.by_timed_folder()):
            groups = by_folder
        elif times is None and files.are_parts:
            return _log(reader, files)
    else:
        is_sure = _is_surely_time(reader, first, column)
        if (is_sure or times is None) and not _are_snapshots(files, column, is_sure, times):
            return _log(reader, files)
        if not is_sure and reader.roles["weight"] is None:
            roles = {"weight": column + 1}
    del first
    found = file_times([name for name, _ in groups], times, TableOptions(**reader.options))

    def each_snapshot() -> Iterator[Snapshot]:
        for place in np.argsort(found.stored, kind="stable").tolist():
            net, (name, places) = None, groups[place]
            if parts := list(filter(None, map(files.take, places))):
                table = parts[0] if len(parts) == 1 else stacked(parts, name)
                net = reader.without_times(table) or reader.snapshot(table, **roles)
            yield Snapshot(found.stored[place], net)

    net = snapshots.history(each_snapshot(), found, name_of_all(files.names))
    origin = net.origin and net.origin.with_notes(*files.notes())
    return Reading(replace(net, origin=origin), is_sequence=True)


def _log(reader: TableReader, files: _Files) -> Reading:
    count = len(files.names)
    whole = stacked([*filter(None, map(files.take, range(count)))], name_of_all(files.names))
    account = f"The {count:,} files were read as the parts of one table."
    notes = account, *whole.notes, *files.notes()
    arrays, rows = reader.arrays(replace(whole, notes=notes))
    return Reading(Network.from_arrays(**arrays), rows)


def _are_snapshots(files: _Files, column: int, is_sure: bool, times: Any) -> bool:
    """For files with a column that was taken for times. One time in all of them says nothing."""
    parts = list(files.with_rows())
    cells = [each.cells(column) for each in parts if column < each.width]
    has_named_times = not files.are_parts and times_in_names(files.names) is not None
    is_timed = times is not None or has_named_times
    distinct = pl.concat([each.unique().head(2).cast(pl.String) for each in cells])
    if is_timed and distinct.n_unique() == 1:
        return True
    if times is not None:
        raise InputError(
            f"{parts[0].label(column)} gives the rows times of their own",
            hint=phrase("Leave out {times}, or use {time:False} to take each file as a snapshot."),
            file=parts[0].name,
        )
    if is_sure or not is_timed:
        return False
    numbers = [each.cast(pl.Float64, strict=False).drop_nulls() for each in cells]
    spans: Any = sorted((each.min(), each.max()) for each in numbers if len(each))
    if all(one[1] <= other[0] and one != other for one, other in pairwise(spans)):
        return False
    cause = (
        f"cannot tell whether {parts[0].label(column)} holds a log's times or snapshots' weights"
    )
    hint = phrase("Use {time:{}} or {weight:{}}.", column + 1, column + 1)
    raise AmbiguityError.of(parts[0].header_error(cause, hint=hint))
