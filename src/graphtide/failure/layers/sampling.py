"""Weighted states that stand for all that can happen: the likeliest listed, and the rest drawn.

The work is cut into blocks that depend only on the model. Each has its own random stream and
their sums are added in order, so neither the executor nor its size changes an answer.
"""

import operator
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse
from scipy.special import softmax

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.core.checks import check_range
from graphtide.core.executors import parallel_map
from graphtide.failure.layers._departures import Departures
from graphtide.failure.layers.cuts import harmful_sets
from graphtide.failure.layers.proposal import ForcedSets, Proposal
from graphtide.failure.layers.system import States, System

Sum = TypeVar("Sum")
"""What is measured of a batch. Two of them add up with ``+``."""

SAMPLE_LIMITS = (100, 10_000_000)
_BLOCK, _CONGESTED_BLOCK = 4096, 256
_MOST_TASKS = 64
_RAISED_SPREADS = (0.2, 0.6)


class Block(NamedTuple):
    """A stretch of the listed states, or of the draws. A draw is a state from each part."""

    is_drawn: bool
    first: int
    size: int


@dataclass(frozen=True)
class SampleSums:
    """The means of some figures, with standard errors from the states that were drawn."""

    listed: Floats
    total: Floats
    squares: Floats
    draws: int

    def __add__(self, other: "SampleSums") -> "SampleSums":
        return SampleSums(*map(operator.add, vars(self).values(), vars(other).values()))

    @property
    def mean(self) -> Floats:
        return self.listed + self.total / max(self.draws, 1)

    @property
    def std_error(self) -> Floats:
        scatter = np.maximum(self.squares - self.total**2 / max(self.draws, 1), 0)
        return np.sqrt(scatter / max(self.draws * (self.draws - 1), 1))


class Batch(NamedTuple):
    """The states of a block, less the drawn ones that are listed too."""

    block: Block
    occurred: Bools
    states: States
    weight: Floats
    """A listed state's probability. A drawn state's is still to be divided by all the draws."""
    draw: Ints
    """Which of the block's draws each state is from."""
    exists: Floats | None = None
    """Which parts exist, where that was drawn to settle what spreads."""

    def sums(self, values: Any) -> SampleSums:
        """``values``, dense or sparse, has a row a state, and a column a figure."""
        rows = np.arange(len(self.weight))
        shape = self.block.size if self.block.is_drawn else 1, len(rows)
        terms = sparse.csr_array((self.weight, (self.draw, rows)), shape) @ values
        none = np.zeros(values.shape[1])
        if not self.block.is_drawn:
            return SampleSums(terms.sum(axis=0), none, none, 0)
        return SampleSums(none, terms.sum(axis=0), (terms**2).sum(axis=0), self.block.size)


class StateSampler:
    """Lists up to ``listed`` states. The ``forced`` sets are by default the likeliest cuts."""

    def __init__(
        self, system: System, listed: int, seed: int, forced: ForcedSets | None = None
    ) -> None:
        self.system, self._seed = system, seed
        # Spreading and a random load leave something random in every state, so none can be listed.
        budget = 0 if system.spread > 0 or system.load < 1 else listed
        self._departures = departures = Departures(system.probability, budget)
        # This also finds the routes, before the model is copied to any worker.
        self.usual_loss = float(system.loss(system.states(departures.likeliest[None]))[0])
        self._block = min(system.batch, _CONGESTED_BLOCK if system.has_capacity else _BLOCK)
        self._proposal: Proposal | None = None
        if departures.depth < len(departures.uncertain):
            if forced is None:
                forced = harmful_sets(system, np.random.default_rng(seed))
            self._proposal = Proposal(departures, forced)
        self.parts = self._proposal.parts if self._proposal else 0
        """The states in a draw, or 0 if every state is listed."""

    def draws_in(self, samples: int) -> int:
        return max(samples // self.parts, 2) if self.parts else 0

    def listed(self) -> list[Block]:
        return [Block(False, *each) for each in _cut(0, self._departures.listed, self._block)]

    def drawn(self, first: int, stop: int) -> list[Block]:
        most = max(self._block // max(self.parts, 1), 1)
        return [Block(True, *each) for each in _cut(first, stop, most)]

    def blocks(self, samples: int) -> list[Block]:
        """The listed states, and about ``samples`` drawn ones."""
        return self.listed() + self.drawn(0, self.draws_in(samples))

    def add_up(
        self,
        measure: Callable[[Batch], Sum],
        blocks: Sequence[Block],
        executor: Executor | None,
        title: str | None = None,
    ) -> Sum:
        """The sum of ``measure`` over the blocks, of which there is at least one."""
        runs = _cut(0, len(blocks), -(-len(blocks) // _MOST_TASKS))
        tasks = [blocks[first : first + size] for first, size in runs]
        work = partial(self.add_up_here, measure)
        return reduce(operator.add, parallel_map(work, tasks, executor=executor, title=title))

    def add_up_here(self, measure: Callable[[Batch], Sum], blocks: Sequence[Block]) -> Sum:
        """``add_up`` in the calling thread, for work that is itself a task."""
        return reduce(operator.add, (measure(self._batch(block)) for block in blocks))

    def added_loss(self, batch: Batch) -> SampleSums:
        """The measure that ``expected_loss`` reads."""
        return batch.sums(self.system.loss(batch.states)[:, None] - self.usual_loss)

    def expected_loss(self, sums: SampleSums) -> tuple[float, float]:
        """With its standard error, from sums whose first figure is the loss less the usual one.

        Only that change is estimated, so a standing loss adds no noise.
        """
        mean = self.usual_loss + float(sums.mean[0])
        return min(max(mean, 0.0), 1.0), float(sums.std_error[0])

    def _batch(self, block: Block) -> Batch:
        if not block.is_drawn:
            occurred, weight = self._departures.states(block.first, block.size)
            draw = np.zeros(block.size, np.int64)
            return Batch(block, occurred, self.system.states(occurred), weight, draw)
        assert self._proposal
        random = np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=[block.first]))
        occurred = self._proposal.draw(block.size, random)
        weight = self._proposal.weight(occurred)
        new = np.flatnonzero(weight)
        occurred = occurred[new]
        exists = self.system.exists(occurred, random) if self.system.spread > 0 else None
        states, correction = _consequences(self.system, occurred, exists, random)
        return Batch(block, occurred, states, weight[new] * correction, new % block.size, exists)


def sample_count(system: System, samples: int | None) -> int:
    """For planning. With capacities each state is routed on its own, so the default is lower."""
    check_range("samples", samples, *SAMPLE_LIMITS)
    if system.affordable is not None:
        return samples or min(2_000, max(system.affordable, len(system.events) + 1))
    return samples or (2_000 if system.has_capacity else 40_000)


def _cut(first: int, stop: int, most: int) -> list[tuple[int, int]]:
    """The start and size of each of the fewest even stretches of at most ``most``."""
    count = -(-(stop - first) // most)
    edges = [first + (stop - first) * step // max(count, 1) for step in range(count + 1)]
    return [(low, high - low) for low, high in pairwise(edges)]


def _consequences(
    system: System, occurred: Bools, exists: Floats | None, random: np.random.Generator
) -> tuple[States, Floats]:
    """States and their weights. Spreading can be rare too, so it is often drawn as if likelier."""
    link_up, node_up, _ = system.states(occurred)
    active, weight = system.offered(len(occurred), random), np.ones(len(occurred))
    if system.spread == 0:
        return States(link_up, node_up, active), weight
    spreads = np.array([system.spread, *(a for a in _RAISED_SPREADS if a > system.spread)])
    exposures = system.exposures(link_up, exists)
    row, link = np.nonzero(exposures)
    spared = (1 - spreads[:, None]) ** exposures[row, link]
    drawn = random.integers(len(spreads), size=len(occurred))[row]
    link_up[row, link] = up = random.random(len(row)) < spared[drawn, np.arange(len(row))]
    likelihoods = np.maximum(np.where(up, spared, 1 - spared), 1e-300)
    logs = np.array([np.bincount(row, np.log(each), len(occurred)) for each in likelihoods])
    weight = len(spreads) * softmax(logs.astype(np.float64), axis=0)[0]
    return States(link_up, node_up, active), weight
