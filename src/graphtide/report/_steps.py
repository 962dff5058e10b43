"""A history at a few moments: which pairs are linked at each."""

from typing import Any, NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Ints, Times
from graphtide.network import Network, forever
from graphtide.network.pairs import pair_keys
from graphtide.report._page import readable

MOST_STEPS = 24
"""A pair's steps are the bits of one integer, of which JavaScript shifts 32."""


class Pairs(NamedTuple):
    """Linked pairs, whatever their direction."""

    one: Ints
    other: Ints
    first: Ints
    """The first step by which they have met."""
    live: Ints
    """A bit for each step at which they are linked."""

    def select(self, rows: Ints | Bools) -> "Pairs":
        return Pairs(*(each[rows] for each in self))

    def degrees(self, nodes: Ints, node_count: int, steps: int, *, live: bool) -> Ints:
        """[node, step]: the partners so far, or only the ``live`` ones."""
        place = np.full(node_count, len(nodes))
        place[nodes] = np.arange(len(nodes))
        ends, counts = np.array([place[self.one], place[self.other]]), []
        for step in range(steps):
            is_counted = (self.live >> step & 1) > 0 if live else self.first <= step
            counts.append(np.bincount(ends[:, is_counted].ravel(), minlength=len(nodes) + 1)[:-1])
        return np.transpose(counts)


def pairs_of(net: Network, moments: Times, rows: Bools | None = None) -> Pairs:
    """Of all the events, or of the marked ones."""
    is_link = net.source != net.target
    events = net.events.select(is_link if rows is None else rows & is_link)
    keys, first, pair = np.unique(
        pair_keys(events.source, events.target, False), return_index=True, return_inverse=True
    )
    begun = np.searchsorted(moments, events.time)
    ended = len(moments) if events.end is None else np.searchsorted(moments, events.end)
    # An instant is live at its own time.
    ended = np.maximum(ended, np.searchsorted(moments, events.time, side="right"))
    live = np.zeros(len(keys), np.int64)
    np.bitwise_or.at(live, pair, (1 << ended) - (1 << begun))
    return Pairs(keys >> 32, keys & 0xFFFFFFFF, begun[first], live)


def busy_moments(net: Network) -> Times:
    """About as many links begin or end between each and the next. Few times are all taken."""
    changes = net.links().time
    if net.end is not None:
        changes = np.sort(np.append(net.time, net.end[net.end != forever(net.end.dtype)]))
    changes = np.append(changes[changes < (last := _last_moment(net))], last)
    distinct = changes[np.append(changes[1:] != changes[:-1], True)]
    if len(distinct) <= MOST_STEPS:
        return distinct
    places = np.arange(1, MOST_STEPS + 1) * (len(changes) - 1) // MOST_STEPS
    return np.unique(changes[places])


def even_moments(net: Network) -> Times:
    """Equally far apart, from the first event."""
    first, last = net.time[0], _last_moment(net)
    inner = np.linspace(first, last, MOST_STEPS)[1:-1].astype(net.time.dtype).clip(first, last)
    return np.unique([first, *inner, last])


def _last_moment(net: Network) -> Any:
    """Not that of the last removal if it leaves nothing, as when a recording stops."""
    if net.end is None or not (is_open := net.end == forever(net.end.dtype)).any():
        return net.time[-1]
    return net.end.max(where=~is_open, initial=net.time[-1])


def names_of(times: Times, net: Network) -> list[str]:
    """Stored times, for a reader."""
    if times.dtype.kind == "f" and not net.clock.as_date(0):
        return [f"{time:.10g}" for time in times]
    return readable([net.clock.show(time) for time in times], net.clock)
