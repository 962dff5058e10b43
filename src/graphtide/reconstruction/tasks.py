"""Where the fits of single nodes run."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from functools import partial
from itertools import chain

from graphtide.core import progress
from graphtide.core.executors import Item, Out, parallel_map
from graphtide.numerics.blas import one_thread

MOST_TASKS = 64
_THREADED_CELLS = 50_000
"""Below this a fit is many small array operations, and threads would only queue for the GIL."""


def map_nodes(
    fit: Callable[[Item], Out],
    nodes: Sequence[Item],
    cells: int,
    executor: Executor | None,
    title: str | None = None,
) -> list[Out]:
    """``fit`` of each node, against states of so many ``cells``. The nodes go in batches."""
    if executor is not None or cells >= _THREADED_CELLS:
        # Ctrl-C waits for a local batch to end.
        size = 1 if executor is None else max(-(-len(nodes) // MOST_TASKS), 1)
        batches = [nodes[start : start + size] for start in range(0, len(nodes), size)]
        done = parallel_map(partial(_each, fit), batches, executor=executor, title=title)
        return list(chain.from_iterable(done))
    fits = []
    with progress.task(title, len(nodes)) if title else nullcontext(lambda: None) as advance:
        for node in nodes:
            fits.append(fit(node))
            advance()
    return fits


@one_thread()
def _each(fit: Callable[[Item], Out], nodes: Sequence[Item]) -> list[Out]:
    return [fit(node) for node in nodes]
