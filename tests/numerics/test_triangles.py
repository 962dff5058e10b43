from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphtide.numerics import adjacency as adjacency_module
from graphtide.numerics import triangles
from graphtide.numerics.adjacency import adjacency, degrees, oriented
from graphtide.numerics.cliques import peeling_rank
from graphtide.numerics.triangles import closed_triangles, triangles_at_nodes

NODES = 9
simple_links = st.lists(
    st.sampled_from([(u, v) for u in range(NODES) for v in range(NODES) if u != v]),
    unique_by=frozenset,
    max_size=36,
)


def ends(links):
    return np.array(links, dtype=np.int32).reshape(-1, 2).T


@given(simple_links)
def test_neighbours_come_in_link_order(links):
    start, neighbour, link = adjacency(*ends(links), NODES)
    for node in range(NODES):
        expected = [(u + v - node, index) for index, (u, v) in enumerate(links) if node in (u, v)]
        own = slice(start[node], start[node + 1])
        assert list(zip(neighbour[own], link[own], strict=True)) == expected
    assert (start.dtype, neighbour.dtype, link.dtype) == (np.int64, np.int32, np.int32)


def test_any_integer_array_uses_one_compiled_signature():
    locked = np.array([0, 1], np.int32)
    locked.flags.writeable = False
    for nodes in (locked, locked.copy(), locked.astype(np.int64), np.arange(4)[::2] // 2):
        assert adjacency(nodes, nodes + 1, 3).neighbour.tolist() == [1, 0, 2, 1]
    assert len(adjacency_module._fill.signatures) == 1


@pytest.mark.parametrize("node", [-1, 3])
def test_an_index_out_of_range_never_reaches_the_kernel(node):
    with pytest.raises(ValueError, match="node indices"):
        adjacency(np.array([0]), np.array([node]), 3)


@given(simple_links)
def test_each_triangle_is_listed_at_its_last_link(links):
    start, apex = closed_triangles(*ends(links), NODES)
    graph = nx.empty_graph(NODES)
    for index, (u, v) in enumerate(links):
        assert sorted(apex[start[index] : start[index + 1]]) == sorted(
            set(graph[u]) & set(graph[v])
        )
        graph.add_edge(u, v)
    assert start[-1] == len(apex)


@given(simple_links, st.lists(st.integers(0, 36), max_size=5), st.sampled_from([1, 20, 1000]))
def test_counts_at_stops_match_networkx(links, stops, counters):
    stops = np.sort(np.minimum(stops, len(links))).astype(np.int64)
    lists = oriented(*ends(links), degrees(*ends(links), NODES))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(triangles, "_MOST_COUNTERS", counters)
        counts = list(triangles_at_nodes(lists, stops))
    for stop, count in zip(stops, counts, strict=True):
        expected = nx.triangles(nx.Graph(links[:stop]))
        assert count.tolist() == [expected.get(node, 0) for node in range(NODES)]


def test_hubs_get_short_lists():
    links = list(combinations(range(3), 2))
    links += [(hub, leaf) for leaf in range(3, 50_000) for hub in range(3)]
    source, target = ends(links)
    assert np.diff(oriented(source, target, degrees(source, target, 50_000)).start).max() == 3
    assert len(closed_triangles(source, target, 50_000).apex) == 1 + 3 * 49_997


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("by_peeling", [False, True])
def test_a_dense_core_is_counted_as_the_walk_counts_it(seed, by_peeling, monkeypatch):
    monkeypatch.setattr(triangles, "_LEAST_SAVING", 0)
    graph = nx.compose(nx.gnp_random_graph(150, 0.9, seed), nx.gnm_random_graph(400, 3000, seed))
    links = np.random.default_rng(seed).permutation(np.array(graph.edges))
    rank = peeling_rank(*links.T, 400) if by_peeling else degrees(*links.T, 400)
    lists, stops = oriented(*links.T, rank), np.array([0, 5000, len(links) - 1])
    assert 64 < len(triangles._dense_core(lists, rank, len(stops))) < 400
    counted = list(triangles_at_nodes(lists, stops, rank))
    assert np.array_equal(counted, list(triangles_at_nodes(lists, stops)))
