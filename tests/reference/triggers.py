"""The parts of ``triggers``, by looking at every pair of alarms."""

import numpy as np
from scipy.optimize import minimize


def counts(log, links, cause, effect, bins):
    """[hops, bin, alarm of the effect]: the earlier alarms of the cause. Times are in ticks."""
    effects = sorted(np.flatnonzero(log.kind == effect), key=lambda i: (log.device[i], log.time[i]))
    found = np.zeros((2, len(bins), len(effects)))
    for at, later in enumerate(effects):
        for earlier in np.flatnonzero(log.kind == cause):
            delay, ends = log.time[later] - log.time[earlier], log.device[[earlier, later]]
            if 0 <= delay <= bins[-1] and (ends[0] == ends[1] or tuple(ends) in links):
                found[int(ends[0] != ends[1]), np.searchsorted(bins, delay), at] += 1
    return found


def likeliest_alarms(design, exposure, span):
    """How many alarms each row of ``design`` explains on one device, by a general optimiser."""
    rows = np.vstack([design / exposure[:, None], np.full(design.shape[1], 1 / span)])

    def loss(alarms):
        return alarms.sum() - np.log(alarms @ rows).sum(), 1 - rows @ (1 / (alarms @ rows))

    best = minimize(loss, np.ones(len(rows)), jac=True, bounds=[(1e-9, None)] * len(rows))
    return best.x[:-1], -best.fun


def nearest_pairs(first, second):
    """Each time of ``first`` that is its own nearest's one nearest, and the delay to that."""

    def nearest(time, others):
        distances = np.abs(others - time)
        return others[distances.argmin()] if (distances == distances.min()).sum() == 1 else None

    partners = [(time, nearest(time, second)) for time in first]
    return [(a, b - a) for a, b in partners if b is not None and nearest(b, first) == a]
