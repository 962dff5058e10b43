"""One term's weight of each node, and the sums of those weights, kept up to date as links arrive.

A weight travels with its derivative by one parameter, as the two parts of a complex number, so
that one addition serves both. What a draw may not choose is subtracted from a total, which can
cancel nearly all of it, so each sum is kept in a high and a low part.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphtide.core.arrays import Ints
from graphtide.growth._kernels.link_log import LinkLog
from graphtide.growth._kernels.node_weights import (
    BLANK,
    FITNESS,
    SAME,
    SPARE,
    UNRELATED,
    NodeWeights,
    blank_state,
    clock_exponent,
    count_link,
    count_triangle,
    ends_in_review,
    expect_entries,
    expect_node,
    has_clock,
    has_group,
    relation,
    table_entry,
    table_weight,
    touch,
)
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import inlined, prefetch, subroutine
from graphtide.numerics.two_sum import Sum, add_to, difference, plus

Weights = NDArray[np.complex128]

# Clock terms grow without bound. Values are stored relative to an epoch, each 2**256 times the
# last, and are brought up to date when they are next used. Scaling by a power of two is exact.
_EPOCH_BITS = 256
EPOCH_SPAN = _EPOCH_BITS * math.log(2)
_EPOCH = SPARE
_FADING = np.array([math.ldexp(1.0, -_EPOCH_BITS * epochs) for epochs in range(6)])

_TOTAL, _BLANKS, _GROUPS = 0, 1, 2
_LOOKAHEAD = 24
BOTH_ENDS = -1


@by_reference
class RunningTotals(NamedTuple):
    weights: NodeWeights
    by: int  # the parameter of `weights` that has the derivative, or 0 for none
    side: int  # the one whose nodes have any weight, or BOTH_ENDS for one mode
    doubt: float  # as `doubt_of` gives it
    state: Ints  # [node, column]
    value: Weights  # [node]
    pushed: Weights  # [node, (high, low)]: the sum over neighbours that push; may be empty
    sums: Weights  # [_TOTAL | _BLANKS | _GROUPS + group, (high, low)]
    sum_epoch: Ints
    touched: Ints  # the nodes that the last batch changed
    barred: Ints  # [node]: marks for an exact sum


def doubt_of(weights: NodeWeights) -> float:
    """The share of the largest total so far below which a sum may be lost in rounding."""
    values = weights.table[:, 0]
    if weights.group.max(initial=-1) >= 0:
        return 1e-7
    is_whole = FITNESS not in weights.key and (values == np.floor(values)).all()
    if weights.rates.any() or not is_whole or values.max() > 2**31:
        return 1e-18
    return 0.0  # sums of whole numbers are exact


def blank_totals(
    weights: NodeWeights, by: int, nodes: int, pushes: bool, side: int = BOTH_ENDS
) -> RunningTotals:
    sums = _GROUPS + int(weights.group.max(initial=-1)) + 1
    return RunningTotals(
        weights,
        by,
        side,
        doubt_of(weights),
        blank_state(nodes),
        np.zeros(nodes, np.complex128),
        np.zeros((nodes if pushes else 0, 2), np.complex128),
        np.zeros((sums, 2), np.complex128),
        np.zeros(sums, np.int32),
        np.empty(nodes, np.int32),
        np.zeros(nodes, np.int32),
    )


@inlined
def _scaled(value: complex, factor: float) -> complex:
    return complex(value.real * factor, value.imag * factor)


@inlined
def fading(epochs: int) -> float:
    return _FADING[min(epochs, len(_FADING) - 1)]


@inlined
def _fade(sums: Weights, row: int, factor: float) -> None:
    sums[row, 0], sums[row, 1] = _scaled(sums[row, 0], factor), _scaled(sums[row, 1], factor)


@inlined
def bring_node(running: RunningTotals, node: int, epoch: int) -> None:
    if epoch:
        factor = fading(epoch - running.state[node, _EPOCH])
        running.state[node, _EPOCH] = epoch
        running.value[node] = _scaled(running.value[node], factor)
        if len(running.pushed):
            _fade(running.pushed, node, factor)


@inlined
def _bring_sum(running: RunningTotals, row: int, epoch: int) -> None:
    if running.sum_epoch[row] != epoch:
        _fade(running.sums, row, fading(epoch - running.sum_epoch[row]))
        running.sum_epoch[row] = epoch


@inlined
def boosted(running: RunningTotals, related: int, value: complex) -> complex:
    if related == UNRELATED:
        return value
    boost = running.weights.boost
    slope = value.imag + boost[0, related, running.by] * value.real if running.by else 0.0
    return _scaled(complex(value.real, slope), boost[0, related, 0])


@inlined
def weight_seen(running: RunningTotals, drawn: int, node: int, epoch: int) -> complex:
    """The weight of ``node`` as a candidate after ``drawn`` (-1 for none)."""
    value = running.value[node]
    if epoch:
        value = _scaled(value, fading(epoch - running.state[node, _EPOCH]))
    return boosted(running, relation(running.weights, 0, drawn, node), value)


@inlined
def total_seen(running: RunningTotals, drawn: int, epoch: int) -> Sum:
    """The sum of ``weight_seen`` over all old nodes."""
    total = running.sums[_TOTAL, 0], running.sums[_TOTAL, 1]
    if has_group(running.weights, 0, drawn):
        for related in (SAME, BLANK):
            row = _GROUPS + running.weights.group[0, drawn] if related == SAME else _BLANKS
            _bring_sum(running, row, epoch)
            part = running.sums[row, 0] + running.sums[row, 1]
            total = plus(plus(total, -part), boosted(running, related, part))
    return total


@inlined
def _weigh(running: RunningTotals, node: int, origin: float) -> complex:
    weights, state = running.weights, running.state
    weight, slope = 1.0, 0.0
    for factor in range(len(weights.key)):
        weight *= table_entry(weights, factor, state, node, 0)
        if running.by:
            slope += table_entry(weights, factor, state, node, running.by)
    if weight > 0 and has_clock(weights, 0):
        weight *= math.exp(clock_exponent(weights, 0, state, node, 0) - origin)
    if not running.by:
        return complex(weight, 0.0)
    return complex(weight, weight * (slope + clock_exponent(weights, 0, state, node, running.by)))


@subroutine
def weigh_afresh(running: RunningTotals, drawn: int, node: int, origin: float) -> complex:
    """As ``weight_seen``, with exponents measured from ``origin``."""
    return boosted(
        running, relation(running.weights, 0, drawn, node), _weigh(running, node, origin)
    )


@subroutine
def sum_afresh(
    running: RunningTotals, old: int, drawn: int, mark: int, origin: float
) -> tuple[complex, float]:
    """The weight of the old nodes that don't bear ``mark``, and the origin of its exponents."""
    weights, state = running.weights, running.state
    for node in range(old):
        if running.barred[node] != mark and table_weight(weights, 0, state, node) > 0:
            origin = max(origin, clock_exponent(weights, 0, state, node, 0))
    total = 0j, 0j
    for node in range(old):
        if running.barred[node] != mark:
            total = plus(total, weigh_afresh(running, drawn, node, origin))
    return total[0] + total[1], origin


@inlined
def count_batch(
    running: RunningTotals, log: LinkLog, triangles: tuple[Ints, Ints], batch: int
) -> int:
    """Add a batch's links to the nodes' state. Returns how many nodes are ``touched``."""
    state, touched, stop = running.state, running.touched, log.batch_start[batch + 1]
    triangle_start, apex = triangles
    changed = 0
    for link in range(log.batch_start[batch], stop):
        # In a large network nearly every chosen node is a miss of the cache.
        ahead = min(link + _LOOKAHEAD, len(log.tail) - 1)
        for node in (log.tail[ahead], log.head[ahead]):
            prefetch(state, node)
            prefetch(running.value, node)
            expect_node(running.weights, node)
        ahead = min(link + _LOOKAHEAD // 2, len(log.tail) - 1)
        for node in (log.tail[ahead], log.head[ahead]):
            expect_entries(running.weights, state, node)
        tail, head = log.tail[link], log.head[link]
        count_link(state, tail, head, log.is_new_pair[link], stop)
        if running.side != 1:
            changed = touch(state, tail, batch, touched, changed)
        if running.side != 0:
            changed = touch(state, head, batch, touched, changed)
        if len(apex):
            for corner in range(triangle_start[link], triangle_start[link + 1]):
                changed = count_triangle(state, tail, head, apex[corner], batch, touched, changed)
    for node in range(log.batch_nodes[batch + 1] if ends_in_review(running.weights, batch) else 0):
        if running.side == BOTH_ENDS or log.side[node] == running.side:
            changed = touch(state, node, batch, touched, changed)
    return changed


@inlined
def next_epoch(
    running: RunningTotals, changed: int, epoch: int, highest: float
) -> tuple[int, float]:
    """The epoch that holds the touched nodes' new weights, and ``highest`` in that epoch."""
    if not has_clock(running.weights, 0):
        return epoch, highest
    top = 0.0
    for position in range(changed):
        top = max(
            top, clock_exponent(running.weights, 0, running.state, running.touched[position], 0)
        )
    reached = max(epoch, int(top / EPOCH_SPAN))
    _bring_sum(running, _TOTAL, reached)
    return reached, highest * fading(reached - epoch)


@inlined
def reweigh(running: RunningTotals, node: int, epoch: int) -> tuple[complex, complex]:
    """Carry a node's new weight into the totals. Returns the new weight and the old."""
    bring_node(running, node, epoch)
    new, old = _weigh(running, node, epoch * EPOCH_SPAN), running.value[node]
    running.value[node] = new
    change = difference(new, old)
    add_to(running.sums, _TOTAL, change)
    if running.weights.group.shape[1]:
        row = _GROUPS + running.weights.group[0, node]  # no group is -1, and so ``_BLANKS``
        _bring_sum(running, row, epoch)
        add_to(running.sums, row, change)
    return new, old


@inlined
def total_weight(running: RunningTotals) -> float:
    return running.sums[_TOTAL, 0].real
