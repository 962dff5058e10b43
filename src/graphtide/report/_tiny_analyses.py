"""A program that runs some of a report's analyses on a tiny network, to compile their kernels."""

import gc
import sys
from dataclasses import replace

import numpy as np

from graphtide import events, growth
from graphtide.network import Network
from graphtide.results import Result

_PRODUCT = "product(degree^1, assortativity^-0.2)"
_LAW = f"activity(50) then 0.4*activity(50) + 0.3*walk + 0.3*{_PRODUCT}"


def _search(net: Network) -> Result:
    return growth.fit(net, f"new: random; internal: random then {_PRODUCT}")


def _twins(net: Network) -> Result:
    return growth.twins(net, _LAW, count=4, points=2, rng=1)


def _forecast(net: Network) -> Result:
    return growth.forecast(net, _LAW, runs=40, widen=False, rng=1)


def _events(net: Network) -> Result:
    return events.fit(net, rng=1)


ANALYSES = {"search": _search, "twins": _twins, "events": _events, "forecast": _forecast}


def tiny_network(two_mode: bool) -> Network:
    rng, time = np.random.default_rng(1), np.arange(200)
    side = np.arange(60, dtype=np.int8) % 2
    source, target = 2 * rng.integers(1 + time // 7, size=(2, len(time))) + [[0], [1]]
    net = Network.from_arrays([*map(str, range(60))], source, target, time, side=side)
    return net if two_mode else replace(net, modes=None)


if __name__ == "__main__":
    gc.disable()
    for name in sys.argv[2:]:
        ANALYSES[name](tiny_network(sys.argv[1] == "two"))
