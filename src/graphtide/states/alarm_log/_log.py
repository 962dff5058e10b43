"""The alarms of a log, as arrays."""

from dataclasses import dataclass, field

import numpy as np

from graphtide.core.arrays import Ints, Times
from graphtide.core.errors import InputError
from graphtide.network import Clock

NO_DEVICES = ("all",)
"""The one device of a log that names none."""


@dataclass(frozen=True, eq=False)
class AlarmLog:
    """Each alarm's device, type and time. The arrays have a row for each alarm."""

    devices: tuple[str, ...]
    types: tuple[str, ...]
    """Empty if the log gives none."""
    device: Ints
    kind: Ints
    """The places in ``devices`` and ``types``."""
    time: Times
    end: Times | None = None
    """``forever`` for an alarm that is still open."""
    clock: Clock = field(default_factory=Clock)

    def __post_init__(self) -> None:
        for name in ("device", "kind", "time"):
            object.__setattr__(self, name, np.asarray(getattr(self, name)))
        places = ((self.device, self.devices), (self.kind, self.types or ("",)))
        fits = self.time.size and all(
            at.shape == self.time.shape and np.isin(at, np.arange(len(names))).all()
            for at, names in places
        )
        if not fits or not np.isfinite(self.time).all():
            hint = "Give each alarm a finite time, and places in the lists of devices and types."
            raise InputError("the log's arrays are empty or do not agree", hint=hint)
