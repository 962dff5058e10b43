"""The links and nodes of the layered model, and the traffic between them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.failure.layers import paths
from graphtide.network import Modes


@dataclass(frozen=True, eq=False)
class Topology:
    """Undirected links between named nodes. Parallel links are kept apart."""

    labels: tuple[str, ...]
    source: Ints
    target: Ints
    capacity: Floats | None = None
    """A row a link: from its source, and back."""
    places: Floats | None = None
    """A row a node: latitude and longitude in degrees, or NaN."""
    modes: Modes | None = None
    """They matter only to which links may be added."""
    igp_weight: Floats | None = None
    """Laid out like ``capacity``. Without it, each hop counts 1."""

    @property
    def node_count(self) -> int:
        return len(self.labels)

    @property
    def link_count(self) -> int:
        return len(self.source)

    @property
    def arcs(self) -> tuple[Ints, Ints]:
        """Tails and heads. Link k is the arcs 2k, from its source, and 2k + 1."""
        ends = np.column_stack([self.source, self.target])
        return ends.ravel(), ends[:, ::-1].ravel()

    def link_name(self, link: int) -> str:
        return " - ".join(sorted(self.labels[end[link]] for end in (self.source, self.target)))

    def part_name(self, part: int) -> str:
        """Parts are the links and then the nodes."""
        links = self.link_count
        return self.link_name(part) if part < links else self.labels[part - links]

    def components(self, usable: Bools) -> tuple[Ints, Floats]:
        """For each row of ``usable`` links: each node's component, and the joined pairs."""
        source, target = self.source.astype(np.int64), self.target.astype(np.int64)
        return paths.components(source, target, usable, self.node_count)

    @cached_property
    def rank(self) -> Ints:
        """Each node's place by name. It settles ties, so that the order of rows does not."""
        return np.argsort(np.argsort(np.array(self.labels)))

    @cached_property
    def adjacency(self) -> tuple[Ints, Ints, Ints]:
        """Offsets by node into neighbours, and into the links to them."""
        near, far = np.r_[self.source, self.target], np.r_[self.target, self.source]
        link = np.tile(np.arange(self.link_count), 2)
        room = np.zeros(len(link)) if self.capacity is None else self.capacity[link].min(axis=1)
        order = np.lexsort((-room, self.rank[far], near))
        start = np.searchsorted(near[order], np.arange(self.node_count + 1))
        return start, far[order].astype(np.int64), link[order]

    @cached_property
    def ends(self) -> Any:
        """Sparse, links by nodes."""
        nodes = np.column_stack([self.source, self.target]).ravel()
        return incidence(np.arange(0, len(nodes) + 1, 2), nodes, self.node_count)


class Demands(NamedTuple):
    """Traffic between distinct nodes, by index."""

    source: Ints
    target: Ints
    volume: Floats


def incidence(offsets: Ints, columns: Ints, width: int) -> Any:
    return sparse.csr_array((np.ones(len(columns)), columns, offsets), (len(offsets) - 1, width))
