from verification.report_headlines import claims


def test_random_growth_has_no_headline_finding():
    assert not claims("random growth", 1)
