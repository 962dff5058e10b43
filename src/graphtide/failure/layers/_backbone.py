"""Which capacities and IGP weights count, and how large the demands are beside them."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from graphtide.core import progress
from graphtide.core.arrays import Floats
from graphtide.core.errors import InputError, UnsuitableError, phrase
from graphtide.failure.layers.instance import IGP_ROLE, Instance, routing_weights
from graphtide.failure.layers.loads import load_ratio
from graphtide.failure.layers.system import System
from graphtide.io.columns import link_values
from graphtide.network import Network

MOST_PEAK_LOAD = 10
"""More is surely a percentage."""


def with_read_capacities(net: Network, links: Network) -> Instance:
    """``read`` keeps one number a link. If that is not the capacity, the capacities are lost."""
    headers = net.origin.value_headers if net.origin else ()
    if not (net.origin and (columns := link_values.columns_of(headers, "capacity"))):
        return Instance(net)
    if links is net and net.origin.columns.get("weight", "").startswith(f"{headers[columns[0]]} ("):
        return Instance(net, net.weight)
    raise InputError(
        "its capacities were not read, so no link would be overloaded",
        hint="Read it with failure.read_topology, or give failure.Instance(net) to do without.",
        file=net.origin.name,
    )


def is_backbone(given: Instance) -> bool:
    """Whether the file states capacities or IGP weights. A plain weight may be anything."""
    return given.capacity is not None or _states_igp_weights(given.links)


def capacities(
    given: Instance, links: Network, capacity: ArrayLike | None, *, has_sizes: bool
) -> Floats | None:
    """A file's capacities have no unit in common with the default traffic."""
    if capacity is None and given.capacity is not None:
        if not has_sizes:
            note = "The capacities play no part without traffic. Give {demands} or {peak_load}."
            progress.note(phrase(note))
            return None
        capacity = given.capacity
        if unknown := int(np.isinf(_both_ways(capacity, links)).any(axis=1).sum()):
            progress.note(f"Links of unknown capacity are taken as unlimited: {unknown:,}.")
    if capacity is None:
        return None
    room = _both_ways(capacity, links)
    if not (room >= 0).all():
        raise InputError("a capacity is negative or missing", hint="Use numbers from 0 up.")
    return room


def igp_weights(given: Instance, links: Network, igp_weight: ArrayLike | None) -> Floats | None:
    """Those that are given, or else the file's, or else the network's own weights."""
    is_plain = igp_weight is None and not _states_igp_weights(links)
    if igp_weight is None:
        igp_weight = given.igp_weight
    if igp_weight is None:
        igp_weight = routing_weights(given.network)
        # A log of timed events becomes a link a pair, and a repeated pair has no one weight.
        if igp_weight is not None and len(igp_weight) != links.event_count:
            progress.note("Pairs repeat at several times, so ECMP counts hops and not weights.")
            igp_weight = None
    if igp_weight is None:
        if _states_igp_weights(links):
            raise InputError(
                "the IGP weights of its file were left behind",
                hint="Pass the whole of what read_topology returns.",
            )
        return None
    weight = _both_ways(igp_weight, links)
    if (faulty := ~(np.isfinite(weight) & (weight >= 0)).all(axis=1)).any():
        one, other = (links.labels[int(end[faulty][0])] for end in (links.source, links.target))
        raise InputError(
            f"the IGP weight from {one!r} to {other!r} is negative or missing",
            hint=phrase("Use numbers from 0 up, or {routing:reroute} to count hops."),
        )
    if is_plain:
        progress.note("ECMP takes the links' weights as IGP weights.")
    return weight


def scaled(system: System, peak_load: float) -> System:
    """With all demands scaled alike, so that the busiest arc of the intact network is so full."""
    if system.routing != "ecmp":
        raise InputError(phrase("{peak_load} is for ECMP"), hint=phrase("Leave out {routing}."))
    peak = 0.0
    if (room := system.topology.capacity) is not None:
        (traffic,), _ = system.router.route(system.usable(system.intact))
        peak = float(load_ratio(traffic, room.ravel()).max(initial=0))
    if not 0 < peak < np.inf:
        cause = "crosses a link of capacity 0" if peak else "crosses no link of known capacity"
        hint = phrase("Give {capacity}.")
        raise UnsuitableError(f"the traffic {cause}, so it has no peak load to scale", hint=hint)
    scale = peak_load / peak
    demands = system.flows._replace(volume=system.flows.volume * scale)
    stated = (*system.stated, ("peak_load", peak_load), ("demand_scale", scale))
    return replace(system, demands=demands, stated=stated)


def _states_igp_weights(links: Network) -> bool:
    return links.origin is not None and IGP_ROLE in links.origin.columns


def _both_ways(values: ArrayLike, links: Network) -> Floats:
    array, count = np.asarray(values, np.float64), links.event_count
    if array.shape not in ((), (count,), (count, 2)):
        raise InputError(f"there are {array.size:,} values for {count:,} links")
    return np.broadcast_to(array[:, None] if array.ndim == 1 else array, (count, 2)).copy()
