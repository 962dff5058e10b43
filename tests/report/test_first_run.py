import subprocess
from types import SimpleNamespace

import pytest
from numba.core import event

from graphtide.report import _compiling, _effort, _tiny_analyses


@pytest.fixture
def started(monkeypatch):
    processes, start = [], subprocess.Popen

    def recorded(*words, **options):
        processes.append(start(*words, **options))
        return processes[-1]

    monkeypatch.setattr(_compiling.subprocess, "Popen", recorded)
    monkeypatch.setattr(_compiling, "cores", lambda: 3)
    return processes


def compile_into(folder):
    kernel = SimpleNamespace(stats=SimpleNamespace(cache_path=folder), py_func=compile_into)
    with event.trigger_event("numba:compile", data={"dispatcher": kernel}):
        pass


def test_the_other_cores_share_the_analyses_and_stop_with_the_report(started, tmp_path):
    with _compiling.compiling_ahead(["twins", "events", "forecast"], two_mode=True):
        assert not started
        compile_into(tmp_path)
        compile_into(tmp_path)
    shares = [each.args[-3:] for each in started]
    assert [shares[0], shares[1][1:]] == [["two", "twins", "forecast"], ["two", "events"]]
    assert all(each.returncode is not None for each in started)


def test_nothing_starts_where_its_work_could_not_be_kept(started, tmp_path):
    with _compiling.compiling_ahead(["twins"], two_mode=False):
        compile_into(None)
        compile_into(tmp_path / "absent")
    assert not started


@pytest.mark.parametrize("two_mode", [False, True])
def test_each_tiny_analysis_runs(two_mode):
    net = _tiny_analyses.tiny_network(two_mode)
    assert net.two_mode == two_mode
    assert all(analyse(net).summary() for analyse in _tiny_analyses.ANALYSES.values())


def test_a_larger_history_gets_fewer_simulations_but_enough_for_a_band():
    assert [_effort.twin_count(links) for links in (500, 200_000, 10**7)] == [20, 6, 4]
    assert _effort.forecast_settings(500) == {"runs": 400, "horizon": None}
    assert _effort.forecast_settings(10**6) == {"runs": 40, "horizon": 10_000}
