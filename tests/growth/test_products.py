import json

import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.growth import Shape, add_term, fit, simulate
from graphtide.growth.data.history import History
from graphtide.growth.likelihood.objective import Likelihood
from graphtide.growth.model.formula import parse_law
from graphtide.growth.model.terms import RULES
from tests.reference import growth as slow

NODES = 4000


def attributes(rng, nodes=NODES):
    return pl.DataFrame(
        {
            "size": rng.lognormal(size=nodes),
            "heat": rng.normal(size=nodes),
            "home town": rng.choice(["Aix", "Bath", "São Paulo"], nodes, p=[0.5, 0.3, 0.2]),
        }
    )


def grown(model, seed=1, **options):
    frame = attributes(np.random.default_rng(seed))
    return simulate(model, nodes=NODES, links_per_node=2, attributes=frame, rng=seed, **options)


def near(parameter, truth):
    return abs(parameter.estimate - truth) < 3.5 * parameter.std_error < 0.5


@pytest.mark.parametrize("directed", [False, True])
def test_every_kind_of_exponent_has_the_right_gradient(directed):
    rng = np.random.default_rng(3)
    history = History(slow.network_of(slow.random_rows(rng, steps=60), directed, True))
    factors = "degree, triangles, attr(size), linear(heat), same(colour), category(colour, red)"
    law = parse_law(f"random + product({factors}, age, recent(5), rank)")
    likelihood = Likelihood(history, law, history.roles(), history.scored)
    point = likelihood.space.start + rng.uniform(0.1, 0.3, len(likelihood.space.start))
    steps = 1e-5 * np.eye(len(point))
    numeric = [(likelihood.value(point + s) - likelihood.value(point - s)) / 2e-5 for s in steps]
    assert likelihood.value_and_gradient(point).gradient == pytest.approx(
        numeric, rel=1e-5, abs=1e-5
    )


def test_attributes_are_bound_by_their_kind_and_recovered():
    true = (
        "product(degree^0.7, attr(size)^0.5, linear(heat)^-0.4, "
        'category("home town", Bath)^0.8, same("home town")^1.2)'
    )
    net = grown(true, internal_links=0.5)
    asked = "product(degree, attr(SIZE), attr(heat), attr('home town'), same('home town'))"
    law = fit(net, asked, pooled=True)
    truths = {
        "degree": 0.7,
        "attr(SIZE)": 0.5,
        "linear(heat)": -0.4,
        'category("home town", Bath)': 0.8,
        'category("home town", "São Paulo")': 0,
        'same("home town")': 1.2,
    }
    assert [p.name for p in law.parameters] == ["weight", *truths]
    assert all(near(law.parameter("product", name), truth) for name, truth in truths.items())
    assert fit(net, law.model).log_likelihood == pytest.approx(law.log_likelihood)


def test_the_unit_of_a_number_changes_nothing():
    net = grown("product(degree^1, linear(heat)^0.5)")
    shifted = net.attributes.with_columns(pl.col("heat") * 1e9 + 1e12)
    other = gt.Network.from_arrays(net.labels, net.source, net.target, net.time, attributes=shifted)
    one, two = (fit(each, "product(degree, linear(heat))") for each in (net, other))
    assert two.log_likelihood == pytest.approx(one.log_likelihood, abs=1e-6)
    for field in ("estimate", "std_error", "low"):
        first, second = (getattr(law.parameters[-1], field) for law in (one, two))
        assert second * 1e9 == pytest.approx(first, rel=1e-4)


def test_a_product_is_one_term_of_a_mixture():
    net = grown("0.3*closure + 0.7*product(degree^1.2, age(500)^1)")
    law = fit(net, "closure + product(degree, age)")
    assert near(law.parameter("closure"), 0.3)
    assert near(law.parameter("product", "degree"), 1.2)
    assert law.parameter("product", "age.tau").estimate == pytest.approx(500, rel=0.15)


def test_a_power_of_degree_is_the_same_in_either_spelling():
    net = grown("power(0.6)")
    values = [fit(net, text).log_likelihood for text in ("power", "product(degree)")]
    assert values[0] == pytest.approx(values[1])
    assert fit(net, "degree^0.5").log_likelihood == fit(net, "power(0.5)").log_likelihood


def test_the_search_finds_an_attribute_that_matters():
    law = fit(grown("product(degree^1, attr(size)^0.8)"))
    assert [p.name for p in law.parameters] == ["weight", "degree", "attr(size)"]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("product(degree, attr(sise))", "Did you mean size"),
        ("product(attr(heat)^2)", "not always above zero"),
        ("product(linear('home town'))", "holds categories"),
        ("product(category(size))", "4,000 categories"),
        ("product(category('home town')^2)", "names no category"),
        ("product(degree, singleton)", "cannot be a factor"),
        ("product(same(size), same(Size))", "same twice"),
        ("product(same(a), same(b), same(c), same(d), blank(e))", "over 4 attributes"),
        ("product(product(degree))", "cannot read|unknown term"),
        ("product()", "cannot read"),
        ("attr", "needs one attribute"),
        ("product(degree^900)", "too far apart"),
    ],
)
def test_a_bad_product_is_refused_with_its_cause(model, cause):
    with pytest.raises(gt.InputError, match=cause):
        fit(grown("random"), model)


def test_attributes_come_from_a_nodes_file(run, tmp_path):
    frame = attributes(np.random.default_rng(1)).with_row_index("node")
    frame.reverse().write_csv(tmp_path / "nodes.csv")
    edges, nodes = tmp_path / "edges.csv", ["--nodes-file", tmp_path / "nodes.csv"]
    sizes = ["--nodes", NODES, "--links-per-node", 2, "--seed", 1, "-o", edges]
    assert run("grow", "--model", "attr(size)^1", *sizes, *nodes).exit_code == 0
    answer = json.loads(run("fit", edges, "--model", "attr(size)", "--json", *nodes).stdout)
    assert answer["parameters"][1]["estimate"] == pytest.approx(1, abs=0.05)
    assert "--nodes-file" in run("fit", edges, "--model", "attr(size)").stderr


def test_a_users_term_is_fitted_simulated_and_saved(tmp_path):
    add_term("plateau", lambda d, top: 1 - np.exp(-d / top), shapes=[Shape("top", 0.5, 200)])
    try:
        law = fit(grown("plateau(6)"), "plateau")
        assert law.parameters[1].low < 6 < law.parameters[1].high
        law.save(tmp_path / "law.json")
    finally:
        del RULES["plateau"]
    reopened = gt.load(tmp_path / "law.json")
    assert "plateau" in reopened.summary()
    assert reopened.plot().to_dict()
    with pytest.raises(gt.InputError, match="unknown term 'plateau'"):
        simulate(reopened, nodes=100)


def test_a_bad_users_term_is_refused():
    with pytest.raises(gt.InputError, match="cannot name"):
        add_term("degree", np.sqrt)
    add_term("below", lambda d: d - 3)
    try:
        with pytest.raises(gt.InputError, match="negative weight"):
            fit(grown("random"), "below")
    finally:
        del RULES["below"]
