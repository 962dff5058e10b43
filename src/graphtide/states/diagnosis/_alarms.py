"""Alarms on an even grid of steps, from a wide table, a long one or a plain log."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from graphtide.core.arrays import Floats, Ints, Times
from graphtide.core.errors import InputError, phrase
from graphtide.core.keywords import checks_keywords
from graphtide.io import Table, read_numbers, read_wide
from graphtide.io.columns.numbers import is_gap
from graphtide.io.columns.times import holds_numbers
from graphtide.io.options import Column, TableKeywords
from graphtide.network import Clock, Network, snapshots
from graphtide.network.clock import Duration, forever
from graphtide.states import alarm_log
from graphtide.states.alarm_log import AlarmLog, LogColumns
from graphtide.states.dbn.evidence import UNSEEN
from graphtide.states.diagnosis.topology import check_size

_VALUES = ("alarm", "alarms", "alert", "value", "state", "status", "down", "count")
_WORDS = {
    **dict.fromkeys(("true", "yes", "alarm", "down", "failed", "firing"), "1"),
    **dict.fromkeys(("false", "no", "ok", "up", "clear", "cleared", "resolved", "quiet"), "0"),
}


@dataclass(frozen=True, eq=False)
class Alarms:
    devices: tuple[str, ...]
    seen: Ints  # [step, device]: 1 for an alarm, 0 for none, or UNSEEN
    start: int | float = 0
    every: int | float = 1
    """Both as ``clock`` stores them."""
    clock: Clock = field(default_factory=Clock)
    is_log: bool = False
    """Whether a device that is not named was quiet. Otherwise it was unseen."""
    log: AlarmLog | None = None
    """The alarms one by one, where they were read so. It has the same ``devices``."""

    def __post_init__(self) -> None:
        seen = np.asarray(self.seen)
        fits = seen.ndim == 2 and seen.size and seen.shape[1] == len(set(self.devices))
        if not fits or not np.isin(seen, (UNSEEN, 0, 1)).all():
            raise InputError(
                "the alarms need a row a step and a column for each distinct device",
                hint="Give 1 for an alarm, 0 for none and -1 for unseen.",
            )
        object.__setattr__(self, "seen", seen.astype(np.int8))


def grid(start: float, every: float, count: int) -> Times:
    """Three steps of 0.1 end at 0.3."""
    times = start + every * np.arange(count)
    return np.array([float(f"{t:.15g}") for t in times]) if times.dtype.kind == "f" else times


@checks_keywords()
def read_alarms(
    data: Any,
    *,
    every: Duration | None = None,
    time: Column | None = None,
    end: Column | None = None,
    device: Column | None = None,
    alarm_type: Column | None = None,
    **options: Unpack[TableKeywords],
) -> Alarms:
    """Read alarms onto an even grid of steps.

    The table has a column a device; or time, device and alarm; or is a log of time and device. A
    number above 0 is an alarm. In a table a gap is unseen, and in a log silence is no alarm. An
    alarm with an end, a duration or a row that clears it stands at every step until then.

    Args:
        data: A path, ``"-"``, an open file or a dataframe.
        every: A step's length, which a log and uneven times need.
        time: The time column, by header or position from 1. By default it is found.
        end: The column of times at which alarms end, likewise.
        device: The column that names devices, likewise.
        alarm_type: The column of the alarms' types, likewise.
        **options: How the table is written: the fields of ``io.TableOptions``.

    Examples:
        >>> import graphtide as gt
        >>> alarms = gt.states.read_alarms("examples/alarms.csv", every="5min")
        >>> alarms.is_log, alarms.seen.shape
        (True, (182, 10))
    """
    table = alarm_log.alarm_table(data, **options)
    if table.header is None and table.width < 2:
        raise table.header_error("it has no header", hint="Name the device above its alarms.")
    if device is not None or alarm_log.device_column(table) is not None:
        return _from_rows(table, alarm_log.columns_of(table, time, device, alarm_type, end), every)
    table = _numbered(table, range(table.width))
    if end is not None or alarm_type is not None or alarm_log.has_types(table):
        hint = phrase("Name it with {device}.")
        raise table.header_error("the column of devices cannot be told", hint=hint)
    wide = read_wide(table, time=time)
    _refuse_negative(table, wide.values)
    times, clock = np.arange(1, len(wide.values) + 1), Clock("step")
    if wide.keys is not None and wide.clock is not None:
        times, clock = wide.keys.to_numpy(), wide.clock
    step, start, length = _steps(table, times, clock, every, len(wide.names))
    seen = np.full((step.max() + 1, len(wide.names)), UNSEEN, np.int8)
    np.maximum.at(seen, step, _coded(wide.values))
    return Alarms(wide.names, seen, start, length, clock)


def _numbered(table: Table, columns: Sequence[int]) -> Table:
    """With words such as ok and down turned into 0 and 1."""
    changed = []
    for column in columns:
        if table.cells(column).dtype == pl.String:
            text = table.text(column)
            word = text.str.to_lowercase().replace_strict(_WORDS, default=None)
            changed.append(word.fill_null(text).alias(text.name))
    return replace(table, frame=table.frame.with_columns(changed))


def _from_rows(table: Table, columns: LogColumns, every: Duration | None) -> Alarms:
    if alarm_log.is_polled(table, columns, has_step=every is not None):
        columns = columns._replace(change=None)
    if (columns.end, columns.duration, columns.change) == (None, None, None):
        values = _readings(table, columns)
        # Rows that only ever report alarms are a log, whatever their other columns.
        if not (values > 0).all():
            rows = alarm_log.log_of(table, columns._replace(kind=None))
            step, start, length = _steps(table, rows.time, rows.clock, every, len(rows.devices))
            seen = np.full((step.max() + 1, len(rows.devices)), UNSEEN, np.int8)
            np.maximum.at(seen, (step, rows.device), _coded(values))
            return Alarms(rows.devices, seen, start, length, rows.clock)
    elif columns.change is None:
        table = _without_quiet_spells(table)
    if every is None:
        hint = phrase("Give {every}, such as 5min: about the time a fault takes to cross a link.")
        raise table.error("it is a log of alarms, and does not say how long a step is", hint=hint)
    return _from_log(alarm_log.log_of(table, columns), every)


def _without_quiet_spells(table: Table) -> Table:
    """A table of spells may list the quiet ones too, with 0 for their alarm."""
    for at, word in enumerate(alarm_log.headers(table)):
        if word in _VALUES and _is_binary(table.text(at)):
            loud = table.text(at) == "1"
            lines = None if table.lines is None else table.lines.filter(loud)
            return replace(table, frame=table.frame.filter(loud), lines=lines)
    return table


def _readings(table: Table, columns: LogColumns) -> Floats:
    """Each row's count of alarms, which is 1 where no column gives it."""
    words = alarm_log.headers(table)
    taken = (columns.time, columns.device, *columns.time_of_day)
    others = [at for at in range(table.width) if at not in taken]
    table = _numbered(table, others)
    valued = [at for at in others if words[at] in _VALUES and holds_numbers(table, at)]
    valued = valued or [at for at in others if at != columns.kind and _is_binary(table.text(at))]
    if len(valued) > 1:
        raise table.header_error(
            f"both {table.label(valued[0])} and {table.label(valued[1])} could hold the alarms",
            hint="Keep one.",
        )
    if not valued:
        return np.ones(table.height)
    hint = "Give 1 for an alarm and 0 for none, or leave the cell empty."
    values = read_numbers(table, valued[0], gaps=True, hint=hint).cast(pl.Float64).to_numpy()
    _refuse_negative(table, values)
    return values


def _from_log(log: AlarmLog, every: Duration) -> Alarms:
    """An alarm stands at each step that it touches. One that is open stands to the last."""
    end = log.time if log.end is None else log.end
    last = end[end < forever(end.dtype)].max(initial=log.time.max())
    starts = _starts(np.array([log.time.min(), last]), log.clock, every, len(log.devices))
    first = np.searchsorted(starts, log.time, "right") - 1
    changes = np.zeros((len(starts) + 1, len(log.devices)), np.int32)
    np.add.at(changes, (first, log.device), 1)
    np.add.at(changes, (np.maximum(np.searchsorted(starts, end), first + 1), log.device), -1)
    seen = changes.cumsum(axis=0, dtype=np.int32)[:-1] > 0
    length = log.clock.duration(every)
    return Alarms(log.devices, seen.view(np.int8), starts[0].item(), length, log.clock, True, log)


def _starts(span: Times, clock: Clock, every: Duration, devices: int) -> Times:
    ends = Network.from_arrays(["a", "b"], [0, 0], [1, 1], span)
    windows = snapshots(replace(ends, clock=clock), every)
    check_size(devices, len(windows))
    return windows.starts


def _is_binary(text: pl.Series) -> bool:
    return set(text.filter(~is_gap(text)).unique()) == {"0", "1"}


def _coded(values: Floats) -> Ints:
    return np.where(np.isnan(values), UNSEEN, values > 0).astype(np.int8)


def _refuse_negative(table: Table, values: Floats) -> None:
    if len(faulty := np.argwhere((values < 0) | (values % 1 > 0))):
        raise table.error(
            f"{values[tuple(faulty[0])]:g} is no count of alarms",
            hint="Give 1 or more for an alarm and 0 for none, and leave what is unseen empty.",
            row=int(faulty[0][0]),
        )


def _steps(
    table: Table, times: Times, clock: Clock, every: Duration | None, devices: int
) -> tuple[Ints, int | float, int | float]:
    """Each time's step, the first step's start, and a step's length."""
    distinct = np.unique(times)
    if every is not None:
        starts = _starts(distinct[[0, -1]], clock, every, devices)
        return np.searchsorted(starts, times, "right") - 1, starts[0].item(), clock.duration(every)
    if len(distinct) < 2:
        raise table.error(
            "it has only one time", hint=phrase("Give more, or a step's length in {every}.")
        )
    length = np.diff(distinct).min().item()
    length = float(f"{length:.9g}") if isinstance(length, float) else length
    places = (times - distinct[0]) / length
    # Times with jitter are all whole multiples of a second, and still are no grid of seconds.
    if np.abs(places - places.round()).max() > 1e-3 or np.median(np.diff(distinct)) > 2 * length:
        raise table.error("its times are uneven", hint=phrase("Give a step's length with {every}."))
    check_size(devices, round(places.max()) + 1)
    return places.round().astype(np.int64), distinct[0].item(), length
