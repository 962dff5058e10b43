import sys
from typing import NamedTuple

import numba
import numpy as np

from graphtide.numerics.by_reference import by_reference
from graphtide.numerics.jit import inlined, subroutine


@by_reference
class Inner(NamedTuple):
    values: np.ndarray


@by_reference
class Outer(NamedTuple):
    inner: Inner
    factor: float


@subroutine
def scale(outer, place):
    outer.inner.values[place] *= outer.factor


@inlined
def scale_all(outer):
    for place in range(len(outer.inner.values)):
        scale(outer, place)


@numba.njit
def scaled(outer):
    scale_all(outer)
    return outer.inner.values


def test_steps_read_and_write_the_callers_arrays_whatever_their_type():
    for values in (np.arange(4.0), np.arange(8.0)[::2], np.arange(4, dtype=np.float32)):
        expected = 3 * values
        assert np.array_equal(scaled(Outer(Inner(values), 3.0)), expected)
        assert np.array_equal(values, expected)


def test_no_array_is_kept_or_freed_by_a_call():
    values = np.ones(3)
    scaled(Outer(Inner(values), 1.0))
    before = sys.getrefcount(values)
    for _ in range(50):
        scaled(Outer(Inner(values), 1.0))
    assert sys.getrefcount(values) == before
