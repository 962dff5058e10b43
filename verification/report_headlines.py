"""How often the report's first screen claims a finding on histories that are pure chance."""

from collections import Counter

import numpy as np

import graphtide as gt


def chance_history(seed: int) -> gt.Network:
    """In turn: nodes that join and link at random, and random pairs of a fixed set of nodes."""
    if seed % 2:
        source, target = np.random.default_rng(seed).integers(150, size=(2, 1500))
        return gt.Network.from_arrays(range(150), source, target, np.arange(1500))
    return gt.growth.simulate("random", nodes=400, links_per_node=2, internal_links=1, rng=seed)


def claims(seeds: range) -> Counter[tuple[str, str]]:
    """How many reports make a claim, by its section and by how sure it says that it is."""
    reports = (gt.report.build(chance_history(seed), rng=seed + 1000) for seed in seeds)
    found = (each for report in reports for each in report.headlines if each.is_found)
    return Counter((each.anchor, each.sureness) for each in found)


if __name__ == "__main__":
    print("Claims in 30 reports:", dict(claims(range(30))))
