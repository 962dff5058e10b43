"""A real network's statistics over time, beside those of twins grown by a law."""

import warnings
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.core.errors import InputError
from graphtide.core.executors import parallel_map
from graphtide.core.randomness import Rng, seed_of, streams
from graphtide.growth.data.history import History
from graphtide.growth.data.outer_model import copied_links, replayed
from graphtide.growth.diagnostics._final_statistics import final_statistics, live_statistics
from graphtide.growth.diagnostics.descriptions import COUNTS, LIVE_COUNTS
from graphtide.growth.diagnostics.records import Band
from graphtide.growth.diagnostics.twins_result import Twins
from graphtide.growth.inference.records import COMPARED, TWO_MODE_COMPARED, Guidance
from graphtide.growth.inference.result import GrowthFit
from graphtide.growth.model.law import ENDS
from graphtide.growth.simulation.link_ends import Ends, lives_of_twin, turnover_for
from graphtide.growth.simulation.stages import both_ends, fit_to_run, is_written, replay, stages_of
from graphtide.measures import checkpoints
from graphtide.measures.prefixes import Measured, measure_prefixes
from graphtide.network import Moment, Network
from graphtide.numerics.adjacency import degrees
from graphtide.numerics.tails import t95
from graphtide.results import Provenance

if TYPE_CHECKING:
    from graphtide.events.removals.turnover import Spans, Turnover

_SIDE_TAILS = tuple(f"{end}_degree_tail" for end in ENDS)
_GINIS = ("degree_gini", *(f"{end}_degree_gini" for end in ENDS))
_SHARES = ("clustering", "density", "reciprocity", "degree_tail", *_SIDE_TAILS, *_GINIS)
RANGES: dict[str, tuple[float, float]] = (
    {"assortativity": (-1, 1)}
    | dict.fromkeys(_SHARES, (0, 1))
    | dict.fromkeys(LIVE_COUNTS, (0, np.inf))
)
_FINAL = (
    "reciprocity",
    "mean_distance",
    "max_core",
    "mean_core",
    *_GINIS,
    "live_nodes",
    "live_max_degree",
)
MIN_TWINS = 4
_CLIQUE_WORK_A_LINK, _CLIQUE_WORK = 500, (20_000_000, 100_000_000)
"""With its least and most. In a dense graph the search never ends, and uses all that it gets."""
_LINKS_IN_ALL_TWINS = 4_000_000


def twins(
    net: Network,
    model: str | GrowthFit | None = None,
    *,
    count: int | None = None,
    points: int = 20,
    start: Moment | date | None = None,
    ends: Ends = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Twins:
    """Replay the history ``count`` times under the law, and compare what results.

    A twin keeps the real nodes and times, and the law makes every choice. A law can explain each
    choice well and still grow the wrong network, because its errors feed on themselves. Each band
    is a 95% prediction interval for one more twin, at the fitted numbers. From n twins with mean m
    and standard deviation s it is ``m ± t * s * sqrt(1 + 1/n)``, with Student's t, and at least
    their whole range. With two modes, each side's largest degree takes the place of the largest
    degree and clique, and clustering is by four-cycles.

    At the end of the history it also compares reciprocity, distances, core numbers and the
    inequality of degrees. Where links end, it compares the graph of live links too.

    Args:
        net: A network with times.
        model: A fit, or an expression whose open numbers are fitted first. None searches for a law.
        count: How many twins, at least 4. Default: 20, and fewer above 200,000 links.
        points: At how many times along the history to compare.
        start: Links up to this time form the starting graph. Default: the earliest time.
        ends: Whether the twins' links end and come back, as in ``simulate``.
        rng: A seed, or a NumPy generator.
        executor: Grows the twins. Default: local threads.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.growth.simulate("0.3*random + 0.7*closure", nodes=600, links_per_node=3, rng=1)
        >>> gt.growth.twins(net, "degree", points=2, rng=1).verdicts()["max_degree"]
        'Largest degree: the twins are clearly too high, ...'
    """
    history, seed = History(net, start), seed_of(rng)
    history.roles()
    log = history.log
    count = twin_count(count, len(log.tail))
    if model is None or (isinstance(model, str) and not is_written(model, history.sides)):
        model = fit_to_run(net, model, start=start, executor=executor)
    stages, turnover = stages_of(model, net, start), turnover_for(net, ends, seed, executor)
    stops = checkpoints(net.links().time, points)
    top = int(history.degree.max())
    levels = np.unique(np.geomspace(1, 4 * top, 40).round().astype(np.int64))
    gauge = _Gauge(history.original, log.side, log.directed, stops, levels, turnover)
    grow = partial(gauge.of_twin, replay(history, stages, both_ends))
    grown = parallel_map(grow, streams(seed, count), executor=executor, title="Growing twins")
    real, is_exact = gauge.measure(log.tail, log.head, turnover.real.spans() if turnover else None)
    followed = (
        *(TWO_MODE_COMPARED if history.sides else COMPARED),
        *["live_links"] * bool(turnover),
    )

    def bands(*keys: str) -> tuple[Band, ...]:
        return tuple(band_of(key, real[key], [twin[key] for twin, _ in grown]) for key in keys)

    drawn = history.account().scored - copied_links(replayed(history))
    return Twins(
        count=count,
        times=tuple(net.clock.show(time) for time in net.links().time[stops - 1]),
        clock=net.clock,
        statistics=bands(*followed),
        degrees=tuple(levels.tolist()),
        degree_tail=None if history.sides else bands("degree_tail")[0],
        top_clique_is_exact=is_exact and all(exact for _, exact in grown),
        copied_share=1 - drawn / len(log.tail),
        sides=history.sides,
        side_tails=bands(*_SIDE_TAILS) if history.sides else (),
        final_statistics=bands(*(key for key in _FINAL if key in real)),
        guidance=_guidance(model, history),
        provenance=Provenance({"count": count, "points": points, "ends": bool(turnover)}, seed),
    )


def _guidance(model: str | GrowthFit, history: History) -> Guidance | None:
    """A law that was guided by another network meets this one as a stranger."""
    if not isinstance(model, GrowthFit):
        return None
    log, seen = history.log, model.account
    sizes = zip(log.batch_nodes.tolist(), log.batch_start.tolist(), strict=True)
    return model.guidance if model.guidance and (seen.nodes, seen.links) in sizes else None


def twin_count(count: int | None, links: int) -> int:
    if count is None:
        return int(np.clip(_LINKS_IN_ALL_TWINS // links, MIN_TWINS, 20))
    if count < MIN_TWINS:
        raise InputError(f"{count} twins give no band", hint=f"Use {MIN_TWINS} or more.")
    return count


def measured(tail: Ints, head: Ints, nodes: int, side: Ints, stops: Ints) -> Measured:
    """The statistics of so many links. ``side`` is empty with one mode."""
    work = int(np.clip(_CLIQUE_WORK_A_LINK * len(tail), *_CLIQUE_WORK))
    return measure_prefixes(tail, head, nodes, stops, work, side if len(side) else None)


@dataclass(frozen=True)
class _Gauge:
    """Gives each quantity that gets a band, and whether the top cliques are exact."""

    original: Ints
    side: Ints
    directed: bool
    stops: Ints
    levels: Ints
    turnover: "Turnover | None"

    def of_twin(
        self, grow: Callable[[np.random.Generator], tuple[Ints, Ints]], rng: np.random.Generator
    ) -> tuple[dict[str, Floats], bool]:
        links, turnover = grow(rng), self.turnover
        lives = lives_of_twin(turnover, self.original, *links, rng) if turnover else None
        return self.measure(*links, lives)

    def measure(
        self, tail: Ints, head: Ints, lives: "Spans | None"
    ) -> tuple[dict[str, Floats], bool]:
        nodes, side = len(self.original), self.side
        values, exact = measured(tail, head, nodes, side, self.stops)
        degree = degrees(tail, head, nodes)
        parts = {"degree_tail": degree}
        if len(side):
            parts = {key: degree[side == at] for at, key in enumerate(_SIDE_TAILS)}
        for key, own in parts.items():
            values[key] = 1 - np.searchsorted(np.sort(own), self.levels) / len(own)
        final = final_statistics(tail, head, nodes, side, self.directed)
        if lives and self.turnover:
            times = self.turnover.real.net.links().time
            values["live_links"] = lives.live_counts(times, self.stops)
            live = lives.live(times, len(tail))
            final |= live_statistics(tail[live], head[live], nodes)
        return values | {key: np.array([value]) for key, value in final.items()}, all(exact)


def band_of(name: str, observed: Floats, grown: list[Floats]) -> Band:
    values = np.array(grown)
    # The largest degree has a long upper tail, and is near normal only in its logarithm.
    forth, back = (np.log, np.exp) if name.endswith("max_degree") else (np.asarray, np.asarray)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        # A statistic can be undefined in every twin, as clustering is on a matching.
        centre, spread = np.nanmean(forth(values), axis=0), np.nanstd(forth(values), 0, ddof=1)
        reach = t95(len(values) - 1) * spread * np.sqrt(1 + 1 / len(values))
        low = np.fmin(back(centre - reach), np.nanmin(values, axis=0))
        high = np.fmax(back(centre + reach), np.nanmax(values, axis=0))
        middle = np.nanmedian(values, axis=0)
    floor, ceiling = RANGES.get(name, (1, np.inf))
    low, high = np.clip(low, floor, ceiling), np.clip(high, floor, ceiling)
    if name in COUNTS:
        low, high = np.round(low), np.round(high)
    return Band(name, *(tuple(map(float, each)) for each in (observed, low, middle, high)))
