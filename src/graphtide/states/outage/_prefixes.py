"""Prefixes that hold one another, and the darkness that this leaves."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from graphtide.states.outage._replay import Spell, Subnet
from graphtide.states.outage._updates import Interval, Prefix, prefix_of, united

_SHORTEST_COVER = {4: 8, 6: 16}
"""Anything shorter is a default route, which says nothing of what lies under it."""


class Nesting:
    """Finds the known prefixes around a prefix, with one look-up for each length in use."""

    def __init__(self, names: Iterable[str]) -> None:
        prefixes = ((prefix, name) for name in names if (prefix := prefix_of(name)))
        self._names = {key_of(prefix, prefix.prefixlen): name for prefix, name in prefixes}
        self._lengths = sorted({key[:2] for key in self._names}, reverse=True)

    def around(self, name: str) -> Iterator[str]:
        """Those that hold it, itself included, narrowest first."""
        if (prefix := prefix_of(name)) is None:
            return
        for version, length in self._lengths:
            fits = (
                version == prefix.version and _SHORTEST_COVER[version] <= length <= prefix.prefixlen
            )
            if fits and (found := self._names.get(key_of(prefix, length))):
                yield found

    def halves(self, name: str) -> list[str]:
        """Both its halves if both are known, and otherwise none."""
        if (prefix := prefix_of(name)) is None:
            return []
        version, length, bits = key_of(prefix, prefix.prefixlen)
        keys = [(version, length + 1, 2 * bits + last) for last in (0, 1)]
        return [self._names[key] for key in keys] if all(k in self._names for k in keys) else []


def key_of(prefix: Prefix, length: int) -> tuple[int, int, int]:
    return prefix.version, length, int(prefix.network_address) >> (prefix.max_prefixlen - length)


def unserved(subnets: Mapping[str, Subnet], nesting: Nesting) -> dict[str, list[Spell]]:
    """The parts of each subnet's spells when no covering prefix, nor both its halves, served it."""
    absent = {
        name: [(-math.inf, subnet.born), *((spell.start, spell.end) for spell in subnet.spells)]
        for name, subnet in subnets.items()
    }
    left = {}
    for name, subnet in subnets.items():
        if not (spells := subnet.spells):
            continue
        for cover in nesting.around(name):
            if cover != name:
                spells = _within(spells, absent[cover])
        if halves := nesting.halves(name):
            spells = _within(spells, united(absent[halves[0]] + absent[halves[1]]))
        left[name] = spells
    return left


def _within(spells: list[Spell], intervals: list[Interval]) -> list[Spell]:
    parts = []
    for spell in spells:
        at = bisect_right(intervals, spell.start, key=lambda interval: interval[1])
        while at < len(intervals) and intervals[at][0] < spell.end:
            start, end = intervals[at]
            parts.append(replace(spell, start=max(start, spell.start), end=min(end, spell.end)))
            at += 1
    return parts
