"""Forecasting the end of the known history, to widen the bands by as much as the law missed it.

Simulated futures differ only by chance, so their bands cannot allow for a law that is wrong. A
rehearsal's miss shows how wrong it is. A miss that chance explains leaves its band as it was.
"""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.core.errors import UnsuitableError
from graphtide.growth.data.history import History
from graphtide.growth.diagnostics.records import Band
from graphtide.growth.diagnostics.twins import RANGES, band_of, measured
from graphtide.growth.forecasting._latest_law import LatestLaw
from graphtide.growth.forecasting._outer_bootstrap import OuterBootstrap, recent_batches
from graphtide.growth.forecasting._records import Hub, Rehearsal
from graphtide.growth.forecasting._result import Forecast
from graphtide.growth.forecasting._runs import (
    NEVER_FALL,
    Futures,
    gains_since,
    rising_hubs,
    with_real_gains,
)
from graphtide.growth.model.law import ENDS
from graphtide.measures import statistics_for
from graphtide.numerics.tails import Z95

RUNS = 40
_HUBS = 20
_HUBS_MISSED_BY_CHANCE = 3


def rehearse(
    history: History,
    law: LatestLaw,
    ahead: int,
    earliest: int,
    random: Sequence[np.random.Generator],
    executor: Executor | None,
) -> Rehearsal | None:
    """Over the last ``ahead`` links, or half of those from batch ``earliest`` on if that is less.

    None where the history is too short or too coarse to spare any.
    """
    log, starts = history.log, history.log.batch_start
    total = int(starts[-1])
    links = min(ahead, (total - int(starts[earliest])) // 2)
    batch = min(int(np.searchsorted(starts, total - links)), len(history.times) - 1)
    if batch <= earliest:
        return None
    before = History(history.network.until(history.time_of(batch - 1)))
    held, stop = total - int(starts[batch]), np.array([total])
    degree, gains = gains_since(history, batch)
    pace = OuterBootstrap.of(before, recent_batches(before, held, earliest))
    futures = Futures(pace, law, before.population, degree, stop)
    try:
        runs = futures.grow(random, executor, "Rehearsing on the past")
    except UnsuitableError:
        return None

    real, _ = measured(log.tail, log.head, len(history.degree), log.side, stop)
    grown = [run.statistics for run in runs if run.statistics]
    names = statistics_for(history.sides)
    bands = (band_of(name, real[name], [each[name] for each in grown]) for name in names)
    hubs = with_real_gains(rising_hubs(before, degree, runs, _HUBS), history, gains)
    misses = {band.name: miss_of(band) for band in bands if band.sides[0]}
    by_side = {s: _hub_miss([hub for hub in hubs if hub.side == s]) for s in history.sides or ()}
    return Rehearsal(held, misses, max(by_side.values()) if by_side else _hub_miss(hubs), by_side)


def miss_of(band: Band) -> float:
    """The part of the error that the band's own reach does not account for."""
    real, middle = band.observed[0], band.middle[0]
    edge = band.high[0] if real > middle else band.low[0]
    return math.sqrt(max((real - middle) ** 2 - (edge - middle) ** 2, 0))


def _hub_miss(hubs: Sequence[Hub]) -> float:
    """The standard deviation of the log of real over expected gain, beyond that of chance."""
    missed = sum(not hub.low <= (hub.observed or 0) <= hub.high for hub in hubs)
    if missed <= _HUBS_MISSED_BY_CHANCE:
        return 0.0
    real, gain, low, high = np.log1p([(h.observed or 0, h.gain, h.low, h.high) for h in hubs]).T
    return math.sqrt(max(np.mean((real - gain) ** 2 - ((high - low) / (2 * Z95)) ** 2), 0))


def widened(forecast: Forecast, rehearsal: Rehearsal) -> Forecast:
    """The course and the hubs, with a miss as one standard deviation of the law's error.

    That error grows with each link.
    """
    links = np.array(next(band.middle for band in forecast.course if band.name == "links"))
    growth = (links - np.nanmin(links)) / rehearsal.links
    reach = {name: Z95 * miss * growth for name, miss in rehearsal.misses.items()}
    course = (_wider(b, reach[b.name]) if b.name in reach else b for b in forecast.course)
    forecast = replace(forecast, course=tuple(course), rehearsal=rehearsal)
    hubs = (_wider_hub(hub, rehearsal, forecast) for hub in forecast.hubs)
    return replace(forecast, hubs=tuple(hubs))


def _wider(band: Band, reach: Floats) -> Band:
    low, middle, high = np.array([band.low, band.middle, band.high])
    floor, ceiling = RANGES.get(band.name, (0.0, math.inf))
    if band.name in NEVER_FALL:
        floor = np.nanmin(low)
    low, high = middle - np.hypot(middle - low, reach), middle + np.hypot(high - middle, reach)
    if band.name in NEVER_FALL:
        low, high = np.floor(low), np.ceil(high)
    low, high = (tuple(np.clip(each, floor, ceiling).tolist()) for each in (low, high))
    return replace(band, low=low, high=high)


def _wider_hub(hub: Hub, rehearsal: Rehearsal, forecast: Forecast) -> Hub:
    reach = Z95 * (rehearsal.hub_miss if hub.side is None else rehearsal.side_hub_misses[hub.side])
    if not reach:
        return hub
    low, middle, high = np.log1p([hub.low, hub.gain, hub.high])
    low, high = np.expm1(middle + np.hypot([middle - low, high - middle], reach) * [-1, 1])
    high = min(math.ceil(high), _most_gained(hub, forecast))
    return replace(hub, low=max(math.floor(low), 0), high=high)


def _most_gained(hub: Hub, forecast: Forecast) -> int:
    """With two modes, widening stops at the band of the side's largest degree.

    Films and pages fall out of fashion, and those misses would otherwise stretch a band upwards.
    """
    if forecast.sides is None or hub.side is None:
        return forecast.horizon
    key = f"{ENDS[forecast.sides.index(hub.side)]}_max_degree"
    largest = next(band.high[-1] for band in forecast.course if band.name == key)
    return min(max(int(largest) - hub.degree, hub.high), forecast.horizon)
