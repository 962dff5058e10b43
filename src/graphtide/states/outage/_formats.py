"""Updates from any number of files, each of a format that its content tells."""

import ipaddress
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from graphtide.core import sources
from graphtide.core.errors import InputError, UnsuitableError
from graphtide.core.phrases import phrase
from graphtide.core.sources import Content, Limit, Preview
from graphtide.io import limits
from graphtide.io.formats import signatures
from graphtide.io.text import content
from graphtide.network import Clock
from graphtide.states.outage import _updates
from graphtide.states.outage._coverage import Coverage, pulse_of
from graphtide.states.outage._lines import line_format, line_rows
from graphtide.states.outage._mrt import check_start, is_mrt, mrt_rows
from graphtide.states.outage._selection import Blocks
from graphtide.states.outage._tables import read_update_table
from graphtide.states.outage._updates import HEARD, LOST, UNIX, batches_of, is_dated

_EMPTY = "Empty files were left out."


@dataclass(frozen=True, eq=False)
class Updates:
    frame: pl.DataFrame
    """The columns of ``SCHEMA`` and ``origin``, in order of time, which is in seconds."""
    clock: Clock
    coverage: Coverage
    chosen: set[str]
    """The subnets to report on. The frame also has those that may serve their addresses."""
    notes: tuple[str, ...]


def read_updates(
    data: Any, options: dict[str, Any], prefixes: Sequence[str] = (), origins: Sequence[int] = ()
) -> Updates:
    """The updates that bear on the subnets asked for, with one spelling for each prefix."""
    given = list(data) if isinstance(data, list | tuple) else [data]
    kept = asked = Blocks(prefixes) if prefixes else None
    if origins:
        # A withdrawal names no origin, and may come first. So one pass finds the subnets.
        given = [_rereadable(source) for source in given]
        kept = Blocks(_originated(given, options, origins, asked))
    parts, pulses, clocks, notes, count = [], [], [], list[str](), 0
    for source in given:
        batches, clock = _open(source, options, notes, kept)
        pulse = []
        for batch in batches:
            pulse.append(pulse_of(batch))
            batch = batch.filter(pl.col("kind") != HEARD)
            parts.append(kept.kept(batch) if kept else batch)
            _updates.check_count(count := count + parts[-1].height, sources.name_of(source))
        if pulse:
            pulses.append(pl.concat(pulse))
            clocks.append(clock)
    if not any((part["kind"] != LOST).any() for part in parts):
        if kept:
            raise _nothing_chosen()
        raise UnsuitableError("there is no announcement or withdrawal", hint=" ".join(notes))
    if len(set(map(is_dated, clocks))) > 1:
        raise InputError(
            "only some of the files have dates or Unix times", hint="Give all on the same clock."
        )
    if not is_dated(clocks[0]):
        notes.append("The times are plain numbers, and were taken as seconds.")
    frame = _with_peers_named(pl.concat(parts)).sort("time", maintain_order=True)
    known = frame["subnet"].drop_nulls().unique().to_list()
    chosen = asked.chosen(known) if asked else set(known)
    if kept:
        chosen &= kept.names if origins else chosen
        if not chosen:
            raise _nothing_chosen()
        peer = pl.col("peer")
        frame = frame.filter(peer.is_null() | (pl.col("kind") != LOST).any().over(peer))
    return Updates(frame, clocks[0], Coverage(pulses, frame), chosen, tuple(notes))


def _nothing_chosen() -> UnsuitableError:
    return UnsuitableError(
        "no update is of the subnets asked for",
        hint=phrase(
            "Check {prefixes} and {origins}. Only an announcement or a table dump with an AS path "
            "tells a subnet's origin."
        ),
    )


def _rereadable(source: Any) -> Any:
    is_file = isinstance(source, str | os.PathLike) and source != "-" and Path(source).is_file()
    return source if is_file or not sources.is_source(source) else sources.load(source, _limit)


def _originated(
    given: list[Any], options: dict[str, Any], origins: Sequence[int], asked: Blocks | None
) -> set[str]:
    names = set[str]()
    for source in given:
        # Reading takes the bytes out of a Content.
        copy = replace(source) if isinstance(source, Content) else source
        for batch in _open(copy, options, [], asked)[0]:
            names.update(batch.filter(pl.col("origin").is_in(origins))["subnet"].drop_nulls())
    # A default route would bring every other subnet with it.
    names -= {"0.0.0.0/0", "::/0"}
    return {name for name in names if not asked or asked.overlap(name)}


def _open(
    source: Any, options: dict[str, Any], notes: list[str], blocks: Blocks | None
) -> tuple[Iterable[pl.DataFrame], Clock]:
    if sources.is_source(source):
        source = sources.load(source, _limit)
        if not source.data:
            # A collector writes an archive even for minutes in which it heard nothing.
            notes += [_EMPTY] * (_EMPTY not in notes)
            return [], UNIX
        if is_mrt(source.data):
            is_wanted = blocks.overlap if blocks else bool
            return batches_of(mrt_rows(source.data, source.name, notes, is_wanted)), UNIX
        if form := line_format(source.data):
            text = content.to_text(source, options.get("encoding")).data
            return batches_of(line_rows(text, source.name, form)), UNIX
    frame, clock = read_update_table(source, options, notes)
    return [frame], clock


def _limit(preview: Preview) -> Limit:
    if is_mrt(preview.head):
        check_start(preview)
        return limits.MRT_ARCHIVE
    return limits.TEXT_TABLE if line_format(preview.head) else signatures.table_limit(preview)


def _with_peers_named(frame: pl.DataFrame) -> pl.DataFrame:
    """A peer is named with its collector only if it has a session with several."""
    sessions = {peer: _session(peer) for peer in frame["peer"].drop_nulls().unique()}
    collectors = Counter(address for address, collector in set(sessions.values()) if collector)
    names = {
        peer: f"{address} at {collector}" if collector and collectors[address] > 1 else address
        for peer, (address, collector) in sessions.items()
    }
    return frame.with_columns(pl.col("peer").replace(names))


def _session(peer: str) -> tuple[str, str]:
    address, _, collector = peer.partition(_updates.AT_COLLECTOR)
    with suppress(ValueError):
        address = str(ipaddress.ip_address(address))
    return address, collector
