"""Tests of the numbers that models of different data share."""

import math
from collections.abc import Iterator

from scipy import special

from graphtide.workflows.comparison._records import ComparedModel, Difference, Estimate


def differences_of(first: ComparedModel, second: ComparedModel) -> Iterator[Difference]:
    """Not yet adjusted for their count. The two data sets are taken to be independent."""
    theirs = {each.row: each for each in second.parameters if _can_be_tested(each)}
    for own in filter(_can_be_tested, first.parameters):
        if other := theirs.get(own.row):
            (one, one_error), (two, two_error) = _on_its_scale(own), _on_its_scale(other)
            z = (two - one) / math.hypot(one_error, two_error)
            p_value, gap = float(2 * special.ndtr(-abs(z))), _value(other) - _value(own)
            yield Difference(first.name, second.name, *own.row, gap, z, p_value, p_value)


def _can_be_tested(number: Estimate) -> bool:
    return not (number.fixed or number.unsettled) and 0 < (number.std_error or 0) < math.inf


def _value(number: Estimate) -> float:
    return number.estimate if number.likeliest is None else number.likeliest


def _on_its_scale(number: Estimate) -> tuple[float, float]:
    value, error = _value(number), number.std_error or 0.0
    return (math.log(value), error / value) if number.scale == "logarithmic" else (value, error)
