import numpy as np
import pytest

import graphtide as gt
from graphtide.report._event_section import every_event
from verification.event_logs import mail


@pytest.mark.slow
@pytest.mark.parametrize(("nodes", "leads"), [(12, True), (80, False)])
def test_the_report_leads_with_events_when_most_are_repeats(nodes, leads):
    report = gt.report.build(mail(0, nodes, 600), "degree", twins=4, rng=1)
    places = np.flatnonzero([each.startswith("Every event.") for each in report.findings()])
    assert (len(places), places[0] == 0) == (1, leads)
    assert "event from j to i" in report.to_html()


@pytest.mark.slow
def test_the_report_says_which_links_end():
    rng = np.random.default_rng(0)
    source, target = (300 * rng.random((2, 2000)) ** 2).astype(int)
    time = rng.integers(100, size=2000)
    end = time + 1 + rng.exponential(np.where(np.minimum(source, target) < 5, 3, 30)).astype(int)
    net = gt.Network.from_arrays(range(300), source, target, time, end=end)
    report = gt.report.build(net, "degree", twins=4, rng=1)
    assert any(each.startswith("Links that end.") for each in report.findings())


def test_links_that_all_began_at_once_still_show_which_end():
    rng = np.random.default_rng(0)
    source, target = (300 * rng.random((2, 1500)) ** 2).astype(int)
    end = 1 + rng.exponential(np.where(np.minimum(source, target) < 5, 3, 30)).astype(int)
    net = gt.Network.from_arrays(range(300), source, target, 0 * end, end=end)
    section = every_event(gt.events.fit(net, rng=1))
    assert [each.lead for each in section.findings] == ["Links that end."]
