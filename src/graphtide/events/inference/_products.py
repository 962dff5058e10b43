"""Finding the products of two effects that a model lacks, by score tests of them all at once."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from graphtide.core.arrays import Floats, Ints
from graphtide.events.data.design import Design
from graphtide.events.inference.logit import Logit, Point, rough_fit

Matrix = NDArray[np.float32]

_ROUNDS, _A_ROUND = 3, 15
MOST_PRODUCTS = _ROUNDS * _A_ROUND
_CONTRASTS, _BLOCK_CHOICES = 12_000, 128
_COLLINEAR = 1e-3
"""The share by which a variance is raised, so that a near copy of an effect does not pass."""


class Factors(NamedTuple):
    """The first ``varying`` are a design's first columns. The rest describe only the source."""

    chosen: Matrix
    """By choice and factor: the value for what was chosen."""
    varying: int

    @property
    def products(self) -> int:
        """How many there are that can tell candidates apart."""
        return self.varying * (2 * self.chosen.shape[1] - self.varying + 1) // 2

    def padded(self, values: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.pad(values[:, : self.varying], ((0, 0), (0, self.chosen.shape[1] - self.varying)))


class Grown(NamedTuple):
    design: Design
    pairs: list[tuple[int, int]]
    """Each product's factors."""
    weights: Floats
    """Near the optimum."""


def with_products(
    design: Design, weights: Floats, factors: Factors, earlier: int, rng: np.random.Generator
) -> Grown:
    """Fit from these weights, add the clearest products, and so on, by the ``earlier`` choices."""
    pairs: list[tuple[int, int]] = []
    for _ in range(_ROUNDS):
        point = rough_fit(design, slice(earlier), weights)
        found = _clearest(Logit(design, slice(earlier)), point, factors, rng)
        pairs, weights = pairs + found, np.append(point.weights, np.zeros(len(found)))
        if not found:
            break
        design = widened(design, factors, found)
    return Grown(design, pairs, weights)


def product_scores(point: Point, factors: Factors) -> Floats:
    """The slope of the log-likelihood in each product's weight, from the factors' moments."""
    scores = factors.padded(point.scores)
    mixed = scores.T @ factors.chosen[: len(scores)]
    information = factors.padded(factors.padded(point.information).T)
    return mixed + mixed.T - scores.T @ scores - information


def _clearest(
    logit: Logit, point: Point, factors: Factors, rng: np.random.Generator
) -> list[tuple[int, int]]:
    """Each is judged beside the model's effects, and the products that were found before it."""
    rows, choice, root = _contrasts(logit, point.weights, rng)
    effects, chosen = logit.design.values[rows], factors.chosen[choice].astype(np.float64)
    rival = chosen + factors.padded(effects)
    rival, chosen = (each * np.sqrt(root)[:, None] for each in (rival, chosen))

    def along(direction: Floats) -> Floats:
        """The inner product of every product's contrasts with these."""
        return (rival.T * direction) @ rival - (chosen.T * direction) @ chosen

    both = rival * chosen
    variance = (rival**2).T @ rival**2 - 2 * both.T @ both + (chosen**2).T @ chosen**2
    # A product that is seldom anything but 0 may have escaped the sample.
    left, score = (1 + _COLLINEAR) * variance + 1, product_scores(point, factors)
    # What the model's effects explain comes off, as does the slope that a rough fit has left.
    columns = effects * root[:, None]
    lengths = np.linalg.norm(columns, axis=0) + 1e-12
    sizes, turns = np.linalg.eigh((columns / lengths).T @ (columns / lengths))
    turns = turns / lengths[:, None] / np.sqrt(sizes + 1e-6)
    basis = list((columns @ turns).T)
    for direction, slope in zip(basis, point.scores.sum(0) @ turns, strict=True):
        shared = along(direction)
        left, score = left - shared**2, score - slope * shared

    found, clear = [], special.ndtri(0.025 / factors.products) ** 2
    for _ in range(_A_ROUND):
        strength = np.triu(score**2 / left.clip(1))
        one, other = divmod(int(strength.argmax()), len(strength))
        if strength[one, other] < clear:
            break
        found.append((one, other))
        direction = rival[:, one] * rival[:, other] - chosen[:, one] * chosen[:, other]
        for each in basis:
            direction -= (each @ direction) * each
        # Where rounding has used up what is left, a direction longer than 1 would feed on itself.
        length = np.sqrt(max(left[one, other], direction @ direction, 1))
        basis.append(direction / length)
        shared = along(basis[-1])
        left, score = left - shared**2, score - score[one, other] / length * shared
        score[one, other] = 0
    return found


def _contrasts(
    logit: Logit, weights: Floats, rng: np.random.Generator
) -> tuple[Ints, Ints, Floats]:
    """Rivals drawn by their probabilities, their choices, and a factor for each.

    Times that factor, their squared differences from what was chosen sum to about the information.
    """
    probability = logit.probabilities(weights)
    probability[logit.start[:-1]] = 0
    total = probability.cumsum()
    marks = (np.arange(_CONTRASTS) + rng.random(_CONTRASTS)) * total[-1] / _CONTRASTS
    rows, copies = np.unique(np.searchsorted(total[:-1], marks), return_counts=True)
    choice = np.searchsorted(logit.start, rows, side="right") - 1
    return rows, choice, np.sqrt(copies * total[-1] / _CONTRASTS / 2)


def widened(design: Design, factors: Factors, pairs: list[tuple[int, int]]) -> Design:
    """With a further column for each product."""
    one, other = np.array(pairs, np.int64).reshape(-1, 2).T
    values = np.empty((len(design.values), design.values.shape[1] + len(pairs)), np.float32)
    for first in range(0, len(design.size), _BLOCK_CHOICES):
        start = design.start[first : first + _BLOCK_CHOICES + 1]
        old = design.values[start[0] : start[-1]]
        chosen = factors.chosen[first : first + _BLOCK_CHOICES].repeat(np.diff(start), axis=0)
        rival = chosen + factors.padded(old)
        new = rival[:, one] * rival[:, other] - chosen[:, one] * chosen[:, other]
        np.concatenate([old, new], axis=1, out=values[start[0] : start[-1]])
    return replace(design, values=values)
