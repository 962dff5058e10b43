"""Products over pairs and laws for each draw: gradients, sampled orders, shards and odd input."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.growth import fit, simulate
from graphtide.growth.data.history import History
from graphtide.growth.distributed import in_memory
from graphtide.growth.likelihood.objective import Likelihood
from graphtide.growth.model.formula import parse_law
from tests.reference import growth as slow
from tests.reference.agreement import assert_same_fit

OPEN = [
    "random + product(closure, degree, same(colour), assortativity)",
    "random + product(walk, activity, same(colour), same(heat))",
    "power + activity then random + walk + product(closure, recent)",
    "product(degree, same(colour), closure) + random then age + product(degree, assortativity)",
]
WRITTEN = [
    "0.2*random + 0.8*product(closure^1.5, degree^0.5, same(colour)^1)",
    "0.4*random + 0.6*product(copying^0, degree^1, assortativity^-0.3)",
    "power(2) then 0.5*random + 0.5*power(-1)",
    "0.5*degree + 0.5*activity(8) then 0.2*random + 0.4*copying + 0.4*product(walk^0.5, age(30)^1)",
]
SIDES = ("user", "movie")


def likelihood_of(net, model, start=None):
    history = History(net, start)
    return Likelihood(history, parse_law(model), history.roles(), history.scored)


@pytest.mark.parametrize("kind", ["undirected", "directed", "two modes"])
@pytest.mark.parametrize(
    ("partners", "sampled"), [(4, False), (9, False), (9, True)], ids=["exact", "free", "sampled"]
)
@pytest.mark.parametrize("model", OPEN)
def test_gradient_matches_differences(model, partners, sampled, kind):
    rng, sides = np.random.default_rng(2), SIDES if kind == "two modes" else None
    rows = (slow.random_two_mode_rows if sides else slow.random_rows)(rng, 70, partners)
    likelihood = likelihood_of(slow.network_of(rows, kind == "directed", True, sides), model)
    point = likelihood.space.start + rng.uniform(0.02, 0.1, len(likelihood.space.start))
    assert likelihood.has_large_sets == (partners > 5)
    if sampled:
        assert likelihood.sample_orders(point)
    differences = [
        (likelihood.value(point + step) - likelihood.value(point - step)) / 2e-6
        for step in 1e-6 * np.eye(len(point))
    ]
    gradient = likelihood.value_and_gradient(point).gradient
    assert gradient == pytest.approx(differences, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("size", [6, 7, 8])
@pytest.mark.parametrize("model", WRITTEN)
def test_sampled_orders_agree_with_every_order(model, size):
    rows = slow.rows_of(simulate("degree", nodes=20, links_per_node=2, rng=size))
    graph = slow.graph_of(rows, False)
    partners = np.random.default_rng(size).choice(graph.nodes, size, replace=False).tolist()
    exact = math.log(slow.set_chance(graph, slow.law_of(model), partners, "x"))
    net = slow.network_of(rows + [("x", partner, 99) for partner in partners], False, True)
    likelihood = likelihood_of(net, model, 98)
    for samples, error in ((32, 0.3), (20_000, 0.02)):
        likelihood.sample_orders(likelihood.space.start, samples)
        assert likelihood.value(likelihood.space.start) == pytest.approx(exact, abs=error)


def with_colours(rows, directed):
    net = slow.network_of(rows, directed)
    values = (slow.attributes_of(name.rstrip("x")) for name in net.labels)
    return replace(net, attributes=pl.DataFrame(values, infer_schema_length=None))


def grown_rows(partners):
    law = "0.5*degree + 0.5*activity(20) then 0.5*random + 0.5*walk"
    net = simulate(law, nodes=90, links_per_node=partners, internal_links=2, rng=4)
    return [(tail, head, time // 3) for tail, head, time in slow.rows_of(net)]


FITTED = [
    "product(closure, degree, same(colour), assortativity)",
    "degree + activity then random + product(walk, degree)",
]


@pytest.mark.parametrize(("partners", "directed"), [(3, True), (7, False)])
@pytest.mark.parametrize("model", FITTED)
def test_shards_agree_with_one_process(model, partners, directed, monkeypatch):
    monkeypatch.setattr(in_memory, "SHARD_LINKS", 150)
    net = with_colours(grown_rows(partners), directed)
    with ThreadPoolExecutor(2) as executor:
        sharded = fit(net, model, executor=executor, profiles=False)
    assert_same_fit(sharded, fit(net, model, profiles=False), 1e-6)


@pytest.mark.parametrize(("partners", "directed"), [(3, True), (7, False)])
@pytest.mark.parametrize("model", [*FITTED, *WRITTEN])
def test_names_and_the_order_of_rows_change_nothing(model, partners, directed):
    rows = grown_rows(partners)
    order = np.random.default_rng(0).permutation(len(rows))
    # A suffix changes how the names sort, but not the attributes that follow from them.
    others = [(f"{rows[at][0]}x", f"{rows[at][1]}x", rows[at][2]) for at in order]
    others = others if directed else [(head, tail, time) for tail, head, time in others]
    one, other = (
        fit(with_colours(each, directed), model, profiles=False) for each in (rows, others)
    )
    assert one.log_likelihood == pytest.approx(other.log_likelihood, abs=1e-5)
    estimates = [each.estimate for each in other.parameters]
    assert [each.estimate for each in one.parameters] == pytest.approx(
        estimates, rel=1e-3, abs=1e-4
    )


EACH_DRAW = "random + degree then random + power"


@pytest.fixture(scope="module")
def net():
    law = "0.5*random + 0.5*degree then 0.3*random + 0.7*power(1.5)"
    return simulate(law, nodes=400, links_per_node=2, internal_links=1, rng=1)


@pytest.mark.parametrize("options", [{"pooled": True}, {"regimes": True}, {"signed": True}])
def test_each_draws_weights_sum_to_one_under_any_option(net, options):
    law = fit(net, EACH_DRAW, profiles=False, **options)
    for part in (*law.roles, *(part for regime in law.regimes for part in regime.roles)):
        for draw in ("first", "later"):
            weights = [p.estimate for p in part.parameters if (p.name, p.draw) == ("weight", draw)]
            assert sum(weights) == pytest.approx(1)
            assert min(weights) >= 0
    assert " then " in law.summary()


def test_a_law_for_each_draw_fits_out_of_core(net, tmp_path):
    gt.io.write(net, tmp_path / "links.parquet")
    found = fit(gt.io.scan(tmp_path / "links.parquet"), EACH_DRAW, out_of_core=True, profiles=False)
    assert_same_fit(found, fit(net, EACH_DRAW, profiles=False), 1e-6)


@pytest.mark.parametrize(
    ("model", "said"),
    [
        ("degree then", "a whole mixture on each side"),
        ("then degree", "a whole mixture on each side"),
        ("new: degree then; internal: random", "a whole mixture on each side"),
        ("degree then random then walk", "takes one 'then'"),
        ("0.5*degree then 0.5*random", "on each side of any 'then'"),
        ("degree then 1.2*degree - 0.2*random", "cannot have a negative weight"),
    ],
)
def test_a_misplaced_then_is_explained(net, model, said):
    with pytest.raises(gt.InputError, match=said):
        fit(net, model, signed=True)


def test_a_term_of_both_draws_is_picked_by_its_draw(net):
    law = fit(net, EACH_DRAW, pooled=True, profiles=False)
    with pytest.raises(gt.InputError, match="draw"):
        law.parameter("random")
    assert law.parameter("random", draw="later").position == 2
