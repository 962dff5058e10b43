"""The one rule that says most about a role's law, for a headline."""

from dataclasses import replace
from typing import NamedTuple

from graphtide.growth.inference._families import CHANCE, Share, family_of, shares_of
from graphtide.growth.inference._readings import draws_of, factors_of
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
        for whole in shares_of(part, draw, directed)
        for share in [_without_idle_attributes(whole, part, directed)]
        for weights in [[numbers["weight"] for _, numbers in share.terms]]
        if share.family != CHANCE and any(each.unsettled != "for_twins" for each in weights)
    ]
    return max((rule for rule in rules if rule.share > 0), key=_standing, default=None)


def _without_idle_attributes(share: Share, part: RoleFit, directed: bool) -> Share:
    """Where no attribute has a clear effect, the rule is that of the term's other factors."""
    exponents = [
        exponent
        for term, numbers in share.terms
        for factor, _, exponent in factors_of(term, numbers)
        if factor in term.attribute_effects
    ]
    if not exponents or any(each is None or each.is_clear(len(exponents)) for each in exponents):
        return share
    term, _ = max(share.terms, key=lambda each: each[1]["weight"].estimate)
    others = tuple(factor for factor in term.factors if factor not in term.attribute_effects)
    return share._replace(family=family_of(replace(term, factors=others), part, directed))


def _standing(rule: LeadingRule) -> tuple[bool, float]:
    """A main rule whose share is settled comes before a heavier one whose share is not."""
    return rule.share > _MAIN and not all(each.unsettled for each in rule.weights), rule.share
