"""When the collector was listening, as far as its records show."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from graphtide.core.arrays import Floats
from graphtide.states.outage._updates import DUMPED, WITHDRAWN, Interval, united

_SHORTEST_GAP = 60
"""Seconds. Files that follow one another leave less than this between their records."""
_SHORTEST_SILENCE, _SILENCE_RATIO = 300, 10
_LEAST_CHATTER, _USUAL_CHATTER = 600, 1800
"""Seconds of steady updates beside a silence: at the least, and where the file has them."""
_LONGEST_LULL = 900
"""Updates with a longer pause between them are not steady."""
_DUMP_PAUSE = 300
"""A longer pause parts one table dump from the next."""


def pulse_of(rows: pl.DataFrame) -> pl.DataFrame:
    """The count of rows and the last time in each second, for table dumps and for the rest."""
    seconds = rows.group_by(second=pl.col("time").floor(), dumped=pl.col("kind") == DUMPED)
    return seconds.agg(pl.col("time").max(), rows=pl.len().cast(pl.Int64))


class Coverage:
    """Made from each file's pulse, which is taken before any row is filtered out."""

    def __init__(self, pulses: Sequence[pl.DataFrame], kept: pl.DataFrame) -> None:
        whole = pl.concat(pulses)
        self.first = min(kept["time"][0], float(whole["time"].to_numpy().min()))
        self.last = float(whole["time"].to_numpy().max())
        live = whole.filter(~pl.col("dumped")).group_by("second")
        chatter = live.agg(pl.col("time").max(), pl.col("rows").sum()).sort("second")
        self._live = chatter["time"].to_numpy()
        time = pl.col("time")
        run = (time.diff().fill_null(0) > _DUMP_PAUSE).cum_sum()
        runs = whole.filter("dumped").sort("time").group_by(run.alias("run"), maintain_order=True)
        self.dumps: list[Interval] = runs.agg(pl.col("second").min(), time.max()).drop("run").rows()
        silences = list(_silences(chatter, kept))
        self.gaps = united([*silences, *_between_files(pulses, self.dumps, silences)])
        """The times that nobody observed, in order."""

    def gaps_in(self, start: float, end: float) -> list[Interval]:
        first = bisect_right(self.gaps, start, key=lambda gap: gap[1])
        return self.gaps[first : bisect_left(self.gaps, end, key=lambda gap: gap[0])]

    def observed_until(self, times: Floats) -> Floats:
        """The seconds observed from the first record to each time."""
        edges = np.array([self.first, *np.ravel(self.gaps), self.last])
        seen = np.diff(edges) * (np.arange(len(edges) - 1) % 2 == 0)
        return np.interp(times, edges, np.r_[0, seen.cumsum()])

    def last_update(self, until: float) -> float:
        """The time of the last record that is not of a table dump."""
        at = self._live.searchsorted(until, side="right")
        return float(self._live[at - 1]) if at else self.first


def _between_files(
    pulses: Sequence[pl.DataFrame], dumps: list[Interval], silences: list[Interval]
) -> Iterator[Interval]:
    """A dump shows only its own moment. A log of updates shows all from its start to its last.

    A sparse log may be cut into files anywhere, so a pause that its files have inside them too is
    no gap.
    """
    spans, silent = [(start, end, 0.0, True) for start, end in dumps], [s for s, _ in silences]
    for pulse in pulses:
        if (live := pulse.filter(~pl.col("dumped"))["time"].to_numpy()).size:
            times = np.unique(pulse.filter(pl.col("time") <= live.max())["time"].to_numpy())
            pauses = np.diff(times)[~np.isin(times[:-1], silent)]
            spans.append((times[0], times[-1], pauses.max(initial=0), False))
    spans.sort(key=lambda span: (span[0], not span[3]))
    reach, usual = (spans[0][0], 0.0) if spans else (0.0, 0.0)
    for start, end, pause, is_dump in spans:
        if start - reach > max(_SHORTEST_GAP, 0 if is_dump else max(usual, pause)):
            yield float(reach), float(start)
        if end >= reach:
            reach, usual = end, pause


def _silences(chatter: pl.DataFrame, kept: pl.DataFrame) -> Iterator[Interval]:
    """Pauses far longer than any in the steady updates on both sides of them."""
    times = chatter["time"].to_numpy()
    for at in np.flatnonzero(np.diff(times) > _SHORTEST_SILENCE):
        start, end = float(times[at]), float(times[at + 1])
        width = max(end - start, _USUAL_CHATTER)
        since, until = max(start - width, times[0]), min(end + width, times[-1])
        low, high = times.searchsorted(since), times.searchsorted(until, side="right")
        if (
            start - since >= _LEAST_CHATTER
            and _is_steady(times[low : at + 1], since, start, end - start)
            and (
                until - end < _LEAST_CHATTER
                or _is_steady(times[at + 1 : high], end, until, end - start)
            )
            and _is_steady(
                _of_survivors(chatter[int(low) : int(at) + 1], kept), since, start, end - start
            )
        ):
            yield start, end


def _is_steady(times: Floats, since: float, until: float, silence: float) -> bool:
    longest = np.diff(times, prepend=since, append=until).max()
    return bool(longest <= min(silence / _SILENCE_RATIO, (until - since) / 4, _LONGEST_LULL))


def _of_survivors(chatter: pl.DataFrame, kept: pl.DataFrame) -> Floats:
    """The times with news of subnets that ended up routed. An outage silences the others."""
    low = kept["time"].search_sorted(chatter["second"][0])
    rows = kept[low : kept["time"].search_sorted(chatter["time"][-1], side="right")]
    gone = pl.col("kind").last().over("subnet") == WITHDRAWN
    theirs = pulse_of(rows.filter(gone & (pl.col("kind") != DUMPED))).select("second", gone="rows")
    joined = chatter.join(theirs, on="second", how="left", maintain_order="left")
    return joined.filter(pl.col("rows") > pl.col("gone").fill_null(0))["time"].to_numpy()
