import math
import re

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from graphtide.core.errors import InputError, UnsuitableError
from graphtide.growth import GrowthFit, fit, simulate
from tests.reference import growth as slow
from tests.reference.growth import network_of, random_rows, rows_of


def grown(model, nodes=1500, links=2, internal=0.0, seed=1):
    return simulate(model, nodes=nodes, links_per_node=links, internal_links=internal, rng=seed)


def terms_of(result):
    return {parameter.term for parameter in result.parameters}


def test_estimate_error_and_test_match_the_slow_twin():
    net = grown("0.5*random + 0.5*degree", nodes=90, seed=3)

    def value(weight):
        law = slow.law_of(f"{weight}*random + {1 - weight}*degree")
        return slow.log_likelihood(rows_of(net), law)

    best = minimize_scalar(lambda weight: -value(weight), bounds=(0, 1))
    curvature = (-2 * best.fun - value(best.x + 1e-3) - value(best.x - 1e-3)) / 1e-6
    result = fit(net, "random + degree")
    found = result.parameter("random")
    assert found.estimate == pytest.approx(best.x, abs=1e-4)
    assert 0.999 < found.std_error * math.sqrt(curvature) < 1.3
    assert found.likelihood_ratio == pytest.approx(2 * (-best.fun - value(0)), abs=1e-4)
    assert result.deviance == pytest.approx(2 * best.fun)
    assert result.aic == pytest.approx(result.deviance + 2)
    assert result.bic == pytest.approx(result.deviance + math.log(result.choices))


@pytest.mark.parametrize(
    ("term", "name", "value"),
    [("power", "alpha", 1.4), ("pfp", "delta", 0.1), ("age", "tau", 200), ("recent", "tau", 20)],
)
def test_shapes_come_back_with_a_profile(term, name, value):
    result = fit(grown(f"0.4*random + 0.6*{term}({value})", 3000), f"random + {term}")
    found = result.parameter(term, name)
    assert abs(found.estimate - value) < 3 * found.std_error
    (curve,) = result.roles[0].profiles
    assert curve.values[np.argmin(curve.deviances)] == pytest.approx(found.estimate)
    assert min(curve.deviances[0], curve.deviances[-1]) > curve.threshold
    edges = np.interp([found.low, found.high], curve.values, curve.deviances)
    assert edges == pytest.approx([curve.threshold] * 2, rel=0.4)


@pytest.mark.parametrize("tau", [1, 3, 6, 12])
def test_a_term_is_tested_against_the_best_fit_without_it(tau):
    net = grown(f"0.8*degree + 0.2*recent({tau})", 1000, 3)
    whole, without = (fit(net, model, profiles=False) for model in ("degree + recent", "recent"))
    expected = without.deviance - whole.deviance
    assert whole.parameter("degree").likelihood_ratio == pytest.approx(expected, rel=0.01)


def test_written_numbers_stay_and_free_weights_share_the_rest():
    result = fit(grown("0.5*random + 0.5*degree"), "0.2*pfp(0.1) + random + degree")
    weights = [result.parameter(term) for term in ("pfp", "random", "degree")]
    assert [weight.fixed for weight in weights] == [True, False, False]
    assert weights[0].estimate == 0.2
    assert sum(weight.estimate for weight in weights) == pytest.approx(1)


def test_coarse_times_leave_the_weight_unbiased():
    rows = rows_of(grown("0.3*random + 0.7*degree", 20_000, 3))
    coarse = network_of([(tail, head, time // 1000) for tail, head, time in rows])
    result = fit(coarse, "random + degree")
    assert result.account.times == 20
    assert result.parameter("random").estimate == pytest.approx(0.3, abs=0.025)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("partners", [3, 8])
@pytest.mark.parametrize(
    "model", ["random + degree", "random + pfp + closure", "degree + recent + triangles", None]
)
def test_order_names_and_columns_change_nothing(model, partners, directed):
    truth = "0.2*random + 0.4*degree + 0.2*closure + 0.2*recent(30)"
    rows = [(a, b, t // 6) for a, b, t in rows_of(grown(truth, 120, partners, 1.0))]
    rng = np.random.default_rng(2)
    names = {str(node): f"n{name}" for node, name in enumerate(rng.permutation(120))}
    other = [(names[rows[i][0]], names[rows[i][1]], rows[i][2]) for i in rng.permutation(len(rows))]
    if not directed:
        other = [(head, tail, time) for tail, head, time in other]
    one, two = (fit(network_of(r, directed), model, profiles=False) for r in (rows, other))
    assert two.log_likelihood == pytest.approx(one.log_likelihood, abs=1e-6)
    for first, second in zip(one.parameters, two.parameters, strict=True):
        assert (second.term, second.name) == (first.term, first.name)
        assert second.estimate == pytest.approx(first.estimate, rel=1e-5, abs=1e-6)
        assert (second.std_error or 0) == pytest.approx(first.std_error or 0, rel=1e-3)


@pytest.mark.parametrize(
    "model",
    [
        "random",
        "degree",
        "0.5*random + 0.5*degree",
        "0.6*degree + 0.4*closure",
        "0.6*degree + 0.4*recent(15)",
    ],
)
def test_the_search_finds_simple_laws(model):
    result = fit(grown(model, 5000, 3), profiles=False)
    assert terms_of(result) == terms_of(fit(grown(model, 20), model))
    contest = result.roles[0].contest
    assert contest.held_out_from is not None
    assert sum(rival.chosen for rival in contest.rivals) == 1


@pytest.mark.parametrize("model", ["degree", "random + triangles", "singleton", "degree + random"])
def test_a_given_law_is_ranked_among_rivals(model):
    contest = fit(grown("degree"), model, rivals=True).roles[0].contest
    assert [rival.terms for rival in contest.rivals if rival.chosen] == [model]
    assert {"random", "degree", "pfp"} <= {rival.terms for rival in contest.rivals}


def test_an_impossible_law_names_the_choice():
    rows = [("a", "b", 0), ("b", "c", 0), ("d", "a", 1), ("e", "b", 2), ("a", "c", 3)]
    result = fit(network_of(rows), "singleton")
    assert (result.log_likelihood, result.c0) == (-math.inf, 0)
    new, internal = (part.impossible for part in result.roles)
    assert (new.time, new.node, new.partners) == (2, "e", ("b",))
    assert (internal.time, {internal.node, *internal.partners}) == (3, {"a", "c"})
    assert "e linking with b at time 2" in result.summary()


def test_an_impossible_law_has_no_estimates():
    result = fit(grown("degree", 200, 1), "singleton + doubleton")
    assert math.isnan(result.parameter("singleton").estimate)
    assert result.roles[0].impossible
    with pytest.raises(InputError, match="no chance"):
        simulate(result, nodes=50)


@pytest.mark.parametrize(
    "model", ["random + degree + power(1)", "random + degree + pfp(0.001)", "degree + degree"]
)
def test_terms_that_cannot_be_told_apart(model):
    result = fit(grown("0.3*random + 0.7*degree"), model)
    assert result.roles[0].indistinguishable == (tuple(model.split(" + ")[-2:]),)
    assert "can't be told apart" in result.summary()


def test_distinct_terms_raise_no_caution():
    result = fit(grown("0.3*random + 0.7*degree"), "random + degree + closure")
    assert not result.roles[0].indistinguishable


def test_pooled_fits_one_law_to_both_roles():
    net = grown("new: random; internal: degree", internal=1.0)
    apart, pooled = fit(net, "random + degree"), fit(net, "random + degree", pooled=True)
    assert {parameter.role for parameter in pooled.parameters} == {"all"}
    assert pooled.choices == apart.choices
    assert pooled.log_likelihood < apart.log_likelihood - 20
    assert fit(net, pooled.model).log_likelihood == pytest.approx(pooled.log_likelihood)
    with pytest.raises(InputError, match="pooled"):
        fit(net, "new: random; internal: degree", pooled=True)


def test_start_leaves_earlier_links_unscored():
    rows = random_rows(np.random.default_rng(3), steps=30)
    law, early = slow.law_of("degree"), [row for row in rows if row[2] <= 6]
    expected = slow.log_likelihood(rows, law) - slow.log_likelihood(early, law)
    assert fit(network_of(rows), "degree", start=6).log_likelihood == pytest.approx(expected)
    with pytest.raises(UnsuitableError, match="after the start"):
        fit(network_of(rows), "degree", start=99)


@pytest.mark.parametrize(("links", "internal"), [(2, 0.5), (8, 0.5), (1, 0)])
@pytest.mark.parametrize("model", ["random + pfp + closure", "degree + recent", "singleton", None])
def test_a_saved_fit_opens_equal_and_scores_the_same(model, links, internal, tmp_path):
    net = grown("0.5*degree + 0.3*closure + 0.2*recent(9)", 150, links, internal)
    result = fit(net, model)
    result.save(tmp_path / "law.json")
    opened = GrowthFit.load(tmp_path / "law.json")
    assert opened == result
    for law in (opened, result.model):
        assert fit(net, law).log_likelihood == pytest.approx(result.log_likelihood, abs=1e-6)


DEGENERATE = {
    "two links": [(0, 1, 0), (2, 1, 1)],
    "one forced link": [(0, 1, 0), (1, 2, 0), (0, 2, 1)],
    "star": [(node, 0, node) for node in range(1, 300)],
    "path": [(node, node - 1, node) for node in range(1, 300)],
    "clique": [(a, b, a) for a in range(12) for b in range(a)],
    "two times": [(node, node // 2 % 20, node // 20 > 0) for node in range(1, 300)],
}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("model", ["random + degree", "power + closure + recent", "pfp", None])
@pytest.mark.parametrize("shape", DEGENERATE)
def test_degenerate_histories_get_an_answer(shape, model, directed):
    net = network_of([(a, b, int(time)) for a, b, time in DEGENERATE[shape]], directed)
    result = fit(net, model)
    assert -math.inf < result.log_likelihood < 1e-6
    assert not re.search(r"\bnan\b", result.summary())
    assert len(result.to_frame()) == len(result.parameters)
    for parameter in result.parameters:
        assert parameter.low is None or parameter.low <= parameter.estimate <= parameter.high
    assert simulate(result, like=net, rng=1).event_count == net.event_count


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([(0, 1, 5), (1, 2, 5)], "one time"),
        ([(0, 0, 1), (1, 1, 2)], "no link"),
        ([(0, 1, 1), (2, 3, 2)], "two newcomers"),
    ],
)
def test_histories_without_choices_are_refused(rows, cause):
    with pytest.raises(UnsuitableError, match=cause):
        fit(network_of(rows))


@pytest.mark.parametrize("model", ["", " "])
def test_an_empty_model_is_refused(model):
    with pytest.raises(InputError, match="cannot read"):
        fit(grown("degree", 20), model)


def test_a_shape_on_its_bound_gets_a_one_sided_interval():
    alpha = fit(network_of([(0, leaf, leaf) for leaf in range(1, 60)]), "power").parameters[1]
    assert (alpha.estimate, alpha.high) == (5, 5)
    assert 1.5 < alpha.low < 3
