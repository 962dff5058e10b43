"""The triangles that a node is in, and those that a link to it would close."""

from dataclasses import replace

import numpy as np

from graphtide.growth.model.rule import Rule, Step, one_more, walk_rule

# With a weight, even of 1, it confines a product to the nodes that it reaches.
_STEP = Step(weight=np.ones_like)
_CLOSING = walk_rule(
    "triangle_closure",
    [_STEP] * 2,
    "a node in proportion to the triangles that the link would close (at first, any node)",
    "the triangles that the link would close",
)

RULES = [
    Rule(
        "triangles",
        "triangles",
        lambda t: t,
        "a node in proportion to the triangles it is in",
        trait="its triangles (plus one)",
        as_factor=one_more,
    ),
    # A newcomer's partners are already one step from it.
    replace(_CLOSING, newcomer_steps=(_STEP,)),
]
