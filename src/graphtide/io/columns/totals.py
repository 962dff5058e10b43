"""The row and the column of totals that spreadsheets put after their numbers."""

from dataclasses import replace

import numpy as np
import polars as pl

from graphtide.core.arrays import Floats
from graphtide.core.errors import InputError
from graphtide.io.columns.numbers import read_numbers
from graphtide.io.table import Table
from graphtide.io.wording import quoted

TOTALS = ("total", "sum", "all", "grand total")
_FEWEST_TERMS = 3
_ROUNDING = 0.01


def without_total_row(table: Table, columns: list[int]) -> Table:
    """Set aside a last row that holds the sum of each of ``columns``, whatever its label."""
    if table.height <= _FEWEST_TERMS:
        return table
    summed = 0
    for column in columns:
        try:
            numbers = read_numbers(table, column, gaps=True).cast(pl.Float64).to_numpy()
        except InputError:
            continue  # The label may stand in any column.
        if not np.isnan(numbers[-1]):
            if not _add_up(numbers[None]):
                return table
            terms = np.nan_to_num(numbers[:-1])
            # In a long column that sums to about nothing, any last value is within the rounding.
            is_close = abs(terms.sum() - numbers[-1]) < abs(numbers[-1]) / 10
            summed += int(is_close and np.count_nonzero(terms) >= _FEWEST_TERMS)
    if summed < 2:
        return table
    return replace(
        table,
        frame=table.frame[:-1],
        lines=None if table.lines is None else table.lines[:-1],
        notes=(*table.notes, f"Set aside a row of totals ({table.place(table.height - 1)})."),
    )


def without_total_column(
    table: Table, names: tuple[str, ...], values: Floats
) -> tuple[Table, tuple[str, ...], Floats]:
    """Set aside a last series that is called a total, and is the sum of the others."""
    if len(names) < 3 or names[-1].lower() not in TOTALS or not _add_up(values):
        return table, names, values
    note = f"Set aside the column {quoted(names[-1])}, which is the sum of the others."
    return replace(table, notes=(*table.notes, note)), names[:-1], values[:, :-1]


def _add_up(rows: Floats) -> bool:
    """Whether each row ends in the sum of its other values, or in a gap."""
    errors = np.abs(np.nansum(rows[:, :-1], axis=1) - rows[:, -1])
    # Rounding errors add up like a random walk, and the sum is rounded too.
    sizes = np.sqrt(np.nansum(rows[:, :-1] ** 2, axis=1)) + np.abs(rows[:, -1])
    return not (errors > _ROUNDING * sizes).any()
