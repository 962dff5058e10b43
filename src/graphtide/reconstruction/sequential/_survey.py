"""A survey that names a node, is told its flows, and names the next."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from graphtide.core.arrays import Floats
from graphtide.core.checks import check_choice
from graphtide.core.errors import InputError, Keyword, phrase
from graphtide.core.files import check_output
from graphtide.core.keywords import checks_keywords
from graphtide.core.phrases import spelled, spelling
from graphtide.core.randomness import Rng, seed_of
from graphtide.io.wording import quoted
from graphtide.network import Network
from graphtide.reconstruction._acquisition import DEFAULT_RULE, RULES, SequentialFit
from graphtide.reconstruction._analysis import reconstruct
from graphtide.reconstruction._posterior import Posterior
from graphtide.reconstruction._readings import Readings
from graphtide.reconstruction._result import Reconstruction
from graphtide.results import storage
from graphtide.results.text import counted

_KIND = "survey_state"


@dataclass(frozen=True)
class _Saved:
    rule: str
    noise: float | None
    seed: int
    states: dict[str, list[float | None]]
    told: list[tuple[str, list[float | None]]]


class Survey:
    """All states are known, and flows are measured a node at a time: ``ask``, then ``tell``.

    Only the nodes and states of ``readings`` are kept, so no choice can depend on a flow that was
    not told. ``rng`` settles ties, and with the rule "random" every choice is a tie.
    """

    def __init__(
        self,
        readings: Readings,
        *,
        rule: str = DEFAULT_RULE,
        noise: float | None = None,
        rng: Rng = None,
    ) -> None:
        check_choice("rule", rule, RULES)
        self.nodes, self.rule, self.noise, self.seed = readings.nodes, rule, noise, seed_of(rng)
        self._fit = SequentialFit(readings, noise, self.seed)
        self._states, self._told = self._fit.states, self._fit.told
        self._place = {name: node for node, name in enumerate(self.nodes)}

    @property
    def measured(self) -> tuple[str, ...]:
        """In the order told."""
        return tuple(self.nodes[node] for node in self._told)

    def ask(self) -> str | None:
        """The node to measure next, or None if none is left. Asking again gives the same."""
        return self._fit.best_node(self.rule)

    def tell(self, node: str, flows: ArrayLike) -> None:
        """Take any node's flows, one for each row of states, with NaN for a gap.

        Telling the same again does nothing, and what was told is never replaced.
        """
        self._check_node(name := str(node))
        try:
            values = np.array(flows, np.float64)
        except (TypeError, ValueError):
            raise InputError(f"the flows of {quoted(name)} are not numbers") from None
        if values.shape != (len(self._states),) or np.isinf(values).any() or np.isnan(values).all():
            raise InputError(
                f"{quoted(name)} needs {counted(len(self._states), 'finite flow')}",
                hint="Give one for each row of states, and mark a gap with NaN.",
            )
        kept = self._told.setdefault(self._place[name], values)
        if not np.array_equal(kept, values, equal_nan=True):
            raise InputError(
                f"the survey already holds other flows for {quoted(name)}",
                hint="To correct them, start a new survey from the corrected table.",
            )

    def tell_all(self, readings: Readings) -> None:
        """Take the flows of each measured node. The states must be the survey's own."""
        measured = {
            readings.nodes[at]: readings.flows[:, at] for at in np.flatnonzero(readings.measured)
        }
        for name in measured:
            self._check_node(name)
        same_states = np.array_equal(readings.states, self._states, equal_nan=True)
        if readings.nodes != self.nodes or not same_states:
            raise InputError(
                "these are not the states that the survey began with",
                hint="Give the same states, and flows at the same times, or start a new survey.",
            )
        for name, flows in measured.items():
            self.tell(name, flows)

    def _check_node(self, name: str) -> None:
        if name not in self._place:
            raise InputError(f"the survey has no node {quoted(name)}", hint="Check its spelling.")

    def readings(self) -> Readings:
        """All that is known so far."""
        flows = np.full(self._states.shape, np.nan)
        for node, values in self._told.items():
            flows[:, node] = values
        return Readings(self.nodes, self._states, flows)

    def posterior(self) -> Posterior:
        """The running node-by-node answer, on which the choices rest."""
        return self._fit.caught_up().posterior()

    def reconstruct(self, *, truth: Network | None = None) -> Reconstruction:
        """The final answer, from a joint fit to all that was told."""
        found = reconstruct(
            self.readings(), noise=self.noise, model="grid", truth=truth, rng=self.seed
        )
        return replace(found, measure_next=self.ask())

    def to_dict(self) -> dict[str, Any]:
        found = self.posterior()
        return {
            "next": self.ask(),
            "measured": list(self.measured),
            "nodes": len(self.nodes),
            "links_found": int(np.count_nonzero(found.probability > 0.5)),
            "rule": self.rule,
            "seed": self.seed,
            "notes": list(found.notes),
        }

    def summary(self) -> str:
        now = self.to_dict()
        progress = (
            f"{len(self._told):,} of {len(self.nodes):,} nodes measured, and "
            f"{counted(now['links_found'], 'likely link')} found."
        )
        advice = "No node is left." if now["next"] is None else f"Measure next: {now['next']}"
        return "\n".join([progress, *now["notes"], advice])

    def save(self, path: str | Path) -> None:
        """Write versioned JSON, whole or not at all. It holds the readings, and no fit."""
        states = dict(zip(self.nodes, map(_with_nulls, self._states.T), strict=True))
        told = [(self.nodes[node], _with_nulls(flows)) for node, flows in self._told.items()]
        storage.save(_Saved(self.rule, self.noise, self.seed, states, told), _KIND, path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a saved survey. It makes the choices that it would have made without the break."""
        saved = storage.load(path, {_KIND: _Saved})
        try:
            if len({len(column) for column in saved.states.values()}) != 1:
                raise InputError("its nodes do not all have one number of states")
            states = np.array(list(saved.states.values()), np.float64).T
            readings = Readings(tuple(saved.states), states, states * np.nan)
            survey = cls(readings, rule=saved.rule, noise=saved.noise, rng=saved.seed)
            for node, flows in saved.told:
                survey.tell(node, np.array(flows, np.float64))
        except InputError as error:
            # The fault is in a field of the file, and in no keyword or flag that was given.
            with spelling(lambda keyword: f"its {keyword.name}"):
                cause = spelled(error.cause)
            raise InputError(cause, hint="The file is damaged.", file=str(path)) from error
        return survey


@checks_keywords("rule", "noise", "rng")
def update_survey(path: str | Path, readings: Readings | None = None, **settings: Any) -> Survey:
    """Open a saved survey or start one, tell it any flows, and save it.

    Two updates at once take turns, so that neither loses the other's measurement.

    Args:
        path: The survey's JSON file.
        readings: The survey's states, with any flows that were measured. Without them the file is
            only opened.
        **settings: ``rule``, ``noise`` and ``rng``, as for ``Survey``. They cannot change once it
            has begun.

    Examples:
        >>> import graphtide as gt
        >>> grid = gt.reconstruction.read_grid(gt.io.example("ieee14"))
        >>> readings = gt.reconstruction.simulate_readings(grid, 20, rng=1)
        >>> readings.flows[:, 2:] = float("nan")  # only two buses were visited
        >>> gt.reconstruction.update_survey("site.json", readings, rng=1).measured
        ('1', '2')
    """
    if readings is None:
        if Path(path).exists():
            return _opened(path, settings)
        raise InputError("there is no such survey", hint="Give states to start it.", file=str(path))
    check_output(path)
    with _locked(Path(path).resolve().parent):
        survey = _opened(path, settings) if Path(path).exists() else Survey(readings, **settings)
        survey.tell_all(readings)
        survey.save(path)
    return survey


def _opened(path: str | Path, settings: dict[str, Any]) -> Survey:
    survey = Survey.load(path)
    for key, value in settings.items():
        name = "seed" if key == "rng" else key
        if value != getattr(survey, name):
            hint = phrase("Leave out {}.", Keyword(key))
            raise InputError(f"the survey began with another {name}", hint=hint, file=str(path))
    return survey


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The folder is the lock, since saving replaces the file."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def _with_nulls(values: Floats) -> list[float | None]:
    return [None if np.isnan(value) else value for value in values.tolist()]
