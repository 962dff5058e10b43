"""A node's state, and its weight under a term. The likelihood and the simulator share these."""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import inlined, prefetch, subroutine

# Columns of a node's state. FIRST and LAST count the links up to the end of the batch in which the
# node had its first and its last link. STAMP is the last batch that changed it, plus one.
# SPARE is for each kernel's own use.
DEGREE, IN_DEGREE, OUT_DEGREE, TRIANGLES, FIRST, LAST, STAMP, SPARE = range(8)
NODE, PAST, UNANSWERED, FITNESS, KEPT_UP = -1, -2, -3, -4, -5
"""Keys that are no column. A table has a row a node; a row for each node after each of its links;
a row for each count of links that are not returned; or just a fitness's variance and exponent,
each with its plain derivatives. The activities that a simulator keeps up have a row a node too, and
are interleaved."""
UNRELATED, SAME, BLANK = -1, 0, 1
"""A candidate, as an end that has a group sees it: in another group, in its own, or in none."""


@by_reference
class Exposure(NamedTuple):
    """A node's fitness is judged when it gains a link, and all nodes are at a review.

    Reviews come as the links grow by a fixed share, so they cost a bounded share of a pass.
    """

    brought: Ints  # [node]: its links in its first batch
    average_gain: Floats  # [links at the end of a batch, side]: of an old node, since the start
    reviewed: Ints  # [batch + 1]: the links at the last review before it


@by_reference
class NodeWeights(NamedTuple):
    """Terms at given parameter values.

    A node's weight is a product of table entries, times ``exp(rates @ (FIRST, LAST))``, times
    a ``boost`` by its relation to the end already drawn. The last axis of each float array is
    the parameter index: 0 is the value, and each further entry a derivative of its logarithm (for
    ``rates``, of the rate itself) by one free parameter.
    """

    factor_start: Ints  # [term + 1]
    key: Ints  # [factor]: the state column that picks the row, or another key
    offset: Ints  # [factor]: its first row in `table`
    table: Floats  # [row, parameter]
    rates: Floats  # [term, 2, parameter]
    group: Ints  # [term, node], with no columns if no term has groups; -1 is in no group
    boost: Floats  # [term, SAME | BLANK, parameter]
    past: Ints  # [node]: its first row in a table of `PAST`; empty if there is none
    memory: Floats  # [factor, (rate, exponent)]: of an activity that a simulator keeps up, or 0
    exposure: Exposure  # empty if no factor is a fitness
    memories: int = 0  # the count of factors that are ``KEPT_UP``


def blank_state(nodes: int) -> Ints:
    return np.zeros((nodes, 8), np.int32)


@inlined
def _table_row(weights: NodeWeights, factor: int, state: Ints, node: int) -> int:
    key = weights.key[factor]
    if key >= 0:
        return weights.offset[factor] + state[node, key]
    if key == NODE:
        return weights.offset[factor] + node
    if key == KEPT_UP:
        return weights.offset[factor] + node * weights.memories
    if key == UNANSWERED:
        return weights.offset[factor] + state[node, DEGREE] - state[node, OUT_DEGREE]
    links = state[node, IN_DEGREE] + state[node, OUT_DEGREE]
    return weights.offset[factor] + weights.past[node] + links


@subroutine
def _fitness(exposure: Exposure, numbers: Floats, state: Ints, node: int, param: int) -> float:
    """The mean of a gamma-distributed rate, given what the node had gained when last judged."""
    gained = state[node, IN_DEGREE] + state[node, OUT_DEGREE] - exposure.brought[node]
    side = exposure.average_gain.shape[1] - 1 if state[node, OUT_DEGREE] == 0 else 0
    judged = max(state[node, LAST], exposure.reviewed[state[node, STAMP]])
    due = exposure.average_gain[judged, side] - exposure.average_gain[state[node, FIRST], side]
    variance, exponent = numbers[0, 0], numbers[1, 0]
    above, below = 1 + variance * max(gained, 0), 1 + variance * due
    if param == 0:
        return above / below if exponent == 1 else (above / below) ** exponent
    by_variance = exponent * (gained / above - due / below)
    return numbers[0, param] * by_variance + numbers[1, param] * math.log(above / below)


@inlined
def table_entry(weights: NodeWeights, factor: int, state: Ints, node: int, param: int) -> float:
    if weights.key[factor] == FITNESS:
        numbers = weights.table[weights.offset[factor] :]
        return _fitness(weights.exposure, numbers, state, node, param)
    return weights.table[_table_row(weights, factor, state, node), param]


@inlined
def expect_node(weights: NodeWeights, node: int) -> None:
    """Start to load what ``expect_entries`` will read, beside the node's state."""
    if len(weights.past):
        prefetch(weights.past, node)
    if len(weights.exposure.brought):
        prefetch(weights.exposure.brought, node)


@inlined
def expect_entries(weights: NodeWeights, state: Ints, node: int) -> None:
    """Start to load the entries of large tables that will weigh the node after its next link."""
    for factor in range(len(weights.key)):
        if weights.key[factor] == PAST:
            prefetch(weights.table, _table_row(weights, factor, state, node) + 1)
        elif weights.key[factor] == FITNESS:
            prefetch(weights.exposure.average_gain, state[node, FIRST])


@inlined
def table_weight(weights: NodeWeights, term: int, state: Ints, node: int) -> float:
    weight = 1.0
    for factor in range(weights.factor_start[term], weights.factor_start[term + 1]):
        weight *= table_entry(weights, factor, state, node, 0)
    return weight


@inlined
def has_clock(weights: NodeWeights, term: int) -> bool:
    return weights.rates[term, 0, 0] != 0 or weights.rates[term, 1, 0] != 0


@inlined
def clock_exponent(weights: NodeWeights, term: int, state: Ints, node: int, param: int) -> float:
    rates = weights.rates
    return rates[term, 0, param] * state[node, FIRST] + rates[term, 1, param] * state[node, LAST]


@inlined
def has_group(weights: NodeWeights, term: int, drawn: int) -> bool:
    """``drawn`` is the newcomer, or the first end of an internal link, or -1 on a first draw."""
    return weights.group.shape[1] > 0 and drawn >= 0 and weights.group[term, drawn] >= 0


@inlined
def relation(weights: NodeWeights, term: int, drawn: int, node: int) -> int:
    if not has_group(weights, term, drawn):
        return UNRELATED
    group = weights.group[term, node]
    return BLANK if group < 0 else SAME if group == weights.group[term, drawn] else UNRELATED


@inlined
def boost_of(weights: NodeWeights, term: int, drawn: int, node: int) -> float:
    related = relation(weights, term, drawn, node)
    return 1.0 if related == UNRELATED else weights.boost[term, related, 0]


@inlined
def touch(state: Ints, node: int, batch: int, touched: Ints, count: int) -> int:
    """List ``node`` among those that ``batch`` changed, once. Returns the list's new length."""
    if state[node, STAMP] == batch + 1:
        return count
    state[node, STAMP] = batch + 1
    touched[count] = node
    return count + 1


@inlined
def ends_in_review(weights: NodeWeights, batch: int) -> bool:
    """Whether every node's fitness is judged again after this batch."""
    reviewed = weights.exposure.reviewed
    return len(reviewed) > 0 and reviewed[batch + 1] != reviewed[batch]


@inlined
def review(
    weights: NodeWeights, state: Ints, nodes: int, batch: int, touched: Ints, count: int
) -> int:
    """As ``touch``, for the first so many ``nodes``, if the batch ends in a review."""
    for node in range(nodes if ends_in_review(weights, batch) else 0):
        count = touch(state, node, batch, touched, count)
    return count


@inlined
def count_triangle(
    state: Ints, tail: int, head: int, apex: int, batch: int, touched: Ints, count: int
) -> int:
    """The link has closed a triangle. As ``touch``, for its apex."""
    state[tail, TRIANGLES] += 1
    state[head, TRIANGLES] += 1
    state[apex, TRIANGLES] += 1
    return touch(state, apex, batch, touched, count)


@inlined
def count_link(state: Ints, tail: int, head: int, is_new_pair: bool, batch_end: int) -> None:
    state[tail, OUT_DEGREE] += 1
    state[head, IN_DEGREE] += 1
    for node in (tail, head):
        if state[node, DEGREE] == 0:
            state[node, FIRST] = batch_end
        state[node, LAST] = batch_end
        state[node, DEGREE] += is_new_pair
