"""What the kept sources say of the targets: one who acts soon was likely written to.

Targets that are drawn blind to that are seldom there to answer, and conversations die. Given the
later sources, a target's odds are the model's times a likelihood ratio, which is estimated here by
fitting the model's effects with and without the wait until the target acts.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphtide.core.arrays import Floats, Ints, Times
from graphtide.events.inference.role_fit import Fitter
from graphtide.events.model.effect import Candidates, Effect, Rule, plain_rule
from graphtide.events.model.formula import Term
from graphtide.events.model.lengths import spelled_length

_SOON = Term("acts_soon")
_CHOICES, _FEWEST_CHOICES = 20_000, 200


def acts_soon(times: Times, step: Ints, source: Ints) -> Rule:
    """``log(1 + span / wait)``, or 0 if the target never acts again. ``times`` are by step."""
    count, elapsed = len(times), (times - times[0]).astype(np.float64)
    acts = np.append(np.unique(source.astype(np.int64) * count + step), np.iinfo(np.int64).max)

    def values(rows: Candidates) -> Floats:
        now, node = times.searchsorted(rows.time)[rows.choice], rows.target.astype(np.int64)
        actor, then = np.divmod(acts[acts.searchsorted(node * count + now, side="right")], count)
        wait = np.maximum(elapsed[then] - elapsed[now], elapsed[-1] * 1e-15)
        return np.log1p(elapsed[-1] / wait) * (actor == node)

    return plain_rule(_SOON.name, lambda _: Effect(values), "j acting soon")


def with_foresight(fitter: Fitter, terms: Sequence[Term]) -> list[Term] | None:
    """The target's terms, with the ratio folded in. None if the later sources say nothing."""
    log, fitter = fitter.log, replace(fitter, choices=_CHOICES)
    picks = log.observed("target")
    if len(picks.time) < _FEWEST_CHOICES or not log.span:
        return None
    last = (f"last={spelled_length(log.net.clock, 2 * log.span)}",)
    of_pair = ["inertia"] + ["reciprocity"] * log.directed
    context = [Term(name) for name in of_pair]
    context += [Term(name, last) for name in (*of_pair, "activity", *["popularity"] * log.directed)]
    ahead = [_SOON, *(Term("product", factors=(_SOON, each)) for each in (_SOON, *context))]
    # Both fits have the context, so that the ratio adds nothing that the past could have told.
    past = list(dict.fromkeys([*(replace(term, weight=None) for term in terms), *context]))
    blind, seeing = (fitter.fit("target", each, picks) for each in (past, past + ahead))
    gain = seeing.account.log_likelihood - blind.account.log_likelihood
    endless = {p.effect for p in blind.parameters + seeing.parameters if p.unsettled == "separated"}
    is_clear = 2 * gain > len(ahead) * math.log(seeing.account.choices)
    if not is_clear or any(term.effect in endless for term in ahead):
        return None
    weights: dict[Term, float] = defaultdict(float)
    for sign, fitted in ((1, seeing.terms), (-1, blind.terms)):
        for term in fitted:
            if term.effect not in endless:
                weights[replace(term, weight=None)] += sign * (term.weight or 0.0)
    for term in terms:
        weights[replace(term, weight=None)] += term.weight or 0.0
    return [replace(term, weight=weight) for term, weight in weights.items()]
