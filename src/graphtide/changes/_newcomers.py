"""What can be compared in a network that grows by its newcomers' links.

There a pair links once, as its younger node arrives, so a pair's past says nothing of what to
expect. And every old node's share falls as the network grows. But the older nodes' shares of the
links that reach *them* stay put, whether newcomers choose blindly or by degree.
"""

import numpy as np

from graphtide.core.arrays import Bools, Floats

_BY_NEWCOMERS = 0.15
_SELDOM_TWICE = 2 / 3
_PASSING = 0.2
_ROUNDS = 8
_FEW_LINKS = 10


def is_growing(strengths: Floats, present: Bools, distinct: float) -> bool:
    """Whether pairs seldom link twice, and newcomers bring a good part of a snapshot's links.

    Both arrays are [snapshot, node]. ``distinct`` is the window's pairs over its snapshots' pairs.
    """
    if len(present) < 3 or distinct < _SELDOM_TWICE:
        return False
    return 2 * _usual_share(strengths, present) > _BY_NEWCOMERS


def passes_through(strengths: Floats, present: Bools) -> bool:
    """Whether the nodes of one side are so often new, as papers are, that none can be followed."""
    return _usual_share(strengths, present) > _PASSING


def usual_stay(strengths: Floats, present: Bools) -> int:
    """The snapshots from a node's first to its last, for the node of the median link."""
    spans = len(present) - present[::-1].argmax(axis=0) - present.argmax(axis=0)
    return int(np.quantile(spans, 0.5, weights=strengths.sum(axis=0), method="inverted_cdf"))


def _usual_share(strengths: Floats, present: Bools) -> float:
    """The newcomers' share of these strengths, in the median snapshot after the first."""
    is_new = np.arange(len(present))[:, None] == present.argmax(axis=0)
    shares = (strengths * is_new).sum(axis=1) / strengths.sum(axis=1)
    return float(np.median(shares[1:])) if len(shares) > 1 else 0.0


def among_established(strengths: Floats, present: Bools) -> Floats:
    """Each strength less a node's rate times a snapshot's, in units of its noise.

    Only the snapshots between a node's first and its last count, with links or without. But a node
    that takes much of a snapshot may leave no other to compare with. For it, all later ones count.
    """
    counts = np.cumsum(present, axis=0, dtype=np.int32)
    is_old = counts > present
    residuals = _residuals(strengths, is_old & (counts < counts[-1]))
    to_old = strengths * is_old
    dominates = (to_old > np.maximum(to_old.sum(axis=1, keepdims=True) / 4, _FEW_LINKS)).any(axis=0)
    if dominates.any():
        residuals[:, dominates] = _residuals(strengths, is_old)[:, dominates]
    return residuals


def since_arrival(strengths: Floats, present: Bools) -> Floats:
    """As ``among_established``, but a node that falls silent still counts.

    So does an arrival, where those are unusual or the node ever takes most of a snapshot.
    """
    if not _usual_share(strengths, present):
        return _residuals(strengths, np.ones_like(present))
    is_old = np.cumsum(present, axis=0, dtype=np.int32) > present
    most = np.maximum(strengths.sum(axis=1, keepdims=True) / 2, _FEW_LINKS)
    return _residuals(strengths, is_old | (strengths > most).any(axis=0))


def _residuals(strengths: Floats, counted: Bools) -> Floats:
    strengths, paces = strengths * counted, np.ones(len(strengths))
    if not strengths.any():
        return strengths
    by_node, by_snapshot, exposed = strengths.sum(axis=0), strengths.sum(axis=1), 1.0 * counted
    for _ in range(_ROUNDS):
        rates = by_node / np.maximum(paces @ exposed, 1e-12)
        paces = by_snapshot / np.maximum(exposed @ rates, 1e-12)
    expected = np.outer(paces, rates) * counted
    # Regularised, so that a link to a node that seldom gets one is not a spike.
    return (strengths - expected) / np.sqrt(expected + expected[expected > 0].mean() / 4)
