"""The start of each study in ``event_simulation``."""

import pytest

from verification.event_simulation import CASES, errors, replies


@pytest.mark.parametrize("case", CASES)
def test_a_simulated_log_gives_back_its_model(case):
    off, covered = errors(case, 4)
    assert abs(off.mean(0)).max() < 1.5
    assert covered.mean() >= 0.75


def test_a_twin_with_the_real_sources_has_the_real_replies():
    real, twin, blind = replies(0)
    assert abs(twin - real) < 0.1 < real - blind
