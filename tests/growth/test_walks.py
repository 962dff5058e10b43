"""Terms that read neighbours. The slow twin's list of laws checks their probabilities."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import graphtide as gt
from graphtide.growth import Shape, Step, add_term, fit, simulate
from tests.reference import growth as slow


def test_two_walks_are_told_apart():
    law = "0.2*random + 0.5*stepping + 0.3*closure"
    net = simulate(law, nodes=3000, links_per_node=3, rng=1)
    found = fit(net, "random + stepping + closure")
    for term, truth in (("stepping", 0.5), ("closure", 0.3)):
        weight = found.parameter(term, "weight")
        assert abs(weight.estimate - truth) < 3 * weight.std_error < 0.05


@pytest.mark.parametrize("directed", [False, True])
def test_the_quick_kernels_for_two_plain_steps_agree_with_the_general_ones(directed):
    add_term("stepping_twice", [Step(weight=np.ones_like)] * 2)
    net = simulate(
        "degree", nodes=600, links_per_node=7, internal_links=2, directed=directed, rng=2
    )
    quick, general = (
        fit(net, f"0.4*degree + 0.6*{term}").log_likelihood
        for term in ("closure", "stepping_twice")
    )
    assert general == pytest.approx(quick, rel=1e-12)


def test_sampled_orders_do_not_depend_on_names_or_the_order_of_rows():
    law = "0.2*random + 0.4*walk + 0.4*stepping"
    rows = slow.rows_of(simulate(law, nodes=150, links_per_node=7, rng=3))
    rng = np.random.default_rng(3)
    name = rng.permutation(150)
    others = [(name[int(head)], name[int(tail)], time) for tail, head, time in rows]
    rng.shuffle(others)
    one, other = (fit(slow.network_of(each), law).log_likelihood for each in (rows, others))
    assert one == pytest.approx(other, rel=1e-9)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Step("up"), "cannot go"),
        (lambda: add_term("still", []), "no walk"),
        (lambda: add_term("shaped", [Step()], shapes=[Shape("a", 0, 1)]), "no walk"),
        (lambda: simulate("reciprocity", nodes=9, links_per_node=2), "needs a directed"),
    ],
)
def test_a_bad_walk_is_refused(attempt, cause):
    with pytest.raises(gt.InputError, match=cause):
        attempt()


def test_a_negative_step_is_refused():
    add_term("sinking", [Step(weight=lambda links: links - 3)])
    with pytest.raises(gt.InputError, match="negative"):
        simulate("sinking", nodes=9, links_per_node=2)


@pytest.mark.slow
def test_the_term_in_the_contributors_guide_needs_only_its_file(tmp_path):
    guide = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text("utf-8")
    shutil.copytree(Path(gt.__file__).parent, tmp_path / "graphtide")
    term = guide.split("```python\n")[1].partition("```")[0]
    (tmp_path / "graphtide" / "growth" / "model" / "terms" / "adamic_adar.py").write_text(term)
    script = """
from graphtide.growth import fit, forecast, simulate
true = "0.6*random + 0.4*adamic_adar"
net = simulate(true, nodes=1000, links_per_node=3, internal_links=1, rng=1)
law = fit(net, "random + adamic_adar", pooled=True)
assert abs(law.parameter("adamic_adar", "weight").estimate - 0.4) < 0.05
assert forecast(net, law, horizon=50, runs=40, rng=1).links
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=environment, cwd=tmp_path, check=True)
