"""From a file's rows to links: the two directions of a link are one, and fail together."""

from dataclasses import replace
from typing import Literal

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.core.errors import InputError, phrase
from graphtide.failure.layers.instance import IGP_ROLE, Instance, routing_weights
from graphtide.network import Clock, Network, ProbabilisticNetwork
from graphtide.results.text import counted

OppositeRows = Literal["one-link", "parallel"]


def as_links(given: Instance, opposite_rows: OppositeRows | None) -> Instance:
    """``given`` has a row of values for each event: there and back."""
    is_backbone = given.capacity is not None or given.igp_weight is not None
    if given.links.clock.kind != "step" and len(np.unique(given.links.time)) > 1:
        if not is_backbone:
            return given
        given, opposite_rows = _latest(given), opposite_rows or "one-link"
    if opposite_rows != "parallel":
        given = _joined(given, is_backbone, is_told=opposite_rows is not None)
    if (room := given.capacity) is not None and (idle := int((~room.any(axis=1)).sum())):
        given = _only(given, room.max(axis=1) > 0, f"Links of capacity 0 were left out: {idle:,}.")
    if (room := given.capacity) is not None and np.isinf(room).all():
        given = replace(given, capacity=None)
    capacity, weight = _briefest(given.capacity), _briefest(given.igp_weight)
    origin = given.links.origin
    if weight is not None and weight.ndim == 1 and origin and IGP_ROLE in origin.columns:
        given = _with_links(given, replace(given.links, weight=weight))
    return replace(given, capacity=capacity, igp_weight=weight)


def _joined(given: Instance, is_backbone: bool, *, is_told: bool) -> Instance:
    """Unless told, rows are directions only if every one of them has its opposite."""
    net, weight = given.links, given.igp_weight
    if not (is_told or is_backbone) and isinstance(given.network, ProbabilisticNetwork):
        return given
    if weight is None and (own := routing_weights(given.network)) is not None:
        weight = np.column_stack([own, own])
    there, back = _opposites(
        net, [each[:, 0] for each in (given.capacity, weight) if each is not None]
    )
    lone = int((net.source != net.target).sum()) - 2 * len(there)
    if not is_told:
        if is_backbone and 0 < lone < 2 * len(there) and not net.directed:
            raise InputError(
                "most rows have an opposite row, but not all, so they may be directions or links",
                hint=phrase("Use {opposite_rows:one-link} or {opposite_rows:parallel}."),
                file=net.origin.name if net.origin else None,
            )
        # Two rows alone show no pattern.
        pairs = len(net.as_undirected().links().source) if len(there) and not lone else 0
        if pairs < (1 if is_backbone or net.directed else 2):
            return given

    def both_ways(values: Floats | None) -> Floats | None:
        if values is not None:
            values = values.copy()
            values[there, 1] = values[back, 0]
        return values

    notes = [f"Opposite rows are the two directions of {counted(len(there), 'link')}."] * bool(
        len(there)
    )
    if lone and (len(there) or net.directed):
        notes.append(f"Rows with no opposite are taken to go both ways: {lone:,}.")
    given = replace(given, capacity=both_ways(given.capacity), igp_weight=both_ways(weight))
    kept = np.ones(net.event_count, np.bool_)
    kept[back] = False
    return _only(_with_links(given, net.as_undirected()), kept, *notes)


def _opposites(net: Network, values: list[Floats]) -> tuple[Ints, Ints]:
    """Each earlier row, and its opposite. Parallel ones are matched in order of their values."""
    waiting: dict[tuple[int, int], list[int]] = {}
    if not _has_opposites(net):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    order = np.lexsort([np.arange(net.event_count), *values[::-1]])
    for row, one, other in zip(
        *(a.tolist() for a in (order, net.source[order], net.target[order])), strict=True
    ):
        waiting.setdefault((one, other), []).append(row)
    pairs = [
        pair
        for (one, other), rows in waiting.items()
        if one < other
        for pair in zip(rows, waiting.get((other, one), ()), strict=False)
    ]
    there, back = np.sort(np.array(pairs, np.int64), axis=1).T
    return there, back


def _has_opposites(net: Network) -> bool:
    return len(net.as_directed().links().source) > len(net.as_undirected().links().source)


def _latest(given: Instance) -> Instance:
    net = given.links
    pair = net.source.astype(np.int64) * net.node_count + net.target
    kept = np.zeros(len(pair), np.bool_)
    kept[len(pair) - 1 - np.unique(pair[::-1], return_index=True)[1]] = True
    timeless = replace(
        net, time=np.zeros(len(pair), np.int64), end=None, spells=None, clock=Clock()
    )
    note = "The links have times. Each pair is one link, with the values of its latest row."
    return _only(_with_links(given, timeless), kept, note)


def _only(given: Instance, kept: Bools, *notes: str) -> Instance:
    net = given.network
    if isinstance(net, ProbabilisticNetwork):
        net = replace(net, probability=net.probability[kept])
    capacity, weight = (None if v is None else v[kept] for v in (given.capacity, given.igp_weight))
    links = replace(given.links, **given.links.events.select(kept)._asdict())
    return _with_links(
        replace(given, network=net, capacity=capacity, igp_weight=weight), links, *notes
    )


def _with_links(given: Instance, links: Network, *notes: str) -> Instance:
    links, net = (
        replace(links, origin=links.origin and links.origin.with_notes(*notes)),
        given.network,
    )
    return replace(given, network=links if isinstance(net, Network) else replace(net, links=links))


def _briefest(values: Floats | None) -> Floats | None:
    is_even = values is not None and np.array_equal(values[:, 0], values[:, 1], equal_nan=True)
    return values[:, 0].copy() if is_even and values is not None else values
