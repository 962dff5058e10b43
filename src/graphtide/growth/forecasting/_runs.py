"""Simulated futures of a history, and what they say about links, hubs and statistics."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.core.executors import parallel_map
from graphtide.growth._kernels.simulate.draws import LinkPlan
from graphtide.growth.data.history import History
from graphtide.growth.diagnostics.records import Band
from graphtide.growth.diagnostics.twins import band_of, measured, twin_count
from graphtide.growth.drawing import simulator
from graphtide.growth.drawing.past import Past
from graphtide.growth.forecasting._kept_futures import AddedLinks
from graphtide.growth.forecasting._latest_law import LatestLaw
from graphtide.growth.forecasting._outer_bootstrap import OuterBootstrap
from graphtide.growth.forecasting._probabilities import Pairs, largest
from graphtide.growth.forecasting._records import Hub
from graphtide.growth.model.attributes import Attributes
from graphtide.growth.model.weight_tables import Population, WeightsOutOfRange
from graphtide.measures.descriptions import COUNTS
from graphtide.network import first_appearances
from graphtide.network.pairs import pair_keys
from graphtide.numerics.adjacency import degrees
from graphtide.numerics.tails import Z95

NEVER_FALL = COUNTS - {"links"}
_NO_PAIRS = Pairs(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


class Run(NamedTuple):
    """What is kept of one future."""

    gainers: Ints
    gains: Ints
    above: list[Ints]  # [side][degree]: the count of the side's nodes that end with more
    has_link: Bools
    statistics: dict[str, Floats]
    is_exact: bool
    growth: AddedLinks | None


@dataclass(frozen=True)
class Futures:
    """Everything that a worker needs to grow one future."""

    pace: OuterBootstrap
    law: LatestLaw
    population: Population
    degree: Ints
    stops: Ints
    """The counts of links at which statistics are taken. The last is the horizon."""
    keep: int = 0
    """How many of the first futures keep their links."""
    watched: Pairs = _NO_PAIRS

    @cached_property
    def past(self) -> Past:
        assert self.population.log is not None
        return Past(self.population.log)

    def grow(
        self, random: Sequence[np.random.Generator], executor: Executor | None, title: str
    ) -> list[Run]:
        return parallel_map(self._run, list(enumerate(random)), executor=executor, title=title)

    def _run(self, job: tuple[int, np.random.Generator]) -> Run:
        index, rng = job
        tail, head, plan = self._grown(rng)
        nodes = int(plan.batch_nodes[-1])
        values: dict[str, Floats] = {}
        exact: tuple[bool, ...] = ()
        if index < twin_count(None, int(self.stops[-1])):
            values, exact = measured(tail, head, nodes, plan.side, self.stops)
        later, directed = slice(len(self.pace.past.tail), None), self.pace.directed
        has_link = holds(tail[later], head[later], self.watched.tail, self.watched.head, directed)
        if directed:
            degree = simple_degree(tail, head, nodes, directed)
        else:
            degree = degrees(tail[later], head[later], nodes)
            degree[: len(self.degree)] += self.degree
        gains = degree[: len(self.degree)] - self.degree
        gainers = np.flatnonzero(gains).astype(np.int32)
        above = [_count_above(degree[own]) for own in on_each_side(plan.side, nodes)]
        gains, growth = gains[gainers].astype(np.int32), None
        if index < self.keep:
            sizes = np.diff(plan.batch_start[len(self.pace.past.batch_start) - 1 :])
            growth = AddedLinks(tail[later].copy(), head[later].copy(), sizes)
        return Run(gainers, gains, above, has_link, values, all(exact), growth)

    def _grown(self, rng: np.random.Generator) -> tuple[Ints, Ints, LinkPlan]:
        past, frame = self.pace.past, self.population.attributes.frame
        plan, copied = self.pace.continued(int(self.stops[-1]) - len(past.tail), rng)
        if frame is not None:
            frame = frame[np.concatenate([np.arange(len(self.degree)), copied])]

        def fill(laws: simulator.Laws) -> tuple[Ints, Ints, LinkPlan]:
            schedule, attributes = [(self.past.batches, laws)], Attributes(frame, side=plan.side)
            ends = simulator.fill(
                plan, schedule, self.pace.directed, rng, attributes=attributes, past=self.past
            )
            return *ends, plan

        try:
            return fill(self.law.drawn(self.population, rng))
        except WeightsOutOfRange:
            return fill(self.law.laws)


def on_each_side(side: Ints, nodes: int) -> list[Ints]:
    """The first so many ``nodes``, by side. With one mode, ``side`` is empty and all are on one."""
    return (
        [np.flatnonzero(side[:nodes] == at) for at in (0, 1)] if len(side) else [np.arange(nodes)]
    )


def _count_above(degree: Ints) -> Ints:
    return len(degree) - np.cumsum(np.bincount(degree))


def simple_degree(tail: Ints, head: Ints, nodes: int, directed: bool) -> Ints:
    """Each node's count of neighbours."""
    if directed:
        simple = first_appearances(tail, head, False)
        tail, head = tail[simple], head[simple]
    return degrees(tail, head, nodes)


def gains_since(history: History, batch: int) -> tuple[Ints, Ints]:
    """For the nodes that came before ``batch``: their degrees then, and what they really gained."""
    log, (old, cut) = history.log, history.size_before(batch)
    degree = simple_degree(log.tail[:cut], log.head[:cut], old, log.directed).astype(np.int64)
    final = simple_degree(log.tail, log.head, len(history.degree), log.directed)
    return degree, final[:old] - degree


def with_real_gains(hubs: Sequence[Hub], history: History, gains: Ints) -> tuple[Hub, ...]:
    real = gains[arrivals_of(history, [hub.node for hub in hubs])].tolist()
    return tuple(replace(hub, observed=gain) for hub, gain in zip(hubs, real, strict=True))


def arrivals_of(history: History, labels: Sequence[str]) -> Ints:
    """Each node's number in the history, or -1 if it has no link."""
    arrival = np.full(history.network.node_count, -1, np.int64)
    arrival[history.original] = np.arange(len(history.original))
    return arrival[[history.network.index_of(label) for label in labels]]


def holds(tail: Ints, head: Ints, sources: Ints, targets: Ints, directed: bool) -> Bools:
    """Whether each pair of ``sources`` and ``targets`` is one of the links."""
    present, asked = np.sort(pair_keys(tail, head, directed)), pair_keys(sources, targets, directed)
    return np.searchsorted(present, asked, "right") > np.searchsorted(present, asked)


def share_of(hits: int, runs: int) -> tuple[float, float, float]:
    """A share, and Wilson's 95% interval for it."""
    centre = (hits + Z95**2 / 2) / (runs + Z95**2)
    reach = Z95 * math.sqrt(hits * (runs - hits) / runs + Z95**2 / 4) / (runs + Z95**2)
    share = hits / runs
    return share, min(max(centre - reach, 0.0), share), max(min(centre + reach, 1.0), share)


def rising_hubs(history: History, degree: Ints, runs: Sequence[Run], count: int) -> list[Hub]:
    """The nodes that gain most on average or, with two modes, so many of each side in turn."""
    total = np.zeros(len(degree))
    for run in runs:
        total[run.gainers] += run.gains
    hubs: list[Hub] = []
    for side, own in enumerate(on_each_side(history.log.side, len(degree))):
        nodes = own[largest(total[own], count)]
        hubs += _hubs(
            history, degree, runs, nodes[total[nodes] > 0], side, _count_above(degree[own])
        )
    return hubs


def _hubs(
    history: History, degree: Ints, runs: Sequence[Run], nodes: Ints, side: int, above: Ints
) -> list[Hub]:
    gains, ranks = np.empty((2, len(runs), len(nodes)), np.int64)
    for row, run in enumerate(runs):
        gained = np.zeros(len(degree), np.int32)
        gained[run.gainers] = run.gains
        gains[row] = gained[nodes]
        ranks[row] = 1 + run.above[side][degree[nodes] + gains[row]]
    # Weibull's positions make these a prediction interval for one more future.
    low, high = np.quantile(gains, [0.025, 0.975], axis=0, method="weibull")
    means = gains.mean(axis=0)
    return [
        Hub(
            history.label_of(node),
            int(degree[node]),
            float(means[at]),
            math.floor(min(low[at], round(means[at], 1))),
            math.ceil(max(high[at], round(means[at], 1))),
            1 + int(above[degree[node]]),
            round(float(np.median(ranks[:, at]))),
            side=history.sides and history.sides[side],
        )
        for at, node in enumerate(nodes.tolist())
    ]


def course_of(name: str, real: Floats, past: int, runs: Sequence[Run]) -> Band:
    """The first ``past`` points of ``real`` are the history. The band opens at the last of them."""
    grown = [run.statistics[name] for run in runs if run.statistics]
    band, now = band_of(name, real, grown), float(real[past - 1])
    if name in NEVER_FALL:
        band = replace(band, low=tuple(max(low, now) for low in band.low))
    before = (*[math.nan] * (past - 1), now)
    return Band(name, band.observed, before + band.low, before + band.middle, before + band.high)
