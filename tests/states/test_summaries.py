"""What the plain call of each command tells a newcomer."""

import json
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
MODEL = EXAMPLES / "link.toml"


@pytest.fixture
def probes(tmp_path):
    (path := tmp_path / "probes.csv").write_text("time,probe\n1,lost\n2,ok\n")
    return path


def test_a_short_run_is_shown_step_by_step(run, probes):
    down = 0.1 * 0.95 / (0.1 * 0.95 + 0.9 * 0.1)
    rows = [line.split() for line in run("dbn", "filter", MODEL, probes).stdout.splitlines()]
    assert ["1", "down", f"{down:.3f}", "lost", "1.000"] in rows


def test_learning_shows_small_tables_and_says_when_they_are_rough(run, probes, tmp_path):
    assert "tables are rough" in run("dbn", "learn", MODEL, probes, "--seed", 1).stdout
    run("dbn", "sample", MODEL, "--steps", 500, "--seed", 1, "-o", tmp_path / "run.csv")
    text = run("dbn", "learn", MODEL, tmp_path / "run.csv").stdout
    assert "link before = up" in text
    assert "rough" not in text


def test_a_model_alone_is_not_read_as_evidence(run):
    assert "Give a table of EVIDENCE" in run("dbn", "learn", MODEL).stderr


def test_a_sample_names_the_seed_that_repeats_it(run, tmp_path):
    words = "dbn", "sample", MODEL, "--steps", 200, "-o"
    seed = json.loads(run(*words, tmp_path / "a.csv", "--json").stdout)["seed"]
    run(*words, tmp_path / "b.csv", "--seed", seed)
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()


def test_a_root_cause_at_the_first_step_is_qualified(run):
    files = EXAMPLES / "backbone.csv", EXAMPLES / "alarms.csv"
    assert "at the first step" in run("diagnose", *files, "--every", "5min", "--seed", 1).stdout


def test_fill_says_when_it_wrote_nothing(run, tmp_path):
    (path := tmp_path / "series.csv").write_text("time,load\n1,2\n2,\n3,2\n")
    assert "Nothing was written" in run("fill", path).stderr
    assert "Nothing was written" not in run("fill", path, "-o", tmp_path / "out.csv").stderr
