"""A value for each link and node, placed and drawn on a map."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.failure.layers.topology import Topology
from graphtide.results import alt, charts

GREY = "#c3cbd3"
_MOST_NAMED = 60


@dataclass(frozen=True)
class MapSegment:
    """A link on a map, or a node if its two ends are one place."""

    north: float
    east: float
    to_north: float
    to_east: float
    value: float
    is_guessed: bool = False
    """Whether an end has no coordinates, and is drawn among its neighbours."""
    name: str = ""


def map_segments(topology: Topology, values: Floats) -> tuple[MapSegment, ...]:
    """The links and then the nodes, given a value each, without those that cannot be placed."""
    if topology.places is None:
        return ()
    nodes = np.arange(topology.node_count)
    known = np.asarray(np.isfinite(topology.places).all(axis=1))
    one, other = np.r_[topology.source, nodes], np.r_[topology.target, nodes]
    places = _among_neighbours(topology.places, known, np.r_[one, other], np.r_[other, one])
    table = np.column_stack([places[one], places[other], values])
    shown = np.isfinite(table).all(axis=1)
    guessed = (~known[one] | ~known[other])[shown].tolist()
    names = map(topology.part_name, np.flatnonzero(shown).tolist())
    return tuple(map(MapSegment, *table[shown].T.tolist(), guessed, names))


def _among_neighbours(places: Floats, known: Bools, node: Ints, neighbour: Ints) -> Floats:
    """Without this, the link that matters most could be the one that the map leaves out."""
    places, known = places.copy(), known.copy()
    while (ties := ~known[node] & known[neighbour]).any():
        totals, counts = np.zeros(places.shape), np.bincount(node[ties], minlength=len(places))
        np.add.at(totals, node[ties], places[neighbour[ties]])
        # A little aside, or a node of one neighbour would hide beneath it.
        aside = 0.03 * np.ptp(places[known], axis=0)
        places[counts > 0] = totals[counts > 0] / counts[counts > 0, None] + aside
        known |= counts > 0
    return places


def map_panel(
    drawn: Sequence[MapSegment], shade: Callable[[float], Any], colour: Any, title: str, note: str
) -> Any:
    """``shade`` turns a value into the field of that name, which ``colour`` reads."""
    # The largest values are drawn last, on top.
    parts = [asdict(s) | {"shade": shade(s.value)} for s in sorted(drawn, key=lambda s: s.value)]
    base = charts.chart_of(parts).encode(latitude="north:Q", longitude="east:Q", color=colour)
    dashes = alt.ExprRef("datum.is_guessed ? [4, 3] : [1, 0]")
    links = base.mark_rule(strokeWidth=2, strokeDash=dashes).encode(
        latitude2="to_north:Q", longitude2="to_east:Q"
    )
    sites = base.transform_filter("datum.north == datum.to_north && datum.east == datum.to_east")
    layers = links + sites.mark_circle(size=30, opacity=1)
    if sum((s.north, s.east) == (s.to_north, s.to_east) for s in drawn) <= _MOST_NAMED:
        names = sites.mark_text(dy=-8, fontSize=8, limit=90)
        layers += names.encode(text="name:N", color=alt.value(charts.OBSERVED))
    if any(each.is_guessed for each in drawn):
        note += " Dashed links end at a node without coordinates, drawn near its neighbours."
    layers = layers.project("equirectangular")
    return charts.titled(layers, title, note.strip(), 90, width=520, height=300)
