"""The few ways of moving a law's weights that most move the statistics of its twins.

Some choices feed a statistic, as a link to a hub feeds the largest degree. The weights that make
those choices likelier are found from the real history, with no twin grown.
"""

import numpy as np

from graphtide.core.arrays import Floats
from graphtide.growth.data.history import History
from graphtide.growth.likelihood.evaluation import LocalEvaluator
from graphtide.growth.likelihood.objective import Likelihood
from graphtide.growth.model.law import Term

_HUB_POWER = 3


def levers(likelihood: Likelihood, point: Floats) -> Floats:
    """[lever, weight]: how fast each grows with each weight, summed over the role's events."""
    evaluator, history = likelihood.evaluator, likelihood.history
    assert isinstance(evaluator, LocalEvaluator)
    assert isinstance(history, History)
    (table,) = evaluator.tables
    chosen = table.events.node[table.events.start[table.first] : table.events.start[table.stop]]
    sizes = np.diff(table.start)
    if len(table.events.newcomer):
        other = np.repeat(table.events.newcomer[table.first : table.stop], sizes)
    else:
        other = chosen.reshape(-1, 2)[:, ::-1].ravel()
    degree, side = history.degree.astype(np.float64), history.log.side
    standard = _standardised(history)
    feeds = [
        *((degree * own)[chosen] ** _HUB_POWER for own in ([side, 1 - side] if len(side) else [1])),
        standard[chosen] * standard[other] * (1 if len(table.events.newcomer) else 0.5),
        1 / degree[chosen],
    ]
    by_event = np.array([np.add.reduceat(each - each.mean(), table.start[:-1]) for each in feeds])
    kinds = np.array([_kinds(term) for term in likelihood.space.law.terms]).T
    return np.vstack([by_event @ evaluator.event_scores(point), len(sizes) * kinds])


def _standardised(history: History) -> Floats:
    """Each node's degree, as assortativity sees it: among the ends of links on its side."""
    degree, side = history.degree.astype(np.float64), history.log.side
    side = side if len(side) else np.zeros(len(degree), np.int8)
    ends, first, second = (np.bincount(side, degree**power) for power in (1, 2, 3))
    spread = np.sqrt(np.maximum(second / ends - (first / ends) ** 2, 1e-9))
    return (degree - (first / ends)[side]) / spread[side]


def _kinds(term: Term) -> tuple[bool, bool]:
    """Whether it closes short cycles, and whether it returns links."""
    names = {f.name for f in term.factors if f.rule.reads == "neighbours" and (f.exponent or 0) > 0}
    return bool(names - {"reciprocity"}) and term.draw != "first", "reciprocity" in names
