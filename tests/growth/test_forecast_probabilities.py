"""Exact chances and ranks, against the slow twin."""

import math

import numpy as np
import pytest

import graphtide as gt
from graphtide.growth.data.history import History
from graphtide.growth.forecasting import _probabilities as forecast_chances
from graphtide.growth.forecasting import _ranking
from graphtide.growth.forecasting._latest_law import LatestLaw
from graphtide.growth.forecasting._probabilities import Snapshot, likeliest_links
from graphtide.growth.forecasting._ranking import rank_links
from graphtide.growth.simulation.stages import stages_of
from tests.reference import growth as slow

LAWS = [
    *slow.LAWS,
    ("recent(0.02)", False),
    ("0.5*age(0.01) + 0.5*closure", True),
    ("product(recent(0.02)^1, walk^1)", False),
    ("product(age(0.01)^1, assortativity^0.3, closure^1)", True),
]


def case(model, directed, seed, steps=22):
    rows = slow.random_rows(np.random.default_rng(seed), steps, internal=0.6)
    history = History(slow.network_of(rows, directed, attributes=True))
    return rows, history, stages_of(model)[0].laws


@pytest.mark.parametrize(("model", "directed"), LAWS)
def test_the_likeliest_links_are_those_of_brute_force(model, directed):
    for seed in range(3):
        rows, history, laws = case(model, directed, seed)
        graph, law = slow.graph_of(rows, directed), slow.law_of(model)
        chances = {pair: slow.link_chance(graph, law, *pair) for pair in graph.free_pairs()}
        snapshot = Snapshot(history, laws).move_to(len(history.times))
        for count in (3, 1000):
            found = likeliest_links(snapshot, count)
            best = sorted(chances.values(), reverse=True)
            assert found.probability == pytest.approx(
                best[: len(found.probability)], rel=1e-9, abs=1e-200
            )
            assert len(found.probability) >= min(count, sum(chance > 1e-200 for chance in best))
            for *ends, chance in zip(*found[:3], strict=True):
                pair = [int(history.label_of(end)) for end in ends]
                assert chance == pytest.approx(chances[tuple(pair if directed else sorted(pair))])
        assert found.probability.sum() == pytest.approx(1 if chances else 0)


def reciprocal_ranks(graph, law, batch, given, chosen, outward):
    near, known = graph.near, graph.near[given]
    if given in graph.first:
        taken = (graph.out if outward else graph.into) if graph.directed else graph.near
        others = [node for node in graph.nodes if node != given and node not in taken[given]]
        ends = {node: (given, node) if outward else (node, given) for node in others}
        chances = {node: slow.link_chance(graph, law, *ends[node]) for node in others}
    else:
        ways = [1, -1] if not graph.directed else [1 if outward else -1]
        known = {v for v in graph.nodes for way in ways if (given, v)[::way] in batch} - {chosen}
        left = [node for node in graph.nodes if node not in known]
        chances = slow.draw_chances(graph, law, left, known, given)
    unseen = given not in graph.first
    for score in (
        chances.get,
        lambda node: len(near[node]),
        lambda node: len(near[node] & known),
        lambda node: sum(1 / math.log(len(near[each]) + unseen) for each in near[node] & known),
    ):
        scores, own = np.array([score(node) for node in chances]), score(chosen)
        tied = np.isclose(scores, own, rtol=1e-11, atol=0)
        yield np.mean(1 / (((scores > own) & ~tied).sum() + 1 + np.arange(tied.sum())))


@pytest.mark.parametrize(("model", "directed"), slow.LAWS)
def test_ranks_are_those_of_brute_force(model, directed):
    rows, history, laws = case(model, directed, 5)
    graph, law, expected, alone = slow.Graph(directed), slow.law_of(model), [], []
    for index, batch in enumerate(slow.batches_of(rows, directed)):
        for tail, head in batch if index >= 3 else ():
            ends = [e for e in ((tail, head, True), (head, tail, False)) if e[1] in graph.first]
            if ends:
                ranks = [list(reciprocal_ranks(graph, law, batch, *end)) for end in ends]
                expected.append(np.mean(ranks, axis=0))
            if len(ends) == 1:
                alone.append(list(reciprocal_ranks(graph, law, [], *ends[0])))
        graph.add(batch)
    found = rank_links(history, laws, 3, np.random.default_rng(0))
    assert found.reciprocal == pytest.approx(np.array(expected))
    methods = slice(slow.reads_neighbours(model) or " then " in model, None)
    assert found.alone[:, methods] == pytest.approx(np.array(alone)[:, methods])
    sample = rank_links(history, laws, 3, np.random.default_rng(0), most=4)
    assert (len(sample.reciprocal), sample.of) == (4, len(expected))
    assert set(map(tuple, sample.reciprocal)) <= set(map(tuple, found.reciprocal))


@pytest.mark.parametrize(
    "model",
    [
        "random",
        "degree",
        "closure",
        "0.3*random + 0.3*closure + 0.4*recent(50)",
        "power(2.5)",
        "walk",
        "activity(300) then 0.5*walk + 0.5*product(degree^1.5, assortativity^-0.2)",
    ],
)
def test_the_search_visits_few_nodes(model, monkeypatch):
    net = gt.growth.simulate(model, nodes=20_000, links_per_node=2, internal_links=0.3, rng=1)
    history = History(net)
    snapshot = Snapshot(history, stages_of(model)[0].laws).move_to(len(history.times))
    monkeypatch.setattr(forecast_chances, "_MOST_PAIRS_WEIGHED", 600 * 20_000)
    assert likeliest_links(snapshot, 10).is_exhaustive


def test_signed_weights_give_chances_that_sum_to_one():
    rows, history, _ = case("random", False, 1)
    laws = stages_of("-0.05*random + 1.05*degree", signed=True)[0].laws
    snapshot = Snapshot(history, laws).move_to(len(history.times))
    graph, law = slow.graph_of(rows, False), slow.law_of("-0.05*random + 1.05*degree")
    best = sorted(
        (slow.link_chance(graph, law, *pair) for pair in graph.free_pairs()), reverse=True
    )
    assert likeliest_links(snapshot, 3).probability == pytest.approx(best[:3])
    assert likeliest_links(snapshot, 1000).probability.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "model",
    [
        "closure",
        "0.4*random + 0.6*closure",
        "0.5*walk + 0.5*roaming",
        "degree then 0.3*copying + 0.7*product(walk^0.5, degree^1, closure^-1)",
    ],
)
def test_a_second_draw_is_summed_over_every_first(model):
    rows = [*slow.random_rows(np.random.default_rng(4)), (100, 101, 99)]
    history, graph = History(slow.network_of(rows)), slow.graph_of(rows, False)
    snapshot = Snapshot(history, stages_of(model)[0].laws).move_to(len(history.times))
    law, expected = slow.law_of(model), dict.fromkeys(graph.nodes, 0.0)
    for one, chance in slow.draw_chances(graph, law, graph.nodes, ()).items():
        left = [node for node in graph.nodes if node != one]
        for node, then in slow.draw_chances(graph, law, left, (one,)).items():
            expected[node] += chance * then
    found = snapshot.second_partners(0, snapshot.partners(0))
    assert {int(history.label_of(at)): x for at, x in enumerate(found)} == pytest.approx(expected)


def test_a_term_that_follows_every_walk_has_fewer_links_ranked(monkeypatch):
    _, history, laws = case("product(closure^1.7)", False, 5)
    monkeypatch.setattr(_ranking, "_WORK_OF_WALKS", 1)
    monkeypatch.setattr(_ranking, "_FEWEST_BATCHES", 3)
    dear, cheap = (
        rank_links(history, each, 3, np.random.default_rng(0))
        for each in (laws, stages_of("walk + 0.5*product(assortativity^0.2)")[0].laws)
    )
    assert len(dear.reciprocal) == 3 < len(cheap.reciprocal) == cheap.of


def test_a_future_moves_weights_within_each_draw():
    law = "0.8*random + 0.2*degree then 0.3*random + 0.7*walk"
    net = gt.growth.simulate(law, nodes=300, links_per_node=3, rng=1)
    latest = LatestLaw.of(gt.growth.fit(net, "random + degree then random + walk"), None)
    moved = latest.drawn(History(net).population, np.random.default_rng(0))["new"]
    for draw in moved.draws:
        assert moved.terms_of(draw) != latest.laws["new"].terms_of(draw)
        assert sum(term.weight for term in moved.terms_of(draw)) == pytest.approx(1)
