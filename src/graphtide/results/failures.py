"""A chart that fails is left out, and the rest of the work goes on."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from graphtide.core.errors import InputError

NOT_DRAWN = "This chart could not be drawn."
"""For a page, which is not told the cause: that may quote anything of the user's."""


class ChartError(RuntimeError):
    """A chart could not be drawn."""


_noted: ContextVar[list[ChartError] | None] = ContextVar("failures", default=None)


@contextmanager
def noting_failures() -> Iterator[list[ChartError]]:
    """Collect the failures of the block, each of which is otherwise a warning."""
    failures: list[ChartError] = []
    token = _noted.set(failures)
    try:
        yield failures
    finally:
        _noted.reset(token)


@contextmanager
def dispensable(what: str) -> Iterator[None]:
    """An error in the block only ends the block. One from the disk is no chart's, and passes."""
    try:
        yield
    except OSError:
        raise
    except Exception as error:
        is_worded = isinstance(error, ChartError | InputError)
        cause = str(error) if is_worded else f"{type(error).__name__}: {str(error)[:300]}"
        failure = ChartError(f"{what} could not be drawn: {cause.rstrip('.: ')}.")
        failure.__cause__ = error
        if (noted := _noted.get()) is None:
            warnings.warn(str(failure), RuntimeWarning, stacklevel=3)
        else:
            noted.append(failure)
