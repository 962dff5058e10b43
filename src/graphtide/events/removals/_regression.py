"""The hazard's likelihood, a complementary log-log regression, with errors that allow for ties.

As the steps shrink it becomes the likelihood of continuous time, so one fit serves both.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.numerics.tails import Z95, t95

_RIDGE, _FLAT, _MOST_STEPS = 1e-6, 1e-3, 100
_MOST_PERIODS, _REMOVALS_A_PERIOD = 8, 200
_MOST_BLOCKS, _REMOVALS_A_BLOCK, _FEWEST_GROUPS = 64, 10, 5


class Rows(NamedTuple):
    """Link-steps in time order."""

    values: Floats
    log_width: Floats
    is_removal: Bools
    weight: Floats
    step: Ints
    source: Ints
    target: Ints

    def select(self, rows: Any) -> "Rows":
        return Rows._make(each[rows] for each in self)

    def log_likelihood(self, log_rate: Floats) -> float:
        terms = -_expected(log_rate + self.log_width)
        terms[self.is_removal] = np.log(-np.expm1(terms[self.is_removal]))
        return float(self.weight @ terms)

    def stretches(self, count: int) -> Ints:
        """Of time, numbered from 0, with about equally many removals. A step is never split."""
        steps = self.step[self.is_removal]
        cuts = np.unique(steps[np.arange(1, count) * len(steps) // count])
        return np.searchsorted(cuts[cuts > steps[0]], self.step, side="right")


def _expected(log: Floats) -> Floats:
    return np.exp(np.clip(log, -200, 6))


class Regression:
    """The weights of some columns, beside a level for each of a few periods.

    Without the levels, a hazard that drifts would pass for an effect of degrees that grow.
    """

    def __init__(
        self, rows: Rows, weights: Floats, free: Bools, *, drifts: bool, ridge: float = _RIDGE
    ) -> None:
        self.rows, self.ridge = rows, ridge
        self.removals = int(rows.is_removal.sum())
        periods = min(self.removals // _REMOVALS_A_PERIOD, _MOST_PERIODS) if drifts else 1
        self._period = rows.stretches(max(periods, 1))
        self.periods = int(self._period[-1]) + 1
        self.is_constant = free & (np.ptp(rows.values, axis=0) < 1e-9)
        self.free = free & ~self.is_constant
        self.weights = np.where(self.is_constant, 0.0, weights)
        self._written = rows.values @ np.where(free, 0.0, weights)
        count = int(self.free.sum())
        self._design = np.zeros((len(rows.step), count + self.periods))
        self._design[np.arange(len(rows.step)), count + self._period] = 1
        varying = self._design[:, :count]
        varying[:] = rows.values[:, self.free]
        centre, self._scale = varying.mean(0), varying.std(0)
        varying -= centre
        varying /= self._scale
        start = self.weights[self.free] * self._scale
        risk = rows.weight * np.exp(np.clip(varying @ start + self._written, -200, 200))
        seen = np.bincount(self._period, rows.weight * rows.is_removal)
        levels = np.log(seen / np.bincount(self._period, risk * np.exp(rows.log_width)))
        self._prior = np.append(np.full(count, ridge), np.full(self.periods, 1e-9))
        point = self._climb(np.append(start, levels))
        self.weights[self.free] = point[:count] / self._scale
        *earlier, self.baseline = (point[count:] - centre @ self.weights[self.free]).tolist()
        firsts = rows.step[np.searchsorted(self._period, np.arange(1, self.periods))]
        self.earlier_periods = list(zip((firsts - 1).tolist(), earlier, strict=True))
        """The last step and the baseline of each."""
        self.log_likelihood = rows.log_likelihood(self._design @ point + self._written)

    def _height(self, point: Floats) -> float:
        fit = self.rows.log_likelihood(self._design @ point + self._written)
        return fit - float(self._prior @ point**2) / 2

    def _climb(self, point: Floats) -> Floats:
        rows, height = self.rows, self._height(point)
        for _ in range(_MOST_STEPS):
            expected = _expected(self._design @ point + self._written + rows.log_width)
            slope, bend = -expected, expected.copy()
            own = expected[rows.is_removal]
            slope[rows.is_removal] = pull = own / np.expm1(own)
            bend[rows.is_removal] = np.maximum(pull * (own + pull - 1), 0)
            self._scores = slope * rows.weight
            rooted = self._design * np.sqrt(bend * rows.weight)[:, None]
            self._information = rooted.T @ rooted
            self._covariance = np.linalg.inv(self._information + np.diag(self._prior))
            gradient = self._scores @ self._design - self._prior * point
            step = self._covariance @ gradient
            if step @ gradient < 1e-6:
                break
            for halvings in range(50):
                if (moved := self._height(point + step / 2**halvings)) > height:
                    break
            else:
                break
            point, height = point + step / 2**halvings, moved
        return point

    def unsettled(self) -> tuple[Bools, Bools]:
        """The effects that mimic others, and those whose best weight is infinite."""
        confounded, flat = self.is_constant.copy(), self.is_constant.copy()
        for marks, matrix in (
            (confounded, self._design.T @ self._design),
            (flat, self._information),
        ):
            sizes, directions = np.linalg.eigh(matrix)
            loads = (directions[:, sizes < _FLAT] ** 2).sum(1)
            marks[self.free] = loads[: len(self._scale)] > 1e-4
        return confounded, flat & ~confounded

    def errors(self, contrasts: Floats) -> tuple[Floats, Floats]:
        """For each row's sum of weights: the model's own error, and one to rely on.

        That is the largest of its own and two sandwich estimates. One takes stretches of time as
        the observations, and the other lets any two links with a node in common depend on each
        other. Each is widened as Student's t is, so that an interval is 1.96 errors each way.
        """
        rows, count = self.rows, len(self._scale)
        scaled = contrasts[:, self.free] / self._scale
        lever = self._covariance[:, :count] @ scaled.T
        own = np.sqrt(np.maximum((scaled.T * lever[:count]).sum(0), 0))

        def influence(*groups: Ints) -> Floats:
            places = np.concatenate(groups), np.tile(np.arange(len(rows.step)), len(groups))
            members = sparse.csr_array((np.tile(self._scores, len(groups)), places))
            return members[np.diff(members.indptr) > 0] @ self._design @ lever

        blocks = min(_MOST_BLOCKS, self.removals // _REMOVALS_A_BLOCK)
        by_time = influence(rows.stretches(max(blocks, 1))) ** 2
        by_node = influence(rows.source, rows.target) ** 2
        # Each link is in the sums of both its nodes, and should count once.
        low, high = np.minimum(rows.source, rows.target), np.maximum(rows.source, rows.target)
        link = np.unique(low.astype(np.int64) << 32 | high, return_inverse=True)[1]
        robust = own
        for squares, twice in ((by_time, 0), (by_node, (influence(link) ** 2).sum(0))):
            if (groups := len(squares)) >= _FEWEST_GROUPS:
                variance = np.maximum(squares.sum(0) - twice, 0) * groups / (groups - 1)
                robust = np.maximum(robust, np.sqrt(variance) * t95(groups - 1) / Z95)
        return own, robust
