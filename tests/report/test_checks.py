import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import graphtide as gt
from graphtide.growth.data.history import History
from graphtide.growth.diagnostics._goodness import Traits
from graphtide.growth.inference.records import Guidance, GuidingStatistic
from graphtide.report._check_sections import real_and_simulated
from tests.reference import growth as slow

TRUE = "0.4*random + 0.4*degree + 0.2*closure"


def grown(rng, model=TRUE, nodes=600):
    return gt.growth.simulate(model, nodes=nodes, links_per_node=2, internal_links=0.5, rng=rng)


@pytest.mark.parametrize("sides", [None, ("user", "movie")])
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_traits_and_exposure_equal_a_direct_count(seed, directed, sides):
    make = slow.random_two_mode_rows if sides else slow.random_rows
    rows = make(np.random.default_rng(seed), steps=40)
    history = History(slow.network_of(rows, directed, sides=sides))
    traits = Traits(history)
    counts = traits.count(history.log.tail, history.log.head)
    expected = {key: np.zeros(len(value)) for key, value in counts.items()}
    exposure = {key[:2]: np.zeros(len(traits.edges) - 1) for key in counts}

    def bin_of(value):
        return np.searchsorted(traits.edges, value, side="right") - 1

    for graph, role, event in slow.events_of(rows, directed, bool(sides)):
        for node in event if role == "internal" else event[0]:
            side, peers = graph.side[node] if sides else None, graph.on(graph.side[node])
            expected[role, side, "degree"][bin_of(len(graph.near[node]))] += 1
            expected[role, side, "age"][bin_of(graph.links - graph.first[node])] += 1
            expected[role, side, "idle"][bin_of(graph.links - graph.last[node])] += 1
            for other in peers:
                exposure[role, side][bin_of(len(graph.near[other]))] += 1 / len(peers)
    for (role, side, trait), value in expected.items():
        assert counts[role, side, trait].tolist() == value.tolist()
        part = traits.spells.parts()[side or 0]
        assert traits.exposure(role, part) == pytest.approx(exposure[role, side])


def test_the_true_law_keeps_observed_choices_inside_its_bands():
    checks = [gt.growth.goodness_of_fit(grown(seed), TRUE, rng=seed + 99) for seed in range(10)]
    bins = [one for check in checks for each in check.comparisons for one in each.bins]
    inside = np.mean([one.low <= one.observed <= one.high for one in bins if one.expected > 5])
    assert 0.92 <= inside <= 0.995


def test_a_wrong_law_misplaces_choices_on_the_trait_that_it_ignores():
    check = gt.growth.goodness_of_fit(grown(1, "recent(5)"), "random + degree", rng=1)
    assert min(each.misplaced for each in check.comparisons if each.trait == "idle") > 0.3


def test_the_true_laws_twins_cover_the_real_statistics():
    checks = [gt.growth.twins(grown(seed), TRUE, points=2, rng=seed + 99) for seed in range(50)]
    inside = np.mean([band.sides[-1] == 0 for check in checks for band in check.bands.values()])
    assert inside >= 0.92
    assert sum(any(check.verdicts().values()) for check in checks) <= 6


def test_twins_say_where_they_miss():
    verdicts = gt.growth.twins(grown(1, "0.3*random + 0.7*closure"), "random", rng=1).verdicts()
    assert "clearly too low" in verdicts["clustering"]


def test_the_count_of_workers_changes_nothing():
    net = grown(1)
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(5) as five:
        first, second = (gt.growth.twins(net, TRUE, rng=2, executor=pool) for pool in (one, five))
    assert first == second


@pytest.mark.parametrize("sides", [None, "user,film"])
@pytest.mark.parametrize("directed", [False, True])
def test_the_final_statistics_equal_those_of_networkx(directed, sides):
    law = "0.5*random + 0.5*degree"
    options = {"directed": directed, "side_names": sides, "internal_links": 2, "rng": 3}
    net = gt.growth.simulate(law, nodes=50, links_per_node=1, **options)
    found = gt.growth.twins(net, law, count=4, points=2, rng=1)
    arcs = nx.DiGraph(zip(net.source.tolist(), net.target.tolist(), strict=True))
    graph = arcs.to_undirected()
    cores = list(nx.core_number(graph).values())
    expected = {
        "mean_distance": nx.average_shortest_path_length(graph),
        "max_core": max(cores),
        "mean_core": np.mean(cores),
    }
    parts = {"degree_gini": graph}
    if sides:
        parts = {"source_degree_gini": net.modes.nodes(0), "target_degree_gini": net.modes.nodes(1)}
    elif directed:
        expected["reciprocity"] = nx.overall_reciprocity(arcs)
    for key, nodes in parts.items():
        degree = np.array([graph.degree[node] for node in nodes])
        expected[key] = np.abs(degree[:, None] - degree).mean() / 2 / degree.mean()
    assert {b.name: b.observed[0] for b in found.final_statistics} == pytest.approx(expected)
    assert set(found.to_frame()["statistic"]) == found.verdicts().keys() > expected.keys()


def test_twins_that_return_no_links_miss_on_reciprocity():
    law = "new: random; internal: 0.4*random + 0.6*reciprocity"
    options = {"links_per_node": 2, "internal_links": 2, "directed": True, "rng": 1}
    net = gt.growth.simulate(law, nodes=300, **options)
    right, wrong = (gt.growth.twins(net, m, points=1, rng=2).verdicts() for m in (law, "random"))
    assert right["reciprocity"] is None
    assert "clearly too low" in wrong["reciprocity"]


def test_statistics_that_guided_the_law_are_judged_apart(tmp_path):
    net = grown(1, "0.5*degree + 0.5*copying")
    guides = (
        GuidingStatistic("max_degree", 61, 400, 70),
        GuidingStatistic("clustering", 0.5, 0, 0.1),
    )
    law = replace(gt.growth.fit(net, "random"), guidance=Guidance(guides, 0.04, True, 1500))
    gt.growth.twins(net, law, points=1, rng=1).save(tmp_path / "twins.json")
    found = gt.load(tmp_path / "twins.json")
    guided, others = str(found).split("played no part")
    assert "no independent test" in guided
    assert re.search(r"Largest degree +400 +70 +61\n", guided)
    assert "Clustering: the twins are clearly too low" in guided
    assert "Clustering" not in others
    assert "Mean distance" in others
    (finding,) = real_and_simulated(found).findings
    assert "Even so, they miss on each of those." in finding.text
    assert finding.items
    assert not any(miss.startswith("Clustering") for miss in finding.items)
    # On another network, they are a test like any other.
    assert gt.growth.twins(grown(2, nodes=200), law, count=4, points=1, rng=1).guidance is None
