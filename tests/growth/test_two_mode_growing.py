"""Twins, grown networks and forecasts of two modes."""

import json
from collections import Counter

import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.core.errors import InputError, UnsuitableError
from graphtide.growth.data.history import History
from graphtide.growth.data.outer_model import fit_outer
from tests.reference import growth as slow

SIDES = ("user", "film")
MIXTURE = "0.2*random + 0.3*degree + 0.3*closure + 0.2*recent(3)"


def check_two_modes(net, names=SIDES):
    """Each link goes from side 0 to side 1, no pair comes twice, and no node is left out."""
    assert net.modes.names == names
    assert not net.modes.side[net.source].any()
    assert net.modes.side[net.target].all()
    assert len(net.links().time) == net.event_count
    assert net.present().all()


def grown(model="0.3*random + 0.7*degree", nodes=300, **options):
    sizes = {"links_per_node": 2, "internal_links": 1.5, "side_names": SIDES, "rng": 1}
    return gt.growth.simulate(model, nodes=nodes, **sizes | options)


def odd_history(seed, directed):
    """Ties, newcomers in pairs, nodes that have every partner, and sides of as few as one node."""
    rng = np.random.default_rng(seed)
    sizes = rng.permutation([rng.integers(1, 5), rng.integers(4, 30)])
    linked = rng.random(sizes) < rng.choice([0.3, 0.7, 1.0])
    linked[0] = True
    pairs = rng.permutation(np.argwhere(linked)).tolist()
    tied = 1 + int(rng.integers(3))
    rows = [(f"u{user}", f"m{film}", at // tied) for at, (user, film) in enumerate(pairs)]
    return slow.network_of(rows, directed, attributes=True, sides=SIDES)


def arrivals(net):
    """For each node: its time of arrival, and its links then."""
    first, count = {}, Counter()
    for *ends, time in slow.rows_of(net):
        count.update(node for node in ends if first.setdefault(node, time) == time)
    return {node: (time, count[node]) for node, time in first.items()}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("model", [MIXTURE, "power(5)", "closure", "product(same(colour)^9)"])
def test_no_twin_or_copy_links_one_side_or_repeats_a_link(model, directed):
    for seed in range(25):
        real = odd_history(seed, directed)
        twin = gt.growth.simulate(model, like=real, rng=seed)
        check_two_modes(twin)
        assert np.array_equal(twin.modes.side, real.modes.side)
        assert np.array_equal(twin.time, real.time)
        assert arrivals(twin) == arrivals(real)
        late = {node[0] for node, (time, _) in arrivals(real).items() if time}
        if len(late) == 1:
            with pytest.raises(InputError, match="newcomers are of one side"):
                gt.growth.simulate(model, like=real, nodes=90)
        for nodes in (12, 13, 90) if len(late) == 2 else ():
            copy = gt.growth.simulate(model, like=real, nodes=nodes, rng=seed)
            check_two_modes(copy)
            assert (copy.node_count, copy.directed) == (nodes, directed)


@pytest.mark.parametrize("directed", [False, True])
def test_no_future_or_listed_link_is_impossible(directed):
    made = 0
    for seed in range(12):
        real = odd_history(seed, directed)
        try:
            found = gt.growth.forecast(real, MIXTURE, horizon=3, runs=40, keep=10, rng=seed)
        except UnsuitableError as error:
            assert "every pair from the two sides is linked" in str(error)  # noqa: PT017
            continue
        made += 1
        for future in (found.today(), *found.futures()):
            check_two_modes(future)
        assert found.futures()[0].event_count == real.event_count + 3
        linked = {row[:2] for row in slow.rows_of(real)}
        for link in found.links:
            assert link.source[0] + link.target[0] == "um"
            assert (link.source, link.target) not in linked
        for each in (*found.hubs, *found.partners):
            assert each.side == {"u": "user", "m": "film"}[each.node[0]]
        for band in found.course:
            assert not (np.array(band.low) > np.array(band.high) + 1e-9).any(), band.name
        assert "lique" not in str(found)
    assert made >= 4


@pytest.mark.parametrize("share", [0.001, 0.5, 0.9])
@pytest.mark.parametrize("internal", [0, 40])
def test_growth_from_nothing(share, internal):
    net = grown(MIXTURE, source_share=share, internal_links=internal)
    check_two_modes(net)
    assert net.modes.counts[0] == pytest.approx(2 + 296 * share, abs=20)
    assert {links for _, links in arrivals(net).values()} == {2}


def papers(seed, count=1500):
    """Each paper is new, and has old authors, new ones, or both."""
    rng, rows, authors = np.random.default_rng(seed), [], 0
    for paper in range(count):
        old = rng.choice(authors, min(rng.integers(3), authors), replace=False).tolist()
        fresh = int(rng.poisson(1.0)) + (not old)
        rows += [(f"a{a}", f"p{paper}", paper) for a in (*old, *range(authors, authors + fresh))]
        authors += fresh
    return rows


@pytest.mark.parametrize("turned", [False, True])
def test_the_fitted_outer_model_keeps_each_sides_share_and_degree(turned):
    rows = [(b, a, time) if turned else (a, b, time) for a, b, time in papers(1)]
    real = slow.network_of(rows, sides=SIDES)
    history = History(real)
    outer = fit_outer(history, history.scored)
    assert outer.source_share == pytest.approx(real.modes.counts[0] / real.node_count, abs=0.002)
    assert outer.internal_links == 0
    assert not outer.arrivals_on(int(turned))
    copy = gt.growth.simulate("degree", like=real, nodes=5 * real.node_count, rng=1)
    check_two_modes(copy)
    assert copy.modes.counts == pytest.approx([5 * n for n in real.modes.counts], rel=0.03)
    assert copy.event_count == pytest.approx(5 * real.event_count, rel=0.03)


@pytest.mark.parametrize("sides", [None, SIDES])
def test_newcomers_that_only_ever_come_in_pairs_keep_their_links(sides):
    rows = [(f"u{n}", f"m{n}", 2 * n) for n in range(20)]
    rows += [(f"u{n}", f"m{n - 1}", 2 * n + 1) for n in range(1, 20)]
    copy = gt.growth.simulate("degree", like=slow.network_of(rows, sides=sides), nodes=200, rng=1)
    assert copy.present().all()
    assert copy.event_count == pytest.approx(200, abs=3)


def test_attributes_are_copied_within_a_side():
    real = grown()
    real = real.with_attributes(pl.DataFrame({"node": real.labels, "kind": real.modes.side}))
    copy = gt.growth.simulate("degree", like=real, nodes=100, rng=1)
    assert copy.attributes["kind"].to_list() == copy.modes.side.tolist()


def test_sides_come_from_the_model_or_its_fit():
    net = gt.growth.simulate(
        "new fan: degree; new band: random", nodes=400, links_per_node=2, source_share=0.8, rng=1
    )
    check_two_modes(net, ("fan", "band"))
    law = gt.growth.fit(net, "random + degree")
    for options in ({}, {"links_per_node": 3}):
        again = gt.growth.simulate(law, nodes=2000, rng=1, **options)
        check_two_modes(again, ("fan", "band"))
        assert again.modes.counts[0] / 2000 == pytest.approx(net.modes.counts[0] / 400, abs=0.03)


def test_a_fit_follows_its_sides_where_a_network_has_them_the_other_way():
    model = "new user: power(3); new film: random; internal: product(target.degree^3)"
    real = grown(model)
    turned = slow.network_of([(b, a, t) for a, b, t in slow.rows_of(real)], sides=SIDES[::-1])
    twin = gt.growth.simulate(gt.growth.fit(real, model), like=turned, rng=1)
    films, users = gt.measures.stats(twin).sides
    assert films.max_degree > 3 * users.max_degree


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("triangles", {}, "no triangle"),
        ("strolling", {}, "cannot end on the side from which an internal link"),
        ("degree", {"source_share": 1.5}, "source_share= cannot be 1.5"),
        ("degree", {"side_names": "user"}, "two different names"),
        ("degree", {"two_mode": False}, "one mode is asked for"),
        ("new tag: degree", {}, "no side named 'tag'"),
        ("product(source.degree^1)", {"side_names": None}, "the network has one mode"),
    ],
)
def test_refusals(model, options, cause):
    with pytest.raises(InputError, match=cause):
        grown(model, **options)


def test_a_walk_need_only_suit_the_roles_that_draw():
    net = grown("strolling", internal_links=0)
    assert gt.growth.forecast(net, "strolling", runs=40, rng=1).partners
    with pytest.raises(InputError, match="an internal link"):
        gt.growth.forecast(net, "strolling", node=net.labels[0], runs=40, rng=1)


def test_twins_compare_each_side_and_four_cycles():
    real = grown("new user: power(1.6); new film: random; internal: random", 600)
    wrong = gt.growth.twins(real, "random", points=2, rng=1)
    verdicts, (users, films) = wrong.verdicts(), gt.measures.stats(real).sides
    assert verdicts["target_max_degree"].startswith("Largest degree of films: the twins are clear")
    assert verdicts["source_max_degree"] is None
    ends = [band.observed[-1] for band in wrong.statistics]
    whole = gt.measures.stats(real)
    assert ends == [users.max_degree, films.max_degree, whole.assortativity, whole.clustering]
    degree = np.bincount(real.target)[real.modes.nodes(1)]
    assert wrong.side_tails[1].observed == pytest.approx(
        [np.mean(degree >= d) for d in wrong.degrees]
    )
    assert "Spread of degrees of films" in wrong.plot().to_json()


@pytest.fixture(scope="module")
def back_test():
    return gt.growth.forecast(
        grown(), "random + degree", holdout=True, runs=40, keep=3, top=4, rng=1
    )


def test_a_forecast_speaks_of_each_side(back_test):
    text = str(back_test)
    for words in (
        "Likeliest links between existing users and films",
        "Likeliest films for the next new user",
        "Likeliest users for the next new film",
        "Rising hubs among films",
        "New users: ",
        "Four-cycle clustering",
        "Four-cycles closed",
    ):
        assert words in text
    assert "Rising hubs among users" in back_test.plot().to_json()
    assert back_test.to_frame("hubs")["side"].to_list() == ["user"] * 4 + ["film"] * 4


def test_hubs_are_ranked_within_their_side(back_test):
    today = back_test.today()
    degree = np.bincount(np.append(today.source, today.target))
    for hub in back_test.hubs:
        rivals = degree[today.modes.nodes(SIDES.index(hub.side))]
        assert hub.rank == 1 + (rivals > hub.degree).sum()


def test_only_the_side_that_was_missed_is_widened_and_within_its_largest_degree():
    real = grown("degree", 1500, internal_links=0, source_share=0.9)
    real = gt.growth.simulate("new user: age(20); new film: degree", like=real, start=900, rng=1)
    narrow, wide = (
        gt.growth.forecast(real, "degree", runs=40, widen=widen, rng=1) for widen in (False, True)
    )
    assert wide.hubs[:10] == narrow.hubs[:10]
    assert "the gains of hubs among films" in wide.widening
    largest = next(each.high for each in wide.statistics if each.name == "target_max_degree")
    for before, after in zip(narrow.hubs[10:], wide.hubs[10:], strict=True):
        assert before.high <= after.high <= max(largest - after.degree, before.high)
    assert wide.hubs[-1].high > narrow.hubs[-1].high


def test_a_saved_forecast_keeps_its_modes_for_resilience(back_test, tmp_path):
    back_test.save(tmp_path / "next.json")
    opened = gt.load(tmp_path / "next.json")
    assert str(opened) == str(back_test)
    check_two_modes(opened.futures()[0])
    found = gt.workflows.future_resilience(opened, 0.01, max_samples=2000, rng=1)
    today = gt.failure.resilience(opened.today(), 0.01, max_samples=2000, rng=1)
    assert found.today.expected_loss == pytest.approx(today.expected_loss)


def test_the_next_links_exact_chance_is_its_share_of_one_link_futures():
    rows = [("u0", "m0", 0), ("u0", "m1", 0), ("u1", "m1", 0), ("u2", "m2", 0), ("u3", "m3", 0)]
    real = slow.network_of([*rows, ("u0", "m2", 1), ("u1", "m2", 2)], sides=SIDES)
    found = gt.growth.forecast(real, MIXTURE, horizon=1, runs=1000, widen=False, rng=1)
    assert sum(link.chance for link in found.links) == pytest.approx(1)
    for link in found.links:
        assert link.within_horizon == pytest.approx(link.chance, abs=0.04)


def test_the_last_regime_is_carried_forward():
    real = grown("random", 1500, internal_links=0)
    early = real.until(750)
    later = gt.growth.simulate(
        "new user: power(1.3); new film: random", like=real, start=750, rng=1
    )
    assert slow.rows_of(later)[: early.event_count] == slow.rows_of(early)
    law = gt.growth.fit(later, "random + degree", regimes=True)
    assert law.regimes[1].start == pytest.approx(750, abs=200)
    found = gt.growth.forecast(later, law, runs=40, rng=1)
    assert found.model == law.regimes[-1].model
    check_two_modes(gt.growth.simulate(law, like=later, rng=1))
    check_two_modes(gt.growth.simulate(law, nodes=500, rng=1))


def test_the_commands(run, tmp_path):
    def succeed(*arguments):
        result = run(*arguments, "--seed", 1)
        assert result.exit_code == 0, result.output
        return result.stdout

    edges, twin = tmp_path / "edges.csv", tmp_path / "twin.csv"
    size = "--model", "degree", "--nodes", 200, "--links-per-node", 2, "--internal-links", 1
    assert " left nodes and " in succeed("grow", *size, "--two-mode", "-o", edges)
    succeed("grow", *size, "--side-names", "user,film", "--source-share", 0.7, "-o", edges)
    succeed("grow", "--like", edges, "--model", "random + degree", "-o", twin)
    check_two_modes(gt.read(twin))
    assert gt.read(twin).modes.counts == gt.read(edges).modes.counts
    kept = "--keep", 2, "--futures", tmp_path / "next.csv"
    found = json.loads(
        succeed("forecast", twin, "--model", "degree", "--runs", 40, *kept, "--json")
    )
    assert found["sides"] == ["user", "film"]
    check_two_modes(gt.read(tmp_path / "next-2.csv"))


def test_wikipedia(shared_data):
    real = gt.read(shared_data / "events" / "wikipedia.csv.gz")
    names, model = real.modes.names, "0.2*random + 0.4*degree + 0.4*recent(200)"
    check_two_modes(gt.growth.simulate(model, like=real, rng=1), names)
    found = gt.growth.forecast(real, model, runs=40, keep=1, widen=False, rng=1)
    check_two_modes(found.futures()[0], names)
    for link in found.links:
        assert [real.modes.side[real.index_of(end)] for end in (link.source, link.target)] == [0, 1]
