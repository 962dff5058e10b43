"""Teams: newcomers that arrive with their partners all linked to each other, as co-authors do."""

import numpy as np

from graphtide.core.arrays import Bools, Ints
from graphtide.growth._kernels.simulate.draws import NO_SEAT, NO_SEATS
from graphtide.growth._kernels.team_triangles import join_corners

_BEYOND_CHANCE = 2
_ENDS_SHUFFLED = 500


def team_seats(ends: Ints, is_old: Bools, batch: Ints) -> Ints:
    """The ``seat`` of a ``LinkPlan`` for these real links, which are [link, end] and in order.

    Hubs close some triangles within a long batch by chance, and do so again in a twin. So there are
    teams only if such triangles are clearly rarer once the old ends are shuffled.
    """
    # Such a triangle has two links from new to old, and one of another kind.
    mixed = np.bincount(batch, is_old[:, 0] != is_old[:, 1])
    could_hold = ((mixed > 1) & (np.bincount(batch) > mixed))[batch]
    if not could_hold.any():
        return NO_SEATS

    def joined(ends: Ints) -> tuple[Ints, int]:
        return _seats(ends[could_hold], is_old[could_hold], batch[could_hold])

    found, triangles = joined(ends)
    if not triangles or triangles <= _BEYOND_CHANCE * joined(_shuffled(ends, is_old, batch))[1]:
        return NO_SEATS
    seat = np.full(ends.shape, NO_SEAT, np.int32)
    seat[could_hold] = found
    return seat


def _seats(ends: Ints, is_old: Bools, batch: Ints) -> tuple[Ints, int]:
    """In a graph that has each node once for each batch, every triangle is within one."""
    names, nodes = np.unique(batch[:, None] << 32 | ends, return_inverse=True)
    nodes, is_new = nodes.reshape(-1, 2), np.zeros(len(names), np.bool_)
    is_new[nodes[~is_old]] = True
    pairs, pair = np.unique(nodes.min(axis=1) << 32 | nodes.max(axis=1), return_inverse=True)
    one, other = pairs >> 32, pairs & 0xFFFFFFFF
    # A shuffle can make a loop. It is given a node of its own to end at.
    is_loop = one == other
    other[is_loop] = len(names) + np.arange(is_loop.sum())
    label, triangles = join_corners(one, other, np.append(is_new, is_loop[is_loop]))
    is_shared = np.bincount(label.ravel()) > 1
    seat = np.where(is_shared, np.cumsum(is_shared) - 1, NO_SEAT)[label]
    return seat[pair[:, None], (nodes > nodes[:, ::-1]).astype(np.intp)], triangles


def _shuffled(ends: Ints, is_old: Bools, batch: Ints) -> Ints:
    """The old ends change places within runs of whole batches."""
    batches = np.broadcast_to(batch[:, None], ends.shape)[is_old]
    run = np.searchsorted(batches, batches) // _ENDS_SHUFFLED
    shuffled = ends.copy()
    shuffled[is_old] = ends[is_old][np.lexsort((np.random.default_rng(0).random(len(run)), run))]
    return shuffled
