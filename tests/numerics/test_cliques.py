import networkx as nx
import numpy as np
import pytest

from graphtide.numerics.adjacency import oriented
from graphtide.numerics.cliques import peeling_rank, top_cliques
from graphtide.numerics.triangles import triangles_at_nodes


def shuffled_links(graph, seed):
    return np.random.default_rng(seed).permutation(np.array(graph.edges).reshape(-1, 2))


def search(links, stops, **options):
    rank = peeling_rank(*links.T, links.max(initial=0) + 1)
    return top_cliques(oriented(*links.T, rank), rank, np.array(stops), **options)


def largest(links):
    return max(map(len, nx.find_cliques(nx.Graph(links.tolist()))), default=0)


@pytest.mark.parametrize("seed", range(60))
def test_each_prefix_matches_networkx(seed):
    rng = np.random.default_rng(seed)
    graph = nx.gnp_random_graph(int(rng.integers(4, 36)), rng.uniform(0.2, 0.92), seed)
    links = shuffled_links(graph, seed)
    stops = [0, *np.sort(rng.integers(len(links) + 1, size=3)), len(links)]
    assert search(links, stops) == [(largest(links[:stop]), True) for stop in stops]


@pytest.mark.parametrize("seed", range(3))
def test_neighbourhoods_of_several_words_match_networkx(seed):
    links = shuffled_links(nx.gnp_random_graph(260, 0.35, seed), seed)
    assert np.diff(oriented(*links.T, peeling_rank(*links.T, 260)).start).max() > 64
    assert search(links, [len(links)]) == [(largest(links), True)]


@pytest.mark.parametrize("copies", [13, 32, 33, 65])
def test_a_join_of_five_cycles_takes_two_nodes_from_each(copies):
    # Each cycle needs three colours, so the colouring bound is loose and the search goes deep.
    graph = nx.complement(nx.disjoint_union_all([nx.cycle_graph(5)] * copies))
    links = shuffled_links(graph, copies)
    assert search(links, [len(links)], work_limit=10**7)[0].size == 2 * copies


@pytest.mark.parametrize("size", [2, 3, 64, 65, 66, 129, 300])
def test_complete_graphs_need_no_search(size):
    links = shuffled_links(nx.complete_graph(size), size)
    assert search(links, [len(links)], work_limit=0) == [(size, True)]


def test_a_clique_outside_the_innermost_core_is_found():
    graph = nx.disjoint_union(nx.complete_bipartite_graph(80, 80), nx.complete_graph(5))
    links = shuffled_links(graph, 0)
    assert search(links, [len(links)]) == [(5, True)]


def test_the_work_limit_gives_a_repeatable_lower_bound():
    links = shuffled_links(nx.gnp_random_graph(110, 0.8, 1), 1)
    [exact] = search(links, [len(links)])
    [cut_short] = search(links, [len(links)], work_limit=1000)
    assert exact.is_exact
    assert not cut_short.is_exact
    assert 0.7 * exact.size <= cut_short.size <= exact.size
    assert search(links, [len(links)], work_limit=1000) == [cut_short]


@pytest.mark.parametrize("seed", range(5))
def test_no_node_has_more_later_neighbours_than_its_core_number(seed):
    graph = nx.gnm_random_graph(200, 300 * (seed + 1), seed)
    links = shuffled_links(graph, seed)
    rank = peeling_rank(*links.T, 200)
    later = np.diff(oriented(*links.T, rank).start)
    assert sorted(rank) == list(range(200))
    assert all(later[node] <= core for node, core in nx.core_number(graph).items())


@pytest.mark.parametrize("seed", range(30))
def test_triangles_rule_out_no_largest_clique(seed):
    links = shuffled_links(nx.gnp_random_graph(30, 0.2 + seed / 45, seed), seed)
    rank, stops = peeling_rank(*links.T, 30), np.arange(0, len(links) + 1, 1 + seed % 7)
    lists = oriented(*links.T, rank)
    found = top_cliques(lists, rank, stops, triangles=triangles_at_nodes(lists, stops))
    assert found == top_cliques(lists, rank, stops)
