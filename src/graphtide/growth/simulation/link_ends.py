"""The removal model of ``events``, which is loaded only for a history whose links end."""

from concurrent.futures import Executor
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.network import Network

if TYPE_CHECKING:
    from graphtide.events import LinkEnds
    from graphtide.events.removals.turnover import Spans, Turnover

Ends: TypeAlias = "bool | LinkEnds | None"


def turnover_for(
    net: Network, ends: Ends, seed: int, executor: Executor | None
) -> "Turnover | None":
    """How its links end and come back, or None if that is not to be drawn."""
    if ends is False or (ends is None and net.end is None):
        return None
    from graphtide.events.removals.turnover import turnover_of

    return turnover_of(net, ends, seed, executor)


def lives_of_twin(
    turnover: "Turnover", original: Ints, tail: Ints, head: Ints, rng: np.random.Generator
) -> "Spans":
    """Growth's likelihood ignores removals, so they can be drawn once all the links are."""
    return turnover.replayed(original[tail], original[head], turnover.real.net.links().time, rng)
