"""Analyses that take the result of another."""

from graphtide.workflows.comparison._comparing import compare
from graphtide.workflows.comparison._result import Comparison
from graphtide.workflows.futures._result import FutureResilience
from graphtide.workflows.futures.resilience import future_resilience
from graphtide.workflows.incidents._explanation import explain_incident
from graphtide.workflows.incidents._flowgraph import incident_flowgraph
from graphtide.workflows.incidents._result import Incident
from graphtide.workflows.regrouping._comparison import communities_around
from graphtide.workflows.regrouping._result import Regrouping

__all__ = [
    "Comparison",
    "FutureResilience",
    "Incident",
    "Regrouping",
    "communities_around",
    "compare",
    "explain_incident",
    "future_resilience",
    "incident_flowgraph",
]
