"""How high a law, and the usual link predictors, rank the links that really came."""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.growth._kernels.forecast.probabilities import tied_ranks
from graphtide.growth.data.history import History
from graphtide.growth.drawing.simulator import Laws
from graphtide.growth.forecasting._probabilities import Snapshot
from graphtide.growth.forecasting._records import Ranking
from graphtide.growth.model.law import Role

METHODS = ("law", "preferential_attachment", "common_neighbours", "adamic_adar")
TWO_MODE_METHODS = ("law", "preferential_attachment", "four_cycles", "random_walk")
"""Nodes of different sides have no common neighbour, so these take a step more."""
_FEWEST_RANKED = 200
_WORK = 1_000_000_000
"""Ranking a link can cost a pass over the graph. This bounds links ranked times graph size."""
_USUAL_TERMS = 20
"""A law with more has fewer links ranked, in proportion."""
_WORK_OF_WALKS, _FEWEST_BATCHES = 5_000_000_000, 20
"""Some terms must follow every walk from every node, at each batch that has a ranked link."""
_TWO_MODE_COST = 8
"""With the longer walks of two modes, ranking a link costs about so many times as much."""


class Ranks(NamedTuple):
    reciprocal: Floats  # [link, method]: the mean over its ranked ends
    is_internal: Bools  # [link]
    alone: Floats  # [newcomer's link, method]: with the newcomer's other partners hidden
    of: int
    """How many links could have been ranked."""
    methods: tuple[str, ...]


def rank_links(
    history: History,
    laws: Laws,
    first_batch: int,
    rng: np.random.Generator,
    most: int | None = None,
) -> Ranks:
    """Rank each old end of each link from ``first_batch`` on, or of a sample of ``most`` links.

    Every method sees the graph before the link's batch, and a newcomer's other old partners.
    """
    log = history.log
    batch_of = np.repeat(np.arange(len(history.times)), np.diff(log.batch_start))
    old = log.batch_nodes[batch_of]
    links = np.flatnonzero((batch_of >= first_batch) & (np.minimum(log.tail, log.head) < old))
    available = len(links)
    methods, cost = (TWO_MODE_METHODS, _TWO_MODE_COST) if history.sides else (METHODS, 1)
    terms = max(len(law.terms) for law in laws.values())
    work = _WORK // cost * _USUAL_TERMS // max(terms, _USUAL_TERMS)
    most = most or max(work // (len(log.tail) + len(history.degree)), _FEWEST_RANKED)
    snapshot = Snapshot(history, laws)
    if extra := max(map(snapshot.cost, history.roles())):
        # That cost comes once a batch.
        batches = max(int(_WORK_OF_WALKS / extra), _FEWEST_BATCHES)
        most = min(most, batches) if len(history.times) - first_batch > batches else most
    if available > most:
        links = np.sort(rng.choice(links, most, replace=False))
    is_internal = (np.maximum(log.tail, log.head) < old)[links]
    reciprocal, alone = np.empty((2, len(links), len(methods)))
    early: dict[tuple[int, Role, int], Floats] = {}
    for row, link in enumerate(links):
        snapshot.move_to(int(batch_of[link]))
        tail, head = int(log.tail[link]), int(log.head[link])
        if is_internal[row]:
            ends = _of_end(snapshot, tail, head, True), _of_end(snapshot, head, tail, False)
            reciprocal[row] = np.mean(ends, axis=0)
            continue
        newcomer, chosen = max(tail, head), min(tail, head)
        others = _partners(history, snapshot.batch, newcomer, newcomer == tail)
        others = others[others != chosen]
        reciprocal[row] = alone[row] = _of_partner(snapshot, newcomer, chosen, others)
        if len(others):
            role, nothing = snapshot.draws_of(newcomer)[0], np.zeros(snapshot.old)
            key = snapshot.batch, role, newcomer if snapshot.reads_groups(role) else -1
            if key not in early:
                first = snapshot.partners(newcomer)
                early = {other: kept for other, kept in early.items() if other[1] != role}
                early[key] = first + snapshot.second_partners(newcomer, first)
            alone[row] = _reciprocal_ranks(snapshot, chosen, early[key], nothing, nothing)
    return Ranks(reciprocal, is_internal, alone[~is_internal], available, methods)


def _partners(history: History, batch: int, newcomer: int, outward: bool) -> Ints:
    sets = history.events[history.new_roles[not outward if history.sides else 0]]
    events = slice(*sets.batch_start[batch : batch + 2])
    same_way = sets.outward[events] == outward if history.log.directed else True
    event = events.start + np.flatnonzero((sets.newcomer[events] == newcomer) & same_way)[0]
    return sets.node[sets.start[event] : sets.start[event + 1]]


def _of_end(snapshot: Snapshot, given: int, chosen: int, outward: bool) -> list[float]:
    near = snapshot.neighbours(given)
    common = snapshot.adjacent_to(near, 1.0)
    probabilities = snapshot.links_of(given, outward, common)
    if snapshot.two_mode:
        return _reciprocal_ranks(
            snapshot, chosen, probabilities, *_two_steps_on(snapshot, near, common)
        )
    weighted = snapshot.adjacent_to(near, 1 / np.log(np.maximum(snapshot.degree[near], 2)))
    return _reciprocal_ranks(snapshot, chosen, probabilities, common, weighted)


def _of_partner(snapshot: Snapshot, newcomer: int, chosen: int, others: Ints) -> list[float]:
    common, probabilities = snapshot.adjacent_to(others, 1.0), snapshot.partners(newcomer, others)
    if snapshot.two_mode:
        return _reciprocal_ranks(
            snapshot, chosen, probabilities, *_two_steps_on(snapshot, others, common)
        )
    weighted = snapshot.adjacent_to(others, 1 / np.log(snapshot.degree[others] + 1.0))
    return _reciprocal_ranks(snapshot, chosen, probabilities, common, weighted)


def _two_steps_on(snapshot: Snapshot, partners: Ints, one_step: Floats) -> tuple[Floats, Floats]:
    """For each node, the paths of two steps from ``partners``, and a random walk's weight."""
    walked = snapshot.adjacent_to(partners, 1 / snapshot.degree[partners])
    return snapshot.step(one_step), snapshot.step(walked / snapshot.degree)


def _reciprocal_ranks(
    snapshot: Snapshot, chosen: int, probabilities: Floats, common: Floats, weighted: Floats
) -> list[float]:
    # Importing this at the top would add a quarter of a second to every fit.
    from scipy.special import digamma

    methods = probabilities, snapshot.degree.astype(np.float64), common, weighted
    first, last = np.array([tied_ranks(scores, probabilities, chosen) for scores in methods]).T
    # The mean of 1/rank over the tied places. One over their mean would lose to any guess.
    return list((digamma(last + 1) - digamma(first)) / (last + 1 - first))


def rankings(ranks: Ranks) -> tuple[Ranking, ...]:
    """Each method's mean reciprocal rank, and the law's lead over it."""

    def mean(values: Floats) -> float | None:
        return float(values.mean()) if len(values) else None

    def error(values: Floats) -> float:
        return float(values.std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else math.nan

    law = ranks.reciprocal[:, 0]
    return tuple(
        Ranking(
            method,
            float(values.mean()),
            mean(values[ranks.is_internal]),
            mean(values[~ranks.is_internal]),
            mean(alone),
            float((law - values).mean()),
            error(law - values),
        )
        for method, values, alone in zip(
            ranks.methods, ranks.reciprocal.T, ranks.alone.T, strict=True
        )
    )
