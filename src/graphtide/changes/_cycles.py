"""Finding a daily, weekly or other cycle, so that each Monday is not news."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphtide.changes._frames import Frame
from graphtide.changes._thinning import SAME_VOLUME
from graphtide.changes._views import View, describe, gram
from graphtide.core.arrays import Floats
from graphtide.network import Clock

LONGEST = 168
FEWEST_CYCLES = 3
_CYCLING: tuple[View, ...] = ("hubs", "blocks")
_STRUCTURE_WINDOW = 48
_CLEAR = 4.5


def calendar_periods(clock: Clock, every: float | None) -> tuple[int, ...]:
    """The snapshots in a day and in a week, where those are whole numbers."""
    if every is None or not (clock.is_calendar or clock.unix_per_second):
        return ()
    counts = (clock.duration(length) / every for length in ("1d", "1w"))
    return tuple(round(count) for count in counts if count == round(count) and 1 < count <= LONGEST)


def period_of(volumes: Floats, frames: Sequence[Frame], hints: Sequence[int] = ()) -> int:
    """The count of snapshots in a cycle, or 1 for none. It takes three cycles to see one.

    ``volumes`` covers every snapshot, empty ones too. ``frames`` are consecutive, and show a short
    cycle that leaves the volume alone. With ``hints``, only those periods are tried.
    """
    period, busy = _period_of_volume(volumes, hints), frames[-_STRUCTURE_WINDOW:]
    if _is_short(len(busy), hints) or not all(len(frame.pairs) for frame in busy):
        return period
    views = describe(busy).views
    return with_structure(
        period, {view: gram(views[view]) for view in _CYCLING}, len(volumes), hints
    )


def _period_of_volume(volumes: Floats, hints: Sequence[int]) -> int:
    steps = np.diff(np.log(volumes + 0.05 * volumes.mean())) if volumes.any() else np.zeros(0)
    # Two large changes must not make a cycle, so no step counts for more than the next few do.
    cap = np.sort(np.abs(steps))[-4:][:1]
    steps = np.clip(steps, -cap, cap)
    # Rounding gives a perfectly steady pace a cycle of an event or two.
    steps = steps * (np.abs(steps).max(initial=0) > SAME_VOLUME)
    lags = range(_longest(len(volumes)) + 1)
    return _best([steps[lag:] * steps[: len(steps) - lag] for lag in lags], hints)


def with_structure(
    period: int, grams: Mapping[Any, Floats], count: int, hints: Sequence[int]
) -> int:
    """The volume's period, joined with any in the views of the last of ``count`` snapshots."""
    found = [period]
    for inner in (grams[view] for view in _CYCLING if not _is_short(len(grams[view]), hints)):
        steps, lags = np.diff(np.diff(inner), axis=0), range(len(inner) // FEWEST_CYCLES + 1)
        found.append(_best([np.diag(steps, lag) for lag in lags], hints))
    return math.lcm(*found) if math.lcm(*found) <= _longest(count) else max(found)


def _longest(count: int) -> int:
    return min(LONGEST, count // FEWEST_CYCLES)


def _is_short(count: int, hints: Sequence[int]) -> bool:
    return count < max(12, FEWEST_CYCLES * min(hints, default=0))


def _best(products: list[Floats], hints: Sequence[int]) -> int:
    """From the products of steps at each lag: the period at which steps repeat."""
    if len(products) < 3 or not products[0].any():
        return 1
    means = np.array([each.mean() for each in products]) / products[0].mean()
    noise = float(np.sqrt(np.mean(np.concatenate(products[2:]) ** 2))) / products[0].mean()
    scores = {}
    for period in range(2, len(products)):
        # A cycle's own products are no noise, and steps of noise are correlated by themselves.
        error = 1.25 * min(noise, 1.0) / math.sqrt(len(products[period]))
        others = means[2:period].mean() if period > 2 else 0.0
        repeats = products[period]
        sure = repeats.mean() * math.sqrt(len(repeats)) / max(float(repeats.std()), 1e-300)
        clear = means[period] - max(others, 0) > (2.5 if hints else _CLEAR - 1) * error
        if (not hints or period in hints) and clear and (sure > 2.5 or means[period] > 0.7):
            scores[period] = means[period] - others
    return min((p for p, s in scores.items() if s >= 0.9 * max(scores.values())), default=1)
