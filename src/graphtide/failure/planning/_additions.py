"""The links that are best to add for a budget."""

import math
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from itertools import combinations, islice
from typing import Any

import numpy as np
import polars as pl

from graphtide.core import progress
from graphtide.core.checks import check_above
from graphtide.core.errors import InputError, UnsuitableError, phrase
from graphtide.core.randomness import Rng, seed_of
from graphtide.failure.layers.maps import MapSegment, map_segments
from graphtide.failure.layers.sampling import sample_count
from graphtide.failure.layers.system import System
from graphtide.failure.planning._plans import Pair, Plan, PlanLosses, expected_loss, extended
from graphtide.failure.planning._plots import figure, ranking
from graphtide.results import Chart, Description, Provenance, Result

MAX_NODES = 1_000
_SHORTLIST, _EVERY_PLAN = 12, 200
_LONGEST_SHORTLIST = 60
"""Under ECMP, where a new link can also draw too much traffic, and only routing it tells."""


@dataclass(frozen=True)
class NewLink:
    source: str
    target: str
    cost: float
    expected_loss: float
    """With this link and those before it."""
    std_error: float


@dataclass(frozen=True, kw_only=True)
class Additions(Result):
    """What ``links_to_add`` returns."""

    kind = "additions"
    page_title = "The links that are best to add"

    expected_loss: float
    std_error: float
    links: tuple[NewLink, ...]
    tried_every_plan: bool
    map: tuple[MapSegment, ...]

    def _describe(self) -> Description:
        yield f"Expected loss: {figure(self.expected_loss, self.std_error)}"
        for link in self.links:
            loss = figure(link.expected_loss, link.std_error)
            yield f"Add {link.source} - {link.target} (cost {link.cost:g}): {loss}"
        if not self.links:
            yield "No link that was tried lowers it."
        if not self.tried_every_plan:
            yield "Links were chosen one at a time, so a better plan may exist."

    def to_frame(self) -> pl.DataFrame:
        """A row a new link."""
        return pl.DataFrame([asdict(k) for k in self.links], schema=list(NewLink.__annotations__))

    def plot(self) -> Chart:
        """The loss as links are added, and where they go."""
        bars = [(f"with {k.source} - {k.target}", k.expected_loss) for k in self.links]
        bars.insert(0, ("as it is", self.expected_loss))
        return ranking("Links to add", "Expected loss", bars, self.map, ("existing", "new"))


def links_to_add(
    system: System,
    budget: float,
    *,
    candidates: Mapping[tuple[Any, Any], float] | None = None,
    samples: int | None = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Additions:
    """Choose the new links that lower the expected loss most, within a budget.

    Up to 200 plans are all tried, and past that the choice is greedy. A new link has the median
    failure probability, capacity and IGP weight of the others, and belongs to no group.

    Args:
        system: What ``layered_system`` returns.
        budget: The most that the new links may cost together.
        candidates: The cost of each pair of labels that may be linked. By default, each unlinked
            pair costs 1. With two modes, a pair has one node of each side.
        samples: The most states to list, and the count to draw of the rest. By default 40,000, or
            2,000 with capacities, and fewer on a large backbone.
        rng: A seed or a generator.
        executor: Where the work runs. By default, on threads.

    Examples:
        >>> import graphtide as gt
        >>> path = gt.Network.from_arrays("abcd", [0, 1, 2], [1, 2, 3])
        >>> system = gt.failure.layered_system(path, 0.01)
        >>> (link,) = gt.failure.links_to_add(system, 1, rng=1).links
        >>> link.source, link.target
        ('a', 'd')
    """
    net, seed, count = system.topology, seed_of(rng), sample_count(system, samples)
    check_above("budget", budget, 0)
    if net.node_count > MAX_NODES:
        raise UnsuitableError(f"links are planned for at most {MAX_NODES:,} nodes")
    budget *= 1 + 1e-12
    costs = {pair: cost for pair, cost in _costs(system, candidates).items() if cost <= budget}
    if not costs:
        hint = phrase("Raise {budget}, or give {candidates}.")
        raise UnsuitableError("no new link fits the budget", hint=hint)

    # Plans share their draws, so a tenth as many tell them apart.
    search = count if samples or 2 ** (len(system.events) + 1) <= count else count // 10
    trials = PlanLosses(system, search, seed, executor)
    with progress.task("Trying new links"):
        plans = list(islice(_plans(list(costs.items()), budget), _EVERY_PLAN + 1))
        if tried_all := len(plans) <= _EVERY_PLAN:
            loss = trials.losses(plans)
            best = min(plans, key=lambda plan: (loss[plan], sum(costs[pair] for pair in plan)))
        else:
            tried = min(max(_SHORTLIST, (system.affordable or 0) // count), _LONGEST_SHORTLIST)
            best = _greedy(trials, costs, budget, tried)
        # Fresh draws, because those that chose the plan flatter it.
        after = [
            expected_loss(extended(system, best[:size]), count, seed + 1, executor)
            for size in range(len(best) + 1)
        ]
    is_new = np.insert(np.where(system.likely, 0, np.nan), net.link_count, np.ones(len(best)))
    return Additions(
        expected_loss=after[0][0],
        std_error=after[0][1],
        links=tuple(
            NewLink(net.labels[one], net.labels[other], costs[one, other], *figures)
            for (one, other), figures in zip(best, after[1:], strict=True)
        ),
        tried_every_plan=tried_all,
        map=map_segments(extended(system, best).topology, is_new),
        provenance=Provenance({**system.settings, "samples": count}, seed),
    )


def _costs(system: System, candidates: Mapping[tuple[Any, Any], float] | None) -> dict[Pair, float]:
    net = system.topology

    def may_link(one: int, other: int) -> bool:
        return net.modes is None or bool(net.modes.side[one] != net.modes.side[other])

    if candidates is None:
        ends = np.column_stack([net.source, net.target])[system.likely[: net.link_count]]
        linked = set(map(frozenset, ends.tolist()))
        pairs = combinations(np.argsort(net.rank).tolist(), 2)
        return {pair: 1.0 for pair in pairs if frozenset(pair) not in linked and may_link(*pair)}
    index = {label: node for node, label in enumerate(net.labels)}
    costs: dict[Pair, float] = {}
    for (one, other), cost in sorted((sorted(map(str, k)), v) for k, v in candidates.items()):
        if one == other or not {one, other} <= index.keys() or not 0 < cost < math.inf:
            hint = "Give two nodes of the network and a positive cost."
            raise InputError(f"{one!r} to {other!r} is no candidate", hint=hint)
        if not may_link(index[one], index[other]):
            raise InputError(
                f"{one!r} and {other!r} are on the same side, so they cannot be linked",
                hint=phrase("Leave that candidate out, or read the network with {two_mode:False}."),
            )
        costs.setdefault((index[one], index[other]), float(cost))
    return costs


def _plans(costs: list[tuple[Pair, float]], budget: float) -> Iterator[Plan]:
    yield ()
    for place, (pair, cost) in enumerate(costs):
        if cost <= budget:
            yield from ((pair, *rest) for rest in _plans(costs[place + 1 :], budget - cost))


def _greedy(trials: PlanLosses, costs: dict[Pair, float], budget: float, tried: int) -> Plan:
    plan: Plan = ()
    single: Plan = ()
    while fitting := [pair for pair in costs if costs[pair] <= budget and pair not in plan]:
        promise = trials.promise(plan)
        short = sorted(fitting, key=lambda pair: -promise[pair] / costs[pair])[:tried]
        if not plan:
            # One dear link can beat any number of bargains.
            single = (max(fitting, key=lambda pair: promise[pair]),)
        loss = trials.losses([plan, *((*plan, pair) for pair in short)])
        best = min(short, key=lambda pair: (loss[(*plan, pair)] - loss[plan]) / costs[pair])
        if loss[(*plan, best)] >= loss[plan]:
            break
        plan, budget = (*plan, best), budget - costs[best]
    return min(plan, single, key=trials.losses([plan, single]).__getitem__)
