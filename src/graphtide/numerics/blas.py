"""Linear algebra on one thread.

BLAS rounds differently with each count of threads, so a worker would not repeat a local answer.
Its threads also fight those that run our own tasks, which can cost a factor of ten.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _libraries() -> ThreadpoolController:
    # It brings a BLAS of its own, which must be loaded to be found.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_thread() -> Iterator[None]:
    """Put it around the tasks, for other processes, and around their caller, for this one.

    The limit holds for a whole process, so only the outermost use sets it and lifts it.
    """
    threaded = any(each["num_threads"] > 1 for each in _libraries().info())
    with _libraries().limit(limits=1) if threaded else nullcontext():
        yield
