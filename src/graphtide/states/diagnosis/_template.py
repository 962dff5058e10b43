"""One small model for each class of device, whatever network the devices form."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, fields, replace

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.core.checks import check_range
from graphtide.core.errors import InputError, phrase


@dataclass(frozen=True)
class Rates:
    """The probabilities, in one step, for a device of one class.

    One that is up, with ``k`` neighbours that were down, stays up with the probability
    ``(1 - failure) * (1 - spread) ** k``: the noisy-OR of Pearl (1988).
    """

    failure: float = 0.002
    spread: float = 0.1
    """Of being brought down by one neighbour. It is the class of the receiver that counts."""
    repair: float = 0.2
    detection: float = 0.8
    """Of an alarm while down."""
    false_alarm: float = 0.02
    initial: float = 0.01
    """Of being down at the first step."""

    def __post_init__(self) -> None:
        for name, value in zip(RATE_NAMES, astuple(self), strict=True):
            check_range(name, value, 0, 1)

    def with_background(self, rate: float) -> "Rates":
        """For a device that alarms with the probability ``rate`` whatever its state."""
        return replace(self, false_alarm=rate, detection=1 - (1 - self.detection) * (1 - rate))


RATE_NAMES = tuple(each.name for each in fields(Rates))
FAILURE, SPREAD, REPAIR, DETECTION, FALSE_ALARM, INITIAL = range(len(RATE_NAMES))

Template = Rates | Mapping[str, Rates]
"""The same rates for every device, or rates by the name of its class."""


def rate_table(template: Template, classes: Sequence[str]) -> Floats:
    """[class, rate]."""
    if isinstance(template, Rates):
        template = dict.fromkeys(classes, template)
    if lacking := [name for name in classes if name not in template]:
        raise InputError(
            f"the template has no rates for the class {lacking[0]!r}",
            hint=phrase("Give rates for each class, and name their attribute with {classes}."),
        )
    return np.array([astuple(template[name]) for name in classes], np.float64)
