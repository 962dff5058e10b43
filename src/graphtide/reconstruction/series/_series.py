"""States in runs, on one scale."""

from dataclasses import dataclass, replace

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.reconstruction._imputation import standardised
from graphtide.reconstruction._readings import Readings

TWIN_CORRELATION = 0.9999
_FEWEST_MEANS = 50


@dataclass(frozen=True, eq=False)
class Series:
    """A row a time, and a column for each node whose state varies."""

    nodes: Ints
    """Their places in the readings."""
    values: Floats
    """Of mean 0 and variance 1. A gap holds the last value that was read, and never a later one."""
    read: Bools
    scale: Floats
    age: Ints
    """Each row's steps since its run began."""

    @classmethod
    def of(cls, readings: Readings) -> "Series":
        values, _, scale = standardised(readings.states)
        nodes, rows = np.flatnonzero(scale), np.arange(len(values))
        values, first = values[:, nodes], ~readings.follows
        read = ~np.isnan(values)
        last = np.maximum.accumulate(rows[:, None] * (read | first[:, None]), axis=0)
        held = np.take_along_axis(np.nan_to_num(values), last, axis=0)
        return cls(nodes, held, read, scale[nodes], rows - np.maximum.accumulate(rows * first))

    def back(self, steps: int) -> Floats:
        """The values so many steps earlier. A run is taken to have rested before it began."""
        return self.values[np.arange(len(self.age)) - np.minimum(self.age, steps)]

    def coarser(self) -> "Series | None":
        """Means over as many steps as the states remember, if they are read far more often."""
        power, first, second = (np.mean(self.values * self.back(lag)) for lag in range(3))
        if second > power / 10:
            # The noise of reading is no part of what fades, and shows only at a lag of 0.
            power = np.clip(first**2 / second, first, power)
        width = 1
        while width * _FEWEST_MEANS <= self.age.max():
            if np.mean(self.values * self.back(width)) < power / 2:
                break
            width += 1 + width // 4
        if width < 3:
            return None
        ends = self.age % width == width - 1
        means = np.mean([self.back(steps)[ends] for steps in range(width)], axis=0)
        return replace(self, values=means, read=self.read[ends], age=self.age[ends] // width)

    @property
    def stepped(self) -> Bools:
        """The cells that were read, and a step earlier in their run too."""
        return self.read & np.roll(self.read, 1, axis=0) & (self.age > 0)[:, None]


def discounted(probability: Floats, log_odds: Floats, doubt: float) -> Floats:
    """Lowered by the chance that the model itself misleads, which strong evidence wears down.

    That chance falls far more slowly than the model's own, so no two links are tied at 1.
    """
    return probability * (1 - doubt / (1 + np.maximum(log_odds, 0)))
