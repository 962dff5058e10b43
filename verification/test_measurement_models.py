import pytest

from verification.measurement_models import study


@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize(("model", "count"), [("traffic", 60), ("linear", 400), ("diffusion", 400)])
def test_planted_links_are_found(model, count, missing):
    found = study(model, count, missing, seeds=2)
    assert found["F1"] > 0.9
    assert found["true above 0.9"] > 0.9
    assert found["weights within 2 sd"] > 0.85


@pytest.mark.parametrize(
    ("model", "count", "missing", "faint"),
    [
        ("linear", 80, 0.1, False),
        ("linear", 400, 0, False),
        ("diffusion", 100, 0, False),
        ("diffusion", 100, 0, True),
        ("diffusion", 400, 0, False),
        ("traffic", 20, 0, False),
        ("traffic", 60, 0, True),
    ],
)
def test_probabilities_below_nine_tenths_hold(model, count, missing, faint):
    found = study(model, count, missing, 5, faint)
    expected = found["expected true in 0.1 to 0.9"]
    assert found["found true there"] == pytest.approx(expected, rel=0.25, abs=4)
