"""The twins by which a search judges a law, and how far they are from the real network."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.core.executors import parallel_map
from graphtide.growth._kernels.simulate.draws import LinkPlan
from graphtide.growth.data.history import History
from graphtide.growth.data.outer_model import replayed
from graphtide.growth.drawing.simulator import Laws, fill
from graphtide.growth.inference.records import COMPARED, TWO_MODE_COMPARED
from graphtide.growth.model.attributes import Attributes
from graphtide.measures.prefixes import measure_prefixes
from graphtide.network import Network, first_appearances
from graphtide.numerics.adjacency import degrees

WORTH = 0.035
"""What a step of ``distance`` is worth, in the logarithm of c0."""
_RUNAWAY = 3.0
"""A twin's largest degree, over the real one."""
_MOST_LINKS = 400_000
"""Beyond the starting graph. Of a longer history, only the first are grown."""
_CLIQUE_WORK = 20_000_000
_DIFFERENCES = {"assortativity": 0.05, "reciprocity": 0.07}
_LOG_RATIO = 0.18
"""With those: how far off a statistic may be, and still look like the real one."""
_NEXT_TO_NOTHING = 0.01
_LEAST_SPREAD = 0.25
_NORM = 6


def distance(misses: Floats) -> Floats:
    """It rises fastest for a miss of about 1, so one that is out of reach spoils no other."""
    return np.log1p(misses**2)


def pull(misses: Floats) -> Floats:
    """The slope of ``distance``, over the miss."""
    return 2 / (1 + misses**2)


class GuidingTwins:
    """They are the same whatever the nodes' names and the order of tied rows.

    A twin's statistics are those of ``names``, and then a norm of the degrees for each hub's.
    """

    def __init__(self, history: History, executor: Executor | None) -> None:
        history = _in_own_order(history)
        returns = ("reciprocity",) * history.directed
        self.names = TWO_MODE_COMPARED if history.sides else COMPARED + returns
        self.links, plan = len(history.log.tail), replayed(history)
        self.real = _measured(self.names, plan, history.log.tail, history.log.head)
        self._grown = partial(_grown, self.names, plan, history.directed, history.attributes)
        self._executor, self._seeds = executor, 0
        self._hubs = slice(2 if history.sides else 1)

    def grow(self, each: Sequence[Laws]) -> Floats:
        """[twin, statistic]"""
        jobs = [*enumerate(each, self._seeds)]
        self._seeds += len(jobs)
        return np.array(parallel_map(self._grown, jobs, executor=self._executor))

    def misses(self, grown: Floats) -> Floats:
        """Along the last axis. Between -1 and 1, a twin looks like the real network."""
        steps = np.array([_DIFFERENCES.get(name, 0.0) for name in self.names])
        own, real = grown[..., : len(steps)], self.real[: len(steps)]
        with np.errstate(all="ignore"):
            ratios = np.log((own + _NEXT_TO_NOTHING) / (real + _NEXT_TO_NOTHING))
            return np.nan_to_num(np.where(steps, (own - real) / steps, ratios / _LOG_RATIO))

    def steady_misses(self, grown: Floats) -> Floats:
        """But for a constant. The largest degree is mostly luck, so all the hubs stand for it.

        A twin that happens to run away would outweigh the rest, and is held to their range.
        """
        misses = self.misses(grown)
        misses[:, self._hubs] = np.log(grown[:, len(self.names) :]) / _LOG_RATIO
        low, high = np.quantile(misses, [0.25, 0.75], axis=0)
        reach = np.maximum(high - low, 1)
        return np.clip(misses, low - reach, high + reach)

    def ran_away(self, twin: Floats) -> bool:
        return bool((twin[self._hubs] > _RUNAWAY * self.real[self._hubs]).any())

    def clearly_miss(self, grown: Floats, deviations: float) -> bool:
        misses = self.misses(grown)
        off, spread = np.abs(np.median(misses, axis=0)), misses.std(axis=0, ddof=1)
        is_clear = (off > 1) & (off > deviations * np.maximum(spread, _LEAST_SPREAD))
        if "top_clique" in self.names:
            # A clique is a small whole number, and one more or less is chance.
            clique = self.names.index("top_clique")
            is_clear[clique] &= np.abs(grown[:, clique] - self.real[clique]).min() > 1
        return bool(is_clear.any()) or self.ran_away(np.median(grown, axis=0))


def _grown(
    names: tuple[str, ...],
    plan: LinkPlan,
    directed: bool,
    attributes: Attributes,
    job: tuple[int, Laws],
) -> Floats:
    rng = np.random.default_rng(job[0])
    return _measured(names, plan, *fill(plan, [(0, job[1])], directed, rng, attributes=attributes))


def _measured(names: tuple[str, ...], plan: LinkPlan, tail: Ints, head: Ints) -> Floats:
    side, nodes = plan.side if len(plan.side) else None, int(plan.batch_nodes[-1])
    values = measure_prefixes(tail, head, nodes, np.array([len(tail)]), _CLIQUE_WORK, side).values
    if "reciprocity" in names:
        values["reciprocity"] = 2 * (~first_appearances(tail, head, False)).mean(keepdims=True)
    powers = degrees(tail, head, nodes).astype(np.float64) ** _NORM
    norms = np.bincount(np.zeros(nodes, np.int8) if side is None else side, powers) ** (1 / _NORM)
    return np.array([*(values[name][0] for name in names), *norms], np.float64)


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
