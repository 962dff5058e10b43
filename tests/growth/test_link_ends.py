"""Links that end and come back, in twins and forecasts."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import graphtide as gt
from graphtide.core.errors import InputError, UnsuitableError
from graphtide.events.removals.turnover import RealLives

LAW = "0.5*random + 0.5*degree"
LAST, RATE, BACK, WAIT = 1000.0, 1 / 200, 0.4, 30


def history(seed, clock="continuous", nodes=700, rate=RATE, **options):
    """Lives are exponential. A share come back, after a wait that is exponential too."""
    rng = np.random.default_rng(seed)
    net = gt.growth.simulate(LAW, nodes=nodes, links_per_node=2, rng=seed, **options)
    first = np.append(0, np.sort(rng.uniform(0, LAST, net.time[-1])))[net.time]
    width = {"continuous": 0, "ticks": 0.01, "snapshots": 10, "dates": 10}[clock]

    def later(length):
        return np.ceil(length / width) * width if width else length

    rows = []
    for link, time in enumerate(later(first)):
        while time <= later(first[-1]):
            end = time + later(rng.exponential(1 / rate))
            rows.append((link, time, end if end <= later(first[-1]) else np.nan))
            time = end + later(rng.exponential(WAIT)) if rng.random() < BACK else np.inf
    link, time, end = np.array(rows).T
    if clock == "dates":
        time, end = (np.datetime64("2020-01-01") + x.astype("timedelta64[D]") for x in (time, end))
    ends = net.source[link.astype(int)], net.target[link.astype(int)]
    real = gt.Network.from_arrays(net.labels, *ends, time, end=end, directed=net.directed)
    return replace(real, modes=net.modes)


def open_links(net):
    return int((net.end == gt.network.forever(net.end.dtype)).sum())


@pytest.mark.parametrize("clock", ["continuous", "ticks", "snapshots", "dates"])
def test_a_twin_has_the_known_hazard_and_returns(clock):
    net = history(1, clock)
    twin = gt.growth.simulate(LAW, like=net, rng=2)
    plain = gt.growth.simulate(LAW, like=net, ends=False, rng=2)
    assert plain.end is None
    assert all(map(np.array_equal, twin.links()[:3], plain.links()[:3]))
    assert (twin.end > twin.time).all()
    assert len(RealLives.of(twin, keep_gaps=True).link) == twin.event_count
    unit = twin.clock.duration("1d") if clock == "dates" else 1
    at_risk = (np.minimum(twin.end, net.time[-1]) - twin.time).sum() / unit
    assert (twin.event_count - open_links(twin)) / at_risk == pytest.approx(RATE, rel=0.1)
    assert twin.event_count == pytest.approx(net.event_count, rel=0.07)
    assert open_links(twin) == pytest.approx(open_links(net), rel=0.12)


def test_a_twin_ends_the_links_that_the_real_hazard_would():
    rng = np.random.default_rng(1)
    net = gt.growth.simulate("degree", nodes=1500, links_per_node=1, rng=1)
    kind = {"node": net.labels, "frail": np.arange(1500) % 2}
    life = rng.exponential(np.where(net.source % 2 | net.target % 2, 100, 3000)).astype(int) + 1
    end = np.where(net.time + life < 1500, net.time + life, np.nan)
    net = gt.Network.from_arrays(net.labels, net.source, net.target, net.time, end=end)
    net = net.with_attributes(kind)
    twin = gt.growth.simulate("degree", like=net, rng=1)
    is_frail, has_ended = (twin.source % 2 | twin.target % 2) == 1, twin.end < 1500
    assert has_ended[is_frail].mean() > 0.8 > 0.5 > has_ended[~is_frail].mean()


def test_a_twin_follows_a_hazard_that_changed():
    net = gt.growth.simulate("random", nodes=2000, links_per_node=2, rng=1)
    life = np.random.default_rng(1).exponential(200, net.event_count)
    # Links wear out ten times as slowly after time 1,000.
    worn = np.interp(net.time, [0, 1000, 2000], [0, 1000, 1100]) + life
    end = np.ceil(np.interp(worn, [0, 1000, 1100], [0, 1000, 1998], right=np.nan)) + 1
    net = gt.Network.from_arrays(net.labels, net.source, net.target, net.time, end=end)
    hazard = gt.events.ends(net, "random", rng=1)
    live = gt.growth.twins(net, "random", count=4, points=5, ends=hazard, rng=1).bands["live_links"]
    assert live.middle == pytest.approx(live.observed, rel=0.15)


@pytest.mark.parametrize("options", [{}, {"directed": True}, {"side_names": "user,film"}])
def test_twins_compare_the_live_graph(options):
    net = history(3, "snapshots", nodes=300, **options)
    found = gt.growth.twins(net, LAW, count=6, points=3, rng=1)
    now = [net.at(time) for time in found.times]
    assert found.bands["live_links"].observed == tuple(each.event_count for each in now)
    assert found.bands["live_nodes"].observed == (now[-1].present().sum(),)
    assert found.bands["live_max_degree"].observed == (
        np.bincount([*now[-1].source, *now[-1].target]).max(),
    )
    assert not any(miss for name, miss in found.verdicts().items() if name.startswith("live"))
    assert "live_links" not in gt.growth.twins(net, LAW, count=4, ends=False, rng=1).bands


def test_brief_contacts_get_ends_only_on_request():
    net = history(1, nodes=200, rate=5)
    assert gt.growth.simulate(LAW, like=net, rng=1).end is None
    assert gt.growth.simulate(LAW, like=net, ends=True, rng=1).end is not None


@pytest.mark.parametrize("removals", [0, 1, 3])
def test_a_few_removals_give_a_few(removals):
    net = gt.growth.simulate(LAW, nodes=100, links_per_node=2, rng=1)
    end = np.full(net.event_count, np.nan)
    end[20 : 20 + removals] = 40 + 9 * np.arange(removals)
    net = gt.Network.from_arrays(net.labels, net.source, net.target, net.time, end=end)
    twin = gt.growth.simulate(LAW, like=net, rng=1)
    assert open_links(twin) > 180 if removals else twin.end is None


def test_ends_that_cannot_be_drawn_are_refused():
    with pytest.raises(InputError, match="only in a replay"):
        gt.growth.simulate(LAW, nodes=50, links_per_node=1, ends=True)
    net = gt.growth.simulate(LAW, nodes=50, links_per_node=1, rng=1)
    with pytest.raises(UnsuitableError, match="ever ends"):
        gt.growth.simulate(LAW, like=net, ends=True)


def live_of(forecast):
    return next(each for each in forecast.statistics if each.name == "live_links")


@pytest.mark.parametrize("clock", ["continuous", "snapshots"])
def test_the_band_of_live_links_holds_under_a_known_hazard(clock):
    options = {"holdout": True, "runs": 40, "widen": False, "top": 1}
    nets = (history(seed, clock, nodes=300) for seed in range(10))
    found = [live_of(gt.growth.forecast(net, LAW, **options, rng=1)) for net in nets]
    assert sum(each.is_missed for each in found) <= 2
    assert np.mean([each.middle / each.observed for each in found]) == pytest.approx(1, abs=0.08)
    assert np.mean([(each.high - each.low) / each.middle for each in found]) < 0.5


def test_a_back_test_does_not_see_later_ends():
    net = history(1, "snapshots", nodes=300)
    forecast = partial(gt.growth.forecast, model=LAW, holdout=True, runs=40, top=1, rng=1)
    found = forecast(net)
    never = np.where(net.end > found.now, gt.network.forever(net.end.dtype), net.end)
    other = live_of(forecast(replace(net, end=never)))
    assert other.observed > live_of(found).observed == net.at(net.links().time[-1]).event_count
    assert replace(other, observed=None) == replace(live_of(found), observed=None)
    with pytest.raises(InputError, match="may have seen"):
        forecast(net, ends=gt.events.ends(net, "random", rng=1))


def test_a_rehearsal_that_misses_widens_the_band():
    net = history(1, nodes=700)
    hazard = gt.events.ends(history(1, nodes=700, rate=RATE / 3), "random", rng=1)
    forecast = partial(gt.growth.forecast, net, LAW, runs=40, ends=hazard, rng=1)
    wide, narrow = forecast(), live_of(forecast(widen=False))
    assert "live links" in wide.widening
    assert live_of(wide).low < narrow.low < live_of(wide).middle == narrow.middle


@pytest.mark.parametrize("clock", ["continuous", "ticks", "snapshots", "dates"])
@pytest.mark.parametrize("options", [{"directed": True}, {"side_names": "user,film"}])
def test_kept_futures_have_their_ends(clock, options, tmp_path):
    net = history(2, clock, nodes=150, **options)
    forecast = partial(gt.growth.forecast, net, LAW, runs=40, keep=20, widen=False, rng=1)
    forecast().save(tmp_path / "next.json")
    found, plain = gt.load(tmp_path / "next.json"), forecast(ends=False)

    def live(each):
        now = each.at(found.now)
        return sorted(zip(*(each.labels.gather(x) for x in (now.source, now.target)), strict=True))

    futures = found.futures()
    assert open_links(found.today()) == live_of(found).now == len(live(net))
    assert np.median([open_links(each) for each in futures]) == live_of(found).middle
    assert found.statistics[:-1] == plain.statistics
    for future, without in zip(futures[:3], plain.futures(), strict=False):
        assert without.end is None
        assert live(future) == live(net)
        assert all(map(np.array_equal, future.links()[:3], without.links()[:3]))
        assert len(RealLives.of(future, keep_gaps=True).link) == future.event_count


def test_the_commands_write_ends_unless_told_not_to(run, tmp_path):
    real, twin = tmp_path / "real.csv", tmp_path / "twin.csv"
    gt.io.write(history(1, "dates", nodes=150), real)
    grow = "grow", "--like", real, "--model", LAW, "-o", twin
    assert "with their ends" in run(*grow).output
    assert 0 < open_links(gt.read(twin)) < len(gt.read(twin).links().time)
    assert run(*grow, "--no-ends").exit_code == 0
    assert gt.read(twin).end is None
    forecast = "forecast", real, "--model", LAW, "--runs", 40
    assert "Live links" in run(*forecast).output
    assert "Live links" not in run(*forecast, "--no-ends").output


def test_the_report_has_live_links_unless_told_not_to():
    net = history(1, "snapshots", nodes=80)
    page, plain = (gt.report.build(net, LAW, twins=4, ends=each, rng=1) for each in (None, False))
    assert "live_links" in page.results["twins"].bands
    assert "are then live" in page.summary()
    assert "live_links" not in plain.results["twins"].bands
    assert "are then live" not in plain.summary()


def test_the_work_can_be_sent_to_other_processes():
    class Pickling(ThreadPoolExecutor):
        def submit(self, function, *arguments):
            return super().submit(*pickle.loads(pickle.dumps((function, *arguments))))

    net = history(1, "snapshots", nodes=80)
    with Pickling(2) as pool:
        for analyse, size in ((gt.growth.twins, {"count": 4}), (gt.growth.forecast, {"runs": 40})):
            there, here = (analyse(net, LAW, **size, rng=1, executor=each) for each in (pool, None))
            assert there.to_dict() == here.to_dict()
