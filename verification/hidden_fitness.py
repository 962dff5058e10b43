"""How well ``fitness`` finds the variance of fixed pulls, which no term here has grown."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from graphtide import Network, growth
from verification.study import RECOVERY_HEADS, Recovery, Truth, histories_asked, print_table


@dataclass(frozen=True)
class Pulls:
    """Each node is born with a gamma-distributed pull, and is always chosen in proportion to it."""

    variance: float
    links_per_node: int
    internal_links: float = 0.0
    nodes: int = 10_000

    def history(self, seed: int) -> Network:
        rng = np.random.default_rng(seed)
        pull = np.maximum(rng.gamma(1 / self.variance, self.variance, self.nodes), 1e-12)
        return growth.simulate(
            "product(attr(pull)^1)",
            nodes=self.nodes,
            links_per_node=self.links_per_node,
            internal_links=self.internal_links,
            attributes=pl.DataFrame({"pull": pull}),
            rng=rng,
        )

    def recovery(self, histories: int) -> Recovery:
        fits = [
            growth.fit(self.history(seed), "fitness", profiles=False) for seed in range(histories)
        ]
        role = "internal" if self.internal_links else "new"
        return Recovery.of(Truth("fitness", self.variance, "variance", role), fits)


STUDIES = [Pulls(0.3, 3), Pulls(1, 1), Pulls(1, 3), Pulls(3, 3), Pulls(1, 2, 3)]

if __name__ == "__main__":
    count = histories_asked(__doc__, 200)
    print_table(
        ("Links a newcomer", "Internal links", *RECOVERY_HEADS),
        (
            (each.links_per_node, each.internal_links, each.variance, *each.recovery(count).cells())
            for each in STUDIES
        ),
    )
