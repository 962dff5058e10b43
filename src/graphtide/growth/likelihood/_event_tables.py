"""What each term of a law makes of one role's events, and their score under a mixture."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.core.executors import parallel_map
from graphtide.growth._kernels.likelihood import mixture, orders
from graphtide.growth._kernels.likelihood.large_sets import score_large_sets
from graphtide.growth._kernels.likelihood.mixture import Affinities, Orders, Sets, Sums, TermMixture
from graphtide.growth._kernels.likelihood.pairs import score_pairs
from graphtide.growth._kernels.likelihood.small_sets import score_small_sets
from graphtide.growth.data.pass_cache import Rows
from graphtide.growth.likelihood.passes import Passes
from graphtide.growth.model.law import Role, is_new

PARTS = 8
"""Work is always cut the same way, so that the count of cores never changes a sum's last digits."""

_NO_WALKS = Affinities(
    np.empty((0, 0)), np.empty(0, np.int64), np.empty((0, 0)), np.empty((0, 2), np.int64)
)


class EventTable:
    """What each term makes of one role's events in a span of batches."""

    def __init__(self, passes: Passes, role: Role, batches: range, params: int) -> None:
        self.passes, self.role, self.batches = passes, role, batches
        self.events = passes.choices.events[role]
        self.first, self.stop = map(int, self.events.batch_start[[batches.start, batches.stop]])
        self.start = self.events.start[self.first : self.stop + 1] - self.events.start[self.first]
        self.draws = 2 if role == "internal" and not passes.choices.log.directed else 1
        self.chosen = np.zeros((self.draws * int(self.start[-1]), params))
        self.rest = np.zeros((self.stop - self.first if is_new(role) else 0, params))
        self.has_large_sets = passes.has_large_sets(role, batches)

    def columns(self, params: slice) -> tuple[Rows, Rows]:
        """Those of one term."""
        choice, event = int(self.events.start[self.first]), self.first * is_new(self.role)
        return Rows(self.draws * choice, self.chosen[:, params]), Rows(event, self.rest[:, params])

    def within(self, found: Affinities) -> Affinities:
        """Those of its own events."""
        choices = slice(self.events.start[self.first], self.events.start[self.stop])
        start = found.start[self.first : self.stop + 1]
        return found._replace(
            reach=found.reach[:, choices], start=start, first=found.first[:, choices]
        )


class SetTable(EventTable):
    def __init__(self, passes: Passes, role: Role, batches: range, params: int) -> None:
        super().__init__(passes, role, batches, params)
        old = passes.choices.candidates_of_sets(role, batches)
        self.sets = Sets(self.start, old, self.chosen, self.rest, _NO_WALKS)
        self.orders = mixture.no_orders()
        self._by_term: dict[int, Affinities] = {}

    def fill_random(self, param: int) -> None:
        self.chosen[:, param] = 1.0
        self.rest[:, param] = self.sets.old - np.diff(self.start)

    def fill_walk(self, param: int, found: Affinities) -> None:
        self._by_term[param] = self.within(found)

    def join_walks(self, mix: TermMixture) -> None:
        """After the last ``fill_walk``."""
        params = sorted(self._by_term)
        reach, start, pair, row, first = zip(*map(self._by_term.get, params), strict=True)
        before = np.cumsum([0, *map(len, pair)])
        places = np.argsort(mix.walk[mix.walk >= 0]) if len(params) > 1 else slice(None)
        rows = _stacked([each + offset for each, offset in zip(row, before, strict=False)])
        joined: list[Any] = [_stacked(reach)[places], start[0], _stacked(pair), rows[places]]
        if any(map(len, first)):
            uniform = 1 / np.repeat(self.sets.old, np.diff(self.start))[None]
            joined.append(_stacked([each if len(each) else uniform for each in first])[places])
        # One layout, so that the kernels are compiled once.
        self.sets = self.sets._replace(affinities=Affinities(*map(np.ascontiguousarray, joined)))
        if len(self.orders.row):
            orders.weigh_orders(self.sets, mix, self.orders, np.empty(mixture.MAX_ORDERED))

    def score(self, mix: TermMixture, cuts: Ints, gradient: bool, sums: Sums) -> None:
        score_small_sets(self.sets, mix, cuts, gradient, sums)
        if self.has_large_sets:
            score_large_sets(self.sets, self.orders, mix, cuts, gradient, sums)

    def ordered_draws(self, mix: TermMixture) -> int:
        return int(np.diff(self.start)[orders.order_matters(self.sets, mix)].sum())

    def sampled(self, mix: TermMixture, samples: int) -> Orders:
        matters = orders.order_matters(self.sets, mix)
        found = orders.blank_orders(self.sets, matters, samples)
        if matters.any():
            sample = partial(orders.sample_orders, self.sets, mix, orders=found)
            parallel_map(sample, np.array_split(np.flatnonzero(matters), PARTS))
        return found


class PairTable(EventTable):
    def fill_random(self, param: int) -> None:
        np.divide(1.0, self.passes.candidates(self.batches), out=self.chosen[:, param])

    def fill_walk(self, param: int, found: Affinities) -> None:
        """For second ends: the head and then, if undirected, the tail."""
        reach, start, pair, row, _ = self.within(found)
        orders = 1 if self.passes.choices.log.directed else 2
        candidates = self.passes.candidates(self.batches)
        for first in range(orders):
            draws = slice(2 * first + 1, None, 2 * orders)
            total, own = reach[:, first::2], pair[row[:, 1 - first], start[0] : start[-1]]
            out, is_weighed = self.chosen[draws, param : param + len(reach)].T, total[0] > 0
            out[0], out[1:] = 1 / candidates[draws], 0.0
            np.divide(own[0], total[0], out=out[0], where=is_weighed)
            np.divide(own[1:] - out[0] * total[1:], total[0], out=out[1:], where=is_weighed)

    def score(self, mix: TermMixture, cuts: Ints, gradient: bool, sums: Sums) -> None:
        log = self.passes.choices.log
        score_pairs(self.chosen, log.directed, mix, cuts, gradient, sums)
        if len(log.side) and not log.directed:
            # The first end is as likely to come from either side.
            sums.value[:] -= np.log(2) * np.diff(cuts)


def _stacked(arrays: Sequence[Floats]) -> Floats:
    """One array is not copied, since it may be as large as the history."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
