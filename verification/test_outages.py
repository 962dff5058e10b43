import numpy as np

from verification.outages import calibration, trial


def test_thirty_reports_beat_the_best_threshold_and_are_roughly_calibrated():
    trials = [trial(seed) for seed in range(4)]
    ours, theirs = (
        np.mean([each.scores[method] for each in trials], axis=0)
        for method in ("30 reports", "Threshold")
    )
    assert (ours > theirs + 0.1).all()
    bins = calibration([each.calls["30 reports"] for each in trials])
    assert np.average((bins["said"] - bins["true"]).abs(), weights=bins["len"]) < 0.15
