"""The columns that have a role so far, and those that are still free."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from graphtide.core.errors import InputError
from graphtide.io.columns import vocabulary
from graphtide.io.columns._profiles import (
    ColumnProfile,
)
from graphtide.io.columns.roles import ADDITIONS, REMOVALS, Roles
from graphtide.io.errors import AmbiguityError
from graphtide.io.table import Table
from graphtide.io.text.declarations import Declaration
from graphtide.io.wording import some


@dataclass
class RoleSearch:
    table: Table
    declared: Declaration
    roles: Roles
    timeless: bool
    ignored: set[int]

    def __post_init__(self) -> None:
        self.taken = self.roles.columns
        self.names = self.table.header or ("",) * self.table.width
        self.profiles = [ColumnProfile(self.table, column) for column in range(self.table.width)]

    @property
    def free(self) -> list[int]:
        used = {*self.taken.values(), *self.roles.time_parts, *self.roles.end_parts, *self.ignored}
        return [column for column in range(self.table.width) if column not in used]

    @property
    def unexplained(self) -> list[int]:
        """Free columns that hold something, and whose header does not say what."""
        tests = (vocabulary.is_quantity, vocabulary.is_duration, vocabulary.is_end)
        return [
            column
            for column in self.free
            if not self.table.is_blank(column)
            and not any(test(self.names[column]) for test in tests)
            and not (self.table.header and vocabulary.is_label(self.names[column]))
        ]

    @property
    def needs_time(self) -> bool:
        return not self.timeless and "time" not in self.taken

    def refuse(self, columns: Iterable[int], what: str, hint: str) -> InputError:
        labels = some([self.table.label(column) for column in columns], shown=6)
        return self.ask(f"cannot tell which of {labels} {what}", hint)

    def ask(self, cause: str, hint: str) -> InputError:
        return AmbiguityError.of(self.table.header_error(cause, hint=hint))

    def holds_actions(self, column: int) -> bool:
        if self.table.cells(column).dtype not in (pl.String, pl.Int64):
            return False
        words = {str(word).lower() for word in self.table.cells(column).unique().head(50)}
        return words <= {*ADDITIONS, *REMOVALS} and not words.isdisjoint(REMOVALS)
