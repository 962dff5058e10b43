"""Errors that hold when events come in bursts, and when nodes differ in unknown ways."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.events._kernels.logit import weigh
from graphtide.events.data.design import Design, Sample
from graphtide.events.inference.logit import Point
from graphtide.numerics.tails import Z95

_MOST_BLOCKS, _FEWEST_GROUPS, _CHOICES_A_BLOCK = 100, 5, 10
_BLOCK_ROWS = 16_384
_UNEQUAL = 3.0
"""The standard deviations by which the nodes' totals must scatter more than the model allows."""
_MOST_LEVERAGE, _FEWEST_DEGREES = 0.75, 3


def robust_errors(
    covariance: Floats, point: Point, free: Bools, design: Design, sample: Sample
) -> Floats:
    """The largest of the model's own error, and of three sandwich estimates.

    Those take stretches of time, sources and candidates as the observations. Each is widened as
    Student's t is for that many, so that an interval is always 1.96 errors each way.
    """
    count, questions = len(point.scores), sample.questions
    blocks = min(_MOST_BLOCKS, count // _CHOICES_A_BLOCK)
    # Events at one time stay together.
    stretch = np.searchsorted(questions.time, questions.time) * blocks // count
    errors, influence = np.sqrt(np.diag(covariance)), point.scores[:, free] @ covariance
    # Scores do not average to zero in a group that is made by what was chosen.
    for group in (stretch, questions.source)[: 1 + (sample.role == "target")]:
        errors = np.maximum(errors, _sandwich(influence, group))
    nodes = sample.log.net.node_count
    if free.any() and nodes >= _FEWEST_GROUPS and _are_unequal(design, point.weights, nodes):
        errors = np.maximum(errors, _by_candidate(design, point.weights, free, covariance, nodes))
    return errors


def _sandwich(influence: Floats, group: Ints) -> Floats:
    distinct, index = np.unique(group, return_inverse=True)
    if (count := len(distinct)) < _FEWEST_GROUPS:
        return np.zeros(influence.shape[1])
    members = sparse.csr_array((np.ones(len(index)), (index, np.arange(len(index)))))
    variances = ((members @ influence) ** 2).sum(0) * count / (count - 1)
    return np.sqrt(variances) * special.stdtrit(count - 1, 0.975) / Z95


class _Rows(NamedTuple):
    nodes: Ints
    probability: Floats
    residual: Floats
    """1 for what was chosen, less the probability."""
    values: Floats
    """Measured from the choice's mean."""


def _rows(design: Design, weights: Floats, effects: Bools) -> Iterator[_Rows]:
    count = len(design.size)
    step = max(_BLOCK_ROWS * count // int(design.start[-1]), 1)
    for first in range(0, count, step):
        start = design.start[first : first + step + 1]
        rows, start = slice(start[0], start[-1]), start - start[0]
        values = design.values[rows].compress(effects, axis=1)
        probability = design.values[rows].astype(np.float64) @ weights + design.offset[rows]
        scores = np.empty((len(start) - 1, values.shape[1]))
        weigh(values, probability, start, np.empty(values.shape), scores, np.empty(len(scores)))
        residual = -probability
        residual[start[:-1]] += 1
        centred = values + scores.repeat(np.diff(start), axis=0)
        yield _Rows(design.nodes[:, rows], probability, residual, centred)


def _are_unequal(design: Design, weights: Floats, nodes: int) -> bool:
    """Pearson's test of how often each node was chosen. The spare last place is the newcomer's."""
    surplus, expected = np.zeros((2, nodes + 1))
    for rows in _rows(design, weights, np.zeros(len(weights), np.bool_)):
        for end in rows.nodes:
            np.add.at(surplus, end, rows.residual)
            np.add.at(expected, end, rows.probability)
    surplus, expected = surplus[:-1], expected[:-1]
    # The 1 keeps a node that was hardly ever expected from deciding alone.
    excess = ((surplus**2 - expected) / (expected + 1)).sum()
    variance = ((2 * expected**2 + expected) / (expected + 1) ** 2).sum()
    return bool(excess > _UNEQUAL * np.sqrt(variance))


def _by_candidate(
    design: Design, weights: Floats, free: Bools, covariance: Floats, nodes: int
) -> Floats:
    """A node's observation is its part of the score over all the choices, picked or not.

    A hub pulls the fit towards itself, so its part is enlarged as in a jackknife, and a few hubs
    leave few degrees of freedom.
    """
    influence, leverage = np.zeros((2, len(covariance), nodes + 1))
    for rows in _rows(design, weights, free):
        for at, pull in enumerate(covariance @ rows.values.T):
            for end in rows.nodes:
                np.add.at(influence[at], end, rows.residual * pull)
                np.add.at(leverage[at], end, rows.probability * pull**2 / covariance[at, at])
    influence, leverage = influence[:, :-1], leverage[:, :-1]
    variances = ((influence / (1 - leverage.clip(max=_MOST_LEVERAGE))) ** 2).sum(1)
    degrees = leverage.sum(1) ** 2 / (leverage**2).sum(1).clip(1e-300)
    return np.sqrt(variances) * special.stdtrit(degrees.clip(_FEWEST_DEGREES), 0.975) / Z95
