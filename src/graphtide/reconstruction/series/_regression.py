"""Least squares on a few terms, and the choice of them."""

import numpy as np
from scipy import linalg, stats

from graphtide.core.arrays import Floats

MOST_SOURCES = 20
FEWEST_ROWS = 12


def residual(values: Floats, fitted: Floats) -> Floats:
    basis = linalg.orth(fitted, rcond=1e-9)
    return values - basis @ (basis.T @ values)


def select(response: Floats, candidates: Floats, fixed: Floats) -> tuple[list[int], float]:
    """Forward selection, and the log likelihood that it gains beyond what chance would."""
    left, rest = residual(response, fixed), residual(candidates, fixed)
    rows, price = len(left) - fixed.shape[1], np.log(candidates.shape[1]) + 2
    chosen: list[int] = []
    total = 0.0
    while len(chosen) < min(MOST_SOURCES, rows // 4) and left @ left > 1e-12 * rows:
        norms = np.einsum("ij,ij->j", rest, rest)
        share = (left @ rest) ** 2 / np.where(norms > 1e-9 * rows, norms, np.inf) / (left @ left)
        best = int(share.argmax())
        gain = -(rows - len(chosen) - 1) / 2 * np.log(max(1 - share[best], 1e-12)) - price
        if gain <= 0:
            break
        chosen.append(best)
        total, unit = total + gain, rest[:, best] / np.sqrt(norms[best])
        left, rest = left - unit * (unit @ left), rest - np.outer(unit, unit @ rest)
    return chosen, float(total)


def p_value(response: Floats, fitted: Floats, extra: Floats) -> float:
    """The p-value of the F test that ``extra`` adds nothing."""
    without, left = (
        np.sum(residual(response, terms) ** 2) for terms in (fitted, np.hstack([fitted, extra]))
    )
    free = len(response) - fitted.shape[1] - extra.shape[1]
    if free < 2 or without < 1e-10 * len(response):
        return 1.0
    ratio = (without / max(left, 1e-300) - 1) * free / extra.shape[1]
    return float(stats.f.sf(ratio, extra.shape[1], free))
