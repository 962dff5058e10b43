"""A forecast's bands are widened where the law is wrong, and hardly at all where it is right."""

import json
from functools import cache

import numpy as np
import pytest

import graphtide as gt
from graphtide import growth


@cache
def history(seed):
    law = "0.3*random + 0.7*closure"
    return growth.simulate(law, nodes=250, links_per_node=2, internal_links=1, rng=seed)


def back_tests(model, widen):
    settings = {"holdout": True, "runs": 40, "widen": widen}
    return [growth.forecast(history(seed), model, **settings, rng=99 + seed) for seed in range(6)]


def prospects(forecasts, *names):
    return [each for found in forecasts for each in found.statistics if each.name in names]


def test_a_wrong_law_gets_bands_that_hold():
    narrow, wide = (prospects(back_tests("random", widen), "clustering") for widen in (False, True))
    assert sum(each.is_missed for each in narrow) == 6
    assert sum(each.is_missed for each in wide) <= 1
    before, after = (np.mean([abs(s.middle - s.observed) for s in f]) for f in (narrow, wide))
    assert after < before / 2


def test_a_count_keeps_its_middle_and_its_band_leans_the_way_that_the_law_missed():
    net = growth.simulate("power(1.3)", nodes=600, links_per_node=2, rng=1)
    both = (
        growth.forecast(net, "random", holdout=True, runs=40, widen=w, rng=1) for w in (False, True)
    )
    narrow, wide = prospects(both, "max_degree")
    assert narrow.is_missed
    assert not wide.is_missed
    assert wide.middle == narrow.middle


def test_the_true_law_keeps_nearly_all_its_bands():
    names = "nodes", "max_degree", "top_clique", "assortativity", "clustering"
    narrow, wide = (back_tests("random + closure", widen) for widen in (False, True))
    pairs = list(zip(prospects(narrow, *names), prospects(wide, *names), strict=True))
    assert np.mean([one == other for one, other in pairs]) >= 2 / 3
    assert np.mean([other.is_missed for _, other in pairs]) <= 0.1
    assert np.mean([(b.high - b.low) / (a.high - a.low) for a, b in pairs if a.high > a.low]) < 1.3
    assert sum(one.hubs == other.hubs for one, other in zip(narrow, wide, strict=True)) >= 5


def test_hubs_that_the_law_underrates_get_wider_bands():
    net = growth.simulate("power(1.3)", nodes=1500, links_per_node=2, rng=1)
    settings = {"holdout": True, "runs": 40, "rng": 1}
    narrow, wide = (growth.forecast(net, "power(0.7)", widen=w, **settings) for w in (False, True))
    assert narrow.backtest.hubs_inside <= 6 < 9 <= wide.backtest.hubs_inside
    assert "the hubs' gains. The bands allow for how far it strayed" in wide.summary()


def test_a_widened_band_opens_from_today_and_stays_within_what_can_be():
    found = growth.forecast(history(0), "degree", horizon="300%", runs=40, rng=1)
    assert "clustering" in found.rehearsal.misses
    for band, prospect in zip(found.course, found.statistics, strict=True):
        low, high = (np.array(edge)[~np.isnan(band.middle)] for edge in (band.low, band.high))
        assert (low[0], high[0]) == pytest.approx((prospect.now, prospect.now))
        assert (low[-1], high[-1]) == (prospect.low, prospect.high)
        if band.name == "clustering":
            assert 0 <= low.min() <= high.max() <= 1
        if band.name in ("nodes", "max_degree", "top_clique"):
            assert low.min() == prospect.now


def test_a_history_with_no_time_to_spare_is_not_rehearsed():
    net = gt.Network.from_arrays("abcde", [0, 1, 3, 4], [1, 2, 0, 1], [0, 0, 1, 1])
    assert growth.forecast(net, "degree", runs=40, rng=1).rehearsal is None


def test_the_flag_turns_it_off(run, tmp_path):
    gt.io.write_edges(history(0), tmp_path / "edges.csv")
    line = ("forecast", tmp_path / "edges.csv", "--model", "random", "--runs", 40, "--json")
    assert json.loads(run(*line, "--seed", 1).stdout)["rehearsal"]["misses"]["clustering"] > 0
    assert json.loads(run(*line, "--no-widen").stdout)["rehearsal"] is None
