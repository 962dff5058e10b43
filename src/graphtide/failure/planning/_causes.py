"""The failures behind a set of lost flows."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from graphtide.core import progress
from graphtide.core.arrays import Bools
from graphtide.core.errors import InputError, UnsuitableError, phrase
from graphtide.core.randomness import Rng, seed_of
from graphtide.failure.layers import paths
from graphtide.failure.layers.maps import MapSegment, map_segments
from graphtide.failure.layers.proposal import LEAST_PROBABILITY, ForcedSets
from graphtide.failure.layers.sampling import Batch, SampleSums, StateSampler, sample_count
from graphtide.failure.layers.system import States, System
from graphtide.failure.layers.topology import Demands
from graphtide.failure.planning._plots import SHOWN, figure, ranking
from graphtide.results import Chart, Description, Provenance, Result, TextTable

_SEARCHES = 64


@dataclass(frozen=True)
class FailureCause:
    event: str
    prior: float
    probability: float
    std_error: float


@dataclass(frozen=True, kw_only=True)
class Causes(Result):
    """What ``likely_causes`` returns."""

    kind = "failure_causes"
    page_title = "The failures that would explain the losses"

    evidence: float
    """The probability of what was seen."""
    causes: tuple[FailureCause, ...]
    map: tuple[MapSegment, ...]

    def _describe(self) -> Description:
        yield f"What was seen has probability {self.evidence:.4g}."
        causes = self.causes[:SHOWN]
        rows = [(figure(c.probability, c.std_error), f"{c.prior:.4g}", c.event) for c in causes]
        yield TextTable(("Probability", "Before", "Failure"), rows, left=3)

    def to_frame(self) -> pl.DataFrame:
        """A row a failure event, the likeliest first."""
        return pl.DataFrame([asdict(cause) for cause in self.causes])

    def plot(self) -> Chart:
        """The likeliest failures, and what is probably down."""
        bars = [(cause.event, cause.probability) for cause in self.causes]
        return ranking("Behind the lost flows", "Probability", bars, self.map, "Chance it is down")


class _Observation(NamedTuple):
    """Which of a system's flows were lost, and which got through."""

    system: System
    gone: Bools
    kept: Bools

    def check(self, states: States) -> tuple[Bools, Bools]:
        """For each state: whether it loses all that is gone, and whether it keeps all the kept."""
        step, found = self.system.flow_batch, []
        for first in range(0, max(len(states.link_up), 1), step):
            some = States(
                states.link_up[first : first + step], states.node_up[first : first + step]
            )
            failed = self.system.lost(some) > 1e-12
            found.append((self._loses_gone(failed), ~np.any(failed[:, self.kept], axis=1)))
        all_lost, all_kept = map(np.concatenate, zip(*found, strict=True))
        return all_lost, all_kept

    def _loses_gone(self, failed: Bools) -> Bools:
        """A full-duplex link can be overloaded one way, so a pair is lost if either flow is."""
        if not self.system.has_capacity or not self.gone.any():
            return np.asarray(np.all(failed[:, self.gone], axis=1))
        one, other = (end[self.gone] for end in self.system.flows[:2])
        pair = np.minimum(one, other) * self.system.topology.node_count + np.maximum(one, other)
        order = np.argsort(pair)
        firsts = np.unique(pair[order], return_index=True)[1]
        either = np.logical_or.reduceat(failed[:, self.gone][:, order], firsts, axis=1)
        return np.asarray(np.all(either, axis=1))

    def sums(self, batch: Batch) -> SampleSums:
        """How often a state fits: at all, with each event, without it, and with each part down."""
        fits = np.logical_and(*self.check(batch.states))[:, None]
        down = ~np.hstack(batch.states[:2])
        return batch.sums(1.0 * (np.hstack([fits, batch.occurred, ~batch.occurred, down]) & fits))


def likely_causes(
    system: System,
    lost: Iterable[tuple[Any, Any]],
    *,
    others_kept: bool = True,
    samples: int | None = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Causes:
    """Give the probability of each failure event, given which flows were lost.

    By Bayes' rule, it is P(event and what was seen) / P(what was seen). With capacities, a flow
    counts as lost if any of it is.

    Args:
        system: What ``layered_system`` returns.
        lost: The pairs of labels whose flows failed.
        others_kept: Whether every other flow got through. If not, they are unknown.
        samples: The most states to list, and the count to draw of the rest. By default 40,000, or
            2,000 with capacities, and fewer on a large backbone.
        rng: A seed or a generator.
        executor: Where the work runs. By default, on threads.

    Examples:
        >>> import graphtide as gt
        >>> path = gt.Network.from_arrays("abcd", [0, 1, 2], [1, 2, 3])
        >>> system = gt.failure.layered_system(path, 0.01)
        >>> found = gt.failure.likely_causes(system, [("a", "b"), ("a", "c"), ("a", "d")], rng=1)
        >>> found.causes[0].event, round(found.causes[0].probability, 6)
        ('a - b', 1.0)
    """
    net, seed, count = system.topology, seed_of(rng), sample_count(system, samples)
    if system.load < 1:
        hint = phrase("Give {demands}, and no {load}.")
        raise UnsuitableError("causes need known traffic", hint=hint)
    gone, events = _observed(system, lost), len(system.events)
    seen = _Observation(system, gone, ~gone & others_kept & (system.flows.volume > 0))
    if system.loses_only_by_cuts:
        seen = _fewer_flows(*seen)
    with progress.task("Looking for failures that fit"):
        forced = _explanations(seen, np.random.default_rng([seed, 1]))
    sampler = StateSampler(seen.system, count, seed, forced)
    sums = sampler.add_up(seen.sums, sampler.blocks(count), executor, "Weighing the failures")
    if not (evidence := float(sums.mean[0])) or not events:
        hint = phrase("Check the failure model, or pass {others_kept:False} if more may be lost.")
        raise UnsuitableError("no failures were found that lose just these flows", hint=hint)
    after, error = np.minimum(sums.mean[1:] / evidence, 1), sums.std_error[1:] / evidence
    p = after[:events]
    # The delta method for a / (a + b), leaving out the slight covariance of a and b.
    spread = np.hypot((1 - p) * error[:events], p * error[events : 2 * events])
    causes = [
        FailureCause(event.name, event.probability, float(p[i]), float(spread[i]))
        for i, event in enumerate(system.events)
        # That a link which was hardly believed in is not there explains nothing.
        if i >= len(system.absence) or event.probability * system.absence[i] <= 0.5
    ]
    return Causes(
        evidence=evidence,
        causes=tuple(sorted(causes, key=lambda c: (-float(f"{c.probability:.9g}"), c.event))),
        map=map_segments(net, np.where(system.likely, after[2 * events :], np.nan)),
        provenance=Provenance(
            {**system.settings, "samples": count, "others_kept": others_kept}, seed
        ),
    )


def _observed(system: System, lost: Iterable[tuple[Any, Any]]) -> Bools:
    labels, flows = system.topology.labels, system.flows
    pairs = [frozenset((labels[a], labels[b])) for a, b in zip(*flows[:2], strict=True)]
    named = {frozenset(map(str, pair)) for pair in lost}
    if unknown := named.difference(pairs):
        ends = " and ".join(map(repr, min(map(sorted, unknown))))
        raise InputError(f"no demand runs between {ends}", hint="Check the lost flows.")
    return np.array([pair in named for pair in pairs])


def _classes(system: System, kept: Bools) -> Any:
    """A label a node, shared by those that kept flows join."""
    one, other = (end.astype(np.int64) for end in system.flows[:2])
    return paths.components(one, other, kept[None].copy(), system.topology.node_count)[0][0]


def _fewer_flows(system: System, gone: Bools, kept: Bools) -> _Observation:
    """The same evidence in few flows: being joined is transitive, so a class needs only a star."""
    head, flows = _classes(system, kept), system.flows
    apart = np.unique(np.column_stack([head[flows.source], head[flows.target]])[gone], axis=0)
    members = np.flatnonzero(head != np.arange(len(head)))
    one, other = np.vstack([apart, np.column_stack([members, head[members]])]).T
    is_gone = np.arange(len(one)) < len(apart)
    fewer = replace(system, demands=Demands(one, other, np.ones(len(one))))
    return _Observation(fewer, is_gone, ~is_gone)


def _explanations(seen: _Observation, random: np.random.Generator) -> ForcedSets:
    """Minimal sets of events that fit: fail all that the kept flows allow, and then mend."""
    system = seen.system
    net, prior, head = system.topology, system.probability, _classes(system, seen.kept)
    across, rows = head[net.source] != head[net.target], np.arange(_SEARCHES)
    suspect = np.array([across[list(event.links)].all() for event in system.events], np.bool_)
    free = np.flatnonzero((prior > 0) & (prior < 1))
    state = np.tile(prior == 1, (_SEARCHES, 1))
    for failing in (True, False):
        noise = random.gumbel(size=(_SEARCHES, len(free)))
        keys = noise + np.log(prior[free]) * random.random((_SEARCHES, 1))
        keys += 1e3 * failing * np.outer(rows % 2, suspect[free])
        for event in free[np.argsort(-keys if failing else keys, axis=1)].T:
            trial = state.copy()
            trial[rows, event] = failing
            all_lost, all_kept = seen.check(system.states(trial))
            accepted = all_kept & (all_lost | failing)
            state[accepted] = trial[accepted]
    fitting = state[np.logical_and(*seen.check(system.states(state)))]
    found = {tuple(np.flatnonzero(each).tolist()) for each in fitting}
    sets = tuple(
        each for each in sorted(found) if each and prior[list(each)].prod() > LEAST_PROBABILITY
    )
    # Half by their probabilities, which the answer follows, and half evenly.
    priors = np.array([prior[list(each)].prod() for each in sets])
    share = 1 + len(sets) * priors / (priors.sum() or 1)
    return ForcedSets(sets, share / share.sum(), with_others=True)
