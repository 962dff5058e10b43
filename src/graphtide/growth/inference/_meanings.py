"""What one fitted term picks, in words. A number that the history does not settle is not quoted."""

import math

from graphtide.growth.inference._readings import FittedFactor, Numbers, factors_of
from graphtide.growth.inference.records import Parameter
from graphtide.growth.model import RULES, Term, TermFactor
from graphtide.growth.model.law import ENDS
from graphtide.growth.model.rule import ATTRIBUTES, CLOCKS, DRAWN, Reads
from graphtide.results.text import listed, number

_SUBJECTS: dict[Reads, str] = {
    "degree": "its partners",
    "in_degree": "the links to it",
    "out_degree": "the links that it has sent",
    "triangles": "its triangles",
    "first_link": "its youth",
    "last_link": "how lately it made a new link",
    "activity": "the new links that it has made",
    "fitness": "how fast it has gained links",
    "rank": "how early it joined",
}
_REACHES = {
    "copying": "among the partners of those already picked",
    "walk": "among those that a short random walk can reach",
    "triangle_closure": "among those that would close a triangle",
}


def meaning(term: Term, numbers: Numbers) -> str:
    """Completes "picks ...", for a reader who is no specialist."""
    if not (fitted := list(factors_of(term, numbers))):
        return blind(term)
    if not term.is_product:
        factor, shapes, _ = fitted[0]
        doubt = _doubt(factor, shapes)
        return f"a node by {doubt}" if doubt else _filled(factor.rule.meaning, factor)
    if {factor.name for factor in term.factors} == {"degree", "above"}:
        return RULES["attachment"].meaning
    tests = max(len(term.attribute_effects), 1)
    # A weighted walk confines the product to the nodes that it reaches, whatever its exponent.
    walks = [each.factor.name for each in fitted if not each.factor.rule.counts_paths]
    reach = listed(dict.fromkeys(map(_reach, walks))) if walks else ""
    node = f"a node {reach}," if reach else "a node"
    telling = (
        each
        for each in fitted
        if not each.factor.is_about_blanks and (each.factor.exponent or not _is_written(each))
    )
    pulls = list(dict.fromkeys(_pull(each, tests) for each in telling))
    if len(pulls) > 1:
        has_commas = any(", " in each for each in pulls)
        several = "; ".join(pulls) if has_commas else listed(pulls)
        return f"{node} by several pulls that multiply: {several}"
    if pulls:
        return f"{node} by {pulls[0]}"
    if any(each.factor.is_about_blanks for each in fitted):
        return f"{node} by whether its attributes are on record"
    return f"any node {reach}".rstrip()


def blind(term: Term) -> str:
    """``meaning``, where the term has nothing to read."""
    return f"any node, as {term.text(3)} has nothing to go on there"


def _is_written(fitted: FittedFactor) -> bool:
    return fitted.exponent is None or fitted.exponent.fixed


def _reach(walk: str) -> str:
    return _REACHES.get(walk, f"among those that {walk} can reach")


def _pull(fitted: FittedFactor, tests: int) -> str:
    """One factor of a product, as one of so many ``tests`` of attributes."""
    factor, shapes, exponent = fitted
    trait = _filled(factor.rule.trait, factor) or factor.label(3)
    if factor.side is not None:
        trait = f"{trait} as a {ENDS[factor.side]}"
    if doubt := _doubt(factor, shapes):
        return doubt
    is_plain = factor.column is None and factor.name not in ("reciprocity", "assortativity")
    if exponent is None or (exponent.fixed and exponent.estimate == 1 and is_plain):
        return trait
    if factor.level and (exponent.unsettled == "few_links" or not exponent.is_clear(tests)):
        # The categories that show nothing are told as one.
        return f"its {factor.column} (in ways that the history does not settle)"
    if not exponent.is_clear(tests if factor.column else 1):
        return f"{trait} (no clear effect)"
    if exponent.unsettled:
        return _unquoted(trait, exponent.estimate)
    return _sized(factor, trait, exponent)


def _sized(factor: TermFactor, trait: str, exponent: Parameter) -> str:
    log_base = math.log(2) if factor.name == "reciprocity" else 1.0
    is_ratio = factor.rule.reads in ATTRIBUTES and factor.name != "attr"
    is_ratio |= factor.name == "reciprocity"
    estimate, *ends = (
        number(math.exp(min(each * log_base, 700))) if is_ratio else number(each, 2)
        for each in (exponent.estimate, exponent.low, exponent.high)
        if each is not None
    )
    is_tested = factor.column or factor.rule.reads in DRAWN
    likely = f" (likely {' to '.join(ends)})" if ends and is_tested else ""
    if is_ratio:
        return f"{estimate} times{likely} for {trait}"
    if factor.name == "above" and exponent.estimate < 0:
        return f"a brake on hubs ({trait}, to the power {estimate})"
    if factor.name == "assortativity":
        return (
            f"a power of its partners that changes by {estimate}{likely} for each doubling of "
            "those of a node already picked, so that hubs lean more to "
            f"{'hubs' if exponent.estimate > 0 else 'leaves'}"
        )
    return f"{trait} to the power {estimate}{likely}"


def _doubt(factor: TermFactor, shapes: list[Parameter]) -> str:
    """The factor without its shapes, if one is unsettled. Otherwise empty."""
    if not (unsettled := [shape for shape in shapes if shape.unsettled]):
        return ""
    shape, subject = unsettled[0], _SUBJECTS.get(factor.rule.reads, factor.name)
    if factor.rule.reads == "activity":
        # With an endless memory it is a count of links, and still a pull.
        return f"{subject} (the history does not settle how fast they fade)"
    if factor.rule.reads in CLOCKS:
        # An endless memory is no pull at all.
        is_clear = shape.unsettled in ("no_lower_bound", "few_links")
        return _unquoted(subject, 1.0) if is_clear else f"{subject} (no clear effect)"
    if factor.name == "fitness":
        # With no variance all nodes are alike.
        is_clear = shape.unsettled == "no_upper_bound"
        return _unquoted(subject, 1.0) if is_clear else f"{subject} (no clear effect)"
    if factor.name in ("power", "rank"):
        is_clear = shape.is_clear()
        return _unquoted(subject, shape.estimate) if is_clear else f"{subject} (no clear effect)"
    return f"{subject} (by a curve that the history does not settle)"


def _unquoted(subject: str, sign: float) -> str:
    effect = "an advantage" if sign > 0 else "a handicap"
    return f"{subject} ({effect} whose size the history does not settle)"


def _filled(phrase: str, factor: TermFactor) -> str:
    shapes = zip(factor.rule.shapes, factor.shapes, strict=True)
    words = {shape.name: number(value) for shape, value in shapes}
    return phrase.format(**words | {"column": factor.column, "level": factor.level})
