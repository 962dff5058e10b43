"""A very large history has its law learnt on its beginning, and the report says so."""

import numpy as np
import pytest

import graphtide as gt
from graphtide.report import _sample


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(_sample, "SAMPLED_LINKS", 100)


def path(times):
    count = len(times)
    return gt.Network.from_arrays(range(count + 1), range(count), range(1, count + 1), times)


@pytest.mark.parametrize("most_nodes", [299, 300])
def test_the_report_says_what_it_sampled_and_counts_the_whole(most_nodes, monkeypatch):
    monkeypatch.setattr(_sample, "_MOST_NODES", most_nodes)
    net = gt.growth.simulate("degree", nodes=300, links_per_node=2, rng=1)
    report = gt.report.build(net, "degree", twins=4, rng=1)
    saved, links = report.to_dict(), len(net.links().time)
    sample = saved["sample"]
    early = net.until(sample["until"])
    assert (sample["links"], sample["all_links"]) == (len(early.links().time), links)
    assert saved["info"]["links"] == saved["stats"]["links"] == links
    assert saved["growth"]["log_likelihood"] == gt.growth.fit(early, "degree").log_likelihood
    assert "forecast" not in saved
    assert ("changes" in sample["analyses"]) == (most_nodes == 299)
    watched = early if most_nodes == 299 else net
    assert saved["changes"] == gt.changes.detect(watched).to_dict()
    said = f"the first {sample['links']} of the {links} links"
    assert said in report.summary()
    assert said in report.to_html()


@pytest.mark.parametrize(
    ("times", "start", "links"),
    [
        (np.arange(201), None, None),
        (np.arange(202), None, 101),
        (np.arange(1000), 299, 400),
        (np.arange(1000), 2000, None),
        (np.arange(1000) // 80, None, 240),
        (np.arange(1000) // 500, None, None),
    ],
)
def test_a_sample_is_whole_times_beyond_the_starting_graph(times, start, links):
    sample = _sample.sample_of(path(times), start)
    assert (sample and sample.links) == links
    assert sample is None or sample.net.event_count == links
