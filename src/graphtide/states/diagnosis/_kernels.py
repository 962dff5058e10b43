"""One sweep of the sampler, and the blame for the failures that it draws.

At most steps nothing happens to a device or near it. Sets of steps are held as bits, so the loops
visit only the others, and cross each calm stretch by a power of one matrix.
"""

from typing import Any, NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.numerics.jit import bare_kernel, inlined, trailing_zeros
from graphtide.states.diagnosis._template import FAILURE, INITIAL, REPAIR, SPREAD

_LONGEST_LEAD = 12
WORD = 64


class GibbsState(NamedTuple):
    """A ``StepTopology``'s arrays, the alarms, and a chain's state."""

    kind: Ints
    present: Ints  # [device, word]: a bit for each step, and a last word of none
    first_arc: Ints
    receiver: Ints
    live: Ints  # [arc, word]
    seen: Ints  # [device, step]
    down: Ints  # [device, word]
    pressed: Ints  # [device, word]: the steps with any pressure
    pressure: Ints  # [device, step]: its neighbours that were down at the step before
    rates: Floats  # [class, rate]
    stays: Floats  # [class, pressure]: the probability of staying up
    evidence: Floats  # [device, what was seen]: how much that favours being down


class Calm(NamedTuple):
    """What holds at a device's usual step, and room for the work on one device."""

    seen: Ints  # [device]
    live: Bools  # [arc]
    unusual: Ints  # [device, word]: the steps at which either differs, and the first and last
    busy: Ints  # [word]
    visited: Ints  # [step]
    odds: Floats  # [step]: of being down, given all before, at each of ``visited``
    powers: Floats  # [length, 5]: the matrix of so many calm steps, and the weight of staying up


@inlined
def _has(bits: Ints, device: int, step: int) -> int:
    # Unsigned places spare the check for negative ones.
    word = bits[np.uint64(device), np.uint64(step >> 6)]
    return word >> (step & 63) & 1


@inlined
def _pressure(s: GibbsState, device: int, step: int) -> int:
    """The bits fit in the processor's cache, and the counts don't."""
    return s.pressure[device, step] if _has(s.pressed, device, step) else 0


@inlined
def _after(bits: Ints, device: int, word: int) -> Any:
    """The steps that follow one of ``bits``."""
    return bits[device, word] << 1 | (bits[device, word - 1] >> 63 & 1)


@inlined
def _before(bits: Ints, device: int, word: int) -> Any:
    return (bits[device, word] >> 1 & 0x7FFF_FFFF_FFFF_FFFF) | bits[device, word + 1] << 63


@inlined
def _toggle(s: GibbsState, device: int, step: int) -> None:
    s.down[device, step >> 6] ^= np.int64(1) << (step & 63)
    change, step = 2 * _has(s.down, device, step) - 1, step + 1
    if step < s.seen.shape[1]:
        for arc in range(s.first_arc[device], s.first_arc[device + 1]):
            if _has(s.live, arc, step):
                other = s.receiver[arc]
                s.pressure[other, step] += change
                if s.pressure[other, step] == (change > 0):
                    s.pressed[other, step >> 6] ^= np.int64(1) << (step & 63)


@inlined
def _weigh(s: GibbsState, device: int, step: int) -> float:
    """How much its alarm, and what its neighbours do next, favour a device being down."""
    odds: float = s.evidence[device, s.seen[device, step]]
    if step + 1 < s.seen.shape[1]:
        for arc in range(s.first_arc[device], s.first_arc[device + 1]):
            other = s.receiver[arc]
            if _has(s.down, other, step) or not _has(s.live, arc, step + 1):
                continue
            kind = s.kind[other]
            if _has(s.down, other, step + 1):
                rest = s.pressure[other, step + 1] - _has(s.down, device, step)
                odds = min(odds * (1 - s.stays[kind, rest + 1]) / (1 - s.stays[kind, rest]), 1e100)
            else:
                odds *= 1 - s.rates[kind, SPREAD]
    return odds


@inlined
def _flip(s: GibbsState, device: int, step: int) -> float:
    """Change one state, and give the factor by which the history's probability changes."""
    rates, stays, ratio = s.rates[s.kind[device]], s.stays[s.kind[device]], _weigh(s, device, step)
    up = stays[_pressure(s, device, step)] if step else 1 - rates[INITIAL]
    if step and _has(s.down, device, step - 1):
        up = rates[REPAIR]
    ratio *= (1 - up) / up
    if _has(s.present, device, step + 1):
        up, repair = stays[_pressure(s, device, step + 1)], rates[REPAIR]
        ratio *= (1 - repair) / (1 - up) if _has(s.down, device, step + 1) else repair / up
    _toggle(s, device, step)
    return float(ratio if _has(s.down, device, step) else 1 / ratio)


@inlined
def _swap_lead(s: GibbsState, one: int, two: int, stop: int, random: Any) -> None:
    """Offer to swap which of two neighbours fell first. The move is its own inverse.

    Changing one at a time would have to pass through the rare history where both fail unaided.
    """
    start = stop
    while start and _has(s.down, one, start - 1) != _has(s.down, two, start - 1):
        if stop - start > _LONGEST_LEAD:
            return
        if not (_has(s.present, one, start - 1) and _has(s.present, two, start - 1)):
            break
        start -= 1
    # Skipping some at random keeps an even contest from flipping in step with the sweeps.
    if random.random() < 0.2:
        return
    ratio = 1.0
    for step in range(start, stop):
        for device in (one, two):
            ratio *= _flip(s, device, step)
    if not random.random() < ratio:
        for step in range(start, stop):
            for device in (one, two):
                _toggle(s, device, step)


@inlined
def _prepare(s: GibbsState, calm: Calm, device: int) -> None:
    """Mark a device's busy steps, and tabulate the stretches between them."""
    kind, odds, powers = s.kind[device], s.evidence[device, calm.seen[device]], calm.powers
    for word in range(len(calm.busy)):
        calm.busy[word] = (
            calm.unusual[device, word] | s.down[device, word] | s.pressed[device, word]
        )
    for arc in range(s.first_arc[device], s.first_arc[device + 1]):
        other = s.receiver[arc]
        odds *= 1 - s.rates[s.kind[other], SPREAD] * calm.live[arc]
        for word in range(len(calm.busy)):
            calm.busy[word] |= s.down[other, word] | _before(s.down, other, word)
    stay, rise = s.stays[kind, 0], s.rates[kind, REPAIR]
    fall, lie = (1 - stay) * odds, (1 - rise) * odds
    # Near the largest eigenvalue, so that no power overflows.
    scale = 1 / (max(stay, lie) + np.sqrt(fall * rise))
    stay, rise, fall, lie = stay * scale, rise * scale, fall * scale, lie * scale
    a, b, c, d, always = 1.0, 0.0, 0.0, 1.0, 1.0
    for length in range(len(powers)):
        row = powers[length]
        row[0], row[1], row[2], row[3], row[4] = a, b, c, d, always
        a, b = a * stay + b * rise, a * fall + b * lie
        c, d = c * stay + d * rise, c * fall + d * lie
        always *= stay


@inlined
def _filter(s: GibbsState, calm: Calm, device: int) -> int:
    """Fill ``visited`` and ``odds`` for the busy steps, and count them."""
    kind, count, last, odds = s.kind[device], 0, 0, 0.0
    repair, initial = s.rates[kind, REPAIR], s.rates[kind, INITIAL]
    for word in range(len(calm.busy)):
        # Each word's first step is visited, which keeps a stretch within the table of powers.
        bits = calm.busy[word] | 1
        while bits:
            step = word * WORD + trailing_zeros(bits)
            bits &= bits - 1
            yes, no = initial, 1 - initial
            if step:
                power, up = calm.powers[step - last - 1], s.stays[kind, _pressure(s, device, step)]
                yes, no = power[1] + odds * power[3], power[0] + odds * power[2]
                yes, no = yes * (1 - repair) + no * (1 - up), yes * repair + no * up
            odds = yes / no * _weigh(s, device, step) if _has(s.present, device, step) else 0.0
            calm.visited[count], calm.odds[count] = step, odds
            count, last = count + 1, step
    return count


@inlined
def _redraw(s: GibbsState, calm: Calm, device: int, count: int, random: Any) -> None:
    """Sample backward. One random number serves a whole run of steps that are up."""
    kind, step = s.kind[device], s.seen.shape[1] - 1
    repair = s.rates[kind, REPAIR]
    down, uniform, run = False, random.random(), 1.0
    for at in range(count - 1, -1, -1):
        start, odds = calm.visited[at], calm.odds[at]
        while step >= start:
            power = calm.powers[step - start]
            yes, no = power[1] + odds * power[3], power[0] + odds * power[2]
            throughout = power[4]
            if _has(s.present, device, step + 1):
                up = s.stays[kind, _pressure(s, device, step + 1)]
                if down:
                    yes, no, throughout = yes * (1 - repair), no * (1 - up), throughout * (1 - up)
                else:
                    yes, no, throughout = yes * repair, no * up, throughout * up
            share = run / (yes + no)
            if share * throughout > uniform:
                step, run, down = start, share * throughout, False
            else:
                run = share * no
                down = run <= uniform
                if down:
                    uniform, run = random.random(), 1.0
            if down != _has(s.down, device, step):
                _toggle(s, device, step)
            step -= 1


@bare_kernel
def sweep(s: GibbsState, calm: Calm, one_way: bool, random: Any) -> None:
    """Redraw each device's whole history given the others: filter forward, sample backward."""
    for device in range(len(s.kind)):
        _prepare(s, calm, device)
        _redraw(s, calm, device, _filter(s, calm, device), random)
    for one in range(len(s.kind)):
        for arc in range(s.first_arc[one], s.first_arc[one + 1]):
            two = s.receiver[arc]
            for word in range(len(calm.busy) if one_way or one < two else 0):
                bits = s.down[one, word] & s.down[two, word]
                bits &= _after(s.down, one, word) ^ _after(s.down, two, word)
                while bits:
                    _swap_lead(s, one, two, word * WORD + trailing_zeros(bits), random)
                    bits &= bits - 1


@bare_kernel
def tally(s: GibbsState, counts: Ints, while_down: Ints, times_down: Ints, falls: Ints) -> int:
    """Correct ``counts`` [class, rate, happened or not], which suppose that all were always up.

    ``while_down`` is [device, what was seen]. Each failure goes into ``falls`` as
    step * devices + device, and their number is returned.
    """
    total = 0
    for device in range(len(s.kind)):
        outcomes = counts[s.kind[device]]
        for word in range(s.down.shape[1] - 1):
            after = _after(s.down, device, word)
            bits = s.down[device, word] | after | s.pressed[device, word]
            while bits:
                step = word * WORD + trailing_zeros(bits)
                bits &= bits - 1
                if not _has(s.present, device, step):
                    continue
                now, before = _has(s.down, device, step), after >> (step & 63) & 1
                if now:
                    while_down[device, s.seen[device, step]] += 1
                    times_down[device, step] += 1
                if now or before:
                    outcomes[FAILURE if step else INITIAL, 1] -= 1
                if before:
                    outcomes[REPAIR, now] += 1
                elif now:
                    falls[total] = step * len(s.kind) + device
                    total += 1
                else:
                    outcomes[SPREAD, 1] += _pressure(s, device, step)
    return total


@bare_kernel
def blame(
    s: GibbsState,
    falls: Ints,
    incoming: tuple[Ints, Ints, Ints],
    counts: Ints,
    sums: Floats,
    origin: Ints,
    random: Any,
) -> None:
    """Draw the cause of each of ``falls``, which are in order of time, and add to ``counts``.

    ``sums`` [2, device, step] gains the probability of a spontaneous failure, and the later
    failures that stem from it. Neighbours are tried in turn after the device itself, and only
    until one succeeds, which makes every rate's conditional a beta distribution.
    """
    count, (first, arcs, senders) = len(s.kind), incoming
    for fall in falls:
        step, device = divmod(fall, count)
        kind, pressure = s.kind[device], _pressure(s, device, step)
        outcomes, stays = counts[kind], s.stays[kind]
        draw, tried = random.random() * (1 - stays[pressure]), 0
        while tried < pressure and draw >= 1 - stays[tried]:
            tried += 1
        sums[0, device, step] += s.rates[kind, FAILURE] / (1 - stays[pressure]) if pressure else 1.0
        if not tried:
            outcomes[FAILURE if step else INITIAL, 0] += 1
            origin[device] = fall
            continue
        outcomes[FAILURE, 1] += 1
        outcomes[SPREAD, 0] += 1
        outcomes[SPREAD, 1] += tried - 1
        left = int(random.random() * pressure)
        for at in range(first[device], first[device + 1]):
            if _has(s.live, arcs[at], step) and _has(s.down, senders[at], step - 1):
                if not left:
                    origin[device] = origin[senders[at]]
                left -= 1
        sums[1, origin[device] % count, origin[device] // count] += 1
