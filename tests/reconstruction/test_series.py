import json
from dataclasses import replace
from io import StringIO

import numpy as np
import polars as pl
import pytest

from graphtide import InputError, io
from graphtide.reconstruction import Readings, read_series, reconstruct
from graphtide.reconstruction._models import equations
from graphtide.reconstruction.series import Series, check_series, diffusion_gain, without_cycles
from graphtide.reconstruction.series._nonlinear import _Candidates, _inverse_root
from verification import measurement_models, systems
from verification.states_alone import as_matrix, as_readings

NAN = np.nan


@pytest.mark.parametrize(
    "text",
    [
        "Time,a,b\n0,1,6\n50,2,7\n100,3,8\n0,4,9\n100,5,0\n",
        "run,time,a,b\nx,0,1,6\ny,0,4,9\nx,100,3,8\nx,50,2,7\ny,100,5,0\n",
        "time;Trial ID;a;b\n0;1;1;6\n1;1;2;7\n2;1;3;8\n7;2;4;9\n9;2;5;0\n",
        "subject,a,b\np,1,6\np,2,7\np,3,8\nq,4,9\nq,NA,NA\nq,5,0\n",
        "time,a,b\n2,3,8\n1,2,7\n0,1,6\n2,5,0\n0,4,9\n",
        "time,node,value\n0,a,1\n1,a,2\n2,a,3\n0,a,4\n2,a,5\n0,b,6\n1,b,7\n2,b,8\n0,b,9\n2,b,0\n",
    ],
)
def test_every_layout_gives_the_same_runs(text):
    found = read_series(StringIO(text))
    assert (found.nodes, found.restarts) == (("a", "b"), (3,))
    np.testing.assert_array_equal(found.states.T, [[1, 2, 3, 4, NAN, 5], [6, 7, 8, 9, NAN, 0]])


def test_a_run_column_can_be_named_and_a_series_can_be_called_trial():
    assert read_series(StringIO("dish,a\n1,4\n1,5\n2,6\n"), run="dish").restarts == (2,)
    assert read_series(StringIO("trial,a\n0.1,4\n0.7,5\n0.2,6\n")).nodes == ("a", "trial")


def test_a_repeated_row_is_no_new_run():
    with pytest.raises(InputError, match="twice"):
        read_series(StringIO("time,a\n0,1\n1,2\n1,2\n2,3\n"))


def test_no_step_leads_from_one_run_into_the_next():
    states = np.arange(10.0).reshape(5, 2)
    steps = equations(Readings(("a", "b"), states, states * NAN, (3,)), "linear")
    assert (steps.states[:, 0].tolist(), steps.flows[:, 0].tolist()) == ([0, 2, 6], [2, 4, 8])


def test_the_command_chooses_a_model_says_why_and_ranks_every_pair(run, tmp_path):
    links, runs = systems.brain(1, nodes=8, rows=600)
    frame = pl.DataFrame(runs[0], schema=list("abcdefgh")).with_columns(time=np.arange(600) % 200)
    io.write_table(frame, path := tmp_path / "states.csv")
    found = json.loads(run("reconstruct", "--states", path, "--json").stdout)
    assert (found["model"], found["runs"], found["directed"]) == ("same-time", 3, False)
    assert "move together" in found["reason"]
    assert len({link["probability"] for link in found["links"]} - {0, 1}) == 28
    true = {("abcdefgh"[one], "abcdefgh"[other]) for one, other in np.argwhere(links)}
    assert {(x["source"], x["target"]) for x in found["links"][: len(true)]} == true


def chain(rows=2000):
    precision = np.eye(5) - 0.4 * (np.eye(5, k=1) + np.eye(5, k=-1))
    covariance = np.linalg.inv(precision)
    return np.random.default_rng(0).multivariate_normal(np.zeros(5), covariance, (1, rows))


@pytest.mark.parametrize("bend", [np.positive, np.exp])
def test_a_same_time_weight_is_the_partial_correlation_on_any_scale(bend):
    found = reconstruct(as_readings(bend(chain()) * np.logspace(-3, 3, 5)))
    likely = as_matrix(found) > 0.5
    np.testing.assert_array_equal(likely, np.eye(5, k=1))
    assert as_matrix(found, "weight")[likely] == pytest.approx(0.4, abs=0.06)


def test_levels_that_differ_between_runs_make_no_link():
    runs = systems.unlinked(0, nodes=6, rows=60, runs=5, memory=0.3)[1]
    assert (
        as_matrix(reconstruct(as_readings(runs + np.arange(5)[:, None, None]), rng=1)).max() < 0.9
    )


def test_a_signal_that_all_nodes_share_makes_no_sure_link():
    random = np.random.default_rng(0)
    states = random.normal(size=(1, 400, 20)) + random.normal(size=(1, 400, 1))
    assert as_matrix(reconstruct(as_readings(states))).max() < 0.9


def test_trends_make_no_sure_link():
    states = systems.unlinked(0, nodes=15, memory=0.7)[1]
    states += np.arange(200)[:, None] * np.random.default_rng(0).normal(0, 0.05, 15)
    assert as_matrix(reconstruct(as_readings(states), rng=1)).max() < 0.9


def test_spikes_seldom_make_a_sure_link():
    sure = 0
    for seed in range(12):
        states = systems.unlinked(seed, nodes=15, memory=0.7)[1]
        states += np.random.default_rng(seed).standard_t(2, states.shape)
        sure += np.count_nonzero(as_matrix(reconstruct(as_readings(states), rng=1)) > 0.9)
    assert sure <= 1


def pushed(response):
    """Node 0 acts on node 1, and the others on nothing."""
    states = np.random.default_rng(0).normal(size=(1, 400, 4))
    states[0, 1:, 1] += response(states[0, :-1, 0])
    return states


def test_a_link_with_no_slope_is_found_by_its_curve():
    found = reconstruct(as_readings(pushed(np.square)), rng=1)
    assert found.model == "nonlinear"
    assert np.argwhere(as_matrix(found) > 0.5).tolist() == [[0, 1]]


def test_a_nonlinear_weight_is_in_the_units_of_the_states_and_survives_gaps():
    states = pushed(lambda source: 0.7 * source) * [1, 100, 1, 1]
    states[np.random.default_rng(1).random(states.shape) < 0.03] = NAN
    readings = replace(as_readings(states), restarts=(7, 130))
    best, second = reconstruct(readings, model="nonlinear", rng=1).links[:2]
    assert (best.source, best.target) == ("0", "1")
    assert best.probability > 0.9 > 0.5 > second.probability
    assert best.weight == pytest.approx(70, abs=min(3 * best.weight_sd, 30))


def test_each_check_names_its_own_fault():
    def faults(states, **options):
        return " ".join(check_series(Series.of(as_readings(states)), **options).failures)

    linear = pushed(lambda source: source)
    assert not faults(linear)
    assert "one-way" in faults(linear, symmetric=True)
    assert "curved" in faults(pushed(lambda source: source + source**2))
    assert "shared" in faults(linear + np.random.default_rng(5).normal(size=(1, 400, 1)))
    assert "last" in faults(systems.unlinked(0, nodes=4, rows=1000, noise=2)[1])


def test_a_linear_model_that_does_not_fit_is_not_sure_of_false_links():
    links, runs = systems.driven(0, nodes=20)
    found = reconstruct(as_readings(runs), model="linear", rng=1)
    assert "does not fit" in found.summary()
    assert links[as_matrix(found) > 0.9].mean() > 0.9


def test_bayes_factors_equal_those_of_the_full_normal_densities():
    random = np.random.default_rng(0)
    terms, own = random.normal(size=(2, 3, 12, 4))
    response, precision = random.normal(size=(12, 4)), random.uniform(0.5, 2, (12, 4))
    unit = np.einsum(
        "abj,bkj->akj", _inverse_root(np.einsum("akj,bkj->abj", own * precision, own)), own
    )
    left = response - np.einsum("akj,aj->kj", unit, np.sum(unit * precision * response, axis=1))
    found = _Candidates(terms, precision, unit, np.zeros((3, 0))).scores(precision * left)[0]

    def density(covariance):
        squares = response[:, 2] @ np.linalg.solve(covariance, response[:, 2])
        return -(squares + np.linalg.slogdet(covariance)[1]) / 2

    without = np.diag(1 / precision[:, 2]) + 1e6 * own[..., 2].T @ own[..., 2]
    added = terms[..., 1].T @ np.diag([0.05, 0.02, 0.01]) @ terms[..., 1]
    assert found[2, 1] == pytest.approx(density(without + added) - density(without), abs=1e-4)


@pytest.mark.parametrize("model", ["auto", "same-time", "nonlinear"])
def test_states_that_are_constant_unread_or_copies_are_not_settled(model):
    states = np.random.default_rng(0).normal(size=(1, 60, 6))
    states[..., 0], states[..., 1], states[..., 2] = 7, NAN, 2 * states[..., 3]
    found = reconstruct(as_readings(states), model=model, rng=1)
    assert found.unidentified == ("0", "1", "2", "3")
    assert all(0 <= link.probability < 1 and np.isfinite(link.weight) for link in found.links)


@pytest.mark.parametrize("model", ["auto", "same-time", "nonlinear", "linear"])
@pytest.mark.parametrize("rows", [1, 2, 4])
def test_too_few_rows_are_refused(model, rows):
    with pytest.raises(InputError):
        reconstruct(as_readings(chain(rows)), model=model)


def cycled(runs, period, shape=np.positive):
    """A cycle that reaches each node at its own time."""
    delays = np.random.default_rng(0).uniform(0, 0.3, runs.shape[2])
    turns = np.arange(runs.shape[1])[:, None] / period + delays
    return runs + shape(np.sin(2 * np.pi * turns)) * 4


@pytest.mark.parametrize(
    ("period", "shape", "gaps"), [(24, np.positive, 0), (70.3, np.exp, 0), (7, np.positive, 0.1)]
)
def test_a_shared_cycle_makes_no_link(period, shape, gaps):
    states = cycled(systems.unlinked(0, nodes=12, rows=300, memory=0.6)[1], period, shape)
    states[np.random.default_rng(1).random(states.shape) < gaps] = NAN
    assert without_cycles(as_readings(states))[1] == pytest.approx(period, rel=0.01)
    found = reconstruct(as_readings(states), rng=1)
    assert "Set aside a cycle" in found.summary()
    assert as_matrix(found).max() < 0.9


def test_a_link_outlives_the_removal_of_a_cycle():
    found = reconstruct(as_readings(cycled(pushed(np.positive), 24)), rng=1)
    assert np.argwhere(as_matrix(found) > 0.9).tolist() == [[0, 1]]
    assert found.links[0].weight == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("memory", [0, 0.9, 0.97, 1])
def test_unlinked_series_have_no_cycle_and_do_not_diffuse(memory):
    for seed in range(6):
        readings = as_readings(systems.unlinked(seed, nodes=3 + 3 * seed, memory=memory)[1])
        assert without_cycles(readings) == (readings, None)
        assert diffusion_gain(Series.of(readings)) < 6


@pytest.mark.parametrize(("model", "gaps"), [("diffusion", 0), ("diffusion", 0.1), ("linear", 0)])
def test_readings_that_follow_a_model_get_it(model, gaps):
    net, readings = measurement_models.planted(model, 400, gaps, 7)
    found = reconstruct(readings, truth=net, rng=1)
    assert found.model == model
    assert found.score.f1 > 0.9


@pytest.mark.parametrize(("every", "noise"), [(0.25, 0.15), (0.72, 1)])
def test_a_noisy_series_that_is_read_often_is_still_of_one_time(every, noise):
    runs = systems.brain(1, rows=1200, every=every, noise=noise)[1]
    assert reconstruct(as_readings(runs), rng=1).model == "same-time"


def test_a_slow_and_noisy_source_still_leads_by_a_step():
    random = np.random.default_rng(0)
    states = systems.unlinked(0, nodes=6, rows=1200, memory=0.97)[1]
    states[0, :, 3:] = np.roll(states[0, :, :3], 1, axis=0) / 2 + random.normal(size=(1200, 3))
    found = reconstruct(as_readings(states + random.normal(size=states.shape)), rng=1)
    assert np.diag(as_matrix(found), 3).min() > 0.9
    assert found.directed


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n1,4\n2,6\n4,5\n3,3\n10,18\n",
        "time,a,b\n1,1,4\n2,2,6\n3,4,5\n4,3,3\n,10,18\n",
        "time,a,b\n1,1,4\n2,2,6\n3,4,5\n4,3,3\n10,10,18\n",
        "run,a,b\nx,1,4\nx,2,6\nx,4,5\nx,3,3\nGesamt,10,18\n",
        "a,b,Total\n1,4,5\n2,6,8\n4,5,9\n3,3,6\n10,18,28\n",
    ],
)
def test_totals_are_no_readings(text):
    found = read_series(StringIO(text))
    assert (found.states.T.tolist(), found.restarts) == ([[1, 2, 4, 3], [4, 6, 5, 3]], ())


def test_what_only_looks_like_a_total_is_kept():
    centred = np.append(np.resize([1, -1], 10_000), [0.1, -0.1])
    assert len(read_series(pl.DataFrame({"a": centred, "b": centred})).states) == len(centred)
    assert read_series(StringIO("a,b,total\n1,4,5\n2,6,1\n4,5,9\n7,3,6\n")).states.shape == (4, 3)
    assert len(read_series(StringIO("a,b\n1,0\n0,1\n0,0\n1,1\n")).states) == 4
