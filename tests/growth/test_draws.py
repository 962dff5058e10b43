"""The simulator's draws against the slow twin's exact chances."""

from collections import Counter
from functools import partial
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy.stats import chi2

import graphtide as gt
from graphtide.growth._kernels.simulate.draws import OPEN, LinkPlan
from graphtide.growth.data.history import History
from graphtide.growth.drawing import simulator
from graphtide.growth.drawing.past import Past
from graphtide.growth.forecasting._outer_bootstrap import OuterBootstrap
from graphtide.growth.model.attributes import Attributes
from graphtide.growth.simulation.stages import stages_of
from tests.reference import growth as slow
from tests.reference.growth import LAWS, network_of, random_rows

DRAWS = 20_000
EXTREME = [
    (model, directed)
    for model in ("power(5)", "power(25)", "power(-5)", "recent(0.5)", "recent(0.01)", "age(0.02)")
    for directed in (False, True)
]


def drawn_after(rows, model, directed, size, inward=False, shadowed=True, takes_over=False):
    """Count many sets of ``size`` partners, or internal links for None, against one graph."""
    history = History(network_of(rows, directed))
    log = history.log
    old, links = int(log.batch_nodes[-1]), len(log.tail)
    newcomers = np.repeat(old + np.arange(DRAWS), size) if size else np.full(DRAWS, OPEN)
    ends = (newcomers, np.full(len(newcomers), OPEN))[:: -1 if inward else 1]
    plan = LinkPlan(
        np.concatenate([log.tail, ends[0]], dtype=np.int32),
        np.concatenate([log.head, ends[1]], dtype=np.int32),
        np.append(log.batch_start, np.int32(links + len(newcomers))),
        np.append(log.batch_nodes, np.int32(old + DRAWS)),
    )
    # In a shadow, links of one batch don't bar each other. Its last batch is never drawn against.
    filler = old + np.arange(len(newcomers)) % DRAWS
    shadow = log._replace(
        tail=np.concatenate([log.tail, filler], dtype=np.int32),
        head=np.concatenate([log.head, np.zeros_like(filler)], dtype=np.int32),
    )
    rng = np.random.default_rng(7)
    labels = [history.label_of(node) for node in range(old)]
    attributes = Attributes(pl.DataFrame(map(slow.attributes_of, labels + [None] * DRAWS)))
    beside = {"shadowed": shadow} if shadowed else {}
    laws = stages_of(model, signed=True)[0].laws
    schedule = [(0, laws), *[(len(log.batch_start) - 1, laws)] * takes_over]
    tail, head = simulator.fill(plan, schedule, directed, rng, attributes=attributes, **beside)
    if size:
        events = (tail if inward else head)[links:].reshape(-1, size)
    else:
        events = np.column_stack([tail[links:], head[links:]])
    if size or not directed:
        events = np.sort(events, axis=1)
    key = tuple if directed and not size else frozenset
    counts = Counter(map(tuple, events.tolist()))
    return Counter({key(labels[node] for node in event): n for event, n in counts.items()})


def check_distribution(counts, chances):
    assert sum(chances.values()) == pytest.approx(1)
    assert all(chances.get(event, 0) > 0 for event in counts)
    seen = np.array([counts[event] for event in chances])
    expected = np.array(list(chances.values())) * seen.sum()
    rare = expected < 5
    assert seen[rare].sum() <= expected[rare].sum() + 5 * np.sqrt(expected[rare].sum()) + 2
    statistic = ((seen - expected)[~rare] ** 2 / expected[~rare]).sum()
    assert chi2.sf(statistic, max(np.count_nonzero(~rare) - 1, 1)) > 1e-5


def check_sets(rows, model, directed, size, **options):
    graph, law = slow.graph_of(named(rows), directed), slow.law_of(model)
    chances = {
        frozenset(s): slow.set_chance(graph, law, s) for s in combinations(graph.nodes, size)
    }
    check_distribution(drawn_after(rows, model, directed, size, **options), chances)


def check_links(rows, model, directed):
    graph, law = slow.graph_of(named(rows), directed), slow.law_of(model)
    key = tuple if directed else frozenset
    chances = {key(pair): slow.link_chance(graph, law, *pair) for pair in graph.free_pairs()}
    check_distribution(drawn_after(rows, model, directed, None), chances)


def named(rows):
    return [(str(tail), str(head), time) for tail, head, time in rows]


SMALL = [*random_rows(np.random.default_rng(8), steps=12), (50, 0, 50), (1, 51, 51), (51, 2, 52)]


@pytest.mark.parametrize(("model", "directed"), LAWS + EXTREME)
def test_newcomers_sets(model, directed):
    check_sets(SMALL, model, directed, 3, inward=directed)


@pytest.mark.parametrize(
    "model",
    ["degree", "0.3*random + 0.7*degree", "power(0.5)", "0.2*random + 0.5*pfp(-0.1) + 0.3*degree"],
)
def test_laws_under_a_line_need_no_trees(model, monkeypatch):
    monkeypatch.delattr(simulator.draws, "grow")
    rows = [(node, int(node**0.5) - 1, node // 2) for node in range(1, 12)] + [(7, 0, 9), (9, 0, 9)]
    check_sets(rows, model, False, 3, shadowed=False)


@pytest.mark.parametrize(("model", "directed"), LAWS + EXTREME)
def test_internal_links(model, directed):
    check_links(SMALL, model, directed)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    "model", ["-0.2*random + 1.2*degree", "1.1*random + -0.3*power(0.5) + 0.2*closure"]
)
def test_signed_weights(model, directed):
    hub = [(0, leaf, 0) for leaf in range(1, 7)] + [(1, 2, 1), (3, 0, 1), (3, 4, 2), (5, 6, 2)]
    for rows in (SMALL, hub):
        check_sets(rows, model, directed, 2)
        check_links(rows, model, directed)


@pytest.mark.parametrize(("model", "directed"), LAWS + EXTREME)
def test_a_nearly_complete_graph(model, directed):
    missing = {(0, 1), (0, 5), (2, 7), (6, 7), (8, 3)}
    pairs = [(a, b) for a in range(9) for b in range(9) if directed or a < b]
    rows = [(*pair, at // 3) for at, pair in enumerate(pairs) if pair not in missing]
    check_links(rows, model, directed)
    check_sets(rows, model, directed, 8 if slow.reads_neighbours(model) else 1)


@pytest.mark.parametrize("model", ["recent(0.5)", "age(0.5)", "power(5)"])
def test_after_a_long_run(model):
    net = gt.growth.simulate(model, nodes=25, links_per_node=2, internal_links=15, rng=9)
    rows = slow.rows_of(net)[:260] + [(f"n{i}", "0", 1000 + i // 300) for i in range(600)]
    rows += [("1", "n5", 2000), ("m", "n7", 2001), ("2", "n9", 2002)]
    check_sets(rows, model, False, 1)


@pytest.mark.parametrize("takes_over", [False, True])
@pytest.mark.parametrize(
    "model", ["fitness(2)", "product(fitness(4)^2, age(80)^1)", "product(fitness(2)^-1)"]
)
def test_fitness_long_after_a_nodes_last_link(model, takes_over):
    rows = random_rows(np.random.default_rng(5), steps=200, internal=0.6, tied=0.1)
    check_sets(rows, model, False, 1, takes_over=takes_over)


@pytest.mark.parametrize("tilt", [-0.3, 0.25])
def test_assortativity_for_choosers_of_every_size(tilt):
    hubs = [
        (hub, leaf, 0) for hub, size in enumerate((70, 20, 9, 4)) for leaf in range(5, 5 + size)
    ]
    rows = [*hubs, (4, 5, 1), (5, 6, 2), (0, 3, 3)]
    model = f"degree then product(degree^0.5, assortativity^{tilt})"
    check_links(rows, model, False)
    check_sets(rows, model, False, 2)


@pytest.mark.parametrize("directed", [False, True])
def test_a_past_that_is_copied_grows_what_one_that_is_replayed_does(directed):
    model = "0.3*activity(20) + 0.2*product(activity(5)^1.5) + 0.2*triangles + 0.3*closure"
    net = gt.growth.simulate(
        model, nodes=60, links_per_node=2, internal_links=2, directed=directed, rng=1
    )
    history, laws = History(net), stages_of(model)[0].laws
    pace, past = OuterBootstrap.of(history, history.scored), Past(history.log)
    for seed in range(4):
        plan, _ = pace.continued(50, np.random.default_rng(seed))
        later, random = (past.batches, laws), partial(np.random.default_rng, seed)
        plain = simulator.fill(plan, [(0, {"new": simulator.BLIND}), later], directed, random())
        assert np.array_equal(simulator.fill(plan, [later], directed, random(), past=past), plain)


@pytest.mark.parametrize("directed", [False, True])
def test_links_of_one_batch_are_drawn_without_replacement(directed):
    rows = [(0, 1, 0), (1, 2, 0), (2, 3, 0), (1, 4, 0)]
    like = network_of([*rows, (0, 3, 1), (4, 2, 1)], directed)
    graph, law = slow.graph_of(named(rows), directed), slow.law_of("degree")
    key = tuple if directed else frozenset
    one = {key(pair): slow.link_chance(graph, law, *pair) for pair in graph.free_pairs()}
    chances = {
        frozenset((a, b)): one[a] * one[b] * (1 / (1 - one[a]) + 1 / (1 - one[b]))
        for a, b in combinations(one, 2)
    }
    twins = (slow.rows_of(gt.growth.simulate("degree", like=like, rng=i)) for i in range(800))
    counts = Counter(frozenset(key(row[:2]) for row in twin[-2:]) for twin in twins)
    check_distribution(counts, chances)
