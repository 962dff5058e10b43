import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

from graphtide import InputError, Network, io
from graphtide.cli import main
from graphtide.reconstruction import (
    Readings,
    read_grid,
    reconstruct,
    simulate_readings,
    write_readings,
)
from tests.reference.readings import with_flows_of
from verification.measurement_models import planted

CASE = io.example("ieee14")
GRID = read_grid(CASE)


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)))


@pytest.fixture
def tables(tmp_path):
    states, flows = tmp_path / "states.csv", tmp_path / "flows.csv"
    write_readings(simulate_readings(GRID, 20, rng=1), states, flows)
    return ["--states", states, "--flows", flows, "--seed", 1]


@pytest.mark.parametrize("method", ["auto", "joint-ep", "gibbs", "node-ep"])
def test_the_command_recovers_a_grid(tables, method):
    done = run("reconstruct", *tables, "--method", method, "--truth", CASE, "--json")
    found = json.loads(done.stdout)
    weights = {(a, b): weight for a, b, _, weight in GRID.to_frame().rows()}
    likely = {(x["source"], x["target"]): x["weight"] for x in found["links"][: len(weights)]}
    assert likely == pytest.approx(weights, abs=0.5)
    assert found["score"]["f1"] == 1


def test_the_links_are_a_probabilistic_network(tables, tmp_path):
    assert run("reconstruct", *tables, "-o", tmp_path / "links.csv").exit_code == 0
    written = io.read_probabilistic(tmp_path / "links.csv")
    direct = reconstruct(simulate_readings(GRID, 20, rng=1), rng=1).network()
    assert written.is_static
    assert written.expected_links() == pytest.approx(direct.expected_links())
    assert direct.expected_links() == pytest.approx(20, abs=1)
    assert run("uncertain", tmp_path / "links.csv", "--samples", 5).exit_code == 0


def test_a_node_without_links_stays_in_the_table(tmp_path):
    found = reconstruct(simulate_readings(GRID, 20, rng=1), rng=1)
    found = replace(found, links=tuple(x for x in found.links if "8" not in (x.source, x.target)))
    io.write_table(found.to_frame(), tmp_path / "links.csv")
    written = io.read_probabilistic(tmp_path / "links.csv")
    assert set(written.links.labels) == set(found.nodes)
    assert written.expected_links() == pytest.approx(found.network().expected_links())


def test_an_old_map_gives_the_links_lost_and_gained():
    target = GRID.target.copy()
    target[0] = GRID.index_of(14)
    now = Network.from_arrays(GRID.labels, GRID.source, target, weight=GRID.weight)
    found = reconstruct(simulate_readings(now, 3, rng=1), prior_map=GRID, truth=GRID)
    assert [(x.source, x.target) for x in found.lost] == [("1", "2")] == list(found.score.missed)
    assert [(x.source, x.target) for x in found.gained] == [("1", "14")] == list(found.score.false)
    assert min(found.lost[0].probability, found.gained[0].probability) > 0.9
    assert "Lost since the map" in found.summary()
    assert len(found.plot().to_dict()["concat"]) == 3


def test_an_unmeasured_node_is_suggested():
    found = reconstruct(with_flows_of(simulate_readings(GRID, 20, rng=1), range(11)), rng=1)
    assert found.unmeasured == ("12", "13", "14")
    assert found.measure_next in found.unmeasured


def test_a_time_series_needs_no_flows(tmp_path):
    net, readings = planted("linear", 400, 0, 1)
    io.write_edges(net, tmp_path / "truth.csv")
    frame = pl.DataFrame(readings.states, schema=readings.nodes).with_row_index("time")
    io.write_table(frame.reverse(), tmp_path / "x.csv")
    words = ["reconstruct", "--states", tmp_path / "x.csv", "--truth", tmp_path / "truth.csv"]
    assert json.loads(run(*words, "--model", "linear", "--json").stdout)["score"]["f1"] > 0.9
    chosen = json.loads(run(*words, "--json").stdout)
    assert (chosen["model"], chosen["score"]["f1"] > 0.9) == ("linear", True)
    assert run(*words, "--model", "grid").exit_code == 2


def test_directed_links_do_not_depend_on_units():
    readings = planted("linear", 200, 0.05, 1)[1]
    scaled = replace(readings, states=readings.states * np.logspace(-6, 6, 30))
    one, other = (reconstruct(x, model="linear").network() for x in (readings, scaled))
    np.testing.assert_allclose(one.probability, other.probability, atol=1e-3)


def test_shares_do_not_depend_on_the_unit_but_need_one_for_both_tables():
    readings = planted("traffic", 40, 0.05, 1)[1]
    scaled = replace(readings, states=readings.states * 1e6, flows=readings.flows * 1e6)
    one, other = (reconstruct(x, model="traffic").network() for x in (readings, scaled))
    np.testing.assert_allclose(one.probability, other.probability, atol=1e-3)
    with pytest.raises(InputError, match="in one unit"):
        reconstruct(replace(readings, flows=readings.flows * 8), model="traffic")


def test_flows_of_very_different_sizes_leave_few_links_in_doubt():
    net, readings = planted("traffic", 40, 0, 1)
    scaled = replace(readings, flows=readings.flows * np.logspace(-8, 0, 30))
    found = reconstruct(scaled, model="traffic", truth=net)
    assert found.score.f1 > 0.97
    assert found.network().expected_links() == pytest.approx(net.event_count, abs=5)


def test_a_flow_that_falls_with_a_state_is_no_traffic():
    random = np.random.default_rng(0)
    states = random.normal(100, 20, (40, 8))
    flows = -0.6 * np.roll(states, 1, axis=1) + random.normal(size=states.shape)
    found = reconstruct(Readings(tuple("abcdefgh"), states, flows), model="traffic")
    assert not [link for link in found.links if link.probability > 0.5]


def test_sources_that_move_as_one_or_not_at_all_are_not_settled():
    random = np.random.default_rng(1)
    states = random.normal(size=(50, 5))
    states[:, 1], states[:, 2] = 2 * states[:, 0], 7
    flows = random.normal(0, 0.1, (50, 5))
    flows[:, 4] += states[:, 0]
    found = reconstruct(Readings(tuple("abcde"), states, flows), model="traffic")
    assert {"a", "b", "c"} <= set(found.unidentified)
    assert all(link.probability <= 0.5 for link in found.links if link.target == "e")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"noise": -1}, "noise"),
        ({"model": "tides"}, "model= cannot be 'tides'"),
        ({"model": "traffic", "method": "gibbs"}, "node by node"),
        ({"truth": Network.from_arrays("ab", [0], [1])}, "lack 2 nodes"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        reconstruct(simulate_readings(GRID, 5, rng=1), **options)


def test_an_error_names_keywords_in_python_and_flags_on_the_command_line(tables):
    with pytest.raises(InputError, match="Leave out method= and prior_map="):
        reconstruct(simulate_readings(GRID, 5, rng=1), model="traffic", prior_map=GRID)
    done = run("reconstruct", *tables, "--model", "traffic", "--prior-map", CASE)
    assert "Leave out --method and --prior-map" in done.stderr


def test_noise_that_passes_for_diffusion_is_refused():
    with pytest.raises(InputError, match="mostly noise"):
        reconstruct(simulate_readings(GRID, 40, rng=1), model="diffusion")


def test_diffusion_among_states_taken_from_their_mean_is_not_refused():
    net, readings = planted("diffusion", 300, 0, 1)
    centred = readings.states - readings.states.mean(axis=1, keepdims=True)
    found = reconstruct(replace(readings, states=centred), model="diffusion", truth=net)
    assert found.score.f1 > 0.8


@pytest.mark.parametrize("options", [{}, {"method": "node-ep"}, {"prior_map": GRID}])
@pytest.mark.parametrize("sign", [1, -1])
def test_flows_of_the_opposite_sign_get_a_note(options, sign):
    readings = simulate_readings(GRID, 20, rng=1)
    found = reconstruct(replace(readings, flows=sign * readings.flows), rng=1, **options)
    assert any("sign may be reversed" in note for note in found.notes) == (sign < 0)


def test_a_noise_that_overruled_the_given_one_is_not_called_given():
    readings = simulate_readings(GRID, 20, rng=1)
    assert "(learned; 0.003 was given)" in reconstruct(readings, noise=0.003, rng=1).summary()
    assert "noise 0.1 (given)" in reconstruct(readings, noise=0.1, rng=1).summary()


def test_swapped_tables_get_a_note_and_a_repeated_one_is_refused():
    readings = simulate_readings(GRID, 20, rng=1)
    swapped = replace(readings, states=readings.flows, flows=readings.states)
    assert any("swapped" in note for note in reconstruct(swapped, method="node-ep").notes)
    centred = replace(readings, states=readings.states - readings.states.mean(axis=1)[:, None])
    assert not reconstruct(centred).notes
    with pytest.raises(InputError, match="same numbers"):
        reconstruct(replace(readings, flows=readings.states))


def test_a_reconstruction_as_a_map_keeps_only_its_likely_links(tmp_path):
    (path := tmp_path / "links.csv").write_text(
        "source,target,probability,weight,weight_sd\na,b,0.99,5,1\nb,c,0.002,7,1\nd,d,0,0,0\n"
    )
    assert read_grid(path).to_frame().select("source", "target", "weight").rows() == [("a", "b", 5)]


@pytest.mark.parametrize("seed", range(5))
def test_a_few_nodes_of_noise_are_refused_as_diffusion_and_a_few_that_diffuse_are_not(seed):
    states = np.random.default_rng(seed).normal(size=(200, 4))
    readings = Readings(tuple("abcd"), states.copy(), np.full(states.shape, np.nan))
    with pytest.raises(InputError, match="mostly noise"):
        reconstruct(readings, model="diffusion")
    for time in range(1, len(states)):
        states[time] += 0.2 * states[time - 1] + 0.8 * states[time - 1].mean()
    found = reconstruct(replace(readings, states=states), model="diffusion")
    assert sum(link.probability > 0.5 for link in found.links) >= 4
