"""The first histories of each study, with bounds as wide as so few of them need."""

import numpy as np
import pytest
from scipy.stats import binom

import graphtide as gt
from verification import (
    bursts,
    false_alarms,
    intervals,
    large_sets,
    misspecified,
    pair_laws,
    products,
    regimes,
    spread_towns,
    talk,
    two_mode_laws,
)
from verification.study import Recovery

RARE = 0.002
COVERED = intervals.CASES + pair_laws.CASES + two_mode_laws.CASES


def check_recovery(truth, fits):
    found, count = Recovery.of(truth, fits), len(fits)
    assert found.coverage >= binom.ppf(RARE, count, 0.95) / count
    assert abs(found.mean - truth.value) < 3.5 * found.scatter / np.sqrt(count)
    assert 0.7 < found.std_error / found.scatter < 1.5
    return found


@pytest.mark.parametrize(("study", "truth"), talk.MODELS, ids=["1", "2", "3"])
def test_the_talks_models_come_back_with_smaller_errors(study, truth):
    assert check_recovery(truth, list(study.fits(60))).std_error < 0.03


@pytest.mark.parametrize(("study", "truths"), COVERED, ids=[study.title for study, _ in COVERED])
def test_intervals_cover(study, truths):
    fits = list(study.fits(40))
    for truth in truths:
        check_recovery(truth, fits)


@pytest.mark.parametrize("study", false_alarms.STUDIES, ids=lambda study: study.title)
def test_absent_terms_are_seldom_found(study):
    alarms = np.count_nonzero(false_alarms.p_values(study, 40) < 0.05)
    assert alarms <= binom.isf(RARE, 40, 0.05)


@pytest.mark.parametrize("history", two_mode_laws.UNIFORM.values())
def test_uniform_choices_among_two_modes_seldom_show_anything(history):
    assert two_mode_laws.findings(history, 6).sum(axis=0).max() <= binom.isf(RARE, 6, 0.05)


def test_a_wrong_internal_law_leaves_the_newcomers_law_right():
    for fit in misspecified.FIRST.fits(3):
        assert fit.parameter("degree", role="new").estimate == pytest.approx(0.5, abs=0.06)
        assert fit.parameter("degree", role="internal").estimate > 0.7
        assert fit.parameter("triangles", role="new").estimate < 0.01


@pytest.mark.parametrize("study", misspecified.SECOND, ids=lambda study: study.fitted)
def test_pure_pfp_is_put_down_to_pfp(study):
    assert np.mean([fit.parameter("pfp").estimate for fit in study.fits(8)]) > 0.65


@pytest.mark.parametrize("model", ["random + degree", "random + degree + closure"])
def test_large_sets_move_no_estimate_on_early_pubmed(model):
    net = gt.read(gt.io.example("pubmed"), directed=True).until(1995)
    moved, *_ = large_sets.shifts(net, model, samples=128)
    assert max(moved.values()) < 0.25


@pytest.mark.parametrize("title", regimes.SWITCHES)
def test_a_change_is_placed_closely(title):
    assert (np.sum(list(regimes.placements(title, 20)), axis=0) >= 17).all()


@pytest.mark.parametrize("title", regimes.STEADY)
def test_steady_histories_are_seldom_split(title):
    assert sum(regimes.splits(title, 12)) <= binom.isf(RARE, 12, 0.05)


@pytest.mark.parametrize("case", bursts.CASES, ids=lambda case: case.title)
def test_intervals_cover_under_bursts(case):
    assert Recovery.of(case.truth, list(case.fits(25))).coverage >= binom.ppf(RARE, 25, 0.95) / 25


def test_exponents_and_attribute_effects_come_back():
    fits = list(products.fits(40))
    for truth in products.TRUTHS:
        check_recovery(truth, fits)


def test_towns_that_spread_along_links_are_no_homophily_once_closure_is_held():
    alone, beside_closure = spread_towns.findings(0.0, 10).sum(axis=0).T
    assert alone.min() >= 9
    assert beside_closure.max() <= binom.isf(RARE, 10, 0.05)
    assert spread_towns.findings(1.5, 2).all()
