"""Parting a history into regimes, each with a law and an outer model of its own."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.core.executors import parallel_map
from graphtide.growth.data.history import History
from graphtide.growth.data.outer_model import fit_outer
from graphtide.growth.inference._change_points import SHORTEST, ChangePoint, find_cuts
from graphtide.growth.inference._drift import InnerDrift, OuterDrift
from graphtide.growth.inference._guided_fit import guided_like, likeliest_law
from graphtide.growth.inference._local_likelihood import weight_curves
from graphtide.growth.inference.optimiser import estimate, softened
from graphtide.growth.inference.plain_chance import explaining
from graphtide.growth.inference.records import Change, ChangeKind, Regime, RoleFit, joined
from graphtide.growth.inference.result import GrowthFit
from graphtide.growth.inference.role_fit import fit_role
from graphtide.growth.likelihood.objective import Likelihood
from graphtide.growth.model.formula import parse_law
from graphtide.growth.model.law import Law, Role

MAX_REGIMES = 8
# Together, a steady history is split less than one time in twenty.
_INNER_LEVEL, _OUTER_LEVEL = 0.035, 0.01
_KINDS: dict[tuple[bool, bool], ChangeKind] = {
    (True, False): "inner",
    (False, True): "outer",
    (True, True): "both",
}


@dataclass(frozen=True)
class ScopeFit:
    """A law with its numbers open, and its fit to the whole history."""

    roles: tuple[Role, ...]
    law: Law
    whole: RoleFit


def with_regimes(
    whole: GrowthFit,
    history: History,
    scopes: Sequence[ScopeFit],
    most: int,
    executor: Executor | None,
) -> GrowthFit:
    scopes = [_held_if_chance(history, scope) for scope in scopes]
    fits = parallel_map(partial(_whole, history), scopes)
    drift = InnerDrift(fits)
    outer = find_cuts(history, OuterDrift(history), _OUTER_LEVEL, most - 1)
    # As a network fills up, the numbers that describe one fixed rule best keep moving.
    inner = find_cuts(history, drift, _INNER_LEVEL, most - 1, is_stationary=not outer.bends)
    cuts = _merged(history, inner.cuts, outer.cuts, most - 1)
    edges = [history.scored.start, *(cut.batch for cut, _ in cuts), history.scored.stop]
    spans = [range(*pair) for pair in pairwise(edges)]
    if still_drifts := max(inner.bends, default=0) > edges[-2]:
        spans.append(range(max(inner.bends), edges[-1]))
    moves = inner.cuts or inner.bends
    jobs = [
        (span, [drift.start_for(at, span) for at in range(len(fits))] if moves else None)
        for span in spans
    ]
    regimes = parallel_map(partial(_regime, history, scopes), jobs, executor=executor)
    latest = regimes.pop() if still_drifts else None
    when = history.time_of
    changes = (
        Change(when(cut.batch), when(cut.earliest), when(cut.latest), kind, cut.p_value)
        for cut, kind in cuts
    )
    curves = parallel_map(lambda at: weight_curves(*fits[at], whole.roles[at]), range(len(fits)))
    return replace(
        whole,
        regimes=tuple(regimes),
        changes=tuple(changes),
        curves=tuple(chain(*curves)),
        drift=_KINDS.get((bool(inner.bends), bool(outer.bends))),
        latest=latest,
    )


def _held_if_chance(history: History, scope: ScopeFit) -> ScopeFit:
    """As two modes fill up, blind chance looks ever more like a pull. That is no change of law."""
    if not (history.sides and "internal" in scope.roles and scope.whole.model == "random"):
        return scope
    likelihood, point = _whole(history, scope)
    value, numbers = likelihood.value(point), likelihood.space.dimension
    is_chance = explaining(history, scope.roles, history.scored, value, numbers)
    return replace(scope, law=parse_law("random")) if is_chance else scope


def _whole(history: History, scope: ScopeFit) -> tuple[Likelihood, Floats]:
    likelihood = Likelihood(history, scope.law, scope.roles, history.scored)
    space, fitted = likelihood.space, likeliest_law(scope.whole, history.population)
    point = space.point_of(fitted)
    if len(fitted.terms) < len(scope.law.terms):
        point = estimate(likelihood, softened(point, space.region), unexplored=[]).point
    else:
        likelihood.sample_orders(point)
    return likelihood, point


def _merged(
    history: History, inner: list[ChangePoint], outer: list[ChangePoint], most: int
) -> list[tuple[ChangePoint, ChangeKind]]:
    """Changes of the two models that may be one are taken as one, at the sharper of their times."""
    before = history.choices_before(history.roles())
    near = SHORTEST * float(before[history.scored.stop] - before[history.scored.start])
    cuts: list[tuple[ChangePoint, ChangeKind]] = [(cut, "inner") for cut in inner]
    for cut in outer:
        gaps = [abs(int(before[cut.batch] - before[other.batch])) for other, _ in cuts]
        closest = int(np.argmin(gaps)) if gaps else 0
        other = cuts[closest][0] if cuts else cut
        overlaps = other.earliest <= cut.latest and cut.earliest <= other.latest
        if not cuts or not (overlaps or gaps[closest] < near):
            cuts.append((cut, "outer"))
        elif cuts[closest][1] == "inner":
            sharper = min(cut, other, key=lambda each: each.latest - each.earliest)
            cuts[closest] = replace(sharper, p_value=min(cut.p_value, other.p_value)), "both"
    strongest = sorted(cuts, key=lambda each: each[0].p_value)[:most]
    return sorted(strongest, key=lambda each: each[0].batch)


def _regime(
    history: History, scopes: Sequence[ScopeFit], job: tuple[range, list[Floats] | None]
) -> Regime:
    """With no points to start from, the law never moved, and all the history tells it best."""
    span, starts = job

    def fitted(at: int, each: ScopeFit) -> RoleFit:
        if starts is None or span == history.scored:
            return replace(each.whole, contest=None, profiles=())
        where = history, each.law, each.roles, span, each.whole.role
        fit = fit_role(*where, start=starts[at], brief=True)
        return guided_like(fit, each.whole, each.law, history, each.roles[0], span)

    fits = tuple(
        fitted(at, each)
        for at, each in enumerate(scopes)
        if any(history.choices(role, span) for role in each.roles)
    )
    (nodes, links), (more_nodes, more_links) = map(history.size_before, (span.start, span.stop))
    return Regime(
        history.time_of(span.start),
        history.time_of(span.stop - 1),
        links=more_links - links,
        newcomers=more_nodes - nodes,
        outer=fit_outer(history, span),
        **joined(fits),
    )
