import pickle
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphtide import InputError, Network, ProbabilisticNetwork
from graphtide.network import Clock, Origin, forever
from graphtide.network.columns import LARGEST_COPIED

node = st.integers(0, 3)


def test_events_are_sorted_stably_with_all_their_columns():
    net = Network.from_arrays(
        "abc", [0, 1, 2], [1, 2, 0], [5, 2, 2], weight=[1, 2, 3], end=[6, np.nan, 4]
    )
    assert net.to_frame().rows() == [
        ("b", "c", 2, 2.0, None),
        ("c", "a", 2, 3.0, 4),
        ("a", "b", 5, 1.0, 6),
    ]
    assert (net.source.dtype, net.time.dtype, net.end.dtype) == (np.int32, np.int64, np.int64)
    assert (net.start, net.last) == (2, 5)


def test_rows_without_times_are_steps():
    net = Network.from_arrays(pl.Series([10, 7]), [0, 1], [1, 0])
    assert net.to_frame().rows() == [("10", "7", 1), ("7", "10", 2)]
    assert net.clock == Clock("step")
    assert net.index_of(7) == 1
    with pytest.raises(InputError, match="no node is named '007'"):
        net.index_of("007")


def test_an_empty_network_works():
    net = Network.from_arrays([], [], [], [], weight=[], end=[], removal=[])
    assert (net.start, net.last, net.to_frame().height) == (None, None, 0)
    assert len(net.links().source) == net.window(0, 1).event_count == 0
    assert "0 nodes" in net._repr_html_()


def test_times_and_ends_share_a_dtype():
    fractional = Network.from_arrays("ab", [0, 0], [1, 1], [1, 2], end=[1.5, np.inf])
    assert fractional.time.dtype == np.float64
    assert fractional.end.tolist() == [1.5, np.inf]
    whole = Network.from_arrays("ab", [0, 0], [1, 1], [0.5, 1], end=[2, forever(np.int64)])
    assert whole.end.tolist() == [2, np.inf]


@pytest.mark.parametrize(
    ("moment", "shown"),
    [
        (date(2004, 4, 15), "2004-04-15"),
        (datetime(1960, 4, 15, 14, 56), "1960-04-15T14:56:00"),
        (datetime(2004, 4, 15, 14, 56, tzinfo=UTC), "2004-04-15T14:56:00+00:00"),
    ],
)
def test_dates_come_back_as_given(moment, shown):
    time, end = pl.Series([moment, moment]), pl.Series([moment, None])
    net = Network.from_arrays("ab", [0, 0], [1, 1], time, end=end)
    assert net.start == shown
    assert net.to_frame().rows() == [("a", "b", moment, moment), ("a", "b", moment, None)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": [7, "7"]}, "both named '7'"),
        ({"labels": ["a", None]}, "no label"),
        ({"source": [0, 2]}, r"source\[1\] is not the position"),
        ({"source": [0, 2**32]}, r"source\[1\]"),
        ({"target": [-1, 0]}, r"target\[0\]"),
        ({"target": [0]}, "target has 1 values"),
        ({"source": [0.0, 1.0]}, "whole numbers"),
        ({"source": [[0, 1]]}, "flat array"),
        ({"time": [1, np.nan]}, r"time\[1\] is missing"),
        ({"time": ["1", "2"]}, "numbers or datetime64"),
        ({"time": np.array([1, 2**63], np.uint64)}, "over 2"),
        ({"end": [0, 5]}, r"end\[0\] is before"),
        ({"end": np.array([5, 6], "datetime64[D]")}, "end holds dates"),
        ({"weight": [1, np.inf]}, r"weight\[1\]"),
        ({"removal": [1, -1]}, "True or False"),
        ({"attributes": pl.DataFrame({"size": [1]})}, "1 rows for 2 nodes"),
    ],
)
def test_bad_arrays_are_refused(change, message):
    sound = {"labels": "ab", "source": [0, 1], "target": [1, 0], "time": [1, 2]}
    with pytest.raises(InputError, match=message):
        Network.from_arrays(**sound | change)


def test_later_changes_by_the_caller_do_not_reach_the_network():
    labels, source, time = pl.Series(["a", "b"]), np.array([0, 0], np.int32), np.array([1, 2, 3])
    locked_view = time[:2]
    locked_view.flags.writeable = False
    net = Network.from_arrays(labels, source, [1, 1], locked_view)
    labels[0], source[0], time[0] = "z", 1, 9
    assert net.to_frame().row(0) == ("a", "b", 1)
    for array in (net.source, net.target, net.time, *net.links()[:3]):
        assert not array.flags.writeable


def test_long_sorted_arrays_are_locked_and_shared():
    time = np.arange(LARGEST_COPIED + 1)
    source = pl.Series(time, dtype=pl.Int32).to_numpy()
    net = Network.from_arrays(pl.int_range(len(time) + 1, eager=True), source, source + 1, time)
    assert np.shares_memory(net.links().time, time)
    assert np.shares_memory(net.links().source, source)
    with pytest.raises(ValueError, match="read-only"):
        time[0] = 5


@given(st.lists(st.tuples(node, node), max_size=40), st.booleans())
def test_links_are_first_appearances(pairs, directed):
    first = {}
    for step, (u, v) in enumerate(pairs, 1):
        if u != v:
            first.setdefault((u, v) if directed else frozenset((u, v)), (u, v, step))
    source, target = np.array(pairs, dtype=int).reshape(-1, 2).T
    links = Network.from_arrays("abcd", source, target, directed=directed).links()
    assert list(zip(*links[:3], strict=True)) == list(first.values())
    assert links.self_loops == sum(u == v for u, v in pairs)
    assert links.repeats == len(pairs) - len(first) - links.self_loops


@given(
    st.lists(
        st.tuples(node, node, st.integers(0, 4), st.sampled_from([0, 1, 2, np.inf]), st.booleans()),
        min_size=1,
        max_size=40,
    ),
    st.booleans(),
)
def test_removals_match_a_replay(rows, directed):
    pair = tuple if directed else frozenset
    events, idle = [], 0
    for u, v, time, length, removes in sorted(rows, key=lambda row: (row[2], not row[4])):
        if not removes:
            events.append([u, v, time, time + length, False])
            continue
        live = [e for e in events if pair(e[:2]) == pair((u, v)) and e[3] >= time and not e[4]]
        idle += not live
        for event in live:
            event[3:] = time, True
    source, target, time, length, removal = map(np.array, zip(*rows, strict=True))
    net = Network.from_arrays(
        "abcd", source, target, time * 1.0, directed=directed, end=time + length, removal=removal
    )
    assert list(zip(*net.events[:3], net.end, strict=True)) == [tuple(e[:4]) for e in events]
    assert f"aside {idle} removal" in net.origin.describe() if idle else net.origin is None


@pytest.mark.parametrize("removal", [[False, True, False], [False, False, True]])
def test_an_event_outlives_a_removal_at_its_own_time(removal):
    net = Network.from_arrays("ab", [0, 1, 1], [1, 0, 0], [1, 5, 5], removal=removal)
    assert net.to_frame().select("time", "end").rows() == [(1, 5), (5, None)]


def test_idle_removals_join_the_notes():
    origin = Origin("edges.csv", 1, notes=("Earlier note.",))
    net = Network.from_arrays("ab", [0], [1], removal=[True], weight=[np.nan], origin=origin)
    assert net.event_count == 0
    assert net.origin.notes == ("Earlier note.", "Set aside 1 removal with no earlier link to end.")


def test_direction_is_a_reading_of_the_same_events():
    net = Network.from_arrays("ab", [0, 1], [1, 0])
    assert net.links().repeats == 1
    assert net.as_directed().links().repeats == 0
    assert net.as_directed().as_undirected().links().repeats == 1


@pytest.mark.parametrize("table", [pl.DataFrame, pd.DataFrame, dict])
def test_attributes_are_matched_by_label(table):
    net = Network.from_arrays([1, 2, 3], [0], [1], attributes=pl.DataFrame({"age": [4, 5, 6]}))
    frame = table({"id": [3, 9, 1], "team": ["x", "y", None], "node": [0.5, 1.5, 2.5]})
    assert net.with_attributes(frame).attributes.to_dict(as_series=False) == {
        "age": [4, 5, 6],
        "team": [None, None, "x"],
        "node": [2.5, None, 0.5],
    }


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ({"id": ["a"]}, "fewer than two"),
        ({"id": ["a", "a"], "size": [1, 2]}, "both named 'a'"),
        ({"size": [1], "id": ["a"]}, "'size' names none"),
        ("nodes.csv", "not a table"),
    ],
)
def test_bad_attributes_are_refused(frame, message):
    with pytest.raises(InputError, match=message):
        Network.from_arrays("ab", [0], [1]).with_attributes(frame)


def test_a_pickled_network_stays_read_only():
    net = Network.from_arrays("ab", [0, 0], [1, 1], weight=[1, 2])
    net.links()
    copy = pickle.loads(pickle.dumps(net, 4))
    assert not any(each.flags.writeable for each in (copy.time, copy.weight, copy.links().source))


def test_a_wide_table_of_attributes_is_kept_and_shown_briefly():
    table = pd.DataFrame({"node": ["a", "b"], **{f"x{at}": [at, -at] for at in range(1100)}})
    net = Network.from_arrays("ab", [0], [1]).with_attributes(table)
    assert net.attributes.shape == (2, 1100)
    assert repr(net).endswith("'x5'] and 1,094 more>")


def test_a_probabilistic_network_shows_its_probabilities_and_keeps_names_as_text():
    net = ProbabilisticNetwork.of(Network.from_arrays(["<script>", "b"], [0], [1]), 0.25)
    assert repr(net) == "<ProbabilisticNetwork: 2 nodes, 1 possible link>"
    assert "0.25" in net._repr_html_()
    assert "<script>" not in net._repr_html_()


def test_repr_and_notebook_view():
    net = Network.from_arrays(["<script>", "b"], [0], [1], [3], directed=True, weight=[2])
    assert repr(net) == "<Network: directed, 2 nodes, 1 event, times 3 to 3, weighted>"
    assert "&lt;script&gt;" in net._repr_html_()
    assert "<script>" not in net._repr_html_()
