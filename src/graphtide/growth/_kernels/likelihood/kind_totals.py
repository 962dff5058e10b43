"""The total of a product over pairs, but for its walks, as any one chooser sees it.

The nodes are summed in every way that their attributes can be grouped, and for every count of
doublings of the other end's degree. A chooser's total is then a short sum over those rows, by
inclusion and exclusion.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.node_weights import (
    BLANK,
    DEGREE,
    SAME,
    NodeWeights,
    clock_exponent,
    table_entry,
    table_weight,
)
from graphtide.growth._kernels.pair_factors import PairFactors
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import inlined, subroutine

_CLOCK_SPAN = 300.0
"""How far a clock's exponent may pass the origin before that is moved."""


@by_reference
class KindTotals(NamedTuple):
    value: Floats  # [node]: its weight as a candidate alone, with clocks measured from `origin`
    slope: Floats  # [node, parameter]: of the logarithm of that. Place 0 has the log of its degree
    member: Ints  # [node, way of grouping]: its row
    sums: Floats  # [row, doublings, parameter]
    row: Ints  # [chooser, pattern]: that of the nodes that stand so to it, or -1
    gain: Floats  # [pattern, parameter]: what those nodes weigh beyond the wider patterns
    highest: Floats  # [doublings]: the most that a row has held
    origin: Floats  # [1]


def blank_kind_totals(factors: PairFactors, side: Ints, top_degree: int) -> KindTotals:
    """``side`` is empty with one mode."""
    group, boost = factors.group.astype(np.int64), factors.boost
    nodes, params = group.shape[1], factors.tilt.shape[1]
    own, wanted = (side, 1 - side) if len(side) else np.zeros((2, nodes), np.int8)
    member, row, gain, rows = [], [], [], 0
    for used in product((False, True), repeat=len(group)):
        attributes = np.flatnonzero(used)
        patterns = list(product((SAME, BLANK), repeat=len(attributes)))
        keys = np.concatenate([own, *[wanted] * len(patterns)])
        for place, attribute in enumerate(attributes):
            # A chooser with no value has no relation, so it looks for a group that nobody is in.
            known = group[attribute] >= 0
            sought = [np.where(known, (group[attribute], -1)[p[place]], -2) for p in patterns]
            keys = keys * np.int64(nodes + 2) + np.concatenate([group[attribute], *sought]) + 2
            keys = np.unique(keys, return_inverse=True)[1]
        kinds, places = np.unique(keys[:nodes], return_inverse=True)
        row_of = np.full(int(keys.max()) + 1, -1)
        row_of[kinds] = rows + np.arange(len(kinds))
        member.append(rows + places)
        row += list(row_of[keys[nodes:]].reshape(-1, nodes))
        gain += [_gain(boost[attributes, list(pattern)]) for pattern in patterns]
        rows += len(kinds)
    doublings = top_degree.bit_length() if factors.tilt.any() else 1
    return KindTotals(
        np.zeros(nodes),
        np.zeros((nodes, params)),
        np.column_stack(member).astype(np.int32),
        np.zeros((rows, doublings, params)),
        np.column_stack(row).astype(np.int32),
        np.array(gain),
        np.zeros(doublings),
        np.zeros(1),
    )


def _gain(boosts: Floats) -> Floats:
    """The product of each boost less one, and its derivatives."""
    gain = np.eye(1, boosts.shape[1])[0]
    for boost in boosts:
        gain = gain * (boost[0] - 1) + gain[0] * boost[0] * np.append(0.0, boost[1:])
    return gain


@inlined
def weight_alone(weights: NodeWeights, state: Ints, node: int, origin: float) -> float:
    weight = table_weight(weights, 0, state, node)
    return weight * math.exp(clock_exponent(weights, 0, state, node, 0) - origin) if weight else 0.0


@inlined
def _enter(totals: KindTotals, factors: PairFactors, node: int, sign: float) -> None:
    weight, log_degree = sign * totals.value[node], totals.slope[node, 0]
    step = math.exp(factors.tilt[0, 0] * log_degree)
    for doublings in range(totals.sums.shape[1]):
        for row in totals.member[node]:
            sums = totals.sums[row, doublings]
            sums[0] += weight
            totals.highest[doublings] = max(totals.highest[doublings], sums[0])
            for param in range(1, len(sums)):
                tilted = factors.tilt[0, param] * doublings * log_degree
                sums[param] += weight * (totals.slope[node, param] + tilted)
        weight *= step


@inlined
def _weigh(totals: KindTotals, weights: NodeWeights, state: Ints, node: int) -> None:
    totals.value[node] = weight_alone(weights, state, node, totals.origin[0])
    totals.slope[node, 0] = math.log(state[node, DEGREE])
    for param in range(1, totals.slope.shape[1]):
        slope = clock_exponent(weights, 0, state, node, param)
        for factor in range(len(weights.key)):
            slope += table_entry(weights, factor, state, node, param)
        totals.slope[node, param] = slope


@subroutine
def follow(
    totals: KindTotals,
    weights: NodeWeights,
    factors: PairFactors,
    state: Ints,
    nodes: Ints,
    old: int,
) -> None:
    """Weigh again the ``nodes`` that a batch has changed. There are now ``old`` in all."""
    top, sums = totals.origin[0], totals.sums
    for node in nodes:
        top = max(top, clock_exponent(weights, 0, state, node, 0))
    starts_over = top > totals.origin[0] + _CLOCK_SPAN
    for doublings in range(sums.shape[1] if starts_over else 0):
        totals.origin[0], totals.highest[doublings] = top, 0.0
        for row in range(len(sums)):
            for param in range(sums.shape[2]):
                sums[row, doublings, param] = 0.0
    for place in range(old if starts_over else len(nodes)):
        node = place if starts_over else nodes[place]
        if not starts_over:
            _enter(totals, factors, node, -1.0)
        _weigh(totals, weights, state, node)
        _enter(totals, factors, node, 1.0)


@inlined
def add_all(totals: KindTotals, chooser: int, doublings: int, out: Floats) -> float:
    """Add the weight of all the old nodes on the side drawn from. Returns its error's scale."""
    scale = 0.0
    for pattern, row in enumerate(totals.row[chooser]):
        if row < 0:
            continue
        sums, gain = totals.sums[row, doublings], totals.gain[pattern]
        out[0] += gain[0] * sums[0]
        for param in range(1, len(out)):
            out[param] += gain[0] * sums[param] + gain[param] * sums[0]
        scale += abs(gain[0]) * totals.highest[doublings]
    return scale
