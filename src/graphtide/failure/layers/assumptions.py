"""From a network and a planner's assumptions to a checked ``System``."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypedDict, get_args

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from graphtide.core import progress
from graphtide.core.arrays import Bools, Floats
from graphtide.core.checks import check_choice, check_value
from graphtide.core.errors import InputError, UnsuitableError, phrase
from graphtide.failure.layers import _backbone
from graphtide.failure.layers.instance import Instance, as_instance
from graphtide.failure.layers.system import Event, Routing, System
from graphtide.failure.layers.topology import Demands, Topology
from graphtide.network import Network, ProbabilisticNetwork
from graphtide.network.dependencies import checked

EARTH_RADIUS_KM = 6371.0


class Disaster(NamedTuple):
    """A disc that takes down the nodes in it, and the links whose great circle crosses it."""

    radius_km: float
    probability: float = 1.0
    centre: tuple[float, float] | None = None
    """Latitude and longitude. Without it, discs strike nodes' sites independently and alike, and
    ``probability`` is that of at least one."""


class Assumptions(TypedDict, total=False):
    """The keywords of ``layered_system``, for functions that pass them on."""

    node_failure: ArrayLike
    groups: Iterable[Event]
    disaster: Disaster | None
    spread: float
    demands: Demands | Mapping[tuple[Any, Any], float] | None
    load: float
    capacity: ArrayLike | None
    igp_weight: ArrayLike | None
    peak_load: float | None
    routing: Routing | None


def layered_system(
    net: Network | ProbabilisticNetwork | Instance,
    link_failure: ArrayLike = 0.0,
    *,
    node_failure: ArrayLike = 0.0,
    groups: Iterable[Event] = (),
    disaster: Disaster | None = None,
    spread: float = 0.0,
    demands: Demands | Mapping[tuple[Any, Any], float] | None = None,
    load: float = 1.0,
    capacity: ArrayLike | None = None,
    igp_weight: ArrayLike | None = None,
    peak_load: float | None = None,
    routing: Routing | None = None,
) -> System:
    """Build the layered model: events take down links and nodes, and so lose flows.

    Each row of the network is a link of its own. But a network with several times has one link for
    each pair, in the order of ``links()``.

    Args:
        net: An undirected network. If it is probabilistic, its links and nodes may also be absent.
            Or what ``read_topology`` returns, whose capacities, IGP weights and demands are then
            the defaults. Its capacities count only with demands or a ``peak_load``.
        link_failure: The probability that a link is down: one value, or one a link.
        node_failure: The same for nodes.
        groups: Events that each take down several links, named by their row, or nodes.
        disaster: A disc that takes down what it hits.
        spread: The probability that a link which an event takes down fells each link that it meets.
        demands: The volume from one label to another. By default, one unit between every pair,
            which under ECMP goes each way.
        load: The probability that each demand is offered.
        capacity: What a link carries at most: one value, one a link, or a row a link with its two
            directions. Under ECMP each direction has its own, and otherwise they share it.
        igp_weight: What ECMP counts for a link, laid out like ``capacity``. By default the
            network's weights, or else 1.
        peak_load: Scale the demands so that, with nothing down, the busiest arc has this load.
        routing: "ecmp" takes the paths of least IGP weight that are left, and splits traffic
            equally at each hop. It is the default with capacities or IGP weights. "reroute", the
            default without, takes one path of fewest hops. "fixed" has only the shortest path of
            the intact network, and "protected" has a spare path too.

    Examples:
        >>> import graphtide as gt
        >>> path = gt.Network.from_arrays("abc", [0, 1], [1, 2])
        >>> [event.name for event in gt.failure.layered_system(path, 0.1).events]
        ['a - b', 'b - c']

    References:
        G. Liu and C. Ji, "Scalability of network-failure resilience: analysis using multi-layer
        probabilistic graphical models", IEEE/ACM Transactions on Networking 17(1), 2009.
    """
    given, is_bare = as_instance(net), isinstance(net, Network)
    net = given.network
    links = net.links if isinstance(net, ProbabilisticNetwork) else _timeless(net)
    if links.directed:
        hint = phrase(
            "If opposite arcs are one link, read the topology with {opposite_rows:one-link}. "
            "If not, read it with {directed:False}."
        )
        raise UnsuitableError("resilience takes undirected links", hint=hint)
    if links.node_count < 2:
        raise UnsuitableError("there are fewer than two nodes, and so no traffic to lose")
    if demands is None and given.demands:
        demands = given.demands
    has_sizes = demands is not None or peak_load is not None
    if is_bare and has_sizes and capacity is None:
        given = _backbone.with_read_capacities(given.links, links)
    is_sound = peak_load is None or 0 < peak_load <= _backbone.MOST_PEAK_LOAD
    check_value("peak_load", peak_load, is_sound, "a share of capacity, such as 0.8, up to 10")
    if routing is None:
        is_backbone = any(each is not None for each in (capacity, igp_weight, peak_load))
        routing = "ecmp" if is_backbone or _backbone.is_backbone(given) else "reroute"
    check_choice("routing", routing, get_args(Routing))
    checked(np.array([spread, load], np.float64))
    link = checked(_each(link_failure, links.event_count, "link"))
    node = checked(_each(node_failure, links.node_count, "node"))
    stated = {"link_failure": _briefly(link), "node_failure": _briefly(node)}
    absent = np.zeros(len(link) + len(node))
    if isinstance(net, ProbabilisticNetwork):
        if net.beneath or not net.is_static:
            raise UnsuitableError(
                "resilience takes one layer at one time", hint="Pass the lowest layer's at(time)."
            )
        absent[: len(link)] = 1 - net.probability
        absent[len(link) + net.nodes.node] = 1 - net.nodes.probability
        link += (1 - link) * absent[: len(link)]
        node += (1 - node) * absent[len(link) :]
    else:
        _refuse_unread_probabilities(net)
    room = _backbone.capacities(given, links, capacity, has_sizes=has_sizes)
    weight = None
    if routing == "ecmp" and (has_sizes or room is not None):
        weight = _backbone.igp_weights(given, links, igp_weight)
    ends = links.source, links.target
    topology = Topology(tuple(links.labels), *ends, room, _places(links), links.modes, weight)
    events = [Event(topology.link_name(i), p, (i,)) for i, p in enumerate(link.tolist()) if p]
    events += [Event(topology.labels[i], p, (), (i,)) for i, p in enumerate(node.tolist()) if p]
    events += (shared := [checked_group(group, links) for group in groups])
    events += _strikes(disaster, topology) if disaster else []
    flows = None if demands is None else _checked_demands(demands, links)
    own = np.r_[link, node]
    absence = tuple((absent[own > 0] / own[own > 0]).tolist()) if absent.any() else ()
    stated["demands"] = "one unit a pair" if flows is None else f"{len(flows.volume):,} given"
    if room is not None:
        stated["capacity"] = _briefly(room)
    if weight is not None:
        stated["igp_weight"] = _briefly(weight)
    if shared:
        stated["groups"] = len(shared)
    if disaster:
        radius, risk, centre = disaster
        where = "any node" if centre is None else f"{centre[0]:g}, {centre[1]:g}"
        stated["disaster"] = f"{radius:g} km around {where}, with probability {risk:g}"
    rules = routing, float(spread), float(load)
    system = System(topology, tuple(events), flows, *rules, absence, tuple(stated.items()))
    return system if peak_load is None else _backbone.scaled(system, peak_load)


def _briefly(values: Floats) -> float | str:
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    if low != high:
        return f"{low:g} to {high:g}"
    return low if math.isfinite(low) else "unlimited"


def _refuse_unread_probabilities(net: Network) -> None:
    """``read`` takes every row as a real link, however improbable its file says that it is."""
    if net.origin and {"prob", "probability"} & set(map(str.lower, net.origin.value_headers)):
        raise InputError(
            "its probability column was not read as one, so improbable links would count as real",
            hint="Read it with failure.read_topology, or give ProbabilisticNetwork.of(net, 1) "
            "to take every link as real.",
            file=net.origin.name,
        )


def _timeless(net: Network) -> Network:
    """In a log of timed events a repeated pair is one link seen again, and not a parallel one."""
    if net.clock.kind == "step" or len(np.unique(net.time)) <= 1:
        return net
    progress.note("The links have times. Each pair that is ever linked is taken as one link.")
    source, target = net.links()[:2]
    links = Network.from_arrays(
        net.labels, source, target, directed=net.directed, attributes=net.attributes
    )
    return replace(links, modes=net.modes)


def _each(values: ArrayLike, count: int, noun: str) -> Floats:
    array = np.asarray(values, np.float64)
    if array.shape not in ((), (count,)):
        raise InputError(f"there are {array.size:,} values for {count:,} {noun}s")
    return np.broadcast_to(array, count).copy()


def _places(net: Network) -> Floats | None:
    columns = {} if net.attributes is None else {c.name.lower(): c for c in net.attributes}
    for names in (("latitude", "longitude"), ("lat", "lon"), ("lat", "lng")):
        if all(name in columns for name in names):
            found = [columns[name].cast(pl.Float64, strict=False).to_numpy() for name in names]
            return np.column_stack(found)
    return None


def checked_group(group: Event, net: Network) -> Event:
    checked(np.array([group.probability], np.float64))
    for members, count in ((group.links, net.event_count), (group.nodes, net.node_count)):
        if not all(0 <= member < count for member in members):
            raise InputError(f"the group {group.name!r} names a link or node that is not there")
    return group


def _checked_demands(given: Demands | Mapping[tuple[Any, Any], float], net: Network) -> Demands:
    if isinstance(given, Mapping):
        names = list({end for pair in given for end in pair})
        index = {
            name: net.index_of(name) if node is None else node
            for name, node in zip(names, net.find_nodes(names), strict=True)
        }
        one, other = np.array([index[end] for pair in given for end in pair]).reshape(-1, 2).T
        given = Demands(one, other, np.array(list(given.values()), np.float64))
    source, target, volume = map(np.asarray, given)
    if not (np.isfinite(volume) & (volume >= 0)).all() or not volume.any():
        raise InputError("demands must be finite, not negative, and not all zero")
    if min(source.min(), target.min()) < 0 or max(source.max(), target.max()) >= net.node_count:
        raise InputError("a demand names a node that is not there")
    if (source == target).any():
        raise InputError("a demand runs from a node to itself", hint="Leave it out.")
    return Demands(source.astype(np.int64), target.astype(np.int64), volume.astype(np.float64))


def _strikes(disaster: Disaster, topology: Topology) -> list[Event]:
    checked(np.array([disaster.probability], np.float64))
    if not 0 < disaster.radius_km < math.inf:
        raise InputError("a disaster's radius must be a positive number of kilometres")
    if topology.places is None or not np.isfinite(topology.places).all(axis=1).any():
        raise UnsuitableError(
            "a disaster needs coordinates", hint="Give nodes a latitude and a longitude."
        )
    sites, risk = _on_sphere(topology.places), disaster.probability
    if disaster.centre is not None:
        if not (abs(disaster.centre[0]) <= 90 and abs(disaster.centre[1]) <= 360):
            raise InputError("a disaster's centre is a latitude and then a longitude, in degrees")
        centres = {"disaster": _on_sphere(np.array([disaster.centre]))[0]}
    else:
        located = np.flatnonzero(np.isfinite(sites).all(axis=1))
        if risk == 1:
            hint = phrase(
                "Give {centre}, or the disaster a probability below 1 to strike anywhere."
            )
            raise InputError("a certain disaster needs a centre", hint=hint)
        centres = {f"disaster at {topology.labels[node]}": sites[node] for node in located}
        risk = -math.expm1(math.log1p(-risk) / len(located))
    angle = min(disaster.radius_km / EARTH_RADIUS_KM, math.pi)
    one, other = sites[topology.source], sites[topology.target]
    return [
        Event(
            name,
            risk,
            _indices(_crosses(one, other, centre, angle)),
            _indices(np.linalg.norm(sites - centre, axis=1) <= 2 * math.sin(angle / 2)),
        )
        for name, centre in centres.items()
    ]


def _on_sphere(places: Floats) -> Floats:
    north, east = np.radians(places).T
    return np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )


def _crosses(one: Floats, other: Floats, centre: Floats, angle: float) -> Bools:
    """The arcs that have an end in the disc, or pass through it between their ends."""
    normal = np.cross(one, other)
    between = (np.cross(normal, one) @ centre > 0) & (np.cross(other, normal) @ centre > 0)
    reach = math.sin(min(angle, math.pi / 2)) * np.linalg.norm(normal, axis=1)
    inside = np.fmax(one @ centre, other @ centre) >= math.cos(angle)
    return inside | between & (np.abs(normal @ centre) <= reach)


def _indices(chosen: Bools) -> tuple[int, ...]:
    return tuple(np.flatnonzero(chosen).tolist())
