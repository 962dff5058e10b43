"""What the ids of two columns show about whether they name one kind of node or two."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from graphtide.core.arrays import Bools, Ints
from graphtide.core.executors import parallel_map
from graphtide.io.columns.labels import Nodes

_NEAR = 3
_ENOUGH = 7
"""Where chance gives this many on average, it gives none under once in 1,000."""
_SMALL_IDS = 1000
_FEWEST_IN_SERIES = 20
_SAME_TOTAL = 1.25


@dataclass(frozen=True)
class SharedIds:
    nodes: Nodes
    """Indexed as one kind."""

    @cached_property
    def _is_in_column(self) -> Bools:
        marks = np.zeros((2, len(self.nodes.labels)), np.bool_)

        def mark(end: int) -> None:
            marks[end][self.nodes.target if end else self.nodes.source] = True

        parallel_map(mark, (0, 1))
        return marks

    @cached_property
    def _shared(self) -> pl.Series:
        return self.nodes.labels.filter(self._is_in_column[0] & self._is_in_column[1])

    @cached_property
    def _numbers(self) -> Ints | None:
        numbers = self.nodes.labels.cast(pl.Int64, strict=False)
        return None if numbers.has_nulls() else numbers.to_numpy()

    @property
    def are_apart(self) -> bool:
        return not (self._is_in_column[0] & self._is_in_column[1]).any()

    @property
    def share_a_name(self) -> bool:
        """Two kinds may well share a number, but seldom a name."""
        return not self._shared.str.contains(r"^\d+$").all()

    @property
    def show_one_kind(self) -> bool:
        """Whether separate numberings would hardly give these ids."""
        if self.share_a_name or self._numbers is None:
            return self.share_a_name
        loops, near = self._loops_and_near_misses(self._numbers)
        if not loops and near >= _ENOUGH:
            return True
        # Sparse ids that agree by chance would as often differ by 1.
        sources, targets = (self._numbers[marks] for marks in self._is_in_column)
        sources = sources[sources > _SMALL_IDS]
        same, next_to = (np.isin(sources + step, targets).sum() for step in (0, 1))
        return bool(same >= _ENOUGH * (next_to + 1))

    @property
    def are_two_series(self) -> bool:
        """Whether each column counts from 0 or 1 to its own total, and 5 meets 5 as any other."""
        fewer, more = sorted(map(np.count_nonzero, self._is_in_column))
        if fewer < _FEWEST_IN_SERIES or more < _SAME_TOTAL * fewer:
            return False
        # One id of each column mostly settles it, which spares reading them all as numbers.
        for marks in self._is_in_column:
            last = self.nodes.labels[len(marks) - 1 - int(marks[::-1].argmax()) :][:1]
            if (last.cast(pl.Int64, strict=False).item() or 0) > 1.1 * np.count_nonzero(marks):
                return False
        if self._numbers is None:
            return False
        for marks in self._is_in_column:
            ids = self._numbers[marks]
            if ids.min() not in (0, 1) or ids.max() > 1.1 * len(ids):
                return False
        loops, near = self._loops_and_near_misses(self._numbers)
        return loops > max(near / 3, 2)

    @property
    def may_be_two_numberings(self) -> bool:
        """Whether the columns share numbers, and lack the marks of one kind of node.

        Those are that no id meets itself, and that both columns reach about as high.
        """
        if self.are_apart or self._numbers is None or self.show_one_kind:
            return False
        source, target = self._numbers[self.nodes.source], self._numbers[self.nodes.target]
        if (source < target).all() or (source > target).all():
            return False
        low, high = sorted(int(ids.max()) for ids in (source, target))
        beyond = int(np.count_nonzero(np.maximum(source, target) > low))
        loops, near = self._loops_and_near_misses(self._numbers)
        if loops > near / 3:
            # Two kinds seldom have the same total, unless both are few.
            return low < _FEWEST_IN_SERIES or beyond >= _ENOUGH
        # Of one kind, only the two columns together would have every id.
        have_every_id = all(
            ids.min() <= 1 and np.ptp(ids) < len(ids)
            for ids in (self._numbers[marks] for marks in self._is_in_column)
        )
        return beyond > 1 and (have_every_id or high > _SAME_TOTAL * low + 1)

    def _loops_and_near_misses(self, ids: Ints) -> tuple[int, float]:
        """How many pairs have equal ids, and how many on average have each small difference."""
        source, target = ids[self.nodes.source], ids[self.nodes.target]
        is_near = np.abs(source - target) <= _NEAR
        one, other = pl.DataFrame([source[is_near], target[is_near]], orient="col").unique()
        above, below = int((one > other).sum()), int((one < other).sum())
        return int((one == other).sum()), min(above, below) / _NEAR
