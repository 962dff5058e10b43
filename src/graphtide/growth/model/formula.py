"""Model expressions, such as ``new: random + pfp; internal: 0.3*degree + closure``."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from graphtide.core.errors import InputError, phrase
from graphtide.growth.model.law import (
    DRAWS,
    ENDS,
    ROLE_FACTS,
    ROLES,
    TWO_MODE_ROLES,
    Law,
    Role,
    Sides,
    Term,
    TermFactor,
    all_roles,
    is_new,
    needs_two_modes,
    quoted,
)
from graphtide.growth.model.rule import ATTRIBUTES
from graphtide.growth.model.terms import RULES
from graphtide.network.modes import plural

MAX_LENGTH = 20_000
MAX_TERMS = 24
MAX_FACTORS = 100
MAX_GROUPS = 4
"""The attributes that one product compares. Each triples the sums that a draw needs."""
_LONGEST_SIDE = 60
_SUM_TOLERANCE = 2e-3
"""Lets weights that were rounded for print, such as three times 0.333, pass as summing to 1."""

_GRAMMAR = r"""
    model: law ";"? | role (";" role)* ";"?
    role: NAME [NAME | TEXT] ":" law
    law: mixture ["then"i mixture]
    mixture: [SIGN] term (SIGN [SIGN] term)*
    term: [NUMBER "*"] (factor | product)
    product: _PRODUCT factor ("," factor)* ")"
    factor: [END] NAME ["(" [_argument ("," _argument)*] ")"] [exponent]
    exponent: "^" (number | "(" number ")")
    _argument: number | NAME | TEXT
    _PRODUCT.2: /product\s*\(/i
    END.2: /(source|target)\./i
    TEXT: /"([^"\\]|\\.)*"|'[^']*'/
    number: [SIGN] NUMBER
    SIGN: "+" | "-" | "−"
    NAME: /[^\W\d]\w*/
    NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
    %ignore /\s+/
"""


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="model", parser="lalr", maybe_placeholders=False)


def parse_model(text: str, *, signed: bool = False, sides: Sides | None = None) -> dict[Role, Law]:
    """The law of each role that ``text`` names, for a network of these ``sides`` or of one mode.

    A bare expression serves every role, and ``new:`` the newcomers of any side not named.
    """
    parts, roles = _parts(text), all_roles(sides is not None)
    if parts[0].data == "law":
        return dict.fromkeys(roles, _law(parts[0], signed))
    laws: dict[Role, Law] = {}
    for part in parts:
        *words, law = part.children
        if (role := _role(words, sides)) in laws:
            raise InputError(
                f"the model names the role {' '.join(words).lower()!r} twice",
                hint="Give each role at most once.",
            )
        laws[role] = _law(law, signed)
    if sides and (shared := laws.pop("new", None)):
        return dict.fromkeys(filter(is_new, roles), shared) | laws
    return laws


def sides_named(text: str) -> tuple[str, ...]:
    """The sides whose newcomers ``text`` gives a law, as it spells them and in its order."""
    roles = (part.children for part in _parts(text) if part.data == "role")
    return tuple(dict.fromkeys(_word(each[1]) for each in roles if len(each) == 3))


def model_of(laws: Mapping[Role, str], sides: Sides | None = None) -> str:
    """One expression for the law of each role. It is bare where the roles agree."""
    if len(set(laws.values())) == 1:
        return next(iter(laws.values()))
    return "; ".join(f"{_heading(role, sides)}: {text}" for role, text in laws.items())


def _heading(role: Role, sides: Sides | None) -> str:
    if (side := ROLE_FACTS[role].side) is None or sides is None:
        return role
    is_usable = all(name.lower() not in ENDS and len(name) <= _LONGEST_SIDE for name in sides)
    return f"new {quoted(sides[side])}" if is_usable else role


def _role(words: list[Token], sides: Sides | None) -> Role:
    kind = words[0].lower()
    if kind not in ROLES or (words[1:] and kind != "new"):
        raise InputError(
            f"the model names the role {' '.join(words).lower()!r}",
            hint="The roles are 'new' and 'internal' and, with two modes, 'new' and a side's name.",
        )
    if not words[1:]:
        return kind
    name = _word(words[1])
    if sides is None:
        raise needs_two_modes(f"the model has a law for the newcomers of the side {name!r}")
    lowered = [side.lower() for side in sides]
    for spelt, names in (
        (name.lower(), ENDS),
        (name, sides),
        (name.lower(), lowered),
        (name.lower(), list(map(plural, lowered))),
    ):
        if spelt in names:
            return TWO_MODE_ROLES[names.index(spelt)]
    headings = " or ".join(repr(_heading(role, sides)) for role in TWO_MODE_ROLES[:2])
    raise InputError(f"the network has no side named {name!r}", hint=f"Write {headings}.")


def _parts(text: str) -> list[Any]:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the model is over {MAX_LENGTH:,} characters long", hint="Shorten it.")
    if text.lower().endswith(".json"):
        raise InputError(f"the model {text!r} is a file's name", hint="Open it with gt.load.")
    try:
        return _parser().parse(text).children
    except UnexpectedInput as error:
        ended = getattr(error, "token", None) is not None and error.token.type == "$END"  # type: ignore[attr-defined]
        place = "it ends too soon" if ended else f"it goes wrong at {text[error.pos_in_stream :]!r}"
        hint = "Join terms with +, as in 'random + 0.3*pfp(0.048)'. '*' only attaches a weight."
        if "then" in text.lower().split() or "then;" in text.lower():
            hint = f"A role takes one 'then', with a whole mixture on each side. {hint}"
        raise InputError(f"cannot read the model {text!r}: {place}", hint=hint) from None


def parse_law(text: str) -> Law:
    """A bare expression that graphtide wrote. Its open weights stay at or above zero."""
    return replace(parse_model(text, signed=True)["new"], signed=False)


def _law(tree: Any, signed: bool) -> Law:
    mixtures = [_mixture(each, signed) for each in tree.children]
    if len(mixtures) == 1:
        return mixtures[0]
    if any(each.filled().has_negative_weight for each in mixtures):
        raise InputError("a law for each draw cannot have a negative weight", hint="Drop 'then'.")
    drawn = zip(DRAWS, mixtures, strict=True)
    return Law(tuple(replace(term, draw=draw) for draw, each in drawn for term in each.terms))


def _mixture(tree: Tree[Token], signed: bool) -> Law:
    terms, sign = [], 1.0
    for child in tree.children:
        if isinstance(child, Token):
            sign *= 1.0 if child == "+" else -1.0
            continue
        *written, factor = child.children
        if sign < 0 and not written:
            raise InputError("a '-' in the model needs a weight after it", hint="Use '+'.")
        weight = sign * _finite(written[0]) if written else None
        terms.append(replace(_term(factor), weight=weight))
        sign = 1.0
    if len(terms) > MAX_TERMS:
        raise InputError(f"the model has over {MAX_TERMS} terms", hint="Use fewer.")
    law = Law(_with_unit_sum(terms, signed), signed)
    for term in law.filled().terms if signed else ():
        if (term.weight or 0.0) < 0 and not term.by_degree:
            raise InputError(
                f"{term.text()} would have a negative weight",
                hint="Only terms that depend on degree alone, and random, can have one.",
            )
    return law


def _with_unit_sum(terms: list[Term], signed: bool) -> tuple[Term, ...]:
    written = [term.weight for term in terms if term.weight is not None]
    total = sum(written)
    if min(written, default=0) < 0 and not signed:
        raise InputError(
            "the model has a negative weight", hint=phrase("Add {signed:True} to allow that.")
        )
    if len(written) < len(terms):
        if total > 1 + 1e-9 and not signed:
            raise InputError(
                f"the written weights sum to {total:g}, which leaves nothing for the others",
                hint="All weights sum to 1.",
            )
        return tuple(terms)
    if abs(total - 1) > _SUM_TOLERANCE:
        raise InputError(
            f"the weights sum to {total:g}",
            hint="Make them sum to 1, on each side of any 'then', or leave one out.",
        )
    return tuple(replace(t, weight=w / total) for t, w in zip(terms, written, strict=True))


def _term(tree: Any) -> Term:
    trees = tree.children if tree.data == "product" else [tree]
    factors = tuple(map(_factor, trees))
    has_exponent = getattr(tree.children[-1], "data", None) == "exponent"
    only_in_products = (*ATTRIBUTES, "both_degrees")
    is_spelt_out = factors[0].name == "attachment" or factors[0].rule.reads in only_in_products
    if not (tree.data == "product" or has_exponent or is_spelt_out or factors[0].side is not None):
        return Term((replace(factors[0], exponent=1.0),))
    for factor in factors:
        if not factor.rule.in_products:
            raise InputError(
                f"{factor.name} cannot be a factor of a product",
                hint="Add it as a term of its own.",
            )
    product = Term(factors, is_product=True)
    compared = [str(factor.column).casefold() for factor in factors if factor.name == "same"]
    if len(set(compared)) < len(compared):
        raise InputError("a product has same twice for one attribute", hint="Drop one.")
    if len(product.group_columns) > MAX_GROUPS:
        raise InputError(
            f"a product has same or blank of over {MAX_GROUPS} attributes", hint="Use fewer."
        )
    if len(factors) > MAX_FACTORS:
        raise InputError(f"a product has over {MAX_FACTORS} factors", hint="Use fewer.")
    return product


def _factor(tree: Any) -> TermFactor:
    first, *rest = tree.children
    if first.type != "END":
        return _plain_factor(first, rest)
    factor = _plain_factor(rest[0], rest[1:])
    if factor.rule.reads != "degree":
        raise InputError(
            f"{factor.name} cannot be kept to one side", hint="Only a factor of degree can."
        )
    return replace(factor, side=ENDS.index(first[:-1].lower()))


def _plain_factor(word: Token, arguments: list[Any]) -> TermFactor:
    name, exponent = word.lower(), None
    if arguments and getattr(arguments[-1], "data", None) == "exponent":
        exponent = _number(arguments.pop().children[0])
    if name not in RULES:
        near = get_close_matches(name, RULES, 1)
        raise InputError(
            f"the model has an unknown term {name!r}",
            hint=f"{f'Did you mean {near[0]}? ' if near else ''}The terms are {', '.join(RULES)}.",
        )
    if name == "attachment" and exponent is not None:
        raise InputError("attachment fits its own exponents", hint="Drop the ^ and its number.")
    if RULES[name].reads in ATTRIBUTES:
        if not 1 <= len(arguments) <= 1 + (name == "category"):
            raise InputError(f"{name} needs one attribute", hint=f"Write it like {name}(size).")
        column, *level = map(_word, arguments)
        return TermFactor(name, (), exponent, column, level[0] if level else None)
    shapes = RULES[name].shapes
    if arguments and (
        len(arguments) != len(shapes) or any(isinstance(a, Token) for a in arguments)
    ):
        form = f"{name}({', '.join(shape.name for shape in shapes)})" if shapes else name
        raise InputError(
            f"{name} is given the wrong count of numbers",
            hint=f"Write {form}{', with numbers, or leave them out to fit them' * bool(shapes)}.",
        )
    values = tuple(map(_number, arguments))
    for shape, value in zip(shapes, values, strict=False):
        if shape.logarithmic and value < (least := min(shape.low, 1e-3)):
            raise InputError(f"{name}'s {shape.name} is {value:g}", hint=f"Use {least} or more.")
    if shapes and not values:
        plain = TermFactor(name, (None,) * len(shapes))
        is_implied = exponent is None and not plain.has_exponent
        return plain if is_implied else replace(plain, exponent=exponent)
    return TermFactor(name, values, exponent)


def _word(argument: Any) -> str:
    if not isinstance(argument, Token):
        return "".join(argument.children)
    if argument[0] != '"':
        return str(argument).strip("'")
    try:
        return json.loads(argument, strict=False)
    except ValueError:
        raise InputError(f"cannot read {argument} in the model", hint="Double each \\.") from None


def _number(tree: Any) -> float:
    *sign, digits = tree.children
    return _finite(digits) * (-1 if sign and sign[0] != "+" else 1)


def _finite(digits: Any) -> float:
    if not math.isfinite(value := float(digits)):
        raise InputError(
            f"the number {digits} in the model is too large", hint="Use a smaller one."
        )
    return value
