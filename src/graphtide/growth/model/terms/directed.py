"""Terms that return a directed link, or close a triad. Event models have the same names."""

from dataclasses import replace

import numpy as np

from graphtide.growth.model.rule import Rule, Step, one_more, walk_rule
from graphtide.network.triads import TRIADS

_RECIPROCITY = walk_rule(
    "reciprocity",
    [Step("in")],
    "a node that has linked to the source, which so returns the link (at first, any node)",
    "having linked to the source",
)
_MIDDLES = {
    "transitivity": "a target of one of the targets of",
    "cycle": "a source of one of the sources of",
    "shared_source": "a node that shares a source with",
    "shared_target": "a node that shares a target with",
}

RULES = [
    # Nobody has linked to a newcomer yet.
    replace(_RECIPROCITY, newcomer_steps=(Step("in", np.zeros_like),)),
    Rule(
        "unanswered",
        "unanswered",
        lambda links: links,
        "a node in proportion to the links that it has not yet returned",
        trait="the links that it has not returned (plus one)",
        as_factor=one_more,
    ),
    *(
        walk_rule(
            name,
            [Step(way) for way in ways],
            f"{_MIDDLES[name]} a node that it has already picked (at first, any node)",
            f"the ways in which it is {_MIDDLES[name]} a node already picked (plus one)",
        )
        for name, ways in TRIADS.items()
    ),
]
