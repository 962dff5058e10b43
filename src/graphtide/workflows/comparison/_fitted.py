"""What a comparison asks of a fitted model, of growth or of events."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from graphtide.network import Network
from graphtide.workflows.comparison._nesting import Nesting
from graphtide.workflows.comparison._records import ComparedModel, Estimate


@dataclass(frozen=True)
class Score:
    """How well a model explains some roles' choices."""

    log_likelihood: float
    numbers: int
    luck: float
    """The log-likelihood that fitting and searching could have gained from noise alone."""
    searched: bool = False
    guided: bool = False
    converged: bool = True
    rivals: tuple[int, ...] = ()
    """For each role, how many were sampled for a choice."""
    sample: Hashable = None
    """Equal for two fits only if they drew the same choices and rivals. None if neither was."""
    block_choices: tuple[int, ...] = ()
    block_log_likelihoods: tuple[float, ...] = ()
    redrawn: "Score | None" = None
    """The same model's, among as many rivals as the others that it is compared with."""


def luck_of(numbers: int, inflations: Iterable[float | None], tried: int) -> float:
    """A number gains a half on average, and the best of many tries about their logarithm more."""
    known = [each for each in inflations if each is not None]
    return numbers * float(np.mean(known or [1.0])) * (0.5 + math.log(max(tried, 1)))


def summed_blocks(roles: Sequence[Any]) -> dict[str, Any]:
    """Those fields of a ``Score``. None if any role was saved without them."""
    if not all(each.block_choices for each in roles):
        return {}
    return {
        name: tuple(map(sum, zip(*(getattr(each, name) for each in roles), strict=True)))
        for name in ("block_choices", "block_log_likelihoods")
    }


@dataclass(frozen=True)
class Fitted(ABC):
    name: str
    fit: Any

    @property
    @abstractmethod
    def counts(self) -> tuple[Hashable, ...]:
        """What two fits of the same choices must share."""

    @property
    @abstractmethod
    def roles(self) -> dict[str, int]:
        """The parts of the data that it explains, each with the count of choices fitted."""

    @abstractmethod
    def estimates(self) -> Iterable[Estimate]: ...

    @abstractmethod
    def score(self, roles: Sequence[str]) -> Score: ...

    @abstractmethod
    def within(self, larger: Self, roles: Sequence[str]) -> Nesting | None: ...

    @abstractmethod
    def scored_on(self, net: Network, covariates: Any, rivals: int = 0) -> Self | None:
        """With the digest and blocks that ``net`` gives it. None if it was fitted to other data.

        Given ``rivals``, an event model is also scored among so many.
        """

    @property
    @abstractmethod
    def c0(self) -> float | None: ...

    @property
    def digest(self) -> str | None:
        return self.fit.digest

    def has_choices_of(self, other: Self) -> bool:
        """As far as the two can tell."""
        digests = {self.digest, other.digest} - {None}
        return len(digests) < 2 and self.counts == other.counts

    @abstractmethod
    def cautions(self) -> Iterable[str]:
        """Each follows the names of the models that it is about."""

    @cached_property
    def numbers(self) -> int:
        return sum(self.score([role]).numbers for role in self.roles)

    def column(self, data_set: int) -> ComparedModel:
        fit = self.fit
        return ComparedModel(
            self.name,
            fit.model,
            data_set,
            fit.log_likelihood,
            fit.choices,
            self.numbers,
            fit.aic,
            self.numbers * math.log(max(fit.choices, 1)) - 2 * fit.log_likelihood,
            self.c0,
            tuple(self.estimates()),
        )
