"""Choosing how long a snapshot is."""

from datetime import date

import numpy as np

from graphtide.core.arrays import Times
from graphtide.network import Clock, Moment, Network, Snapshots, snapshots
from graphtide.network.clock import Duration
from graphtide.network.snapshots import months_of

_COUNTS = (120, 80, 50, 30, 20)
_FEWEST = 12
_ENOUGH_DEGREE = 2.0
_LOOKED_AT = 15
_FINE = 100
"""Stamps a snapshot, above which one more or less is lost in the noise."""
_ROUNDING = 1e-6
_UNITS = (("w", 604_800), ("d", 86_400), ("h", 3600), ("min", 60), ("s", 1))


def chosen(net: Network, start: Moment | date | None) -> Snapshots:
    """The most snapshots, up to about 120, in which a typical node with links has two or more."""
    finer = None
    for count in _COUNTS:
        windows = snapshots(net, start=start, about=count)
        # Round lengths lie far apart, as a day and a week do.
        if finer is not None and len(windows) < _FEWEST:
            return finer
        finer = windows
        busy = [at for at, snapshot in enumerate(windows) if snapshot.event_count]
        sample = [windows[at] for at in busy[:: 1 + len(busy) // _LOOKED_AT]]
        if np.median([_mean_degree(snapshot) for snapshot in sample]) >= _ENOUGH_DEGREE:
            break
    return windows


def evened(windows: Snapshots) -> Duration | None:
    """The nearest length that gives each snapshot as many time stamps, if theirs does not.

    On monthly data, 30 days hold none, one or two of them, and each would pass for a change.
    """
    if windows.every is None:
        return None
    clock, time = windows.network.clock, windows.network.time
    stamps = time[np.append(True, time[1:] != time[:-1])]
    return even_length(clock, stamps, windows.every, windows.months)


def even_length(clock: Clock, stamps: Times, every: float, months: int = 0) -> Duration | None:
    """As ``evened``, from the distinct times in order. Months in the answer are the calendar's."""
    if len(stamps) < 3:
        return None
    if not months and (gap := _regular_gap(stamps)):
        held = every / gap
        return None if _is_even(held) else written(clock, max(round(held), 1) * gap)
    if _has_dates(clock) and (gap := _regular_gap(months_of(clock, stamps))):
        held = (months or 12 * every / clock.duration("365.25d")) / gap
        if held > 0.5 and not (months and _is_even(held)):
            return f"{round(held) * gap}mo"
    return None


def suits_any_grid(clock: Clock, every: float, gap: float) -> bool:
    """Whether two times so far apart show that snapshots are even, whatever times follow."""
    if _has_dates(clock) and gap >= clock.duration("28d"):
        return False
    return every >= gap * (1 - _ROUNDING) and _is_even(every / gap)


def evened_note(length: Duration) -> str:
    return f"Snapshots last {length}, so that each holds the same number of the data's times."


def _has_dates(clock: Clock) -> bool:
    return clock.is_calendar or bool(clock.unix_per_second)


def _is_even(held: float) -> bool:
    """Under half a stamp a snapshot, empty ones are too common to be taken for a silence."""
    return not 0.5 < held < _FINE or abs(held - round(held)) < _ROUNDING


def _regular_gap(stamps: Times) -> float:
    """The step of the grid that the stamps lie on and mostly fill, or 0 if there is none."""
    gaps = np.diff(stamps)
    if not (least := gaps.min().item()):
        return 0
    steps = np.round(gaps / least)
    if np.median(steps) > 1 or np.abs(gaps / least - steps).max() > _ROUNDING:
        return 0
    return least if isinstance(least, int) else float(f"{gaps.sum() / steps.sum():.12g}")


def written(clock: Clock, length: float) -> Duration:
    """A stored length, as ``--every`` takes it."""
    if not _has_dates(clock):
        return length if isinstance(length, int) else float(f"{length:.12g}")
    seconds = length / clock.duration("1s")
    unit, size = next((each for each in _UNITS if seconds % each[1] == 0), _UNITS[-1])
    return f"{seconds / size:.12g}{unit}"


def _mean_degree(snapshot: Network) -> float:
    """With two modes, the mean of the sides' own, since many users may have one link each."""
    source, target, *_ = snapshot.links()
    if snapshot.two_mode:
        return sum(len(end) / max(len(np.unique(end)), 1) for end in (source, target)) / 2
    return 2 * len(source) / max(int((np.bincount(np.append(source, target)) > 0).sum()), 1)
