import io
import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.core.errors import InputError
from graphtide.events.data.log import EventLog
from graphtide.events.prediction import forecasting
from graphtide.events.prediction._cycles import cycles_of
from graphtide.events.prediction._pace import Pace
from graphtide.events.prediction._panels import panel_of
from graphtide.events.prediction._readings import Reader
from graphtide.events.prediction._rehearsals import cuts_of
from graphtide.network import Clock
from verification.event_forecasts import DAY, WEEK, office

MODEL = "inertia + inertia(600000)"
SHAPES = "directed", "undirected", "two-mode"


def chances(forecast):
    return {(each.source, each.target): each.probability for each in forecast.pairs}


@pytest.mark.parametrize("shape", SHAPES)
def test_pairs_are_sound_and_one_node_agrees_with_all(shape):
    net = office(1, 20, 12, shape=shape)
    model = gt.events.fit(net, MODEL, rng=1)
    whole = gt.events.predict(net, model, min_probability=0, top=20, rng=1)
    ends = list(zip(net.source.tolist(), net.target.tolist(), strict=True))
    met = set(ends) | ({(j, i) for i, j in ends} if shape == "undirected" else set())
    count = {"directed": 380, "undirected": 190, "two-mode": 100}[shape]
    assert len(chances(whole)) == len(whole.pairs) == count
    assert whole.to_frame()["probability"].is_sorted(descending=True)
    for pair in whole.pairs:
        assert pair.new == ((net.index_of(pair.source), net.index_of(pair.target)) not in met)
    for node in net.labels[3], net.labels[15]:
        one = gt.events.predict(net, model, node=node, min_probability=0, rng=1)
        assert len(one.pairs) == (10 if shape == "two-mode" else 19)
        for pair, chance in chances(one).items():
            assert node in pair
            assert chance == pytest.approx(chances(whole).get(pair) or chances(whole)[pair[::-1]])


def test_nothing_after_the_last_event_is_used():
    net, cut = office(2, 30, 14), 9 * WEEK
    time = np.where(net.time > cut, net.time + DAY, net.time)
    other = replace(net, time=time, target=np.where(net.time > cut, 0, net.target))
    first, second = (gt.events.predict(each.until(cut), MODEL, rng=1) for each in (net, other))
    assert first == second


def test_a_rehearsal_sees_only_its_past_and_has_a_whole_horizon_after_it():
    net = office(3, 20, 14, cycles=False)
    pace = Pace(EventLog(net), WEEK)
    assert cuts_of(pace)[-1] + WEEK <= net.time[-1]
    cut, seen = cuts_of(pace)[5], []
    for each in pace, Pace(EventLog(net.until(int(cut))), WEEK):
        rates = each.rates(cut)
        panel = panel_of(each, cut, rates, each.candidates(cut, 0), np.random.default_rng(1))
        reader = Reader(each, "1*inertia + 2*inertia(600000); source: 1*activity(600000)", None)
        own = each.place(panel.source, panel.target)
        [share] = reader.read([panel])
        seen.append([share, rates.pair[:, own], rates.idle[own], rates.sent, rates.received])
    for with_later, without in zip(*seen, strict=True):
        np.testing.assert_allclose(with_later, without)


def test_the_model_is_read_as_score_reads_it():
    net = office(3, 20, 8)
    model = gt.events.fit(net, "inertia + reciprocity(600000)", rng=1)
    pace, cut = Pace(EventLog(net), WEEK), net.time[-1]
    panel = panel_of(pace, cut, pace.rates(cut), np.arange(20), np.random.default_rng(1))
    [reading], named = Reader(pace, model.model, None).read([panel]), panel.target >= 0
    rows = pl.DataFrame({"source": panel.source[named], "target": panel.target[named]})
    scored = gt.events.score(net, model, rows.with_columns(time=cut + 1 + WEEK // 4))
    np.testing.assert_allclose(np.exp(reading[named, 0]), scored.probability, rtol=1e-5)


def test_rates_equal_a_sum_over_bursts(small_log):
    net, cut, horizon = small_log(1, events=60), 40, 16
    pace = Pace(EventLog(net, self_loops=True), horizon)
    rates, came = pace.rates(cut), pace.came(cut)
    for at, (source, target) in enumerate(zip(pace.source, pace.target, strict=True)):
        times = net.time[(net.source == source) & (net.target == target)].tolist()
        bursts = {(each - net.time[0]) // 2: each for each in times[::-1] if each <= cut}
        faded = sum(0.5 ** ((cut - each) / (2 * horizon)) for each in bursts.values())
        filled = 2 / np.log(2) * (1 - 0.5 ** (((cut - net.time[0]) / horizon + 1) / 2))
        assert rates.pair[2, at] == pytest.approx(faded / filled)
        assert came[at] == any(cut < each <= cut + horizon for each in times)


@pytest.mark.parametrize(("ranked_rows", "loss"), [(10**6, 0.01), (0, 0.15)])
def test_a_shortlist_finds_most_of_the_likeliest_strangers(monkeypatch, ranked_rows, loss):
    net = office(8, 100, 8)
    model = gt.events.fit(net, "inertia + popularity(600000)", rng=1)

    def best():
        found = gt.events.predict(net, model, top=3, min_probability=1, rng=1).to_frame()
        return found.filter("new")["probability"].sum()

    among_all = best()
    monkeypatch.setattr(forecasting, "_ALL_PAIRS", 0)
    monkeypatch.setattr(forecasting, "_RANKED_ROWS", ranked_rows)
    assert best() == pytest.approx(among_all, rel=loss)


def test_a_node_that_has_left_is_not_forecast():
    net = office(9, 20, 12)
    ends = np.where(np.arange(20) == 4, 11 * WEEK, 99 * WEEK)
    net = net.with_spells(np.arange(20), np.zeros(20, int), ends)
    found = gt.events.predict(net, MODEL, rng=1).to_frame()
    assert len(names := {*found["source"], *found["target"]}) == 19
    assert "4" not in names
    with pytest.raises(InputError, match="has left"):
        gt.events.predict(net, MODEL, node=4)


def test_noise_gives_every_pair_the_same_known_chance():
    rng = np.random.default_rng(1)
    source, time = rng.integers(0, 30, 12_000), rng.integers(0, 40 * WEEK, 12_000)
    target = (source + rng.integers(1, 30, len(source))) % 30
    net = gt.Network.from_arrays(range(30), source, target, time, directed=True)
    found = gt.events.predict(net, MODEL, horizon=WEEK, rng=1)
    error = found.to_frame()["probability"] - (1 - np.exp(-300 / 870))
    assert abs(error.mean()) < 0.03
    assert error.std() < 0.04
    assert set(found.daily) == set(found.weekly) == {1.0}


@pytest.mark.parametrize("kind", ["seconds", "unix", "dates"])
def test_a_weekend_is_quieter_than_a_working_day(kind):
    net, monday = office(4, 40, 16), 1_704_067_200
    clock, time, day = {
        "seconds": (Clock(), net.time, DAY),
        "unix": (Clock(unix_per_second=1), net.time + monday, "1d"),
        "dates": (Clock("date"), (net.time // DAY * DAY + monday) * 10**6, "1d"),
    }[kind]
    found = []
    for days in 1, 5:
        past = (net.time < 15 * WEEK + days * DAY).nonzero()[0]
        ends = net.source[past], net.target[past]
        cut = replace(net, source=ends[0], target=ends[1], time=time[past], clock=clock)
        found.append(gt.events.predict(cut, "inertia", horizon=day, rng=1))
    assert found[0].expected_repeats > 3 * found[1].expected_repeats
    assert min(found[0].weekly[:5]) > 3 * max(found[0].weekly[5:])


def test_bursts_alone_make_no_cycle():
    found = [
        cycles_of(Clock(), office(seed, 10, 12, burst=20, cycles=False).time) for seed in range(30)
    ]
    assert sum(each.daily.std() + each.weekly.std() > 0 for each in found) <= 1


def test_the_default_horizon_is_a_week_only_where_there_is_a_calendar():
    net = office(5, 20, 12)
    assert gt.events.predict(net, "inertia", rng=1).horizon == WEEK
    steps = replace(net, time=np.linspace(0, 2000, net.event_count))
    assert gt.events.predict(steps, "inertia", rng=1).horizon == 100


def test_top_lists_old_and_new_partners_for_each_node():
    found = gt.events.predict(office(6, 40, 12), MODEL, top=2, min_probability=1, rng=1)
    counts = found.to_frame().group_by("source", "new").len()
    assert (counts.height, set(counts["len"])) == (80, {2})


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"horizon": 0}, "cannot be 0"),
        ({"horizon": 7 * WEEK}, "over half as long"),
        ({"horizon": 10**30}, "over half as long"),
        ({"horizon": "1w"}, "plain numbers"),
        ({"node": "nobody"}, "no node is named"),
        ({"top": 0}, "cannot be 0"),
        ({"model": "source: activity"}, "picks no target"),
    ],
)
def test_bad_input_is_refused(keywords, cause):
    with pytest.raises(InputError, match=cause):
        gt.events.predict(office(1, 10, 12), **{"model": "inertia", **keywords})


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(4))
def test_a_tiny_log_with_ties_gives_chances(small_log, shape, seed):
    settings = {"self_loops": seed % 2 == 1, "candidates": "all" if seed > 1 else None}
    found = gt.events.predict(
        small_log(seed, shape), "inertia; source: activity", horizon=3, rng=1, **settings
    )
    assert found.pairs
    assert all(0 <= each.probability <= 1 for each in found.pairs)


def test_covariates_are_read_once():
    table = io.StringIO("source,target,near\n0,1,1\n2,3,2\n")
    found = gt.events.predict(office(1, 10, 12), "covariate(near)", covariates=table, rng=1)
    assert "*covariate(near)" in found.model


def test_the_command_takes_a_saved_model(run, tmp_path):
    net, edges, saved = office(7, 20, 12), tmp_path / "e.csv", tmp_path / "model.json"
    gt.io.write_edges(net, edges)
    model = gt.events.fit(net.until(6 * WEEK), MODEL, rng=1)
    model.save(saved)
    line = ["events", "predict", edges, "--model", saved, "--node", 3, "--horizon", DAY, "--json"]
    found = json.loads(run(*line).stdout)
    assert (found["model"], found["end"]) == (model.model, net.last + DAY)
    assert set(pl.DataFrame(found["pairs"])["source"]) == {"3"}
