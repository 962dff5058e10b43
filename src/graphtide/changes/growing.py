"""What can be compared in a network that grows by its newcomers' links.

There a pair links once, as its younger node arrives, so a pair's past says nothing of what to
expect. And every old node's share falls as the network grows. But the older nodes' shares of the
links that reach *them* stay put, whether newcomers choose blindly or by degree.
"""

import numpy as np

from graphtide.core.arrays import Bools, Floats

_BY_NEWCOMERS = 0.15
_SELDOM_TWICE = 2 / 3
_ROUNDS = 8


def is_growing(strengths: Floats, present: Bools, distinct: float) -> bool:
    """Whether pairs seldom link twice, and newcomers bring a good part of a snapshot's links.

    Both arrays are [snapshot, node]. ``distinct`` is the window's pairs over its snapshots' pairs.
    """
    if len(present) < 3 or distinct < _SELDOM_TWICE:
        return False
    is_new = np.arange(len(present))[:, None] == present.argmax(axis=0)
    ends = (strengths * is_new).sum(axis=1) / strengths.sum(axis=1)
    return bool(2 * np.median(ends[1:]) > _BY_NEWCOMERS)


def among_established(strengths: Floats, present: Bools) -> Floats:
    """Each strength less a node's rate times a snapshot's, in units of its noise.

    Every snapshot after a node's first counts, with links or without. Were nodes excused after
    their last, one that took every link would be compared with none.
    """
    is_old = np.cumsum(present, axis=0, dtype=np.int32) > present
    strengths, paces = strengths * is_old, np.ones(len(strengths))
    if not strengths.any():
        return strengths
    by_node, by_snapshot, exposed = strengths.sum(axis=0), strengths.sum(axis=1), 1.0 * is_old
    for _ in range(_ROUNDS):
        rates = by_node / np.maximum(paces @ exposed, 1e-12)
        paces = by_snapshot / np.maximum(exposed @ rates, 1e-12)
    expected = np.outer(paces, rates) * is_old
    # Regularised, so that a link to a node that seldom gets one is not a spike.
    return (strengths - expected) / np.sqrt(expected + expected[expected > 0].mean() / 4)
