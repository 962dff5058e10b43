import numba
import numpy as np
import pytest

from graphtide.numerics.jit import inlined, kernel

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


@inlined
def shifted(number, places):
    return number << places


@numba.njit
def shifted_three_ways(small, large):
    return shifted(small[0], 33), shifted(large[0], 1), shifted(-1, small[0])


@kernel
def odd_squares(count):
    return np.array([each**2 for each in range(count) if each % 2]) + np.ones(count // 2)


def test_a_step_is_compiled_once_for_numbers_of_every_size():
    found = shifted_three_ways(np.array([3], np.int32), np.array([2**40]))
    assert found == (3 << 33, 2**41, -8)
    assert len(shifted.step.signatures) == 1


def test_a_kernel_that_allocates_may_use_comprehensions():
    assert odd_squares(6).tolist() == [2, 10, 26]
