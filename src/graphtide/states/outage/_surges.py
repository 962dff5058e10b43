"""Times when losses of routes come far faster than usual.

Routine losses come at a steady rate, so those in excess of it have a cause, such as a storm.
"""

from statistics import median_low

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.states.outage._coverage import Coverage
from graphtide.states.outage._episodes import Episode

_REACH = 3 * 3600
"""Seconds either side of a loss."""
_WINDOWS = 50
_DEVIATIONS = 3
_OCTAVES = 3


def surges(clusters: list[list[Episode]], coverage: Coverage) -> Floats:
    """For each cluster, how many times more began around it than chance allows, or else 1.

    Only clusters about as long, or up to eight times longer, count. So brief churn hides no surge,
    and is no part of one.
    """
    starts = np.array([median_low(each.start for each in cluster) for cluster in clusters])
    dark = np.array([median_low(each.dark for each in cluster) for cluster in clusters])
    times = coverage.observed_until(starts)
    octave = np.floor(np.log2(np.maximum(dark, 1)))
    whole = coverage.observed_until(np.array([coverage.last]))[0]
    centres = np.linspace(_REACH, whole - _REACH, _WINDOWS)
    ratio = np.ones(len(clusters))
    for least in np.unique(octave):
        own = octave == least
        alike = np.sort(times[(octave >= least) & (octave < least + _OCTAVES)])
        usual = np.median(_around(alike, centres)) + 1
        ratio[own] = _around(alike, times[own]) / (usual + _DEVIATIONS * np.sqrt(usual))
    return np.maximum(ratio, 1)


def _around(times: Floats, centres: Floats) -> Floats:
    counts = times.searchsorted(centres + _REACH, "right") - times.searchsorted(centres - _REACH)
    return counts.astype(np.float64)
