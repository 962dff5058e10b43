"""Whether one type of alarm comes before another more often than after it.

Bursts, busy devices and drifting rates all bring alarms together, but favour neither order. So this
test needs no model of them. Alarms on a timer do keep an order, and shifted copies show how much.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, logsumexp, softmax

from graphtide.core.arrays import Floats, Ints
from graphtide.states.triggering._streams import LANE, Timeline

_PERIODS = 32
_FEWEST_ALARMS = 5
_SHIFTS = np.geomspace(1 / 300, 1 / 3, 16) * np.resize([1, -1], 16)
"""Of the decoys, as shares of the log's span."""
_CHANCE_PEAK = 1.5
"""What the largest z-score over all delays comes to by chance."""
_SPREADS = np.array([2.0, 5.0])
"""Of the half-normal priors on a real trigger's z-score."""
_FAR = 2**61


class Precedence(NamedTuple):
    evidence: Floats  # [cause, effect]: the log Bayes factor that the cause leads
    reach: Ints  # [cause, effect]: the last bin in which it does
    share: float
    """Of the pairs of types, those in which one leads."""


class _Contest:
    """Counts which of two streams comes first, where their alarms are each other's nearest."""

    def __init__(self, line: Timeline, bins: Ints) -> None:
        self._bins, self._span = bins, line.span
        self._cuts = np.quantile(line.tick, np.arange(1, _PERIODS) / _PERIODS)
        # Delays so long that some pair of unrelated schedules would be that far apart by accident.
        self._long = int(np.searchsorted(bins, line.span / 4 / len(line.rows) ** 2, "right"))
        self._shifts = (_SHIFTS * line.span).astype(np.int64)

    def scores(self, causes: Ints, effects: Ints) -> Floats:
        """For each longest delay: the z-score of how many more pairs begin with the cause.

        Alarms of one period are not independent, so the periods give the variance.
        """
        if len(causes) <= len(effects):
            position, delay = nearest_pairs(causes, effects)
        else:
            position, delay = nearest_pairs(effects, causes)
            position, delay = position + delay, -delay
        kept = (delay != 0) & (np.abs(delay) <= self._bins[-1])
        tick, delay, size = position[kept] % LANE, delay[kept], len(self._bins)
        cell = np.searchsorted(self._cuts, tick) * size + np.searchsorted(self._bins, np.abs(delay))
        lead, pairs = tallies = np.array(
            [np.bincount(cell, each, _PERIODS * size) for each in (np.sign(delay), None)]
        ).reshape(2, _PERIODS, size)
        if self._long < size:
            # A long delay must show over a range of lengths, so its best two bins don't count.
            late = np.append(lead[:, self._long :].sum(axis=0), 0)
            peak = self._long + (late[:-1] + late[1:]).argmax()
            tallies[..., peak : peak + 2] = 0
        lead, pairs = tallies.cumsum(axis=2)[..., 1:]
        votes = lead / np.sqrt(np.maximum(pairs, 1))
        return np.asarray(votes.sum(axis=0) / np.sqrt(np.maximum((votes**2).sum(axis=0), 1e-12)))

    def decoys(self, stream: Ints) -> list[Ints]:
        lane, tick = np.divmod(stream[1:-1], LANE)
        return [padded(lane * LANE + (tick + shift) % self._span) for shift in self._shifts]

    def inflation(self, decoys: list[Ints], effects: Ints) -> float:
        """How much wider than a normal the z-scores are spread when there is no trigger."""
        z = np.array([self.scores(decoy, effects) for decoy in decoys])
        # A decoy keeps the real order at delays as long as its shift.
        peaks = (np.abs(z) * (4 * self._bins[1:] < np.abs(self._shifts)[:, None])).max(axis=1)
        return max(1.0, float(np.sqrt(np.mean(peaks**2))) / _CHANCE_PEAK)


def padded(positions: Ints) -> Ints:
    return np.concatenate([[-_FAR], np.unique(positions), [_FAR]])


def nearest_pairs(few: Ints, many: Ints) -> tuple[Ints, Ints]:
    """Of two ``padded`` streams, the first's alarms in a pair, and the delay to each partner."""
    own = few[1:-1]
    at = np.searchsorted(many, own)
    before, after = own - many[at - 1], many[at] - own
    delay = np.where(before < after, -before, after)
    rival = np.where(delay < 0, own - few[:-2], few[2:] - own)
    kept = (before != after) & (2 * np.abs(delay) < rival) & (np.abs(delay) < LANE // 2)
    return own[kept], delay[kept]


def precedence(line: Timeline, bins: Ints) -> Precedence:
    count, contest = len(line.rows), _Contest(line, bins)
    own = [padded(line.on_devices(kind).position) for kind in range(count)]
    sides = [(own, own)]
    if len(line.sender):
        sent, received = (
            [padded(line.on_arcs(kind, end).position) for kind in range(count)]
            for end in (line.sender, line.receiver)
        )
        sides.append((sent, received))
    common = {kind for kind, rows in enumerate(line.rows) if len(rows) >= _FEWEST_ALARMS}
    z = np.zeros((count, count, len(sides), len(bins) - 1))
    for (hops, (causes, effects)), cause in product(enumerate(sides), range(count)):
        if cause not in common:
            continue
        decoys = contest.decoys(causes[cause])
        for effect in common - {cause}:
            at = cause, effect, hops
            z[at] = contest.scores(causes[cause], effects[effect])
            if z[at].max() > _CHANCE_PEAK:
                z[at] /= contest.inflation(decoys, effects[effect])
    # The score stops growing before the tail of the delays ends, hence two more bins.
    best = z.max(axis=2)
    reach = (best >= 0.9 * best.max(axis=2, keepdims=True)).argmax(axis=2) + 1 + 2
    evidence = _log_bayes_factors(z)
    return Precedence(evidence, np.minimum(reach, len(bins) - 1), _share(evidence))


def _log_bayes_factors(z: Floats) -> Floats:
    """Averaged over the longest delays, and over one device and a link."""
    shrunk = z[..., None] * _SPREADS / np.sqrt(1 + _SPREADS**2)
    each = np.log(2 / np.sqrt(1 + _SPREADS**2)) + shrunk**2 / 2 + log_ndtr(shrunk)
    return np.asarray(logsumexp(each, axis=(2, 3, 4)) - np.log(each[0, 0].size))


def _share(evidence: Floats) -> float:
    """Its posterior's geometric mean, under a prior that is even in the log-odds."""
    count = len(evidence)
    either = (np.logaddexp(evidence, evidence.T) - np.log(2))[np.triu_indices(count, 1)]
    shares = 1 / (1 + np.geomspace(1, max(count**2, 200), 40))[:, None]
    fits = np.logaddexp(np.log1p(-shares), np.log(shares) + either).sum(axis=1)
    return float(np.exp(softmax(fits) @ np.log(shares[:, 0])))
