"""Routing updates in the one form that every reader returns."""

import ipaddress
from collections.abc import Iterable, Iterator
from itertools import islice

import polars as pl

from graphtide.core.checks import check_limit
from graphtide.core.errors import in_file
from graphtide.core.phrases import phrase
from graphtide.network import Clock, Moment

# In the order that a table's rows of one time are played.
LOST, DUMPED, WITHDRAWN, ANNOUNCED = range(4)
HEARD = 4
"""A record with no route, such as a keepalive. It shows that the collector was listening."""
ESTABLISHED = 6
"""The state of a working BGP session (RFC 6396)."""
MAX_UPDATES = 20_000_000

Prefix = ipaddress.IPv4Network | ipaddress.IPv6Network
Interval = tuple[float, float]
Row = tuple[float, int, str | None, str | None, str | None, int | None]
SCHEMA = pl.Schema(
    {
        "time": pl.Float64,
        "kind": pl.Int8,
        "peer": pl.String,
        "subnet": pl.String,
        "path": pl.String,
        "path_id": pl.Int64,
    }
)
UNIX = Clock(unix_per_second=1)
AT_COLLECTOR = "\0"
"""Joins a peer's address to its collector's name, in the formats that give one."""


def heard(time: float) -> Row:
    return time, HEARD, None, None, None, None


def batches_of(rows: Iterable[Row]) -> Iterator[pl.DataFrame]:
    """Rows as columns, so that few are Python objects at once."""
    stream = iter(rows)
    while batch := list(islice(stream, 20_000)):
        columns = dict(zip(SCHEMA, zip(*batch, strict=True), strict=True))
        yield pl.DataFrame(columns, schema=SCHEMA).with_columns(origin=origin_of(pl.col("path")))


def origin_of(path: pl.Expr) -> pl.Expr:
    """The last AS of a path. Where it ends in a set of several, the AS that merged their routes."""
    hops = path.str.replace(r"\{[^{}]*[0-9][, ]+[0-9][^{}]*\} *$", "").str.strip_chars_end(" ,}])")
    last = hops.str.slice(hops.str.strip_chars_end("0123456789").str.len_chars())
    is_path = path.str.contains(r"^(?:(?:AS|as)?[0-9]|[ ,{}()\[\]])+$")
    return pl.when(is_path).then(last.cast(pl.Int64, strict=False))


def check_count(count: int, name: str) -> None:
    hint = phrase("Choose subnets with {prefixes} or {origins}, or give fewer days.")
    with in_file(name):
        check_limit(count, MAX_UPDATES, "there are at least {} updates", hint)


def prefix_of(name: str) -> Prefix | None:
    """None for a subnet that goes by a name. A bare address is a prefix of one host."""
    try:
        return ipaddress.ip_network(name, strict=False)
    except ValueError:
        return None


def ticks_per_second(clock: Clock) -> int:
    return clock.per_second or 1


def is_dated(clock: Clock) -> bool:
    return clock.is_calendar or clock.unix_per_second is not None


def shown(seconds: float, clock: Clock) -> Moment:
    stored = round(seconds * ticks_per_second(clock), 0 if clock.is_calendar else 6)
    return clock.show(int(stored) if stored == int(stored) else stored)


def united(intervals: list[Interval]) -> list[Interval]:
    joined: list[Interval] = []
    for start, end in sorted(intervals):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
