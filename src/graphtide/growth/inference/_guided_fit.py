"""A fit whose weights twins have guided, beside the likeliest that its errors are about."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphtide.growth.data.protocol import HistoryLike
from graphtide.growth.inference.records import Parameter, RoleFit
from graphtide.growth.likelihood.objective import log_likelihood
from graphtide.growth.model.formula import parse_law
from graphtide.growth.model.law import Law, Role


def with_weights(
    fit: RoleFit, weights: Sequence[float], history: HistoryLike, role: Role, batches: range
) -> RoleFit:
    """``weights`` take the place of the fit's own, which are the likeliest for ``batches``."""

    def moved(number: Parameter) -> Parameter:
        if number.name != "weight" or number.fixed:
            return number
        weight = weights[number.position]
        low = None if number.low is None else min(number.low, weight)
        high = None if number.high is None else max(number.high, weight)
        return replace(number, estimate=weight, low=low, high=high, likeliest=number.estimate)

    model = _reweighed(fit, weights).text()
    value = log_likelihood(history, parse_law(model), (role,), batches)
    return replace(
        fit,
        model=model,
        log_likelihood=value,
        c0=math.exp((value - fit.random_log_likelihood) / fit.choices),
        parameters=tuple(map(moved, fit.parameters)),
    )


def likeliest_law(fit: RoleFit) -> Law:
    return _reweighed(fit, _weights(fit)[1]) if _is_guided(fit) else parse_law(fit.model)


def guided_like(
    fit: RoleFit, whole: RoleFit, history: HistoryLike, role: Role, batches: range
) -> RoleFit:
    """A fit to a stretch of the history, its weights moved as far as those of the ``whole``."""
    if not _is_guided(whole) or fit.impossible:
        return fit
    (chosen, likeliest), own = _weights(whole), _weights(fit)[0]
    # A law of the whole that has no shape is given more terms for a stretch, and those come first.
    shift = np.append(np.zeros(len(own) - len(chosen)), np.subtract(chosen, likeliest))
    weights = np.maximum(own + shift, np.multiply(own, 0.1))
    draws = np.array([term.draw == "later" for term in parse_law(fit.model).terms], np.int64)
    weights /= np.bincount(draws, weights)[draws]
    return with_weights(fit, weights.tolist(), history, role, batches)


def _is_guided(fit: RoleFit) -> bool:
    return any(number.likeliest is not None for number in fit.parameters)


def _weights(fit: RoleFit) -> tuple[list[float], list[float]]:
    """Its own, and the likeliest."""
    numbers = [number for number in fit.parameters if number.name == "weight"]
    likeliest = [each.estimate if each.likeliest is None else each.likeliest for each in numbers]
    return [number.estimate for number in numbers], likeliest


def _reweighed(fit: RoleFit, weights: Sequence[float]) -> Law:
    terms = zip(parse_law(fit.model).terms, weights, strict=True)
    return Law(tuple(replace(term, weight=weight) for term, weight in terms))
