"""A log of alarms, a row for each or for its raising and clearing, as ``AlarmLog``."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from graphtide.core import progress, sources
from graphtide.core.arrays import Bools, Ints, Times
from graphtide.core.errors import InputError, phrase
from graphtide.io import Table, read_numbers, read_table, read_times
from graphtide.io.columns import durations, vocabulary
from graphtide.io.columns.times import holds_numbers
from graphtide.io.formats import signatures
from graphtide.io.options import Column
from graphtide.network import Clock, Network
from graphtide.network.clock import forever

_DEVICES = (
    *("device", "device id", "device name", "node", "node id", "node name", "host", "hostname"),
    *("host name", "router", "switch", "sensor", "ne id", "ne name", "network element"),
    *("equipment", "instance", "alarm source", "source", "name"),
)
_TIMES = ("time", "timestamp", "time stamp", "datetime", "date time", "date", "step", "t")
_TYPES = (
    *("alarm type", "alarm name", "alarm code", "alert type", "alert name", "alertname"),
    *("probable cause", "type", "type id", "event type", "alarm id", "kind", "code"),
)
_LOOSE_TYPES = ("alarm", "alert", "event", "message", "name", "description")
_DOUBTFUL_TYPES = ("alarm id", *_LOOSE_TYPES)
_NO_DEVICES = ("all",)
_FEWEST_SERIALS = 20
_TIME_WORDS = vocabulary.word_set(
    "time timestamp stamp date datetime ts at on utc alarm occurrence"
)
_STARTS = vocabulary.word_set("start starts started begin raise raised occurred first onset opened")
_ENDS = vocabulary.word_set("ends clear cleared clearance resolved closed recovered")
_RAISES = vocabulary.word_set("raise raised set open opened active problem triggered start")
_ALARMS = vocabulary.word_set("alarm down failed firing critical major minor warning indeterminate")
_CLEARS = vocabulary.word_set("clear cleared resolved close closed end ok up normal recovered")


@dataclass(frozen=True, eq=False)
class AlarmLog:
    """Each alarm's device, type and time. The arrays have a row for each alarm."""

    devices: tuple[str, ...]
    types: tuple[str, ...]
    """Empty if the log gives none."""
    device: Ints
    kind: Ints
    """The places in ``devices`` and ``types``."""
    time: Times
    end: Times | None = None
    """``forever`` for an alarm that is still open."""
    clock: Clock = field(default_factory=Clock)

    def __post_init__(self) -> None:
        for name in ("device", "kind", "time"):
            object.__setattr__(self, name, np.asarray(getattr(self, name)))
        places = ((self.device, self.devices), (self.kind, self.types or ("",)))
        fits = self.time.size and all(
            at.shape == self.time.shape and np.isin(at, np.arange(len(names))).all()
            for at, names in places
        )
        if not fits or not np.isfinite(self.time).all():
            hint = "Give each alarm a finite time, and places in the lists of devices and types."
            raise InputError("the log's arrays are empty or do not agree", hint=hint)


class LogColumns(NamedTuple):
    time: int
    time_of_day: list[int]
    device: int | None
    kind: int | None
    end: int | None
    duration: int | None
    change: int | None
    """The column that says whether a row raises or clears."""


def alarm_table(data: Any, **options: Any) -> Table:
    if sources.is_source(data):
        data = sources.load(data, signatures.table_limit)
    # Reading uses content up, and a pipe cannot be opened again.
    table = read_table(copy(data) if sources.is_source(data) else data, known=_is_header, **options)
    if table.header is None and table.width > 2:
        options["header"] = True
        return read_table(data, **options)
    return table


def _is_header(cells: Sequence[str]) -> bool:
    words = [vocabulary.plain(cell) for cell in cells]
    # A row of data may say "raise" too, but it also holds a time.
    has_start = vocabulary.could_be_header(cells) and any(_names(w, _STARTS) for w in words)
    return has_start or (sum(map(bool, cells)) > 1 and any(word in _TIMES for word in words))


def _names(word: str, moments: frozenset[str]) -> bool:
    """Whether a header is one of ``moments``, with or without words for time."""
    rest = set(word.split()) - _TIME_WORDS
    return len(rest) == 1 and rest <= moments


def headers(table: Table) -> list[str]:
    return [vocabulary.plain(name) for name in table.header or ("time", "device")]


def device_column(table: Table) -> int | None:
    return vocabulary.first_headed(headers(table), _DEVICES)


def columns_of(
    table: Table,
    time: Column | None = None,
    device: Column | None = None,
    alarm_type: Column | None = None,
    end: Column | None = None,
) -> LogColumns:
    """The columns that are named, and the others by their headers."""
    words = headers(table)
    starts = [word for word in words if _names(word, _STARTS)]
    stamps = [word for word in words if vocabulary.time_rank(word) is not None]
    stamps = [word for word in stamps if not _names(word, _ENDS)]
    timed = vocabulary.first_headed(words, (*_TIMES, *starts, *stamps))
    timed = timed if time is None else table.find(time, "time")
    if timed is None:
        hint = phrase("Name it with {time}.")
        raise table.header_error("the column of times cannot be told", hint=hint)
    parts = []
    if words[timed] == "time" and "date" in words:
        timed, parts = words.index("date"), [timed]
    naming = device_column(table) if device is None else table.find(device, "device")
    free = {at: word for at, word in enumerate(words) if at not in (timed, naming, *parts)}
    ends = (at for at, word in free.items() if vocabulary.is_end(word) or _names(word, _ENDS))
    ending = next((at for at in ends if not _is_flag(table, at)), None)
    ending = ending if end is None else table.find(end, "end")
    lasting = next((at for at, word in free.items() if vocabulary.is_bare_duration(word)), None)
    change = next((at for at in free if at != ending and _holds_changes(table, at)), None)
    typed = [at for word in _TYPES for at in free if free[at] == word]
    typed += [at for w in _LOOSE_TYPES for at in free if free[at] == w and not _is_flag(table, at)]
    typed = [at for at in typed if free[at] not in _DOUBTFUL_TYPES or _recurs(table, at, change)]
    kind = next((at for at in typed if at != change), None)
    kind = kind if alarm_type is None else table.find(alarm_type, "alarm_type")
    if ending is not None or lasting is not None:
        change = None
    return LogColumns(timed, parts, naming, kind, ending, lasting, change)


def _spellings(table: Table, column: int) -> set[str]:
    return {str(cell).lower() for cell in table.cells(column).drop_nulls().unique().head(50)}


def _is_flag(table: Table, column: int) -> bool:
    said = _spellings(table, column)
    return bool(said) and said <= {"0", "1", "true", "false", "yes", "no"}


def _recurs(table: Table, column: int, change: int | None) -> bool:
    """Whether a column can be the type. No serial number recurs, nor does a clear's message."""
    cells = table.cells(column)
    if change is not None:
        clears = table.text(change).str.to_lowercase().is_in(list(_CLEARS)).fill_null(False)
        if clears.any():
            return bool(cells.filter(clears).is_in(cells.filter(~clears).implode()).any())
    return len(cells) < _FEWEST_SERIALS or cells.n_unique() <= 0.9 * len(cells)


def has_types(table: Table) -> bool:
    """Whether a column names each row's type of alarm in words, as only a log's does."""
    typed = vocabulary.first_headed(headers(table), _TYPES)
    return typed is not None and not holds_numbers(table, typed)


def _holds_changes(table: Table, column: int) -> bool:
    said = _spellings(table, column)
    has_both = bool(said & _CLEARS) and bool(said - _CLEARS)
    return said in ({"raise"}, {"raised"}) or (has_both and said <= _RAISES | _ALARMS | _CLEARS)


def is_polled(table: Table, columns: LogColumns, *, has_step: bool) -> bool:
    """Whether words such as down and ok are readings of a state, rather than its changes."""
    if columns.change is None or _spellings(table, columns.change) & _RAISES:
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
    return AlarmLog(devices or _NO_DEVICES, types, device, kind, time, end, clock)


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
        "clears": said.is_in(list(_CLEARS)),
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


def numbered_like(net: Network, devices: Sequence[str]) -> Network:
    """A matrix without labels counts its nodes from 1, and a log may count its devices from 0."""
    if not (net.origin and net.origin.is_numbered and "0" in devices):
        return net
    if "0" in net.labels or str(net.node_count) in devices:
        return net
    progress.note("The alarms name a device 0, so the rows of the matrix are counted from 0.")
    return replace(net, labels=(net.labels.cast(pl.Int64) - 1).cast(pl.String))


def nodes_of(net: Network, devices: Sequence[str]) -> list[int | None]:
    """Each device's node in the topology, or None."""
    nodes = net.find_nodes(devices)
    known = [node for node in nodes if node is not None]
    if len(set(known)) < len(known):
        hint = "Write each device's name with its side's prefix, or each without."
        raise InputError("the alarms give one device two names", hint=hint)
    if not known and tuple(devices) == _NO_DEVICES:
        hint = phrase("Name it with {device}.")
        raise InputError("the alarms' column of devices cannot be told", hint=hint)
    if not known:
        example = f", such as {net.labels[0]!r}," if net.node_count else ""
        raise InputError(
            f"the alarms name no device of the topology: they have {devices[0]!r}",
            hint=f"Use its names{example} in the header or a column 'device'.",
        )
    return nodes
