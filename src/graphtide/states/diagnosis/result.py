"""What ``diagnose`` returns."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from graphtide.network import Clock, Moment, time_column
from graphtide.results import Chart, Description, Result, TextTable
from graphtide.results.text import counted, listed, number, percent
from graphtide.states.diagnosis._plots import timeline
from graphtide.states.triggering.storms import Folding

_SHOWN = 10


@dataclass(frozen=True)
class RootCause:
    """A failure that no neighbour brought about, or one that was there from the first step."""

    device: str
    time: Moment
    earliest: Moment
    latest: Moment
    probability: float
    """That the device failed by itself from ``earliest`` to ``latest``."""
    explains: float
    """If it did, the expected count of later failures that stem from it."""


@dataclass(frozen=True)
class Rate:
    """A posterior mean, and a 95% credible interval."""

    device_class: str
    name: str
    estimate: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Diagnosis(Result):
    kind = "diagnosis"
    page_title = "What was down, and why"

    times: tuple[Moment, ...]
    down: dict[str, tuple[float, ...]]
    """Each device's probability of being down at each of ``times``. It is 0 while it is absent."""
    forecast_times: tuple[Moment, ...]
    forecast: dict[str, tuple[float, ...]]
    causes: tuple[RootCause, ...]
    """First those to blame for the most failures, in expectation."""
    rates: tuple[Rate, ...]
    backgrounds: dict[str, float] = field(default_factory=dict)
    """The probability of an alarm while up, for the devices where it is not that of their class."""
    alarms: dict[str, tuple[int, ...]]
    """The positions in ``times`` of each device's alarms."""
    unseen: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """The positions at which a device was absent or not read, for the devices that have any."""
    folding: Folding | None = None
    """The root alarms, where triggers were asked to find them."""
    r_hat: float | None
    notes: tuple[str, ...]
    clock: Clock

    def _describe(self) -> Description:
        raised = counted(sum(map(len, self.alarms.values())), "alarm")
        period = f"{counted(len(self.times), 'step')}, {self.times[0]} to {self.times[-1]}"
        devices = counted(len(self.down), "device")
        yield f"{raised} from {devices} over {period}, counting one a step while a device alarms."
        yield from (*self._causes(), *self._storms(), self._outlook(), self._rates())
        yield from (self._noisy(), *self.notes)

    def _storms(self) -> Description:
        if (folding := self.folding) is None:
            return
        raised, roots = counted(folding.alarms, "alarm"), counted(folding.roots, "root alarm")
        yield f"Triggers fold the log's {raised} into {roots}."
        rows = [
            (s.alarm_type, s.device, str(s.time), f"{s.alarms:,}", f"{s.devices:,}")
            for s in folding.storms[:_SHOWN]
        ]
        if rows:
            yield TextTable(("Root alarm", "Device", "Time", "Alarms", "Devices"), rows, left=3)

    def _noisy(self) -> str:
        if not self.backgrounds:
            return ""
        loudest = [f"{name} ({percent(rate)})" for name, rate in [*self.backgrounds.items()][:5]]
        devices = counted(len(self.backgrounds), "device")
        return (
            f"A background rate of alarms was learned for {devices}. The chance of an alarm in a "
            f"step with nothing down is highest at {listed(loudest)}."
        )

    def _causes(self) -> Description:
        if not (shown := self.causes[:_SHOWN]):
            yield "No root cause stands out."
            return
        rows = [
            (c.device, str(c.time), percent(c.probability), f"{c.explains:,.1f}") for c in shown
        ]
        yield TextTable(("Root cause", "Time", "Probability", "Further failures"), rows, left=2)
        if rest := len(self.causes) - len(shown):
            yield f"and {rest:,} more, in --json."
        if early := [cause.device for cause in shown if cause.time == self.times[0]]:
            yield (
                f"{listed(early)}: at the first step. Nothing earlier was seen, so the cause may "
                "lie before it, and a lone false alarm there can pass for a failure."
            )

    def _outlook(self) -> TextTable:
        ahead = sorted({0, len(self.forecast_times) - 1}) if self.forecast_times else []
        down = {
            name: [course[-1], *(self.forecast[name][at] for at in ahead)]
            for name, course in self.down.items()
        }
        worst = sorted(down, key=lambda name: -max(down[name]))[:_SHOWN]
        rows = [[name, *map(percent, down[name])] for name in worst if max(down[name]) >= 0.1]
        totals = ["Expected count", *(f"{total:.1f}" for total in np.sum([*down.values()], axis=0))]
        header = ["Chance of being down", "Last step", *(f"{at + 1} ahead" for at in ahead)]
        return TextTable(header, [*rows, totals])

    def _rates(self) -> TextTable:
        rows = [
            (
                rate.device_class,
                rate.name.replace("_", " "),
                number(rate.estimate),
                "given" if self.r_hat is None else f"{rate.low:.2g} to {rate.high:.2g}",
            )
            for rate in self.rates
        ]
        return TextTable(("Class", "Rate", "Chance a step", "95% interval"), rows, left=2)

    def to_dict(self) -> dict[str, Any]:
        # Checking each of millions of probabilities would take longer than finding them.
        down = {name: list(course) for name, course in self.down.items()}
        return Result.to_dict(replace(self, down={})) | {"down": down}

    def to_frame(self) -> pl.DataFrame:
        """A row for each device and step: ``time``, ``device``, ``down`` and ``forecast``."""
        stored = np.array([self.clock.parse(each) for each in self.times + self.forecast_times])
        step = np.tile(np.arange(len(stored)), len(self.down))
        return pl.DataFrame(
            {
                "time": time_column(stored[step], self.clock),
                "device": pl.Series(list(self.down)).gather(np.arange(len(step)) // len(stored)),
                "down": np.ravel([self.down[name] + self.forecast[name] for name in self.down]),
                "forecast": step >= len(self.times),
            }
        )

    def plot(self) -> Chart:
        """A timeline of the devices that were down the most."""
        courses = {name: course + self.forecast[name] for name, course in self.down.items()}
        causes = [(cause.device, cause.time, cause.probability) for cause in self.causes]
        times = self.times + self.forecast_times
        return timeline(courses, self.alarms, causes, times, len(self.times), self.clock)
