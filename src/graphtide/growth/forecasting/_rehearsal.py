"""Forecasting the end of the known history, to correct the bands by how the law missed it.

Simulated futures differ only by chance, so their bands cannot allow for a law that is wrong. A
rehearsal shows which way it is wrong, and how steadily. A law that passes keeps its bands.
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
from graphtide.measures import checkpoints, statistics_for
from graphtide.numerics.tails import Z95

RUNS = 40
_PARTS = 4
_UNSTEADINESS = 0.75
"""The share of a miss's change of pace between parts that is taken to last. Set by back-tests."""
_MOVED = ("assortativity", "clustering")
"""A law errs steadily on these. Its misses of hubs and cliques come in bursts."""
_PACED = ("nodes", "mean_degree", "density")
"""The ends of the names of those that the pace of newcomers sets. A miss there was a change of
pace, which the futures have since taken up, and the next may go either way."""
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
    cut = int(starts[batch])
    held, stops = total - cut, cut + checkpoints(history.network.links().time[cut:], _PARTS)
    degree, gains = gains_since(history, batch)
    pace = OuterBootstrap.of(before, recent_batches(before, held, earliest))
    futures = Futures(pace, law, before.population, degree, stops)
    try:
        runs = futures.grow(random, executor, "Rehearsing on the past")
    except UnsuitableError:
        return None

    real, _ = measured(log.tail, log.head, len(history.degree), log.side, stops)
    grown = [run.statistics for run in runs if run.statistics]
    names = statistics_for(history.sides)
    paths = {name: [each[name] for each in grown] for name in names}
    bands = [band_of(name, real[name], paths[name]) for name in names]
    hubs = with_real_gains(rising_hubs(before, degree, runs, _HUBS), history, gains)
    misses = {band.name: miss_of(band) for band in bands if band.sides[-1]}
    shares = np.diff(stops, prepend=cut) / held
    off = [band for band in bands if misses and np.isfinite([band.observed, band.middle]).all()]
    by_side = {s: _hub_miss([hub for hub in hubs if hub.side == s]) for s in history.sides or ()}
    return Rehearsal(
        held,
        misses,
        max(by_side.values()) if by_side else _hub_miss(hubs),
        by_side,
        biases={band.name: band.observed[-1] - band.middle[-1] for band in off},
        errors={band.name: _error(band, paths[band.name], shares) for band in off},
    )


def _error(band: Band, paths: list[Floats], shares: Floats) -> float:
    """How far the next miss may be from this one, as a standard deviation.

    It grows with the miss, and with how much more its pace varied between the parts than the
    futures' own did. A change of pace, or a miss seen in one piece, counts in full.
    """
    parts, gaps = len(shares), np.array([band.observed, *paths]) - band.middle
    paces = np.diff(gaps, prepend=0) / shares
    real, *by_chance = (paces - gaps[:, -1:]) ** 2 @ shares * parts / max(parts - 1, 1)
    unsteady = math.sqrt(max(real - np.nansum(by_chance) / len(paths), 0))
    miss = gaps[0, -1] / (1 if band.name.endswith(_PACED) else parts)
    return math.hypot(miss, _UNSTEADINESS * unsteady)


def miss_of(band: Band) -> float:
    """The part of the error that the band's own reach does not account for."""
    real, middle = band.observed[-1], band.middle[-1]
    edge = band.high[-1] if real > middle else band.low[-1]
    return math.sqrt(max((real - middle) ** 2 - (edge - middle) ** 2, 0))


def _hub_miss(hubs: Sequence[Hub]) -> float:
    """The standard deviation of the log of real over expected gain, beyond that of chance."""
    missed = sum(not hub.low <= (hub.observed or 0) <= hub.high for hub in hubs)
    if missed <= _HUBS_MISSED_BY_CHANCE:
        return 0.0
    real, gain, low, high = np.log1p([(h.observed or 0, h.gain, h.low, h.high) for h in hubs]).T
    return math.sqrt(max(np.mean((real - gain) ** 2 - ((high - low) / (2 * Z95)) ** 2), 0))


def widened(forecast: Forecast, rehearsal: Rehearsal) -> Forecast:
    """The course and the hubs, with the law's biases and errors. Those grow with each link."""
    links = np.array(next(band.middle for band in forecast.course if band.name == "links"))
    course = (
        wider(band, rehearsal, links) if band.name in rehearsal.errors else band
        for band in forecast.course
    )
    forecast = replace(forecast, course=tuple(course), rehearsal=rehearsal)
    hubs = (_wider_hub(hub, rehearsal, forecast) for hub in forecast.hubs)
    return replace(forecast, hubs=tuple(hubs))


def wider(band: Band, rehearsal: Rehearsal, links: Floats) -> Band:
    low, middle, high = np.array([band.low, band.middle, band.high])
    floor, ceiling = RANGES.get(band.name, (0.0, math.inf))
    if band.name in NEVER_FALL:
        floor = np.nanmin(low)
    growth = (links - np.nanmin(links)) / rehearsal.links
    reach = Z95 * rehearsal.errors[band.name] * growth
    bias = rehearsal.biases.get(band.name, 0.0) * growth
    below, above = np.hypot(middle - low, reach), np.hypot(high - middle, reach)
    if band.name in _MOVED:
        # These are means over the network, so they err by the share of it that the law has grown.
        middle = middle + bias * np.nanmin(links) / links
    elif not band.name.endswith(_PACED):
        below, above = below + np.maximum(-bias, 0), above + np.maximum(bias, 0)
    low, high = middle - below, middle + above
    if band.name in NEVER_FALL:
        low, high = np.floor(low), np.ceil(high)
    edges = (tuple(np.clip(each, floor, ceiling).tolist()) for each in (low, middle, high))
    return Band(band.name, band.observed, *edges)


def _wider_hub(hub: Hub, rehearsal: Rehearsal, forecast: Forecast) -> Hub:
    reach = Z95 * (rehearsal.hub_miss if hub.side is None else rehearsal.side_hub_misses[hub.side])
    if not reach:
        return hub
    low, middle, high = np.log1p([hub.low, hub.gain, hub.high])
    low, high = np.expm1(middle + np.hypot([middle - low, high - middle], reach) * [-1, 1])
    high = min(math.ceil(high), _most_gained(hub, forecast))
    return replace(hub, low=max(math.floor(low), 0), high=high)


def _most_gained(hub: Hub, forecast: Forecast) -> int:
    """Widening stops at the band of the largest degree or, with two modes, of its side's.

    Hubs fall out of fashion, and those misses would otherwise stretch a band upwards.
    """
    key = "max_degree"
    if forecast.sides and hub.side:
        key = f"{ENDS[forecast.sides.index(hub.side)]}_{key}"
    largest = next(band.high[-1] for band in forecast.course if band.name == key)
    return min(max(int(largest) - hub.degree, hub.high), forecast.horizon)
