"""Telling which events join the same pair of nodes."""

import numpy as np

from graphtide.core.arrays import Bools, Ints

_PIECE = 2**16


def pair_keys(source: Ints, target: Ints, directed: bool) -> Ints:
    """One int64 an event, equal where the pairs are equal."""
    keys = np.empty(len(source), np.int64)
    # In pieces that stay in the processor's cache.
    for first in range(0, len(keys), _PIECE):
        piece, one, other = (each[first : first + _PIECE] for each in (keys, source, target))
        piece[:] = one if directed else np.minimum(one, other)
        piece <<= 32
        piece |= other if directed else np.maximum(one, other)
    return keys


def first_appearances(source: Ints, target: Ints, directed: bool) -> Bools:
    """Mark the first event of each pair of two different nodes.

    Args:
        source: Each event's first node, as an index.
        target: Its second node.
        directed: Whether a reply is a pair of its own.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.Network.from_arrays("abc", [0, 1, 2, 1], [1, 0, 2, 2])
        >>> gt.network.first_appearances(net.source, net.target, False).tolist()
        [True, False, False, True]
    """
    first = source != target
    # Sorting keys in place is several times faster than a hash table or an argsort. It finds the
    # pairs that repeat, and only events among their nodes need the slower sort that keeps rows.
    keys = pair_keys(source, target, directed)
    keys.sort()
    repeated = keys[1:][keys[1:] == keys[:-1]]
    del keys
    if len(repeated):
        involved = np.zeros(int(max(source.max(), target.max())) + 1, dtype=np.bool_)
        involved[repeated >> 32] = True
        involved[repeated & 0xFFFFFFFF] = True
        del repeated
        suspect = involved[source] & involved[target]
        first[suspect] &= _first_of_each(pair_keys(source[suspect], target[suspect], directed))
    return first


def _first_of_each(keys: Ints) -> Bools:
    """Marks the first row of each value. Sorts ``keys`` in place."""
    order = keys.argsort()
    keys.sort()
    run_starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    first = np.zeros(len(keys), dtype=np.bool_)
    first[np.minimum.reduceat(order, run_starts)] = True
    return first
