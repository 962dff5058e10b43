"""The parts of a comparison. They are saved, so their fields keep their names."""

from dataclasses import dataclass
from typing import Literal

Scale = Literal["weight", "shape", "logarithmic"]
"""Numbers of one scale share a panel. Two of the last kind are compared by their ratio."""
Method = Literal["likelihood_ratio", "wald", "vuong"]
LEVEL = 0.05


@dataclass(frozen=True)
class Estimate:
    """One number of a model. One that was written has no error and no interval."""

    role: str
    term: str
    name: str
    scale: Scale
    estimate: float
    std_error: float | None
    """It allows for bursts."""
    low: float | None
    high: float | None
    """Of a 95% interval. None also where any value suits the data."""
    fixed: bool
    unsettled: bool
    likeliest: float | None = None
    """Where twins guided the estimate: the value that the error is about."""

    @property
    def row(self) -> tuple[str, str, str]:
        """The same for the same number of any model."""
        return self.role, self.term, self.name


@dataclass(frozen=True)
class ComparedModel:
    name: str
    model: str
    data_set: int
    """From 1. Models that share it explain the same choices among the same candidates."""
    log_likelihood: float
    choices: int
    fitted_numbers: int
    aic: float
    bic: float
    c0: float | None
    parameters: tuple[Estimate, ...]


@dataclass(frozen=True)
class ModelTest:
    """Whether one of two models of the same data explains it better."""

    first: str
    second: str
    roles: tuple[str, ...]
    """Those that were compared, where they are not all that the two have."""
    test: Method | None
    """None if there is no sound one, or no need of one."""
    reason: str
    gain: float | None = None
    """The second's log-likelihood less the first's, on the choices that were compared."""
    statistic: float | None = None
    inflation: float | None = None
    """What a likelihood ratio was divided by, to allow for bursts and for unequal nodes."""
    degrees_of_freedom: float | None = None
    p_value: float | None = None
    adjusted_p_value: float | None = None
    """By Holm's method, over all the pairs."""
    better: str | None = None
    """The name of the one that is clearly better, if either is."""


@dataclass(frozen=True)
class Difference:
    """Whether one number differs between models of two data sets."""

    first: str
    second: str
    role: str
    term: str
    name: str
    difference: float
    """The second's less the first's."""
    z: float
    p_value: float
    adjusted_p_value: float
    """By Holm's method, over all the differences."""
