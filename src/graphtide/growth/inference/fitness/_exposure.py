"""The growth likelihood's gradient in every node's weight at once, in one pass.

A spell's exposure, times its weight, is the count of choices that it was due. The gradient in the
logarithm of that weight is the choices that it got, less those.
"""

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.core.ordering import stable_order
from graphtide.growth._kernels.likelihood.exposures import LEAST_SHARE, Openings, second_draws
from graphtide.growth.data.degree_spells import DegreeSpells
from graphtide.growth.model.law import Role, is_new

_GRID = np.arange(-8, 5.01, 0.5)
"""Where a set's integral is sampled, in widths from its peak."""
_PEAK_STEPS = 6


def exposures(spells: DegreeSpells, weight: Floats) -> Floats:
    """Of all a history's spells."""
    found = np.zeros(len(weight))
    for role in spells.history.roles():
        if not is_new(role):
            found += _to_internal_links(spells, weight)
            continue
        (part,) = spells.chosen_by((role,))
        found[part.place] += _to_newcomers(part, role, weight[part.place])
    return np.maximum(found, 0.0)


def _to_newcomers(spells: DegreeSpells, role: Role, weight: Floats) -> Floats:
    """Drawing without replacement is a race of exponential clocks, each at its node's weight.

    A set is drawn if all its clocks ring before any other does. That is one integral over the time
    of that other ring, whatever the set's size.
    """
    history, total = spells.history, spells.totals(weight)
    events = history.events[role]
    first = events.batch_start[history.scored.start]
    batch = np.repeat(np.arange(spells.batches), np.diff(events.batch_start))[first:]
    sizes = np.diff(events.start)[first:]
    event = np.repeat(np.arange(len(sizes)), sizes)
    chosen = spells.chosen(role)
    rest = np.maximum(total[batch] - np.bincount(event, weight[chosen]), LEAST_SHARE * total[batch])
    due = _due_in_race(weight[chosen] / rest[event], event, sizes)
    hazard = np.maximum(sizes - np.bincount(event, due), 0.0) / rest
    # A newcomer that takes every old node has no choice, and leaves none to be exposed.
    hazard[sizes == spells.old[batch]] = 0.0
    own = np.bincount(chosen, due / weight[chosen] - hazard[event], len(weight))
    return spells.spanned(np.bincount(batch, hazard, spells.batches).astype(np.float64)) + own


def _due_in_race(rate: Floats, event: Ints, sizes: Ints) -> Floats:
    """Each chosen node's rate times the mean time of its ring. The rest have rate 1 together."""

    def race(time: Floats) -> tuple[Floats, Floats]:
        length = np.clip(rate * time[event], 1e-300, 600)
        rung = -np.expm1(-length)
        density = np.log(time) - time + np.bincount(event, np.log(rung))
        return density, length * np.exp(-length) / rung

    peak: Floats = 1 + sizes.astype(np.float64)
    for _ in range(_PEAK_STEPS):
        peak = np.sqrt(peak * (1 + np.bincount(event, race(peak)[1])))
    height = race(peak)[0]
    mass, unspent = np.zeros(len(sizes)), np.zeros(len(rate))
    for offset in _GRID:
        density, slope = race(peak * np.exp(offset / np.sqrt(peak)))
        share = np.exp(density - height)
        mass += share
        unspent += share[event] * slope
    return 1 - unspent / mass[event]


def _to_internal_links(spells: DegreeSpells, weight: Floats) -> Floats:
    history, log = spells.history, spells.history.log
    events, nodes = history.events["internal"], len(history.degree)
    parts = spells.parts()
    total, with_room, firsts, second = np.zeros((4, len(parts), spells.batches))
    full_until = []
    for side, (part, across) in enumerate(zip(parts, parts[::-1], strict=True)):
        # A node that is linked to all its targets is no first end until a newcomer arrives.
        has_room = np.searchsorted(across.old, part.taken + (part is across), side="right")
        full_until.append(np.clip(has_room, part.begin, part.end))
        total[side] = part.totals(weight[part.place])
        full = part.totals(weight[part.place], full_until[side])
        with_room[side] = np.maximum(total[side] - full, LEAST_SHARE * total[side])

    order = stable_order(spells.begin)
    starts = np.searchsorted(spells.begin[order], np.arange(spells.batches + 1) + 1)
    barred = np.zeros(len(weight))
    second_draws(
        log,
        events,
        history.oriented,
        Openings(starts, order, spells.node[order]),
        history.scored.start,
        weight,
        total,
        with_room,
        np.full(nodes, -1),
        np.zeros(nodes),
        np.zeros(nodes),
        firsts,
        second,
        barred,
    )
    first = np.divide(firsts, with_room, out=np.zeros(firsts.shape), where=firsts > 0)
    offered = np.empty(len(weight))
    for side, part in enumerate(parts):
        offered[part.place] = part.spanned(first[side] + second[side])
        offered[part.place] -= part.spanned(first[side], full_until[side])
    return offered - barred
