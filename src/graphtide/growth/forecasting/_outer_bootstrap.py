"""The outer model of the future: the batches of the recent past, drawn again in blocks."""

from dataclasses import dataclass

import numpy as np

from graphtide.core.arrays import Floats, Ints, Times
from graphtide.core.errors import UnsuitableError, phrase
from graphtide.growth._kernels.simulate.draws import NO_SEAT, OPEN, LinkPlan
from graphtide.growth.data.history import History
from graphtide.growth.data.outer_model import possible_links, replayed
from graphtide.network import Moment

_BLOCKS = 50
_LEAST_SHARE, _FEWEST_LINKS = 0.05, 100


def recent_batches(history: History, horizon: int, earliest: int) -> range:
    """As many links as the horizon, and enough to resample, from batch ``earliest`` at most."""
    starts = history.log.batch_start
    links = max(horizon, int(_LEAST_SHARE * starts[-1]), _FEWEST_LINKS)
    first = int(np.searchsorted(starts, max(int(starts[-1]) - links, 0), "right")) - 1
    return range(max(first, earliest), len(history.times))


def time_after(history: History, window: range, links: int) -> Moment | None:
    """When ``links`` more would have come, at the window's pace. None if that is off the scale."""
    clock, wait = history.network.clock, _wait_for_a_link(history, window) * links
    if tick := _tick(history):
        wait = round(wait / tick) * tick
    try:
        moment = clock.show(history.times[-1].item() + wait)
        clock.as_date(moment)
    except (OverflowError, ValueError):
        return None
    return moment


def times_along(history: History, window: range, links: Ints) -> Times:
    """The stored time by which each count of ``links`` has come. All are after the history's."""
    if time_after(history, window, int(links[-1])) is None:
        raise UnsuitableError(
            "the horizon is past the last date that can be written", hint="Give a shorter one."
        )
    last, waits = history.times[-1], _wait_for_a_link(history, window) * links
    if tick := _tick(history):
        return last + np.maximum(np.round(waits / tick), 1).astype(np.int64) * tick
    return np.maximum(last + waits, np.nextafter(last, np.inf))


def _wait_for_a_link(history: History, window: range) -> float:
    times, starts = history.times, history.log.batch_start
    took = times[-1].item() - times[window.start - 1].item()
    return took / int(starts[-1] - starts[window.start])


def _tick(history: History) -> int:
    """The least step that the history's times take, or 0 if they need not be whole."""
    if history.times.dtype.kind != "i":
        return 0
    clock = history.network.clock
    return int(clock.duration("1d" if clock.kind == "date" else "1s")) if clock.is_calendar else 1


@dataclass(frozen=True)
class OuterBootstrap:
    """A history, the same with its recent choices left open, and the blocks of those batches."""

    past: LinkPlan
    recent: LinkPlan
    blocks: Ints
    directed: bool

    @classmethod
    def of(cls, history: History, window: range) -> "OuterBootstrap":
        log = history.log
        marks = np.linspace(log.batch_start[window.start], log.batch_start[-1], _BLOCKS + 1)
        return cls(
            LinkPlan(log.tail, log.head, log.batch_start, log.batch_nodes, log.side),
            replayed(history, window),
            np.unique(np.searchsorted(log.batch_start, marks.round())),
            log.directed,
        )

    def continued(self, horizon: int, rng: np.random.Generator) -> tuple[LinkPlan, Ints]:
        """The past and ``horizon`` more links, and the real node that each newcomer copies."""
        past, recent = self.past, self.recent
        batches = self._batches(horizon, rng)
        sizes, arrivals = np.diff(recent.batch_start)[batches], np.diff(recent.batch_nodes)[batches]
        links = _runs(recent.batch_start[batches], sizes)
        copied = _runs(recent.batch_nodes[batches], arrivals)
        batch = np.repeat(np.arange(len(batches)), sizes)
        ends = np.stack([recent.tail[links], recent.head[links]]).astype(np.int64)
        shift = (np.cumsum(arrivals) - arrivals - recent.batch_nodes[batches])[batch]
        ends = np.where(ends == OPEN, OPEN, ends + shift)

        # The horizon can fall inside a batch, so its newcomers come in a random order, each with
        # its links, and its internal links fall at random among them.
        turn = np.append(rng.random(len(copied)), -1.0)[ends].max(axis=0)
        turn = np.where(turn < 0, rng.random(len(turn)), turn)
        if len(recent.seat):
            turn = _after_their_teams(turn, recent.seat[links], batch)
        kept = np.lexsort((turn, batch))[:horizon]
        ends, batch = ends[:, kept], batch[kept]
        present = np.unique(ends[ends != OPEN])
        old, count = int(past.batch_nodes[-1]), int(batch[-1]) + 1
        ends = np.where(ends == OPEN, OPEN, old + np.searchsorted(present, ends))
        batch_nodes = old + np.searchsorted(present, np.cumsum(arrivals[:count]))
        batch_start = len(past.tail) + np.cumsum(np.bincount(batch))
        side = past.side[copied[present]] if len(past.side) else past.side
        future = zip(past, (ends[0], ends[1], batch_start, batch_nodes, side), strict=False)
        plan = LinkPlan(*(np.concatenate(pair, dtype=pair[0].dtype) for pair in future))
        if len(recent.seat):
            unseated = np.full((len(past.tail), 2), NO_SEAT, np.int32)
            plan = plan._replace(seat=np.concatenate([unseated, recent.seat[links[kept]]]))
        self._check_room(plan, np.bincount(batch, (ends == OPEN).all(axis=0)))
        return plan, copied[present]

    def _batches(self, horizon: int, rng: np.random.Generator) -> Ints:
        sizes = np.diff(self.recent.batch_start[self.blocks])
        # The window is itself a sample, so each future favours its blocks differently.
        favour = rng.dirichlet(np.ones(len(sizes)))
        drawn = np.empty(0, np.int64)
        while sizes[drawn].sum() < horizon:
            more = rng.choice(len(sizes), int(horizon / sizes.mean()) + 1, p=favour)
            drawn = np.append(drawn, more)
        drawn = drawn[: np.searchsorted(np.cumsum(sizes[drawn]), horizon) + 1]
        return _runs(self.blocks[drawn], np.diff(self.blocks)[drawn])

    def _check_room(self, plan: LinkPlan, internal: Ints) -> None:
        batches = slice(-len(internal) - 1, -1)
        possible = possible_links(plan.batch_nodes[batches], plan.side, self.directed)
        if (internal > possible - plan.batch_start[batches]).any():
            pairs = "from the two sides" if len(plan.side) else "of nodes"
            raise UnsuitableError(
                f"at the recent pace every pair {pairs} is linked before the horizon",
                hint=phrase("Give a shorter {horizon} or, in a back-test, a smaller {holdout}."),
            )


def _after_their_teams(turn: Floats, seat: Ints, batch: Ints) -> Floats:
    """A link between two seats takes the turn of the newcomer that fills the later of them."""
    is_seated = seat != NO_SEAT
    is_between = is_seated.all(axis=1)
    # One real batch can be drawn twice.
    places, place = np.unique(batch[:, None] << 32 | np.maximum(seat, 0), return_inverse=True)
    place, filled = place.reshape(-1, 2), np.ones(len(places))
    link, end = np.nonzero(is_seated & ~is_between[:, None])
    np.minimum.at(filled, place[link, end], turn[link])
    return np.where(is_between, filled[place].max(axis=1), turn)


def _runs(firsts: Ints, lengths: Ints) -> Ints:
    """The ranges that begin at ``firsts``, one after another."""
    return np.repeat(firsts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
