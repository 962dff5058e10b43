import io
from itertools import combinations, cycle, permutations, product

import networkx as nx
import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.io.errors import AmbiguityError

MELTED = "source,target,time,{}\nx,y,1,2\nx,z,1,0\ny,z,1,0\nx,y,2,0\ny,z,2,3\nx,w,2,0\n"


@pytest.mark.parametrize("gap", ["", "n/a", "#DIV/0!", "-", "NULL", "#REF!", "—"])
@pytest.mark.parametrize("header", ["amount", "weight"])
def test_a_gap_in_the_weights_is_asked_about(read_text, gap, header):
    text = f"from,to,time,{header}\nx,y,1,4.5\ny,z,2,{gap}\nz,x,3,2\n"
    with pytest.raises(gt.InputError, match=r"line 3.*missing_weight=1.*ignore=4"):
        read_text(text)
    assert read_text(text, missing_weight=1).weight.tolist() == [4.5, 1, 2]
    assert read_text(text, missing_weight=0).event_count == 2
    assert read_text(text, ignore=4).weight is None


def test_a_typo_in_the_weights_is_named_and_words_are_no_weights(read_text):
    with pytest.raises(gt.InputError, match=r"line 2.*'4o'"):
        read_text("x y 1082040961 5\ny z 1082040962 4o\nz x 1082040963 2\n")
    assert read_text("from,to,time,rating\nx,y,1,good\ny,z,2,bad\nz,x,3,5\n").weight is None


@pytest.mark.parametrize("gap", ["", "n/a", "#DIV/0!", "#VALUE!", "-", "NULL", "unknown"])
def test_gaps_leave_a_node_attribute_numeric(read_text, gap):
    nodes = io.StringIO(f"id,age\nx,31\ny,{gap}\nz,45\n")
    net = read_text("source,target\nx,y\ny,z\n", nodes_file=nodes)
    assert net.attributes["age"].to_list() == [31, None, 45]


@pytest.mark.parametrize("header", ["weight", "Freq", "count"])
def test_a_weight_of_zero_is_no_link(read_text, header):
    net = read_text(MELTED.format(header))
    found = gt.io.info(net)
    assert (found.nodes, found.events, found.links, found.zero_rows) == (4, 6, 2, 4)
    assert gt.measures.stats(net).links == 2
    assert read_text(MELTED.format(header), zero_weights="keep").event_count == 6


@pytest.mark.parametrize("header", ["rating", "distance", "cost", "score"])
def test_zero_is_a_value_on_a_scale(read_text, header):
    assert read_text(MELTED.format(header)).event_count == 6
    assert read_text(MELTED.format(header), weight=4).event_count == 6
    assert read_text(MELTED.format(header), zero_weights="drop").event_count == 2


def test_a_value_of_zero_may_be_a_reading(read_text):
    with pytest.raises(AmbiguityError, match="zero_weights=drop or zero_weights=keep"):
        read_text(MELTED.format("value"))
    readings = "".join(f"x,y,{at},{at % 3}\n" for at in range(60))
    assert read_text(f"from,to,time,value\n{readings}").event_count == 60


@pytest.mark.parametrize(
    "pairs",
    [
        [*product("wxyz", repeat=2)],
        [*permutations("wxyz", 2)],
        [*combinations("wxyz", 2)],
        [*product("ab", "xyz")],
    ],
)
def test_a_melted_matrix_shows_that_its_zeros_are_no_links(read_text, pairs):
    def text(*values):
        rows = zip(product([1, 2], pairs), cycle(values))
        return "from,to,time,value\n" + "".join(f"{a},{b},{t},{v}\n" for (t, (a, b)), v in rows)

    assert read_text(text(0, 3)).event_count == len(pairs)
    for ratings in ((0, 1, 2, 3), (0, -1, 0, 1)):
        with pytest.raises(AmbiguityError, match="zero_weights"):
            read_text(text(*ratings))


def test_zeros_that_may_be_either_are_asked_about(read_text):
    for text in (MELTED.format("amount"), "u,v,time,weight\nx,y,1,0\ny,z,2,0\n"):
        with pytest.raises(AmbiguityError, match="zero_weights=drop or zero_weights=keep"):
            read_text(text)
    assert read_text(MELTED.format("amount"), weight="amount").event_count == 2
    payments = "".join(f"x,y,{at},{at}\n" for at in range(200))
    assert read_text(f"from,to,time,amount\n{payments}").event_count == 200


@pytest.mark.parametrize(("kind", "events"), [("posweighted", 1), ("weighted", 2), ("signed", 2)])
def test_konect_says_whether_zero_is_a_rating(read_text, kind, events):
    assert read_text(f"% asym {kind}\n1 2 3 10\n2 3 0 11\n").event_count == events


def test_zero_ends_a_lasting_link(read_text):
    text = MELTED.format("weight")
    for net in (read_text(text, lasting=True), read_text(text).without_isolates().lasting()):
        assert net.to_frame().rows() == [("x", "y", 1, 2, 2), ("y", "z", 2, 3, None)]


def test_zero_is_no_link_from_graphs_and_arrays(tmp_path):
    graph = nx.Graph([("x", "y", {"weight": 2.0}), ("y", "z", {"weight": 0.0})])
    nx.write_graphml(graph, path := tmp_path / "net.graphml")
    arrays = gt.Network.from_arrays("xyz", [0, 1], [1, 2], weight=[2, 0])
    for net in (gt.Network.from_networkx(graph), gt.read(path), arrays):
        assert (net.node_count, net.event_count, net.origin.zero_rows) == (3, 1, 1)
    assert gt.Network.from_networkx(graph, keep_zero_weights=True).event_count == 2
    assert gt.read(path, zero_weights="keep").event_count == 2


def test_a_probability_of_zero_keeps_its_link():
    text = io.StringIO("source,target,probability\nx,y,0\ny,z,0.5\n")
    assert gt.io.read_probabilistic(text).probability.tolist() == [0, 0.5]


def test_parquet_in_parts_drops_the_same_rows(tmp_path):
    source, target, weight = np.random.default_rng(1).integers(0, [50, 50, 3], (25_000, 3)).T
    frame = {"source": source, "target": target, "time": np.arange(25_000), "weight": weight}
    pl.DataFrame(frame).write_parquet(path := tmp_path / "edges.parquet")
    parts = gt.io.scan(path)
    nets, accounts = zip(*(chunk.read() for chunk in parts.chunks(10_000)), strict=True)
    assert np.array_equal(np.concatenate([net.time for net in nets]), gt.read(path).time)
    assert parts.joined(accounts)[2].zero_rows == (weight == 0).sum()


@pytest.mark.parametrize("name", ["r.csv", "r.parquet", "r.gexf", "r.graphml", "r.gml"])
def test_a_rating_of_zero_survives_conversion(read_text, tmp_path, name):
    net = read_text("source,target,time,rating\na,b,1,0\nb,c,2,4\n")
    gt.io.write(net, tmp_path / name)
    assert gt.read(tmp_path / name).weight.tolist() == [0, 4]
    assert gt.read(tmp_path / name, zero_weights="drop").weight.tolist() == [4]
    assert gt.Network.from_networkx(net.to_networkx()).weight.tolist() == [0, 4]


def test_a_payment_of_nothing_in_a_log_is_an_event(read_text):
    rows = "".join(f"x,y,{at},{at % 3}\n" for at in range(60))
    assert read_text(f"from,to,time,bytes\n{rows}").event_count == 60
    assert read_text(f"from,to,time,weight\n{rows}").event_count == 40
