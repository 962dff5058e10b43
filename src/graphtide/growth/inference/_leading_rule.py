"""The one rule that says most about a role's law, for a headline."""

from typing import NamedTuple

from graphtide.growth.inference._families import CHANCE, shares_of
from graphtide.growth.inference._readings import draws_of
from graphtide.growth.inference.findings import picked_by
from graphtide.growth.inference.records import Parameter, RoleFit

_MAIN = 0.3


class LeadingRule(NamedTuple):
    picks: str
    """Completes "picks ..."."""
    draw: str
    """Which choice it makes, such as "first partner". Empty where one mixture makes them all."""
    share: float
    weights: list[Parameter]
    """Those of its terms, which pick much the same nodes."""


def leading_rule(part: RoleFit, directed: bool) -> LeadingRule | None:
    """The heaviest family but blind chance, and but any that only brings twins closer."""
    rules = [
        LeadingRule(picked_by(part, directed, share), name, share.weight, weights)
        for draw, name in draws_of(part, directed).items()
        for share in shares_of(part, draw, directed)
        for weights in [[numbers["weight"] for _, numbers in share.terms]]
        if share.family != CHANCE and any(each.unsettled != "for_twins" for each in weights)
    ]
    return max((rule for rule in rules if rule.share > 0), key=_standing, default=None)


def _standing(rule: LeadingRule) -> tuple[bool, float]:
    """A main rule whose share is settled comes before a heavier one whose share is not."""
    return rule.share > _MAIN and not all(each.unsettled for each in rule.weights), rule.share
