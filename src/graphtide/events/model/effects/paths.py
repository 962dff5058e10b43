"""Paths through other nodes, which the event would close."""

from graphtide.events.model.effect import history_rule
from graphtide.events.model.statistics import Paths
from graphtide.network.triads import TRIADS

_DIRECTED = {"needs_direction": True, "needs_one_mode": True}
_UNITS = {
    "cycle": "path j→k→i",
    "shared_source": "node that sent to both",
    "shared_target": "node that both sent to",
}

RULES = [
    history_rule("transitivity", Paths(TRIADS["transitivity"]), "path i→k→j", needs_one_mode=True),
    *(history_rule(name, Paths(TRIADS[name]), unit, **_DIRECTED) for name, unit in _UNITS.items()),
    history_rule("four_cycles", Paths(("out", "in", "out")), "path i→k←l→j"),
]
