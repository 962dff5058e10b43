"""Every result type keeps the same promises."""

import io
import json
import subprocess
import sys
from dataclasses import FrozenInstanceError
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

import graphtide as gt
from graphtide.results.result import KINDS
from tests.reference import dbn as slow_dbn
from tests.reference.dbn import umbrella
from verification import link_ends

SAVED = Path(__file__).parent / "saved"
MODEL = "0.4*random + 0.6*pfp(0.05)"


@cache
def network():
    return gt.growth.simulate(MODEL, nodes=300, links_per_node=2, internal_links=0.5, rng=1)


def measured_by_a_job(net):
    with TemporaryDirectory() as folder:
        edges, job = Path(folder, "edges.csv"), Path(folder, "job.json")
        gt.io.write_edges(net, edges)
        job.write_text(
            json.dumps({"Data": {"GraphInputFile": str(edges)}, "Action": {"Measure": {}}})
        )
        return gt.feta.run(job)


def faults_of_a_pair(_):
    circuit = gt.failure.Circuit()
    parts = [gt.failure.Variable(name, ("up", "down"), (0.9, 0.1), time=0) for name in "ab"]
    both = circuit.all_of(circuit.literal(part, "down") for part in parts)
    return gt.failure.analyse(circuit.formula(both))


def failing_path():
    return gt.failure.layered_system(gt.Network.from_arrays("abc", [0, 1], [1, 2]), 0.1)


def resilience_ahead(_):
    net = gt.growth.simulate("random", nodes=8, links_per_node=1, rng=1)
    ahead = gt.growth.forecast(net, "random", horizon=3, runs=40, keep=4, rng=1)
    return gt.workflows.future_resilience(ahead, 0.1, rng=1)


def incident_on_a_path(_):
    path = gt.Network.from_arrays("abc", [0, 1], [1, 2])
    alarms = gt.states.Alarms(tuple("abc"), np.tri(5, 3, -1))
    found = gt.states.diagnose(path, alarms, template=gt.states.Rates(), sweeps=50, rng=1)
    return gt.workflows.explain_incident(path, found, top=3)


def regrouping_of_blocks(_):
    net = gt.generators.planted_blocks(24, 4, blocks=2, mean_degree=6, change_at=2, rng=1)
    return gt.workflows.communities_around(net, {"time": 2, "nodes": ["0", "1"]}, rng=1)


MAKERS = {
    "comparison": lambda net: gt.workflows.compare(
        [gt.growth.fit(*each) for each in ((net, "degree"), (net, "pfp"), (net.until(200), "pfp"))]
    ),
    "future_resilience": resilience_ahead,
    "incident": incident_on_a_path,
    "regrouping": regrouping_of_blocks,
    "event_fit": lambda net: gt.events.fit(net, "popularity(fit) + transitivity", rng=1),
    "link_ends": lambda _: gt.events.ends(link_ends.snapshots(1, nodes=40), top=3, rng=1),
    "event_evaluation": lambda net: gt.events.evaluate(net, "log(popularity)", rng=1),
    "event_simulation_check": lambda net: gt.events.check_simulation(
        net, gt.events.simulate(net, "inertia + log(popularity)", rng=1), rng=1
    ),
    "event_forecast": lambda net: gt.events.predict(net, "log(popularity)", node=0, rng=1),
    "pair_scores": lambda net: gt.events.score(
        net, gt.events.fit(net, "popularity", rng=1), net.window(295).to_frame()
    ),
    "criticality": lambda _: gt.failure.critical_parts(failing_path(), rng=1),
    "additions": lambda _: gt.failure.links_to_add(failing_path(), 1, rng=1),
    "failure_causes": lambda _: gt.failure.likely_causes(failing_path(), ["ab", "ac"], rng=1),
    "flowgraph_runs": lambda _: gt.failure.simulate_flowgraph(
        gt.failure.read_flowgraph(SAVED.parents[2] / "examples" / "queue.toml"), rng=1
    ),
    "faults": faults_of_a_pair,
    "learned_dbn": lambda _: gt.states.learn(
        gt.states.sample(slow_dbn.umbrella(), 50, rng=1), slow_dbn.umbrella(), rng=1
    ),
    "dbn_beliefs": lambda _: gt.states.smooth(umbrella(), gt.states.sample(umbrella(), 9, rng=1)),
    "dbn_path": lambda _: gt.states.most_probable_path(
        umbrella(), gt.states.sample(umbrella(), 9, rng=1)
    ),
    "reconstruction": lambda net: gt.reconstruction.reconstruct(
        gt.reconstruction.independent_angles(net.until(40).without_isolates(), 20, rng=1), rng=1
    ),
    "survey_errors": lambda net: gt.reconstruction.compare_rules(
        [(gt.reconstruction.independent_angles(net, 30, rng=1), net)] * 2, 3, rng=1
    ),
    "outages": lambda net: gt.states.outages(
        io.StringIO("time,subnet,event\n0,a,announce\n60,a,withdraw\n4000,a,announce\n")
    ),
    "changes": lambda _: gt.changes.detect(
        gt.generators.dynamic_blocks([0] * 20, [[0.3]], volume=[1] * 10 + [3] * 10, rng=1), 1
    ),
    "diagnosis": lambda net: gt.states.diagnose(
        net, gt.states.simulate_faults(net, gt.states.Rates(), 20, rng=1).alarms, sweeps=10, rng=1
    ),
    "triggers": lambda _: gt.states.triggers(
        gt.states.read_alarm_log(SAVED.parents[2] / "examples" / "typed-alarms.csv")
    ),
    "reach": lambda net: gt.temporal.reach(net, net.labels[0]),
    "journey": lambda net: gt.temporal.journey(net, net.labels[0], net.labels[-1]),
    "reachability": lambda net: gt.temporal.reachability(net, betweenness=True, samples=9, rng=1),
    "chance_test": lambda net: gt.temporal.beyond_chance(net, "clustering", shuffles=9, rng=1),
    "flooding": lambda net: gt.temporal.flooding(net),
    "routing": lambda net: gt.temporal.routing(net, messages=20, rng=1),
    "spread": lambda net: gt.temporal.spread(net, infectious_time=200, runs=20, rng=1),
    "contact_plan": lambda net: gt.temporal.add_contacts(net, times=[5]),
    "communities": lambda net: gt.temporal.communities(net, 100, cumulative=True, rng=1),
    "graph_distance": lambda net: gt.temporal.graph_distance(net, net.until(100)),
    "snapshot_distances": lambda net: gt.temporal.snapshot_distances(net, 100),
    "expected_statistics": lambda net: gt.temporal.expected_stats(
        gt.ProbabilisticNetwork.of(net, 0.5), samples=4, rng=1
    ),
    "reach_probability": lambda net: gt.temporal.reach_probability(
        gt.ProbabilisticNetwork.of(net, 0.5), 0, samples=4, rng=1
    ),
    "filling": lambda _: gt.states.fill(np.array([1, 2, np.nan, 4, 5, 7]), forecast=1, rng=1),
    "resilience": lambda net: gt.failure.resilience(net, 0.01, max_samples=500, rng=1),
    "wireless": lambda _: gt.wireless.recover(gt.wireless.configure(8, rng=1), 0, rng=1),
    "feta_job": measured_by_a_job,
    "structure": lambda net: gt.temporal.structure(net, cumulative=False, rng=1),
    "info": lambda net: gt.io.info(net),
    "statistics": lambda net: gt.measures.stats(net),
    "statistics_over_time": lambda net: gt.measures.stats_over_time(net, points=4),
    "power_law": lambda net: gt.measures.power_law(net, replicates=19, rng=1),
    "exponent_over_time": lambda net: gt.measures.exponent_over_time(net, points=4),
    "growth_fit": lambda net: gt.growth.fit(net, "random + pfp", rivals=True),
    "attachment": lambda net: gt.growth.attachment(net, fitness=True),
    "goodness_of_fit": lambda net: gt.growth.goodness_of_fit(net, MODEL, rng=1),
    "rmse_curve": lambda net: gt.growth.rmse_curve(net),
    "forecast": lambda net: gt.growth.forecast(net, MODEL, holdout=True, runs=40, rng=1),
    "twins": lambda net: gt.growth.twins(net, MODEL, count=4, points=4, rng=1),
}


def test_no_result_type_is_left_out():
    for package in gt.__all__:
        getattr(gt, package)
    assert set(MAKERS) == set(KINDS)


def test_altair_is_loaded_only_to_draw():
    code = (
        "import sys, graphtide as gt; result = gt.load(sys.argv[1]); result.summary()\n"
        "print('altair' in sys.modules); result.plot(); print('altair' in sys.modules)"
    )
    said = subprocess.check_output([sys.executable, "-c", code, SAVED / "v1-info.json"], text=True)
    assert said.split() == ["False", "True"]


@pytest.mark.parametrize("kind", MAKERS)
def test_a_result_prints_tabulates_draws_and_reopens(kind, tmp_path):
    result = MAKERS[kind](network())
    assert result.kind == kind
    assert result.summary() == str(result) != ""
    frame, converted = result.to_frame(), result.to_pandas()
    assert frame.height > 0
    assert (converted.shape, list(converted)) == (frame.shape, frame.columns)
    assert "$schema" in result.plot().to_dict()
    assert "<svg" in result._repr_html_()
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()
    assert result.provenance.version == gt.__version__
    with pytest.raises(FrozenInstanceError):
        result.provenance = None
    result.save(tmp_path / "result.json")
    reopened = gt.load(tmp_path / "result.json")
    assert (type(reopened), repr(reopened)) == (type(result), repr(result))


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.json")), ids=lambda path: path.stem)
def test_files_of_every_format_version_open_whole(path):
    def holds(opened, stored):
        if isinstance(stored, dict):
            return all(holds(opened[key], value) for key, value in stored.items())
        if isinstance(stored, list):
            return all(holds(*pair) for pair in zip(opened, stored, strict=True))
        return opened == stored or (opened is None and stored in ("NaN", "Infinity", "-Infinity"))

    assert holds(gt.load(path).to_dict(), json.loads(path.read_text())["result"])


def test_numbers_that_are_not_finite_survive_saving(tmp_path):
    impossible = gt.growth.fit(network(), "singleton + doubleton")
    impossible.save(tmp_path / "law.json")
    json.loads((tmp_path / "law.json").read_text(), parse_constant=pytest.fail)
    assert repr(gt.load(tmp_path / "law.json")) == repr(impossible)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:100], "not a saved graphtide result"),
        (lambda text: "[" * 100_000, "not a saved graphtide result"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 99'), "Upgrade"),
        (lambda text: text.replace('"statistics"', '"horoscope"'), "horoscope"),
        (lambda text: text.replace('"nodes"', '"knots"'), "nodes"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(tmp_path, change, cause):
    path = tmp_path / "result.json"
    gt.measures.stats(network()).save(path)
    path.write_text(change(path.read_text()))
    with pytest.raises(gt.InputError, match=cause):
        gt.load(path)
