"""Which effects a hazard has: those of a formula, or those worth trying."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.core.errors import InputError, phrase
from graphtide.events.model.attribute_terms import attribute_terms
from graphtide.events.model.effect import Setting
from graphtide.events.model.formula import Term, effect_of
from graphtide.events.model.lengths import spelled_length
from graphtide.events.removals.hazard import ATTRIBUTE_EFFECTS, HazardTerm
from graphtide.network import Clock, Network

_MOST_KNOTS, _REMOVALS_A_KNOT, _MOST_FIXED_TERMS = 10, 200, 5
_PAST = ("returned", "earlier_lives", "last_life", "last_absence")


def candidate_terms(net: Network) -> list[Term]:
    has_sides = net.directed or net.two_mode
    degrees = ("source_degree", "target_degree") if has_sides else ("low_degree", "high_degree")
    names = [*_PAST, *degrees]
    names += ["four_cycles"] if net.two_mode else ["shared_partners"]
    names += ["reciprocity"] * (net.directed and not net.two_mode)
    terms = [Term(name) for name in names]
    for term in attribute_terms(net):
        is_by_end = has_sides and term.name == "attr"
        terms += [replace(term, end="source"), replace(term, end="target")] if is_by_end else [term]
    return terms


def age_terms(lengths: Floats, step: float, clock: Clock) -> list[Term]:
    """A line in log age, which bends at a few ages among those at which lives ended."""
    terms = _fixed_terms(lengths, step)
    lengths = lengths[~np.isin(lengths, terms)]
    count = min(len(lengths) // _REMOVALS_A_KNOT, 4 + len(lengths) // 5000, _MOST_KNOTS)
    # With snapshots most lives may have the shortest length, where a bend would be no bend.
    longer = lengths[lengths > lengths.min(initial=np.inf)]
    shares = np.arange(1, count + 1) / (count + 0.5)
    ages = np.quantile(longer, shares, method="lower") if len(longer) else longer
    knots = {
        spelled_length(clock, age * clock.per_length, 3): None
        for age in ages
        if age < lengths.max()
    }
    return [
        Term("age"),
        *(Term("age", (knot,)) for knot in knots),
        *(Term("at_age", (spelled_length(clock, age * clock.per_length, 12),)) for age in terms),
    ]


def _fixed_terms(lengths: Floats, step: float) -> Floats:
    """The ages at which far more lives end than a step before or after, as contracts do."""
    ages, counts = np.unique(lengths, return_counts=True)
    totals = np.append(0, np.cumsum(counts))
    low, high = (np.searchsorted(ages, ages + way * 1.5 * step) for way in (-1, 1))
    beside = totals[high] - totals[low] - counts
    is_spike = (counts > 2 * beside + 20) & (counts > 0.02 * len(lengths)) & (ages > 1.5 * step)
    is_spike &= step > 0
    return np.sort(ages[is_spike][np.argsort(-counts[is_spike])[:_MOST_FIXED_TERMS]])


def with_unknown_ages(terms: Sequence[Term], net: Network) -> list[Term]:
    """Links whose age is unknown get a level and a slope of their own in place of it."""
    names = {term.name for term in terms}
    added = [Term(name) for name in ("from_start", "time_watched") if name not in names]
    return [*terms, *added * any(hazard_term(term, net).reads("age", "at_age") for term in terms)]


def hazard_term(term: Term, net: Network) -> HazardTerm:
    """It refuses an effect that this network cannot have."""
    weight, has_sides = term.weight or 0.0, net.directed or net.two_mode
    if term.factors:
        # As in the other roles, an end that is named holds for each factor.
        factors = (replace(each, end=each.end or term.end) for each in term.factors)
        return HazardTerm(term.name, weight, factors=tuple(hazard_term(f, net) for f in factors))
    if term.name in ATTRIBUTE_EFFECTS:
        effect_of(term, Setting(net, "pair", has_sides))
        return HazardTerm(term.name, weight, of_nodes=term.effect)
    if term.end or len(term.arguments) > (term.name in ("age", "at_age")):
        name = f"{term.end}_degree" if term.end and term.name == "degree" else term.name
        raise InputError(f"{term.effect} is not an effect of an end", hint=f"Write {name}.")
    if term.name in ("shared_partners", "reciprocity"):
        net.check_one_mode(term.name, "Try four_cycles, or leave it out.")
    if term.name == "four_cycles" and not net.two_mode:
        raise InputError("four_cycles needs two modes here", hint="Use shared_partners.")
    is_one_way = term.name in ("source_degree", "target_degree", "reciprocity")
    if is_one_way and not has_sides:
        raise InputError(f"{term.name} needs a direction", hint=phrase("Use {directed:True}."))
    knot = net.clock.duration(term.arguments[0]) / net.clock.per_length if term.arguments else None
    if knot == 0 or (knot is None and term.name == "at_age"):
        raise InputError(f"{term.effect} names no age", hint="Give an age above 0.")
    return HazardTerm(term.name, weight, knot)
