"""Standard errors, which allow for links in bursts and for nodes that differ."""

import math
from dataclasses import dataclass

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.growth.inference import _placebos
from graphtide.growth.likelihood.objective import BLOCKS, Likelihood
from graphtide.numerics.newton import Optimum
from graphtide.numerics.tails import Z95, t95

_FEWEST_BLOCKS = 4
_LARGE_BATCH = 0.05


@dataclass(frozen=True)
class Covariance:
    """The uncertainty of an optimum, in the parameters of its space."""

    model: Floats
    """The covariance if the law is exactly right and choices are independent."""
    robust: Floats
    """The covariance from how the score varies between blocks of time."""
    flat: Floats
    """Directions, as columns, along which the likelihood does not change."""
    unused: list[int]
    """The shapes of terms that have no weight."""
    pulls: Floats
    """Each block's part in ``robust``, if there are enough blocks."""
    overdispersion: Floats
    """For each parameter: how far placebo attributes scatter beyond ``model``. At least 1."""

    def error(self, direction: Floats) -> float:
        """The standard error of a sum of parameters: the largest that the three ways give."""
        if direction[self.unused].any():
            return math.nan
        if np.abs(direction @ self.flat).max(initial=0) > 1e-4:
            return math.inf
        robust = float(direction @ self.robust @ direction)
        robust *= _heavy_tail_factor(self.pulls @ direction)
        model = float(direction @ self.model @ direction)
        model *= self.overdispersion[direction != 0].max(initial=1.0)
        return math.sqrt(max(model, robust, 0.0))

    def error_of(self, param: int) -> float:
        return self.error(np.eye(len(self.model))[param])

    def inflation(self, param: int) -> float:
        """By how much a likelihood ratio overstates the evidence about this parameter."""
        model = self.model[param, param]
        robust = self.robust[param, param] * _heavy_tail_factor(self.pulls[:, param])
        return max(robust / model if model > 0 else 1.0, self.overdispersion[param])


def covariance_of(likelihood: Likelihood, optimum: Optimum) -> Covariance:
    space, point = likelihood.space, optimum.point
    unused = np.flatnonzero(~space.is_weight & (point[space.leads[space.term_of]] == 0)).tolist()
    basis = tangents(likelihood, point, unused)
    outer = basis.T @ optimum.information @ basis
    scale = np.sqrt(np.diag(outer) + 1e-12)
    basis, outer = basis / scale, outer / np.outer(scale, scale)
    # Flat directions show in the outer products, which have no error from differencing.
    sizes, axes = np.linalg.eigh(outer)
    known = sizes > 1e-9
    flat = basis @ axes[:, ~known]
    flat /= np.linalg.norm(flat, axis=0)
    whitening = axes[:, known] / np.sqrt(sizes[known])
    whitened = basis @ whitening
    curvature = whitening.T @ _curvature(likelihood, optimum, basis) @ whitening
    if not (np.isfinite(curvature).all() and np.linalg.eigvalsh(curvature).min(initial=1) > 1e-3):
        # On a boundary the optimum need not be a hilltop.
        curvature = np.eye(len(curvature))
    model = whitened @ np.linalg.inv(curvature) @ whitened.T
    pulls = _block_pulls(likelihood, point, model)
    robust = pulls.T @ pulls if len(pulls) else model * _clumping(likelihood)
    overdispersion = _placebos.overdispersion(likelihood, point)
    return Covariance(model, robust, flat, unused, pulls, overdispersion)


def tangents(likelihood: Likelihood, point: Floats, unused: list[int]) -> Floats:
    """A column for each way that the point can move, each leading into the region."""
    region, params = likelihood.space.region, np.eye(len(point))
    heaviest = np.zeros(len(point), np.int64)
    for summed in region.sums:
        heaviest[summed] = np.argmax(np.where(summed, point, -np.inf))
    columns = [
        params[param] - params[heaviest[param]]
        if region.summed[param]
        else params[param] * (-1 if point[param] >= region.high[param] else 1)
        for param in np.flatnonzero(region.low < region.high)
        if param not in unused and not (region.summed[param] and param == heaviest[param])
    ]
    return np.array(columns).reshape(-1, len(point)).T


def _curvature(likelihood: Likelihood, optimum: Optimum, basis: Floats) -> Floats:
    """Minus the Hessian, by forward differences of the exact gradient."""
    rows = []
    for direction in basis.T:
        step = min(1e-2, 1e-4 / np.abs(direction).max())
        moved = likelihood.value_and_gradient(optimum.point + step * direction)
        rows.append((optimum.gradient - moved.gradient) @ basis / step)
    curvature = np.array(rows).reshape(len(rows), len(rows))
    return (curvature + curvature.T) / 2


def _block_pulls(likelihood: Likelihood, point: Floats, model: Floats) -> Floats:
    """How far each block of time moves the estimate, a row a block. Their squares sum to a robust
    variance. No block splits a time."""
    history = likelihood.history
    cuts = history.cut(likelihood.roles, likelihood.batches, BLOCKS)
    share = np.diff(history.choices_at(likelihood.roles, cuts)) / likelihood.choices
    blocks = 1 / np.square(share).sum()
    if blocks < _FEWEST_BLOCKS or not model.any():
        return np.zeros((0, len(point)))
    score = likelihood.sums(point, cuts).score
    # Each block pulled the estimate towards itself, by about its share of the choices.
    pulls = (score - np.outer(share, score.sum(axis=0))) @ model / np.sqrt(1 - share)[:, None]
    # Widened so that 1.96 errors cover as Student's t does with this few blocks.
    return pulls * t95(blocks - 1) / Z95


def _heavy_tail_factor(pulls: Floats) -> float:
    """A variance that a few blocks dominate has fewer degrees of freedom (Satterthwaite's)."""
    squares = np.square(pulls)
    if not squares.any():
        return 1.0
    unevenness = float(np.square(squares / squares.sum()).sum()) - 1 / len(pulls)
    freedom = max(2 / max(unevenness, 1e-9), _FEWEST_BLOCKS - 1)
    return max(t95(freedom) / t95(len(pulls) - 1), 1.0) ** 2


def _clumping(likelihood: Likelihood) -> float:
    """For a history with too few times to compare: the variance of how often nodes of one degree
    are chosen at one time, over its mean. It is 1 for independent choices by degree."""
    history, roles = likelihood.history, likelihood.roles
    # Every large batch holds one of these marks.
    first, last = history.choices_at(roles, history.cut(roles, likelihood.batches, 1))
    marks = np.ceil(np.linspace(first, last, round(2 / _LARGE_BATCH) + 1)[1:]).astype(np.int64)
    batches = np.unique(history.batches_reaching(roles, marks)) - 1
    choices = history.choices_at(roles, batches + 1) - history.choices_at(roles, batches)
    scatter = counted = 0.0
    for batch in batches[choices > _LARGE_BATCH * likelihood.choices].tolist():
        degree = history.degrees_before(batch)
        if history.sides:
            # Only nodes of one side are peers.
            degree = 2 * degree + history.population.side[: len(degree)]
        chosen = np.zeros(len(degree))
        for role in roles:
            chosen += np.bincount(history.chosen_in(role, batch), minlength=len(degree))
        peers, sums, squares = (np.bincount(degree, each) for each in (None, chosen, chosen**2))
        known = peers > 1
        scatter += float(((peers * squares - sums**2)[known] / (peers[known] - 1)).sum())
        counted += float(sums[known].sum())
    return scatter / counted if counted else 1.0
