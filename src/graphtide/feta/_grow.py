"""The ``Grow`` action."""

import math

import numpy as np
import polars as pl

from graphtide.core.arrays import Ints
from graphtide.core.errors import InputError
from graphtide.feta import _operations
from graphtide.feta._components import counts_both_ways, law_of
from graphtide.feta._job import Grow, Interval, Job
from graphtide.feta._operations import Stars
from graphtide.feta._star_by_star import StarGrower, check_work
from graphtide.growth.data import History
from graphtide.growth.simulation import OPEN, Laws, LinkPlan, fill

_NEW_NAME = "NODE--NUMBER--"


def grow(seed: History, job: Job, action: Grow, rng: np.random.Generator) -> pl.DataFrame:
    """The seed's links up to the start, then the grown ones: source, target and time."""
    log, batches = seed.log, seed.batches_until(action.start)
    if not batches:
        raise InputError(
            f"the seed's first link is at {seed.time_of(0)}, after Action.Grow.Start",
            hint="Raise Start.",
        )
    nodes, links = int(log.batch_nodes[batches]), int(log.batch_start[batches])
    assert job.operation_model is not None
    stars = _operations.planned(
        job.operation_model, action, job.object_model[-1].end, nodes, links, rng
    )
    governing = _intervals_at(stars.time, job.object_model)
    start = LinkPlan(
        log.tail[:links], log.head[:links], log.batch_start[:batches], log.batch_nodes[:batches]
    )
    room = nodes + int(stars.newcomers.sum())
    laws = [law_of(interval, log.directed) for interval in job.object_model]
    has_terms = all(laws) and (
        log.is_new_pair[:links].all() or not counts_both_ways(job.object_model)
    )
    if len(governing) and has_terms and not stars.internal.any():
        plan, made = _plan(start, nodes, stars), stars.old_leaves + stars.new_leaves
        firsts = batches + np.searchsorted(governing, np.arange(len(laws)))
        schedule: list[tuple[int, Laws]] = [
            (int(firsts[index]) if index else 0, {"new": law})
            for index, law in enumerate(laws)
            if law is not None
        ]
        tail, head = fill(plan, schedule, log.directed, rng)
    else:
        most_links = action.max_links or math.inf
        check_work(stars, room, most_links)
        graph = StarGrower(start.tail, start.head, room, log.directed)
        mixtures = [job.object_model[index].components for index in governing]
        made = graph.grow(stars, mixtures, most_links, rng)
        tail, head = np.array(graph.links).T
    names = _names(seed.network.labels.gather(seed.original[:nodes]), room)
    seed_times = np.repeat(seed.times[:batches], np.diff(log.batch_start[: batches + 1]))
    time = np.append(seed_times.astype(np.int64), np.repeat(stars.time, made))
    return pl.DataFrame({"source": names.gather(tail), "target": names.gather(head), "time": time})


def _intervals_at(times: Ints, intervals: list[Interval]) -> Ints:
    """The interval of each time. A time that two intervals share is the earlier one's."""
    index = np.searchsorted([interval.end for interval in intervals], times)
    uncovered = times[times < np.array([interval.start for interval in intervals])[index]]
    if len(uncovered):
        raise InputError(
            f"no interval of ObjectModel covers the time {uncovered[0]}",
            hint="Start the first at Action.Grow.Start, and each other where the last ends.",
        )
    return index


def _plan(start: LinkPlan, nodes: int, stars: Stars) -> LinkPlan:
    """The seed, then a batch for each star around a newcomer."""
    sizes = stars.old_leaves + stars.new_leaves
    reached, ends = (np.append(0, np.cumsum(each)) for each in (stars.newcomers, sizes))
    centre = np.repeat(nodes + reached[:-1], sizes)
    new_leaf = np.arange(ends[-1]) - np.repeat(ends[:-1] + stars.old_leaves, sizes)
    leaf = np.where(new_leaf < 0, OPEN, centre + 1 + new_leaf)
    added = centre, leaf, len(start.tail) + ends, nodes + reached
    return LinkPlan(
        *(np.append(*pair).astype(np.int32) for pair in zip(start, added, strict=False))
    )


def _names(seed: pl.Series, nodes: int) -> pl.Series:
    """The seed's names, then FETA3's for grown nodes, past any that an earlier run gave."""
    taken = seed.str.extract(f"^{_NEW_NAME}([0-9]{{1,18}})$").cast(pl.Int64).drop_nulls()
    first = max(len(seed), int(taken.to_numpy().max(initial=0)) + 1)
    numbers = pl.int_range(first, first + nodes - len(seed), eager=True)
    return pl.concat([seed, _NEW_NAME + numbers.cast(pl.String)])
