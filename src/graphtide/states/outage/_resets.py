"""Lost sessions that show as a flood of withdrawals."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from graphtide.states.outage._coverage import Coverage
from graphtide.states.outage._replay import Replay, Spell
from graphtide.states.outage._updates import DUMPED, LOST, WITHDRAWN

SMALLEST_TABLE = 20
"""Fewer routes than this may well fail together."""
_MOST_PEERS = 2 / 3
"""A loss at more of the peers than this is the subnets' own."""


class _Flood(NamedTuple):
    """A peer's withdrawal of its table, which a state message or a table transfer follows."""

    rows: list[int]
    subnets: list[str]
    start: float
    back: float | None
    """When the table came again. None if a state message bears the flood out."""


def with_resets(
    frame: pl.DataFrame, settle: float, share: float, coverage: Coverage
) -> pl.DataFrame:
    """Replace by a lost session each flood that withdraws over ``share`` of a peer's table.

    That takes evidence: a state message, or else a table transfer while other peers kept the
    routes. A declared loss with no peer is the collector's, and becomes one for every peer. The
    new column ``inferred`` marks the losses that were not declared.
    """
    frame = frame.with_row_index("row")
    peers = frame.select(pl.col("peer").drop_nulls().unique())
    everyone = frame.filter(pl.col("peer").is_null()).drop("peer").join(peers, how="cross")
    frame = pl.concat([frame.drop_nulls("peer"), everyone.select(frame.columns)])
    frame = frame.sort("row", "peer").with_columns(row=pl.int_range(pl.len()), inferred=False)
    tables = frame.select("row", "time", "kind", "peer", "subnet").group_by("peer")
    floods = [flood for _, own in tables for flood in _floods(own, settle, share)]
    if any(flood.back is not None for flood in floods):
        subnets = Replay(frame, settle, coverage).subnets
        floods = [
            flood
            for flood in floods
            if flood.back is None
            or 2
            * sum(
                _is_shared(subnets[name].spells, flood.start, flood.back) for name in flood.subnets
            )
            <= len(flood.subnets)
        ]
    lost = pl.col("row").is_in([flood.rows[-1] for flood in floods])
    return (
        frame.filter(~pl.col("row").is_in([row for flood in floods for row in flood.rows[:-1]]))
        .with_columns(kind=pl.when(lost).then(LOST).otherwise("kind").cast(pl.Int8), inferred=lost)
        .drop("row")
    )


def _is_shared(spells: list[Spell], start: float, end: float) -> bool:
    first = bisect_left(spells, start, key=lambda spell: spell.end)
    stop = bisect_left(spells, end, key=lambda spell: spell.start)
    return any(spell.depth > _MOST_PEERS for spell in spells[first:stop])


def _floods(own: pl.DataFrame, settle: float, share: float) -> Iterator[_Flood]:
    kind = pl.col("kind")
    if share == 1 or (own["kind"] == WITHDRAWN).sum() <= share * SMALLEST_TABLE:
        return
    declared = own.filter(kind == LOST)["time"].to_numpy()
    routes = own.filter(kind != LOST)
    # The table counts routes not yet mentioned, as the replay does. A log shows only a part of it.
    presumed = kind.is_in([DUMPED, WITHDRAWN]) | ~(kind == DUMPED).any()
    holds, is_first = (kind != WITHDRAWN).cast(pl.Int64), pl.col("subnet").is_first_distinct()
    drops = (
        routes.with_columns(step=holds - holds.shift().over("subnet").fill_null(presumed))
        .with_columns(table=(is_first & presumed).sum() + pl.col("step").cum_sum() + 1)
        .filter(pl.col("step") < 0)
        # A flapping route counts once.
        .filter(pl.col("time").diff().over("subnet").fill_null(np.inf) > settle)
    )
    time, table = drops["time"].to_numpy(), drops["table"].to_numpy()
    last = np.arange(len(time)) + np.floor(share * table).astype(np.int64)
    reach = np.searchsorted(time, time + settle, side="right")
    sent, done = routes.filter(kind != WITHDRAWN), -1
    for first in np.flatnonzero((last < reach) & (table >= SMALLEST_TABLE)).tolist():
        if first <= done:
            continue
        done = int(last[first])
        flood = drops[first : done + 1]
        rows, subnets = flood["row"].to_list(), flood["subnet"].to_list()
        later = sent[sent["row"].search_sorted(rows[-1]) :]
        back = later["time"][0] if later.height else np.inf
        since = declared[declared.searchsorted(time[first]) :]
        if since.size and since[0] <= min(time[done] + settle, back):
            yield _Flood(rows, subnets, time[first], None)
        elif later.height:
            transfer = later["subnet"][: later["time"].search_sorted(back + settle, side="right")]
            if 2 * len(set(subnets).intersection(transfer)) > len(subnets):
                yield _Flood(rows, subnets, time[first], back)
