"""The exact probability of a small set of partners, and its gradient.

The sum over all orders is found by dynamic programming on the subsets already drawn, each a mask
of bits. Sets of one size take the same steps, so they queue until they fill a chunk.
"""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.likelihood.chunks import (
    WIDTH,
    EventChunk,
    add_chunk,
    add_outer,
    add_product,
    blank_chunk,
    fill,
    rows,
    set_sum,
)
from graphtide.growth._kernels.likelihood.mixture import (
    MAX_EXACT,
    Sets,
    Sums,
    TermMixture,
    as_first_draw,
)
from graphtide.growth._kernels.walks import left_after
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import bare_kernel, inlined, subroutine

_SUBSETS = 2**MAX_EXACT


@by_reference
class _Queues(NamedTuple):
    length: Ints  # [size]
    event: Ints  # [size, slot]
    block: Ints  # [size, slot]


@by_reference
class _Subsets(NamedTuple):
    chosen: Floats  # [partner, parameter, slot]; for a walk, the partner's reach
    totals: Floats  # [subset, parameter, slot]: the weight of the candidates that are left
    inverse: Floats  # [subset, parameter, slot]: one over that, or 0 where the term is uniform
    near: Floats  # [row, subset, partner, slot]: affinities from those drawn, or for them
    row: Ints  # [parameter]: its row of those from the drawn, or -1 if it is no walk
    step: Floats  # [subset, partner, slot]: the probability of drawing the partner next
    uniform: Floats  # [partners drawn, slot]
    before: Floats  # [subset, slot]: the probability of drawing the subset first
    after: Floats  # [subset, slot]: the probability of then drawing all the others
    picked: Floats  # [parameter, slot]
    spare: Floats  # [2, slot]


def score_small_sets(
    sets: Sets, mixture: TermMixture, cuts: Ints, gradient: bool, sums: Sums
) -> None:
    """Add the sets of up to ``MAX_EXACT`` between each two ``cuts`` to that block of ``sums``."""
    params = len(mixture.weight)
    queues = _Queues(np.zeros(MAX_EXACT + 1, int), *np.zeros((2, MAX_EXACT + 1, WIDTH), int))
    work = _Subsets(
        rows(MAX_EXACT, params),
        rows(_SUBSETS, params),
        rows(_SUBSETS, params),
        rows(len(sets.affinities.pair), _SUBSETS, MAX_EXACT),
        np.append(sets.affinities.row[:, 0], -1)[mixture.walk],
        rows(_SUBSETS, MAX_EXACT),
        rows(MAX_EXACT),
        rows(_SUBSETS),
        rows(_SUBSETS),
        rows(params),
        rows(2),
    )
    chunk = blank_chunk(params)
    _score(sets, mixture, cuts, gradient, sums, queues, work, chunk)
    if gradient:
        add_outer(chunk, sums)


@inlined
def _load(sets: Sets, events: Ints, count: int, size: int, work: _Subsets) -> None:
    params, everyone = sets.chosen.shape[1], (1 << size) - 1
    old = work.spare[0]
    for slot in range(count):
        event = events[slot]
        first, old[slot] = sets.start[event], sets.old[event]
        for param in range(params):
            work.totals[everyone, param, slot] = sets.rest[event, param]
        for partner in range(size):
            for param in range(params):
                work.chosen[partner, param, slot] = sets.chosen[first + partner, param]
    for drawn in range(size):
        for slot in range(WIDTH):
            work.uniform[drawn, slot] = 1.0 / (old[slot] - drawn)
    # From the full set down, so that totals only grow and nothing cancels.
    for partner in range(size):
        bit = 1 << partner
        for left in range(bit, 2 * bit):
            totals, fewer = work.totals[everyone ^ left], work.totals[everyone ^ left ^ bit]
            for param in range(params):
                set_sum(totals[param], fewer[param], work.chosen[partner, param])


@inlined
def _load_walk(
    sets: Sets, events: Ints, count: int, size: int, mix: TermMixture, param: int, work: _Subsets
) -> None:
    found, totals, walk = sets.affinities, work.totals, mix.walk[param]
    is_weight = mix.lead[param] == param
    down, up = found.row[walk, 0], found.row[walk, 1]
    given, taken = work.near[down], work.near[up]
    for slot in range(count):
        first, pair = sets.start[events[slot]], found.start[events[slot]]
        for partner in range(size):
            work.chosen[partner, param, slot] = found.reach[walk, first + partner]
            for other in range(partner):
                from_later, from_earlier = found.pair[down, pair], found.pair[up, pair]
                given[1 << partner, other, slot] = taken[1 << other, partner, slot] = from_later
                given[1 << other, partner, slot] = taken[1 << partner, other, slot] = from_earlier
                pair += 1
    fill(totals[0, param], 1.0 if is_weight else 0.0)
    for partner in range(size):
        bit, reach = 1 << partner, work.chosen[partner, param]
        for slot in range(count):
            given[0, partner, slot] = as_first_draw(sets, mix, param, events[slot], partner)
            totals[bit, param, slot] = reach[slot]
        for drawn in range(1, bit):
            total, fewer = totals[drawn | bit, param], totals[drawn, param]
            for slot in range(WIDTH):
                whole = fewer[slot] + reach[slot]
                lost = given[drawn, partner, slot] + taken[drawn, partner, slot]
                total[slot] = left_after(whole, lost) if is_weight else whole - lost
            for other in range(size):
                if not ((drawn | bit) >> other) & 1:
                    for row in range(down, up + 1):
                        near = work.near[row]
                        set_sum(near[drawn | bit, other], near[drawn, other], near[bit, other])


@inlined
def _count_bits(subset: int) -> int:
    count = 0
    for partner in range(MAX_EXACT):
        count += (subset >> partner) & 1
    return count


@subroutine
def _sum_orders(size: int, mix: TermMixture, work: _Subsets) -> None:
    """Fill ``inverse``, ``step`` and ``after``."""
    params, everyone, flat = len(mix.weight), (1 << size) - 1, work.spare[0]
    fill(work.after[everyone], 1.0)
    for drawn in range(everyone - 1, -1, -1):
        uniform, serves = work.uniform[_count_bits(drawn)], mix.serves[min(drawn, 1)]
        fill(flat, 0.0)
        for param in range(params):
            if mix.lead[param] == param and serves[param]:
                total, inverse = work.totals[drawn, param], work.inverse[drawn, param]
                weight = mix.weight[param]
                for slot in range(WIDTH):
                    inverse[slot] = 1.0 / total[slot] if total[slot] > 0 else 0.0
                for slot in range(WIDTH):
                    flat[slot] += 0.0 if total[slot] > 0 else weight
        fill(work.after[drawn], 0.0)
        for partner in range(size):
            if (drawn >> partner) & 1:
                continue
            step = work.step[drawn, partner]
            for slot in range(WIDTH):
                step[slot] = flat[slot] * uniform[slot]
            for param in range(params):
                if mix.lead[param] == param and serves[param]:
                    row = work.row[param]
                    own = work.chosen[partner, param] if row < 0 else work.near[row, drawn, partner]
                    inverse, weight = work.inverse[drawn, param], mix.weight[param]
                    for slot in range(WIDTH):
                        step[slot] += weight * inverse[slot] * own[slot]
            add_product(work.after[drawn], step, work.after[drawn | 1 << partner])


@subroutine
def _differentiate(size: int, mix: TermMixture, work: _Subsets, scores: Floats) -> None:
    """Each step counts by the probability of all the orders that take it, less its own."""
    params, everyone = len(mix.weight), (1 << size) - 1
    share, through = work.spare[0], work.spare[1]
    for drawn in range(everyone + 1):
        fill(work.before[drawn], 0.0 if drawn else 1.0)
    for param in range(params):
        fill(scores[param], 0.0)
    for drawn in range(everyone):
        before, uniform = work.before[drawn], work.uniform[_count_bits(drawn)]
        fill(through, 0.0)
        for param in range(params):
            fill(work.picked[param], 0.0)
        for partner in range(size):
            if (drawn >> partner) & 1:
                continue
            more = drawn | 1 << partner
            add_product(work.before[more], before, work.step[drawn, partner])
            for slot in range(WIDTH):
                share[slot] = before[slot] * work.after[more, slot]
            add_product(through, share, uniform)
            for param in range(params):
                row = work.row[param]
                own = work.chosen[partner, param] if row < 0 else work.near[row, drawn, partner]
                add_product(work.picked[param], share, own)
        for param in range(params):
            if not mix.serves[min(drawn, 1), param]:
                continue
            lead, weight = mix.lead[param], mix.weight[param]
            score, picked, inverse = scores[param], work.picked[param], work.inverse[drawn, lead]
            if param == lead:
                for slot in range(WIDTH):
                    weighed, flat = picked[slot] * inverse[slot], through[slot]
                    score[slot] += weighed if inverse[slot] > 0 else flat
            else:
                lead_picked, total = work.picked[lead], work.totals[drawn, param]
                for slot in range(WIDTH):
                    expected = lead_picked[slot] * inverse[slot] * total[slot]
                    score[slot] += weight * inverse[slot] * (picked[slot] - expected)


@bare_kernel
def _score(
    sets: Sets,
    mix: TermMixture,
    cuts: Ints,
    gradient: bool,
    sums: Sums,
    queues: _Queues,
    work: _Subsets,
    chunk: EventChunk,
) -> None:
    event, block, last = cuts[0], 0, cuts[-1]
    while True:
        size = 0
        while event < last:
            while event >= cuts[block + 1]:
                block += 1
            size = sets.start[event + 1] - sets.start[event]
            event += 1
            if size <= MAX_EXACT:
                slot = queues.length[size]
                queues.event[size, slot], queues.block[size, slot] = event - 1, block
                queues.length[size] = slot + 1
                if slot + 1 == WIDTH:
                    break
        if event == last:
            size = MAX_EXACT
            while size and not queues.length[size]:
                size -= 1
            if not size:
                return
        count, queues.length[size] = queues.length[size], 0
        _load(sets, queues.event[size], count, size, work)
        for param, walk in enumerate(mix.walk):
            if walk >= 0:
                _load_walk(sets, queues.event[size], count, size, mix, param, work)
        _sum_orders(size, mix, work)
        for slot in range(WIDTH):
            chunk.probability[slot] = work.after[0, slot]
        if gradient:
            _differentiate(size, mix, work, chunk.score)
        add_chunk(chunk, queues.block[size], count, gradient, sums)
