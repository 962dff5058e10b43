"""Saved results whose values have the right types, and make no sense together."""

import json
from pathlib import Path

import numpy as np
import pytest

import graphtide as gt
from tests.readers.test_properties import EXAMPLES

SAVED = Path(__file__).parents[1] / "results" / "saved"
NUMBERS = [-1, 0, 10**12, 10**30, 0.5, -1e300, "NaN", "Infinity"]


def places(value):
    """Each value's holder and key. Of a list, only the first item is looked into."""
    keys = value if isinstance(value, dict) else range(min(len(value), 1))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def spoilt(value):
    if isinstance(value, list):
        return [[], value[:-1], value + value[:1]]
    if isinstance(value, str):
        return ["", value[: len(value) // 2], "new: 0.5*("]
    return [{}] if isinstance(value, dict) else NUMBERS


def spoil(holder, key, value, whole, path):
    holder[key], kept = value, holder[key]
    path.write_text(json.dumps(whole))
    holder[key] = kept


@pytest.mark.parametrize("saved", sorted(SAVED.glob("*.json")), ids=lambda path: path.stem)
def test_what_opens_can_be_shown(saved, tmp_path):
    whole, rng, path = json.loads(saved.read_text()), np.random.default_rng(0), tmp_path / "r.json"
    changes = [(*at, value) for at in places(whole["result"]) for value in spoilt(at[0][at[1]])]
    refused = []
    for at in rng.permutation(len(changes))[: EXAMPLES // 2]:
        spoil(*changes[at], whole, path)
        try:
            result = gt.load(path)
        except gt.InputError as error:
            refused.append(error.file)
        else:
            assert isinstance(result.summary(), str)
            assert result.to_frame().height >= 0
    assert set(refused) <= {str(path)}


def test_lists_of_unequal_length_are_refused(tmp_path):
    whole = json.loads((SAVED / "v1-filling.json").read_text())
    whole["result"]["cells"].append(["1", "2"])
    (tmp_path / "r.json").write_text(json.dumps(whole))
    with pytest.raises(gt.InputError, match="its parts do not agree"):
        gt.load(tmp_path / "r.json")


def test_a_spoilt_law_is_run_or_refused(run, tmp_path):
    whole = json.loads((SAVED / "v1-growth_fit.json").read_text())
    law, path = whole["result"], tmp_path / "law.json"
    regime = law["regimes"][0]
    used = [(law, "model"), *places(law["outer"]), *places(regime["outer"])]
    used += [(regime, key) for key in ("model", "links", "newcomers")]
    statuses = set()
    for holder, key in used:
        for value in spoilt(holder[key]):
            spoil(holder, key, value, whole, path)
            done = run(
                "grow", "--model", path, "--nodes", 30, "--seed", 1, "-o", tmp_path / "o.csv"
            )
            statuses.add(done.exit_code)
    assert statuses == {0, 2}


@pytest.mark.parametrize("command", ["fit {rows}", "grow --nodes 30 -o {out}"])
def test_a_garbled_model_is_refused(run, tmp_path, command):
    whole = json.loads((SAVED / "v1-growth_fit.json").read_text())
    spoil(whole["result"], "model", "new: 0.5*(", whole, tmp_path / "law.json")
    (tmp_path / "rows.csv").write_text("1 2 1\n2 3 2\n3 4 3\n")
    words = command.format(rows=tmp_path / "rows.csv", out=tmp_path / "o.csv").split()
    done = run(*words, "--model", tmp_path / "law.json")
    assert (done.exit_code, "cannot read the model" in done.stderr) == (2, True), done.stderr
