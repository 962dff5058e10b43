"""The rows of what ``outages`` finds."""

from dataclasses import dataclass

from graphtide.network import Moment


@dataclass(frozen=True)
class Outage:
    """A subnet's loss of its routes. ``end`` is None if they had not come back.

    Under ``end_unseen`` nobody saw them come back, and ``end`` is when they were last seen gone.
    """

    subnet: str
    start: Moment
    end: Moment | None
    probability: float
    cluster: int
    dark_seconds: float
    flaps: int
    share_of_peers: float
    reports: int
    origin: int | None = None
    end_unseen: bool = False


@dataclass(frozen=True)
class OutageCluster:
    """Subnets that went and came back together. ``probability`` is their mean."""

    number: int
    start: Moment
    end: Moment | None
    probability: float
    dark_seconds: float
    subnets: tuple[str, ...]
    end_unseen: bool = False

    def label(self) -> str:
        others = len(self.subnets) - 1
        return self.subnets[0] + (f" and {others:,} more" if others else "")


@dataclass(frozen=True)
class Origin:
    """An autonomous system's outages. The expected figures weigh each by its probability."""

    asn: int
    subnets: int
    subnets_out: int
    expected_outages: float
    expected_seconds: float


@dataclass(frozen=True)
class Unobserved:
    """A time between files, before a later table dump, or in which the collector was silent."""

    start: Moment
    end: Moment


@dataclass(frozen=True)
class Reset:
    """A lost session. It is ``inferred`` if no state message declared it."""

    peer: str
    start: Moment
    end: Moment | None
    inferred: bool


@dataclass(frozen=True)
class OutageReport:
    subnet: str
    time: Moment
