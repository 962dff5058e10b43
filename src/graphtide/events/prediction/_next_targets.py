"""The likeliest next targets of many sources, in one pass over the log."""

from concurrent.futures import Executor

import numpy as np

from graphtide.core.arrays import Ints
from graphtide.events.data.log import EventLog, Questions
from graphtide.events.data.sweep import Measured, most_candidates, sweep
from graphtide.events.inference.result import EventFit
from graphtide.events.prediction.scoring import as_fitted, predictor_of
from graphtide.network import Network

Targets = dict[int, list[tuple[int, float]]]

_AHEAD = 0.01
"""Of the log's span. An instant after the last event, its ends would outweigh every other node."""


def next_targets(
    net: Network, model: EventFit, sources: Ints, top: int, work: int, executor: Executor | None
) -> Targets:
    """For each source, the probabilities that an event of it soon after the log has each target.

    Only the network's own nodes are listed, and only for as many of the first sources as ``work``
    allows, which counts each effect's value for each candidate.
    """
    log = EventLog(as_fitted(net, model), self_loops=model.self_loops, closed=model.listed)
    predictor = predictor_of(log, model.model)
    sources = sources[log.side[sources] == 0]
    sources = sources[: work // (most_candidates(log, "target") * (len(predictor.effects) + 1))]
    if not len(sources):
        return {}

    def use(block: Measured) -> Targets:
        chance, target = np.exp(predictor.log_probabilities(block)), block.rows.target
        chance[(target < 0) | (target >= net.node_count)] = 0
        found = {}
        for choice in range(len(block.size)):
            rows = np.arange(*block.start[choice : choice + 2])
            best = rows[np.argsort(-chance[rows], kind="stable")[:top]]
            listed = [(int(target[row]), float(chance[row])) for row in best if chance[row]]
            found[int(sources[block.first + choice])] = listed
        return found

    last = log.net.time[-1:].repeat(len(sources))
    just_after = np.nextafter(last, np.inf) if last.dtype.kind == "f" else last + 1
    questions = Questions(sources, np.full(len(sources), -1), just_after)
    parts = sweep(
        log,
        "target",
        predictor.effects,
        questions,
        use,
        observed=False,
        ahead=_AHEAD * log.span,
        executor=executor,
    )
    return {source: listed for part in parts for source, listed in part.items()}
