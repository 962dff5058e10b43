"""The design matrix: each effect's value for what was chosen, and for its rivals."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphtide.core.arrays import Floats, Ints
from graphtide.core.errors import InputError
from graphtide.events.data.log import EventLog, Questions
from graphtide.events.data.sweep import Measured, Out, most_candidates, sweep
from graphtide.events.model.effect import Effect, Role
from graphtide.events.model.formula import Term, effect_of

RIVALS = 31
_EXACT_CELLS, _MOST_CELLS = 40_000_000, 100_000_000


@dataclass(frozen=True)
class Sample:
    """The choices to fit, and how many rivals to draw for each. With 0, all are listed."""

    log: EventLog
    role: Role
    questions: Questions
    rivals: int
    seed: int
    executor: Executor | None

    def sweep(self, effects: Sequence[Effect], use: Callable[[Measured], Out]) -> list[Out]:
        """``use`` of each block of the choices, where what was chosen comes before its rivals."""
        return sweep(
            self.log,
            self.role,
            effects,
            self.questions,
            use,
            observed=True,
            rivals=self.rivals,
            seed=self.seed,
            executor=self.executor,
        )


def sample_of(
    log: EventLog,
    role: Role,
    questions: Questions,
    effects: int,
    *,
    rivals: int | None,
    most: int | None,
    seed: int,
    executor: Executor | None,
) -> Sample:
    """Everything if that is small, then sampled rivals, and past that a sample of the choices."""
    count, widest, columns = len(questions.time), most_candidates(log, role), effects + 4
    if rivals is None:
        rivals = 0 if widest <= RIVALS or count * widest * columns <= _EXACT_CELLS else RIVALS
    most = most or max(_MOST_CELLS // (((rivals or widest) + 1) * columns), 1)
    if count > most:
        kept = np.random.default_rng(seed).choice(count, most, replace=False, shuffle=False)
        questions = questions.select(np.sort(kept))
    return Sample(log, role, questions, rivals, seed, executor)


@dataclass(frozen=True)
class Design:
    """A choice's rows begin with the one that was chosen, and values are measured from that one."""

    values: NDArray[np.float32]
    start: Ints
    offset: Floats
    """The correction for how each rival was drawn."""
    share: NDArray[np.float32]
    """How many of all the candidates each row stands for."""
    size: Floats
    nodes: Ints
    """By end and row: the one or two nodes that are chosen among."""
    chosen: NDArray[np.float32]
    """By choice and effect: the value that the others are measured from."""


def design_of(sample: Sample, terms: Sequence[Term]) -> Design:
    setting = sample.log.setting(sample.role)
    effects = [effect_of(term, setting) for term in terms]
    # A cluster is sent ``use``, which so must not hold the sample's executor.
    rivals, is_unordered = sample.rivals, sample.role == "pair" and not sample.log.directed
    ends = ("source", "target") if sample.role == "pair" else (sample.role,)

    def use(block: Measured) -> tuple[Any, ...]:
        rows, first = block.rows, block.start[:-1]
        chosen = first[rows.choice]
        values = np.empty((len(effects), len(chosen)), np.float32)
        own = np.empty((len(effects), len(first)), np.float32)
        for term, effect, out, origin in zip(terms, effects, values, own, strict=True):
            column = np.asarray(effect.values(rows))
            column = column if column.dtype.kind == "f" else column.astype(np.float32)
            origin[:] = column[first]
            np.subtract(column, column[chosen], out=out, casting="same_kind")
            if not np.isfinite(out).all():
                hint = "Scale it down, or take its log."
                raise InputError(f"{term.effect} is not a finite number everywhere", hint=hint)
        share = np.ones(len(chosen), np.float32)
        if rivals:
            is_chosen = (rows.source == rows.source[chosen]) & (rows.target == rows.target[chosen])
            if is_unordered:
                is_chosen |= (rows.source == rows.target[chosen]) & (
                    rows.target == rows.source[chosen]
                )
            share[:] = ~is_chosen / (rivals * block.density)
            share[first] = 1
        nodes = np.stack([getattr(rows, end) for end in ends])
        offset = -np.log(block.density)
        return values.T, np.diff(block.start), nodes, offset, share, block.size.copy(), own.T

    parts = sample.sweep(effects, use)
    values, lengths, nodes, offset, share, size, own = zip(*parts, strict=True)
    start = np.append(0, np.cumsum(np.concatenate(lengths)))
    matrix = np.concatenate(values, out=np.empty((start[-1], len(terms)), np.float32))
    offsets, shares, sizes, origins = map(np.concatenate, (offset, share, size, own))
    return Design(matrix, start, offsets, shares, sizes, np.concatenate(nodes, axis=1), origins)
