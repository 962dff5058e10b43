"""Parallel work. Kernels release the GIL, so threads are the default.

A task must be pure: on a cluster it runs in another process, and may run twice.
"""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from graphtide.core import progress
from graphtide.core.cluster import Cluster

Item = TypeVar("Item")
Out = TypeVar("Out")

_MOST_TASKS = 256
"""Past this many, and eight for each worker, items travel to other processes in runs."""


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def shares_memory(executor: Executor | None) -> bool:
    return executor is None or isinstance(executor, ThreadPoolExecutor)


@dataclass(frozen=True)
class Held:
    """A value that many rounds of tasks read. A cluster is sent it once."""

    handle: Any
    worker: str | None = None


class Pool:
    """An executor, with values that can stay where it works."""

    def __init__(self, executor: Executor | None) -> None:
        self.executor, self._cluster = executor, Cluster.of(executor)
        self._workers = self._cluster.workers() if self._cluster else []

    @property
    def size(self) -> int:
        """The workers of a cluster, or else the cores."""
        return len(self._workers) or cores()

    def hold(self, value: Any, place: int | None = None) -> Held:
        """Consecutive places go to the workers in turn. A task follows its first held value."""
        if self._cluster is None:
            return Held(value)
        is_placed = place is not None and self._workers
        worker = self._workers[(place or 0) % len(self._workers)] if is_placed else None
        return Held(self._cluster.hold(value, worker), worker)

    def run(
        self,
        function: Callable[..., Out],
        jobs: Sequence[tuple[Sequence[Held], Any]],
        title: str | None = None,
    ) -> list[Out]:
        """``function(*held values, item)`` for each job's held values and item, in order."""
        if self.executor is None and title is None and len(jobs) <= 1:
            return [function(*(each.handle for each in held), item) for held, item in jobs]
        with ExitStack() as stack:
            advance = stack.enter_context(
                progress.task(title, len(jobs)) if title else nullcontext(lambda: None)
            )
            start = self._starter(function, stack)
            waits = []
            for held, item in jobs:
                wait, stop = start(held, item)
                # An error or Ctrl-C must not wait for the work that is still queued.
                stack.callback(stop)
                waits.append(wait)
            results = []
            for wait in waits:
                results.append(wait())
                advance()
            return results

    def _starter(
        self, function: Callable[..., Any], stack: ExitStack
    ) -> Callable[[Sequence[Held], Any], tuple[Callable[[], Any], Callable[[], Any]]]:
        if (cluster := self._cluster) is not None:
            sent = cluster.hold(function)
            return lambda held, item: cluster.submit(
                sent, [each.handle for each in held], item, held[0].worker if held else None
            )
        executor = self.executor or stack.enter_context(ThreadPoolExecutor(cores()))

        def start(held: Sequence[Held], item: Any) -> tuple[Callable[[], Any], Callable[[], Any]]:
            future = executor.submit(function, *(each.handle for each in held), item)
            return future.result, future.cancel

        return start


def parallel_map(
    function: Callable[[Item], Out],
    items: Iterable[Item],
    *,
    executor: Executor | None = None,
    title: str | None = None,
) -> list[Out]:
    """``function`` of each item, in order. With a ``title`` the work shows as progress.

    A cluster is sent ``function`` once, so large data belongs there and not in the items.
    """
    work, pool = list(items), Pool(executor)
    if shares_memory(executor):
        return pool.run(function, [((), item) for item in work], title)
    length = max(1, math.ceil(len(work) / max(_MOST_TASKS, 8 * pool.size)))
    runs = [((), work[first : first + length]) for first in range(0, len(work), length)]
    return [result for run in pool.run(partial(_each, function), runs, title) for result in run]


def _each(function: Callable[[Item], Out], items: list[Item]) -> list[Out]:
    return [function(item) for item in items]
