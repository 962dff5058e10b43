"""History, regimes, forecast futures, and the resilience of next year's network."""

import json
from dataclasses import replace
from functools import cache
from itertools import combinations, product
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import graphtide as gt
from graphtide import failure, growth, workflows

HISTORY = Path(__file__).parents[2] / "examples" / "history.csv"
ROUGH = {"max_samples": 3000, "relative_error": 0.05}


def continued(net, newcomers, rng):
    """The law that was planted at the end of the example: one partner, at random."""
    nodes = net.node_count + np.arange(newcomers)
    partners = rng.integers(nodes)
    labels = range(nodes[-1] + 1)
    return gt.Network.from_arrays(labels, np.r_[net.source, nodes], np.r_[net.target, partners])


@cache
def small_forecast(keep=6, directed=False):
    net = growth.simulate(
        "random", nodes=7, links_per_node=1, internal_links=0.3, directed=directed, rng=2
    )
    return growth.forecast(net, "random", horizon=3, runs=40, keep=keep, rng=1)


def loss_by_enumeration(net, failure_chance):
    links, total = list(zip(net.source.tolist(), net.target.tolist(), strict=True)), 0.0
    for up in product((True, False), repeat=len(links)):
        graph = nx.empty_graph(net.node_count)
        graph.add_edges_from(link for link, is_up in zip(links, up, strict=True) if is_up)
        joined = sum(len(part) * (len(part) - 1) for part in nx.connected_components(graph))
        chance = np.where(up, 1 - failure_chance, failure_chance).prod()
        total += chance * (1 - joined / (net.node_count * (net.node_count - 1)))
    return total


def test_the_workflow_carries_the_changed_law_into_next_years_loss(run, tmp_path):
    law, ahead = tmp_path / "law.json", tmp_path / "ahead.json"
    model = ("--model", "random + degree")
    assert run("fit", HISTORY, *model, "--regimes", "-o", law).exit_code == 0
    flags = ("--horizon", "1y", "--runs", 40, "--keep", 8, "--seed", 1)
    assert run("forecast", HISTORY, "--model", law, *flags, "-o", ahead).exit_code == 0
    flags = ("--link-failure", 0.01, "--max-samples", 3000, "--relative-error", 0.05, "--seed", 1)
    printed = json.loads(run("resilience", ahead, *flags, "--json").stdout)

    net = gt.read(HISTORY)
    fit = growth.fit(net, "random + degree", regimes=True)
    forecast = growth.forecast(net, fit, horizon="1y", runs=40, keep=8, rng=1)
    found = workflows.future_resilience(forecast, 0.01, **ROUGH, rng=1)
    assert printed == found.to_dict()

    (change,) = fit.changes
    assert change.earliest <= "2021-10-18" <= change.latest
    assert (forecast.model, forecast.until) == ("1*random + 0*degree", "2025-01-27")
    assert {(each.nodes, each.links) for each in found.futures} == {(320 + 52, 517 + 52)}
    rng = np.random.default_rng(1)
    truth = [
        failure.resilience(continued(net, 52, rng), 0.01, **ROUGH, rng=rng).expected_loss
        for _ in range(8)
    ]
    error = np.hypot(found.std_error, np.std(truth, ddof=1) / np.sqrt(8))
    assert found.expected_loss == pytest.approx(np.mean(truth), abs=3 * error)
    assert found.expected_loss - found.today.expected_loss > 6 * error
    assert "rises" in found.verdict()


def test_every_figure_agrees_with_enumeration():
    forecast = small_forecast()
    found = workflows.future_resilience(forecast, 0.1)
    losses = np.array([loss_by_enumeration(net, 0.1) for net in forecast.futures()])
    today = loss_by_enumeration(forecast.today(), 0.1)
    assert [each.expected_loss for each in found.futures] == pytest.approx(losses)
    assert found.today.expected_loss == pytest.approx(today)
    assert (found.expected_loss, found.between_futures, found.std_error) == pytest.approx(
        (losses.mean(), losses.std(ddof=1), losses.std(ddof=1) / np.sqrt(6))
    )
    assert (found.low, found.high, found.coverage) == pytest.approx(
        (min(losses), max(losses), 5 / 7)
    )
    assert (found.sampling_error, found.share_worse) == (0, np.mean(losses > today))


def test_sampling_error_is_not_taken_for_a_difference_between_futures():
    net = growth.simulate("degree", nodes=40, links_per_node=2, rng=1)
    forecast = growth.forecast(net, "degree", horizon=10, runs=40, keep=1, rng=1)
    copies = replace(forecast, kept=replace(forecast.kept, added=forecast.kept.added * 60))
    found = workflows.future_resilience(copies, 0.2, spread=0.01, max_samples=600, rng=1)
    scatter = np.std([each.expected_loss for each in found.futures], ddof=1)
    assert found.sampling_error == pytest.approx(scatter, rel=0.3)
    assert found.between_futures < 0.7 * scatter


def test_the_interval_holds_one_more_future_as_often_as_it_says():
    net = growth.simulate("random", nodes=4, links_per_node=1, rng=1)
    forecast = growth.forecast(net, "random", horizon=6, runs=200, keep=200, rng=1)

    def of(*added):
        some = replace(forecast, kept=replace(forecast.kept, added=added))
        return workflows.future_resilience(some, 0.1)

    losses = np.array([each.expected_loss for each in of(*forecast.kept.added[100:]).futures])
    groups = [of(*forecast.kept.added[first : first + 5]) for first in range(0, 100, 5)]
    # Small trees often have equal losses, so the ends count for one side and not for the other.
    closed = np.mean([(g.low - 1e-12 <= losses) & (losses <= g.high + 1e-12) for g in groups])
    strict = np.mean([(g.low + 1e-12 < losses) & (losses < g.high - 1e-12) for g in groups])
    assert strict - 0.1 < groups[0].coverage < closed + 0.1


def test_demands_and_groups_name_todays_parts_in_every_future():
    forecast = small_forecast()
    pairs = dict.fromkeys(combinations(forecast.today().labels[:3], 2), 1.0)
    settings = {"demands": pairs, "groups": [failure.Event("duct", 0.2, (0, 1))]}
    found = workflows.future_resilience(forecast, 0.05, **settings)
    for net, loss in zip(forecast.futures(), found.futures, strict=True):
        alone = failure.resilience(net, 0.05, **settings)
        assert loss.expected_loss == pytest.approx(alone.expected_loss)


def test_other_processes_give_the_same_answer(dask_executor):
    def answer(executor):
        settings = {"rng": 1, "executor": executor}
        net = small_forecast().today()
        ahead = growth.forecast(net, "random + degree", horizon=3, runs=40, keep=3, **settings)
        return repr(
            (ahead, workflows.future_resilience(ahead, 0.1, spread=0.1, **ROUGH, **settings))
        )

    assert answer(dask_executor) == answer(None)


@pytest.mark.parametrize("directed", [False, True])
def test_the_kept_futures_are_those_behind_the_forecast(directed):
    net = growth.simulate(
        "degree", nodes=60, links_per_node=2, internal_links=1, directed=directed, rng=1
    )
    settings = {"horizon": 25, "runs": 40, "rng": 1}
    forecast = growth.forecast(net, "degree", keep=40, **settings)
    plain = growth.forecast(net, "degree", **settings)
    assert repr(replace(forecast, kept=None, provenance=plain.provenance)) == repr(plain)

    def pairs(each):
        return {(u, v) if directed else frozenset((u, v)) for u, v, _ in each.to_frame().rows()}

    futures = forecast.futures()
    assert pairs(forecast.today()) == pairs(net)
    for future in futures:
        assert (future.directed, len(pairs(future))) == (directed, net.event_count + 25)
        assert pairs(future.until(forecast.now)) == pairs(net)
        assert future.last == forecast.until
    for link in forecast.links:
        ends = link.source, link.target
        came = [(ends if directed else frozenset(ends)) in pairs(each) for each in futures]
        assert np.mean(came) == pytest.approx(link.within_horizon)


def test_newcomers_never_take_a_name_that_is_in_use():
    again = growth.forecast(small_forecast().futures()[0], "random", horizon=9, keep=2, rng=1)
    labels = again.futures()[0].labels
    assert labels.n_unique() == len(labels)
    assert {"new-1", "new-new-1"} <= set(labels)


@pytest.mark.parametrize(("horizon", "links"), [("10w", 10), ("1y", 52), ("10y", 521), ("1h", 1)])
def test_a_length_of_time_is_counted_at_the_pace_of_the_last_regime(horizon, links):
    settings = {"regimes": True, "horizon": horizon, "runs": 40, "rng": 1}
    assert growth.forecast(gt.read(HISTORY), "random + degree", **settings).horizon == links


def test_each_future_can_be_written_as_an_edge_list(run, tmp_path):
    flags = ("--model", "random", "--runs", 40, "--keep", 10, "--seed", 1)
    assert run("forecast", HISTORY, *flags, "--futures", tmp_path / "next.csv.gz").exit_code == 0
    futures = growth.forecast(gt.read(HISTORY), "random", runs=40, keep=10, rng=1).futures()
    files = sorted(tmp_path.iterdir())
    assert [files[0].name, files[-1].name] == ["next-01.csv.gz", "next-10.csv.gz"]
    for file, future in zip(files, futures, strict=True):
        assert gt.read(file).to_frame().equals(future.to_frame())


def test_a_future_is_never_written_over_the_history(run, tmp_path):
    edges = tmp_path / "net-2.csv"
    edges.write_bytes(HISTORY.read_bytes())
    done = run("forecast", edges, "--keep", 2, "--futures", tmp_path / "net.csv")
    assert (done.exit_code, list(tmp_path.iterdir())) == (2, [edges])
    assert "replace an input" in done.stderr


def test_a_directed_history_gives_one_link_a_pair():
    forecast = small_forecast(directed=True)
    found = workflows.future_resilience(forecast, 0.1)
    assert found.today.links == len(forecast.today().as_undirected().links().source)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: workflows.future_resilience(small_forecast(0), 0.1), "keep=40"),
        (lambda: workflows.future_resilience(small_forecast(1), 0.1), "one future"),
        (lambda: workflows.future_resilience(small_forecast(), [0.1] * 8), "one value for all"),
        (lambda: workflows.future_resilience(small_forecast(), 2), "0 to 1|0 and 1"),
        (
            lambda: workflows.future_resilience(small_forecast(), disaster=failure.Disaster(9)),
            "where nodes are",
        ),
        (lambda: small_forecast(41), "raise runs="),
        (lambda: growth.forecast(small_forecast().today(), horizon="1y"), "no dates"),
        (lambda: growth.forecast(gt.read(HISTORY), horizon="1fortnight"), "not a duration"),
        (lambda: growth.forecast(gt.read(HISTORY), "random", horizon=10**6, keep=9), "limit"),
    ],
)
def test_what_cannot_be_done_is_refused(attempt, cause):
    with pytest.raises(gt.InputError, match=cause):
        attempt()


def test_planning_asks_for_one_network(run, tmp_path):
    small_forecast().save(tmp_path / "ahead.json")
    done = run("resilience", tmp_path / "ahead.json", "--critical")
    assert (done.exit_code, "--futures" in done.stderr) == (2, True)
    with pytest.raises(gt.InputError, match="future_resilience"):
        failure.read_topology(tmp_path / "ahead.json")


def test_links_that_have_ended_do_not_count():
    ahead = small_forecast()
    log = type(ahead.kept.today)
    # Today a - b has ended. In each future d joins, and c - a ends.
    today = log((0, 1, 2), (1, 2, 0), (1, 2, 3), (0,), (3,))
    added = log((3,), (2,), (4,), (2,), (5,))
    kept = replace(ahead.kept, nodes=("a", "b", "c"), today=today, added=(added, added))
    ahead = replace(ahead, kept=kept)
    found = workflows.future_resilience(ahead, 0.1)
    path = (0.1 + 0.1 + 0.19) / 3
    assert [(each.nodes, each.links) for each in (found.today, *found.futures)] == [(3, 2)] * 3
    assert (found.today.expected_loss, found.expected_loss) == pytest.approx((path, path))
    duct = failure.Event("duct", 0.5, (0, 1))
    named = workflows.future_resilience(ahead, demands={"ac": 1, "bc": 1}, groups=[duct])
    assert (named.today.expected_loss, named.expected_loss) == pytest.approx((0.25, 0.75))
