"""The parts of a fitted growth law. They are saved, so their fields keep their names."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from graphtide.core.errors import InputError
from graphtide.growth.data.outer_model import OuterModel
from graphtide.growth.model.formula import model_of
from graphtide.growth.model.law import ROLE_FACTS, Draw, Role, Sides
from graphtide.network import Moment
from graphtide.network.modes import plural

Scope = Literal["new", "internal", "all"]
"""The choices that a law explains: newcomers', internal links', or both pooled."""

SCOPE_TITLES: dict[Scope, str] = {
    "new": "Newcomers",
    "internal": "Internal links",
    "all": "All links",
}


def scope_of(role: Role | Scope, sides: Sides | None) -> tuple[Scope, str | None]:
    """As a result names it: its kind and, with two modes, the name of its newcomers' side."""
    if role == "all":
        return role, None
    kind, side, _ = ROLE_FACTS[role]
    return kind, None if side is None or sides is None else sides[side]


def title_of(scope: Scope, side: str | None = None, chosen: str | None = None) -> str:
    """For a reader: whose choices these are and, if need be, of which side."""
    title = SCOPE_TITLES[scope] if side is None else f"New {plural(side)}"
    return title if chosen is None else f"{title} picking {plural(chosen)}"


Unsettled = Literal[
    "no_upper_bound", "no_lower_bound", "no_bounds", "few_links", "by_chance", "for_twins"
]
"""Why an estimate is no finding: its interval runs to the end of the range that is searched, at one
side or both; only a handful of links bear on it; a kind of chance explains as much; or its term is
there only to bring twins closer."""

PlainChance = Literal["even_pairs", "source_first", "target_first"]
"""How chance may make an internal link: evenly among the free pairs, or always from one side."""


@dataclass(frozen=True)
class Parameter:
    """One number of a law, with its 95% interval. A number that was written has no error."""

    role: Scope
    term: str
    name: str
    estimate: float
    std_error: float | None = None
    """Infinite if the history cannot tell, and None if the number is fixed or has no effect."""
    low: float | None = None
    high: float | None = None
    fixed: bool = False
    position: int = 0
    """The term's place in its law, from 0."""
    likelihood_ratio: float | None = None
    """For a fitted weight: the rise in deviance when the term is left out."""
    p_value: float | None = None
    """For a fitted weight or exponent: that of its being zero."""
    unsettled: Unsettled | None = None
    side: str | None = None
    """With two modes: the side whose newcomers follow this law."""
    draw: Draw | None = None
    """In a law for each draw: the one that its term serves."""
    likeliest: float | None = None
    """For a number that twins guided: where the likelihood alone puts it. The error and p-value are
    then of that value, and the interval is widened to hold both."""
    inflation: float | None = None
    """By how much a likelihood ratio overstates the evidence about it, as links come in bursts."""
    label: str = ""
    """A name for its term that no other term of the mixture has, such as ``product(degree)``."""

    def is_clear(self, among: int = 1) -> bool:
        """Whether it differs from zero at the 5% level, shared ``among`` so many tests."""
        if self.low is None or self.high is None or self.unsettled == "no_bounds":
            return self.fixed and self.unsettled != "no_bounds"
        return not self.low <= 0 <= self.high and among * (self.p_value or 0.0) < 0.05


@dataclass(frozen=True)
class ProfileCurve:
    """The rise in deviance as one shape moves off its estimate, with all else fitted again."""

    term: str
    name: str
    values: tuple[float, ...]
    deviances: tuple[float, ...]
    threshold: float
    """The rise at which a value is rejected at the 5% level."""
    logarithmic: bool
    position: int | None = None
    """The term's place in its law."""


@dataclass(frozen=True)
class RivalLaw:
    terms: str
    model: str
    """With the numbers fitted to the earlier links."""
    fitted_numbers: int
    log_likelihood: float
    c0: float
    chosen: bool


@dataclass(frozen=True)
class Contest:
    """Laws compared on the choices from ``held_out_from`` on, or by BIC where that is None."""

    held_out_from: Moment | None
    choices: int
    price: float
    """The log-likelihood that each fitted number had to earn."""
    rivals: tuple[RivalLaw, ...]
    too_slow: tuple[str, ...] = ()
    """The terms that were not tried, as they would take too long on this history."""
    is_sampled: bool = False
    """Whether the laws were fitted and scored on a sample of a large history's choices."""

    def basis(self, when: Callable[[Moment], str] = str) -> str:
        """Completes "compared ...". ``when`` writes a time."""
        if self.held_out_from is None:
            return "by BIC on all choices, as there are too few choices or times to hold any out"
        since = when(self.held_out_from)
        which = "a sample of" if self.is_sampled else "the"
        return f"on {which} {self.choices:,} choices from {since} on, unseen in fitting"


@dataclass(frozen=True)
class Impossible:
    """The first observed choice to which the law gives no chance."""

    time: Moment
    node: str
    """The newcomer, or the first end of an internal link."""
    partners: tuple[str, ...]


@dataclass(frozen=True)
class RoleFit:
    """The law of one role, and how well it does."""

    role: Scope
    model: str
    terms: tuple[str, ...]
    """Each term without its weight, rounded for reading."""
    choices: int
    log_likelihood: float
    random_log_likelihood: float
    c0: float
    fitted_numbers: int
    converged: bool
    parameters: tuple[Parameter, ...]
    indistinguishable: tuple[tuple[str, str], ...] = ()
    """Pairs of terms of which the history needs one, but cannot say which."""
    profiles: tuple[ProfileCurve, ...] = ()
    contest: Contest | None = None
    impossible: Impossible | None = None
    at_edge: bool = False
    """A signed fit was stopped where some candidate's chance reaches zero."""
    side: str | None = None
    """With two modes: the side whose newcomers follow this law."""
    sides: Sides | None = None
    plain_chance: PlainChance | None = None
    """With two modes: a kind of chance that explains the internal links as well as this law."""
    first_draws: float = 0.0
    """The share of its choices that follow no other: a first partner, or a link's first end."""
    block_choices: tuple[int, ...] = ()
    block_log_likelihoods: tuple[float, ...] = ()
    """Both for each of a few blocks of time, by which ``compare`` tests two laws."""

    @property
    def explains(self) -> Role | Literal["all"]:
        """Its key among a model's laws."""
        if self.side is None or self.sides is None:
            return self.role
        return "new source" if self.side == self.sides[0] else "new target"

    @property
    def chosen(self) -> tuple[str, ...]:
        """The sides from which it picks. Empty with one mode."""
        return tuple(name for name in self.sides or () if name != self.side)

    @property
    def title(self) -> str:
        """The role, as a reader sees it."""
        return title_of(self.role, self.side)


@dataclass(frozen=True)
class FitnessRival:
    """The rival of attachment: each node has a pull of its own, which no link changes."""

    suffices: bool
    """Whether it explains the history about as well as it does together with attachment."""
    share: float
    """Its gain in log-likelihood over blind chance, as a share of what the two gain together."""
    choices: int
    """Those that were compared: the first, where there are very many."""
    by_side: tuple["SideRival", ...] = ()
    """With two modes, each side is tested apart. The fields above then sum them up."""


@dataclass(frozen=True)
class SideRival:
    side: str
    suffices: bool = False
    share: float | None = None
    """None if its nodes come and go too fast to have a lasting fitness."""


COMPARED = ("max_degree", "top_clique", "assortativity", "clustering")
"""A replay has the real count of nodes and links, so only these can differ."""
TWO_MODE_COMPARED = ("source_max_degree", "target_max_degree", "assortativity", "clustering")


@dataclass(frozen=True)
class GuidingStatistic:
    """A statistic at the end of the history, beside the median twin of each of two laws."""

    name: str
    """Its key among the twins' statistics."""
    real: float
    likeliest: float
    chosen: float


@dataclass(frozen=True)
class Guidance:
    """The likeliest weights grew twins that missed the real network, so the search took others."""

    statistics: tuple[GuidingStatistic, ...]
    c0_lost: float
    """As a share of the c0 of the likeliest weights."""
    ran_away: bool
    """Whether the twins of those grew a hub of several times the real one's degree."""
    links: int
    """In each twin: all, or the first of a large history."""


def expression_of(roles: tuple[RoleFit, ...], text: Callable[[str], str] = str) -> str:
    """One model for all the roles. ``text`` rewrites the law of each."""
    laws = {"new" if p.explains == "all" else p.explains: text(p.model) for p in roles}
    return model_of(laws, roles[0].sides if roles else None)


def joined(roles: tuple[RoleFit, ...]) -> dict[str, Any]:
    """The fields that a fit, or a regime, takes from its roles."""
    parameters = tuple(parameter for part in roles for parameter in part.parameters)
    return {"roles": roles, "model": expression_of(roles), "parameters": parameters}


def as_setting(start: Moment | date | None) -> Moment | None:
    return start.isoformat() if isinstance(start, date) else start


@dataclass(frozen=True)
class Regime:
    """A stretch of the history with one law and one outer model."""

    start: Moment
    end: Moment
    """The times of its first and its last links."""
    model: str
    parameters: tuple[Parameter, ...]
    links: int
    newcomers: int
    roles: tuple[RoleFit, ...]
    outer: OuterModel

    def __post_init__(self) -> None:
        if not (0 < self.links < 2**53 and 0 <= self.newcomers < 2**53):
            raise InputError("a regime has an impossible count of links or newcomers")


ChangeKind = Literal["inner", "outer", "both"]


@dataclass(frozen=True)
class Change:
    """The first time of a new regime, with its 95% interval."""

    time: Moment
    earliest: Moment
    latest: Moment
    kind: ChangeKind
    p_value: float


@dataclass(frozen=True)
class Curve:
    """One weight over time, with a pointwise 95% band."""

    role: Scope
    term: str
    times: tuple[Moment, ...]
    weights: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    side: str | None = None
    draw: Draw | None = None
