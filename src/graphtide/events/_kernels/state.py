"""What is remembered of the events so far, and how each event changes it.

Five streams of events are counted, each by its own key. A key has a row of ``cells``: the time of
its last event, an ordinal that is 0 until its first, and then a count for each kind of memory.
"""

import math
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.numerics import pair_table
from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import inlined, subroutine

STREAMS = 5
PAIR, SENT, RECEIVED, FOLLOWS, FIRSTS = range(STREAMS)
"""The keys are a source and a target; a source; a target; a target and the one after it; and the
target of a pair's first event."""
LAST, ORDINAL, COUNTS = range(3)
"""A pair's ordinal is its source's step at its last event. A node's is its degree."""
OUT, IN = range(2)
NOBODY = -1
"""In place of a node: any newcomer. In place of a row: a key that has had no event."""
LATELY, OWN_LATELY = 256, 8
"""How many of the latest events are kept to draw rivals from: in all, and for each node."""
_FORGOTTEN = 30.0
_EVENTS, _CHANGES, _POOL, _PAIRS, _SEQUENCES = range(5)


@by_reference
class Arcs(NamedTuple):
    """Events in time order. An undirected one is here in both directions."""

    source: Ints
    target: Ints
    time: Floats
    batch: Ints
    """Equal where the times are."""


@by_reference
class Presence(NamedTuple):
    """When nodes become candidates, and cease to be."""

    side: Ints
    is_open: Bools
    """For each side: whether a node is a candidate only after its first event."""
    node: Ints
    joins: Bools
    """With ``node``: the changes on the other sides, in time order."""


@by_reference
class State(NamedTuple):
    cells: Floats
    first_cell: Ints
    width: Ints
    """Of each stream's rows. That of a stream which nothing reads is 0."""
    decay: Floats
    window: Floats
    """By stream and count: the rate at which it fades, and how long an event stays in it."""
    expired: Ints
    """How many events have left each window."""
    rows: Ints
    """By event and stream, if any count has a window."""
    pairs: Ints
    sequences: Ints
    """Hash tables for ``PAIR`` and ``FOLLOWS``, which hold the two orders side by side."""
    partners: Ints
    first_partner: Ints
    """Each node's partners, out and in, are a run of ``partners``."""
    step: Ints
    """At how many distinct times each node has been a source."""
    last_batch: Ints
    last_target: Ints
    earlier_target: Ints
    """A node's one target at its last time, and at the time before. Several make ``NOBODY``."""
    present: Ints
    present_count: Ints
    place: Ints
    """Each side's candidates, their count, and each node's place among them."""
    lately: Ints
    """By end and node: its events among the latest ``LATELY``."""
    own_lately: Ints
    contacts: Ints
    taken: Ints


def new_state(nodes: int, events: int, decay: Floats, window: Floats, width: Ints) -> State:
    """Room for so many events. Memory that is never written costs nothing."""
    pairs = min(events, nodes * (nodes + 1) // 2)
    sequences = pairs if width[FOLLOWS] else 0
    sizes = np.array([2 * pairs, nodes, nodes, 2 * sequences, nodes]) * width
    return State(
        np.zeros(sizes.sum()),
        np.cumsum(sizes) - sizes,
        width,
        decay,
        window,
        np.zeros(window.shape, np.int64),
        np.zeros((events if np.isfinite(window).any() else 0, STREAMS), np.int64),
        pair_table.pair_table(pairs),
        pair_table.pair_table(sequences),
        # A list doubles its room when it is full, and so takes under four times its length.
        np.zeros(8 * min(events, 2 * pairs), np.int32),
        np.zeros((2, nodes), np.int64),
        np.zeros(nodes, np.int32),
        np.full(nodes, NOBODY, np.int32),
        np.full(nodes, NOBODY, np.int32),
        np.full(nodes, NOBODY, np.int32),
        np.zeros((2, nodes), np.int32),
        np.zeros(2, np.int64),
        np.full(nodes, NOBODY, np.int32),
        np.zeros((2, nodes), np.int32),
        np.zeros((nodes, OWN_LATELY), np.int32),
        np.zeros(nodes, np.int64),
        np.zeros(5, np.int64),
    )


@inlined
def events_taken(state: State) -> int:
    return state.taken[_EVENTS]


@inlined
def node_row(state: State, stream: int, node: int) -> int:
    return NOBODY if node == NOBODY else state.first_cell[stream] + node * state.width[stream]


@inlined
def entry_of(table: Ints, one: int, other: int) -> int:
    return NOBODY if one == NOBODY or other == NOBODY else pair_table.get(table, one, other)


@inlined
def entry_row(state: State, stream: int, entry: int, one: int, other: int) -> int:
    if entry == NOBODY:
        return NOBODY
    return state.first_cell[stream] + (2 * entry + (one > other)) * state.width[stream]


@inlined
def pair_row(state: State, source: int, target: int) -> int:
    return entry_row(state, PAIR, entry_of(state.pairs, source, target), source, target)


@inlined
def ordinal(state: State, row: int) -> int:
    return 0 if row == NOBODY else int(state.cells[row + ORDINAL])


@inlined
def degree(state: State, way: int, node: int) -> int:
    return ordinal(state, node_row(state, SENT + way, node))


@inlined
def count(state: State, stream: int, row: int, column: int, now: float) -> float:
    """What is left of a row's events at ``now``."""
    if ordinal(state, row) == 0:
        return 0.0
    faded = state.decay[stream, column] * (now - state.cells[row + LAST])
    return 0.0 if faded > _FORGOTTEN else state.cells[row + COUNTS + column] * math.exp(-faded)


@subroutine
def advance(
    state: State, arcs: Arcs, presence: Presence, events: int, changes: int, now: float
) -> None:
    """Take in the first so many events and changes of presence, and close windows up to ``now``."""
    for event in range(state.taken[_EVENTS], events):
        _remember(state, arcs, event)
        for node in (arcs.source[event], arcs.target[event]):
            if presence.is_open[presence.side[node]]:
                _set_present(state, presence.side[node], node, True)
    for change in range(state.taken[_CHANGES], changes):
        node = presence.node[change]
        _set_present(state, presence.side[node], node, presence.joins[change])
    state.taken[_EVENTS], state.taken[_CHANGES] = events, changes
    for stream in range(STREAMS if len(state.rows) else 0):
        for column in range(state.width[stream] - COUNTS):
            event = state.expired[stream, column]
            while event < events and now - arcs.time[event] > state.window[stream, column]:
                if state.rows[event, stream] != NOBODY:
                    state.cells[state.rows[event, stream] + COUNTS + column] -= 1
                event += 1
            state.expired[stream, column] = event


@subroutine
def _remember(state: State, arcs: Arcs, event: int) -> None:
    source, target = arcs.source[event], arcs.target[event]
    if state.last_batch[source] != arcs.batch[event]:
        state.last_batch[source] = arcs.batch[event]
        state.step[source] += 1
        state.earlier_target[source], state.last_target[source] = state.last_target[source], target
    elif state.last_target[source] != target:
        state.last_target[source] = NOBODY
    entry = _entered(state, state.pairs, _PAIRS, source, target)
    pair = entry_row(state, PAIR, entry, source, target)
    first = NOBODY
    if ordinal(state, pair) == 0:
        first = node_row(state, FIRSTS, target)
        state.cells[first + ORDINAL] += 1
        _add_partner(state, OUT, source, target)
        _add_partner(state, IN, target, source)
    state.cells[pair + ORDINAL] = state.step[source]
    sequence, before = NOBODY, state.earlier_target[source]
    if state.width[FOLLOWS] and before != NOBODY:
        entry = _entered(state, state.sequences, _SEQUENCES, before, target)
        sequence = entry_row(state, FOLLOWS, entry, before, target)
        state.cells[sequence + ORDINAL] = 1
    rows = pair, node_row(state, SENT, source), node_row(state, RECEIVED, target), sequence, first
    for stream in range(STREAMS):
        _count_in(state, stream, rows[stream], arcs.time[event])
        if len(state.rows):
            state.rows[event, stream] = rows[stream]
    _note_lately(state, arcs, event)


@inlined
def _entered(state: State, table: Ints, tally: int, one: int, other: int) -> int:
    entry = np.int64(pair_table.get(table, one, other))
    if entry == pair_table.ABSENT:
        entry = state.taken[tally]
        state.taken[tally] += 1
        pair_table.put(table, one, other, entry)
    return int(entry)


@inlined
def _count_in(state: State, stream: int, row: int, now: float) -> None:
    if row != NOBODY:
        for column in range(state.width[stream] - COUNTS):
            state.cells[row + COUNTS + column] = count(state, stream, row, column, now) + 1
        state.cells[row + LAST] = now


@inlined
def _add_partner(state: State, way: int, node: int, partner: int) -> None:
    size, first = degree(state, way, node), state.first_partner[way, node]
    if size & (size - 1) == 0:
        moved = state.taken[_POOL]
        state.taken[_POOL] += max(2 * size, 1)
        for place in range(size):
            state.partners[moved + place] = state.partners[first + place]
        state.first_partner[way, node] = first = moved
    state.partners[first + size] = partner
    state.cells[node_row(state, SENT + way, node) + ORDINAL] += 1


@inlined
def _note_lately(state: State, arcs: Arcs, event: int) -> None:
    source, target = arcs.source[event], arcs.target[event]
    state.lately[OUT, source] += 1
    state.lately[IN, target] += 1
    if event >= LATELY:
        state.lately[OUT, arcs.source[event - LATELY]] -= 1
        state.lately[IN, arcs.target[event - LATELY]] -= 1
    for node, other in ((source, target), (target, source)):
        state.own_lately[node, state.contacts[node] % OWN_LATELY] = other
        state.contacts[node] += 1


@inlined
def _set_present(state: State, side: int, node: int, is_present: bool) -> None:
    place, size = state.place[node], state.present_count[side]
    if is_present and place == NOBODY:
        state.present[side, size], state.place[node] = node, size
        state.present_count[side] += 1
    elif not is_present and place != NOBODY:
        last = state.present[side, size - 1]
        state.present[side, place], state.place[last] = last, place
        state.place[node] = NOBODY
        state.present_count[side] -= 1
