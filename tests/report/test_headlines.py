"""The first screen's findings, and how sure they claim to be."""

from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.core import progress
from graphtide.core.errors import UnsuitableError
from graphtide.growth.inference.records import Change
from graphtide.report import _community_section
from graphtide.report._headlines import headlines_of
from graphtide.report._law_sections import the_regimes

SAVED = Path(__file__).parents[1] / "results" / "saved"


def on_the_law(grown_by, model, nodes=400, seed=1):
    net = gt.growth.simulate(grown_by, nodes=nodes, links_per_node=2, rng=seed)
    (headline,) = headlines_of("growth", {"growth": gt.growth.fit(net, model)})
    return headline


def test_noise_has_nothing_to_find():
    source, target = np.random.default_rng(1).integers(150, size=(2, 1500))
    net = gt.Network.from_arrays(range(150), source, target, np.arange(1500))
    report = gt.report.build(net, twins=8, rng=1)
    assert 3 <= len(report.headlines) <= 5
    assert not [each for each in report.headlines if each.is_found]
    assert "Nothing was found that stands out from chance." in report.to_html()


def test_a_law_is_as_sure_as_its_evidence():
    strong = on_the_law("degree", "random + degree")
    assert strong.claim == "A newcomer's partner is mostly a node that has many partners."
    assert strong.sureness == "sure"
    assert "could look the same" in strong.evidence
    assert on_the_law("degree", "degree").sureness == "fairly sure"
    assert on_the_law("degree", "random + degree", nodes=5).sureness == "can't tell"
    on_noise = {on_the_law("random", "random + degree", seed=s).sureness for s in range(20)}
    assert on_noise == {"nothing found"}


@pytest.mark.parametrize(("p_value", "sureness"), [(1e-5, "sure"), (0.02, "fairly sure")])
def test_a_change_is_as_sure_as_its_p_value(p_value, sureness):
    found = gt.load(SAVED / "v1-changes.json")
    found = replace(found, changes=(replace(found.changes[0], p_value=p_value),))
    assert headlines_of("changes", {"changes": found})[0].sureness == sureness


def test_the_reading_and_the_quick_findings_are_told_before_the_law_is_fitted(monkeypatch):
    told, fit = [], gt.growth.fit
    monkeypatch.setattr(progress, "note", told.append)
    monkeypatch.setattr(gt.growth, "fit", lambda *a, **k: told.append("fit") or fit(*a, **k))
    net = gt.generators.barabasi_albert(60, 2, rng=1)
    report = gt.report.build(net, "degree", twins=4, rng=1)
    assert told[0].startswith("60 nodes and")
    assert told.index("fit") >= 3
    assert {*map(str, report.headlines)} <= {*told}


def test_a_long_sparse_history_is_spared_the_search_for_communities(monkeypatch):
    sparse = gt.generators.barabasi_albert(600, 1, rng=1)
    searched = _community_section.find_communities(sparse, 1, None)
    assert searched.structure == "sparse"
    monkeypatch.setattr(_community_section, "_MANY_EVENTS", 100)
    with pytest.raises(UnsuitableError, match=f"only {searched.mean_degree:.1f} links a node"):
        _community_section.find_communities(sparse, 1, None)
    source, target = np.random.default_rng(1).integers(30, size=(2, 1500))
    dense = gt.Network.from_arrays(range(30), source, target, np.arange(1500))
    assert _community_section.find_communities(dense, 1, None).structure == "none"


def test_an_interval_is_not_shown_as_one_number_twice():
    net = gt.growth.simulate("0.3*random + 0.7*degree", nodes=400, links_per_node=2, rng=1)
    law = gt.growth.fit(net, "random + degree")
    (part,) = law.roles
    narrow = tuple(replace(each, low=0.699, high=0.701) for each in part.parameters)
    law = replace(law, roles=(replace(part, parameters=narrow),))
    assert "(to within a point)" in headlines_of("growth", {"growth": law})[0].evidence


@pytest.mark.parametrize(
    ("days", "said"),
    [
        ((3, 3.5), "twice, at 2024-01-04 00:00:00 and 2024-01-04 12:00:00,"),
        ((3, 5.5), "twice, at 2024-01-04 and 2024-01-06,"),
    ],
)
def test_two_changes_of_the_law_on_one_day_are_told_apart(days, said):
    def at(day):
        return (datetime(2024, 1, 1) + timedelta(day)).isoformat()

    grown = gt.generators.barabasi_albert(60, 2, rng=1)
    time = [at(float(step)) for step in grown.time]
    net = gt.read(pl.DataFrame({"source": grown.source, "target": grown.target, "time": time}))
    law = gt.growth.fit(net, "random + degree", regimes=True)
    changes = [Change(at(day), at(day - 1), at(day + 1), "inner", 1e-4) for day in days]
    law = replace(law, changes=tuple(changes), regimes=law.regimes[:1] * 3)
    assert said in the_regimes(law).findings[0].text


def test_what_could_not_be_tested_is_not_said_to_be_absent():
    net = gt.Network.from_arrays("abc", [0, 1, 2], [1, 2, 0], [1, 2, 3])
    report = gt.report.build(net, "degree", twins=4, rng=1)
    assert {each.sureness for each in report.headlines} == {"can't tell"}
    claims = {each.anchor: each.claim for each in report.headlines}
    assert claims.pop("twins") == "Twins show no flaw in the fitted law."
    assert [claim[:12] for claim in claims.values()] == ["No test for "] * 3
    page = report.to_html()
    assert "allow none of the tests" in page
    assert "stands out from chance" not in page


@pytest.mark.parametrize(
    ("column", "picks"),
    [("noise", "that has many partners."), ("pull", "picked by its attributes.")],
)
def test_an_attribute_is_named_only_if_its_effect_is_clear(column, picks):
    net = gt.growth.simulate("degree", nodes=400, links_per_node=2, rng=1)
    degree, rng = np.bincount(np.append(net.source, net.target)), np.random.default_rng(1)
    columns = {"noise": rng.integers(3, size=400), "pull": (degree > 4) ^ (rng.random(400) < 0.1)}
    net = net.with_attributes({"node": net.labels} | columns)
    law = gt.growth.fit(net, f"product(degree, category({column}))")
    assert headlines_of("growth", {"growth": law})[0].claim.endswith(picks)
