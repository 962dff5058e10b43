"""The lengths of memory that are worth trying."""

import math

import numpy as np

from graphtide.events.data.log import EventLog


def half_lives(log: EventLog, count: int) -> list[float]:
    """From about the gap between two times to twice the span, evenly on a log scale."""
    gaps = np.diff(np.unique(log.arcs.time))
    if not len(gaps):
        return []
    longest = 2 * log.span
    shortest = max(log.span / 20_000, float(np.quantile(gaps, 0.1)))
    count = min(count, 1 + math.ceil(math.log(longest / shortest, 4)))
    return np.geomspace(shortest, longest, count).tolist()
