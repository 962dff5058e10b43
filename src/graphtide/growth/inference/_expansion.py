"""Spelling out the parts of a law that depend on the history, such as a factor a category."""

from collections.abc import Sequence
from dataclasses import replace

from graphtide.core import progress
from graphtide.core.errors import InputError
from graphtide.growth.data.degree_spells import DegreeSpells
from graphtide.growth.data.history import History
from graphtide.growth.data.protocol import HistoryLike
from graphtide.growth.model.formula import parse_law
from graphtide.growth.model.knots import choose_knots, curve_factors
from graphtide.growth.model.law import Law, Role, Term, TermFactor, sides_chosen
from graphtide.growth.model.rule import GROUPS
from graphtide.network.modes import plural


def bound(law: Law, history: HistoryLike, roles: tuple[Role, ...]) -> Law:
    """``roles`` are those whose choices the law will be fitted to."""
    if not isinstance(history, History):
        return law
    terms = [_bound(term, history, roles) for term in law.terms]
    # A product that is left with no factor is ``random``, which the law may have already.
    chance = parse_law("random").terms[0]
    for place in reversed([place for place, term in enumerate(terms) if not term.factors]):
        blind = replace(terms.pop(place), factors=chance.factors, is_product=False)
        if blind.weight is not None or blind not in terms:
            terms.insert(place, blind)
    return replace(law, terms=tuple(terms))


def with_room_to_move(law: Law) -> Law:
    """A law that suits the late links may have no number that can follow the early ones."""
    if len(law.draws) > 1:
        return law
    names = [term.name for term in law.terms]
    if {"power", "pfp", "product"} & set(names):
        return law
    lacking = [name for name in ("random", "degree") if name not in names]
    return replace(law, terms=(*(parse_law(name).terms[0] for name in lacking), *law.terms))


def _bound(term: Term, history: History, roles: tuple[Role, ...]) -> Term:
    if not term.is_product:
        return term
    telling = (factor for factor in term.factors if _can_tell(factor, history, roles))
    factors = [each for factor in telling for each in _expanded(factor, history, roles)]
    open_groups = [f.column for f in factors if f.name == "same" and f.exponent is None]
    written = {str(factor.column).casefold() for factor in factors if factor.name == "blank"}
    # Without it, nodes that have a value and choose others that do would show homophily.
    factors += [
        TermFactor("blank", (), None, column)
        for column in open_groups
        if str(column).casefold() not in written and history.attributes.blank_share(str(column))
    ]
    return replace(term, factors=tuple(factors))


def _can_tell(factor: TermFactor, history: History, roles: tuple[Role, ...]) -> bool:
    """False for an open factor that concerns only the mode from which these roles never draw."""
    if history.sides is None or (factor.column is None and factor.side is None):
        return True
    sides = history.attributes.sides_with(factor) if factor.side is None else (factor.side,)
    if len(sides) != 1:
        return True
    having, lacking = plural(history.sides[sides[0]]), plural(history.sides[1 - sides[0]])
    if factor.rule.reads in GROUPS:
        raise InputError(
            f"{factor.label()} compares a link's two ends, but only {having} have that attribute",
            hint=f"Give it to the {lacking} too, or use attr.",
        )
    if sides[0] in sides_chosen(roles) or None not in (factor.exponent, *factor.shapes):
        return True
    progress.note(f"{factor.label()} concerns {having}, so it is left out where new {having} pick.")
    return False


def _expanded(
    factor: TermFactor, history: History, roles: tuple[Role, ...]
) -> Sequence[TermFactor]:
    chosen = sides_chosen(roles)
    if factor.name != "attachment":
        return history.attributes.expanded(factor, chosen)
    curves: list[TermFactor] = []
    for spells in DegreeSpells(history).chosen_by(roles):
        if factor.side in (None, spells.side):
            knots = choose_knots(spells.choices_by_degree(roles))
            curves += curve_factors(knots, side=spells.side if chosen[1:] else None)
    return curves
