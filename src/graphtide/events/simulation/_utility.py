"""One role's weighted sum of effects, each held within the range that the real log gave it."""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.core.errors import InputError
from graphtide.events.data.design import Sample
from graphtide.events.data.sweep import Measured
from graphtide.events.model.effect import Candidates, Effect, Role, Setting
from graphtide.events.model.formula import Term, effect_of
from graphtide.events.model.statistics import Count, Memory

HEADROOM = 2
_PASSED_OVER = 100.0
"""Finite, so that a count which all the candidates share changes nothing."""
_EVER = Memory("half-life")
PAIR_EVENTS = Count("pair", "source", _EVER)
_WATCHED: dict[Role, list[Count]] = {
    "source": [Count("sent", "source", _EVER)],
    "target": [PAIR_EVENTS, Count("received", "target")],
}
_WATCHED["pair"] = [*_WATCHED["target"], Count("sent", "source")]


class Bounds(NamedTuple):
    """Columns. ``low`` and ``high`` are of the factors, and then of the terms."""

    low: Floats
    high: Floats
    ceiling: Floats
    """Of the counts of events and of partners."""


class Utility:
    """A factor that several products share is worked out once."""

    def __init__(
        self, terms: Sequence[Term], setting: Setting, role: Role, held: Bounds | None = None
    ) -> None:
        self._places: dict[Term, int] = {}
        self._factors: list[Effect] = []
        self._terms = [effect_of(term, setting, self._shared) for term in terms]
        self._weights = np.array([term.weight or 0.0 for term in terms])
        self._held, self.is_bounded = held, held is not None
        needs = [need for each in self._factors for need in each.needs]
        counts = [n for n in needs if isinstance(n, Count) and n.memory.form == "half-life"]
        self._counted = tuple(dict.fromkeys(_WATCHED[role] + counts))
        self.reads = [*self._factors, Effect(self._counts, self._counted)]

    def _shared(self, term: Term, effect: Effect) -> Effect:
        if term not in self._places:
            self._places[term] = len(self._factors)
            self._factors.append(effect)
        read = itemgetter(self._places[term])
        return Effect(lambda rows: read(rows.statistics))

    def _values(self, rows: Candidates) -> Floats:
        count = len(self._factors)
        values = np.empty((count + len(self._terms), len(rows.choice)))
        for first, effects in ((0, self._factors), (count, self._terms)):
            for at, effect in enumerate(effects, first):
                values[at] = effect.values(rows)
            if self._held is not None:
                part = slice(first, first + len(effects))
                np.maximum(values[part], self._held.low[part], out=values[part])
                np.minimum(values[part], self._held.high[part], out=values[part])
            rows = Candidates(*rows[:-1], values)  # type: ignore[arg-type]
        return values

    def _counts(self, rows: Candidates) -> Floats:
        return np.array([rows.statistics[each] for each in self._counted])

    def odds(self, rows: Candidates) -> Floats:
        """In proportion to each candidate's probability."""
        utility = self._weights @ self._values(rows)[len(self._factors) :]
        if self._held is not None:
            utility -= _PASSED_OVER * (self._counts(rows) > self._held.ceiling).sum(axis=0)
        best = utility.max()
        if not np.isfinite(best):
            hint = "Scale its effects down, or take their logs."
            raise InputError("the model is not a finite number everywhere", hint=hint)
        return np.exp(utility - best)

    def bounds_in(self, sample: Sample) -> Bounds:
        """Over the real choices and their rivals, as a fit sees them."""

        def use(block: Measured) -> tuple[Floats, Floats, Floats]:
            values = self._values(block.rows)
            return values.min(axis=1), values.max(axis=1), self._counts(block.rows).max(axis=1)

        parts = sample.sweep(self.reads, use)
        low, high, most = (np.array(each).T[:, :, None] for each in zip(*parts, strict=True))
        return Bounds(low.min(axis=1), high.max(axis=1), HEADROOM * (most.max(axis=1) + 1))
