"""Statistics that twins are judged on only at the end of the history."""

import math

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.growth.model.law import ENDS
from graphtide.network import first_appearances
from graphtide.numerics.adjacency import Adjacency, adjacency, degrees
from graphtide.numerics.cliques import peeled
from graphtide.numerics.distances import pairs_by_hops

_FEWEST_SOURCES, _MOST_SOURCES, _LINKS_IN_ALL_SEARCHES = 8, 64, 4_000_000


def final_statistics(
    tail: Ints, head: Ints, nodes: int, side: Ints, directed: bool
) -> dict[str, float]:
    """Of distinct links. All but reciprocity ignore direction. ``side`` is empty with one mode."""
    found, links = {}, len(tail)
    if directed and not len(side):
        simple = first_appearances(tail, head, False)
        tail, head = tail[simple], head[simple]
        found["reciprocity"] = 2 * (links - len(tail)) / links
    # A twin has the real counts of nodes and links, and so the same sources.
    count = np.clip(_LINKS_IN_ALL_SEARCHES // links, _FEWEST_SOURCES, _MOST_SOURCES)
    sources = np.unique(((np.arange(count) + 0.5) * nodes / count).astype(np.int64))
    lists = adjacency(tail, head, nodes)
    pairs, degree = pairs_by_hops(lists, sources), np.diff(lists.start)
    steps, paths = int(pairs @ np.arange(len(pairs))), int(pairs.sum())
    cores = core_numbers(tail, head, lists)
    found |= {
        "mean_distance": steps / paths if paths else math.nan,
        "max_core": float(cores.max()),
        "mean_core": float(cores.mean()),
    }
    if not len(side):
        return found | {"degree_gini": gini(degree)}
    return found | {f"{end}_degree_gini": gini(degree[side == at]) for at, end in enumerate(ENDS)}


def live_statistics(tail: Ints, head: Ints, nodes: int) -> dict[str, float]:
    """Of the links that are live at the end."""
    simple = first_appearances(tail, head, False)
    degree = degrees(tail[simple], head[simple], nodes)
    return {"live_nodes": float(np.count_nonzero(degree)), "live_max_degree": float(degree.max())}


def core_numbers(tail: Ints, head: Ints, lists: Adjacency) -> Ints:
    """In peeling order. A shell's first node has just its core number of later neighbours."""
    rank, nodes = peeled(lists), len(lists.start) - 1
    return np.maximum.accumulate(np.bincount(np.minimum(rank[tail], rank[head]), minlength=nodes))


def gini(values: Ints) -> float:
    """The mean difference between two of the values, over twice their mean."""
    count = len(values)
    weights = 2.0 * np.arange(count) - count + 1
    return float((weights * np.sort(values)).sum() / count / values.sum())
