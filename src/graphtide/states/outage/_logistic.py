"""The probability that an episode was an outage, learned from a few reports.

Episode i of cluster c was an outage with probability σ(w·x_i + u_c). The shared term u_c is
normal, so that a report on one subnet speaks for those that behaved like it. The weights w have
a normal prior, and importance sampling at fixed points gives their posterior. Each
u_c is summed out on a grid.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit, log_expit, logsumexp, ndtri, softmax
from scipy.stats import qmc

from graphtide.core.arrays import Floats, Ints
from graphtide.states.outage._episodes import Episode

PRIOR = {
    "baseline": (-6.8, 2.0),
    "duration": (3.3, 1.0),
    "partial": (-1.5, 2.0),
    "flapping": (-1.8, 1.0),
    "company": (2.4, 0.7),
    "exploration": (2.0, 1.5),
    "unended": (1.5, 2.0),
    "whole_origin": (6.8, 1.5),
    "brief": (-3.8, 2.0),
    "surge": (7.0, 1.0),
}
"""Each weight's mean and deviation.

The means are near those that best fit seeds 100 to 115 of the worlds in ``verification.outages``.
Storms set only the last. An AS whose only prefix is gone for a quarter of an hour has even odds.
"""
_MEAN, _DEVIATION = np.array(list(PRIOR.values())).T
_BRIEF = 600
"""Seconds. Under this, a loss may be no more than a session's bounce, however wide it is."""
_POINTS = 512
_GRID = np.linspace(-4, 4, 25)
_SHARED_DEVIATION = 2.5
_SHARED = _SHARED_DEVIATION * _GRID
_LOG_MASS = -(_GRID**2) / 2


def features(episode: Episode, company: int, surge: float, quorum: float) -> list[float]:
    """In the order of ``PRIOR``. A loss that fewer than ``quorum`` peers tell of is partial."""
    depth = min(episode.depth, episode.witnesses / quorum)
    partial = min(2.0, 4 * (1 - depth))
    # When a transit link fails, many subnets go at some peers. Company then tells nothing.
    whole = max(0.0, 1 - partial**2)
    return [
        1.0,
        math.log(min(max(episode.dark, 1), 86_400) / 900),
        partial,
        math.log(episode.spells),
        whole * math.log(min(company, 50)),
        math.log1p(episode.explored),
        float(episode.end == math.inf or episode.end_unseen),
        0.0 if episode.share_of_origin is None else 2 * whole * min(episode.share_of_origin, 1) - 1,
        math.log(_BRIEF / min(max(episode.dark, 1), _BRIEF)),
        whole * math.log(surge),
    ]


def infer(x: Floats, cluster: Ints, evidence: Floats) -> tuple[Floats, Floats]:
    """Each episode's probability, and the weights.

    ``evidence`` is the log likelihood ratio that an episode's own reports give, and 0 without any.
    """
    told = np.flatnonzero(evidence)
    known, member = np.unique(cluster[told], return_inverse=True)

    def joint(weights: Floats) -> tuple[Floats, Floats]:
        """Log odds by reported episode and u; log probability of the reports by cluster and u."""
        odds = (x[told] @ weights)[:, None] + _SHARED
        each = np.logaddexp(log_expit(odds) + evidence[told, None], log_expit(-odds))
        total = np.tile(_LOG_MASS, (len(known), 1))
        np.add.at(total, member, each)
        return odds, total

    def cost(weights: Floats) -> tuple[float, Floats]:
        odds, total = joint(weights)
        pull = softmax(total, axis=1)[member] * (expit(odds + evidence[told, None]) - expit(odds))
        away = (weights - _MEAN) / _DEVIATION
        value = away @ away / 2 - logsumexp(total, axis=1).sum()
        return value, away / _DEVIATION - pull.sum(axis=1) @ x[told]

    if not len(told):
        return _unreported(x, _MEAN, np.diag(_DEVIATION**2)), _MEAN
    points, shares = _posterior(cost)
    mean = shares @ points
    probabilities = _unreported(x, mean, np.cov(points.T, aweights=shares, ddof=0))
    # In a reported cluster u depends on w, so the moments of w are not enough.
    near = np.flatnonzero(np.isin(cluster, known))
    places, seen, total = known.searchsorted(cluster[near]), x[near], np.zeros(len(near))
    for point, share in zip(points, shares, strict=True):
        mass = softmax(joint(point)[1], axis=1)[places]
        odds = (seen @ point + evidence[near])[:, None] + _SHARED
        total += share * (mass * expit(odds)).sum(axis=1)
    probabilities[near] = np.minimum(total, 1)
    return probabilities, mean


def _unreported(x: Floats, mean: Floats, covariance: Floats) -> Floats:
    """Doubt about the weights and about u scales the odds down, as in MacKay (1992)."""
    doubt = ((x @ covariance) * x).sum(axis=1) + _SHARED_DEVIATION**2
    return expit(x @ mean / np.sqrt(1 + np.pi * doubt / 8))


def _posterior(cost: Callable[[Floats], tuple[float, Floats]]) -> tuple[Floats, Floats]:
    """Weighted points, spread around the peak. The posterior is skew, so the peak is too timid."""
    peak = minimize(cost, _MEAN, jac=True).x
    curvature = approx_fprime(peak, lambda weights: cost(weights)[1], 1e-5)
    values, vectors = np.linalg.eigh(curvature * np.outer(_DEVIATION, _DEVIATION))
    # Reports that disagree can flatten the peak, and the prior then bounds the spread.
    spread = 1.2 * _DEVIATION[:, None] * vectors / np.sqrt(np.maximum(values, 1))
    normal = ndtri(qmc.Sobol(len(PRIOR), scramble=False).random(_POINTS) + 0.5 / _POINTS)
    points = peak + normal @ spread.T
    return points, softmax((normal**2).sum(axis=1) / 2 - [cost(point)[0] for point in points])
