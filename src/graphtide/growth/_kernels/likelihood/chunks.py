"""Scoring many events at once. The event is the last axis, so each loop becomes vector code."""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.likelihood.mixture import Sums
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import inlined, subroutine

WIDTH = 64
"""The events in a chunk. Slots past the last event hold stale numbers, which nothing adds up."""


@by_reference
class EventChunk(NamedTuple):
    probability: Floats  # [slot]
    score: Floats  # [parameter, slot]: the gradient of the probability
    outer: Floats  # [parameter, parameter, slot]: running sums of the outer products of the scores


def rows(*shape: int) -> Floats:
    """Zeros with a last axis of slots. They start on a line of the cache, so no load spans two."""
    size = math.prod(shape) * WIDTH
    room = np.zeros(size + 8)
    first = -room.ctypes.data % 64 // 8
    return room[first : first + size].reshape(*shape, WIDTH)


def blank_chunk(params: int) -> EventChunk:
    return EventChunk(rows(), rows(params), rows(params, params))


@inlined
def fill(out: Floats, value: float) -> None:
    for slot in range(WIDTH):
        out[slot] = value


@inlined
def add_product(out: Floats, one: Floats, other: Floats) -> None:
    for slot in range(WIDTH):
        out[slot] += one[slot] * other[slot]


@inlined
def set_sum(out: Floats, one: Floats, other: Floats) -> None:
    for slot in range(WIDTH):
        out[slot] = one[slot] + other[slot]


@subroutine
def add_chunk(chunk: EventChunk, blocks: Ints, count: int, gradient: bool, sums: Sums) -> None:
    """Add the log probability of the first ``count`` events, and its gradient, to ``blocks``."""
    probability = chunk.probability
    params = len(chunk.score) if gradient else 0
    for slot in range(count, WIDTH):
        probability[slot] = 0.0
    for param in range(params):
        score = chunk.score[param]
        for slot in range(WIDTH):
            score[slot] = score[slot] / probability[slot] if probability[slot] > 0 else 0.0
        for other in range(param + 1):
            add_product(chunk.outer[param, other], score, chunk.score[other])
    first = 0
    while first < count:
        block, stop = blocks[first], first
        # A logarithm costs as much as all the rest, so probabilities are multiplied while that is
        # safe.
        value, product = 0.0, 1.0
        while stop < count and blocks[stop] == block:
            if probability[stop] > 1e-100:
                product *= probability[stop]
            else:
                value += math.log(probability[stop]) if probability[stop] > 0 else -np.inf
            if product < 1e-200:
                value, product = value + math.log(product), 1.0
            stop += 1
        sums.value[block] += value + math.log(product)
        for param in range(params):
            total = 0.0
            for slot in range(first, stop):
                total += chunk.score[param, slot]
            sums.score[block, param] += total
        first = stop


def add_outer(chunk: EventChunk, sums: Sums) -> None:
    sums.outer[:] += chunk.outer.sum(axis=2)
