"""The distribution of the loss, sampled until its mean is known well enough."""

from concurrent.futures import Executor
from functools import partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np

from graphtide.core import progress
from graphtide.core.arrays import Floats
from graphtide.failure.layers.sampling import Batch, SampleSums, StateSampler
from graphtide.failure.layers.system import System

_MOST_LISTED = 2**17
_MOST_SAMPLES = 1_000_000
_MOST_CONGESTED = 2**14
"""With capacities each state is routed by itself, which is far slower."""
_ROUND = 1000


class LossEstimate(NamedTuple):
    mean: float
    std_error: float
    loss: Floats
    """A value a state, listed or sampled."""
    weight: Floats
    listed: int
    samples: int


class _Losses(NamedTuple):
    loss: Floats
    weight: Floats
    sums: SampleSums


def estimate(
    system: System,
    relative_error: float,
    max_samples: int | None,
    seed: int,
    executor: Executor | None,
) -> LossEstimate:
    """Sample in rounds until the standard error is ``relative_error`` of the mean."""
    budget, usual_samples = _effort(system)
    sampler = StateSampler(system, budget, seed)
    measure, most = partial(_losses, sampler), sampler.draws_in(max_samples or usual_samples)
    found: list[_Losses] = []
    blocks, draws = sampler.listed(), 0
    with progress.task("Sampling failures", None) as advance:
        while True:
            stop = min(draws + max(_ROUND, draws // 2), most)
            found += sampler.add_up(measure, blocks + sampler.drawn(draws, stop), executor)
            blocks, draws, sums = [], stop, reduce(add, (each.sums for each in found))
            mean, error = sampler.expected_loss(sums)
            if draws and not sums.squares[0]:
                # Seeing no harm does not prove that there is none: allow for one total loss.
                unlisted = sum(float(each.weight.sum()) for each in found if each.sums.draws)
                error = unlisted / (sampler.parts * draws**2)
            advance()
            if error <= relative_error * mean or draws >= most:
                break
    return LossEstimate(
        mean,
        error,
        np.concatenate([each.loss for each in found]),
        np.concatenate([each.weight / (draws if each.sums.draws else 1) for each in found]),
        sum(block.size for block in sampler.listed()),
        draws * sampler.parts,
    )


def _effort(system: System) -> tuple[int, int]:
    """The most states to list, and to draw."""
    if (routed := system.affordable) is not None:
        # Every single failure is routed anyway, for its loads.
        listed = max(min(_MOST_LISTED, routed), len(system.events) + 1)
        return listed, min(_MOST_LISTED, routed, 600 * system.batch)
    most = (_MOST_CONGESTED,) * 2 if system.has_capacity else (_MOST_LISTED, _MOST_SAMPLES)
    return min(most[0], 16 * system.batch), min(most[1], 600 * system.batch)


def _losses(sampler: StateSampler, batch: Batch) -> list[_Losses]:
    loss = sampler.system.loss(batch.states)
    return [_Losses(loss, batch.weight, batch.sums(loss[:, None] - sampler.usual_loss))]
