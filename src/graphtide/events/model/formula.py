"""Formulas such as ``target: inertia + reciprocity(1d); source: activity``."""

import json
import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, get_args

import numpy as np

from graphtide.core.checks import check_limit
from graphtide.core.errors import InputError, phrase
from graphtide.events.model.effect import Candidates, Effect, Role, Setting, Values
from graphtide.events.model.effects import RULES
from graphtide.events.model.statistics import End
from graphtide.results.text import listed

FITTED = "fit"
"""In place of a half-life."""
MAX_LETTERS, MAX_EFFECTS, MAX_DEPTH = 20_000, 200, 8
_COMBINED = ("product", "log")
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_TERM = re.compile(
    rf"(?:({_NUMBER})\s*\*\s*)?(?:(source|target)\.)?([A-Za-z_]\w*)\s*(?:\((.*)\))?", re.DOTALL
)
_PIECE = re.compile(rf"{_QUOTED}|(?<![\w.]){_NUMBER}|.", re.DOTALL)


@dataclass(frozen=True)
class Term:
    name: str
    arguments: tuple[str, ...] = ()
    factors: tuple["Term", ...] = ()
    """Of ``product`` and ``log``."""
    end: End | None = None
    weight: float | None = None
    """None if it is to be fitted."""

    @property
    def effect(self) -> str:
        """As a formula spells it, without its weight."""
        inside = [each.effect for each in self.factors] + list(map(_spelled, self.arguments))
        return f"{self.end}." * bool(self.end) + self.name + f"({', '.join(inside)})" * bool(inside)

    def __str__(self) -> str:
        return self.effect if self.weight is None else f"{self.weight:.10g}*{self.effect}"


Formula = Mapping[Role, Sequence[Term]]


def spell(formula: Formula) -> str:
    return "; ".join(
        f"{role}: {' + '.join(map(str, terms)) or 'random'}" for role, terms in formula.items()
    )


def parse(text: str, known: Collection[str] = RULES) -> dict[Role, list[Term]]:
    """The roles that choose among nodes. A part that names no role is the target's."""
    parts = _parts(text, "target")
    parts.pop("end", None)
    return {role: [_term(each, 0, known) for each in parts[role]] for role in parts}


def parse_fitted(text: str) -> dict[Role, list[Term]]:
    """A saved model can be shown without the effects that its user added."""
    return parse(text, set(re.findall(r"\w+", text)))


def parse_end(text: str, known: Collection[str], *, alone: bool = False) -> list[Term] | None:
    """The role ``end``, if it is there. If it is to be ``alone``, it needs no name."""
    parts = _parts(text, "end" if alone else "target")
    if alone and set(parts) != {"end"}:
        raise InputError("only the role end is fitted here", hint="Fit the others by events fit.")
    return [_term(each, 0, known) for each in parts["end"]] if "end" in parts else None


def _parts(text: str, unnamed: Role) -> dict[Role, list[str]]:
    """Each role's effects, as text. ``random`` stands for no effect at all."""
    check_limit(len(text), MAX_LETTERS, "the model has {} characters", "Give a shorter one.")
    parts: dict[Any, list[str]] = {}
    for part in filter(None, _split(text, ";")):
        named = re.match(r"(\w+)\s*:", part)
        role = named[1].lower() if named else unnamed
        if role not in (roles := get_args(Role)):
            raise InputError(f"there is no role {role!r}", hint=f"The roles are {listed(roles)}.")
        if role in parts:
            raise InputError(f"the role {role} is given twice", hint="Join its effects with +.")
        texts = list(_split(part[named.end() if named else 0 :], "+"))
        check_limit(len(texts), MAX_EFFECTS, "the model has {} effects", "Give fewer.")
        parts[role] = [each for each in texts if each.lower() != "random"]
    if not parts:
        raise InputError("the model is empty", hint="Write one like inertia + reciprocity(1d).")
    return parts


def _split(text: str, mark: str) -> Iterator[str]:
    """At marks outside brackets and quotes."""
    depth = start = 0
    for piece in _PIECE.finditer(text):
        depth += {"(": 1, ")": -1}.get(piece[0], 0)
        if depth == 0 and piece[0].startswith(mark) and text[start : piece.start()].strip():
            yield text[start : piece.start()].strip()
            start = piece.start() + 1
    if depth:
        raise InputError(f"the brackets in {text.strip()!r} do not match", hint="Close each one.")
    yield text[start:].strip()


def _term(text: str, depth: int, known: Collection[str] = RULES) -> Term:
    check_limit(depth, MAX_DEPTH, "the model's brackets are {} deep", "Nest fewer.")
    found = _TERM.fullmatch(text)
    if found is None or (depth and found[1]) or not math.isfinite(float(found[1] or 0)):
        hint = "Join effects with +, and multiply them with product(a, b)."
        raise InputError(f"{text!r} is not an effect", hint=hint)
    weight, end, name, inside = found.groups()
    name, parts = name.lower(), list(_split(inside, ",")) if inside else []
    if name not in (*known, *_COMBINED):
        close = get_close_matches(name, known, 1)
        hint = f"Did you mean {close[0]}?" if close else f"The effects are {listed(known)}."
        raise InputError(f"there is no effect {name!r}", hint=hint)
    term = Term(name, end=end, weight=None if weight is None else float(weight))  # type: ignore[arg-type]
    if name not in _COMBINED:
        return replace(term, arguments=tuple(map(_unquoted, parts)))
    if not parts or (name == "log" and len(parts) > 1):
        hint = "Write it like log(popularity) or product(inertia, weekend)."
        raise InputError(f"{text!r} has the wrong count of effects in it", hint=hint)
    return replace(term, factors=tuple(_term(each, depth + 1, known) for each in parts))


def _unquoted(text: str) -> str:
    try:
        return json.loads(text) if re.fullmatch(_QUOTED, text) else text
    except ValueError:
        raise InputError(f"{text} has a faulty escape", hint="Double the backslash.") from None


def _spelled(argument: str) -> str:
    return json.dumps(argument, ensure_ascii=False) if re.search('[(),;"]', argument) else argument


def effect_of(
    term: Term, setting: Setting, shared: Callable[[Term, Effect], Effect] | None = None
) -> Effect:
    """``shared`` may replace each factor, so that one which recurs is worked out once."""
    if term.end is not None:
        if (term.end, setting.role) == ("target", "source"):
            raise InputError(f"{term.effect} has no target to read", hint="Leave out target.")
        if setting.role == "pair" and not setting.directed:
            raise InputError(f"a pair has no {term.end}", hint=phrase("Use {directed:True}."))
        setting = replace(setting, end=term.end)
    if term.factors:
        return _combined(term.name, [effect_of(each, setting, shared) for each in term.factors])
    rule = setting.own_rules.get(term.name) or RULES[term.name]
    if rule.needs_one_mode:
        setting.net.check_one_mode(term.name, "Try four_cycles, or leave it out.")
    is_one_way = rule.needs_direction or (rule.needs_sender and setting.role == "pair")
    if is_one_way and not setting.directed:
        raise InputError(f"{term.name} needs a direction", hint=phrase("Use {directed:True}."))
    if rule.of_pairs and setting.role == "source":
        hint = "Give it to the role target or pair."
        raise InputError(f"{term.name} needs a target, so it cannot say who acts", hint=hint)
    if rule.of_pairs and term.end is not None:
        raise InputError(f"{term.name} reads both ends", hint=f"Leave out {term.end}.")
    effect = rule.make(setting, term.arguments)
    return shared(replace(term, end=setting.end, weight=None), effect) if shared else effect


def combination(name: str, factors: Sequence[Values]) -> Values:
    """The values of ``product`` or ``log``, given those of its factors."""
    product = math.prod(factors[1:]) * factors[0]
    return np.sign(product) * np.log(1 + np.abs(product)) if name == "log" else product


def _combined(name: str, factors: Sequence[Effect]) -> Effect:
    def values(rows: Candidates) -> Values:
        return combination(name, [each.values(rows) for each in factors])

    return Effect(values, tuple(need for each in factors for need in each.needs))
