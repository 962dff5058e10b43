"""One stretch of time, with all that a term of degrees needs to know of what came before."""

import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.likelihood.totals import TermColumns
from graphtide.growth._kernels.link_log import ChoiceEvents, LinkLog, split_into_events
from graphtide.growth._kernels.node_weights import DEGREE, NodeWeights
from graphtide.growth._kernels.sharded import class_totals, classes, exact_sum, neighbours
from graphtide.growth._kernels.sharded.classes import Classes
from graphtide.growth.data.choices import Choices
from graphtide.growth.data.pass_cache import PassCache, Rows
from graphtide.growth.distributed._array_store import Arrays, ArrayStore
from graphtide.growth.likelihood.passes import Passes
from graphtide.growth.model.law import ROLES, Role
from graphtide.growth.model.weight_tables import Population

_LOG_ARRAYS = LinkLog._fields[: LinkLog._fields.index("directed")]
_NOT_BARRED = np.empty((0, 1), np.int64), np.empty((0, 1), np.int32)


class Cutter:
    """Turns consecutive stretches of links into shards. It keeps one number a node."""

    def __init__(self, nodes: int) -> None:
        self._class_of = np.zeros(nodes, np.int32)
        self._counts = classes.NO_CLASSES
        self.top_degree = 0

    def next_shard(self, log: LinkLog) -> dict[str, NDArray[Any]]:
        sets, pairs = split_into_events(log)
        old = self._class_of[: log.batch_nodes[0]]
        counts, members = classes.in_use(old, self._counts)
        # Only an internal link asks who its ends' neighbours are.
        state = old[: len(old) if len(pairs.node) else 0].astype(np.min_scalar_type(len(counts)))
        found = classes.follow(log, sets, pairs, self._class_of, counts, members)
        self._counts = found.counts
        self.top_degree = max(self.top_degree, int(found.counts.max()))
        arrays = {name: getattr(log, name) for name in _LOG_ARRAYS} | found._asdict()
        arrays["class_at_start"] = state
        for role, events in zip(ROLES, (sets, pairs), strict=True):
            arrays |= {f"{role}_{name}": array for name, array in events._asdict().items()}
        return arrays | {"directed": np.array([log.directed])}


@dataclass(frozen=True)
class _ByClass(Population):
    """Makes a term's tables a row a class."""

    of_class: Ints = field(kw_only=True)

    def counts(self, key: int) -> Floats:
        return np.maximum(self.of_class[:, key], key == DEGREE).astype(np.float64)


class Shard(Passes):
    """Its batches are counted from 0. ``earlier`` gives the ``tail`` and ``head`` of past links."""

    def __init__(self, arrays: Arrays, earlier: Sequence[Arrays] = ()) -> None:
        self._arrays, self._earlier = arrays, earlier
        columns: list[Any] = [arrays[name] for name in _LOG_ARRAYS]
        log = LinkLog(*columns, bool(arrays["directed"][0]))  # type: ignore[call-arg]
        events = {
            role: ChoiceEvents(*(arrays[f"{role}_{name}"] for name in ChoiceEvents._fields))
            for role in ROLES
        }
        super().__init__(
            Choices(log, events),
            _ByClass(log.batch_nodes, len(log.tail), 0, of_class=arrays["counts"]),
            _StoredPasses(arrays) if isinstance(arrays, ArrayStore) else PassCache(),
        )
        self._classes = Classes(*(arrays[name] for name in Classes._fields))

    def weigh_choices(self, role: Role, weights: NodeWeights, out: TermColumns) -> None:
        log, events, kinds = self.choices.log, self.choices.events[role], self._classes
        values = _by_class(weights, len(kinds.counts))
        first_batch, stop_batch, chosen, rest, param = out
        skipped = events.start[events.batch_start[first_batch]]
        (rest if role == "new" else chosen)[:, param : param + values.shape[1]] = 0.0
        for part in exact_sum.split(values, int(log.batch_nodes[-1])) if len(chosen) else ():
            if role == "new":
                class_totals.add_rest(log, events, kinds, part, kinds.members @ part.whole, out)
                continue
            earlier = ((links["tail"], links["head"]) for links in self._earlier)
            sums = neighbours.neighbour_sums(log, self._node_events, earlier, part.whole)
            barred = sums, self._node_events.draw_of
            class_totals.add_candidates(log, events, kinds, part, barred, out)
        if role == "new":
            class_totals.look_up(kinds.of_partner[skipped:], values, chosen, param)
        else:
            draws, candidates = (
                2 if log.directed else 4,
                self.candidates(range(first_batch, stop_batch)),
            )
            class_totals.to_probabilities(
                kinds.of_end[skipped:], draws, values, candidates, chosen, param
            )

    def candidates(self, batches: range) -> Ints:
        log, pairs, kinds = self.choices.log, self.choices.events["internal"], self._classes
        firsts = pairs.batch_start[batches.start : batches.stop + 1]
        ends = kinds.of_end[2 * firsts[0] : 2 * firsts[-1]].reshape(-1, 2)[:, : 2 - log.directed]
        found = np.zeros((2 * ends.size, 1))
        out = TermColumns(batches.start, batches.stop, found, found, 0)
        one_each = np.minimum(np.arange(len(kinds.counts)), 1.0)[:, None]
        for part in exact_sum.split(one_each, int(log.batch_nodes[-1])):
            class_totals.add_candidates(log, pairs, kinds, part, _NOT_BARRED, out)
        counts = found[:, 0].astype(np.int32)
        old = np.repeat(log.batch_nodes[batches.start : batches.stop], np.diff(firsts))
        counts[1::2] = (old[:, None] - 1 - class_totals.taken_by_class(log, kinds)[ends]).ravel()
        return counts

    def affinities(self, *_: Any) -> NoReturn:
        raise AssertionError("only a law of degrees is given a shard")

    @cached_property
    def _node_events(self) -> neighbours.NodeEvents:
        state = self._arrays["class_at_start"]
        return neighbours.node_events(
            self.choices.log, self.choices.events["internal"], self._classes, state
        )


def _by_class(weights: NodeWeights, count: int) -> Floats:
    """[class, parameter]: the weight, and then its derivatives."""
    values = np.zeros((count, weights.table.shape[1]))
    values[1:, 0] = 1.0
    for first in weights.offset:
        values[:, 0] *= weights.table[first : first + count, 0]
        values[:, 1:] += weights.table[first : first + count, 1:]
    values[:, 1:] *= values[:, :1]
    return values


def name_for(key: Hashable) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:24]


class _StoredPasses(PassCache):
    """Keeps what is slow to make and sure to be asked for again: internal links' probabilities
    under a term with no open number."""

    def __init__(self, store: ArrayStore) -> None:
        self._store = store

    def recall(self, key: Hashable, *wanted: Rows) -> bool:
        first, chosen = wanted[0]
        if (name := name_for((key, first, len(chosen)))) not in self._store:
            return False
        chosen[:] = self._store[name]
        return True

    def keep(self, key: Hashable, *found: Rows) -> None:
        (first, chosen), (_, rest) = found
        if chosen.shape[1] == 1 and not len(rest):
            self._store.put(**{name_for((key, first, len(chosen))): chosen.copy()})
