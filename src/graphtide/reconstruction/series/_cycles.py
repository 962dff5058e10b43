"""Cycles that drive several nodes, and pass for links if they reach some before others."""

from dataclasses import replace

import numpy as np
from scipy import fft, ndimage, optimize, signal, stats

from graphtide.core.arrays import Floats
from graphtide.reconstruction._readings import Readings

_FEWEST_ROWS = 40
_FEWEST_TURNS = 2.5
"""Anything slower cannot be told from a drift."""
_MOST_WAVES = 40
_NEIGHBOURS = 21
"""The frequencies whose median is a line's background."""
_LINE, _OVERTONE = 7.0, 3.5
"""In standard deviations of the nodes' mean power over its background."""
_LEAST_SPREAD = 0.07
"""Many nodes would otherwise make a line of any bump in the spectrum."""
_FINER = 4


def without_cycles(readings: Readings) -> tuple[Readings, float | None]:
    """The states less the waves that stand out in each run, and the clearest one's period.

    A wave that is delayed or scaled is still such a wave, so linear links hold in what is left.
    """
    runs = np.split(readings.states.copy(), np.flatnonzero(~readings.follows)[1:])
    found = [each for run in runs for each in _remove_waves(run)]
    if not found:
        return readings, None
    return replace(readings, states=np.vstack(runs)), 1 / found[0]


def _remove_waves(run: Floats) -> list[float]:
    """In place. Gives their frequencies, the clearest first."""
    read = ~np.isnan(run)
    varies = np.fmax.reduce(run) > np.fmin.reduce(run)
    nodes = np.flatnonzero(varies & (read.sum(axis=0) >= _FEWEST_ROWS))
    states, times, found = run[:, nodes], np.arange(len(run)), list[float]()
    most = min(_MOST_WAVES, read[:, nodes].sum(axis=0).min(initial=len(run)) // 10)
    while len(nodes) > 1 and len(found) < most:
        if (frequency := _clearest_line(run[:, nodes], found)) is None:
            break
        found.append(frequency)
        angles = 2 * np.pi * np.outer(times, found)
        terms = np.column_stack([times**0, times / len(run), np.cos(angles), np.sin(angles)])
        gram = terms.T @ terms
        for node, state in zip(nodes, states.T, strict=True):
            unread = terms[~read[:, node]]
            sizes = np.linalg.lstsq(gram - unread.T @ unread, np.nan_to_num(state) @ terms)[0]
            run[:, node] = state - terms[:, 2:] @ sizes[2:]
    return found


def _clearest_line(states: Floats, found: list[float]) -> float | None:
    """A new frequency at which the nodes have far more power than at those beside it."""
    times = np.arange(len(states))
    bridged = [np.interp(times, times[~np.isnan(x)], x[~np.isnan(x)]) for x in states.T]
    level = signal.detrend(np.array(bridged))
    # A drift would stand out at the slow end, so each node's memory is taken off first.
    memory = np.sum(level[:, 1:] * level[:, :-1], axis=1) / (np.sum(level**2, axis=1) + 1e-300)
    rows, times = len(times) - 1, times[:-1]
    tapered = (level[:, 1:] - memory[:, None] * level[:, :-1]) * signal.windows.hann(rows)
    power, grid = np.abs(fft.rfft(tapered, _FINER * rows)) ** 2, fft.rfftfreq(_FINER * rows)
    median = ndimage.median_filter(power[:, ::_FINER], (1, _NEIGHBOURS))
    background = np.repeat(median, _FINER, axis=1)[:, : len(grid)]
    background += 1e-12 * power.max(axis=1, keepdims=True) + 1e-300
    # The cube root of a mean of powers is close to normal (Wilson and Hilferty 1931).
    excess = np.cbrt(np.mean(power / background, axis=0))
    spread = stats.median_abs_deviation(excess, scale="normal")
    excess = (excess - np.median(excess)) / max(spread, _LEAST_SPREAD, 0.4 / np.sqrt(len(power)))
    score = excess / _LINE
    for frequency in found:
        turns = grid / frequency
        is_overtone = np.abs(turns - turns.round()) * frequency * rows < 0.5
        score = np.maximum(score, is_overtone * excess / _OVERTONE)
    for frequency in found:
        score[np.abs(grid - frequency) * rows < 0.5] = 0
    score[grid * rows < _FEWEST_TURNS] = 0
    if score.max() < 1:
        return None
    near = np.flatnonzero(np.abs(grid - grid[score.argmax()]) * rows <= 1)
    scaled = tapered / np.sqrt(background[:, [score.argmax()]])
    best = optimize.minimize_scalar(
        lambda turns: -np.sum(np.abs(scaled @ np.exp(2j * np.pi * turns * times / rows)) ** 2),
        bounds=grid[near[[0, -1]]] * rows,
        options={"xatol": 1e-7},
    )
    return float(best.x / rows)
