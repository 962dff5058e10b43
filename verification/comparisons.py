"""How often ``compare`` finds a difference: where there is none, and where there is one."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from graphtide import events, growth, workflows
from verification.event_logs import mail
from verification.study import histories_asked, print_table

MIXED = "0.5*random + 0.5*degree"


def grown(law, seed, **shape):
    a, b = np.random.default_rng([seed, 1]).lognormal(size=(2, 600))
    attributes = pl.DataFrame({"a": a, "b": b})
    return growth.simulate(
        law, nodes=600, links_per_node=2, attributes=attributes, rng=seed, **shape
    )


def laws(*models):
    def fits(truth, seed):
        net = grown(truth, seed)
        return [growth.fit(net, model, profiles=False) for model in models]

    return fits


def pooled_or_not(truth, seed):
    net = grown(truth, seed, internal_links=1)
    return [growth.fit(net, "random + degree", pooled=each) for each in (True, False)]


def two_histories(truth, seed):
    nets = grown(MIXED, 2 * seed), grown(truth, 2 * seed + 1)
    return [growth.fit(net, "random + degree") for net in nets]


def event_models(*models, copies=0, **options):
    """The truth is the weight of reciprocity. Each fit draws its own samples."""

    def fits(truth, seed):
        net = mail(seed, 40, 600, (1, truth, 0), copies, with_luck=True)
        return [
            events.fit(net, model, candidates="all", rng=2 * seed + at, **options)
            for at, model in enumerate(models)
        ]

    return fits


class Case(NamedTuple):
    fits: Callable
    null: str | float
    """A truth under which neither model is better."""
    other: str | float
    """One under which the second is, or the numbers differ."""
    winners: tuple[str, ...] = ("model 1", "model 2")
    """Whose lead is a finding. A search may miss the true effect, and then rightly loses."""


_BOTH = "inertia + reciprocity(40)"
_RETURNING = partial(event_models, "inertia", _BOTH)
CASES = {
    "A weight at zero: `degree`, `random + degree`": Case(
        laws("degree", "random + degree"), "degree", "0.1*random + 0.9*degree"
    ),
    "A shape: `degree`, `power`": Case(laws("degree", "power"), "degree", "power(0.9)"),
    "A shape that vanishes: `degree`, `degree + age`": Case(
        laws("degree", "degree + age"), "degree", "0.98*degree + 0.02*age(30)"
    ),
    "Pooled, and a law for each role": Case(
        pooled_or_not, MIXED, f"new: {MIXED}; internal: 0.3*random + 0.7*degree"
    ),
    "Not nested, and both wrong: `attr(a)`, `attr(b)`": Case(
        laws("product(attr(a))", "product(attr(b))"),
        "product(attr(a)^0.4, attr(b)^0.4)",
        "product(attr(a)^0.3, attr(b)^0.45)",
    ),
    "Not nested, and both right: `degree` times `attr(a)` or `attr(b)`": Case(
        laws("product(degree^1, attr(a))", "product(degree^1, attr(b))"),
        "degree",
        "product(degree^1, attr(b)^0.2)",
    ),
    "Two histories: `random + degree` on each": Case(
        two_histories, MIXED, "0.3*random + 0.7*degree"
    ),
    "Events in bursts: `inertia`, with `reciprocity(40)` or not": Case(
        _RETURNING(copies=2), 0, 0.7
    ),
    "The same without bursts, on different rivals": Case(_RETURNING(rivals=10), 0, 1.2),
    "Events, not nested, on different rivals and choices": Case(
        event_models("inertia + attr(luck)", _BOTH, rivals=10, choices=500), 0, 3
    ),
    "Events: whether a search beats `inertia`": Case(
        event_models("inertia", None, rivals=10), 0, 3, ("model 2",)
    ),
}


def findings(name, truth, histories):
    """The share of histories in which a difference is found, and the commonest test."""
    found, tests = [], Counter()
    for seed in range(histories):
        compared = workflows.compare(CASES[name].fits(truth, seed))
        clear = [each.better in CASES[name].winners for each in compared.tests]
        found.append(any(clear) or any(d.adjusted_p_value < 0.05 for d in compared.differences))
        tests.update([each.test for each in compared.tests] or ["each number"])
    return float(np.mean(found)), tests.most_common(1)[0][0]


def _row(name, histories):
    alarms, test = findings(name, CASES[name].null, histories)
    power, _ = findings(name, CASES[name].other, histories // 4)
    return name, test.replace("_", " ").capitalize(), f"{alarms:.1%}", f"{power:.0%}"


if __name__ == "__main__":
    count = histories_asked(__doc__, 200)
    print_table(("Models", "Test", "False alarms", "Power"), (_row(name, count) for name in CASES))
