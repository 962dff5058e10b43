"""The largest clique of a simple undirected graph, by branch and bound.

Nodes are ranked by peeling off the least connected. A clique then lies among the higher neighbours
of its lowest member, who are few even at a hub. Each such neighbourhood is searched as a matrix of
bits, and a greedy colouring bounds what a branch can reach, since a clique takes at most one node
of each colour.
"""

from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.core.ordering import stable_order
from graphtide.numerics.adjacency import Adjacency, adjacency, degrees, oriented
from graphtide.numerics.jit import inlined, kernel, trailing_zeros

WORK_LIMIT = 1_000_000_000
"""Operations on 64-bit words that a search may spend: a few seconds, and alike on any machine."""
_SHORT = 64
"""A neighbourhood of so many nodes is one word wide."""
_AFTER_FAILURE = 16
"""Once a search is cut short, the next and denser graph gets one part in so many of its share."""
_GREEDY_WORK = 5_000_000
"""What a search that was cut short may still spend on greedy cliques."""


class CliqueSize(NamedTuple):
    size: int
    is_exact: bool
    """False where the work ran out. A clique of ``size`` exists, and a larger one may too."""


def peeling_rank(source: Ints, target: Ints, node_count: int) -> Ints:
    """Each node's place in an order that leaves it at most its core number of later neighbours."""
    return peeled(adjacency(source, target, node_count))


def ranked_lists(source: Ints, target: Ints, node_count: int) -> tuple[Adjacency, Ints]:
    """Short lists that are ``oriented``, and their rank. Degree often does as well as peeling."""
    rank = degrees(source, target, node_count).astype(np.int32)
    lists = oriented(source, target, rank)
    if np.diff(lists.start).max(initial=0) <= _SHORT:
        return lists, rank
    rank = peeling_rank(source, target, node_count)
    return oriented(source, target, rank), rank


def peeled(lists: Adjacency) -> Ints:
    """``peeling_rank``, from lists that have each link at both ends."""
    degree = np.diff(lists.start).astype(np.int32)
    order = stable_order(degree).astype(np.int32)
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    counts = np.bincount(degree)
    _peel(lists.start, lists.neighbour, degree, order, rank, np.cumsum(counts) - counts)
    return rank


def top_cliques(
    lists: Adjacency,
    rank: Ints,
    stops: Ints,
    work_limit: int = WORK_LIMIT,
    triangles: Iterable[Ints] | None = None,
) -> list[CliqueSize]:
    """For each of the ascending ``stops``, the largest clique among that many links (0 for none).

    ``lists`` and ``rank`` are the ``ranked_lists`` of all the links. The stops share
    ``work_limit``, each passing on what it leaves. Each stop's ``triangles`` at each node rule
    most nodes out.
    """
    slot = np.full(len(rank), -1, np.int32)
    owner_of_link = np.empty(len(lists.link), np.int32)
    owner_of_link[lists.link] = np.repeat(
        np.arange(len(rank), dtype=np.int32), np.diff(lists.start)
    )
    length, searched = np.zeros((2, len(rank)), np.int64)
    sizes: list[CliqueSize] = []
    best = counted = spare = 0
    for stop, closed in zip_longest(stops.tolist(), triangles or ()):
        length += np.bincount(owner_of_link[counted:stop], minlength=len(rank))
        counted, best = stop, max(best, 2 if stop else 0)
        share = work_limit // (len(stops) - len(sizes)) // (_AFTER_FAILURE if spare < 0 else 1)
        roots = np.flatnonzero(length >= max(best, 2))
        width = int(length.max(initial=0))
        rows = np.empty((width, (width + 63) // 64), np.int64)
        graph = lists.start, length, lists.neighbour, rank
        if len(roots):
            # A huge clique is found at once at its lowest member, and not one node at a time.
            best = _search(*graph, length.argmax(0, keepdims=True), slot, rows, best, 0)[0]
        if closed is not None:
            # A larger clique has that many triangles at each member, and some of them are new.
            roots = roots[closed[roots] >= np.maximum(best * (best - 1) // 2, searched[roots] + 1)]
        # The innermost core goes first: its cliques set a bar that rules most other nodes out.
        roots = roots[np.argsort(-rank[roots], kind="stable")]
        best, spare = _search(*graph, roots, slot, rows, best, share)
        searched = closed if closed is not None and spare >= 0 else searched
        work_limit -= share - max(spare, 0)
        sizes.append(CliqueSize(best, spare >= 0))
    return sizes


@kernel
def _peel(start: Ints, neighbour: Ints, degree: Ints, order: Ints, rank: Ints, front: Ints) -> None:
    """``order`` stays sorted by remaining degree, and ``front[d]`` is where degree d begins."""
    for place in range(len(order)):
        node = order[place]
        for entry in range(start[node], start[node + 1]):
            other = neighbour[entry]
            if degree[other] > degree[node]:
                first = front[degree[other]]
                displaced = order[first]
                order[rank[other]], rank[displaced] = displaced, rank[other]
                order[first], rank[other] = other, first
                front[degree[other]] += 1
                degree[other] -= 1


@kernel
def _search(
    start: Ints,
    length: Ints,
    neighbour: Ints,
    rank: Ints,
    roots: Ints,
    slot: Ints,
    rows: Ints,
    best: int,
    work: int,
) -> tuple[int, int]:
    """The best size, and the work left over, which is negative if a search was cut short."""
    width, most_words = rows.shape
    members = np.empty(width, np.int64)
    # A row for each depth of the search. Only the rows that it reaches are ever touched.
    candidates = np.empty((width + 1, most_words), np.int64)
    branches = np.empty((width + 1, width), np.int64)
    colours = np.empty((width + 1, width), np.int64)
    untried = np.empty(width + 1, np.int64)
    scratch = np.empty((2, most_words), np.int64)
    greedy_work = _GREEDY_WORK
    for root in roots:
        count = length[root]
        if count < best:
            continue
        greedy_work -= count * count if work < 0 else 0
        if greedy_work < 0:
            break
        words = (count + 63) >> 6
        _order_members(neighbour, start[root], count, rank, members)
        _fill_rows(start, length, neighbour, members, count, words, slot, rows)
        for word in range(words):
            left = count - 64 * word
            candidates[0, word] = -1 if left >= 64 else ~(-1 << left)
            scratch[0, word] = candidates[0, word]
        best = max(best, 1 + _greedy_clique(rows, words, scratch))
        # At a given depth the clique in hand has depth + 1 nodes.
        depth, fresh = 0, True
        while depth >= 0 and count >= best:
            if fresh:
                listed, spent = _colour(
                    rows, words, candidates, depth, best - depth, scratch, branches, colours
                )
                untried[depth], fresh = listed, False
                work -= spent if depth else 0
            last = untried[depth] - 1
            if last < 0 or depth + 1 + colours[depth, last] <= best:
                depth -= 1
                continue
            if work <= 0:
                work = -1
                break
            node, untried[depth] = branches[depth, last], last
            candidates[depth, node >> 6] &= ~(1 << (node & 63))
            for word in range(words):
                candidates[depth + 1, word] = candidates[depth, word] & rows[node, word]
            depth, fresh = depth + 1, True
            best = max(best, depth + 1)
    return best, work


@inlined
def _order_members(neighbour: Ints, first: int, count: int, rank: Ints, members: Ints) -> None:
    """Highest rank first, which colours tightly. Insertion costs no more than filling the rows."""
    for index in range(count):
        node, place = neighbour[first + index], index
        while place and rank[members[place - 1]] < rank[node]:
            members[place] = members[place - 1]
            place -= 1
        members[place] = node


@inlined
def _fill_rows(
    start: Ints,
    length: Ints,
    neighbour: Ints,
    members: Ints,
    count: int,
    words: int,
    slot: Ints,
    rows: Ints,
) -> None:
    for one in range(count):
        slot[members[one]] = one
        for word in range(words):
            rows[one, word] = 0
    for one in range(count):
        first = start[members[one]]
        for entry in range(first, first + length[members[one]]):
            other = slot[neighbour[entry]]
            if other >= 0:
                rows[one, other >> 6] |= 1 << (other & 63)
                rows[other, one >> 6] |= 1 << (one & 63)
    for one in range(count):
        slot[members[one]] = -1


@inlined
def _greedy_clique(rows: Ints, words: int, scratch: Ints) -> int:
    """The size of a clique taken greedily from the nodes in ``scratch[0]``."""
    size = 0
    for word in range(words):
        while scratch[0, word]:
            node = 64 * word + trailing_zeros(scratch[0, word])
            size += 1
            for later in range(word, words):
                scratch[0, later] &= rows[node, later]
    return size


@inlined
def _colour(
    rows: Ints,
    words: int,
    candidates: Ints,
    depth: int,
    least_useful: int,
    scratch: Ints,
    branches: Ints,
    colours: Ints,
) -> tuple[int, int]:
    """Colour the candidates, and list those whose colour is high enough to beat the best."""
    listed = colour = 0
    spent = remaining = words
    for word in range(words):
        scratch[0, word] = candidates[depth, word]
    while remaining:
        colour += 1
        for word in range(words):
            scratch[1, word] = scratch[0, word]
        remaining = 0
        for word in range(words):
            while scratch[1, word]:
                bit = trailing_zeros(scratch[1, word])
                node = 64 * word + bit
                scratch[0, word] &= ~(1 << bit)
                scratch[1, word] &= ~(1 << bit)
                for later in range(word, words):
                    scratch[1, later] &= ~rows[node, later]
                spent += words
                if colour >= least_useful:
                    branches[depth, listed], colours[depth, listed] = node, colour
                    listed += 1
            remaining |= scratch[0, word]
    return listed, spent
