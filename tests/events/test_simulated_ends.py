import numpy as np
import polars as pl
import pytest
from scipy import stats

import graphtide as gt
from graphtide.events.removals.drawing import drawn_ends
from graphtide.events.removals.hazard import Hazard, HazardTerm
from graphtide.events.removals.lives import lives_of


def lasting(clock, nodes=150, events=4000, **options):
    rng = np.random.default_rng(1)
    source = rng.integers(nodes, size=events)
    target = (source + rng.integers(1, nodes, events)) % nodes
    born, life = rng.uniform(0, 100, events), rng.exponential(10, events)
    if scale := {"snapshots": 1, "ticks": 1000}.get(clock):
        born, life = (born * scale).astype(int), (life * scale).astype(int) + 1
    end = np.where(born + life > born.max(), np.inf, born + life)
    return gt.Network.from_arrays(range(nodes), source, target, born, end=end, **options)


def test_lives_follow_the_curve_of_age():
    net = lasting("continuous", nodes=2000)
    hazard = Hazard(np.log(2 / 0.05), (HazardTerm("age", 1.0),), 0.05, 0.0)
    end = drawn_ends(net, hazard, lives_of(net)[1], np.random.default_rng(1))
    lives = (end - net.time)[net.time < 99]
    assert stats.kstest(lives, stats.weibull_min(2, scale=0.05).cdf).pvalue > 0.01


def test_lives_of_a_fixed_term_end_on_time():
    net = lasting("ticks", nodes=2000, events=200)
    hazard = Hazard(-30.0, (HazardTerm("at_age", 40.0, 777.0),), 777.0, 1.0)
    end = drawn_ends(net, hazard, lives_of(net)[1], np.random.default_rng(1))
    assert set((end - net.time)[net.time < net.time[-1] - 777].tolist()) == {777}


@pytest.mark.parametrize("clock", ["snapshots", "ticks", "continuous"])
def test_a_fit_to_simulated_removals_recovers_the_hazard(clock):
    net = lasting(clock, nodes=60, directed=True)
    truth = {"age": -0.3, "returned": 0.7, "shared_partners": -0.6, "reciprocity": 0.5}
    hazard = " + ".join(f"{weight}*{name}" for name, weight in truth.items())
    twin = gt.events.simulate(net, f"random; end: {hazard}", candidates="all", rng=1)
    assert (twin.end > twin.time).all()
    for each in gt.events.ends(twin, " + ".join(truth), rng=1).parameters:
        if each.term in truth:
            assert abs(each.estimate - truth[each.term]) < 3.5 * each.std_error < 0.3


def test_a_link_that_comes_straight_back_never_left():
    net = lasting("snapshots", nodes=10, events=1500)
    twin = gt.events.simulate(net, "random; end: 0.5*last_absence", rng=1)
    rows = twin.to_frame().with_columns(
        source=pl.min_horizontal("source", "target"), target=pl.max_horizontal("source", "target")
    )
    begun = set(rows.select("source", "target", "time").rows())
    assert begun.isdisjoint(rows.select("source", "target", "end").rows())


def test_the_default_model_removes_about_as_many_links(tmp_path):
    net = lasting("snapshots", events=1500)
    twin = gt.events.simulate(net, rng=1)
    checks = {each.name: each for each in gt.events.check_simulation(net, twin, rng=1).checks}
    assert checks["removals"].simulated == pytest.approx(checks["removals"].real, rel=0.05)
    assert checks["live_links"].close
    gt.io.write(twin, tmp_path / "twin.csv")
    assert np.array_equal(gt.read(tmp_path / "twin.csv").end, twin.end)


def test_a_model_without_the_role_says_so():
    twin = gt.events.simulate(lasting("snapshots", events=100), "inertia", rng=1)
    assert twin.end is None
    assert "Ends are not simulated" in twin.origin.notes[-1]
