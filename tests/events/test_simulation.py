import json
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats

import graphtide as gt
from graphtide.core.errors import InputError
from graphtide.events.model.effect import Candidates
from graphtide.events.model.formula import parse
from graphtide.events.simulation import simulating
from graphtide.events.simulation._foresight import acts_soon
from graphtide.events.simulation._history import Chooser
from tests.events.test_effects import effects_for, written
from tests.reference import events as slow

SHAPES = ["directed", "undirected", "two-mode"]


def noise(nodes, events, shape="directed", seed=0):
    rng, two = np.random.default_rng(seed), shape == "two-mode"
    source = rng.integers(0, nodes // 2 if two else nodes, events)
    target = (source + rng.integers(1, nodes, events)) % nodes
    return gt.Network.from_arrays(
        map(str, range(nodes)),
        source,
        rng.integers(nodes // 2, nodes, events) if two else target,
        directed=shape == "directed",
        side=np.arange(nodes) // (nodes // 2) if two else None,
    )


@pytest.fixture
def weighed(monkeypatch):
    """Each draw's role, source, time and probabilities."""
    draws, odds = [], Chooser.odds

    def spy(self, source=-1, count=1):
        sources, targets, found = odds(self, source, count)
        pairs = list(zip(sources.tolist(), targets.tolist(), strict=True))
        assert len(set(pairs)) == len(pairs)
        now = self._history.times[self._history.step]
        draws.append((self._role, source, now, dict(zip(pairs, found / found.sum(), strict=True))))
        return sources, targets, found

    monkeypatch.setattr(Chooser, "odds", spy)
    return draws


@pytest.mark.parametrize("roles", [["target"], ["source", "target"], ["pair"]])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(4))
def test_each_draw_reads_the_simulated_past_as_brute_force_does(
    small_log, weighed, seed, shape, roles
):
    net, (listed, self_loops) = small_log(seed, shape, events=12), divmod(seed, 2)
    model = "; ".join(f"{role}: {written(effects_for(shape, role), seed)}" for role in roles)
    pool = ("seen", "all")[listed]
    twin = gt.events.simulate(net, model, self_loops=self_loops, candidates=pool, rng=seed)
    assert twin.time.tolist() == net.time[(net.source != net.target) | bool(self_loops)].tolist()
    assert self_loops or (twin.source != twin.target).all()
    assert {draw[0] for draw in weighed} == set(roles)
    for role, source, now, found in weighed:
        if role == "pair" and shape == "undirected":
            found = {tuple(sorted(pair)): each for pair, each in found.items()}
        terms = parse(model)[role]
        expected = slow.probabilities(twin, role, terms, source, now, listed, self_loops)
        assert found == pytest.approx(expected, rel=1e-3, abs=1e-9)


@pytest.mark.parametrize("rivals", [0, 3])
def test_draws_come_as_often_as_their_probabilities_say(rivals):
    net, model = noise(5, 60), "0.8*inertia(4) + 1.5*ab_ba + -0.5*popularity(window=3)"
    terms, came, due = parse(model)["target"], Counter(), Counter()
    for seed in range(25):
        twin = gt.events.simulate(net, model, candidates="all", rivals=rivals, rng=seed)
        for i, j, now in list(zip(*twin.events[:3], strict=True))[10:]:
            found = slow.probabilities(twin, "target", terms, i, now, listed=True)
            for place, pair in enumerate(sorted(found, key=found.get)):
                came[place] += pair == (i, j)
                due[place] += found[pair]
    assert stats.chisquare(list(came.values()), list(due.values())).pvalue > 0.01


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("role", ["source", "target", "pair"])
def test_a_short_list_gives_the_likely_candidates_their_due(weighed, shape, role):
    net = noise(40 if role == "pair" else 300, 400, shape)
    memory = "activity(30)" if role == "source" else "inertia(30)"
    model = f"{role}: 2*{memory} + 0.5*popularity(100) + 1*newcomer"
    twin = gt.events.simulate(net, model, rivals=200 if role == "pair" else 64, rng=1)
    terms, gaps = parse(model)[role], []
    for _, source, now, found in [each for each in weighed if each[0] == role][100::15]:
        if role == "pair" and shape == "undirected":
            found = {tuple(sorted(pair)): each for pair, each in found.items()}
        expected = slow.probabilities(twin, role, terms, source, now)
        assert found.keys() <= expected.keys()
        likeliest = max(expected, key=expected.get)
        gaps.append(found.get(likeliest, 0) / expected[likeliest])
    assert np.mean(gaps) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("shape", "nodes", "rivals", "model"),
    [
        ("directed", 30, None, "source: 0.5*popularity(9); target: 1*inertia(50) + 2*ab_ba"),
        ("directed", 12, None, "pair: 0.7*inertia(20) + 1*reciprocity(5) + 0.5*ab_by"),
        ("directed", 500, 64, "1*inertia + 2*reciprocity(500) + 0.9*popularity(20)"),
        ("undirected", 14, None, "pair: 0.8*inertia(20) + -0.4*activity(5)"),
        ("two-mode", 40, None, "1*inertia(100) + 0.5*popularity(5) + 0.6*again"),
    ],
)
def test_a_fit_to_a_simulated_log_recovers_its_model(shape, nodes, rivals, model):
    net = noise(nodes, 3000, shape)
    twin = gt.events.simulate(net, model, candidates="all", rivals=rivals, rng=2)
    formula = parse(model)
    free = "; ".join(f"{r}: {' + '.join(t.effect for t in terms)}" for r, terms in formula.items())
    found = gt.events.fit(twin, free, candidates="all", rng=1).parameters
    truth = [term.weight for terms in formula.values() for term in terms]
    for each, weight in zip(found, truth, strict=True):
        assert abs(each.estimate - weight) < 3.5 * each.std_error < abs(weight)


def test_many_sources_at_few_times_get_a_short_list(weighed, monkeypatch):
    monkeypatch.setattr(simulating, "_EXACT_ROWS", 10_000)
    net = noise(400, 200)
    gt.events.simulate(replace(net, time=net.time // 100), "1*inertia", candidates="all", rng=1)
    assert max(len(draw[3]) for draw in weighed) < 200


@pytest.mark.parametrize("candidates", ["seen", "all"])
@pytest.mark.parametrize("rivals", [0, 4])
def test_a_message_to_many_goes_to_as_many(candidates, rivals):
    rng = np.random.default_rng(0)
    target = np.concatenate([2 + rng.choice(300, 20, replace=False) for _ in range(10)])
    time = np.arange(200) // 20
    net = gt.Network.from_arrays(range(302), time % 2, target, time, directed=True)
    twin = gt.events.simulate(net, "4*inertia(inf)", candidates=candidates, rivals=rivals, rng=1)
    assert twin.to_frame().n_unique(["source", "target", "time"]) == 200


def test_the_wait_until_a_target_acts_is_read_by_hand():
    times, step, source = np.array([10, 12, 20]), np.array([0, 1, 2, 2]), np.array([0, 1, 0, 1])
    effect = acts_soon(times, step, source).make(None, ())
    targets, choice = np.array([0, 1, 2, -1, 1, 1]), np.array([0, 0, 0, 0, 1, 2])
    found = effect.values(Candidates(0 * targets, targets, choice, times, {}))
    assert np.expm1(found) == pytest.approx([1, 5, 0, 0, 10 / 8, 0])


def test_sources_that_ignore_the_past_say_nothing_of_the_targets():
    net = gt.events.simulate(noise(30, 600), "2*inertia(50)", rng=1)
    assert "how soon" not in " ".join(gt.events.simulate(net, "inertia(50)", rng=1).origin.notes)


def test_fitted_effects_do_not_run_away():
    """The model comes from a short log in which the rich get richer, and is run for longer."""
    net = noise(40, 2000)
    young = gt.events.simulate(net.until(300), "3*inertia(inf)", candidates="all", rng=1)
    model = gt.events.fit(young, "inertia(inf)", candidates="all")
    free, held = (
        gt.events.check_simulation(net, gt.events.simulate(net, model, unbounded=each, rng=1))
        for each in (True, False)
    )
    assert (free.ran_away, held.ran_away) == (True, False)


@pytest.mark.parametrize("role", ["target", "pair"])
@pytest.mark.parametrize("directed", [False, True])
def test_a_fitted_model_is_held_to_twice_the_real_pairs(role, directed):
    rng = np.random.default_rng(1)
    source, target = rng.integers(60, size=(2, 80))[:, rng.integers(80, size=1000)]
    net = gt.Network.from_arrays(range(60), source, target, directed=directed)
    # Fitted to a log that seldom repeats, the model would go on making new pairs.
    other = gt.Network.from_arrays(range(60), *rng.integers(60, size=(2, 300)), directed=directed)
    model = gt.events.fit(other, f"{role}: inertia", rng=1)
    free, held = (gt.events.simulate(net, model, unbounded=each, rng=1) for each in (True, False))
    assert gt.events.check_simulation(net, free).ran_away
    assert len(held.links().time) <= 2 * len(net.links().time) + 110
    assert "flatters its repeats" in held.origin.notes[-1] + held.origin.notes[-2]
    assert held.present().sum() == net.present().sum()


def test_a_seed_repeats_the_log_and_ties_keep_their_shape():
    ends = [0, 0, 0, 1, 2, 2, 3], [1, 1, 2, 0, 3, 1, 0], [1, 1, 1, 2, 3, 3, 4]
    net = gt.Network.from_arrays("abcd", *ends, directed=True)
    model = "source: 0.1*activity; target: 0.1*inertia"
    for seed in range(5):
        one, two = (gt.events.simulate(net, model, rng=seed) for _ in range(2))
        assert np.array_equal(one.events[:3], two.events[:3])
        assert len(set(one.source[:3])) == len(set(one.target[:2])) == 1
    assert gt.events.simulate(net, model, sources="real").source.tolist() == ends[0]


def test_a_node_without_events_is_no_newcomer():
    net = noise(100, 200).until(20)
    twin = gt.events.simulate(net, "pair: 9*newcomer", rng=1)
    assert twin.present().tolist() == net.present().tolist()


def test_only_nodes_within_their_spells_are_drawn():
    net = noise(6, 200).with_spells([0, 1], [0, 120], [50, 300])
    twin = gt.events.simulate(net, "source: random; target: random", rng=1)
    when = [twin.time[(twin.source == node) | (twin.target == node)] for node in (0, 1)]
    assert when[0].max() < 50
    assert when[1].min() >= 120


def test_dates_and_covariates_are_read():
    days = np.datetime64("2024-01-01") + np.arange(70)
    net = gt.Network.from_arrays("abcd", [0] * 70, [1] * 70, days, directed=True)
    near = pl.DataFrame({"source": ["a"], "target": ["c"], "near": [1]})
    model = "60*product(weekend, covariate(near)) + -30*covariate(near)"
    twin = gt.events.simulate(net, model, covariates=near, candidates="all", rng=1)
    assert (twin.target == 2).tolist() == [day % 7 >= 5 for day in range(70)]


@pytest.mark.parametrize("model", ["inertia", "pair: inertia", "source: activity"])
@pytest.mark.parametrize("times", [[1], [1, 1, 1], [0.5, 0.5, 2.5]])
@pytest.mark.parametrize("sources", ["real", "model"])
def test_two_nodes_can_only_meet_each_other(model, times, sources):
    net = gt.Network.from_arrays("ab", [0] * len(times), [1] * len(times), times)
    twin = gt.events.simulate(net, model, sources=sources, rng=1)
    assert (twin.source + twin.target).tolist() == [1] * len(times)
    assert not gt.events.check_simulation(net, twin).ran_away


def test_the_check_measures_by_hand():
    net = gt.Network.from_arrays("abc", [0, 1, 0, 0, 2], [1, 0, 1, 2, 2], directed=True)
    other = gt.Network.from_arrays("abc", [0] * 20, [1] * 20, directed=True)
    found = gt.events.check_simulation(net, other, rng=1)
    assert {c.name: (c.real, c.simulated, c.close) for c in found.checks} == {
        "reciprocity": (pytest.approx(2 / 3), 0, False),
        "repeats": (0.25, pytest.approx(19 / 20), False),
        "max_degree": (2, 1, True),
        "busiest_pair": (2, 20, False),
        "nodes": (3, 2, True),
    }
    assert found.ran_away
    assert "ran away" in found.summary()


def test_what_does_not_fit_the_model_is_refused():
    net = noise(8, 40)
    model = gt.events.fit(net, "inertia")
    for options in ({"candidates": "all"}, {"self_loops": True}, {"sources": "?"}, {"rivals": -1}):
        with pytest.raises(InputError):
            gt.events.simulate(net, model, **options)
    with pytest.raises(InputError, match="one mode"):
        gt.events.simulate(noise(8, 40, "two-mode"), model)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_command_writes_the_log_and_checks_it(run, tmp_path, shape):
    edges, model, out = (tmp_path / name for name in ("e.csv", "m.json", "twin.csv"))
    gt.io.write(noise(20, 300, shape), edges)
    flags = [f"--{shape}"] * (shape != "undirected")
    assert run("events", "fit", edges, *flags, "--model", "inertia", "-o", model).exit_code == 0
    for given in ([], ["--model", model], ["--model", "inertia(9)"]):
        done = run("events", "simulate", edges, *flags, *given, "-o", out, "--seed", 3, "--json")
        said = json.loads(done.stdout)
        assert (said["events"], said["ran_away"], said["provenance"]["seed"]) == (300, False, 3)
        assert all(each["close"] for each in said["checks"] if each["name"] == "repeats")
        assert gt.read(out, two_mode=shape == "two-mode").event_count == 300


@pytest.mark.slow
def test_a_real_log_is_matched_better_than_by_a_shuffle(shared_data):
    net = gt.read(shared_data / "events/uci.csv.gz", directed=True)
    net = net.until(int(net.time[6000]))
    found = gt.events.check_simulation(net, gt.events.simulate(net, rng=1), rng=1)
    assert not found.ran_away
    for each in found.checks[:2]:
        assert abs(each.simulated - each.real) < abs(each.shuffled - each.real) / 2
