"""What the report says of the growth law on histories that hold nothing of the kind."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from graphtide import Network, growth
from graphtide.growth.inference import findings
from graphtide.growth.model.rule import CLOCKS
from verification import null_histories
from verification.null_histories import History
from verification.study import histories_asked, print_table

KINDS = (
    "Impossible law",
    "Law changed",
    "Mix changed",
    "Rich get richer",
    "Memory",
    "Closure",
    "Twins miss",
)
REAL_ROWS = 6000
_WITHOUT_GROUPS = set(null_histories.STEADY_PACE)
_TRUE_LAW_IS_TRIED = {"uniform growth", "preferential growth", "random order"}


def histories() -> dict[str, History]:
    nets = {name: null_histories.real(name) for name in null_histories.REAL_FILES}
    shuffled = {
        f"{name}, shuffled": partial(_sampled_and_shuffled, net)
        for name, net in nets.items()
        if net
    }
    return null_histories.STEADY_PACE | null_histories.UNSTEADY_PACE | shuffled


def _sampled_and_shuffled(net: Network, seed: int) -> Network:
    """``REAL_ROWS`` rows that follow one another, from a random place, at shuffled times."""
    rng = np.random.default_rng([seed, 20])
    first = rng.integers(max(net.event_count - REAL_ROWS, 0) + 1)
    rows = slice(first, first + REAL_ROWS)
    time = rng.choice(net.time, len(net.time[rows]), replace=False)
    ends = net.source[rows], net.target[rows]
    return Network.from_arrays(net.labels, *ends, time, directed=net.directed, clock=net.clock)


def claims(name: str, net: Network, seed: int = 0) -> dict[str, bool]:
    """Whether each kind of finding is made. A kind that the history may hold is left out."""
    law = growth.fit(net, regimes=True, profiles=False)
    stated = [
        (term, findings.meaning(term, numbers))
        for part in law.roles
        for term, numbers in findings.terms_of(part)
        if not numbers["weight"].unsettled
    ]
    found = {
        "Impossible law": not np.isfinite(law.log_likelihood),
        "Law changed": any(change.kind != "outer" for change in law.changes),
        "Mix changed": any(change.kind != "inner" for change in law.changes),
        "Memory": any(term.reads(*CLOCKS) and "no clear" not in words for term, words in stated),
    }
    if name != "preferential growth":
        found["Rich get richer"] = bool(law.fitness_rival and not law.fitness_rival.suffices)
    if name in _WITHOUT_GROUPS:
        # In some of these no link is ever returned, which is a true finding.
        closing = (term for term, _ in stated if term.text() != "product(reciprocity^-8)")
        found["Closure"] = any(term.reads("neighbours", "triangles") for term in closing)
    if name in _TRUE_LAW_IS_TRIED:
        found["Twins miss"] = any(growth.twins(net, law.model, rng=seed).verdicts().values())
    return found


def counts(name: str, history: History, seeds: int) -> dict[str, int]:
    found = [claims(name, history(seed), seed) for seed in range(seeds)]
    return {kind: sum(each[kind] for each in found) for kind in found[0]}


def rows(seeds: int) -> Iterator[tuple[str, ...]]:
    for name, history in histories().items():
        found = counts(name, history, seeds)
        yield name, *(f"{found[kind] / seeds:.0%}" if kind in found else "" for kind in KINDS)


if __name__ == "__main__":
    print_table(("History", *KINDS), rows(histories_asked(__doc__, 100)))
