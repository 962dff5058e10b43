"""The growth likelihood of one law on one history."""

from functools import cached_property

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.likelihood.mixture import Sums
from graphtide.growth.data.protocol import HistoryLike
from graphtide.growth.likelihood.evaluation import THREADS_FROM, LocalEvaluator, scorer_of
from graphtide.growth.model.law import Law, Role
from graphtide.growth.model.pair_tables import pair_factors
from graphtide.growth.model.parameters import Space
from graphtide.growth.model.weight_tables import WeightsOutOfRange, weigh
from graphtide.numerics.newton import ValueAndGradient

BLOCKS = 100
"""The blocks of time whose scores give robust errors. A large pass yields them as it goes."""
ORDER_SAMPLES = 32
_SUMS_KEPT = 32
_MOST_SAMPLED_DRAWS = 2**25
_PILOT_PARTS = 32


class Likelihood:
    """The log-likelihood of the ``roles``' choices in ``batches``, at any point of ``space``."""

    def __init__(
        self, history: HistoryLike, law: Law, roles: tuple[Role, ...], batches: range
    ) -> None:
        law.check_direction(history.directed)
        for role in roles:
            law.check_modes(role, history.sides is not None)
        self.history, self.roles = history, roles
        self.space = Space(law, history.population)
        self.evaluator = scorer_of(history).evaluator(self.space, roles, batches)
        self.samples_orders = True
        """If False, every large set is scored by the quicker formula that ignores order."""
        self.narrow(batches)

    def narrow(self, batches: range) -> None:
        """From now on score only ``batches``, which lie within those first given."""
        self.batches = batches
        self.choices = sum(self.history.choices(role, batches) for role in self.roles)
        blocks = BLOCKS if self.choices > THREADS_FROM else 1
        self._blocks = self.history.cut(self.roles, batches, blocks)
        self._recent: dict[bytes, Sums] = {}

    @property
    def has_large_sets(self) -> bool:
        return self.evaluator.has_large_sets

    @cached_property
    def pilot(self) -> "Likelihood":
        """The same law on the first few of these choices."""
        first, stop = map(int, self.history.cut(self.roles, self.batches, _PILOT_PARTS)[:2])
        return Likelihood(self.history, self.space.law, self.roles, range(first, stop))

    def borrow(self, other: "Likelihood", point: Floats) -> None:
        """Spare the passes that ``other``, of the same choices, has made in this process."""
        if isinstance(self.evaluator, LocalEvaluator) and isinstance(
            other.evaluator, LocalEvaluator
        ):
            self.evaluator.borrow(other.evaluator, point)

    def check(self, point: Floats) -> None:
        """Raise if a term's weights at ``point`` are too far apart to compute with."""
        for term in self.space.law_at(point).terms:
            weigh(term, self.history.population)
            pair_factors([term], self.history.population, self.roles[:1])

    def value(self, point: Floats) -> float:
        return float(self.sums(point, self._blocks, gradient=False).value.sum())

    def value_and_gradient(self, point: Floats) -> ValueAndGradient:
        try:
            sums = self.sums(point, self._blocks)
        except WeightsOutOfRange:
            return ValueAndGradient(-np.inf, np.zeros(len(point)), np.eye(len(point)))
        return ValueAndGradient(float(sums.value.sum()), sums.score.sum(axis=0), sums.outer)

    def sums(self, point: Floats, cuts: Ints, *, gradient: bool = True) -> Sums:
        """The value and the score of each block of batches between two ``cuts``."""
        if not (gradient and np.array_equal(cuts, self._blocks)):
            return self.evaluator.sums(point, cuts, gradient)
        key = point.tobytes()
        if key not in self._recent:
            if len(self._recent) == _SUMS_KEPT:
                del self._recent[next(iter(self._recent))]
            self._recent[key] = self.evaluator.sums(point, cuts, gradient)
        return Sums(*(part.copy() for part in self._recent[key]))

    def sample_orders(self, point: Floats, samples: int = ORDER_SAMPLES) -> bool:
        """Make large sets accurate near ``point``. Returns whether any set needed it."""
        if not (self.has_large_sets and self.samples_orders):
            return False
        # Rounded, so that noise in the last digits of an estimate never changes the orders.
        point = np.round(self.space.unsigned(point), 3)
        self._recent.clear()
        draws = self.evaluator.ordered_draws(point)
        affordable = _MOST_SAMPLED_DRAWS // max(draws, 1)
        self.evaluator.sample_orders(point, max(4, min(samples, affordable)))
        return draws > 0


def log_likelihood(
    history: HistoryLike, law: Law, roles: tuple[Role, ...], batches: range
) -> float:
    """The score of a law whose numbers are all written."""
    likelihood = Likelihood(history, law, roles, batches)
    likelihood.sample_orders(likelihood.space.start)
    return likelihood.value(likelihood.space.start)


def random_log_likelihood(history: HistoryLike, roles: tuple[Role, ...], batches: range) -> float:
    """The score of ``random``, which c0 is measured from."""
    return scorer_of(history).random_log_likelihood(roles, batches)
