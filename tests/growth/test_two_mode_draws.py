"""The simulator's draws from two modes, against the slow twin's exact chances."""

from collections import Counter
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import graphtide as gt
from graphtide.growth._kernels.simulate.draws import OPEN, LinkPlan
from graphtide.growth.data.history import History
from graphtide.growth.drawing import simulator
from graphtide.growth.model.attributes import Attributes
from graphtide.growth.simulation.stages import stages_of
from tests.growth.test_draws import DRAWS, EXTREME, check_distribution
from tests.reference import growth as slow

SIDES = ("user", "film")
LAWS = slow.TWO_MODE_LAWS + EXTREME
SMALL = slow.random_two_mode_rows(np.random.default_rng(3), steps=16, most_partners=3)


def drawn_after(rows, model, directed, size=None, side=0):
    """Count many sets of ``size`` partners for newcomers of ``side``, or internal links."""
    history = History(slow.network_of(rows, directed, sides=SIDES))
    log = history.log
    old, links = int(log.batch_nodes[-1]), len(log.tail)
    newcomers = np.repeat(old + np.arange(DRAWS), size) if size else np.full(DRAWS, OPEN)
    step = -1 if side else 1

    def after_the_history(own, other):
        ends = zip((log.tail, log.head), (own, other)[::step], strict=True)
        return [np.concatenate(pair, dtype=np.int32) for pair in ends]

    plan = LinkPlan(
        *after_the_history(newcomers, np.full(len(newcomers), OPEN)),
        np.append(log.batch_start, np.int32(links + len(newcomers))),
        np.append(log.batch_nodes, np.int32(old + DRAWS)),
        np.append(log.side, np.full(DRAWS, side, np.int8)),
    )
    # In a shadow, links of one batch don't bar each other. Its last batch is never drawn against.
    filler = old + np.arange(len(newcomers)) % DRAWS
    tail, head = after_the_history(filler, np.full(len(filler), np.argmax(log.side != side)))
    labels = [history.label_of(node) for node in range(old)]
    attributes = Attributes(pl.DataFrame(map(slow.attributes_of, labels + [None] * DRAWS)))
    tail, head = simulator.fill(
        plan,
        [(0, stages_of(model, sides=SIDES, signed=True)[0].laws)],
        directed,
        np.random.default_rng(7),
        attributes=attributes,
        shadowed=log._replace(tail=tail, head=head),
    )
    if size:
        events = np.sort((tail if side else head)[links:].reshape(-1, size), axis=1)
    else:
        events = np.column_stack([tail[links:], head[links:]])
    key, counts = frozenset if size else tuple, Counter(map(tuple, events.tolist()))
    return Counter({key(labels[node] for node in event): n for event, n in counts.items()})


def check_sets(rows, model, directed, size, side, written=None):
    graph, law = slow.graph_of(rows, directed, True), slow.law_of(model)
    sets = combinations(graph.on(1 - side), size)
    chances = {frozenset(each): slow.set_chance(graph, law, each) for each in sets}
    check_distribution(drawn_after(rows, written or model, directed, size, side), chances)


def check_links(rows, model, directed, written=None):
    graph, law = slow.graph_of(rows, directed, True), slow.law_of(model)
    chances = {pair: slow.link_chance(graph, law, *pair) for pair in graph.free_pairs()}
    check_distribution(drawn_after(rows, written or model, directed), chances)


def rows_between(pairs, a_time=3):
    return [(f"u{user}", f"m{film}", at // a_time) for at, (user, film) in enumerate(pairs)]


@pytest.mark.parametrize(("model", "directed"), LAWS)
def test_every_role(model, directed):
    check_sets(SMALL, model, directed, 3, 0)
    check_sets(SMALL, model, directed, 3, 1)
    check_links(SMALL, model, directed)


def test_each_role_follows_its_own_law():
    written = "new user: walk; new film: 0.5*recent(2) + 0.5*power(2); internal: roaming"
    check_sets(SMALL, "walk", False, 2, 0, written)
    check_sets(SMALL, "0.5*recent(2) + 0.5*power(2)", False, 2, 1, written)
    check_links(SMALL, "roaming", False, written)


def test_a_side_with_no_law_follows_the_other_sides_newcomers():
    check_sets(SMALL, "power(2)", False, 2, 1, "internal: random; new user: power(2)")


@pytest.mark.parametrize(("model", "directed"), LAWS)
def test_a_nearly_complete_graph(model, directed):
    missing = {(0, 1), (0, 5), (2, 1), (3, 6), (3, 0)}
    pairs = [(user, film) for user in range(5) for film in range(7)]
    check_links(rows_between(pair for pair in pairs if pair not in missing), model, directed)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("density", [0.15, 0.5])
def test_closure_among_hubs(density, directed):
    rng = np.random.default_rng(5)
    linked = rng.random((12, 20)) < density
    linked[0, :17] = linked[:10, 0] = True
    rows = rows_between(rng.permutation(np.argwhere(linked)).tolist())
    check_links(rows, "closure", directed)
    for side in (0, 1):
        check_sets(rows, "closure", directed, 2, side)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    "model", ["-0.2*random + 1.2*degree", "1.1*random + -0.3*power(0.5) + 0.2*closure"]
)
def test_signed_weights(model, directed):
    full = rows_between([(0, 0), (0, 1), (0, 2), (0, 3), (1, 0), (2, 0), (1, 1), (3, 0), (3, 2)])
    for rows in (SMALL, full):
        check_sets(rows, model, directed, 2, 0)
        check_sets(rows, model, directed, 2, 1)
        check_links(rows, model, directed)


def test_a_side_that_stopped_growing_keeps_its_own_clock():
    rows = rows_between([(0, 0), (1, 1), (2, 2), *((user, user % 3) for user in range(3, 40))], 1)
    check_sets(rows, "age(0.02)", False, 1, 0)
    check_links(rows, "age(0.02)", False)


@pytest.mark.parametrize("directed", [False, True])
def test_links_of_one_batch_are_drawn_without_replacement(directed):
    rows = rows_between([(0, 0), (0, 1), (1, 1), (2, 2), (0, 2)], 5)
    like = slow.network_of([*rows, ("u1", "m0", 1), ("u2", "m1", 1)], directed, sides=SIDES)
    graph, law = slow.graph_of(rows, directed, True), slow.law_of("degree")
    one = {pair: slow.link_chance(graph, law, *pair) for pair in graph.free_pairs()}
    chances = {
        frozenset((a, b)): one[a] * one[b] * (1 / (1 - one[a]) + 1 / (1 - one[b]))
        for a, b in combinations(one, 2)
    }
    twins = (slow.rows_of(gt.growth.simulate("degree", like=like, rng=i)) for i in range(400))
    check_distribution(Counter(frozenset(row[:2] for row in twin[-2:]) for twin in twins), chances)
