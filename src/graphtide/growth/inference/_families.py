"""A law of many terms as a few families, each of terms that pick much the same nodes."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from graphtide.growth.inference._readings import Numbers, factors_of, is_idle, terms_of
from graphtide.growth.inference.records import RoleFit
from graphtide.growth.model import Term, TermFactor
from graphtide.growth.model.law import Draw
from graphtide.growth.model.rule import CLOCKS, COUNTS
from graphtide.growth.model.terms import BUILT_IN

_FLAT = {"power": 0.0, "pfp": -0.35}
"""The shapes below which the pull falls with degree: for pfp, from about 25 partners on."""
_SELDOM = -3
"""An exponent that leaves an eighth of the pull."""
_DEGREES = ("degree", "in_degree", "out_degree")
_RETURNS = ("reciprocity", "unanswered")


class Family(NamedTuple):
    title: str
    picks: str
    """Completes "picks ...". Empty for a term that is in no family, and speaks for itself."""


class Share(NamedTuple):
    family: Family
    weight: float
    terms: list[tuple[Term, Numbers]]
    memories: list[float]
    """The settled taus of its terms, in links."""


CHANCE = Family("blind chance", "any node")
ATTRIBUTES = Family("attributes", "a node by its attributes")
_RETURNING = Family("returning links", "a node that has linked to the source")
ONE_WAY = Family("not returning links", "any node, but seldom one that has linked to the source")
CLOSING_ONE_WAY = Family(
    "closing triangles one way",
    "a friend of a friend, but seldom one that has linked to the source",
)
_OWING = Family("links not yet returned", "a node with links that it has not returned")
_COPYING = Family("closing triangles", "a partner of one already picked, which closes a triangle")
_CLOSING = Family("closing triangles", "a friend of a friend, which closes a triangle")
_CYCLES = Family("closing four-cycles", "a node that closes a four-cycle")
_NEARBY = Family("friends of friends", "a friend of a friend of one already picked")
_UNLIKE = Family("hubs prefer leaves", "a node by its partners, with hubs leaning more to leaves")
_ALIKE = Family("hubs prefer hubs", "a node by its partners, with hubs leaning more to hubs")
_TRIANGLES = Family("being in triangles", "a node that is in many triangles")
_FITNESS = ("fitness", "has gained links quickly for its age")
_BY_TIME = {
    ("activity", True): ("recent activity", "made a new link lately"),
    ("activity", False): ("idleness", "has long made no new link"),
    ("youth", True): ("youth", "joined lately"),
    ("youth", False): ("seniority", "joined early"),
}
_BY_DEGREE = {
    True: ("many partners", "has many partners"),
    False: ("few partners", "has few partners"),
}


def shares_of(part: RoleFit, draw: Draw | None, directed: bool) -> list[Share]:
    """The families of one mixture, the heaviest first."""
    members, weights = defaultdict(list), defaultdict[Family, float](float)
    for term, numbers in terms_of(part):
        if term.draw == draw:
            for family, share in families_of(_settled(term, numbers), part, directed).items():
                members[family].append((term, numbers))
                weights[family] += share * numbers["weight"].estimate
    shares = (
        Share(each, weights[each], terms, _memories(terms)) for each, terms in members.items()
    )
    return sorted(shares, key=lambda share: -share.weight)


def families_of(term: Term, part: RoleFit, directed: bool) -> dict[Family, float]:
    """Each with its share of the term's choices. On a first draw, a walk has nowhere to start."""
    later = family_of(term, part, directed)
    first = family_of(replace(term, draw=term.draw or "first"), part, directed)
    shares = {first: part.first_draws, later: 1 - part.first_draws}
    return {later: 1.0} if first == later else {key: each for key, each in shares.items() if each}


def family_of(term: Term, part: RoleFit, directed: bool) -> Family:
    """By its most telling factor. The term has every number written."""
    if term.attribute_effects:
        return ATTRIBUTES
    factors = [
        factor
        for factor in term.factors
        if not is_idle(factor, part.role, term.draw)
        and (factor.exponent or not factor.rule.counts_paths)
        and factor.name != "random"
        and not factor.is_about_blanks
    ]
    if len(factors) > 1 and sum(factor.name == "above" for factor in factors) == 1:
        # One bend, such as a brake on the largest hubs, leaves the rest of the term as it is.
        factors = [factor for factor in factors if factor.name != "above"]
    pulls = {factor.name: slope(factor) for factor in factors}
    walks = {factor.name for factor in factors if factor.rule.reads == "neighbours"}
    if pulls.get("reciprocity", 0) < _SELDOM and pulls.keys() <= {"reciprocity", "walk"}:
        return CLOSING_ONE_WAY if "walk" in pulls else ONE_WAY
    is_shunning = any(pulls.get(name, 0) < 0 for name in (*walks, *_RETURNS, "triangles"))
    if pulls.keys() - BUILT_IN or is_shunning:
        return Family(term.text(3), "")
    if walks:
        return _of_walks(walks, part, directed)
    if "assortativity" in pulls:
        return _ALIKE if pulls["assortativity"] > 0 else _UNLIKE
    if "unanswered" in pulls or "triangles" in pulls:
        return _OWING if "unanswered" in pulls else _TRIANGLES
    return _of_nodes(term, factors)


def slope(factor: TermFactor) -> float:
    """Above zero where the pull rises with what the factor counts, or with how lately it was."""
    exponent = factor.exponent or 0.0
    if factor.name in _FLAT:
        return exponent * ((factor.shapes[0] or 0) - _FLAT[factor.name])
    if factor.name == "rank":
        return -exponent * (factor.shapes[0] or 0)
    return -exponent if factor.name in ("singleton", "doubleton") else exponent


def favours_the_linked(term: Term, lasting: float) -> bool:
    """Activity counts if its links take at least ``lasting`` further ones to fade."""
    return any(
        slope(factor) > 0
        for factor in term.factors
        if factor.rule.reads in COUNTS
        or (factor.rule.reads == "activity" and (factor.shapes[0] or 0) >= lasting)
    )


def _of_walks(names: set[str], part: RoleFit, directed: bool) -> Family:
    if "reciprocity" in names:
        return _RETURNING
    if part.sides:
        return _CYCLES
    if "triangle_closure" in names:
        return _CLOSING if part.role == "internal" else _COPYING
    if "copying" not in names:
        return _CLOSING if part.role == "internal" else _NEARBY
    if part.role != "internal":
        return _COPYING
    # The only neighbours that a node can still link to are those that it has not answered.
    return _RETURNING if directed else CHANCE


def _of_nodes(term: Term, factors: list[TermFactor]) -> Family:
    """By when a node joined or was active, and by its degree."""
    timed = [each for each in factors if each.rule.reads in (*CLOCKS, "rank")]
    counted = [each for each in factors if each.rule.reads in _DEGREES]
    times = {
        ("youth" if each.name in ("age", "rank") else "activity", slope(each) > 0)
        for each in timed
        if slope(each)
    }
    degrees = {slope(each) > 0 for each in counted if slope(each)}
    fit = [each for each in factors if each.name == "fitness" and slope(each) > 0]
    if len(timed) + len(counted) + len(fit) < len(factors):
        return Family(term.text(3), "")
    words = [_FITNESS] * bool(fit) + [_BY_TIME[each] for each in sorted(times)]
    if len(degrees) > 1:
        words.append(("degree", "has the right count of partners"))
    else:
        words += [_BY_DEGREE[each] for each in degrees]
    if not words:
        return CHANCE
    titles, traits = zip(*words, strict=True)
    return Family(" with ".join(titles), f"a node that {' and '.join(traits)}")


def _settled(term: Term, numbers: Numbers) -> Term:
    """With an exponent of zero on each factor that has no clear effect."""
    factors = []
    for factor, shapes, exponent in factors_of(term, numbers):
        is_clear = exponent is None or exponent.is_clear() or factor.column is not None
        if factor.name in ("age", "recent"):
            is_clear &= shapes[0].unsettled not in ("no_upper_bound", "no_bounds")
        elif factor.name == "fitness":
            is_clear &= shapes[0].unsettled not in ("no_lower_bound", "no_bounds")
        elif factor.name in ("power", "rank"):
            is_clear &= shapes[0].is_clear()
        factors.append(factor if is_clear else replace(factor, exponent=0.0))
    return replace(term, factors=tuple(factors))


def _memories(terms: list[tuple[Term, Numbers]]) -> list[float]:
    fitted = (each for term, numbers in terms for each in factors_of(term, numbers))
    taus = [shapes[0] for factor, shapes, _ in fitted if factor.rule.reads in CLOCKS]
    return sorted({tau.estimate for tau in taus if not tau.unsettled})
