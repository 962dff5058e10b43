"""A network's links as lives, on the steps at which a removal could have been seen."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints, Times
from graphtide.core.checks import check_value
from graphtide.core.errors import InputError, UnsuitableError, phrase
from graphtide.core.ordering import stable_order
from graphtide.network import Network, forever
from graphtide.network.clock import Duration
from graphtide.network.pairs import pair_keys

_CHANGES_A_SNAPSHOT = 4
_FINEST = 2**40
"""The steps into which continuous time is cut."""


@dataclass(frozen=True)
class Timeline:
    """Steps from 0 to ``last``: the snapshots, or else every tick of the times' precision."""

    times: Times
    """At which something changed, as the network stores them."""
    steps: Ints
    """Of each of those."""
    step: float
    """The usual length of one. Lengths are in the network's numbers, or in seconds for dates."""
    snapshots: Floats | None
    is_continuous: bool = False

    @property
    def last(self) -> int:
        return int(self.steps[-1])

    def elapsed(self, steps: Any) -> Floats:
        return steps * self.step if self.snapshots is None else self.snapshots[steps]

    def width(self, steps: Ints) -> Floats:
        """The time from the step before."""
        if self.snapshots is None:
            return np.full(len(steps), self.step)
        return self.snapshots[steps] - self.snapshots[steps - 1]

    def time_of(self, step: int) -> Any:
        return self.times[np.searchsorted(self.steps, step)]

    def times_of(self, steps: Ints) -> Times:
        """Of any steps. One past the last is forever."""
        times, within = self.times, np.minimum(steps, self.last)
        if self.snapshots is not None:
            found = times[within]
        elif times.dtype.kind == "f":
            found = np.interp(within, self.steps, times)
        else:
            found = times[0] + within * self._mean_width()
        return np.where(steps > self.last, forever(times.dtype), found)

    def steps_of(self, times: Times) -> Ints:
        """The last step that is not after each time."""
        if self.snapshots is not None:
            found = np.searchsorted(self.times, times, side="right") - 1
        elif self.times.dtype.kind == "f":
            # The margin keeps a time that lies on a step from falling short of it.
            found = (np.interp(times, self.times, self.steps) + 1e-6).astype(np.int64)
        else:
            found = (times - self.times[0]) // self._mean_width()
        return found.clip(0, self.last)

    def reaching(self, time: Any) -> "Timeline":
        """With more steps, as far apart as the others on average, if ``time`` is past the last."""
        if time <= self.times[-1]:
            return self
        width, snapshots, step = self._mean_width(), self.snapshots, self.step
        if snapshots is not None:
            # A whole count of usual steps keeps the times as round as the real ones.
            usual = np.quantile(np.diff(self.times), 0.5, method="lower")
            multiple = max(round(width / usual), 1)
            width, step = multiple * usual, multiple * step
        count = int(-((self.times[-1] - time) // width))
        more = np.array([count]) if snapshots is None else np.arange(1, count + 1)
        return replace(
            self,
            times=np.append(self.times, self.times[-1] + more * width),
            steps=np.append(self.steps, self.last + more),
            snapshots=None
            if snapshots is None
            else np.append(snapshots, snapshots[-1] + more * step),
        )

    def _mean_width(self) -> Any:
        """Of a step, as times are stored."""
        span = self.times[-1] - self.times[0]
        return span / self.last if self.times.dtype.kind == "f" else span // self.last


class Lives(NamedTuple):
    """By pair, then by time. A life is live from the step ``born`` to the one before ``ended``."""

    source: Ints
    target: Ints
    born: Ints
    ended: Ints
    """One past the last step, if it is still open."""

    def select(self, rows: Any) -> "Lives":
        return Lives._make(each[rows] for each in self)

    def is_return(self) -> Bools:
        """Marks those whose pair has an earlier life, which is then the row before."""
        same = (self.source[1:] == self.source[:-1]) & (self.target[1:] == self.target[:-1])
        return np.append(False, same)

    def earlier(self) -> Ints:
        """The count of each one's earlier lives."""
        rows = np.arange(len(self.born))
        return rows - np.maximum.accumulate(np.where(self.is_return(), 0, rows))

    def joined(self, continues: Bools) -> "Lives":
        """With each marked life made part of the one before it."""
        first = np.flatnonzero(~continues)
        return self.select(first)._replace(ended=np.maximum.reduceat(self.ended, first))


def lives_of(net: Network, every: Duration | None = None) -> tuple[Lives, Timeline]:
    """Events of a pair that overlap or touch are one life. Self-loops and instants are none."""
    time, end = _spans(net, every)
    kept = (net.source != net.target) & (end > time)
    keys = pair_keys(net.source, net.target, net.directed or net.two_mode)[kept]
    is_open = end[kept] == forever(end.dtype)
    if is_open.all():
        raise UnsuitableError("no link lasts a while and then ends", hint="Give a longer history.")
    count = len(keys)
    times, place, changes = np.unique(
        np.append(time[kept], end[kept][~is_open]), return_inverse=True, return_counts=True
    )
    timeline = _timeline(times, changes, net.clock.per_length)
    ended = np.full(count, len(times))
    ended[~is_open] = place[count:]
    order = stable_order(keys)
    keys, born, ended = keys[order], place[:count][order], ended[order]
    # Lifting each pair above the last keeps a running maximum within the pair.
    lift = np.cumsum(np.append(0, keys[1:] != keys[:-1])) * (len(times) + 1)
    continues = np.append(False, (born + lift)[1:] <= np.maximum.accumulate(ended + lift)[:-1])
    steps = np.append(timeline.steps, timeline.last + 1)
    ends = (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)
    return Lives(*ends, steps[born], steps[ended]).joined(continues), timeline


def _spans(net: Network, every: Duration | None) -> tuple[Times, Times]:
    if every is None:
        if net.end is None:
            hint = "Give ends, durations or removals, or {every} if the rows are snapshots."
            raise UnsuitableError("no link of this network ever ends", hint=phrase(hint))
        return net.time, net.end
    if net.end is not None:
        raise InputError("these links have ends of their own", hint=phrase("Leave out {every}."))
    width = net.clock.duration(every)
    check_value("every", every, width > 0, "a length above 0")
    # The margin keeps 0.3 out of the snapshot that starts at 0.2.
    bins = np.floor((net.time - net.time[:1]) / width + 1e-9)
    _, first, snapshot = np.unique(bins, return_index=True, return_inverse=True)
    starts = net.time[:1] + (bins[first] * width).astype(net.time.dtype)
    return starts[snapshot], np.append(starts, forever(starts.dtype))[snapshot + 1]


def _timeline(times: Times, changes: Ints, per_length: int) -> Timeline:
    since = times - times[0]
    widths = np.diff(since)
    if np.median(changes) >= _CHANGES_A_SNAPSHOT:
        # So much changes at each time that a time with no change was not looked at.
        usual = float(np.quantile(widths, 0.5, method="lower")) / per_length
        return Timeline(times, np.arange(len(times)), usual, since / per_length)
    if times.dtype.kind != "f":
        tick = int(np.gcd.reduce(widths))
        return Timeline(times, since // tick, tick / per_length, None)
    ticks = since / max(widths.min(), since[-1] / _FINEST)
    if ticks[-1] < 2**31 and np.abs(ticks - ticks.round()).max() < 1e-3:
        return Timeline(times, ticks.round().astype(np.int64), float(widths.min()), None)
    fine = float(since[-1]) / _FINEST
    # Adding its place keeps each time on a step of its own.
    steps = (since / fine).astype(np.int64) + np.arange(len(times))
    return Timeline(times, steps, fine, None, is_continuous=True)


def there_from_the_start(lives: Lives) -> Bools:
    """Those of unknown age. If the first time adds no more links than others do, they are new."""
    at_first = lives.born == 0
    later = lives.born[~at_first]
    usual = len(later) / max(len(np.unique(later)), 1)
    return at_first & (at_first.sum() > 2 * usual)
