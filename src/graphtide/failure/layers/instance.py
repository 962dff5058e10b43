"""A network with what its file says of capacities, IGP weights and traffic."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from graphtide.core.arrays import Floats
from graphtide.io.columns import vocabulary
from graphtide.network import Network, ProbabilisticNetwork

IGP_ROLE = "IGP weight"
"""The role under which a network's origin names the column of them."""


@dataclass(frozen=True, eq=False)
class Instance:
    """What ``read_topology`` returns. It unpacks as ``network, capacity, demands``."""

    network: Network | ProbabilisticNetwork
    capacity: Floats | None = None
    """A value a link or, if directions differ, a row: from its source, and back. It is infinite
    where the file gives none."""
    demands: dict[tuple[str, str], float] = field(default_factory=dict)
    """The traffic from one named node to another."""
    igp_weight: Floats | None = None
    """Laid out like ``capacity``."""
    unit: float | None = None
    """The bit/s in one unit of ``capacity``, if the file says."""

    def __iter__(self) -> Iterator[Any]:
        return iter((self.network, self.capacity, self.demands))

    @property
    def links(self) -> Network:
        net = self.network
        return net.links if isinstance(net, ProbabilisticNetwork) else net


def as_instance(net: Network | ProbabilisticNetwork | Instance) -> Instance:
    return net if isinstance(net, Instance) else Instance(net)


def routing_weights(net: Network | ProbabilisticNetwork) -> Floats | None:
    """The network's own weights, unless they are known to be something else, such as lengths."""
    if isinstance(net, ProbabilisticNetwork):
        return None
    header = (net.origin.columns.get("weight", "") if net.origin else "").partition("(column")[0]
    is_unnamed = not header or header.startswith("column ")
    return net.weight if is_unnamed or vocabulary.is_weight(header) else None
