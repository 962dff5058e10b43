"""A snapshot as a simple graph, at a cost that does not grow with the nodes that are absent."""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.core.errors import UnsuitableError, phrase
from graphtide.network import Network
from graphtide.network.pairs import pair_keys

LEAST_DEGREE = 3.0
"""Below this mean degree, a graph falls into pieces by chance, so communities can't be tested."""


class SimpleGraph(NamedTuple):
    """Distinct pairs in ascending order, without self-loops."""

    nodes: Ints
    """Ascending node indices. ``source`` and ``target`` are positions in this."""
    source: Ints
    target: Ints
    weight: Floats
    directed: bool
    """True for two modes too, where every link goes from side 0 to side 1."""
    side: Ints | None = None
    """0 or 1 for each of ``nodes``, if there are two modes."""

    def side_counts(self, places: Ints | None = None) -> tuple[int, ...]:
        """How many of the nodes, or of those at ``places``, each side has. Empty for one mode."""
        if self.side is None:
            return ()
        side = self.side if places is None else self.side[places]
        return tuple(np.bincount(side, minlength=2).tolist())


def simple_graph(
    net: Network, *, weighted: bool, present: Ints | None = None, index: Ints | None = None
) -> SimpleGraph:
    """A pair weighs the sum of its events' weights (1 each by default), or 1 if not ``weighted``.

    The nodes are the ends of links, and those ``present``. ``index`` renumbers the former.
    """
    kept = net.source != net.target
    weight = net.weight if weighted else None
    if weight is not None:
        if not (np.isfinite(weight) & (weight >= 0)).all():
            hint = phrase("Leave them out with {weighted:False}.")
            raise UnsuitableError("some weights are negative or not finite", hint=hint)
        kept &= weight > 0
    source, target = net.source[kept], net.target[kept]
    if index is not None:
        source, target = index[source], index[target]
    directed = net.directed or net.two_mode
    pairs, pair_of = np.unique(pair_keys(source, target, directed), return_inverse=True)
    totals = np.ones(len(pairs))
    if weighted and len(pairs):
        totals = np.bincount(pair_of, None if weight is None else weight[kept]).astype(np.float64)
    ends = [pairs >> 32, pairs & 0xFFFFFFFF, *([] if present is None else [present])]
    nodes, place = np.unique(np.concatenate(ends), return_inverse=True)
    source, target = place[: 2 * len(pairs)].reshape(2, -1)
    if net.modes is None:
        return SimpleGraph(nodes, source, target, totals, directed)
    side = net.modes.side[nodes] if index is None else np.isin(nodes, index[net.modes.side == 1])
    return SimpleGraph(nodes, source, target, totals, directed, side.astype(np.int8))
