"""What ``triggers`` returns."""

from dataclasses import dataclass

import polars as pl

from graphtide.network import Clock
from graphtide.results import Chart, Description, Result, TextTable, alt, charts
from graphtide.results.text import counted, number, percent

_SHOWN = 25
_DRAWN = 40
_COLUMNS = {
    "cause": pl.String,
    "effect": pl.String,
    **dict.fromkeys(
        ("probability", "sets_off", "share", "across_links", "delay", "delay_90"), pl.Float64
    ),
}


@dataclass(frozen=True)
class Response:
    """How many alarms one alarm sets off, in each bin of ``Triggers.delays``."""

    on_device: tuple[float, ...]
    on_neighbour: tuple[float, ...]
    """On each neighbour."""


@dataclass(frozen=True)
class Trigger:
    cause: str
    effect: str
    probability: float
    """That the trigger is real. It is above 0.5."""
    sets_off: float
    """The expected count of effects that one alarm of the cause sets off directly."""
    share: float
    """Of the effect's alarms, those that the cause set off."""
    across_links: float
    """Of those, the share on a neighbour of the cause's device."""
    delay: float
    """The median, in seconds for dates, and otherwise in the unit of the times."""
    delay_90: float
    response: Response


@dataclass(frozen=True)
class AlarmType:
    name: str
    alarms: int
    background: float
    """Its alarms that nothing set off, for each device and unit of time."""
    repeats: Response
    """How it sets off its own type, within the time that triggers take."""


@dataclass(frozen=True, kw_only=True)
class Triggers(Result):
    kind = "triggers"
    page_title = "Which alarms set off which"

    triggers: tuple[Trigger, ...]
    """First those that set off the most alarms."""
    types: tuple[AlarmType, ...]
    delays: tuple[float, ...]
    """The longest delay in each bin. The first is 0, for alarms at the same time."""
    resolution: float
    """The length of time within which the log's alarms are at the same time."""
    devices: int
    has_topology: bool
    notes: tuple[str, ...]
    clock: Clock

    def _describe(self) -> Description:
        alarms = counted(sum(each.alarms for each in self.types), "alarm")
        found = counted(len(self.triggers), "trigger") if self.triggers else "no trigger"
        kinds, devices = counted(len(self.types), "type"), counted(self.devices, "device")
        verb = "shows" if alarms == "1 alarm" else "show"
        yield f"{alarms} of {kinds} from {devices} {verb} {found}."
        if self.triggers:
            yield self._table()
            if len(self.triggers) > _SHOWN:
                yield f"and {len(self.triggers) - _SHOWN:,} more, in --json."
            yield (
                "Probability is that the trigger is real. One alarm of the cause sets off so many "
                "of the effect, on average, and these make up that share of the effect's alarms. "
                "The delay is their median."
            )
        yield from self.notes

    def _table(self) -> TextTable:
        header = ["Cause", "Effect", "Probability", "Sets off", "Share", "Delay", "Across links"]
        rows = [
            [
                each.cause,
                each.effect,
                percent(min(each.probability, 0.999)),
                number(each.sets_off, 2),
                percent(each.share),
                self._length(each.delay),
                f"{each.across_links:.0%}",
            ]
            for each in self.triggers[:_SHOWN]
        ]
        width = len(header) - (not self.has_topology)
        return TextTable(header[:width], [row[:width] for row in rows], left=2)

    def _length(self, delay: float) -> str:
        if (second := self.clock.per_second) is None:
            return number(delay, 2)
        seconds = delay * self.clock.per_length / second
        size, unit = (3600, "h") if seconds >= 7200 else (60, "min") if seconds >= 120 else (1, "s")
        return f"{number(seconds / size, 2)} {unit}"

    def to_frame(self) -> pl.DataFrame:
        """A row for each trigger, with each of its fields but ``response``."""
        columns = {name: [getattr(each, name) for each in self.triggers] for name in _COLUMNS}
        return pl.DataFrame(columns, schema=_COLUMNS)

    def plot(self) -> Chart:
        """Causes against effects, with the types that mostly cause first."""
        balance = {each.name: 0.0 for each in self.types}
        involved = dict.fromkeys(name for t in self.triggers for name in (t.cause, t.effect))
        for each in self.triggers:
            balance[each.cause] -= 1
            balance[each.effect] += 1
        names = sorted([*(involved or balance)][:_DRAWN], key=balance.__getitem__)
        cells = [
            {"cause": each.cause, "effect": each.effect, "share": each.share}
            for each in self.triggers
            if each.cause in names and each.effect in names
        ]
        colour = alt.Color("share:Q", title="Share of the effect's alarms").scale(
            domain=[0, 1], range=["#cfe6f5", "#003a5c"], interpolate="rgb"
        )
        grid = charts.chart_of(cells).mark_rect(stroke="white")
        chart = grid.encode(
            alt.X("effect:N", title="Effect").scale(domain=names),
            alt.Y("cause:N", title="Cause").scale(domain=names),
            colour.legend(format="%"),
        )
        note = f"{len(names)} of {len(self.types):,} types. Each square is a trigger."
        side = max(18 * len(names), 240)
        return charts.finished(chart, self.page_title, note, width=side, height=side)
