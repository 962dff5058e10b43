"""A fitted law taken apart for a reader: its draws, its terms, and each factor's numbers."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from textwrap import shorten
from typing import NamedTuple

from graphtide.core.errors import InputError
from graphtide.growth.inference.records import Parameter, RoleFit, Scope
from graphtide.growth.model import RULES, Term, TermFactor, parse_law
from graphtide.growth.model.law import Draw
from graphtide.growth.model.rule import DRAWN, GROUPS
from graphtide.network.modes import singular
from graphtide.results.text import numbered

Numbers = Mapping[str, Parameter]
"""A term's numbers by name, in the order of its factors, after its weight."""

_MOST_TOLD_SINGLY = 4
_LONGEST_LABEL = 60
_DRAW_NAMES: dict[Scope, tuple[str, str]] = {
    "new": ("first partner", "later partners"),
    "internal": ("first end", "second end"),
    "all": ("first choice", "later choices"),
}


class FittedFactor(NamedTuple):
    factor: TermFactor
    shapes: list[Parameter]
    exponent: Parameter | None
    """None outside a product, and where a shape is fitted in its place."""


def terms_of(part: RoleFit) -> list[tuple[Term, Numbers]]:
    """The terms that have any weight, the heaviest first."""
    found: list[tuple[Term, dict[str, Parameter]]] = [
        (term, {}) for term in parse_law(part.model).terms
    ]
    for each in part.parameters:
        numbers = found[each.position][1]
        numbers[f"{each.name} {len(numbers)}" if each.name in numbers else each.name] = each
    used = [each for each in found if each[1]["weight"].estimate]
    return sorted(used, key=lambda each: -each[1]["weight"].estimate)


def factors_of(term: Term, numbers: Numbers) -> Iterator[FittedFactor]:
    """Those that have anything to read in the draws that the term makes."""
    weight, *rest = numbers.values()
    return (f for f in _with_numbers(term, rest) if not is_idle(f.factor, weight.role, term.draw))


def _with_numbers(term: Term, rest: list[Parameter]) -> Iterator[FittedFactor]:
    """It uses up ``rest``, which are the term's numbers after its weight."""
    for factor in term.factors:
        shapes = [rest.pop(0) for _ in factor.rule.shapes]
        has_exponent = rest and rest[0].name.partition("(")[0] == factor.label().partition("(")[0]
        yield FittedFactor(factor, shapes, rest.pop(0) if has_exponent else None)


def is_idle(factor: TermFactor, role: Scope, draw: Draw | None) -> bool:
    """Whether it reads a node or a link that cannot be there yet."""
    if factor.name == "reciprocity" and role == "new":
        return True
    reads = factor.rule.reads
    return draw == "first" and (reads in DRAWN or (reads in GROUPS and role == "internal"))


def is_long(part: RoleFit) -> bool:
    """Whether it has too many terms to be told one by one."""
    used = sum(each.name == "weight" and abs(each.estimate) > 0 for each in part.parameters)
    return used > _MOST_TOLD_SINGLY


def draws_of(part: RoleFit, directed: bool) -> dict[Draw | None, str]:
    """What each of its mixtures picks. The name is empty where one mixture makes every draw."""
    if not any(each.draw for each in part.parameters):
        return {None: ""}
    first, later = _DRAW_NAMES[part.role]
    if part.role == "internal" and directed:
        first, later = map(singular, part.sides or ("source", "target"))
    return {"first": first, "later": later}


def written_terms(part: RoleFit) -> set[int]:
    """The places of the terms that fit no number but a weight, and are short enough to spell."""
    fitted = {each.position for each in part.parameters if each.name != "weight" and not each.fixed}
    return {at for at, text in enumerate(part.terms) if len(text) <= _LONGEST_LABEL} - fitted


def open_terms(part: RoleFit) -> list[tuple[Term, Parameter, list[FittedFactor]]]:
    """Each term as it was asked for, with its fitted numbers left out; its weight; its factors."""
    found = []
    for position, term in enumerate(parse_law(part.model).terms):
        weight, *rest = (each for each in part.parameters if each.position == position)
        factors = [each._replace(factor=_opened(each)) for each in _with_numbers(term, rest)]
        asked = replace(term, factors=tuple(each.factor for each in factors))
        found.append((asked, weight, factors))
    return found


def _opened(fitted: FittedFactor) -> TermFactor:
    factor, shapes, exponent = fitted
    written = (v if each.fixed else None for v, each in zip(factor.shapes, shapes, strict=True))
    is_open = exponent is not None and not exponent.fixed
    return replace(factor, shapes=tuple(written), exponent=None if is_open else factor.exponent)


def labels_of(part: RoleFit) -> list[str]:
    """A short name for each term, which no other term of its mixture has."""
    weights = [each for each in part.parameters if each.name == "weight"]
    if all(each.label for each in weights):
        return [each.label for each in weights]
    try:
        names = [_label(term) for term, _, _ in open_terms(part)]
    except (InputError, IndexError, ValueError):
        # A saved law opens even where one of its terms has not been added.
        written = written_terms(part)
        names = [part.terms[p.position] if p.position in written else p.term for p in weights]
    mixtures = groupby(zip(weights, names, strict=True), key=lambda each: each[0].draw)
    return [label for _, each in mixtures for label in numbered([name for _, name in each])]


def _label(term: Term) -> str:
    """As a formula asks for it or, if that is long, by its factors' names alone."""
    # The levels of an attribute, and the knots of a curve, were asked for as one factor.
    factors = (
        replace(each, level=None, shapes=() if each.name == "above" else each.shapes)
        if each.exponent is None
        else each
        for each in term.factors
    )
    text = replace(term, factors=tuple(dict.fromkeys(factors))).text(3)
    if len(text) <= _LONGEST_LABEL or not term.is_product:
        return text
    bare = (replace(each, shapes=(), level=None).label() for each in term.factors)
    return f"product({shorten(', '.join(dict.fromkeys(bare)), _LONGEST_LABEL, placeholder=' …')})"


def names_of(part: RoleFit) -> list[str]:
    """``labels_of``, for a sentence or a title, where nothing else tells the draws apart."""
    labels = labels_of(part)
    draws = (each.draw for each in part.parameters if each.name == "weight")
    return [
        f"{label} ({draw} draw)" if labels.count(label) > 1 else label
        for label, draw in zip(labels, draws, strict=True)
    ]


def shapes_of(part: RoleFit) -> list[tuple[Parameter, str, bool]]:
    """Each shape and exponent, a name that no other of its term has, and if it is a scale.

    A scale, such as a memory, is above zero, and is best read on a logarithmic axis.
    """
    scales = {shape.name for rule in RULES.values() for shape in rule.shapes if shape.logarithmic}
    found = []
    for _, numbers in groupby(part.parameters, key=lambda each: each.position):
        shapes = [each for each in numbers if each.name != "weight"]
        names = numbered([each.name for each in shapes])
        for each, name in zip(shapes, names, strict=True):
            found.append((each, name, each.name.rpartition(".")[2] in scales))
    return found
