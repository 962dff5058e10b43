"""Which column of a table of alarms is which."""

from collections.abc import Sequence
from copy import copy
from typing import Any, NamedTuple

from graphtide.core import sources
from graphtide.core.errors import phrase
from graphtide.io import Table, read_table
from graphtide.io.columns import vocabulary
from graphtide.io.columns.times import holds_numbers
from graphtide.io.formats import signatures
from graphtide.io.options import Column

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
_FEWEST_SERIALS = 20
_TIME_WORDS = vocabulary.word_set(
    "time timestamp stamp date datetime ts at on utc alarm occurrence"
)
_STARTS = vocabulary.word_set("start starts started begin raise raised occurred first onset opened")
_ENDS = vocabulary.word_set("ends clear cleared clearance resolved closed recovered")
RAISES = vocabulary.word_set("raise raised set open opened active problem triggered start")
_ALARMS = vocabulary.word_set("alarm down failed firing critical major minor warning indeterminate")
CLEARS = vocabulary.word_set("clear cleared resolved close closed end ok up normal recovered")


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


def spellings(table: Table, column: int) -> set[str]:
    return {str(cell).lower() for cell in table.cells(column).drop_nulls().unique().head(50)}


def _is_flag(table: Table, column: int) -> bool:
    said = spellings(table, column)
    return bool(said) and said <= {"0", "1", "true", "false", "yes", "no"}


def _recurs(table: Table, column: int, change: int | None) -> bool:
    """Whether a column can be the type. No serial number recurs, nor does a clear's message."""
    cells = table.cells(column)
    if change is not None:
        clears = table.text(change).str.to_lowercase().is_in(list(CLEARS)).fill_null(False)
        if clears.any():
            return bool(cells.filter(clears).is_in(cells.filter(~clears).implode()).any())
    return len(cells) < _FEWEST_SERIALS or cells.n_unique() <= 0.9 * len(cells)


def has_types(table: Table) -> bool:
    """Whether a column names each row's type of alarm in words, as only a log's does."""
    typed = vocabulary.first_headed(headers(table), _TYPES)
    return typed is not None and not holds_numbers(table, typed)


def _holds_changes(table: Table, column: int) -> bool:
    said = spellings(table, column)
    has_both = bool(said & CLEARS) and bool(said - CLEARS)
    return said in ({"raise"}, {"raised"}) or (has_both and said <= RAISES | _ALARMS | CLEARS)
