"""Logs of alarms with known triggers, most of which break an assumption of the model."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import networkx as nx
import numpy as np

import graphtide as gt
from graphtide.states import AlarmLog

SPAN = 30 * 86_400


@dataclass(frozen=True)
class Setting:
    types: int = 15
    devices: int = 40
    triggers: int = 25
    roots: int = 6000
    delay: float = 60
    """The typical mean, in seconds. Each trigger's is up to three times more or less."""
    shape: float = 1
    """Of the gamma distribution of delays: 1 is exponential, and 50 nearly a fixed timer."""
    strength: tuple[float, float] = (0.1, 0.5)
    across: float = 0.3
    """The share of triggers that act on neighbours instead of the device itself."""
    rough: bool = False
    """Devices and types differ, the rate drifts, types flap, and storms raise all types at once."""
    tick: int = 1


class Simulated(NamedTuple):
    log: AlarmLog
    net: gt.Network
    truth: set[tuple[str, str]]
    is_root: np.ndarray


def simulate(setting: Setting, seed: int) -> Simulated:
    s, random = setting, np.random.default_rng(seed)
    graph = nx.gnm_random_graph(s.devices, int(1.3 * s.devices) * (s.devices > 3), seed=seed)
    links = nx.to_numpy_array(graph)
    order, pairs = random.permutation(s.types), np.transpose(np.triu_indices(s.types, 1))
    pairs = order[pairs[random.choice(len(pairs), s.triggers, replace=False)]]
    kind, device, time = _roots(s, random)
    alarms = {k: [np.column_stack([device, time, np.ones(len(time))])[kind == k]] for k in order}
    for cause in order:
        rows = np.vstack(alarms[cause])
        if s.rough and random.random() < 0.5:
            again = np.repeat(rows, random.geometric(0.6, len(rows)) - 1, axis=0)
            again[:, 1] += random.exponential(5 * s.delay, len(again))
            again[:, 2] = 0
            alarms[cause].append(again)
            rows = np.vstack([rows, again])
        for effect in pairs[pairs[:, 0] == cause, 1]:
            strength, mean = random.uniform(*s.strength), s.delay * 3 ** random.uniform(-1, 1)
            parent, where = np.arange(len(rows)), rows[:, 0].astype(int)
            if random.random() < s.across:
                (parent, where), strength = np.nonzero(links[where]), strength / 2.6
            fired = random.random(len(parent)) < strength
            when = rows[parent[fired], 1] + random.gamma(s.shape, mean / s.shape, fired.sum())
            alarms[effect].append(np.column_stack([where[fired], when, np.zeros(len(when))]))
    blocks = [np.vstack(alarms[k]) for k in range(s.types)]
    device, time, is_root = np.vstack(blocks).T
    log = AlarmLog(
        tuple(map(str, range(s.devices))),
        tuple(f"t{k}" for k in range(s.types)),
        device.astype(int),
        np.repeat(np.arange(s.types), [len(block) for block in blocks]),
        (time // s.tick * s.tick).astype(int),
    )
    truth = {(f"t{cause}", f"t{effect}") for cause, effect in pairs}
    return Simulated(log, gt.Network.from_networkx(graph), truth, is_root > 0)


def _roots(s: Setting, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    unevenness = random.normal(size=(s.types, 1)) / 2 + random.normal(size=s.devices)
    weights = np.exp(s.rough * (unevenness + random.normal(size=unevenness.shape))).ravel()
    cells = random.choice(len(weights), s.roots, p=weights / weights.sum())
    (kind, device), time = np.divmod(cells, s.devices), SPAN * random.random(s.roots)
    if s.rough:
        time = SPAN * (time / SPAN) ** 0.6
        stormy = random.random(s.roots) < 0.3
        storms = random.choice(time, 20)
        time[stormy] = random.choice(storms, stormy.sum()) + random.exponential(7200, stormy.sum())
    return kind, device, time


def shifted(log: AlarmLog, how: str, seed: int) -> AlarmLog:
    """``how`` is circular or offset, for whole types, or the seconds of each alarm's own jitter."""
    random, time = np.random.default_rng(seed), log.time - log.time.min()
    span = time.max() + 1
    if how == "circular":
        return replace(
            log, time=(time + random.integers(span, size=len(log.types))[log.kind]) % span
        )
    if how == "offset":
        return replace(log, time=time + random.integers(span // 10, size=len(log.types))[log.kind])
    return replace(log, time=time + random.integers(-int(how), int(how) + 1, len(time)))
