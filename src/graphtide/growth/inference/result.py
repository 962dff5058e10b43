"""A fitted growth law."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import polars as pl

from graphtide.core.errors import InputError, phrase
from graphtide.growth.data import Account, OuterModel
from graphtide.growth.inference import _regime_wording, findings, plots, unsettled, wording
from graphtide.growth.inference._readings import is_long, labels_of
from graphtide.growth.inference.records import (
    Change,
    ChangeKind,
    Curve,
    FitnessRival,
    Guidance,
    Parameter,
    Regime,
    RoleFit,
    Scope,
    expression_of,
    joined,
)
from graphtide.growth.model.formula import parse_law, parse_model
from graphtide.growth.model.law import TURNED, Draw, Law, Role, Sides, needs_two_modes
from graphtide.network import Clock
from graphtide.network.modes import plural
from graphtide.results import Chart, Description, Figure, Result, Text
from graphtide.results.charts import grid
from graphtide.results.text import counted

_LEADS = {"new": "Newcomers.", "internal": "Old nodes.", "all": "The law."}


@dataclass(frozen=True, kw_only=True)
class GrowthFit(Result):
    """What ``fit`` returns. ``simulate`` takes it, and so does ``fit``, to score other data."""

    kind = "growth_fit"
    page_title = "How the network grows"

    model: str
    """The law as an expression with every number written."""
    log_likelihood: float
    choices: int
    c0: float
    """How many times likelier than chance the law finds a typical choice."""
    deviance: float
    aic: float
    bic: float
    parameters: tuple[Parameter, ...]
    scored_share: float
    directed: bool
    roles: tuple[RoleFit, ...]
    account: Account
    outer: OuterModel
    clock: Clock
    regimes: tuple[Regime, ...] = ()
    """Empty unless they were asked for. A steady history has one."""
    changes: tuple[Change, ...] = ()
    curves: tuple[Curve, ...] = ()
    drift: ChangeKind | None = None
    """What moves gradually, with no time of change."""
    latest: Regime | None = None
    """Where the law's numbers still drift at the end: their fit to the last stretch."""
    fitness_rival: FitnessRival | None = None
    """With a search or ``rivals``, where the law favours well-linked nodes."""
    blanks: dict[str, float] = field(default_factory=dict)
    """For each attribute that was read or tried and has blanks: their share of the nodes."""
    sides: Sides | None = None
    """The names of the two modes, if the network had two."""
    guidance: Guidance | None = None
    """Where the twins' statistics guided a search."""
    digest: str | None = None
    """Of the history, by which ``compare`` knows whether two laws explain the same one."""

    def __post_init__(self) -> None:
        def completed(whole: "GrowthFit | Regime") -> dict[str, Any]:
            roles = tuple(_completed(part, whole.outer) for part in whole.roles)
            if self.provenance.version in unsettled.UNMARKED_VERSIONS:
                roles = tuple(map(unsettled.derived, roles))
            if roles == whole.roles:
                return {}
            return {"roles": roles, "parameters": joined(roles)["parameters"]}

        regimes = tuple(replace(each, **completed(each)) for each in self.regimes)
        latest = self.latest and replace(self.latest, **completed(self.latest))
        vars(self).update(completed(self), regimes=regimes, latest=latest)

    def parameter(
        self,
        term: str,
        name: str = "weight",
        role: Scope | None = None,
        side: str | None = None,
        draw: Draw | None = None,
    ) -> Parameter:
        """One number of the law, by its term's bare name or its label.

        Where several have it, name its ``role``, ``side`` or ``draw``.
        """
        found = [
            parameter
            for parameter in self.parameters
            if term in (parameter.term, parameter.label)
            and parameter.name == name
            and role in (None, parameter.role)
            and side in (None, parameter.side)
            and draw in (None, parameter.draw)
        ]
        if len(found) != 1:
            others = " or {side}" * bool(self.sides) + " or {draw}" * any(p.draw for p in found)
            raise InputError(
                f"the law has {len(found)} numbers called {name!r} of {term!r}",
                hint=phrase(f"Give {{role}}{others}, or pick from .parameters."),
            )
        return found[0]

    def is_turned_in(self, sides: Sides | None) -> bool:
        """Whether a network of these ``sides`` has the fit's own in the other order."""
        return bool(
            sides and self.sides and (self.sides[0] == sides[1] or self.sides[1] == sides[0])
        )

    def laws_on(self, sides: Sides | None, model: str | None = None) -> dict[Role, Law]:
        """Its laws, or a regime's ``model``, for a network of these ``sides`` or of one mode."""
        if self.sides and sides is None:
            raise needs_two_modes(f"the law was fitted to {' and '.join(map(plural, self.sides))}")
        laws = parse_model(model or self.model, signed=True, sides=self.sides or sides)
        if not self.is_turned_in(sides):
            return laws
        return {TURNED.get(role, role): law.turned() for role, law in laws.items()}

    def _describe(self) -> Description:
        for part in self.roles:
            is_told = is_long(part) and not (part.impossible or part.plain_chance)
            brief = findings.in_brief(part, self.directed) if is_told else ()
            yield from wording.role(part, self.directed, brief)
        if self.provenance.settings.get("signed") and any(each.draw for each in self.parameters):
            yield Text("A law with 'then' has no negative weights, even if signed.", "caution")
        if self.guidance:
            yield from wording.guidance_blocks(self.guidance, self.sides)
        yield self.scores()
        yield "(c0 is how many times likelier than chance the law finds a typical choice.)"
        yield wording.coverage(self.account)
        yield wording.blanks(self.blanks)
        if self.fitness_rival:
            yield findings.rich_or_different(self.fitness_rival)
        if self.regimes:
            yield from _regime_wording.regimes(
                self.regimes, self.changes, self.drift, self.is_capped, self.directed
            )

    def scores(self) -> str:
        """How well the whole law does, in a line."""
        return (
            f"{counted(self.choices, 'choice')}: log L {self.log_likelihood:,.2f}, deviance "
            f"{self.deviance:,.2f}, AIC {self.aic:,.2f}, BIC {self.bic:,.2f}, c0 {self.c0:.4f}"
        )

    def findings(self) -> list[tuple[str, str, list[str]]]:
        """The law for a reader who is no specialist: each a lead, a paragraph and a list."""
        roles = [
            (
                f"{part.title}." if part.side else _LEADS[part.role],
                *findings.of_role(part, self.directed, self.fitness_rival),
            )
            for part in self.roles
        ]
        if self.guidance:
            roles.append(("Guided by its twins.", wording.guided(self.guidance, self.sides), []))
        covered = findings.of_coverage(self.account, self.choices), wording.blanks(self.blanks)
        return [*roles, ("How much it covers.", " ".join(filter(None, covered)), [])]

    def expression(self, digits: int = 6) -> str:
        """``model``, with its numbers rounded to so many digits."""
        return expression_of(self.roles, lambda law: parse_law(law).text(digits))

    @property
    def is_capped(self) -> bool:
        """Whether the history has as many regimes as were allowed, and so may have more."""
        return len(self.regimes) == self.provenance.settings.get("max_regimes") != 1

    def to_frame(self) -> pl.DataFrame:
        """A row a number of the law."""
        return _frame([asdict(parameter) for parameter in self.parameters])

    def regime_frame(self) -> pl.DataFrame:
        """A row a number of each regime's law, with the regime's count from 1 and its times."""
        if not self.regimes:
            raise InputError("this fit has no regimes", hint=phrase("Fit with {regimes:True}."))
        rows = [
            {"regime": place, "start": regime.start, "end": regime.end} | asdict(parameter)
            for place, regime in enumerate(self.regimes, 1)
            for parameter in regime.parameters
        ]
        return _frame(rows)

    def figures(self) -> dict[str, Figure]:
        """``weights``, and any ``families``, ``shapes``, ``profiles`` and ``curves``."""
        return plots.figures(self.roles, self.curves, self.changes, self.clock, self.directed)

    def plot(self) -> Chart:
        """Each number with its interval, the profile of each shape, and the weights over time."""
        return grid([panel for figure in self.figures().values() for panel in figure.draw()])


def _completed(part: RoleFit, outer: OuterModel) -> RoleFit:
    """With the fields that follow from the others, which a saved file may lack."""
    if all(each.label for each in part.parameters):
        return part
    labels = dict(enumerate(labels_of(part)))
    numbers = (replace(each, label=labels.get(each.position, "")) for each in part.parameters)
    return replace(part, parameters=tuple(numbers), first_draws=_first_draws(part, outer))


def _first_draws(part: RoleFit, outer: OuterModel) -> float:
    if part.role == "internal":
        return 0.5
    kinds = outer.arrivals_on(int(part.explains == "new target")) if part.side else outer.arrivals
    internal = outer.internal_links * (part.role == "all")
    # A newcomer's partners in each direction are a set of their own.
    sets = sum(kind.share * (bool(kind.outward) + bool(kind.inward)) for kind in kinds)
    choices = sum(kind.share * (kind.outward + kind.inward) for kind in kinds) + 2 * internal
    return (sets + internal) / choices if choices else 0.0


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    floats = ("estimate", "std_error", "low", "high", "likelihood_ratio", "p_value", "likeliest")
    words = ("unsettled", "side", "draw")
    kinds = dict.fromkeys((*floats, "inflation"), pl.Float64) | dict.fromkeys(words, pl.String)
    return pl.DataFrame(rows, schema_overrides=kinds, infer_schema_length=None)
