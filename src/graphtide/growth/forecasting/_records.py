"""The parts of a forecast. They are saved, so their fields keep their names."""

from dataclasses import dataclass, field

from graphtide.network import Moment


@dataclass(frozen=True)
class NextLink:
    """A pair of nodes that is not yet linked. With two modes, ``source`` is of the first side."""

    source: str
    target: str
    chance: float
    """Of being the next internal link. Exact under the law."""
    within_horizon: float
    """The share of simulated futures that have it. ``low`` to ``high`` allows for their count."""
    low: float
    high: float
    appeared: bool | None = None
    """In a back-test, whether it really came."""


@dataclass(frozen=True)
class Partner:
    node: str
    degree: int
    chance: float
    """Of being among the first two partners that the next newcomer draws."""
    side: str | None = None
    """With two modes, the name of its side. The newcomer is then the next one of the other."""


@dataclass(frozen=True)
class Hub:
    """A node's expected gain in degree, with a 95% band. Tied nodes share their best rank."""

    node: str
    degree: int
    gain: float
    low: int
    high: int
    rank: int
    future_rank: int
    """Its median rank by degree at the horizon, newcomers included."""
    observed: int | None = None
    """In a back-test, what it really gained."""
    side: str | None = None
    """With two modes, the name of its side. It is ranked among that side's nodes."""


@dataclass(frozen=True)
class StatisticForecast:
    """One statistic now, and at the horizon with a 95% band."""

    name: str
    now: float
    middle: float
    low: float
    high: float
    observed: float | None = None

    @property
    def is_missed(self) -> bool:
        """Whether a back-test found the real value outside the band."""
        real = self.observed
        return real is not None and (real < self.low - 1e-9 or real > self.high + 1e-9)


@dataclass(frozen=True)
class Rehearsal:
    """How far the law missed the last ``links`` of the history, beyond what chance explains."""

    links: int
    misses: dict[str, float]
    """For each statistic that ended outside its band."""
    hub_miss: float
    """A standard deviation of the log of a hub's real gain over its expected gain, or 0."""
    side_hub_misses: dict[str, float] = field(default_factory=dict)
    """With two modes, that of each side, by name. ``hub_miss`` is then the larger."""
    biases: dict[str, float] = field(default_factory=dict)
    """Where any statistic was missed: for each, the real value less the rehearsal's middle."""
    errors: dict[str, float] = field(default_factory=dict)
    """Likewise, the standard deviation that its band gains over so many links."""


@dataclass(frozen=True)
class RivalScore:
    model: str
    c0: float


@dataclass(frozen=True)
class Ranking:
    """One method's mean reciprocal rank: over all links, and over those of each role."""

    method: str
    mrr: float
    internal: float | None
    new: float | None
    new_alone: float | None
    """As ``new``, but with the newcomer's other partners hidden. It is no part of ``mrr``."""
    lead: float
    """How far the law is ahead of this method."""
    lead_error: float
    """The standard error of that, if links are taken as independent."""


@dataclass(frozen=True)
class Backtest:
    """A forecast beside what really came."""

    held_out_from: Moment
    held_out_to: Moment
    choices: int
    c0: float
    rivals: tuple[RivalScore, ...]
    rankings: tuple[Ranking, ...]
    ranked_links: int
    rankable_links: int
    """More than ``ranked_links`` where those are a sample."""
    precision: float | None
    """The share of the forecast's links that came."""
    hubs_inside: int
    """How many of the hubs' real gains lay in their bands."""
    hubs_found: int
    """How many of the hubs were among as many nodes that really gained most."""
    hubs_found_by_degree: int
    """The same for the nodes that had the most links."""
