"""Fewer rows for a search, since most rivals are copies of others or have next to no chance."""

from dataclasses import replace

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.events.data.design import Design
from graphtide.events.inference.logit import Logit

_SURE = 0.01
"""The probability from which a rival is always kept."""


def thinned(design: Design, weights: Floats, rng: np.random.Generator) -> Design:
    """Each target once, and a sample of the unlikely ones, by these ``weights``.

    The offsets correct for both, so poor weights cost precision and bias nothing.
    """
    choice = np.repeat(np.arange(len(design.size)), np.diff(design.start))
    [target] = design.nodes
    keys = choice * (int(target.max()) + 2) + target + 1
    _, rows, copies = np.unique(keys, return_index=True, return_counts=True)
    order = rows.argsort()
    rows, copies = rows[order], copies[order]
    chance = (copies * Logit(design).probabilities(weights)[rows] / _SURE).clip(1e-3, 1)
    is_kept = (rng.random(len(rows)) < chance) | (rows == design.start[choice[rows]])
    rows, stands_for = rows[is_kept], (copies / chance)[is_kept]
    return replace(
        design,
        values=design.values[rows],
        start=np.searchsorted(rows, design.start),
        offset=design.offset[rows] + np.log(stands_for),
        share=(design.share[rows] * stands_for).astype(np.float32),
        nodes=design.nodes[:, rows],
    )
