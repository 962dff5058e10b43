"""How much wider the errors of attributes' effects must be because nodes differ in unseen ways.

A hub that the law underrates lends its pull to whatever attributes it has. It does so at all times,
so blocks of time cannot show it. Placebo attributes do: their scores scatter more than they should.
"""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.growth.inference.optimiser import LARGE
from graphtide.growth.likelihood.objective import Likelihood
from graphtide.growth.model.law import Law, Term, TermFactor
from graphtide.growth.model.rule import ATTRIBUTES
from graphtide.numerics.tails import Z95, t95

_PLACEBOS, _PLACEBOS_IF_LARGE = 40, 16


def overdispersion(likelihood: Likelihood, point: Floats) -> Floats:
    """For each parameter, by how much its variance must grow. It is 1 but for attributes."""
    space, found = likelihood.space, np.ones(len(point))
    law = space.law_at(space.unsigned(point))
    for index, term in enumerate(law.terms):
        params: dict[Hashable, dict[int, TermFactor]] = {}
        for param, slot in enumerate(space.slots[index], space.params(index).start):
            if term.weight and (factor := term.factors[slot.factor]).rule.reads in ATTRIBUTES:
                sides = likelihood.history.population.attributes.sides_with(factor)
                group = factor.column if factor.rule.reads == "group" else None
                params.setdefault((group, sides), {})[param] = factor
        for alike in params.values():
            found[list(alike)] = _scatter(likelihood, law, index, next(iter(alike.values())))
    return found


def _scatter(likelihood: Likelihood, law: Law, index: int, like: TermFactor) -> float:
    """The variance of placebos' scores at no effect, over the variance that the law expects."""
    count = _PLACEBOS if likelihood.choices <= LARGE else _PLACEBOS_IF_LARGE
    scores, expected = np.zeros((2, count))
    for place in range(count):
        term = _with_placebo(law.terms[index], place + 1, like)
        terms = (*law.terms[:index], term, *law.terms[index + 1 :])
        trial = Likelihood(likelihood.history, Law(terms), likelihood.roles, likelihood.batches)
        param = trial.space.params(index).start
        at_zero = trial.value_and_gradient(trial.space.start)
        scores[place], expected[place] = at_zero.gradient[param], at_zero.information[param, param]
    if not expected.sum() > 0:
        return 1.0
    ratio = float(scores.var(ddof=1) / expected.mean())
    return max(ratio * (t95(count - 1) / Z95) ** 2, 1.0)


def _with_placebo(term: Term, placebo: int, like: TermFactor) -> Term:
    """Groups are shuffled among the nodes that have one. A node's own value is a random sign."""
    if like.rule.reads != "group":
        signs = TermFactor("linear", (), None, like.column, placebo=placebo)
        return replace(term, factors=(*term.factors, signs))
    others = (factor for factor in term.factors if factor is not like)
    return replace(term, factors=(replace(like, exponent=None, placebo=placebo), *others))
