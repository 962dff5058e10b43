"""The simulated events so far, and the draws that read them."""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.events._kernels import risk_sets, shortlists
from graphtide.events._kernels.state import NOBODY, Arcs, new_state
from graphtide.events._kernels.statistics import Block
from graphtide.events.data.log import EventLog, Questions
from graphtide.events.data.sweep import most_candidates, new_block, plan_of
from graphtide.events.model.effect import ROLES, Candidates, Role
from graphtide.events.simulation._utility import HEADROOM, PAIR_EVENTS, Utility
from graphtide.network import first_appearances
from graphtide.numerics import pair_table, splitmix

Pair = tuple[int, int]
_NO_ONE_PAIR = -2
_RIVALS_A_DRAW = 8
_SPARE_PAIRS = 100
"""At first, the count of pairs differs by chance."""
_ALL_BUT_NONE = 1e-12


class History:
    """It moves through the real log's distinct times, and a draw sees only the earlier ones."""

    def __init__(self, log: EventLog, rng: np.random.Generator) -> None:
        self.log, self.rng, self.times = log, rng, np.unique(log.net.time)
        nobody = np.full(len(self.times), NOBODY)
        self.moments = log.choices(Questions(nobody, nobody, self.times), nobody)
        room = log.net.event_count * (1 if log.directed else 2)
        source, target, batch = np.zeros((3, room), np.int32)
        self.arcs = Arcs(source, target, np.zeros(room), batch)
        speakers, hearers = np.full((2, len(self.times) + 1), _NO_ONE_PAIR)
        self.turns = self.times, speakers, hearers
        self.step = self.arcs_before = self._arc_count = 0
        self._pairs_now: set[Pair] = set()
        self._pairs: set[Pair] = set()
        firsts = log.net.time[first_appearances(log.net.source, log.net.target, log.directed)]
        self._most_pairs = HEADROOM * firsts.searchsorted(self.times, "right") + _SPARE_PAIRS
        self.held_back = 0
        """The draws that were turned from new pairs, because there were too many."""
        arrivals = np.stack([log.net.source, log.net.target], axis=1).ravel()
        arrivals = arrivals[np.sort(np.unique(arrivals, return_index=True)[1])]
        self._unseen = [
            dict.fromkeys(arrivals[log.side[arrivals] == side].tolist()) for side in (0, 1)
        ]
        """For each side, in the order of their real arrival."""

    def add(self, source: int, target: int, copies: int) -> None:
        self._pairs_now.add((source, target))
        self._pairs.add(
            (source, target) if self.log.directed or source < target else (target, source)
        )
        is_one_way = self.log.directed or source == target
        for one, other in [(source, target), (target, source)][: 2 - is_one_way] * copies:
            at = self._arc_count
            self.arcs.source[at], self.arcs.target[at] = one, other
            self.arcs.time[at], self.arcs.batch[at] = self.moments.time[self.step], self.step
            self._arc_count += 1

    def move_on(self) -> None:
        if len(self._pairs_now) == 1:
            [(self.turns[1][self.step], self.turns[2][self.step])] = self._pairs_now
        for pair in self._pairs_now:
            for node in pair:
                self._unseen[self.log.side[node]].pop(node, None)
        self._pairs_now.clear()
        self.step, self.arcs_before = self.step + 1, self._arc_count

    def has_too_many_pairs(self) -> bool:
        return len(self._pairs) > self._most_pairs[self.step]

    def unseen(self, side: int, but: int = NOBODY) -> int:
        """How many nodes could yet be a newcomer."""
        return len(self._unseen[side]) - (but in self._unseen[side])

    def newcomer(self, side: int, but: int) -> int:
        """The next to arrive. It goes to the back, so that newcomers of one time differ."""
        waiting = self._unseen[side]
        node = next(each for each in waiting if each != but)
        waiting[node] = waiting.pop(node)
        return node


class _Room(NamedTuple):
    """To list one choice's candidates in."""

    rules: risk_sets.Rules
    block: Block
    drawn: Block
    listed: Ints
    zeros: Ints


class Chooser:
    """Draws one role's choices. Without ``rivals`` it weighs every candidate."""

    def __init__(self, history: History, role: Role, utility: Utility, rivals: int) -> None:
        log, nodes = history.log, history.log.net.node_count
        self._history, self._role, self._utility = history, role, utility
        self._plan = plan = plan_of(utility.reads)
        ordered = log.directed or role != "pair"
        self._rules = risk_sets.Rules(
            ROLES.index(role), log.target_side, log.self_loops, ordered, rivals, False
        )
        self._state = new_state(nodes, len(history.arcs.time), plan.decay, plan.window, plan.width)
        self._rooms: dict[int, _Room] = {}
        self._choice = risk_sets.Choices._make(each[:1].copy() for each in history.moments)
        self._work = np.zeros(2, np.int64), np.zeros(1), splitmix.seeded(history.rng)

    def _room(self, draws: int) -> _Room:
        """Many different choices at once need a longer list to be drawn from."""
        rivals, log = self._rules.rivals, self._history.log
        while self._role != "pair" and 0 < rivals < _RIVALS_A_DRAW * draws:
            rivals *= 2
        if rivals not in self._rooms:
            widest, nodes = most_candidates(log, self._role), log.net.node_count
            sampled = 0 if rivals > max(widest, self._rules.rivals) else rivals
            room = 1 + (sampled + shortlists.MOST_ADDED if sampled else widest)
            block = new_block(room, self._plan, nodes)
            self._rooms[rivals] = _Room(
                self._rules._replace(rivals=sampled),
                block,
                new_block(room, self._plan, nodes) if sampled else block,
                pair_table.pair_table(room if sampled else 0),
                np.zeros(room, np.int64),
            )
        return self._rooms[rivals]

    def odds(self, source: int = NOBODY, draws: int = 1) -> tuple[Ints, Ints, Floats]:
        """The candidates' two ends, and numbers in proportion to their probabilities."""
        history, choice = self._history, self._choice
        rules, block, drawn, listed, zeros = self._room(draws)
        step, chance = history.step, history.rng.random(2)
        choice.source[0], choice.time[0] = source, history.moments.time[step]
        choice.events_before[0], choice.seed[0] = history.arcs_before, chance[0] * 2**53
        choice.changes_before[0] = history.moments.changes_before[step]
        known, codes = (self._state, history.arcs, history.log.presence, rules), self._plan.codes
        risk_sets.fill_block(
            *known, codes[:0] if rules.rivals else codes, choice, 0, drawn, *self._work
        )
        count = self._work[0][1]
        if rules.rivals:
            lists = drawn, count, block, listed
            count = shortlists.shortlist(*known, codes, *lists, source, choice.time[0], chance[1])
        sources, targets = block.source[:count], block.target[:count]
        if not count:
            return sources, targets, np.zeros(0)
        statistics = dict(zip(self._plan.needs, block.values[:, :count], strict=True))
        time = history.times[step : step + 1]
        rows = Candidates(sources, targets, zeros[:count], time, statistics)
        odds = self._utility.odds(rows) / block.density[:count]
        if self._utility.is_bounded and self._role != "source" and history.has_too_many_pairs():
            self._turn_to_repeats(odds, statistics[PAIR_EVENTS] > 0, np.minimum(sources, targets))
        return sources, targets, odds

    def _turn_to_repeats(self, odds: Floats, has_met: Bools, lower_end: Ints) -> None:
        """Pairs that have met take the odds of those that have not. A newcomer keeps its own."""
        is_fresh = ~has_met & (lower_end != NOBODY)
        repeats, fresh = odds[has_met].sum(), odds[is_fresh].sum()
        # Pairs that are passed over for their own counts stay so.
        if repeats > _ALL_BUT_NONE * fresh > 0:
            odds[has_met] *= 1 + fresh / repeats
            odds[is_fresh] *= _ALL_BUT_NONE
            self._history.held_back += 1

    def draw(self, count: int, source: int = NOBODY) -> list[Pair]:
        """So many choices, or none if there is no candidate."""
        history, side = self._history, self._history.log.target_side
        sources, targets, odds = self.odds(source, count)
        if min(history.unseen(0), history.unseen(side)) < 2:
            odds = (odds + 1e-300) * self._has_newcomers_enough(sources, targets, source)
        total = odds.cumsum()
        if not len(total) or not total[-1]:
            return []
        pairs = []
        if count == 1 or self._role == "pair":
            rows = total.searchsorted(history.rng.random(count) * total[-1], side="right")
        elif self._role == "source":
            rows = self._distinct(count, odds, sources, history.unseen(0))
        else:
            rows = self._distinct(count, odds, targets, history.unseen(side, source))
        for row in rows:
            one, other = int(sources[row]), int(targets[row])
            if one == NOBODY:
                one = history.newcomer(0, other)
            if other == NOBODY and self._role != "source":
                other = history.newcomer(side, one)
            pairs.append((one, other))
        return pairs

    def _distinct(self, count: int, odds: Floats, nodes: Ints, unseen: int) -> Ints:
        """The rows that win a race of exponential waits. They repeat only if too few can run."""
        rng, rows = self._history.rng, np.flatnonzero(odds > 0)
        waits = rng.exponential(size=len(rows))
        for at in np.flatnonzero(nodes[rows] == NOBODY):
            # The newcomer stands for many nodes, so it comes again and again.
            later = waits[at] + rng.exponential(size=min(count, unseen) - 1).cumsum()
            rows, waits = np.append(rows, np.full(len(later), rows[at])), np.append(waits, later)
        first = np.argsort(np.log(waits) - np.log(odds[rows]))[:count]
        return rng.permutation(np.resize(rows[first], count))

    def _has_newcomers_enough(self, sources: Ints, targets: Ints, source: int) -> np.ndarray:
        history, side = self._history, self._history.log.target_side
        new_source, new_target = sources == NOBODY, (targets == NOBODY) & (self._role != "source")
        left = history.unseen(side, source) - new_source * (side == 0)
        return (new_source <= history.unseen(0)) & (~new_target | (left > 0))
