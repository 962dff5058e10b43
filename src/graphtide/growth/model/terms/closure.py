"""Closure: a candidate weighs the shortest cycles that a link to it would close.

Those are triangles or, with two modes, four-cycles.
"""

from dataclasses import replace

from graphtide.growth.model.rule import Step, walk_rule

_TRIADIC = walk_rule(
    "closure",
    [Step(), Step()],
    "a friend of a friend of a node that it has already picked (at first, any node)",
    "the partners that it shares with a node already picked (plus one)",
)

_FOUR_CYCLES = (
    "{nodes} that share {others} with those that it has already picked (at first, any {node})",
    "a pair that closes four-cycles, where {nodes} take the {others} of {nodes} with whom they "
    "share {others}",
)

RULES = [replace(_TRIADIC, steps_across=(Step(),) * 3, two_mode_meanings=_FOUR_CYCLES)]
