"""The one-mode network of one side, whose nodes are linked by the partners that they share."""

import numpy as np

from graphtide.core.checks import check_limit
from graphtide.core.ordering import stable_order
from graphtide.network.events import EventArrays
from graphtide.network.pairs import first_appearances

MAX_PAIRS = 100_000_000


def shared_partners(events: EventArrays, side: int) -> EventArrays:
    """An event for each two nodes of ``side`` and each partner of both, from when both have it."""
    if events.end is None:
        events = events.select(first_appearances(events.source, events.target, True))
    # A stable sort leaves each partner's events in time order.
    events = events.select(stable_order(events.source if side else events.target))
    member, partner = (events.target, events.source) if side else (events.source, events.target)
    group_start = np.searchsorted(partner, partner)
    earlier = np.arange(len(partner)) - group_start
    hint = "Leave out the most popular partners, or analyse the two modes as they are."
    check_limit(int(earlier.sum()), MAX_PAIRS, "the projection has {} pairs to compare", hint)
    later = np.repeat(np.arange(len(partner), dtype=np.int32), earlier)
    first = group_start - (np.cumsum(earlier) - earlier)
    sooner = np.arange(len(later)) + first[later]
    time, end = events.time[later], None
    if events.end is not None:
        end = np.minimum(events.end[sooner], events.end[later])
    pairs = EventArrays(member[sooner], member[later], time, None, end)
    if events.end is not None:
        is_live = (time < events.end[sooner]) | (time == events.time[sooner])
        pairs = pairs.select(is_live & (pairs.source != pairs.target))
    return pairs.select(stable_order(pairs.time))
