"""What ``structure`` returns."""

import math
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, ClassVar

import polars as pl

from graphtide.network import Clock, Moment
from graphtide.results import Result
from graphtide.results.text import counted, number, table
from graphtide.temporal.dynamics.durations import Burstiness, Lifetimes
from graphtide.temporal.lengths import spacing
from graphtide.temporal.moments import moment_column

if TYPE_CHECKING:
    from graphtide.results.charts import Chart

_CLEAR_R2 = 0.8
_CLEAR_RANGE = 1.2


@dataclass(frozen=True)
class Period:
    """A snapshot, and its change from the one before. The first has none."""

    time: Moment
    effective_diameter: float
    nodes: int
    nodes_appeared: int
    nodes_disappeared: int
    links: int
    links_appeared: int
    links_disappeared: int


@dataclass(frozen=True)
class Turnover:
    """Changes between snapshots, for each unit of time."""

    appearance_rate: float
    disappearance_rate: float
    hazard: float
    """The rate of disappearance for each one present."""


@dataclass(frozen=True, kw_only=True)
class Structure(Result):
    """Rates and lifetimes are in ``unit``. Cumulative snapshots have no lifetimes."""

    kind: ClassVar[str] = "structure"

    periods: tuple[Period, ...]
    nodes: Turnover
    links: Turnover
    node_lifetimes: Lifetimes | None
    link_lifetimes: Lifetimes | None
    node_burstiness: Burstiness
    link_burstiness: Burstiness
    densification: float
    densification_r2: float
    cumulative: bool
    is_sampled: bool
    unit: str
    clock: Clock

    def figures(self) -> list[tuple[str, ...]]:
        """Rows of a title, a figure for nodes and one for links."""
        per, both = f"per {self.unit[:-1]}", (self.nodes, self.links)
        rows = [(f"Appear, {per}", *(number(each.appearance_rate) for each in both))]
        if self.node_lifetimes and self.link_lifetimes:
            lives = (self.node_lifetimes, self.link_lifetimes)
            rows += [
                (f"Disappear, {per}", *(number(each.disappearance_rate) for each in both)),
                (f"Median lifetime, in {self.unit}", *map(_median, lives)),
                ("Lives seen whole", *(number(each.ended) for each in lives)),
                ("Lives still going", *(number(each.censored) for each in lives)),
                ("Lives older than the record", *(number(each.from_start) for each in lives)),
            ]
        bursts = (self.node_burstiness, self.link_burstiness)
        return [*rows, ("Burstiness (0 is random, 1 most)", *(number(b.mean, 2) for b in bursts))]

    def sentences(self) -> list[str]:
        """Densification and diameter, in words."""
        found, sizes = [], [p.nodes for p in self.periods if p.links]
        if max(sizes, default=0) < _CLEAR_RANGE * min(sizes, default=0):
            found.append("The count of nodes varies too little to show how links scale with it.")
        elif self.densification_r2 < _CLEAR_R2:
            found.append("The count of links follows no clear power of the count of nodes.")
        elif not math.isnan(self.densification):
            found.append(
                f"Links scale as nodes to the power {self.densification:.2f}, where 1 would keep "
                "the mean degree steady."
            )
        known = [p.effective_diameter for p in self.periods if p.links]
        if known:
            found.append(
                f"The effective diameter went from {known[0]:.1f} to {known[-1]:.1f} hops, and was "
                f"at most {max(known):.1f}{' (from sampled nodes)' * self.is_sampled}."
            )
        return found

    def scope(self) -> str:
        return counted(len(self.periods), "cumulative snapshot" if self.cumulative else "snapshot")

    def summary(self) -> str:
        figures = table([(self.scope(), "Nodes", "Links"), *self.figures()])
        lines = [figures, *self.sentences()]
        if apart := spacing(self.clock, [period.time for period in self.periods]):
            lines.append(f"Snapshots are {apart} apart. Rates depend on that, and --every sets it.")
        return "\n".join(lines)

    def to_frame(self) -> pl.DataFrame:
        """A row a snapshot."""
        times = moment_column([period.time for period in self.periods], self.clock)
        return pl.DataFrame([asdict(period) for period in self.periods]).with_columns(time=times)

    def plot(self) -> "Chart":
        """Turnover, diameter, densification and survival."""
        from graphtide.results.charts import grid
        from graphtide.temporal.dynamics.plots import panels

        return grid(panels(self), columns=3)


def _median(lives: Lifetimes) -> str:
    if math.isnan(lives.median) and lives.survival:
        return f"over {number(lives.survival[-1][0])}"
    return number(lives.median)
