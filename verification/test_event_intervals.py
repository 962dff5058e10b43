import pytest

from verification.event_intervals import CASES, false_findings, recovery

BIASED = {
    "Unequal targets": {"inertia", "popularity(40)"},
    "Unequal targets, with `popularity(inf)` added": {"popularity(40)", "attr(luck)"},
}
"""Hidden appeal passes for these effects, as the manual says."""


@pytest.mark.parametrize("case", CASES)
def test_intervals_cover_with_sampled_rivals(case):
    found = recovery(case, 40)
    assert min(found[effect][0] for effect in found.keys() - BIASED.get(case, set())) >= 0.85


@pytest.mark.parametrize("copies", [0, 2])
def test_a_search_finds_nothing_in_noise(copies):
    assert false_findings(6, copies) <= 1 / 6
