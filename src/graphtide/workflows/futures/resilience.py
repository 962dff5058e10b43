"""``future_resilience``: from a forecast's futures to the traffic that they would lose."""

import math
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from graphtide.core import progress
from graphtide.core.errors import InputError, UnsuitableError, phrase
from graphtide.core.executors import parallel_map
from graphtide.core.keywords import checks_keywords
from graphtide.core.randomness import Rng, seed_of, streams
from graphtide.failure.layers.assumptions import Assumptions, checked_group, layered_system
from graphtide.failure.layers.estimation import estimate
from graphtide.failure.layers.losses import RELATIVE_ERROR, resilience_of
from graphtide.failure.layers.system import Event, System
from graphtide.growth import Forecast
from graphtide.network import Network, forever
from graphtide.results import Provenance
from graphtide.results.text import counted
from graphtide.workflows.futures._result import FutureResilience, NetworkLoss

COVERAGE = 0.95


@checks_keywords()
def future_resilience(
    forecast: Forecast,
    link_failure: float = 0.0,
    *,
    relative_error: float = RELATIVE_ERROR,
    max_samples: int | None = None,
    rng: Rng = None,
    executor: Executor | None = None,
    **assumptions: Unpack[Assumptions],
) -> FutureResilience:
    """Give the ``resilience`` of each future that a forecast kept, beside that of today's network.

    A link that has ended is no part of a network. Nor, unless there are ``demands``, is a node
    whose links have all ended. The variance between the futures is that of their losses, less the
    mean square of their sampling errors.

    Args:
        forecast: One that was made with ``keep`` of 2 or more.
        link_failure: The probability that a link is down, as one value for all.
        relative_error: Sampling stops once the standard error is this share of the mean.
        max_samples: Or after so many samples. The default depends on the model's size.
        rng: A seed or a generator.
        executor: Where the work runs. By default, on threads.
        **assumptions: The keywords of ``layered_system``. ``node_failure`` and ``capacity`` are one
            value for all. ``demands`` and ``groups`` name parts of ``forecast.today()``. Without
            demands, newcomers bring traffic too: one unit for each pair.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.growth.simulate("random", nodes=12, links_per_node=1, rng=1)
        >>> ahead = gt.growth.forecast(net, "random", horizon=3, keep=5, rng=1)
        >>> found = gt.workflows.future_resilience(ahead, 0.01)
        >>> found.today.links, [each.links for each in found.futures], found.sampling_error
        (11, [14, 14, 14, 14, 14], 0.0)
    """
    futures, seed = forecast.futures(), seed_of(rng)
    if len(futures) < 2:
        hint = phrase("Forecast with {keep:40}.")
        raise UnsuitableError("one future does not show how futures differ", hint=hint)
    values: list[Any] = [
        link_failure,
        *map(assumptions.get, ("node_failure", "capacity", "igp_weight")),
    ]
    if any(map(np.ndim, values)):
        raise InputError(
            "a value for each link or node cannot cover those that the futures add",
            hint=phrase("Give one value for all, and single out parts with {groups}."),
        )
    if assumptions.get("disaster") is not None:
        raise UnsuitableError("a forecast does not say where nodes are, so no disaster can strike")
    if assumptions.get("peak_load") is not None:
        hint = phrase("Give {demands} in the unit of {capacity}.")
        raise UnsuitableError("a peak load would scale each future differently", hint=hint)
    if forecast.directed:
        progress.note("The history is directed. Each pair that is linked is taken as one link.")
    past = forecast.today()
    assumptions["groups"] = [checked_group(each, past) for each in assumptions.get("groups", ())]
    system_of = partial(_live_system, past, link_failure, assumptions)
    system = system_of(past)
    today = resilience_of(
        system, relative_error=relative_error, max_samples=max_samples, rng=seed, executor=executor
    )
    found = parallel_map(
        partial(_loss_of, system_of, relative_error, max_samples),
        zip(futures, map(seed_of, streams(seed, len(futures))), strict=True),
        executor=executor,
        title="Failing each future",
    )
    loss, error = np.array([(each.expected_loss, each.std_error) for each in found]).T
    if short := int((error > relative_error * loss).sum()):
        note = "Sampling stopped short of the wanted error in {}. Raise {max_samples}."
        progress.note(phrase(note, counted(short, "future")))
    scatter, noise = float(loss.var(ddof=1)), float(np.mean(error**2))
    # Weibull's positions make these a prediction interval, whatever the shape of the losses.
    low, high = np.quantile(loss, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], method="weibull")
    settings = dict(today.provenance.settings, link_failure=link_failure, model=forecast.model)
    return FutureResilience(
        expected_loss=float(loss.mean()),
        std_error=math.sqrt(max(scatter, noise) / len(loss)),
        between_futures=math.sqrt(max(scatter - noise, 0)),
        sampling_error=math.sqrt(noise),
        low=float(low),
        high=float(high),
        coverage=min(COVERAGE, (len(loss) - 1) / (len(loss) + 1)),
        share_worse=float(np.mean(loss > today.expected_loss * (1 + 1e-9))),
        today=NetworkLoss(today.nodes, today.links, today.expected_loss, today.std_error),
        futures=tuple(found),
        now=forecast.now,
        until=forecast.until,
        clock=forecast.clock,
        provenance=Provenance(settings, seed),
    )


def _live_system(
    today: Network, link_failure: float, assumptions: Assumptions, history: Network
) -> System:
    """One undirected link for each pair that is linked when the history stops."""
    net = history.as_undirected()
    if net.end is not None:
        net = replace(net, **net.events.select(net.end == forever(net.end.dtype))._asdict())
    source, target = net.links()[:2]
    live = replace(Network.from_arrays(net.labels, source, target), modes=net.modes)
    if assumptions.get("demands") is None and live.event_count:
        live = live.without_isolates()
    groups = [_among(live, group, today) for group in assumptions["groups"]]
    return layered_system(live, link_failure, **assumptions | {"groups": groups})


def _among(live: Network, group: Event, today: Network) -> Event:
    """A group of today's links and nodes, as those of them that are ``live``."""
    node = live.find_nodes(today.labels)
    pairs = {frozenset((node[today.source[k]], node[today.target[k]])) for k in group.links}
    ends = zip(live.source.tolist(), live.target.tolist(), strict=True)
    return group._replace(
        links=tuple(link for link, pair in enumerate(ends) if frozenset(pair) in pairs),
        nodes=tuple(kept for each in group.nodes if (kept := node[each]) is not None),
    )


def _loss_of(
    system_of: Callable[[Network], System],
    relative_error: float,
    max_samples: int | None,
    job: tuple[Network, int],
) -> NetworkLoss:
    history, seed = job
    system = system_of(history)
    # The futures already fill the cores.
    with ThreadPoolExecutor(1) as alone:
        found = estimate(system, relative_error, max_samples, seed, alone)
    net = system.topology
    return NetworkLoss(net.node_count, net.link_count, found.mean, found.std_error)
