"""Spells joined across flaps, and clustered with those of other subnets that behave alike."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from statistics import median_low

from graphtide.states.outage._coverage import Coverage
from graphtide.states.outage._replay import Spell
from graphtide.states.outage._updates import united


@dataclass(slots=True)
class Episode:
    subnet: str
    start: float
    end: float
    """Infinite if the routes never came back."""
    dark: float
    spells: int
    depth: float
    explored: float
    witnesses: int = 0
    end_unseen: bool = False
    origin: int | None = None
    share_of_origin: float | None = None
    """Of its origin's subnets, those in its cluster."""


def cut_short(spell: Spell, coverage: Coverage) -> None:
    """End a spell where it was last seen, if its routes may have come back unobserved.

    It is taken to outlast a gap that is shorter than it has been so far, unless records say not.
    """
    for start, end in sorted([*spell.unheard, *coverage.gaps_in(spell.confirmed, spell.end)]):
        if start >= spell.confirmed and (spell.missed_end or end - start > start - spell.start):
            spell.end = spell.cut = start
            return
    if spell.missed_end:
        spell.end = spell.cut = max(coverage.last_update(spell.end), spell.confirmed)


def _seen_seconds(spell: Spell, coverage: Coverage) -> float:
    start, end = spell.start, min(spell.end, coverage.last)
    unseen = united([*spell.unheard, *coverage.gaps_in(start, end)])
    return max(end - start - sum(max(min(b, end) - max(a, start), 0) for a, b in unseen), 0)


def episodes_of(
    spells: Mapping[str, list[Spell]], settle: float, coverage: Coverage
) -> list[Episode]:
    """A return that lasts less than ``settle`` does not end an episode."""
    episodes: list[Episode] = []
    for name, own in spells.items():
        current = None
        for spell in own:
            if spell.end <= spell.start:
                continue
            if current is None or spell.start - current.end >= settle:
                current = Episode(name, spell.start, spell.end, 0.0, 0, 0.0, spell.explored)
                episodes.append(current)
            current.end, current.end_unseen = spell.end, spell.end == spell.cut
            current.dark += _seen_seconds(spell, coverage)
            current.witnesses = max(current.witnesses, spell.witnesses)
            current.spells += 1
            current.depth = max(current.depth, spell.depth)
    return episodes


def clusters_of(episodes: list[Episode], settle: float) -> list[list[Episode]]:
    """Episodes that begin within ``settle`` of one another, and end so too, in order of time."""
    clusters = [
        sorted(cluster, key=lambda episode: (episode.subnet, episode.start))
        for wave in _groups(episodes, lambda episode: episode.start, settle)
        for cluster in _groups(wave, lambda episode: episode.end, settle)
    ]
    return sorted(clusters, key=lambda cluster: median_low(episode.start for episode in cluster))


def _groups(
    episodes: list[Episode], time: Callable[[Episode], float], width: float
) -> Iterator[list[Episode]]:
    """Each group ends at the widest gap within ``width``, so steady churn cannot chain."""
    ordered = sorted(episodes, key=time)
    times, first = [time(episode) for episode in ordered], 0
    while first < len(times):
        stop = bisect_right(times, times[first] + width)
        if stop < len(times) and math.isfinite(times[stop]):
            stop = max(range(stop, first, -1), key=lambda at: times[at] - times[at - 1])
        yield ordered[first:stop]
        first = stop
