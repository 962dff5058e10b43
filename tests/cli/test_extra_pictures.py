"""A picture beside a command's result appears with that result, or not at all."""

import errno
from pathlib import Path

import pytest

from graphtide.results import Result

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    "words",
    [
        ["faults", EXAMPLES / "queue.toml", "--tree"],
        ["resilience", EXAMPLES / "europe.gml", "--link-failure", "0.01", "--layers"],
    ],
)
def test_a_full_disk_leaves_no_picture(run, tmp_path, monkeypatch, words):
    def full(self, path):
        raise OSError(errno.ENOSPC, "No space left on device", str(path))

    words = [*words, tmp_path / "picture.svg", "-o", tmp_path / "result.json"]
    with monkeypatch.context() as patch:
        patch.setattr(Result, "save", full)
        assert run(*words).exit_code == 1
    assert not list(tmp_path.iterdir())
    assert run(*words).exit_code == 0
    assert {path.name for path in tmp_path.iterdir()} == {"picture.svg", "result.json"}
