"""``fit``."""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from typing import Any

from graphtide.core.checks import check_count
from graphtide.core.errors import UnsuitableError
from graphtide.core.randomness import Rng, seed_of
from graphtide.events.data.log import EventLog, Pool, closed_sides
from graphtide.events.inference.result import EventFit
from graphtide.events.inference.role_fit import Fitter, RoleFit
from graphtide.events.model.formula import parse, parse_end, spell
from graphtide.events.removals.fitting import ends
from graphtide.events.removals.hazard import EFFECT_NAMES
from graphtide.events.removals.result import LinkEnds
from graphtide.network import Network
from graphtide.numerics.blas import one_thread
from graphtide.results import Provenance, Setting

MAX_RIVALS = 10_000


def fit(
    net: Network,
    model: str | None = None,
    *,
    self_loops: bool = False,
    candidates: Pool | None = None,
    covariates: Any = None,
    rivals: int | None = None,
    choices: int | None = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> EventFit:
    """Fit a relational event model, which scores every event and not only a pair's first.

    A candidate is chosen with a probability in proportion to ``exp(sum(weight * effect))``, where
    the effects read only the events strictly before the choice.

    Args:
        net: The events.
        model: A formula such as ``"target: inertia + reciprocity(1d); source: activity"``. By
            default, the target's effects are chosen by how well they foresee the last fifth.
            The role ``end`` takes the effects of ``ends``, and is fitted by default if links end.
        self_loops: Whether a node may pick itself. By default such events are set aside.
        candidates: ``"seen"`` for the nodes seen so far and one choice for any newcomer, or
            ``"all"``. By default, all where a table of nodes or of spells was read.
        covariates: A table of ``source``, ``target`` and numbers for those pairs.
        rivals: How many candidates to sample for each choice, or 0 to use all. By default, all
            where that is cheap, and otherwise 31.
        choices: At most how many choices to fit, as a random sample. By default 40,000 in a
            search, and otherwise what 400 MB hold.
        rng: A seed or a generator, for the samples.
        executor: Where parallel work runs.

    Examples:
        >>> import graphtide as gt
        >>> ends = [0, 1, 0, 2, 3, 2, 1, 0, 3], [1, 0, 1, 3, 2, 0, 0, 3, 2]
        >>> net = gt.Network.from_arrays("abcd", *ends, directed=True)
        >>> found = gt.events.fit(net, "reciprocity", candidates="all")
        >>> found.choices, found.parameter("reciprocity").estimate > 0
        (9, True)

    References:
        The role ``pair`` is the ordinal model of Butts (2008), as in R's relevent. The roles
        ``source`` and ``target`` are Stadtfeld and Block's DyNAM (2017), as in R's goldfish.
    """
    check_count("rivals", rivals, 0, MAX_RIVALS, optional=True)
    check_count("choices", choices, 1, optional=True)
    formula = None if model is None else parse(model)
    of_ends = None if model is None else parse_end(model, EFFECT_NAMES)
    closed = closed_sides(net, candidates)
    log = EventLog(net, self_loops=self_loops, closed=closed, covariates=covariates)
    fitter = Fitter(log, rivals, seed_of(rng), executor, choices)
    removal = None
    if of_ends is not None:
        removal = ends(net, spell({"end": of_ends}), rng=fitter.seed, executor=executor)
    elif model is None and net.end is not None:
        with suppress(UnsuitableError):
            removal = ends(net, rng=fitter.seed, executor=executor)
    with one_thread():
        try:
            parts = fitter.fit_all(formula)
        except UnsuitableError:
            # Links that all began at once still show which of them end.
            if removal is None or formula is not None:
                raise
            parts = []
    settings: dict[str, Setting] = {
        "model": model,
        "self_loops": self_loops,
        "candidates": candidates,
        "rivals": rivals,
        "choices": choices,
    }
    found = event_fit(log, parts, Provenance(settings, fitter.seed))
    return found if removal is None else _with_ends(found, removal)


def _with_ends(found: EventFit, removal: LinkEnds) -> EventFit:
    numbers = removal.periods + sum(not each.fixed for each in removal.parameters)
    return replace(
        found,
        model="; ".join(filter(None, (found.model, f"end: {removal.model}"))),
        log_likelihood=found.log_likelihood + removal.log_likelihood,
        choices=found.choices + removal.removals,
        aic=found.aic + 2 * numbers - 2 * removal.log_likelihood,
        parameters=(*found.parameters, *removal.parameters),
        ends=removal,
    )


def event_fit(log: EventLog, parts: Sequence[RoleFit], provenance: Provenance) -> EventFit:
    parameters = tuple(each for part in parts for each in part.parameters)
    total = sum(part.account.log_likelihood for part in parts)
    numbers = sum(not each.fixed for each in parameters)
    numbers -= sum(part.account.redundant for part in parts)
    return EventFit(
        model=spell({part.account.role: part.terms for part in parts}),
        log_likelihood=total,
        choices=sum(part.account.choices for part in parts),
        aic=2 * numbers - 2 * total,
        parameters=parameters,
        roles=tuple(part.account for part in parts),
        directed=log.directed,
        two_mode=log.net.two_mode,
        self_loops=log.self_loops,
        self_loops_set_aside=log.loops_set_aside,
        listed=log.closed,
        clock=log.net.clock,
        digest=log.digest(),
        provenance=provenance,
    )
