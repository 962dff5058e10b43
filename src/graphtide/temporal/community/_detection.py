"""``communities``."""

from collections import deque
from concurrent.futures import Executor
from functools import partial

import numpy as np

from graphtide.core import progress
from graphtide.core.arrays import Ints
from graphtide.core.checks import check_above, check_range
from graphtide.core.errors import UnsuitableError
from graphtide.core.executors import parallel_map
from graphtide.core.randomness import Rng, seed_of, streams
from graphtide.network import Network, Snapshots
from graphtide.network.clock import Duration
from graphtide.numerics.leiden import modularity
from graphtide.results import Provenance
from graphtide.temporal._windows import batches, window_settings, windows_of
from graphtide.temporal.community import _partitions
from graphtide.temporal.community._records import Community, CommunityEvent, Partition, Verdict
from graphtide.temporal.community._result import Communities
from graphtide.temporal.community._tracker import CommunityTracker
from graphtide.temporal.simple_graphs import LEAST_DEGREE, SimpleGraph, simple_graph

_REWIRED = 8
# Dense graphs have low modularity with or without communities, so less is asked of them.
_LEAST_EXCESS = (0.02, 0.05)


def communities(
    net: Network | Snapshots,
    every: Duration | None = None,
    *,
    width: Duration | None = None,
    cumulative: bool = False,
    weighted: bool = True,
    resolution: float | None = None,
    memory: float = 0.5,
    min_size: int = 3,
    patience: int = 2,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Communities:
    """Each snapshot's communities under lasting numbers, with births, deaths, merges and splits.

    The Leiden method raises the modularity ``Q = Σ_c [w_c / w - resolution · out_c · in_c / w²]``.
    Here w is the weight of all links, w_c that inside community c, and out_c and in_c that sent and
    received by its members. An undirected link counts both ways. Empty snapshots are passed over.

    With two modes, out_c and in_c are the weights at its members on each side. That is Barber's
    modularity, which expects no link within a side. The rewired snapshots keep the sides too.

    Modularity finds groups in any graph, even a random one: read ``structure`` before the events.

    Args:
        net: A network, or its snapshots.
        every: The time between snapshots. Default: what gives about 30.
        width: How long each snapshot lasts, if not until the next.
        cumulative: Whether each snapshot keeps all earlier links.
        weighted: Whether a pair weighs the sum of its events' weights (or their count), and not 1.
        resolution: More finds smaller communities. Default: 1, or more where there are many
            communities, which 1 would join at random.
        memory: The snapshot k back steadies the search with the weight ``memory``^k.
        min_size: A smaller group is no community.
        patience: The snapshots for which a community may go unseen, and still return.
        rng: A seed or a generator. The result records the seed.
        executor: Where the work runs. Default: local threads.

    Examples:
        >>> import graphtide as gt
        >>> source, target = [0, 1, 2, 3, 4, 5] * 2, [1, 2, 0, 4, 5, 3] * 2
        >>> triangles = gt.Network.from_arrays("abcdef", source, target, [0] * 6 + [1] * 6)
        >>> found = gt.temporal.communities(triangles, rng=1)
        >>> sorted(each.members for each in found.snapshots[1].communities), found.events
        ([('a', 'b', 'c'), ('d', 'e', 'f')], ())

    References:
        Traag, Waltman and van Eck (2019), "From Louvain to Leiden: guaranteeing well-connected
        communities", Scientific Reports 9, 5233.

        Newman (2016), "Equivalence between modularity optimization and maximum likelihood methods
        for community detection", Physical Review E 94, 052315, for the default resolution.

        Barber (2007), "Modularity and community detection in bipartite networks", Physical Review
        E 76, 066102.
    """
    check_above("resolution", resolution, 0)
    check_range("memory", memory, 0, 1)
    check_range("min_size", min_size, 2)
    check_range("patience", patience, 0)
    windows, seed = windows_of(net, every, width, cumulative), seed_of(rng)
    net = windows.network
    found = [Partition(time) for time in windows.times]
    tracker = CommunityTracker(net.node_count, patience, net.modes.side if net.modes else None)
    generators = streams(seed, len(windows))
    past: deque[SimpleGraph] = deque(maxlen=_partitions.REMEMBERED)
    scores = {}
    if resolution is None:
        resolution = _resolution(windows, weighted, np.random.default_rng(seed))
    search = partial(_partitions.alone, resolution)
    with progress.task("Following communities", len(windows)) as advance:
        for batch in batches(windows):
            graphs = {index: simple_graph(windows[index], weighted=weighted) for index in batch}
            graphs = {index: graph for index, graph in graphs.items() if len(graph.nodes)}
            for _ in range(len(batch) - len(graphs)):
                advance()
            jobs = [(graph, generators[index].spawn(1)[0]) for index, graph in graphs.items()]
            searched = parallel_map(search, jobs, executor=executor)
            for (index, graph), (labels, score) in zip(graphs.items(), searched, strict=True):
                present = _partitions.searchable(graph)
                if past and memory:
                    blend = _partitions.blended(graph, past, memory)
                    former, own = tracker.former(graph.nodes), generators[index]
                    labels = _partitions.steadied(present, blend, labels, former, resolution, own)
                large = np.bincount(labels) >= min_size
                names = tracker.follow(graph.nodes, np.where(large, large.cumsum() - 1, -1)[labels])
                found[index] = Partition(
                    found[index].time,
                    len(graph.nodes),
                    len(graph.source),
                    modularity(present, labels, resolution),
                    _members(net, graph, names),
                    graph.side_counts(),
                )
                past.append(graph)
                scores[index] = score
                advance()
    if not (filled := list(scores)):
        raise UnsuitableError("no snapshot has a link between two different nodes")

    # The snapshots are sampled in step with their links, so that near-empty ones don't decide.
    links = np.cumsum([each.links for each in found])
    sample, times = np.unique(
        np.searchsorted(links, (np.arange(_REWIRED) + 0.5) / _REWIRED * links[-1]),
        return_counts=True,
    )
    jobs = []
    for index in sample.tolist():
        graph, stream = simple_graph(windows[index], weighted=weighted), generators[index]
        jobs.append((_partitions.rewired(graph, stream), stream))
    rewired = [score for _, score in parallel_map(search, jobs, executor=executor)]
    null = float(np.average(rewired, weights=times))
    observed = float(np.average([scores[index] for index in sample], weights=times))
    degree = float(2 * links[-1] / sum(each.nodes for each in found))
    structure: Verdict = "sparse" if degree < LEAST_DEGREE else "none"
    if structure == "none" and observed - null >= np.clip(null / 2, *_LEAST_EXCESS):
        structure = "clear"
    settings = window_settings(windows) | {
        "weighted": weighted,
        "resolution": resolution,
        "memory": memory,
        "min_size": min_size,
        "patience": patience,
    }
    return Communities(
        structure=structure,
        modularity=observed,
        chance_modularity=null,
        mean_degree=degree,
        events=tuple(
            CommunityEvent(found[filled[step]].time, kind, before, after)
            for step, kind, before, after in tracker.finish()
        ),
        snapshots=tuple(found),
        clock=net.clock,
        side_names=net.modes.names if net.modes else (),
        provenance=Provenance(settings, seed),
    )


def _resolution(windows: Snapshots, weighted: bool, rng: np.random.Generator) -> float:
    """One value for the whole history, fitted to the snapshot that holds its middle event."""
    events = np.cumsum([each.event_count for each in windows])
    graph = simple_graph(windows[int(np.searchsorted(events, events[-1] / 2))], weighted=weighted)
    if 2 * len(graph.source) <= LEAST_DEGREE * len(graph.nodes):
        return 1.0
    return _partitions.fitted_resolution(graph, rng)


def _members(net: Network, graph: SimpleGraph, names: Ints) -> tuple[Community, ...]:
    order = np.lexsort((names,) if graph.side is None else (graph.side, names))
    labels = net.labels.gather(graph.nodes[order]).to_list()
    runs = np.unique(names[order], return_index=True, return_counts=True)
    found = []
    for name, first, size in zip(*(each.tolist() for each in runs), strict=True):
        if name >= 0:
            run = slice(first, first + size)
            found.append(Community(name, tuple(labels[run]), graph.side_counts(order[run])))
    return tuple(found)
