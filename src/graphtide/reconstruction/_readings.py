"""Measurements at the nodes of a network whose links are unknown."""

from dataclasses import dataclass

import numpy as np

from graphtide.core.arrays import Bools, Floats
from graphtide.core.errors import InputError


@dataclass(frozen=True, eq=False)
class Readings:
    """A row a measurement and a column a node. NaN marks a reading that is missing.

    In a grid, states are angles or voltages and flows are injections, so that a node's flow is the
    sum over its links of weight times (its state less its neighbour's).
    """

    nodes: tuple[str, ...]
    states: Floats
    flows: Floats
    restarts: tuple[int, ...] = ()
    """The rows, counted from 0, at which a new run begins. No step leads into one."""

    def __post_init__(self) -> None:
        for name in ("states", "flows"):
            values = np.atleast_2d(np.array(getattr(self, name), np.float64))
            if values.ndim != 2 or values.shape[1] != len(self.nodes):
                raise InputError(f"{name} needs a column for each of {len(self.nodes):,} nodes")
            if np.isinf(values).any():
                raise InputError(f"{name} holds an infinite value", hint="Mark a gap with NaN.")
            object.__setattr__(self, name, values)
        if len(self.states) != len(self.flows):
            raise InputError(
                f"there are {len(self.states):,} rows of states and {len(self.flows):,} of flows"
            )
        object.__setattr__(self, "nodes", tuple(map(str, self.nodes)))
        if len(set(self.nodes)) < len(self.nodes):
            raise InputError("two nodes have one name", hint="Name each once.")
        if not all(0 <= row < len(self.states) for row in self.restarts):
            raise InputError(f"a run restarts outside the {len(self.states):,} rows")

    @property
    def follows(self) -> Bools:
        """The rows that come a step after the one before them."""
        return np.isin(np.arange(len(self.states)), (0, *self.restarts), invert=True)

    @property
    def measured(self) -> Bools:
        """The nodes whose flow was read at least once."""
        return np.asarray(~np.isnan(self.flows).all(axis=0))
