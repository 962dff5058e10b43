"""Fitting one role's effects, or first choosing them."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from graphtide.core import progress
from graphtide.core.arrays import Bools, Floats
from graphtide.core.errors import UnsuitableError
from graphtide.events.data.design import Design, Sample, design_of, sample_of
from graphtide.events.data.log import EventLog, Questions
from graphtide.events.inference._candidate_effects import candidate_effects, plain_effects
from graphtide.events.inference._errors import robust_errors
from graphtide.events.inference._half_lives import fit_half_lives, with_slopes
from graphtide.events.inference._products import MOST_PRODUCTS
from graphtide.events.inference._search import search
from graphtide.events.inference.logit import Logit, Optimiser
from graphtide.events.inference.records import EventRole
from graphtide.events.model.effect import Role
from graphtide.events.model.formula import Formula, Term
from graphtide.events.model.parameter import EventParameter
from graphtide.numerics.tails import Z95

SEARCH_CHOICES = 40_000
_EARLIER, _FEWEST_HELD_OUT = 0.8, 5
_BLOCKS = 40
_NEVER = -40.0
"""The weight of a candidate that is as good as ruled out."""


class RoleFit(NamedTuple):
    terms: list[Term]
    """With every number written."""
    parameters: list[EventParameter]
    account: EventRole


@dataclass(frozen=True)
class Fitter:
    log: EventLog
    rivals: int | None
    seed: int
    executor: Executor | None
    choices: int | None = None
    """At most how many to fit."""

    def _sample(self, role: Role, questions: Questions, effects: int, most: int | None) -> Sample:
        return sample_of(
            self.log,
            role,
            questions,
            effects,
            rivals=self.rivals,
            most=self.choices or most,
            seed=self.seed,
            executor=self.executor,
        )

    def _with_newcomer(self, role: Role, terms: Sequence[Term]) -> list[Term]:
        is_named = any(term.name == "newcomer" for term in terms)
        return [*terms, *[Term("newcomer")] * (self.log.has_newcomers(role) and not is_named)]

    def fit_all(self, formula: Formula | None) -> list[RoleFit]:
        """On the whole log. Without a formula, the target's effects are chosen."""
        if formula is not None:
            return [self.fit(role, each, self.log.observed(role)) for role, each in formula.items()]
        picks = self.log.observed("target")
        cut = np.quantile(picks.time, _EARLIER, method="lower")
        if cut == picks.time[-1]:
            cut = picks.time[max(np.searchsorted(picks.time, cut) - 1, 0)]
        return [self.search(picks, cut, refit=True)]

    def fit(self, role: Role, terms: Sequence[Term], questions: Questions) -> RoleFit:
        terms = self._with_newcomer(role, terms)
        with progress.task(f"Fitting the choice of the {role}"):
            sample = self._sample(role, questions, len(terms), None)
            settled, logs = fit_half_lives(sample, terms)
            design = with_slopes(sample, terms, logs) if logs else design_of(sample, terms)
            start = np.array([term.weight or 0.0 for term in terms] + [0.0] * len(logs))
            return _fitted(sample, design, settled, logs, start, len(questions.time))

    def search(self, questions: Questions, cut: float, *, refit: bool) -> RoleFit:
        """The target's effects, fitted up to the time ``cut`` and judged after it.

        Without ``refit``, the weights are those from up to ``cut``.
        """
        candidates = candidate_effects(self.log)
        columns = len(candidates.history) + len(candidates.tables) + MOST_PRODUCTS
        with progress.task("Choosing the effects"):
            sample = self._sample("target", questions, columns, SEARCH_CHOICES)
            count = int(np.searchsorted(sample.questions.time, cut, side="right"))
            if min(count, len(sample.questions.time) - count) < _FEWEST_HELD_OUT:
                raise UnsuitableError(
                    "too few events come at different times to choose effects by later ones",
                    hint="Name the effects in a model.",
                )
            terms, design, used, weights, tried = search(sample, candidates, count)
            kept = np.array([term.name == "newcomer" for term in terms])
            whole = len(questions.time)
            if not refit:
                sample = replace(sample, questions=sample.questions.select(slice(count)))
                design = replace(design, start=design.start[: count + 1], size=design.size[:count])
                whole = int(np.searchsorted(questions.time, cut, side="right"))

            def only(marks: Bools) -> tuple[Design, list[Term]]:
                values = design.values.compress(marks, axis=1)
                return replace(design, values=values), list(compress(terms, marks))

            found, plain = _fitted(sample, *only(used), {}, weights[used], whole), []
            if (used & ~kept).any():
                is_plain = np.isin([term.effect for term in terms], [*plain_effects(self.log)])
                plain = _among_seen(sample, *only(is_plain | kept), whole)
        account = replace(found.account, effects_tried=tried, plain=tuple(plain))
        return found._replace(account=account)


def _among_seen(
    sample: Sample, design: Design, terms: list[Term], all_choices: int
) -> list[EventParameter]:
    """A fit to the choices among nodes already seen. It changes the design's values.

    Newcomers grow rarer as the others gain partners, which would pass for the pull of popularity.
    """
    start, values = np.zeros(len(terms)), design.values[: design.start[-1]]
    for place in (at for at, term in enumerate(terms) if term.name == "newcomer"):
        # Each row is a candidate less what was chosen, so rows of zeros say nothing.
        took_newcomer = np.minimum.reduceat(values[:, place], design.start[:-1]) < 0
        values[took_newcomer.repeat(np.diff(design.start))] = 0
        terms[place], start[place] = replace(terms[place], weight=_NEVER), _NEVER
    found = _fitted(sample, design, terms, {}, start, all_choices).parameters
    return [each for each in found if each.effect != "newcomer"]


def _fitted(
    sample: Sample,
    design: Design,
    terms: Sequence[Term],
    logs: dict[int, float],
    start: Floats,
    all_choices: int,
) -> RoleFit:
    """The design's last columns are the slopes in the log half-lives ``logs``."""
    logit = Logit(design)
    optimiser = Optimiser(logit)
    free = np.array([term.weight is None for term in terms] + [False] * len(logs), np.bool_)
    point = optimiser.optimum(start, free)
    free[len(terms) :] = True
    errors = np.zeros((2, len(free)))
    covariance = optimiser.covariance(point, free)
    errors[0, free] = np.sqrt(np.diag(covariance))
    errors[1, free] = robust_errors(covariance, point, free, design, sample)
    confounded, separated = optimiser.unsettled(point, free)
    errors[:, confounded | separated] = math.inf

    weights, parameters = point.weights.tolist(), []
    for at, term in enumerate(terms):
        number = EventParameter(sample.role, term.name, term.effect, "weight", weights[at])
        if term.weight is None:
            trouble = {"confounded": confounded[at], "separated": separated[at]}
            parameters.append(number.with_errors(*errors[:, at].tolist(), **trouble))
        else:
            parameters.append(replace(number, fixed=True))
        if at in logs:
            slope = errors[:, len(terms) + [*logs].index(at)]
            length = math.exp(logs[at]) / sample.log.net.clock.per_length
            with np.errstate(divide="ignore"):
                parameters.append(_half_life(number, length, *(slope / abs(weights[at])).tolist()))
    # Cut by the whole log, so that the blocks of any two samples of it line up.
    times = sample.log.net.time
    block = np.searchsorted(times, sample.questions.time) * _BLOCKS // len(times)
    account = EventRole(
        sample.role,
        len(design.size),
        all_choices,
        sample.rivals,
        float(logit.log_likelihoods(point.weights, among_all=True).sum()),
        float(-np.log(design.size).sum()),
        redundant=optimiser.redundant(free),
        block_choices=tuple(np.bincount(block, minlength=_BLOCKS).tolist()),
        block_log_likelihoods=tuple(np.bincount(block, point.log_likelihoods, _BLOCKS).tolist()),
    )
    written = [replace(term, weight=weights[at]) for at, term in enumerate(terms)]
    return RoleFit(written, parameters, account)


def _half_life(
    weight: EventParameter, length: float, error: float, robust: float
) -> EventParameter:
    """The errors are of its logarithm."""
    factor = math.exp(Z95 * robust) if robust < 100 else math.inf
    return replace(
        weight,
        name="half_life",
        estimate=length,
        std_error=length * error,
        robust_error=length * robust,
        low=length / factor,
        high=length * factor,
    )
