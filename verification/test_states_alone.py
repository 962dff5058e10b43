from functools import partial

import pytest

from verification import outside_readings, systems
from verification.states_alone import CASES, study

outside = pytest.mark.skipif(
    not outside_readings.FOLDER.is_dir(), reason="../shared/data is absent"
)


@pytest.mark.parametrize(
    ("system", "model", "area"),
    [
        (partial(systems.genes, nodes=40), "nonlinear", 0.3),
        (systems.driven, "nonlinear", 0.9),
        (systems.brain, "same-time", 0.9),
        (partial(systems.brain, nodes=5, rows=2400, every=0.25), "same-time", 0.9),
    ],
)
def test_the_model_suits_the_system_and_its_sure_links_are_true(system, model, area):
    found = study(system, [10, 11])
    assert found["models"] == [model]
    assert found["AUPR"] > area
    assert found["sure"][0] >= 0.85 * found["sure"][1] > 0


@pytest.mark.parametrize("case", [name for name in CASES if name.startswith("No links")])
def test_nothing_is_found_in_series_that_only_remember_themselves(case):
    found = study(CASES[case], [10, 11])
    assert found["sure"][1] == 0
    assert found["likely"][1] <= 3


@outside
@pytest.mark.parametrize(
    ("name", "baseline"), list(zip(outside_readings.SERIES, (0.24, 0.11, 1, 0.96), strict=True))
)
def test_the_public_baselines_are_matched(name, baseline):
    found = outside_readings.series(name)
    true, sure = found["true, of those above 0.9"]
    assert found["AUPR"] >= baseline - 0.02
    assert true >= 0.75 * sure > 0


@outside
def test_abilene_is_closer_than_gravity():
    found = outside_readings.abilene()
    assert found["error"] < found["gravity's"] < 0.38
    assert found["within 2 sd"] > 0.9
