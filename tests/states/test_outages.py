import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from graphtide import InputError
from graphtide.states import outages
from graphtide.states.outage import _logistic
from verification.planted_outages import plant

NETS = [f"10.0.{2 * third}.0/24" for third in range(30)]
ONE = NETS[:1]


def rows(time, event, subnets=NETS, peers="pqr"):
    return [(time, subnet, event, peer) for subnet in subnets for peer in peers]


def infer(*parts, reports=None, dumped=NETS, **options):
    every = [row for part in (rows(0, "dump", dumped), *parts) for row in part]
    updates = pl.DataFrame(every, ["time", "subnet", "event", "peer"], orient="row")
    told = reports and pl.DataFrame(reports, ["subnet", "time", "out"], orient="row")
    return outages(updates, told, **options)


def spans(found):
    return [(each.subnet, each.start, each.end) for each in found.outages]


@pytest.mark.parametrize("peers", ["p", "pq"])
def test_a_reset_is_no_outage(peers):
    burst = (rows(1000, "W", peers=peers), rows(5000, "A", peers=peers))
    silent = infer(*burst)
    declared = infer(rows(1000, "reset", [None], peers), *burst, reset_share=1)
    for found, inferred in ((silent, True), (declared, False)):
        assert spans(found) == []
        assert [(r.peer, r.end, r.inferred) for r in found.resets] == [
            (p, 5000, inferred) for p in peers
        ]
    assert "0 of 30" in silent.summary()
    assert "<svg" in silent._repr_html_()


@pytest.mark.parametrize("peers", ["pqr", "p"])
@pytest.mark.parametrize("options", [{}, {"reset_share": 1}])
def test_a_loss_that_every_peer_sees_is_an_outage(peers, options):
    parts = (rows(time, event, peers=peers) for time, event in [(0, "B"), (999, "W"), (5000, "A")])
    found = infer(*parts, dumped=[], **options)
    assert sorted(spans(found)) == sorted((net, 999, 5000) for net in NETS)
    assert "30 of 30" in found.summary()
    assert found.resets == ()


@pytest.mark.parametrize("declared", [1000, 1020])
def test_a_state_message_makes_a_reset_of_a_loss_at_every_peer(declared):
    found = infer(rows(1000, "W"), rows(declared, "reset", [None]), rows(5000, "A"))
    assert spans(found) == []
    assert [(r.peer, r.end, r.inferred) for r in found.resets] == [(p, 5000, False) for p in "pqr"]


def test_a_reset_is_not_inferred_without_a_table_transfer():
    assert infer(rows(1000, "W", peers="p"), rows(5000, "A", ONE, "p")).resets == ()


def test_the_routes_met_so_far_are_not_the_whole_table():
    churn = [rows(time, event, peers="p") for time, event in [(10, "A"), (20, "W"), (90, "A")]]
    later = [f"10.1.{third}.0/24" for third in range(200)]
    assert infer(*churn, rows(95, "A", peers="qr"), rows(99, "A", later), dumped=[]).resets == ()


def test_an_outage_lasts_through_a_reset_and_one_that_began_in_it_is_found():
    found = infer(
        rows(500, "W", ONE),
        [(1000, None, "reset", None)],
        rows(2000, "A", NETS[2:]),
        rows(9000, "A", ONE),
    )
    assert spans(found) == [(NETS[0], 500, 9000), (NETS[1], 2300, None)]
    assert found.outages[0].dark_seconds == 8500 - 1000


def test_peers_with_no_dump_are_taken_to_hold_their_routes():
    found = infer(rows(100, "W", ONE, "p"), rows(5000, "A", ONE), dumped=[])
    assert spans(found) == []


@pytest.mark.parametrize(
    ("subnet", "others", "served"),
    [
        ("10.0.0.0/24", ["10.0.0.0/16"], True),
        ("2001:DB8:1::/48", ["2001:db8::/32"], True),
        ("10.0.0.0/23", ["10.0.0.0/24", "10.0.1.0/24"], True),
        ("10.0.0.0/23", ["10.0.0.0/24"], False),
        ("10.0.0.0/24", ["0.0.0.0/0", "10.1.0.0/16", "a00::/16"], False),
    ],
)
def test_a_subnet_that_others_serve_is_not_out(subnet, others, served):
    found = infer(rows(100, "W", [subnet]), rows(5000, "A", [subnet]), dumped=[subnet, *others])
    assert (len(found.covered), len(found.outages)) == (served, not served)


def test_flaps_are_one_unlikely_episode():
    found = infer(*(rows(100 + 60 * step, "WA"[step % 2], ONE) for step in range(20)))
    assert [(each.flaps, each.probability < 0.3) for each in found.outages] == [(9, True)]


def test_a_report_speaks_for_its_cluster():
    parts = (
        rows(100, "W", NETS[:3]),
        rows(3100, "A", NETS[:3]),
        rows(5000, "W", NETS[3:6]),
        rows(8000, "A", NETS[3:6]),
    )
    said = [(NETS[0], 300, "yes"), (NETS[3], 5300, "no"), (NETS[9], 300, "yes"), ("x", 1, "no")]
    before, after = infer(*parts), infer(*parts, reports=said)
    assert [cluster.subnets for cluster in after.clusters] == [
        tuple(NETS[:3]),
        tuple(sorted(NETS[3:6])),
    ]
    assert after.outages[4].probability < before.outages[4].probability - 0.1
    assert after.outages[1].probability > before.outages[1].probability + 0.05
    assert [report.subnet for report in after.unexplained] == [NETS[9]]
    assert "Left out 1 report" in after.summary()


@pytest.mark.parametrize("seed", range(10))
def test_dark_time_equals_a_vote_at_every_step(seed):
    rng, nested = np.random.default_rng(seed), ["10.0.0.0/16", "10.0.0.0/20", "10.0.0.0/24"]
    held, log, dark = np.ones((3, 3), bool), [], np.zeros(3)
    for time in range(1, 200):
        dark += np.logical_and.accumulate(held.sum(axis=1) < 2)
        subnet, peer = rng.integers(3, size=2)
        held[subnet, peer] = rng.random() < 0.4
        log.append((time, nested[subnet], "A" if held[subnet, peer] else "W", "pqr"[peer]))
    found = infer(log, dumped=nested, settle=3).outages
    assert [sum(o.dark_seconds for o in found if o.subnet == name) for name in nested] == list(dark)


def test_probabilities_are_near_those_of_sampling_the_prior():
    rng = np.random.default_rng(1)
    x = np.column_stack([np.ones(12), rng.normal(0, 0.5, (12, len(_logistic.PRIOR) - 1))])
    cluster, evidence = np.arange(12) // 2, np.log(9) * np.array([1, 0, -1, 0, 1, 1] + [0] * 6)
    mean, deviation = np.array(list(_logistic.PRIOR.values())).T
    odds = rng.normal(mean, deviation, (200_000, len(mean))) @ x.T
    out = rng.random(odds.shape) < expit(odds + rng.normal(0, 2.5, (200_000, 6))[:, cluster])
    exact = np.average(out, axis=0, weights=np.exp(out @ evidence))
    assert _logistic.infer(x, cluster, evidence)[0] == pytest.approx(exact, abs=0.06)


def test_row_order_changes_nothing():
    world = plant(1, providers=12)
    updates, reports = world.updates.with_columns(pl.col("time").round()), world.reports(9, 1)
    assert outages(updates, reports) == outages(updates.reverse(), reports.reverse())


@pytest.mark.parametrize(
    "options",
    [
        {"settle": 0},
        {"report_error": 0},
        {"reset_share": 2},
        {"origins": "x"},
        {"origins": 2**32},
        {"prefixes": "10.0.0.0/33"},
        {"prefixes": "192.0.2.0/24"},
        {"origins": 7},
    ],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        infer(**options)
