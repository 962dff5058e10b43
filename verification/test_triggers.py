import numpy as np
import pytest

from graphtide.states import triggers
from graphtide.states.triggering.storms import fold
from verification.alarm_logs import Setting, shifted, simulate
from verification.triggers import DATA, f1, pairs, real


@pytest.mark.skipif(not DATA.exists(), reason="the public data is absent")
@pytest.mark.parametrize(("name", "published"), [(18, 0.577), (24, 0.372)])
def test_real_alarms_reach_the_published_f1_and_shifted_ones_show_nothing(name, published):
    log, net, truth = real(name)
    assert f1(pairs(triggers(log, net)), truth) >= published
    for how in ("circular", "600"):
        assert len(triggers(shifted(log, how, 7), net).triggers) <= 1


def test_triggers_and_roots_are_found_among_bursts_and_storms():
    log, net, truth, is_root = simulate(Setting(rough=True), 7)
    found = triggers(log, net)
    assert f1(pairs(found), truth) > 0.85
    roots = np.array(fold(log, found, net).root_of) == np.arange(len(is_root))
    assert np.mean(roots == is_root) > 0.85


def test_bursts_and_storms_alone_show_no_trigger():
    log, net, *_ = simulate(Setting(rough=True, triggers=0), 7)
    assert not triggers(log, net).triggers
