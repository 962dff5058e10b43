"""False alarms of the whole-history change detector, and whether it names the right nodes."""

from collections.abc import Iterator

import numpy as np

from graphtide import changes
from verification.block_histories import LONG_TAILS, STEADY, planted, steady, weighted
from verification.study import histories_asked, print_table


def alarms(kind: str, histories: int) -> Iterator[bool]:
    history = weighted if kind in LONG_TAILS else steady
    return (bool(changes.detect(history(kind, seed), 1).changes) for seed in range(histories))


def switchers_named(histories: int) -> Iterator[int]:
    """Of the ten nodes named first, when 12 of 120 switch groups."""
    for seed in range(histories):
        history = planted(["switch"], seed)
        found = changes.detect(history.net, 1).strongest(1)
        yield len(set(found[0].nodes[:10]) & history.movers[0]) if found else 0


if __name__ == "__main__":
    count = histories_asked(__doc__, 100)
    print_table(
        ("Steady history", "Gets any change"),
        ((kind, f"{np.mean(list(alarms(kind, count))):.0%}") for kind in (*STEADY, *LONG_TAILS)),
    )
    named = list(switchers_named(count))
    print(f"\nTrue switchers among the first ten: mean {np.mean(named):.2f}, least {min(named)}")
