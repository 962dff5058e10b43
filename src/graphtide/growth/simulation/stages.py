"""A model as the simulator runs it: laws with every number written, one after another."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any, TypeVar

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.core.errors import InputError, phrase
from graphtide.growth.data.history import History
from graphtide.growth.data.outer_model import OuterModel, replayed
from graphtide.growth.drawing import simulator
from graphtide.growth.drawing.simulator import Laws, Schedule
from graphtide.growth.inference.fit import fit
from graphtide.growth.inference.result import GrowthFit
from graphtide.growth.model.formula import parse_model
from graphtide.growth.model.law import Law, Role, Sides
from graphtide.network import Moment, Network

Measured = TypeVar("Measured")


@dataclass(frozen=True)
class GrowthStage:
    laws: Laws
    outer: OuterModel | None = None
    links: int = 1
    newcomers: int = 1
    """With ``links``: its length, in proportion to the other stages."""


def stages_of(
    model: str | GrowthFit | None,
    like: Network | None = None,
    start: Moment | date | None = None,
    *,
    sides: Sides | None = None,
    signed: bool = False,
    executor: Executor | None = None,
) -> list[GrowthStage]:
    """A stage for each regime. Numbers that the model leaves out are fitted to ``like``.

    The network to be grown has the modes of ``like`` or, without one, these ``sides``.
    """
    if like is not None:
        sides = like.modes.names if like.modes else None
    if isinstance(model, GrowthFit):
        if any(part.impossible and part.fitted_numbers for part in model.roles):
            raise InputError(
                "the law gives the history no chance, so its numbers could not be fitted",
                hint="Add random to it.",
            )
        whole = _filled(model.laws_on(sides))
        stages = [
            GrowthStage(
                whole | _filled(model.laws_on(sides, each.model)),
                each.outer,
                each.links,
                each.newcomers,
            )
            for each in model.regimes
        ] or [GrowthStage(whole, model.outer)]
        # An outer model counts the newcomers of the fit's own modes, in their order.
        if bool(sides) != bool(model.sides) or model.is_turned_in(sides):
            return [replace(stage, outer=None) for stage in stages]
        return stages
    if model is not None and is_written(model, sides, signed=signed):
        return [GrowthStage(_filled(parse_model(model, signed=True, sides=sides)))]
    if like is None and model is None:
        hint = phrase("Give one, as in {model:'degree'}, or {like} to learn one from a history.")
        raise InputError("no model is given", hint=hint)
    if like is None:
        written = "'0.5*random + 0.5*pfp(0.048)'"
        hint = phrase("Write them all, as in {model:{}}, or give {like} to fit them.", written)
        raise InputError("the model leaves numbers out", hint=hint)
    return stages_of(fit_to_run(like, model, start=start, signed=signed, executor=executor), like)


def is_written(model: str, sides: Sides | None, *, signed: bool = False) -> bool:
    """Whether the expression leaves no number to fit."""
    return all(law.is_fixed for law in parse_model(model, signed=signed, sides=sides).values())


def fit_to_run(net: Network, model: str | None, **options: Any) -> GrowthFit:
    """Not in shards, which would change the last digits, and so what a seed draws."""
    return fit(net, model, profiles=False, sharded=False, **options)


def _filled(laws: Laws) -> dict[Role, Law]:
    return {role: law.filled() for role, law in laws.items()}


def by_links(stages: list[GrowthStage], batch_start: Ints, first_batch: int) -> Schedule:
    """Give each stage its share of the links from ``first_batch`` on."""
    lengths = np.array([stage.links for stage in stages])
    first, last = int(batch_start[first_batch]), int(batch_start[-1])
    begins = first + np.round((np.cumsum(lengths) - lengths) * ((last - first) / lengths.sum()))
    batches = [0, *np.searchsorted(batch_start, begins[1:].astype(batch_start.dtype)).tolist()]
    return [(batch, stage.laws) for batch, stage in zip(batches, stages, strict=True)]


def replay(
    history: History,
    stages: list[GrowthStage],
    measure: Callable[[Ints, Ints], Measured],
    *,
    shadow: bool = False,
) -> Callable[[np.random.Generator], Measured]:
    """A task that draws each choice again, and gives the tails and heads to ``measure``.

    It draws against its own graph or, as a ``shadow``, the real one.
    """
    log = history.log
    schedule = by_links(stages, log.batch_start, history.scored.start)
    fill = partial(simulator.fill, replayed(history), schedule, log.directed)
    fill = partial(fill, shadowed=log if shadow else None, attributes=history.attributes)
    return partial(_measured, fill, measure)


def both_ends(tail: Ints, head: Ints) -> tuple[Ints, Ints]:
    """The ``measure`` of a replay that is wanted whole."""
    return tail, head


def _measured(
    fill: Callable[..., tuple[Ints, Ints]],
    measure: Callable[[Ints, Ints], Measured],
    rng: np.random.Generator,
) -> Measured:
    return measure(*fill(rng))
