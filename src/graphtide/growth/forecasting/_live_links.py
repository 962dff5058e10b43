"""The links that are still live along a forecast, where the history has removals."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from graphtide.core.arrays import Floats, Ints, Times
from graphtide.core.errors import InputError, phrase
from graphtide.core.executors import parallel_map
from graphtide.growth.data.history import History
from graphtide.growth.diagnostics.records import Band
from graphtide.growth.diagnostics.twins import band_of
from graphtide.growth.forecasting import _rehearsal
from graphtide.growth.forecasting._kept_futures import FutureLog
from graphtide.growth.forecasting._outer_bootstrap import recent_batches, times_along
from graphtide.growth.forecasting._records import StatisticForecast
from graphtide.growth.forecasting._result import Forecast
from graphtide.growth.simulation.link_ends import Ends, turnover_for
from graphtide.network import forever

if TYPE_CHECKING:
    from graphtide.events.removals.turnover import Spans, Turnover

_NAME, _REHEARSALS = "live_links", 10


@dataclass(frozen=True)
class LiveLinks:
    """Gives a forecast's futures their ends. ``whole`` only supplies a back-test's real counts."""

    history: History
    whole: History
    turnover: "Turnover"
    rng: np.random.Generator
    executor: Executor | None

    @classmethod
    def of(
        cls, history: History, whole: History, ends: Ends, seed: int, executor: Executor | None
    ) -> "LiveLinks | None":
        if history is not whole and not isinstance(ends, bool | None):
            hint = phrase("Use {ends:True}, which fits one to the earlier links alone.")
            raise InputError("a hazard that is given may have seen what is held out", hint=hint)
        net = history.network
        if net.end is not None:
            net = net.until(history.time_of(-1))
        if (end := net.end) is not None:
            # An end that comes after the latest new link belongs to the future.
            net = replace(net, end=np.where(end > history.times[-1], forever(end.dtype), end))
        if (turnover := turnover_for(net, ends, seed, executor)) is None:
            return None
        return cls(history, whole, turnover, np.random.default_rng([seed, 1]), executor)

    def added_to(self, forecast: Forecast, keep: int, earliest: int) -> Forecast:
        """From the forecast's kept futures, of which only the first ``keep`` then stay."""
        kept, links = forecast.kept, next(b for b in forecast.course if b.name == "links")
        assert kept is not None
        places = np.fmax(links.observed, links.middle).astype(np.int64)
        known = len(self.history.log.tail)
        stops, futures = places[places > known], [self._joined(each) for each in kept.added]
        lives = self._continued(futures, known)
        counts = [own.live_counts(f[2], stops) for own, f in zip(lives, futures, strict=True)]
        band = _course(self._real(places), counts)
        if forecast.rehearsal and (miss := self._miss(forecast.rehearsal.links, earliest)):
            old, own = forecast.rehearsal, {_NAME: miss}
            rehearsal = replace(old, misses=old.misses | own, errors=old.errors | own)
            band = _rehearsal.wider(band, rehearsal, np.array(links.middle))
            forecast = replace(forecast, rehearsal=rehearsal)
        band = replace(band, high=tuple(np.minimum(band.high, places).tolist()))
        real = band.observed[-1] if self.history is not self.whole else None
        now = band.observed[-len(stops) - 1]
        at_horizon = StatisticForecast(
            _NAME, now, band.middle[-1], band.low[-1], band.high[-1], real
        )
        return replace(
            forecast,
            statistics=(*forecast.statistics, at_horizon),
            course=(*forecast.course, band),
            kept=kept.with_lives(lives[:keep]) if keep else None,
        )

    def _joined(self, added: FutureLog) -> tuple[Ints, Ints, Times]:
        """Today's links and a future's, with nodes numbered as the real network has them."""
        net, today = self.history.network, self.history.network.links()
        most = max(added.source + added.target)
        number = np.append(self.history.original, net.node_count + np.arange(most + 1))
        source, target = number[list(added.source)], number[list(added.target)]
        return (
            np.append(today.source, source),
            np.append(today.target, target),
            np.append(today.time, added.time),
        )

    def _continued(self, futures: list[tuple[Ints, Ints, Times]], known: int) -> list["Spans"]:
        jobs = list(zip(futures, self.rng.spawn(len(futures)), strict=True))
        draw = partial(_lives_of, self.turnover, known)
        return parallel_map(draw, jobs, executor=self.executor, title="Drawing the removals")

    def _real(self, places: Ints) -> Floats:
        """NaN where the history has not got so far."""
        times, known = self.whole.network.links().time, len(self.history.log.tail)
        real = self.turnover.real
        counts = np.full(len(places), np.nan)
        counts[places <= known] = real.spans().live_counts(times, places[places <= known])
        if self.history is not self.whole:
            later = real.of(self.whole.network).spans()
            counts[places > known] = later.live_counts(times, places[places > known])
        return counts

    def _miss(self, held: int, earliest: int) -> float:
        """In a rehearsal on the last ``held`` links, at the pace that was then expected."""
        history, (source, target, time) = self.history, self.history.network.links()[:3]
        known, total = len(time) - held, np.array([len(time)])
        before = History(history.network.until(history.clock.show(time[known - 1])))
        paced = times_along(before, recent_batches(before, held, earliest), np.arange(held) + 1)
        paced = np.append(time[:known], paced)
        lives = self._continued([(source, target, paced)] * _REHEARSALS, known)
        band = band_of(_NAME, self._real(total), [each.live_counts(paced, total) for each in lives])
        return _rehearsal.miss_of(band)


def _lives_of(
    turnover: "Turnover", known: int, job: tuple[tuple[Ints, Ints, Times], np.random.Generator]
) -> "Spans":
    return turnover.continued(*job[0], known, job[1])


def _course(real: Floats, counts: list[Floats]) -> Band:
    """The band opens at the last point of the history."""
    band, past = band_of(_NAME, real, counts), len(real) - len(counts[0])
    before = (*[np.nan] * (past - 1), float(real[past - 1]))
    return Band(_NAME, band.observed, before + band.low, before + band.middle, before + band.high)
