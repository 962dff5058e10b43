import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphtide.core.ordering import stable_order


@given(st.lists(st.integers(-3, 3) | st.integers(-(2**63), 2**63 - 1)), st.integers(0, 63))
def test_the_order_is_that_of_a_stable_sort(values, shift):
    array = np.array(values, dtype=np.int64) >> shift
    for each in (array, array.astype(np.int32)):
        assert stable_order(each).tolist() == np.argsort(each, kind="stable").tolist()
