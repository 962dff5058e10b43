"""How often attributes that mean nothing are found to matter, with up to 70% of them blank."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from graphtide import Network, growth
from graphtide.core.arrays import Floats
from verification import null_histories
from verification.null_histories import History
from verification.study import histories_asked, print_table

KINDS = ("`same(town)`", "`attr(size)`", "`attr(kind)`", "In the searched law")
_REAL_LINKS = 2000


def _by_arrival(net: Network) -> Floats:
    first = np.full(net.node_count, np.inf)
    for ends in (net.source, net.target):
        np.minimum.at(first, ends, np.arange(net.event_count))
    return first


def _by_degree(net: Network) -> Floats:
    return np.bincount(np.append(net.source, net.target), minlength=net.node_count) + 0.0


def _by_neighbourhood(net: Network) -> Floats:
    """A smooth wave over the graph, so that blank nodes link to blank nodes."""
    links = net.to_scipy()
    links, wave = links + links.T, np.random.default_rng(0).standard_normal(net.node_count)
    for _ in range(6):
        wave = (wave + links @ wave) / (1 + links.sum(axis=1))
    return wave


BLANKS: tuple[Callable[[Network], Floats], ...] = (
    _by_arrival,
    lambda net: -_by_arrival(net),
    _by_degree,
    _by_neighbourhood,
)
"""The lowest by one of these tend to be blank: the early, the late, the small, or a region."""


def with_placebos(net: Network, seed: int) -> Network:
    """Towns of unequal size, a number and two kinds, all drawn with no look at the links."""
    rng, count = np.random.default_rng([seed, 21]), net.node_count
    towns = rng.dirichlet(np.ones(rng.integers(2, 9)) * 2)
    rank = BLANKS[seed % len(BLANKS)](net).argsort().argsort() / count + rng.normal(0, 0.15, count)
    is_blank = pl.Series(rank < np.quantile(rank, rng.uniform(0, 0.7)))
    values = {
        "town": [f"t{town}" for town in rng.choice(len(towns), count, p=towns)],
        "size": rng.lognormal(0, 1, count),
        "kind": rng.choice(["common", "rare"], count, p=[0.7, 0.3]),
    }
    frame = pl.DataFrame(values).select(pl.when(~is_blank).then(pl.all()))
    return replace(net, attributes=frame)


def histories() -> dict[str, History]:
    found = {
        name: null_histories.STEADY_PACE[name]
        for name in ("preferential growth", "unequal activity")
    }
    for name in null_histories.REAL_FILES:
        if net := null_histories.real(name):
            found[name] = partial(_early_links, net)
    return found


def _early_links(net: Network, _: int) -> Network:
    """Some of the first time's links and the next two thousand, so that a search takes seconds."""
    source, target, time, *_ = net.links()
    scored = np.searchsorted(time, time[0], "right")
    rows = slice(max(scored - _REAL_LINKS // 3, 0), scored + _REAL_LINKS)
    ends = source[rows], target[rows]
    early = Network.from_arrays(net.labels, *ends, time[rows], directed=net.directed)
    return early.without_isolates()


def claims(net: Network) -> dict[str, bool]:
    model = "product(degree, same(town), attr(size), attr(kind))"
    law = growth.fit(net, model, pooled=True, profiles=False)
    names = ("same(town)", "attr(size)", "category(kind, rare)")
    numbers = {each.name: each for each in law.parameters}
    # Where the rare kind is the commoner of those on record, it is the one measured against.
    effects = [numbers.get(name) or numbers["category(kind, common)"] for name in names]
    searched = growth.fit(net, profiles=False).model
    found = [not effect.low <= 0 <= effect.high for effect in effects]
    return dict(
        zip(KINDS, [*found, any(w in searched for w in ("town", "size", "kind"))], strict=True)
    )


def counts(history: History, seeds: int) -> dict[str, int]:
    found = [claims(with_placebos(history(seed), seed)) for seed in range(seeds)]
    return {kind: sum(each[kind] for each in found) for kind in KINDS}


def rows(seeds: int) -> Iterator[tuple[str, ...]]:
    for name, history in histories().items():
        yield name, *(f"{count / seeds:.0%}" for count in counts(history, seeds).values())


if __name__ == "__main__":
    print_table(("History", *KINDS), rows(histories_asked(__doc__, 100)))
