"""Finding changes of the growth law: how near, how often by mistake, and with what coverage."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, pairwise

import numpy as np

from graphtide import Network, growth
from graphtide.growth.data.outer_model import extended, fixed_outer, seed_clique
from graphtide.growth.drawing import simulator
from graphtide.growth.model.formula import parse_model
from verification.study import histories_asked, print_table

NODES = 20_000
FITTED = "random + degree"


def mixture(weight: float) -> str:
    return f"{weight}*random + {1 - weight:.2f}*degree"


def spliced(stages: list[tuple[str, int, float, int]], seed: int) -> tuple[Network, list[int]]:
    """A history and its changes, from each (model, partners, internal links, nodes by its end)."""
    rng, schedule = np.random.default_rng(seed), []
    plan = seed_clique(fixed_outer(*stages[0][1:3]))
    for model, partners, internal, nodes in stages:
        laws = {role: law.filled() for role, law in parse_model(model).items()}
        schedule.append((len(plan.batch_start) - 1 if schedule else 0, laws))
        plan = extended(plan, fixed_outer(partners, internal), nodes, False, rng)
    time = np.repeat(np.arange(len(plan.batch_start) - 1), np.diff(plan.batch_start))
    ends = simulator.fill(plan, schedule, False, rng)
    # Internal links that grow more common in small steps stand for a smooth trend.
    is_change = [one[:2] != other[:2] for one, other in pairwise(stages)]
    changes = compress([first for first, _ in schedule[1:]], is_change)
    return Network.from_arrays(range(nodes), *ends, time), list(changes)


SWITCHES = {
    "Weight 0.2 to 0.8, half way": [(mixture(0.2), 1, 0, NODES // 2), (mixture(0.8), 1, 0, NODES)],
    "Weight 0.8 to 0.2, at 30%": [(mixture(0.8), 1, 0, 6000), (mixture(0.2), 1, 0, NODES)],
    "2 to 3 links a newcomer": [(mixture(0.5), 2, 0.5, 8000), (mixture(0.5), 3, 0.5, NODES)],
    "Weight 0.2 to 0.8, while internal links grow common": [
        (mixture(0.2 if step <= 20 else 0.8), 1, step / 20, step * NODES // 40)
        for step in range(1, 41)
    ],
}
STEADY = {
    "A tree": (mixture(0.5), 1, 0.0, FITTED, 1),
    "With internal links": (mixture(0.3), 2, 0.7, FITTED, 1),
    "At 40 times": (mixture(0.3), 3, 0.0, FITTED, 500),
    "With an absent term": (mixture(0.3), 2, 0.0, FITTED + " + closure", 1),
    "With a free shape": ("0.4*random + 0.6*pfp(0.05)", 2, 0.0, "random + pfp", 1),
}


def placements(title: str, histories: int) -> Iterator[tuple[bool, bool, bool]]:
    """Whether just one change is found, within 1% of the length, and with a covering interval."""
    for seed in range(histories):
        net, (truth,) = spliced(SWITCHES[title], seed)
        changes = growth.fit(net, FITTED, regimes=True).changes
        best = min(changes, key=lambda change: abs(change.time - truth), default=None)
        yield (
            len(changes) == 1,
            best is not None and abs(best.time - truth) <= 0.01 * net.last,
            best is not None and best.earliest <= truth <= best.latest,
        )


def splits(title: str, histories: int) -> Iterator[bool]:
    model, partners, internal, fitted, tied = STEADY[title]
    for seed in range(histories):
        net = growth.simulate(
            model, nodes=NODES, links_per_node=partners, internal_links=internal, rng=seed
        )
        net = replace(net, time=net.time // tied)
        yield bool(growth.fit(net, fitted, regimes=True, profiles=False).changes)


if __name__ == "__main__":
    count = histories_asked(__doc__, 200)
    print_table(
        ("Change", "Found once", "Within 1%", "Interval covers"),
        (
            (title, *(f"{share:.1%}" for share in np.mean(list(placements(title, count)), axis=0)))
            for title in SWITCHES
        ),
    )
    print()
    print_table(
        ("Steady history", "Split"),
        ((title, f"{np.mean(list(splits(title, count))):.1%}") for title in STEADY),
    )
