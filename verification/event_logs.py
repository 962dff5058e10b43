"""Logs of events from a known model, made with dense arrays and none of the product's code."""

import numpy as np
import polars as pl

from graphtide import Network

HALF_LIFE = 40
WEIGHTS = {"inertia": 1.0, f"reciprocity({HALF_LIFE})": 2.0, f"popularity({HALF_LIFE})": 0.5}
_TRUE = tuple(WEIGHTS.values())


def mail(seed, nodes=120, events=1500, weights=_TRUE, copies=0.0, appeal=0.0, with_luck=False):
    """Senders are unequal. ``copies`` is the mean count of a message's exact repeats.

    ``appeal`` is the standard deviation of a hidden term for each target. The attribute ``luck``
    has no effect.
    """
    rng = np.random.default_rng(seed)
    pace = rng.lognormal(0, 1, nodes)
    sources = rng.choice(nodes, events, p=pace / pace.sum())
    linked, sent, targets = np.zeros((nodes, nodes)), np.zeros((nodes, nodes)), []
    received, rate = np.zeros(nodes), np.log(2) / HALF_LIFE
    counts = 1 + rng.poisson(copies, events)
    hidden, luck = np.random.default_rng([seed, 1]).normal(size=(2, nodes))
    for time, (source, count) in enumerate(zip(sources, counts, strict=True)):
        # Counts are kept as at time 0, and faded when they are read.
        fade = np.exp(-rate * time)
        effects = linked[source], np.log1p(sent[:, source] * fade), np.log1p(received * fade)
        utility = np.dot(weights, effects) + appeal * hidden + rng.gumbel(size=nodes)
        utility[source] = -np.inf
        targets.append(target := utility.argmax())
        linked[source, target] = 1
        sent[source, target] += count / fade
        received[target] += count / fade
    rows = (np.repeat(each, counts) for each in (sources, targets, np.arange(events)))
    attributes = pl.DataFrame({"luck": luck}) if with_luck else None
    return Network.from_arrays(range(nodes), *rows, directed=True, attributes=attributes)
