"""Tests for a change of hubs or communities, in snapshots taken as they are."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from graphtide.changes import _contrasts
from graphtide.changes._contrasts import NO_EVIDENCE, Test
from graphtide.changes._frames import Frame, churn
from graphtide.changes._thinning import SAME_VOLUME
from graphtide.changes._views import VIEWS, View, describe, gram
from graphtide.core.arrays import Floats, Ints

JUMPING: tuple[View, ...] = ("hubs", "flows")
WORTH_CHECKING = 0.02
_DRIFT_LEVEL = 0.05
_YOUNG = 0.15


class StructureTests:
    """The inner products of a window's views. None of its snapshots is empty."""

    def __init__(self, frames: Sequence[Frame], phases: Ints) -> None:
        window = describe(frames)
        self.phases, self.density = phases, window.volume
        # Weights that change their scale within a snapshot leave it few events that count. The
        # dispersion understates that noise, so it divides the vectors and not their squares.
        dispersion = np.array([frame.dispersion for frame in frames])
        trust = np.minimum(np.quantile(dispersion, 0.75) / dispersion, 1)
        trust = np.outer(trust, trust)
        self.grams = {view: trust * gram(window.views[view]) for view in VIEWS}
        # Links that persist give every view the same memory, and the widest view shows it best.
        widest: View = "hubs" if window.is_growing else "flows"
        self.memory = _contrasts.memory_of(self.grams[widest], phases)
        whitened = _contrasts.whitened(self.grams[widest], self.memory)
        # A few wild snapshots, such as those of a break, would drown a change among the others.
        lengths = np.sqrt(np.maximum(np.diag(whitened), 0))
        parts = {view: [self.grams[view]] for view in VIEWS}
        if len(window.sides) > 1:
            # The noise of thousands of users would drown a change among the items.
            by_side = [trust * gram(window.views["hubs"][:, side]) for side in window.sides]
            parts["hubs"] = [inner for inner in by_side if inner.any()] or parts["hubs"]
        self._whitened = {
            view: [_contrasts.tamed(self._without_memory(g, window.stays), lengths) for g in grams]
            for view, grams in parts.items()
        }
        # Where links are few, most snapshots show no scatter, and one coincidence would look huge.
        # So the noise is at least that of a link or two, unless the links really stay the same.
        self.churn = churn(frames)
        self._floors = {view: 2 * self.churn * window.grains[view] for view in VIEWS}
        self._seen = np.logical_or.accumulate(window.present).sum(axis=1)
        # While the nodes multiply this fast, no snapshot is like the one before.
        self._is_young = np.diff(self._seen, prepend=0) > _YOUNG * self._seen
        self._is_growing = window.is_growing
        self._crowd, self._two_mode = window.crowd, frames[0].two_mode
        self._jumps: dict[View, tuple[Floats, float]] = {}
        jumping = (trust * gram(window.shares), self.grams["flows"])
        for view, inner in zip(JUMPING, jumping, strict=True):
            apart, least = np.append(0, _contrasts.distances(inner, 1)), 2 * self._floors[view]
            # The cube root of a sum of squares is near normal (Wilson and Hilferty).
            self._jumps[view] = (
                np.cbrt(apart + least),
                0.4 * least / np.cbrt(np.median(apart) + least + 1e-12) ** 2,
            )

    def _without_memory(self, inner: Floats, stays: Sequence[int]) -> Floats:
        """Users who stay a while tilt the items' links for that long, in some views more."""
        lasting = [_contrasts.memory_over(inner, self.phases, stay) for stay in stays]
        return _contrasts.whitened(inner, max([self.memory, *lasting]))

    def jump(self, view: View, cut: int, usable: Ints) -> Test:
        if self._is_young[cut - 1 : cut + 1].all():
            return NO_EVIDENCE
        values, floor = self._jumps[view]
        return _contrasts.outlier_test(values, cut, usable, self.phases, floor, both_ways=False)

    def step(self, view: View, start: int, cut: int, stop: int) -> Test:
        """With two modes, each side's hubs are tested apart."""
        tests = [self._step(view, inner, start, cut, stop) for inner in self._whitened[view]]
        return Test(min(min(tests).p_value * len(tests), 1.0), min(tests).effect)

    def _step(self, view: View, inner: Floats, start: int, cut: int, stop: int) -> Test:
        if drifts := self._is_growing and view != "hubs":
            start += int(np.cumprod(self._is_young[start:cut]).sum())
        if min(cut - start, stop - cut) < 2:
            return NO_EVIDENCE
        inner, phases = inner[start:stop, start:stop], self.phases[start:stop]
        step = partial(_contrasts.step_test, inner, cut - start, phases, wanders=True)
        test = step(self._floors[view])
        if test.p_value > WORTH_CHECKING:
            return test
        # Slow drift differs from end to end too. A change must be more than a straight line.
        line = np.linspace(0, 1, stop - start)
        beyond = step(drift=line).p_value
        if self._is_crowded(start, cut, stop):
            thinner = np.column_stack([line, self._crowd[start:stop]])
            beyond = max(beyond, step(drift=thinner).p_value)
        if not drifts:
            return Test(min(max(test.p_value, (beyond / _DRIFT_LEVEL) ** 4), 1.0), test.effect)
        # Growth is sure to move these views, along a curve, so only what is left beyond it counts.
        bent = step(drift=np.column_stack([line, np.log(self._seen[start:stop])])).p_value
        return Test(max(test.p_value, beyond, bent), test.effect)

    def _is_crowded(self, start: int, cut: int, stop: int) -> bool:
        """Whether one side's newcomers have taken links from the rest.

        That thins the older pairs, so it moves the views as thinning would, at the same volume.
        """
        crowd, pace = (
            v[cut:stop].mean() - v[start:cut].mean() for v in (self._crowd, self.density)
        )
        return bool(self._two_mode and min(crowd, -pace) > SAME_VOLUME)
