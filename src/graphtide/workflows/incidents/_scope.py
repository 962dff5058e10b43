"""The devices and steps that one root cause of a diagnosis touches, and what is known of them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from graphtide.core.arrays import Bools, Floats, Ints, Times
from graphtide.core.checks import check_range, check_value
from graphtide.core.errors import InputError, UnsuitableError, phrase
from graphtide.network import Moment, Network
from graphtide.states import Diagnosis, Rates
from graphtide.states.diagnosis.result import RootCause
from graphtide.states.diagnosis.topology import StepTopology, links_change, topology_of

HORIZON = 5
CERTAINTY = 0.95
MAX_HORIZON = 100
OPEN_STATES = 24
"""Each state in doubt that is left open can double the decision diagram."""
_MOST_STEPS_BACK = 3


@dataclass(frozen=True, eq=False)
class Scope:
    """Arrays have a row for each device of the topology, and a column for each of ``times``."""

    cause: RootCause
    first: int
    """The place of ``times[0]`` in the diagnosis."""
    times: tuple[Moment, ...]
    names: tuple[str, ...]
    layout: StepTopology
    rates: tuple[Rates, ...]
    """A value a device."""
    members: Ints
    """The devices that may have taken part."""
    p_down: Floats
    """Of being down, as diagnosed."""
    is_open: Bools
    """The members' states that are in doubt. The others are taken to be the likelier one."""
    rounded: int
    """The states in doubt that are not open, for want of room."""

    @property
    def may_be_down(self) -> Bools:
        return self.is_open | (self.p_down > 0.5)


def scope_of(
    net: Network, diagnosis: Diagnosis, cause: int, horizon: int, certainty: float, open_states: int
) -> Scope:
    _check(net, diagnosis, cause, horizon, certainty)
    check_range("open_states", open_states, 0)
    root, names = diagnosis.causes[cause - 1], tuple(net.labels)
    down = np.array([diagnosis.down[name] for name in names])
    step_of = {time: step for step, time in enumerate(diagnosis.times)}
    if not {root.time, root.earliest} <= step_of.keys() or root.device not in names:
        raise InputError("the root cause is not among the diagnosis's own devices and times")
    stop = min(step_of[root.time] + horizon + 1, len(diagnosis.times))
    latest = max(step_of[root.earliest] - 1, step_of[root.time] - MAX_HORIZON, 0)
    classes, bounds = diagnosis.provenance.settings.get("classes"), _bounds(net, diagnosis)
    column = None if classes is None else str(classes)
    # Start where all is quiet if that is near, so that a rival root cause gets its hearing.
    for first in range(latest, max(latest - _MOST_STEPS_BACK, 0) - 1, -1):
        layout = topology_of(net, bounds[first : stop + 1], column)
        p_down = down[:, first:stop]
        hops = _hops(layout, p_down, certainty, names.index(root.device))
        members = np.flatnonzero(np.isfinite(hops))
        if (p_down[members, 0] <= 1 - certainty).all():
            break
    doubt = np.zeros(p_down.shape)
    doubt[members] = np.minimum(p_down, 1 - p_down)[members]
    doubtful = np.flatnonzero(doubt > 1 - certainty)
    # What lies nearest to the root cause bears most on how the incident began.
    lateness = np.maximum(np.arange(first, stop) - step_of[root.time], 0)
    worth = (doubt * 0.5 ** (hops[:, None] + lateness)).flat[doubtful]
    is_open = np.zeros(p_down.shape, np.bool_)
    is_open.flat[doubtful[np.argsort(-worth, kind="stable")[:open_states]]] = True
    return Scope(
        root,
        first,
        diagnosis.times[first:stop],
        names,
        layout,
        _rates(diagnosis, layout, names),
        members,
        p_down,
        is_open,
        len(doubtful) - int(is_open.sum()),
    )


def _check(net: Network, diagnosis: Diagnosis, cause: int, horizon: int, certainty: float) -> None:
    check_range("horizon", horizon, 0, MAX_HORIZON)
    check_range("certainty", certainty, 0.5, 1)
    if strangers := sorted(set(net.labels) ^ diagnosis.down.keys()):
        raise InputError(
            f"only one of the topology and the diagnosis has the device {strangers[0]!r}",
            hint="Give the topology that was diagnosed.",
        )
    if any(len(course) != len(diagnosis.times) for course in diagnosis.down.values()):
        raise InputError("the diagnosis lacks some steps of a device", hint="Make it again.")
    if not diagnosis.causes:
        raise UnsuitableError("the diagnosis found no root cause, so there is nothing to explain")
    wanted = f"1 to {len(diagnosis.causes):,}, in the order of the diagnosis's list"
    check_value("cause", cause, 1 <= cause <= len(diagnosis.causes), wanted)


def _bounds(net: Network, diagnosis: Diagnosis) -> Times:
    """The start of each step and the end of the last, as the topology stores its times."""
    if not links_change(net) and net.spells is None:
        return np.arange(len(diagnosis.times) + 1)
    times = diagnosis.times + diagnosis.forecast_times[:1]
    if net.clock.is_calendar != diagnosis.clock.is_calendar:
        times = tuple(diagnosis.clock.as_date(time) or time for time in times)
    starts = [net.clock.parse(time) for time in times]
    return np.array([*starts, starts[-1] + (starts[1] - starts[0] if len(starts) > 1 else 1)])


def _hops(layout: StepTopology, p_down: Floats, certainty: float, root: int) -> Floats:
    """From the root, either way, over links by which one device may have felled another."""
    maybe, surely = p_down > 1 - certainty, p_down >= certainty
    falls = maybe[:, 1:] & ~surely[:, :-1]
    used = (layout.live[:, 1:] & maybe[layout.sender, :-1] & falls[layout.receiver]).any(axis=1)
    ends = layout.sender[used], layout.receiver[used]
    graph = sparse.coo_array((np.ones(used.sum()), ends), (len(p_down),) * 2)
    return dijkstra(graph.tocsr(), directed=False, indices=root, unweighted=True)


def _rates(diagnosis: Diagnosis, layout: StepTopology, names: tuple[str, ...]) -> tuple[Rates, ...]:
    if set(layout.classes) != {rate.device_class for rate in diagnosis.rates}:
        raise InputError(
            "the topology's classes of device are not those of the diagnosis",
            hint=phrase("Give the topology that was diagnosed, read with the same {nodes_file}."),
        )
    by_class = [
        Rates(**{rate.name: rate.estimate for rate in diagnosis.rates if rate.device_class == name})
        for name in layout.classes
    ]
    rates = [by_class[kind] for kind in layout.kind]
    return tuple(
        each.with_background(diagnosis.backgrounds[name]) if name in diagnosis.backgrounds else each
        for name, each in zip(names, rates, strict=True)
    )
