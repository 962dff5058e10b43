"""Whether a shift in the mean of blocks is a step, or part of a smooth trend."""

from itertools import product

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.numerics.mean_shifts import Blocks

_HIGHEST_DEGREE = 9
_DEGREE_PRICE = 4.0
_RAMP_CENTRES = (-0.4, -0.2, 0.0, 0.2, 0.4)
_RAMP_WIDTHS = (0.15, 0.3, 0.6)
"""Both in the logarithm of the place, so that a trend may be quicker early on."""


class Trends:
    """Rival accounts of the blocks from ``start`` to ``stop``, which seem to shift at ``cut``.

    Each may have a curve beside it: a polynomial in the place or its logarithm, of a degree that is
    chosen for each series at a price. Leads are in sums of squares.
    """

    def __init__(self, blocks: Blocks, start: int, cut: int, stop: int) -> None:
        rows, ends = slice(start, stop), np.cumsum(blocks.shares)
        place, variances = (ends - blocks.shares / 2)[rows], blocks.variances[rows]
        self._from_cut = np.log(place / ends[cut - 1])
        self._weights = np.sqrt(variances / blocks.dispersion).T
        scaled = (blocks.sums[rows] / blocks.dispersion).T
        self._targets = np.divide(
            scaled, self._weights, out=np.zeros_like(scaled), where=self._weights > 0
        )
        degree = min(len(place) // 3, _HIGHEST_DEGREE) + 1
        self._curves = [
            np.polynomial.legendre.legvander(2 * (axis - axis[0]) / np.ptp(axis) - 1, degree)
            for axis in (place, self._from_cut)
        ]
        self._stepped = self._beside(self._from_cut > 0)

    def lead_over_curves(self) -> tuple[float, bool]:
        """That of the step over curves alone, and whether it needs a curve beside it."""
        lead = _best(self._misfits(self._curves)) - _best(self._stepped)
        return lead, bool(_priced(self._stepped).argmin(axis=1).any())

    def lead_over_ramps(self) -> float:
        """That of the step over the best logistic ramp near it."""
        shapes = product(_RAMP_CENTRES, _RAMP_WIDTHS)
        ramps = (np.tanh((self._from_cut - centre) / (2 * width)) for centre, width in shapes)
        return min(_best(self._beside(ramp)) for ramp in ramps) - _best(self._stepped)

    def _beside(self, shift: Floats) -> Floats:
        designs = [np.column_stack([shift, curve[:, :-1]]) for curve in self._curves]
        return self._misfits(designs)[:, 1:]

    def _misfits(self, designs: list[Floats]) -> Floats:
        """[series, columns - 1]: the least that the first so many columns of any design leave."""
        axes = np.linalg.qr(np.array(designs)[:, None] * self._weights[:, :, None])[0]
        explained = np.cumsum(np.einsum("sb,dsbc->dsc", self._targets, axes) ** 2, axis=2)
        return np.square(self._targets).sum(axis=1, keepdims=True) - explained.max(axis=0)


def _priced(misfits: Floats) -> Floats:
    return misfits + _DEGREE_PRICE * np.arange(misfits.shape[1])


def _best(misfits: Floats) -> float:
    return float(_priced(misfits).min(axis=1).sum())
