"""Intervals, tests and curves that come from fitting again with one number held."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Bools, Floats
from graphtide.growth.inference._standard_errors import covariance_of
from graphtide.growth.inference.optimiser import LARGE, head_start, softened
from graphtide.growth.inference.records import ProfileCurve
from graphtide.growth.inference.unsettled import OpenEnds
from graphtide.growth.likelihood.objective import Likelihood
from graphtide.numerics.newton import Optimum, maximise
from graphtide.numerics.tails import Z95, chi_squared_tail

LEVEL = 0.05
_PROFILE_STEPS = 4
_PROFILE_REACH = 3.5
_BISECTIONS = 10
_LOOSE = 0.35


class ConfidenceInterval(NamedTuple):
    low: float
    high: float
    is_open: OpenEnds
    by_profile: bool


class ProfileLikelihood:
    """A likelihood around its optimum."""

    def __init__(self, likelihood: Likelihood, optimum: Optimum) -> None:
        self.likelihood, self.space, self.optimum = likelihood, likelihood.space, optimum
        self.covariance = covariance_of(likelihood, optimum)

    def interval(self, param: int, *, can_refit: bool) -> ConfidenceInterval:
        """At 95%: by the standard error, or by the profile where that would mislead."""
        space, shape, is_weight = self.space, self.space.shapes[param], self.space.is_weight[param]
        position, error = float(self.optimum.point[param]), self.covariance.error_of(param)
        spare = space.law.spare(space.law.terms[space.term_of[param]].draw)
        top = spare if is_weight and not space.law.signed else space.region.high[param]
        limits = [float(space.region.low[param]), float(top)]
        ends = [max(position - Z95 * error, limits[0]), min(position + Z95 * error, limits[1])]
        is_cut = not is_weight and (ends[0] == limits[0] or ends[1] == limits[1])
        is_cut |= shape.logarithmic and error > _LOOSE
        by_profile = bool(is_cut and can_refit)
        if by_profile or (is_cut and position in limits):
            # Near a bound, or near an endless memory, the likelihood is no parabola.
            ends = [self._end(param, limit, refit=by_profile) for limit in limits]
        is_open = ends[0] == limits[0], ends[1] == limits[1]
        low, high = (shape.from_axis(float(end)) for end in ends)
        return ConfidenceInterval(low, high, is_open, by_profile)

    def weight_test(self, term: int) -> tuple[float, float]:
        """The likelihood-ratio statistic for leaving out a term of free weight, and its p-value."""
        likelihood, space = self.likelihood, self.space
        optimum, covariance = self.optimum, self.covariance
        param, shapes = int(space.leads[term]), space.shapes[space.params(term)]
        weight = optimum.point[param]
        if weight == 0:
            return 0.0, 1.0
        start = optimum.point.copy()
        start[param] = 0.0
        region = space.pinned(space.region, slice(param, space.params(term).stop), start)
        others = region.summed & self._beside(param)
        start[others] += weight / others.sum()
        # Left to explain every choice, a short memory underflows, and the search could not start.
        memories = (region.low < region.high) & [shape.logarithmic for shape in space.shapes]
        if memories.any():
            longer = start.copy()
            longer[memories] = np.log(likelihood.history.population.links)
            start = max(start, longer, key=likelihood.value)
        start = head_start(likelihood, start, region)
        # A ratio in the thousands needs no decimals.
        roughly = weight**2 / max(covariance.model[param, param], 1e-300)
        finest = 0.005 if likelihood.choices > LARGE else 1e-6
        tolerance = max(finest, 1e-4 * roughly * (10 if roughly > 1000 else 1))
        statistic = 0.0 if region.dimension else 2 * (optimum.value - likelihood.value(start))
        while region.dimension:
            without = maximise(likelihood.value_and_gradient, start, region, tolerance)
            statistic = max(2 * (optimum.value - without.value), 0.0)
            # The guess is far too high where another term can stand in for this one.
            if tolerance <= max(finest, (1e-2 if statistic > 500 else 1e-3) * statistic):
                break
            start, tolerance = without.point, max(finest, 1e-4 * statistic)
        statistic = max(statistic, 0.0)
        of_shapes = covariance.overdispersion[space.params(term)]
        scaled = statistic / max([covariance.inflation(param), *of_shapes])
        if scaled < 1e-9:
            return statistic, 1.0
        # Where a weight cannot go below zero, the usual tail is halved.
        p_value = chi_squared_tail(scaled, 1) / (2 if space.region.low[param] == 0 else 1)
        if shapes:
            # At no weight the shapes are free to chase noise: Davies's bound, by the length of
            # their range. Two memories are as far apart as half the logarithm of their ratio.
            lengths = [math.log(s.high / s.low) / (4 * math.pi) for s in shapes if s.logarithmic]
            p_value += max([1.0, *lengths]) * chi_squared_tail(scaled, 1 + len(shapes))
        return statistic, min(p_value, 1.0)

    def exponent_test(self, param: int, *, by_profile: bool) -> float:
        """The p-value for an exponent of zero: by its error, or by fitting again without it."""
        optimum, covariance = self.optimum, self.covariance
        statistic = (optimum.point[param] / max(covariance.error_of(param), 1e-100)) ** 2
        if by_profile:
            start = softened(optimum.point, self.space.region, 0.02)
            start[param] = 0.0
            without = self._refit(param, start, 0.02)
            statistic = 2 * (optimum.value - without.value) / covariance.inflation(param)
        return chi_squared_tail(float(statistic), 1)

    def confounded(self, p_values: dict[int, float]) -> list[tuple[int, int]]:
        """The pairs of weights' parameters for which either term could go, but not both."""
        doubtful = [param for param, p_value in p_values.items() if p_value > LEVEL]
        point, params = self.optimum.point, np.eye(len(self.optimum.point))
        return [
            (one, other)
            for one, other in combinations(doubtful, 2)
            if self._beside(one)[other]
            and point[one] + point[other] > Z95 * self.covariance.error(params[one] + params[other])
        ]

    def _beside(self, param: int) -> Bools:
        """The parameters of the same mixture."""
        return self.space.serves[0] == self.space.serves[0, param]

    def curve(self, param: int) -> ProfileCurve:
        """The rise in deviance along one shape, with all else fitted again at each position."""
        space, optimum, covariance = self.space, self.optimum, self.covariance
        shape, centre = space.shapes[param], optimum.point[param]
        reach = np.fmin(_PROFILE_REACH * covariance.error_of(param), 4 * shape.stride)
        curve = {float(centre): 0.0}
        for side in (-reach, reach):
            end = np.clip(centre + side, space.region.low[param], space.region.high[param])
            # To first order the other numbers follow by their covariance with this one.
            follow = covariance.model[param] / (covariance.model[param, param] or np.inf)
            point = optimum.point
            previous = point - follow * (end - centre) / _PROFILE_STEPS
            for position in np.linspace(centre, end, _PROFILE_STEPS + 1)[1:]:
                # The other numbers drift smoothly, and each pass saved is a pass over the history.
                onward = 2 * point - previous
                inside = ((space.region.low <= onward) & (onward <= space.region.high)).all()
                smooth = inside and (np.abs(point - previous) <= space.region.stride / 2).all()
                previous, point = point, softened(onward if smooth else point, space.region, 1e-5)
                point[param] = position
                found = self._refit(param, point, 0.03 * covariance.inflation(param))
                point = found.point
                curve.setdefault(float(position), max(2 * (optimum.value - found.value), 0.0))
        return ProfileCurve(
            space.law.terms[space.term_of[param]].name,
            shape.name,
            tuple(shape.from_axis(position) for position in sorted(curve)),
            tuple(float(curve[position]) for position in sorted(curve)),
            float(Z95**2 * covariance.inflation(param)),
            shape.logarithmic,
            int(space.term_of[param]),
        )

    def _end(self, param: int, limit: float, *, refit: bool) -> float:
        """How far towards ``limit`` a shape can move until the likelihood rejects it.

        Without ``refit`` the other numbers stay as they are, which is quicker and stops sooner.
        """
        optimum, threshold = self.optimum, Z95**2 * self.covariance.inflation(param)
        kept, rejected, position = float(optimum.point[param]), limit, limit
        least, nearest = optimum.value - threshold / 2, optimum.point
        for _ in range(_BISECTIONS):
            point = softened(nearest, self.space.region, 0.02 * refit)
            point[param] = position
            if (value := self.likelihood.value_and_gradient(point).value) < least and refit:
                point, value, *_ = self._refit(param, point, threshold / 50)
            if value >= least:
                kept, nearest = position, point
            else:
                rejected = position
            if kept == rejected:
                break
            position = (kept + rejected) / 2
        return rejected

    def _refit(self, param: int, start: Floats, tolerance: float) -> Optimum:
        """The optimum with one number held where ``start`` has it."""
        held = self.space.pinned(self.space.region, [param], start)
        return maximise(self.likelihood.value_and_gradient, start, held, tolerance)
