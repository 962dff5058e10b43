"""What a plan of new links would lose, and where a further link holds most promise."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import chain, repeat

import numpy as np

from graphtide.core.arrays import Bools, Floats
from graphtide.core.executors import parallel_map
from graphtide.failure.layers.cuts import harmful_sets
from graphtide.failure.layers.sampling import Batch, StateSampler
from graphtide.failure.layers.system import Event, States, System
from graphtide.failure.planning._bypasses import bypassed

Pair = tuple[int, int]
Plan = tuple[Pair, ...]
_WORST_STATES, _BYPASSED_STATES = 300, 10


class PlanLosses:
    """The losses of plans. They share their draws, so that a difference is the plans' own."""

    def __init__(self, system: System, samples: int, seed: int, executor: Executor | None) -> None:
        # A new link makes no new cut, so the sets that harm the network as it is serve every plan.
        forced = harmful_sets(system, np.random.default_rng(seed))
        self._system, self._sampler = system, partial(StateSampler, seed=seed, forced=forced)
        self._samples, self._executor = samples, executor
        self._known: dict[Plan, float] = {}

    def losses(self, plans: Iterable[Plan]) -> Mapping[Plan, float]:
        """Those of ``plans``, and of all that were tried before."""
        new = [plan for plan in plans if plan not in self._known]
        work = partial(_plan_loss, self._sampler, self._system, self._samples)
        self._known.update(zip(new, parallel_map(work, new, executor=self._executor), strict=True))
        return self._known

    def promise(self, plan: Plan) -> Floats:
        sampler = self._sampler(extended(self._system, plan), self._samples)
        measure = partial(_costliest, sampler.system, sampler.draws_in(self._samples))
        harms = sampler.add_up(measure, sampler.blocks(self._samples), self._executor)
        return _promise(sampler.system, harms)


def _plan_loss(sampler_of: partial[StateSampler], system: System, count: int, plan: Plan) -> float:
    """Rounded, so that the order of sums settles no tie."""
    sampler = sampler_of(extended(system, plan), count)
    sums = sampler.add_up_here(sampler.added_loss, sampler.blocks(count))
    return float(f"{sampler.expected_loss(sums)[0]:.10g}")


def expected_loss(
    system: System, samples: int, seed: int, executor: Executor | None
) -> tuple[float, float]:
    """The mean share lost, and its standard error."""
    sampler = StateSampler(system, samples, seed)
    sums = sampler.add_up(sampler.added_loss, sampler.blocks(samples), executor)
    return sampler.expected_loss(sums)


def _standing(system: System) -> Bools:
    """The links that a new one is modelled on: those likely to exist or, if none is, all."""
    likely = system.likely[: system.topology.link_count]
    return likely if likely.any() else ~likely


def _median_failure(system: System) -> float:
    """Of a link that exists, by its own events."""
    own = np.zeros(system.topology.link_count)
    for event, absence in zip(system.events, chain(system.absence, repeat(0.0)), strict=False):
        if len(event.links) == 1 and not event.nodes:
            absent = event.probability * absence
            fails = (event.probability - absent) / ((1 - absent) or 1)
            own[event.links[0]] += (1 - own[event.links[0]]) * fails
    return float(np.median(own[_standing(system)])) if len(own) else 0.0


def _with_medians(values: Floats | None, standing: Bools, count: int) -> Floats | None:
    """With rows for new links, which take the median of the values that are known."""
    if values is None:
        return None
    known = values[standing][np.isfinite(values[standing])]
    return np.vstack([values, np.full((count, 2), np.median(known) if len(known) else np.inf)])


def extended(system: System, plan: Plan) -> System:
    net, failure = system.topology, _median_failure(system)
    one, other = np.array(plan, np.int64).reshape(-1, 2).T
    grown = replace(
        net,
        source=np.r_[net.source, one],
        target=np.r_[net.target, other],
        capacity=_with_medians(net.capacity, _standing(system), len(plan)),
        igp_weight=_with_medians(net.igp_weight, _standing(system), len(plan)),
    )
    added = range(net.link_count, grown.link_count)
    events = (Event(grown.link_name(link), failure, (link,)) for link in added)
    return replace(system, topology=grown, events=(*system.events, *events))


def _costliest(system: System, draws: int, batch: Batch) -> list[tuple[float, States]]:
    """The states that add most to the expected loss, and what each adds."""
    harm = batch.weight * system.loss(batch.states) / (draws if batch.block.is_drawn else 1)
    link_up, node_up, _ = batch.states
    rows = np.argsort(-harm, kind="stable")[: min(_WORST_STATES, np.count_nonzero(harm))]
    return [(harm[row], States(link_up[[row]], node_up[[row]])) for row in rows]


def _promise(system: System, harms: list[tuple[float, States]]) -> Floats:
    """For each two nodes, the lost traffic that a link would rejoin in the costliest states."""
    net, flows, size = system.topology, system.flows, system.topology.node_count
    worst: dict[bytes, tuple[float, States]] = {}
    for harm, state in harms:
        key = state.link_up.tobytes() + state.node_up.tobytes()
        worst[key] = (worst.get(key, (0.0,))[0] + harm, state)
    promise = np.zeros((size, size))
    weights = _with_medians(net.igp_weight, _standing(system), 1)
    costliest = sorted(worst.values(), key=lambda each: -each[0])[:_WORST_STATES]
    for place, (share, state) in enumerate(costliest):
        part = net.components(system.usable(state))[0][0]
        lost = system.lost(state)[0] * flows.volume
        lost *= share / (lost.sum() or 1)
        between = np.zeros((size, size))
        np.add.at(between, (part[flows.source], part[flows.target]), lost)
        np.fill_diagonal(between, 0)
        promise += between[np.ix_(part, part)] * np.outer(state.node_up, state.node_up)
        lost *= part[flows.source] == part[flows.target]
        if system.routing == "ecmp" and place < _BYPASSED_STATES and lost.any():
            new_weight = 1.0 if weights is None else weights[-1, 0]
            promise += bypassed(system, system.usable(state)[0], lost, new_weight)
        else:
            # Traffic that is lost to congestion or a fixed route gains from a direct link.
            np.add.at(promise, flows[:2], lost)
    return promise + promise.T
