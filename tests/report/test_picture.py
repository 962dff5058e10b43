"""What the picture and the look-up hold."""

import networkx as nx
import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.events.prediction import next_targets
from graphtide.growth.forecasting import NextPartners
from graphtide.report import _lookup, _picture
from graphtide.report._layout import MOST_NODES
from graphtide.report._picture import picture_of
from graphtide.report._steps import busy_moments, pairs_of
from verification.event_logs import mail


def random_log(seed):
    rng = np.random.default_rng(seed)
    source, target = rng.integers(12, size=(2, 80))
    time = rng.integers(60, size=80) / (1 + seed % 2)
    end = np.where(rng.random(80) < 0.2, np.inf, time + rng.integers(9, size=80))
    end = end if seed % 3 else None
    return gt.Network.from_arrays(range(12), source, target, time, end=end, directed=seed > 2)


def graph_of(net):
    pairs = zip(net.source.tolist(), net.target.tolist(), strict=True)
    return nx.Graph(pair for pair in pairs if pair[0] != pair[1])


@pytest.mark.parametrize("seed", range(6))
def test_each_step_has_the_links_of_the_networks_own_views(seed):
    net = random_log(seed)
    moments = busy_moments(net)
    pairs = pairs_of(net, moments)
    for live in (False, True):
        degrees = pairs.degrees(np.arange(12), 12, len(moments), live=live)
        for step, moment in enumerate(moments.tolist()):
            graph = graph_of(net.at(moment) if live and net.end is not None else net.until(moment))
            assert degrees[:, step].tolist() == [dict(graph.degree).get(n, 0) for n in range(12)]


@pytest.mark.parametrize("seed", range(6))
def test_a_nodes_history_equals_a_direct_count(seed):
    net = random_log(seed)
    data, graph = _lookup.lookup_of(net, [], None, None, None).data, graph_of(net)
    assert {node["id"] for node in data["nodes"]} == set(graph)
    for node in data["nodes"]:
        own = (net.source == node["id"]) != (net.target == node["id"])
        others, times = (net.source + net.target - node["id"])[own], net.time[own]
        assert (node["events"], node["partners"][-1]) == (own.sum(), graph.degree[node["id"]])
        assert float(data["times"][node["last"]]) == times[-1]
        for other, time in node["first"] + node["latest"]:
            assert float(data["times"][time]) == times[others == other][0]
        assert all(count == (others == other).sum() for other, count in node["most"])


def test_a_large_network_is_sampled_by_community_and_its_twin_by_the_same_rule():
    net = gt.generators.planted_blocks(1200, 3, blocks=4, mean_degree=10, rng=1)
    picture = picture_of(net, lambda same: same, 1, "clear")
    real, twin = picture.panels
    assert (real.dots, real.lines) == (twin.dots, twin.lines)
    assert 0.9 * MOST_NODES < len(real.dots) <= MOST_NODES
    assert f"A sample of {len(real.dots)} of the 1,200 nodes" in picture.caption
    assert len({dot.colour for dot in real.dots}) == 4
    assert np.mean([line.one.colour == line.other.colour for line in real.lines]) > 0.6
    assert "no clearer than chance" in picture_of(net, None, 1, "none").caption


def test_the_page_says_what_its_budgets_left_out(monkeypatch):
    net = gt.growth.simulate("degree", nodes=400, links_per_node=2, internal_links=1, rng=1)
    law = gt.growth.fit(net, "degree")
    monkeypatch.setattr(_picture, "MOST_LINKS", 200)
    monkeypatch.setattr(_lookup, "MOST_HELD", 50)
    monkeypatch.setattr(_lookup, "_LAW_WORK", 30 * NextPartners(net, law).cost)
    caption = picture_of(net, None, 1, None).caption
    assert f"Only the first 200 of {net.event_count:,} links" in caption
    lookup = _lookup.lookup_of(net, [399], law, None, None)
    assert "holds 50 of the 400 nodes" in lookup.scope
    assert "partners of 30 of them" in lookup.scope
    assert sum("nextLink" in node for node in lookup.data["nodes"]) == 30
    assert 399 in {node["id"] for node in lookup.data["nodes"]}


def test_two_modes_keep_their_sides():
    options = {"side_names": "user,film", "links_per_node": 2, "internal_links": 1, "rng": 1}
    net = gt.growth.simulate("degree", nodes=80, **options)
    report, side = gt.report.build(net, "degree", twins=4, rng=1), net.modes.side
    for panel in report.picture.panels:
        assert all(line.one.side != line.other.side for line in panel.lines)
    for node in report.lookup.data["nodes"]:
        assert {side[other] for other, _ in node["nextLink"]} == {1 - node["side"]}
    assert "Discs are users, and squares are films." in report.to_html()


def test_a_newcomers_first_choice_is_by_the_law():
    net = gt.growth.simulate("degree", nodes=60, links_per_node=2, rng=1)
    chances = NextPartners(net, gt.growth.fit(net, "degree")).first_choices(np.arange(60))
    degree = np.bincount(np.append(net.source, net.target))
    assert chances == pytest.approx(degree / degree.sum())


def test_next_targets_are_the_best_that_score_gives():
    log = mail(0, 12, 301)
    net = gt.Network.from_arrays(log.labels, log.source, log.target, range(301), directed=True)
    model = gt.events.fit(net, "inertia + reciprocity(20) + popularity")
    found = next_targets(net, model, np.array([5, 2]), 3, 10**6, None)
    assert found.keys() == {5, 2}
    soon = net.last + 1 + 300 // 100
    for source, listed in found.items():
        pairs = {"source": net.labels[source], "target": net.labels, "time": soon}
        scores = gt.events.score(net, model, pl.DataFrame(pairs)).probability
        assert [chance for _, chance in listed] == pytest.approx(sorted(scores)[::-1][:3])
        assert all(chance == pytest.approx(scores[target]) for target, chance in listed)
