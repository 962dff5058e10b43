"""The futures that a forecast keeps, as values that can be saved and as networks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.core.checks import check_limit
from graphtide.core.phrases import phrase
from graphtide.growth.data.history import History
from graphtide.growth.forecasting._outer_bootstrap import times_along
from graphtide.growth.model.law import Sides
from graphtide.network import Clock, Network, forever

if TYPE_CHECKING:
    from graphtide.events.removals.turnover import Spans

MAX_KEPT_LINKS = 5_000_000
"""Today's, and those that all the kept futures add."""


class AddedLinks(NamedTuple):
    """What one future adds. Newcomers are numbered on from today's nodes."""

    tail: Ints
    head: Ints
    batch_sizes: Ints


@dataclass(frozen=True)
class FutureLog:
    """A value a link: its ends by number, and its time as the clock stores it."""

    source: tuple[int, ...]
    target: tuple[int, ...]
    time: tuple[int | float, ...]
    ended: tuple[int, ...] | None = None
    """Where links end, a row is a life. These are the rows that end, counted from today's first."""
    end: tuple[int | float, ...] = ()
    """When each of those does."""


@dataclass(frozen=True)
class KeptFutures:
    """Today's network once, and what each future adds to it."""

    nodes: tuple[str, ...]
    today: FutureLog
    added: tuple[FutureLog, ...]

    @classmethod
    def of(cls, history: History, window: range, growths: Sequence[AddedLinks]) -> "KeptFutures":
        log = history.log
        past = (log.tail, log.head, np.repeat(history.times, np.diff(log.batch_start)))
        added = [
            (tail, head, np.repeat(times_along(history, window, np.cumsum(sizes)), sizes))
            for tail, head, sizes in growths
        ]
        today, *futures = (FutureLog(*(tuple(a.tolist()) for a in each)) for each in (past, *added))
        return cls(tuple(history.network.labels.gather(history.original)), today, tuple(futures))

    def with_lives(self, lives: Sequence["Spans"]) -> "KeptFutures":
        """Only the first futures, one for each of ``lives``, with their ends and returns."""
        now = self.today.time[-1]

        def log(added: FutureLog, own: "Spans", rows: slice, ended: Ints) -> FutureLog:
            pairs = np.array([self.today.source + added.source, self.today.target + added.target])
            columns = *pairs[:, own.link[rows]], own.time[rows], ended, own.end[ended]
            return FutureLog(*(tuple(each.tolist()) for each in columns))

        # Every future has the same past.
        past, never = int(np.searchsorted(lives[0].time, now, "right")), forever(lives[0].end.dtype)
        today = log(self.added[0], lives[0], slice(past), np.flatnonzero(lives[0].end <= now))
        futures = (
            log(added, own, slice(past, None), np.flatnonzero((now < own.end) & (own.end < never)))
            for added, own in zip(self.added, lives, strict=False)
        )
        return replace(self, today=today, added=tuple(futures))

    def network(
        self, added: FutureLog, clock: Clock, directed: bool, sides: Sides | None
    ) -> Network:
        """Today's nodes and links come first, so they have the same numbers in every future."""
        source, target = self.today.source + added.source, self.today.target + added.target
        highest = max((*added.source, *added.target), default=-1)
        newcomers = min(highest + 1 - len(self.nodes), 2 * len(added.source))
        prefix = "new-"
        while any(name.startswith(prefix) for name in self.nodes):
            prefix = f"new-{prefix}"
        labels = [*self.nodes, *(f"{prefix}{number + 1}" for number in range(newcomers))]
        time, end = np.array(self.today.time + added.time), None
        if self.today.ended is not None:
            end = np.full(len(time), forever(time.dtype))
            end[[*self.today.ended, *(added.ended or ())]] = self.today.end + added.end
        net = Network.from_arrays(
            labels, source, target, time, directed=directed, clock=clock, end=end
        )
        return net.as_two_mode(names=sides) if sides else net


def check_keep(keep: int, links: int, ahead: int) -> None:
    held = links + keep * ahead if keep else 0
    hint = phrase("Keep fewer, or give a shorter {horizon}.")
    check_limit(held, MAX_KEPT_LINKS, "the kept futures would hold {} links", hint)
