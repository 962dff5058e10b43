"""How long a pair whose link has ended stays away, if it ever comes back."""

from dataclasses import dataclass

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.events.removals.lives import Lives

NEVER = 2**62
_FIRST_OF_GROUP = np.array([0, 1, 2, 4, 8, 16])
"""Counts of earlier lives. A pair that has often come back is likelier to do so again."""
_FEWEST_IN_GROUP = 50


@dataclass(frozen=True)
class Absences:
    """For each group of pairs, Kaplan and Meier's share that is still away after so many steps."""

    curves: tuple[tuple[Ints, Floats], ...]

    @classmethod
    def of(cls, lives: Lives, last: int) -> "Absences":
        ended = lives.ended <= last
        came_back = np.roll(lives.is_return(), -1)
        length = (np.where(came_back, np.roll(lives.born, -1), last) - lives.ended)[ended]
        earlier, came_back = lives.earlier()[ended], came_back[ended]
        count = 1 + sum(
            (earlier >= first).sum() >= _FEWEST_IN_GROUP for first in _FIRST_OF_GROUP[1:]
        )
        group = _group_of(earlier, count)
        return cls(tuple(_curve(length[group == g], came_back[group == g]) for g in range(count)))

    def drawn(self, earlier: Ints, waited: Ints, rng: np.random.Generator) -> Ints:
        """The whole absence of pairs that are still away after ``waited`` steps, or ``NEVER``."""
        group, found = _group_of(earlier, len(self.curves)), np.empty(len(earlier), np.int64)
        for at in np.unique(group):
            (lengths, away), own = self.curves[at], group == at
            so_far = away[np.searchsorted(lengths, waited[own], "right") - 1]
            place = np.searchsorted(-away, -so_far * rng.random(len(so_far)), "right")
            found[own] = lengths[place]
        return found


def _group_of(earlier: Ints, count: int) -> Ints:
    return np.searchsorted(_FIRST_OF_GROUP[:count], earlier, "right") - 1


def _curve(length: Ints, came_back: Bools) -> tuple[Ints, Floats]:
    lengths, returns = np.unique(length[came_back], return_counts=True)
    at_risk = len(length) - np.searchsorted(np.sort(length), lengths)
    return np.concatenate([[0], lengths, [NEVER]]), np.append(
        1.0, np.cumprod(1 - returns / at_risk)
    )
