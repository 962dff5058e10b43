"""What the kernels that score events under a mixture of terms take, and what they add up.

A parameter is one coordinate of the law: a term's weight, followed by that term's free parameters.
"""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.growth._kernels.link_log import ChoiceEvents
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import bare_kernel, inlined

MAX_EXACT = 5
"""The largest set of partners whose orders are all summed."""
MAX_ORDERED = 300
"""The largest set of partners whose pairs are weighed one by one, and whose orders are sampled."""


@by_reference
class TermMixture(NamedTuple):
    weight: Floats  # [parameter]: the weight of the parameter's term
    serves: Bools  # [(first draw, later draws), parameter]
    lead: Ints  # [parameter]: the parameter of that weight
    walk: Ints  # [parameter]: its place among the affinities, or -1. The weights have the first


@by_reference
class Affinities(NamedTuple):
    """How the chosen nodes of each event weigh each other, in the graph before its batch.

    A set of over ``MAX_ORDERED`` has, in a walk's first row, what each partner gets from all the
    others. A product over pairs counts as a walk, and so does each of its derivatives.
    """

    reach: Floats  # [walk, choice]: its affinity for all that the next draw could choose
    start: Ints  # [event + 1] -> pair
    pair: Floats  # [row, pair], in the order of `pair_index`
    row: Ints  # [walk, (from the later partner, from the earlier)]; one row if it is symmetric
    first: Floats = np.empty((0, 0))  # [walk, choice]: its chance as a first draw; empty if uniform


def blank_affinities(events: ChoiceEvents, *, is_symmetric: bool, walks: int = 1) -> Affinities:
    size = np.diff(events.start).astype(np.int64)
    start = np.zeros(len(size) + 1, np.int64)
    np.cumsum(np.where(size > MAX_ORDERED, size, size * (size - 1) // 2), out=start[1:])
    rows = 2 - is_symmetric
    pair = np.zeros((walks * rows, start[-1]))
    row = np.arange(len(pair)).reshape(walks, rows).take([0, -1], axis=1)
    return Affinities(np.zeros((walks, len(events.node))), start, pair, row)


@by_reference
class Sets(NamedTuple):
    """Newcomers' sets, with each term's weights as ``totals.weigh_choices`` leaves them."""

    start: Ints  # [event + 1] -> choice
    old: Ints  # [event]: candidates for the first draw
    chosen: Floats  # [choice, parameter]
    rest: Floats  # [event, parameter]
    affinities: Affinities


@by_reference
class Orders(NamedTuple):
    """Sampled orders of drawing, for the large sets whose order matters."""

    row: Ints  # [event]: its row below, or -1; empty if no set is sampled
    start: Ints  # [row] -> position
    partner: Ints  # [sample, position]: which of the set's partners is drawn there
    by_walk: Floats  # [walk, sample, position]: its probability under that walk
    offset: Floats  # [row, sample]: the log of the importance weight


def no_orders() -> Orders:
    return Orders(
        np.empty(0, np.int32),
        np.empty(0, np.int64),
        np.empty((0, 0), np.int16),
        np.empty((0, 0, 0)),
        np.empty((0, 0)),
    )


@by_reference
class Sums(NamedTuple):
    value: Floats  # [block]
    score: Floats  # [block, parameter]
    outer: Floats  # [param, param]: lower triangle of the summed outer products of events' scores


@inlined
def pair_index(one: int, other: int) -> int:
    high = max(one, other)
    return high * (high - 1) // 2 + min(one, other)


@inlined
def affinity_of(sets: Sets, walk: int, event: int, partner: int, other: int) -> float:
    """Of ``partner``, once it is drawn, for ``other``."""
    found = sets.affinities
    row = found.row[walk, int(partner < other)]
    return found.pair[row, found.start[event] + pair_index(partner, other)]


@inlined
def as_first_draw(sets: Sets, mix: TermMixture, param: int, event: int, partner: int) -> float:
    """A partner's probability under a walk, or its derivative, before any other is drawn."""
    if len(sets.affinities.first):
        return sets.affinities.first[mix.walk[param], sets.start[event] + partner]
    return 1.0 / sets.old[event]


@bare_kernel
def uniform_sets(old: Ints, size: Ints) -> float:
    """The log probability of sets of these sizes, each drawn uniformly from its old nodes."""
    total = 0.0
    for event in range(len(old)):
        value, product = 0.0, 1.0
        for drawn in range(size[event]):
            product *= (drawn + 1) / (old[event] - drawn)
            if not 1e-200 < product < 1e200:
                value, product = value + math.log(product), 1.0
        total += value + math.log(product)
    return total
