"""The rate of one type of alarm: each device's background, plus what earlier alarms add.

An earlier alarm adds a constant in each bin of delay. The log-likelihood is then concave, and EM
climbs it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphtide.core.arrays import Floats, Ints
from graphtide.states.triggering._streams import LANE, Stream, Timeline, bin_ends, widths

_TOLERANCE = 0.05
_ROUND = 10
_MOST_ROUNDS = 30
PRIOR_ALARMS = 0.5
"""The weight that draws a device's background towards that of all devices."""


class Source(NamedTuple):
    """Alarms that may set others off, after the delays of some bins."""

    streams: tuple[Stream, ...]
    """On their own devices, and at the neighbours of those."""
    bins: range


class Fit(NamedTuple):
    responses: Floats  # [source, hops, bin]: how many effects one alarm sets off on one device
    alarms: Floats  # [source, hops, bin]: how many they all do
    backgrounds: Floats  # [device]
    log_likelihood: float


def _design(effects: Ints, sources: Sequence[Source], bins: Ints) -> sparse.csr_array:
    """[source × hops × bin, effect]: the count of earlier alarms."""
    sizes, columns, counts = np.zeros((len(sources), 2, len(bins)), np.int64), [], []
    for at, source in enumerate(sources):
        for hops, stream in enumerate(source.streams):
            reached, ends = bin_ends(stream.position, effects, bins, source.bins)
            block = ends[:-1] - ends[1:]
            filled = np.nonzero(block)
            sizes[at, hops, source.bins] = np.count_nonzero(block, axis=1)
            columns.append(reached[filled[1]].astype(np.int32))
            counts.append(block[filled].astype(np.float32))
    parts = (
        np.concatenate(counts, dtype=float),
        np.concatenate(columns),
        np.append(0, sizes.cumsum()),
    )
    return sparse.csr_array(parts, (sizes.size, len(effects)))


class Rate:
    """The model of one type, with a parameter for each bin of each source."""

    def __init__(
        self, effects: Stream, sources: Sequence[Source], bins: Ints, line: Timeline
    ) -> None:
        self._design = _design(effects.position, sources, bins)
        self._device, self._span, self._devices = effects.position // LANE, line.span, line.devices
        sizes = np.array([[max(len(each.row), 1) for each in source.streams] for source in sources])
        self._sizes, self._exposure = sizes[..., None], (sizes[..., None] * widths(bins)).ravel()

    def fit(self) -> Fit:
        half, filled = len(self._device) / 2, np.diff(self._design.indptr)
        alarms = np.minimum(half / max(int(np.count_nonzero(filled)), 1), filled)
        best = self._climb(alarms, np.full(self._devices, half / self._span / self._devices))
        for _ in range(_MOST_ROUNDS):
            last, best = best, self._climb(best.alarms.ravel(), best.backgrounds)
            if best.log_likelihood - last.log_likelihood < _TOLERANCE:
                break
        return best

    def gain(self, fit: Fit, source: int) -> float:
        """What the log-likelihood loses without a source, once the others have made up for it."""
        if fit.alarms[source].sum() < 1:
            return 0.0
        others = fit.alarms.copy()
        others[source] = 0
        return fit.log_likelihood - self._climb(others.ravel(), fit.backgrounds).log_likelihood

    def without_tails(self, fit: Fit) -> Fit:
        """Refit without the late bins that hold only chance, which would inflate each response.

        The first source is the type's own alarms. Any other that is too thinly spread to stand out
        in any bin is left whole.
        """
        by_chance = self._design.sum(axis=1).reshape(fit.alarms.shape) - fit.alarms
        stands_out = fit.alarms > 1.5 + 3 * np.sqrt(np.maximum(by_chance, 0))
        kept = np.logical_or.accumulate(stands_out[..., ::-1], axis=2)[..., ::-1].copy()
        kept[..., 1:] |= kept[..., :-1]
        kept[1:][~stands_out[1:].any(axis=(1, 2))] = True
        return self._climb((fit.alarms * kept).ravel(), fit.backgrounds)

    def _climb(self, alarms: Floats, backgrounds: Floats) -> Fit:
        """A round of EM, without the bins that have come to explain nothing."""
        used = np.flatnonzero(alarms > 1e-3)
        counts, exposure = self._design[used], self._exposure[used]
        rates, by_alarm, device, span = alarms[used] / exposure, counts.T, self._device, self._span
        intensity = backgrounds[device] + by_alarm @ rates
        for _ in range(_ROUND):
            rates = rates * (counts @ (1 / intensity)) / exposure
            unprompted = backgrounds * np.bincount(device, 1 / intensity, self._devices)
            mean = max(unprompted.sum(), 1) / span / self._devices
            backgrounds = (unprompted + PRIOR_ALARMS) / (span + PRIOR_ALARMS / mean)
            intensity = backgrounds[device] + by_alarm @ rates
        alarms = np.zeros(len(alarms)).reshape(len(self._sizes), 2, -1)
        alarms.flat[used] = rates * exposure
        value = np.log(intensity).sum() - alarms.sum() - backgrounds.sum() * span
        return Fit(alarms / self._sizes, alarms, backgrounds, float(value))
