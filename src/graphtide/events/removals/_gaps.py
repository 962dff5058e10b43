"""Gaps in collection: many links vanish at once, and most come straight back together."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from graphtide.core.arrays import Bools, Ints
from graphtide.events.removals.lives import Lives, Timeline

_FEWEST_LINKS, _LEAST_SHARE, _TIMES_USUAL, _NEARBY = 5, 0.02, 3, 21
_TOGETHER, _BACK = 0.05, 0.5
"""Of the vanished links: the share that makes one return a joint one, and that must so return."""
_LONGEST_SHARE, _LONGEST_STEPS = 0.1, 3
_LARGE = 0.3


class Outage(NamedTuple):
    start: int
    stop: int
    """The step at which the links are back. It is one past the last if the record ends first."""
    live: int
    vanished: int
    returned: int


def find_gaps(lives: Lives, timeline: Timeline) -> list[Outage]:
    order = np.argsort(lives.ended)
    steps, first, lost = np.unique(lives.ended[order], return_index=True, return_counts=True)
    if steps[-1] > timeline.last:
        steps, first, lost = steps[:-1], first[:-1], lost[:-1]
    if not len(steps):
        return []
    live = np.searchsorted(np.sort(lives.born), steps) - first
    # Times at which nothing was removed count too: a gap may be all the removals there are.
    shares = np.zeros(len(timeline.steps) - 1)
    place = np.searchsorted(timeline.steps, steps) - 1
    shares[place] = lost / live
    nearby = ndimage.median_filter(shares, _NEARBY, mode="mirror")[place]
    usual = live * np.maximum(nearby, np.quantile(shares, 0.5, method="lower"))
    least = np.maximum(_TIMES_USUAL * usual + 3 * np.sqrt(usual), _LEAST_SHARE * live)
    back = np.where(np.roll(lives.is_return(), -1), np.roll(lives.born, -1), -1)
    found = []
    for at in np.flatnonzero(lost >= np.maximum(least, _FEWEST_LINKS)):
        start, count = int(steps[at]), int(lost[at])
        # The smaller the loss, the sooner it must be made good to pass for a gap.
        size = min(count / live[at] / _LARGE, 1)
        longest = max(size * _LONGEST_SHARE * timeline.last, _LONGEST_STEPS)
        returns = back[order[first[at] : first[at] + count]]
        returns = returns[(returns > start) & (returns <= start + longest)]
        when, sizes = np.unique(returns, return_counts=True)
        is_joint = sizes >= max(_TOGETHER * count, 3)
        if sizes[is_joint].sum() >= _BACK * count:
            stop = int(when[is_joint][-1])
            found.append(Outage(start, stop, int(live[at]), count, int((returns <= stop).sum())))
        elif start == timeline.last and count >= _LARGE * live[at]:
            found.append(Outage(start, start + 1, int(live[at]), count, 0))
    return found


def _stop_of_gap(steps: Ints, gaps: list[Outage]) -> Ints:
    """The latest stop of the gaps that have begun by each step, or -1."""
    stops = np.maximum.accumulate([-1, *(gap.stop for gap in gaps)])
    return stops[np.searchsorted([gap.start for gap in gaps], steps, side="right")]


def in_gap(steps: Ints, gaps: list[Outage]) -> Bools:
    """The step of the return counts too, since a bridged link could not have ended there."""
    return steps <= _stop_of_gap(steps, gaps)


def bridged(lives: Lives, gaps: list[Outage], timeline: Timeline) -> Lives:
    """A link that left during a gap, and was back by its end, never left."""
    if gaps and gaps[-1].stop > timeline.last:
        lives = lives._replace(ended=lives.ended + (lives.ended == timeline.last))
    stop = _stop_of_gap(np.roll(lives.ended, 1), gaps)
    return lives.joined(lives.is_return() & (lives.born <= stop))
