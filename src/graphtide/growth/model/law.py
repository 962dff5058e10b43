"""A growth model as a value: a mixture of terms for each role, with numbers written or left out."""

import json
import pickle
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from typing import Any, Literal, NamedTuple

from graphtide.core.errors import InputError, phrase
from graphtide.growth.model.rule import ATTRIBUTES, DRAWN, GROUPS, Rule, Step
from graphtide.growth.model.terms import BUILT_IN, RULES

Role = Literal["new", "new source", "new target", "internal"]
"""The events that one law explains. With two modes, each side's newcomers are a role."""
Kind = Literal["new", "internal"]
Sides = tuple[str, str]
"""The names of two modes."""
Draw = Literal["first", "later"]
"""A newcomer's first partner or a link's first end, or else any that is drawn after it."""

ROLES: tuple[Role, ...] = ("new", "internal")
TWO_MODE_ROLES: tuple[Role, ...] = ("new source", "new target", "internal")
TURNED: dict[Role, Role] = {"new source": "new target", "new target": "new source"}
ENDS: Sides = ("source", "target")
"""What a model may call any network's sides."""
DRAWS: tuple[Draw, ...] = ("first", "later")
FULL_DIGITS = 12


class RoleFacts(NamedTuple):
    kind: Kind
    side: int | None
    """That of the newcomers, with two modes."""
    chooses: tuple[int, ...]
    """The sides from which it draws, with two modes."""


ROLE_FACTS: dict[Role, RoleFacts] = {
    "new": RoleFacts("new", None, ()),
    "new source": RoleFacts("new", 0, (1,)),
    "new target": RoleFacts("new", 1, (0,)),
    "internal": RoleFacts("internal", None, (0, 1)),
}


def all_roles(two_mode: bool) -> tuple[Role, ...]:
    return TWO_MODE_ROLES if two_mode else ROLES


def sides_chosen(roles: Iterable[Role]) -> tuple[int, ...]:
    """With two modes, those from which any of these roles draws."""
    return tuple(sorted({side for role in roles for side in ROLE_FACTS[role].chooses}))


def is_new(role: Role) -> bool:
    """Whether its events are newcomers' sets of partners."""
    return ROLE_FACTS[role].kind == "new"


@dataclass(frozen=True)
class TermFactor:
    """A rule with its numbers. None marks a number that is to be fitted."""

    name: str
    shapes: tuple[float | None, ...] = ()
    exponent: float | None = 1.0
    column: str | None = None
    level: str | None = None
    """With ``column``: the node attribute that it reads, and which of its categories."""
    placebo: int = 0
    """From 1 up: which shuffle of the attribute it reads in place of the real one."""
    side: int | None = None
    """For a factor of degree in two modes: the side that it weighs. It leaves the other alike."""

    @property
    def is_about_blanks(self) -> bool:
        """Such a factor only keeps missing values from passing for an effect."""
        return self.name == "blank" or self.level == ""

    @property
    def rule(self) -> Rule:
        return RULES[self.name]

    def steps(self, role: Role, two_mode: bool) -> tuple[Step, ...]:
        """Its walk. With two modes, that of an internal link must end on the other side."""
        rule = self.rule
        return (rule.newcomer_steps if is_new(role) else rule.steps_across * two_mode) or rule.steps

    @property
    def has_exponent(self) -> bool:
        """An open shape does an exponent's work, but for activity, which a power makes saturate."""
        return self.exponent != 1 or None not in self.shapes or self.rule.reads == "activity"

    def __reduce__(self) -> tuple[Any, ...]:
        """A term that a user added travels with its rule, since a worker has not heard of it."""
        fields = astuple(self)
        if self.name in BUILT_IN:
            return TermFactor, fields
        import cloudpickle

        return _with_rule, (cloudpickle.dumps(self.rule), *fields)

    def label(self, digits: int = FULL_DIGITS) -> str:
        """The factor without its exponent."""
        written = [quoted(word) for word in (self.column, self.level) if word is not None]
        # Rounded first, so that 3000 is not written 3e+03.
        rounded = (float(f"{value:.{digits}g}") for value in self.shapes if value is not None)
        written += [f"{value:.{max(digits, 7)}g}" for value in rounded]
        name = self.name if self.side is None else f"{ENDS[self.side]}.{self.name}"
        return f"{name}({', '.join(written)})" if written else name

    def text(self, digits: int = FULL_DIGITS) -> str:
        implied = self.exponent is None or not self.has_exponent
        return self.label(digits) + ("" if implied else f"^{self.exponent:.{digits}g}")


def _with_rule(rule: bytes, name: str, *fields: Any) -> TermFactor:
    RULES[name] = pickle.loads(rule)
    return TermFactor(name, *fields)


def quoted(word: str) -> str:
    return word if word.isascii() and word.isidentifier() else json.dumps(word, ensure_ascii=False)


@dataclass(frozen=True)
class Term:
    """One part of a mixture: a single rule, or a product of rules."""

    factors: tuple[TermFactor, ...]
    weight: float | None = None
    is_product: bool = False
    draw: Draw | None = None
    """In a law for each draw, the one that it serves."""

    @property
    def name(self) -> str:
        return "product" if self.is_product else self.factors[0].name

    @property
    def is_fixed(self) -> bool:
        """Whether every number but the weight is written."""
        return all(None not in (*factor.shapes, factor.exponent) for factor in self.factors)

    def reads(self, *what: str) -> bool:
        return any(factor.rule.reads in what for factor in self.factors)

    @property
    def plain(self) -> "Term":
        """Without its place in a law."""
        return replace(self, weight=None, draw=None)

    @property
    def is_walk(self) -> bool:
        return not self.is_product and self.reads("neighbours")

    @property
    def group_columns(self) -> list[TermFactor]:
        """One factor for each attribute that it compares between two ends."""
        grouped = (factor for factor in reversed(self.factors) if factor.rule.reads in GROUPS)
        return list({str(factor.column).casefold(): factor for factor in grouped}.values())

    @property
    def is_pairwise(self) -> bool:
        """Whether it is a product over pairs, which no one table of the nodes can hold."""
        return self.is_product and (self.reads(*DRAWN) or len(self.group_columns) > 1)

    @property
    def reads_pairs(self) -> bool:
        return self.is_walk or self.is_pairwise

    @property
    def by_candidate(self) -> "Term":
        """A product over pairs, with only the factors that read the candidate alone."""
        kept = (factor for factor in self.factors if factor.rule.reads not in (*DRAWN, *GROUPS))
        return replace(self, factors=tuple(kept))

    @property
    def attribute_effects(self) -> list[TermFactor]:
        return [f for f in self.factors if f.rule.reads in ATTRIBUTES and not f.is_about_blanks]

    @property
    def by_degree(self) -> bool:
        """Whether nodes of one degree all have one weight."""
        return all(f.rule.reads in ("nothing", "degree") and f.side is None for f in self.factors)

    def text(self, digits: int = FULL_DIGITS) -> str:
        """The term without its weight."""
        if not self.is_product:
            return self.factors[0].label(digits)
        return f"product({', '.join(factor.text(digits) for factor in self.factors)})"


@dataclass(frozen=True)
class Law:
    """The inner model of one role."""

    terms: tuple[Term, ...]
    signed: bool = False
    """Whether the open weights of terms by degree may be negative."""

    @property
    def has_negative_weight(self) -> bool:
        return any((term.weight or 0.0) < 0 for term in self.terms)

    @property
    def draws(self) -> tuple[Draw | None, ...]:
        """Those that have a mixture of their own. None stands for all."""
        return DRAWS if self.terms and self.terms[0].draw else (None,)

    def terms_of(self, draw: Draw | None) -> list[Term]:
        """The mixture that makes this draw."""
        return [term for term in self.terms if term.draw in (None, draw)]

    def by_draw(self) -> "Law":
        """The same law, with a mixture for each draw."""
        terms = (replace(term, draw=draw) for draw in DRAWS for term in self.terms_of(draw))
        return replace(self, terms=tuple(terms))

    @property
    def is_fixed(self) -> bool:
        open_weights = max(sum(t.weight is None for t in self.terms_of(d)) for d in self.draws)
        return open_weights <= 1 and all(term.is_fixed for term in self.terms)

    @property
    def reads_only_degrees(self) -> bool:
        """Whether a node's degree, in-degree and out-degree say all that matters about it."""
        read = {factor.rule.reads for term in self.terms for factor in term.factors}
        return read <= {"nothing", "degree", "in_degree", "out_degree"}

    @property
    def has_curve(self) -> bool:
        """Whether it has ``attachment``, which only a whole history can spell out."""
        return any(factor.name == "attachment" for term in self.terms for factor in term.factors)

    def spare(self, draw: Draw | None) -> float:
        """What the written weights leave for the others."""
        left = 1.0 - sum(term.weight or 0.0 for term in self.terms_of(draw))
        return left if self.signed else max(left, 0.0)

    def filled(self) -> "Law":
        """A fixed law, with each mixture's one open weight set to what the others leave."""
        terms = (
            replace(term, weight=self.spare(term.draw)) if term.weight is None else term
            for term in self.terms
        )
        return Law(tuple(terms))

    def turned(self) -> "Law":
        """The same law, for a network that has its two sides in the other order."""

        def other(factor: TermFactor) -> TermFactor:
            return factor if factor.side is None else replace(factor, side=1 - factor.side)

        terms = (replace(term, factors=tuple(map(other, term.factors))) for term in self.terms)
        return replace(self, terms=tuple(terms))

    def text(self, digits: int = FULL_DIGITS) -> str:
        return " then ".join(_mixture_text(self.terms_of(draw), digits) for draw in self.draws)

    def check_direction(self, directed: bool) -> None:
        for factor in () if directed else (f for term in self.terms for f in term.factors):
            if factor.rule.needs_direction:
                hint = phrase("Read it with {directed:True}, or use another term.")
                raise InputError(f"{factor.name} needs a directed network", hint=hint)

    def check_modes(self, role: Role, two_mode: bool) -> None:
        """Refuse a term that has no meaning for this role with so many modes."""
        for factor in (factor for term in self.terms for factor in term.factors):
            if two_mode:
                _check_two_modes(factor, role)
            elif factor.side is not None:
                raise needs_two_modes(f"{factor.label(4)} weighs one side")


def _mixture_text(terms: list[Term], digits: int) -> str:
    parts = [
        term.text(digits)
        if term.weight is None or len(terms) == 1
        else f"{term.weight:.{digits}g}*{term.text(digits)}"
        for term in terms
    ]
    joined = (f" - {part[1:]}" if part[0] == "-" else f" + {part}" for part in parts[1:])
    return parts[0] + "".join(joined)


def needs_two_modes(cause: str) -> InputError:
    hint = phrase("Read it with {two_mode:True}, or give a law that names no side.")
    return InputError(f"{cause}, but the network has one mode", hint=hint)


def _check_two_modes(factor: TermFactor, role: Role) -> None:
    if factor.rule.reads == "triangles" or factor.name == "triangle_closure":
        raise InputError(
            f"{factor.name} has no meaning in a two-mode network, which has no triangle",
            hint="Use closure, which counts four-cycles there.",
        )
    if factor.rule.reads == "unanswered" or factor.name == "reciprocity":
        raise InputError(
            f"{factor.name} has no meaning in a two-mode network, where no link can be returned",
            hint="Use another term.",
        )
    if factor.rule.reads != "neighbours":
        return
    # A newcomer's walks begin at its partners, and a link's at its first end.
    steps, side = factor.steps(role, True), ROLE_FACTS[role].chooses[0]
    is_stuck = any(
        step.direction == ("in", "out")[(side + place) % 2] for place, step in enumerate(steps)
    )
    if is_stuck or len(steps) % 2 == is_new(role):
        whose, count = ("a newcomer", "even") if is_new(role) else ("an internal link", "odd")
        raise InputError(
            f"the walk {factor.name} cannot end on the side from which {whose} draws",
            hint=f"It needs an {count} count of steps, and links lead out of sources only. "
            "Name the roles that it suits, as in 'new: ...; internal: ...'.",
        )
