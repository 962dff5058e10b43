"""The search among many terms, and the twins that guide it."""

import numpy as np
import polars as pl
import pytest

from graphtide.growth import fit, simulate, twins
from graphtide.growth.data import history as histories
from graphtide.growth.data.history import History
from graphtide.growth.inference._candidates import Proposal
from graphtide.growth.inference._guidance import guided
from graphtide.growth.inference._guided_fit import as_guided, guided_like, likeliest_law
from graphtide.growth.inference.fit import _fit_scope
from graphtide.growth.model.formula import parse_law
from tests.reference import growth as slow

EACH_DRAW = "0.2*random + 0.8*activity(100) then 0.3*random + 0.3*walk + 0.4*reciprocity"


def cliques_of_friends(seed):
    """No law grew this: small groups fill up with links, in random order, among a few others."""
    rng = np.random.default_rng(seed)
    groups = np.arange(600).reshape(-1, 12)
    within = [(a, b) for group in groups for a in group for b in group if a < b]
    pairs = [*rng.permutation(within)[:1900], *rng.integers(600, size=(600, 2))]
    return [(*pairs[at].tolist(), time // 3) for time, at in enumerate(rng.permutation(2500))]


@pytest.fixture(scope="module")
def friends():
    net = slow.network_of(cliques_of_friends(1))
    return net, fit(net, regimes=True, profiles=False)


def weight_of(law, term, draw):
    found = (p for p in law.parameters if (p.role, p.draw, p.name) == ("internal", draw, "weight"))
    return sum(p.estimate for p in found if p.term == term)


def test_each_draw_gets_its_own_law_and_twins_return_links():
    model = f"new: random; internal: {EACH_DRAW}"
    net = simulate(model, nodes=500, links_per_node=1, internal_links=12, directed=True, rng=1)
    law = fit(net, profiles=False)
    assert weight_of(law, "reciprocity", "later") == pytest.approx(0.4, abs=0.04)
    assert weight_of(law, "walk", "later") == pytest.approx(0.3, abs=0.05)
    assert weight_of(law, "activity", "first") > 0.6
    assert weight_of(law, "activity", "later") < 0.05
    assert law.guidance is None


def test_a_law_of_one_term_for_each_draw_is_found():
    model = "new: random; internal: power(-1) then degree"
    net = simulate(model, nodes=500, links_per_node=1, internal_links=4, directed=True, rng=1)
    assert fit(net, profiles=False).model == model


def test_a_term_with_nothing_to_read_takes_no_share_of_chance():
    net = simulate("activity(100) then random", nodes=1500, links_per_node=2, rng=1)
    assert fit(net, profiles=False).model == "activity(100) then random"


def test_ageing_is_found():
    net = simulate("product(degree^1, age(400)^1)", nodes=2500, links_per_node=2, rng=2)
    memory = fit(net, profiles=False).parameter("product", "age.tau")
    assert memory.low < 400 < memory.high


def test_an_attribute_is_added_to_a_law_of_many_terms():
    frame = pl.DataFrame({"town": [f"t{node % 5}" for node in range(600)]})
    model = "new: random; internal: activity(100) then 0.4*walk + 0.6*product(same(town)^3)"
    net = simulate(model, nodes=600, links_per_node=1, internal_links=6, attributes=frame, rng=3)
    effect = fit(net, profiles=False).parameter("product", "same(town)", "internal", draw="later")
    assert effect.estimate == pytest.approx(3, abs=0.6)


def test_guided_twins_are_closer_for_little_likelihood(friends):
    net, law = friends
    clustering = next(each for each in law.guidance.statistics if each.name == "clustering")
    assert abs(clustering.chosen - clustering.real) < abs(clustering.likeliest - clustering.real)
    assert 0 < law.guidance.c0_lost < 0.045
    plain = fit(net, law.model)
    assert plain.log_likelihood == pytest.approx(law.log_likelihood, rel=1e-9)
    bands = {band.name: band for band in twins(net, plain, points=1, rng=1).statistics}
    assert bands["clustering"].middle[-1] == pytest.approx(clustering.chosen, rel=0.1)


def test_an_interval_holds_both_the_guided_weight_and_the_likeliest(friends):
    moved = [number for number in friends[1].parameters if number.likeliest is not None]
    assert any(abs(number.estimate - number.likeliest) > 0.01 for number in moved)
    for number in moved:
        assert number.low <= min(number.estimate, number.likeliest)
        assert number.high >= max(number.estimate, number.likeliest)


def test_guidance_depends_on_no_name_and_no_order_of_rows(friends):
    rng = np.random.default_rng(4)
    name = rng.permutation(600)
    rows = [(name[head], name[tail], time) for tail, head, time in cliques_of_friends(1)]
    rng.shuffle(rows)
    other = fit(slow.network_of(rows), profiles=False)
    assert other.expression(4) == friends[1].expression(4)


def test_a_law_whose_twins_run_away_is_refused():
    net = simulate("degree", nodes=1500, links_per_node=2, rng=5)
    proposals, guidance = guided(History(net), {"new": Proposal(parse_law("power(2.5)"))}, None)
    hub = guidance.statistics[0]
    assert guidance.ran_away
    assert hub.likeliest > 3 * hub.real > hub.chosen
    assert proposals["new"].law.text() != "power(2.5)"


def test_a_guided_law_keeps_the_shapes_that_its_twins_had():
    history = History(simulate("degree", nodes=600, links_per_node=2, rng=7))
    law, chosen = parse_law("power + random"), parse_law("0.9*power(0.8) + 0.1*random")
    whole = _fit_scope(history, ("new", Proposal(law, guided=chosen)), False).whole
    assert whole.model == chosen.text()
    assert whole.terms[0] == "power(0.8)"
    assert whole.parameters[1].low <= whole.parameters[1].estimate == 0.8
    plain = _fit_scope(history, ("new", Proposal(law)), False).whole
    assert likeliest_law(whole, history.population).text(4) == parse_law(plain.model).text(4)
    stretch = guided_like(plain, whole, law, history, "new", history.scored)
    assert parse_law(stretch.model).text(4) == chosen.text(4)


def test_no_guidance_is_claimed_where_twins_come_no_closer():
    rows = [(node, hub, node) for node in range(2, 300) for hub in (0, 1)]
    assert fit(slow.network_of(rows), profiles=False).guidance is None


def test_a_small_role_is_not_spoilt_for_the_twins_of_a_large_one():
    rows = cliques_of_friends(1)
    start = [(node, (node + 13) % 600, -1) for node in range(600)]
    late = [(600 + node, node % 3, 20 * node) for node in range(40)]
    law = fit(slow.network_of(start + rows + late), profiles=False)
    assert law.guidance
    assert law.roles[0].model != "random"
    assert {p.role for p in law.parameters if p.likeliest is not None} == {"internal"}


def test_a_handful_of_choices_shows_no_law():
    rows = [(node, 0, node) for node in range(1, 30)] + [(28, 29, 30), (26, 27, 31)]
    assert fit(slow.network_of(rows), profiles=False).roles[1].model == "random"


def test_twins_of_a_league_return_no_link():
    rng = np.random.default_rng(8)
    pairs = rng.permutation([(a, b) for a in range(50) for b in range(a)])[:900]
    rows = [(*rng.permutation(pair).tolist(), time) for time, pair in enumerate(pairs)]
    net = slow.network_of(rows, directed=True)
    law = fit(net, profiles=False)
    assert law.roles[1].model == "product(reciprocity^-8)"
    grown = twins(net, law, count=4, points=1, rng=1)
    bands = {band.name: band for band in (*grown.statistics, *grown.final_statistics)}
    assert bands["reciprocity"].middle[-1] < 0.05


def test_a_sample_keeps_the_links_and_an_even_share_of_the_choices(monkeypatch):
    monkeypatch.setattr(histories, "SAMPLED", 2000)
    history = History(simulate("degree", nodes=4000, links_per_node=2, internal_links=1, rng=6))
    sample = history.sample
    assert sample.log is history.log
    for role in history.roles():
        assert sample.choices(role, sample.scored) == pytest.approx(2000, rel=0.1)
        degrees = (each.degree[each.events[role].node] for each in (sample, history))
        assert np.log(next(degrees)).mean() == pytest.approx(np.log(next(degrees)).mean(), abs=0.1)


@pytest.mark.parametrize("clock", ["recent", "activity"])
def test_guided_numbers_keep_their_places_beside_a_product_with_a_fitted_memory(clock):
    net = simulate("0.7*recent(40) + 0.3*degree", nodes=500, links_per_node=1, rng=1)
    history = History(net)
    (likeliest,) = fit(net, f"product(degree, {clock}) + power(1.3) + random").roles
    law = parse_law(f"0.5*product(degree^0.2, {clock}(30)^1) + 0.3*power(1.3) + 0.2*random")
    guided = as_guided(likeliest, law, history, "new", history.scored)
    assert [p.estimate for p in guided.parameters if p.name == "weight"] == [0.5, 0.3, 0.2]
    assert likeliest_law(guided, history.population).text(6) == parse_law(likeliest.model).text(6)
