"""Measurement models other than the grid's: traffic, and dynamics seen as a time series."""

from concurrent.futures import Executor

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.core.checks import check_limit
from graphtide.core.errors import UnsuitableError, phrase
from graphtide.reconstruction._imputation import completed, standardised
from graphtide.reconstruction._model_fits import fit_nodes
from graphtide.reconstruction._posterior import Posterior
from graphtide.reconstruction._readings import Readings
from graphtide.reconstruction.series import TWIN_CORRELATION
from graphtide.results.text import counted

MAX_NODES = 1000
_FEWEST_ROWS = 5


def equations(readings: Readings, model: str) -> Readings:
    """The steps within each run, with each equation's left side as the flows."""
    later = np.flatnonzero(readings.follows)
    now, then = readings.states[later - 1], readings.states[later]
    if np.isnan(then - now).all():
        hint = "Give a series of states at several steps in a row."
        raise UnsuitableError("no two states are a step apart", hint=hint)
    return Readings(readings.nodes, now, then if model == "linear" else then - now)


def check_size(readings: Readings) -> None:
    size, hint = len(readings.nodes), "Give a part of the network."
    check_limit(size, MAX_NODES, "the readings have {} nodes", hint, UnsuitableError)


def infer_model(
    readings: Readings, model: str, *, noise: float | None = None, executor: Executor | None = None
) -> Posterior:
    """A spike-and-slab regression for each node of the ``equations``.

    A missing state is replaced by its mean given the rest of its row, and the row counts for less
    by the variance that this adds: regression calibration (Carroll et al. 2006). The evidence is
    then weighed under one prior that is learned from all the nodes. Under diffusion it comes from
    both ends of a link.
    """
    check_size(readings)
    states, centre, scale = standardised(readings.states)
    states, gaps = completed(states)
    read = ~np.isnan(readings.flows) & ~np.isnan(readings.states).all(axis=1, keepdims=True)
    read &= (read.sum(axis=0) >= _FEWEST_ROWS) & (np.count_nonzero(scale) > (scale > 0))
    if not read.any():
        raise UnsuitableError(
            f"no node has {_FEWEST_ROWS} readings beside states that vary", hint="Measure more."
        )
    flows = np.where(read, readings.flows, np.nan)
    fits = fit_nodes(states * scale + centre, scale, gaps, flows, model, noise, executor)
    if not fits.settled.any():
        raise UnsuitableError(
            "the fit converged at no node",
            hint="Give more readings, or ones that vary more freely.",
        )
    probability, mean, variance = fits.links
    # Nothing can say which of two states that move as one is the source.
    norms = np.linalg.norm(states, axis=0)
    twins = (np.abs(states.T @ states) > TWIN_CORRELATION * np.outer(norms, norms)).astype(float)
    copies = twins.sum(axis=1)
    if model != "diffusion":
        shared = copies > 1
        probability[shared] = np.minimum(twins @ probability, 1)[shared] / copies[shared, None]
    source, target = np.nonzero((probability > 0) & (variance > 0))
    failed = int(np.count_nonzero(read.any(axis=0) & ~fits.settled))
    notes = [f"The fit did not converge at {counted(failed, 'node')}."] * bool(failed)
    if model == "diffusion" and _forgetful(states, scale, float(probability.sum())):
        raise UnsuitableError(
            "the states forget each step by the next, so every pair would seem linked",
            hint=phrase("They are mostly noise, or are read too seldom. Try {model:linear}."),
        )
    return Posterior(
        source,
        target,
        probability[source, target],
        mean[source, target],
        np.sqrt(variance[source, target]),
        float(np.median(fits.noise[fits.settled])),
        "node-ep",
        tuple(np.flatnonzero(~fits.settled | (copies != 1)).tolist()),
        tuple(notes),
    )


def _forgetful(states: Floats, scale: Floats, links: float) -> bool:
    """Diffusion conserves the mean state, however dense the links. Noise forgets it."""
    (rows, size), moves = states.shape, states * scale
    level = moves.mean(axis=1)
    # States that were taken from their row's mean leave only rounding in it.
    if (size <= 5 and rows < 50) or level @ level < 1e-6 * np.sum(moves**2) / size:
        return False
    faded = rows >= 20 and np.sum(moves[1:] * moves[:-1]) < 0.5 * np.sum(moves**2)
    dense = size > 5 and links > size * (size - 1) / 4
    return bool((faded or dense) and level[1:] @ level[:-1] < 0.5 * (level @ level))
