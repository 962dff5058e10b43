"""The parts that the columns of an edge list play."""

from dataclasses import dataclass, field

ADDITIONS = ("+1", "1", "+", "add", "added", "insert", "create", "created", "up", "on", "connect")
REMOVALS = ("-1", "-", "remove", "removed", "delete", "deleted", "del", "down", "off", "disconnect")


@dataclass
class Roles:
    columns: dict[str, int] = field(default_factory=dict)
    """Any of source, target, time, weight, end, duration, action, source class and target class."""
    time_parts: list[int] = field(default_factory=list)
    """Columns that complete the time: a month and a day, or a time of day."""
    notes: list[str] = field(default_factory=list)
    end_parts: list[int] = field(default_factory=list)
    """The time of day that completes the end."""
    named: frozenset[str] = frozenset()
    """The roles that the user gave."""
    has_timesets: bool = False
    """Whether a cell of the time column may hold several times or intervals, as Gephi's do."""
