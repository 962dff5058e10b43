"""Tables of updates and of people's reports."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from graphtide.io import Table, read_table, read_times
from graphtide.network import Clock
from graphtide.states.outage import _updates
from graphtide.states.outage._updates import SCHEMA, is_dated, origin_of, prefix_of

_HEADERS = {
    "time": "time timestamp datetime date when ts",
    "subnet": "subnet prefix network cidr address ip",
    "event": "event action kind type update elemtype",
    "peer": "peer peerip peeraddress monitor peerasn peeras",
    "path": "path aspath",
    "origin": "originas originasn origin",
    "out": "out outage down status state",
}
_EVENTS = {
    _updates.ANNOUNCED: "a announce announced announcement",
    _updates.WITHDRAWN: "w withdraw withdrawn withdrawal",
    _updates.DUMPED: "b r rib dump",
    _updates.LOST: "reset lost",
}
_VERDICTS = {1: "1 yes y true out down outage", 0: "0 no n false up ok fine"}


def read_update_table(
    data: Any, options: dict[str, Any], notes: list[str]
) -> tuple[pl.DataFrame, Clock]:
    """Columns ``time``, ``subnet`` and ``event``, and perhaps ``peer``, ``path`` and ``origin``."""
    table, columns = _open(data, ("time", "subnet", "event"), options)
    kinds = _coded(table, columns["event"], _EVENTS, "announce, withdraw, dump or reset")
    times, clock = _seconds(table, columns["time"])
    subnets = _subnets(table, columns["subnet"], kinds != _updates.LOST)
    subnets = subnets.replace(
        {name: str(prefix_of(name) or name) for name in subnets.drop_nulls().unique()}
    )
    frame = pl.DataFrame({"time": times, "kind": kinds, "subnet": subnets}).with_columns(
        peer=table.text(columns["peer"]) if "peer" in columns else pl.lit(""),
        path=table.text(columns["path"]) if "path" in columns else None,
        path_id=None,
    )
    frame = frame.select(SCHEMA.names()).cast(SCHEMA)
    stated = pl.lit(table.text(columns["origin"]) if "origin" in columns else None, pl.String)
    frame = frame.with_columns(origin=origin_of(stated).fill_null(origin_of(pl.col("path"))))
    if "peer" in columns:
        unnamed = frame["peer"].is_null() & (kinds != _updates.LOST)
        table.refuse(columns["peer"], unnamed, "", "Name the peer.")
    notes += table.notes
    return frame.sort("time", "kind", "path", "origin"), clock


def read_reports(data: Any, clock: Clock, options: dict[str, Any]) -> pl.DataFrame:
    """Columns ``subnet``, ``time`` in seconds, and ``out``."""
    table, columns = _open(data, ("subnet", "time", "out"), options)
    times, own = _seconds(table, columns["time"])
    if is_dated(own) != is_dated(clock):
        raise table.header_error(
            "of the reports and the updates, only one has dates or Unix times",
            hint="Give both on the same clock.",
        )
    out = _coded(table, columns["out"], _VERDICTS, "yes or no") == 1
    subnets = _subnets(table, columns["subnet"], out.is_not_null())
    return pl.DataFrame({"subnet": subnets, "time": times, "out": out}).sort(pl.all())


def _roles(header: Sequence[str | None]) -> dict[str, int]:
    plain = [re.sub(r"[\W_]", "", (cell or "").lower()) for cell in header]
    found = {
        role: [plain.index(word) for word in words.split() if word in plain]
        for role, words in _HEADERS.items()
    }
    return {role: places[0] for role, places in found.items() if places}


def _open(
    data: Any, needed: Sequence[str], options: dict[str, Any]
) -> tuple[Table, dict[str, int]]:
    settings = {key: value for key, value in options.items() if key != "time"}
    table = read_table(data, known=lambda cells: len(_roles(cells)) > 1, **settings)
    columns = _roles(table.header or ())
    if "time" in options:
        columns["time"] = table.find(options["time"], "time")
    if missing := [role for role in needed if role not in columns]:
        raise table.header_error(
            f"no column is headed {missing[0]}", hint=f"Head the columns {', '.join(needed)}."
        )
    return table, columns


def _coded(table: Table, column: int, meanings: Mapping[int, str], choices: str) -> pl.Series:
    words = {word: code for code, text in meanings.items() for word in text.split()}
    text = table.text(column).str.strip_chars().str.to_lowercase()
    codes = text.replace_strict(words, default=None, return_dtype=pl.Int8)
    table.refuse(column, codes.is_null(), "is not understood", f"Write {choices}.")
    return codes


def _seconds(table: Table, column: int) -> tuple[pl.Series, Clock]:
    times = read_times(table, column)
    return times.columns[0].cast(pl.Float64) / _updates.ticks_per_second(times.clock), times.clock


def _subnets(table: Table, column: int, needed: pl.Series) -> pl.Series:
    names = table.text(column).str.strip_chars()
    like_prefixes = names.filter(names.str.contains(r"^[0-9a-fA-F]*[.:][0-9a-fA-F.:]*/\d*$"))
    wrong = [name for name in like_prefixes.unique() if prefix_of(name) is None]
    faulty = needed & (names.is_null() | names.is_in(wrong))
    table.refuse(column, faulty, "is not a prefix", "Write it like 192.0.2.0/24.")
    return names.set(~needed, None)
