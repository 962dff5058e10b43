"""The candidates of each choice: all of them, or a sample that favours the likely ones.

Rivals are drawn with replacement, and each row keeps the probability of its draw. Dividing by that
makes the likelihood of the sample exact, whatever the draws favour.
"""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.events._kernels.state import (
    IN,
    LATELY,
    NOBODY,
    OUT,
    OWN_LATELY,
    Arcs,
    Presence,
    State,
    advance,
    degree,
    events_taken,
    ordinal,
    pair_row,
)
from graphtide.events._kernels.statistics import Block, measure
from graphtide.numerics import splitmix
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import bare_kernel, inlined, subroutine

SOURCE, TARGET, BOTH = range(3)
_ANY, _SENDERS, _RECEIVERS, _SENT_TO, _HEARD_FROM, _CONTACTS = range(6)
_SHARES = (0.25, 0.1, 0.15, 0.2, 0.1, 0.2)


@by_reference
class Choices(NamedTuple):
    """In time order."""

    source: Ints
    target: Ints
    time: Floats
    events_before: Ints
    changes_before: Ints
    seed: Ints


@by_reference
class Rules(NamedTuple):
    role: int
    target_side: int
    self_loops: bool
    ordered: bool
    """Whether a pair's two orders are two candidates."""
    rivals: int
    """How many to draw. With 0, every candidate is listed."""
    observed: bool
    """Whether each choice begins with a row for what was chosen."""


@bare_kernel
def fill_block(
    state: State,
    arcs: Arcs,
    presence: Presence,
    rules: Rules,
    plan: Ints,
    choices: Choices,
    first: int,
    block: Block,
    start: Ints,
    size: Floats,
    random: splitmix.State,
) -> int:
    """Measure the choices from ``first`` on, and say how many there was room for."""
    row = 0
    for choice in range(first, len(choices.time)):
        now = choices.time[choice]
        advance(
            state,
            arcs,
            presence,
            choices.events_before[choice],
            choices.changes_before[choice],
            now,
        )
        sources, targets = _size(state, presence, 0), _size(state, presence, rules.target_side)
        most = (sources, targets, sources * targets)[rules.role]
        if row + 1 + (rules.rivals if rules.rivals else most) > len(block.source):
            return choice - first
        source, target = choices.source[choice], choices.target[choice]
        if rules.role != TARGET:
            source = _as_candidate(state, source)
        target = NOBODY if rules.role == SOURCE else _as_candidate(state, target)
        if rules.observed:
            block.source[row], block.target[row] = source, target
        stop = row + rules.observed
        if rules.rivals:
            random[0] = splitmix.scramble(np.uint64(choices.seed[choice]))
            stop = _draw_rivals(state, arcs, presence, rules, block, source, stop, random)
        else:
            stop = _list_all(state, presence, rules, block, source, target, stop)
        for at in range(row, stop):
            block.density[at] = (
                _density(state, presence, rules, block.source[at], block.target[at])
                if rules.rivals
                else 1.0
            )
        measure(state, plan, block, row, stop, now)
        size[choice - first] = _count(state, presence, rules, source)
        start[choice - first + 1] = row = stop
    return len(choices.time) - first


@inlined
def _size(state: State, presence: Presence, side: int) -> int:
    return state.present_count[side] + presence.is_open[side]


@inlined
def _member(state: State, side: int, place: int) -> int:
    """The newcomer comes last."""
    return state.present[side, place] if place < state.present_count[side] else NOBODY


@inlined
def _as_candidate(state: State, node: int) -> int:
    return NOBODY if node == NOBODY or state.place[node] == NOBODY else node


@inlined
def _is_barred(rules: Rules, source: int, target: int) -> bool:
    return source == target and source != NOBODY and not rules.self_loops


@inlined
def _count(state: State, presence: Presence, rules: Rules, source: int) -> float:
    sources, targets = _size(state, presence, 0), _size(state, presence, rules.target_side)
    bars_self = rules.target_side == 0 and not rules.self_loops
    if rules.role == SOURCE:
        return float(sources)
    if rules.role == TARGET:
        return float(targets - (bars_self and _as_candidate(state, source) != NOBODY))
    pairs = sources * targets if rules.ordered else sources * (sources + 1) // 2
    return float(pairs - bars_self * state.present_count[0])


@subroutine
def _list_all(
    state: State, presence: Presence, rules: Rules, block: Block, source: int, target: int, row: int
) -> int:
    for place in range(1 if rules.role == TARGET else _size(state, presence, 0)):
        one = source if rules.role == TARGET else _member(state, 0, place)
        targets = 1 if rules.role == SOURCE else _size(state, presence, rules.target_side)
        for second in range(0 if rules.ordered else place, targets):
            other = NOBODY if rules.role == SOURCE else _member(state, rules.target_side, second)
            is_chosen = one == source and other == target
            is_chosen |= not rules.ordered and one == target and other == source
            if not (rules.observed and is_chosen) and not _is_barred(rules, one, other):
                block.source[row], block.target[row] = one, other
                row += 1
    return row


@subroutine
def _draw_rivals(
    state: State,
    arcs: Arcs,
    presence: Presence,
    rules: Rules,
    block: Block,
    source: int,
    row: int,
    random: splitmix.State,
) -> int:
    """A draw that is no candidate is dropped, which is as if it had no chance of being chosen."""
    for _ in range(rules.rivals):
        one, other, is_valid = source, NOBODY, True
        if rules.role != TARGET:
            one = _draw(state, arcs, presence, rules, 0, NOBODY, random)
            is_valid = _as_candidate(state, one) == one
        if rules.role != SOURCE:
            other = _draw(state, arcs, presence, rules, rules.target_side, one, random)
            is_valid &= _as_candidate(state, other) == other and not _is_barred(rules, one, other)
        if is_valid:
            block.source[row], block.target[row] = one, other
            row += 1
    return row


@inlined
def _pool_size(state: State, rules: Rules, pool: int, side: int, chooser: int) -> int:
    if pool <= _RECEIVERS:
        is_on_side = rules.target_side == 0 or pool - _SENDERS == side
        return min(events_taken(state), LATELY) if is_on_side else 0
    if pool == _CONTACTS:
        return 0 if chooser == NOBODY else min(state.contacts[chooser], OWN_LATELY)
    return degree(state, pool - _SENT_TO, chooser)


@subroutine
def _draw(
    state: State,
    arcs: Arcs,
    presence: Presence,
    rules: Rules,
    side: int,
    chooser: int,
    random: splitmix.State,
) -> int:
    """From one of several pools. The share of an empty pool goes to that of all candidates."""
    pool, left = _ANY, splitmix.uniform(random) - _SHARES[_ANY]
    while left >= 0 and pool < _CONTACTS:
        pool += 1
        left -= _SHARES[pool]
    size = 0 if pool == _ANY else _pool_size(state, rules, pool, side, chooser)
    if size == 0:
        return _member(state, side, splitmix.below(random, _size(state, presence, side)))
    place = splitmix.below(random, size)
    if pool <= _RECEIVERS:
        event = events_taken(state) - 1 - place
        return arcs.source[event] if pool == _SENDERS else arcs.target[event]
    if pool == _CONTACTS:
        return state.own_lately[chooser, place]
    return state.partners[state.first_partner[pool - _SENT_TO, chooser] + place]


@subroutine
def _probability(
    state: State, presence: Presence, rules: Rules, side: int, chooser: int, node: int
) -> float:
    """That ``_draw`` gives the node."""
    total, uniform = 0.0, _SHARES[_ANY]
    for pool in range(_SENDERS, _CONTACTS + 1):
        size, copies = _pool_size(state, rules, pool, side, chooser), 0
        if size == 0:
            uniform += _SHARES[pool]
            continue
        if node == NOBODY:
            continue
        if pool <= _RECEIVERS:
            copies = state.lately[OUT if pool == _SENDERS else IN, node]
        elif pool == _CONTACTS:
            for place in range(size):
                copies += state.own_lately[chooser, place] == node
        else:
            one, other = (chooser, node) if pool == _SENT_TO else (node, chooser)
            copies = min(ordinal(state, pair_row(state, one, other)), 1)
        total += _SHARES[pool] * copies / size
    return total + uniform / _size(state, presence, side)


@inlined
def _density(state: State, presence: Presence, rules: Rules, source: int, target: int) -> float:
    total = 0.0
    for turn in range(1 if rules.ordered or source == target else 2):
        one, other = (target, source) if turn else (source, target)
        both = 1.0
        if rules.role != TARGET:
            both *= _probability(state, presence, rules, 0, NOBODY, one)
        if rules.role != SOURCE:
            both *= _probability(state, presence, rules, rules.target_side, one, other)
        total += both
    return total
