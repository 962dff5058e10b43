"""A memory of recent passes over a history.

A search fits many laws that share terms, and starts each term's shapes from the same values. A
search for regimes fits one law to many stretches of the history.
"""

from collections import OrderedDict
from collections.abc import Hashable, Iterable
from threading import Lock
from typing import NamedTuple

from graphtide.core.arrays import Floats

_MOST_BYTES = 2**28
_FEWEST_KEPT = 16


class Rows(NamedTuple):
    """Some rows of a table that has the whole history's."""

    first: int
    values: Floats


class PassCache:
    """The columns that a term gave at given numbers. The least recently used go first."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, list[Rows]] = OrderedDict()
        self._bytes = 0
        self._lock = Lock()

    def __reduce__(self) -> tuple[type["PassCache"], tuple[()]]:
        return PassCache, ()

    def recall(self, key: Hashable, *wanted: Rows) -> bool:
        """Fill these rows, if they lie within those that are known."""
        with self._lock:
            if key not in self._kept:
                return False
            self._kept.move_to_end(key)
            known = self._kept[key]
        pairs = [
            (own, kept.values[own.first - kept.first :])
            for own, kept in zip(wanted, known, strict=True)
        ]
        if wanted[0].first < known[0].first or any(
            len(each) < len(own.values) for own, each in pairs
        ):
            return False
        for own, values in pairs:
            own.values[:] = values[: len(own.values)]
        return True

    def keep(self, key: Hashable, *found: Rows) -> None:
        """Unless more rows are known already."""
        size = _size(found)
        if size * _FEWEST_KEPT > _MOST_BYTES:
            return
        copies = [Rows(each.first, each.values.copy("F")) for each in found]
        with self._lock:
            if (before := _size(self._kept.get(key, ()))) > size:
                return
            self._bytes += size - before
            self._kept[key] = copies
            self._kept.move_to_end(key)
            while self._bytes > _MOST_BYTES:
                self._bytes -= _size(self._kept.popitem(last=False)[1])


def _size(kept: Iterable[Rows]) -> int:
    return sum(each.values.nbytes for each in kept)
