"""A fitted law taken apart for a reader: its draws, its terms, and each factor's numbers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from graphtide.growth.inference.records import Parameter, RoleFit, Scope
from graphtide.growth.model import Term, TermFactor, parse_law
from graphtide.growth.model.law import Draw
from graphtide.growth.model.rule import DRAWN, GROUPS
from graphtide.network.modes import singular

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
    for factor in term.factors:
        shapes = [rest.pop(0) for _ in factor.rule.shapes]
        has_exponent = rest and rest[0].name.partition("(")[0] == factor.label().partition("(")[0]
        exponent = rest.pop(0) if has_exponent else None
        if not is_idle(factor, weight.role, term.draw):
            yield FittedFactor(factor, shapes, exponent)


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


def labels_of(part: RoleFit) -> list[str]:
    """A short name for each term, which no other term of its mixture has."""
    written = written_terms(part)
    labels = []
    for draw in draws_of(part, False):
        weights = (p for p in part.parameters if p.name == "weight" and p.draw == draw)
        labels += numbered(
            [part.terms[p.position] if p.position in written else p.term for p in weights]
        )
    return labels


def names_of(part: RoleFit) -> list[str]:
    """``labels_of``, for a sentence or a title, where nothing else tells the draws apart."""
    labels = labels_of(part)
    draws = (each.draw for each in part.parameters if each.name == "weight")
    return [
        f"{label} ({draw} draw)" if labels.count(label) > 1 else label
        for label, draw in zip(labels, draws, strict=True)
    ]


def numbered(names: Sequence[str]) -> list[str]:
    """With #1, #2 and so on after those that are alike."""
    return [
        name if names.count(name) == 1 else f"{name} #{names[: place + 1].count(name)}"
        for place, name in enumerate(names)
    ]
