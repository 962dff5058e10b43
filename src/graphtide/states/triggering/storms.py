"""Folding a log's alarms under the root alarms that set them off."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse.csgraph import shortest_path

from graphtide.core.arrays import Floats, Ints
from graphtide.core.errors import InputError
from graphtide.network import Moment, Network
from graphtide.states.alarm_log import AlarmLog
from graphtide.states.triggering._hawkes import PRIOR_ALARMS
from graphtide.states.triggering._streams import LANE, Stream, Timeline, bin_ends, timeline_of
from graphtide.states.triggering.result import Response, Triggers

_ROUNDS = 10


@dataclass(frozen=True)
class Storm:
    """A root alarm, and those that stem from it."""

    device: str
    alarm_type: str
    time: Moment
    last: Moment
    """When the last of them was raised."""
    alarms: int
    """With the root."""
    devices: int


@dataclass(frozen=True)
class Folding:
    alarms: int
    roots: int
    storms: tuple[Storm, ...]
    """The roots that set off any alarm, the largest first."""
    root_of: tuple[int, ...]
    """For each alarm, in the log's order, the place of its root."""


class _Cause(NamedTuple):
    kind: int
    response: Response


def fold(log: AlarmLog, triggers: Triggers, topology: Network | None) -> Folding:
    """An alarm that was more likely set off than not goes under its likeliest cause."""
    places = {name: at for at, name in enumerate(log.types)}
    if not (known := [each for each in triggers.types if each.name in places]):
        raise InputError(
            f"the triggers know none of the alarms' types, such as {log.types[0]!r}",
            hint="Learn them from a log of the same network.",
        )
    line = timeline_of(log, topology)
    ticks = _unit_ratio(triggers, log) / line.tick_length
    delays = np.array(triggers.delays)
    streams = [(line.on_devices(kind), line.at_neighbours(kind)) for kind in places.values()]
    rank, parent = _ranks(triggers, places), np.arange(len(log.time))
    for each in known:
        effect = places[each.name]
        causes = [_Cause(effect, each.repeats)] + [
            _Cause(places[t.cause], t.response)
            for t in triggers.triggers
            if t.effect == each.name and t.cause in places
        ]
        effects = streams[effect][0]
        total, best, likeliest = *np.zeros((2, len(effects.row))), effects.row.copy()
        for kind, response in causes:
            rates = _rates(response, delays * ticks, triggers.resolution * ticks)
            for stream, (bins, rate) in zip(streams[kind], rates, strict=True):
                used = range(int(rank[kind] >= rank[effect]), len(bins))
                for at, count, latest, density in _candidates(stream, effects, bins, rate, used):
                    total[at] += count * density
                    better = density > best[at]
                    best[at[better]], likeliest[at[better]] = density, latest[better]
        folded = total > _backgrounds(line, effects, total, each.background / ticks)
        parent[effects.row[folded]] = likeliest[folded]
    while (parent != parent[parent]).any():
        parent = parent[parent]
    return _summary(log, parent)


def _unit_ratio(triggers: Triggers, log: AlarmLog) -> float:
    """The stored size, on the log's clock, of the triggers' unit."""
    theirs, ours = triggers.clock.per_second, log.clock.per_second
    if theirs and ours:
        return triggers.clock.per_length / theirs * ours
    if theirs or ours:
        raise InputError(
            "only one of the triggers and the alarms is timed by dates",
            hint="Learn the triggers from a log with the same kind of time.",
        )
    return 1.0


def _ranks(triggers: Triggers, places: dict[str, int]) -> Ints:
    """An order with causes first, which keeps alarms of one time from explaining each other."""
    sets_off = np.zeros((len(places),) * 2)
    for each in triggers.triggers:
        if (
            each.cause in places
            and each.effect in places
            and each.response.on_device[0] + each.response.on_neighbour[0]
        ):
            sets_off[places[each.cause], places[each.effect]] = 1
    ancestors = np.isfinite(shortest_path(sets_off)).sum(axis=0)
    return np.argsort(np.argsort(ancestors, kind="stable"))


def _rates(response: Response, delays: Floats, resolution: float) -> Iterator[tuple[Ints, Floats]]:
    """The bins in this log's ticks, and the rate in each, on the device and then a neighbour."""
    bins = np.minimum(delays + 1e-6, LANE // 4).astype(np.int64)
    for expected in (response.on_device, response.on_neighbour):
        yield bins, np.array(expected) / np.diff(delays, prepend=-resolution)


def _candidates(
    causes: Stream, effects: Stream, bins: Ints, rates: Floats, used: range
) -> Iterator[tuple[Ints, Ints, Ints, float]]:
    """For each bin: the effects with causes in it, how many, the latest one's row, and its rate."""
    used = range(used.start, max(used.start, int(np.flatnonzero(rates).max(initial=0)) + 1))
    reached, ends = bin_ends(causes.position, effects.position, bins, used)
    for rate, stop, start in zip(rates[used], ends, ends[1:], strict=False):
        filled = stop > start
        yield reached[filled], (stop - start)[filled], causes.row[stop[filled] - 1], rate


def _backgrounds(line: Timeline, effects: Stream, triggered: Floats, usual: float) -> Floats:
    """Each alarm's background rate: its device's in this log, drawn towards the ``usual`` one."""
    device, rates = effects.position // LANE, np.full(len(triggered), usual)
    for _ in range(_ROUNDS):
        # An alarm is no evidence of its own device's habit.
        own = rates / (rates + triggered)
        rates = (np.bincount(device, own)[device] - own + PRIOR_ALARMS) / (
            line.span + PRIOR_ALARMS / usual
        )
    return rates


def _summary(log: AlarmLog, root: Ints) -> Folding:
    alarms = pl.DataFrame({"root": root, "device": log.device, "time": log.time})
    groups = alarms.group_by("root").agg(
        last=pl.col("time").max(), alarms=pl.len(), devices=pl.col("device").n_unique()
    )
    storms = groups.filter(pl.col("alarms") > 1).sort("alarms", "root", descending=[True, False])
    show = log.clock.show
    return Folding(
        len(root),
        len(groups),
        tuple(
            Storm(
                log.devices[log.device[at]],
                log.types[log.kind[at]],
                show(log.time[at]),
                show(last),
                *sizes,
            )
            for at, last, *sizes in storms.rows()
        ),
        tuple(root.tolist()),
    )
