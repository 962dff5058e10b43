"""Which times count as observed, and which subnets as asked for."""

import io

import numpy as np
import polars as pl
import pytest

from graphtide.states import outages
from graphtide.states.outage import _updates
from tests.states.test_outage_formats import MRT, V6, T, record, update
from verification.routed_outages import route

NET, OTHER = "203.0.113.0/24", "198.51.100.0/24"
LOSS = [(0, NET, "A"), (600, NET, "W")]


def log(*parts):
    rows = [row for part in parts for row in part]
    return pl.DataFrame(rows, ["time", "subnet", "event", "path"][: len(rows[0])], orient="row")


def chatter(start, end, subnet=OTHER):
    return [(time, subnet, "A") for time in range(start, end + 1, 10)]


def seen(found):
    return [(o.start, o.end, o.dark_seconds, o.end_unseen) for o in found.outages]


def gaps(found):
    return [(gap.start, gap.end) for gap in found.unobserved]


@pytest.mark.parametrize("is_one_file", [False, True])
def test_the_time_before_a_later_dump_is_not_dark(is_one_file):
    early, dump = LOSS + chatter(0, 900), [(4000, NET, "B"), (4000, OTHER, "B")]
    found = outages(log(early, dump) if is_one_file else [log(dump), log(early)])
    assert (seen(found), gaps(found)) == ([(600, 900, 300, True)], [(900, 4000)])
    assert found.outages[0].probability < 0.2
    assert "900 or later" in found.summary()
    assert "<svg" in found._repr_html_()


@pytest.mark.parametrize("is_one_file", [False, True])
@pytest.mark.parametrize("options", [{}, {"prefixes": NET}])
@pytest.mark.parametrize(
    ("news", "right"),
    [
        ([(9500, NET, "A")], [(600, 9500, 800, False)]),
        ([], [(600, 900, 300, True)]),
        ([(9200, NET, "W"), (9500, NET, "A")], [(600, 900, 300, True), (9200, 9500, 300, False)]),
    ],
    ids=["back after", "never heard of", "lost again"],
)
def test_a_missing_file_or_a_silence_is_not_dark(is_one_file, options, news, right):
    early, late = LOSS + chatter(0, 900), chatter(9000, 9900) + news
    found = outages(log(early, late) if is_one_file else [log(early), log(late)], **options)
    assert (seen(found), gaps(found)) == (right, [(900, 9000)])


def test_a_long_outage_outlasts_a_short_gap():
    found = outages([log(LOSS, chatter(0, 5000)), log(chatter(5300, 6000))])
    assert seen(found) == [(600, None, 5100, False)]


def test_a_later_dump_withdraws_what_it_leaves_out():
    first, second = [(0, NET, "B"), (0, OTHER, "B")], [(7200, OTHER, "B")]
    found = outages([log(first), log(second), log(chatter(7210, 8000))])
    assert seen(found) == [(7200, None, 800, False)]


def test_the_silence_that_an_outage_makes_is_dark():
    found = outages(log(chatter(0, 3000, NET), [(3005, NET, "W")], chatter(9000, 12000, NET)))
    assert (seen(found), gaps(found)) == ([(3005, 9000, 5995, False)], [])


def test_a_sparse_log_may_be_cut_into_files():
    rows = [(0, NET, "A"), (5000, NET, "W"), (8000, NET, "A")]
    assert outages([log(rows[:2]), log(rows[2:])]).outages == outages(log(rows)).outages


def test_records_with_no_route_show_that_the_collector_listened():
    data = record(0, 16, 4, update(b"\x08\x0a")) + record(700, 16, 4, update())
    assert seen(outages(io.BytesIO(data))) == [(T, None, 700, False)]


def test_an_origin_keeps_its_withdrawals_its_covers_and_its_moves():
    found = outages(
        log(
            [(5, NET, "W", None), (900, NET, "A", "1 7")],
            [(0, "10.0.0.0/16", "B", "1 9"), (0, "10.0.0.0/24", "B", "1 7")],
            [(5, "10.0.0.0/24", "W", None)],
            [(0, OTHER, "B", "1 7"), (5, OTHER, "W", None), (65, OTHER, "A", "1 8")],
            [(0, "192.0.2.0/24", "B", "7 9"), (5, "192.0.2.0/24", "W", None)],
        ),
        origins=7,
    )
    assert sorted((o.subnet, o.end, o.origin) for o in found.outages) == [
        (OTHER, 65, 7),
        (NET, 900, 7),
    ]
    assert (found.covered, found.subnets) == (("10.0.0.0/24",), 3)


@pytest.mark.parametrize("asked", ["2001:DB8::1", "2001::/16", ["::/0"], f"{V6},192.0.2.0/24"])
def test_a_prefix_chooses_what_is_in_it_or_around_it(asked):
    found = outages(io.BytesIO(MRT), prefixes=asked)
    assert ([o.subnet for o in found.outages], found.subnets) == ([V6], 1)


def test_filters_give_the_whole_log_s_episodes_and_apply_before_the_limit(monkeypatch):
    updates = route(0, networks=40).updates
    whole = outages(updates)
    monkeypatch.setattr(_updates, "MAX_UPDATES", updates.height - 1)

    def episodes(found):
        return sorted((o.subnet, o.start, o.dark_seconds) for o in found)

    for origin in whole.origins[:5]:
        own = [o for o in whole.outages if o.origin == origin.asn]
        assert episodes(outages(updates, origins=origin.asn).outages) == episodes(own)
        assert episodes(outages(updates, prefixes=[o.subnet for o in own]).outages) == episodes(own)
        assert origin.expected_seconds == pytest.approx(
            np.dot([o.probability for o in own], [o.dark_seconds for o in own])
        )
        assert f"AS{origin.asn}" in whole.summary()
