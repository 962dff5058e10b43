"""The statistics of each prefix of a list of links, on plain arrays."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from graphtide.core.arrays import Floats, Ints, Times
from graphtide.core.checks import check_range
from graphtide.core.errors import InputError
from graphtide.measures._two_mode import two_mode_prefixes
from graphtide.measures.descriptions import STATISTICS
from graphtide.network import first_appearances
from graphtide.numerics.adjacency import degrees
from graphtide.numerics.cliques import WORK_LIMIT, ranked_lists, top_cliques
from graphtide.numerics.triangles import triangles_at_nodes


class Measured(NamedTuple):
    values: dict[str, Floats]
    top_clique_is_exact: tuple[bool, ...]


def checkpoints(link_times: Times, points: int) -> Ints:
    """Up to ``points`` ascending link counts, about evenly spaced, ending with all the links.

    Each falls at the end of a run of equal times, so coarse times give fewer than were asked for.

    Args:
        link_times: Each link's time, ascending.
        points: The most counts to give.

    Examples:
        >>> import graphtide as gt
        >>> gt.measures.checkpoints([1, 1, 1, 1, 2, 3, 4, 5], 3).tolist()
        [4, 6, 8]
    """
    check_range("points", points, 1)
    times = np.asarray(link_times)
    if len(times) == 0:
        return np.empty(0, np.int64)
    boundaries = np.append(np.flatnonzero(times[1:] != times[:-1]) + 1, len(times))
    if len(boundaries) <= points:
        return boundaries
    stops = [0]
    for remaining in range(points, 0, -1):
        # Spacing what is left anew keeps one large batch from swallowing several points.
        ahead = boundaries[np.searchsorted(boundaries, stops[-1], side="right") :]
        if len(ahead) <= remaining:
            return np.append(stops[1:], ahead).astype(np.int64)
        ideal = stops[-1] + (len(times) - stops[-1]) / remaining
        above = int(np.searchsorted(ahead, math.ceil(ideal)))
        below = max(above - 1, 0)
        nearest = below if ideal - ahead[below] < ahead[above] - ideal else above
        stops.append(int(ahead[min(nearest, len(ahead) - remaining)]))
    return np.array(stops[1:], np.int64)


def course(
    source: Ints,
    target: Ints,
    node_count: int,
    stops: ArrayLike,
    *,
    work_limit: int = WORK_LIMIT,
    side: ArrayLike | None = None,
) -> dict[str, Floats]:
    """Each of ``STATISTICS`` for the first ``stop`` links, for each of the ascending ``stops``.

    ``links`` is the stop itself, and ``nodes`` counts those with a link so far. The rest describe
    the simple undirected graph, so a pair given in both directions counts once. Past
    ``work_limit``, ``top_clique`` is a lower bound: ``stats_over_time`` says where that happens.

    With ``side`` the keys also include those of ``statistics_for`` two modes, ``assortativity`` and
    ``clustering`` are the two-mode measures of ``stats``, and ``top_clique`` is NaN.

    Args:
        source: One end of each link, as a node index, in time order.
        target: The other end.
        node_count: One more than the largest index allowed.
        stops: Counts of links, such as ``checkpoints`` gives.
        work_limit: The operations after which the largest clique is given as a lower bound.
        side: 0 or 1 for each node, if there are two modes. A link may start on either side.

    Examples:
        >>> import graphtide as gt
        >>> kite = gt.Network.from_arrays("abcd", [0, 1, 2, 2], [1, 2, 0, 3], [1, 2, 3, 4])
        >>> gt.measures.course(kite.source, kite.target, 4, [2, 4])["max_degree"].tolist()
        [2.0, 3.0]
    """
    return measure_prefixes(source, target, node_count, stops, work_limit, side).values


def measure_prefixes(
    source: Ints,
    target: Ints,
    node_count: int,
    stops: ArrayLike,
    work_limit: int,
    side: ArrayLike | None = None,
) -> Measured:
    counts = np.asarray(stops, dtype=np.int64)
    if (np.diff(counts, prepend=0, append=len(source)) < 0).any():
        raise InputError(
            f"the stops do not ascend from 0 to at most {len(source):,} links",
            hint="Take them from checkpoints().",
        )
    simple = first_appearances(source, target, directed=False)
    simple_counts = counts - np.searchsorted(np.flatnonzero(~simple), counts)
    if not simple.all():
        source, target = source[simple], target[simple]
    if side is not None:
        sides = np.asarray(side)[:node_count]
        if len(sides) < node_count or not np.isin(sides, (0, 1)).all():
            raise InputError("side is not a 0 or a 1 for each node", hint="Give one value a node.")
        values = two_mode_prefixes(source, target, sides, simple_counts)
        return Measured(values | {"links": counts.astype(np.float64)}, (True,) * len(counts))

    # An order that is good for the whole graph is good for every prefix, so one serves all stops.
    lists, rank = ranked_lists(source, target, node_count)
    values = {key: np.empty(len(counts)) for key in STATISTICS}
    values["links"][:] = counts

    def measure_each() -> Iterator[Ints]:
        """Yields each stop's triangles to the search for cliques, so that none need be kept."""
        degree, counted = np.zeros(node_count, np.int64), 0
        for index, triangles in enumerate(triangles_at_nodes(lists, simple_counts, rank)):
            stop = simple_counts[index]
            degree += degrees(source[counted:stop], target[counted:stop], node_count)
            counted, nodes = stop, np.count_nonzero(degree)
            values["nodes"][index] = nodes
            values["mean_degree"][index] = 2 * stop / nodes if nodes else math.nan
            values["max_degree"][index] = degree.max(initial=0)
            values["assortativity"][index] = _assortativity(source[:stop], target[:stop], degree)
            values["clustering"][index] = _clustering(triangles, degree)
            yield triangles

    cliques = top_cliques(lists, rank, simple_counts, work_limit, measure_each())
    values["top_clique"][:] = [clique.size for clique in cliques]
    return Measured(values, tuple(clique.is_exact for clique in cliques))


def _assortativity(source: Ints, target: Ints, degree: Ints) -> float:
    """Centred first: the textbook difference of raw moments overflows and cancels at hubs."""
    if len(source) == 0:
        return math.nan
    # Whole numbers make the mean exact for a regular graph, and so its variance exactly zero.
    mean_at_ends = int(np.square(degree).sum()) / (2 * len(source))
    deviation = degree - mean_at_ends
    spread = float((degree * np.square(deviation)).sum())
    if spread == 0:
        return math.nan
    products = deviation.take(source)
    products *= deviation.take(target)
    return min(1.0, max(-1.0, 2 * float(products.sum()) / spread))


def _clustering(triangles: Ints, degree: Ints) -> float:
    eligible = np.count_nonzero(degree >= 2)
    if eligible == 0:
        return math.nan
    return 2 * float((triangles / np.maximum(degree * (degree - 1), 1)).sum()) / eligible
