"""A Gibbs sampler over histories and rates, which redraws one device's history at a time."""

from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.numerics.chains import run_chains
from graphtide.states.dbn.evidence import UNSEEN
from graphtide.states.diagnosis._backgrounds import NEVER, alarm_rates, draw_backgrounds
from graphtide.states.diagnosis._kernels import WORD, Calm, GibbsState, blame, sweep, tally
from graphtide.states.diagnosis._template import (
    DETECTION,
    FAILURE,
    FALSE_ALARM,
    INITIAL,
    REPAIR,
    SPREAD,
    Rates,
    rate_table,
)
from graphtide.states.diagnosis.topology import StepTopology

PRIORS = np.array([(0.5, 50), (1, 4), (1.5, 6), (4, 2), (0.5, 10), (0.5, 10)])
"""A beta distribution for each rate, in the order of ``Rates``."""
_FORECAST_CELLS = 1_000_000


class Draws(NamedTuple):
    """The means of one chain, each [device, step], and its rates."""

    down: Floats
    spontaneous: Floats
    explained: Floats
    forecast: Floats
    has_background: Floats  # [device]
    background: Floats  # [device]: its rate of alarms while up
    rates: Floats  # [draw, class, rate]


class _Position(NamedTuple):
    down: Ints
    pressed: Ints
    pressure: Ints
    rates: Floats
    backgrounds: Floats


def sample(
    topology: StepTopology,
    seen: Ints,
    eligible: Bools,
    fixed: Floats | None,
    sweeps: int,
    seed: int,
    executor: Executor | None,
) -> list[Draws]:
    """Each chain's means. ``seen`` is [device, step]. The topology's later steps are forecast.

    The ``eligible`` devices may have a background rate of their own.
    """
    backgrounds = np.zeros(len(seen))
    if fixed is None:
        rates = rate_table(Rates(), topology.classes)
        # A device that began as down throughout would show no background to learn from.
        share = (seen == 1).sum(axis=1) / np.maximum((seen >= 0).sum(axis=1), 1)
        rates[:, FALSE_ALARM] = np.clip(np.median(share) / 4, 1e-4, 0.02)
        is_loud = eligible & (share > min(2 * np.median(share), 0.25))
        backgrounds[is_loud] = share[is_loud].clip(NEVER, 1 - NEVER)
    else:
        rates = fixed.clip(NEVER, 1 - NEVER)
    none = _packed(np.zeros(seen.shape, np.bool_))
    [chains] = run_chains(
        partial(_Chain, topology, seen, eligible, fixed is None),
        _Position(none, none.copy(), np.zeros(seen.shape, np.int32), rates, backgrounds),
        seed,
        burn_in=sweeps // 3,
        stages=[sweeps],
        title="Weighing the histories that fit the alarms",
        executor=executor,
    )
    return chains


def _packed(marks: Bools) -> Ints:
    padding = WORD + -marks.shape[1] % WORD
    return np.packbits(np.pad(marks, ((0, 0), (0, padding))), axis=1, bitorder="little").view("<i8")


def _calm(topology: StepTopology, seen: Ints, readings: Ints) -> Calm:
    steps = seen.shape[1]
    usual = np.array([0, 1, UNSEEN])[readings.argmax(axis=1)]
    live = topology.live[:, 1:steps]
    mostly = 2 * live.sum(axis=1) > steps - 1
    unusual = (seen != usual[:, None]) | ~topology.present[:, :steps]
    unusual[:, [0, -1]] = True
    for arc in np.flatnonzero(live.any(axis=1) != live.all(axis=1)):
        unusual[topology.sender[arc], :-1] |= live[arc] != mostly[arc]
    bits = _packed(unusual)
    busy, visited = np.empty(bits.shape[1] - 1, np.int64), np.empty(steps, np.int64)
    return Calm(
        usual, mostly, bits, busy, visited, np.empty(steps), np.empty((min(WORD, steps), 5))
    )


class _Chain:
    def __init__(
        self,
        topology: StepTopology,
        seen: Ints,
        eligible: Bools,
        learn: bool,
        place: _Position,
        random: np.random.Generator,
    ) -> None:
        count, steps = seen.shape
        self._topology, self._eligible, self._learn, self._random = (
            topology,
            eligible,
            learn,
            random,
        )
        self._pressures = np.arange(np.bincount(topology.receiver, minlength=1).max() + 2)
        self._place = place
        self._state = GibbsState(
            topology.kind,
            _packed(topology.present[:, :steps]),
            topology.first_arc,
            topology.receiver,
            _packed(topology.live[:, :steps]),
            seen,
            place.down,
            place.pressed,
            place.pressure,
            place.rates,
            np.empty((len(place.rates), len(self._pressures))),
            np.ones((count, 3)),
        )
        self._readings = np.column_stack([(seen == code).sum(axis=1) for code in (0, 1, UNSEEN)])
        self._calm = _calm(topology, seen, self._readings)
        arcs = np.argsort(topology.receiver, kind="stable")
        first = np.searchsorted(topology.receiver[arcs], np.arange(count + 1))
        self._incoming = first, arcs, topology.sender[arcs]
        self._if_all_up = np.zeros((*place.rates.shape, 2), np.int64)
        self._if_all_up[:, INITIAL, 1] = self._by_class(topology.present[:, 0])
        self._if_all_up[:, FAILURE, 1] = self._by_class(topology.present[:, 1:steps].sum(axis=1))
        self._falls = np.empty(count * (steps + 1) // 2, np.int64)
        self._origin = np.zeros(count, np.int64)
        self._times_down, self._sums = np.zeros(seen.shape, np.int32), np.zeros((2, count, steps))
        self._backgrounds = np.zeros((2, count))
        self._trace, self._last_states = list[Floats](), list[Bools]()

    def _by_class(self, values: Ints | Bools) -> Ints:
        return np.bincount(self._topology.kind, values, len(self._state.rates)).astype(np.int64)

    def sweep(self, number: int, *, keep: bool) -> None:
        state, rates, random = self._state, self._state.rates, self._random
        if keep and not self._trace:
            self._times_down[:], self._sums[:] = 0, 0
        stays = (1 - rates[:, FAILURE, None]) * (1 - rates[:, SPREAD, None]) ** self._pressures
        state.stays[:] = np.maximum(stays, 1e-100)
        backgrounds, detection = self._place.backgrounds, rates[state.kind, DETECTION]
        if_down, if_up = alarm_rates(detection, rates[state.kind, FALSE_ALARM], backgrounds)
        state.evidence[:, 0], state.evidence[:, 1] = (1 - if_down) / (1 - if_up), if_down / if_up
        counts, while_down = self._if_all_up.copy(), np.zeros_like(self._readings)
        sweep(state, self._calm, self._topology.directed, random)
        falls = self._falls[: tally(state, counts, while_down, self._times_down, self._falls)]
        falls.sort()
        blame(state, falls, self._incoming, counts, self._sums, self._origin, random)
        if keep:
            word, bit = divmod(state.seen.shape[1] - 1, WORD)
            self._trace.append(rates.copy())
            self._last_states.append(state.down[:, word] >> bit & 1 > 0)
            self._backgrounds += (backgrounds > 0, if_up)
        if self._learn:
            self._draw_rates(counts, while_down, detection / if_down)

    def _draw_rates(self, counts: Ints, while_down: Ints, due_to_fault: Floats) -> None:
        rates, backgrounds, random = self._state.rates, self._place.backgrounds, self._random
        detected = random.binomial(while_down[:, 1], due_to_fault)
        counts[:, DETECTION, 0] = self._by_class(detected)
        counts[:, DETECTION, 1] = self._by_class(while_down[:, 0] + while_down[:, 1] - detected)
        while_up = (self._readings - while_down)[:, :2]
        for seen in (0, 1):
            counts[:, FALSE_ALARM, 1 - seen] = self._by_class(
                while_up[:, seen] * (backgrounds == 0)
            )
        shapes = counts + PRIORS
        drawn = random.beta(shapes[..., 0], shapes[..., 1]).clip(NEVER, 1 - NEVER)
        # Down is the state that raises more alarms: otherwise the two could trade names.
        ordered = drawn[:, DETECTION] > drawn[:, FALSE_ALARM]
        rates[ordered] = drawn[ordered]
        if self._eligible.any():
            false_alarm = rates[self._state.kind, FALSE_ALARM]
            backgrounds[:] = draw_backgrounds(while_up, false_alarm, self._eligible, random)

    def _forecast(self, trace: Floats) -> Floats:
        """Each kept draw goes on from its last step, under its own rates."""
        topology, (count, steps) = self._topology, self._state.seen.shape
        total = np.zeros_like(topology.present[:, steps:], float)
        batch = 1 + _FORECAST_CELLS // count
        for start in range(0, len(trace), batch):
            down = np.array(self._last_states[start : start + batch]).T
            rates = trace[start : start + batch].T[:, topology.kind]
            for ahead, step in enumerate(range(steps, topology.present.shape[1])):
                arcs = (topology.live[:, step].astype(float), topology.receiver, topology.first_arc)
                pressure = sparse.csc_array(arcs, (count, count)) @ down
                stays = (1 - rates[FAILURE]) * (1 - rates[SPREAD]) ** pressure
                probability = np.where(down, 1 - rates[REPAIR], 1 - stays)
                probability *= topology.present[:, step, None]
                total[:, ahead] += probability.sum(axis=1)
                down = self._random.random(down.shape) < probability
        return total

    def state(self) -> _Position:
        return self._place

    def draws(self) -> Draws:
        trace = np.array(self._trace)
        sums = (self._times_down, *self._sums, self._forecast(trace), *self._backgrounds)
        return Draws._make([*(each / len(trace) for each in sums), trace])
