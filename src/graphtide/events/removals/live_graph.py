"""Degrees, shared neighbours and four-cycles in the graph of live links, as it changes."""

from concurrent.futures import Executor
from functools import partial

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.core.executors import Pool, parallel_map
from graphtide.events.removals.lives import Lives
from graphtide.network.pairs import pair_keys
from graphtide.numerics import pair_table
from graphtide.numerics.jit import inlined, kernel

MOST_PATHS = 2000
"""Where a link's four-cycles take more paths than this to count, an even sample is counted."""
_ROWS_A_TASK = 100_000
"""A task replays the graph up to its first row, so small ones are not worth it."""


def surroundings(
    lives: Lives, life: Ints, step: Ints, two_mode: bool, executor: Executor | None = None
) -> Floats:
    """For each ``life``, in the graph just before its ``step``, four rows of numbers.

    They are its two ends' neighbours, the triangles or four-cycles through it, and whether its
    reverse is live. Direction plays no part in the first three.
    """
    keys, pair = np.unique(pair_keys(lives.source, lives.target, False), return_inverse=True)
    ends = np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1).astype(np.int32)
    start = np.append(0, np.cumsum(np.bincount(ends.ravel())))
    when = np.append(lives.born, lives.ended)
    changes, asked = np.argsort(when, kind="stable"), np.argsort(step, kind="stable")
    before = np.searchsorted(when[changes], step)
    replay = partial(_replayed, ends, start, pair, changes, two_mode)
    tasks = max(1, min(Pool(executor).size, len(life) // _ROWS_A_TASK))
    jobs = [(life[rows], before[rows]) for rows in np.array_split(asked, tasks)]
    parts = parallel_map(replay, jobs, executor=executor)
    found = np.empty((len(life), 4))
    found[asked] = np.concatenate(parts)
    is_turned = lives.source[life] > lives.target[life]
    found[is_turned, :2] = found[is_turned, 1::-1]
    return np.ascontiguousarray(found.T)


def _replayed(
    ends: Ints, start: Ints, pair: Ints, changes: Ints, two_mode: bool, job: tuple[Ints, Ints]
) -> Floats:
    found, table = np.empty((len(job[0]), 4)), pair_table.pair_table(len(ends))
    _replay(ends, start, table, pair, changes, *job, two_mode, found)
    return found


@kernel
def _replay(
    ends: Ints,
    start: Ints,
    table: Ints,
    pair_of: Ints,
    changes: Ints,
    life: Ints,
    before: Ints,
    two_mode: bool,
    found: Floats,
) -> None:
    """A change below the count of lives is a birth, and the others are removals."""
    degree, arcs = np.zeros(len(start) - 1, np.int32), np.zeros(len(ends), np.int8)
    neighbour, held = np.empty(start[-1], np.int32), np.empty(start[-1], np.int32)
    slot = np.empty((len(ends), 2), np.int64)
    done = 0
    for asked in range(len(life)):
        for change in changes[done : before[asked]]:
            is_birth = change < len(pair_of)
            pair = pair_of[change if is_birth else change - len(pair_of)]
            arcs[pair] += 1 if is_birth else -1
            if arcs[pair] != int(is_birth):
                continue
            pair_table.put(table, ends[pair, 0], ends[pair, 1], arcs[pair])
            for side in range(2):
                node = ends[pair, side]
                degree[node] += 1 if is_birth else -1
                top = start[node] + degree[node] - int(is_birth)
                if is_birth:
                    neighbour[top], held[top], slot[pair, side] = ends[pair, 1 - side], pair, top
                else:
                    hole, moved = slot[pair, side], held[top]
                    neighbour[hole], held[hole] = neighbour[top], moved
                    slot[moved, int(ends[moved, 1] == node)] = hole
        done = before[asked]
        pair, out = pair_of[life[asked]], found[asked]
        small, large = ends[pair, 0], ends[pair, 1]
        out[0], out[1], out[3] = degree[small], degree[large], arcs[pair] - 1
        if degree[small] > degree[large]:
            small, large = large, small
        if two_mode:
            out[2] = _four_cycles(start, degree, neighbour, table, small, large)
        else:
            out[2] = _shared(start, degree, neighbour, table, small, large, -1, 0, 1)


@inlined
def _shared(
    start: Ints,
    degree: Ints,
    neighbour: Ints,
    table: Ints,
    one: int,
    other: int,
    but: int,
    first: int,
    stride: int,
) -> int:
    if degree[one] > degree[other]:
        one, other = other, one
    count = 0
    for entry in range(start[one] + first, start[one] + degree[one], stride):
        count += neighbour[entry] != but and pair_table.get(table, neighbour[entry], other) > 0
    return count


@inlined
def _four_cycles(
    start: Ints, degree: Ints, neighbour: Ints, table: Ints, small: int, large: int
) -> int:
    paths = 0
    for entry in range(start[small], start[small] + degree[small]):
        if neighbour[entry] != large:
            paths += min(degree[neighbour[entry]], degree[large])
    stride, first, count = 1 + paths // MOST_PATHS, 0, 0
    for entry in range(start[small], start[small] + degree[small]):
        middle = neighbour[entry]
        if middle != large:
            count += _shared(start, degree, neighbour, table, middle, large, small, first, stride)
            first = (first - min(degree[middle], degree[large])) % stride
    return count * stride
