"""Block-model histories of 120 nodes, with planted changes or none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphtide import Network, generators

NODES, BLOCKS = 120, 4
INSIDE, BETWEEN = 0.3, 0.05
CHANGES = ("merge", "split", "mixing", "hubs", "switch")
STEADY = ("independent", "persistent", "turnover", "slow growth", "weekly cycle")
HARD = {"persistence": 0.5, "turnover": 0.02}


class Planted(NamedTuple):
    net: Network
    times: list[int]
    movers: list[set[str]]
    """The nodes that each change picked out, where it picked any."""


def planted(changes: Sequence[str], seed: int, *, gap: int = 25, **options: float) -> Planted:
    """One of ``CHANGES`` after every ``gap`` snapshots."""
    rng = np.random.default_rng([seed, 1])
    block, weight, between = np.arange(NODES) % BLOCKS, np.ones(NODES), BETWEEN
    states, movers = [(block, weight, between)], []
    for change in changes:
        block, moved = block.copy(), np.zeros(0, np.int64)
        names, sizes = np.unique(block, return_counts=True)
        if change == "merge":
            one, other = names[np.argsort(sizes, kind="stable")[:2]]
            block[block == other] = one
        elif change == "split":
            members = np.flatnonzero(block == names[sizes.argmax()])
            block[rng.permutation(members)[::2]] = names.max() + 1
        elif change == "mixing":
            between = 1.5 * BETWEEN if between == BETWEEN else BETWEEN
        elif change == "hubs":
            moved, weight = rng.choice(NODES, NODES // 20, replace=False), np.ones(NODES)
            weight[moved] = 3.0
        else:
            moved = rng.choice(NODES, NODES // 10, replace=False)
            block[moved] = [rng.choice(names[names != own]) for own in block[moved]]
        states.append((block, weight, between))
        movers.append(set(map(str, moved)))
    same = np.eye(BLOCKS + len(changes))
    # Mixing moves links from inside the blocks to between them, so degrees stay as they are.
    mixing = [b * (1 - same) + (INSIDE - 3 * (b - BETWEEN)) * same for *_, b in states]
    net = generators.dynamic_blocks(
        np.repeat([state[0] for state in states], gap, axis=0),
        np.repeat(mixing, gap, axis=0),
        propensities=np.repeat([state[1] for state in states], gap, axis=0),
        rng=seed,
        **options,
    )
    return Planted(net, [gap * (index + 1) for index in range(len(changes))], movers)


def steady(kind: str, seed: int, length: int = 84) -> Network:
    """One of ``STEADY``. Slow growth adds half as many nodes again, and links with them."""
    time, same = np.arange(length), np.eye(BLOCKS)
    block = np.tile(np.arange(NODES) % BLOCKS, (length, 1))
    mixing = np.tile(BETWEEN + (INSIDE - BETWEEN) * same, (length, 1, 1))
    options: dict[str, object] = {}
    if kind == "slow growth":
        block[np.arange(NODES) >= (NODES * (2 + time / length) / 3)[:, None]] = -1
        options = {"volume": 1 + 0.3 * time / length}
    elif kind == "weekly cycle":
        weekend = (time + seed) % 7 >= 5
        mixing[weekend] = 0.08 + 0.05 * same
        options = {"volume": np.where(weekend, 0.5, 1.0)}
    elif kind != "independent":
        options = {"persistent": {"persistence": 0.7}, "turnover": HARD}[kind]
    return generators.dynamic_blocks(block, mixing, rng=seed, **options)


LONG_TAILS = {
    "log-normal weights, σ = 2": lambda rng, count: rng.lognormal(0, 2, count),
    "log-normal weights, σ = 3": lambda rng, count: rng.lognormal(0, 3, count),
    "Pareto weights, α = 1": lambda rng, count: 1 + rng.pareto(1, count),
    "Pareto weights, α = 0.7": lambda rng, count: 1 + rng.pareto(0.7, count),
}


def weighted(law: str, seed: int) -> Network:
    """40 steady snapshots of 80 nodes. The weights follow one of ``LONG_TAILS``, or are "even"."""
    rng, (one, other) = np.random.default_rng(seed), np.triu_indices(80, 1)
    time, pair = np.nonzero(rng.random((40, len(one))) < np.where(one % 4 == other % 4, 0.25, 0.02))
    weight = rng.lognormal(0, 0.5, len(pair)) if law == "even" else LONG_TAILS[law](rng, len(pair))
    return Network.from_arrays(range(80), one[pair], other[pair], time, weight=weight)
