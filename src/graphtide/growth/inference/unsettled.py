"""Which numbers of a law the history does not settle, so that no sentence quotes them."""

import math
from collections.abc import Sequence
from dataclasses import replace

from graphtide.growth.inference.records import Parameter, RoleFit, Unsettled
from graphtide.numerics.tails import Z95

_NEEDED = 0.01
"""The p-value that a term needs, as one of the many that guidance may add."""
HANDFUL = 10
"""A number that fewer choices than this bear on is no finding."""
UNMARKED_VERSIONS = ("0.1.0", "0.2.0")
"""The releases whose saved results do not say which numbers are unsettled."""

OpenEnds = tuple[bool, bool]
"""Whether the low and the high end of an interval are those of the range that is searched."""


def by_bounds(is_open: OpenEnds) -> Unsettled | None:
    if all(is_open):
        return "no_bounds"
    return "no_lower_bound" if is_open[0] else "no_upper_bound" if is_open[1] else None


def marked(number: Parameter, is_open: OpenEnds, choices: float, is_rare: bool) -> Parameter:
    """``choices`` are those that its term makes. It ``is_rare`` if few of them bear on it."""
    why, is_flat = by_bounds(is_open), number.std_error == math.inf
    is_few = choices < HANDFUL or is_rare or is_flat
    if number.name == "weight":
        # One open end is no doubt: a weight of 0 or 1 is a finding.
        why, is_few = by_bounds((is_flat or all(is_open),) * 2), 0 < choices < HANDFUL
    return replace(number, unsettled=why or ("few_links" if is_few else None))


def by_chance(number: Parameter) -> Parameter:
    """Of a law that a kind of chance matches. Its test was against another kind, and is void."""
    return number if number.fixed else replace(number, p_value=None, unsettled="by_chance")


def for_twins(number: Parameter) -> Parameter:
    """Of a law that twins have guided."""
    is_needless = number.name == "weight" and (number.p_value or 0.0) > _NEEDED
    return replace(number, unsettled="for_twins") if is_needless else number


def inherited(part: RoleFit, earlier: Sequence[Parameter]) -> RoleFit:
    """A number that a fit left unsettled is no better known for being written into its law."""
    marks = {
        (each.position, each.name): each.unsettled
        for each in earlier
        if (part.role, part.side) == (each.role, each.side) or "all" in (part.role, each.role)
    }
    numbers = (replace(p, unsettled=marks.get((p.position, p.name))) for p in part.parameters)
    return replace(part, parameters=tuple(numbers))


def derived(part: RoleFit) -> RoleFit:
    """The marks of a fit from one of the ``UNMARKED_VERSIONS``, read from its intervals."""
    weights = {each.position: each for each in part.parameters if each.name == "weight"}

    def mark(number: Parameter) -> Parameter:
        weight = weights.get(number.position, number)
        choices = abs(weight.estimate) * part.choices
        return number if number.unsettled else marked(number, _cut(number, weight), choices, False)

    numbers = (each if each.std_error is None else mark(each) for each in part.parameters)
    return replace(part, parameters=tuple(numbers))


def _cut(number: Parameter, weight: Parameter) -> OpenEnds:
    """Such an interval is 1.96 errors each way, in the number or its logarithm, unless cut."""
    value, reach = number.estimate, Z95 * (number.std_error or 0.0)
    if number is not weight and value in (number.low, number.high):
        # From a bound, the profile gave the other end. It rejects nothing if the term can go.
        can_go = weight.likelihood_ratio is not None and weight.likelihood_ratio < Z95**2
        return can_go or value == number.low, can_go or value == number.high

    def is_cut(end: float, step: float) -> bool:
        in_logs = min(end, value) > 0 and math.isclose(math.log(end / value), step / value)
        return not (in_logs or math.isclose(end, value + step))

    return is_cut(number.low or 0.0, -reach), is_cut(number.high or 0.0, reach)
