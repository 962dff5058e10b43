"""When simulated links end, drawn from a hazard that reads the simulated graph of live links."""

from itertools import pairwise

import numpy as np

from graphtide.core import progress
from graphtide.core.arrays import Floats, Ints, Times
from graphtide.events.removals.hazard import Hazard, LinkStates, attribute_values
from graphtide.events.removals.live_graph import surroundings
from graphtide.events.removals.lives import Lives, Timeline, there_from_the_start
from graphtide.network import Network
from graphtide.network.pairs import pair_keys

_STRETCHES = 500
"""How often the live graph is read again, where times are not snapshots."""
_AGEING = 0.3
"""The share by which a link may age while its hazard is taken to be constant."""


class LatestLives:
    """Each pair's latest life, in the timeline's steps. Before its first, it ended at -1."""

    def __init__(
        self,
        net: Network,
        ends: tuple[Ints, Ints],
        hazard: Hazard,
        timeline: Timeline,
        rng: np.random.Generator,
    ) -> None:
        self.ends, count = ends, len(ends[0])
        self.hazard, self.timeline, self.rng = hazard, timeline, rng
        self.born, self.ended, self.earlier = np.full((3, count), -1)
        self.from_start = np.zeros(count, np.bool_)
        self.last_life, self.last_absence = np.ones((2, count))
        known = (np.where(end < net.node_count, end, -1) for end in ends)
        self.of_nodes = attribute_values(hazard.terms, net, *known)
        self.around = np.zeros((4, count))

    def begin(self, pairs: Ints, step: Ints) -> None:
        elapsed, tick = self.timeline.elapsed, self.timeline.step * self.timeline.is_continuous
        left = elapsed(self.ended[pairs])
        self.last_life[pairs] = np.maximum(left - elapsed(self.born[pairs]), tick)
        self.last_absence[pairs] = np.maximum(elapsed(step) - left, tick)
        self.earlier[pairs] += 1
        self.born[pairs], self.ended[pairs] = step, self.timeline.last + 1
        self.from_start[pairs] = False

    def look_around(self, live: Ints, coming: Ints, two_mode: bool) -> None:
        """Read the live graph. A link that is yet to come is read as if it alone had joined it."""
        pairs = np.append(live, coming)
        is_coming = np.arange(len(pairs)) >= len(live)
        lives = Lives(self.ends[0][pairs], self.ends[1][pairs], 2 * is_coming, 3 + is_coming)
        found = surroundings(lives, np.arange(len(pairs)), np.ones(len(pairs), np.int64), two_mode)
        found[3] += is_coming
        found[:2] += is_coming * (1 - found[3])
        self.around[:, pairs] = found

    def run(self, pairs: Ints, at: Ints, stop: int) -> None:
        """Let live links age from their steps ``at`` up to ``stop``, or end on the way."""
        elapsed = self.timeline.elapsed
        least = max(int(self.hazard.typical_life / self.timeline.step / 100), 1)
        fixed_terms = [round(age / self.timeline.step) for age in self.hazard.fixed_terms()]
        while (goes_on := at < stop).any():
            pairs, at = pairs[goes_on], at[goes_on]
            born = self.born[pairs]
            steps = np.minimum(np.maximum((_AGEING * (at - born)).astype(int), least), stop - at)
            for term in fixed_terms:
                # The one step at which such a life is up has a hazard of its own.
                left = born + term - at
                steps = np.where(left > 0, np.minimum(steps, np.maximum(left - 1, 1)), steps)
            until = elapsed(at + steps)
            rate = self._rate(pairs, (elapsed(at + 1) + until) / 2 - elapsed(born))
            expected, due = rate * (until - elapsed(at)), self.rng.exponential(size=len(pairs))
            ends = due < expected
            passed = (due[ends] / expected[ends] * steps[ends]).astype(int)
            self.ended[pairs[ends]] = at[ends] + passed + 1
            at = np.where(ends, stop, at + steps)

    def _rate(self, pairs: Ints, age: Floats) -> Floats:
        past = self.from_start, self.earlier, self.last_life, self.last_absence, *self.around
        links = LinkStates._make([self.born, *past, self.of_nodes]).select(pairs)
        return self.hazard.rate(links._replace(age=age))


def drawn_ends(net: Network, hazard: Hazard, timeline: Timeline, rng: np.random.Generator) -> Times:
    """Each event's end. One whose pair is live ends with that life, and a self-loop at once."""
    rows = np.flatnonzero(net.source != net.target)
    keys = pair_keys(net.source[rows], net.target[rows], net.directed or net.two_mode)
    keys, pair = np.unique(keys, return_inverse=True)
    place = np.searchsorted(timeline.times, net.time[rows], side="right") - 1
    ends = (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)
    step, links = timeline.steps[place.clip(0)], LatestLives(net, ends, hazard, timeline, rng)
    is_old = there_from_the_start(Lives(pair, pair, step, step))
    # A life is known by the event that began it.
    life, latest = np.arange(len(rows)), np.zeros(len(keys), np.int64)
    ended, live = np.full(len(rows), timeline.last + 1), np.zeros(0, np.int64)

    def take(events: Ints) -> Ints:
        """Of different pairs. It returns those whose link was not live."""
        absence = step[events] - links.ended[pair[events]]
        # As in the fit, a life that ends just as its pair meets again goes on.
        links.ended[pair[events[absence == 0]]] = timeline.last + 1
        new = events[absence > 0]
        links.begin(pair[new], step[new])
        links.from_start[pair[new]], latest[pair[new]] = is_old[new], new
        life[events] = latest[pair[events]]
        return events[absence >= 0]

    def run(pairs: Ints, at: Ints, stop: int) -> None:
        links.run(pairs, at, stop)
        ended[latest[pairs]] = links.ended[pairs]

    cuts = _cuts(timeline)
    with progress.task("Drawing the removals", len(cuts) - 1) as advance:
        for start, stop in pairwise(cuts):
            first, middle, last = np.searchsorted(step, [start, start + 1, stop])
            for events in _rounds(pair, first, middle):
                take(events)
            live = np.union1d(live, pair[first:middle])
            live = live[links.ended[live] > start]
            coming = np.setdiff1d(pair[middle:last], live)
            if len(live) or len(coming):
                links.look_around(live, coming, net.two_mode)
            run(live, np.full(len(live), start), min(stop, timeline.last))
            for events in _rounds(pair, middle, last):
                new = take(events)
                run(pair[new], step[new], stop)
            live = np.append(live, coming)
            advance()
    end = net.time.copy()
    end[rows] = np.maximum(timeline.times_of(ended[life]), net.time[rows])
    return end


def _cuts(timeline: Timeline) -> list[int]:
    steps = timeline.steps
    if timeline.snapshots is None:
        steps = steps[np.linspace(0, len(steps) - 1, _STRETCHES).astype(int)]
    return [*np.unique(steps).tolist(), timeline.last + 1]


def _rounds(pair: Ints, first: int, stop: int) -> list[Ints]:
    """Of a run of events: each pair's first, then each pair's second, and so on."""
    order = first + np.argsort(pair[first:stop], kind="stable")
    turn = np.arange(len(order)) - np.searchsorted(pair[order], pair[order])
    return np.split(order[np.argsort(turn, kind="stable")], np.bincount(turn).cumsum())[:-1]
