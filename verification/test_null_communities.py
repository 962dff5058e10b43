import pytest

from verification.null_communities import HISTORIES, shares


@pytest.mark.parametrize("name", HISTORIES)
def test_noise_shows_no_community_trend_or_odd_timing(name):
    assert max(shares(name, 3).values()) == 0
