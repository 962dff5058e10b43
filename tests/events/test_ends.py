"""Links that end."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest
from scipy import optimize

import graphtide as gt
from graphtide.events.removals import live_graph
from graphtide.events.removals._exposure import exposure_of, link_states
from graphtide.events.removals.hazard import Hazard, HazardTerm, LinkStates
from graphtide.events.removals.live_graph import surroundings
from graphtide.events.removals.lives import Lives, lives_of
from tests.reference.link_ends import states
from verification.link_ends import WEIGHTS, independent, snapshots

MODEL = " + ".join(WEIGHTS)


@cache
def history():
    return snapshots(1)


def as_rows(net):
    end = np.where(net.end > 10**9, np.inf, net.end)
    return list(
        zip(*(each.tolist() for each in (net.source, net.target, net.time, end)), strict=True)
    )


def from_rows(rows, nodes=100, **options):
    *events, end = map(np.array, zip(*rows, strict=True))
    return gt.Network.from_arrays(range(nodes), *events, end=end, **options)


def with_gap(start, stop, share):
    rng, rows = np.random.default_rng(0), []
    for i, j, born, end in as_rows(history()):
        if born < start < end and rng.random() < share:
            rows += [(i, j, born, start)] + [(i, j, stop, end)] * (end > stop)
        else:
            rows.append((i, j, born, end))
    return from_rows(rows)


def estimates(found):
    return [each.estimate for each in found.parameters]


@pytest.mark.parametrize("kind", ["undirected", "directed", "two modes"])
@pytest.mark.parametrize("seed", range(15))
def test_states_equal_the_slow_twin(kind, seed):
    rng, two_mode = np.random.default_rng(seed), kind == "two modes"
    source, target = rng.integers(4 if two_mode else 8, size=(2, 120))
    target += 4 * two_mode
    time = rng.permutation(120) % 15
    end = np.where(rng.random(120) < 0.05, np.inf, np.minimum(time + rng.integers(5, size=120), 15))
    rows = list(zip(source.tolist(), target.tolist(), time.tolist(), end.tolist(), strict=True))
    net = from_rows(
        rows, 8, directed=kind == "directed", side=np.arange(8) // 4 if two_mode else None
    )
    lives, timeline = lives_of(net)
    risks = exposure_of(lives, timeline.last, [], None, rng)
    found = link_states(lives, timeline, lives.born == 0, risks.life, risks.step, two_mode)
    columns = found._asdict() | {"is_removal": risks.is_removal}
    times = timeline.times[0] + timeline.elapsed(risks.step)
    keys = list(zip(lives.source[risks.life], lives.target[risks.life], times, strict=True))
    expected = states(rows, kind != "undirected", two_mode)
    assert sorted(keys) == sorted(expected)
    for at, key in enumerate(keys):
        assert {name: columns[name][at] for name in expected[key]} == expected[key]


def test_the_fit_is_the_optimum_of_the_plain_likelihood():
    net = snapshots(2, nodes=40, steps=50)
    table = states(as_rows(net), False, False).values()
    values = np.log([[math.e, row["age"], 1 + row["closures"]] for row in table])
    ended = np.array([row["is_removal"] for row in table])

    def loss(weights):
        rate = np.exp(values @ weights)
        return rate[~ended].sum() - np.log(-np.expm1(-rate[ended])).sum()

    best, found = optimize.minimize(loss, np.zeros(3)), gt.events.ends(net, "age + shared_partners")
    assert (found.periods, found.from_start, found.sampled) == (1, 0, False)
    assert estimates(found) == pytest.approx(best.x[1:], abs=1e-3)
    assert found.log_likelihood == pytest.approx(-best.fun)


def test_in_continuous_time_one_rate_is_removals_over_time_at_risk():
    net = independent(1, pairs=60)
    last = max(net.time[-1], net.end[np.isfinite(net.end)].max())
    removals, at_risk = np.isfinite(net.end).sum(), (np.minimum(net.end, last) - net.time).sum()
    found = gt.events.ends(net, "random", samples=100_000, rng=1)
    assert math.exp(found.hazard.baseline) == pytest.approx(removals / at_risk, rel=0.01)
    assert found.log_likelihood == pytest.approx(
        removals * (math.log(removals / at_risk) - 1), 0.01
    )


def test_a_sample_agrees_with_all_the_times_at_risk():
    whole, part = (gt.events.ends(history(), MODEL, samples=n, rng=1) for n in (None, 8000))
    assert (whole.sampled, part.sampled) == (False, True)
    assert estimates(part) == pytest.approx(estimates(whole), abs=0.06)
    assert part.log_likelihood == pytest.approx(whole.log_likelihood, rel=0.01)


def test_many_four_cycles_are_estimated_closely():
    graph = np.random.default_rng(1).random((150, 150)) < 0.6
    i, j = np.nonzero(graph)
    lives = Lives(i, j + 150, np.zeros_like(i), np.full(len(i), 2))
    found = surroundings(lives, np.arange(200), np.ones(200, int), True)[2]
    paths = graph.astype(float) @ graph.T @ graph - graph.sum(1)[:, None] - graph.sum(0) + 1
    assert found == pytest.approx(paths[i, j][:200], rel=0.08)


def test_a_search_finds_the_graph_and_beats_age_alone():
    found = gt.events.ends(history())
    assert "shared_partners" in found.model
    assert "A first neighbour that its ends share makes its hazard" in str(found)
    held = found.held_out
    assert held.log_likelihood > held.age_log_likelihood > held.constant_log_likelihood
    assert not found.gaps


def test_links_from_the_start_leave_the_effect_of_age_alone():
    found = gt.events.ends(independent(1, shape=2), "age", rng=1)
    assert found.from_start > 100
    assert found.parameters[0].estimate == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize(("stop", "share"), [(61, 0.5), (68, 0.9), (62, 1)])
def test_a_gap_is_named_and_bridged(stop, share):
    net = with_gap(60, stop, share)
    found, clean = gt.events.ends(net, MODEL), gt.events.ends(history(), MODEL)
    assert [(gap.start, gap.stop) for gap in found.gaps] == [(60, stop)]
    assert estimates(found) == pytest.approx(estimates(clean), abs=0.05)
    kept = gt.events.ends(net, MODEL, keep_gaps=True)
    assert not kept.gaps
    assert kept.lives == found.lives + found.bridged > found.lives


def test_a_mass_removal_is_no_gap():
    assert not gt.events.ends(with_gap(60, math.inf, 0.6), MODEL).gaps


def test_ends_written_as_the_last_time_are_open():
    rows = [(i, j, born, min(end, 120)) for i, j, born, end in as_rows(history())]
    found, clean = gt.events.ends(from_rows(rows), MODEL), gt.events.ends(history(), MODEL)
    assert (found.live, found.gaps[0].stop) == (clean.live, None)
    assert estimates(found) == pytest.approx(estimates(clean))


def test_listed_snapshots_and_dates_give_the_same_fit():
    rows = [
        (i, j, t) for i, j, born, end in as_rows(history()) for t in range(born, int(min(end, 120)))
    ]
    source, target, day = np.array(rows).T
    net = gt.Network.from_arrays(range(100), source, target, np.datetime64("2020-01-01") + day)
    found, clean = gt.events.ends(net, MODEL, every="1d"), gt.events.ends(history(), MODEL)
    assert estimates(found) == pytest.approx(estimates(clean), abs=1e-4)
    assert found.expected_removals == pytest.approx(clean.expected_removals, rel=1e-3)
    assert "Within 1d" in str(found)


def test_the_probability_of_an_end_sums_the_hazard():
    link = LinkStates(np.array([2.0]), np.array([False]), *np.ones((7, 1)))
    hazard = Hazard(math.log(0.01), (HazardTerm("age", 1.0),), 1.0, 0.0)
    assert hazard.probability(link, 3) == pytest.approx(1 - math.exp(-0.01 * (25 - 4) / 2))
    stepped = replace(hazard, step=1.0)
    assert stepped.probability(link, 3) == pytest.approx(1 - math.exp(-0.01 * (3 + 4 + 5)))


def test_the_links_at_risk_are_live_and_end_as_often_as_is_said():
    rows = as_rows(snapshots(3, nodes=200))
    known = [(i, j, t, e if e <= 110 else math.inf) for i, j, t, e in rows if t <= 110]
    found = gt.events.ends(from_rows(known, 200), MODEL, horizon=5, top=10**6)
    ends = {(str(i), str(j)): e for i, j, t, e in rows if t <= 110 < e}
    ended = np.array([ends[link.source, link.target] <= 115 for link in found.at_risk])
    chances = found.to_frame()["probability"].to_numpy()
    assert len(chances) == len(ends)
    assert (np.diff(chances) <= 0).all()
    assert ended[:300].mean() == pytest.approx(chances[:300].mean(), abs=0.07)


def test_contracts_end_at_their_term():
    rng = np.random.default_rng(1)
    born = rng.integers(1, 200, 3000)
    end = born + np.minimum(rng.geometric(0.02, 3000), rng.choice([30, 1000], 3000))
    pairs = np.arange(3000), 3000 + rng.integers(50, size=3000)
    net = gt.Network.from_arrays(range(3050), *pairs, born, end=np.where(end < 200, end, np.inf))
    found = gt.events.ends(net, horizon=3, top=20, rng=1)
    assert "Many lives end at an age of exactly 30." in found.findings()
    assert {link.age for link in found.at_risk} <= {27, 28, 29}
    assert found.at_risk[0].probability == pytest.approx(1 - 0.5 * 0.98**3, abs=0.08)


def firms(size_weight=0.5, town_weight=-0.8, both_weight=0.0):
    """Lives have no memory, and their rate depends on the source's size and on a shared town."""
    rng = np.random.default_rng(1)
    size, town, (i, j) = (
        rng.normal(size=500),
        rng.integers(3, size=500),
        rng.integers(500, size=(2, 2500)),
    )
    same, born = town[i] == town[j], rng.integers(60, size=2500)
    rate = 0.1 * np.exp(size_weight * size[i] + (town_weight + both_weight * size[i]) * same)
    end = born + np.ceil(rng.exponential(1 / rate))
    table = pl.DataFrame({"size": size, "town": town.astype(str), "huge": 1e200 * size})
    rows = i, j, born, np.where(end < 60, end, np.inf)
    return from_rows(zip(*rows, strict=True), 500, directed=True, attributes=table)


def test_attributes_and_products_are_recovered_saved_and_simulated(tmp_path):
    net, truth = firms(both_weight=-0.6), [0.5, -0.8, -0.6, 0]
    model = "source.attr(size) + same(town) + product(source.attr(size), same(town))"
    model += " + product(age, log(degree))"
    fit = gt.events.fit(net, f"end: {model}", rng=1)
    fit.save(tmp_path / "model.json")
    twin = gt.events.simulate(net, gt.load(tmp_path / "model.json"), rng=1)
    for found in (fit.ends, gt.events.ends(twin, model)):
        assert estimates(found) == pytest.approx(truth, abs=0.15)
    [said] = fit.ends.findings()
    assert said.startswith("Each unit of product(source.attr(size), same(town))")


def test_the_default_finds_the_attributes_that_matter():
    def chosen(net):
        found = gt.events.ends(replace(net, attributes=net.attributes.drop("huge")), rng=1)
        return {each.effect for each in found.parameters if each.term != "age"}, str(found)

    effects, text = chosen(firms())
    assert effects == {"source.attr(size)", "same(town)"}
    assert "Having the same town at both ends makes its hazard 2." in text
    assert not chosen(firms(0, 0))[0]


def test_an_effect_that_overflows_is_refused():
    with pytest.raises(gt.InputError, match="not a finite number"):
        gt.events.ends(firms(), "product(attr(huge), attr(huge))")


def test_work_in_parts_changes_nothing(monkeypatch):
    whole = gt.events.ends(history(), MODEL, rng=1)
    monkeypatch.setattr(live_graph, "_ROWS_A_TASK", 100)
    with ThreadPoolExecutor(2) as executor:
        assert gt.events.ends(history(), MODEL, rng=1, executor=executor) == whole


@pytest.mark.slow
def test_a_cluster_gives_the_same_hazard(dask_executor):
    here, there = (gt.events.ends(history(), MODEL, executor=e) for e in (None, dask_executor))
    assert there.hazard == here.hazard
    assert there.held_out.log_likelihood == pytest.approx(here.held_out.log_likelihood)


def test_end_is_a_role_of_an_event_model(tmp_path):
    alone = gt.events.fit(history(), f"end: {MODEL}")
    assert [(p.role, p.term) for p in alone.parameters] == [("end", name) for name in WEIGHTS]
    assert estimates(alone) == estimates(gt.events.ends(history(), MODEL))
    again = gt.events.fit(history(), alone.model)
    assert again.log_likelihood == pytest.approx(alone.log_likelihood)
    default = gt.events.fit(snapshots(1, nodes=30), rng=1)
    assert {each.role for each in default.parameters} == {"target", "end"}
    assert "Which links end" in str(default)
    assert default.plot().to_dict()
    default.save(tmp_path / "model.json")
    assert gt.load(tmp_path / "model.json").ends.hazard == default.ends.hazard


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "inertia"}, "no effect 'inertia'"),
        ({"model": "product(age, inertia)"}, "no effect 'inertia'"),
        ({"model": "attr(size)"}, "no attributes"),
        ({"model": "source.degree"}, "not an effect of an end"),
        ({"model": "target: inertia"}, "only the role end"),
        ({"model": "degree(3)"}, "not an effect of an end"),
        ({"model": "age(0)"}, "no age"),
        ({"model": "reciprocity"}, "needs a direction"),
        ({"model": "four_cycles"}, "two modes"),
        ({"horizon": 0}, "horizon"),
        ({"every": 1}, "ends of their own"),
        ({"top": -1}, "top"),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(gt.InputError, match=cause):
        gt.events.ends(history(), **options)


def test_the_role_end_alone_ranks_no_targets():
    with pytest.raises(gt.InputError, match="ranks no targets"):
        gt.events.evaluate(history(), "end: age")


def test_a_log_without_ends_is_refused():
    with pytest.raises(gt.InputError, match="ever ends"):
        gt.events.ends(gt.Network.from_arrays("abc", [0, 1], [1, 2]))


@pytest.mark.parametrize("seed", range(40))
def test_tiny_logs_give_finite_answers(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(1, 25))
    time = rng.integers(1 + seed % 5, size=count) if seed % 2 else rng.random(count)
    end = time + np.append(1, rng.choice([1, 2, np.inf], count - 1))
    net = gt.Network.from_arrays(
        range(60), np.arange(count), rng.integers(30, 34, count), time, end=end
    )
    try:
        found = gt.events.ends(net, None if seed % 3 else MODEL, samples=1000, rng=1)
    except gt.InputError as error:
        assert "end" in str(error)  # noqa: PT017
        return
    assert math.isfinite(found.log_likelihood)
    assert all(0 <= link.probability <= 1 for link in found.at_risk)
    assert str(found)
    assert found.panels()


@pytest.mark.slow
def test_the_graph_of_autonomous_systems(shared_data):
    found = gt.events.ends(gt.read(shared_data / "events" / "as733.csv.gz"), rng=1)
    assert {405, 589, 621, 638, 640, 693, 696, 707} <= {gap.start for gap in found.gaps}
    assert found.held_out.log_likelihood > found.held_out.age_log_likelihood + 500
