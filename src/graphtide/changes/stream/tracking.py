"""From snapshots of named nodes to the records that ``watch`` gives."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np

from graphtide.changes import cycles
from graphtide.changes.frames import Frame, frame_of
from graphtide.changes.monitor import Alarm, Monitor
from graphtide.changes.stream.layout import Layout
from graphtide.changes.stream.slicing import Closed, Links, Slicer
from graphtide.network import Moment

Record = dict[str, Any]


@dataclass
class Tracker:
    layout: Layout
    slicer: Slicer
    monitor: Monitor
    nodes: dict[str, tuple[int, int]] = field(default_factory=dict)
    """For each name in the monitor's frames: its number, and the last step that had it."""
    indices: list[int] = field(default_factory=list)
    """The snapshot that each of the monitor's frames is."""

    def records(self, closed: Closed, steps: bool, roll_call: bool) -> Iterator[Record]:
        for index, links in closed:
            if not self.monitor.steps:
                self.monitor.hints = cycles.calendar_periods(self.layout.clock, self.slicer.every)
            frame = self._frame(links, roll_call)
            alarm = self.monitor.push(frame)
            self.indices = [*self.indices, index][-len(self.monitor.frames) :]
            if steps:
                yield {
                    "type": "step",
                    "id": f"step/{self._time(index)}",
                    "time": self._time(index),
                    "p_value": self.monitor.p_value,
                    "links": len(frame.pairs),
                    "alarm": alarm is not None,
                }
            if alarm:
                yield self._alarm(alarm, index)

    def _frame(self, links: Links, roll_call: bool) -> Frame:
        step, numbers = self.monitor.steps, []
        if links:
            oldest = step - len(self.monitor.frames)
            self.nodes = {name: node for name, node in self.nodes.items() if node[1] >= oldest}
            taken = {number for number, _ in self.nodes.values()}
            free = (number for number in count() if number not in taken)
            names = [name for pair in links for name in pair]
            for name in sorted(set(names)):
                self.nodes[name] = (self.nodes[name][0] if name in self.nodes else next(free), step)
            numbers = [self.nodes[name][0] for name in names]
        ends, weights = np.array(numbers, np.int64), np.array([*links.values()], np.float64)
        present = ends if roll_call else None
        return frame_of(ends[::2], ends[1::2], weights, self.layout.directed, present)

    def _time(self, index: int) -> Moment:
        return self.layout.clock.show(self.slicer.start_of(index))

    def _alarm(self, alarm: Alarm, index: int) -> Record:
        names = {number: name for name, (number, _) in self.nodes.items()}
        told, back = alarm.explanation, self.monitor.steps - alarm.step
        return {
            "type": "alarm",
            "id": f"alarm/{self._time(index)}",
            "time": self._time(self.indices[-back]),
            "detected": self._time(index),
            "delay": back,
            "p_value": alarm.p_value,
            "effect": _finite(alarm.effect),
            "kind": told.kinds[0],
            "kinds": list(told.kinds),
            "volume_ratio": _finite(told.volume_ratio),
            "nodes": [names[number] for number in told.nodes],
            "involvement": list(map(_finite, told.involvement)),
        }


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
