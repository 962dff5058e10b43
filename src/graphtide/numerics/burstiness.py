"""How unevenly events are spaced."""

import math
from dataclasses import dataclass

import numpy as np

from graphtide.core.arrays import Ints, Times
from graphtide.core.ordering import stable_order

MIN_EVENTS = 5
_LEAST_TICKS = 2
_LEAST_GAPS = 100


@dataclass(frozen=True)
class Burstiness:
    """-1 for clockwork, 0 for Poisson timing, and 1 for a single burst."""

    mean: float
    series: int
    """How many nodes or links had events at five times or more, and not at most ticks."""
    gaps: int | None = None
    """Between those events, in all."""

    def stated(self) -> float:
        """The mean, or NaN where chance alone could move it by a tenth or more."""
        return math.nan if self.gaps is not None and self.gaps < _LEAST_GAPS else self.mean


def burstiness(key: Ints, time: Times, tick: float = 0) -> Burstiness:
    """The mean over keys of (a r - b) / ((a - 2) r + b), where a = √(n+1) and b = √(n-1).

    r is the coefficient of variation of a key's n gaps. The plain (r - 1) / (r + 1) depends on n.
    Kim and Jo, Phys. Rev. E 94, 032311, 2016. ``time`` ascends, and tied events count once.

    On a clock that moves by ``tick``, random gaps are geometric, with r = √(1 - tick / mean), and
    r is taken relative to that. A key with events at most ticks cannot show its timing.
    """
    order = stable_order(key)
    key, gaps = key[order], np.diff(time[order]).astype(np.float64)
    real = (key[1:] == key[:-1]) & (gaps > 0)
    _, owner, n = np.unique(key[1:][real], return_inverse=True, return_counts=True)
    mean = np.bincount(owner, gaps[real]) / n
    is_long = n >= MIN_EVENTS - 1
    enough = is_long & (mean >= _LEAST_TICKS * tick)
    if 2 * enough.sum() <= is_long.sum():
        return Burstiness(math.nan, 0)
    variance = np.bincount(owner, (gaps[real] / mean[owner] - 1) ** 2) / n
    r = np.sqrt(variance[enough] / (1 - tick / mean[enough]))
    a, b = np.sqrt(n[enough] + 1), np.sqrt(n[enough] - 1)
    each = (a * r - b) / ((a - 2) * r + b)
    return Burstiness(float(each.mean()), len(each), int(n[enough].sum()))
