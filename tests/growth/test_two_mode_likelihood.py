import math
from itertools import combinations

import numpy as np
import pytest

from graphtide.growth._kernels.likelihood.four_cycles import Method
from graphtide.growth.data.degree_spells import DegreeSpells
from graphtide.growth.data.history import History
from graphtide.growth.inference.fitness._exposure import exposures
from graphtide.growth.inference.signed_weights import lowest_probability
from graphtide.growth.likelihood import passes
from graphtide.growth.likelihood.objective import Likelihood, log_likelihood
from graphtide.growth.model.formula import parse_law
from tests.reference import growth as slow
from tests.reference.growth import TWO_MODE_LAWS, random_two_mode_rows

SIDES = ("user", "movie")
NEWCOMERS = ("new source", "new target")
EXTREME = [
    "power(12)",
    "power(-9)",
    "recent(0.05)",
    "age(0.05)",
    "product(degree^2, same(colour)^3, recent(0.1)^1)",
    "product(age(0.1)^1, recent(0.2)^1)",
    "product(shifted(-2)^1, age(0.1)^1)",
]


def history_of(rows, directed=False, start=None):
    return History(slow.network_of(rows, directed, True, SIDES), start)


def score(rows, model, directed=False, roles=None, start=None):
    history = history_of(rows, directed, start)
    return log_likelihood(history, parse_law(model), roles or history.roles(), history.scored)


def twin(rows, model, directed=False, roles=None):
    return slow.log_likelihood(rows, slow.law_of(model), directed, roles, two_mode=True)


def sessions(rng, users=14, movies=60):
    """Each user in turn takes many movies, one at a time. Some come back."""
    pairs = [
        (user % 10, m) for user in range(users) for m in rng.permutation(movies)[: rng.integers(45)]
    ]
    return [(f"u{user}", f"m{movie}", time) for time, (user, movie) in enumerate(pairs)]


@pytest.mark.parametrize(
    ("model", "directed"), TWO_MODE_LAWS + [(m, way) for m in EXTREME for way in (False, True)]
)
def test_agrees_with_the_slow_twin(model, directed):
    rng = np.random.default_rng(1)
    # Alone, many terms score -inf, which would hide a wrong total.
    mixed = model if "*" in model else f"0.1*random + 0.9*{model}"
    for internal in (0.2, 0.4, 0.6, 0.8, 0.9):
        rows = random_two_mode_rows(rng, steps=24, most_partners=5, internal=internal)
        for text in {model, mixed}:
            expected = twin(rows, text, directed)
            assert score(rows, text, directed) == pytest.approx(expected, abs=1e-9, rel=1e-12)


@pytest.mark.parametrize(("model", "directed"), TWO_MODE_LAWS)
def test_chances_sum_to_one(model, directed):
    # u0 has every movie and m0 every user, so neither can take a link.
    pairs = [(0, 0), (1, 0), (0, 1), (2, 1), (0, 2), (2, 0), (3, 0), (0, 3), (3, 2), (4, 0), (0, 4)]
    rows = [(f"u{user}", f"m{movie}", time // 2) for time, (user, movie) in enumerate(pairs)]

    def total(outcomes):
        grown = (rows + [(*pair, 99) for pair in links] for links in outcomes)
        return sum(math.exp(score(each, model, directed, start=98)) for each in grown)

    for size in (1, 2, 4):
        sets = list(combinations(range(5), size))
        assert total([("u9", f"m{each}") for each in s] for s in sets) == pytest.approx(1, 1e-12)
        assert total([(f"u{each}", "m9") for each in s] for s in sets) == pytest.approx(1, 1e-12)
    free = slow.graph_of(rows, directed, True).free_pairs()
    assert total([pair] for pair in free) == pytest.approx(1, 1e-12)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("side", [0, 1, None])
def test_every_way_to_count_four_cycles_agrees(side, directed, monkeypatch):
    monkeypatch.setattr(passes, "cheapest_method", lambda *_: Method(0.0, side))
    rows, model = random_two_mode_rows(np.random.default_rng(2), 80), "0.2*random + 0.8*closure"
    assert score(rows, model, directed) == pytest.approx(twin(rows, model, directed))


@pytest.mark.parametrize(
    ("walk", "roles", "directed"),
    [
        ("walk", NEWCOMERS, False),
        ("roaming", ("internal",), False),
        ("roaming", ("internal",), True),
        ("cociting", ("new source",), True),
    ],
)
def test_a_users_walk_that_ends_on_the_right_side(walk, roles, directed):
    rows, model = random_two_mode_rows(np.random.default_rng(3), 50), f"0.2*random + 0.8*{walk}"
    assert score(rows, model, directed, roles) == pytest.approx(twin(rows, model, directed, roles))


@pytest.mark.parametrize(("directed", "tied"), [(False, 1), (True, 1), (False, 4)])
@pytest.mark.parametrize(
    "term", ["recent(0.1)", "age(0.3)", "product(degree^1, same(colour)^1, recent(0.5)^1)"]
)
def test_sessions_in_which_a_user_has_taken_all_the_newest(term, directed, tied):
    rows = [(*pair, time // tied) for *pair, time in sessions(np.random.default_rng(4))]
    model = f"0.001*random + 0.999*{term}"
    assert score(rows, model, directed) == pytest.approx(twin(rows, model, directed), abs=1e-8)


@pytest.mark.parametrize("term", ["age(0.2)", "recent(0.2)", "degree"])
def test_a_small_side_that_is_old_and_leaves_many_nodes_full(term):
    rng, rows = np.random.default_rng(5), [("u0", f"m{movie}", 0) for movie in range(3)]
    for user in range(1, 150):
        rows += [(f"u{user}", f"m{movie}", 2 * user) for movie in rng.integers(3, size=2)]
        rows.append((f"u{rng.integers(user + 1)}", f"m{rng.integers(3)}", 2 * user + 1))
    model = f"0.01*random + 0.99*{term}"
    assert score(rows, model) == pytest.approx(twin(rows, model), abs=1e-8)


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(
    ("model", "error"),
    [("random", 1e-9), ("degree", 0.03), ("0.2*random + 0.3*recent(6) + 0.5*closure", 0.03)],
)
def test_large_sets_are_close_to_enumeration(model, error, side):
    rng = np.random.default_rng(6)
    rows = random_two_mode_rows(rng, 90, most_partners=2, internal=0.2)
    graph = slow.graph_of(rows, False, True)
    partners = rng.choice(graph.on(side), 7, replace=False).tolist()
    links = [("x", partner, 99) if side else (partner, "x", 99) for partner in partners]
    exact = math.log(slow.set_chance(graph, slow.law_of(model), partners))
    history = history_of(rows + links, start=98)
    likelihood = Likelihood(history, parse_law(model), history.roles(), history.scored)
    likelihood.sample_orders(likelihood.space.start, 20_000)
    assert likelihood.value(likelihood.space.start) == pytest.approx(exact, abs=error)


def test_random_is_exact_for_huge_sets():
    rows = [(f"u{m % 7}", f"m{m}", 0) for m in range(500)] + [("x", f"m{m}", 1) for m in range(400)]
    assert score(rows, "random") == pytest.approx(-math.log(math.comb(500, 400)))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("partners", [4, 9])
@pytest.mark.parametrize(
    "model", ["power + closure + pfp", "age + recent + product(source.degree, target.degree)"]
)
def test_gradient_matches_differences(model, partners, directed):
    rng = np.random.default_rng(7)
    history = history_of(random_two_mode_rows(rng, 70, partners), directed)
    likelihood = Likelihood(history, parse_law(model), history.roles(), history.scored)
    point = likelihood.space.start + rng.uniform(0, 0.1, len(likelihood.space.start))
    assert likelihood.sample_orders(point) == (partners > 5)
    differences = [
        (likelihood.value(point + step) - likelihood.value(point - step)) / 2e-6
        for step in 1e-6 * np.eye(len(point))
    ]
    gradient = likelihood.value_and_gradient(point).gradient
    assert gradient == pytest.approx(differences, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("partners", [4, 9])
@pytest.mark.parametrize("seed", range(3))
def test_blind_to_row_order_names_and_which_column_a_side_is_in(seed, partners):
    rng = np.random.default_rng(seed)
    rows = random_two_mode_rows(rng, 60, partners)
    model = "0.1*random + 0.2*pfp(0.1) + 0.3*closure + 0.2*recent(3) + 0.2*rank(1)"
    nodes = sorted({node for row in rows for node in row[:2]})
    name = dict(zip(nodes, map(str, rng.permutation(len(nodes))), strict=True))
    shuffled = [rows[place] for place in rng.permutation(len(rows))]
    swapped = [(name[movie], name[user], time) for user, movie, time in shuffled]
    assert score(swapped, model) == pytest.approx(score(rows, model), abs=1e-9)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_the_lowest_signed_chance_is_that_of_a_direct_search(seed, directed):
    rows = random_two_mode_rows(np.random.default_rng(seed), 30, internal=0.7)
    history, model = history_of(rows, directed), "1.4*degree + -0.4*random"
    lowest = dict.fromkeys(history.roles(), math.inf)
    for graph, role, event in slow.events_of(rows, directed, True):
        if role == "internal":
            ends = event[: 2 - directed]
            draws = [graph.free_targets(end) for end in ends]
            draws += [[*filter(graph.free_targets, graph.on(graph.side[end]))] for end in ends]
        else:
            gone = (each for size in range(len(event[0])) for each in combinations(event[0], size))
            draws = [{*graph.on(graph.side[event[0][0]])} - {*each} for each in gone]
        for left in draws:
            chances = slow.draw_chances(graph, slow.law_of(model), left, ())
            lowest[role] = min(lowest[role], min(chances.values()) * len(left))
    for role, expected in lowest.items():
        found = lowest_probability(history, parse_law(model), (role,), history.scored)
        assert found.probability == pytest.approx(expected)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_exposures_give_the_gradient_in_each_nodes_pull(seed, directed):
    rng = np.random.default_rng(seed)
    rows = random_two_mode_rows(rng, 25, internal=0.6)
    history = history_of(rows, directed)
    spells, names = DegreeSpells(history), history.labels_of(np.arange(len(history.degree)))
    logs = rng.normal(0, 1.2, len(names))

    def value(logs):
        own = dict(zip(names, np.exp(logs), strict=True))
        law = [(1.0, lambda graph, node, *_: own[node] * len(graph.near[node]) ** 0.7)]
        return slow.log_likelihood(rows, law, directed, two_mode=True)

    weight = np.exp(logs)[spells.node] * spells.degree**0.7
    surplus = spells.times_chosen(history.roles()) - weight * exposures(spells, weight)
    expected = [(value(logs + d) - value(logs - d)) / 2e-5 for d in 1e-5 * np.eye(len(logs))]
    assert np.bincount(spells.node, surplus) == pytest.approx(expected, abs=1e-3)
