"""Choosing a hazard's effects, judging it on later removals, and its weights' intervals."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from graphtide.core.arrays import Floats
from graphtide.core.errors import InputError
from graphtide.core.executors import parallel_map
from graphtide.events.model.formula import Term
from graphtide.events.model.parameter import EventParameter
from graphtide.events.removals import _terms
from graphtide.events.removals._regression import Regression, Rows
from graphtide.events.removals.hazard import HazardTerm, LinkStates
from graphtide.events.removals.lives import Timeline
from graphtide.events.removals.result import AgeRatio, HeldOutEnds
from graphtide.network import Network
from graphtide.numerics.tails import Z95

_FEWEST_HELD_OUT, _FALSE_FINDINGS = 5, 0.02
_LARGEST = 1e100
_STEADYING = 0.1
"""A ridge for forecasts, which an infinite weight would ruin."""


def density_shift(timeline: Timeline, removals: float) -> float:
    """In continuous time a removal has a density, where on a step it has a probability."""
    return float(removals * np.log(timeline.step)) if timeline.is_continuous else 0.0


class Fitter:
    """Fits formulas to the same link-steps, or to those before the row ``stop``."""

    def __init__(self, net: Network, rows: Rows, links: LinkStates, typical: float) -> None:
        self.net, self.rows, self.links, self.typical = net, rows, links, typical
        # Where few ages are known, the time watched is the calendar, and it takes the drift.
        self.drifts = links.from_start[rows.is_removal].mean() < 0.9

    def _rows(self, terms: Sequence[Term], part: slice) -> Rows:
        links = self.links.select(part)
        values = np.empty((len(links.age), len(terms)), order="F")
        for at, term in enumerate(terms):
            with np.errstate(over="ignore", invalid="ignore"):
                values[:, at] = _terms.hazard_term(term, self.net).values(links, self.typical)
            if not (np.abs(values[:, at]) < _LARGEST).all():
                hint = "Scale it down, or take its log."
                raise InputError(f"{term.effect} is not a finite number everywhere", hint=hint)
        return self.rows.select(part)._replace(values=values)

    def fit(
        self, terms: Sequence[Term], stop: int, start: Floats | None = None, **options: float
    ) -> Regression:
        free = np.array([term.weight is None for term in terms], np.bool_)
        start = np.array([term.weight or 0.0 for term in terms]) if start is None else start
        return Regression(
            self._rows(terms, slice(stop)), start, free, drifts=self.drifts, **options
        )

    def clear_among(self, terms: list[Term], tried: Sequence[Term], stop: int) -> list[Term]:
        """Drop the least clear of the ``tried``, until all that are left are clear."""
        least, start = -special.ndtri(_FALSE_FINDINGS / 2 / len(tried)), None
        while is_tried := [at for at, term in enumerate(terms) if term in tried]:
            fitted = self.fit(terms, stop, start, ridge=_STEADYING)
            errors = fitted.errors(np.eye(len(terms))[is_tried])[1]
            clearness = np.abs(fitted.weights[is_tried]) / np.maximum(errors, 1e-300)
            if clearness.min() >= least:
                break
            worst = is_tried[int(clearness.argmin())]
            terms, start = terms[:worst] + terms[worst + 1 :], np.delete(fitted.weights, worst)
        return terms

    def _later_log_likelihood(self, split: int, terms: Sequence[Term]) -> float:
        fitted = self.fit(terms, split, ridge=_STEADYING)
        later = self._rows(terms, slice(split, None))
        return later.log_likelihood(fitted.baseline + later.values @ fitted.weights)

    def held_out(
        self,
        terms: Sequence[Term],
        curve: Sequence[Term],
        split: int,
        timeline: Timeline,
        executor: Executor | None,
    ) -> HeldOutEnds | None:
        removals = round(float(self.rows.weight[split:] @ self.rows.is_removal[split:]))
        if removals < _FEWEST_HELD_OUT:
            return None
        judge = partial(self._later_log_likelihood, split)
        totals = parallel_map(judge, (terms, curve, []), executor=executor)
        found = [total - density_shift(timeline, removals) for total in totals]
        after = self.net.clock.show(timeline.time_of(int(self.rows.step[split - 1])))
        return HeldOutEnds(after, removals, *found)


def parameters_of(terms: Sequence[Term], fitted: Regression) -> tuple[EventParameter, ...]:
    own, robust = (each.tolist() for each in fitted.errors(np.eye(len(terms))))
    confounded, separated = fitted.unsettled()
    found = []
    for at, (term, weight) in enumerate(zip(terms, fitted.weights.tolist(), strict=True)):
        number = EventParameter("end", term.name, term.effect, "weight", weight)
        if term.weight is None:
            trouble = {"confounded": confounded[at], "separated": separated[at]}
            found.append(number.with_errors(own[at], robust[at], **trouble))
        else:
            found.append(replace(number, fixed=True))
    return tuple(found)


def age_curve(
    terms: Sequence[HazardTerm],
    parameters: Sequence[EventParameter],
    fitted: Regression,
    links: LinkStates,
    typical: float,
) -> tuple[AgeRatio, ...]:
    """Over the ages at which nearly all lives of known age ended, for a median link."""
    of_age = [at for at, term in enumerate(terms) if term.reads("age")]
    seen = links.age[fitted.rows.is_removal & ~links.from_start]
    if not of_age or not len(seen) or any(parameters[at].unsettled for at in of_age):
        return ()
    young, old = np.quantile(seen, [0.05, 0.99])
    ages = np.geomspace(young, old, 40)

    def usual(values: Floats) -> Floats:
        return np.full(len(ages), np.quantile(values, 0.5, method="lower"))

    of_nodes = {effect: usual(values) for effect, values in links.of_nodes.items()}
    known = np.zeros(len(ages), np.bool_)
    curve = LinkStates._make([ages, known, *map(usual, links[2:-1]), of_nodes])
    contrasts = np.zeros((len(ages), len(terms)))
    for at in of_age:
        contrasts[:, at] = terms[at].values(curve, typical)
    contrasts -= contrasts[0].copy()
    logs, margin = contrasts @ fitted.weights, Z95 * fitted.errors(contrasts)[1]
    ratios = np.exp(np.clip([logs, logs - margin, logs + margin], -200, 200))
    return tuple(map(AgeRatio, ages.tolist(), *ratios.tolist()))
