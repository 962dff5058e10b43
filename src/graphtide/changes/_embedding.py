"""Coordinates in which nodes with the same partners lie close."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg, sparse

from graphtide.core.arrays import Floats, Ints

DIMENSIONS = 8
_DENSE_NODES = 300
_POWER_STEPS = 7


def embed(pooled: sparse.csr_array, damping: Floats) -> Floats:
    """The leading eigenvectors but the first, which only mirrors strength. Each is scaled by its
    eigenvalue, so that those of noise count for little."""
    nodes = len(damping)
    if nodes <= _DENSE_NODES:
        values, vectors = np.linalg.eigh(pooled.toarray() * np.outer(damping, damping))
    else:
        light, scale = pooled.astype(np.float32), damping[:, None].astype(np.float32)
        values, vectors = _rough_eigenvectors(lambda at: scale * (light @ (scale * at)), nodes)
    return _leading(values[:-1], vectors[:, :-1])


def embed_sides(
    pooled: sparse.csr_array, damping: Floats, sides: list[Ints], *, pairs_repeat: bool
) -> Floats:
    """As ``embed``, by the singular vectors of the table of one side against the other.

    The eigenvectors would spend one direction on telling the sides apart, and give the rest twice.
    """
    few, many = sorted(sides, key=len)
    scale = sparse.diags_array(damping)
    table = (scale @ pooled @ scale)[few][:, many]
    if len(few) <= _DENSE_NODES:
        squares, near = np.linalg.eigh((table @ table.T).toarray())
    else:
        squares, near = _rough_eigenvectors(lambda at: table @ (table.T @ at), len(few))
    # One more than may be kept shows where a tie is cut.
    squares, near = squares[-DIMENSIONS - 2 : -1], near[:, -DIMENSIONS - 2 : -1]
    values = np.sqrt(np.where(squares > 1e-12, squares, 0))
    vectors = np.empty((len(damping), len(values)))
    vectors[few], vectors[many] = near, table.T @ near / np.where(values > 0, values, 1)
    if pairs_repeat and len(values) > DIMENSIONS:
        # Directions of noise follow the pairs that last, so only what is above the next one counts.
        values -= values[0]
    return _leading(values, vectors / np.sqrt(2))


def _rough_eigenvectors(times: Callable[[Any], Any], size: int) -> tuple[Floats, Floats]:
    """A rough basis serves: a direction too faint to converge is too faint to matter."""
    basis = np.random.default_rng(0).standard_normal((size, DIMENSIONS + 4), np.float32)
    for _ in range(_POWER_STEPS):
        # NumPy's would work in double precision, and take eight times as long.
        vectors = np.ascontiguousarray(linalg.qr(basis, mode="economic", check_finite=False)[0])
        basis = times(vectors)
    values, turn = np.linalg.eigh(vectors.T @ basis)
    return values, vectors @ turn


def _leading(values: Floats, vectors: Floats) -> Floats:
    order = np.argsort(-np.abs(values), kind="stable")
    # Directions of one eigenvalue are arbitrary, so they go or stay together.
    cut = abs(values[order[DIMENSIONS]]) if len(order) > DIMENSIONS else 0.0
    kept = order[:DIMENSIONS][np.abs(values[order[:DIMENSIONS]]) > cut + 1e-9]
    return np.asarray(vectors[:, kept] * np.sqrt(np.abs(values[kept])), np.float64)
