"""An effect is a number for each candidate, worked out from statistics of earlier events."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphtide.core.arrays import Ints, Times
from graphtide.core.errors import InputError
from graphtide.events.model.statistics import Count, End, Memory, Paths, Statistic
from graphtide.network import Network

Role = Literal["source", "target", "pair", "end"]
ROLES: tuple[Role, ...] = ("source", "target", "pair")
"""Those that choose among nodes. The role ``end`` is a hazard, with effects of its own."""
Values = NDArray[Any]


class Candidates(NamedTuple):
    """A row for each candidate of some choices. A node of -1 is a newcomer."""

    source: Ints
    target: Ints
    choice: Ints
    time: Times
    """Of each choice, as the network stores it."""
    statistics: Mapping[Statistic, Values]


class Effect(NamedTuple):
    values: Callable[[Candidates], Values]
    needs: tuple[Statistic, ...] = ()


@dataclass(frozen=True)
class Setting:
    """What an effect is made for."""

    net: Network
    role: Role
    directed: bool
    covariates: pl.DataFrame | None = None
    """The columns ``source`` and ``target``, as indices, and then numbers for those pairs."""
    end: End | None = None
    """The end that the formula names, as in ``source.activity``."""
    turns: tuple[Times, Ints, Ints] | None = None
    """In place of the network's, each distinct time and its pair, which a simulator fills in."""
    own_rules: Mapping[str, "Rule"] = field(default_factory=dict)
    """Effects that no formula may name, such as a simulator's of later events."""

    def ends(self, usual: Sequence[End] = ("source", "target")) -> Sequence[End]:
        """The nodes that an effect of one node reads, and sums over."""
        if self.end is not None:
            return [self.end]
        if self.role != "pair":
            return ["source" if self.role == "source" else "target"]
        return usual if self.directed else ("source", "target")

    def memory(self, arguments: Sequence[str]) -> Memory:
        """From nothing, ``1d``, ``window=1d`` or ``last=1d``."""
        if not arguments:
            return Memory()
        form, _, text = "".join(arguments[0].split()).lower().rpartition("=")
        forms: dict[str, Any] = {"": "half-life", "window": "window", "last": "last"}
        if len(arguments) > 1 or form not in forms:
            raise InputError(
                f"{', '.join(arguments)!r} is not a memory",
                hint="Give a half-life such as 1d, or fit, window=1d or last=1d.",
            )
        if text == "fit":
            hint = "Write the length, or fit a half-life in the formula itself, as in inertia(fit)."
            raise InputError(f"{arguments[0]} cannot be fitted here", hint=hint)
        length = math.inf if text == "inf" and form != "last" else self.net.clock.duration(text)
        if not length:
            raise InputError("a memory cannot last no time", hint="Give a length above zero.")
        return Memory(forms[form], float(length))


@dataclass(frozen=True)
class Rule:
    """A name that a formula may use."""

    name: str
    make: Callable[[Setting, Sequence[str]], Effect]
    meaning: str
    """What raises it by one, as in "an event from j to i"."""
    of_pairs: bool = True
    """Whether it needs both ends, and so cannot say who acts."""
    needs_direction: bool = False
    needs_one_mode: bool = False
    needs_sender: bool = False
    """Whether it differs between a pair's two orders, even in an undirected network."""
    remembers: bool = False
    """Whether its argument is a memory."""


def remembered(statistics: Sequence[Statistic], memory: Memory) -> Effect:
    """Their sum, each as it is if binary, and else as log(1 + its count)."""
    needs = tuple(replace(each, memory=memory) for each in statistics)
    if memory.form == "last" and any(isinstance(each, Paths) for each in needs):
        raise InputError("a path has no last time", hint="Give a half-life or a window.")

    def values(rows: Candidates) -> Values:
        found = [rows.statistics[each] for each in needs]
        if memory.form == "last":
            # Two times may be too close for a float to tell apart.
            found = [memory.length / np.maximum(each, memory.length * 1e-15) for each in found]
        if memory.form != "binary":
            found = [np.log(1 + each) for each in found]
        return sum(found[1:], found[0])

    return Effect(values, needs)


def history_rule(name: str, statistic: Statistic, meaning: str, **traits: bool) -> Rule:
    """An effect that is one statistic, under whichever memory the formula gives it."""
    of_node = isinstance(statistic, Count) and statistic.stream in ("sent", "received", "firsts")

    def make(setting: Setting, arguments: Sequence[str]) -> Effect:
        each = [statistic]
        if of_node and isinstance(statistic, Count):
            each = [replace(statistic, end=end) for end in setting.ends([statistic.end])]
        return remembered(each, setting.memory(arguments))

    return Rule(name, make, meaning, of_pairs=not of_node, remembers=True, **traits)


def plain_rule(name: str, make: Callable[[Setting], Effect], meaning: str, **traits: bool) -> Rule:
    """An effect that takes no argument."""

    def checked(setting: Setting, arguments: Sequence[str]) -> Effect:
        if arguments:
            raise InputError(f"{name} takes nothing in brackets", hint=f"Write {name} alone.")
        return make(setting)

    return Rule(name, checked, meaning, **traits)


def one_argument(name: str, arguments: Sequence[str], example: str) -> str:
    if len(arguments) != 1:
        raise InputError(f"{name} takes one argument", hint=f"Write it like {name}({example}).")
    return arguments[0]
