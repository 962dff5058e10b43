"""Ends and returns for grown links, of which only the first appearances are given."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints, Times
from graphtide.core.errors import UnsuitableError, phrase
from graphtide.events.removals import _gaps
from graphtide.events.removals._absences import NEVER, Absences
from graphtide.events.removals.drawing import LatestLives
from graphtide.events.removals.fitting import ends
from graphtide.events.removals.hazard import Hazard
from graphtide.events.removals.live_graph import surroundings
from graphtide.events.removals.lives import Lives, Timeline, lives_of, there_from_the_start
from graphtide.events.removals.result import HazardPeriod, LinkEnds
from graphtide.network import Network
from graphtide.network.pairs import pair_keys

_LEAST_LIVE_SHARE, _MOST_LIVES_A_PAIR = 0.005, 20
_STRETCHES, _FUTURE_STRETCHES = 20, 6
"""The live graph is read again after each such share of the time, and of the new links."""


class Spans(NamedTuple):
    """Lives in order of time. ``link`` is a place among the first appearances."""

    link: Ints
    time: Times
    end: Times

    @classmethod
    def of(cls, link: Ints, time: Times, end: Times) -> "Spans":
        order = np.lexsort((link, time))
        return cls(link[order], time[order], end[order])

    def live(self, first_times: Times, count: int) -> Ints:
        """Those of the first ``count`` links that are live as the last of them appears."""
        moment = first_times[count - 1]
        return self.link[(self.link < count) & (self.time <= moment) & (self.end > moment)]

    def live_counts(self, first_times: Times, counts: Ints) -> Floats:
        return np.array([len(self.live(first_times, count)) for count in counts], np.float64)


@dataclass(frozen=True)
class RealLives:
    """A network's lives, and the place of each one's pair among its ``links()``."""

    net: Network
    lives: Lives
    timeline: Timeline
    link: Ints

    @classmethod
    def of(cls, net: Network, *, keep_gaps: bool = False) -> "RealLives":
        lives, timeline = lives_of(net)
        if not keep_gaps:
            lives = _gaps.bridged(lives, _gaps.find_gaps(lives, timeline), timeline)
        keys = pair_keys(*net.links()[:2], net.directed or net.two_mode)
        order = np.argsort(keys)
        place = np.searchsorted(keys[order], pair_keys(lives.source, lives.target, True))
        return cls(net, lives, timeline, order[place])

    def spans(self) -> Spans:
        return Spans.of(self.link, *map(self.timeline.times_of, self.lives[2:]))


def has_turnover(net: Network) -> bool:
    """Whether links last and then end. Contacts, which are brief or ever repeated, don't count."""
    try:
        lives, timeline = lives_of(net)
    except UnsuitableError:
        return False
    pairs = len(net.links().time)
    lived = timeline.elapsed(np.minimum(lives.ended, timeline.last)) - timeline.elapsed(lives.born)
    is_lasting = lived.sum() >= _LEAST_LIVE_SHARE * pairs * timeline.elapsed(timeline.last)
    return bool(is_lasting) and len(lives.born) <= _MOST_LIVES_A_PAIR * pairs


def turnover_of(
    net: Network, wanted: bool | LinkEnds | None, seed: int, executor: Executor | None
) -> "Turnover | None":
    """If ``wanted`` is None, only where the network has a turnover that can be modelled."""
    if wanted is False or (wanted is None and not has_turnover(net)):
        return None
    if net.end is None:
        hint = phrase("Give ends, durations or removals, or drop {ends}.")
        raise UnsuitableError("no link of this network ever ends", hint=hint)
    try:
        fitted = wanted if isinstance(wanted, LinkEnds) else ends(net, rng=seed, executor=executor)
        real = RealLives.of(net, keep_gaps=fitted.provenance.settings.get("keep_gaps") is True)
    except UnsuitableError as error:
        if wanted is None:
            return None
        raise UnsuitableError(error.cause, hint=phrase("Drop {ends}.")) from error
    return Turnover(real, fitted, Absences.of(real.lives, real.timeline.last))


@dataclass(frozen=True)
class Turnover:
    """How a real network's links end and come back.

    Its methods take distinct pairs in order of time. A node past the real ones is a newcomer.
    """

    real: RealLives
    fitted: LinkEnds
    absences: Absences

    def replayed(self, source: Ints, target: Ints, time: Times, rng: np.random.Generator) -> Spans:
        """The lives of a twin's links, where the hazard has each real period's level."""
        draw = _Draw(self, source, target, time, rng)
        periods = [period.last_step for period in self._periods()]
        cuts = draw.cuts(0, draw.timeline.last, _STRETCHES)
        for start, stop in pairwise(np.union1d(cuts, periods).astype(np.int64).tolist()):
            draw.advance(start, stop, self._hazard_at(stop))
        return draw.spans(draw.timeline.last)

    def continued(
        self, source: Ints, target: Ints, time: Times, known: int, rng: np.random.Generator
    ) -> Spans:
        """The lives up to the last link. They are the real ones until the ``known`` have come."""
        draw = _Draw(self, source, target, time, rng)
        now, last = draw.timeline.steps_of(time[[known - 1, -1]]).tolist()
        draw.resume(known, now)
        # The level rests on the removals of one period, so futures differ by its error.
        doubt = rng.normal() * math.sqrt(self.fitted.periods / self.fitted.removals)
        hazard = self._hazard_at(now, doubt)
        for start, stop in pairwise(draw.cuts(now, last, _FUTURE_STRETCHES).tolist()):
            draw.advance(start, stop, hazard)
        return draw.spans(last)

    def _periods(self) -> tuple[HazardPeriod, ...]:
        """Those of a fit to another network say nothing about this one's."""
        return self.fitted.earlier_periods if self.fitted.lives == len(self.real.link) else ()

    def _hazard_at(self, step: int, shift: float = 0.0) -> Hazard:
        hazard = self.fitted.hazard
        levels = (period.baseline for period in self._periods() if step <= period.last_step)
        return replace(hazard, baseline=next(levels, hazard.baseline) + shift)


class _Draw:
    """One history's lives as they are drawn: those that are over, and when each pair is due."""

    def __init__(
        self, turnover: Turnover, source: Ints, target: Ints, time: Times, rng: np.random.Generator
    ) -> None:
        self.real, self.absences, self.time, self.rng = turnover.real, turnover.absences, time, rng
        self.timeline = self.real.timeline.reaching(time[-1])
        self.links = LatestLives(
            self.real.net, (source, target), turnover.fitted.hazard, self.timeline, rng
        )
        self.old: Bools = there_from_the_start(self.real.lives)
        # As many pairs as in the real network meet only for an instant.
        lasting = np.count_nonzero(~self.real.lives.is_return()) / len(self.real.net.links().time)
        self.due = np.where(rng.random(len(time)) < lasting, self.timeline.steps_of(time), NEVER)
        self.over: list[tuple[Ints, Ints, Ints]] = []

    def cuts(self, first: int, last: int, count: int) -> Ints:
        due = np.append(self.due[(first < self.due) & (self.due < last)], [first, last])
        shares = np.linspace(0, 1, count + 1)
        by_time = first + (shares * (last - first)).astype(np.int64)
        return np.union1d(by_time, np.quantile(due, shares, method="lower"))

    def resume(self, known: int, now: int) -> None:
        """Take the real lives up to the step ``now``."""
        rows = (self.real.lives.born <= now) & (self.real.link < known)
        lives, link, links = self.real.lives.select(rows), self.real.link[rows], self.links
        over, earlier = lives.ended <= now, lives.earlier()
        self.over.append((link[over], lives.born[over], lives.ended[over]))
        latest = np.flatnonzero(~np.roll(lives.is_return(), -1))
        pairs, before = link[latest], latest - (earlier[latest] > 0)
        links.born[pairs], links.ended[pairs] = (
            lives.born[before],
            lives.ended[before].clip(max=now),
        )
        links.earlier[pairs] = earlier[latest] - 1
        links.begin(pairs, lives.born[latest])
        links.from_start[pairs] = self.old[rows][latest]
        self.due[:known] = NEVER
        away = latest[over[latest]]
        links.ended[link[away]] = left = lives.ended[away]
        self.due[link[away]] = left + self.absences.drawn(earlier[away], now - left, self.rng)

    def advance(self, start: int, stop: int, hazard: Hazard) -> None:
        self.links.hazard = hazard
        self._begin(start + 1)
        live = self._live()
        self._look_around(live, start, stop)
        self._run(live, np.full(len(live), start), stop)
        while len(begun := self._begin(stop)):
            self._run(begun, self.links.born[begun], stop)

    def spans(self, last: int) -> Spans:
        self._begin(last + 1)
        live = self._live()
        still = live, self.links.born[live], self.links.ended[live]
        link, born, ended = map(np.concatenate, zip(*self.over, still, strict=True))
        # A link's own time may lie between two steps.
        time = np.maximum(self.timeline.times_of(born), self.time[link])
        end = np.maximum(self.timeline.times_of(ended), time)
        instants = np.flatnonzero(self.links.earlier < 0)
        rows = (link, instants), (time, self.time[instants]), (end, self.time[instants])
        return Spans.of(*map(np.concatenate, rows))

    def _live(self) -> Ints:
        return np.flatnonzero(self.links.ended > self.timeline.last)

    def _begin(self, before: int) -> Ints:
        pairs = np.flatnonzero(self.due < before)
        self.links.begin(pairs, self.due[pairs])
        self.links.from_start[pairs] = (self.due[pairs] == 0) & self.old.any()
        self.due[pairs] = NEVER
        return pairs

    def _look_around(self, live: Ints, start: int, stop: int) -> None:
        """A link that is yet to come also sees those that came within a typical life before it."""
        coming, links = np.flatnonzero(self.due < stop), self.links
        if len(pairs := np.append(live, coming)):
            born = np.append(np.full(len(live), start), self.due[coming])
            ended = born + math.ceil(links.hazard.typical_life / self.timeline.step)
            ended[: len(live)] = stop + 1
            lives = Lives(links.ends[0][pairs], links.ends[1][pairs], born, ended)
            asked = np.arange(len(pairs)), born + 1
            links.around[:, pairs] = surroundings(lives, *asked, self.real.net.two_mode)

    def _run(self, pairs: Ints, at: Ints, stop: int) -> None:
        links = self.links
        links.run(pairs, at, stop)
        gone = pairs[links.ended[pairs] <= stop]
        self.over.append((gone, links.born[gone], links.ended[gone]))
        away = self.absences.drawn(links.earlier[gone], np.zeros_like(gone), self.rng)
        self.due[gone] = links.ended[gone] + away
