"""Capacities, IGP weights and demands, as operators' files give them."""

import json
from pathlib import Path

import networkx as nx
import polars as pl
import pytest

import graphtide as gt
from graphtide import failure

REPETITA = """NODES 3
label x y
west 2.3 48.8
1 4.9 52.4
east 13.4 52.5

EDGES 6
label src dest weight bw delay
e0 0 1 1 100 5
e1 0 2 2 40 5
e2 1 2 1 100 5
e3 2 1 1 100 5
e4 2 0 9 50 5
e5 1 0 1 100 5
"""
NATIVE = """?SNDlib native format; type: network; version: 1.0
META (
  unit = MBITPERSEC
)
# <node_id> [(<longitude>, <latitude>)]
NODES (
  p (6.0 50.0)
  q ( 8.0 52.0 )
  r
)
LINKS (
  pq ( p q ) 20.00 0.00 1.00 0.00 ( 40.00 3.00 )
  qr ( q r ) 8.00 0.00 1.00 0.00 ( )
)
DEMANDS (
  d ( p r ) 1 10.00 UNLIMITED
)
ADMISSIBLE_PATHS (
  d (
    first ( pq qr )
  )
)
"""
SERIES = "time,source,target,weight\n" + "".join(
    f"2024-05-01 0{hour}:00,a,b,{there}\n2024-05-01 0{hour}:00,b,a,1\n"
    for hour, there in enumerate([2, 9, 4])
)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def answer(run):
    def answer(topology, demands=None, flags=""):
        Path("net").write_text(topology)
        Path("traffic").write_text(demands or "")
        given = ["--demands", "traffic"] * bool(demands)
        done = run("resilience", "net", *given, *flags.split(), "--json")
        return json.loads(done.stdout) if done.exit_code == 0 else (done.exit_code, done.stderr)

    return answer


def sndlib(links, demands, unit=""):
    """A link is its ends, and what is installed on it."""

    def ends(pair):
        return f"<source>{pair[0]}</source><target>{pair[1]}</target>"

    offer = "<additionalModules><addModule><capacity>64</capacity></addModule></additionalModules>"
    built = "<preInstalledModule><capacity>{}</capacity></preInstalledModule>"
    nodes = sorted({end for pair in [*dict(links), *demands] for end in pair})
    return (
        f"<network><meta><unit>{unit}</unit></meta><networkStructure><nodes>"
        + "".join(f'<node id="{node}"/>' for node in nodes)
        + "</nodes><links>"
        + "".join(f"<link>{ends(p)}{built.format(c) * bool(c)}{offer}</link>" for p, c in links)
        + "</links></networkStructure><demands>"
        + "".join(
            f"<demand>{ends(pair)}<demandValue>{volume}</demandValue></demand>"
            for pair, volume in demands.items()
        )
        + "</demands></network>"
    )


def test_a_capacity_column_counts(answer):
    found = answer("source,target,capacity\nx,y,5\n", "source,target,demand\nx,y,20\n")
    assert (found["intact_loss"], found["peak_load"], found["worst_peak_load"]) == (0.75, 4, 0)


def test_sndlibs_opposite_arcs_are_one_link(answer):
    text = sndlib([("pq", 0), ("qr", 0), ("qp", 0), ("rq", 0)], {"pr": 3})
    assert answer(text, flags="--link-failure 0.1")["expected_loss"] == pytest.approx(0.19)
    apart = answer(text, flags="--link-failure 0.1 --opposite-rows parallel")
    assert apart["expected_loss"] == pytest.approx(1 - 0.99**2)


def test_sndlibs_links_with_modules_on_offer_are_links(answer):
    found = answer(sndlib([("pq", 8), ("qr", 0), ("rs", 0), ("sp", 0)], {"pq": 2, "ps": 500}))
    assert (found["links"], found["intact_loss"], found["peak_load"]) == (4, 0, 0.25)


def test_sndlibs_native_format(answer):
    found = answer(NATIVE)
    assert (found["intact_loss"], found["peak_load"]) == pytest.approx((0.2, 1.25))
    assert (found["map"][0]["north"], found["map"][0]["value"]) == (50, 0.5)
    assert gt.read("net").event_count == 2


def test_a_demand_matrix_of_sndlib_is_converted_and_is_no_topology(answer):
    matrix = sndlib([], {"pq": 0.004}, "GBITPERSEC")
    assert answer(NATIVE, matrix)["peak_load"] == pytest.approx(0.2)
    assert "Give it as --demands" in answer(matrix)[1]
    assert gt.read("net").weight.tolist() == [0.004]


def test_repetita_has_a_weight_and_a_capacity_each_way_and_names_nodes_by_position(answer):
    found = answer(REPETITA, "DEMANDS 2\nlabel src dest bw\nd0 0 2 60\nd1 2 0 30\n")
    loads = {(arc["source"], arc["target"]): arc["load"] for arc in found["loads"]}
    assert (loads["west", "east"], loads["east", "west"], loads["east", "1"]) == (0.75, 0, 0.3)
    assert (found["links"], found["worst_peak_load"], found["worst_failure"]) == (
        3,
        1.5,
        "1 - east",
    )
    assert (gt.read("net").directed, gt.read("net").event_count) == (True, 6)


def test_a_network_from_plain_reading_does_not_lose_its_capacities_in_silence():
    Path("net").write_text("source,target,capacity\na,b,5\n")
    assert failure.resilience(gt.read("net"), demands={("a", "b"): 20}).intact_loss == 0.75
    Path("net").write_text("source,target,weight,capacity\na,b,1,5\n")
    with pytest.raises(gt.InputError, match="capacities were not read"):
        failure.resilience(gt.read("net"), demands={("a", "b"): 20})
    Path("net").write_text(sndlib([("pq", 0), ("qp", 0)], {}))
    with pytest.raises(gt.InputError, match="If opposite arcs are one link"):
        failure.resilience(gt.read("net"))


def test_igp_weights_are_not_lost_by_unpacking():
    Path("net").write_text("source,target,metric,bw\na,b,1,9\nb,c,1,9\na,c,5,1\n")
    net, capacity, _ = failure.read_topology("net")
    assert failure.resilience(net, capacity=capacity, demands={("a", "c"): 9}).peak_load == 1
    Path("net").write_text(REPETITA)
    net, capacity, _ = failure.read_topology("net")
    with pytest.raises(gt.InputError, match="left behind"):
        failure.resilience(net, capacity=capacity)


@pytest.mark.parametrize(
    ("header", "cells", "demand", "flags"),
    [
        ("weight,capacity", "{w},{c}", "demand\na,c,8", ""),
        ("IGP Metric,Bandwidth", "{w},{c}G", "demand\na,c,8000000000", ""),
        ("cost,link_speed", "{w},{c} Gbit/s", "Traffic (Mbps)\na,c,8000", ""),
        ("metric,speed", "{w},{c}GE", "demand\na,c,8G", ""),
        ("ospf_cost,capacity_gbps", "0.{w},{c}", "demand\na,c,8G", ""),
        ("igp,Capacity (Gb/s),km", "{w},{c},{c}", "demand\na,c,8", ""),
        ("weight,cost,capacity", "{w},7,{c}", "demand\na,c,8", ""),
        ("metric,weight,bw", "{w},7,{c}", "demand\na,c,8", ""),
        ("metric,reverse_metric,cap", "{w},1,{c}", "demand\na,c,8", ""),
        ("metric,bw,probability", "{w},{c},1", "demand\na,c,8", ""),
        ("km,size", "{w},{c}", "demand\na,c,8", "--igp-column km --capacity-column size"),
        ("weight", "{w}", "demand\na,c,4", "--capacity 5"),
    ],
)
def test_headers_and_units_as_operators_write_them(answer, header, cells, demand, flags):
    rows = [("a,b", 1, 10), ("b,c", 1, 40), ("a,c", 2, 100)]
    body = "".join(f"{ends},{cells.format(w=w, c=c)}\n" for ends, w, c in rows)
    found = answer(f"source,target,{header}\n{body}", f"source,target,{demand}\n", flags)
    assert found["peak_load"] == pytest.approx(0.4)


@pytest.mark.parametrize("write", ["graphml", "gml", "json"])
def test_graph_files_give_their_attributes(answer, write):
    graph = nx.Graph()
    graph.add_edge("a", "b", metric=1, LinkSpeedRaw=1e10, LinkSpeed="10")
    graph.add_edge("b", "c", metric=0)
    graph.add_edge("a", "c", metric=2, LinkSpeedRaw=1e9, LinkSpeed="1")
    lines = {"graphml": nx.generate_graphml(graph), "gml": nx.generate_gml(graph)}
    text = "\n".join(lines.get(write) or [json.dumps(nx.node_link_data(graph, edges="edges"))])
    found = answer(text, "source,target,demand_gbps\na,c,5\n")
    assert (found["peak_load"], found["worst_peak_load"]) == pytest.approx((0.5, 5))


def test_capacities_play_no_part_without_traffic(answer):
    ring = "source,target,capacity\na,b,0.1\nb,c,0.1\nc,a,0.2\n"
    found = answer(ring, flags="--link-failure 0.1")
    plain = answer(ring, flags="--link-failure 0.1 --ignore capacity")
    assert (found["expected_loss"], found["peak_load"]) == (plain["expected_loss"], None)
    assert answer(ring, flags="--peak-load 0.5")["worst_peak_load"] == pytest.approx(1)


def test_a_plain_weight_asks_for_no_ecmp_and_a_length_is_no_igp_weight(answer):
    body, demand = "\na,b,1\nb,c,1\na,c,5\n", "source,target,demand\na,c,1\n"
    assert answer(f"source,target,weight{body}", demand)["loads"] == []
    for header, carried in ("weight", 0), ("length", 1):
        loads = answer(f"source,target,{header}{body}", demand, "--routing ecmp")["loads"]
        assert {(a["source"], a["target"]): a["traffic"] for a in loads}["a", "c"] == carried


def test_rows_for_each_direction_are_one_link(answer):
    rows = "source,target,capacity\na,b,10\nb,a,2\nb,c,10\nc,b,10\n"
    found = answer(rows, "source,target,demand\nc,a,1\n")
    assert (found["links"], found["peak_load"]) == (2, 0.5)
    assert answer("a,b\nb,a\nb,c\nc,b\n")["links"] == 2
    assert answer("a,b\nb,a\nb,c\n")["links"] == 3
    assert "--opposite-rows one-link" in answer(f"{rows}c,d,10\n")[1]
    assert answer(f"{rows}c,d,10\n", flags="--opposite-rows one-link")["links"] == 3


def test_a_dated_link_has_its_latest_capacity_and_one_of_none_is_left_out(answer):
    rows = "source,target,date,capacity\na,b,2024-02-01,8\na,b,2023-01-01,1\na,c,2023-01-01,0\n"
    found = answer(rows, "source,target,demand\na,b,4\n")
    assert (found["links"], found["peak_load"]) == (1, 0.5)


@pytest.mark.parametrize(("at", "there"), [(None, 9), ("mean", 5), ("2024-05-01 02:00", 4)])
def test_demands_with_times_are_not_added_up(at, there):
    Path("traffic").write_text(SERIES)
    found = failure.read_demands("traffic", gt.Network.from_arrays("ab", [0], [1]), at=at)
    assert found == pytest.approx({("a", "b"): there, ("b", "a"): 1})


def test_a_square_matrix_of_demands():
    Path("traffic").write_text("from/to,a,b,c\na,-,1,2\nb,3,0,\n")
    found = failure.read_demands("traffic", gt.Network.from_arrays("abc", [0, 1], [1, 2]))
    assert found == {("a", "b"): 1, ("a", "c"): 2, ("b", "a"): 3}


LINK = "source,target,capacity\na,b,{}\nb,c,{}\n"


@pytest.mark.parametrize(
    ("topology", "demands", "flags", "cause"),
    [
        (LINK.format("10G", "10"), None, "", "line 3: '10' in capacity (column 3) has no unit"),
        (LINK.format("10", "-1"), None, "", "out of range"),
        (LINK.format("10", "fast"), None, "", "--ignore 3"),
        (LINK.format("10G", "1G"), "source,target,demand\na,b,4\n", "", "the demands none"),
        (LINK.format(10, 10), "source,target,demand\na,b,4G\n", "", "the capacities none"),
        (LINK.format(10, 10), SERIES, "--demands-at noon", "no row has the time 'noon'"),
        (
            LINK.format(10, 10),
            "time,src,dst,bw\n1,a,b,1\n2,b,c,1\n3,a,c,1\n",
            "",
            "--demands-at sum",
        ),
        (REPETITA.replace("e5 1 0 1 100 5\n", ""), None, "", "announces 6 EDGES and has 5"),
        (REPETITA.replace("e5 1 0", "e5 1 7"), None, "", "line 14: a link ends at no node"),
        (REPETITA, "DEMANDS 1\nlabel src dest bw\nd 0 3 1\n", "", "ends at no node, '3'"),
        (NATIVE[: NATIVE.index("  qr")], None, "", "'LINKS' is cut short"),
        (NATIVE.replace("8.00 0.00", "8.00"), None, "", "line 13"),
        (NATIVE.replace("type: network", "type: solution"), None, "", "an SNDlib solution"),
        ("a,b\nb,c\n", None, "--loads loads.csv", "need --routing ecmp"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_what_is_unsound_or_ambiguous_is_refused(answer, topology, demands, flags, cause):
    status, message = answer(topology, demands, flags)
    assert status == 2
    assert cause in " ".join(message.split())


@pytest.mark.parametrize("topology", [NATIVE, "source,target,bw\np,q,20\nq,r,8\n"], ids=len)
def test_loads_are_written_and_mapped_with_or_without_coordinates(answer, topology):
    flags = "--loads loads.csv --failures failures.csv -o all.json"
    answer(topology, "source,target,demand\np,r,10\n", flags)
    assert pl.read_csv("loads.csv")["load"].to_list() == [1.25, 0.5, 0, 0]
    assert pl.read_csv("failures.csv")["loss"].to_list() == [1, 1]
    panel = gt.load("all.json").plot().to_dict()
    assert '"shade": "overloaded"' in json.dumps(panel)


SQUARE = "0,1,10,100\n0,2,10,100\n1,3,10,40\n2,3,10,100\n"
CROSSING = "source,target,demand\n0,3,60\n3,1,15\n"


def peaks(found):
    return found["peak_load"], found["worst_peak_load"]


@pytest.mark.parametrize(("header", "cells"), [("delay", "{}"), ("km,used", "{},0.{}")])
def test_further_numbers_are_no_times_so_parallel_links_stay(answer, header, cells):
    rows = [*SQUARE.split(), "1,3,10,40"]
    text = "".join(f"{row},{cells.format(at, at)}\n" for at, row in enumerate(rows, 1))
    found = answer(f"src,dest,weight,bw,{header}\n{text}", CROSSING)
    assert (found["links"], *peaks(found)) == (5, 0.375, 0.75)


@pytest.mark.parametrize("other", ["delay", "year"])
def test_plain_weights_count_beside_another_column(answer, other):
    text = f"source,target,weight,{other}\na,c,5,2003\na,b,1,2001\nb,c,1,2002\n"
    found = answer(text, "source,target,demand\na,c,4\n", "--routing ecmp")
    assert {arc["source"] + arc["target"] for arc in found["loads"] if arc["traffic"]} == {
        "ab",
        "bc",
    }


@pytest.mark.parametrize("header", ["metric,Gbps", "admin_weight,line_rate_gbps", "w,Mbit/s"])
def test_a_unit_marks_the_capacities(answer, header):
    found = answer(f"source,target,{header}\n{SQUARE}", CROSSING)
    assert (*peaks(found), found["loads"][0]["igp_weight"]) == (0.75, 1.5, 10)


@pytest.mark.parametrize(
    "demands",
    [
        "source,target,cost,bandwidth\n0,3,1,60\n3,1,1,15\n",
        "source,target,class,mbps\n0,3,gold,60\n3,1,bulk,15\n",
        "0 0 0 60\n0 0 0 0\n0 0 0 0\n0 15 0 0\n",
        "3,2,1,0\n0,0,15,0\n0,0,0,0\n0,0,0,0\n60,0,0,0\n",
    ],
)
def test_other_layouts_of_demands(answer, demands):
    assert peaks(answer(f"source,target,metric,capacity\n{SQUARE}", demands)) == (0.75, 1.5)


def test_free_text_and_unknown_places_do_no_harm(answer):
    assert answer(NATIVE.replace("META (\n", "META (\n  origin = 1) a survey\n")) == answer(NATIVE)
    assert answer(REPETITA.replace("2.3 48.8", "NaN NaN"))["links"] == 3


def test_an_arc_of_no_capacity_is_called_so():
    path = gt.Network.from_arrays("ab", [0], [1])
    found = failure.resilience(path, capacity=[[0, 5]], demands={("a", "b"): 1})
    assert "nothing down: no capacity, on a > b" in str(found)


def test_a_thinned_tail_keeps_the_step_of_each_single_failure():
    star = gt.Network.from_arrays([f"n{at}" for at in range(13)], [0] * 12, range(1, 13))
    demands = {("n0", f"n{at}"): 100 + 1.9**at / 20 for at in range(1, 13)}
    found = failure.resilience(star, 0.001, demands=demands)
    assert len(found.loss) == 400
    for volume in demands.values():
        assert pytest.approx(volume / sum(demands.values())) in found.loss
