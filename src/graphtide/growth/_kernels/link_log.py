"""A history as flat arrays: its links by batch, and the choices that they stand for."""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Ints, Times
from graphtide.numerics import pair_table
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import bare_kernel, inlined, prefetch

_AHEAD = 24

ONE_MODE = np.empty(0, np.int8)
"""Stands for the nodes' sides where there are none."""
NO_TRIANGLES: tuple[Ints, Ints] = (np.empty(0, np.int64), np.empty(0, np.int32))


@by_reference
class LinkLog(NamedTuple):
    """Links in time order. A batch is the links that share a time.

    Nodes are numbered as they arrive, so the old nodes of a batch are ``range(batch_nodes[b])``.
    With two modes, every tail is on side 0 and every head on side 1, directed or not.
    """

    tail: Ints  # [link]
    head: Ints  # [link]
    is_new_pair: Bools  # [link]: false only for the second direction of a directed pair
    batch_start: Ints  # [batch + 1]
    batch_nodes: Ints  # [batch + 1]
    directed: bool
    side: Ints = ONE_MODE  # [node]
    side_nodes: Ints = np.empty((0, 2), np.int32)  # [batch + 1, side]; empty with one mode


@by_reference
class ChoiceEvents(NamedTuple):
    """The events of one role. An event is a newcomer's set of partners, or an internal link."""

    batch_start: Ints  # [batch + 1] -> event
    start: Ints  # [event + 1] -> choice
    node: Ints  # [choice]
    newcomer: Ints  # [event]; empty for internal links
    outward: Bools  # [event]: the newcomer is the source; empty for internal links


PULL, PUSH, NEW_PAIR = 1, 2, 4


class OrientedLinks(NamedTuple):
    """Each link, kept by whichever end has fewer links in the end, in time order.

    A sum over a node's neighbours pulls from the entries that it keeps, and the other neighbours
    push their changes to it. No node keeps over sqrt(2m) entries, so hubs cost no more than others.
    """

    start: Ints  # [node + 1]
    entry: Ints  # [link, (other end, link index, flags)]


def count_sides(side: Ints, batch_nodes: Ints) -> Ints:
    """[batch + 1, side]: the nodes of each side before each batch, and then in all."""
    second = np.append(0, np.cumsum(side, dtype=np.int32))[batch_nodes]
    return np.column_stack([batch_nodes - second, second]).astype(np.int32)


@inlined
def old_nodes(log: LinkLog, batch: int, side: int) -> int:
    """How many there are on ``side`` or, with one mode, in all."""
    return log.side_nodes[batch, side] if len(log.side) else log.batch_nodes[batch]


def batch_starts(time: Times) -> Ints:
    """Where each run of one time begins, and then the end."""
    boundaries = np.flatnonzero(time[1:] != time[:-1]) + 1
    return np.concatenate([[0], boundaries, [len(time)]], dtype=np.int32)[: len(time) + 1]


def number_by_arrival(
    source: Ints, target: Ints, batch_start: Ints, number: Ints, known: int = 0
) -> tuple[Ints, Ints, Ints, Ints]:
    """Tails, heads, the node count before each batch, and each new node's index in the network.

    ``number`` is kept up to date. It is -1 for all but the ``known`` nodes that came earlier.
    """
    tail, head = np.empty(len(source), np.int32), np.empty(len(source), np.int32)
    batch_nodes = np.full(len(batch_start), known, np.int32)
    original = np.empty(min(len(number), 2 * len(source)), np.int32)
    source, target = np.ascontiguousarray(source), np.ascontiguousarray(target)
    _number(source, target, batch_start, number, tail, head, batch_nodes, original)
    return tail, head, batch_nodes, original[: batch_nodes[-1] - known]


@bare_kernel
def _number(
    source: Ints,
    target: Ints,
    batch_start: Ints,
    number: Ints,
    tail: Ints,
    head: Ints,
    batch_nodes: Ints,
    original: Ints,
) -> None:
    nodes = known = batch_nodes[0]
    for batch in range(len(batch_start) - 1):
        for link in range(batch_start[batch], batch_start[batch + 1]):
            ahead = min(link + _AHEAD, len(source) - 1)
            prefetch(number, source[ahead])
            prefetch(number, target[ahead])
            for name in (source[link], target[link]):
                if number[name] < 0:
                    number[name] = nodes
                    original[nodes - known] = name
                    nodes += 1
            tail[link], head[link] = number[source[link]], number[target[link]]
        batch_nodes[batch + 1] = nodes


def split_into_events(log: LinkLog) -> tuple[ChoiceEvents, ChoiceEvents]:
    """The newcomers' sets, and the internal links."""
    # Room for the most that there could be. Pages that are never written take no memory.
    links, nodes = len(log.tail), int(log.batch_nodes[-1] - log.batch_nodes[0])
    sets = ChoiceEvents(
        np.zeros(len(log.batch_start), np.int32),
        np.zeros(2 * nodes + 1, np.int32),
        np.empty(links, np.int32),
        np.empty(2 * nodes, np.int32),
        np.empty(2 * nodes, np.bool_),
    )
    pairs_before, ends = np.zeros(len(log.batch_start), np.int32), np.empty(2 * links, np.int32)
    _split(log, np.zeros(2 * nodes, np.int32), sets, pairs_before, ends)
    count, pairs = int(sets.batch_start[-1]), int(pairs_before[-1])
    return ChoiceEvents(
        sets.batch_start,
        sets.start[: count + 1],
        sets.node[: sets.start[count]],
        sets.newcomer[:count],
        sets.outward[:count],
    ), ChoiceEvents(
        pairs_before,
        np.arange(0, 2 * pairs + 1, 2, dtype=np.int32),
        ends[: 2 * pairs],
        np.empty(0, np.int32),
        np.empty(0, np.bool_),
    )


@bare_kernel
def _split(log: LinkLog, cursor: Ints, sets: ChoiceEvents, pairs_before: Ints, ends: Ints) -> None:
    """Within each batch, a counting sort of the old partners by (newcomer, direction)."""
    count = pairs = 0
    for batch in range(len(log.batch_start) - 1):
        old, links = log.batch_nodes[batch], (log.batch_start[batch], log.batch_start[batch + 1])
        for link in range(*links):
            tail, head = log.tail[link], log.head[link]
            if tail < old and head < old:
                ends[2 * pairs], ends[2 * pairs + 1] = tail, head
                pairs += 1
            elif tail < old or head < old:
                cursor[2 * (max(tail, head) - old) + (log.directed and tail < old)] += 1
        keys = 2 * (log.batch_nodes[batch + 1] - old)
        for key in range(keys):
            if cursor[key]:
                sets.newcomer[count], sets.outward[count] = old + key // 2, key % 2 == 0
                sets.start[count + 1] = sets.start[count] + cursor[key]
                cursor[key] = sets.start[count]
                count += 1
        for link in range(*links):
            tail, head = log.tail[link], log.head[link]
            if (tail < old) != (head < old):
                key = 2 * (max(tail, head) - old) + (log.directed and tail < old)
                sets.node[cursor[key]] = min(tail, head)
                cursor[key] += 1
        for key in range(keys):
            cursor[key] = 0
        sets.batch_start[batch + 1], pairs_before[batch + 1] = count, pairs


def some_events(events: ChoiceEvents, kept: Bools) -> ChoiceEvents:
    sizes, of_sets = np.diff(events.start), kept[: len(events.newcomer)]
    return ChoiceEvents(
        np.append(0, np.cumsum(kept))[events.batch_start].astype(np.int32),
        np.append(0, np.cumsum(sizes[kept])).astype(np.int32),
        events.node[np.repeat(kept, sizes)],
        events.newcomer[of_sets],
        events.outward[of_sets],
    )


def count_degrees(log: LinkLog) -> Ints:
    degree = np.zeros(log.batch_nodes[-1], np.int32)
    for ends in (log.tail, log.head):
        count_into(ends, degree)
    return degree


@bare_kernel
def count_into(nodes: Ints, counts: Ints) -> None:
    for position in range(len(nodes)):
        counts[nodes[position]] += 1


def index_pairs(log: LinkLog) -> Ints:
    """A table from each pair of a two-mode history to its link."""
    table = pair_table.pair_table(len(log.tail))
    _fill_pairs(log, table)
    return table


@bare_kernel
def _fill_pairs(log: LinkLog, table: Ints) -> None:
    for link in range(len(log.tail)):
        pair_table.put(table, log.tail[link], log.head[link], link)


def orient_links(log: LinkLog, degree: Ints) -> OrientedLinks:
    start, entry = np.zeros(len(degree) + 2, np.int32), np.empty((len(log.tail), 3), np.int32)
    _fill_oriented(log, degree, start, entry)
    return OrientedLinks(start[:-1], entry)


@bare_kernel
def _fill_oriented(log: LinkLog, degree: Ints, start: Ints, entry: Ints) -> None:
    for filling in (False, True):
        for link in range(len(log.tail)):
            tail, head = log.tail[link], log.head[link]
            tail_keeps = degree[tail] <= degree[head]
            keeper = tail if tail_keeps else head
            if not filling:
                start[keeper + 2] += 1
                continue
            # A source may not choose its out-neighbours, so only the tail needs the sum.
            flags = (PULL if tail_keeps else PUSH) if log.directed else PULL | PUSH
            row = start[keeper + 1]
            entry[row, 0], entry[row, 1] = head if tail_keeps else tail, link
            entry[row, 2] = flags | NEW_PAIR * log.is_new_pair[link]
            start[keeper + 1] += 1
        if not filling:
            for node in range(1, len(start)):
                start[node] += start[node - 1]


def count_candidates(log: LinkLog, events: ChoiceEvents, batches: range) -> Ints:
    """How many nodes each draw of an internal link could take, ordered as by ``weigh_choices``."""
    nodes, (first, stop) = log.batch_nodes[-1], events.batch_start[[batches.start, batches.stop]]
    candidates = np.empty((stop - first, 2 if log.directed else 4), np.int32)
    taken, nodes_with = np.zeros(nodes, np.int32), np.zeros((2, nodes + 1), np.int32)
    _count_candidates(log, events, first, batches.stop, taken, nodes_with, candidates)
    return candidates.ravel()


@bare_kernel
def _count_candidates(
    log: LinkLog,
    events: ChoiceEvents,
    first: int,
    stop_batch: int,
    taken: Ints,
    nodes_with: Ints,
    out: Ints,
) -> None:
    """``nodes_with[side, k]`` counts the nodes that have ``taken`` k targets, for k above 0."""
    two_mode = int(len(log.side) > 0)
    for batch in range(stop_batch):
        for event in range(max(events.batch_start[batch], first), events.batch_start[batch + 1]):
            for end in range(out.shape[1] // 2):
                targets = old_nodes(log, batch, 1 - end) - (1 - two_mode)
                full = nodes_with[end * two_mode, targets]
                out[event - first, 2 * end] = old_nodes(log, batch, end) - full
                out[event - first, 2 * end + 1] = targets - taken[events.node[2 * event + end]]
        for link in range(log.batch_start[batch], log.batch_start[batch + 1]):
            for end in range(out.shape[1] // 2):
                node = log.head[link] if end else log.tail[link]
                nodes_with[end * two_mode, taken[node]] -= 1
                taken[node] += 1
                nodes_with[end * two_mode, taken[node]] += 1
