import json

import numpy as np
import polars as pl
import pytest
from scipy.stats import spearmanr

import graphtide as gt
from graphtide.core.errors import InputError
from graphtide.report._anonymity import without_names


@pytest.fixture(scope="module")
def net():
    plain = gt.growth.simulate("degree", nodes=300, links_per_node=2, internal_links=1, rng=1)
    names = [f"zq{node:03}qz" for node in range(300)]
    named = gt.Network.from_arrays(names, plain.source, plain.target, plain.time // 20)
    columns = {"town": [f"zq{n % 3}townqz" for n in range(300)], "rank": np.arange(300)}
    return named.with_attributes({"node": names} | columns)


@pytest.mark.parametrize("model", ["product(degree, category(town), category(zip))", "singleton"])
def test_no_name_reaches_the_page_or_what_is_printed(run, net, tmp_path, model):
    rows = net.to_frame()[:300]
    rows = pl.concat([rows, rows[::5].with_columns(pl.col("time") + 3)]).with_columns(
        end=pl.col("time") + 2, zqheadqz=pl.lit("x")
    )
    rows.write_csv(edges := tmp_path / "zqfileqz.csv")
    table = net.attributes.select("town", node=net.labels, zip=9182730 + pl.col("rank") % 2)
    table.select("node", "town", "zip").write_csv(nodes := tmp_path / "zqnodesqz.csv")
    page = tmp_path / "r.html"
    words = ["report", edges, "--nodes-file", nodes, "--model", model, "--twins", 4, "--seed", 1]
    done = run(*words, "-o", page, "--json", "--anonymous")
    assert done.exit_code == 0, done.stderr
    found = json.loads(done.stdout)
    assert {"growth", "events", "communities"} <= found.keys()
    html = page.read_text().replace(gt.results.drawing.script(), "")
    for secret in ("zq", "918273"):
        assert secret not in html + json.dumps(found | {"file": ""})
    assert "Look a node up" not in html
    assert 'id="real"' in html


def test_the_network_is_the_same_but_its_numbers_and_rows_keep_no_order(net):
    hidden = without_names(net, None, 1)
    rank = hidden.attributes["rank"].to_numpy()
    assert abs(spearmanr(rank, np.arange(300)).statistic) < 0.2
    assert 0.4 < np.mean(rank[hidden.source] < rank[hidden.target]) < 0.6

    def rows(source, target, time):
        return sorted(
            zip(time, np.minimum(source, target), np.maximum(source, target), strict=True)
        )

    assert rows(rank[hidden.source], rank[hidden.target], hidden.time) == rows(*net.events[:3])
    assert (
        hidden.attributes.group_by("town").agg(pl.col("rank").mod(3).n_unique())["rank"].max() == 1
    )
    assert without_names(net, None, 1).attributes.equals(hidden.attributes)


def test_the_seed_alone_does_not_give_the_numbering(net):
    other = gt.Network.from_arrays(range(300), *net.events[:3], attributes=net.attributes)
    first, second = (without_names(each, None, 1).attributes["rank"] for each in (net, other))
    assert abs(spearmanr(first, second).statistic) < 0.2


def test_sides_and_spells_follow_their_nodes():
    net = gt.Network.from_arrays("abxyz", [0, 0, 0, 1], [2, 3, 4, 4], [1, 2, 3, 4]).as_two_mode()
    hidden = without_names(net.with_spells([0], [0], [9]), None, 1)
    assert hidden.modes.side[hidden.source].tolist() == [0] * 4
    assert hidden.modes.side[hidden.target].tolist() == [1] * 4
    assert hidden.source[0] in hidden.spells.node[hidden.spells.end == 9]


def test_a_law_that_names_a_category_is_refused(net):
    with pytest.raises(InputError, match="names a value of the attribute 'town'"):
        gt.report.build(net, "product(degree, category(town, zq1townqz)^2)", anonymous=True)
