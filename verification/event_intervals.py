"""Whether an event model's 95% intervals cover the truth, and a search finds nothing in noise."""

from typing import Any, NamedTuple

import numpy as np

from graphtide import events
from verification.event_logs import HALF_LIFE, WEIGHTS, mail
from verification.study import histories_asked, print_table


class Case(NamedTuple):
    shape: dict[str, Any]
    truths: dict[str, float]
    role: str = "target"
    controls: tuple[str, ...] = ()
    """Effects that are fitted too, and have no true weight."""


_LUCK = {"attr(luck)": 0.0}
_HIDDEN = {"appeal": 1.0}
CASES = {
    "As the model assumes": Case({}, WEIGHTS | _LUCK),
    "Each message in 3 copies, on average": Case({"copies": 2}, WEIGHTS | _LUCK),
    "Unequal targets": Case(_HIDDEN, WEIGHTS | _LUCK),
    "Unequal targets, with `popularity(inf)` added": Case(
        _HIDDEN, WEIGHTS | _LUCK, controls=("popularity(inf)",)
    ),
    "Unequal targets, and no true effect": Case(_HIDDEN | {"weights": (0, 0, 0)}, _LUCK),
    "The same, for the role `pair`": Case(_HIDDEN | {"weights": (0, 0, 0)}, _LUCK, "pair"),
    "Unequal senders, for the role `source`": Case({}, _LUCK, "source"),
}


def recovery(name, histories):
    """For each effect, how often its interval holds the truth, and its mean estimate."""
    case = CASES[name]
    model = f"{case.role}: {' + '.join([*case.truths, *case.controls])}"
    logs = (mail(seed, with_luck=True, **case.shape) for seed in range(histories))
    fits = [
        events.fit(net, model, candidates="all", rivals=10, rng=seed)
        for seed, net in enumerate(logs)
    ]
    found = {effect: [fit.parameter(effect) for fit in fits] for effect in case.truths}
    return {
        effect: (
            np.mean([each.low <= truth <= each.high for each in found[effect]]),
            np.mean([each.estimate for each in found[effect]]),
        )
        for effect, truth in case.truths.items()
    }


def half_life_coverage(histories):
    model = f"inertia + reciprocity(fit) + popularity({HALF_LIFE})"
    found = (
        events.fit(mail(seed, nodes=40), model, candidates="all", rivals=10, rng=seed).parameter(
            "reciprocity", "half_life"
        )
        for seed in range(histories)
    )
    return np.mean([each.low <= HALF_LIFE <= each.high for each in found])


def false_findings(histories, copies=0.0):
    logs = (mail(seed, 30, 600, (0, 0, 0), copies) for seed in range(histories))
    return np.mean([bool(events.fit(net, candidates="all", rng=1).parameters) for net in logs])


def _row(name, histories):
    found = recovery(name, histories)
    cells = {effect: f"{share:.1%} ({mean:z.2f})" for effect, (share, mean) in found.items()}
    return [name, *(cells.get(effect, "") for effect in WEIGHTS | _LUCK)]


if __name__ == "__main__":
    count = histories_asked(__doc__, 400)
    heads = (f"`{effect}` = {truth:g}" for effect, truth in (WEIGHTS | _LUCK).items())
    print_table(("Log", *heads), (_row(name, count) for name in CASES))
    print(f"A fitted half-life is covered in {half_life_coverage(count // 4):.0%}.")
    for copies in (0, 2):
        share = false_findings(count // 4, copies)
        print(f"With {copies} copies, a search finds an effect in {share:.0%}.")
