"""Lengths of time, as a formula or an option spells them."""

import numpy as np

from graphtide.network import Clock

_UNITS = {"y": 365 * 86400, "d": 86400, "h": 3600, "min": 60, "s": 1, "ms": 1e-3, "us": 1e-6}


def spelled_length(clock: Clock, length: float, digits: int = 1) -> str:
    """A stored length, to so many digits. With three or more it is in days at most, none lost."""
    unit, is_rough = "", digits < 3
    if clock.per_second is not None:
        seconds = length / clock.per_second
        fits = (name for name, size in _UNITS.items() if seconds >= size)
        unit = next((name for name in fits if is_rough or name != "y"), "ns" if seconds else "s")
        length = seconds / _UNITS.get(unit, 1e-9)
    digits = digits if is_rough else max(digits, len(f"{length:.0f}"))
    return np.format_float_positional(length, digits, fractional=False, trim="-") + unit
