"""From the rows of a table to alarms, each with its start and end."""

import numpy as np
import polars as pl

from graphtide.core.arrays import Bools, Ints, Times
from graphtide.io import Table, read_numbers, read_times
from graphtide.io.columns import durations, vocabulary
from graphtide.io.columns.times import holds_numbers
from graphtide.network import Clock
from graphtide.network.clock import forever
from graphtide.states.alarm_log._columns import CLEARS, RAISES, LogColumns, headers, spellings
from graphtide.states.alarm_log._log import NO_DEVICES, AlarmLog


def is_polled(table: Table, columns: LogColumns, *, has_step: bool) -> bool:
    """Whether words such as down and ok are readings of a state, rather than its changes."""
    if columns.change is None or spellings(table, columns.change) & RAISES:
        return False
    if not has_step:
        return True
    rows = _in_order(table, columns, _times(table, columns, None)[0])
    # A reading says ok again and again, whereas a clear follows an alarm.
    idle = pl.col("clears") & pl.col("clears").shift(fill_value=True).over("key")
    return bool(rows.select(idle.sum() > pl.col("clears").sum() / 3).item())


def log_of(table: Table, columns: LogColumns, *, ends: bool = True) -> AlarmLog:
    """Without ``ends``, only the raising of each alarm is read."""
    devices, device = _coded(table, columns.device)
    types, kind = _types(table, columns.kind)
    time, end, clock = _times(table, columns, columns.end if ends else None)
    if ends and end is None and columns.duration is not None:
        time, end = _with_ends(time, pl.Series(time) + _lengths(table, columns.duration, clock))
    if end is not None and (end < time).any():
        hint = "Correct it, or leave the end empty if the alarm is still open."
        raise table.error(
            "an alarm ends before it starts", hint=hint, row=int((end < time).argmax())
        )
    if columns.change is not None:
        kept, time, end = _paired(_in_order(table, columns, time), time, inherited=ends)
        device, kind, time, end = device[kept], kind[kept], time[kept], end[kept]
    return AlarmLog(devices or NO_DEVICES, types, device, kind, time, end, clock)


def _coded(table: Table, column: int | None) -> tuple[tuple[str, ...], Ints]:
    if column is None:
        return (), np.zeros(table.height, np.int64)
    names = table.names(column, "Fill the cell, or remove the row.")
    return tuple(names.unique().sort()), names.rank("dense").to_numpy().astype(np.int64) - 1


def _types(table: Table, column: int | None) -> tuple[tuple[str, ...], Ints]:
    if column is not None and table.cells(column).has_nulls():
        table = table.with_cells(column, table.text(column).fill_null("unknown"))
    return _coded(table, column)


def _times(table: Table, columns: LogColumns, end: int | None) -> tuple[Times, Times | None, Clock]:
    (time, *ends), clock, _ = read_times(table, columns.time, end=end, parts=columns.time_of_day)
    return (
        (*_with_ends(time.to_numpy(), ends[0]), clock) if ends else (time.to_numpy(), None, clock)
    )


def _with_ends(time: Times, ends: pl.Series) -> tuple[Times, Times]:
    time = time.astype(float) if ends.dtype.is_float() else time
    return time, ends.fill_null(forever(time.dtype)).to_numpy()


def _lengths(table: Table, column: int, clock: Clock) -> pl.Series:
    """In the clock's unit. Beside dates, a bare number takes its unit from the header."""
    unit = vocabulary.time_unit(headers(table)[column])
    hint = "Put the unit in the header, as in duration_s or duration_min."
    if durations.is_written_out(table.cells(column).drop_nulls()):
        seconds = durations.written_seconds(table, column, unit, "Write it like 00:05:30.")
    elif table.is_blank(column) or holds_numbers(table, column):
        lengths = read_numbers(table, column, gaps=True, hint="Give a number.").fill_nan(None)
        if not clock.is_calendar and (unit is None or clock.per_second is None):
            return lengths
        if unit is None:
            raise table.header_error(f"{table.label(column)} has no unit", hint=hint)
        seconds = lengths * durations.SECONDS[unit]
    else:
        raise table.header_error(f"{table.label(column)} holds no lengths of time", hint=hint)
    return (seconds * (clock.per_second or 1)).round().cast(pl.Int64, strict=False)


def _in_order(table: Table, columns: LogColumns, time: Times) -> pl.DataFrame:
    """The rows by time, each with a key for its device and type."""
    assert columns.change is not None
    types, kind = _types(table, columns.kind)
    said = table.names(columns.change, "Say whether the row raises or clears.").str.to_lowercase()
    rows = {
        "key": _coded(table, columns.device)[1] * max(len(types), 1) + kind,
        "time": time,
        "clears": said.is_in(list(CLEARS)),
    }
    frame = pl.DataFrame(rows).with_row_index()
    # In a log that lists the newest first, so do the rows of one time.
    return (frame.reverse() if time[0] > time[-1] else frame).sort("time", maintain_order=True)


def _paired(rows: pl.DataFrame, time: Times, *, inherited: bool) -> tuple[Bools, Times, Times]:
    """Which rows are alarms, and each row's start and end.

    A clear ends all that is open under its key. One that comes first ends an alarm which was
    ``inherited`` from before the log.
    """
    clears = pl.col("clears")
    rows = rows.with_columns(
        end=pl.when(clears).then("time").backward_fill().over("key"),
        inherited=clears & pl.col("key").is_first_distinct() & inherited,
    ).sort("index")
    old = rows["inherited"].to_numpy()
    return ~rows["clears"].to_numpy() | old, *_with_ends(
        np.where(old, time.min(), time), rows["end"]
    )
