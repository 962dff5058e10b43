"""Among laws of about equal likelihood, preferring the one whose twins are closer.

A law's small errors feed on themselves as a twin grows, which the likelihood cannot see. So twins
are grown at weights scattered around the likeliest, and their statistics are regressed on the
weights. These move to where the likelihood and that regression together are best, and so on.
"""

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.growth.data.history import History
from graphtide.growth.inference._candidates import Proposal
from graphtide.growth.inference._guided_weights import GuidedWeights, Response, rounded
from graphtide.growth.inference._guiding_twins import WORTH, GuidingTwins, distance
from graphtide.growth.inference._many_terms import MAX_TERMS
from graphtide.growth.inference.optimiser import estimate, softened
from graphtide.growth.inference.records import Guidance, GuidingStatistic
from graphtide.growth.likelihood.objective import Likelihood
from graphtide.growth.model.law import Law, Role
from graphtide.growth.model.parameters import Space

_CLEAR_MISS, _CLEAR_FOR_MANY = 5.0, 1.5
"""In the twins' own standard deviations. A law of a few terms may be the true one, whose twins must
hardly ever be taken to miss."""
_CHECKING_TWINS = 6
_ROUNDS = 7
_LINKS_A_ROUND = 1_200_000
_FORGETTING = 0.7
_LEAST_WEIGHT = 0.01
_LEAST_CLOSER = 0.5
"""In steps of ``distance``. Twins of the very same weights may come so much closer by luck."""
_LEAST_SHARE = 0.05
"""Of the choices. A smaller role hardly moves a twin, and its law is cheap to spoil."""
_TAMING = (0.0, 0.1, 0.2, 0.4, 0.8)


def guided(
    history: History, proposals: Mapping[Role, Proposal], executor: Executor | None
) -> tuple[Mapping[Role, Proposal], Guidance | None]:
    """Other terms and weights, unless the twins of the likeliest will do."""
    if all(each.law.text() == "random" for each in proposals.values()):
        return proposals, None
    likeliest = {role: _likeliest(history, role, each) for role, each in proposals.items()}
    twins = GuidingTwins(history, executor)
    grown = twins.grow([likeliest] * _CHECKING_TWINS)
    has_many = any(len(law.terms) > MAX_TERMS for law in likeliest.values())
    if not twins.clearly_miss(grown, _CLEAR_FOR_MANY if has_many else _CLEAR_MISS):
        return proposals, None
    before = np.median(grown, axis=0)
    roles = _movable(history, likeliest, 0 if twins.ran_away(before) else _LEAST_SHARE)
    if not roles:
        return proposals, None
    weights = GuidedWeights(history, likeliest, roles)
    size = _round_size(twins, likeliest)
    point, outcomes = _closer(weights, twins, grown, size), [(weights.likeliest, before)]
    # Only the twins' own verdict counts in the end, and a hub that runs away is never kept.
    for taming in _TAMING:
        point = weights.rounded(point + taming * (weights.tame - point), _LEAST_WEIGHT)
        grown = twins.grow([weights.laws_at(point)] * (size // 2))
        outcomes.append((point, np.median(grown, axis=0)))
        if not twins.ran_away(outcomes[-1][1]):
            break

    def merit(outcome: tuple[Floats, Floats]) -> tuple[bool, float]:
        steps = distance(twins.misses(outcome[1])).sum()
        steps += _LEAST_CLOSER * (outcome[0] is not weights.likeliest)
        return not twins.ran_away(outcome[1]), -max(weights.loss(outcome[0]), 0) - WORTH * steps

    point, after = max(outcomes, key=merit)
    if point is weights.likeliest:
        return proposals, None
    rows = zip(twins.names, twins.real.tolist(), before.tolist(), after.tolist(), strict=False)
    statistics = tuple(GuidingStatistic(*row) for row in rows)
    laws, lost = weights.laws_at(point), max(-math.expm1(-weights.loss(point)), 0.0)
    moved = {role: _proposed(history, proposals[role], laws[role]) for role in roles}
    return {**proposals, **moved}, Guidance(statistics, lost, twins.ran_away(before), twins.links)


def _movable(history: History, laws: Mapping[Role, Law], least_share: float) -> list[Role]:
    """Plain chance is left alone."""
    choices = {role: history.choices(role, history.scored) for role in laws}
    least = least_share * sum(choices.values())
    return [role for role in laws if laws[role].text() != "random" and choices[role] >= least]


def _round_size(twins: GuidingTwins, laws: Mapping[Role, Law]) -> int:
    """A product with a walk weighs every node that it reaches, and so makes a twin dearer."""
    terms = (term for law in laws.values() for term in law.terms)
    cost = 3 if any(term.is_pairwise and term.reads("neighbours") for term in terms) else 1
    return int(np.clip(_LINKS_A_ROUND // twins.links // cost, 6, 30))


def _closer(weights: GuidedWeights, twins: GuidingTwins, grown: Floats, size: int) -> Floats:
    """``grown`` has the statistics of twins at the likeliest weights."""
    point, rng = weights.likeliest, np.random.default_rng(0)
    points, trust = np.tile(point, (len(grown), 1)), np.ones(len(grown))
    is_central, path = trust > 0, []
    for place in range(_ROUNDS):
        axes = weights.axes(point)
        steps = rng.standard_normal((size, len(point))) @ axes
        steps[: size // 3 * bool(place)] = 0.0
        tried = np.array([weights.rounded(point + step) for step in steps])
        points = np.vstack([points, tried])
        grown = np.vstack([grown, twins.grow([*map(weights.laws_at, tried)])])
        trust = np.append(trust * _FORGETTING, np.ones(size))
        is_central = np.append(is_central, ~steps.any(axis=1))
        # Scattering itself swells the hubs, so only twins that had none can set the plane's level.
        level = trust * is_central
        slopes = _slopes(points, twins.steady_misses(grown), trust, axes)
        here = twins.misses(grown) + (point - points) @ slopes.T
        response = Response(
            point, np.quantile(here, 0.5, 0, method="inverted_cdf", weights=level), slopes
        )
        point = weights.rounded(weights.best(response, point), _LEAST_WEIGHT)
        path.append(point)
    # Each round follows the luck of its few twins, which a mean evens out.
    return weights.rounded(np.mean(path[_ROUNDS // 2 :], axis=0))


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
    return Proposal(kept, start, first.contest, written)


def _likeliest(history: History, role: Role, proposal: Proposal) -> Law:
    likelihood = Likelihood(history.sample, proposal.law, (role,), history.scored)
    space, start = likelihood.space, proposal.start
    start = softened(space.start if start is None else start, space.region, 0.01)
    likelihood.samples_orders = bool(space.walking)
    point = estimate(likelihood, start, unexplored=[], tolerance=0.05).point
    return space.law_at(rounded(point, space.region))


def _slopes(points: Floats, misses: Floats, trust: Floats, axes: Floats) -> Floats:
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
    return np.array(slopes)
