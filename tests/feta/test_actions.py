"""Each action, against the slow twin, networkx, or a fit of what it grew."""

import json
import math
from collections import Counter
from itertools import permutations
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from graphtide import InputError, feta, growth, io
from graphtide.feta._job import Component
from graphtide.feta._star_by_star import StarGrower
from tests.reference import growth as slow

EVERY = ["NoNodes", "NoLinks", "AverageDegree", "MaxDegree", "Singletons", "MeanSquaredDegree"]
EVERY += ["Assortativity", "Clustering", "TriangleCount"]


def part(name, weight=None, **keys):
    return {"ComponentName": name, **({} if weight is None else {"Weight": weight}), **keys}


def interval(start, end, *parts):
    return {"Start": start, "End": end, "Components": list(parts)}


def history(seed=1, steps=60):
    return slow.random_rows(np.random.default_rng(seed), steps=steps)


def grown():
    return [tuple(line.split()) for line in Path("out.dat").read_text().splitlines()]


@pytest.mark.parametrize(
    ("component", "term", "directed"),
    [
        (part("feta.objectmodels.components.DegreeModelComponent"), "degree", False),
        (part("DegreeModelComponent"), "in_degree", True),
        (part("DegreeModelComponent", UseInDegree=False), "out_degree", True),
        (part("DegreeModelComponent", Direction="OUT"), "out_degree", True),
        (part("DegreeModelComponent", Direction="OUT"), "degree", False),
        (part("DegreePower", Power=1.5), "power(1.5)", False),
        (part("DegreePower", Power=2), "in_degree_power(2)", True),
        (part("DegreePower", Direction="OUT", Power=0.5), "out_degree_power(0.5)", True),
        (part("PFP", Delta=0.3), "in_degree_pfp(0.3)", True),
        (part("PFP"), "pfp(0.048)", False),
        (part("RankPreferentialAttachment"), "rank(0.5)", False),
        (part("TriangleClosure"), "triangle_closure", False),
        (part("TriangleClosure2"), "closure", False),
        (part("TriangleClosure2"), "transitivity", True),
        (part("TriangleClosureV2"), "product(triangle_closure^0)", False),
        (part("TriangleClosureDegree"), "product(triangle_closure^0, degree^1)", False),
        (part("TriangleClosureInverseDegree"), "product(triangle_closure^0, in_degree^-1)", True),
    ],
)
def test_likelihood_scores_each_interval_as_the_slow_twin(job, component, term, directed):
    rows, parts = history(), [component | {"Weight": 0.75}, part("RandomAttachment", 0.25)]
    model = [interval(3, 10, *parts), interval(10, 99, *parts), interval(99, 100, *parts)]
    path = job({"Likelihood": {"MaxTime": 25}}, rows, {"Directed": directed}, ObjectModel=model)
    result = feta.run(path)

    def until(time, text):
        return slow.log_likelihood([r for r in rows if r[2] <= time], slow.law_of(text), directed)

    law = f"0.75*{term} + 0.25*random"
    raws = np.diff([until(time, law) - until(time, "random") for time in (3, 10, 25, 25)])
    assert [each.raw for each in result.intervals] == pytest.approx(raws)
    assert result.c0 == pytest.approx(math.exp(raws.sum() / result.choices))
    assert result.to_frame().height == 3
    assert result.plot().to_dict()


@pytest.mark.parametrize(
    "operations", [{"Name": "PreferentialAttachment"}, {"Name": "Email", "PropInternal": 0.002}]
)
def test_a_fit_recovers_the_weights_that_each_interval_grew_by(job, run, operations):
    model = [
        interval(start, start + 2000, part("RandomAttachment", 1 - w), part("PFP", w))
        for start, w in ((2, 0.9), (2002, 0.2))
    ]
    feta.run(job({"Grow": {"Start": 2}}, ObjectModel=model, OperationModel=operations), rng=1)
    done = run(
        "feta", job({"FitMixedModel": {"Granularity": 9}}, grown(), ObjectModel=model), "--json"
    )
    for stretch, truth in zip(json.loads(done.stdout)["intervals"], (0.1, 0.8), strict=True):
        weight = stretch["parameters"][0]
        assert abs(weight["estimate"] - truth) < 3.5 * weight["std_error"] < 0.15
    assert "Granularity" in done.stderr


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("name", ["DegreeWithAgeing", "TriangleClosure", "TriangleClosureDegree"])
def test_email_grows_simple_stars_repeatably(job, name, directed):
    path = job(
        {"Grow": {"Start": 5, "Interval": 5, "MaxNodes": 60}},
        data={"Directed": directed},
        ObjectModel=[interval(1, 10**9, part(name, 1))],
        OperationModel={"Name": "feta.operations.Email", "NoRecipients": 2, "PropInternal": 0.4},
    )
    result, rows = feta.run(path, rng=3), grown()
    assert result.nodes == 60
    assert len(io.read("out.dat", directed=directed).links().time) == len(rows) == result.links
    assert max(Counter(row[2] for row in rows[4:]).values()) == 2
    assert len({(row[0], row[2]) for row in rows[4:]}) == len({row[2] for row in rows[4:]})
    assert (feta.run(path, rng=3), grown()) == (result, rows)


@pytest.mark.parametrize("internal", [0, 0.5])
@pytest.mark.parametrize(
    "name", ["TriangleClosure", "TriangleClosureDegree", "TriangleClosureInverseDegree"]
)
def test_a_fit_recovers_the_weight_of_closing_triangles(job, name, internal):
    # A star of one leaf is a link, which a score reads as it was drawn.
    email = {"Name": "Email", "PropInternal": internal, "NoRecipients": 1 if internal else 3}
    model = [interval(2, 9999, part("RandomAttachment", 0.4), part(name, 0.6))]
    grow = {"Grow": {"Start": 2, "MaxNodes": 500}}
    feta.run(job(grow, ObjectModel=model, OperationModel=email), rng=1)
    result = feta.run(job({"FitMixedModel": {}}, grown(), ObjectModel=model))
    weight = result.intervals[0].parameters[0]
    assert abs(weight.estimate - 0.4) < 3 * weight.std_error < 0.1
    assert "triangle_closure" in result.summary().splitlines()[2]


def test_a_star_around_an_old_node_counts_the_triangles_that_its_leaves_make():
    graph = StarGrower(np.array([0, 1, 1, 2, 2, 3]), np.array([1, 2, 3, 3, 4, 5]), 6, False)
    closing = Component.model_validate(part("TriangleClosure"))
    # Linked to 1 and now to 2, node 0 closes two triangles by way of 3, and one by way of 4.
    assert graph._weights(closing, [0, 2], True)[3:].tolist() == [2, 1, 0]


@pytest.mark.slow
def test_ageing_draws_by_its_weights(job):
    component, weights = part("DegreeWithAgeing", 1, AgeingExponent=1), [1 / 4, 2 / 3, 1, 1]
    path = job(
        {"Grow": {"Start": 2, "MaxNodes": 5}},
        [("a", "b", 1), ("b", "c", 1), ("c", "d", 1)],
        ObjectModel=[interval(1, 9, component)],
        OperationModel={"Name": "PreferentialAttachment", "InitialDegree": 1},
    )
    picks = Counter(feta.run(path, rng=seed) and grown()[-1][1] for seed in range(200))
    shares = [picks[node] / 200 for node in "abcd"]
    assert shares == pytest.approx(np.divide(weights, sum(weights)), abs=0.09)


@pytest.mark.parametrize(
    ("stop", "links"),
    [({"MaxLinks": 11}, 13), ({"MaxTime": 6}, 19), ({"MaxNodes": 6}, 10), ({}, 28)],
)
@pytest.mark.parametrize("name", ["PFP", "DegreeWithAgeing"])
def test_growth_ends_at_the_first_stop_condition(job, stop, links, name):
    path = job(
        {"Grow": {"Start": 2, **stop}},
        data={"GraphOutputType": "NN", "OutputLineSeparator": "\t"},
        ObjectModel=[interval(1, 10, part(name, 1))],
        OperationModel={"Name": "PreferentialAttachment"},
    )
    assert feta.run(path).links == links
    assert Path("out.dat").read_text().count("\t") == links


@pytest.mark.parametrize("internal", [0, 0.5])
def test_a_clone_keeps_the_size_of_the_network_at_every_time(job, internal):
    net = growth.simulate("degree", nodes=80, links_per_node=2, internal_links=internal, rng=1)
    rows = [*slow.rows_of(net), ("x", "y", 500), ("x", "0", 500), ("p", "q", 501)]
    real = feta.run(job({"ParseTest": {"Start": 20, "FileName": "ops.feta"}}, rows))
    clone = {"Name": "Clone", "FileName": "ops.feta", "Start": 20}
    model = [interval(1, 999, part("RandomAttachment", 1))]
    twin = feta.run(
        job({"Grow": {"Start": 20}}, rows, ObjectModel=model, OperationModel=clone), rng=1
    )
    assert twin.rows == real.rows


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("directed", [False, True])
def test_measurements_match_networkx(job, directed):
    rows = history()
    action = {"Start": 4, "Interval": 7, "Statistics": EVERY, "PrintHeader": True}
    result = feta.run(
        job({"Measure": action | {"FileName": "m.dat"}}, rows, {"Directed": directed})
    )
    assert result.rows[-2][0] < rows[-1][2] <= result.rows[-1][0]
    for row in result.to_frame().iter_rows(named=True):
        links = [(a, b) for a, b, time in rows if time <= row["Timestamp"] and a != b]
        graph = (nx.DiGraph if directed else nx.Graph)(links)
        expected = {"NoNodes": len(graph), "NoLinks": graph.size()}
        if directed:
            paths = [
                (a, b, c) for a, b, c in permutations(graph, 3) if b in graph[a] and c in graph[b]
            ]
            closed = [a for a, _, c in paths if c in graph[a]]
            pairs = {node: out * (out - 1) for node, out in graph.out_degree}
            expected |= {
                "TransitiveTriCount": len(closed),
                "CyclicTriCount": sum(a in graph[c] for a, _, c in paths) // 3,
                "AverageTransitivity": sum(1 / pairs[node] for node in closed) / len(graph),
                "AssortOI": nx.degree_assortativity_coefficient(graph, "out", "in"),
                "MaxInDeg": max(degree for _, degree in graph.in_degree),
            }
        else:
            expected |= {
                "TriCount": sum(nx.triangles(graph).values()) // 3,
                "AverageClustering": nx.average_clustering(graph),
                "Assortativity": nx.degree_assortativity_coefficient(graph),
                "MeanSquaredDeg": np.mean([degree**2 for _, degree in graph.degree]),
                "Doubletons": sum(degree == 2 for _, degree in graph.degree),
            }
        assert {key: row[key] for key in expected} == pytest.approx(expected, nan_ok=True)
    assert Path("m.dat").read_text().split("\n")[0].split() == list(result.columns)
    for file in ["mInDeg.dat", "mOutDeg.dat"] if directed else ["mDeg.dat"]:
        assert np.loadtxt(file).sum(axis=1).tolist() == [row[1] for row in result.rows]


def test_a_bare_measure_job_prints_its_table(job, run):
    rows = [(1, 2), (2, 3), (3, 1), (3, 4), (4, 5)]
    path = job(
        {"Measure": {"Start": 0, "Interval": 3, "MaxLinks": 3}}, rows, {"GraphInputType": "NN"}
    )
    assert run("feta", path).stdout.splitlines() == [
        "0 0 0 0.000000 0.000000 0 0.000000 0.000000 NaN",
        "3 3 3 2.000000 1.000000 2 1.000000 4.000000 NaN",
    ]


def test_both_directions_are_scored_only_without_mutual_pairs(job):
    def run(rows, **keys):
        model = [interval(0, 9, part("DegreePower", 1, **{"Direction": "BOTH", "Power": 2} | keys))]
        return feta.run(job({"Likelihood": {}}, rows, {"Directed": True}, ObjectModel=model))

    rows = [("a", "b", 1), ("b", "c", 1), ("d", "b", 2)]
    assert run(rows).raw == pytest.approx(math.log(4 / 6 * 3))
    with pytest.raises(InputError, match="1 such pair"):
        run([("b", "a", 1), *rows])
    with pytest.raises(InputError, match="negative Power"):
        run(rows, Direction="IN", Power=-1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("component", "weights"),
    [
        (part("DegreeModelComponent", 1, Direction="IN"), [1, 1, 1]),
        (part("DegreeModelComponent", 1, Direction="OUT"), [1, 2, 0]),
        (part("DegreeModelComponent", 1, Direction="BOTH"), [2, 3, 1]),
        (part("DegreePower", 1, Direction="OUT", Power=2), [1, 4, 0]),
    ],
)
def test_growth_draws_by_the_degree_of_its_direction(job, component, weights):
    path = job(
        {"Grow": {"Start": 2, "MaxNodes": 4}},
        [("a", "b", 1), ("b", "a", 1), ("b", "c", 1)],
        {"Directed": True, "GraphOutputType": "CSV", "InputLineSeparator": " "},
        ObjectModel=[interval(1, 9, component)],
        OperationModel={"Name": "PreferentialAttachment", "InitialDegree": 1},
    )
    picks = Counter(feta.run(path, rng=seed) and grown()[-1][1] for seed in range(200))
    shares = [picks[node] / 200 for node in "abc"]
    assert shares == pytest.approx(np.divide(weights, sum(weights)), abs=0.08)


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ({"GraphOutputType": "CSV"}, "b c 2\nc d 3\n"),
        ({"GraphOutputType": "CSV", "OutputLineSeparator": ","}, "b,c,2\nc,d,3\n"),
        ({"GraphOutputType": "CSV", "IncludeOutputTimestamps": False}, "b c\nc d\n"),
    ],
)
def test_translate_writes_a_span_in_the_output_format(job, data, text):
    rows = [("a", "b", 1), ("b", "c", 2), ("c", "d", 3), ("d", "e", 4)]
    feta.run(job({"Translate": {"Start": 2, "MaxNodes": 4}}, rows, data))
    assert Path("out.dat").read_text() == text


def test_a_sample_keeps_its_share_of_the_rows(job):
    rows = [(at, at + 1, at) for at in range(1, 1001)]
    path = job({"Translate": {}}, rows, {"SampleIncomingGraph": True, "SampleProportion": 0.3})
    result = feta.run(path, rng=1)
    assert (result.links, result.provenance.seed) == (pytest.approx(300, abs=45), 1)


def test_censored_stars_keep_their_sizes_and_no_name(job):
    rows = [("a", "b", 1), ("c", "a", 2), ("c", "b", 2)]
    feta.run(job({"ParseTest": {"Start": 1, "FileName": "ops.feta", "Censored": True}}, rows))
    assert Path("ops.feta").read_text() == "2 STAR ANON LEAVES ANON ANON EXTERNAL 2\n"


def test_the_default_seed_and_folder_need_no_copy_of_feta3(job):
    path = job(
        {"Grow": {"Start": 1, "MaxNodes": 9}},
        data={"GraphInputFile": None, "GraphOutputFile": None},
        ObjectModel=[interval(1, 99, part("RandomAttachment", 1))],
        OperationModel={"Name": "PreferentialAttachment"},
    )
    feta.run(path, rng=1)
    (written,) = Path("output").iterdir()
    assert len(written.read_text().splitlines()) == 10 + 4 * 3
