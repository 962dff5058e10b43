"""A topology with its capacities, IGP weights and demands, from a file that is parsed whole."""

from collections.abc import Mapping

import numpy as np

from graphtide.core.errors import phrase
from graphtide.failure.formats._link_values import LinkColumns, Wanted, table_of
from graphtide.failure.layers.instance import Instance
from graphtide.io.formats.graphs.document import Document, assemble
from graphtide.io.wording import quoted
from graphtide.network import Clock, Origin


def instance_of(document: Document, wanted: Wanted) -> Instance:
    if document.demands and not document.links:
        hint = phrase("Give it as {demands}, beside the network's own file.")
        raise document.error("it holds demands, and no links", hint)
    ends, labels = document.ends(), document.labels()
    label_of = {node.ids[0]: label for node, label in zip(document.nodes, labels, strict=True)}
    origin = Origin(document.name, len(ends), {}, (f"It is {document.format}.", *document.notes))
    links = [(one, other, (0, 0, None)) for one, other in ends]
    nodes = [node.values for node in document.nodes]
    net = assemble(
        labels, nodes, links, [], directed=document.directed, clock=Clock(), origin=origin
    )
    columns = LinkColumns.of(table_of(document), wanted, in_graph=True)
    found = columns.instance(net, np.arange(len(ends)))
    demands = traffic_of(document, label_of)
    return Instance(
        found.network, found.capacity, demands, found.igp_weight, found.unit or document.unit
    )


def traffic_of(
    document: Document, label_of: Mapping[str | None, str]
) -> dict[tuple[str, str], float]:
    """Its demands, added up for each pair, without those from a node to itself."""
    traffic: dict[tuple[str, str], float] = {}
    for one, other, volume, line in document.demands:
        if one not in label_of or other not in label_of:
            cause = f"a demand ends at no node, {quoted(other if one in label_of else one)}"
            raise document.error(cause, "Give the id of a node of the network.", line)
        if one != other and volume:
            pair = label_of[one], label_of[other]
            traffic[pair] = traffic.get(pair, 0.0) + volume
    return traffic
