import numpy as np
import pytest
from click.testing import CliRunner

from graphtide import InputError
from graphtide.cli.fill import fill as command
from graphtide.states.series import Factor, FactorGraph, _banded, fill
from graphtide.states.series._graph import START_VARIANCE
from graphtide.states.series._learning import Design, learn
from tests.reference import kalman


def random_graph(rng, size, order, series):
    root = rng.normal(size=(size, size))
    return FactorGraph(
        Factor.linear(rng.normal(size=(size, size * order)) / (2 * size * order)),
        Factor.linear(rng.normal(size=(series, size))),
        root @ root.T + 0.2 * np.eye(size),
        rng.uniform(0.1, 1, series),
    )


@pytest.mark.parametrize(("size", "order", "series"), [(1, 1, 1), (1, 5, 1), (2, 3, 4), (3, 2, 1)])
def test_a_linear_graph_equals_a_kalman_smoother(size, order, series):
    rng = np.random.default_rng(order)
    graph, readings = random_graph(rng, size, order, series), rng.normal(size=(40, series))
    readings[rng.random(readings.shape) < 0.3] = readings[-4:] = np.nan
    matrices = graph.dynamics.matrix, graph.observation.matrix, graph.disturbance, graph.noise
    means, spreads = kalman.smooth(*matrices, readings, START_VARIANCE)
    found = graph.infer(readings)
    np.testing.assert_allclose(found.states, means, atol=1e-8)
    np.testing.assert_allclose(_banded.diagonal_blocks(found.covariance, size), spreads, atol=1e-8)


def test_inference_steps_along_the_energys_gradient():
    rng = np.random.default_rng(0)
    plain = random_graph(rng, 2, 2, 3)
    wide = (factor.widened(3, rng) for factor in (plain.dynamics, plain.observation))
    bent = (Factor(f.outer + rng.normal(0, 0.3, f.outer.shape), f.inner) for f in wide)
    graph = FactorGraph(*bent, plain.disturbance, plain.noise, smoothness=0.7)
    states, readings = rng.normal(size=(8, 2)), rng.normal(size=(8, 3))
    nudges = 1e-6 * np.eye(16).reshape(16, 8, 2)
    slope = [
        graph.energy(states - d, readings) - graph.energy(states + d, readings) for d in nudges
    ]
    downhill = graph._normal_equations(states, readings)[1]
    np.testing.assert_allclose(downhill, np.array(slope) / 4e-6, atol=1e-5)


def test_sparsity_removes_idle_lags():
    series = np.random.default_rng(0).normal(size=(600, 1))
    for step in range(1, 600):
        series[step] += 0.8 * series[step - 1]
    weights = [learn(series, Design(8, sparsity=s), 0)[0].dynamics.matrix[0] for s in (0, 100)]
    assert np.sum(np.abs(weights[0]) < 1e-3) <= 1
    assert np.sum(np.abs(weights[1]) < 1e-3) >= 5
    assert weights[1][-1] > 0.5


def test_a_neural_observation_follows_a_curve_and_the_states_keep_their_scale():
    rng = np.random.default_rng(0)
    hidden = np.sin(np.arange(300) / 7)
    clean = np.column_stack([2 * hidden, np.tanh(3 * hidden), hidden**2 - 0.5])
    readings, errors = clean + rng.normal(0, 0.05, clean.shape), []
    for neural in (False, True):
        _, found = learn(readings, Design(2, neural_observation=neural), 0)
        assert found.states.std() == pytest.approx(1, abs=0.1)
        errors.append(np.std(found.values - clean))
    assert errors[1] < errors[0] / 3


def test_a_series_is_filled_from_its_neighbours():
    rng = np.random.default_rng(0)
    clean = rng.normal(size=(300, 1)) * [1, -2, 3]
    readings = clean + rng.normal(0, 0.05, clean.shape)
    readings[100:120, 0] = np.nan
    found = np.array(fill(readings, rng=0).series[0].values)
    assert np.std((found - clean[:, 0])[100:120]) < 0.1


def test_waves_are_denoised_forecast_and_separated():
    waves = np.sin(2 * np.pi * np.arange(530)[:, None] / [31, 9]) * [2, 1]
    readings = waves.sum(axis=1)[:500] + np.random.default_rng(0).normal(0, 0.1, 500)
    result = fill(readings, denoise=True, forecast=30, sources=2, bands=True, rng=0)
    assert np.abs(result.to_frame()[:, 0].cast(float).to_numpy() - waves.sum(axis=1)).max() < 0.15
    for source, wave, period in zip(result.series[0].sources, waves.T, (31, 9), strict=True):
        assert source.period == pytest.approx(period, rel=0.01)
        assert np.std(source.values - wave) < 0.1


def filled(tmp_path, text, *flags):
    (tmp_path / "in.csv").write_text(text)
    paths = [str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.csv")]
    CliRunner().invoke(command, [*paths, "--seed", "1", *flags], catch_exceptions=False)
    return (tmp_path / "out.csv").read_text().splitlines()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("v\n\n5\n\n5\nNA\n5\n\n", "v 5 5 5 5 5 5 5"),
        ('5\n""\n5\n', "5 5 5"),
        ("a,b\n1.50,7\n,\n1.50,7\n", "a,b 1.50,7 1.5,7 1.50,7"),
        ("time,v,v\n1,2,\n2,,3\n", "time,v,v 1,2,3 2,2,3"),
        ("time,=v,=v\n1,2,\n2,,3\n", "time,'=v,'=v 1,2,3 2,2,3"),
        ("time,v,id,none\n1,2,007,\n,,NA,\n3,2,008,\n", "time,v,id,none 1,2,007, ,2,NA, 3,2,008,"),
        ("time,node,v\n1,a,2\n1,b,\n2,a,\n2,b,4\n", "time,node,v 1,a,2 1,b,4 2,a,2 2,b,4"),
    ],
)
def test_only_the_gaps_change(tmp_path, text, expected):
    assert filled(tmp_path, text) == expected.split()


def test_rows_are_placed_by_their_times(tmp_path):
    rows = [f"{t},{'' if t == 20 else 3 * t}" for t in range(60) if not 21 <= t <= 25]
    forward = filled(tmp_path, "\n".join(["time,v", *rows]))
    assert float(forward[21].split(",")[1]) == pytest.approx(60, abs=0.1)
    assert filled(tmp_path, "\n".join(["time,v", *rows[::-1]]))[:0:-1] == forward[1:]


def test_a_forecast_continues_the_months(tmp_path):
    text = "date,v\n2020-01-01,1\n2020-02-01,1\n2020-03-01,1\n"
    assert filled(tmp_path, text, "--forecast", "2")[-2:] == ["2020-04-01,1", "2020-05-01,1"]


def test_a_series_that_is_never_negative_stays_so(tmp_path):
    rng = np.random.default_rng(0)
    sunshine = (np.sin(np.arange(200) / 4) + rng.normal(0, 0.1, 200)).clip(0).round(3)
    rows = [f"{t},{'' if t % 50 > 40 else x}" for t, x in enumerate(sunshine)]
    text, flags = "\n".join(["time,v", *rows]), ("--bands", "--denoise", "--forecast", "30")

    def least(*more):
        lines = filled(tmp_path, text, *flags, *more)[1:]
        return min(float(cell) for line in lines for cell in line.split(",")[1:] if cell)

    assert least() == 0
    assert least("--signed") < 0


def test_one_negative_reading_lets_only_its_own_series_fall_below_zero():
    falling = 40.0 - np.arange(40) + np.random.default_rng(0).normal(0, 0.05, 40)
    store, balance = fill(np.column_stack([falling, falling - 1.5]), forecast=10, rng=0).series
    assert store.values[-1] == store.band(49)[0] == 0 < store.band(49)[1]
    assert balance.values[-1] < -5


@pytest.mark.parametrize("length", [3, 4, 6, 9, 15, 40])
def test_short_series_get_sober_fills(length):
    rng = np.random.default_rng(length)
    for gap in (0, length // 2, length - 1):
        readings = rng.normal(size=(length, 2))
        readings[gap, 0] = np.nan
        assert abs(fill(readings, rng=0).series[0].values[gap]) < 4


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("time,v\n1,2\n2,oops\n3,4\n4,\n", (), "not a finite number"),
        ("time,v\n1,2\n1,3\n2,\n", (), "time of an earlier one"),
        ("time,v\n1,\n2,\n", (), "no column of numbers"),
        ("time,v\n1,2\n2,\n3,4\n", ("--order", "9"), "no model"),
        ("time,v\n1,2\n2,\n3,4\n", ("--sparsity", "nan"), "cannot be nan"),
        ("time,v\n1,2\n2,\n3,4\n", ("--forecast", "99999999"), "cells"),
    ],
)
def test_what_cannot_be_filled_is_refused(tmp_path, text, flags, cause):
    with pytest.raises(InputError, match=cause):
        filled(tmp_path, text, *flags)
