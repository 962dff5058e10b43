"""Fitting one law to one role's choices, with all that is reported about it."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.growth.data.protocol import HistoryLike
from graphtide.growth.inference import signed_weights
from graphtide.growth.inference._comparable import by_block
from graphtide.growth.inference.optimiser import LARGE, PRECISE, estimate, softened
from graphtide.growth.inference.plain_chance import explaining
from graphtide.growth.inference.profile_likelihood import ProfileLikelihood
from graphtide.growth.inference.records import Impossible, Parameter, RoleFit, Scope, scope_of
from graphtide.growth.inference.unsettled import HANDFUL, by_chance, marked
from graphtide.growth.likelihood.objective import Likelihood, log_likelihood, random_log_likelihood
from graphtide.growth.model.formula import parse_law
from graphtide.growth.model.law import Law, Role
from graphtide.growth.model.parameters import EXPONENT, slots_of

_QUICK_LINKS = 30_000


def fit_role(
    history: HistoryLike,
    law: Law,
    roles: tuple[Role, ...],
    batches: range,
    scope: Scope,
    *,
    start: Floats | None = None,
    profiles: bool = False,
    brief: bool = False,
) -> RoleFit:
    """A ``brief`` fit stops at a twentieth of a standard error, and tests no weight."""
    likelihood = Likelihood(history, law, roles, batches)
    space = likelihood.space
    # Written numbers that are out of range must raise here: the optimiser only steps back.
    likelihood.check(space.start)
    at_edge = False
    if law.signed and (space.dimension or law.filled().has_negative_weight):
        optimum, at_edge = signed_weights.estimate(likelihood)
    elif start is None:
        optimum = estimate(likelihood)
    else:
        start = softened(start, space.region, 2e-3)
        optimum = estimate(likelihood, start, unexplored=[], tolerance=1e-3 if brief else PRECISE)
    possible = optimum.value > -math.inf
    blocks = {} if brief else by_block(likelihood, optimum.point)
    profile = ProfileLikelihood(likelihood, optimum) if possible and space.dimension else None

    tests: dict[int, tuple[float, float]] = {}
    pairs, curves = [], []
    if profile:
        tests = {
            int(param): profile.weight_test(term)
            for term, param in enumerate(space.leads)
            if space.region.summed[param] and not brief
        }
        pairs = profile.confounded({param: tests[param][1] for param in tests})
        shapes = np.flatnonzero(~space.is_weight).tolist() if profiles else []
        curves = [profile.curve(each) for each in shapes if each not in profile.covariance.unused]

    value, text = optimum.value, space.law_at(optimum.point).text()
    if profile and likelihood.has_large_sets:
        # Sampled orders depend on the law, and scoring the fitted text must give the same value.
        text = _steadied(space.law_at(optimum.point)).text()
        value = log_likelihood(history, parse_law(text), roles, batches)
    baseline = random_log_likelihood(history, roles, batches)
    # A pass starts from the first link, however few choices it scores.
    can_refit = history.size_before(batches.stop)[1] <= (_QUICK_LINKS if brief else LARGE)
    side = scope_of(roles[0], history.sides)[1] if scope == "new" else None
    numbers = _parameters(likelihood, optimum.point, profile, tests, scope, can_refit)
    plain_chance = explaining(history, roles, batches, value, space.dimension)
    numbers = tuple(map(by_chance, numbers)) if plain_chance else numbers
    names = [term.text(4) for term in law.terms]
    return RoleFit(
        scope,
        text,
        tuple(term.text(3) for term in space.law_at(optimum.point).terms),
        likelihood.choices,
        value,
        baseline,
        math.exp((value - baseline) / likelihood.choices),
        space.dimension,
        optimum.converged or not possible,
        tuple(replace(p, side=side, draw=law.terms[p.position].draw) for p in numbers),
        tuple((names[space.term_of[one]], names[space.term_of[other]]) for one, other in pairs),
        tuple(curves),
        impossible=None if possible else _impossible(likelihood, optimum.point),
        at_edge=at_edge,
        side=side,
        sides=history.sides,
        plain_chance=plain_chance,
        **blocks,
    )


def _steadied(law: Law) -> Law:
    """Rounded where noise in the last digits of an estimate would change the sampled orders."""
    terms = (
        replace(term, factors=parse_law(term.text(5)).terms[0].factors)
        if term.is_pairwise
        else term
        for term in law.terms
    )
    return replace(law, terms=tuple(terms))


def _parameters(
    likelihood: Likelihood,
    point: Floats,
    profile: ProfileLikelihood | None,
    tests: dict[int, tuple[float, float]],
    scope: Scope,
    can_refit: bool,
) -> tuple[Parameter, ...]:
    space, region = likelihood.space, likelihood.space.region

    def fitted(param: int) -> Parameter:
        term, shape = int(space.term_of[param]), space.shapes[param]
        value = shape.from_axis(float(point[param]))
        number = partial(Parameter, scope, space.law.terms[term].name, shape.name, position=term)
        if region.low[param] == region.high[param]:
            return number(value, fixed=True)
        if profile is None:
            return number(math.nan)
        if math.isnan(error := profile.covariance.error_of(param)):
            return number(value)
        low, high, is_open, by_profile = profile.interval(param, can_refit=can_refit)
        error *= value if shape.logarithmic else shape.unit
        ratio, p_value = tests.get(param, (None, None))
        is_rare = False
        if not space.is_weight[param] and space.slot_of(param).position == EXPONENT:
            p_value = profile.exponent_test(param, by_profile=by_profile)
            # An exponent is the log of a ratio of counts, whose variance is one over the rarer.
            is_rare = profile.covariance.model[param, param] > 1 / HANDFUL
        found = number(value, error, low, high, likelihood_ratio=ratio, p_value=p_value)
        found = replace(found, inflation=float(profile.covariance.inflation(param)))
        return marked(found, is_open, abs(point[space.leads[term]]) * likelihood.choices, is_rare)

    found = []
    for index, term in enumerate(space.law.terms):
        params = iter(np.flatnonzero(space.term_of == index).tolist())
        fixed = partial(Parameter, scope, term.name, fixed=True, position=index)
        found.append(fitted(next(params)))
        for slot in slots_of(term, likelihood.history.population):
            value = slot.get(term)
            found.append(fitted(next(params)) if value is None else fixed(slot.shape.name, value))
    return tuple(found)


def _impossible(likelihood: Likelihood, point: Floats) -> Impossible | None:
    history, found = likelihood.history, likelihood.evaluator.first_impossible(point)
    if found is None:
        return None
    batch, role, places = found
    return Impossible(history.time_of(batch), *history.first_by_name(role, batch, places))
