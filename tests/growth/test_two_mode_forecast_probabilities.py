"""Exact chances and ranks with two modes, against the slow twin."""

import numpy as np
import pytest

import graphtide as gt
from graphtide.growth.data.history import History
from graphtide.growth.forecasting import _probabilities, _walks
from graphtide.growth.forecasting._probabilities import Snapshot, likeliest_links
from graphtide.growth.forecasting._ranking import rank_links
from graphtide.growth.simulation.stages import stages_of
from tests.reference import growth as slow

SIDES = ("user", "film")
LAWS = [
    *slow.TWO_MODE_LAWS,
    ("recent(0.02)", False),
    ("0.5*age(0.01) + 0.5*closure", False),
    ("0.5*roaming + 0.5*stepping", False),
    ("roaming", True),
]


def case(model, directed, seed, steps=26):
    rows = slow.random_two_mode_rows(np.random.default_rng(seed), steps, 3, internal=0.5)
    history = History(slow.network_of(rows, directed, attributes=True, sides=SIDES))
    return rows, history, stages_of(model, sides=SIDES)[0].laws


@pytest.mark.parametrize(("model", "directed"), LAWS)
def test_the_likeliest_links_are_those_of_brute_force(model, directed, monkeypatch):
    monkeypatch.setattr(_walks, "_FEW_WALKS", 12)
    monkeypatch.setattr(_probabilities, "_HUBS_FIRST", 1)
    for seed in range(3):
        rows, history, laws = case(model, directed, seed)
        graph, law = slow.graph_of(rows, directed, True), slow.law_of(model)
        chances = {pair: slow.link_chance(graph, law, *pair) for pair in graph.free_pairs()}
        snapshot = Snapshot(history, laws).move_to(len(history.times))
        last = [int(history.log.tail[-1]), int(history.log.head[-1])]
        for count, node in ((3, None), (3, last[0]), (3, last[1]), (1000, None)):
            found = likeliest_links(snapshot, count, node)
            own = (p for p in chances if node is None or history.label_of(node) in p)
            best = sorted(map(chances.get, own), reverse=True)
            wanted = pytest.approx(best[: len(found.probability)], rel=1e-9, abs=1e-200)
            assert found.probability == wanted
            assert len(found.probability) >= min(count, sum(chance > 1e-200 for chance in best))
            for *ends, chance in zip(*found[:3], strict=True):
                assert chance == pytest.approx(chances[tuple(map(history.label_of, ends))])
        assert found.probability.sum() == pytest.approx(1 if chances else 0)


def reciprocal_ranks(graph, law, batch, given, chosen, outward):
    near, step = graph.near, 1 if outward else -1
    if given in graph.first:
        known = near[given]
        left = [node for node in graph.across(given) if node not in known]
        chances = {node: slow.link_chance(graph, law, *(given, node)[::step]) for node in left}
    else:
        known = {node for node in graph.nodes if (given, node)[::step] in batch} - {chosen}
        left = [node for node in graph.on(graph.side[chosen]) if node not in known]
        chances = slow.draw_chances(graph, law, left, known, given)
    for score in (
        chances.get,
        lambda node: len(near[node]),
        lambda node: sum(len(near[node] & near[each]) for each in known),
        lambda node: sum(
            1 / len(near[each]) / len(near[middle])
            for each in known
            for middle in near[node] & near[each]
        ),
    ):
        scores, own = np.array([score(node) for node in chances]), score(chosen)
        tied = np.isclose(scores, own, rtol=1e-11, atol=0)
        above = ((scores > own) & ~tied).sum()
        yield np.mean([1 / (above + place + 1) for place in range(tied.sum())])


@pytest.mark.parametrize(("model", "directed"), slow.TWO_MODE_LAWS)
def test_ranks_are_among_possible_pairs(model, directed):
    rows, history, laws = case(model, directed, 5)
    graph, law, expected = slow.Graph(directed, True), slow.law_of(model), []
    for index, batch in enumerate(slow.batches_of(rows, directed)):
        for tail, head in batch if index >= 3 else ():
            ends = [e for e in ((tail, head, True), (head, tail, False)) if e[1] in graph.first]
            if ranks := [list(reciprocal_ranks(graph, law, batch, *end)) for end in ends]:
                expected.append(np.mean(ranks, axis=0))
        graph.add(batch)
    found = rank_links(history, laws, 3, np.random.default_rng(0))
    assert found.reciprocal == pytest.approx(np.array(expected))


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("model", ["closure", "0.4*random + 0.6*walk"])
def test_a_second_draw_is_summed_over_every_first(model, side):
    rows = [*slow.random_two_mode_rows(np.random.default_rng(4)), ("u100", "m100", 99)]
    history, graph = History(slow.network_of(rows, sides=SIDES)), slow.graph_of(rows, False, True)
    laws = stages_of(model, sides=SIDES)[0].laws
    snapshot = Snapshot(history, laws).move_to(len(history.times))
    law, expected, others = slow.law_of(model), dict.fromkeys(graph.nodes, 0.0), graph.on(1 - side)
    for one, chance in slow.draw_chances(graph, law, others, ()).items():
        left = [node for node in others if node != one]
        for node, then in slow.draw_chances(graph, law, left, (one,)).items():
            expected[node] += chance * then
    newcomer = int(np.argmax(history.log.side == side))
    found = snapshot.second_partners(newcomer, snapshot.partners(newcomer))
    assert {history.label_of(at): x for at, x in enumerate(found)} == pytest.approx(expected)


@pytest.mark.parametrize("model", ["random", "degree", "0.3*random + 0.3*closure + 0.4*recent(50)"])
def test_the_search_visits_few_nodes(model, monkeypatch):
    sizes = {"nodes": 20_000, "links_per_node": 2, "internal_links": 0.3}
    history = History(gt.growth.simulate(model, **sizes, side_names=SIDES, rng=1))
    snapshot = Snapshot(history, stages_of(model, sides=SIDES)[0].laws).move_to(len(history.times))
    monkeypatch.setattr(_probabilities, "_MOST_PAIRS_WEIGHED", 600 * 20_000)
    assert likeliest_links(snapshot, 10).is_exhaustive


@pytest.mark.parametrize("directed", [False, True])
def test_a_film_that_every_user_has_does_not_slow_the_search(directed, monkeypatch):
    rng, users, films = np.random.default_rng(0), 6000, 300
    source = np.append(np.arange(users), rng.integers(users, size=3000))
    target = users + np.append(np.zeros(users, int), rng.integers(1, films, 3000))
    net = gt.Network.from_arrays(range(users + films), source, target, directed=directed)
    history = History(net.as_two_mode(names=SIDES))
    laws = stages_of("0.5*degree + 0.5*closure", sides=SIDES)[0].laws
    snapshot = Snapshot(history, laws).move_to(len(history.times))
    # However loose the bounds, the search ends when the films run out.
    monkeypatch.setattr(_probabilities, "_bounds", lambda _, waiting: waiting * 1.0)
    monkeypatch.setattr(_probabilities, "_MOST_PAIRS_WEIGHED", 2 * films * (users + films))
    assert likeliest_links(snapshot, 10).is_exhaustive


def test_no_method_outranks_the_true_law_on_uniform_picks():
    users, films = 1200, 12
    source = np.append(np.zeros(films, int), np.arange(1, users + 1))
    target = users + 1 + np.append(np.arange(films), np.tile(np.arange(films), users // films))
    net = gt.Network.from_arrays(range(users + 1 + films), source, target, source)
    history = History(net.as_two_mode(names=SIDES))
    laws = stages_of("random", sides=SIDES)[0].laws
    ranks = rank_links(history, laws, 1, np.random.default_rng(0))
    assert ranks.reciprocal[:, 0] == pytest.approx(np.mean(1 / np.arange(1, films + 1)))
