"""Choosing a law of many terms, whose shapes are written, so that each costs one pass.

All the terms are fitted at once. Most get no weight, and the least useful of the rest are dropped.
"""

from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.growth.data.history import History
from graphtide.growth.inference._standard_errors import tangents
from graphtide.growth.inference._vocabulary import of_degree
from graphtide.growth.inference.optimiser import softened
from graphtide.growth.likelihood.objective import Likelihood, random_log_likelihood
from graphtide.growth.model.law import Law, Role, Term, TermFactor
from graphtide.growth.model.rule import CLOCKS
from graphtide.growth.model.weight_tables import rules_none_out
from graphtide.numerics.newton import Optimum, Region, maximise

MAX_TERMS = 5
"""In a law of a few terms."""
_LEAST_GAIN = 5.0
"""The log-likelihood that a term must earn, as one of some eighty."""
_LEAST_SHARE = 0.002
"""It must also earn this share of what the law gains over ``random``."""
_GAIN_OF_MEMORY, _SHARE_OF_MEMORY = 25.0, 0.005
"""The same, for all the terms that read a clock together."""
_NO_WEIGHT = 2e-3
_WARM_STEPS = 8
_ORDERS = 4
_DROPS_TRIED = 3
_FLAT = 1e-5
"""The information on a weight that changes nothing."""
_MOST_OF_FEW = 6
"""A term with an open shape may take two written ones to match."""


class ManyTerms(NamedTuple):
    law: Law
    """With its weights written."""
    needs_many: bool
    """Whether no law of a few terms could do as well, as when each draw has a law of its own."""


def many_terms(history: History, law: Law, roles: tuple[Role, ...], batches: range) -> ManyTerms:
    """The terms that earn their place in ``batches``. Each mixture must begin with chance."""

    def likelihood_of(terms: list[Term]) -> Likelihood:
        open_terms = tuple(replace(term, weight=None) for term in terms)
        likelihood = Likelihood(history, Law(open_terms), roles, history.scored)
        likelihood.narrow(batches)
        return likelihood

    blind = random_log_likelihood(history, roles, batches)
    terms, timeless = list(law.terms), [term for term in law.terms if not term.reads(*CLOCKS)]
    forgetful = _fitted(likelihood_of(timeless))
    everything = forgetful if terms == timeless else _fitted(likelihood_of(terms))
    # A long memory can stand in for degree, and so win by luck where the order means nothing.
    by_memory = everything.value - forgetful.value
    if by_memory < max(_GAIN_OF_MEMORY, _SHARE_OF_MEMORY * (everything.value - blind)):
        terms, everything = timeless, forgetful
    likelihood = likelihood_of(list(compress(terms, everything.point > _NO_WEIGHT)))
    optimum = _with_orders(likelihood, everything.point[everything.point > _NO_WEIGHT])
    price = max(_LEAST_GAIN, _LEAST_SHARE * (optimum.value - blind))
    while (smaller := _without_one(likelihood, optimum, price)) is not None:
        optimum = smaller
    kept = [term for term in likelihood.space.law_at(optimum.point).terms if term.weight]
    for place, term in enumerate(kept):
        # A brake on a few hubs changes so little that luck would often prefer it.
        if (plain := _without_brake(term, law)) is None or _is_among(plain, kept):
            continue
        swapped = likelihood_of([*kept[:place], plain, *kept[place + 1 :]])
        trial = _with_orders(swapped, np.array([each.weight for each in kept]))
        if optimum.value - trial.value < _LEAST_GAIN:
            kept[place] = replace(plain, weight=term.weight)
    for draw in law.draws:
        # A choice outside ``batches``, or outside a sample, must still have a chance.
        own = [term for term in kept if term.draw == draw]
        if not any(rules_none_out(term, history.population) for term in own):
            kept.insert(kept.index(own[0]), replace(law.terms_of(draw)[0], weight=0.0))
    if len(law.draws) == 1:
        return ManyTerms(Law(tuple(kept)), len(kept) > _MOST_OF_FEW)
    if len({frozenset(factor.name for factor in term.factors) for term in kept}) > MAX_TERMS:
        return ManyTerms(Law(tuple(kept)), True)
    # A walk is uniform on a first draw, and stands for chance there.
    shared = likelihood_of(list(dict.fromkeys(term.plain for term in (law.terms[0], *kept))))
    loss = optimum.value - _with_orders(shared, _fitted(shared).point).value
    return ManyTerms(Law(tuple(kept)), loss > price * len(kept))


def is_by_degree_alone(history: History, law: Law, roles: tuple[Role, ...], batches: range) -> bool:
    """Whether all the other terms of ``law`` together gain less than one must to earn a place."""
    values = []
    for each in (law, of_degree(law)):
        likelihood = Likelihood(history, each, roles, history.scored)
        likelihood.narrow(batches)
        values.append(_fitted(likelihood).value)
    gain = values[0] - random_log_likelihood(history, roles, batches)
    return values[0] - values[1] < max(_LEAST_GAIN, _LEAST_SHARE * gain)


def _without_brake(term: Term, law: Law) -> Term | None:
    """The term of ``law`` that is the same but for an ``above``."""

    def pulls(each: Term) -> list[TermFactor]:
        return [
            replace(f, exponent=1.0 if f.exponent is None else f.exponent) for f in each.factors
        ]

    rest = [factor for factor in pulls(term) if factor.name != "above"]
    alike = (each for each in law.terms_of(term.draw) if pulls(each) == rest)
    return next(alike, None) if len(rest) < len(term.factors) else None


def _is_among(term: Term, terms: list[Term]) -> bool:
    return any(term == replace(each, weight=None) for each in terms)


def _normalised(point: Floats, region: Region) -> Floats:
    """A term that is alone in its mixture has all the weight."""
    moved = np.where(region.summed, point, region.low)
    for summed in region.sums:
        moved[summed] /= moved[summed].sum()
    return moved


def _fitted(likelihood: Likelihood) -> Optimum:
    region, point = likelihood.space.region, likelihood.space.start
    # Steps of EM bring many weights near their places, where Newton's would stall on each bound.
    for _ in range(_WARM_STEPS):
        point = _normalised(point * likelihood.value_and_gradient(point).gradient, region)
    return maximise(likelihood.value_and_gradient, point, region, 1.0)


def _with_orders(likelihood: Likelihood, point: Floats) -> Optimum:
    region = likelihood.space.region
    point = softened(_normalised(point, region), region, 0.01)
    likelihood.sample_orders(point, _ORDERS)
    return maximise(likelihood.value_and_gradient, point, region, 0.1)


def _without_one(likelihood: Likelihood, optimum: Optimum, price: float) -> Optimum | None:
    """The fit without a term that earns less than ``price``, if there is one."""
    space, point = likelihood.space, optimum.point
    basis = tangents(likelihood, point, np.flatnonzero(point == 0).tolist())
    information = basis.T @ optimum.information @ basis
    variance = np.diag(
        basis @ np.linalg.inv(information + _FLAT * np.eye(len(information))) @ basis.T
    )
    can_go = (variance > 0) & (point > 0) & (point < 1)
    costs = np.divide(point**2, 2 * variance, out=np.full(len(point), np.inf), where=can_go)
    # Of terms that pick alike, as chance and one with nothing to read, the plainest stays.
    costs = np.where(costs < 10 * _FLAT, -np.arange(len(costs)), costs)
    for term in np.argsort(costs, kind="stable")[:_DROPS_TRIED]:
        if costs[term] > 2 * price:
            break
        start = _normalised(np.where(np.arange(len(point)) == term, 0.0, point), space.region)
        region = space.pinned(space.region, np.flatnonzero(start == 0).tolist(), start)
        without = maximise(likelihood.value_and_gradient, start, region, 0.2)
        if optimum.value - without.value < price:
            return without
    return None
