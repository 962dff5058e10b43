import io
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.states import AlarmLog, diagnose, read_alarm_log, read_alarms, triggers
from graphtide.states.triggering import _hawkes, _precedence, _streams
from graphtide.states.triggering.storms import fold
from tests.reference import triggers as slow

EXAMPLES = Path(__file__).parents[2] / "examples"
TYPED, BACKBONE = EXAMPLES / "typed-alarms.csv", EXAMPLES / "backbone.csv"
PAIR = gt.Network.from_arrays("xy", [0], [1])


def pairs(found):
    return {(each.cause, each.effect) for each in found.triggers}


@cache
def chain():
    """On x, a sets off b half the time, in 30 s. Each b sets off c on y in 100 s. d is apart."""
    random = np.random.default_rng(1)
    a, d = random.uniform(0, 3e6, (2, 600))
    b = a[:300] + random.exponential(30, 300)
    c = b + random.normal(100, 5, 300)
    kind = np.repeat(range(4), [600, 300, 300, 600])
    time = np.concatenate([a, b, c, d]).round().astype(int)
    return AlarmLog(("x", "y"), tuple("abcd"), (kind == 2) * 1, kind, time)


def test_a_chain_is_found_with_its_strengths_and_delays_and_no_shortcut():
    found = {each.effect: each for each in triggers(chain(), PAIR).triggers}
    assert {(each.cause, effect) for effect, each in found.items()} == {("a", "b"), ("b", "c")}
    b, c = found["b"], found["c"]
    assert (b.sets_off, b.share, b.across_links) == pytest.approx((0.5, 1, 0), abs=0.03)
    assert (c.sets_off, c.share, c.across_links) == pytest.approx((1, 1, 1), abs=0.03)
    assert (b.delay, b.delay_90, c.delay) == pytest.approx((21, 69, 100), rel=0.3)


def test_a_trigger_crosses_only_a_link_and_only_its_way():
    assert pairs(triggers(chain())) == {("a", "b")}
    for ends, crosses in (([0], [1]), True), (([1], [0]), False):
        net = gt.Network.from_arrays("xy", *ends, directed=True)
        assert (("b", "c") in pairs(triggers(chain(), net))) == crosses


@pytest.mark.parametrize("scale", [1000, 1 / 3600])
def test_the_unit_of_time_and_the_order_of_rows_change_nothing(scale):
    log, order = chain(), np.random.default_rng(1).permutation(1800)
    other = replace(
        log, device=log.device[order], kind=log.kind[order], time=log.time[order] * scale
    )
    for one, two in zip(triggers(log, PAIR).triggers, triggers(other, PAIR).triggers, strict=True):
        assert (one.cause, one.effect) == (two.cause, two.effect)
        assert (two.probability, two.delay) == pytest.approx((one.probability, one.delay * scale))


def test_alarms_on_timers_keep_an_order_and_are_no_trigger():
    random, polls = np.random.default_rng(1), 300 * np.arange(3000)
    times = [polls[random.random(3000) < 0.6] + phase for phase in (0, 7, 20, 90)]
    kind = np.repeat(range(4), [len(each) for each in times])
    assert not triggers(
        AlarmLog(("x",), tuple("abcd"), 0 * kind, kind, np.concatenate(times))
    ).triggers


@pytest.mark.parametrize("seed", range(3))
def test_the_counts_of_earlier_alarms_equal_the_twin(seed):
    random, bins = np.random.default_rng(seed), np.array([0, 1, 2, 4, 8])
    log = AlarmLog(tuple("wxyz"), ("a", "b"), *random.integers([[4], [2], [60]], size=(3, 150)))
    ends = random.integers(4, size=(2, 5))
    line = _streams.timeline_of(log, gt.Network.from_arrays("wxyz", *ends, directed=True))
    source = _hawkes.Source((line.on_devices(0), line.at_neighbours(0)), range(5))
    design = _hawkes._design(line.on_devices(1).position, [source], bins).toarray()
    assert (design.reshape(2, 5, -1) == slow.counts(log, set(map(tuple, ends.T)), 0, 1, bins)).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_nearest_pairs_equal_the_twin(seed):
    first, second = map(np.unique, np.random.default_rng(seed).integers(200, size=(2, 40)))
    found = _precedence.nearest_pairs(_precedence.padded(first), _precedence.padded(second))
    assert list(zip(*found, strict=True)) == slow.nearest_pairs(first, second)


def test_the_fit_reaches_the_optimum_of_a_general_optimiser():
    random, bins = np.random.default_rng(1), np.array([0, 1, 2, 4, 8, 16])
    a = random.integers(5000, size=150)
    b = np.append(a[:80] + random.geometric(0.3, 80), random.integers(5000, size=70))
    log = AlarmLog(("x",), ("a", "b"), np.zeros(300, int), np.repeat([0, 1], 150), np.append(a, b))
    line = _streams.timeline_of(log, None)
    source = _hawkes.Source((line.on_devices(0), line.at_neighbours(0)), range(6))
    fit = _hawkes.Rate(line.on_devices(1), [source], bins, line).fit()
    design = slow.counts(log, set(), 0, 1, bins)[0]
    alarms, value = slow.likeliest_alarms(design, 150 * _streams.widths(bins), line.span)
    assert fit.log_likelihood == pytest.approx(value, abs=0.1)
    assert fit.alarms[0, 0] == pytest.approx(alarms, abs=0.5)


def test_a_storm_folds_into_its_root():
    folding = fold(chain(), triggers(chain(), PAIR), PAIR)
    truth = np.r_[:600, :300, :300, 1200:1800]
    assert np.mean(np.array(folding.root_of) == truth) > 0.98
    assert {(storm.alarm_type, storm.device) for storm in folding.storms} == {("a", "x")}


def test_saved_triggers_fold_a_short_log_in_another_unit(run, tmp_path):
    saved, log = tmp_path / "triggers.json", tmp_path / "log.csv"
    listed = json.loads(
        run("triggers", TYPED, "--topology", BACKBONE, "--json", "-o", saved).stdout
    )
    assert [(each["cause"], each["effect"]) for each in listed["triggers"][:1]] == [
        ("link down", "bgp down")
    ]
    assert all(each["probability"] > 0.5 for each in listed["triggers"])
    rows = [(0, "Paris", "power"), (3, "Paris", "link down"), (40, "Madrid", "bgp down")]
    rows += [(50, "Warsaw", "bgp down"), (55, "Madrid", "packet loss"), (56, "Madrid", "door")]
    lines = [f"{1_720_000_000_000 + 1000 * time},{device},{kind}\n" for time, device, kind in rows]
    log.write_text("".join(["time,device,type\n", *lines]))
    done = run("diagnose", BACKBONE, log, "--every", "1min", "--triggers", saved, "--json")
    assert json.loads(done.stdout)["folding"]["root_of"] == [0, 0, 0, 3, 0, 5]


def test_diagnose_learns_triggers_and_its_storms_are_saved(tmp_path):
    found = diagnose(gt.read(BACKBONE), read_alarms(TYPED, every="1h"), fold=True, sweeps=10, rng=1)
    assert found.folding.storms[0].alarm_type == "power"
    assert "Root alarm" in found.summary()
    found.save(tmp_path / "diagnosis.json")
    assert gt.load(tmp_path / "diagnosis.json").folding == found.folding


def test_what_cannot_be_folded_is_refused():
    learned = triggers(chain(), PAIR)
    for text, every, cause in [
        ("time,device\n1,x\n2,y\n", 1, "no types"),
        ("time,device,type\n1,x,q\n2,y,q\n", 1, "know none"),
        ("time,device,type\n2024-01-01,x,a\n", "1d", "timed by dates"),
    ]:
        with pytest.raises(gt.InputError, match=cause):
            diagnose(PAIR, read_alarms(io.StringIO(text), every=every), triggers=learned)


@pytest.mark.parametrize(
    "text",
    [
        "alarm_id,device_id,start_timestamp,end_timestamp\n0,x,1,9\n1,y,2,\n",
        "Raised At;NE Name;Alarm ID;Alarm Type\n1;x;71;0\n2;y;72;1\n",
        "time,host,alarm_code,type\n1,x,0,raise\n2,y,1,raise\n3,x,0,clear\n",
    ],
)
def test_a_log_is_read_by_its_headers(text):
    log = read_alarm_log(io.StringIO(text))
    assert (log.devices, log.types) == (("x", "y"), ("0", "1"))
    assert (log.device.tolist(), log.kind.tolist(), log.time.tolist()) == ([0, 1], [0, 1], [1, 2])


@pytest.mark.parametrize(
    "text", ["time,type\n1,a\n", "time,type\n1,a\n1,b\n", "time,type\n1,a\n9,a\n"]
)
def test_a_tiny_log_has_no_trigger(text):
    found = triggers(read_alarm_log(io.StringIO(text)))
    assert "no trigger" in found.summary()
    assert found.to_frame().shape == (0, 8)
    assert "$schema" in found.plot().to_dict()


def test_bad_logs_are_refused(monkeypatch):
    with pytest.raises(gt.InputError, match="alarm_type="):
        read_alarm_log(pl.DataFrame({"time": [1], "device": ["x"]}))
    with pytest.raises(gt.InputError, match="301 types"):
        triggers(read_alarm_log(pl.DataFrame({"time": range(301), "type": range(301)})))
    with pytest.raises(gt.InputError, match="no device of the topology"):
        triggers(chain(), gt.read(BACKBONE))
    monkeypatch.setattr(_streams, "MAX_COPIES", 3000)
    with pytest.raises(gt.InputError, match="3,600"):
        triggers(chain(), PAIR)
