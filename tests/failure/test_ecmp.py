"""ECMP against its slow twin, and the questions that are asked of it."""

import json
from itertools import combinations, permutations, product

import numpy as np
import pytest

import graphtide as gt
from graphtide import failure
from graphtide.failure.layers import ecmp
from graphtide.failure.layers.system import States
from tests.reference import ecmp as slow

WEIGHTS = [[1], [1, 2, 3], [0.1, 0.2, 0.3], [0, 1, 2], [0], [2**24 - 1, 2**24 - 2, 1]]


def random_backbone(seed, nodes=7, count=12):
    """With parallel links, loops, uneven directions and perhaps several parts."""
    random = np.random.default_rng(seed)
    ends = random.integers(nodes, size=(count, 2)).tolist()
    weights = random.choice(WEIGHTS[seed % len(WEIGHTS)], (count, 2)).tolist()
    rooms = random.integers(3, 30, (count, 2)).tolist()
    links = [(*pair, w, c) for pair, w, c in zip(ends, weights, rooms, strict=True)]
    pairs = [pair for pair in permutations(range(nodes), 2) if random.random() < 0.7]
    return links, {pair: int(random.integers(1, 6)) for pair in pairs}


def system_of(links, demands, link_failure=0.0, nodes=7, **more):
    source, target, weight, room = zip(*links, strict=True)
    net = gt.Network.from_arrays(range(nodes), source, target)
    return failure.layered_system(
        net, link_failure, demands=demands, igp_weight=weight, capacity=room, **more
    )


def mean_loss(links, demands, chances):
    return sum(
        np.where(down, chances, 1 - np.array(chances)).prod()
        * slow.loss(links, demands, np.flatnonzero(down).tolist())
        for down in product([False, True], repeat=len(links))
    )


@pytest.mark.parametrize("seed", range(24))
def test_traffic_and_losses_equal_the_slow_twin_in_any_state(seed):
    links, demands = random_backbone(seed)
    system = system_of(links, demands)
    up = np.random.default_rng(seed).random((6, len(links))) >= np.linspace(0, 0.5, 6)[:, None]
    states = States(up, np.ones((6, 7), np.bool_))
    found = zip(system.router.route(up)[0], system.lost(states), system.loss(states), strict=True)
    for row, (traffic, lost, loss) in zip(up, found, strict=True):
        down = np.flatnonzero(~row).tolist()
        true_traffic, true_lost = slow.route(links, demands, down)
        assert traffic == pytest.approx(true_traffic)
        assert lost == pytest.approx(list(true_lost.values()))
        assert loss == pytest.approx(slow.loss(links, demands, down))


@pytest.mark.parametrize("seed", range(6))
def test_single_failures_equal_the_slow_twin(seed):
    links, demands = random_backbone(seed)
    found = failure.resilience_of(system_of(links, demands))
    peaks = [slow.peak_load(links, demands, [k]) for k in range(len(links))]
    assert found.peak_load == pytest.approx(slow.peak_load(links, demands))
    assert found.worst_peak_load == pytest.approx(max(peaks))
    assert found.worst_failure == found.failures[0].name
    for each in found.failures:
        assert each.peak_load == pytest.approx(peaks[each.link])
        assert each.loss == pytest.approx(slow.loss(links, demands, [each.link]))
    after = np.array([slow.route(links, demands, [k])[0] for k in range(-1, len(links))])
    names = {None: [0]}
    for each in found.failures:
        names.setdefault(each.name, []).append(each.link + 1)
    for arc in found.loads:
        column = after[:, 2 * arc.link + (arc.source != str(links[arc.link][0]))]
        assert (arc.traffic, arc.worst_traffic) == pytest.approx((column[0], column.max()))
        assert column[names[arc.worst_failure]].max() == pytest.approx(column.max())


def test_traffic_is_split_at_each_hop_and_not_among_whole_paths():
    net = gt.Network.from_arrays("sabxyzt", [0, 0, 1, 2, 2, 3, 4, 5], [1, 2, 3, 4, 5, 6, 6, 6])
    loads = failure.resilience(net, demands={("s", "t"): 12}, routing="ecmp").loads
    assert [{a.name: a.traffic for a in loads}[f"{end} > t"] for end in "xyz"] == [6, 3, 3]


def test_each_direction_has_its_own_capacity_and_bottlenecks_in_a_row_count_once():
    path = gt.Network.from_arrays("abc", [0, 1], [1, 2])
    both = {("a", "c"): 10, ("c", "a"): 10}
    assert failure.resilience(path, demands=both, capacity=10).intact_loss == 0
    assert failure.resilience(path, demands=both, capacity=10, routing="reroute").intact_loss == 0.5
    assert failure.resilience(path, demands={("a", "c"): 80}, capacity=10).intact_loss == 0.875


def test_a_networks_own_weights_steer_ecmp():
    triangle = gt.Network.from_arrays("abc", [0, 1, 0], [1, 2, 2], weight=[1, 1, 2])
    assert failure.resilience(triangle, demands={("a", "c"): 8}, capacity=10).peak_load == 0.4


@pytest.mark.parametrize("peak", [0.8, 1])
def test_demands_scale_to_a_peak_load(peak):
    ring = gt.Network.from_arrays(range(7), range(7), [*range(1, 7), 0])
    found = failure.resilience(ring, capacity=np.arange(7) + 0.1, peak_load=peak)
    assert (found.peak_load, found.intact_loss) == (pytest.approx(peak), 0)
    assert found.provenance.settings["demand_scale"] == pytest.approx(peak * 0.1 / 6)


def test_the_mean_and_the_savings_equal_enumeration():
    links, demands = random_backbone(1, nodes=4, count=6)
    chances = np.linspace(0.05, 0.3, 6)
    system, truth = system_of(links, demands, chances, 4), mean_loss(links, demands, chances)
    assert failure.resilience_of(system).expected_loss == pytest.approx(truth)
    savings = [truth - mean_loss(links, demands, chances * (np.arange(6) != k)) for k in range(6)]
    ranked = [part.saving for part in failure.critical_parts(system).parts if part.part == "link"]
    assert ranked == pytest.approx(sorted(savings, reverse=True))


def test_the_link_to_add_is_the_best_under_ecmp():
    links = [(k, k + 1, (3, 3), (5, 5)) for k in range(4)]
    demands = {(0, 2): 9, (1, 4): 2, (4, 0): 1}
    (new,) = failure.links_to_add(system_of(links, demands, 0.01, 5), 1).links
    losses = [
        mean_loss([*links, (*pair, (3, 3), (5, 5))], demands, [0.01] * 5)
        for pair in combinations(range(5), 2)
        if pair[1] - pair[0] > 1
    ]
    assert new.expected_loss == pytest.approx(min(losses))


def test_the_shortlist_finds_a_bypass_that_joins_no_demands_own_ends():
    """Sixteen sources and sixteen sinks meet at one thin link, with a wide one at either side."""
    spokes = [(k, 32 + 3 * (k // 16), (1, 1), (99, 99)) for k in range(32)]
    core = [(32 + k, 33 + k, (1, 1), (room, room)) for k, room in enumerate([99, 1, 99])]
    demands = {(k, 16 + k): 1 for k in range(16)}
    found = failure.links_to_add(system_of(spokes + core, demands, nodes=36), 1, rng=1)
    assert not found.tried_every_plan
    assert (found.expected_loss, found.links[0].expected_loss) == (15 / 16, 0)


def test_a_pair_that_is_lost_one_way_has_a_cause():
    triangle = gt.Network.from_arrays("abc", [0, 1, 0], [1, 2, 2])
    demands = {("a", "b"): 8, ("b", "a"): 1}
    system = failure.layered_system(triangle, 0.1, demands=demands, capacity=[10, 5, 5])
    found = failure.likely_causes(system, [("a", "b")])
    assert (found.evidence, found.causes[0].event) == (pytest.approx(0.1), "a - b")


def test_the_layered_graph_follows_the_igp_weights():
    triangle = gt.Network.from_arrays("abc", [0, 1, 0], [1, 2, 2])
    system = failure.layered_system(triangle, 0.1, demands={("a", "c"): 1}, igp_weight=[1, 1, 5])
    assert system.crossing([0, 1, 2, 4]).tolist() == [[True, True, False, True]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"capacity": 1, "igp_weight": [1, -1]}, "from 'b' to 'c' is negative"),
        ({"capacity": 1, "igp_weight": [1, 2, 3]}, "3 values for 2 links"),
        ({"capacity": 1, "peak_load": 80}, "such as 0.8"),
        ({"capacity": 1, "peak_load": 0.8, "routing": "fixed"}, "is for ECMP"),
        ({"peak_load": 0.8}, "no link of known capacity"),
    ],
)
def test_unsound_assumptions_are_refused(options, cause):
    with pytest.raises(gt.InputError, match=cause):
        failure.resilience(gt.Network.from_arrays("abc", [0, 1], [1, 2]), **options)


def test_tables_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(ecmp, "MAX_TABLE", 14)
    with pytest.raises(gt.InputError, match="come to 15, and the limit is 14"):
        failure.resilience(gt.Network.from_arrays("abc", [0, 1], [1, 2]), capacity=1)


@pytest.mark.parametrize("name", ["Abilene", "Geant2012"])
def test_real_backbones_lose_nothing_at_a_peak_load_of_80_percent(shared_data, run, name):
    graph, demands = (shared_data / "backbones" / f"{name}{e}" for e in (".graph", ".0000.demands"))
    printed = run("resilience", graph, "--demands", demands, "--peak-load", 0.8, "--json").stdout
    found = json.loads(printed)
    assert (found["intact_loss"], found["peak_load"]) == (0, pytest.approx(0.8))
    rows = [line.split() for line in graph.read_text().splitlines() if line.startswith("edge_")]
    links = [
        (there[1], there[2], (there[3], back[3]), (float(there[4]), float(back[4])))
        for there, back in zip(rows[::2], rows[1::2], strict=True)
    ]
    rows = [line.split() for line in demands.read_text().splitlines()[2:] if line]
    traffic = {(row[1], row[2]): float(row[3]) for row in rows if row[1] != row[2]}
    worst = slow.peak_load(links, traffic, [found["failures"][0]["link"]])
    assert found["worst_peak_load"] == pytest.approx(0.8 * worst / slow.peak_load(links, traffic))
