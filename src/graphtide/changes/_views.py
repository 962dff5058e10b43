"""Each snapshot of a window, described against what the whole window leads one to expect.

The window is pooled and embedded once. A snapshot's residual is its links less the pooled ones
among the nodes that were present, scaled to its volume. Three views sum the residual up: by node,
from each node to each latent direction, and between latent directions. The order of the snapshots
matters only where the network grows by its newcomers' links.

With two modes, each node is measured against its own side. A side whose nodes only pass through,
as papers do, is not followed itself: it shows which nodes of the other side go together.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from graphtide.changes import _embedding, _newcomers
from graphtide.changes._frames import Frame, split
from graphtide.core.arrays import Bools, Floats, Ints

View = Literal["hubs", "flows", "blocks"]
VIEWS: tuple[View, ...] = ("hubs", "flows", "blocks")

WeightedPairs = tuple[Floats, tuple[Ints, Ints]]

_MOST_PASSING = 2
"""Times the median strength, the most that a node which passes through counts for."""
_PAIRS_AT_ONCE = 200_000


class Window(NamedTuple):
    nodes: Ints
    """The frames' own numbers for the node axis below."""
    present: Bools  # [snapshot, node]
    volume: Floats  # [snapshot]: the log of its pairs over what its nodes usually have
    views: dict[View, Floats]  # [snapshot, ...]
    shares: Floats  # [snapshot, node]: strengths, with absent nodes not excused
    grains: dict[View, float]  # the squared length that one link adds to each view
    is_growing: bool
    sides: list[Ints]  # each side's places on the node axis; one mode has one side
    crowd: Floats  # [snapshot]: the log of what its nodes usually have
    stays: list[int]  # with two modes, the snapshots for which each side's nodes usually stay


def describe(frames: Sequence[Frame]) -> Window:
    """``frames`` has no empty one."""
    union, place = np.unique(np.concatenate([f.pairs for f in frames]), return_inverse=True)
    nodes, ends = _compact(union)
    two_mode = frames[0].two_mode
    side = nodes & 1 if two_mode else np.zeros(len(nodes), np.int64)
    sides = [np.flatnonzero(side == each) for each in range(1 + two_mode)]
    places = np.split(place, np.cumsum([len(frame.pairs) for frame in frames])[:-1])
    # Each in its own unit, so that scaling a snapshot's weights moves no view.
    weights = [weight / weight.mean() for weight in (frame.tempered for frame in frames)]
    links = [(w, (ends[0][at], ends[1][at])) for w, at in zip(weights, places, strict=True)]
    strengths = _strengths(links, len(nodes))
    present = np.array(
        [
            strength > 0 if frame.present is None else np.isin(nodes, frame.present)
            for frame, strength in zip(frames, strengths, strict=True)
        ]
    )
    is_growing = _newcomers.is_growing(strengths, present, len(union) / len(place))
    is_passing = np.zeros(len(nodes), np.bool_)
    for each in sides if two_mode and is_growing else ():
        is_passing[each] = _newcomers.passes_through(strengths[:, each], present[:, each])
    if is_passing.any():
        links = [
            _capped(*each, own * is_passing) for each, own in zip(links, strengths, strict=True)
        ]
        strengths = _strengths(links, len(nodes))
    totals = np.bincount(place, np.concatenate([weight for weight, _ in links]))
    volumes = strengths.sum(axis=1)
    scales = volumes / (present[:, sides[0]].sum(axis=1) * present[:, sides[-1]].sum(axis=1))
    for _ in range(1 if present.all() else 2):
        scales /= scales.mean()
        pooled = _symmetric(totals / _time_together(present, scales, ends), ends, len(nodes))
        expected = (pooled @ present.T.astype(np.float64)).T * present
        scales = volumes / expected.sum(axis=1)

    usual = strengths.sum(axis=0) / (scales @ present)
    # Regularised, so that nodes with a link or two don't own the embedding.
    damping = 1 / np.sqrt(usual + np.array([usual[each].mean() for each in sides])[side] / 4)
    mean = _symmetric(totals / scales.sum(), ends, len(nodes))
    latent = (
        _embedding.embed_sides(mean, damping, sides, pairs_repeat=not is_growing)
        if two_mode
        else _embedding.embed(mean, damping)
    )
    directions = damping[:, None] * latent
    pooled_flows = pooled @ directions
    # Partners that pass through have no past, so all of the window's stand in for those present.
    hosts = np.flatnonzero(is_passing[[sides[-1][0], sides[0][0]]][side])
    profiles = mean[hosts] @ directions / mean[hosts].sum(axis=1)[:, None]
    flows = np.empty((len(frames), *latent.shape), np.float32)
    for time, snapshot in enumerate(links):
        graph, usual_flows = _upper(*snapshot, len(nodes)), pooled_flows
        if len(absent := np.flatnonzero(~present[time])):
            usual_flows = pooled_flows - pooled[absent].T @ directions[absent]
        # A node that only grew busier keeps its profile, and is the business of the first view.
        own = np.divide(
            strengths[time], expected[time], out=np.zeros(len(nodes)), where=expected[time] > 0
        )
        foreseen = own[:, None] * usual_flows
        foreseen[hosts] = strengths[time, hosts, None] * profiles
        flows[time] = graph @ directions + graph.T @ directions - foreseen
    steady = damping / np.sqrt(scales)[:, None]
    flows *= steady[:, :, None]
    views: dict[View, Any] = {
        "hubs": (strengths - scales[:, None] * expected) * steady,
        "flows": flows,
        "blocks": latent.T.astype(np.float32) @ flows,
    }
    shares = (strengths / volumes[:, None] * volumes.mean() - strengths.mean(axis=0)) * damping
    for each in sides:
        seen = strengths[:, each], present[:, each]
        if is_growing:
            views["hubs"][:, each] = _newcomers.among_established(*seen)
        if two_mode:
            shares[:, each] = _newcomers.since_arrival(*seen)
    if is_passing.any() and not is_passing.all():
        views["hubs"][:, is_passing] = shares[:, is_passing] = 0
    grains = _grains(damping, directions, usual)
    crowd = np.log(expected.sum(axis=1))
    stays = [_newcomers.usual_stay(strengths[:, s], present[:, s]) for s in sides if two_mode]
    return Window(
        nodes, present, np.log(scales), views, shares, grains, is_growing, sides, crowd, stays
    )


def _strengths(links: list[WeightedPairs], nodes: int) -> Floats:
    return np.array([sum(np.bincount(end, w, nodes) for end in two) for w, two in links])


def _capped(weight: Floats, ends: tuple[Ints, Ints], passing: Floats) -> WeightedPairs:
    """A paper with 300 authors is one choice and not 300. ``passing`` is such nodes' strengths."""
    most = _MOST_PASSING * np.median(passing[passing > 0])
    kept = most / np.maximum(passing, most)
    weight = weight * kept[ends[0]] * kept[ends[1]]
    # In units of their noise, so that fewer choices count as fewer.
    return weight * weight.sum() / (weight @ weight), ends


def _grains(damping: Floats, directions: Floats, usual: Floats) -> dict[View, float]:
    """For a link of the kind that the view sees most of, which may be a rare kind."""
    near, far = (
        float(usual @ size**2) / max(float(usual @ size), 1e-300)
        for size in (damping**2, np.square(directions).sum(axis=1))
    )
    return {"hubs": 2 * near, "flows": 2 * near * far, "blocks": 2 * far**2}


def gram(view: Floats) -> Floats:
    flat = view.reshape(len(view), -1)
    return np.asarray(flat @ flat.T, np.float64)


def _compact(pairs: Ints) -> tuple[Ints, tuple[Ints, Ints]]:
    low, high = split(pairs)
    if high.max() > 8 * len(pairs):
        nodes, index = np.unique(np.concatenate([low, high]), return_inverse=True)
        return nodes, (index[: len(low)], index[len(low) :])
    seen = np.zeros(high.max() + 1, np.bool_)
    seen[low] = seen[high] = True
    number = np.cumsum(seen, dtype=np.int32) - 1
    return np.flatnonzero(seen), (number[low], number[high])


def _upper(values: Floats, ends: tuple[Ints, Ints], nodes: int) -> sparse.csr_array:
    """The pairs ascend, so they are the upper triangle's rows as they stand."""
    rows = np.searchsorted(ends[0], np.arange(nodes + 1))
    return sparse.csr_array((values, ends[1], rows), shape=(nodes, nodes))


def _symmetric(values: Floats, ends: tuple[Ints, Ints], nodes: int) -> sparse.csr_array:
    upper = _upper(values, ends, nodes)
    return upper + upper.T


def _time_together(present: Bools, scales: Floats, ends: tuple[Ints, Ints]) -> Floats:
    """For each pair, the summed ``scales`` of the snapshots in which both were present."""
    there, always = scales @ present, np.asarray(present.all(axis=0))
    together = np.minimum(there[ends[0]], there[ends[1]])
    unsure = np.flatnonzero(~(always[ends[0]] | always[ends[1]]))
    by_node = np.ascontiguousarray(present.T)
    for part in np.array_split(unsure, 1 + len(unsure) // _PAIRS_AT_ONCE):
        together[part] = (by_node[ends[0][part]] & by_node[ends[1][part]]) @ scales
    return together
