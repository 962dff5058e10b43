"""From a log of alarms to the triggers among its types."""

from typing import Any, Unpack

import numpy as np
from scipy.special import expit

from graphtide.core.arrays import Floats, Ints
from graphtide.core.checks import check_limit
from graphtide.core.errors import UnsuitableError, phrase
from graphtide.core.keywords import checks_keywords
from graphtide.io.options import Column, TableKeywords
from graphtide.network import Network
from graphtide.results.text import counted
from graphtide.states import alarm_log
from graphtide.states.alarm_log import AlarmLog
from graphtide.states.triggering._hawkes import Fit, Rate, Source
from graphtide.states.triggering._precedence import Precedence, precedence
from graphtide.states.triggering._streams import Timeline, delay_bins, timeline_of
from graphtide.states.triggering.result import AlarmType, Response, Trigger, Triggers

MAX_TYPES = 300
_PRICE, _PRICE_PER_BIN = 3.0, 1.25
"""What a trigger must add to the log-likelihood to be as likely as not."""
_SLOWER = 4
"""A trigger may take this many bins longer than those whose order is clear."""
_CLEAR_LEADS, _BORROWED_EVIDENCE = 3, np.log(20)
"""Once so many pairs have a clear order, a gain in likelihood is worth this much without one."""


@checks_keywords()
def read_alarm_log(
    data: Any,
    *,
    time: Column | None = None,
    device: Column | None = None,
    alarm_type: Column | None = None,
    **options: Unpack[TableKeywords],
) -> AlarmLog:
    """Read when each alarm was raised, on which device, and its type.

    Rows that clear an alarm are left out. With no column of devices, all alarms are of one device.

    Args:
        data: A path, ``"-"``, an open file or a dataframe.
        time: The column of times, by header or position from 1. By default it is found.
        device: The column that names devices, likewise.
        alarm_type: The column of the alarms' types, likewise.
        **options: How the table is written: the fields of ``io.TableOptions``.

    Examples:
        >>> import graphtide as gt
        >>> gt.states.read_alarm_log("examples/typed-alarms.csv").types[:2]
        ('bgp down', 'fan')
    """
    table = alarm_log.alarm_table(data, **options)
    columns = alarm_log.columns_of(table, time, device, alarm_type)
    if columns.kind is None:
        hint = phrase("Name it with {alarm_type}.")
        raise table.header_error("the column of the alarms' types cannot be told", hint=hint)
    return alarm_log.log_of(table, columns, ends=False)


def triggers(log: AlarmLog, topology: Network | None = None) -> Triggers:
    """Which types of alarm set off which, on one device and across a link, and how soon.

    Each type is a Hawkes process: its rate on a device is that device's background, plus a response
    to each earlier alarm there or on a neighbour. Bursts alone also raise that likelihood, so a
    test of which type comes first must bear the triggers out. No random number is drawn.

    Args:
        log: The alarms, as from ``read_alarm_log``.
        topology: The links between devices. Without it, each device stands alone.

    Examples:
        >>> import graphtide as gt
        >>> log = gt.states.read_alarm_log("examples/typed-alarms.csv")
        >>> found = gt.states.triggers(log, gt.read("examples/backbone.csv"))
        >>> sorted(each.effect for each in found.triggers if each.cause == "link down")
        ['bgp down']

    References:
        Cai, Wu, Qiao, Hao, Zhang and Zhang (2022), "THPs: Topological Hawkes processes for learning
        causal structure on event sequences", IEEE Trans. Neural Networks and Learning Systems.
    """
    if not log.types:
        raise UnsuitableError("the alarms have no types", hint="Give the log a column 'type'.")
    hint = phrase("Give {alarm_type} a column of types that recur, or keep the commonest.")
    check_limit(len(log.types), MAX_TYPES, "the alarms have {} types", hint)
    if topology is not None:
        topology = alarm_log.numbered_like(topology, log.devices)
    line = timeline_of(log, topology)
    bins = delay_bins(line)
    order = precedence(line, bins)
    model = _Model(line, bins, order)
    probability = _probabilities(model, order)
    unit = line.tick_length / log.clock.per_length
    found, fits = [], []
    for effect, column in enumerate(probability.T):
        causes = np.flatnonzero(column > 0.5)
        rate = model.rate(effect, causes)
        fits.append(fit := rate.without_tails(rate.fit()))
        for cause, alarms, response in zip(causes, fit.alarms[2:], fit.responses[2:], strict=True):
            if (total := float(alarms[0].sum() + alarms[1].sum())) >= 1:
                delays = _quantiles(alarms.sum(axis=0), bins) * unit
                found.append(
                    Trigger(
                        log.types[cause],
                        log.types[effect],
                        float(column[cause]),
                        total / len(line.rows[cause]),
                        total / len(line.rows[effect]),
                        float(alarms[1].sum()) / total,
                        float(delays[0]),
                        float(delays[1]),
                        _response(response),
                    )
                )
    sizes = dict(zip(log.types, map(len, line.rows), strict=True))
    return Triggers(
        triggers=tuple(sorted(found, key=lambda each: -each.share * sizes[each.effect])),
        types=_types(sizes, fits, bins, line.devices * line.span * unit),
        delays=tuple((bins * unit).tolist()),
        resolution=unit,
        devices=len(log.devices),
        has_topology=topology is not None,
        notes=_notes(log, topology),
        clock=log.clock,
    )


class _Model:
    """Which alarms may bear on each type's rate, and after what delays."""

    def __init__(self, line: Timeline, bins: Ints, order: Precedence) -> None:
        self._line, self._bins = line, bins
        self._streams = [(line.on_devices(k), line.at_neighbours(k)) for k in range(len(line.rows))]
        self.is_clear = order.evidence + np.log(order.share / 2) > 0
        usual = np.quantile(order.reach[self.is_clear], 0.9) if self.is_clear.any() else 0
        stop = min(int(np.ceil(usual)) + _SLOWER + 1, len(bins))
        self._stops = np.maximum(stop, (order.reach + 1) * self.is_clear)
        # Alarms of one time say nothing of order, so they count only where that is known.
        self._starts = np.where(self.is_clear & (order.evidence > order.evidence.T), 0, 1)
        # Storms and drift raise every type at once, which this takes off the triggers.
        self._activity = Source(line.of_every_type(), range(stop, len(bins)))

    def rate(self, effect: int, causes: Ints) -> Rate:
        """Its sources are the type itself, all activity, and then ``causes``."""
        own = self._streams[effect]
        others = [
            Source(self._streams[at], range(self._starts[at, effect], self._stops[at, effect]))
            for at in causes
        ]
        sources = [Source(own, range(1, len(self._bins))), self._activity, *others]
        return Rate(own[0], sources, self._bins, self._line)


def _probabilities(model: _Model, order: Precedence) -> Floats:
    """[cause, effect]: that of the weakest of three claims.

    The order of the two types is more than chance. The other types don't explain it. And it is not
    just the echo of a far stronger trigger the other way.
    """
    evidence = order.evidence
    if model.is_clear.sum() >= _CLEAR_LEADS:
        evidence = np.maximum(evidence, _BORROWED_EVIDENCE)
    support = evidence + np.log(order.share / 2)
    np.fill_diagonal(support, -np.inf)
    gains, prices = np.zeros((2, *support.shape))
    for effect in np.flatnonzero((support > 0).any(axis=0)).tolist():
        causes = np.delete(np.arange(len(support)), effect)
        rate = model.rate(effect, causes)
        fit = rate.fit()
        gains[causes, effect] = [rate.gain(fit, source) for source in range(2, len(fit.alarms))]
        prices[causes, effect] = _PRICE_PER_BIN * np.minimum(fit.alarms[2:], 1).sum(axis=(1, 2))
    return np.asarray(
        expit(np.min([support, gains - prices - _PRICE, gains - gains.T / 2], axis=0))
    )


def _quantiles(alarms: Floats, bins: Ints) -> Floats:
    """The median delay and the 90th percentile, in ticks. A tick's delays lie around it."""
    return np.interp(
        np.array([0.5, 0.9]) * alarms.sum(), np.append(0, alarms.cumsum()), [0, *(bins + 0.5)]
    )


def _response(expected: Floats) -> Response:
    return Response(*(tuple(float(f"{each:.4g}") for each in row) for row in expected))


def _types(
    sizes: dict[str, int], fits: list[Fit], bins: Ints, exposure: float
) -> tuple[AlarmType, ...]:
    """A repeat that comes later than nine in ten triggered alarms is part of the background."""
    triggered = np.sum([fit.alarms[2:].sum(axis=(0, 1)) for fit in fits], axis=0)
    longest = _quantiles(triggered, bins)[1] if triggered.any() else 0
    prompt = np.arange(len(bins)) <= np.searchsorted(bins, longest)
    return tuple(
        AlarmType(
            name,
            size,
            float(max(size - fit.alarms[2:].sum() - (fit.alarms[0] * prompt).sum(), 1) / exposure),
            _response(fit.responses[0] * prompt),
        )
        for (name, size), fit in zip(sizes.items(), fits, strict=True)
    )


def _notes(log: AlarmLog, topology: Network | None) -> tuple[str, ...]:
    if topology is None:
        return ()
    nodes = topology.find_nodes(log.devices)
    if not (alone := [name for name, at in zip(log.devices, nodes, strict=True) if at is None]):
        return ()
    lacking = counted(len(alone), "device")
    return (f"The topology lacks {lacking}, such as {alone[0]!r}, taken to have no links.",)
