import numpy as np
import pytest

from verification.outages import calibration, candidates, trial


def test_thirty_reports_beat_the_best_threshold_and_are_roughly_calibrated():
    trials = [trial(seed) for seed in range(4)]
    ours, theirs = (
        np.mean([each.scores[method] for each in trials], axis=0)
        for method in ("30 reports", "Threshold")
    )
    assert (ours > theirs + 0.1).all()
    bins = calibration([each.calls["30 reports"] for each in trials])
    assert np.average((bins["said"] - bins["true"]).abs(), weights=bins["len"]) < 0.15


@pytest.mark.parametrize("kind", ["Planted", "Routed", "Storm"])
def test_with_no_reports_each_fifth_is_near_the_truth(kind):
    bins = calibration(candidates(kind, 20))
    assert bins.height == 5
    assert (bins["said"] - bins["true"]).abs().max() < 0.15


def test_in_a_few_storms_the_default_is_never_much_too_sure():
    bins = calibration(candidates("Storm", 5))
    assert (bins["said"] - bins["true"]).max() < 0.15
