"""The times, ends, weights and removals of an edge list's rows."""

import math
from typing import Any

import numpy as np
import polars as pl

from graphtide.core.errors import phrase
from graphtide.io.columns import durations, vocabulary
from graphtide.io.columns.numbers import read_numbers_or_blanks, read_weights
from graphtide.io.columns.roles import ADDITIONS, REMOVALS, Roles
from graphtide.io.columns.times import times_and_order, without_open_words
from graphtide.io.errors import AmbiguityError
from graphtide.io.options import DateOrder
from graphtide.io.table import Table
from graphtide.io.text.declarations import Declaration
from graphtide.network import Clock, forever
from graphtide.results.text import counted

_EXACT_FLOATS = 2**53
_FEWEST_IN_LOG = 30
_RARE_ZEROS = 0.01
"""So few in a column that only may be the weight are no melted matrix, but payments of nothing."""


def _correct_or_ignore(column: int) -> str:
    return phrase("Correct the cell, or use {ignore:{}}.", column + 1)


def _header(table: Table, column: int) -> str:
    return table.header[column] if table.header else ""


def event_times(
    table: Table, roles: Roles, notes: list[str]
) -> tuple[dict[str, Any], DateOrder | None]:
    columns = roles.columns
    ending = columns.get("end", columns.get("duration"))
    if "time" not in columns:
        if ending is not None:
            raise table.header_error("ends and durations need times", hint=phrase("Use {time}."))
        notes.append("There are no times. Where order matters, each row is a step.")
        return {}, None
    end_columns = [columns["end"], *roles.end_parts] if "end" in columns else []
    times, order = times_and_order(
        table, [columns["time"], *roles.time_parts], end_columns, nanoseconds=True
    )
    (time, *ends), values = times.columns, dict[str, Any](clock=times.clock)
    notes += times.notes
    if "duration" in columns:
        time, *ends = _time_and_end(table, roles, time, times.clock, notes)
    if ending is not None:
        (end,) = ends
        table.refuse(
            ending, end < time, "ends the event before it begins", _correct_or_ignore(ending)
        )
        values["end"] = end.fill_null(forever(float if end.dtype.is_float() else int)).to_numpy()
    return values | {"time": time.to_numpy()}, order


def removals_and_weights(table: Table, columns: dict[str, int], notes: list[str]) -> dict[str, Any]:
    values, removal = {}, None
    if (column := columns.get("action")) is not None:
        words, hint = table.text(column).str.to_lowercase(), "Write add or remove, or +1 or -1."
        unknown = ~words.is_in([*ADDITIONS, *REMOVALS]).fill_null(False)
        table.refuse(column, unknown, "neither adds nor removes a link", hint)
        removal = words.is_in(REMOVALS)
        values["removal"] = removal.to_numpy()
        notes.append(f"Links are ended by {counted(int(removal.sum()), 'removal')}.")
    if (column := columns.get("weight")) is not None:
        values["weight"] = read_weights(table, column, removal).to_numpy()
    return values


def keeps_zero_weights(
    table: Table, roles: Roles, declared: Declaration, events: dict[str, Any], notes: list[str]
) -> bool:
    """Whether a 0 among the weights is a value like any other, and not the lack of a link."""
    if table.options.zero_weights is not None or "weight" not in events:
        return table.options.zero_weights == "keep"
    column, is_zero = roles.columns["weight"], events["weight"] == 0
    is_event = ~events.get("removal", np.False_)
    if not (is_zero := is_zero & is_event).any():
        return False
    name = _header(table, column)
    is_weight = "weight" in roles.named or declared.weight_third or vocabulary.is_strength(name)
    is_weight |= table.options.missing_weight == 0
    is_weight = is_weight or (bool(name) and _is_melted(table, roles, events))
    are_events = not is_weight and (is_zero.mean() <= _RARE_ZEROS or _is_log(name, events))
    if vocabulary.has_real_zero(name) or declared.zero_is_value or are_events:
        notes.append(
            f"A 0 in {table.label(column)} is taken as a value, and its row as a link; "
            "--zero-weights drop sets such rows aside."
        )
        return True
    if is_weight and (is_event & ~is_zero).any():
        return False
    hint = phrase("Use {zero_weights:drop} or {zero_weights:keep}, or {ignore:{}}.", column + 1)
    fault = "may mean that there is no link, or be a link's value"
    raise AmbiguityError.of(table.cell_error(column, int(is_zero.argmax()), fault, hint=hint))


def _is_melted(table: Table, roles: Roles, events: dict[str, Any]) -> bool:
    """Whether the rows list every pair at every time, and at least half of them have a 0."""
    weight = events["weight"]
    if (weight == 0).mean() < 0.5 or (weight < 0).any():
        return False
    source, target = (table.cells(roles.columns[end]) for end in ("source", "target"))
    if source.dtype.is_nested() or target.dtype.is_nested():
        return False
    pairs = pl.DataFrame({"source": source, "target": target}).n_unique()
    nodes = pl.concat([source.unique().cast(pl.String), target.unique().cast(pl.String)]).n_unique()
    # A whole matrix, one without its diagonal, or half of it with or without.
    sizes = [source.n_unique() * target.n_unique(), nodes * (nodes - 1)]
    sizes += [math.comb(nodes, 2), math.comb(nodes + 1, 2)]
    times = len(np.unique(events.get("time", 0)))
    return min(source.n_unique(), target.n_unique()) > 1 and (
        pairs in sizes and pairs * times == len(weight)
    )


def _is_log(name: str, events: dict[str, Any]) -> bool:
    """Whether most rows have a time of their own, unlike the rows of melted matrices."""
    times = pl.Series(events.get("time", ()))
    return bool(name) and len(times) >= _FEWEST_IN_LOG and 2 * times.n_unique() > len(times)


def _time_and_end(
    table: Table, roles: Roles, time: pl.Series, clock: Clock, notes: list[str]
) -> tuple[pl.Series, pl.Series]:
    column = roles.columns["duration"]
    lengths = _stored_lengths(without_open_words(table, column), roles, clock, notes)
    limit = np.inf if time.dtype.is_float() else 2.0**63
    is_long = time.cast(pl.Float64) + lengths.abs() >= limit
    table.refuse(column, is_long, "is too long a duration", _correct_or_ignore(column))
    # Times that a float cannot hold must stay whole.
    if time.dtype.is_integer() and (clock.is_calendar or (time.abs() > _EXACT_FLOATS).any()):
        lengths = lengths.round().cast(pl.Int64)
    end = time + lengths
    if clock.kind == "date" and clock.zone is not None:
        # A day that the clocks change in is still one day.
        wall = clock.to_wall(time.to_numpy()) + lengths.fill_null(0).to_numpy()
        end = pl.Series(clock.from_wall(wall)).set(lengths.is_null(), None)
    return time.cast(end.dtype), end


def _stored_lengths(table: Table, roles: Roles, clock: Clock, notes: list[str]) -> pl.Series:
    """In the unit of the stored times. Null for a link that never ends."""
    column, hint = roles.columns["duration"], _correct_or_ignore(roles.columns["duration"])
    unit = table.options.duration_unit or vocabulary.time_unit(_header(table, column))
    if durations.is_written_out(table.cells(column)):
        lengths, unit = durations.written_seconds(table, column, unit, hint), "s"
    else:
        lengths = read_numbers_or_blanks(table, column, hint)
        lengths = lengths.set((lengths == -1).fill_null(False), None)
    if unit is None and clock.is_calendar:
        unit = "d" if clock.kind == "date" else "s"
        notes.append(f"Durations were read as {'days' if unit == 'd' else 'seconds'}.")
    if unit is None:
        return lengths
    size = durations.SECONDS[unit] * (clock.per_second or _per_second(table, roles, unit))
    if lengths.dtype.is_integer() and size == 1:
        return lengths
    scaled = lengths.cast(pl.Float64) * size
    is_whole = ((scaled % 1 == 0) & (scaled.abs() < _EXACT_FLOATS)).all()
    return scaled.cast(pl.Int64) if is_whole else scaled


def _per_second(table: Table, roles: Roles, unit: str) -> float:
    """For times that are plain numbers, beside durations that have a unit."""
    time, column = roles.columns["time"], roles.columns["duration"]
    cells = table.cells(time)
    if cells.dtype in (pl.Time, pl.Duration) or (cells.dtype == pl.String and ":" in cells[0]):
        return 1
    own = vocabulary.time_unit(_header(table, time))
    if own is None and "duration" not in roles.named:
        cause = f"{table.label(column)} has a unit, and {table.label(time)} has none"
        hint = phrase(
            "Use {duration:{}} if both count in {}, or else {ignore:{}}.",
            *(column + 1, unit, column + 1),
        )
        raise AmbiguityError.of(table.header_error(cause, hint=hint))
    return 1 / durations.SECONDS[own or unit]
