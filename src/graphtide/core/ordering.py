"""Sorting long columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def stable_order(values: NDArray[Any]) -> NDArray[np.int64]:
    """The positions that sort ``values``, with ties in their given order."""
    bits = len(values).bit_length()
    if values.dtype not in (np.int32, np.int64) or not len(values):
        return np.argsort(values, kind="stable")
    low = values.min()
    if (int(values.max()) - int(low)).bit_length() + bits > 63:
        return np.argsort(values, kind="stable")
    # Sorting values that carry their position in the low bits is several times faster.
    keys = np.subtract(values, low, dtype=np.int64)
    keys <<= bits
    keys |= np.arange(len(values))
    keys.sort()
    keys &= (1 << bits) - 1
    return keys
