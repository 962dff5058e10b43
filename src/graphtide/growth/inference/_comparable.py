"""What a fit keeps so that it can be tested against another, without the history."""

import hashlib
from typing import Any

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.growth.data.protocol import HistoryLike
from graphtide.growth.likelihood.objective import Likelihood

_BLOCKS = 40


def by_block(likelihood: Likelihood, point: Floats) -> dict[str, Any]:
    """Those fields of a ``RoleFit``. All roles share their blocks, so a pooled law's line up."""
    history = likelihood.history
    cuts = history.cut(history.all_roles, likelihood.batches, _BLOCKS)
    return {
        "block_choices": tuple(np.diff(history.choices_at(likelihood.roles, cuts)).tolist()),
        "block_log_likelihoods": tuple(likelihood.sums(point, cuts, gradient=False).value.tolist()),
    }


def digest_of(history: HistoryLike) -> str:
    """Tells histories apart whatever their nodes' names and the order of their rows.

    It reads the last degrees of all nodes, and of those chosen at a few times.
    """
    degree = history.degrees_before(history.scored.stop).astype(np.int64, copy=False)
    found = hashlib.sha256(np.bincount(degree).astype("<i8").tobytes())
    for batch in history.cut(history.all_roles, history.scored, _BLOCKS)[1:].tolist():
        for role in history.all_roles:
            found.update(
                np.sort(degree[history.chosen_in(role, batch - 1)]).astype("<i8").tobytes()
            )
    return found.hexdigest()[:16]
