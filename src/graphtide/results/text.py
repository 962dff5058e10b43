"""Numbers and tables as text for a person."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


def number(value: float | None, digits: int = 3) -> str:
    """``digits`` significant digits, without an exponent at everyday sizes."""
    if value is None or math.isnan(value):
        return "n/a"
    if isinstance(value, int) or 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value:.{digits}g}"


def percent(share: float) -> str:
    """A share that is neither none nor all never rounds to either."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str]) -> str:
    """``a, b and c``."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


class Aligned(NamedTuple):
    """A table's text, and what it was made from."""

    text: str
    rows: list[Sequence[str]]
    left: int


_noted: ContextVar[list[Aligned] | None] = ContextVar("noted", default=None)


@contextmanager
def noting_tables() -> Iterator[list[Aligned]]:
    """Collect each table that is made in the block, so that a page can show it as a table."""
    tables: list[Aligned] = []
    token = _noted.set(tables)
    try:
        yield tables
    finally:
        _noted.reset(token)


def table(rows: Iterable[Sequence[str]], *, left: int = 1, indent: str = "") -> str:
    """Aligned columns: the first ``left`` are flush left, and the rest flush right."""
    cells = list(rows)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    text = "\n".join(
        indent
        + "  ".join(
            cell.ljust(width) if position < left else cell.rjust(width)
            for position, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    )
    if (noted := _noted.get()) is not None:
        noted.append(Aligned(text, cells, left))
    return text
