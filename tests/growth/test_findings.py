"""Histories that invite a false finding about the law, each with its right answer."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.growth import fit, simulate
from graphtide.growth.inference import findings
from graphtide.numerics.mean_shifts import Blocks
from graphtide.numerics.trends import Trends
from tests.reference import growth as slow


def in_order(source, target, **options):
    nodes = range(max(np.max(source), np.max(target)) + 1)
    return gt.Network.from_arrays(nodes, source, target, np.arange(len(source)), **options)


def fixed_activity(seed, spread=1.0, nodes=600, events=6000):
    rng = np.random.default_rng(seed)
    activity = rng.lognormal(0, spread, nodes)
    return in_order(*rng.choice(nodes, (2, events), p=activity / activity.sum()))


def star(leaves):
    return in_order(np.zeros(leaves, int), np.arange(1, leaves + 1))


def sentences(law):
    page = gt.report.page_of(law)
    findings = [finding for section in page.sections for finding in section.findings]
    return " ".join(text for each in findings for text in (each.text, *each.items))


@pytest.mark.parametrize("seed", range(3))
def test_the_search_never_returns_a_law_that_early_links_rule_out(seed):
    rng = np.random.default_rng(seed)
    source, target = rng.integers(90, size=(2, 30_000))
    kept = (source % 3 == target % 3) | (rng.random(len(source)) < 0.03)
    law = fit(in_order(source[kept], target[kept]), profiles=False)
    assert np.isfinite(law.log_likelihood)
    assert "closure" in law.model or "walk" in law.model
    rivals = law.roles[-1].contest.rivals
    alone = next(rival for rival in rivals if rival.terms in ("closure", "walk"))
    assert alone.log_likelihood == -np.inf


def test_a_number_on_its_bound_is_not_quoted():
    law = fit(star(300))
    shape = law.parameters[1]
    assert shape.unsettled == "no_upper_bound"
    assert "or more" in law.summary()
    assert "an advantage whose size the history does not settle" in sentences(law)
    assert "power" not in sentences(law)


@pytest.mark.parametrize("regimes", [False, True])
def test_the_hub_of_a_star_gains_every_link(regimes):
    (hub,) = gt.growth.forecast(star(1500), "power", regimes=regimes, top=1, rng=1).hubs
    assert (hub.node, hub.low, hub.high) == ("0", 300, 300)


@pytest.mark.parametrize(("strangers", "why"), [(0, "no_upper_bound"), (3, "few_links")])
def test_homophily_with_next_to_no_exceptions_gets_no_number(strangers, why):
    rng, new = np.random.default_rng(1), np.arange(3, 1500)
    old = rng.integers(new // 3) * 3 + new % 3
    old[700 : 700 + strangers] += 1
    ends = np.append([1, 2], new), np.append([0, 0], old)
    net = gt.Network.from_arrays(range(1500), *ends, np.append([0, 0], new))
    net = replace(net, attributes=pl.DataFrame({"land": [f"l{n % 3}" for n in range(1500)]}))
    for law in (fit(net, "product(degree, same(land))"), fit(net)):
        assert law.parameter("product", "same(land)").unsettled == why
        assert "same land as the other end (an advantage whose size" in sentences(law)
        assert "times for" not in sentences(law)


@pytest.mark.parametrize("blank_every", [7, 600])
def test_perfect_homophily_outlives_blanks_and_saving(blank_every):
    rng, new = np.random.default_rng(1), np.arange(3, 600)
    ends = np.append([1, 2], new), np.append([0, 0], rng.integers(new // 3) * 3 + new % 3)
    lands = [None if n % blank_every == 5 else f"l{n % 3}" for n in range(600)]
    net = gt.Network.from_arrays(range(600), *ends, np.append([0, 0], new))
    net = replace(net, attributes=pl.DataFrame({"land": lands}))
    law = fit(net)
    assert law.parameter("product", "same(land)").p_value < 1e-6
    for each in (law, fit(net, law)):
        assert "same land as the other end (an advantage whose size" in sentences(each)


def test_a_category_that_is_never_chosen_has_a_direction():
    rng, new = np.random.default_rng(1), np.arange(1, 900)
    kinds = pl.DataFrame({"kind": ["shy" if n % 3 == 2 else "bold" for n in range(900)]})
    old = rng.integers(new)
    net = replace(in_order(new, old - (old % 3 == 2)), attributes=kinds)
    assert "the kind shy (a handicap whose size" in sentences(fit(net))


@pytest.mark.parametrize("fitness", [False, True])
def test_the_attachment_curve_of_a_star_is_not_quoted(fitness):
    summary = gt.growth.attachment(star(300), fitness=fitness).summary()
    assert "no limit on how steep" in summary
    assert "Best power" not in summary


@pytest.mark.parametrize("seed", range(4))
def test_a_dense_graph_in_random_order_has_no_law_but_chance(seed):
    pairs = np.random.default_rng(seed).permutation(np.transpose(np.triu_indices(70, 1)))
    net = in_order(*pairs[:1950].T)
    law = fit(net, regimes=True)
    assert (law.model, law.changes) == ("random", ())
    ahead = gt.growth.forecast(net, law, runs=40, rng=seed)
    assert next(each.high for each in ahead.statistics if each.name == "max_degree") <= 69
    assert all(hub.low <= hub.gain <= hub.high <= 69 - hub.degree for hub in ahead.hubs)


def test_a_weight_that_the_history_cannot_tell_gets_no_share():
    law = fit(simulate("degree", nodes=400, links_per_node=2, rng=1), "degree + power(1)")
    assert {each.unsettled for each in law.parameters if not each.fixed} == {"no_bounds"}
    assert "% of the time" not in sentences(law)


def test_a_term_that_wins_by_a_handful_of_links_is_left_out():
    rng, new = np.random.default_rng(2), np.arange(1, 3000)
    old = rng.integers(new)
    old[[500, 1200, 1900, 2500, 2700, 2900]] = new[[500, 1200, 1900, 2500, 2700, 2900]] - 1
    assert fit(in_order(new, old)).model == "random"


def with_blank_spells(net, seed=0):
    """Towns mean nothing, but are blank for nodes that arrive close together."""
    nodes = np.arange(net.node_count)
    towns = np.random.default_rng(seed).choice(list("abc"), len(nodes)).tolist()
    values = [None if node // 150 % 2 else town for node, town in zip(nodes, towns, strict=True)]
    return replace(net, attributes=pl.DataFrame({"town": values}))


@pytest.mark.parametrize("directed", [False, True])
def test_blanks_that_link_to_blanks_are_no_homophily(directed):
    options = {"links_per_node": 2, "internal_links": 1, "directed": directed}
    net = with_blank_spells(simulate("recent(40)", nodes=1500, rng=1, **options))
    law = fit(net, "product(degree, same(town))")
    for role in ("new", "internal"):
        same = law.parameter("product", "same(town)", role)
        assert same.low < 0 < same.high
        assert law.parameter("product", "blank(town)", role).high < 0
    assert law.blanks == {"town": 0.5}
    assert "town for 50%" in law.summary()
    assert "town for 50%" in sentences(law)
    assert "same town as the other end (no clear effect)" in sentences(law)
    assert "town" not in fit(net).model


def test_real_homophily_keeps_its_size_among_blanks():
    rng = np.random.default_rng(3)
    towns = pl.DataFrame({"town": rng.choice(list("abcd"), 3000)})
    net = simulate(
        "product(degree^0.5, same(town)^1.2)", nodes=3000, links_per_node=3, attributes=towns, rng=3
    )
    hidden = net.attributes.select(pl.when(pl.Series(rng.random(3000) > 0.6)).then("town"))
    law = fit(replace(net, attributes=hidden))
    same = law.parameter("product", "same(town)")
    assert 0.8 < same.low < 1.2 < same.high < 1.8
    assert fit(replace(net, attributes=hidden), law).log_likelihood == pytest.approx(
        law.log_likelihood
    )


def test_categories_are_measured_against_a_real_one():
    net = with_blank_spells(simulate("degree", nodes=600, links_per_node=2, rng=1))
    names = [each.name for each in fit(net, "product(degree, attr(town))").parameters]
    assert 'category(town, "")' in names
    assert sum(name.startswith("category") for name in names) == 3


@pytest.mark.parametrize("directed", [False, True])
def test_placebos_and_the_rival_ignore_names_and_the_order_of_tied_rows(directed):
    grown = simulate("power(1.1)", nodes=400, links_per_node=2, internal_links=1, rng=1)
    rows = [(tail, head, time // 10) for tail, head, time in slow.rows_of(grown)]
    order = np.random.default_rng(0).permutation(len(rows))
    laws = []
    for each in (rows, [(f"{rows[i][0]}x", f"{rows[i][1]}x", rows[i][2]) for i in order]):
        net = slow.network_of(each, directed)
        values = pl.DataFrame([slow.attributes_of(name.rstrip("x")) for name in net.labels])
        model = "product(degree^0.3, attr(size), same(colour))"
        laws.append(fit(replace(net, attributes=values), model, rivals=True))
    one, other = ([p.std_error or 0 for p in law.parameters] for law in laws)
    assert one == pytest.approx(other, rel=1e-4)
    assert laws[0].fitness_rival.share == pytest.approx(laws[1].fitness_rival.share, abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_newcomers_that_run_out_are_no_change_of_the_law(seed):
    law = fit(fixed_activity(seed, spread=0), regimes=True)
    assert (law.model, law.changes, law.drift) == ("random", (), "outer")
    assert [regime.model for regime in law.regimes] == ["random"]
    assert "no clear sign that the law changed" in sentences(law)


@pytest.mark.parametrize("seed", range(5))
def test_a_step_is_told_from_a_trend(seed):
    place, noise = np.arange(200) / 200, np.random.default_rng(seed).standard_normal(200)

    def leads(levels):
        sums = (levels - levels.mean() + noise)[:, None]
        blocks = Blocks(sums, np.ones((200, 1)), np.full(200, 0.005), 0.025)
        trends = Trends(blocks, 0, 60, 200)
        return trends.lead_over_curves()[0], trends.lead_over_ramps()

    trend = 30 * np.exp(-6 * place)
    assert leads(trend)[0] < 10
    assert leads(4 * np.tanh(8 * (place - 0.3)))[1] < 3
    assert min(leads(4.0 * (place >= 0.3))) > 10
    assert min(leads(trend + 6 * (place >= 0.3))) > 10


def test_a_law_that_drifts_is_carried_forward_as_it_ends():
    from verification.regimes import FITTED, mixture, spliced

    stages = [(mixture(round(1 - step / 20, 2)), 2, 0, 400 * step) for step in range(1, 21)]
    net = spliced(stages, 1)[0]
    law = fit(net, FITTED, regimes=True)
    assert (law.changes, law.drift) == ((), "inner")
    assert law.latest.parameters[0].estimate < 0.25 < law.parameters[0].estimate
    assert gt.growth.forecast(net, law, runs=40, rng=1).model == law.latest.model


@pytest.mark.parametrize("seed", range(3))
def test_fixed_unequal_activity_is_not_called_attachment(seed):
    net = fixed_activity(seed)
    law = fit(net)
    assert law.fitness_rival.suffices
    assert all(map(findings.favours_the_linked, law.roles))
    assert sentences(law).count("can't tell whether the rich get richer") == 2
    summary = gt.growth.attachment(net, fitness=True).summary()
    assert "differ in fitness" in summary
    assert "no clear sign" not in summary


def test_attachment_is_told_from_fixed_fitness():
    law = fit(simulate("degree", nodes=2000, links_per_node=2, internal_links=0.5, rng=1))
    assert not law.fitness_rival.suffices
    assert "less well" in sentences(law)
    assert fit(simulate("random", nodes=500, links_per_node=2, rng=1)).fitness_rival is None


def test_a_link_that_cannot_come_within_the_horizon_gets_no_such_chance():
    rng, new = np.random.default_rng(1), np.arange(12, 900)
    ring, chords = np.arange(12), np.arange(8)
    ends = (
        np.concatenate([ring, chords, new]),
        np.concatenate([(ring + 1) % 12, chords + 3, rng.integers(new)]),
    )
    ahead = gt.growth.forecast(in_order(*ends), "degree", runs=40, rng=1)
    assert ahead.internal_links == 0
    assert "none is expected within the horizon" in ahead.summary()
    assert "Within the horizon (95%)" not in ahead.summary()


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("random-order", "no clear sign that the law changed", "throughout"),
        ("unequal-activity", "can't tell whether the rich get richer", "throughout"),
    ],
)
def test_the_known_cases(shared_data, name, said, unsaid):
    net = gt.read(shared_data.parent / f"cases/findings/{name}.csv.gz")
    text = sentences(fit(net, regimes=True))
    assert said in text
    assert unsaid not in text
