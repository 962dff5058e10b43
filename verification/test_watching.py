import numpy as np
import pytest

from verification import watching
from verification.block_histories import CHANGES, STEADY


@pytest.mark.parametrize("change", CHANGES)
def test_a_planted_change_is_found_soon(change):
    delays = [watching.delay(change, seed) for seed in range(2)]
    assert all(delays)
    assert np.mean(delays) <= 3


def test_steady_histories_seldom_alarm():
    assert np.mean([watching.false_alarms(kind, 1) for kind in STEADY]) <= 0.02


@pytest.mark.parametrize("stream", watching.STREAMS)
def test_an_outage_is_a_silence_and_a_habit_is_not(stream):
    false, delays = zip(*(watching.silence_trial(stream, seed) for seed in range(5)), strict=True)
    assert np.mean(false) <= 1
    if stream.startswith(("steady", "empty", "thin")):
        assert all(delays)
