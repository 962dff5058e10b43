"""One snapshot, as the detectors see it."""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.core.errors import UnsuitableError
from graphtide.network import Snapshots

NODE_BITS = 31
_OUTLIERS = 4


class Frame(NamedTuple):
    """Each pair once, with its summed weight. Nodes are any numbers from 0 below 2**30.

    In a directed frame, node ``v`` sends as ``2v`` and receives as ``2v + 1``.
    """

    pairs: Ints
    """Ascending: the lower end shifted up by ``NODE_BITS``, plus the higher."""
    weights: Floats
    present: Ints | None = None
    """Who was there. None stands for the nodes that have a link."""

    @property
    def ends(self) -> tuple[Ints, Ints]:
        return split(self.pairs)

    @property
    def tempered(self) -> Floats:
        """The weights as they count, so that the heaviest of a long-tailed law is no change.

        They are square roots, which grow only as a logarithm above twice their mean. The four
        heaviest count for no more than that knee or the fifth, whichever is larger.
        """
        roots = np.sqrt(self.weights)
        if not len(roots) or roots.max() <= 2 * roots.min():
            return roots
        rank = -1 - min(_OUTLIERS, len(roots) // 2)
        top = np.partition(roots, rank)[rank]
        knee = 2 * np.minimum(roots, top).mean()
        roots = np.minimum(roots, max(top, knee))
        return np.asarray(np.minimum(roots, knee) + knee * np.log(np.maximum(roots / knee, 1)))

    @property
    def volume(self) -> float:
        return float(self.tempered.sum())


def split(pairs: Ints) -> tuple[Ints, Ints]:
    return pairs >> NODE_BITS, pairs & (2**NODE_BITS - 1)


def frame_of(
    source: Ints, target: Ints, weight: Floats | None, directed: bool, present: Ints | None = None
) -> Frame:
    """Repeats add up. Self-loops and links of no weight are left out."""
    weight = np.ones(len(source)) if weight is None else weight
    if len(weight) and weight.min() < 0:
        raise UnsuitableError(
            "a link has a negative weight", mend="Leave the weights out with --ignore COLUMN."
        )
    kept = (source != target) & (weight > 0)
    one, other = source[kept].astype(np.int64), target[kept].astype(np.int64)
    if present is not None:
        present = np.unique(np.concatenate([present, one, other]))
    if directed:
        one, other = 2 * one, 2 * other + 1
        present = None if present is None else np.add.outer(2 * present, (0, 1)).ravel()
    keys = np.minimum(one, other) << NODE_BITS | np.maximum(one, other)
    pairs, place = np.unique(keys, return_inverse=True)
    return Frame(pairs, np.bincount(place, weight[kept], len(pairs)).astype(np.float64), present)


def frames_of(windows: Snapshots) -> list[Frame]:
    """Who was present is taken from the network's spells, if it has any."""
    listed = windows.network.spells is not None
    return [
        frame_of(
            each.source,
            each.target,
            each.weight,
            each.directed,
            np.flatnonzero(each.present()) if listed else None,
        )
        for each in windows
    ]
