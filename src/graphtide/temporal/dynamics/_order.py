"""Whether the order of the rows says anything about who is there when.

Rows drawn at random from one fixed network seem to densify, and their diameter to shrink, as more
of it comes into view (Pedarsani, Figueiredo and Grossglauser, SIGMETRICS 2008).
"""

import numpy as np

from graphtide.core.arrays import Bools, Ints
from graphtide.network import Snapshots
from graphtide.network.pairs import pair_keys

_SHUFFLES = 10
_STANDARD_DEVIATIONS = 3.0
_LEAST_SHORTFALL = 0.02
_ROWS = 100_000
_LEAST_NODES = 2000


def could_be_shuffled(cut: Snapshots, rng: np.random.Generator, among: Bools | None = None) -> bool:
    """Whether the snapshots hold about as many nodes as with the times of the rows shuffled.

    They hold fewer if nodes really arrive, leave or rest. Events must be instants. Only the nodes
    that ``among`` marks are counted.
    """
    net = cut.network
    real = net.source != net.target
    ends = np.array([net.source[real], net.target[real]], np.int64)
    snapshot = np.searchsorted(cut.starts, net.time[real], side="right") - 1
    # In a large history, a sample of the nodes is followed. Where they are few, so is one of rows.
    among = np.ones(net.node_count, np.bool_) if among is None else among
    share = min(1, max(_ROWS / len(snapshot), _LEAST_NODES / int(among.sum())))
    followed = among & (rng.random(net.node_count) < share)
    kept = (snapshot >= 0) & (rng.random(len(snapshot)) * share * len(snapshot) < _ROWS)
    ends, snapshot = ends[:, kept], snapshot[kept]
    if not _has_fewer_nodes(cut, ends, snapshot, followed, rng):
        return True
    # A shuffle also scatters a pair's quick repeats, which are no sign that nodes come and go.
    rows = np.flatnonzero(followed[ends].any(axis=0))
    pair = np.unique_inverse(pair_keys(ends[0, rows], ends[1, rows], False)).inverse_indices
    rows = rows[np.unique(pair * len(cut) + snapshot[rows], return_index=True)[1]]
    return not _has_fewer_nodes(cut, ends[:, rows], snapshot[rows], followed, rng)


def _has_fewer_nodes(
    cut: Snapshots, ends: Ints, snapshot: Ints, followed: Bools, rng: np.random.Generator
) -> bool:
    rows = np.flatnonzero(followed[ends].any(axis=0))
    nodes = ends[:, rows]
    is_followed = followed[nodes]

    def presences(when: Ints) -> int:
        # Sorting is many times faster than the hash table of np.unique.
        keys = np.sort((nodes * len(cut) + when)[is_followed])
        node, place = np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(cut))
        if not cut.cumulative:
            return len(node)
        return int((len(cut) - place[np.diff(node, prepend=-1) > 0]).sum())

    null = [presences(rng.choice(snapshot, len(rows), replace=False)) for _ in range(_SHUFFLES)]
    margin = max(_STANDARD_DEVIATIONS * np.std(null, ddof=1), _LEAST_SHORTFALL * np.mean(null))
    return bool(presences(snapshot[rows]) < np.mean(null) - margin)
