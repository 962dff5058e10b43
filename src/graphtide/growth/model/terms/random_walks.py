"""Terms that follow random links from the nodes already drawn, as a reader follows references."""

from dataclasses import replace

from graphtide.growth.model.rule import Step, walk_rule

_ANY_LINK = Step(weight=lambda links: 1 / links)

_WALK = walk_rule(
    "walk",
    [_ANY_LINK] * 2,
    "the end of two random links from a node that it has already picked (at first, any node)",
    "the chance that two random links lead to it",
)
_ACROSS = (
    "{nodes} that it meets by way of a random one of the {others} of those already picked "
    "(at first, any {node})",
    "a pair that three random links join",
)

RULES = [
    walk_rule(
        "copying",
        [_ANY_LINK],
        "a random partner of a node that it has already picked (at first, any node)",
        "the chance that a random link leads to it",
    ),
    replace(_WALK, steps_across=(_ANY_LINK,) * 3, two_mode_meanings=_ACROSS),
]
