"""What will fail: timed fault analysis and layered resilience."""

from graphtide.core.exports import forwarded
from graphtide.failure.faults._formula import Circuit, Formula, Variable
from graphtide.failure.faults.analysis import analyse
from graphtide.failure.faults.flowgraph._simulation import FlowgraphRuns, simulate_flowgraph
from graphtide.failure.faults.flowgraph._toml import read_flowgraph
from graphtide.failure.faults.flowgraph._topology import service_flowgraph
from graphtide.failure.faults.flowgraph._tree import timed_fault_tree
from graphtide.failure.faults.flowgraph.model import Flowgraph
from graphtide.failure.faults.flowgraph.unrolling import unroll
from graphtide.failure.faults.openpsa import read_open_psa
from graphtide.failure.faults.result import Faults
from graphtide.failure.formats._demands import read_demands
from graphtide.failure.formats._tables import read_groups, read_pairs
from graphtide.failure.formats.topologies import read_topology
from graphtide.failure.layers.assumptions import Disaster, layered_system
from graphtide.failure.layers.instance import Instance
from graphtide.failure.layers.losses import Resilience, resilience, resilience_of
from graphtide.failure.layers.system import Event, System
from graphtide.failure.layers.topology import Demands
from graphtide.failure.planning._additions import Additions, links_to_add
from graphtide.failure.planning._causes import Causes, likely_causes
from graphtide.failure.planning._critical import Criticality, critical_parts
from graphtide.failure.planning._plots import layered_graph

__all__ = [
    "Additions",
    "Causes",
    "Circuit",
    "Criticality",
    "Demands",
    "Disaster",
    "Event",
    "Faults",
    "Flowgraph",
    "FlowgraphRuns",
    "Formula",
    "Instance",
    "Resilience",
    "System",
    "Variable",
    "analyse",
    "critical_parts",
    "layered_graph",
    "layered_system",
    "likely_causes",
    "links_to_add",
    "read_demands",
    "read_flowgraph",
    "read_groups",
    "read_open_psa",
    "read_pairs",
    "read_topology",
    "resilience",
    "resilience_of",
    "service_flowgraph",
    "simulate_flowgraph",
    "timed_fault_tree",
    "unroll",
]

# These workflows are found here too, but import this package.
__getattr__ = forwarded(
    __name__,
    "graphtide.workflows",
    "FutureResilience",
    "Incident",
    "explain_incident",
    "future_resilience",
    "incident_flowgraph",
)
