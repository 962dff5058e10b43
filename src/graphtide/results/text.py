"""Numbers and names as text for a person."""

import math
import re
from collections.abc import Iterable, Sequence

# C0 and C1 but for tab and newline; line separators; marks of direction; a name's undecoded bytes.
_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
    r"\ud800-\udfff]"
)


def printable(text: str) -> str:
    """With each code that a terminal would obey spelled out, as in ``\\x1b``."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """``printable``, and with no line break, by which a name could pass for a line of its own."""
    return printable(text).replace("\n", r"\n").replace("\t", r"\t")


def number(value: float | None, digits: int = 3) -> str:
    """``digits`` significant digits, without an exponent at everyday sizes."""
    if value is None or math.isnan(value):
        return "n/a"
    if isinstance(value, int) or 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value:.{digits}g}"


def percent(share: float) -> str:
    """A share that is neither none nor all never rounds to either."""
    if 0 < share <= 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str]) -> str:
    """``a, b and c``."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def numbered(names: Sequence[str]) -> list[str]:
    """With #1, #2 and so on after those that are alike."""
    return [
        name if names.count(name) == 1 else f"{name} #{names[: place + 1].count(name)}"
        for place, name in enumerate(names)
    ]
