"""Growing many histories from a known law, and fitting each."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from graphtide import growth


@dataclass(frozen=True)
class Study:
    title: str
    true: str
    fitted: str
    nodes: int = 10_000
    links_per_node: int = 1
    internal_links: float = 0.0
    source_share: float | None = None
    """If given, there are two modes: this share of the newcomers are users, and the rest movies."""
    directed: bool = False
    towns: int = 0
    """If any, each node has one of so many, at random."""

    def fits(self, histories: int) -> Iterator[growth.GrowthFit]:
        """History ``i`` has seed ``i``, so a short run is the start of a long one."""
        for seed in range(histories):
            towns = np.random.default_rng([seed, 1]).integers(self.towns or 1, size=self.nodes)
            net = growth.simulate(
                self.true,
                nodes=self.nodes,
                links_per_node=self.links_per_node,
                internal_links=self.internal_links,
                directed=self.directed,
                side_names=None if self.source_share is None else ("user", "movie"),
                source_share=self.source_share,
                attributes=pl.DataFrame({"town": towns}) if self.towns else None,
                rng=seed,
            )
            yield growth.fit(net, self.fitted, profiles=False)


@dataclass(frozen=True)
class Truth:
    term: str
    value: float
    name: str = "weight"
    role: str = "new"
    side: str | None = None
    draw: str | None = None

    def of(self, fit: growth.GrowthFit) -> growth.Parameter:
        return fit.parameter(self.term, self.name, self.role, self.side, self.draw)

    def __str__(self) -> str:
        role = "" if self.role == "new" else f"{self.role}: "
        role = f"new {self.side}: " if self.side else role
        role += f"{self.draw} draw: " * bool(self.draw)
        return f"{role}`{self.term}` {self.name}"


@dataclass(frozen=True)
class Recovery:
    """How well the fits of many histories found one number."""

    mean: float
    scatter: float
    std_error: float
    coverage: float

    @classmethod
    def of(cls, truth: Truth, fits: Sequence[growth.GrowthFit]) -> "Recovery":
        found = [truth.of(fit) for fit in fits]
        estimates = [parameter.estimate for parameter in found]
        return cls(
            float(np.mean(estimates)),
            float(np.std(estimates, ddof=1)),
            float(np.mean([parameter.std_error for parameter in found])),
            float(np.mean([p.low <= truth.value <= p.high for p in found])),
        )

    def cells(self) -> tuple[str, ...]:
        spreads = (f"{value:#.2g}" for value in (self.scatter, self.std_error))
        return (f"{self.mean:.4f}", *spreads, f"{self.coverage:.1%}")


RECOVERY_HEADS = ("Truth", "Mean estimate", "Scatter", "Mean std error", "Coverage")


def histories_asked(description: str | None, default: int) -> int:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--histories", type=int, default=default)
    return parser.parse_args().histories


def print_table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("| " + " | ".join(heads) + " |\n" + "|---" * len(heads) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
