"""The probability of a set of partners that has too many orders to sum, and its gradient."""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.likelihood.mixture import (
    MAX_EXACT,
    MAX_ORDERED,
    Orders,
    Sets,
    Sums,
    TermMixture,
    affinity_of,
    as_first_draw,
)
from graphtide.growth._kernels.walks import left_after
from graphtide.numerics.jit import bare_kernel, inlined


class _Scratch(NamedTuple):
    score: Floats  # [parameter]
    params: Floats  # [6, parameter]


def score_large_sets(
    sets: Sets, orders: Orders, mixture: TermMixture, cuts: Ints, gradient: bool, sums: Sums
) -> None:
    """Add the sets of over ``MAX_EXACT`` between each two ``cuts`` to that block of ``sums``."""
    params = len(mixture.weight)
    scratch = _Scratch(np.zeros(params), np.zeros((6, params)))
    _score(sets, orders, mixture, cuts, gradient, sums, scratch)


@inlined
def _accumulate(sums: Sums, block: int, score: Floats) -> None:
    for param in range(len(score)):
        sums.score[block, param] += score[param]
        for other in range(param + 1):
            sums.outer[param, other] += score[param] * score[other]


@inlined
def _served(mix: TermMixture, param: int, is_first: float) -> float:
    """The chance that a term may make a draw, which is the first with the chance ``is_first``."""
    if mix.serves[0, param] and mix.serves[1, param]:
        return 1.0
    return is_first if mix.serves[0, param] else 1 - is_first


@inlined
def _add_draw(mix: TermMixture, is_first: float, table: Floats, row: int, score: int) -> float:
    """Mix one draw's probabilities and derivatives, and add its log's gradient to ``score``."""
    probability = 0.0
    for param in range(len(mix.weight)):
        if mix.lead[param] == param:
            probability += mix.weight[param] * _served(mix, param, is_first) * table[row, param]
    if probability > 0:
        for param in range(len(mix.weight)):
            factor = 1.0 if mix.lead[param] == param else mix.weight[param]
            factor *= _served(mix, param, is_first)
            table[score, param] += factor * table[row, param] / probability
    return max(probability, 0.0)


@inlined
def _affinity_from_others(sets: Sets, walk: int, event: int, partner: int) -> float:
    size, found = sets.start[event + 1] - sets.start[event], sets.affinities
    if size > MAX_ORDERED:
        return found.pair[found.row[walk, 0], found.start[event] + partner]
    total = 0.0
    for other in range(size):
        if other != partner:
            total += affinity_of(sets, walk, event, other, partner)
    return total


@inlined
def _order_free_set(sets: Sets, event: int, mix: TermMixture, work: _Scratch) -> float:
    """Efron's correction for ties, plus the first-order effect of each partner's own weight.

    It is exact where a term gives all the partners one weight, and so for ``random``.
    """
    first, size = sets.start[event], sets.start[event + 1] - sets.start[event]
    chosen, params, old = sets.chosen, len(mix.weight), sets.old[event]
    mean, level, tilt, probabilities, score, reach = 0, 1, 2, 3, 4, 5
    table = work.params
    uniform = math.exp((math.lgamma(old - size + 1) - math.lgamma(old + 1)) / size)
    for param in range(params):
        total = 0.0
        for choice in range(first, first + size):
            total += chosen[choice, param]
        table[mean, param] = total / size
        table[level, param] = table[tilt, param] = table[score, param] = 0.0
        lead = mix.lead[param]
        if sets.rest[event, lead] + table[mean, lead] > 0:
            for left in range(1, size + 1):
                total = sets.rest[event, lead] + left * table[mean, lead]
                own = (size - left) / (size - 1) / total / size
                if param == lead:
                    table[level, param] += math.log(total) / size
                    table[tilt, param] += own
                else:
                    slope = (sets.rest[event, param] + left * table[mean, param]) / total
                    table[level, param] += slope / size
                    table[tilt, param] -= own * slope
        if mix.walk[param] >= 0:
            table[reach, param] = 0.0
            for choice in range(first, first + size):
                table[reach, param] += sets.affinities.reach[mix.walk[param], choice]

    value = math.lgamma(size + 1)
    for partner in range(size):
        choice = first + partner
        scale = excess = others = by_others = 0.0
        for param in range(params):
            lead = mix.lead[param]
            if not sets.rest[event, lead] + table[mean, lead] > 0:
                table[probabilities, param] = uniform if param == lead else 0.0
            elif param == lead:
                excess = chosen[choice, param] - table[mean, param]
                scale = math.exp(-table[level, param] - excess * table[tilt, param])
                table[probabilities, param] = chosen[choice, param] * scale
            else:
                slope = table[level, param] + excess * table[tilt, param]
                slope += (chosen[choice, param] - table[mean, param]) * table[tilt, lead]
                table[probabilities, param] = (
                    chosen[choice, param] * scale - table[probabilities, lead] * slope
                )
            walk = mix.walk[param]
            if walk < 0:
                continue
            own = _affinity_from_others(sets, walk, event, partner)
            if param == lead:
                others = left_after(table[reach, param], sets.affinities.reach[walk, choice])
                later = by_others = own / others if others > 0 else uniform
            else:
                slope = table[reach, param] - sets.affinities.reach[walk, choice]
                later = (own - by_others * slope) / others if others > 0 else 0.0
            at_first = as_first_draw(sets, mix, param, event, partner) * old * uniform
            is_first = mix.serves[0, param] / size / _served(mix, param, 1 / size)
            table[probabilities, param] = is_first * at_first + (1 - is_first) * later
        value += math.log(_add_draw(mix, 1 / size, table, probabilities, score))
    for param in range(params):
        work.score[param] = table[score, param]
    return value


@inlined
def score_order(
    sets: Sets,
    event: int,
    orders: Orders,
    sample: int,
    mix: TermMixture,
    table: Floats,
    floor: float,
) -> float:
    """The log probability of one sampled order, with a share ``floor`` of uniform choice added.

    Its gradient is left in row 2 of ``table``.
    """
    first, size = sets.start[event], sets.start[event + 1] - sets.start[event]
    offset, params = orders.start[orders.row[event]], len(mix.weight)
    totals, probabilities, score = 0, 1, 2
    for param in range(params):
        table[totals, param], table[score, param] = sets.rest[event, param], 0.0
    value, product = 0.0, 1.0
    # Backwards, so that totals only grow and nothing cancels.
    for position in range(size - 1, -1, -1):
        choice = first + orders.partner[sample, offset + position]
        scale = 0.0
        for param in range(params):
            table[totals, param] += sets.chosen[choice, param]
            lead = mix.lead[param]
            if param != lead:
                expected = table[probabilities, lead] * table[totals, param]
                table[probabilities, param] = (sets.chosen[choice, param] - expected) * scale
            elif table[totals, param] > 0:
                scale = 1.0 / table[totals, param]
                table[probabilities, param] = sets.chosen[choice, param] * scale
            else:
                scale = 0.0
                table[probabilities, param] = 1.0 / (sets.old[event] - position)
            walk = mix.walk[param]
            if walk >= 0:
                table[probabilities, param] = orders.by_walk[walk, sample, offset + position]
        probability = _add_draw(mix, 0.0 if position else 1.0, table, probabilities, score)
        product *= probability + floor / (sets.old[event] - position)
        if product < 1e-100:
            value, product = value + math.log(product), 1.0
    return value + math.log(product)


@inlined
def _sampled_set(sets: Sets, event: int, orders: Orders, mix: TermMixture, work: _Scratch) -> float:
    top, total = -np.inf, 0.0
    for sample in range(len(orders.partner)):
        value = score_order(sets, event, orders, sample, mix, work.params, 0.0)
        value += orders.offset[orders.row[event], sample]
        if not value > -np.inf:
            continue
        kept, added = (math.exp(top - value), 1.0) if value > top else (1.0, math.exp(value - top))
        top, total = max(top, value), total * kept + added
        for param in range(len(mix.weight)):
            work.score[param] = work.score[param] * kept + work.params[2, param] * added
    if total == 0:
        return -np.inf
    for param in range(len(mix.weight)):
        work.score[param] /= total
    return top + math.log(total)


@bare_kernel
def _score(
    sets: Sets,
    orders: Orders,
    mix: TermMixture,
    cuts: Ints,
    gradient: bool,
    sums: Sums,
    work: _Scratch,
) -> None:
    for block in range(len(cuts) - 1):
        for event in range(cuts[block], cuts[block + 1]):
            if sets.start[event + 1] - sets.start[event] <= MAX_EXACT:
                continue
            for param in range(len(mix.weight)):
                work.score[param] = 0.0
            if len(orders.row) and orders.row[event] >= 0:
                value = _sampled_set(sets, event, orders, mix, work)
            else:
                value = _order_free_set(sets, event, mix, work)
            sums.value[block] += value
            if gradient and value > -np.inf:
                _accumulate(sums, block, work.score)
