"""How often the report's first screen claims a finding on histories that are pure chance."""

from collections import Counter

import numpy as np

import graphtide as gt
from verification.study import histories_asked, print_table


def random_growth(seed: int) -> gt.Network:
    return gt.growth.simulate("random", nodes=400, links_per_node=2, internal_links=1, rng=seed)


def random_pairs(seed: int) -> gt.Network:
    """Of a fixed set of nodes, so that some pairs repeat."""
    source, target = np.random.default_rng(seed).integers(150, size=(2, 1500))
    return gt.Network.from_arrays(range(150), source, target, np.arange(1500))


HISTORIES = {"random growth": random_growth, "random pairs": random_pairs}


def claims(name: str, histories: int) -> Counter[str]:
    """The findings of the default reports, by how sure they say that they are."""
    reports = (
        gt.report.build(HISTORIES[name](s), rng=s + 1000) for s in range(200, 200 + histories)
    )
    return Counter(each.sureness for r in reports for each in r.headlines if each.is_found)


def main() -> None:
    count, levels = histories_asked(__doc__, 10), ["sure", "fairly sure", "unsure"]
    found = {name: claims(name, count) for name in HISTORIES}
    rows = ([name, *(str(each[level]) for level in levels)] for name, each in found.items())
    print_table(["History", *levels], rows)


if __name__ == "__main__":
    main()
