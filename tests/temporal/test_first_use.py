"""What a newcomer meets: a map without times, Unix times, a misspelt name."""

import numpy as np
import pytest
from click.testing import CliRunner

import graphtide as gt
from graphtide.cli import main

NOON = 1_254_398_400


def chain(folder, times):
    rows = (f"{a},{b},{time}\n" for a, b, time in zip("abc", "bcd", times, strict=True))
    (folder / "chain.csv").write_text("source,target,time\n" + "".join(rows))
    return folder / "chain.csv"


@pytest.fixture
def unix(tmp_path):
    return gt.read(chain(tmp_path, [NOON, NOON + 3600, NOON + 3 * 3600]))


@pytest.mark.parametrize(
    "words",
    [
        "reach --from a",
        "journey --from a --to d",
        "reachability",
        "flood",
        "route",
        "spread",
        "design",
    ],
)
def test_a_network_of_one_instant_points_to_same_time(tmp_path, words):
    def is_noted(times, *flags):
        done = CliRunner().invoke(main, [*words.split(), str(chain(tmp_path, times)), *flags])
        assert done.exit_code == 0, done.output
        return "give --same-time" in done.stderr

    assert is_noted([0, 0, 0])
    assert not is_noted([0, 0, 0], "--same-time")
    assert not is_noted([0, 0, 1])


@pytest.mark.parametrize(
    "analyse",
    [
        lambda net: gt.temporal.reach(net, "a"),
        lambda net: gt.temporal.journey(net, "a", "d"),
        gt.temporal.reachability,
        gt.temporal.flooding,
        gt.temporal.spread,
        gt.temporal.add_contacts,
        gt.changes.detect,
    ],
)
def test_summaries_show_unix_times_as_dates(unix, analyse):
    summary = analyse(unix).summary()
    assert "2009-10-01 1" in summary
    assert str(NOON)[:5] not in summary


def test_lengths_of_unix_time_have_units(unix):
    assert "lasts 3:00:00" in gt.temporal.journey(unix, "a", "d").summary()
    assert "3 hours" in gt.temporal.reachability(unix).summary()
    assert "30 minutes apart" in gt.temporal.structure(unix, "30min").summary()
    assert "30 minutes apart" in gt.changes.detect(unix, "30min").summary()


def test_a_node_that_reaches_nobody_has_no_eccentricity_on_dates(tmp_path):
    net = gt.read(chain(tmp_path, ["2024-03-07", "2024-03-08", "2024-03-09"]), directed=True)
    assert gt.temporal.reachability(net).summary().splitlines()[-1].split()[:3] == ["d", "0", "n/a"]


def test_a_start_after_the_last_link_is_pointed_out(tmp_path):
    words = ["reach", str(chain(tmp_path, [0, 1, 2])), "--from", "c", "--start"]
    assert "before --start" in CliRunner().invoke(main, [*words, "3"]).stderr
    assert "before --start" not in CliRunner().invoke(main, [*words, "2"]).stderr


@pytest.mark.parametrize(("infectious", "phrase"), [("1d", "still rising"), ("90min", "peaks at")])
def test_the_end_of_the_record_is_not_called_a_peak(unix, infectious, phrase):
    outbreaks = gt.temporal.spread(unix, "a", infectious_time=infectious, fixed=True, runs=2)
    assert phrase in outbreaks.summary()


def test_a_date_names_a_whole_unix_time(unix):
    times = gt.network.snapshots(unix, "1h", start="2009-10-01 13:00").times
    assert repr(times) == repr((NOON + 3600, NOON + 7200, NOON + 10_800))


def test_a_zoned_time_is_shown_as_utc_and_can_be_given_back(tmp_path):
    net = gt.read(chain(tmp_path, [f"2024-03-07T{hour}:00+02:00" for hour in (11, 12, 13)]))
    assert "arrives at 2024-03-07 11:00Z" in gt.temporal.journey(net, "a", "d").summary()
    assert net.clock.parse("2024-03-07 11:00Z") == net.time[-1]


def test_too_few_times_are_not_called_steady(unix):
    summary = gt.changes.detect(unix).summary()
    assert summary.startswith("No test could be made in 3 snapshots")
    assert "--every" not in summary
    assert "a shorter --every" in gt.changes.detect(unix, "2h").summary()


def test_no_power_is_quoted_for_a_count_of_nodes_that_barely_moves():
    pairs = [(a, b, at) for at in range(4) for a in range(30 + at) for b in range(a)]
    net = gt.Network.from_arrays(range(33), *np.array(pairs).T)
    assert "varies too little" in gt.temporal.structure(net).summary()


@pytest.mark.parametrize(
    ("asked", "hint"),
    [("Uk", "mean 'UK'"), ("Frankfort", "mean 'Frankfurt'"), ("1559", "such as 'UK'")],
)
def test_a_misspelt_node_gets_a_hint(asked, hint):
    net = gt.Network.from_arrays(["UK", "Frankfurt", "1558"], [0, 1], [1, 2])
    with pytest.raises(gt.InputError, match=hint):
        net.index_of(asked)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_an_extra_contact_joins_only_nodes_that_exist(seed, exact):
    rng = np.random.default_rng(seed)
    source = rng.integers(6, size=14)
    net = gt.Network.from_arrays(range(6), source, (source + 1) % 6, np.arange(14))
    net = net.with_spells([0, 1, 2], [7, 9, 0], [20, 20, 5])
    plan = gt.temporal.add_contacts(net, 2, times=[0, 6, 10], start=0, exact=exact)
    assert plan.contacts
    for contact in plan.contacts:
        present = net.at(contact.time).present()
        assert present[[net.index_of(contact.source), net.index_of(contact.target)]].all()


def test_times_at_which_nobody_exists_are_refused():
    net = gt.Network.from_arrays("abc", [0, 1], [1, 2], [0, 1])
    with pytest.raises(gt.InputError, match="no two nodes"):
        gt.temporal.add_contacts(net.with_spells([0, 1], [0, 0], [3, 3]), times=[5])
