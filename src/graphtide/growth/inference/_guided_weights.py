"""The weights that twins may guide, and what moving them costs the likelihood."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth.data.history import History
from graphtide.growth.inference._guiding_twins import WORTH, distance, pull
from graphtide.growth.inference._levers import levers
from graphtide.growth.inference._vocabulary import TAME, Vocabulary
from graphtide.growth.inference.optimiser import softened
from graphtide.growth.likelihood.objective import Likelihood, random_log_likelihood
from graphtide.growth.model.law import Law, Role
from graphtide.growth.model.weight_tables import rules_none_out
from graphtide.numerics.newton import Region, ValueAndGradient, maximise

_MOST_LOST = 0.04
"""Of the logarithm of c0."""
_MOST_SHARE = 0.1
"""Nor may more than this share of it be lost."""
_SCATTER = 0.025
"""What a twin's step away from the centre loses, on average."""
_CAUTION = 0.02
_SAFETY = 0.005
_ORDERS = 8
_LEAST_LEVER = 0.1


class Response(NamedTuple):
    """How far twins miss each statistic at any weights, as a plane."""

    centre: Floats
    misses: Floats
    slopes: Floats  # [statistic, weight]


def rounded(point: Floats, region: Region) -> Floats:
    """So that noise in the last digits of a sum never changes a twin."""
    moved = np.round(point, 3)
    for summed in region.sums:
        moved[summed] /= moved[summed].sum()
    return moved


class GuidedWeights:
    """Those of the ``roles`` as one point, with their shapes held."""

    def __init__(self, history: History, laws: Mapping[Role, Law], roles: list[Role]) -> None:
        self._laws = dict(laws)
        self._likelihoods: dict[Role, Likelihood] = {}
        points: list[Floats] = []
        parts: list[Ints] = []
        for role in roles:
            terms = Vocabulary(history, (role,)).with_levers(laws[role]).terms
            law = Law(tuple(replace(term, weight=None) for term in terms))
            likelihood = Likelihood(history.sample, law, (role,), history.scored)
            points.append(np.array([term.weight or 0.0 for term in terms]))
            parts.append(2 * len(parts) + np.array([term.draw == "later" for term in terms]))
            likelihood.sample_orders(softened(points[-1], likelihood.space.region), _ORDERS)
            self._likelihoods[role] = likelihood
        choices = {role: history.choices(role, history.scored) for role in laws}
        self._shares = {role: choices[role] / sum(choices.values()) for role in self._likelihoods}
        self._places = [slice(*ends) for ends in pairwise(np.cumsum([0, *map(len, points)]))]
        self.likeliest = np.concatenate(points)
        ones = np.ones(len(self.likeliest))
        self._region = Region(0 * ones, ones, ones, ones > 0, part=np.concatenate(parts))
        terms = tuple(t for each in self._likelihoods.values() for t in each.space.law.terms)
        self._is_safe = np.array([rules_none_out(term, history.population) for term in terms])
        self.tame = np.array([term.text() == TAME for term in terms], np.float64)
        """Weights under which no hub can run away."""
        self._top = self._log_c0(self.likeliest).value
        blind = sum(
            self._shares[role]
            / each.choices
            * random_log_likelihood(each.history, (role,), each.batches)
            for role, each in self._likelihoods.items()
        )
        self._most_lost = min(_MOST_LOST, _MOST_SHARE * (self._top - blind))

    def laws_at(self, point: Floats) -> dict[Role, Law]:
        moved = zip(self._likelihoods.items(), self._places, strict=True)
        return self._laws | {role: each.space.law_at(point[at]) for (role, each), at in moved}

    def rounded(self, point: Floats, least: float = 0.0) -> Floats:
        """Without the weights below ``least``. The largest of a mixture is never so small."""
        point = np.where(point > least, point, 0.0)
        for summed in self._region.sums:
            # A choice outside the sample must still have a chance.
            if not point[summed & self._is_safe].round(3).any():
                point[summed] += _SAFETY * self.tame[summed]
        return rounded(point, self._region)

    def axes(self, point: Floats) -> Floats:
        """Steps that keep each sum, and cost the likelihood alike, a row each."""
        sums = sum(np.outer(each, each) / each.sum() for each in self._region.sums)
        keeping = np.eye(len(point)) - sums
        information = self._log_c0(softened(point, self._region)).information
        stiffness = information + np.diag(0.1 / (point + 0.1))
        sizes, ways = np.linalg.eigh(keeping @ stiffness @ keeping + sums)
        return (ways * np.sqrt(2 * _SCATTER / len(point) / sizes)) @ ways.T @ keeping

    def levers(self, point: Floats, axes: Floats) -> Floats:
        """The mixtures of ``axes`` that move a twin most for their cost, as orthonormal rows."""
        point, parts = softened(point, self._region), []
        for (role, likelihood), at in zip(self._likelihoods.items(), self._places, strict=True):
            parts.append(self._shares[role] / likelihood.choices * levers(likelihood, point[at]))
        along = np.hstack(parts) @ axes.T
        lengths = np.linalg.norm(along, axis=1, keepdims=True)
        _, sizes, ways = np.linalg.svd(along / np.maximum(lengths, 1e-9), full_matrices=False)
        return ways[sizes > _LEAST_LEVER]

    def loss(self, point: Floats) -> float:
        """In the logarithm of c0."""
        return self._top - self._log_c0(point).value

    def best(self, response: Response, near: Floats) -> Floats:
        """Where the twins are closest for what is lost, within a cautious step of ``near``."""
        shares = np.repeat([*self._shares.values()], [at.stop - at.start for at in self._places])
        caution, worth, slopes = _CAUTION * shares / (near + 0.1), WORTH, response.slopes

        def merit(point: Floats) -> ValueAndGradient:
            value, gradient, information = self._log_c0(point)
            misses, step = response.misses + slopes @ (point - response.centre), point - near
            pulls = worth * pull(misses)
            value -= worth * distance(misses).sum() + caution @ step**2 / 2
            gradient = gradient - slopes.T @ (pulls * misses) - caution * step
            information = information + slopes.T * pulls @ slopes + np.diag(caution)
            # The optimiser's tolerances are those of a log-likelihood.
            return ValueAndGradient(1e3 * value, 1e3 * gradient, 1e3 * information)

        while worth > WORTH / 100:
            point = maximise(merit, softened(near, self._region, 0.01), self._region, 0.01).point
            if self.loss(point) <= self._most_lost:
                return self.rounded(point)
            worth *= 0.7
        return near

    def _log_c0(self, point: Floats) -> ValueAndGradient:
        """But for a constant."""
        value, gradient, information = 0.0, 0 * point, np.zeros((len(point), len(point)))
        for (role, likelihood), at in zip(self._likelihoods.items(), self._places, strict=True):
            found = likelihood.value_and_gradient(point[at])
            scale = self._shares[role] / likelihood.choices
            value += scale * found.value
            gradient[at], information[at, at] = scale * found.gradient, scale * found.information
        return ValueAndGradient(value, gradient, information)
