"""Whether the standard error holds under ECMP, with as few samples as a large backbone gets.

The truth shares no sampler with it: single and double failures are all routed. For each higher
count, even draws give what the loss adds to that of its links and their pairs.
"""

import math
from functools import cache
from itertools import combinations, permutations
from unittest import mock

import networkx as nx
import numpy as np
from scipy.spatial import Delaunay
from scipy.stats import binom

import graphtide as gt
from verification.study import print_table

NODES, RUNS = 100, 40
AFFORDABLE = 666
"""The states that are routed on 500 nodes and 1,000 links."""
CASES = {
    "Sparse, overloaded by single failures": (190, 0.8, 1e-3),
    "The same, with a link down on average": (190, 0.8, 5e-3),
    "Dense, overloaded as it is": (250, 1.5, 1e-3),
    "Sparse, with room for any single failure": (190, None, 1e-3),
    "Dense, with room for any single failure": (250, None, 1e-3),
}
"""Links, peak load and the probability of failure."""


def backbone(nodes: int, links: int, seed: int = 1) -> nx.Graph:
    """Neighbouring sites, weighted by distance: a spanning tree, and other links at random."""
    random = np.random.default_rng(seed)
    sites, near = random.random((nodes, 2)), nx.Graph()
    for triangle in Delaunay(sites).simplices.tolist():
        for one, other in permutations(triangle, 2):
            near.add_edge(one, other, weight=1 + int(100 * np.hypot(*(sites[one] - sites[other]))))
    graph = nx.minimum_spanning_tree(near)
    spare = [link for link in near.edges(data=True) if not graph.has_edge(*link[:2])]
    graph.add_edges_from(spare[at] for at in random.permutation(len(spare))[: links - nodes + 1])
    return graph


def system_of(graph: nx.Graph, peak_load: float, link_failure: float = 0.0) -> gt.failure.System:
    """With demands between all pairs, by a gravity model."""
    source, target, weight = np.array(list(graph.edges(data="weight", default=1))).T
    mass = np.random.default_rng(1).exponential(size=len(graph))
    one, other = np.nonzero(~np.eye(len(graph), dtype=np.bool_))
    return gt.failure.layered_system(
        gt.Network.from_arrays(range(len(graph)), source, target),
        link_failure,
        demands=gt.failure.Demands(one, other, mass[one] * mass[other]),
        capacity=1,
        igp_weight=weight,
        peak_load=peak_load,
    )


@cache
def mean_losses(nodes: int, links: int, peak_load: float, draws: int) -> list[float]:
    """With no link down, one, two and so on."""
    system, random = system_of(backbone(nodes, links), peak_load), np.random.default_rng(1)

    def loss(down: np.ndarray) -> np.ndarray:
        up = np.ones((len(down), links), np.bool_)
        np.put_along_axis(up, down, False, axis=1)
        return system.router.lost_volume(up) / system.flows.volume.sum()

    (intact,), pairs = loss(np.empty((1, 0), np.int64)), np.column_stack(np.triu_indices(links, 1))
    alone, joint = loss(np.arange(links)[:, None]) - intact, np.zeros((links, links))
    joint[*pairs.T] = loss(pairs) - intact - alone[pairs].sum(axis=1)
    means = []
    for size in range(8):
        mean = intact + size * alone.mean() + math.comb(size, 2) * joint[*pairs.T].mean()
        if size > 2:
            down = np.sort(random.random((draws >> (size - 3), links)).argsort(axis=1)[:, :size])
            of_pairs = sum(joint[one, other] for one, other in combinations(down.T, 2))
            mean += np.mean(loss(down) - intact - alone[down].sum(axis=1) - of_pairs)
        means.append(mean)
    return means


def errors(
    nodes: int, links: int, peak_load: float | None, failure: float, runs: int, draws: int = 16_000
) -> tuple[np.ndarray, np.ndarray]:
    """Each run's error as a share of the truth, and in standard errors."""
    graph = backbone(nodes, links)
    peak_load = peak_load or 0.95 / gt.failure.resilience_of(system_of(graph, 1)).worst_peak_load
    means = mean_losses(nodes, links, peak_load, draws)
    truth = (
        binom.pmf(np.arange(len(means)), links, failure) @ (np.array(means) - means[0]) + means[0]
    )
    system = system_of(graph, peak_load, failure)
    with mock.patch.object(gt.failure.System, "affordable", AFFORDABLE):
        results = [gt.failure.resilience_of(system, rng=seed) for seed in range(runs)]
    error = np.array([result.expected_loss for result in results]) - truth
    return error / truth, error / [result.std_error for result in results]


def row(case: str) -> list[str]:
    relative, standard = errors(NODES, *CASES[case], RUNS)
    covered = f"{np.sum(np.abs(standard) < 1.96)} of {len(standard)}"
    return [case, f"{relative.mean():.1e}", f"{np.abs(relative).max():.1e}", covered]


def main() -> None:
    print_table(["Backbone", "Mean error", "Largest error", "95% interval holds"], map(row, CASES))


if __name__ == "__main__":
    main()
