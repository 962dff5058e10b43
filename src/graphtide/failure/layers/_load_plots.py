"""Maps of the load on each link."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.failure.layers.loads import ArcLoad
from graphtide.failure.layers.maps import GREY, MapSegment, map_panel, map_segments
from graphtide.failure.layers.topology import Topology
from graphtide.results import alt, charts

Maps = tuple[tuple[MapSegment, ...], tuple[MapSegment, ...]]
_MOST_LAID_OUT = 1000
_BANDS = {"under 50%": "#9ecae1", "50% to 80%": charts.MODELLED, "80% to 100%": charts.PALETTE[1]}
_BANDS |= {"overloaded": "#b2182b"}
_UNKNOWN = -1.0


def load_maps(topology: Topology, arcs: Sequence[ArcLoad]) -> Maps:
    """Each link's busier direction, as it is and at worst: its load, or else its traffic."""
    if not arcs:
        return (), ()
    values = np.full((topology.link_count + topology.node_count, 2), np.nan)
    values[topology.link_count :] = 0
    has_loads = _has_loads(arcs)
    for arc in arcs:
        own = (arc.load, arc.worst_load) if has_loads else (arc.traffic, arc.worst_traffic)
        known = [_UNKNOWN if each is None else min(each, np.finfo(float).max) for each in own]
        values[arc.link] = np.fmax(values[arc.link], known)
    return map_segments(topology, values[:, 0]), map_segments(topology, values[:, 1])


def load_panels(arcs: Sequence[ArcLoad], maps: Maps) -> list[Any]:
    """Without coordinates, the nodes are laid out by their links."""
    note = "A link shows its busier direction."
    if arcs and not maps[0]:
        maps, note = _laid_out(arcs), f"{note} The nodes have no coordinates."
    if not maps[0]:
        return []
    shade: Callable[[float], Any]
    if _has_loads(arcs):
        names, edges = ["unknown", *_BANDS], [0, 0.5, 0.8 + 1e-9, 1 + 1e-9]
        has_unknown = any(arc.load is None for arc in arcs)
        colour = charts.colour_key("shade", _BANDS | ({"unknown": GREY} if has_unknown else {}))
        what, shade = "Load", lambda value: names[np.searchsorted(edges, value, "right")]
    else:
        top = max(each.value for each in maps[1]) or 1
        scale = alt.Scale(range=[GREY, charts.ALERT], domain=[0, top], interpolate="rgb")
        colour = alt.Color("shade:Q", title="Traffic", scale=scale).legend(format=".2~s")
        what, shade = "Traffic", float
    titles = f"{what} with nothing down", f"{what} under each link's worst single failure"
    return [
        map_panel(drawn, shade, colour, title, note)
        for drawn, title in zip(maps, titles, strict=True)
    ]


def _has_loads(arcs: Sequence[ArcLoad]) -> bool:
    return any(arc.load is not None for arc in arcs)


def _laid_out(arcs: Sequence[ArcLoad]) -> Maps:
    links = {arc.link: (arc.source, arc.target) for arc in arcs}
    labels, ends = np.unique(list(links.values()), return_inverse=True)
    if not 1 < len(labels) <= _MOST_LAID_OUT:
        return (), ()
    source, target = ends.reshape(-1, 2).T
    row = {link: place for place, link in enumerate(links)}
    topology = Topology(tuple(labels), source, target, places=_layout(source, target))
    return load_maps(topology, [replace(arc, link=row[arc.link]) for arc in arcs])


def _layout(source: Any, target: Any) -> Floats:
    """Kamada and Kawai's (1989), within a degree of the origin."""
    import networkx as nx

    graph = nx.Graph(list(zip(source.tolist(), target.tolist(), strict=True)))
    hops = dict(nx.all_pairs_shortest_path_length(graph))
    apart = dict.fromkeys(graph, 1 + max(max(row.values()) for row in hops.values()))
    places = nx.kamada_kawai_layout(graph, {node: apart | row for node, row in hops.items()})
    return np.array([places[node] for node in range(len(graph))])
