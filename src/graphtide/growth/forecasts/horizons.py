"""How far a forecast looks: a count of links, a share of those so far, or a length of time."""

import math
import re
from typing import NamedTuple

import numpy as np

from graphtide.core.errors import InputError
from graphtide.growth.forecasts.plans import recent_batches
from graphtide.growth.history import History
from graphtide.growth.outer import MAX_LINKS

_LENGTH_OF_TIME = re.compile(r"[\d.]+ *[A-Za-z]+")


class Horizon(NamedTuple):
    """A count of ``links``, or else a ``length`` of stored time."""

    links: int = 0
    length: int | float = 0

    @classmethod
    def of(cls, amount: int | float | str, history: History) -> "Horizon":
        text = str(amount).strip()
        if isinstance(amount, str) and _LENGTH_OF_TIME.fullmatch(text):
            clock = history.network.clock
            if not (clock.is_calendar or clock.unix_per_second):
                raise InputError(
                    f"the horizon {text!r} is a length of time, and this history has no dates",
                    mend="Give a count of links or a share, such as 500 or 20%.",
                )
            if length := clock.duration(text):
                return cls(length=length)
        return cls(count_of(amount, len(history.log.tail), "horizon"))

    def reach(self, history: History, earliest: int) -> tuple[int, range]:
        """The links ahead, and the batches from ``earliest`` on that set their pace."""
        if not self.length:
            return self.links, recent_batches(history, self.links, earliest)
        times, starts = history.times, history.log.batch_start
        total, last = int(starts[-1]), times[-1].item()
        since = np.searchsorted(times, max(last - self.length, times[0].item()), "right")
        window = recent_batches(history, total - int(starts[since]), earliest)
        pace = (total - int(starts[window.start])) / (last - times[window.start - 1].item())
        return count_of(max(round(pace * self.length), 1), total, "horizon"), window


def count_of(amount: int | float | str, links: int, name: str) -> int:
    """A whole number is a count of links. A fraction or a percentage is a share of ``links``."""
    text = str(amount).strip()
    try:
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = math.nan
    is_share = text.endswith("%") or value < 1
    if not (0 < value < math.inf and (is_share or value.is_integer())):
        raise InputError(
            f"the {name} {text!r} is neither a count of links nor a share",
            mend="Write it like 500 or 20%.",
        )
    count = round(value * links, 6) if is_share else value
    if count > MAX_LINKS - links:
        raise InputError(f"the {name} goes past the limit of {MAX_LINKS:,} links", mend="Use less.")
    return max(math.ceil(count), 1)
