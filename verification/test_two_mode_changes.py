import numpy as np
import pytest
from scipy.stats import binom

from verification import two_mode_changes
from verification.two_mode_changes import MARKETS

HISTORIES = 3


def test_steady_histories_seldom_get_a_finding():
    counts = [two_mode_changes.false_findings(market, HISTORIES) for market in MARKETS.values()]
    assert sum(counts) <= binom.isf(0.05, HISTORIES * len(MARKETS), 0.05), counts


def test_a_growing_stream_seldom_raises_an_alarm():
    assert two_mode_changes.false_alarms(MARKETS["users grow tenfold"], 2) <= 0.03


@pytest.mark.parametrize(
    ("market", "change"),
    [
        ("heavy tails", "volume"),
        ("heavy tails", "users become hubs"),
        ("30 users, 2,000 items", "users switch"),
        ("users grow tenfold", "items become hubs"),
        ("users stay 5 snapshots", "items become hubs"),
    ],
)
def test_a_planted_change_is_found_and_its_nodes_are_named(market, change):
    shares = two_mode_changes.detections(MARKETS[market], change, HISTORIES)
    assert len(shares) >= 2
    assert np.mean(shares) >= 0.7


def test_items_that_switch_are_mostly_found_among_users_who_stay_a_while():
    shares = two_mode_changes.detections(MARKETS["users stay 5 snapshots"], "items switch", 8)
    assert len(shares) >= 4
    assert np.mean(shares) >= 0.7
