"""What the draws of a history offered to each spell of each node."""

from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.link_log import PULL, PUSH, ChoiceEvents, LinkLog, OrientedLinks
from graphtide.numerics.jit import bare_kernel

LEAST_SHARE = 1e-12
"""The floor of a total that is found by subtraction, as a share of what it was taken from."""


class Openings(NamedTuple):
    """The spells that the links of each batch open."""

    start: Ints  # [batch + 1]
    spell: Ints
    node: Ints


@bare_kernel
def second_draws(
    log: LinkLog,
    events: ChoiceEvents,
    oriented: OrientedLinks,
    openings: Openings,
    first_batch: int,
    weight: Floats,  # [spell]
    total: Floats,  # [side, batch]; one mode is one side
    with_room: Floats,  # [side, batch]: the weight of the nodes that can be first ends
    current: Ints,  # [node], scratch that starts at -1
    pushed: Floats,  # [node], scratch
    spent: Floats,  # [node], scratch: the hazard of the draws that the node has made
    firsts: Floats,  # [side, batch], out: the first ends that were drawn there
    hazard: Floats,  # [side, batch], out
    barred: Floats,  # [spell], out: the hazard of the draws that could not take it
) -> None:
    """The second ends of internal links, which are neither the first end nor its neighbours."""
    entry, batches, two_mode = oriented.entry, total.shape[1], len(total) - 1
    for batch in range(batches):
        now, later = log.batch_start[batch], log.batch_start[batch + 1]
        stop = events.batch_start[batch + 1] if batch >= first_batch else 0
        for event in range(events.batch_start[batch], stop):
            forward = backward = 0.0
            for end in range(1 if log.directed else 2):
                node = events.node[2 * event + end]
                whole = total[two_mode * (1 - end), batch]
                left = whole - (0.0 if two_mode else weight[current[node]]) - pushed[node]
                for row in range(oriented.start[node], oriented.start[node + 1]):
                    if entry[row, 1] >= now:
                        break
                    if entry[row, 2] & PULL:
                        left -= weight[current[entry[row, 0]]]
                rate = 1 / max(left, LEAST_SHARE * whole)
                forward, backward = (forward, rate) if end else (rate, 0.0)
            odds = with_room[0, batch] / with_room[1, batch] if two_mode else 1.0
            for end in range(1 if log.directed else 2):
                node, rate = events.node[2 * event + end], backward if end else forward
                # Each order counts by its share of the link's probability.
                share = (odds * backward if end else forward) / (forward + odds * backward)
                rate *= share
                firsts[two_mode * end, batch] += share if two_mode else 1 - end
                hazard[two_mode * (1 - end), batch] += rate
                spent[node] += rate
                barred[current[node]] += 0.0 if two_mode else rate
                for row in range(oriented.start[node], oriented.start[node + 1]):
                    if entry[row, 1] >= now:
                        break
                    if entry[row, 2] & PULL:
                        barred[current[entry[row, 0]]] += rate
        for place in range(openings.start[batch], openings.start[batch + 1]):
            node, opened = openings.node[place], openings.spell[place]
            for row in range(oriented.start[node], oriented.start[node + 1]):
                other = entry[row, 0]
                if entry[row, 1] >= later:
                    break
                if entry[row, 2] & PUSH:
                    pushed[other] += weight[opened]
                    barred[opened] -= spent[other]
                    if entry[row, 1] < now:
                        pushed[other] -= weight[current[node]]
                        barred[current[node]] += spent[other]
            current[node] = opened
    for node in range(len(current)):
        for row in range(oriented.start[node], oriented.start[node + 1]):
            if entry[row, 2] & PUSH:
                barred[current[node]] += spent[entry[row, 0]]


@bare_kernel
def share_out(
    node: Ints,  # [spell]
    begin: Ints,  # [spell]
    end: Ints,  # [spell]
    pull: Floats,  # [spell]: the weight without fitness
    fitness: Floats,  # [node]
    choices: Floats,  # [batch]
    before: Floats,  # [batch + 1], out: the hazard before each batch
    expected: Floats,  # [node], out: its choices if its fitness alone were 1
) -> float:
    """Share each batch's choices by weight. Returns the choices' summed log hazard."""
    before[:] = 0.0
    expected[:] = 0.0
    for spell in range(len(node)):
        weight = pull[spell] * fitness[node[spell]]
        before[begin[spell]] += weight
        before[end[spell]] -= weight
    total = hazard = value = 0.0
    for batch in range(len(choices)):
        total += before[batch]
        before[batch] = hazard
        if choices[batch]:
            rate = choices[batch] / max(total, 1e-300)
            hazard += rate
            value += choices[batch] * np.log(rate)
    before[len(choices)] = hazard
    for spell in range(len(node)):
        expected[node[spell]] += pull[spell] * (before[end[spell]] - before[begin[spell]])
    return value
