"""Alarms as sorted whole numbers, so that one binary search serves every device or link at once."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints, Times
from graphtide.core.checks import check_limit
from graphtide.network import Network
from graphtide.states.alarm_log import AlarmLog, nodes_of

MAX_COPIES = 50_000_000
MAX_TICKS = 2**36
LANE = 4 * MAX_TICKS
"""A position is lane * LANE + tick, where a lane is a device or an arc."""


class Stream(NamedTuple):
    """The alarms of one type."""

    position: Ints
    row: Ints
    """In the log."""


@dataclass(frozen=True, eq=False)
class Timeline:
    """Times in ticks of the log's own resolution, which makes all else free of the unit."""

    tick: Ints  # [alarm]
    tick_length: float
    """As the log's clock stores lengths."""
    device: Ints  # [alarm]
    rows: list[Ints]  # [type]
    devices: int
    """Those of the log, and then their neighbours that never alarm."""
    sender: Ints  # [arc]
    receiver: Ints  # [arc]

    @cached_property
    def span(self) -> int:
        return int(self.tick.max()) + 1

    def on_devices(self, kind: int) -> Stream:
        rows = self.rows[kind]
        return self._stream(self.device[rows], rows)

    def on_arcs(self, kind: int, end: Ints) -> Stream:
        """Each alarm, once for every arc whose ``end`` is its device."""
        return self._stream(*self._copies(kind, end))

    def at_neighbours(self, kind: int) -> Stream:
        arcs, rows = self._copies(kind, self.sender)
        return self._stream(self.receiver[arcs], rows)

    def of_every_type(self) -> tuple[Stream, Stream]:
        merged = replace(self, rows=[np.arange(len(self.tick))])
        return merged.on_devices(0), merged.at_neighbours(0)

    def _copies(self, kind: int, end: Ints) -> tuple[Ints, Ints]:
        rows, degree = self.rows[kind], np.bincount(end, minlength=self.devices)
        copies = degree[self.device[rows]]
        offsets = degree.cumsum()[self.device[rows]] - copies.cumsum()
        places = np.repeat(offsets, copies) + np.arange(copies.sum())
        return np.argsort(end, kind="stable")[places], np.repeat(rows, copies)

    def _stream(self, lanes: Ints, rows: Ints) -> Stream:
        positions = lanes * LANE + self.tick[rows]
        order = np.argsort(positions, kind="stable")
        return Stream(positions[order], rows[order])


def timeline_of(log: AlarmLog, net: Network | None) -> Timeline:
    """Every link that the topology ever has counts throughout."""
    count = len(log.devices)
    sender = receiver = np.zeros(0, np.int64)
    if net is not None:
        place = np.full(net.node_count, -1)
        for at, node in enumerate(nodes_of(net, log.devices)):
            if node is not None:
                place[node] = at
        silent = np.flatnonzero(place < 0)
        place[silent], count = count + np.arange(len(silent)), count + len(silent)
        arcs = np.column_stack([place[net.source], place[net.target]])
        arcs = arcs if net.directed else np.vstack([arcs, arcs[:, ::-1]])
        arcs = arcs[(arcs[:, 0] != arcs[:, 1]) & (arcs[:, 0] < len(log.devices))]
        sender, receiver = np.unique(arcs, axis=0).T
    device = log.device.astype(np.int64)
    copies = len(device) + np.bincount(sender, minlength=count)[device].sum()
    cause = "the alarms, each counted again for every link of its device, number {}"
    check_limit(copies, MAX_COPIES, cause, "Take a shorter period.")
    sizes = np.bincount(log.kind, minlength=len(log.types))
    rows = np.split(np.argsort(log.kind, kind="stable"), sizes.cumsum()[:-1])
    return Timeline(*_ticks(log.time), device, rows, count, sender, receiver)


def _ticks(times: Times) -> tuple[Ints, float]:
    distinct, place = np.unique(times, return_inverse=True)
    if len(distinct) < 2:
        return np.zeros(len(times), np.int64), 1.0
    gaps = np.diff(distinct).astype(float)
    # A stray date, decades from the rest, would make every background rate look tiny.
    stray = len(distinct) // 100
    gaps = np.minimum(gaps, float(distinct[-1 - stray] - distinct[stray]))
    length = max(gaps.min(), gaps.sum() / (MAX_TICKS - 1))
    return np.append(0, gaps.cumsum() / length).round().astype(np.int64)[place], float(length)


def delay_bins(line: Timeline, count: int = 22) -> Ints:
    """The longest delay in each bin: 0, and then lengths that double.

    They end near the mean wait between two alarms of one type on one device. Past that, an alarm's
    cause cannot be told from the cause's next occurrence.
    """
    pairs = sum(len(np.unique(line.device[rows])) for rows in line.rows)
    longest = line.span * min(pairs / len(line.tick), 1 / 16)
    top = int(np.log2(max(longest, 1)))
    return np.append(0, 2 ** np.arange(max(top + 1 - count, 0), top + 1))


def widths(bins: Ints) -> Floats:
    """A delay of 0 stands for one tick."""
    return np.diff(bins, prepend=-1.0)


def bin_ends(causes: Ints, effects: Ints, bins: Ints, used: range) -> tuple[Ints, Ints]:
    """The effects with a cause in the ``used`` bins, and places [bin + 1, such effect].

    The causes of bin b are those from ``ends[b + 1]`` up to ``ends[b]``.
    """
    delays = np.append(-1, bins)[used.start : used.stop + 1, None]
    near, far = np.searchsorted(causes, effects - delays[[0, -1]])
    reached = np.flatnonzero(near > far)
    return reached, np.searchsorted(causes, effects[reached] - delays)
