"""The link-steps at risk: all of them where they are few, and otherwise a weighted sample."""

from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.events.removals._gaps import Outage, in_gap
from graphtide.events.removals.hazard import LinkStates
from graphtide.events.removals.live_graph import surroundings
from graphtide.events.removals.lives import Lives, Timeline

_SAMPLES, _FEWEST_SAMPLES, _SAMPLES_A_REMOVAL = 400_000, 20_000, 30


class Exposure(NamedTuple):
    """In time order. At each row's step, a link that was live either ended or survived."""

    life: Ints
    step: Ints
    is_removal: Bools
    weight: Floats
    """How many link-steps the row stands for."""


def exposure_of(
    lives: Lives, last: int, gaps: list[Outage], samples: int | None, rng: np.random.Generator
) -> Exposure:
    removed = np.flatnonzero((lives.ended <= last) & ~in_gap(lives.ended, gaps))
    most, count = samples or _SAMPLES, len(removed)
    if count > most // 2:
        removed = rng.choice(removed, most // 2, replace=False, shuffle=False)
    survived = lives.ended - lives.born - 1
    if survived.sum(dtype=np.float64) <= most:
        life = np.repeat(np.arange(len(survived)), survived)
        passed = np.arange(len(life)) - (np.cumsum(survived) - survived)[life]
        weight = np.ones(len(life))
    else:
        size = samples or min(max(_SAMPLES_A_REMOVAL * count, _FEWEST_SAMPLES), most)
        life, passed, weight = _sampled(survived, size, rng)
    step = np.append(lives.ended[removed], lives.born[life] + passed + 1)
    rows = Exposure(
        np.append(removed, life),
        step,
        np.arange(len(step)) < len(removed),
        np.append(np.full(len(removed), count / max(len(removed), 1)), weight),
    )
    order = np.argsort(step, kind="stable")
    order = order[~in_gap(step[order], gaps)]
    return Exposure._make(each[order] for each in rows)


def _sampled(survived: Ints, size: int, rng: np.random.Generator) -> tuple[Ints, Ints, Floats]:
    """Half evenly in age, and half evenly in its log, since hazards change fastest in the young.

    A draw's weight is one over the density of both halves together, so that sums are unbiased.
    """
    half, young = size // 2, float(np.quantile(survived[survived > 0], 0.01))
    lengths, logs = survived.astype(np.float64), np.log1p(survived / young)
    even, early = (
        np.searchsorted(total, (np.arange(half) + rng.random(half)) / half * total[-1])
        for total in (np.cumsum(lengths), np.cumsum(logs))
    )
    life = np.append(even, early)
    age = np.append(
        rng.random(half) * lengths[even], young * np.expm1(rng.random(half) * logs[early])
    )
    density = half / lengths.sum() + half / logs.sum() / (young + age)
    return life, np.minimum(age.astype(np.int64), survived[life] - 1), 1 / density


def link_states(
    lives: Lives,
    timeline: Timeline,
    from_start: Bools,
    life: Ints,
    step: Ints,
    two_mode: bool,
    executor: Executor | None = None,
) -> LinkStates:
    """Each ``life`` as it meets its ``step``. The step after the last gives the links as of now."""
    earlier = lives.earlier()[life]
    previous = life - (earlier > 0)
    born = timeline.elapsed(lives.born[life])
    left = timeline.elapsed(np.minimum(lives.ended[previous], timeline.last))
    tick = timeline.step * timeline.is_continuous
    return LinkStates(
        timeline.elapsed(np.minimum(step, timeline.last)) - born,
        from_start[life],
        earlier.astype(np.float64),
        np.maximum(left - timeline.elapsed(lives.born[previous]), tick),
        np.maximum(born - left, tick),
        *surroundings(lives, life, step, two_mode, executor),
    )
