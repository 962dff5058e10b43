"""The account of how a network was read."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Origin:
    """Which columns were taken from where, and what was set aside."""

    name: str
    """The file's name, or a phrase such as "standard input"."""
    rows: int
    """Rows of data read, removals included."""
    columns: dict[str, str] = field(default_factory=dict)
    """The column that serves each role, such as ``{"source": "From (column 1)"}``."""
    notes: tuple[str, ...] = ()
    """Whole sentences: lines and columns set aside, and how times were understood."""
    stray_rows: int = 0
    """Those of ``rows`` that were set aside, as their times lie far outside all the others."""
    value_headers: tuple[str, ...] = ()
    """The headers of the weight's column, and of the columns that were not used."""
    added_events: int = 0
    """Events beyond one a row, from cells that list several nodes."""
    is_numbered: bool = False
    """Whether the file names no nodes, so that they were numbered by their rows of a matrix."""
    zero_rows: int = 0
    """Those of ``rows`` that were set aside, as a weight of 0 is no link."""
    options: dict[str, str] = field(default_factory=dict)
    """How its text and cells were read, such as ``{"dates": "day-first"}``, given or found."""

    def with_zero_rows(self, count: int) -> "Origin":
        note = (
            f"Set aside {count:,} row{'s' * (count != 1)} of weight 0, which is no link; "
            "--zero-weights keep takes them as links."
        )
        return replace(self.with_notes(note), zero_rows=count) if count else self

    def with_notes(self, *notes: str) -> "Origin":
        return replace(self, notes=(*self.notes, *notes))

    def describe(self) -> str:
        taken = ", ".join(f"{role} = {column}" for role, column in self.columns.items())
        read = f"Read {self.rows:,} row{'s' * (self.rows != 1)} from {self.name}"
        return " ".join([f"{read}: {taken}." if taken else f"{read}.", *self.notes])
