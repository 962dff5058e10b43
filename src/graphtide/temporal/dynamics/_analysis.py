"""``structure``: turnover, lifetimes, burstiness, densification and diameter."""

import math
from dataclasses import replace
from datetime import date

import numpy as np

from graphtide.core import progress
from graphtide.core.arrays import Bools, Ints, Times
from graphtide.core.checks import check_range
from graphtide.core.errors import UnsuitableError
from graphtide.core.randomness import Rng, seed_of
from graphtide.network import Modes, Moment, Network, Snapshots, forever, snapshots
from graphtide.network.clock import Duration
from graphtide.network.pairs import pair_keys
from graphtide.network.spells import unbroken
from graphtide.numerics.burstiness import burstiness
from graphtide.results import Provenance
from graphtide.temporal._windows import check_snapshot_count
from graphtide.temporal.dynamics._diameters import effective_diameter
from graphtide.temporal.dynamics._order import could_be_shuffled
from graphtide.temporal.dynamics._result import Period, SideStructure, Structure, Turnover
from graphtide.temporal.dynamics.durations import Lifetimes, lifetimes
from graphtide.temporal.lengths import as_settings

MAX_PERIODS = 10_000
_COVERED = 0.75
_UNITS = (("years", 365 * 86_400), ("days", 86_400), ("hours", 3600), ("minutes", 60))


def structure(
    net: Network,
    every: Duration | None = None,
    *,
    width: Duration | None = None,
    cumulative: bool | None = None,
    start: Moment | date | None = None,
    sources: int = 256,
    rng: Rng = None,
) -> Structure:
    """How nodes and links come and go between snapshots, and how the network's shape follows.

    It gives rates of appearance and disappearance, Kaplan-Meier lifetimes and burstiness. The
    densification exponent is the slope of log links on log nodes. The effective diameter is the
    hops within which 90% of connected pairs lie. Self-loops are ignored, and parallel links count
    once.

    With two modes, ``sides`` has each side's own turnover, lifetimes, burstiness and densification,
    and the exponent of the whole is NaN.

    Args:
        net: The network.
        every: The time between snapshots. Default: what gives about 30.
        width: How long each snapshot lasts, if not until the next.
        cumulative: Whether each snapshot keeps all earlier links. Default: if events have no ends,
            and most are a pair's first.
        start: Where the first snapshot starts.
        sources: The diameter is exact up to this many linked nodes, and sampled from that many
            beyond.
        rng: A seed or a generator. The result records the seed.

    Examples:
        >>> import graphtide as gt
        >>> import numpy as np
        >>> later, earlier = np.tril_indices(100, -1)
        >>> clique = gt.Network.from_arrays(range(100), later, earlier, later)
        >>> round(gt.temporal.structure(clique, 20, rng=1).densification, 1)
        2.0

    References:
        Leskovec, Kleinberg and Faloutsos (2007), "Graph evolution: densification and shrinking
        diameters", ACM Transactions on Knowledge Discovery from Data 1(1).

        Kim and Jo (2016), "Measuring burstiness for finite event sequences", Physical Review E 94,
        032311.
    """
    check_range("sources", sources, 1)
    if cumulative is None:
        links = net.links()
        cumulative = net.end is None and net.spells is None and links.repeats < len(links.time)
    cut = snapshots(net, every, width=width, cumulative=cumulative, start=start)
    check_snapshot_count(cut, MAX_PERIODS)
    real = net.source != net.target
    if len(cut) < 2 or not real.any():
        raise UnsuitableError("it takes links and two snapshots or more to follow a change")
    seed = seed_of(rng)
    diameters, counts, is_sampled = _followed(cut, sources, seed)
    unit, size = _unit(net, float(cut.starts[-1] - cut.starts[0]))
    gaps = np.diff(net.time)
    tick = float(gaps[gaps > 0].min()) if gaps.any() else 0.0
    are_instants = net.end is None and net.spells is None
    kept = _covered(cut, tick) if are_instants and not cumulative else slice(0, len(cut))
    whole = replace(cut, starts=cut.starts[kept], stops=cut.stops[kept])
    elapsed = np.diff(whole.starts) / size
    if are_instants and cumulative and cut.every is not None:
        # The last snapshot gains only for as long as the record goes on.
        gained = np.diff(np.minimum(cut.stops, net.time[-1] + tick)) / size
        elapsed = gained if gained.any() else elapsed

    pairs = pair_keys(net.source, net.target, net.directed)[real]
    time, end = net.time[real], None if net.end is None else net.end[real]
    ends = np.column_stack([net.source[real], net.target[real]]).ravel()
    at_ends = (ends, time.repeat(2), None if end is None else end.repeat(2))
    lives = at_ends if net.spells is None else net.spells[:3]
    node_counts, link_counts, *side_counts = counts

    def is_shuffled(among: Bools | None = None) -> bool:
        return are_instants and could_be_shuffled(cut, np.random.default_rng(seed), among)

    def of_side(modes: Modes, side: int) -> SideStructure:
        members, own = modes.side == side, side_counts[side]
        is_own = members[lives[0]]
        own_lives = (
            lives[0][is_own],
            lives[1][is_own],
            None if lives[2] is None else lives[2][is_own],
        )
        return SideStructure(
            modes.names[side],
            tuple(map(tuple, own.tolist())),
            _turnover(own[kept], elapsed),
            _lifetimes(whole, *own_lives, size),
            burstiness(ends[side::2], time, tick),
            *_densification(own[kept], link_counts[kept]),
            is_shuffled(members),
        )

    exponent, r2 = math.nan, math.nan
    if not net.two_mode:
        exponent, r2 = _densification(node_counts[kept], link_counts[kept])
    rows = zip(cut.times, diameters, np.hstack([node_counts, link_counts]).tolist(), strict=True)
    settings = as_settings(every=every, width=width, start=start)
    return Structure(
        periods=tuple(Period(time, diameter, *row) for time, diameter, row in rows),
        nodes=_turnover(node_counts[kept], elapsed),
        links=_turnover(link_counts[kept], elapsed),
        node_lifetimes=_lifetimes(whole, lives[0], lives[1], lives[2], size),
        link_lifetimes=_lifetimes(whole, pairs, time, end, size),
        node_burstiness=burstiness(*at_ends[:2], tick),
        link_burstiness=burstiness(pairs, time, tick),
        densification=exponent,
        densification_r2=r2,
        cumulative=cumulative,
        is_sampled=is_sampled,
        unit=unit,
        clock=net.clock,
        directed=net.directed and not net.two_mode,
        lives_are_runs=net.end is None and not cumulative,
        could_be_shuffled=is_shuffled(),
        sides=tuple(of_side(net.modes, side) for side in (0, 1)) if net.modes else (),
        covered=(kept.start, kept.stop) if len(whole) < len(cut) else None,
        provenance=Provenance(settings | {"cumulative": cumulative, "sources": sources}, seed),
    )


def _covered(cut: Snapshots, tick: float) -> slice:
    """A window that the record only partly covers holds few links, and the rest seem to die."""
    first, last = cut.network.time[0], cut.network.time[-1] + tick
    seen = np.minimum(cut.stops, last) - np.maximum(cut.starts, first)
    whole = np.flatnonzero(seen >= _COVERED * (cut.stops - cut.starts))
    return slice(int(whole[0]), int(whole[-1]) + 1) if len(whole) > 1 else slice(0, len(cut))


def _followed(cut: Snapshots, sources: int, seed: int) -> tuple[list[float], Ints, bool]:
    """Each snapshot's effective diameter, the counts, and whether any diameter was sampled.

    For nodes, links and then any sides, the counts have a row a snapshot: how many are present,
    appeared and disappeared.
    """
    net = cut.network
    # One order for all snapshots, so that sampling adds little noise to the change between them.
    preference = np.random.default_rng(seed).permutation(net.node_count)
    diameters, is_sampled = [], False
    counts = np.empty((4 if net.two_mode else 2, len(cut), 3), np.int64)
    before: list[Ints] = []
    with progress.task("Following the structure", len(cut)) as advance:
        for index, view in enumerate(cut):
            keys = np.sort(
                pair_keys(view.source, view.target, net.directed)[view.source != view.target]
            )
            keys = keys[keys != np.append(-1, keys[:-1])]
            source, target = keys >> 32, keys & 0xFFFFFFFF
            linked = np.zeros(net.node_count, np.bool_)
            linked[source] = linked[target] = True
            nodes = np.flatnonzero(linked if view.spells is None else view.present())
            now = [nodes, keys]
            if net.modes is not None:
                now += [nodes[net.modes.side[nodes] == side] for side in (0, 1)]
            for own, old, new in zip(counts, before or now, now, strict=True):
                # A stable sort merges two ascending runs in one sweep.
                both = np.sort(np.append(old, new), kind="stable")
                kept = np.count_nonzero(both[1:] == both[:-1])
                own[index] = len(new), len(new) - kept, len(old) - kept
            origins = preference[linked[preference]]
            is_sampled |= len(origins) > sources
            diameters.append(effective_diameter(source, target, net.node_count, origins[:sources]))
            before = now
            advance()
    return diameters, counts, is_sampled


def _unit(net: Network, span: float) -> tuple[str, float]:
    second = net.clock.per_second
    if second is None:
        return "steps" if net.clock.kind == "step" else "time units", 1
    fitting = ((name, size * second) for name, size in _UNITS if span >= 5 * size * second)
    return next(fitting, ("seconds", second))


def _turnover(counts: Ints, elapsed: Times) -> Turnover:
    present, (_, appeared, disappeared) = counts[:-1, 0], counts[1:].T
    exposure = float(present @ elapsed)
    return Turnover(
        appearance_rate=float(appeared.sum() / elapsed.sum()),
        disappearance_rate=float(disappeared.sum() / elapsed.sum()),
        hazard=float(disappeared.sum()) / exposure if exposure else math.nan,
    )


def _lifetimes(
    cut: Snapshots, key: Ints, time: Times, end: Times | None, size: float
) -> Lifetimes | None:
    """A life is an unbroken spell or, for instants, an unbroken run of snapshots."""
    if cut.cumulative:
        return None

    if end is None:
        low = np.searchsorted(cut.stops, time, side="right")
        high = np.searchsorted(cut.starts, time, side="right")
        seen = low < high
        _, low, high = unbroken(key[seen], low[seen], high[seen])
        edges = np.append(cut.starts, 2 * cut.starts[-1] - cut.starts[-2])
        step = None if cut.months else cut.every
        length = (high - low) * step if step else edges[high] - edges[low]
        return lifetimes(length / size, high < len(cut), low == 0)
    net, never = cut.network, forever(end.dtype)
    known = (net.time, net.end, *(net.spells[1:3] if net.spells else ()))
    marks = np.concatenate([each[each != never] for each in known if each is not None])
    _, time, end = unbroken(key, time, end)
    length = (np.minimum(end, marks.max()) - time) / size
    return lifetimes(length, end != never, time <= max(cut.starts[0], marks.min()))


def _densification(node_counts: Ints, link_counts: Ints) -> tuple[float, float]:
    """The slope of log links on log nodes, and the share of variance that it explains."""
    sizes = np.column_stack([node_counts[:, 0], link_counts[:, 0]])[link_counts[:, 0] > 0]
    if len(sizes) < 3 or np.ptp(sizes[:, 0]) == 0:
        return math.nan, math.nan
    (of_nodes, shared), (_, of_links) = np.cov(np.log(sizes).T).tolist()
    return shared / of_nodes, shared**2 / (of_nodes * of_links) if np.ptp(sizes[:, 1]) else 1.0
