import math
from itertools import combinations, permutations

import numpy as np
import pytest

import graphtide as gt
from graphtide.growth._kernels.likelihood.mixture import MAX_ORDERED
from graphtide.growth.data.history import History
from graphtide.growth.likelihood.objective import Likelihood
from graphtide.growth.model.formula import parse_law
from graphtide.growth.model.terms import BUILT_IN
from tests.reference import growth as slow
from tests.reference.growth import LAWS, network_of, random_rows

EXTREME = ["power(12)", "power(-9)", "recent(0.05)", "age(0.05)", "pfp(4)"]


def score(rows, model, directed=False, **options):
    return gt.growth.fit(network_of(rows, directed, True), model, **options).log_likelihood


def likelihood_of(net, model):
    history = History(net)
    return Likelihood(history, parse_law(model), history.roles(), history.scored)


@pytest.mark.parametrize(
    ("model", "value", "c0"),
    [
        ("random", -12.968629277, 1.0),
        ("degree", -13.575997240, 0.941071),
        ("power(1.5)", -14.480854601, 0.859656),
        ("pfp(0.048)", -13.626044495, 0.936373),
        ("0.5*random + 0.5*degree", -13.075610896, 0.989359),
        ("0.7*degree + 0.3*triangles", -13.056949712, 0.991207),
    ],
)
def test_known_values(shared_data, model, value, c0):
    fit = gt.growth.fit(gt.read(shared_data / "growth" / "tiny.txt"), model)
    assert fit.choices == 10
    assert fit.log_likelihood == pytest.approx(value, abs=1e-9)
    assert fit.c0 == pytest.approx(c0, abs=1e-6)


def test_every_term_has_a_case():
    terms = [term for model, _ in LAWS for term in parse_law(model).terms]
    shorthands = {"product", "attachment"}
    assert {factor.name for term in terms for factor in term.factors} >= BUILT_IN - shorthands


@pytest.mark.parametrize(
    ("model", "directed"), LAWS + [(model, way) for model in EXTREME for way in (False, True)]
)
def test_agrees_with_the_slow_twin(model, directed):
    rng = np.random.default_rng(1)
    # Alone, many terms score -inf, which would hide a wrong total.
    mixed = model if "*" in model else f"0.1*random + 0.9*{model}"
    for internal in (0.2, 0.4, 0.6, 0.8, 0.9):
        rows = random_rows(rng, steps=18, most_partners=5, internal=internal)
        for text in {model, mixed}:
            expected = slow.log_likelihood(rows, slow.law_of(text), directed)
            assert score(rows, text, directed) == pytest.approx(expected, abs=1e-9, rel=1e-12)


@pytest.mark.parametrize(("model", "directed"), LAWS)
def test_chances_sum_to_one(model, directed):
    # Node 0 is linked to all others, so it can take no more links.
    pairs = [(0, 1), (1, 2), (0, 2), (2, 3), (0, 3), (0, 4), (3, 2), (0, 5), (5, 1)]
    rows = [(*pair, time // 2) for time, pair in enumerate(pairs)]

    def total(events):
        # The events share a time, so each is scored against the same graph.
        net = network_of(rows + [(*pair, 99) for pair in events], directed, True)
        history = History(net, 98)
        (role,) = history.roles()
        likelihood = Likelihood(history, parse_law(model), (role,), history.scored)
        return likelihood.value(likelihood.space.start)

    for size in (1, 2, 3, 5):
        sets = combinations(range(6), size)
        values = [total([(9, partner) for partner in partners]) for partners in sets]
        assert np.exp(values).sum() == pytest.approx(1, abs=1e-12)
    graph = slow.graph_of(rows, directed)
    assert np.exp([total([pair]) for pair in graph.free_pairs()]).sum() == pytest.approx(1, 1e-12)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    ("partners", "sampled"), [(4, False), (9, False), (9, True)], ids=["exact", "free", "sampled"]
)
@pytest.mark.parametrize(
    "model",
    [
        "random + degree + triangles + singleton",
        "power + closure + pfp",
        "age + recent + random",
        "stepping + power + walk",
    ],
)
def test_gradient_matches_differences(model, partners, sampled, directed):
    rng = np.random.default_rng(2)
    net = network_of(random_rows(rng, steps=60, most_partners=partners), directed, True)
    likelihood = likelihood_of(net, model)
    point = likelihood.space.start + rng.uniform(0, 0.1, len(likelihood.space.start))
    assert likelihood.has_large_sets == (partners > 5)
    if sampled:
        assert likelihood.sample_orders(point)
    differences = [
        (likelihood.value(point + step) - likelihood.value(point - step)) / 2e-6
        for step in 1e-6 * np.eye(len(point))
    ]
    assert likelihood.value_and_gradient(point).gradient == pytest.approx(
        differences, rel=1e-5, abs=1e-5
    )


def test_the_subset_sum_is_the_sum_over_orders():
    graph = slow.graph_of(random_rows(np.random.default_rng(3)), False)
    law, partners = slow.law_of("0.5*degree + 0.5*closure"), graph.nodes[:4]
    by_orders = sum(
        math.prod(
            slow.draw_chances(graph, law, set(graph.nodes) - set(order[:at]), order[:at])[node]
            for at, node in enumerate(order)
        )
        for order in permutations(partners)
    )
    assert slow.set_chance(graph, law, partners) == pytest.approx(by_orders)


@pytest.mark.parametrize("size", [6, 7, 8])
@pytest.mark.parametrize(
    ("model", "error"),
    [
        ("random", 1e-9),
        ("degree", 0.02),
        ("0.3*random + 0.7*power(2)", 0.1),
        ("0.5*degree + 0.5*recent(6)", 0.1),
        ("0.2*random + 0.3*degree + 0.5*closure", 0.15),
    ],
)
def test_large_sets_are_close_to_enumeration(model, error, size):
    base = gt.growth.simulate("degree", nodes=40, links_per_node=2, rng=size)
    rows = slow.rows_of(base)
    graph, rng = slow.graph_of(rows, False), np.random.default_rng(size)
    for _ in range(2):
        partners = rng.choice(graph.nodes, size, replace=False).tolist()
        found = score(rows + [("x", partner, 99) for partner in partners], model, start=98)
        exact = math.log(slow.set_chance(graph, slow.law_of(model), partners))
        assert found == pytest.approx(exact, abs=error)


@pytest.mark.parametrize("seed", range(3))
def test_many_sampled_orders_reach_the_exact_value_under_several_walks(seed):
    model = "0.1*random + 0.2*stepping + 0.2*closure + 0.3*walk + 0.2*roaming"
    rows = slow.rows_of(gt.growth.simulate("degree", nodes=30, links_per_node=2, rng=seed))
    graph = slow.graph_of(rows, False)
    partners = np.random.default_rng(seed).choice(graph.nodes, 7, replace=False).tolist()
    history = History(network_of(rows + [("x", partner, 99) for partner in partners]), 98)
    likelihood = Likelihood(history, parse_law(model), ("new",), history.scored)
    likelihood.sample_orders(likelihood.space.start, 60_000)
    exact = math.log(slow.set_chance(graph, slow.law_of(model), partners))
    assert likelihood.value(likelihood.space.start) == pytest.approx(exact, abs=0.015)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("term", ["closure", "walk"])
def test_walks_between_hubs(term, directed):
    rng, rows = np.random.default_rng(4), [(0, 1, 0), (1, 2, 0), (2, 3, 0)]
    for node in range(4, 190):
        hubs = rng.choice(3, rng.integers(1, 3), replace=False).tolist()
        rows += [(node, hub, node // 2) for hub in hubs]
        if node % 5 == 0:
            rows.append((int(rng.integers(3)), int(rng.integers(3, node)), node // 2))
    assert min(len(slow.graph_of(rows[:200], directed).near[hub]) for hub in range(3)) > 48
    model = f"0.3*random + 0.7*{term}"
    expected = slow.log_likelihood(rows, slow.law_of(model), directed)
    assert score(rows, model, directed) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("size", [MAX_ORDERED, MAX_ORDERED + 1])
@pytest.mark.parametrize("term", ["closure", "walk"])
def test_walks_in_huge_sets(term, size):
    rows = slow.rows_of(gt.growth.simulate("degree", nodes=400, links_per_node=2, rng=5))
    graph = slow.graph_of(rows, False)
    partners = graph.nodes[:size]
    net = network_of(rows + [("x", partner, 999) for partner in partners])
    history = History(net, 998)
    likelihood = Likelihood(
        history, parse_law(f"0.5*random + 0.5*{term}"), ("new",), history.scored
    )

    weight = slow.weight_function(term)

    def paths(node, starts):
        return weight(graph, node, set(starts) - {node}, None)

    reach = {node: sum(paths(end, [node]) for end in graph.nodes) for node in partners}
    uniform = math.exp((math.lgamma(401 - size) - math.lgamma(401)) / size)
    later = np.array([paths(v, partners) / (sum(reach.values()) - reach[v]) for v in partners])
    chances = uniform / 2 + (uniform + (size - 1) * later) / size / 2
    expected = math.lgamma(size + 1) + np.log(chances).sum()
    assert likelihood.value(likelihood.space.start) == pytest.approx(expected)


def test_random_is_exact_for_huge_sets():
    rows = [(node, node + 1, 0) for node in range(999)] + [("x", node, 1) for node in range(700)]
    assert score(rows, "random") == pytest.approx(-math.log(math.comb(1000, 700)))


@pytest.mark.parametrize("model", ["recent(0.5)", "age(0.7)"])
def test_short_memories_over_a_long_history(model):
    model = f"0.1*random + 0.9*{model}"
    net = gt.growth.simulate(model, nodes=150, links_per_node=2, internal_links=1, rng=6)
    expected = slow.log_likelihood(slow.rows_of(net), slow.law_of(model))
    assert gt.growth.fit(net, model).log_likelihood == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("role", ["new", "internal"])
@pytest.mark.parametrize("kind", [{}, {"directed": True}, {"two_mode": True}])
def test_a_stretch_read_from_the_whole_pass_equals_its_own_pass(kind, role):
    law = parse_law("random + power(0.7) + activity(9) + product(fitness(1)^1, age(30)^1)")
    sizes = {"nodes": 200, "links_per_node": 2, "internal_links": 2}
    net = gt.growth.simulate("degree", **sizes, **kind, rng=1)

    def score(history, batches):
        roles = (history.new_roles[0] if role == "new" else role,)
        likelihood = Likelihood(history, law, roles, batches)
        found = likelihood.value_and_gradient(likelihood.space.start)
        return found.value, *found.gradient

    history = History(net)
    for batches in (range(90, 300), history.scored, range(40, 200), range(300, 500)):
        assert score(history, batches) == score(History(net), batches)
