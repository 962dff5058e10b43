"""One pass over a history that gives a term's weight of each chosen node, and of its rivals.

The term's total is kept up to date as links arrive, so no draw looks at all the candidates. Only a
draw whose candidates are lost in the rounding of that total is summed node by node.
"""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.likelihood.running_totals import (
    EPOCH_SPAN,
    RunningTotals,
    blank_totals,
    boosted,
    bring_node,
    count_batch,
    next_epoch,
    reweigh,
    sum_afresh,
    total_seen,
    total_weight,
    weigh_afresh,
    weight_seen,
)
from graphtide.growth._kernels.likelihood.side_sums import NewestFirst, keep_order, sum_on_side
from graphtide.growth._kernels.link_log import PULL, PUSH, ChoiceEvents, LinkLog, OrientedLinks
from graphtide.growth._kernels.node_weights import (
    DEGREE,
    OUT_DEGREE,
    UNRELATED,
    NodeWeights,
    clock_exponent,
    has_clock,
    relation,
)
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import bare_kernel, inlined, prefetch, subroutine
from graphtide.numerics.two_sum import add_to, difference, plus

_PULLS_AHEAD = 8


@by_reference
class TermColumns(NamedTuple):
    """Where a pass records one term, for the events of some batches.

    For newcomers, ``chosen`` gets each partner's weight and ``rest`` the weight of the old nodes
    outside the set. For internal links ``chosen`` gets the probability of each draw: the tail
    first, then the head; and, if undirected, the head first, then the tail.
    """

    first_batch: int
    stop_batch: int
    chosen: Floats  # [choice or draw, parameter]
    rest: Floats  # [event, parameter]
    param: int  # the term's weight, which its derivatives follow


def weigh_choices(
    log: LinkLog,
    events: ChoiceEvents,
    oriented: OrientedLinks | None,
    triangles: tuple[Ints, Ints],
    weights: NodeWeights,
    out: TermColumns,
    *,
    pushes: bool = True,
) -> None:
    """For newcomers, ``oriented`` is None. Each derivative takes a pass.

    Without ``pushes``, each node of ``oriented`` keeps every link that it may not choose again.
    """
    nodes = int(log.batch_nodes[-1])
    for by in range(1, weights.table.shape[1]) or [0]:
        running = blank_totals(weights, by, nodes, pushes and oriented is not None)
        if oriented is None:
            weigh_sets(log, events, triangles, running, None, out)
        else:
            _weigh_pairs(log, events, oriented, triangles, running, out, np.empty(nodes, np.int32))


@inlined
def floor_of(running: RunningTotals, highest: float) -> float:
    """The weight below which a sum cannot be trusted."""
    return running.doubt * max(highest, 1e-250) if highest or has_clock(running.weights, 0) else 0.0


@inlined
def record(table: Floats, row: int, param: int, by: int, value: complex) -> None:
    # The weight goes last, since with no derivative both have one place.
    table[row, param + by] = value.imag
    table[row, param] = value.real


@inlined
def share_of(weight: complex, total: complex) -> complex:
    probability = weight.real / total.real
    return complex(probability, (weight.imag - probability * total.imag) / total.real)


@subroutine
def _weigh_set_afresh(
    log: LinkLog,
    events: ChoiceEvents,
    batch: int,
    event: int,
    running: RunningTotals,
    order: NewestFirst | None,
    out: TermColumns,
    skipped: int,
) -> complex:
    """Record the partners' weights, and return that of the rest."""
    newcomer, first, last = events.newcomer[event], events.start[event], events.start[event + 1]
    top = -np.inf
    for choice in range(first, last):
        running.barred[events.node[choice]] = event + 1
        top = max(top, clock_exponent(running.weights, 0, running.state, events.node[choice], 0))
    # The scale is centred, so that partners far lighter than the heaviest don't underflow.
    origin = top - EPOCH_SPAN * 2
    if order is None:
        rest, origin = sum_afresh(running, log.batch_nodes[batch], newcomer, event + 1, origin)
    else:
        rest, origin = sum_on_side(order, running, newcomer, log.batch_start[batch + 1], origin)
    for choice in range(first, last):
        weight = weigh_afresh(running, newcomer, events.node[choice], origin)
        record(out.chosen, choice - skipped, out.param, running.by, weight)
    return rest


@bare_kernel
def weigh_sets(
    log: LinkLog,
    events: ChoiceEvents,
    triangles: tuple[Ints, Ints],
    running: RunningTotals,
    order: NewestFirst | None,
    out: TermColumns,
) -> None:
    """With one mode, ``order`` is None."""
    first_event = events.batch_start[out.first_batch]
    skipped = events.start[first_event]
    epoch, highest = 0, 0.0
    for batch in range(out.stop_batch):
        floor = floor_of(running, highest)
        for event in range(
            max(events.batch_start[batch], first_event), events.batch_start[batch + 1]
        ):
            newcomer, lightest = events.newcomer[event], np.inf
            left = total_seen(running, newcomer, epoch)
            for choice in range(events.start[event], events.start[event + 1]):
                weight = weight_seen(running, newcomer, events.node[choice], epoch)
                left, lightest = plus(left, -weight), min(lightest, weight.real)
                record(out.chosen, choice - skipped, out.param, running.by, weight)
            rest = left[0] + left[1]
            if rest.real + lightest < floor:
                rest = _weigh_set_afresh(log, events, batch, event, running, order, out, skipped)
            rest = complex(max(rest.real, 0.0), rest.imag)
            record(out.rest, event - first_event, out.param, running.by, rest)

        changed = count_batch(running, log, triangles, batch)
        epoch, highest = next_epoch(running, changed, epoch, highest)
        for position in range(changed):
            reweigh(running, running.touched[position], epoch)
            highest = max(highest, total_weight(running))
        if order is not None:
            keep_order(order, running, log, batch, changed)


@inlined
def _candidates_weight(
    oriented: OrientedLinks, running: RunningTotals, full: Ints, drawn: int, now: int, epoch: int
) -> complex:
    """The weight of all that an internal link may take after ``drawn`` (-1 for none)."""
    left = total_seen(running, drawn, epoch)
    if drawn < 0:
        for position in range(len(full)):
            left = plus(left, -weight_seen(running, drawn, full[position], epoch))
    elif total_weight(running) != 0:
        bring_node(running, drawn, epoch)
        left = plus(left, -weight_seen(running, drawn, drawn, epoch))
        if len(running.pushed):
            left = plus(plus(left, -running.pushed[drawn, 0]), -running.pushed[drawn, 1])
        for entry in range(oriented.start[drawn], oriented.start[drawn + 1]):
            if oriented.entry[entry, 1] >= now:
                break
            coming = oriented.entry[min(entry + _PULLS_AHEAD, len(oriented.entry) - 1), 0]
            prefetch(running.value, coming)
            if epoch:
                prefetch(running.state, coming)
            if oriented.entry[entry, 2] & PULL:
                left = plus(left, -weight_seen(running, drawn, oriented.entry[entry, 0], epoch))
    return left[0] + left[1]


@subroutine
def _weigh_draw_afresh(
    log: LinkLog, running: RunningTotals, full: Ints, batch: int, drawn: int, node: int, mark: int
) -> tuple[complex, complex]:
    """The weight of ``node``, and of all the candidates."""
    if drawn < 0:
        for position in range(len(full)):
            running.barred[full[position]] = mark
    else:
        running.barred[drawn] = mark
        for link in range(log.batch_start[batch]):
            if log.tail[link] == drawn:
                running.barred[log.head[link]] = mark
            elif log.head[link] == drawn and not log.directed:
                running.barred[log.tail[link]] = mark
    total, origin = sum_afresh(running, log.batch_nodes[batch], drawn, mark, -np.inf)
    return weigh_afresh(running, drawn, node, origin), total


@inlined
def push(
    oriented: OrientedLinks,
    running: RunningTotals,
    node: int,
    old: complex,
    epoch: int,
    first_link: int,
    stop_link: int,
) -> None:
    """These links changed a node's weight from ``old``. Tell the neighbours that don't pull it."""
    new = running.value[node]
    if new.real == 0 and old.real == 0:
        return
    change, untold = difference(new, old), first_link if new == old else 0
    for entry in range(oriented.start[node], oriented.start[node + 1]):
        other, link = oriented.entry[entry, 0], oriented.entry[entry, 1]
        if link >= stop_link:
            break
        if link >= untold and oriented.entry[entry, 2] & PUSH:
            bring_node(running, other, epoch)
            related = relation(running.weights, 0, other, node)
            if related != UNRELATED:
                told = boosted(running, related, old) if link < first_link else 0j
                add_to(running.pushed, other, difference(boosted(running, related, new), told))
            else:
                add_to(running.pushed, other, change if link < first_link else (new, 0j))


@inlined
def _look_ahead(log: LinkLog, oriented: OrientedLinks, running: RunningTotals, link: int) -> None:
    """Start to load what the next links will read, in two stages."""
    far, near = min(link + 12, len(log.tail) - 1), min(link + 6, len(log.tail) - 1)
    for node in (log.tail[far], log.head[far]):
        prefetch(oriented.start, node)
        prefetch(running.pushed, node)
    for node in (log.tail[near], log.head[near]):
        prefetch(oriented.entry, oriented.start[node])
        prefetch(oriented.entry, oriented.start[node] + 5)


@bare_kernel
def _weigh_pairs(
    log: LinkLog,
    events: ChoiceEvents,
    oriented: OrientedLinks,
    triangles: tuple[Ints, Ints],
    running: RunningTotals,
    out: TermColumns,
    full_nodes: Ints,
) -> None:
    """``full_nodes`` is room to list the nodes that can take no more links."""
    first_event = events.batch_start[out.first_batch]
    draws = 2 if log.directed else 4
    outgoing = OUT_DEGREE if log.directed else DEGREE
    epoch, full, highest, pushes = 0, 0, 0.0, len(running.pushed) > 0
    for batch in range(out.stop_batch):
        old, now = log.batch_nodes[batch], log.batch_start[batch]
        floor, barred = floor_of(running, highest), full_nodes[:full]
        for link in range(now, min(log.batch_start[batch + 1], now + 6 * pushes)):
            _look_ahead(log, oriented, running, link)
        for event in range(
            max(events.batch_start[batch], first_event), events.batch_start[batch + 1]
        ):
            for draw in range(draws):
                end = (draw ^ (draw >> 1)) & 1  # tail, head, head, tail
                node = events.node[2 * event + end]
                drawn = events.node[2 * event + 1 - end] if draw & 1 else -1
                row = draws * (event - first_event) + draw
                total = _candidates_weight(oriented, running, barred, drawn, now, epoch)
                weight = weight_seen(running, drawn, node, epoch)
                if total.real < floor:
                    weight, total = _weigh_draw_afresh(
                        log, running, barred, batch, drawn, node, row + 1
                    )
                if total.real > 0:
                    probability = share_of(weight, total)
                else:
                    others = full if drawn < 0 else 1 + running.state[drawn, outgoing]
                    probability = complex(1.0 / (old - others), 0.0)
                record(out.chosen, row, out.param, running.by, probability)

        changed = count_batch(running, log, triangles, batch)
        epoch, highest = next_epoch(running, changed, epoch, highest)
        if log.batch_nodes[batch + 1] > old:
            full = 0
        for position in range(changed):
            node = running.touched[position]
            _, was = reweigh(running, node, epoch)
            if pushes:
                push(oriented, running, node, was, epoch, now, log.batch_start[batch + 1])
            highest = max(highest, total_weight(running))
            if running.state[node, outgoing] == log.batch_nodes[batch + 1] - 1:
                listed = False
                for slot in range(full):
                    listed |= full_nodes[slot] == node
                if not listed:
                    full_nodes[full] = node
                    full += 1
