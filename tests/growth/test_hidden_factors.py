"""Teams in twins and futures, and the fitness of each node."""

from collections import defaultdict
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import graphtide as gt
from graphtide.growth._kernels.simulate.draws import NO_SEAT, NO_SEATS, OPEN
from graphtide.growth.data.history import History
from graphtide.growth.data.outer_model import copied_links, replayed
from graphtide.growth.drawing import simulator
from graphtide.growth.forecasting._outer_bootstrap import OuterBootstrap
from graphtide.growth.forecasting._probabilities import Snapshot
from graphtide.growth.likelihood.objective import log_likelihood
from graphtide.growth.model.formula import parse_law
from tests.reference import growth as slow
from verification.hidden_fitness import Pulls

RANDOM = [(0, {"new": simulator.BLIND})]


def papers(seed, count=120, at_a_time=1, founders=40):
    """Each paper links all its authors: one to three new ones, and up to three old."""
    rng, nodes, old = np.random.default_rng(seed), founders, founders
    rows = [(node, (node + 1) % founders, 0) for node in range(founders)]
    for paper in range(count):
        old = nodes if paper % at_a_time == 0 else old
        new = range(nodes, nodes := nodes + int(rng.integers(1, 4)))
        authors = rng.permutation([*new, *rng.choice(old, rng.integers(4), replace=False)])
        rows += [(*pair, 1 + paper // at_a_time) for pair in combinations(authors.tolist(), 2)]
    return rows


def clustering(tail, head):
    return nx.average_clustering(nx.Graph(zip(tail.tolist(), head.tolist(), strict=True)))


def assert_simple(tail, head, directed):
    key = tuple if directed else frozenset
    pairs = {key(pair) for pair in zip(tail.tolist(), head.tolist(), strict=True)}
    assert len(pairs) == len(tail)
    assert (tail != head).all()
    assert min(tail.min(), head.min()) == 0


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("at_a_time", [1, 10])
def test_seats_are_those_of_brute_force(directed, at_a_time):
    rows = papers(1, at_a_time=at_a_time)
    rows += [(head, tail, time) for tail, head, time in rows[::7]]
    plan = replayed(History(slow.network_of(rows, directed)))
    sizes = np.bincount(plan.seat[plan.seat != NO_SEAT])
    assert sorted(sizes) == sorted(map(len, slow.seats_of(rows, directed)))
    assert (np.column_stack([plan.tail, plan.head])[plan.seat != NO_SEAT] == OPEN).all()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("at_a_time", [1, 10])
def test_twins_keep_the_triangles_of_teams(directed, at_a_time):
    history = History(slow.network_of(papers(2, at_a_time=at_a_time), directed))
    plan, rng = replayed(history), np.random.default_rng(0)
    real = clustering(history.log.tail, history.log.head)
    twin = simulator.fill(plan, RANDOM, directed, rng)
    assert_simple(*twin, directed)
    assert clustering(*twin) == pytest.approx(real, abs=0.04)
    apart = simulator.fill(plan._replace(seat=NO_SEATS), RANDOM, directed, rng)
    assert clustering(*apart) < real / 2


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("model", ["power(4)", "0.1*recent(2) + 0.9*copying"])
def test_a_copy_that_would_repeat_a_link_is_drawn_afresh(model, directed):
    rows = papers(3, 60, at_a_time=6)
    history = History(slow.network_of(rows + [(b, a, time) for a, b, time in rows[::3]], directed))
    plan, laws = replayed(history), {"new": parse_law(model).filled()}
    assert copied_links(plan) > 50
    for rng in map(np.random.default_rng, range(5)):
        assert_simple(*simulator.fill(plan, [(0, laws)], directed, rng), directed)


def test_a_walk_starts_from_copied_partners():
    ring = [(node, (node + 1) % 200, 0) for node in range(200)]
    team = [("a", "b", 1), ("a", 0, 1), ("b", 50, 1), ("b", 0, 1)]
    others = [(f"n{node}", node, 2) for node in range(200)]
    like = slow.network_of(ring + team + others)
    for seed in range(5):
        partners = defaultdict(set)
        for new, old, _ in slow.rows_of(gt.growth.simulate("copying", like=like, rng=seed)):
            partners[new].add(old)
        (shared,), (own,) = partners["a"] - {"b"}, partners["b"] - partners["a"]
        assert shared in partners["b"]
        assert (int(own) - int(shared)) % 200 in (1, 199)


def test_the_triangles_that_hubs_close_by_chance_are_no_teams():
    rng = np.random.default_rng(4)
    # Newcomers come in linked pairs, and each picks its own partners.
    rows = [(node, node + 1, 0) for node in range(9)]
    rows += [(node, node + 1, node // 100) for node in range(100, 1000, 2)]
    rows += [(n, old, n // 100) for n in range(100, 1000) for old in rng.choice(10, 2, False)]
    assert len(slow.seats_of(rows, False)) > 50
    assert not len(replayed(History(slow.network_of(rows))).seat)


def test_a_shadow_draws_every_choice():
    history = History(slow.network_of(papers(5)))
    with_seats, without = (
        simulator.fill(plan, RANDOM, False, np.random.default_rng(1), shadowed=history.log)
        for plan in (replayed(history), replayed(history)._replace(seat=NO_SEATS))
    )
    assert np.array_equal(with_seats, without)


def test_copies_count_as_copied():
    ring = [(node, (node + 1) % 100, 0) for node in range(100)]
    paper = [(*pair, 1) for pair in combinations(["a", "b", 0, 50], 2)]
    others = [(f"n{node}", node, 2 + node) for node in range(94)]
    twins = gt.growth.twins(slow.network_of(ring + paper + others), "random", count=4, rng=1)
    # Of the paper's six links, two are drawn.
    assert twins.copied_share == pytest.approx(104 / 200)


@pytest.mark.parametrize("horizon", [7, 600])
def test_futures_keep_the_triangles_of_teams(horizon):
    history, rng = History(slow.network_of(papers(6, at_a_time=20))), np.random.default_rng(2)
    plan, _ = OuterBootstrap.of(history, range(3, len(history.times))).continued(horizon, rng)
    future = simulator.fill(plan, RANDOM, False, rng)
    assert_simple(*future, False)
    real = clustering(history.log.tail, history.log.head)
    assert clustering(*future) == pytest.approx(real, abs=0.05)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("two_mode", [False, True])
@pytest.mark.parametrize("term", ["fitness(3)", "product(fitness(1)^2, closure^0.3, age(50)^1)"])
def test_fitness_between_reviews_is_that_of_the_slow_twin(term, two_mode, directed):
    draw = slow.random_two_mode_rows if two_mode else slow.random_rows
    rows = draw(np.random.default_rng(7), steps=130, most_partners=2, internal=0.85, tied=0.2)
    history = History(slow.network_of(rows, directed, sides=("u", "m") if two_mode else None))
    found = log_likelihood(history, parse_law(term), history.roles(), history.scored)
    expected = slow.log_likelihood(rows, slow.law_of(term), directed, two_mode=two_mode)
    assert found == pytest.approx(expected, rel=1e-11)


def test_a_law_that_takes_over_finds_each_fitness_as_last_judged():
    net = gt.growth.simulate("fitness(2)", nodes=150, links_per_node=1, internal_links=2, rng=1)
    # Under a positive exponent, weights are renewed as they are drawn, and so use up other numbers.
    plan, laws = replayed(History(net)), {"new": parse_law("product(fitness(2)^-1)").filled()}
    twin = simulator.fill(plan, [(0, laws)], False, np.random.default_rng(3))
    relay = simulator.fill(plan, [(0, laws), (401, laws)], False, np.random.default_rng(3))
    assert np.array_equal(twin, relay)


def test_a_forecast_weighs_each_fitness_as_last_judged():
    rows = slow.random_rows(np.random.default_rng(5), steps=200, internal=0.6, tied=0.1)
    history, law = History(slow.network_of(rows)), slow.law_of("fitness(2)")
    snapshot = Snapshot(history, {"new": parse_law("fitness(2)").filled()})
    graph = slow.Graph(False)
    for count, batch in enumerate(slow.batches_of(rows, False), 1):
        graph.add(batch)
        if count % 3 == 0:
            chances = slow.draw_chances(graph, law, graph.nodes, ())
            expected = [chances[int(history.label_of(node))] for node in range(len(chances))]
            assert snapshot.move_to(count).partners(0) == pytest.approx(expected)


def test_the_variance_of_fixed_pulls_is_recovered():
    found = Pulls(1, 3, nodes=4000).recovery(30)
    assert found.mean == pytest.approx(1, abs=0.04)
    assert found.coverage >= 0.85


def test_nodes_that_are_alike_have_no_fitness():
    net = gt.growth.simulate("random", nodes=3000, links_per_node=2, rng=1)
    assert gt.growth.fit(net, "fitness").parameter("fitness", "variance").high < 0.05


def test_the_search_finds_fixed_pulls():
    grown = Pulls(2, 3, nodes=2000).history(1)
    law = gt.growth.fit(
        gt.Network.from_arrays(grown.labels, grown.source, grown.target, grown.time)
    )
    assert law.parameter("fitness", "variance").estimate == pytest.approx(2, rel=0.2)
