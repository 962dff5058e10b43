"""A forecast."""

from dataclasses import asdict, dataclass
from typing import Literal, get_args

import polars as pl

from graphtide.core.errors import InputError, phrase
from graphtide.growth.diagnostics.records import Band
from graphtide.growth.forecasting import _plots, _wording
from graphtide.growth.forecasting._kept_futures import FutureLog, KeptFutures
from graphtide.growth.forecasting._records import (
    Backtest,
    Hub,
    NextLink,
    Partner,
    Rehearsal,
    StatisticForecast,
)
from graphtide.growth.inference.records import scope_of, title_of
from graphtide.growth.model.formula import parse_model
from graphtide.growth.model.law import Sides
from graphtide.network import Clock, Moment, Network
from graphtide.network.modes import plural
from graphtide.results import Chart, Description, Plain, Result, Text, TextTable, caption
from graphtide.results.text import counted

Part = Literal["links", "partners", "hubs", "statistics"]


@dataclass(frozen=True, kw_only=True)
class Forecast(Result):
    """What ``forecast`` returns."""

    kind = "forecast"
    page_title = "A forecast of the network"

    model: str
    """The law that was carried forward, with every number written."""
    horizon: int
    """How many links ahead."""
    now: Moment
    until: Moment | None
    """About when the horizon comes, at the pace of the links since ``pace_from``."""
    pace_from: Moment
    runs: int
    links: tuple[NextLink, ...]
    """Empty if old nodes have never linked to each other, unless a node was named."""
    links_are_exhaustive: bool
    """False if the search for them ran out of work, so that a likelier link may be missing."""
    partners: tuple[Partner, ...]
    """Empty if no newcomer has lately chosen an old node."""
    hubs: tuple[Hub, ...]
    statistics: tuple[StatisticForecast, ...]
    course: tuple[Band, ...]
    """Each statistic along the past and the future. The band of ``links`` gives the places."""
    top_clique_is_exact: bool
    directed: bool
    clock: Clock
    backtest: Backtest | None = None
    kept: KeptFutures | None = None
    rehearsal: Rehearsal | None = None
    """The misses that the bands were widened by."""
    internal_links: float | None = None
    """How many links of the horizon are expected to join two old nodes, as lately."""
    sides: Sides | None = None
    """The names of the two modes, if the network has two."""

    def today(self) -> Network:
        """The links that the kept futures grew from: each pair's first, or each life."""
        return self._kept().network(FutureLog((), (), ()), self.clock, self.directed, self.sides)

    def futures(self) -> list[Network]:
        """The ``keep`` futures, each a whole history up to the horizon.

        Newcomers are named ``new-1`` and so on, and links come at the recent pace.
        """
        kept = self._kept()
        return [kept.network(added, self.clock, self.directed, self.sides) for added in kept.added]

    def _kept(self) -> KeptFutures:
        if self.kept is None:
            hint = phrase("Make the forecast again with {keep:40}.")
            raise InputError("the forecast kept none of its futures", hint=hint)
        return self.kept

    @property
    def favours_no_node(self) -> bool:
        """Whether all weight is on ``random``, to the three digits that are shown."""
        laws = parse_model(self.model, signed=True, sides=self.sides).values()
        others = (term for law in laws for term in law.filled().terms if term.name != "random")
        return all(abs(term.weight or 0) < 5e-4 for term in others)

    @property
    def widening(self) -> str:
        """Which bands were widened, and why. Empty if none was."""
        return _wording.widening(self.rehearsal, self.sides) if self.rehearsal else ""

    def law_blocks(self) -> list[Text]:
        """The law that was carried forward, rounded for reading."""
        laws = parse_model(self.model, signed=True, sides=self.sides)
        is_shared = len(set(laws.values())) == 1
        titled = {
            "Law" if is_shared else title_of(*scope_of(role, self.sides)): law
            for role, law in laws.items()
        }
        lines = [Text(f"{title}: {law.text(3)}") for title, law in titled.items()]
        return lines + [Text(_wording.NO_FAVOURITES, "caution")] * self.favours_no_node

    def table_blocks(self, part: Part) -> list[Plain]:
        """One of the tables as a reader sees it, with its caption. Empty if it has no rows.

        With two modes, hubs and partners have a table for each side.
        """
        note, sides = "", self.sides or [None]
        if part == "links":
            node = self.provenance.settings.get("node")
            among = " and ".join(map(plural, self.sides or ["node"]))
            title = (
                f"Likeliest links {f'between existing {among}' if node is None else f'of {node}'}"
            )
            title += " (the search was cut short)" * (not self.links_are_exhaustive)
            tables = [
                (title, _wording.link_rows(self.links, self.directed, self.internal_links != 0))
            ]
            note = _wording.links_note(self.internal_links, self.horizon)
        elif part == "partners":
            tables = [
                (
                    _wording.partners_title(side, self.sides),
                    _wording.partner_rows(self.partners, side),
                )
                for side in sides[::-1]
            ]
        elif part == "hubs":
            tables = [(_wording.hubs_title(s), _wording.hub_rows(self.hubs, s)) for s in sides]
        else:
            rows = _wording.statistic_rows(self.statistics, self.top_clique_is_exact, self.sides)
            tables = [("The network at the horizon", rows)]
            if any(each.name == "live_links" for each in self.statistics):
                note = "All but the live links count every link that ever appeared."
        blocks: list[Plain] = []
        for title, rows in tables:
            header, *body = (
                row if self.backtest or part == "partners" else row[:-1] for row in rows
            )
            blocks += [caption(title), TextTable(header, body)] if body else []
        return [*blocks, Text(note, "small")] if blocks and note else blocks

    def _describe(self) -> Description:
        when = self.clock.as_text
        until = "" if self.until is None else f", to about {when(self.until)}"
        kept = f", of which {len(self.kept.added):,} kept" if self.kept else ""
        yield (
            f"The {counted(self.horizon, 'link')} after {when(self.now)}{until}, "
            f"from {self.runs:,} simulated futures{kept}"
        )
        yield from self.law_blocks()
        for part in get_args(Part):
            yield from self.table_blocks(part)
        yield self.widening
        if test := self.backtest:
            yield caption(f"Back-test on {when(test.held_out_from)} to {when(test.held_out_to)}")
            yield from _wording.backtest(
                test, self.links, len(self.hubs), self.statistics, self.sides
            )
        else:
            law = "errs as it did" if self.widening else "is right and stays so"
            yield f"The bands hold if the law {law}. --holdout tests that."

    def to_frame(self, part: Part | None = None) -> pl.DataFrame:
        """One of the tables: by default the links or, with none, the next newcomer's partners."""
        chosen = getattr(self, part) if part else self.links or self.partners or self.statistics
        frame = pl.DataFrame([asdict(row) for row in chosen], infer_schema_length=None)
        return frame if self.sides else frame.drop("side", strict=False)

    def plot(self) -> Chart:
        """The hubs' gains, and each statistic's past and future."""
        return _plots.panels(self.hubs, self.course, self.top_clique_is_exact, self.sides)
