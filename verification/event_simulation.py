"""Whether a fit to a simulated log gives back its model, and a twin has its log's replies."""

import numpy as np

from graphtide import Network, events
from graphtide.events.model.formula import parse, parse_end
from graphtide.events.removals.hazard import EFFECT_NAMES
from verification.study import histories_asked, print_table

CASES = {
    "Targets": ({"directed": True}, 40, None, "1*inertia(50) + 2*reciprocity(20)"),
    "Targets, from a short list": (
        {"directed": True},
        400,
        64,
        "1*inertia + 2*reciprocity(300) + 0.7*popularity(20)",
    ),
    "Sources and targets": (
        {"directed": True},
        40,
        None,
        "source: 1*popularity(5); target: 0.5*inertia(50) + 2*reciprocity(5)",
    ),
    "Undirected pairs": ({}, 14, None, "pair: 0.8*inertia(20) + -0.4*activity(5)"),
    "Two modes": ({"side": np.arange(40) // 20}, 40, None, "1*inertia(100) + 0.5*popularity(5)"),
    "Targets and ends": ({}, 40, None, "0.5*inertia(50); end: -0.3*age + -0.5*shared_partners"),
}
CONVERSATION = "source: 11*popularity(1); target: 10*reciprocity(2)"
"""Who was just written to tends to act next, and to answer."""


def frame(seed, nodes, count=1000, *, lasting=False, **options):
    """Random events, which lend a simulation their times and sources."""
    rng = np.random.default_rng(seed)
    source = rng.integers(nodes // 2 if "side" in options else nodes, size=count)
    target = (source + rng.integers(1, nodes, count)) % nodes
    if "side" in options:
        target = rng.integers(nodes // 2, nodes, count)
    time = np.arange(count)
    if lasting:
        end = time + rng.geometric(0.01, count)
        options["end"] = np.where(end < count, end, np.inf)
    return Network.from_arrays(range(nodes), source, target, time, **options)


def errors(case, histories):
    """By history and weight: the error in standard errors, and whether the interval covers."""
    options, nodes, rivals, model = CASES[case]
    formula = parse(model) | ({"end": ends} if (ends := parse_end(model, EFFECT_NAMES)) else {})
    free = "; ".join(f"{r}: {' + '.join(t.effect for t in terms)}" for r, terms in formula.items())
    truth = [(role, term) for role, terms in formula.items() for term in terms]
    found = []
    for seed in range(histories):
        net = frame(seed, nodes, lasting="end" in formula, **options)
        twin = events.simulate(net, model, candidates="all", rivals=rivals, rng=seed)
        fit = events.fit(twin, free, candidates="all", rivals=0, rng=seed)
        numbers = [(fit.parameter(term.effect, role=role), term.weight) for role, term in truth]
        found.append([((p.estimate - w) / p.std_error, p.low <= w <= p.high) for p, w in numbers])
    return np.moveaxis(np.array(found), 2, 0)


def replies(seed):
    """The reciprocity of a conversation, of its twin, and of one blind to the later sources."""
    net = frame(seed, 150, 1500, directed=True)
    net = events.simulate(net, CONVERSATION, candidates="all", rng=seed)
    fit = events.fit(net, "reciprocity(2)", candidates="all")
    twins = (events.simulate(net, each, candidates="all", rng=seed) for each in (fit, fit.model))
    seeing, blind = (events.check_simulation(net, twin, rng=1).checks[0] for twin in twins)
    return seeing.real, seeing.simulated, blind.simulated


if __name__ == "__main__":
    count = histories_asked(__doc__, 24)
    found = ((case, *errors(case, count)) for case in CASES)
    print_table(
        ("Drawn", "Largest bias, in standard errors", "Coverage"),
        ((c, f"{abs(off.mean(0)).max():.2f}", f"{held.mean():.1%}") for c, off, held in found),
    )
    real, seeing, blind = np.mean([replies(seed) for seed in range(max(count // 8, 1))], axis=0)
    print(f"Reciprocity: real {real:.2f}, twin {seeing:.2f}, with written weights {blind:.2f}.")
