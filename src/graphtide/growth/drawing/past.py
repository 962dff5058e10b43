"""The known links with which many plans begin. They are replayed once, and then copied."""

from dataclasses import dataclass, field
from functools import cached_property

from graphtide.core.arrays import Floats, Ints
from graphtide.growth._kernels.activity import Memories, recall
from graphtide.growth._kernels.graph import ENDS_USED, POOL_USED, GrowingGraph, replay
from graphtide.growth._kernels.link_log import LinkLog, count_degrees
from graphtide.growth._kernels.node_weights import NodeWeights


@dataclass(frozen=True, eq=False)
class Past:
    """It keeps what it last worked out. Two threads may both work it out, to the same end."""

    log: LinkLog
    _graphs: dict[tuple[int, ...], dict[str, Ints]] = field(default_factory=dict)
    _memories: dict[bytes, tuple[Floats, Ints, Floats]] = field(default_factory=dict)

    @property
    def batches(self) -> int:
        return len(self.log.batch_start) - 1

    @cached_property
    def top_degree(self) -> int:
        return int(count_degrees(self.log).max())

    def fill_graph(self, graph: GrowingGraph) -> None:
        """Add its links to a graph that is empty."""
        kept_up = len(graph.ends), len(graph.pairs), len(graph.pool), bool(len(graph.next_to))
        if (known := self._graphs.get(kept_up)) is None:
            replay(graph, self.log, 0, self.batches)
            self._graphs.clear()
            self._graphs[kept_up] = {
                name: part.copy() for name, part in self._filled(graph).items()
            }
            return
        for name, part in known.items():
            getattr(graph, name)[: len(part)] = part

    def fill_memories(self, memories: Memories, weights: NodeWeights) -> None:
        """Count its links in memories that are blank."""
        log, old = self.log, self.log.batch_nodes[-1]
        table = weights.table[weights.offset[memories.factor[0]] :][: old * weights.memories]
        parts, key = (memories.level[:old], memories.clock[:old], table), weights.memory.tobytes()
        if (known := self._memories.get(key)) is None:
            recall(memories, weights, log.tail, log.head, log.batch_start)
            self._memories.clear()
            self._memories[key] = parts[0].copy(), parts[1].copy(), table.copy()
            return
        for part, values in zip(parts, known, strict=True):
            part[:] = values

    def _filled(self, graph: GrowingGraph) -> dict[str, Ints]:
        old = self.log.batch_nodes[-1]
        return {name: getattr(graph, name)[:old] for name in ("state", "lists", "next_to")} | {
            "counters": graph.counters,
            "pairs": graph.pairs,
            "ends": graph.ends[: graph.counters[ENDS_USED]],
            "pool": graph.pool[: graph.counters[POOL_USED]],
        }
