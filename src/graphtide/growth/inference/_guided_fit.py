"""A fit whose numbers twins have guided, beside the likeliest that its errors are about."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from graphtide.growth.data.protocol import HistoryLike
from graphtide.growth.inference._comparable import by_block
from graphtide.growth.inference.records import Parameter, RoleFit
from graphtide.growth.inference.unsettled import for_twins
from graphtide.growth.likelihood.objective import Likelihood
from graphtide.growth.model.formula import parse_law
from graphtide.growth.model.law import Law, Role
from graphtide.growth.model.parameters import EXPONENT, Slot, Space, slots_of
from graphtide.growth.model.weight_tables import Population


def as_guided(fit: RoleFit, law: Law, history: HistoryLike, role: Role, batches: range) -> RoleFit:
    """The numbers of ``law`` take the place of the fit's own, the likeliest for ``batches``.

    Its shapes do too: beside shapes that were fitted afresh, its weights would grow other twins.
    """

    def moved(number: Parameter, index: int, slot: Slot | None) -> Parameter:
        value = slot.get(law.terms[index]) if slot else law.terms[index].weight
        if number.fixed or value is None:
            return number
        low = None if number.low is None else min(number.low, value)
        high = None if number.high is None else max(number.high, value)
        both = replace(number, estimate=value, low=low, high=high, likeliest=number.estimate)
        return for_twins(both)

    written = Likelihood(history, parse_law(law.text()), (role,), batches)
    written.sample_orders(written.space.start)
    value = written.value(written.space.start)
    return replace(
        fit,
        model=law.text(),
        terms=tuple(term.text(3) for term in law.terms),
        log_likelihood=value,
        c0=math.exp((value - fit.random_log_likelihood) / fit.choices),
        parameters=tuple(moved(*each) for each in _places(fit, law, history.population)),
        **(by_block(written, written.space.start) if fit.block_choices else {}),
    )


def likeliest_law(fit: RoleFit, population: Population) -> Law:
    law = parse_law(fit.model)
    if not _is_guided(fit):
        return law
    terms = list(law.terms)
    for number, index, slot in _places(fit, law, population):
        value = number.estimate if number.likeliest is None else number.likeliest
        terms[index] = (
            slot.set(terms[index], value) if slot else replace(terms[index], weight=value)
        )
    return Law(tuple(terms))


def guided_like(
    fit: RoleFit, whole: RoleFit, law: Law, history: HistoryLike, role: Role, batches: range
) -> RoleFit:
    """A fit of ``law`` to a stretch of the history, moved as far as that to the ``whole``."""
    if not _is_guided(whole) or fit.impossible:
        return fit
    space, likeliest = Space(law, history.population), likeliest_law(whole, history.population)
    own, region = space.point_of(parse_law(fit.model)), space.region
    point = own + space.point_of(parse_law(whole.model)) - space.point_of(likeliest)
    point = np.clip(point, np.where(region.summed, 0.1 * own, region.low), region.high)
    for summed in region.sums:
        point[summed] /= point[summed].sum()
    return as_guided(fit, space.law_at(point), history, role, batches)


def _is_guided(fit: RoleFit) -> bool:
    return any(number.likeliest is not None for number in fit.parameters)


def _places(
    fit: RoleFit, law: Law, population: Population
) -> Iterator[tuple[Parameter, int, Slot | None]]:
    """Each of the fit's numbers, its term in the written ``law``, and its slot unless a weight."""
    numbers = iter(fit.parameters)
    for index, term in enumerate(law.terms):
        yield next(numbers), index, None
        fitted: set[int] = set()
        for slot in slots_of(term, population):
            # Once written, a fitted shape has an exponent of 1, which was no number of the fit.
            opened = replace(term.factors[slot.factor], shapes=(None,))
            if slot.position == EXPONENT and slot.factor in fitted and not opened.has_exponent:
                continue
            yield (number := next(numbers)), index, slot
            if not number.fixed:
                fitted.add(slot.factor)
