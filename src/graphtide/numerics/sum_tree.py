"""Trees of sums, for drawing an item by a weight that keeps changing. A tree is a row of an array.

Entry ``i`` is the sum of entries ``8i`` to ``8i + 7``, and entry 1 is the total. When a weight
falls, its sums are added afresh from their parts, so that none is lost in the rounding of a larger
one that is gone. The trees are interleaved in memory, since an item changes in all of them at once.
"""

import math

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.numerics.jit import inlined, subroutine

TOTAL = 1
_FAN = 8
_NOTHING = 2.0**-600


def sum_trees(count: int, items: int) -> tuple[Floats, int]:
    """``count`` empty trees, and the entry that holds item 0."""
    first_leaf = _FAN
    while first_leaf < items:
        first_leaf *= _FAN
    # Two at least, so that the array's order, and with it the compiled code, is always the same.
    shape = max(count, 2), first_leaf + items + _FAN - items % _FAN
    return np.zeros(shape, order="F"), first_leaf


@inlined
def _add_up(trees: Floats, tree: int, entry: int) -> None:
    at = np.uint64(entry * _FAN)
    one = np.uint64(1)
    total = 0.0
    for _ in range(_FAN // 2):
        total += trees[tree, at] + trees[tree, at + one]
        at += one + one
    trees[tree, entry] = total


@inlined
def put(trees: Floats, tree: int, leaf: int, weight: float) -> None:
    entry = np.uint64(leaf)
    rise, trees[tree, entry] = weight - trees[tree, entry], weight
    while entry > TOTAL and rise != 0:
        entry >>= np.uint64(3)
        if rise > 0:
            trees[tree, entry] += rise
        else:
            _add_up(trees, tree, int(np.int64(entry)))


@subroutine
def add_up_all(trees: Floats, tree: int, first_leaf: int, items: int) -> None:
    """After the weights of many of the first ``items`` were written in their leaves."""
    first, last = first_leaf, first_leaf + items - 1
    while first > TOTAL:
        first, last = first // _FAN, last // _FAN
        for entry in range(first, last + 1):
            _add_up(trees, tree, entry)


@inlined
def pick(trees: Floats, tree: int, first_leaf: int, fraction: float) -> int:
    """The item at ``fraction`` of the total, or -1 where rounding leads to one of no weight."""
    entry, target = 1, fraction * trees[tree, TOTAL]
    while entry < first_leaf:
        entry *= _FAN
        passed = reached = 0.0
        step = 0
        for child in range(_FAN - 1):
            reached += trees[tree, np.uint64(entry + child)]
            beyond = reached <= target
            step += beyond
            passed = reached if beyond else passed
        entry += step
        target -= passed
        if trees[tree, entry] <= 0:
            return -1
    return entry - first_leaf


@subroutine
def shrink(trees: Floats, tree: int, first_leaf: int, bits: int, stack: Ints) -> None:
    """Divide all weights by ``2**bits``, visiting only those that are not yet zero."""
    stack[0], depth, factor = TOTAL, 1, math.ldexp(1.0, -bits)
    while depth:
        depth -= 1
        entry = stack[depth]
        # Sums too faint to matter become zero, and are not visited again.
        is_kept = trees[tree, entry] * factor > _NOTHING
        trees[tree, entry] = trees[tree, entry] * factor if is_kept else 0.0
        if entry < first_leaf:
            for child in range(entry * _FAN, min((entry + 1) * _FAN, trees.shape[1])):
                if trees[tree, child] > 0:
                    stack[depth] = child
                    depth += 1
