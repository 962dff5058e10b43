"""Alarms that last, and devices that always alarm."""

import io
import json

import numpy as np
import pytest

import graphtide as gt
from graphtide.states import Alarms, Evidence, Rates, diagnose, read_alarms, simulate_faults, unroll
from graphtide.states.diagnosis._inference import _r_hat
from graphtide.states.diagnosis._template import FALSE_ALARM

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


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(
    "matrix",
    [
        "0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n4 4 3\n2 1\n3 2\n4 3\n",
    ],
)
def test_a_matrix_without_labels_is_numbered_like_the_alarms(matrix, first, tmp_path):
    (path := tmp_path / ("links.mtx" if "%" in matrix else "links.csv")).write_text(matrix)
    starts = np.random.default_rng(0).choice(10**6, 200, replace=False)
    rows = "".join(f"x,{first},{t}\ny,{first + 1},{t + 5 + t % 20}\n" for t in starts)
    alarms = read_alarms(io.StringIO("type,device,time\n" + rows), every=10**4)
    [trigger] = gt.states.triggers(alarms.log, gt.read(path)).triggers
    assert (trigger.cause, trigger.across_links) == ("x", 1)
    found = diagnose(gt.read(path), alarms, sweeps=10, rng=1)
    assert list(found.down) == [str(first + row) for row in range(4)]


def test_a_topology_with_names_keeps_them():
    alarms = read_alarms(io.StringIO("time,device\n1,0\n5,1\n"), every=1)
    found = diagnose(gt.read(io.StringIO("source,target\n1,2\n2,3\n")), alarms, sweeps=10, rng=1)
    assert list(found.down) == ["1", "2", "3"]


def test_a_serial_number_is_no_type():
    rows = "".join(f"{row},{row},a,{'xy'[row % 2]}\n" for row in range(30))
    log = gt.states.read_alarm_log(io.StringIO("alarm_id,time,device,description\n" + rows))
    assert log.types == ("x", "y")
    with pytest.raises(gt.InputError, match="types cannot be told"):
        gt.states.read_alarm_log(io.StringIO("alarm_id,time,device,other\n" + rows))


def test_a_clear_with_a_message_of_its_own_ends_the_alarm():
    text = "time,device,event,message\n0,a,raise,no link\n2,a,clear,link is back\n4,b,raise,hot\n"
    assert read_alarms(io.StringIO(text), every=1).seen[:, 0].tolist() == [1, 1, 0, 0, 0]


def test_a_log_without_devices_says_so_beside_a_topology(run, tmp_path):
    text = "time,type\n1,x\n1,y\n3,x\n"
    with pytest.raises(gt.InputError, match="column of devices"):
        read_alarms(io.StringIO(text), every=1)
    (links := tmp_path / "links.csv").write_text("source,target\na,b\n")
    refused = run("triggers", "-", "--topology", links, stdin=text)
    assert refused.exit_code == 2
    assert "--alarm-device" in refused.output


def test_chains_may_differ_on_false_alarms_that_are_too_few_to_matter():
    traces, seen = np.random.default_rng(0).normal(0, 1e-6, (4, 50, 1, 6)), np.eye(20, dtype=int)
    traces[0, ..., FALSE_ALARM] += 1e-5
    assert _r_hat(traces, seen) < 1.1
    traces[0, ..., FALSE_ALARM] += 1e-2
    assert _r_hat(traces, seen) > 1.2
