"""Whether the hazard's 95% intervals cover the truth, and a search finds only age in noise."""

import numpy as np
from scipy import special

from graphtide import Network, events
from graphtide.events.removals.hazard import AGE_EFFECTS
from verification.study import histories_asked, print_table

WEIGHTS = {"age": -0.4, "earlier_lives": 0.3, "degree": -0.2, "shared_partners": -0.5}


def snapshots(seed, together=0.0, nodes=100, steps=120):
    """Links end by ``WEIGHTS``. Shocks to each step and node make them end ``together``.

    The shocks correlate the draws, and leave each link's own probability as it is.
    """
    rng = np.random.default_rng(seed)
    one, other = np.triu_indices(nodes, 1)
    appeal = rng.lognormal(0, 0.6, nodes)
    chance = 0.004 * appeal[one] * appeal[other] * np.where(one // 10 == other // 10, 8, 0.4)
    born, earlier, rows = np.full(len(one), -1), np.zeros(len(one)), []
    for step in range(steps):
        live, graph = np.flatnonzero(born >= 0), np.zeros((nodes, nodes))
        i, j = one[live], other[live]
        graph[i, j] = graph[j, i] = 1
        degree, shared = graph.sum(0), (graph[i] * graph[j]).sum(1)
        values = np.log([step - born[live], 1 + earlier[live], degree[i] * degree[j], 1 + shared])
        risk = -np.expm1(-0.4 * np.exp(np.array([*WEIGHTS.values()]) @ values))
        shock = rng.normal(size=nodes)
        common = (0.5 * rng.normal() + shock[i] + shock[j]) / 1.5
        draw = together**0.5 * common + (1 - together) ** 0.5 * rng.normal(size=len(live))
        ended = live[special.ndtr(draw) < risk]
        added = np.flatnonzero((born < 0) & (rng.random(len(one)) < chance))
        born[ended], born[added] = -1, step
        earlier[ended] += 1
        rows += [(pair, step, False) for pair in added] + [(pair, step, True) for pair in ended]
    pair, time, removal = map(np.array, zip(*rows, strict=True))
    return Network.from_arrays(range(nodes), one[pair], other[pair], time, removal=removal)


def independent(seed, shape=0.6, pairs=2000, nodes=200, *, daily=False, drifts=False):
    """Weibull lives that know nothing of the graph, which grows, and began before the record.

    If it ``drifts``, the clock of removals runs ever faster, and lives have no memory.
    """
    rng = np.random.default_rng(seed)
    one, other = np.triu_indices(nodes, 1)
    appeal = rng.lognormal(0, 1, nodes)
    chance = appeal[one] * appeal[other]
    pair = rng.choice(len(one), pairs, replace=False, p=chance / chance.sum())
    born, found = rng.uniform(-30, 100, pairs), []
    while (born < 100).any():
        born = np.ceil(born) if daily else born
        end = born + 15 * rng.weibull(shape, pairs)
        if drifts:
            end = 100 * np.log(np.exp(born / 100) + 0.1 * rng.exponential(size=pairs))
        end = np.ceil(end) if daily else end
        found.append(np.stack([pair, born, end])[:, (end > 0) & (born <= 100)])
        born = end + rng.exponential(30, pairs)
    pair, born, end = np.hstack(found)
    pair, end = pair.astype(int), np.where(end > 100, np.inf, end)
    return Network.from_arrays(range(nodes), one[pair], other[pair], born.clip(0), end=end)


CASES = {
    "Snapshots": (snapshots, WEIGHTS, None),
    "Snapshots, with removals together": (lambda seed: snapshots(seed, 0.5), WEIGHTS, None),
    "The same, from 3,000 sampled times": (lambda seed: snapshots(seed, 0.5), WEIGHTS, 3000),
    "Continuous time": (independent, dict.fromkeys(WEIGHTS, 0.0) | {"age": -0.4}, 20_000),
}
NOISE = {
    "Continuous time": {},
    "Snapshots": {"daily": True},
    "A hazard that drifts": {"drifts": True},
}


def coverage(case, histories):
    make, truths, samples = CASES[case]
    covered = []
    for seed in range(histories):
        fit = events.ends(make(seed), " + ".join(truths), samples=samples, rng=seed)
        covered.append([p.low <= truths[p.term] <= p.high for p in fit.parameters[: len(truths)]])
    return np.mean(covered, axis=0)


def false_findings(case, histories):
    logs = (independent(seed, **NOISE[case]) for seed in range(histories))
    fits = (events.ends(net, samples=20_000, rng=1) for net in logs)
    return np.mean([any(p.term not in AGE_EFFECTS for p in fit.parameters) for fit in fits])


if __name__ == "__main__":
    count = histories_asked(__doc__, 200)
    table = ([case, *(f"{each:.1%}" for each in coverage(case, count))] for case in CASES)
    print_table(("Lives", *(f"`{name}`" for name in WEIGHTS)), table)
    for name in NOISE:
        print(f"{name}: a search finds more than age in {false_findings(name, count // 4):.0%}.")
