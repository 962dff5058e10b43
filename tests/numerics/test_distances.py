from collections import Counter

import networkx as nx
import numpy as np
import pytest

from graphtide.numerics.adjacency import adjacency
from graphtide.numerics.distances import pairs_by_hops


@pytest.mark.parametrize("origins", [1, 63, 64, 150])
@pytest.mark.parametrize(
    "graph",
    [nx.path_graph(200), nx.gnm_random_graph(200, 150, 1), nx.barabasi_albert_graph(200, 4, 1)],
)
def test_pairs_by_hops_match_networkx(graph, origins):
    chosen = np.random.default_rng(origins).permutation(200)[:origins]
    found = pairs_by_hops(adjacency(*np.array(graph.edges).T, 200), chosen)
    lengths = (nx.single_source_shortest_path_length(graph, node) for node in chosen.tolist())
    expected = Counter(hops for each in lengths for hops in each.values() if hops)
    assert {hops: count for hops, count in enumerate(found) if count} == expected
