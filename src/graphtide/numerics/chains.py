"""The loop of every Markov chain sampler: streams, burn-in, stages, and whether chains agree."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from threading import Event
from typing import Protocol, TypeVar

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.core.executors import cores, parallel_map
from graphtide.core.randomness import streams
from graphtide.numerics.blas import one_thread

CHAINS = 4

State = TypeVar("State")
Draws = TypeVar("Draws")
State_co = TypeVar("State_co", covariant=True)
Draws_co = TypeVar("Draws_co", covariant=True)


class Chain(Protocol[State_co, Draws_co]):
    """One chain during one stage. Only its state and its draws leave the worker."""

    def sweep(self, number: int, *, keep: bool) -> None:
        """Sweeps are numbered from 0 across all stages. Those of the burn-in are not kept."""

    def state(self) -> State_co:
        """All that it takes to go on as if there had been no break."""

    def draws(self) -> Draws_co:
        """What the kept sweeps of this stage came to."""


def run_chains(
    resume: Callable[[State, np.random.Generator], Chain[State, Draws]],
    start: State,
    seed: int,
    *,
    burn_in: int,
    stages: Sequence[int],
    title: str,
    executor: Executor | None = None,
) -> Iterator[list[Draws]]:
    """Each chain's draws, after each stage of so many sweeps. Stop asking once they will do.

    ``resume`` makes a chain from a state and a stream, and may change both: they are copies.
    """
    walks, done = [(start, random) for random in streams(seed, CHAINS)], 0
    for sweeps in stages:
        numbers = range(done, max(done, burn_in) + sweeps)
        with _workers(executor) as (pool, stop):
            stage = partial(_stage, resume, numbers, burn_in, stop)
            ends = parallel_map(stage, walks, executor=pool, title=title)
        walks, done = [walk for walk, _ in ends], numbers.stop
        yield [draws for _, draws in ends]


@contextmanager
def _workers(executor: Executor | None) -> Iterator[tuple[Executor, Event | None]]:
    """A stage can take minutes, so local threads are told to stop on an error or Ctrl-C."""
    if executor is not None:
        yield executor, None
        return
    with ThreadPoolExecutor(cores()) as pool:
        stop = Event()
        try:
            yield pool, stop
        finally:
            stop.set()


@one_thread()
def _stage(
    resume: Callable[[State, np.random.Generator], Chain[State, Draws]],
    numbers: range,
    burn_in: int,
    stop: Event | None,
    walk: tuple[State, np.random.Generator],
) -> tuple[tuple[State, np.random.Generator], Draws]:
    # A task may run twice, and the chains share their start.
    state, random = deepcopy(walk)
    chain = resume(state, random)
    for number in numbers:
        if stop is not None and stop.is_set():
            raise InterruptedError
        chain.sweep(number, keep=number >= burn_in)
    return (chain.state(), random), chain.draws()


def split_r_hat(traces: Floats, slack: Floats | float = 0.0) -> float:
    """The largest R-hat (Gelman and Rubin 1992) in [chain, draw, ...], each chain cut in two.

    Differences well under ``slack`` don't count.
    """
    half = traces.shape[1] // 2
    halves = np.concatenate([traces[:, :half], traces[:, -half:]])
    within, between = halves.var(axis=1).mean(axis=0), halves.mean(axis=1).var(axis=0, ddof=1)
    return float(np.sqrt(1 + between / np.maximum(within + slack**2, 1e-24)).max())


def disputed(probabilities: Floats) -> int:
    """How many events of [chain, event] one chain is sure of and another rules out.

    R-hat won't do for these: an event that a chain is sure of has no variance within it.
    """
    return int(np.count_nonzero(np.ptp(probabilities, axis=0) > 0.9))
