"""The conditional logit: its optimum, and the directions in which the events fix nothing."""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats
from graphtide.events._kernels.logit import weigh
from graphtide.events.data.design import Design

_BLOCK_ROWS = 8192
_RIDGE = 1e-6
"""Far too weak to move an estimate, but it gives an optimum where none is finite."""
SEARCH_RIDGE = 0.1
"""Among a search's many effects, some rare one would else run off to infinity."""
_FLAT, _ROUGH = 1e-3, 20.0
_MOST_STEPS = 100


class Point(NamedTuple):
    weights: Floats
    log_likelihoods: Floats
    scores: Floats
    """Both by choice."""
    information: Floats


class Logit:
    """A run of a design's choices."""

    def __init__(self, design: Design, choices: slice = slice(None)) -> None:
        first, stop, _ = choices.indices(len(design.size))
        self.design, self.start = design, design.start[first : stop + 1]
        marks = np.arange(self.start[0], self.start[-1], _BLOCK_ROWS)
        self._cuts = np.unique([*np.searchsorted(self.start, marks), stop - first])

    def _utility(self, weights: Floats, start: int, stop: int) -> Floats:
        return self.design.values[start:stop].astype(np.float64) @ weights

    def at(self, weights: Floats) -> Point:
        count, effects = len(self.start) - 1, len(weights)
        point = Point(
            weights, np.empty(count), np.empty((count, effects)), np.zeros((effects,) * 2)
        )
        for first, stop in zip(self._cuts, self._cuts[1:], strict=False):
            start = self.start[first : stop + 1]
            utility = self._utility(weights, start[0], start[-1])
            utility += self.design.offset[start[0] : start[-1]]
            centred = np.empty((len(utility), effects))
            outputs = point.scores[first:stop], point.log_likelihoods[first:stop]
            weigh(self.design.values, utility, start, centred, *outputs)
            point.information[...] += centred.T @ centred
        return point

    def probabilities(self, weights: Floats) -> Floats:
        """By row: that it is the one chosen, among the sampled rivals."""
        rows, heads = slice(self.start[0], self.start[-1]), self.start[:-1] - self.start[0]
        utility = self.design.values[rows] @ weights.astype(np.float32) + self.design.offset[rows]
        odds = np.exp(utility - np.maximum.reduceat(utility, heads).repeat(np.diff(self.start)))
        return odds / np.add.reduceat(odds, heads).repeat(np.diff(self.start))

    def log_likelihoods(self, weights: Floats, *, among_all: bool = False) -> Floats:
        """Among the sampled rivals, or an estimate of that among all the candidates."""
        found = []
        for first, stop in zip(self._cuts, self._cuts[1:], strict=False):
            start = self.start[first : stop + 1]
            rows, heads = slice(start[0], start[-1]), start[:-1] - start[0]
            utility = self._utility(weights, start[0], start[-1])
            with np.errstate(divide="ignore"):
                utility += (
                    np.log(self.design.share[rows]) if among_all else self.design.offset[rows]
                )
            top = np.maximum.reduceat(utility, heads)
            total = np.add.reduceat(np.exp(utility - top.repeat(np.diff(start))), heads)
            found.append(utility[heads] - top - np.log(total))
        return np.concatenate(found)


class Optimiser:
    """Newton's method, in units of each effect's spread among equally likely rivals."""

    def __init__(self, logit: Logit, ridge: float = _RIDGE) -> None:
        self.logit, self.ridge = logit, ridge
        self.blind = logit.at(np.zeros(logit.design.values.shape[1]))
        spread = np.sqrt(np.diag(self.blind.information) / len(self.blind.scores))
        self.scale = np.where(spread > 0, spread, 1.0)

    def scaled(self, information: Floats, free: Bools) -> Floats:
        return information[np.ix_(free, free)] / np.outer(self.scale[free], self.scale[free])

    def covariance(self, point: Point, free: Bools) -> Floats:
        curvature = self.scaled(point.information, free) + self.ridge * np.eye(free.sum())
        return np.linalg.inv(curvature) / np.outer(self.scale[free], self.scale[free])

    def _height(self, point: Point, free: Bools) -> float:
        penalty = self.ridge / 2 * ((point.weights * self.scale)[free] ** 2).sum()
        return float(point.log_likelihoods.sum() - penalty)

    def optimum(self, weights: Floats, free: Bools, tolerance: float = 1e-7) -> Point:
        """The weights that are not ``free`` stay as they are."""
        point = self.logit.at(weights) if weights.any() else self.blind
        for _ in range(_MOST_STEPS):
            gradient = (point.scores.sum(0) - self.ridge * self.scale**2 * point.weights)[free]
            step = np.zeros(len(free))
            step[free] = self.covariance(point, free) @ gradient
            if step[free] @ gradient < tolerance:
                return point._replace(weights=point.weights + step)
            for halvings in range(20):
                moved = self.logit.at(point.weights + step / 2**halvings)
                if self._height(moved, free) > self._height(point, free):
                    break
            else:
                break
            point = moved
        return point

    def redundant(self, free: Bools) -> int:
        """How many of these effects add nothing to the others."""
        return int((np.linalg.eigvalsh(self.scaled(self.blind.information, free)) < _FLAT).sum())

    def unsettled(self, point: Point, free: Bools) -> tuple[Bools, Bools]:
        """The effects that mimic others, and those whose best weight is infinite."""
        confounded, flat = np.zeros((2, len(free)), np.bool_)
        for marks, information in ((confounded, self.blind.information), (flat, point.information)):
            sizes, directions = np.linalg.eigh(self.scaled(information, free))
            marks[free] = (directions[:, sizes < _FLAT] ** 2).sum(1) > 0.01
        return confounded, flat & ~confounded


def rough_fit(design: Design, choices: slice, start: Floats) -> Point:
    """Every weight, with a search's ridge. Only ``weights`` has taken the last step."""
    optimiser = Optimiser(Logit(design, choices), SEARCH_RIDGE)
    return optimiser.optimum(start, np.ones(len(start), np.bool_), _ROUGH)
