"""Preparing an observed history for a fit, by dropping stale links and delaying stray ones."""

from dataclasses import replace
from datetime import date

import numpy as np

from graphtide.core.arrays import Bools, Ints, Times
from graphtide.core.ordering import stable_order
from graphtide.growth._kernels.connection_times import join_in_order
from graphtide.network import Moment, Network, Origin, forever
from graphtide.network.clock import Duration
from graphtide.network.events import EventArrays
from graphtide.network.pairs import pair_keys
from graphtide.network.spans import active_during, begun_by
from graphtide.numerics.adjacency import adjacency
from graphtide.results.text import counted


def keep_recent(net: Network, within: Duration) -> Network:
    """Only the pairs that were seen, or still active, at most ``within`` before the end.

    The end is the last time at which an event begins or ends. A kept pair keeps all its events, and
    so its first time. Nodes left without an event go. The last of ``origin.notes`` gives the count.

    Args:
        net: A network with times.
        within: A number in the network's own unit of time or, with dates, such as ``"60d"``.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.Network.from_arrays("abc", [0, 1, 0], [1, 2, 1], [1, 2, 9])
        >>> gt.growth.keep_recent(net, 5).time.tolist()
        [1, 9]

    References:
        Clegg, with Rio, Haddadi and Landa, "A new method for generating network topologies", a talk
        at UCL, 2008, prepares the internet's links so.
    """
    cutoff = _last_change(net) - net.clock.duration(within)
    _, pair = np.unique(pair_keys(net.source, net.target, net.directed), return_inverse=True)
    is_recent = np.zeros(net.event_count, np.bool_)
    if net.event_count:
        since = max(cutoff, net.time[0].item())
        is_recent[pair[active_during(net.time, net.end, since, np.inf)]] = True
    kept = _with_events(net, net.events.select(is_recent[pair]))
    links = len(net.links().time)
    note = (
        f"Dropped {links - len(kept.links().time):,} of {counted(links, 'link')} as not seen "
        f"within {within} of the end, and {counted(net.node_count - kept.node_count, 'node')}."
    )
    return _noting(kept, net, note)


def delay_until_connected(net: Network, *, start: Moment | date | None = None) -> Network:
    """Hold each event back until one of its ends is in the network, and drop it if none ever is.

    A piece that grew apart joins whole, at the time of the link that reaches it, so its own links
    are then between newcomers. Direction is ignored. An event that is held past its end becomes an
    instant. The last of ``origin.notes`` gives the counts.

    Args:
        net: A network with times.
        start: The network begins as the links up to this time. Default: the earliest time.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.Network.from_arrays("abcd", [0, 2, 1], [1, 3, 2], [1, 2, 5])
        >>> gt.growth.delay_until_connected(net).time.tolist()
        [1, 5, 5]

    References:
        Clegg, with Rio, Haddadi and Landa, "A new method for generating network topologies", a talk
        at UCL, 2008, prepares the internet's links so.
    """
    links = net.links()
    if not len(links.time):
        return _noting(net, net, "There is no link to delay.")
    first = links.time[0].item()
    until = first if start is None else max(net.clock.parse(start), first)
    starting = begun_by(links.time, until)
    never = len(links.time)
    joined_by = np.full(net.node_count, never, np.int64)
    joined_by[links.source[starting]] = joined_by[links.target[starting]] = 0
    lists = adjacency(links.source, links.target, net.node_count)
    join_in_order(links.source, links.target, *lists, joined_by, np.empty(net.node_count, np.int32))

    def released(source: Ints, target: Ints, time: Times) -> tuple[Bools, Times]:
        link = np.minimum(joined_by[source], joined_by[target])
        return link < never, np.maximum(time, links.time[np.minimum(link, never - 1)])

    reached, time = released(net.source, net.target, net.time)
    end = None if net.end is None else np.maximum(net.end, time)
    events = net.events._replace(time=time, end=end).select(reached)
    delayed = _with_events(net, events.select(stable_order(events.time)))

    reached, time = released(links.source, links.target, links.time)
    late, dropped = int((reached & (time > links.time)).sum()), int((~reached).sum())
    note = (
        f"Delayed {late:,} of {counted(never, 'link')} until one end was in the network, and "
        f"dropped {dropped:,} that never joined it."
    )
    if 2 * dropped > never:
        note += " The first links are cut off from most others: a later start would keep more."
    return _noting(delayed, net, note)


def _last_change(net: Network) -> int | float:
    if not net.event_count:
        return 0
    last = net.time[-1]
    if net.end is not None:
        last = net.end.max(where=net.end != forever(net.end.dtype), initial=last)
    return last.item()


def _with_events(net: Network, events: EventArrays) -> Network:
    return replace(net, **events._asdict()).without_isolates()


def _noting(prepared: Network, given: Network, note: str) -> Network:
    origin = given.origin or Origin("arrays", given.event_count)
    return replace(prepared, origin=replace(origin, notes=(*origin.notes, note)))
