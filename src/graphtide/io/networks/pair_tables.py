"""A table that names pairs of a network's nodes, such as those to be scored."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from graphtide.core.arrays import Ints, Times
from graphtide.core.errors import InputError
from graphtide.io.columns import kinds, vocabulary
from graphtide.io.columns.assignment import assign_roles
from graphtide.io.columns.times import read_times
from graphtide.io.formats.tables import read_table
from graphtide.io.networks._node_tables import named_nodes, side_of_header
from graphtide.io.options import TableKeywords
from graphtide.io.table import Table
from graphtide.io.text.declarations import Declaration
from graphtide.network import Clock, Network

_NO_TIME = "Head the columns source, target and time."
_OF_ONE_FILE = ("separator", "time_format", "encoding")


class Pairs(NamedTuple):
    table: Table
    columns: tuple[int, ...]
    """Of the source, the target and any time."""
    source: Ints
    target: Ints
    """Indices. Each name that the network lacks has a negative number of its own."""
    time: Times
    clock: Clock
    """The network's own, which shows times of day only if this table has them."""


def read_pairs(net: Network, data: Any, *, timed: bool) -> Pairs:
    """It is read as the network's own table was. With two modes, each column has its side's ids."""
    options: Any = {"time_zone": net.clock.zone} | (net.origin.options if net.origin else {})
    try:
        return _pairs(net, data, timed, options)
    except InputError as error:
        # Often another program wrote it, as plain CSV with ISO dates.
        if not options.keys() & _OF_ONE_FILE:
            raise
        with suppress(InputError):
            return _pairs(net, data, timed, options | dict.fromkeys(_OF_ONE_FILE))
        raise error from None


def _pairs(net: Network, data: Any, timed: bool, options: TableKeywords) -> Pairs:
    own = {role: _headers(net, role) for role in ("source", "target", "time")}
    table = read_table(data, known=kinds.recogniser(own["source"] + own["target"]), **options)
    if table.width < 2 + timed:
        hint = _NO_TIME if timed else "Head two of them source and target."
        raise table.header_error("it has too few columns", hint=hint)
    time = _time_columns(table, own["time"]) if timed else []
    free = [at for at in range(table.width) if at not in time]
    if len(free) < 2:
        raise table.header_error("it has too few columns", hint=_NO_TIME)
    ends = _ends(net, table, free, own["source"] + own["target"])
    labels = [
        named_nodes(net, table, column, side + 1 if net.two_mode else None).labels
        for side, column in enumerate(ends)
    ]
    source, target = np.split(_indices(net.labels, pl.concat(labels)), 2)
    if not timed:
        return Pairs(table, ends, source, target, np.empty(0), net.clock)
    time = time or [next(at for at in free if at not in ends)]
    return Pairs(table, (*ends, *time), source, target, *_times(net, table, time))


def _headers(net: Network, role: str) -> list[str]:
    """Those of the columns that served a role in the network's own table."""
    label = net.origin.columns.get(role, "") if net.origin else ""
    return re.findall(r"(?:^| with )(.+?) \(column \d+\)", label)


def _headed(table: Table, names: Sequence[str]) -> list[int]:
    """Empty unless the table has them all."""
    header, wanted = ([name.lower() for name in each] for each in (table.header or (), names))
    return [*map(header.index, wanted)] if {*wanted} <= {*header} else []


def _time_columns(table: Table, own: Sequence[str]) -> list[int]:
    """The time, and any columns that complete it. Empty if no header says."""
    found = _headed(table, own)
    ranks = [vocabulary.time_rank(name) for name in table.header or ()]
    if found and all(rank is None or at in found for at, rank in enumerate(ranks)):
        return found
    if all(rank is None for rank in ranks):
        return []
    first, second, *others = [at + 1 for at, rank in enumerate(ranks) if rank is None] + [0, 0]
    if not second:
        return [min((rank, at) for at, rank in enumerate(ranks) if rank is not None)[1]]
    ends, unused = {"source": first, "target": second}, filter(None, others)
    roles = assign_roles(table, Declaration(), ends, timeless=False, ignore=unused)
    return [roles.columns["time"], *roles.time_parts] if "time" in roles.columns else []


def _ends(net: Network, table: Table, free: Sequence[int], own: Sequence[str]) -> tuple[int, int]:
    for names in (("source", "target"), own):
        if len(found := _headed(table, names)) == 2:
            return found[0], found[1]
    if net.modes is not None:
        sides = {side_of_header(net.modes, table, column): column for column in reversed(free)}
        if 0 in sides and 1 in sides:
            return sides[0], sides[1]
    header = table.header or ("",) * table.width
    # A column without a header, among ones with, is an index that pandas or R added.
    named = [at for at in free if header[at]]
    first, second, *_ = named if len(named) > 1 else free
    return (vocabulary.node_pairs(header) or [(first, second)])[0]


def _indices(labels: pl.Series, names: pl.Series) -> Ints:
    strangers = names.filter(~names.is_in(labels.implode())).unique(maintain_order=True)
    every = pl.Enum(pl.concat([labels.alias(""), strangers.alias("")]))
    index = names.cast(every).to_physical().to_numpy().astype(np.int32)
    return np.where(index < len(labels), index, len(labels) - 1 - index)


def _times(net: Network, table: Table, columns: Sequence[int]) -> tuple[Times, Clock]:
    first, *parts = columns
    (times,), clock, _ = read_times(table, first, parts=parts, nanoseconds=net.clock.nanoseconds)
    if clock.is_calendar != net.clock.is_calendar:
        raise table.header_error(
            "its times are not of the same kind as the events'",
            hint="Give dates in both files, or numbers in both.",
        )
    shown, stored = replace(net.clock, kind=clock.kind), times.to_numpy()
    if clock.nanoseconds == net.clock.nanoseconds:
        return stored, shown
    # Rounding up keeps the same events strictly before each time.
    return -(-stored // 1000) if clock.nanoseconds else stored * 1000, shown
