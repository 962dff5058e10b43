"""FETA3's object-model components as growth terms."""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from pydantic.alias_generators import to_pascal

from graphtide.core.errors import InputError
from graphtide.feta._job import Component, Interval
from graphtide.growth import Shape, add_term
from graphtide.growth.model import RULES, Law, Term, TermFactor, parse_law

DEGREES = {"IN": "in_degree", "OUT": "out_degree", "BOTH": "degree"}


class _Triangles(NamedTuple):
    undirected: str
    directed: str
    difference: str
    """From FETA3's own, where any job may meet it."""


_NEAR_RECENTS = (
    "It picks among the nodes that would close a triangle, and FETA3 among the latest targets and "
    "their neighbours."
)
_TRIANGLES = {
    "TriangleClosure": _Triangles("triangle_closure", "triangle_closure", ""),
    "TriangleClosure2": _Triangles(
        "closure",
        "transitivity",
        "It takes two steps from each partner already drawn, and FETA3 only from the last.",
    ),
    "TriangleClosureV2": _Triangles(
        "product(triangle_closure^0)", "product(triangle_closure^0)", _NEAR_RECENTS
    ),
    "TriangleClosureDegree": _Triangles(
        "product(triangle_closure^0, degree^1)",
        "product(triangle_closure^0, in_degree^1)",
        _NEAR_RECENTS,
    ),
    "TriangleClosureInverseDegree": _Triangles(
        "product(triangle_closure^0, shifted(1)^-1)",
        "product(triangle_closure^0, in_degree^-1)",
        _NEAR_RECENTS,
    ),
}
_KEYS = {
    "RandomAttachment": set(),
    "DegreeModelComponent": {"direction", "use_in_degree"},
    "DegreePower": {"direction", "use_in_degree", "power"},
    "PFP": {"use_in_degree", "delta"},
    "RankPreferentialAttachment": {"alpha"},
    "DegreeWithAgeing": {"use_in_degree", "ageing_exponent"},
} | {name: {"depth"} for name in _TRIANGLES}
_ONE_WAY_FORMULAS = {
    "power": lambda d, power: d**power,
    "pfp": lambda d, delta: (d + 1) ** (1 + delta * np.log10(d + 1)),
}


def _one_way(name: str, degree: Any, *shapes: float | None) -> TermFactor:
    """FETA3's own form for links in or out, such as ``in_degree_power``, as an added term."""
    term = f"{degree}_{name}"
    if term not in RULES:
        add_term(term, _ONE_WAY_FORMULAS[name], reads=degree, shapes=[Shape(name, -20, 20)])
    return TermFactor(term, shapes)


@cache
def _parsed(term: str) -> Term:
    return parse_law(term).terms[0].plain


def term_of(component: Component, directed: bool) -> Term | None:
    """The term without its weight, if there is one."""
    if triangles := _TRIANGLES.get(component.component_name):
        return _parsed(triangles.directed if directed else triangles.undirected)
    degree = DEGREES[component.way] if directed else "degree"
    factor = {
        "RandomAttachment": TermFactor("random"),
        "DegreeModelComponent": TermFactor(degree),
        "DegreePower": TermFactor("power", (component.power,)),
        "PFP": TermFactor("pfp", (component.delta,)),
        "RankPreferentialAttachment": TermFactor("rank", (component.alpha,)),
    }.get(component.component_name)
    if factor is not None and factor.name in _ONE_WAY_FORMULAS and degree != "degree":
        factor = _one_way(factor.name, degree, *factor.shapes)
    return None if factor is None else Term((factor,))


def law_of(interval: Interval, directed: bool, *, weighted: bool = True) -> Law | None:
    """The interval's mixture, if every component has a term. Repeats of a term are merged."""
    weights: dict[Term, float] = {}
    for component in interval.components:
        if (term := term_of(component, directed)) is None:
            return None
        weights[term] = weights.get(term, 0.0) + component.weight
    total = sum(weights.values())
    return Law(
        tuple(
            replace(term, weight=weight / total if weighted else None)
            for term, weight in weights.items()
        )
    )


def counts_both_ways(intervals: list[Interval]) -> bool:
    """FETA3's total degree has a pair linked both ways twice, and the term ``degree`` once."""
    return any(each.way == "BOTH" for interval in intervals for each in interval.components)


def checked(component: Component, place: str, directed: bool, grows: bool) -> list[str]:
    """Refuse a component that cannot be run, and say where its term differs from it."""
    name = component.component_name
    if name not in _KEYS:
        raise InputError(f"{place}: {name} has no term here", hint=f"Use {', '.join(_KEYS)}.")
    own = _KEYS[name] | {"component_name", "weight"}
    if strays := component.written(*sorted(component.model_fields_set - own)):
        raise InputError(
            f"{place} has the key {strays[0]!r}, which {name} does not take",
            hint=f"It takes {', '.join(map(to_pascal, sorted(own)))}.",
        )
    if component.written("use_in_degree") and component.way != (
        "IN" if component.use_in_degree else "OUT"
    ):
        raise InputError(f"{place}: Direction and UseInDegree disagree", hint="Keep Direction.")
    if name == "DegreeWithAgeing" and not grows:
        raise InputError(
            f"{place}: {name} can be grown here, but has no likelihood",
            hint="The nearest is graphtide fit, with the model 'product(degree, age)'.",
        )
    if directed and component.way != "BOTH" and component.power < 0:
        raise InputError(
            f"{place}: a negative Power gives a node of {DEGREES[component.way]} 0 endless weight",
            hint="Use the Direction BOTH, or a Power of 0 or more.",
        )
    notes = []
    if triangles := _TRIANGLES.get(name):
        term = triangles.directed if directed else triangles.undirected
        if triangles.difference:
            notes.append(f"{name} runs as {term}. {triangles.difference}")
        elif directed:
            notes.append(f"{name} runs as {term}, which counts triangles whatever their direction.")
    if component.written("depth"):
        notes.append("Depth is not used.")
    return notes
