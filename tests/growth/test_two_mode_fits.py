"""What a user asks of a two-mode history: laws, their text, attachment, regimes and checks."""

import json
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.core.errors import InputError
from graphtide.growth.distributed import storage_choice
from graphtide.growth.inference import _model_selection, _vocabulary
from graphtide.network.modes import Modes
from tests.reference import growth as slow
from tests.reference.agreement import assert_same_fit

SIDES = ("user", "movie")
TRUE = "new user: 0.2*random + 0.8*degree; new movie: random; internal: 0.5*degree + 0.5*closure"


def grown(model, nodes=1500, **options):
    sizes = {"links_per_node": 2, "internal_links": 1, "side_names": SIDES, "rng": 1}
    return gt.growth.simulate(model, nodes=nodes, **sizes | options)


def from_ids(users, movies, time):
    rows = [(f"u{u}", f"m{m}", t) for u, m, t in zip(users, movies, time, strict=True)]
    return slow.network_of(rows, sides=SIDES)


def named(net, names):
    return replace(net, modes=Modes(net.modes.side, names))


def printed(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.fixture(scope="module")
def net():
    return grown(TRUE)


@pytest.fixture(scope="module")
def searched(net):
    return gt.growth.fit(net)


@pytest.fixture
def path(net, tmp_path):
    gt.io.write(net, tmp_path / "ratings.csv")
    return tmp_path / "ratings.csv"


def test_uniform_picks_from_a_catalogue_are_random():
    time = [0] * 12 + [*range(1, 601)]
    net = from_ids(time, [*range(12), *np.tile(np.arange(12), 50)], time)
    law = gt.growth.fit(net, "random + degree")
    assert law.parameter("random").estimate == pytest.approx(1)
    assert law.log_likelihood == pytest.approx(-600 * math.log(12))
    assert law.c0 == pytest.approx(1)
    assert [(part.role, part.side) for part in law.roles] == [("new", "user")]


def test_degree_does_not_win_the_search_by_luck_in_a_small_catalogue():
    time, lucky = [0] * 12 + [*range(1, 601)], 0
    for seed in range(6):
        picks = np.random.default_rng(seed).integers(12, size=600)
        (part,) = gt.growth.fit(from_ids(time, [*range(12), *picks], time)).roles
        assert part.model == "random"
        lucky += any(rival.terms == "degree" and rival.c0 > 1 for rival in part.contest.rivals)
    assert lucky


def test_the_search_finds_each_roles_law_and_never_tries_triangles(searched):
    users, movies, internal = searched.roles
    assert users.c0 > 1.2
    assert movies.model == "random"
    assert "closure" in internal.terms
    assert not any("triangles" in r.terms for part in searched.roles for r in part.contest.rivals)


def test_the_search_leaves_out_four_cycles_that_would_take_too_long(monkeypatch):
    monkeypatch.setattr(_vocabulary, "_MOST_CYCLE_WORK", 1)
    law = gt.growth.fit(grown(TRUE, 200), "new: random")
    assert not any("closure" in rival.terms for rival in law.roles[-1].contest.rivals)
    assert "closure was not tried" in law.summary()


def test_a_search_that_spares_the_orders_of_large_sets_still_finds_closure(monkeypatch):
    monkeypatch.setattr(_model_selection, "_MOST_ORDERED_PAIRS", 0)
    plan = grown("random", 700, links_per_node=6, internal_links=0)
    net = gt.growth.simulate("0.2*random + 0.8*closure", like=plan, start=300, rng=1)
    found = gt.growth.fit(net, "new movie: random", profiles=False)
    assert "closure" in found.roles[0].terms
    assert gt.growth.fit(net, found).log_likelihood == pytest.approx(found.log_likelihood)


def test_findings_and_plots_speak_of_the_sides(searched):
    found = {lead: " ".join([text, *items]) for lead, text, items in searched.findings()}
    assert found["New users."].startswith("A new user picks movies")
    assert found["New movies."].startswith("A new movie picks users by one rule: any user")
    assert "four-cycles" in found["Old nodes."]
    assert "node" not in found["New users."] + found["New movies."]
    assert "New movies" in searched.plot().to_json()


def test_the_json_names_each_newcomers_side(run, path):
    found = printed(run("fit", path, "--model", "random + degree", "--json"))
    keys = dict.fromkeys((each["role"], each["side"]) for each in found["parameters"])
    assert list(keys) == [("new", "user"), ("new", "movie"), ("internal", None)]
    pooled = printed(run("fit", path, "--model", "random + degree", "--pooled", "--json"))
    assert {(each["role"], each["side"]) for each in pooled["parameters"]} == {("all", None)}
    assert pooled["choices"] == found["choices"]


@pytest.mark.parametrize(
    "model",
    [
        "new user: degree; new movie: random; internal: random",
        "NEW Users: degree; new: random; internal: random",
        "new target: random; new source: degree; internal: random",
    ],
)
def test_ways_to_name_a_side(net, model):
    assert [part.model for part in gt.growth.fit(net, model).roles] == ["degree", *["random"] * 2]


@pytest.mark.parametrize(
    "names",
    [
        ("left", "right"),
        ("target", "source"),
        ("User", "user"),
        ("users", "user"),
        ('a "b"; c: \\', "internal"),
        ("作者", "{2}"),
        ("x" * 30_000, "product"),
    ],
    ids=lambda names: ascii(names[1]),
)
def test_the_printed_model_scores_the_same_whatever_the_sides_are_called(net, names):
    renamed = named(net, names)
    law = gt.growth.fit(renamed, "random + degree")
    assert gt.growth.fit(renamed, law.model).log_likelihood == pytest.approx(law.log_likelihood)
    assert law.findings()


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("random + triangles", "no triangle"),
        ("product(degree, triangles)", "no triangle"),
        ("new: random; internal: random + strolling", "an internal link draws"),
        ("new: random + roaming; internal: random", "a newcomer draws"),
        ("unanswered", "no link can be returned"),
        ("new book: degree", "no side named 'book'"),
        ("new user: degree; new source: random", "twice"),
        ("internal user: degree", "names the role"),
        ("source.recent", "cannot be kept to one side"),
    ],
)
def test_what_has_no_meaning_is_refused(net, model, cause):
    with pytest.raises(InputError, match=cause):
        gt.growth.fit(net, model)


def test_laws_pass_from_one_mode_to_two_and_not_back(net, tmp_path):
    plain = gt.growth.fit(net.as_one_mode(), "random + degree")
    assert len(gt.growth.fit(net, plain).roles) == 3
    gt.growth.fit(net, "random").save(tmp_path / "law.json")
    for model in (gt.load(tmp_path / "law.json"), "new source: degree", "source.degree"):
        with pytest.raises(InputError, match="the network has one mode"):
            gt.growth.fit(net.as_one_mode(), model)


def test_a_saved_law_follows_its_sides_by_name_or_else_by_place(net):
    law = gt.growth.fit(net, "random + degree")
    turned = gt.Network.from_arrays(
        net.labels,
        net.source,
        net.target,
        net.time,
        side=1 - net.modes.side,
        side_names=SIDES[::-1],
    )
    for other in (turned, named(net, ("fan", "band"))):
        assert gt.growth.fit(other, law).log_likelihood == pytest.approx(law.log_likelihood)


@pytest.fixture(scope="module")
def with_stars():
    """Only movies have stars and a genre, and the stars matter."""
    plan, rng = grown("random", 900), np.random.default_rng(2)
    columns = {"stars": rng.integers(1, 6, 900), "genre": rng.choice(["a", "b", "c"], 900)}
    frame = pl.DataFrame(columns).select(pl.when(pl.Series(plan.modes.side == 1)).then(pl.all()))
    law = "product(degree^0.5, attr(stars)^1.5)"
    return gt.growth.simulate(law, like=replace(plan, attributes=frame), rng=3)


def test_an_attribute_of_one_side_counts_only_where_that_side_is_chosen(with_stars):
    law = gt.growth.fit(with_stars, "product(degree, attr(stars), attr(genre))")
    for where in ({"side": "user"}, {"role": "internal"}):
        assert law.parameter("product", "attr(stars)", **where).estimate == pytest.approx(1.5, 0.2)
    assert [each.name for each in law.roles[1].parameters] == ["weight", "degree"]
    assert not law.blanks
    assert all(math.isfinite(each.std_error or 0) for each in law.parameters)
    assert gt.growth.fit(with_stars, "random + attr(stars)").roles[1].model == "random"
    with pytest.raises(InputError, match="only movies have"):
        gt.growth.fit(with_stars, "same(genre)")


def test_the_search_tries_an_attribute_only_where_it_can_tell(with_stars):
    users, movies, _ = gt.growth.fit(with_stars, "internal: random", profiles=False).roles
    assert "attr(stars)" in users.model
    assert not any("attr" in rival.terms for rival in movies.contest.rivals)


def test_regimes_find_the_side_whose_law_changed():
    early = grown("random", 2000, internal_links=0)
    law = "new user: degree; new movie: random"
    found = gt.growth.fit(
        gt.growth.simulate(law, like=early, start=1000, rng=2), "random + degree", regimes=True
    )
    (change,) = found.changes
    assert change.time == pytest.approx(1000, abs=200)
    before, after = (
        {p.side: p.estimate for p in r.parameters if p.position} for r in found.regimes
    )
    assert before["user"] < 0.25 < 0.75 < after["user"]
    assert after["movie"] < 0.25
    assert {curve.side for curve in found.curves} == set(SIDES)


@pytest.fixture(scope="module")
def unequal_sides():
    return grown("product(source.degree^0.2, target.degree^0.9)")


@pytest.mark.parametrize(
    ("options", "curves"), [({}, 4), ({"pooled": True}, 2), ({"fitness": True}, 2)]
)
def test_attachment_has_a_curve_for_each_side_that_is_chosen(
    unequal_sides, options, curves, tmp_path
):
    found = gt.growth.attachment(unequal_sides, **options)
    assert len(found.curves) == curves
    for curve in found.curves:
        truth = {"user": 0.2, "movie": 0.9}[curve.chosen]
        assert curve.exponent.estimate == pytest.approx(truth, abs=3 * curve.exponent.std_error)
        assert curve.side != curve.chosen
    assert set(found.to_frame()["chosen"]) == set(SIDES)
    assert "picking movies" in found.plot().to_json()
    found.save(tmp_path / "found.json")
    assert gt.load(tmp_path / "found.json").summary() == found.summary()
    if "fitness" in options:
        assert len(found.fitness_frame()) == unequal_sides.node_count
    else:
        spelt = gt.growth.fit(unequal_sides, "attachment", profiles=False, **options)
        scored = gt.growth.fit(unequal_sides, found.model)
        assert scored.log_likelihood == pytest.approx(spelt.log_likelihood, abs=0.5)


def test_fitness_is_told_apart_on_each_side():
    plan = grown("random", 1200, internal_links=2)
    pull = np.where(plan.modes.side, 1, np.random.default_rng(4).gamma(1, size=1200) + 1e-3)
    like = replace(plan, attributes=pl.DataFrame({"pull": pull}))
    net = gt.growth.simulate("product(target.degree^1, attr(pull)^1)", like=like, rng=5)
    found = gt.growth.attachment(net, fitness=True)
    users, movies = found.fitness_by_side
    assert (users.is_found, movies.is_found) == (True, False)
    rivals = {each.side: each.suffices for each in found.fitness_rival.by_side}
    assert rivals == {"user": True, "movie": False}


def test_users_who_each_come_once_have_no_lasting_fitness():
    rng = np.random.default_rng(6)
    movies = np.concatenate([rng.permutation(300)[:80] for _ in range(50)])
    net = from_ids(np.repeat(range(50), 80), movies, range(len(movies)))
    found = gt.growth.attachment(net, fitness=True)
    assert [each.side for each in found.fitness_by_side] == ["movie"]
    assert [curve.chosen for curve in found.curves] == list(SIDES)
    assert "The users have no lasting fitness" in found.summary()


def test_goodness_of_fit_counts_each_side_apart(net):
    right, wrong = (gt.growth.goodness_of_fit(net, law, rng=1) for law in (TRUE, "random"))
    assert max(each.misplaced for each in right.comparisons) < 0.03
    missed = {(c.role, c.chosen) for c in wrong.comparisons if c.misplaced > 0.05}
    assert missed == {("new", "movie"), ("internal", "user"), ("internal", "movie")}
    assert set(wrong.to_frame()["chosen"]) == set(SIDES)


def test_attachment_and_rmse_commands(run, path, net):
    curves = printed(run("attachment", path, "--json"))["curves"]
    assert [(c["side"], c["chosen"]) for c in curves[:2]] == [SIDES, SIDES[::-1]]
    found = printed(run("rmse", path, "--term", "power", "--grid", 0, 1, 2, "--json"))
    assert found["deviances"][0] == pytest.approx(gt.growth.fit(net, "random").deviance)


@pytest.mark.parametrize("pooled", [False, True])
def test_workers_give_the_same_fit(pooled):
    net, model = grown(TRUE, 120, links_per_node=7), "random + power + closure"
    with ThreadPoolExecutor(2) as executor:
        shared = gt.growth.fit(net, model, pooled=pooled, profiles=False, executor=executor)
    assert_same_fit(shared, gt.growth.fit(net, model, pooled=pooled, profiles=False))


def test_parquet_of_two_modes_stays_in_memory(net, tmp_path, monkeypatch):
    gt.io.write(net, tmp_path / "ratings.parquet")
    parts = gt.io.scan(tmp_path / "ratings.parquet")
    monkeypatch.setattr(storage_choice, "ROWS_IN_MEMORY", 10)
    for model in ("degree", "new user: degree; new movie: random; internal: degree"):
        expected = gt.growth.fit(net, model).log_likelihood
        assert gt.growth.fit(parts, model).log_likelihood == pytest.approx(expected)
    with pytest.raises(InputError, match="takes no two-mode network"):
        gt.growth.fit(parts, "degree", out_of_core=True)
