"""What twins show of a law, and how far that is an independent test of it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from graphtide.growth.diagnostics import plots
from graphtide.growth.diagnostics.descriptions import described, formatted
from graphtide.growth.diagnostics.records import Band
from graphtide.growth.inference.records import Guidance
from graphtide.growth.model.law import Sides
from graphtide.network import Clock, Moment
from graphtide.results import Chart, Description, Plain, Result, Text, TextTable
from graphtide.results.charts import grid
from graphtide.results.text import listed, number, percent

_FOR_FOUR, _FOR_MORE = 1.35, 1.5
"""A true law often leaves one of many 95% bands. It leaves these in one history of 20."""


@dataclass(frozen=True, kw_only=True)
class Twins(Result):
    """What ``twins`` returns."""

    kind = "twins"
    page_title = "The network beside its simulated twins"

    count: int
    times: tuple[Moment, ...]
    clock: Clock
    statistics: tuple[Band, ...]
    """Those that are followed over ``times``."""
    degrees: tuple[int, ...]
    degree_tail: Band | None
    """The share of nodes with at least each of ``degrees``, at the end. None with two modes."""
    top_clique_is_exact: bool
    copied_share: float = 0.0
    """The share of links that twins do not draw: those that show no choice, and teams' copies."""
    sides: Sides | None = None
    """The names of the two modes, if the network has two."""
    side_tails: tuple[Band, ...] = ()
    """With two modes, each side's ``degree_tail``."""
    final_statistics: tuple[Band, ...] = ()
    """Those that are taken only at the last of ``times``."""
    guidance: Guidance | None = None
    """The statistics that guided the choice of the law, and so are no independent test of it."""

    @property
    def bands(self) -> dict[str, Band]:
        """Every statistic by name. The last of a band's values is at the end of the history."""
        return {band.name: band for band in (*self.statistics, *self.final_statistics)}

    @property
    def guides(self) -> list[str]:
        """The names of the statistics that guided the choice of the law."""
        return [each.name for each in self.guidance.statistics] if self.guidance else []

    def title_of(self, statistic: str) -> str:
        """What a reader calls it."""
        return described(self.sides)[statistic].title

    def verdicts(self) -> dict[str, str | None]:
        """For each statistic, how the twins miss it, or None if they don't."""
        return {
            k: _verdict(band, self.title_of(k), self._stretch) for k, band in self.bands.items()
        }

    def outcome(self, *, guided: bool) -> tuple[list[str], list[str]]:
        """Of the guiding statistics, or of the others: the names that match, and the misses."""
        own = {k: miss for k, miss in self.verdicts().items() if (k in self.guides) == guided}
        # A statistic that the real network lacks, as a star lacks clustering, matches nothing.
        defined = (k for k in own if not math.isnan(self.bands[k].observed[-1]))
        matches, misses = [k for k in defined if not own[k]], {k: v for k, v in own.items() if v}
        narrow = [k for k in misses if self._end_side(k) and _is_near(self.bands[k])]
        if len(narrow) < 2:
            return matches, list(misses.values())
        clear = (miss for k, miss in misses.items() if k not in narrow)
        return matches, [*clear, f"The twins miss narrowly on {self.named(narrow)}."]

    @property
    def _stretch(self) -> float:
        return _FOR_MORE if self.final_statistics else _FOR_FOUR

    def _end_side(self, statistic: str) -> int:
        return self.bands[statistic].sides_beyond(self._stretch)[-1]

    def named(self, statistics: list[str]) -> str:
        """As a list within a sentence."""
        titles = map(self.title_of, statistics)
        return listed([title[0].lower() + title[1:] for title in titles])

    def table(self, *, guided: bool) -> TextTable:
        """The guiding statistics at the end of the history, or the others."""
        rows = []
        for name, band in self.bands.items():
            if (name in self.guides) == guided:
                ends = band.observed, band.middle, band.low, band.high
                real, middle, low, high = (formatted(name, each[-1]) for each in ends)
                rows.append((self.title_of(name), real, middle, f"{low} to {high}"))
        return TextTable(("At the end", "real", "median twin", f"{self.count} twins (95%)"), rows)

    def guidance_blocks(self) -> Iterator[Plain]:
        """How statistics guided the choice of the law, if any did."""
        if not (guidance := self.guidance):
            return
        fault = "grew a runaway hub" if guidance.ran_away else "missed the real network"
        yield Text(
            f"The twins of the likeliest law {fault}, so the search gave up "
            f"{percent(guidance.c0_lost)} of c0 for a law whose twins come closer on "
            f"{self.named(self.guides)}. A match on what guided the choice is no independent test."
        )
        rows = [
            (
                self.title_of(s.name),
                *(formatted(s.name, x) for x in (s.likeliest, s.chosen, s.real)),
            )
            for s in guidance.statistics
        ]
        where = f"In the search, at {guidance.links:,} links"
        yield TextTable((where, "likeliest law", "chosen law", "real"), rows)

    def _describe(self) -> Description:
        if self.guidance:
            yield from self.guidance_blocks()
            yield self.table(guided=True)
            yield from self.outcome(guided=True)[1]
            yield "The other statistics played no part in the choice, and so they test the law."
        yield self.table(guided=False)
        yield from self.outcome(guided=False)[1] or ["The twins match on all of these."]

    def to_frame(self) -> pl.DataFrame:
        """A row for each statistic at each time at which it was taken."""
        return pl.concat(
            pl.DataFrame(
                {"time": self.times[-len(band.low) :], "statistic": [name] * len(band.low)}
                | {key: getattr(band, key) for key in ("observed", "low", "middle", "high")}
            )
            for name, band in self.bands.items()
        )

    def plot(self) -> Chart:
        """Each statistic over time, then the degrees and the other statistics at the end."""
        is_exact, sides = self.top_clique_is_exact, self.sides
        panels = [*plots.over_time(self.statistics, self.times, self.clock, is_exact, sides)]
        bands = [self.degree_tail] if self.degree_tail else self.side_tails
        tails = zip(bands, sides or [None], strict=True)
        panels += (plots.degree_tail(band, self.degrees, side) for band, side in tails)
        if comparable := [band for band in self.final_statistics if band.observed[0] > 0]:
            panels.append(plots.against_real(comparable, sides))
        return grid(panels)


def _is_near(band: Band) -> bool:
    real, middle = band.observed[-1], band.middle[-1]
    # These have no natural scale but their range.
    scale = 0.2 if band.name in ("assortativity", "reciprocity") else abs(real)
    return abs(real - middle) <= 0.1 * scale


def _verdict(band: Band, title: str, stretch: float) -> str | None:
    sides = band.sides_beyond(stretch)
    if sides[-1]:
        real, middle = band.observed[-1], band.middle[-1]
        how = "narrowly" if _is_near(band) else "clearly"
        digits = next((d for d in (3, 4) if number(real, d) != number(middle, d)), 5)
        shown = number(middle, digits), number(real, digits)
        return (
            f"{title}: the twins are {how} too {'low' if sides[-1] > 0 else 'high'}, ending near "
            f"{shown[0]} where the real network has {shown[1]}."
        )
    outside = sum(map(abs, sides))
    if outside > len(sides) / 2:
        return f"{title}: the twins end right, but miss at {outside} of {len(sides)} times before."
    return None
