"""One draw of a node, the nodes that it may take, and what the samplers keep between draws."""

from typing import NamedTuple

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.growth._kernels.graph import EVENTS, PENDING, GrowingGraph, bits_of, direction_bit
from graphtide.growth._kernels.node_weights import DEGREE, OUT_DEGREE, SPARE
from graphtide.growth._kernels.pair_factors import PairFactors, Reach
from graphtide.growth._kernels.walks import Walks
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import inlined
from graphtide.numerics.splitmix import State

PARTNER, FIRST_END, SECOND_END, SECOND_END_IN_BATCH = range(4)
TRIES = 24
FAINT = 2.0**-500
TILTS, TILT_STEP = 4, 3
"""A product with a tilt has so many trees in a row, for choosers so many doublings apart."""


@by_reference
class Sampler(NamedTuple):
    """Each role has two mixtures: that of its first draw, and then that of the later ones."""

    method: Ints  # [mixture, side drawn from, term]
    bound: Floats  # [mixture, term]: the summed weights up to and with the term
    signed: Floats  # [mixture, term]: in a law with a negative weight, those of its terms by degree
    random: State
    picks: Ints  # the ends drawn so far for this event
    hidden: Ints  # barred nodes that are out of a tree for one draw
    hidden_weight: Floats
    giants: Ints  # [slot, (node, old nodes looked at, length of its row in `free`)]
    free: Ints  # [slot, position]: the few nodes that a giant is not yet linked to
    walks: Walks
    factors: PairFactors  # of each tree's term
    reach: Reach
    crosses: Bools  # [walk]: three plain steps from one mode to the other
    is_random: Bools  # [walk]: each step takes any link, with equal chances
    members: tuple[Ints, ...]  # each side's nodes as they arrive; one empty array with one mode


class Draw(NamedTuple):
    kind: int
    side: int  # that of the candidates; 0 with one mode
    old: int  # the old nodes on that side
    room: int  # the old nodes that any one of those could link to
    drawn: int  # the newcomer, or the first end, or -1
    picked: int  # the length of `picks`


@inlined
def has_two_modes(sampler: Sampler) -> bool:
    """A tuple's length is known to the compiler, so one mode pays nothing for the test."""
    return len(sampler.members) == 2


@inlined
def member(sampler: Sampler, side: int, place: int) -> int:
    if not has_two_modes(sampler):
        return place
    return sampler.members[-1][place] if side else sampler.members[0][place]


@inlined
def is_barred(graph: GrowingGraph, draw: Draw, node: int) -> bool:
    if draw.kind == PARTNER:
        return graph.state[node, SPARE] == graph.counters[EVENTS]
    if draw.kind == FIRST_END:
        return graph.state[node, OUT_DEGREE if graph.directed else DEGREE] >= draw.room
    bit = direction_bit(graph, draw.drawn, node)
    if draw.kind == SECOND_END_IN_BATCH:
        bit |= bit << PENDING
    return node == draw.drawn or bits_of(graph, draw.drawn, node) & bit != 0
