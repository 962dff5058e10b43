"""The settings that settle what a file leaves open. Each has a flag of the same name."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, get_args

from graphtide.core.checks import check_choice, check_range, check_value

Column = str | int
"""A header, in any case, or a position from 1."""
DateOrder = Literal["day-first", "month-first", "year-first"]
DecimalMark = Literal["point", "comma"]
Comments = Literal["always", "never"]
RepeatedHour = Literal["first", "second"]
TimeUnit = Literal["ns", "us", "ms", "s", "min", "h", "d", "w", "mo", "y"]
MissingNodes = Literal["drop"]
ZeroWeights = Literal["drop", "keep"]
CELL_OPTIONS = ("decimal", "dates", "time_format", "time_zone", "repeated_hour")
"""Those that say how to read a cell, and so hold for every table of one network."""
_CHOICES: dict[str, Any] = {"comments": Comments, "decimal": DecimalMark, "dates": DateOrder}
_CHOICES |= {"repeated_hour": RepeatedHour, "duration_unit": TimeUnit, "zero_weights": ZeroWeights}
_CHOICES |= {"missing_nodes": MissingNodes}


def as_columns(given: Column | Sequence[Column]) -> list[Column]:
    return [given] if isinstance(given, str | int) else list(given)


class TableKeywords(TypedDict, total=False):
    """The fields of ``TableOptions``, as keywords."""

    header: bool | None
    skip: int
    separator: str | None
    comments: Comments | None
    encoding: str | None
    sheet: str | int | None
    decimal: DecimalMark | None
    dates: DateOrder | None
    time_format: str | None
    time_zone: str | None
    repeated_hour: RepeatedHour | None
    duration_unit: TimeUnit | None
    missing_weight: float | None
    zero_weights: ZeroWeights | None
    missing_nodes: MissingNodes | None


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """How to read a table and its cells. None leaves the choice to the file."""

    header: bool | None = None
    """Whether the first row of the table names its columns."""
    skip: int = 0
    """Lines to pass over at the top."""
    separator: str | None = None
    """One character, or "tab", or "space" for runs of spaces and tabs."""
    comments: Comments | None = None
    """Whether a line that begins with # or % is a comment."""
    encoding: str | None = None
    sheet: str | int | None = None
    """A workbook's sheet, by name or by position from 1."""
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    time_format: str | None = None
    """A strftime pattern, such as ``%Y%m%d``."""
    time_zone: str | None = None
    """The zone of times that state none, such as ``Europe/Paris``, and of days and months."""
    repeated_hour: RepeatedHour | None = None
    """Which pass is meant of an hour that comes twice, as the clocks go back."""
    duration_unit: TimeUnit | None = None
    """That of durations which are bare numbers, or of the first part of ``5:30``."""
    missing_weight: float | None = None
    """The weight of a link whose cell is a gap."""
    zero_weights: ZeroWeights | None = None
    """Whether a row of weight 0 is no link, or a link like any other."""
    missing_nodes: MissingNodes | None = None
    """Set aside the rows of an edge list that lack a node, which are otherwise errors."""

    def __post_init__(self) -> None:
        for name, kind in _CHOICES.items():
            if (value := getattr(self, name)) is not None:
                check_choice(name, value, get_args(kind))
        check_range("skip", self.skip, 0)
        weight = self.missing_weight
        check_value("missing_weight", weight, math.isfinite(weight or 0), "a finite number")
