"""Among laws of about equal likelihood, preferring the one whose twins are closer.

A law's small errors feed on themselves as a twin grows, which the likelihood cannot see. So twins
are grown at weights scattered around the likeliest, and their statistics are regressed on the
weights. These move to where the likelihood and that regression together are best, and so on.
"""

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace
from itertools import count, pairwise, zip_longest
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.core.executors import parallel_map
from graphtide.growth.data.history import History
from graphtide.growth.inference._candidates import Proposal
from graphtide.growth.inference._guiding_twins import GuidingTwins
from graphtide.growth.inference._vocabulary import Vocabulary
from graphtide.growth.inference.optimiser import estimate, softened
from graphtide.growth.inference.records import Guidance, GuidingStatistic
from graphtide.growth.likelihood.objective import Likelihood, random_log_likelihood
from graphtide.growth.model.law import Law, Role
from graphtide.growth.model.parameters import Space
from graphtide.numerics.newton import Region, ValueAndGradient, maximise

RUNAWAY = 3.0
"""A twin's largest degree, over the real one."""
_MOST_LOST = 0.04
"""Of the logarithm of c0."""
_MOST_SHARE = 0.1
"""Nor may more than this share of it be lost."""
_WORTH = 0.025
"""What a statistic is worth in that logarithm, for each step of ``GuidingTwins.misses``."""
_NEAR = 0.5
_CLEAR_MISS = 5.0
"""In the twins' own standard deviations. A true law hardly ever misses by so many."""
_LEAST_SPREAD = 0.25
_CHECKING_TWINS = 6
_ROUNDS = 6
_LINKS_A_ROUND = 1_200_000
_SCATTER = 0.1
"""What a scattered point loses, in the logarithm of c0."""
_FORGETTING = 0.7
_CAUTION = 0.03
_LEAST_WEIGHT = 0.01
_ORDERS = 8

Laws = dict[Role, Law]


def guided(
    history: History, proposals: Mapping[Role, Proposal], executor: Executor | None
) -> tuple[Mapping[Role, Proposal], Guidance | None]:
    """Other terms and weights, unless the twins of the likeliest will do."""
    if all(each.law.text() == "random" for each in proposals.values()):
        return proposals, None
    likeliest = {role: _likeliest(history, role, each) for role, each in proposals.items()}
    twins, seeds = GuidingTwins(history), count()

    def grow(each: list[Laws]) -> Floats:
        jobs = [(laws, next(seeds)) for laws in each]
        return np.array(parallel_map(twins.grown, jobs, executor=executor))

    before = grow([likeliest] * _CHECKING_TWINS)
    if not _clearly_miss(twins, before):
        return proposals, None
    weights = _Weights(history, likeliest)
    point, rng = weights.likeliest, np.random.default_rng(0)
    points, misses = np.tile(point, (len(before), 1)), twins.misses(before)
    trust, size = np.ones(len(before)), int(np.clip(_LINKS_A_ROUND // twins.links, 6, 20))
    for _ in range(_ROUNDS):
        axes = weights.axes(point)
        steps = rng.standard_normal((size // 2, len(point))) @ axes
        tried = np.array([weights.rounded(point + step) for step in (*steps, *-steps)])
        points = np.vstack([points, tried])
        misses = np.vstack([misses, twins.misses(grow([*map(weights.laws_at, tried)]))])
        trust = np.append(trust * _FORGETTING, np.ones(len(tried)))
        point = weights.best(_regressed(points, misses, trust, axes), point)
    # Only a twin's own verdict counts in the end, and a hub that runs away is never kept.
    outcomes = [(weights.likeliest, np.median(before, axis=0))]
    for tamed in (0.0, 0.1, 0.2, 0.4, 0.8):
        point = weights.rounded(point + tamed * (weights.tame - point), _LEAST_WEIGHT)
        outcomes.append((point, np.median(grow([weights.laws_at(point)] * 3), axis=0)))
        if twins.hub_ratio(outcomes[-1][1]) <= RUNAWAY:
            break

    def merit(outcome: tuple[Floats, Floats]) -> tuple[bool, float]:
        distance = _distance(twins.misses(outcome[1])).sum()
        return twins.hub_ratio(outcome[1]) <= RUNAWAY, -weights.loss(outcome[0]) - _WORTH * distance

    (point, after), first = max(outcomes, key=merit), outcomes[0][1]
    if point is weights.likeliest:
        return proposals, None
    rows = zip(twins.names, twins.real.tolist(), first.tolist(), after.tolist(), strict=True)
    statistics = tuple(GuidingStatistic(*row) for row in rows)
    lost, ran_away = -math.expm1(-weights.loss(point)), twins.hub_ratio(first) > RUNAWAY
    laws = weights.laws_at(point)
    moved = {role: _proposed(history, each, laws[role]) for role, each in proposals.items()}
    return moved, Guidance(statistics, lost, ran_away, twins.links)


def _proposed(history: History, first: Proposal, law: Law) -> Proposal:
    """Each mixture of ``law`` begins with the terms that were ``first`` proposed, all written."""
    terms = [
        (own or replace(term, weight=None), term)
        for draw in law.draws
        for own, term in zip_longest(first.law.terms_of(draw), law.terms_of(draw))
        if term.weight
    ]
    kept, written = (Law(each) for each in zip(*terms, strict=True))
    start = Space(kept, history.population).point_of(written)
    return Proposal(kept, start, first.contest, tuple(term.weight or 0.0 for term in written.terms))


def _likeliest(history: History, role: Role, proposal: Proposal) -> Law:
    likelihood = Likelihood(history.sample, proposal.law, (role,), history.scored)
    likelihood.samples_orders = bool(likelihood.space.walking)
    space = likelihood.space
    start = softened(space.start if proposal.start is None else proposal.start, space.region, 0.01)
    point = estimate(likelihood, start, unexplored=[], tolerance=0.05).point
    # Rounded, so that noise in the last digits of a sum never changes a twin.
    return space.law_at(_rounded(point, space.region))


def _rounded(point: Floats, region: Region) -> Floats:
    moved = np.round(point, 3)
    for summed in region.sums:
        moved[summed] /= moved[summed].sum()
    return moved


def _clearly_miss(twins: GuidingTwins, grown: Floats) -> bool:
    misses = twins.misses(grown)
    off, spread = np.abs(np.median(misses, axis=0)), misses.std(axis=0, ddof=1)
    is_clear = (off > 1) & (off > _CLEAR_MISS * np.maximum(spread, _LEAST_SPREAD))
    # A clique is a small whole number, and one more or less is chance.
    is_clear &= (np.array(twins.names) != "top_clique") | (np.abs(grown - twins.real).min(0) > 1)
    return bool(is_clear.any()) or min(map(twins.hub_ratio, grown)) > RUNAWAY


def _distance(misses: Floats) -> Floats:
    """Like the size of each miss, but smooth, and next to nothing for a small one."""
    return np.sqrt(_NEAR**2 + misses**2)


class _Response(NamedTuple):
    """The misses at any weights, as a plane."""

    centre: Floats
    misses: Floats
    slopes: Floats  # [statistic, weight]


def _regressed(points: Floats, misses: Floats, trust: Floats, axes: Floats) -> _Response:
    """Ridge regression, with the penalty under which each statistic is likeliest.

    A step along any of the ``axes`` is expected to matter as much as one along another.
    """
    centre, middle = np.average(points, 0, trust), np.average(misses, 0, trust)
    root, scale = np.sqrt(trust)[:, None], np.linalg.pinv(axes, 1e-6)
    left, sizes, right = np.linalg.svd((points - centre) @ scale * root, full_matrices=False)
    penalties, slopes = np.geomspace(0.1, 1000, 13)[:, None], []
    for values in ((misses - middle) * root).T:
        along = left.T @ values
        unexplained = values @ values - (along**2 * sizes**2 / (sizes**2 + penalties)).sum(axis=1)
        deviance = len(values) * np.log(np.maximum(unexplained, 1e-12))
        penalty = penalties[np.argmin(deviance + np.log1p(sizes**2 / penalties).sum(axis=1))]
        slopes.append(scale @ (right.T @ (along * sizes / (sizes**2 + penalty))))
    return _Response(centre, middle, np.array(slopes))


class _Weights:
    """Those of all roles as one point, with their shapes held. ``random`` alone is left alone."""

    def __init__(self, history: History, laws: Mapping[Role, Law]) -> None:
        self._laws, self._likelihoods = dict(laws), {}
        points, parts, shares = [], [], []
        choices = sum(history.choices(role, history.scored) for role in laws)
        self._gain = 0.0
        for role, law in laws.items():
            if law.text() == "random":
                continue
            terms = Vocabulary(history, (role,)).with_levers(law).terms
            open_law = Law(tuple(replace(term, weight=None) for term in terms))
            likelihood = Likelihood(history.sample, open_law, (role,), history.scored)
            points.append(np.array([term.weight or 0.0 for term in terms]))
            likelihood.sample_orders(softened(points[-1], likelihood.space.region), _ORDERS)
            parts.append(2 * len(parts) + np.array([term.draw == "later" for term in terms]))
            shares.append(history.choices(role, history.scored) / choices)
            self._likelihoods[role] = likelihood, shares[-1] / likelihood.choices
            blind = random_log_likelihood(history.sample, (role,), history.scored)
            self._gain += (likelihood.value(points[-1]) - blind) * shares[-1] / likelihood.choices
        self.likeliest = np.concatenate(points)
        self.share = np.repeat(shares, [*map(len, points)])
        self._places = [slice(*ends) for ends in pairwise(np.cumsum([0, *map(len, points)]))]
        ones = np.ones(len(self.likeliest))
        self._region = Region(0 * ones, ones, ones, ones > 0, part=np.concatenate(parts))
        self._choices, self._top = choices, self._log_c0(self.likeliest).value
        terms = tuple(t for each, _ in self._likelihoods.values() for t in each.space.law.terms)
        self.tame = np.array([term.text() == Vocabulary.TAME for term in terms], np.float64)
        """Weights under which no hub can run away."""

    def laws_at(self, point: Floats) -> Laws:
        moved = zip(self._likelihoods.items(), self._places, strict=True)
        return self._laws | {role: each.space.law_at(point[at]) for (role, (each, _)), at in moved}

    def rounded(self, point: Floats, least: float = 0.0) -> Floats:
        return _rounded(
            np.where(point > least, point, 0.0) + 1e-3 * self._is_lost(point, least), self._region
        )

    def _is_lost(self, point: Floats, least: float) -> Floats:
        """1 for each weight of a mixture that would be left with none."""
        return sum(
            (each * (point[each].max() <= max(least, 1e-3)) for each in self._region.sums),
            0 * point,
        )

    def axes(self, point: Floats) -> Floats:
        """Steps that keep each sum and cost the likelihood alike, a row each."""
        same = sum(np.outer(each, each) / each.sum() for each in self._region.sums)
        keeping = np.eye(len(point)) - same
        stiffness = self._log_c0(softened(point, self._region)).information + np.diag(
            0.1 / (point + 0.1)
        )
        sizes, ways = np.linalg.eigh(keeping @ stiffness @ keeping + same)
        return (ways * np.sqrt(2 * _SCATTER / len(point) / sizes)) @ ways.T @ keeping

    def loss(self, point: Floats) -> float:
        """In the logarithm of c0."""
        return self._top - self._log_c0(point).value

    def best(self, response: _Response, near: Floats) -> Floats:
        """Where the twins are closest for what is lost, within a cautious step of ``near``."""
        caution, worth = _CAUTION * self.share / (near + 0.1), _WORTH

        def merit(point: Floats) -> ValueAndGradient:
            value, gradient, information = self._log_c0(point)
            misses = response.misses + response.slopes @ (point - response.centre)
            pull, step = worth / _distance(misses), point - near
            value -= worth * _distance(misses).sum() + caution @ step**2 / 2
            gradient = gradient - response.slopes.T @ (pull * misses) - caution * step
            information = (
                information + response.slopes.T * pull @ response.slopes + np.diag(caution)
            )
            return ValueAndGradient(1e3 * value, 1e3 * gradient, 1e3 * information)

        while worth > _WORTH / 100:
            point = maximise(merit, softened(near, self._region, 0.01), self._region, 0.01).point
            if self.loss(point) <= min(_MOST_LOST, _MOST_SHARE * self._gain):
                return self.rounded(point)
            worth *= 0.7
        return near

    def _log_c0(self, point: Floats) -> ValueAndGradient:
        """But for a constant."""
        value, gradient, information = 0.0, 0 * point, np.zeros((len(point), len(point)))
        for (likelihood, scale), at in zip(self._likelihoods.values(), self._places, strict=True):
            found = likelihood.value_and_gradient(point[at])
            value += scale * found.value
            gradient[at], information[at, at] = scale * found.gradient, scale * found.information
        return ValueAndGradient(value, gradient, information)
