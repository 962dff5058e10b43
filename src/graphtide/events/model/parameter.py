"""One fitted number, of any role."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from scipy import special

from graphtide.events.model.effect import Role
from graphtide.numerics.tails import Z95

Unsettled = Literal["confounded", "separated"]


@dataclass(frozen=True)
class EventParameter:
    """One number of a model. A number that was written has no error."""

    role: Role
    term: str
    """The bare name, such as ``inertia``."""
    effect: str
    """The whole effect, such as ``inertia(1d)``."""
    name: Literal["weight", "half_life"]
    """A half-life is in the network's own numbers, or in seconds if its times are dates."""
    estimate: float
    std_error: float | None = None
    """From the curvature of the likelihood. It is right if the model is."""
    robust_error: float | None = None
    """It also allows for bursts and unequal nodes, and gives the 95% interval and the p-value."""
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    fixed: bool = False
    unsettled: Unsettled | None = None
    """``confounded`` if it is constant or other effects add up to it, and ``separated`` if the
    likelihood rises for ever as it grows."""

    def with_errors(
        self, error: float, robust: float, *, confounded: bool, separated: bool
    ) -> "EventParameter":
        """A fitted weight, with its interval and its p-value. An unsettled one has no bound."""
        trouble: Unsettled | None = (
            "confounded" if confounded else "separated" if separated else None
        )
        if trouble:
            error = robust = math.inf
        return replace(
            self,
            std_error=error,
            robust_error=robust,
            low=self.estimate - Z95 * robust,
            high=self.estimate + Z95 * robust,
            p_value=None if trouble else float(2 * special.ndtr(-abs(self.estimate) / robust)),
            unsettled=trouble,
        )

    def is_clear(self, among: int = 1) -> bool:
        """Whether it differs from zero at the 5% level, shared ``among`` so many tests."""
        return self.p_value is not None and among * self.p_value < 0.05
