"""Checking a caller's events and putting them in time order."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints, Times
from graphtide.core.ordering import stable_order
from graphtide.network import columns
from graphtide.network.clock import Clock, forever
from graphtide.network.pairs import pair_keys


class EventArrays(NamedTuple):
    source: Ints
    target: Ints
    time: Times
    weight: Floats | None
    end: Times | None

    def select(self, rows: Any) -> "EventArrays":
        """The events that a slice, a mask or an index array picks. A slice shares memory."""
        return EventArrays._make(None if array is None else array[rows] for array in self)


def checked_events(
    given: Sequence[Any], removal: Any, node_count: int, directed: bool, clock: Clock | None
) -> tuple[EventArrays, Clock, int]:
    """The work behind ``Network.from_arrays``, and the count of removals that ended nothing."""
    source, target, time, weight, end = given
    source = columns.node_indices("source", source, None, node_count)
    count = len(source)
    target = columns.node_indices("target", target, count, node_count)
    if time is None:
        time, clock = np.arange(1, count + 1, dtype=np.int64), Clock("step")
    else:
        time, clock = columns.times(time, count, clock)
    is_event = np.ones(count, dtype=np.bool_)
    if removal is not None:
        is_event = columns.column("removal", removal, count, "b", "True or False") == 0
    if weight is not None:
        weight = columns.weights(weight, count)
        unusable = ~np.isfinite(weight) & is_event
        columns.refuse(unusable, "weight", "is missing or infinite", "Give every event a weight.")
    if end is not None:
        time, end = columns.times_and_ends(time, end, clock)
        backwards = (end < time) & is_event
        columns.refuse(backwards, "end", "is before its time", "Give end times, not durations.")

    events, idle = EventArrays(source, target, time, weight, end), 0
    if removal is not None:
        end, idle = _folded(pair_keys(source, target, directed), time, end, ~is_event)
        events = events._replace(end=end).select(is_event)
    if (events.time[1:] < events.time[:-1]).any():
        events = events.select(stable_order(events.time))
    secured = EventArrays._make(
        None if array is None else columns.secured(array) for array in events
    )
    return secured, clock, idle


def _folded(pairs: Ints, time: Times, end: Times | None, removal: Bools) -> tuple[Times, int]:
    """Each row's end once removals are applied, and the count of removals that ended nothing.

    A removal ends the events of its pair that began strictly earlier. So an event at the very time
    of a removal outlives it, whichever row comes first.
    """
    count = len(time)
    order = np.lexsort((~removal, time, pairs))
    is_removal, pairs, time = removal[order], pairs[order], time[order]
    ends = np.full(count, forever(time.dtype), time.dtype) if end is None else end[order]

    next_removal = np.where(is_removal, np.arange(count), count)
    next_removal = np.minimum.accumulate(next_removal[::-1])[::-1]
    events = np.flatnonzero(~is_removal & (next_removal < count))
    enders = next_removal[events]
    applies = (pairs[events] == pairs[enders]) & (time[enders] <= ends[events])
    ends[events[applies]] = time[enders[applies]]

    is_removal[enders[applies]] = False
    folded = np.empty_like(ends)
    folded[order] = ends
    return folded, int(is_removal.sum())
