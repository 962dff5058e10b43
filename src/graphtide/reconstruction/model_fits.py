"""Rounds of a regression a node, between which the gaps' share and the links' law are learned."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from graphtide.core.arrays import Bools, Floats
from graphtide.numerics.spike_slab import Belief, SparseFit, regress
from graphtide.reconstruction.completing import Gap
from graphtide.reconstruction.tasks import map_nodes
from graphtide.reconstruction.weight_prior import Ladder, Law

_ROUNDS_WITH_GAPS = 3
_MOST_ROUNDS = 6
_SETTLED_LAW = 0.1
"""The change in a law's odds and centre, both logs, at which the rounds stop."""


class _Node(NamedTuple):
    column: int
    flows: Floats
    trust: Floats  # [row]
    prior: Floats | None
    """A ``Belief`` by source. Without one, the node's fit learns its own."""


class Fits(NamedTuple):
    """Matrices of a row a source and a column a target, in the readings' own units."""

    links: Belief
    noise: Floats
    """A value a target, as is ``settled``."""
    settled: Bools


def fit_nodes(
    states: Floats,
    scale: Floats,
    gaps: list[Gap],
    flows: Floats,
    model: str,
    noise: float | None,
    executor: Executor | None,
) -> Fits:
    size, read = len(scale), ~np.isnan(flows)
    chance, mean, variance, precision, shift = np.zeros((5, size, size))
    noises, own_weights = np.ones(size), np.zeros(size)
    added, settled = np.zeros(read.shape), np.zeros(size, np.bool_)
    targets, priors = np.flatnonzero(read.any(axis=0)).tolist(), None
    law = None
    for turn in range(_MOST_ROUNDS):
        trust = (1 + added / noises**2) ** -0.5
        # Until the gaps' share of the misfit is known, it has to pass for noise.
        fit_node = partial(_fit_node, states, scale, model, noise if turn or not gaps else None)
        nodes = [
            _Node(
                node, flows[:, node], trust[:, node], None if priors is None else priors[..., node]
            )
            for node in targets
        ]
        fits = map_nodes(fit_node, nodes, states.size, executor, "Fitting nodes")
        for node, (sources, fit, own_weight) in zip(targets, fits, strict=True):
            if fit.converged or not settled[node]:
                at = (sources, node)
                chance[at], mean[at], variance[at] = fit.probability, fit.mean, fit.variance
                precision[at], shift[at] = fit.precision, fit.shift
                noises[node], own_weights[node], settled[node] = (
                    fit.noise,
                    own_weight,
                    fit.converged,
                )
        before = law
        if model != "linear" and (precision * settled).any():
            links, priors, law = _pooled(precision * settled, shift * settled, model, scale, law)
            chance, mean, variance = links
        moving = law and (not before or np.abs(np.subtract(law, before)[:2]).max() > _SETTLED_LAW)
        if not moving and (not gaps or turn + 1 >= _ROUNDS_WITH_GAPS):
            break
        effect = chance * mean + np.diag(own_weights)
        doubt = chance * (variance + (1 - chance) * mean**2) * scale[:, None] ** 2
        for row, columns, covariance in gaps:
            pull = effect[columns] * scale[columns, None]
            added[row] = (pull * (covariance @ pull)).sum(axis=0)
            added[row] += covariance.diagonal() @ doubt[columns]
    chance = np.triu(chance) if model == "diffusion" else chance * settled
    return Fits(Belief(chance, mean, variance), noises, settled)


def _fit_node(
    states: Floats, scale: Floats, model: str, noise: float | None, task: _Node
) -> tuple[Bools, SparseFit, float]:
    """A node's possible sources, their fit in the readings' units, and its own state's weight."""
    node, flows, trust, prior = task
    rows, sources = ~np.isnan(flows), (scale > 0) & (np.arange(len(scale)) != node)
    own, design = states[rows, node, None], states[rows][:, sources]
    fixed = np.ones((len(own), 1))
    if model == "linear" and np.ptp(own):
        fixed = np.hstack([fixed, own - own.mean()])
    if model == "diffusion":
        # Beside a constant, states that merely wander would seem to attract each other.
        design, fixed = design - own, fixed[:, :0]
    else:
        design = design - design.mean(axis=0)
    unit = np.maximum(np.sqrt(np.mean(design**2, axis=0)), 1e-9 * scale[sources])
    solve = partial(regress, noise=noise)
    if prior is not None:
        chance, mean, variance = prior[:, sources]
        solve = partial(
            solve, inclusion=chance, slab_mean=mean * unit, slab_variance=variance * unit**2
        )
    fit, own_weight = _fit(design / unit, flows[rows], fixed, trust[rows], solve)
    return sources, fit.per(unit), own_weight


def _pooled(
    precision: Floats, shift: Floats, model: str, scale: Floats, before: Law | None
) -> tuple[Floats, Floats, Law]:
    """The links under one law for all pairs, each one's prior in its target's next fit, the law."""
    links, other_end = np.zeros((3, *shift.shape)), np.zeros((2, *shift.shape))
    if model == "diffusion":
        other_end, unit = np.array([precision.T, shift.T]), np.ones(shift.shape)
        precision, shift = np.triu(precision + precision.T, 1), shift + shift.T
    else:
        # States need not share a unit, so links are compared by the flow that they move.
        unit = np.ones(shift.shape) / np.where(scale > 0, scale, 1)[:, None]
    pairs = precision > 0
    ladder = Ladder((precision * unit**2)[pairs], (shift * unit)[pairs])
    law = ladder.learned(before)
    found, usual = ladder.posterior(law), ladder.prior(law)
    links[:, pairs] = found.probability, found.mean * unit[pairs], found.variance * unit[pairs] ** 2
    if model == "diffusion":
        links += links.transpose(0, 2, 1)
    prior = Belief(usual.probability, usual.mean * unit, usual.variance * unit**2)
    return links, np.array(prior.given(*other_end)), law


def _fit(
    design: Floats,
    response: Floats,
    fixed: Floats,
    trust: Floats,
    solve: Callable[[Floats, Floats], SparseFit],
) -> tuple[SparseFit, float]:
    """The sparse fit and the own state's weight. ``fixed`` terms have a flat prior."""
    if not fixed.size:
        return solve(design * trust[:, None], response * trust), 0.0
    fixed = fixed * trust[:, None]
    both = np.column_stack([design, response]) * trust[:, None]
    # Rotating the fixed terms away, unlike subtracting them, drops the rows that they use up.
    reflectors, factors = lapack.dgeqrf(fixed)[:2]
    rotated = lapack.dormqr("L", "T", reflectors, factors, both, both.shape[1])[0][len(factors) :]
    fit = solve(rotated[:, :-1], rotated[:, -1])
    rest = both[:, -1] - both[:, :-1] @ (fit.probability * fit.mean)
    return fit, float(np.linalg.lstsq(fixed, rest)[0][1:].sum())
