"""Likely orders of drawing for large sets of partners.

A set's probability is a sum over all its orders. Where the orders differ much (under a walk, or
when a hub holds much of a term's weight) no order-free formula is close, so the sum is estimated by
sequential Monte Carlo: partners are inserted one at a time, each at a position drawn in proportion
to the probability of the result. The random numbers come from the set's own numbers, never from
names or row order, so the estimate is a fixed function of the history and the law.
"""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.growth._kernels.likelihood.large_sets import score_order
from graphtide.growth._kernels.likelihood.mixture import (
    MAX_EXACT,
    MAX_ORDERED,
    Orders,
    Sets,
    TermMixture,
    affinity_of,
    as_first_draw,
    no_orders,
)
from graphtide.growth._kernels.walks import left_after
from graphtide.numerics import splitmix
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import bare_kernel, inlined, subroutine
from graphtide.numerics.splitmix import GOLDEN, State, scramble

_SWEEPS = 1
_ORDER_EFFECT = 2e-4
"""The error in a set's log probability, to second order, above which its orders are sampled."""
_FLOOR = 1e-6
"""A share of uniform choice that keeps every order possible while sampling. Weights undo it."""


@by_reference
class _Particles(NamedTuple):
    affinity: Floats  # [walk, partner, other]
    colour: State  # [2, partner]
    heft: Floats  # [partner]
    queue: Ints  # partners in the order of insertion
    order: Ints  # [copy, sample, position]
    near: Floats  # [copy, sample, walk, position, (affinity from those before it, for them)]
    mass: Floats  # [sample]
    odds: Floats  # [position]
    running: Floats  # [walk, position, (the walk's total, and `near` of the one inserted)]
    params: Floats  # [3, parameter]
    outside: Floats  # [inserted, parameter]: the weight of all nodes but those inserted
    random: State


def order_matters(sets: Sets, mixture: TermMixture) -> Bools:
    size = np.diff(sets.start)
    matters = (size > MAX_EXACT) & (size <= MAX_ORDERED)
    if not len(sets.affinities.reach) and mixture.serves.all() and matters.any():
        _keep_uneven(sets, mixture, matters)
    return matters


@bare_kernel
def _keep_uneven(sets: Sets, mix: TermMixture, matters: Bools) -> None:
    for event in range(len(matters)):
        if not matters[event]:
            continue
        first, size = sets.start[event], sets.start[event + 1] - sets.start[event]
        matters[event] = False
        for param in range(len(mix.lead)):
            if mix.lead[param] != param:
                continue
            mean = spread = 0.0
            for choice in range(first, first + size):
                mean += sets.chosen[choice, param] / size
            total = sets.rest[event, param] + mean * size / 2
            for choice in range(first, first + size):
                spread += ((sets.chosen[choice, param] - mean) / total) ** 2
            matters[event] |= spread * size * size / 24 > _ORDER_EFFECT


def blank_orders(sets: Sets, matters: Bools, samples: int) -> Orders:
    if not matters.any():
        return no_orders()
    size = np.diff(sets.start)[matters].astype(np.int64)
    shape = (samples, int(size.sum()))
    return Orders(
        np.where(matters, np.cumsum(matters) - 1, -1).astype(np.int32),
        np.cumsum(size) - size,
        np.empty(shape, np.int16),
        np.empty((len(sets.affinities.reach), *shape)),
        np.empty((len(size), samples)),
    )


def sample_orders(sets: Sets, mixture: TermMixture, events: Ints, orders: Orders) -> None:
    """Fill ``orders`` for ``events``."""
    samples, params, size = len(orders.partner), len(mixture.weight), MAX_ORDERED
    walks = np.count_nonzero(mixture.walk[np.unique(mixture.lead)] >= 0)
    work = _Particles(
        np.zeros((walks, size, size)),
        np.zeros((2, size), np.uint64),
        np.zeros(size),
        np.zeros(size, np.int16),
        np.zeros((2, samples, size), np.int16),
        np.zeros((2, samples, walks, size, 2)),
        np.zeros(samples),
        np.zeros(size + 1),
        np.zeros((walks, size + 1, 3)),
        np.zeros((3, params)),
        np.zeros((size + 1, params)),
        np.zeros(1, np.uint64),
    )
    _sample(sets, mixture, events, orders, work)


@inlined
def _grade(weight: float) -> np.uint64:
    """Rounded, since the last digits of a sum depend on the order of its parts."""
    rounded = np.float64(np.float32(weight))
    return np.uint64(rounded) + np.uint64(rounded % 1 * 2**52)


@inlined
def _pair_grade(affinity: Floats, partner: int, other: int) -> np.uint64:
    grade = np.uint64(0)
    for walk in range(len(affinity)):
        onward, back = (
            _grade(affinity[walk, partner, other]),
            _grade(affinity[walk, other, partner]),
        )
        grade = grade * GOLDEN + onward + (back - onward) * GOLDEN
    return grade


@inlined
def _line_up(sets: Sets, event: int, mix: TermMixture, work: _Particles) -> None:
    """Queue the partners, heaviest first, in a way that depends only on their numbers."""
    first, size = sets.start[event], sets.start[event + 1] - sets.start[event]
    colour, affinity, walks = work.colour, work.affinity, len(work.affinity)
    for partner in range(size):
        work.queue[partner], work.heft[partner], colour[0, partner] = partner, 0.0, 0
        for walk in range(walks):
            reach = sets.affinities.reach[walk, first + partner]
            work.heft[partner] += np.float32(reach)
            colour[0, partner] += _grade(reach)
            for other in range(size):
                weight = 0.0 if other == partner else affinity_of(sets, walk, event, partner, other)
                affinity[walk, partner, other] = weight
    for param in range(len(mix.lead)):
        heaviest = 0.0
        for choice in range(first, first + size):
            heaviest = max(heaviest, sets.chosen[choice, param])
        if mix.lead[param] == param and heaviest > 0:
            scale = np.float32(heaviest / (sets.rest[event, param] + heaviest)) / len(mix.lead)
            for partner in range(size):
                relative = np.float32(sets.chosen[first + partner, param] / heaviest)
                work.heft[partner] += relative * scale
                grade = np.uint64(-1e4 * math.log(max(float(relative), 1e-40)))
                colour[0, partner] = scramble(colour[0, partner] + GOLDEN) + grade
    for _ in range(3 if walks else 0):
        for partner in range(size):
            colour[1, partner] = colour[0, partner]
            for other in range(size):
                shared = _pair_grade(affinity, partner, other)
                if shared:
                    colour[1, partner] += scramble(colour[0, other] + shared * GOLDEN)
        for partner in range(size):
            colour[0, partner] = scramble(colour[1, partner])
    work.random[0] = np.uint64(sets.old[event])
    for position in range(size):
        best = position
        for later in range(position + 1, size):
            one, other = work.queue[later], work.queue[best]
            if work.heft[one] > work.heft[other] or (
                work.heft[one] == work.heft[other] and colour[0, one] > colour[0, other]
            ):
                best = later
        partner = work.queue[best]
        work.queue[best], work.queue[position] = work.queue[position], partner
        work.random[0] = scramble(work.random[0] + colour[0, partner])
        # Partners that were alike may differ in how they stand to this one.
        for other in range(size):
            if other != partner:
                colour[0, other] = scramble(
                    colour[0, other] + _pair_grade(affinity, partner, other)
                )


@inlined
def _move(work: _Particles, order: Ints, near: Floats, old: int, new: int, partner: int) -> None:
    """Move the one at ``old`` by a place, as ``partner`` comes before it or leaves."""
    held, sign = order[old], new - old
    order[new] = held
    for walk in range(len(near)):
        near[walk, new, 0] = near[walk, old, 0] + sign * work.affinity[walk, partner, held]
        near[walk, new, 1] = near[walk, old, 1] + sign * work.affinity[walk, held, partner]


@inlined
def _insert(
    sets: Sets,
    event: int,
    mix: TermMixture,
    work: _Particles,
    order: Ints,
    near: Floats,
    count: int,
    partner: int,
) -> float:
    """Insert ``partner`` among ``count`` others. Returns the log probability that this adds."""
    first, old = sets.start[event], sets.old[event]
    chosen, odds, running, totals = sets.chosen, work.odds, work.running, work.params
    reach, affinity = sets.affinities.reach, work.affinity
    for walk in range(len(affinity)):
        total = given = taken = 0.0
        for position in range(count + 1):
            running[walk, position, 0] = total
            running[walk, position, 1], running[walk, position, 2] = given, taken
            if position < count:
                held, lost = order[position], near[walk, position, 0] + near[walk, position, 1]
                total = left_after(total + reach[walk, first + held], lost)
                given += affinity[walk, held, partner]
                taken += affinity[walk, partner, held]
    for param in range(len(mix.lead)):
        totals[0, param] = work.outside[count + 1, param]
    ratio, rescaled, whole = 1.0, 0.0, 0.0
    uniform = 1.0 / max(old - count - 1, 1)
    for position in range(count, -1, -1):
        # The probabilities of the new partner here, and of the one now here without and with it
        # before.
        present = position < count
        held = order[position] if present else partner
        uniform, shifted = 1.0 / (old - position), uniform
        own = without = after = 0.0
        for param in range(len(mix.lead)):
            if mix.lead[param] != param:
                continue
            walk = mix.walk[param]
            if walk >= 0:
                total, mine = running[walk, position, 0], running[walk, position, 1]
                his = near[walk, position, 0] if present else 0.0
                his_after, lost = his + affinity[walk, partner, held], running[walk, position, 2]
                total_after = left_after(total + reach[walk, first + partner], mine + lost)
            else:
                mine = chosen[first + partner, param]
                his = his_after = chosen[first + held, param] if present else 0.0
                totals[0, param] += his
                total_after = totals[0, param]
                total = total_after + mine
            if walk >= 0 and position == 0:
                mine, total = as_first_draw(sets, mix, param, event, partner), 1.0
                his = as_first_draw(sets, mix, param, event, held)
            weight = mix.weight[param] * mix.serves[min(position, 1), param]
            own += weight * (mine / total if total > 0 else uniform)
            without += weight * (his / total if total > 0 else uniform)
            weight = mix.weight[param] * mix.serves[1, param]
            after += weight * (his_after / total_after if total_after > 0 else shifted)
        if present:
            ratio *= (after + _FLOOR * shifted) / (without + _FLOOR * uniform)
        if ratio > 1e200:
            for later in range(position + 1, count + 1):
                odds[later] *= 1e-200
            ratio, whole, rescaled = ratio * 1e-200, whole * 1e-200, rescaled + 200 * math.log(10)
        odds[position] = ratio * (own + _FLOOR * uniform)
        whole += odds[position]

    target, place = splitmix.uniform(work.random) * whole, count
    while place > 0 and target >= odds[place]:
        target -= odds[place]
        _move(work, order, near, place - 1, place, partner)
        place -= 1
    order[place] = partner
    for walk in range(len(affinity)):
        near[walk, place, 0], near[walk, place, 1] = (
            running[walk, place, 1],
            running[walk, place, 2],
        )
    return math.log(whole) + rescaled


@inlined
def _resample(work: _Particles, copy: int, count: int, always: bool) -> tuple[int, float]:
    """Systematic resampling. Returns the copy that now holds the samples, and their mean mass."""
    samples, top = len(work.mass), -np.inf
    for sample in range(samples):
        top = max(top, work.mass[sample])
    total = squares = 0.0
    for sample in range(samples):
        total += math.exp(work.mass[sample] - top)
        squares += math.exp(2 * (work.mass[sample] - top))
    if not always and total * total > 0.5 * samples * squares:
        return copy, 0.0
    mark, parent, passed = splitmix.uniform(work.random), -1, 0.0
    for sample in range(samples):
        while passed <= (sample + mark) * total / samples and parent < samples - 1:
            parent += 1
            passed += math.exp(work.mass[parent] - top)
        for position in range(count):
            work.order[1 - copy, sample, position] = work.order[copy, parent, position]
            for walk in range(len(work.affinity)):
                for way in range(2):
                    kept = work.near[copy, parent, walk, position, way]
                    work.near[1 - copy, sample, walk, position, way] = kept
    for sample in range(samples):
        work.mass[sample] = 0.0
    return 1 - copy, top + math.log(total / samples)


@inlined
def _remove(work: _Particles, order: Ints, near: Floats, size: int, partner: int) -> None:
    found = False
    for position in range(size - 1):
        found |= order[position] == partner
        if found:
            _move(work, order, near, position + 1, position, partner)


@subroutine
def _weigh_order(
    sets: Sets, event: int, mix: TermMixture, orders: Orders, sample: int, totals: Floats
) -> None:
    """Fill ``by_walk``. ``totals`` is room for those of a weight, which its derivatives need."""
    first, size = sets.start[event], sets.start[event + 1] - sets.start[event]
    span = slice(orders.start[orders.row[event]], orders.start[orders.row[event]] + size)
    order = orders.partner[sample, span]
    for param, walk in enumerate(mix.walk):
        if walk < 0:
            continue
        out = orders.by_walk[walk, sample, span]
        probability = orders.by_walk[mix.walk[mix.lead[param]], sample, span]
        total = 0.0
        for position, partner in enumerate(order):
            own = taken = 0.0
            for earlier in order[:position]:
                own += affinity_of(sets, walk, event, earlier, partner)
                taken += affinity_of(sets, walk, event, partner, earlier)
            whole = total + sets.affinities.reach[walk, first + partner]
            if mix.lead[param] == param:
                out[position] = own / total if total > 0 else 1.0 / (sets.old[event] - position)
                totals[position], total = total, left_after(whole, own + taken)
            else:
                slope = own - probability[position] * total
                out[position] = slope / totals[position] if totals[position] > 0 else 0.0
                total = whole - own - taken
        out[0] = as_first_draw(sets, mix, param, event, order[0])


@bare_kernel
def weigh_orders(sets: Sets, mix: TermMixture, orders: Orders, totals: Floats) -> None:
    """Keep the orders, for walks whose affinities have changed. ``totals`` is scratch."""
    for event, row in enumerate(orders.row):
        for sample in range(len(orders.partner) if row >= 0 else 0):
            _weigh_order(sets, event, mix, orders, sample, totals)


@bare_kernel
def _sample(sets: Sets, mix: TermMixture, events: Ints, orders: Orders, work: _Particles) -> None:
    samples = len(work.mass)
    for event in events:
        first, size = sets.start[event], sets.start[event + 1] - sets.start[event]
        _line_up(sets, event, mix, work)
        for param in range(len(mix.lead)):
            work.outside[size, param] = sets.rest[event, param]
            for count in range(size - 1, 0, -1):
                waiting = sets.chosen[first + work.queue[count], param]
                work.outside[count, param] = work.outside[count + 1, param] + waiting
        copy, estimate = 0, 0.0
        for count in range(size):
            for sample in range(samples):
                order, near = work.order[copy, sample], work.near[copy, sample]
                partner = work.queue[count]
                work.mass[sample] += _insert(sets, event, mix, work, order, near, count, partner)
            copy, mass = _resample(work, copy, count + 1, count == size - 1)
            estimate += mass

        row = orders.row[event]
        for sample in range(samples):
            order, near = work.order[copy, sample], work.near[copy, sample]
            # Resampling leaves copies. Gibbs sweeps part them.
            for move in range(_SWEEPS * size):
                partner = work.queue[move % size]
                _remove(work, order, near, size, partner)
                _insert(sets, event, mix, work, order, near, size - 1, partner)
            start = orders.start[row]
            for position in range(size):
                orders.partner[sample, start + position] = order[position]
            _weigh_order(sets, event, mix, orders, sample, work.odds)
            sampled = score_order(sets, event, orders, sample, mix, work.params, _FLOOR)
            orders.offset[row, sample] = estimate - sampled - math.log(samples)
