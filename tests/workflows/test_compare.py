"""Which test ``compare`` takes, and what it finds."""

import json
import math
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import graphtide as gt
from graphtide.growth.inference.records import Guidance
from graphtide.workflows import compare
from verification.event_logs import mail
from verification.link_ends import snapshots

OLD = Path(__file__).parent / "saved_by_0.2.0"
HISTORY = Path(__file__).parents[2] / "examples" / "history.csv"
BOTH = "inertia + reciprocity(40)"


@cache
def grown(seed=1, internal_links=0):
    law = "0.3*random + 0.7*degree"
    return gt.growth.simulate(
        law, nodes=400, links_per_node=2, internal_links=internal_links, rng=seed
    )


@cache
def law(model, seed=1, internal_links=0, **options):
    return gt.growth.fit(grown(seed, internal_links), model, profiles=False, **options)


@cache
def log(seed=1):
    return mail(seed, 40, 600)


@cache
def model(formula, seed=1, rng=1, **options):
    return gt.events.fit(log(seed), formula, candidates="all", rng=rng, **options)


def only_test(*fits, **options):
    [test] = compare(fits, names=["a", "b"], **options).tests
    return test


@pytest.mark.parametrize(
    ("small", "large", "freedom"),
    [
        ("degree", "random + degree", 1),
        ("degree", "power", 1),
        ("degree", "pfp", 1),
        ("random", "power", 1),
        ("pfp(0.1)", "pfp", 1),
        ("power", "product(degree, age(50))", 1),
        ("0.5*random + 0.5*degree", "degree + random", 1),
        ("random + degree", "random + power + closure", 2),
        ("random + degree", "random + degree then random + degree", 1),
        ("degree", "power(0.5)", None),
        ("random", "pfp", None),
        ("power", "pfp", None),
        ("random + degree", "0.5*random + 0.5*product(degree, age)", None),
        ("0.9*degree + 0.1*closure", "0.9*degree + 0.1*product(closure)", None),
    ],
)
def test_a_special_case_is_recognised_in_any_spelling(small, large, freedom):
    for pair in ((small, large), (large, small)):
        test = only_test(*map(law, pair))
        assert test.test == ("likelihood_ratio" if freedom else "vuong")
        assert not freedom or test.degrees_of_freedom == freedom


@pytest.mark.parametrize(
    ("large", "options", "share"),
    [("power", {}, 1), ("random + degree", {}, 0.5), ("random + degree", {"signed": True}, 1)],
)
def test_the_tail_is_halved_only_for_a_weight_on_its_boundary(large, options, share):
    fits = law("degree"), law(large, **options)
    test = only_test(*fits)
    ratio = 2 * (fits[1].log_likelihood - fits[0].log_likelihood)
    assert test.statistic == pytest.approx(ratio)
    assert test.p_value == pytest.approx(share * stats.chi2.sf(ratio / test.inflation, 1))
    assert test.better == "b"


def test_a_shape_that_vanishes_costs_more_than_a_degree_of_freedom():
    test = only_test(law("degree"), law("degree + age"))
    assert "shapes that have no effect" in test.reason
    assert test.p_value > stats.chi2.sf(test.statistic / test.inflation, 2)


def test_a_pooled_law_is_a_special_case_of_one_for_each_role():
    pooled, apart = (law("random + degree", 1, 1, pooled=each) for each in (True, False))
    assert only_test(pooled, apart).degrees_of_freedom == 1
    assert only_test(law("degree", 1, 1), pooled).test == "likelihood_ratio"
    assert only_test(law("power", 1, 1), pooled).test == "vuong"


def test_vuongs_test_is_students_on_the_blocks_of_time():
    net, models = grown(), ("random", "degree")
    fits = [law(each) for each in models]
    [choices], blocks = {f.roles[0].block_choices for f in fits}, []
    for fit in fits:
        blocks.append(np.array(fit.roles[0].block_log_likelihoods))
        assert blocks[-1].sum() == pytest.approx(fit.log_likelihood)
    # Each newcomer has a time of its own and two choices.
    end = net.time[0] + choices[0] // 2
    assert blocks[1][0] == pytest.approx(gt.growth.fit(net.until(end), "degree").log_likelihood)
    plain = stats.ttest_1samp(blocks[1] - blocks[0], 0).statistic
    assert only_test(*fits).statistic == pytest.approx(plain, rel=0.05)
    assert only_test(*fits[::-1]).statistic == pytest.approx(-plain, rel=0.05)


def test_a_searched_or_guided_law_gets_no_likelihood_ratio():
    rivalled = law("random + degree", rivals=True)
    assert only_test(law("degree"), rivalled).test == "likelihood_ratio"
    made = replace(rivalled.provenance, settings={"model": None})
    searched = only_test(law("degree"), replace(rivalled, provenance=made))
    assert (searched.test, searched.reason[:8]) == ("vuong", "A search")
    guided = only_test(law("degree"), replace(rivalled, guidance=Guidance((), 0.01, False, 9)))
    assert (guided.test, guided.reason[:12]) == ("vuong", "Twins guided")
    assert abs(searched.statistic) < abs(guided.statistic)


def test_neither_one_law_twice_nor_an_impossible_one_needs_a_test():
    same = only_test(law("power"), law("product(degree)"))
    assert (same.test, same.p_value, same.better) == (None, 1, None)
    found = compare([law("doubleton"), law("degree")], names=["a", "b"])
    assert (found.tests[0].test, found.tests[0].better) == (None, "b")
    assert "-inf" in found.summary()


def test_a_searched_model_given_twice_is_the_same_model():
    for fit in (law(None), model(None)):
        assert only_test(fit, fit).reason == "They are the same model."


def test_histories_with_equal_counts_are_told_apart():
    one, other = law("random + degree"), law("random + degree", 2)
    assert one.account == other.account
    found = compare([one, other])
    assert found.tests == ()
    assert "can't be compared" in found.summary()
    assert "can't be compared" in found.to_latex()
    a, b = (fit.parameter("degree") for fit in (one, other))
    z = (b.estimate - a.estimate) / math.hypot(a.std_error, b.std_error)
    assert found.differences[1].z == pytest.approx(z)
    without_digests = compare([replace(each, digest=None) for each in (one, other)])
    assert [each.data_set for each in without_digests.models] == [1, 2]


def test_names_and_the_order_of_ties_change_no_digest():
    net = gt.read(HISTORY)
    frame = net.to_frame().sample(fraction=1, shuffle=True, seed=1)
    other = gt.read(frame.with_columns(source="x" + frame["target"], target="x" + frame["source"]))
    assert gt.growth.fit(net, "random").digest == gt.growth.fit(other, "random").digest
    assert gt.events.fit(net, "inertia").digest == gt.events.fit(other, "inertia").digest


def test_holms_method_allows_for_the_count_of_pairs():
    tests = compare([law("degree"), law("random + degree"), law("power")]).tests
    first, second, third = sorted(tests, key=lambda each: each.p_value)
    assert first.adjusted_p_value == pytest.approx(3 * first.p_value)
    assert second.adjusted_p_value == pytest.approx(max(2 * second.p_value, 3 * first.p_value))
    assert third.adjusted_p_value == pytest.approx(third.p_value)


def test_laws_of_an_old_release_are_tested_and_ask_for_the_data_where_they_must(run):
    paths = [OLD / f"{name}.json" for name in ("degree", "mixed", "power")]
    alone = json.loads(run("compare", *paths, "--json").stdout)
    assert [each["test"] for each in alone["tests"]] == ["likelihood_ratio"] * 2 + [None]
    assert [each["better"] for each in alone["tests"]] == ["mixed", "power", None]
    assert "--edges" in alone["tests"][2]["reason"]
    assert "taken to be of the same data" in alone["cautions"][0]
    given = json.loads(run("compare", *paths, "--edges", HISTORY, "--json").stdout)
    today = only_test(*(gt.growth.fit(gt.read(HISTORY), m) for m in ("random + degree", "power")))
    assert given["tests"][2]["test"] == today.test == "vuong"
    assert given["tests"][2]["gain"] == pytest.approx(today.gain, abs=1e-4)
    assert given["cautions"] == []
    with pytest.raises(gt.InputError, match="none of the models"):
        compare(paths, edges=grown())


@pytest.mark.parametrize(
    ("small", "large", "test"),
    [
        ({}, {}, "likelihood_ratio"),
        ({"rivals": 9}, {"rivals": 9}, "likelihood_ratio"),
        ({"rivals": 9}, {"rivals": 9, "rng": 2}, "wald"),
        ({}, {"rivals": 9}, "wald"),
        ({}, {"choices": 500}, "wald"),
    ],
)
def test_a_ratio_of_event_models_needs_the_same_samples(small, large, test):
    found = only_test(model("inertia", **small), model(BOTH, **large))
    assert (found.test, found.degrees_of_freedom, found.better) == (test, 1, "b")
    cautions = compare([model("inertia", **small), model(BOTH, **large)]).cautions
    assert any("are estimates" in each for each in cautions) == bool(large)


def test_a_seed_draws_the_same_rivals_for_any_model():
    plain, padded = (model(f"inertia{more}", rivals=9) for more in ("", " + 0*transitivity(5)"))
    blocks = [fit.roles[0].block_log_likelihoods for fit in (plain, padded)]
    assert blocks[0] == pytest.approx(blocks[1])


def test_a_written_half_life_is_a_special_case_of_a_fitted_one():
    found = compare([model(BOTH), model("inertia + reciprocity(fit)")])
    assert (found.tests[0].test, found.tests[0].degrees_of_freedom) == ("likelihood_ratio", 1)
    assert found.models[1].parameters[-1].row == ("Target", "reciprocity(fit)", "half-life")


def test_different_counts_of_rivals_need_the_data():
    fits = model("popularity(40)"), model(BOTH, rivals=9)
    assert "edges=" in only_test(*fits).reason
    found = only_test(*fits, edges=log())
    assert (found.test, found.better) == ("vuong", "b")


def test_event_models_are_tested_on_the_roles_that_they_share():
    found = compare([model("inertia"), model(f"{BOTH}; source: activity")])
    assert found.tests[0].roles == ("target",)
    assert found.tests[0].statistic == pytest.approx(
        only_test(model("inertia"), model(BOTH)).statistic
    )
    assert "don't compare their log L" in found.cautions[0]
    assert compare([model("inertia"), model("inertia", 2)]).tests == ()


def test_models_of_ends_are_tested_by_their_extra_numbers():
    net = snapshots(1, nodes=40)
    fits = [gt.events.fit(net, f"end: age{more}", rng=1) for more in ("", " + shared_partners")]
    found = compare(fits)
    assert found.tests[0].test == "wald"
    assert [each.aic for each in found.models] == pytest.approx(
        [2 * each.fitted_numbers - 2 * each.log_likelihood for each in found.models]
    )


def test_the_table_has_a_column_a_model_in_every_form(run, tmp_path):
    fits = {"degree": law("degree"), "=a_b": law("random + power")}
    for name, fit in fits.items():
        fit.save(tmp_path / f"{name}.json")
    outputs = [
        word for end in ("csv", "md", "tex", "html") for word in ("-o", tmp_path / f"t.{end}")
    ]
    assert run("compare", *(tmp_path / f"{name}.json" for name in fits), *outputs).exit_code == 0
    head, *rows = (tmp_path / "t.csv").read_text().splitlines()
    assert head == "role,term,number,degree,degree std_error,'=a_b,'=a_b std_error"
    alpha = fits["=a_b"].parameter("power", "alpha")
    assert f"Newcomers,power,alpha,,,{alpha.estimate},{alpha.std_error}" in rows
    assert f",,bic,{fits['degree'].bic},,{fits['=a_b'].bic}," in rows
    assert "| Term | Number | degree | =a\\_b |" in (tmp_path / "t.md").read_text()
    assert "Term & Number & degree & =a\\_b \\\\" in (tmp_path / "t.tex").read_text()
    page = (tmp_path / "t.html").read_text()
    assert "power: alpha" in page
    assert str(tmp_path) not in page


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    paths = [tmp_path / folder / "law.json" for folder in ("2019", "2020")]
    for path in paths:
        path.parent.mkdir()
        law("degree").save(path)
    names = [each.name for each in compare([*paths, paths[1]]).models]
    assert names == ["2019/law", "2020/law #1", "2020/law #2"]


@pytest.mark.parametrize(
    ("models", "options", "cause"),
    [
        (lambda: [law("degree"), model("inertia")], {}, "growth law and model 2 an event model"),
        (lambda: [law("degree")] * 21, {}, "21 models"),
        (lambda: [law("degree")] * 2, {"names": ["a"]}, "a name each"),
        (lambda: [law("degree")] * 2, {"names": ["a", " "]}, "name is blank"),
        (lambda: [law("degree"), grown()], {}, "no fitted model"),
        (lambda: [HISTORY], {}, "not a saved graphtide result"),
        (lambda: law("degree"), {}, "no list"),
    ],
)
def test_what_cannot_be_compared_is_refused(models, options, cause):
    with pytest.raises(gt.InputError, match=cause):
        compare(models(), **options)
