import json
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from scipy import stats

import graphtide as gt
from graphtide.changes import _contrasts, detect
from graphtide.changes._frames import frames_of
from graphtide.changes._views import describe
from graphtide.generators import dynamic_blocks
from graphtide.network import snapshots
from verification.block_histories import planted, steady

BLOCK = np.arange(90) % 3
MIXING = 0.05 + 0.25 * np.eye(3)


def found(net, every=1, **options):
    return [(c.time, c.kind, c.lasting) for c in detect(net, every, **options).changes]


def moved_during(times, length=40, **options):
    block = np.tile(BLOCK, (length, 1))
    block[np.ix_(times, range(30))] = (BLOCK[:30] + 1) % 3
    return dynamic_blocks(block, MIXING, rng=1, **options)


def test_one_coordinate_gives_students_test():
    values = np.random.default_rng(1).normal(size=24) + 1.2 * (np.arange(24) >= 10)
    test = _contrasts.step_test(np.outer(values, values), 10, np.zeros(24, int))
    assert np.log(test.p_value) == pytest.approx(
        np.log(stats.ttest_ind(values[:10], values[10:])[1]), rel=0.1
    )


@pytest.mark.parametrize("scales", [np.ones(1), np.ones(5), np.ones(300), 1 / np.arange(1, 200)])
@pytest.mark.parametrize("cut", [3, 12])
def test_steps_of_noise_are_seldom_significant(scales, cut):
    rng = np.random.default_rng(2)
    draws = (rng.normal(size=(24, len(scales))) * scales for _ in range(500))
    p_values = np.array(
        [_contrasts.step_test(x @ x.T, cut, np.zeros(24, int)).p_value for x in draws]
    )
    assert 0.02 < np.mean(p_values < 0.05) < 0.08
    assert np.mean(p_values < 0.005) < 0.016


def test_the_sparse_residual_equals_a_dense_one():
    block = np.tile(BLOCK, (9, 1))
    block[np.random.default_rng(1).random(block.shape) < 0.2] = -1
    net = dynamic_blocks(block, MIXING, rng=1)
    windows = snapshots(net, 1)
    window = describe(frames_of(windows))
    graphs = np.array(
        [each.to_scipy().toarray()[np.ix_(window.nodes, window.nodes)] for each in windows]
    )
    both = window.present[:, :, None] & window.present[:, None, :]
    exposure = np.exp(window.volume)[:, None, None] * both
    residual = graphs - exposure * graphs.sum(axis=0) / np.maximum(exposure.sum(axis=0), 1e-9)
    fast, slow = window.views["hubs"].ravel(), residual.sum(axis=2).ravel()
    assert np.corrcoef(fast, slow)[0, 1] > 0.98
    assert not window.views["flows"][~window.present].any()


@pytest.mark.parametrize(
    ("change", "kind"),
    [("merge", "community"), ("mixing", "community"), ("switch", "community"), ("hubs", "hubs")],
)
def test_a_change_has_its_time_kind_and_nodes(change, kind):
    history = planted([change], 3)
    assert found(history.net) == [(25, kind, True)]
    if movers := history.movers[0]:
        assert set(detect(history.net, 1).changes[0].nodes[:5]) <= movers


def test_more_of_the_same_is_a_change_of_volume():
    net = dynamic_blocks(BLOCK, MIXING, volume=np.repeat([1, 1.5], 20), rng=1)
    (change,) = detect(net, 1).changes
    assert (change.time, change.kinds) == (20, ("volume",))
    assert change.volume_ratio == pytest.approx(1.5, rel=0.05)


@pytest.mark.parametrize("length", [1, 2, 3])
def test_a_one_off_is_one_change(length):
    (change,) = detect(moved_during(range(20, 20 + length)), 1).changes
    assert (change.time, change.lasting, change.duration) == (20, False, length)


def test_a_longer_episode_is_two_changes():
    assert [time for time, *_ in found(moved_during(range(15, 22)))] == [15, 22]


def test_direction_and_weights_are_seen():
    flows = np.repeat(
        [np.eye(3, k=1) + np.eye(3, k=-2), np.eye(3, k=-1) + np.eye(3, k=2)], 15, axis=0
    )
    turned = dynamic_blocks(BLOCK, 0.05 + 0.2 * flows, directed=True, rng=1)
    assert found(turned) == [(15, "community", True)]
    assert found(turned.as_undirected()) == []
    net = dynamic_blocks(BLOCK, MIXING, snapshots=30, rng=1)
    heavier = (net.time >= 15) & (np.minimum(net.source, net.target) < 4)
    for unit in (1e-6, 1e6):
        (change,) = detect(replace(net, weight=unit * (1 + 5.0 * heavier)), 1).changes
        assert (change.time, change.kind, set(change.nodes[:4])) == (15, "hubs", set("0123"))


@pytest.mark.slow
def test_names_and_row_order_change_nothing():
    net, rng = planted(["switch", "hubs"], 1).net, np.random.default_rng(1)
    names, rows = rng.permutation(net.node_count), rng.permutation(net.event_count)
    labels = net.labels[np.argsort(names)]
    other = gt.Network.from_arrays(
        labels, names[net.target[rows]], names[net.source[rows]], net.time[rows]
    )
    for one, two in zip(detect(net, 1).changes, detect(other, 1).changes, strict=True):
        assert (one.time, one.nodes[:5]) == (two.time, two.nodes[:5])
        assert one.effect == pytest.approx(two.effect, rel=1e-3)


def test_a_list_of_who_was_present_tells_silence_from_absence():
    weights = np.ones((30, 90))
    weights[15:, :3] = 0
    net = dynamic_blocks(BLOCK, MIXING, propensities=weights, rng=1)
    still_there = net.with_spells(range(90), np.zeros(90, int))
    (change,) = detect(still_there, 1).changes
    assert (change.time, set(change.nodes[:3])) == (15, set("012"))
    assert found(net.with_spells(range(90), [0] * 90, [15] * 3 + [30] * 87)) == []


@pytest.mark.parametrize(("days", "last_day"), [(21, 1), (21, 0.8), (22, 0.8), (50, 0.8)])
def test_hubs_that_take_turns_are_a_cycle_though_the_last_day_is_cut_short(days, last_day):
    rng, events = np.random.default_rng(1), []
    for day in range(days):
        pull, covered = np.ones(80), last_day if day == days - 1 else 1
        pull[6 * (day % 7) :][:6] = 8
        pull[70:74] = 5 if day >= 10 else 1
        ends = rng.choice(80, (2, int(600 * covered)), p=pull / pull.sum())
        events.append([*ends, day + np.sort(rng.uniform(0, covered, len(ends[0])))])
    source, target, time = np.hstack(events)
    frame = pl.DataFrame({"source": source.astype(int), "target": target.astype(int)})
    dates = np.datetime64("2024-01-01", "ms") + (time * 86_400_000).astype(int)
    found = gt.changes.detect(gt.read(frame.with_columns(time=dates)), "1d")
    assert (found.period, [change.snapshot for change in found.changes]) == (7, [10])


def test_a_change_is_found_through_a_weekly_cycle():
    days = np.arange(84)
    block = np.tile(BLOCK, (84, 1))
    block[44:, :12] = (BLOCK[:12] + 1) % 3
    net = dynamic_blocks(block, MIXING, volume=np.where(days % 7 >= 5, 0.3, 1), rng=1)
    result = detect(net, 1)
    assert (result.period, [change.time for change in result.changes]) == (7, [44])


@pytest.mark.slow
def test_nights_and_weekends_are_no_news(run, tmp_path):
    hours = np.arange("2024-01-01T00", "2024-02-05T00", dtype="datetime64[h]")
    hour = hours.astype(int) % 24
    open_hours = hours[np.is_busday(hours.astype("datetime64[D]")) & (hour >= 9) & (hour < 17)]
    lunch = np.where(open_hours.astype(int) % 24 == 12, 2.0, 1.0)
    net = dynamic_blocks(BLOCK[:45], MIXING, volume=lunch, rng=1)
    gt.io.write_edges(
        gt.Network.from_arrays(net.labels, net.source, net.target, open_hours[net.time]),
        tmp_path / "e.csv",
    )
    for every in ("1h", "1d"):
        assert (
            json.loads(run("changes", tmp_path / "e.csv", "--every", every, "--json").stdout)[
                "changes"
            ]
            == []
        )


def test_an_outage_in_a_busy_network_is_a_one_off():
    net = dynamic_blocks(BLOCK, MIXING, volume=1.0 - np.isin(np.arange(40), [20, 21]), rng=1)
    (change,) = detect(net, 1).changes
    assert (change.time, change.kind, change.duration, change.volume_ratio) == (20, "volume", 2, 0)


def test_a_static_topology_shows_its_one_edit():
    ring = [(node, (node + 1) % 12, time) for node in range(12) for time in range(20)]
    chord = [(0, 6, time) for time in range(11, 20)]
    assert found(gt.Network.from_arrays(range(12), *zip(*ring, strict=True))) == []
    (change,) = detect(
        gt.Network.from_arrays(range(12), *zip(*ring, *chord, strict=True)), 1
    ).changes
    assert (change.time, set(change.nodes[:2])) == (11, {"0", "6"})


@pytest.mark.parametrize("seed", range(12))
def test_sparse_and_tiny_histories_get_an_answer(seed):
    rng = np.random.default_rng(seed)
    count, nodes = int(rng.choice([2, 20, 200])), int(rng.choice([2, 6, 400]))
    net = gt.Network.from_arrays(
        range(nodes), *rng.integers(nodes, size=(2, count)), rng.integers(40, size=count)
    )
    result = detect(net, [None, 1][seed % 2])
    assert result.too_short == ("Too short" in result.summary())
    assert len(result.changes) <= 1


@pytest.mark.slow
@pytest.mark.parametrize(("nodes", "links"), [(400, 3), (400, 30), (100, 40), (3000, 300), (8, 6)])
def test_sparse_streams_with_ragged_ends_seldom_get_a_change(nodes, links):
    alarms = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        pull = rng.pareto(2, nodes) + 1
        ends = rng.choice(nodes, (2, round(40.3 * links)), p=pull / pull.sum())
        net = gt.Network.from_arrays(range(nodes), *ends, rng.uniform(0, 40.3, ends.shape[1]))
        alarms += bool(found(net))
    assert alarms <= 2


def test_a_width_is_chosen_and_a_short_history_says_so():
    net = planted(["mixing"], 1).net
    spread = replace(
        net,
        time=net.time + np.sort(np.random.default_rng(1).random(net.event_count) + net.time) % 1,
    )
    assert [round(change.time) for change in detect(spread).changes] == [25]
    assert detect(steady("independent", 1, length=6), 1).too_short


@pytest.mark.slow
def test_lunch_at_the_primary_school(shared_data):
    result = detect(gt.read(shared_data / "contacts" / "Primary_School.csv"), "10min")
    times = [datetime.fromtimestamp(change.time, UTC) for change in result.strongest(8)]
    minutes = [(time.day, 60 * time.hour + time.minute) for time in times]
    for day, hour in ((1, 12), (1, 14), (2, 12), (2, 14)):
        assert any(when == day and abs(minute - 60 * hour) <= 10 for when, minute in minutes)


@pytest.mark.parametrize("seed", range(3))
def test_a_node_that_takes_every_newcomer_is_a_new_hub(seed):
    new = np.arange(1, 2400)
    old = np.where(new < 1600, np.random.default_rng(seed).integers(new), 11)
    (change,) = gt.changes.detect(gt.Network.from_arrays(range(2400), new, old, new)).changes
    assert (change.kind, change.nodes[0]) == ("hubs", "11")
    assert abs(change.time - 1600) < 100


def test_a_hub_that_gives_way_inside_a_snapshot_is_one_change():
    new = np.arange(2, 3000)
    net = gt.Network.from_arrays(range(3000), new, (new >= 1500).astype(int), new)
    (change,) = gt.changes.detect(net, 200).changes
    assert (change.kind, change.time) == ("hubs", 1402)
