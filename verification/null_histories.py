"""Histories in which nothing happens to the structure, and which no model here generates.

Each is a function from a seed to a network. The seed also draws the size, the density, whether
links have a direction, and how the times are written.
"""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

import graphtide
from graphtide import Network
from graphtide.core.arrays import Floats, Ints

History = Callable[[int], Network]
Rng = np.random.Generator

SHARED = Path(__file__).parents[2] / "shared/data"
REAL_FILES = {
    "co-authors": ("growth/coauthor.pafit.txt", False),
    "AS links": ("growth/route_net.txt", False),
    "Facebook": ("growth/facebook.dat", False),
    "primary school": ("contacts/Primary_School.csv", False),
    "Senate": ("contacts/LegisEdgelist.txt", False),
    "PubMed": ("pubmed", True),
    "CollegeMsg": ("collegemsg", True),
}
"""A file of ``SHARED`` or a bundled example, and whether it is directed."""


def uniform_growth(seed: int) -> Network:
    """Nodes come at a steady pace, and each links to a few earlier ones, chosen blindly."""
    rng = np.random.default_rng([seed, 1])
    return _network(rng, *_grown(rng, 0.0))


def preferential_growth(seed: int) -> Network:
    """As ``uniform_growth``, but the earlier nodes are chosen in proportion to their degree."""
    rng = np.random.default_rng([seed, 2])
    return _network(rng, *_grown(rng, 1.0))


def start_up(seed: int) -> Network:
    """Activity rises from nothing, in a line or a parabola, and then stays."""
    rng = np.random.default_rng([seed, 3])
    length, power = rng.uniform(0.15, 0.7), rng.choice([1, 2])
    return _paced(rng, lambda time: np.minimum(time / length, 1) ** power)


def thin_last_period(seed: int) -> Network:
    """The last of 20 to 60 periods has 5% to 50% of the usual events."""
    rng = np.random.default_rng([seed, 4])
    periods, share = int(rng.integers(20, 61)), rng.uniform(0.05, 0.5)
    return _paced(rng, lambda time: np.where(time < 1 - 1 / periods, 1, share), periods)


def first_dump(seed: int) -> Network:
    """3% to 40% of the rows have the first time."""
    rng = np.random.default_rng([seed, 5])
    source, target = _noise(rng)
    time = rng.random(len(source)) * (rng.random(len(source)) > _between(rng, 0.03, 0.4))
    return _network(rng, source, target, time)


def volume_step(seed: int) -> Network:
    """Events become 1.5 to 20 times as frequent, or as rare."""
    rng = np.random.default_rng([seed, 6])
    at, factor = rng.uniform(0.3, 0.7), _between(rng, 1.5, 20) ** rng.choice([-1, 1])
    return _paced(rng, lambda time: np.where(time < at, 1, factor))


def scaled_weights(seed: int) -> Network:
    """The same events throughout, whose weights become 1.5 to 1,000 times as large, or as small."""
    rng = np.random.default_rng([seed, 7])
    source, target = _noise(rng)
    time, factor = rng.random(len(source)), _between(rng, 1.5, 1000) ** rng.choice([-1, 1])
    weight = rng.lognormal(0, rng.uniform(0.1, 1.5), len(time))
    weight[time >= rng.uniform(0.3, 0.7)] *= factor
    return _network(rng, source, target, time, weight=weight)


def random_order(seed: int) -> Network:
    """The links of a random graph, each once, in a random order and at a steady pace."""
    rng = np.random.default_rng([seed, 8])
    nodes = round(_between(rng, 200, 2000))
    ends = np.sort(rng.integers(nodes, size=(round(nodes * _between(rng, 3, 12)), 2)), axis=1)
    ends = rng.permuted(rng.permutation(np.unique(ends[ends[:, 0] != ends[:, 1]], axis=0)), axis=1)
    return _network(rng, ends[:, 0], ends[:, 1], np.arange(len(ends)) / len(ends))


def unequal_activity(seed: int) -> Network:
    """Each node has a fixed, log-normal activity, and both ends are drawn by it."""
    rng = np.random.default_rng([seed, 9])
    nodes = round(_between(rng, 200, 2000))
    activity = rng.lognormal(0, rng.uniform(0.8, 1.5), nodes)
    ends = rng.choice(nodes, (2, round(_between(rng, 3000, 15_000))), p=activity / activity.sum())
    source, target = ends[:, ends[0] != ends[1]]
    return _network(rng, source, target, rng.random(len(source)))


def bursts(seed: int) -> Network:
    """In 2 to 8 short spells, everyone is 3 to 20 times as busy."""
    rng = np.random.default_rng([seed, 10])
    count = rng.integers(2, 9)
    starts, lengths = rng.random(count), rng.uniform(0.003, 0.04, count)
    heights = np.exp(rng.uniform(np.log(3), np.log(20), count))

    def pace(time: Floats) -> Floats:
        inside = (time[:, None] >= starts) & (time[:, None] < starts + lengths)
        return np.where(inside, heights, 1).max(axis=1)

    return _paced(rng, pace)


def collection_gap(seed: int) -> Network:
    """For 3% to 25% of the time, nothing was recorded, or one event in twenty."""
    rng = np.random.default_rng([seed, 11])
    start, length, left = rng.uniform(0.2, 0.6), rng.uniform(0.03, 0.25), rng.choice([0, 0, 0.05])
    return _paced(rng, lambda time: np.where((time >= start) & (time < start + length), left, 1))


def shuffled_growth(seed: int) -> Network:
    """The links of ``preferential_growth``, with their times shuffled."""
    return shuffled(preferential_growth(seed), seed)


def shuffled(net: Network, seed: int) -> Network:
    """The same rows and the same times, matched at random. The pace stays as it was."""
    time = np.random.default_rng([seed, 12]).permutation(net.time)
    return Network.from_arrays(
        net.labels,
        net.source,
        net.target,
        time,
        directed=net.directed,
        clock=net.clock,
        weight=net.weight,
        attributes=net.attributes,
    )


@cache
def real(name: str) -> Network | None:
    """One of ``REAL_FILES``, or None where it is absent."""
    file, directed = REAL_FILES[name]
    try:
        path = SHARED / file if "/" in file else graphtide.io.example(file)
    except graphtide.InputError:
        return None
    return graphtide.read(path, directed=directed) if path.exists() else None


def shuffled_real() -> dict[str, History]:
    """Each real file that is present, with its times shuffled."""
    nets = {name: real(name) for name in REAL_FILES}
    return {f"{name}, shuffled": partial(shuffled, net) for name, net in nets.items() if net}


STEADY_PACE: dict[str, History] = {
    "uniform growth": uniform_growth,
    "preferential growth": preferential_growth,
    "random order": random_order,
    "unequal activity": unequal_activity,
    "shuffled times": shuffled_growth,
}
"""Not even the volume changes."""
UNSTEADY_PACE: dict[str, History] = {
    "start-up": start_up,
    "thin last period": thin_last_period,
    "first dump": first_dump,
    "volume step": volume_step,
    "scaled weights": scaled_weights,
    "bursts": bursts,
    "collection gap": collection_gap,
}
"""Only the volume changes."""


def _between(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _grown(rng: Rng, preference: float) -> tuple[Ints, Ints, Floats]:
    nodes, each = round(_between(rng, 800, 4000)), int(rng.integers(1, 6))
    ends = [end for new in range(each + 1) for old in range(new) for end in (new, old)]
    for new in range(each + 1, nodes):
        chosen: set[int] = set()
        while len(chosen) < each:
            by_degree = rng.random() < preference
            chosen.add(ends[rng.integers(len(ends))] if by_degree else int(rng.integers(new)))
        ends += [end for old in sorted(chosen) for end in (new, old)]
    source, target = np.array(ends[::2]), np.array(ends[1::2])
    return source, target, source / nodes


def _noise(rng: Rng) -> tuple[Ints, Ints]:
    """Independent events among nodes of fixed activity, which may be equal, in fixed groups."""
    nodes, events = round(_between(rng, 30, 1000)), round(_between(rng, 3000, 40_000))
    activity = rng.lognormal(0, rng.choice([0, 0.5, 1.2]), nodes)
    source, target = rng.choice(nodes, (2, 3 * events), p=activity / activity.sum())
    groups = rng.choice([1, 1, 3, 5])
    kept = (source != target) & (
        (source % groups == target % groups) | (rng.random(3 * events) < 0.2)
    )
    return source[kept][:events], target[kept][:events]


def _paced(rng: Rng, pace: Callable[[Floats], Floats], periods: int | None = None) -> Network:
    """Noise whose rate at each time from 0 to 1 is in proportion to ``pace``."""
    source, target = _noise(rng)
    grid = np.arange(10_000) / 10_000
    rate = pace(grid + 0.5 / len(grid))
    time = rng.choice(grid, len(source), p=rate / rate.sum()) + rng.random(len(source)) / len(grid)
    return _network(rng, source, target, time, periods)


def _network(
    rng: Rng,
    source: Ints,
    target: Ints,
    time: Floats,
    periods: int | None = None,
    weight: Floats | None = None,
) -> Network:
    """Times from 0 to 1 become whole periods, fine numbers, dates or moments to the second."""
    form, start = rng.integers(4), np.datetime64("2015-01-01") + rng.integers(1000)
    if form == 0:
        times = (time * (periods or rng.integers(20, 200))).astype(np.int64)
    elif form == 1:
        times = time * _between(rng, 1, 100_000)
    elif form == 2:
        times = start + (time * (periods or _between(rng, 30, 3000))).astype(np.int64)
    else:
        seconds = time * 86_400 * (periods or _between(rng, 1, 1000))
        times = start.astype("datetime64[s]") + seconds.astype(np.int64)
    labels = [f"n{node}" for node in range(max(source.max(), target.max()) + 1)]
    directed = bool(rng.random() < 0.4)
    net = Network.from_arrays(labels, source, target, times, directed=directed, weight=weight)
    return net.without_isolates()
