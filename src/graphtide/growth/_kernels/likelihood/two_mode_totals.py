"""``totals.weigh_choices`` for two modes. A pass weighs one side, and serves the draws from it."""

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.growth._kernels.likelihood.running_totals import (
    RunningTotals,
    blank_totals,
    bring_node,
    count_batch,
    fading,
    next_epoch,
    reweigh,
    total_seen,
    total_weight,
    weigh_afresh,
    weight_seen,
)
from graphtide.growth._kernels.likelihood.side_sums import (
    NewestFirst,
    blank_order,
    keep_order,
    sum_on_side,
)
from graphtide.growth._kernels.likelihood.totals import (
    TermColumns,
    floor_of,
    push,
    record,
    share_of,
    weigh_sets,
)
from graphtide.growth._kernels.link_log import NO_TRIANGLES, ChoiceEvents, LinkLog, OrientedLinks
from graphtide.growth._kernels.node_weights import DEGREE, LAST, NodeWeights, ends_in_review
from graphtide.numerics.jit import bare_kernel, inlined
from graphtide.numerics.two_sum import Sum, plus


def weigh_choices_on_side(
    log: LinkLog,
    events: ChoiceEvents,
    oriented: OrientedLinks | None,
    joined: Ints,
    side: int,
    weights: NodeWeights,
    out: TermColumns,
) -> None:
    """For newcomers, ``oriented`` is None. ``joined`` gives each pair's link."""
    nodes = int(log.batch_nodes[-1])
    for by in range(1, weights.table.shape[1]) or [0]:
        running = blank_totals(weights, by, nodes, oriented is not None, side)
        order = blank_order(weights, nodes, joined)
        if oriented is None:
            weigh_sets(log, events, NO_TRIANGLES, running, order, out)
        else:
            _weigh_ends(log, events, oriented, NO_TRIANGLES, running, order, out)


@bare_kernel
def _weigh_ends(
    log: LinkLog,
    events: ChoiceEvents,
    oriented: OrientedLinks,
    triangles: tuple[Ints, Ints],
    running: RunningTotals,
    order: NewestFirst,
    out: TermColumns,
) -> None:
    """Most of a side can be full, so the weight of those nodes has a running total too.

    One node often makes many links in a row. While it does, what it has pulled from its neighbours
    stays true, and they are not told its own weight.
    """
    side, first_event = running.side, events.batch_start[out.first_batch]
    draws, others = 2 if log.directed else 4, log.tail if side else log.head
    epoch, highest, full, full_weight = 0, 0.0, 0, (0j, 0j)
    puller, entry, pulled = -1, 0, (0j, 0j)
    pusher, told, since, until = -1, 0j, 0, 0
    for batch in range(out.stop_batch):
        old, across = log.side_nodes[batch, side], log.side_nodes[batch, 1 - side]
        now, end = log.batch_start[batch], log.batch_start[batch + 1]
        floor = floor_of(running, highest)
        for event in range(
            max(events.batch_start[batch], first_event), events.batch_start[batch + 1]
        ):
            node = events.node[2 * event + side]
            if pusher >= 0 and pusher != node:
                push(oriented, running, pusher, told, epoch, since, until)
                pusher = -1
            # The tail is the first draw and the last, and the head those between.
            for draw in range(side, min(draws, 4 - side), 3 - 2 * side):
                drawn, limit, barred, candidates = -1, across, full_weight, old - full
                if draw & 1:
                    drawn, limit = events.node[2 * event + 1 - side], now
                    if drawn != puller:
                        puller, entry, pulled = drawn, oriented.start[drawn], (0j, 0j)
                    entry, pulled = _pull(oriented, running, drawn, entry, pulled, now, epoch)
                    bring_node(running, drawn, epoch)
                    barred = plus(plus(pulled, running.pushed[drawn, 0]), running.pushed[drawn, 1])
                    candidates = old - running.state[drawn, DEGREE]
                left = plus(total_seen(running, drawn, epoch), -barred[0])
                total = left[0] + (left[1] - barred[1])
                weight = weight_seen(running, drawn, node, epoch)
                if total.real < floor:
                    total, origin = sum_on_side(order, running, drawn, limit, -np.inf)
                    weight = weigh_afresh(running, drawn, node, origin)
                probability = share_of(weight, total) if total.real > 0 else 1 / candidates + 0j
                row = draws * (event - first_event) + draw
                record(out.chosen, row, out.param, running.by, probability)

        changed, before = count_batch(running, log, triangles, batch), epoch
        epoch, highest = next_epoch(running, changed, epoch, highest)
        is_all_new = epoch != before or ends_in_review(running.weights, batch)
        for link in range(now, end):
            if others[link] != puller or is_all_new:
                puller = -1
        if pusher >= 0 and epoch != before:
            push(oriented, running, pusher, told, before, since, until)
            pusher = -1
        kept, targets = fading(epoch - before), log.side_nodes[batch + 1, 1 - side]
        if targets > across:
            full, kept = 0, 0.0
        full_weight = full_weight[0] * kept, full_weight[1] * kept
        for node in running.touched[:changed]:
            weight, was = reweigh(running, node, epoch)
            if node != pusher:
                if pusher >= 0:
                    push(oriented, running, pusher, told, epoch, since, until)
                pusher, told, since = node, was, now
            until, highest = end, max(highest, total_weight(running))
            if running.state[node, DEGREE] == targets:
                full, full_weight = full + 1, plus(full_weight, weight)
                if running.state[node, LAST] != end:
                    # It was full already, and a review has changed its weight.
                    full, full_weight = full - 1, plus(full_weight, -was)
        keep_order(order, running, log, batch, changed)


@inlined
def _pull(
    oriented: OrientedLinks,
    running: RunningTotals,
    drawn: int,
    entry: int,
    pulled: Sum,
    now: int,
    epoch: int,
) -> tuple[int, Sum]:
    """Add the neighbours that ``drawn`` keeps, from ``entry`` on. Returns where it stopped too."""
    while entry < oriented.start[drawn + 1] and oriented.entry[entry, 1] < now:
        pulled = plus(pulled, weight_seen(running, drawn, oriented.entry[entry, 0], epoch))
        entry += 1
    return entry, pulled
