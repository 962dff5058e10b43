"""Finding every change in a whole history."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np

from graphtide.changes._evidence import CutEvidence, WindowTests
from graphtide.changes._frames import Frame
from graphtide.core.arrays import Ints
from graphtide.core.executors import parallel_map
from graphtide.numerics.blas import one_thread

_SIDE = 14
LEAST_WINDOW = 3 * _SIDE
_SHORT_SIDE = 4
_NEAR = 4


class Scan:
    """Tests each place between its neighbours, takes the strongest, and tests those near it again.

    None of ``frames`` is empty. ``phases`` gives each one's place in the cycle.
    """

    def __init__(self, frames: Sequence[Frame], phases: Ints, executor: Executor | None) -> None:
        self.phases = phases
        self.count, cycle = len(frames), len(np.unique(phases))
        self.side = max(_SIDE, 2 * cycle)
        self.firsts = [
            max(min(first - self.side, self.count - 3 * self.side), 0)
            for first in range(0, self.count, self.side)
        ]
        starts = sorted(set(self.firsts))
        spans = [slice(first, first + 3 * self.side) for first in starts]
        jobs = [(frames[span], phases[span]) for span in spans]
        found = parallel_map(_evidence, jobs, executor=executor, title="Describing snapshots")
        self.windows = dict(zip(starts, found, strict=True))
        self.cuts: list[int] = []
        self.findings = {cut: self.test(cut) for cut in range(1, self.count)}
        self.scores = {cut: finding.p_value for cut, finding in self.findings.items()}
        """Each place's p-value before any change was known."""

    def whole(self, p_value: float) -> float:
        """A place's p-value, allowing for all the places."""
        return min(p_value * (self.count - 1), 1.0)

    def window_of(self, cut: int) -> tuple[int, WindowTests]:
        first = self.firsts[cut // self.side]
        return first, self.windows[first]

    def around(self, cut: int) -> tuple[int, int]:
        """The stretch to either side that no other known change interrupts."""
        before, after = bisect_left(self.cuts, cut), bisect_right(self.cuts, cut)
        start = self.cuts[before - 1] if before else 0
        stop = self.cuts[after] if after < len(self.cuts) else self.count
        return max(start, cut - self.side), min(stop, cut + self.side)

    def test(self, cut: int) -> CutEvidence:
        (first, evidence), (start, stop) = self.window_of(cut), self.around(cut)
        spans = [(start, stop), (start, cut + _SHORT_SIDE), (cut - _SHORT_SIDE, stop)]
        local = [(max(low, start) - first, min(high, stop) - first) for low, high in spans]
        return evidence.at(cut - first, local, [known - first for known in self.cuts])

    def run(self, level: float) -> dict[int, CutEvidence]:
        """The changes, in order. A steady history gets any with probability at most ``level``."""
        first_found: dict[int, CutEvidence] = {}
        while self.findings:
            cut = min(
                self.findings, key=lambda at: (self.findings[at].p_value, -self.findings[at].effect)
            )
            finding = self.findings[cut]
            if self.whole(finding.p_value) > level:
                break
            cut = cut if finding.is_jump else self._sharpest(cut)
            first_found[cut] = finding
            insort(self.cuts, cut)
            del self.findings[cut]
            for near in range(cut - 2 * self.side, cut + 2 * self.side):
                if near in self.findings:
                    self.findings[near] = self.test(near)
        # A change that was taken early may turn out to be the shadow of others.
        for cut in sorted(first_found, key=lambda at: -first_found[at].p_value):
            start, stop = self.around(cut)
            testable = stop - start >= 10 and min(cut - start, stop - cut) >= 2
            if testable and self.test(cut).p_value > level:
                self.cuts.remove(cut)
        return {
            cut: min(self.test(cut), first_found[cut], key=lambda each: each.p_value)
            for cut in self.cuts
        }

    def _sharpest(self, cut: int) -> int:
        """The place near ``cut`` that parts its stretch best, in the aspect that found it."""
        (first, evidence), (start, stop) = self.window_of(cut), self.around(cut)
        places = range(max(cut - _NEAR, start + 1) - first, min(cut + _NEAR + 1, stop) - first)
        aspect = self.findings[cut].aspect
        return first + evidence.sharpest(aspect, start - first, stop - first, places)


@one_thread()
def _evidence(job: tuple[Sequence[Frame], Ints]) -> WindowTests:
    return WindowTests(*job)
