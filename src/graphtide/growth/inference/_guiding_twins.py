"""The twins by which a search judges a law, and how far they are from the real network."""

from dataclasses import replace

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.growth.data.history import History
from graphtide.growth.data.outer_model import replayed
from graphtide.growth.drawing.simulator import Laws, fill
from graphtide.measures.prefixes import measure_prefixes
from graphtide.network import Network

_MOST_LINKS = 400_000
"""Beyond the starting graph. Of a longer history, only the first are grown."""
_CLIQUE_WORK = 20_000_000
_ONE_MODE = ("max_degree", "top_clique", "assortativity", "clustering")
_TWO_MODES = ("source_max_degree", "target_max_degree", "assortativity", "clustering")
_DIFFERENCES = {"assortativity": 0.05, "reciprocity": 0.07}
_RATIO = 0.18
"""With those: how far off a statistic may be, and still look like the real one."""
_NEXT_TO_NOTHING = 0.01


class GuidingTwins:
    """The same seed grows the same twin, whatever the nodes' names and the order of tied rows."""

    def __init__(self, history: History) -> None:
        history = _in_own_order(history)
        self._plan, self._attributes = replayed(history), history.attributes
        self._directed, self.links = history.directed, len(history.log.tail)
        returns = ("reciprocity",) * history.directed
        self.names = _TWO_MODES if history.sides else _ONE_MODE + returns
        self.real = self._measured(history.log.tail, history.log.head)

    def grown(self, job: tuple[Laws, int]) -> Floats:
        """The statistics of the twin of these laws and this seed."""
        laws, rng = job[0], np.random.default_rng(job[1])
        plan, attributes = self._plan, self._attributes
        return self._measured(*fill(plan, [(0, laws)], self._directed, rng, attributes=attributes))

    def misses(self, statistics: Floats) -> Floats:
        """Along the last axis. Between -1 and 1, a twin looks like the real network."""
        steps = np.array([_DIFFERENCES.get(name, 0.0) for name in self.names])
        with np.errstate(all="ignore"):
            ratios = np.log((statistics + _NEXT_TO_NOTHING) / (self.real + _NEXT_TO_NOTHING))
            return np.nan_to_num(np.where(steps, (statistics - self.real) / steps, ratios / _RATIO))

    def hub_ratio(self, statistics: Floats) -> float:
        """The largest degree, over the real one."""
        hubs = [name.endswith("max_degree") for name in self.names]
        return float((statistics[hubs] / self.real[hubs]).max())

    def _measured(self, tail: Ints, head: Ints) -> Floats:
        side, nodes = self._plan.side, int(self._plan.batch_nodes[-1])
        stops, modes = np.array([len(tail)]), side if len(side) else None
        values = measure_prefixes(tail, head, nodes, stops, _CLIQUE_WORK, modes).values
        if "reciprocity" in self.names:
            pairs = tail.astype(np.int64) * nodes + head, head.astype(np.int64) * nodes + tail
            values["reciprocity"] = np.isin(*pairs).mean(keepdims=True)
        return np.array([values[name][0] for name in self.names], np.float64)


def _in_own_order(history: History) -> History:
    log, net = history.log, history.network
    most = log.batch_start[history.scored.start] + _MOST_LINKS
    batches = max(
        int(np.searchsorted(log.batch_start, most, "right")) - 1, history.scored.start + 1
    )
    batch = np.repeat(np.arange(batches), np.diff(log.batch_start[: batches + 1]))
    ends = np.stack([log.tail[: len(batch)], log.head[: len(batch)]])
    if not (history.directed or history.sides):
        ends = np.take_along_axis(ends, history.signatures[ends].argsort(axis=0), axis=0)
    source, target = history.original[ends[:, np.lexsort((*history.signatures[ends], batch))]]
    ordered = Network(net.labels, source, target, batch, net.directed)
    return History(
        replace(ordered, attributes=net.attributes, modes=net.modes), history.scored.start - 1
    )
