"""Whether one model is another with some numbers held, and which numbers those are."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import optimize, special

Item = TypeVar("Item")


class Number(NamedTuple):
    value: float
    is_fitted: bool = False
    error: float | None = None
    inflation: float | None = None
    """By how much a likelihood ratio overstates the evidence about it, where that is known."""
    p_value: float | None = None
    """For its being zero, where the fit tested that."""
    logarithmic: bool = False
    range_length: float = 1.0
    """For a shape: about how many unrelated tries a search of its range amounts to."""

    def p_value_at(self, value: float) -> float | None:
        if value == 0 and self.p_value is not None:
            return self.p_value
        if not self.error or not math.isfinite(self.error):
            return None
        gap = self.value * math.log(self.value / value) if self.logarithmic else self.value - value
        return float(2 * special.ndtr(-abs(gap) / self.error))


class Factor(NamedTuple):
    """A growth term's factor with its exponent, or an event model's effect with its weight."""

    key: Hashable
    shapes: tuple[Number, ...]
    exponent: Number
    can_vanish: bool = True
    """Whether an exponent of zero is the same as leaving it out."""


@dataclass(frozen=True)
class Nesting:
    """What must be held for the larger model to be the smaller."""

    held: tuple[tuple[Number, float | None], ...] = ()
    """Each number with its value there, or None if it is only tied to another."""
    vanishing: tuple[Number, ...] = ()
    """The shapes that then have no effect."""
    boundaries: int = 0
    """The roles in which a weight is held at the end of its range."""

    def __add__(self, other: "Nesting") -> "Nesting":
        return Nesting(
            self.held + other.held,
            self.vanishing + other.vanishing,
            self.boundaries + other.boundaries,
        )


def together(parts: Iterable[Nesting | None]) -> Nesting | None:
    found = list(parts)
    return None if None in found else sum(filter(None, found), Nesting())


def number_within(small: Number, large: Number) -> Nesting | None:
    if large.is_fitted:
        return Nesting() if small.is_fitted else Nesting(((large, small.value),))
    return None if small.is_fitted or not math.isclose(small.value, large.value) else Nesting()


def fitted_in(factors: Iterable[Factor]) -> tuple[Number, ...]:
    return tuple(n for each in factors for n in (*each.shapes, each.exponent) if n.is_fitted)


def factors_within(small: Sequence[Factor], large: Sequence[Factor]) -> Nesting | None:
    def is_there(factor: Factor) -> bool:
        return factor.exponent.is_fitted or factor.exponent.value != 0 or not factor.can_vanish

    def within(one: Factor, other: Factor) -> Nesting | None:
        if (one.key, len(one.shapes)) != (other.key, len(other.shapes)):
            return None
        numbers = zip((*one.shapes, one.exponent), (*other.shapes, other.exponent), strict=True)
        return together(number_within(*pair) for pair in numbers)

    def dropped(factor: Factor) -> Nesting | None:
        if not (factor.can_vanish and factor.exponent.is_fitted):
            return None
        return Nesting(((factor.exponent, 0.0),), tuple(n for n in factor.shapes if n.is_fitted))

    return matched([*filter(is_there, small)], [*filter(is_there, large)], within, dropped)


def matched(
    small: Sequence[Item],
    large: Sequence[Item],
    within: Callable[[Item, Item], Nesting | None],
    dropped: Callable[[Item], Nesting | None],
) -> Nesting | None:
    """Give each of ``small`` its most alike of ``large``, and drop the rest, if that can be."""
    if len(small) > len(large):
        return None
    ways = [[within(one, other) for other in large] for one in small]
    cost = [[math.inf if each is None else len(each.held) for each in row] for row in ways]
    drops = [dropped(other) for other in large]
    spare = len(large) - len(small)
    ways += [drops] * spare
    cost += [[math.inf if each is None else 0 for each in drops]] * spare
    try:
        places = optimize.linear_sum_assignment(np.reshape(cost, (len(large), len(large))))
    except ValueError:
        return None
    return together(ways[row][column] for row, column in zip(*places, strict=True))
