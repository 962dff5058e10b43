"""Simulated systems that none of the models of states describes exactly.

Each gives a matrix of true links, a row a source, and the states, a block of rows a run.
"""

import numpy as np
from scipy import signal, special, stats


def genes(seed, nodes=100, runs=10, hubs=True, noise=0.06):
    """Messenger RNA makes protein, which acts on other genes through Hill functions.

    A third of the genes are pushed for the first half of each run. Only the RNA is read, with
    noise, 21 times a run.
    """
    random = np.random.default_rng(seed)
    reach = random.permutation(np.arange(1, nodes + 1) ** -1.0 * (np.arange(nodes) < 0.4 * nodes))
    reach = reach / reach.sum() if hubs else np.full(nodes, 1 / nodes)
    links = random.random((nodes, nodes)) < 1 - np.exp(-2.3 * reach[:, None])
    np.fill_diagonal(links, False)
    source, target = np.nonzero(links)
    half, power = random.uniform(0.1, 0.9, len(source)), random.uniform(1, 5, len(source))
    effects = np.zeros((len(source), nodes))
    strength = random.choice([-1, 1], len(source)) * random.uniform(1.5, 5, len(source))
    effects[np.arange(len(source)), target] = strength
    rest = random.normal(0, 0.7, nodes) - effects.sum(axis=0) / 2
    decay, turnover = np.log(2) / random.uniform(20, 80, (2, nodes))
    push = (random.random((runs, nodes)) < 1 / 3) * random.normal(0, 2.5, (runs, nodes))
    rna, protein = np.full((2, runs, nodes), 0.5)
    seen, tick = [], 5.0
    for step in range(-200, 201):
        if step >= 0 and step % 10 == 0:
            seen.append(rna)
        bound = 1 / (1 + (half / protein[:, source]) ** power)
        made = special.expit(rest + bound @ effects + push * (0 <= step < 100))
        rna, protein = (
            _langevin(rna, decay * made, decay * rna, tick, random),
            _langevin(protein, turnover * rna, turnover * protein, tick, random),
        )
    states = np.stack(seen, axis=1)
    states = states * random.lognormal(0, noise, states.shape)
    return links, np.maximum(states + random.normal(0, noise / 4, states.shape), 0)


def _langevin(level, made, lost, tick, random):
    jolt = 0.05 * np.sqrt((made + lost) * tick) * random.normal(size=level.shape)
    return np.maximum(level + (made - lost) * tick + jolt, 1e-4)


def brain(seed, nodes=15, rows=200, every=3.0, shared=0.0, noise=0.15, strength=0.4):
    """Fast activity, seen every few seconds through a slow response that differs by region.

    ``shared`` is the size of a signal that all the regions pick up.
    """
    random, tick = np.random.default_rng(seed), 0.25
    links = np.zeros((nodes, nodes), bool)
    for node in range(1, nodes):
        links[random.integers(max(node - 4, 0), node, size=1 + (node % 4 == 0)), node] = True
    weights = links * strength * random.normal(1, 0.25, links.shape).clip(0.5, 1.5)
    steps = int(rows * every / tick) + 200
    inputs = signal.lfilter([1], [1, -0.88], random.normal(size=(steps, nodes + 1)), axis=0)
    activity = inputs[:, 1:] @ np.linalg.inv(np.eye(nodes) - weights) + shared * inputs[:, :1]
    seconds = np.arange(0, 30, tick)[:, None]
    response = stats.gamma.pdf(seconds, 6, scale=random.normal(0.8, 0.07, nodes))
    response -= stats.gamma.pdf(seconds, 14) / 6
    blood = signal.fftconvolve(activity, response, axes=0)[200 : steps : int(every / tick)]
    return links, (blood + noise * blood.std() * random.normal(size=blood.shape))[None]


def driven(seed, nodes=30, rows=400, drivers=3):
    """Linear dynamics, in which slow drivers that have no column each push a fifth of the nodes."""
    random = np.random.default_rng(seed)
    links = (random.random((nodes, nodes)) < 1.5 / nodes) & ~np.eye(nodes, dtype=bool)
    step = links * random.uniform(0.2, 0.4, links.shape) * random.choice([-1, 1], links.shape)
    hidden = signal.lfilter([0.4], [1, -0.9], random.normal(size=(rows, drivers)), axis=0)
    states = random.normal(size=(rows, nodes)) + hidden @ (random.random((drivers, nodes)) < 0.2)
    for time in range(1, rows):
        states[time] += states[time - 1] @ step + 0.3 * states[time - 1]
    return links, states[None]


def unlinked(seed, nodes=30, rows=200, runs=1, memory=0.9, noise=0.0):
    """Independent series that each remember their past. A ``memory`` of 1 gives random walks."""
    random = np.random.default_rng(seed)
    states = signal.lfilter([1], [1, -memory], random.normal(size=(runs, rows + 50, nodes)), axis=1)
    states = states[:, 50:] + noise * random.normal(size=(runs, rows, nodes))
    return np.zeros((nodes, nodes), bool), states


def backbone(seed, nodes=12, rows=2016, power=1.5, used=1.0):
    """Traffic of [time, source, target], with a daily cycle, drift, jitter and bursts.

    A pair's variance grows as this ``power`` of its mean, and this share of pairs is ``used``.
    """
    random, shape = np.random.default_rng(seed), (rows, nodes, nodes)
    size = random.lognormal(0, 0.8, nodes)
    pairs = (random.random(shape[1:]) < used) | np.roll(np.eye(nodes, dtype=bool), 1, axis=1)
    mean = np.outer(size, size) * random.lognormal(0, 0.8, shape[1:]) * pairs * (1 - np.eye(nodes))
    jitter = random.lognormal(-0.7, 0.7, shape[1:]) * random.normal(size=shape)
    days = np.arange(rows)[:, None, None] / 288 + random.uniform(0, 0.15, (nodes, 1))
    drift = signal.lfilter([0.2], [1, -0.98], random.normal(size=shape), axis=0)
    spread = np.minimum(0.15 * (mean / mean.mean() + 1e-9) ** (power / 2 - 1), 0.6)
    spread *= random.lognormal(0, 0.3, shape[1:])
    usual = mean * np.exp(0.3 * np.sin(2 * np.pi * days) + spread * (drift + jitter))
    return usual + (mean > 0) * (random.random(shape) < 0.001) * random.exponential(
        5 * mean.mean(), shape
    )
