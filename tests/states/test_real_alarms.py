"""Alarms that last, and devices that always alarm."""

import io
import json

import numpy as np
import pytest

import graphtide as gt
from graphtide.states import Alarms, Evidence, Rates, diagnose, read_alarms, simulate_faults, unroll

RING = gt.Network.from_arrays(range(30), np.arange(30), np.roll(np.arange(30), 1))
DAY = "2025-05-06 08:"


@pytest.mark.parametrize(
    "text",
    [
        "time,end,device\n@00,@25,a\n@10,,b\n@40,@40,a\n",
        "Raised At;Cleared At;Host;Ack\n@00;@30;a;0\n@10;ongoing;b;1\n@40;@41;a;0\n",
        "time,end,device,alarm\n@00,@25,a,1\n@25,@40,a,0\n@10,,b,1\n@40,@41,a,1\n",
        "time,end,device,type\n@00,@25,a,\n@10,,b,x\n@40,@40,a,x\n",
        "start,device,duration_min\n@00,a,25\n@10,b,\n@40,a,1\n",
        "time,device,duration\n@00,a,00:25:00\n@10,b,35min\n@40,a,5s\n",
        "time,device,event\n@00,a,RAISE\n@10,b,raise\n@25,a,Clear\n@40,a,raise\n@41,a,clear\n",
        "time,device,state\n@41,a,up\n@40,a,down\n@25,a,up\n@10,b,down\n@00,a,down\n",
        "time,device,type,severity\n@00,a,x,major\n@01,a,y,minor\n@02,a,y,cleared\n@10,b,x,major\n"
        "@25,a,x,cleared\n@40,a,y,minor\n@41,a,y,cleared\n",
    ],
)
def test_an_alarm_stands_until_it_ends(text):
    alarms = read_alarms(io.StringIO(text.replace("@", DAY)), every="10min")
    assert alarms.seen.T.tolist() == [[1, 1, 1, 0, 1], [0, 1, 1, 1, 1]]


def test_a_first_clear_ends_an_alarm_from_before_the_log():
    text = "time,device,status\n0,b,raise\n1,b,clear\n3,a,clear\n"
    assert read_alarms(io.StringIO(text), every=1).seen.T.tolist() == [[1, 1, 1, 0], [1, 0, 0, 0]]


def test_a_row_that_raises_is_no_header():
    text = f"time,device,event\n{DAY}00,a,Raise\n{DAY}10,b,raise\n{DAY}15,a,clear\n"
    assert read_alarms(io.StringIO(text), every="10min").seen.T.tolist() == [[1, 1], [0, 1]]


def test_polled_states_are_still_readings():
    text = "time,device,state\n0,a,ok\n1,a,ok\n2,a,down\n4,a,ok\n"
    assert read_alarms(io.StringIO(text), every=1).seen.T.tolist() == [[0, 0, 1, -1, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,end,device\n@10,@05,a\n", "ends before"),
        ("time,device,duration\n@10,a,5\n", "no unit"),
    ],
)
def test_a_bad_end_is_refused(text, cause):
    with pytest.raises(gt.InputError, match=cause):
        read_alarms(io.StringIO(text.replace("@", DAY)), every="10min")


def test_a_device_is_down_while_its_one_alarm_lasts(run, tmp_path):
    links, log = tmp_path / "links.csv", tmp_path / "log.csv"
    links.write_text("source,target\np,q\nq,r\n")
    log.write_text(f"from,till,box\n{DAY}00,{DAY}50,p\n{DAY}30,{DAY}50,q\n")
    flags = "--alarm-time from --alarm-end till --alarm-device box --every 1min --seed 1 --json"
    found = json.loads(run("diagnose", links, log, *flags.split()).stdout)
    assert found["down"]["p"][20] > 0.99 > 0.01 > found["down"]["q"][20]
    assert found["causes"][0]["device"] == "p"


def test_devices_that_always_alarm_are_not_blamed():
    truth = simulate_faults(RING, Rates(0.001, 0.2, 0.2, 0.9, 0.005, 0), 600, rng=1)
    seen, habits = truth.alarms.seen.copy(), {"3": 1.0, "11": 0.7, "20": 0.2}
    for name, rate in habits.items():
        seen[:, int(name)] |= np.random.default_rng(1).random(600) < rate
    found = diagnose(RING, Alarms(truth.alarms.devices, seen), rng=1)
    assert found.backgrounds == pytest.approx(habits, abs=0.05)
    assert not {"3", "11"} & {cause.device for cause in found.causes[:10]}
    assert np.mean([*found.down.values()], axis=1) == pytest.approx(
        truth.down.mean(axis=0), abs=0.04
    )


def test_a_stale_alarm_is_background_and_a_long_outage_is_not():
    rows = ["2025-05-01 00:00,,3", "2025-05-03 00:00,2025-05-05 00:00,9", "2025-05-09 00:00,,20"]
    log = io.StringIO("\n".join(["time,end,device", *rows]))
    found = diagnose(RING, read_alarms(log, every="1h"), rng=1)
    assert list(found.backgrounds) == ["3"]
    assert found.causes[0].device == "9"
    assert found.down["9"][70] > 0.99 > 0.1 > found.down["3"][70]


@pytest.mark.parametrize("directed", [False, True])
def test_long_calm_stretches_agree_with_the_flat_model(directed):
    net = gt.Network.from_arrays("abc", [0, 1], [1, 2], directed=directed)
    rates = Rates(0.02, 0.3, 0.2, 0.5, 0.1, 0.1)
    seen = np.zeros((192, 3), int)
    seen[60:66, 0], seen[63:70, 1], seen[127:129, 1], seen[20:, 2] = 1, 1, 1, -1
    found = diagnose(net, Alarms(tuple("abc"), seen), template=rates, sweeps=2000, rng=1)
    exact = gt.states.smooth(unroll(net, rates), Evidence(np.hstack([np.full((192, 3), -1), seen])))
    for name in "abc":
        assert found.down[name] == pytest.approx(exact.marginals[f"{name} state"]["down"], abs=0.04)
