"""An event model's findings in sentences."""

import math
import re
from collections.abc import Sequence

from graphtide.events.inference.records import EventRole
from graphtide.events.model.effect import Role
from graphtide.events.model.effects import RULES
from graphtide.events.model.formula import Term, parse_fitted
from graphtide.events.model.parameter import EventParameter
from graphtide.results.text import counted, listed, number

TITLES: dict[Role, str] = {
    "source": "Who acts",
    "target": "Whom a source picks",
    "pair": "Which pair acts",
}
_OUTCOMES: dict[Role, str] = {"source": "i", "target": "j", "pair": "an event from i to j"}
_CALENDAR = ("hours", "weekend")
_WITHOUT_DIRECTION = {
    "from i to j": "between i and j",
    r"event (from|to) (?=[ij]\b)": "event of ",
    r"(?:source|target)(s?) (?:of|for) (?=[ij]\b)": r"partner\1 of ",
    "(?<=[ikl])[→←]": "-",
}


def headline(role: EventRole) -> str:
    gain = (role.log_likelihood - role.blind_log_likelihood) / role.choices
    size = "no likelier" if _ratio(gain) == "1" else _times(gain)
    return (
        f"{TITLES[role.role]}: the model finds a typical real choice {size} than blind chance "
        f"does, over {counted(role.choices, 'choice')}."
    )


def findings(role: EventRole, parameters: Sequence[EventParameter], directed: bool) -> list[str]:
    """The clear effects, the clearest first."""
    numbers = role.plain if role.effects_tried else parameters
    terms = {p: parse_fitted(p.effect)["target"][0] for p in numbers if p.name == "weight"}
    clear = [each for each in terms if each.is_clear(len(terms))]
    clear.sort(key=lambda each: (each.robust_error or 0) / abs(each.estimate))
    products = [term for term in terms.values() if term.name == "product"]
    found = []
    for said in filter(None, (_finding(each, terms[each], products) for each in clear)):
        for one_way, both_ways in () if directed else _WITHOUT_DIRECTION.items():
            said = re.sub(one_way, both_ways, said)
        found.append(f"{said[0].upper()}{said[1:]}.")
    return found


def _finding(weight: EventParameter, term: Term, products: Sequence[Term]) -> str:
    if term.name == "product":
        return _of_product(weight, term)
    others = [f for each in products if term in each.factors for f in each.factors if f != term]
    # A factor of a product has no one size, unless the other factor is on or off.
    if any(each.name not in _CALENDAR for each in others) or not (said := _of_one(weight, term)):
        return ""
    return f"outside {_periods(others)}, {said}" if others else said


def _of_product(weight: EventParameter, term: Term) -> str:
    times = [each for each in term.factors if each.name in _CALENDAR]
    others = [each for each in term.factors if each.name not in _CALENDAR]
    if len(times) == len(others) == 1 and (said := _of_one(weight, others[0], "a further ")):
        return f"during {_periods(times)}, {said}"
    if len(term.factors) != 2 or term.factors[0] == term.factors[1]:
        return ""
    one, other = (each.effect for each in term.factors)
    return f"the weight of {one} {'rises' if weight.estimate > 0 else 'falls'} with {other}"


def _periods(times: Sequence[Term]) -> str:
    return listed(dict.fromkeys(_meaning(each, "") for each in times))


def _meaning(term: Term, node: str) -> str:
    """A saved model may hold a user's effect, which this process lacks."""
    text = RULES[term.name].meaning if term.name in RULES else f"each unit of {term.name}"
    return text.replace("{node}", node).replace("{argument}", "".join(term.arguments))


def _of_one(weight: EventParameter, term: Term, further: str = "") -> str:
    is_log = term.name == "log"
    inner = term.factors[0] if is_log else term
    if inner.factors or inner.name == "newcomer":
        return ""
    cause, step = _meaning(inner, _node(weight.role, inner)), 1.0
    if inner.name in RULES and RULES[inner.name].remembers:
        cause, step = _with_memory(cause, inner, is_log=is_log)
    elif is_log:
        return ""
    if not step:
        return ""
    near, far = sorted((weight.low or 0, weight.high or 0), key=abs)
    return (
        f"{cause} makes {_OUTCOMES[weight.role]} {further}{_times(step * weight.estimate)} "
        f"({_ratio(step * near)} to {_ratio(step * far)})"
    )


def _node(role: Role, term: Term) -> str:
    if term.end is not None:
        return "i" if term.end == "source" else "j"
    if role == "pair":
        return {"activity": "i", "attr": "either end"}.get(term.name, "j")
    return "i" if role == "source" else "j"


def _with_memory(thing: str, term: Term, *, is_log: bool) -> tuple[str, float]:
    """What raises the effect, and by how much. That is 0 where it has no one size."""
    form, _, length = "".join("".join(term.arguments).lower().split()).rpartition("=")
    if not length and term.name in ("inertia", "reciprocity"):
        return f"any earlier {thing}", math.log(2) if is_log else 1.0
    if not length:
        thing = re.sub("event to|new source for", "source of", thing)
        thing = thing.replace("event from", "target of")
        noun, _, rest = thing.partition(" ")
        doubling = f"doubling the {noun}s {rest}"
        return (doubling, math.log(2)) if is_log else (f"each {thing}", 1.0)
    if form == "last":
        return f"halving the time since the last {thing}", 0.0 if is_log else math.log(2)
    first = math.log1p(math.log(2)) if is_log else math.log(2)
    if length == "inf":
        return f"a first {thing}", first
    if form == "window":
        return f"a first {thing} within the last {length}", first
    return f"a fresh {thing}, whose count halves in {length},", first


def _ratio(log_ratio: float) -> str:
    return number(math.exp(min(abs(log_ratio), 700)))


def _times(log_ratio: float) -> str:
    return f"{_ratio(log_ratio)} times {'likelier' if log_ratio > 0 else 'less likely'}"
