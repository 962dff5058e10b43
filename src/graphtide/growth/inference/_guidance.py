"""Among laws of about equal likelihood, preferring the one whose twins are closer.

A law's small errors feed on themselves as a twin grows, which the likelihood cannot see. So twins
are grown at weights scattered around the likeliest, mostly along a few levers, and their statistics
are regressed on the weights. These move to where the likelihood and that regression together are
best, and so on.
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
_CHECKING_TWINS, _FEWEST_CHECKING = 6, 3
_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 5
_LINKS_IN_ALL_ROUNDS = 1_200_000
_OTHER_WAYS = 0.15
"""How far twins are scattered in any other direction, for each step along a lever."""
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
    rounds, size = _effort(twins, likeliest)
    # A large network's twins differ little.
    grown = twins.grow([likeliest] * min(max(size // 2, _FEWEST_CHECKING), _CHECKING_TWINS))
    has_many = any(len(law.terms) > MAX_TERMS for law in likeliest.values())
    if not twins.clearly_miss(grown, _CLEAR_FOR_MANY if has_many else _CLEAR_MISS):
        return proposals, None
    before = np.median(grown, axis=0)
    roles = _movable(history, likeliest, 0 if twins.ran_away(before) else _LEAST_SHARE)
    if not roles:
        return proposals, None
    weights = GuidedWeights(history, likeliest, roles)
    point, outcomes = _closer(weights, twins, grown, rounds, size), [(weights.likeliest, before)]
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


def _effort(twins: GuidingTwins, laws: Mapping[Role, Law]) -> tuple[int, int]:
    """The rounds, and the twins in each. A product with a walk makes a twin dearer."""
    terms = (term for law in laws.values() for term in law.terms)
    cost = 3 if any(term.is_pairwise and term.reads("neighbours") for term in terms) else 1
    affordable = _LINKS_IN_ALL_ROUNDS // twins.links // cost
    rounds = int(np.clip(affordable // 6, _FEWEST_ROUNDS, _MOST_ROUNDS))
    return rounds, int(np.clip(affordable // rounds, 5, 18))


def _closer(
    weights: GuidedWeights, twins: GuidingTwins, grown: Floats, rounds: int, size: int
) -> Floats:
    """``grown`` has the statistics of twins at the likeliest weights."""
    point, rng = weights.likeliest, np.random.default_rng(0)
    points, trust = np.tile(point, (len(grown), 1)), np.ones(len(grown))
    is_central, path = trust > 0, []
    for place in range(rounds):
        axes = weights.axes(point)
        levers = weights.levers(point, axes)
        # Most of a step, and of its expected effect, lies along the levers.
        stress = (1 - _OTHER_WAYS) * levers.T @ levers + _OTHER_WAYS * np.eye(len(point))
        stress *= math.sqrt(len(point)) / np.linalg.norm(stress)
        central = size // 3 * bool(place)
        steps = np.zeros((size, len(point)))
        steps[central:] = _spread_out(levers, size - central, rng) @ stress @ axes
        tried = np.array([weights.rounded(point + step, _LEAST_WEIGHT) for step in steps])
        points = np.vstack([points, tried])
        grown = np.vstack([grown, twins.grow([*map(weights.laws_at, tried)])])
        trust = np.append(trust * _FORGETTING, np.ones(size))
        is_central = np.append(is_central, ~steps.any(axis=1))
        # Scattering itself swells the hubs, so only twins that had none can set the plane's level.
        level = trust * is_central
        scale = np.linalg.pinv(axes, 1e-6) @ stress / np.linalg.norm(stress, 2) ** 2
        slopes = _slopes(points, twins.steady_misses(grown), trust, scale)
        here = twins.misses(grown) + (point - points) @ slopes.T
        response = Response(
            point, np.quantile(here, 0.5, 0, method="inverted_cdf", weights=level), slopes
        )
        point = weights.rounded(weights.best(response, point), _LEAST_WEIGHT)
        path.append(point)
    # Each round follows the luck of its few twins, which a mean evens out.
    return weights.rounded(np.mean(path[rounds // 2 :], axis=0))


def _spread_out(levers: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Standard normal rows, but at right angles along the levers, so that few explore them all."""
    rows, known = rng.standard_normal((count, levers.shape[1])), len(levers)
    turns = [
        np.linalg.qr(rng.standard_normal((known, known)))[0] for _ in range(count // known + 1)
    ]
    return rows + (math.sqrt(known) * np.vstack(turns)[:count] - rows @ levers.T) @ levers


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


def _slopes(points: Floats, misses: Floats, trust: Floats, scale: Floats) -> Floats:
    """Ridge regression, with the penalty under which each statistic is likeliest.

    ``scale`` takes weights to coordinates that are all expected to matter alike.
    """
    centre, middle = np.average(points, 0, trust), np.average(misses, 0, trust)
    root = np.sqrt(trust)[:, None]
    left, sizes, right = np.linalg.svd((points - centre) @ scale * root, full_matrices=False)
    penalties, slopes = np.geomspace(0.1, 1000, 13)[:, None], []
    for values in ((misses - middle) * root).T:
        along = left.T @ values
        unexplained = values @ values - (along**2 * sizes**2 / (sizes**2 + penalties)).sum(axis=1)
        deviance = len(values) * np.log(np.maximum(unexplained, 1e-12))
        penalty = penalties[np.argmin(deviance + np.log1p(sizes**2 / penalties).sum(axis=1))]
        slopes.append(scale @ (right.T @ (along * sizes / (sizes**2 + penalty))))
    return np.array(slopes)
