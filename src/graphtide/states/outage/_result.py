"""What ``outages`` returns."""

from dataclasses import asdict, dataclass

import polars as pl

from graphtide.network import Clock, Moment
from graphtide.results import Chart, Description, Result, TextTable
from graphtide.results.text import counted, number, percent
from graphtide.states.outage._plots import timeline
from graphtide.states.outage._records import (
    Origin,
    Outage,
    OutageCluster,
    OutageReport,
    Reset,
    Unobserved,
)

_LISTED, _DRAWN, _ORIGINS_LISTED = 15, 30, 10


@dataclass(frozen=True, kw_only=True)
class Outages(Result):
    """Every candidate outage, however unlikely, and what was set aside."""

    kind = "outages"
    page_title = "Which subnets were out, and when"

    outages: tuple[Outage, ...]
    clusters: tuple[OutageCluster, ...]
    resets: tuple[Reset, ...]
    covered: tuple[str, ...]
    """Subnets that other prefixes served whenever they were withdrawn."""
    unexplained: tuple[OutageReport, ...]
    """Reports of an outage that the routes do not show."""
    weights: dict[str, float]
    updates: int
    subnets: int
    peers: int
    reports: int
    start: Moment
    end: Moment
    clock: Clock
    notes: tuple[str, ...] = ()
    origins: tuple[Origin, ...] = ()
    """The summary by AS, gravest first."""
    unobserved: tuple[Unobserved, ...] = ()

    def gravest(self, count: int) -> list[OutageCluster]:
        """The clusters with most expected subnet time lost, in order of time."""
        ranked = sorted(
            self.clusters, key=lambda c: -c.probability * c.dark_seconds * len(c.subnets)
        )
        return sorted(ranked[:count], key=lambda cluster: cluster.number)

    def _describe(self) -> Description:
        likely = {outage.subnet for outage in self.outages if outage.probability >= 0.5}
        log = f"{counted(self.updates, 'update')} by {counted(self.peers, 'peer')}"
        subnets = counted(self.subnets, "subnet")
        yield f"{len(likely):,} of {subnets} probably had an outage, from {log}."
        if self.clusters:
            rows = [self._row(cluster) for cluster in self.gravest(_LISTED)]
            yield TextTable(("Subnets", "From", "Until", "Minutes dark", "Out"), rows, left=3)
            if len(self.clusters) > _LISTED:
                yield f"These are the gravest of {len(self.clusters):,} clusters."
            if used := sum(outage.reports for outage in self.outages):
                yield f"{used:,} of {counted(self.reports, 'report')} fell on a loss of routes."
            else:
                yield "No report falls on a loss of routes, so the probabilities are the default."
        yield from self._by_origin()
        if self.unobserved:
            gap, others = self.unobserved[0], len(self.unobserved) - 1
            more = f", nor in {counted(others, 'later gap')}" if others else ""
            yield (
                f"Nothing was observed from {self._when(gap.start)} to {self._when(gap.end)}"
                f"{more}. That time is not counted as dark."
            )
        served = f"{counted(len(self.covered), 'withdrawn subnet')} that other prefixes served"
        lost = counted(len(self.resets), "lost session")
        if aside := [lost] * bool(self.resets) + [served] * bool(self.covered):
            yield f"Not outages: {', and '.join(aside)}."
        if inferred := sum(reset.inferred for reset in self.resets):
            yield (
                f"Inferred: {counted(inferred, 'lost session')}, where a peer withdrew its table "
                "and sent it again while others kept the routes."
            )
        if self.unexplained:
            first = self.unexplained[0]
            yield (
                f"The routes do not show {counted(len(self.unexplained), 'reported outage')}, "
                f"such as {first.subnet} at {self._when(first.time)}."
            )
        yield from self.notes

    def _by_origin(self) -> Description:
        rows = [
            (
                f"AS{each.asn}",
                f"{each.subnets_out:,} of {each.subnets:,}",
                number(each.expected_outages),
                number(each.expected_seconds / 60),
            )
            for each in self.origins[:_ORIGINS_LISTED]
        ]
        if rows:
            yield TextTable(
                ("Origin", "Subnets probably out", "Expected outages", "Expected minutes"), rows
            )
        if len(self.origins) > len(rows):
            yield f"These are the gravest of {len(self.origins):,} origins."

    def _row(self, each: OutageCluster) -> tuple[str, ...]:
        period = self._when(each.start), self._when(each.end) + " or later" * each.end_unseen
        return each.label(), *period, number(each.dark_seconds / 60), percent(each.probability)

    def _when(self, moment: Moment | None) -> str:
        if moment is None:
            return "not back"
        return (self.clock.as_date(moment) or "")[:19].replace("T", " ") or str(moment)

    def to_frame(self) -> pl.DataFrame:
        """A row a candidate outage."""
        if not self.outages:
            return pl.DataFrame(schema=list(Outage.__annotations__))
        return pl.DataFrame([asdict(each) for each in self.outages], infer_schema_length=None)

    def plot(self) -> Chart:
        """A timeline of the gravest clusters, under the expected count of subnets out."""
        period = self.start, self.end
        return timeline(
            self.outages, self.resets, self.unobserved, self.gravest(_DRAWN), period, self.clock
        )
