import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import graphtide as gt
from graphtide.core.errors import InputError, UnsuitableError
from graphtide.events.data import sweep
from graphtide.events.data.design import design_of, sample_of
from graphtide.events.data.log import EventLog
from graphtide.events.inference.logit import Logit
from graphtide.events.model.effects import RULES
from graphtide.events.model.formula import parse
from verification.event_intervals import recovery
from verification.event_logs import HALF_LIFE, WEIGHTS, mail

MODEL = " + ".join(WEIGHTS)


@pytest.fixture(scope="module")
def log():
    return mail(0, nodes=60)


def fitted(run, folder, edges, nodes, model):
    flags = "--directed", "--nodes-file", folder / nodes, "--model", model, "--json"
    return json.loads(run("events", "fit", folder / edges, *flags).stdout)


def test_goldfishs_fit_of_calls(run, shared_data):
    model = "inertia + reciprocity + transitivity"
    found = fitted(run, shared_data / "events", "calls.csv", "calls-actors.csv", model)
    numbers = [(round(p["estimate"], 5), round(p["std_error"], 5)) for p in found["parameters"]]
    assert numbers == [(5.19690, 0.17397), (1.39802, 0.17300), (-0.23036, 0.21554)]
    assert (round(found["log_likelihood"], 2), found["choices"]) == (-696.72, 439)


def test_relevents_fit_of_radio_calls(run, shared_data):
    found = fitted(run, shared_data / "events", "wtc.csv", "wtc-actors.csv", "pair: attr(icr)")
    (icr,) = found["parameters"]
    # relevent prints 2.104464. The root of the score equation, found directly, is 2.104466.
    assert (round(icr["estimate"], 6), round(icr["std_error"], 6)) == (2.104466, 0.069817)
    assert round(-2 * found["log_likelihood"], 3) == 6193.998


@pytest.mark.parametrize("role", ["source", "target", "pair"])
@pytest.mark.parametrize("shape", ["directed", "undirected", "two-mode"])
@pytest.mark.parametrize("listed", [False, True])
def test_sampled_rivals_stand_for_all_the_candidates(small_log, shape, role, listed):
    events = EventLog(small_log(1, shape), closed=(listed, listed))
    terms = parse("activity(3) + popularity")["target"]

    def log_likelihoods(rivals):
        questions = events.observed(role)
        sample = sample_of(
            events, role, questions, 2, rivals=rivals, most=None, seed=1, executor=None
        )
        return Logit(design_of(sample, terms)).log_likelihoods(np.array([0.5, 0.2]), among_all=True)

    assert log_likelihoods(10_000) == pytest.approx(log_likelihoods(0), abs=0.08)


def test_the_order_of_tied_rows_and_the_count_of_workers_change_nothing(log, monkeypatch):
    time = log.time // 10
    order = np.random.default_rng(0).permutation(log.event_count)
    one, other = (
        gt.Network.from_arrays(log.labels, log.source[at], log.target[at], time[at], directed=True)
        for at in (slice(None), order)
    )
    alone = gt.events.fit(one, MODEL, rivals=5, rng=1)
    monkeypatch.setattr(sweep, "_ROWS_A_TASK", 1)
    monkeypatch.setattr(sweep, "_BLOCK_ROWS", 100)
    with ThreadPoolExecutor(3) as executor:
        assert gt.events.fit(other, MODEL, rivals=5, rng=1, executor=executor) == alone


def test_a_cluster_gives_the_same_answers(log, dask_executor):
    def answers(executor):
        model = gt.events.fit(log, MODEL, rivals=5, rng=1, executor=executor)
        return (
            model,
            gt.events.score(log, model, log.to_frame().tail(5), executor=executor),
            gt.events.evaluate(log, MODEL, rng=1, executor=executor).mrr,
            gt.events.predict(log, model, horizon=50, rng=1, executor=executor).pairs,
        )

    assert answers(dask_executor) == answers(None)


def test_a_half_life_is_fitted_to_its_best(log):
    found = gt.events.fit(log, "inertia + reciprocity(fit)", candidates="all")
    best = found.parameter("reciprocity", "half_life")
    assert best.low < HALF_LIFE < best.high
    for factor in (0.95, 1.05):
        near = gt.events.fit(
            log, f"inertia + reciprocity({best.estimate * factor})", candidates="all"
        )
        assert near.log_likelihood < found.log_likelihood
    assert found.aic == pytest.approx(6 - 2 * found.log_likelihood)


def test_effects_that_are_the_same_are_named(log):
    found = gt.events.fit(log, "inertia + log(inertia) + source.activity + rank", candidates="all")
    assert [each.unsettled for each in found.parameters] == ["confounded"] * 3 + [None]
    assert "can't be told from the other effects" in found.summary()


def test_separation_is_named():
    net = gt.Network.from_arrays("abcd", [0, 1] * 10 + [2], [1, 0] * 10 + [3], directed=True)
    found = gt.events.fit(net, "inertia", candidates="all")
    assert (found.parameters[0].unsettled, found.parameters[0].p_value) == ("separated", None)
    assert "separation" in found.summary()


def test_a_finding_is_a_sentence(log):
    found = gt.events.fit(log, "reciprocity(window=20)", candidates="all")
    ratio = 2 ** found.parameters[0].estimate
    assert f"A first event from j to i within the last 20 makes j {ratio:.3g} times" in str(found)


def test_a_search_finds_replies_and_little_else():
    found = gt.events.fit(mail(1, 60, 3000, weights=(0, 3, 0)), candidates="all", rng=1)
    assert 0 < len(found.parameters) <= 3
    assert all("reciprocity" in p.effect or "reply" in p.effect for p in found.parameters)


@pytest.mark.parametrize("seed", range(3))
def test_newcomers_that_run_out_are_no_pull_of_popularity(seed):
    source, target = np.random.default_rng(seed).integers(150, size=(2, 1500))
    net = gt.Network.from_arrays(range(150), source, target, np.arange(1500))
    assert "partners of j" not in str(gt.events.fit(net, rng=seed))


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_search_for_products_stays_finite_on_a_small_log():
    source, target = np.random.default_rng(37).integers(150, size=(2, 1500))
    net = gt.Network.from_arrays(range(150), source, target, np.arange(1500))
    assert np.isfinite(gt.events.fit(net, rng=37).log_likelihood)


def test_a_searchs_sentences_come_from_a_plain_model():
    found = gt.events.fit(mail(1, 60, 3000), candidates="all", rng=1)
    plain = {each.effect: each for each in found.roles[0].plain}
    assert not any("product" in effect for effect in plain)
    assert f"from i to j makes j {np.exp(plain['inertia'].estimate):.3g} times" in str(found)


def test_an_effect_that_is_also_a_factor_gets_no_sentence(log):
    found = gt.events.fit(log, "inertia + product(inertia, popularity)", candidates="all")
    assert "makes j" not in str(found)


def test_a_search_needs_later_events(log):
    with pytest.raises(UnsuitableError, match="too few events"):
        gt.events.fit(replace(log, time=0 * log.time))


def test_self_loops_are_counted_or_chosen():
    net = gt.Network.from_arrays("abc", [0, 0, 1], [0, 1, 2], directed=True)
    aside, kept = (
        gt.events.fit(net, "random", candidates="all", self_loops=s) for s in (False, True)
    )
    assert (aside.self_loops_set_aside, aside.log_likelihood) == (1, pytest.approx(-2 * np.log(2)))
    assert (kept.self_loops_set_aside, kept.log_likelihood) == (0, pytest.approx(-3 * np.log(3)))


def test_aic_counts_effects_that_are_the_same_once(log):
    one, both = (gt.events.fit(log, each) for each in ("inertia", "inertia + log(inertia)"))
    assert both.aic == pytest.approx(one.aic)


def test_a_half_life_is_fitted_inside_a_product(log):
    gt.events.add_effect("always", lambda source, *_: np.ones(len(source)))
    alone, inside = (
        gt.events.fit(log, each, candidates="all", rivals=10, rng=1).parameters[1].estimate
        for each in ("reciprocity(fit)", "product(reciprocity(fit), always)")
    )
    del RULES["always"]
    assert inside == pytest.approx(alone, rel=0.01)


def test_sentences_and_half_lives_are_in_the_users_terms(log):
    hours = np.datetime64("2020-01-01", "us") + log.time * np.timedelta64(1, "h")
    net = gt.Network.from_arrays(log.labels, log.source, log.target, hours)
    found = gt.events.fit(net, "inertia(fit) + product(rank, weekend)", rivals=5, rng=1)
    days = found.parameter("inertia", "half_life").estimate / 86_400
    assert "A fresh event between i and j" in str(found)
    assert re.search(rf"its half-life +{days:.3g}d", str(found))


def test_the_sentence_of_a_logged_count_has_its_own_step(log):
    found = gt.events.fit(log, "log(reciprocity(40))", candidates="all")
    assert f"makes j {(1 + np.log(2)) ** found.parameters[0].estimate:.3g} times" in str(found)


def test_a_fit_is_shown_without_its_users_effect(log):
    gt.events.add_effect("known", lambda *given: given[-1], "inertia", "a {bond}")
    found = gt.events.fit(log, "known", rivals=5, rng=1)
    assert "A {bond} makes j" in str(found)
    del RULES["known"]
    assert "Each unit of known makes j" in str(found)
    assert "known" in found.plot().to_json()


@pytest.mark.parametrize("given", [1.0, None, [1, 2]])
def test_a_users_effect_must_give_a_number_a_candidate(log, given):
    gt.events.add_effect("faulty", lambda *_: given)
    with pytest.raises(InputError, match="one number a candidate"):
        gt.events.fit(log, "faulty")
    del RULES["faulty"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "case", ["Unequal targets, and no true effect", "Unequal senders, for the role `source`"]
)
def test_unequal_nodes_make_no_attribute_significant(case):
    coverage, _ = recovery(case, 30)["attr(luck)"]
    assert coverage >= 0.85
