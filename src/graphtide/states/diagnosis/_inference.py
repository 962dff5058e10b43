"""From a topology and alarms to what was down, why, and what comes next."""

from concurrent.futures import Executor

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints, Times
from graphtide.core.checks import check_range
from graphtide.core.errors import InputError, UnsuitableError, phrase
from graphtide.core.randomness import Rng, seed_of
from graphtide.network import Moment, Network
from graphtide.numerics.chains import split_r_hat
from graphtide.results import Provenance
from graphtide.results.text import counted
from graphtide.states import triggering
from graphtide.states.alarm_log import nodes_of, numbered_like
from graphtide.states.dbn.evidence import UNSEEN
from graphtide.states.diagnosis._alarms import Alarms, grid
from graphtide.states.diagnosis._backgrounds import may_have_background
from graphtide.states.diagnosis._sampler import Draws, sample
from graphtide.states.diagnosis._template import FALSE_ALARM, RATE_NAMES, Template, rate_table
from graphtide.states.diagnosis.result import Diagnosis, Rate, RootCause
from graphtide.states.diagnosis.topology import StepTopology, links_change, topology_of
from graphtide.states.triggering import storms
from graphtide.states.triggering.result import Triggers

MAX_AHEAD = 1000
MAX_SWEEPS = 100_000
_LEAST_CAUSE = 0.05
_FEW_ALARMS = 0.01
"""Chains may differ by this share of the alarms on how many were false."""
_ALWAYS, _SURE_CAUSE = 0.5, 0.9
"""A device with such a background is as good as unseen, and so a suspect whenever a neighbour
fails. It is named only when the case is sure."""


def diagnose(
    net: Network,
    alarms: Alarms,
    *,
    classes: str | None = None,
    template: Template | None = None,
    fold: bool = False,
    triggers: Triggers | None = None,
    ahead: int = 10,
    sweeps: int = 150,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Diagnosis:
    """Each device's probability of being down at each step, the root causes, and a forecast.

    A device that is up, with k neighbours down, stays up with the probability
    (1 - failure)·(1 - spread)^k. Gibbs sampling draws the histories and the ``Rates``. Faults cross
    one link a step, so with steps that are too long the victims of a fault pass for root causes.
    A device that alarms often gets a background rate of its own, unless the rates are given.

    Args:
        net: The topology, which may change over time.
        alarms: What the devices reported, as from ``read_alarms``.
        classes: The node attribute that names each device's class. By default there is one class.
        template: Known rates, for all devices or by class. By default they are learned.
        fold: Whether to fold each storm of alarms into its root alarm, by triggers learned from
            these alarms. They must be a log with types.
        triggers: Fold by these instead, as from ``triggers``.
        ahead: How many steps to forecast.
        sweeps: The draws that each of four Markov chains keeps.
        rng: A seed or a generator, to repeat the run.
        executor: Where the work runs. By default, on local threads.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.Network.from_arrays("abc", [0, 1], [1, 2])
        >>> alarms = gt.states.Alarms(("a", "b", "c"), [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]])
        >>> rates = gt.states.Rates(spread=0.8, detection=0.99, false_alarm=0.001)
        >>> cause = gt.states.diagnose(net, alarms, template=rates, sweeps=50, rng=1).causes[0]
        >>> cause.device, cause.time
        ('a', 1)

    References:
        Dong, Pentland and Heller (2012), "Graph-coupled HMMs for modeling the spread of infection",
        UAI.
    """
    check_range("ahead", ahead, 0, MAX_AHEAD)
    check_range("sweeps", sweeps, 10, MAX_SWEEPS)
    net, steps, seed = numbered_like(net, alarms.devices), len(alarms.seen), seed_of(rng)
    bounds = grid(alarms.start, alarms.every, steps + ahead + 1)
    topology = topology_of(net, _on_clock_of(net, alarms, bounds), classes)
    seen, eligible, notes = _matched(net, alarms, topology)
    fixed = None if template is None else rate_table(template, topology.classes)
    folding = _folded(net, alarms, triggers) if fold or triggers is not None else None
    chains = sample(topology, seen, eligible, fixed, sweeps, seed, executor)
    traces = np.array([chain.rates for chain in chains])
    mean = Draws._make(sum(parts) / len(chains) for parts in zip(*chains, strict=True))
    r_hat = _r_hat(traces, seen) if fixed is None else None
    if r_hat is not None and r_hat > 1.2:
        notes.append(
            f"The chains disagree on the rates (R-hat {r_hat:.2f}), so the figures are rough. "
            "Raise --sweeps, or use fewer classes."
        )
    times, names = tuple(map(alarms.clock.show, bounds[:-1])), tuple(net.labels)
    low, high = np.quantile(traces, (0.025, 0.975), axis=(0, 1))
    backgrounds = {
        names[at]: float(mean.background[at])
        for at in np.argsort(-mean.background, kind="stable")
        if mean.has_background[at] > 0.5
    }
    return Diagnosis(
        times=times[:steps],
        down=dict(zip(names, map(tuple, mean.down.round(4).tolist()), strict=True)),
        forecast_times=times[steps:],
        forecast=dict(zip(names, map(tuple, mean.forecast.round(4).tolist()), strict=True)),
        causes=tuple(
            cause
            for cause in _causes(mean.spontaneous, mean.explained, names, times)
            if backgrounds.get(cause.device, 0) < _ALWAYS or cause.probability > _SURE_CAUSE
        ),
        rates=tuple(
            Rate(
                topology.classes[at[0]], RATE_NAMES[at[1]], *map(float, (value, low[at], high[at]))
            )
            for at, value in np.ndenumerate(mean.rates.mean(axis=0))
        ),
        backgrounds=backgrounds,
        alarms=_steps_by_device(names, seen == 1),
        unseen={name: at for name, at in _steps_by_device(names, seen == UNSEEN).items() if at},
        folding=folding,
        r_hat=r_hat,
        notes=tuple(notes),
        clock=alarms.clock,
        provenance=Provenance(
            {"classes": classes, "learned": fixed is None, "ahead": ahead, "sweeps": sweeps}, seed
        ),
    )


def _r_hat(traces: Floats, seen: Ints) -> float:
    """A rate of false alarms near zero mixes slowly, and changes nothing that the chains say."""
    slack = np.zeros(traces.shape[-1])
    slack[FALSE_ALARM] = _FEW_ALARMS * np.mean(seen[seen != UNSEEN])
    return split_r_hat(traces, slack)


def _folded(net: Network, alarms: Alarms, triggers: Triggers | None) -> storms.Folding:
    if alarms.log is None or not alarms.log.types:
        raise UnsuitableError(
            "the alarms have no types, so no trigger can fold them",
            hint=phrase("Give a log with a row for each alarm, and name its {alarm_type} column."),
        )
    return storms.fold(alarms.log, triggers or triggering.triggers(alarms.log, net), net)


def _steps_by_device(names: tuple[str, ...], marks: Bools) -> dict[str, tuple[int, ...]]:
    return dict(zip(names, (tuple(np.flatnonzero(row).tolist()) for row in marks), strict=True))


def _on_clock_of(net: Network, alarms: Alarms, bounds: Times) -> Times:
    ours, theirs = net.clock, alarms.clock
    is_alike = (ours.is_calendar, ours.nanoseconds) == (theirs.is_calendar, theirs.nanoseconds)
    if is_alike or not (links_change(net) or net.spells is not None):
        return bounds
    if not all(clock.is_calendar or clock.unix_per_second for clock in (ours, theirs)):
        raise InputError(
            "the topology changes, and only one of it and the alarms is timed by dates",
            hint="Give both the same kind of time.",
        )
    return np.array([ours.parse(str(theirs.as_date(theirs.show(each)))) for each in bounds])


def _matched(net: Network, alarms: Alarms, topology: StepTopology) -> tuple[Ints, Bools, list[str]]:
    """The alarms in the topology's order, who may have a background, and what was set aside."""
    nodes, steps = nodes_of(net, alarms.devices), len(alarms.seen)
    index = {name: at for name, at in zip(alarms.devices, nodes, strict=True) if at is not None}
    known = np.array([name in index for name in alarms.devices])
    eligible = np.zeros(net.node_count, np.bool_)
    eligible[list(index.values())] = may_have_background(alarms)[known]
    seen = np.full((net.node_count, steps), 0 if alarms.is_log else UNSEEN, np.int8)
    seen[list(index.values())] = alarms.seen.T[known]
    notes, absent = [], ~topology.present[:, :steps]
    if strangers := [name for name in alarms.devices if name not in index]:
        notes.append(
            f"Set aside {counted(len(strangers), 'device')} that the topology lacks, "
            f"such as {strangers[0]!r}."
        )
    if stray := int((seen[absent] == 1).sum()):
        notes.append(f"Set aside {counted(stray, 'alarm')} from devices outside their spells.")
    if not topology.live[:, :steps].any():
        notes.append("No link exists at the times of the alarms, so no fault can spread.")
    seen[absent] = UNSEEN
    if (seen == UNSEEN).all():
        raise UnsuitableError("no device was seen while it existed", hint="Check the times.")
    return seen, eligible, notes


def _causes(
    spontaneous: Floats, explained: Floats, names: tuple[str, ...], times: tuple[Moment, ...]
) -> tuple[RootCause, ...]:
    """A failure's time is uncertain, so each peak gathers the probability around it."""
    causes = []
    for name, probabilities, effects in zip(names, spontaneous, explained, strict=True):
        left = np.append(probabilities, 0.0)  # The zero stops a stretch at either end.
        peaks = np.flatnonzero(probabilities >= _LEAST_CAUSE / 4)
        for peak in peaks[np.argsort(-probabilities[peaks], kind="stable")]:
            first = last = peak
            if not (total := left[peak]):
                continue
            while (more := max(left[first - 1], left[last + 1])) > left[peak] / 50:
                if total + more / 2 > 1:
                    break
                first, last = (first - 1, last) if more == left[first - 1] else (first, last + 1)
                total += more
            left[first : last + 1] = 0
            if total >= _LEAST_CAUSE:
                probability, explains = min(total, 1), effects[first : last + 1].sum() / total
                when = (times[peak], times[first], times[last])
                causes.append(RootCause(name, *when, float(probability), float(explains)))
    return tuple(sorted(causes, key=lambda cause: -cause.probability * (1 + cause.explains)))
