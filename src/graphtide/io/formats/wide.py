"""Numbers with gaps, a column a series and a row a time, from a wide table or a long one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import polars as pl

from graphtide.core.arrays import Floats, Ints
from graphtide.core.keywords import checks_keywords
from graphtide.io import limits
from graphtide.io.columns import vocabulary
from graphtide.io.columns.numbers import is_gap, read_numbers
from graphtide.io.columns.times import holds_numbers, read_times
from graphtide.io.columns.totals import without_total_column, without_total_row
from graphtide.io.columns.units import without_units
from graphtide.io.formats.tables import read_table
from graphtide.io.options import Column, TableKeywords
from graphtide.io.table import Table, first_true
from graphtide.io.text.cells import is_date, is_value
from graphtide.io.wording import quoted
from graphtide.network import Clock

_KEYS = (
    *("time", "timestamp", "time stamp", "datetime", "date time", "date", "time s", "step"),
    *("measurement", "sample", "snapshot", "scenario", "hour", "day", "year", "index", "row", "id"),
)
_UNNAMED = ("", "unnamed 0")
_NAMES = ("node", "bus", "node id", "bus id", "series", "variable", "sensor", "name")
_RUNS = ("run", "trial", "experiment", "replicate", "subject", "session", "episode")
_FILL = "Fill the cell, or remove the row."
_FRACTION = re.compile(r"[-+−]?\d*[.,]\d+(e[-+]?\d+)?|[-−]\d+", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Wide:
    """Rows are in the order of the file, and NaN marks a gap."""

    names: tuple[str, ...]
    values: Floats
    keys: pl.Series | None
    """What tells the rows apart, if a column does: times as ``clock`` stores them, or text."""
    clock: Clock | None
    table: Table
    runs: Ints | None = None
    """Each row's run, numbered from 0, if runs were asked for. A key comes once in each."""


@checks_keywords()
def read_wide(
    data: Any,
    *,
    time: Column | None = None,
    run: Column | bool = False,
    value_names: Sequence[str] = (),
    **options: Unpack[TableKeywords],
) -> Wide:
    """Read a table whose header names a series in each column. The names may be numbers.

    A table with a column headed node, bus or series is long instead: it has a row a value.

    Args:
        data: What ``read_table`` takes.
        time: The column that tells the rows apart. By default, one headed time, date, step,
            measurement or the like, or else a first column of dates or without a header.
        run: The column that names each row's run. If true, one headed run, trial or the like, or
            else a new run begins wherever the times start again.
        value_names: Headers that mark the values, where a long table has several other columns.
        **options: The fields of ``TableOptions``.

    Examples:
        >>> import graphtide as gt
        >>> import io
        >>> wide = gt.io.read_wide(io.StringIO("time,a,b\\n1,4,7\\n2,,8\\n"))
        >>> wide.names, wide.values.tolist()
        (('a', 'b'), [[4.0, 7.0], [nan, 8.0]])
    """
    settings: TableKeywords = {"header": True, **options}
    table = without_units(read_table(data, known=_has_key, **settings))
    header = table.header or tuple(map(str, range(table.width)))
    words = [vocabulary.plain(name) if name.isascii() else name for name in header]
    key = _key_column(table, words) if time is None else table.find(time, "time")
    if isinstance(run, bool):
        parting = _run_column(table, words, key) if run else None
    else:
        parting = table.find(run, "run")
    key = None if key == parting else key
    columns = [each for each in range(table.width) if each not in (key, parting)]
    if columns and columns[0] == 0 and header[0] in ("", "Unnamed: 0") and key is not None:
        del columns[0]  # Row numbers beside the times.
    columns = [each for each in columns if header[each] or not table.is_blank(each)]
    columns = [
        each for each in columns if each not in table.index or _is_naming(table, words, each)
    ]
    if not columns:
        raise table.header_error("it has no column of values", hint="Give a column a series.")
    table = without_total_row(table, columns)
    keys, clock = (None, None) if key is None else _keys(table, key)
    naming = next((each for each in columns if _is_naming(table, words, each)), None)
    runs = None if parting is None else _coded(table.names(parting, _FILL))[0]
    if run is True and runs is None and keys is not None and clock is not None:
        runs = _restarts(keys, None if naming is None else table.names(naming, _FILL))
    if naming is not None:
        columns.remove(naming)
        chosen = [each for each in columns if words[each] in value_names] or columns
        if len(chosen) != 1:
            raise table.header_error(
                "it has a row a value, and the column of values cannot be told",
                hint=f"Give three columns: time, {header[naming]} and value.",
            )
        return _from_long(table, keys, clock, runs, naming, chosen[0])
    names = tuple(re.sub(r"^'(?=[=+\-@])", "", header[each]) for each in columns)
    _check_names(table, names, columns)
    if key is not None and keys is not None:
        hint = "Give each row its own, or head a long table's names node."
        table.refuse(key, ~_within(runs, keys).is_first_distinct(), "comes twice", hint)
    values = np.column_stack([_numbers(table, each) for each in columns])
    table, names, values = without_total_column(table, names, values)
    return Wide(names, values, keys, clock, table, runs)


def _run_column(table: Table, words: list[str], key: int | None) -> int | None:
    """A series may well be called trial, but then its values do not come in groups."""
    for column, word in enumerate(words):
        if column != key and word.removesuffix(" id") in _RUNS:
            cells = table.text(column)
            if not is_gap(cells).all() and 2 * cells.n_unique() <= table.height:
                return column
    return None


def _restarts(times: pl.Series, names: pl.Series | None) -> Ints | None:
    """Runs that begin where a series' time turns back. Times that never repeat are one run."""
    frame = times.to_frame("time").with_columns(name=0 if names is None else names)
    if not frame.is_duplicated().any():
        return None
    step = pl.col("time").rank("dense").cast(pl.Int64).diff().sign()
    runs = (step * (2 * (step.sum() >= 0).cast(pl.Int64) - 1) < 0).fill_null(False).cum_sum()
    return frame.select(runs.over("name").cast(pl.Int64)).to_series().to_numpy()


def _within(runs: Ints | None, keys: pl.Series) -> pl.Series:
    """Keys that differ between runs."""
    return keys if runs is None else pl.Series(_coded(keys)[0] * (runs.max() + 1) + runs)


def _is_naming(table: Table, words: list[str], column: int) -> bool:
    """Of an index of two levels, as ``stack`` makes, the one that is not the time names series."""
    return words[column] in _NAMES or (len(table.index) == 2 and column in table.index)


def _has_key(cells: Sequence[str]) -> bool:
    return sum(map(bool, cells)) > 1 and any(vocabulary.plain(cell) in _KEYS for cell in cells)


def _key_column(table: Table, words: list[str]) -> int | None:
    if (headed := next((word for word in _KEYS if word in words), None)) is not None:
        return words.index(headed)
    if table.index:
        return table.index[0]
    first = table.text(0).drop_nulls()
    if len(first) < table.height or is_gap(first).any():
        return None
    if not holds_numbers(table, 0):
        return 0 if words[0] in _UNNAMED or is_date(first[0]) else None
    if words[0] in _UNNAMED:
        # Fractions in no order are readings whose name was lost.
        numbers = _numbers(table, 0)
        return 0 if not (numbers % 1).any() or (np.diff(numbers) > 0).all() else None
    # A series may well be called t, but then it does not rise in even steps.
    if words[0] == "t":
        steps = np.diff(np.sort(_numbers(table, 0)))
        return 0 if len(steps) and steps[0] > 0 and np.allclose(steps, steps[0]) else None
    return None


def _keys(table: Table, column: int) -> tuple[pl.Series, Clock | None]:
    if table.cells(column).dtype != pl.Duration:
        text = table.names(column, _FILL)
        if not is_value(text[0]) and table.options.time_format is None:
            return text, None
    (times,), clock, _ = read_times(table, column)
    return times, clock


def _numbers(table: Table, column: int) -> Floats:
    if table.is_blank(column):
        return np.full(table.height, np.nan)
    hint = "Correct the cell, or leave it empty. Head a column that names the rows time."
    return read_numbers(table, column, gaps=True, hint=hint).cast(pl.Float64).to_numpy()


def _check_names(table: Table, names: tuple[str, ...], columns: list[int]) -> None:
    if 2 * sum(bool(_FRACTION.fullmatch(name)) for name in names) > len(names):
        raise table.header_error(
            "the first row holds values, not names", hint="Add a header that names each column."
        )
    seen: set[str] = set()
    for name, column in zip(names, columns, strict=True):
        if not name or name in seen:
            fault = "repeats a name" if name else "has no name"
            raise table.header_error(f"{table.label(column)} {fault}", hint="Name each once.")
        seen.add(name)


def _from_long(
    table: Table,
    keys: pl.Series | None,
    clock: Clock | None,
    runs: Ints | None,
    naming: int,
    valued: int,
) -> Wide:
    names = table.names(naming, _FILL)
    rows = np.zeros(table.height, np.int64) if keys is None else _coded(_within(runs, keys))[0]
    first = np.unique(rows, return_index=True)[1]
    columns, distinct = _coded(names)
    shape = (int(rows.max()) + 1, len(distinct))
    if shape[0] * shape[1] > limits.MAX_SHEET_CELLS:
        raise table.error(
            f"{shape[0]:,} times by {shape[1]:,} names is over {limits.MAX_SHEET_CELLS:,} cells",
            hint="Round the times, so that values taken together share one.",
        )
    if row := first_true(~pl.Series(rows * shape[1] + columns).is_first_distinct()):
        raise table.error(
            f"{quoted(names[row])} has two values at one time",
            hint="Keep one, or tell them apart in a column headed time.",
            row=row,
        )
    values = np.full(shape, np.nan)
    values[rows, columns] = _numbers(table, valued)
    keys, runs = None if keys is None else keys[first], None if runs is None else runs[first]
    return Wide(tuple(distinct), values, keys, clock, table, runs)


def _coded(cells: pl.Series) -> tuple[Any, pl.Series]:
    distinct = cells.unique(maintain_order=True)
    codes = cells.replace_strict(distinct, pl.int_range(len(distinct), eager=True))
    return codes.to_numpy(), distinct
