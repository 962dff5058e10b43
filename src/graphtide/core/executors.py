"""Parallel work. Kernels release the GIL, so threads are the default.

A task must be pure: on a cluster it runs in another process, and may run twice.
"""

import math
import os
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from graphtide.core import progress
from graphtide.core.cluster import Cluster, Job

Item = TypeVar("Item")
Out = TypeVar("Out")

_MOST_TASKS = 256
"""Past this many, and eight for each worker, items travel to other processes in runs."""
_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def memory() -> float:
    """The bytes that this machine, or its container, has. Infinite if the system does not say."""
    found = [math.inf]
    with suppress(AttributeError, ValueError, OSError):
        found.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for limit in _CONTAINER_LIMITS:
        with suppress(ValueError, OSError):
            found.append(int(Path(limit).read_text()))
    return min(found)


def shares_memory(executor: Executor | None) -> bool:
    return executor is None or isinstance(executor, ThreadPoolExecutor)


@dataclass(frozen=True)
class Held:
    """A value that many rounds of tasks read. A cluster is sent it once."""

    handle: Any
    place: int | None = None


class Pool:
    """An executor, with values that can stay where it works.

    With no executor, only as many tasks of ``task_bytes`` run at once as fill half the memory.
    """

    def __init__(self, executor: Executor | None, task_bytes: int = 0) -> None:
        self.executor, self._cluster = executor, Cluster.of(executor)
        self._room = max(memory() / 2 / task_bytes, 1) if task_bytes else math.inf

    @property
    def size(self) -> int:
        """The workers of a cluster, or else the cores."""
        return len(self._cluster.workers() if self._cluster else ()) or cores()

    def hold(self, value: Any, place: int | None = None) -> Held:
        """Tasks whose first held value has one place go to one worker, and find its caches."""
        return Held(self._cluster.hold(value) if self._cluster else value, place)

    def run(
        self,
        function: Callable[..., Out],
        jobs: Sequence[tuple[Sequence[Held], Any]],
        title: str | None = None,
    ) -> list[Out]:
        """``function(*held values, item)`` for each job's held values and item, in order."""
        calls = [
            ([each.handle for each in held], item, _place(held, at))
            for at, (held, item) in enumerate(jobs)
        ]
        if self.executor is None and title is None and len(jobs) <= 1:
            return [function(*held, item) for held, item, _ in calls]
        run = self._cluster.run if self._cluster else self._run_here
        results = []
        with (
            progress.task(title, len(jobs)) if title else nullcontext(lambda: None) as advance,
            closing(run(function, calls)) as found,
        ):
            for result in found:
                results.append(result)
                advance()
        return results

    def _run_here(
        self, function: Callable[..., Out], jobs: Sequence[Job]
    ) -> Generator[Out, None, None]:
        threads = int(min(cores(), self._room))
        with nullcontext(self.executor) if self.executor else ThreadPoolExecutor(threads) as pool:
            futures = [pool.submit(function, *held, item) for held, item, _ in jobs]
            try:
                yield from (future.result() for future in futures)
            finally:
                # An error or Ctrl-C must not wait for the work that is still queued.
                for future in futures:
                    future.cancel()


def _place(held: Sequence[Held], turn: int) -> int:
    return turn if not held or held[0].place is None else held[0].place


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
