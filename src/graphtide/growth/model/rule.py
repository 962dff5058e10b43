"""What defines a growth term, once, for the likelihood, the simulator and forecasts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from graphtide.core.errors import InputError

Reads = Literal[
    "nothing",
    "degree",
    "in_degree",
    "out_degree",
    "unanswered",
    "triangles",
    "first_link",
    "last_link",
    "activity",
    "fitness",
    "neighbours",
    "both_degrees",
    "rank",
    "number",
    "category",
    "group",
    "no_group",
]
"""What a term looks at. ``first_link`` and ``last_link`` are clocks: links added since then.
``activity`` is a count of links that fades by the second of those clocks. ``fitness`` sets its
gains against an average node's. The last four are node attributes: a number, whether a category is
one level, the same category as the other end, and no category where the other end has one."""

COUNTS = ("degree", "in_degree", "out_degree", "unanswered", "triangles")
CLOCKS = ("first_link", "last_link", "activity")
DRAWN = ("neighbours", "both_degrees")
"""What depends on the nodes already drawn."""
GROUPS = ("group", "no_group")
ATTRIBUTES = ("number", "category", *GROUPS)


@dataclass(frozen=True)
class Shape:
    """A parameter of a term, and where the fit looks for it."""

    name: str
    low: float
    high: float
    starts: tuple[float, ...] = ()
    """The search begins at the best of these."""
    stride: float = 1.0
    """The longest step of the search (in the logarithm, if ``logarithmic``)."""
    logarithmic: bool = False
    unit: float = 1.0
    """The value that is one step along the axis of the search."""

    def to_axis(self, value: float) -> float:
        return math.log(value) if self.logarithmic else value / self.unit

    def from_axis(self, position: float) -> float:
        return math.exp(min(position, 700)) if self.logarithmic else position * self.unit


@dataclass(frozen=True)
class Step:
    """One step of a walk, along a link. A walk weighs the product of its steps' weights."""

    direction: Literal["any", "out", "in"] = "any"
    """Whether it may take any link, or only those that point from the node, or to it."""
    weight: Callable[[Any], Any] | None = None
    """From an array of how many links the step could take, each 1 or more. By default, 1."""

    def __post_init__(self) -> None:
        if self.direction not in ("any", "out", "in"):
            raise InputError(f"a step cannot go {self.direction!r}", hint="Use any, out or in.")


@dataclass(frozen=True)
class Rule:
    """A named way to weigh candidates."""

    name: str
    reads: Reads
    formula: Callable[..., Any]
    """The weights for an array of what is read, then the shapes. For a clock, the decay rate. For
    an attribute, the logarithm of the weight."""
    meaning: str
    """Completes "picks ...", for a reader who is no specialist. It may name shapes in braces."""
    shapes: tuple[Shape, ...] = ()
    as_factor: Callable[..., Any] | None = None
    """The formula inside a product, where it differs."""
    in_products: bool = True
    trait: str = ""
    """What it is called as a factor. It may name shapes, ``column`` and ``level`` in braces."""
    steps: tuple[Step, ...] = ()
    """For a term that reads neighbours: the walk from a node already drawn to a candidate."""
    steps_across: tuple[Step, ...] = ()
    """The walk in its place from one mode to the other, where that differs."""
    newcomer_steps: tuple[Step, ...] = ()
    """The walk in its place from a newcomer's partners, where that differs."""
    two_mode_meanings: tuple[str, ...] = ()
    """In place of ``meaning``, for newcomers and then for any link. They may name the side that is
    chosen, or else the first, as ``node`` and ``nodes``, and the other side as ``others``."""

    @property
    def needs_direction(self) -> bool:
        by_steps = any(step.direction != "any" for step in self.steps)
        return by_steps or self.reads in ("in_degree", "out_degree", "unanswered")

    @property
    def counts_paths(self) -> bool:
        """As a factor, such a walk is one more than its count. Any other is itself, or zero."""
        return not any(step.weight for step in self.steps)


def walk_rule(name: str, steps: Sequence[Step], meaning: str, trait: str = "") -> Rule:
    """A term that weighs a candidate by the walks that reach it from the nodes already drawn."""
    return Rule(name, "neighbours", lambda x: x, meaning, trait=trait, steps=tuple(steps))


def one_more(count: Any) -> Any:
    # A power of a count that can be zero would rule those nodes out, whatever the exponent.
    return 1 + count
