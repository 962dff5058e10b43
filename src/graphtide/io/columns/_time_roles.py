"""The columns of the time and the end, each of which may come in parts."""

import polars as pl

from graphtide.core.errors import phrase
from graphtide.io.columns import vocabulary
from graphtide.io.columns._profiles import (
    ColumnProfile,
)
from graphtide.io.columns._role_search import RoleSearch
from graphtide.io.columns.timesets import holds_timesets

_TIMESETS = ("timeset", "timeinterval", "interval", "timestamp", "timestamps")
_NAME_TIME = phrase("Use {time}.")


def find_timesets(search: RoleSearch) -> None:
    columns = search.free if search.needs_time else [search.taken.get("time")]
    found = [c for c in columns if c is not None and holds_timesets(search.table.cells(c))]
    # Any attribute that changes is written in this way too.
    own = [c for c in found if search.names[c].lower().replace(" ", "") in _TIMESETS]
    if search.needs_time and any(vocabulary.time_rank(name) == 0 for name in search.names):
        found = [column for column in found if vocabulary.time_rank(search.names[column]) == 0]
    found = own or [column for column in found if not vocabulary.is_weight(search.names[column])]
    if len(found) > 1:
        raise search.refuse(found, "holds the time", _NAME_TIME)
    if found:
        search.taken["time"], search.roles.has_timesets = found[0], True


def find_time_by_name(search: RoleSearch) -> None:
    ranks = {
        column: rank
        for column in search.free
        if (rank := vocabulary.time_rank(search.names[column])) is not None
    }
    if not search.needs_time:
        # A column headed as a time is not to be taken for a node.
        search.ignored |= {
            column for column in ranks if search.timeless or not _holds_times_of_day(search, column)
        }
        return
    plain = {vocabulary.plain(search.names[column]): column for column in ranks}
    if len(ranks) > 1:
        # A time of day only completes a date, and a column without times is no rival.
        useful = [c for c in ranks if search.profiles[c].kind != "text"]
        useful = [c for c in useful if not _holds_times_of_day(search, c)]
        ranks = {c: ranks[c] for c in useful if not search.table.is_blank(c)} or ranks
    best = [column for column, rank in ranks.items() if rank == min(ranks.values())]
    if plain.get("year") in best and "month" in plain:
        search.taken["time"] = plain["year"]
        search.roles.time_parts += [plain[part] for part in ("month", "day") if part in plain]
    elif len(best) > 1:
        raise search.refuse(best, "holds the time", _NAME_TIME)
    elif best:
        search.taken["time"] = best[0]
        # Beside a date, a "time" of plain numbers may be an hour, a delay or the real thing.
        dated = [c for c in ranks if c != best[0] and ranks[c] == 1]
        chosen = search.profiles[best[0]]
        if dated and not chosen.is_calendar and _holds_dates(search, dated[0]):
            raise search.refuse([best[0], dated[0]], "holds the time", _NAME_TIME)


def find_time_by_value(search: RoleSearch) -> None:
    open_columns = [search.profiles[column] for column in search.unexplained]
    ends = (search.names[search.taken[role]] for role in ("source", "target"))
    nodes_are_named = all(vocabulary.node_end(name) is not None for name in ends) or bool(
        vocabulary.node_pairs(search.names)
    )
    candidates = [each for each in open_columns if each.kind == "date"] or [
        each for each in open_columns if each.is_numeric
    ]
    exact = [each for each in candidates if each.kind == "date" or each.is_unix]
    candidates = exact or [each for each in candidates if each.is_years] or candidates
    if not candidates:
        of_day = [each for each in open_columns if each.kind == "time of day"]
        third = open_columns[:1] if not search.table.header and len(open_columns) == 1 else []
        # A third column that holds no times is reported, since it was likely meant to.
        candidates = of_day or [each for each in third if not search.holds_actions(each.column)]
    if len(candidates) == 2:
        candidates = _one_of_two(search, *candidates)
    if len(candidates) > 1:
        columns = [each.column for each in candidates]
        raise search.refuse(columns, "holds the time", phrase("Use {time}, or {time:False}."))
    if not candidates:
        return
    (found,) = candidates
    label = search.table.label(found.column)
    if nodes_are_named and found.kind == "fraction" and not found.is_unix:
        hint = phrase("Use {time:{}} or {weight:{}}.", found.column + 1, found.column + 1)
        raise search.ask(f"cannot tell whether {label} holds times or weights", hint)
    search.taken["time"] = found.column
    if found.is_numeric and not found.is_calendar:
        search.roles.notes.append(
            f"Nothing names the time column; if {label} holds weights, "
            f"use --weight {found.column + 1}."
        )


def _one_of_two(
    search: RoleSearch, first: ColumnProfile, second: ColumnProfile
) -> list[ColumnProfile]:
    if first.is_calendar and second.is_calendar:
        ordered = first.kind == "date" or (first.numbers <= second.numbers).all()
        if ordered and not search.table.header and not {"end", "duration"} & {*search.taken}:
            search.taken["end"] = second.column
            return [first]
    elif not search.table.header:
        # The published order is weight, then time. A constant says the same.
        is_like_weight = second.kind == "fraction" and first.kind == "whole"
        if first.span == (1, 1) or (first.distinct < second.distinct and not is_like_weight):
            return [second]
        if second.span == (1, 1):
            return [first]
    return [first, second]


def find_time_of_day(search: RoleSearch) -> None:
    if "time" not in search.taken or search.roles.has_timesets:
        return
    time, parts = search.taken["time"], search.roles.time_parts
    neighbours = [
        column for column in search.free if search.table.header or abs(column - time) == 1
    ]
    if not neighbours or not (len(parts) == 2 or _holds_dates(search, time)):
        return
    if _has_time_of_day(search, time):
        return
    found = [
        column
        for column in neighbours
        if _holds_times_of_day(search, column)
        and not vocabulary.is_end(search.names[column])
        and not vocabulary.is_duration(search.names[column])
    ]
    if len(found) > 1:
        raise search.refuse(found, "holds the time of day", phrase("Leave one out with {ignore}."))
    parts += found
    # Spaces also part a time of day from its AM, PM or zone.
    while found and found[0] + 1 in search.free and _is_suffix(search, found[0] + 1):
        found = [found[0] + 1]
        parts += found


def find_end_by_name(search: RoleSearch) -> None:
    """An end may be a date beside a time of day, or either alone."""
    if "time" not in search.taken or "duration" in search.taken or search.roles.has_timesets:
        return
    named = [search.taken["end"]] if "end" in search.taken else []
    ends = [*named, *(column for column in search.free if vocabulary.is_end(search.names[column]))]
    if (named and not vocabulary.is_end(search.names[named[0]])) or not (
        ends[1:] or search.roles.time_parts
    ):
        return
    dates, of_day = (
        [column for column in ends if search.profiles[column].end_kind == kind][:1]
        for kind in ("date", "time of day")
    )
    dates = dates or [column for column in ends if _holds_dates(search, column)][:1]
    of_day = of_day or [column for column in ends if _holds_times_of_day(search, column)][:1]
    is_split = dates and of_day and not _has_time_of_day(search, dates[0])
    if is_split and {*named} <= {*dates, *of_day}:
        search.taken["end"], search.roles.end_parts = dates[0], of_day
    elif not named and search.roles.time_parts:
        ends = [*dates, *of_day] or [c for c in ends if search.profiles[c].end_kind is None]
        search.taken.update(zip(["end"], ends, strict=False))


def _holds_dates(search: RoleSearch, column: int) -> bool:
    profile, words = search.profiles[column], vocabulary.tokens(search.names[column])
    is_headed = not {"date", "day", "datum", "fecha"}.isdisjoint(words)
    return profile.kind == "date" or (is_headed and profile.is_day_numbers)


def _holds_times_of_day(search: RoleSearch, column: int) -> bool:
    """Beside a spreadsheet's serial dates, they may be fractions of a day."""
    if search.profiles[column].kind == "time of day":
        return True
    return (
        "time" in vocabulary.tokens(search.names[column])
        and search.profiles[column].is_day_fractions
        and any(_holds_dates(search, p.column) for p in search.profiles if p.is_day_numbers)
    )


def _has_time_of_day(search: RoleSearch, column: int) -> bool:
    cells = search.table.cells(column)
    if cells.dtype == pl.String:
        return cells.str.contains(":", literal=True).any()
    return cells.dtype == pl.Datetime and (cells != cells.dt.truncate("1d")).any()


def _is_suffix(search: RoleSearch, column: int) -> bool:
    pattern = r"(?i)^(?:[ap]m|utc|gmt|z|[-+]\d\d:?\d\d)$"
    is_text = search.table.cells(column).dtype == pl.String
    return is_text and search.table.text(column).str.contains(pattern).all()
