"""``forecast``: from a history to what its growth law expects next."""

import math
from concurrent.futures import Executor
from dataclasses import replace
from datetime import date

import numpy as np

from graphtide.core.arrays import Floats, Ints
from graphtide.core.checks import check_range
from graphtide.core.errors import InputError, phrase
from graphtide.core.randomness import Rng, seed_of, streams
from graphtide.growth.data.history import History
from graphtide.growth.diagnostics.records import Band
from graphtide.growth.diagnostics.twins import measured, twin_count
from graphtide.growth.drawing.simulator import check_laws
from graphtide.growth.forecasting import _backtest, _rehearsal
from graphtide.growth.forecasting._horizons import Horizon, links_held_out
from graphtide.growth.forecasting._kept_futures import KeptFutures, check_keep
from graphtide.growth.forecasting._latest_law import LatestLaw
from graphtide.growth.forecasting._live_links import LiveLinks
from graphtide.growth.forecasting._outer_bootstrap import OuterBootstrap, time_after
from graphtide.growth.forecasting._probabilities import Snapshot, largest, likeliest_links
from graphtide.growth.forecasting._records import NextLink, Partner, StatisticForecast
from graphtide.growth.forecasting._result import Forecast
from graphtide.growth.forecasting._runs import (
    Futures,
    arrivals_of,
    course_of,
    rising_hubs,
    share_of,
)
from graphtide.growth.inference.records import as_setting
from graphtide.growth.inference.result import GrowthFit
from graphtide.growth.model.law import ENDS, Role
from graphtide.growth.simulation.link_ends import Ends
from graphtide.growth.simulation.stages import fit_to_run
from graphtide.measures import checkpoints, statistics_for
from graphtide.network import Moment, Network
from graphtide.results import Provenance, Setting

SHARE = 0.2
FEWEST_RUNS = 40
"""With fewer, the least and the most of them would not make a 95% band."""
_MOST_RUNS, _LINKS_IN_ALL_RUNS = 400, 6_000_000
_PAST_POINTS, _FUTURE_POINTS = 10, 6
_NEWCOMERS_AVERAGED = 200


def forecast(
    net: Network,
    model: str | GrowthFit | None = None,
    *,
    horizon: int | float | str | None = None,
    holdout: bool | int | float | str = False,
    top: int = 10,
    node: str | None = None,
    runs: int | None = None,
    keep: int = 0,
    widen: bool = True,
    start: Moment | date | None = None,
    signed: bool = False,
    regimes: bool = False,
    ends: Ends = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Forecast:
    """The ``top`` likeliest next links and rising hubs, and the network's future statistics.

    The history is continued ``runs`` times. Each future has the mix of newcomers and internal links
    of the recent past, and the law makes its every choice, with its numbers moved by their standard
    errors. A link's chance of being next is exact. Its chance within the horizon is the share of
    the futures that have it, and each band holds 95% of the futures.

    With two modes, every link joins the two sides. Hubs and newcomers' partners are listed for each
    side, and the statistics are those that ``measures.stats`` gives two modes.

    Args:
        net: A network with times.
        model: A fit, or an expression whose open numbers are fitted first. None searches for a law.
        horizon: A count of links, a share of those so far (``0.2`` or ``"20%"``, the default), a
            length of time such as ``"1y"``, or an ISO date.
        holdout: Hide this much of the history's end, forecast it from the rest alone, and fill in
            ``backtest``. True is 20%, and anything else is written as a horizon is.
        top: The rows in each list.
        node: List this node's likeliest links.
        runs: How many futures, at least 40. Default: 400, falling to 40 at 150,000 links.
        keep: How many of them the result's ``futures()`` gives, as networks.
        widen: No law is quite right. So the end of the known history is forecast first, as a
            rehearsal, and the bands are moved and widened by how the law missed it. If False, they
            allow only for chance and for doubt about the law's numbers, as the futures do.
        start: Links up to this time form the starting graph. Default: the earliest time.
        signed: Allow negative weights, as in ``fit``.
        regimes: Find when the law changed, and carry the last regime's forward.
        ends: Whether links end and come back, as in ``simulate``. If they do, ``live_links`` is
            among the statistics, and the kept futures have their ends.
        rng: A seed, or a NumPy generator.
        executor: Grows the futures. Default: local threads.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.growth.simulate("degree", nodes=500, links_per_node=2, internal_links=1, rng=1)
        >>> ahead = gt.growth.forecast(net, "random + degree", horizon=100, top=3, runs=40, rng=1)
        >>> len(ahead.links), ahead.hubs[0].low <= ahead.hubs[0].gain <= ahead.hubs[0].high
        (3, True)
    """
    check_range("top", top, 1)
    if runs is not None and runs < FEWEST_RUNS:
        raise InputError(f"{runs} runs give no 95% band", hint=f"Use {FEWEST_RUNS} or more.")
    most = runs or _MOST_RUNS
    if not 0 <= keep <= most:
        hint = phrase("Keep 0 to {:,}, or raise {runs}.", most)
        raise InputError(f"cannot keep {keep:,} futures", hint=hint)
    if holdout is not False and horizon is not None:
        hint = phrase("Drop {horizon}.")
        raise InputError("a back-test's horizon is what it holds out", hint=hint)
    whole, seed = History(net, start), seed_of(rng)
    whole.roles()
    history, total = whole, len(whole.log.tail)
    if holdout is False:
        stops = None
        extent = Horizon.of(SHARE if horizon is None else horizon, whole)
    else:
        held = links_held_out(SHARE if holdout is True else holdout, whole)
        batch = _backtest.first_held_out(whole, held)
        if isinstance(model, GrowthFit):
            _backtest.refuse_leak(whole, batch, model)
        history = History(net.until(whole.time_of(batch - 1)), start)
        history.roles()
        cut = len(history.log.tail)
        stops = cut + checkpoints(net.links().time[cut:], _FUTURE_POINTS)
        extent = Horizon(total - cut)
    given = None if node is None else _arrival_of(history, node)

    settings: dict[str, Setting] = {
        "model": model.model if isinstance(model, GrowthFit) else model,
        "horizon": horizon,
        "holdout": holdout,
        "top": top,
        "node": None if node is None else str(node),
        "runs": runs,
        "keep": keep,
        "widen": widen,
        "start": as_setting(start),
        "signed": signed,
        "regimes": regimes,
    }
    if not isinstance(model, GrowthFit):
        model = fit_to_run(
            history.network, model, start=start, signed=signed, regimes=regimes, executor=executor
        )
    law = LatestLaw.of(model, history.sides)
    roles: tuple[Role, ...] = whole.roles() if node is None else (*whole.roles(), "internal")
    check_laws(law.laws, roles, net.directed, net.two_mode)
    earliest = _last_regime(history, model)
    ahead, window = extent.reach(history, earliest)
    check_keep(keep, len(history.log.tail), ahead)
    if stops is None:
        stops = _even_stops(history, window, ahead)
    runs = runs or int(np.clip(_LINKS_IN_ALL_RUNS // stops[-1], max(FEWEST_RUNS, keep), _MOST_RUNS))
    *random, sampling, rehearsing = streams(seed, runs + 2)
    live = LiveLinks.of(history, whole, ends, seed, executor)
    settings["ends"] = live is not None
    logs = max(keep, twin_count(None, int(stops[-1]))) if live else keep
    found = _look_ahead(history, whole, law, window, stops, top, given, logs, random, executor)
    if widen:
        random = rehearsing.spawn(min(runs // 2, _rehearsal.RUNS))
        if misses := _rehearsal.rehearse(history, law, ahead, earliest, random, executor):
            found = _rehearsal.widened(found, misses)
    found = _within_reach(found)
    statistics = tuple(
        replace(each, middle=band.middle[-1], low=band.low[-1], high=band.high[-1])
        for each, band in zip(found.statistics, found.course, strict=True)
    )
    found = replace(found, statistics=statistics, provenance=Provenance(settings, seed))
    if live:
        found = live.added_to(found, keep, earliest)
    if holdout is False:
        return found
    return _backtest.judged(found, whole, len(history.times), law.laws, sampling)


def _within_reach(found: Forecast) -> Forecast:
    """No band may give a node more partners than there are nodes to link to."""
    highs = {band.name: np.array(band.high) for band in found.course}
    nodes = highs["nodes"]
    ceilings = {"mean_degree": nodes - 1, "max_degree": nodes - 1, "top_clique": nodes}
    partners: dict[str | None, Floats] = {None: nodes - 1}
    for name, end, other in zip(found.sides or (), ENDS, ENDS[::-1], strict=False):
        partners[name] = highs[f"{other}_nodes"]
        ceilings |= dict.fromkeys((f"{end}_mean_degree", f"{end}_max_degree"), partners[name])
    course = tuple(
        replace(band, high=tuple(np.minimum(band.high, ceilings.get(band.name, np.inf)).tolist()))
        for band in found.course
    )
    room = [max(int(partners[h.side][-1]) - h.degree, math.ceil(h.gain)) for h in found.hubs]
    hubs = (replace(h, high=min(h.high, most)) for h, most in zip(found.hubs, room, strict=True))
    return replace(found, course=course, hubs=tuple(hubs))


def _arrival_of(history: History, label: str) -> int:
    if (found := int(arrivals_of(history, [label])[0])) < 0:
        cause = f"the node {str(label)!r} has no link by {history.time_of(-1)}"
        raise InputError(cause, hint="Name another.")
    return found


def _last_regime(history: History, model: GrowthFit) -> int:
    """Its first batch, if the fit is of this history. Otherwise the first that is scored."""
    starts = history.log.batch_start
    if not model.regimes or model.account.links != starts[-1]:
        return history.scored.start
    first = int(np.searchsorted(starts, starts[-1] - model.regimes[-1].links))
    return min(max(first, history.scored.start), len(history.times) - 1)


def _even_stops(history: History, window: range, ahead: int) -> Ints:
    """No closer than batches are, since the graph is only defined between them."""
    starts = history.log.batch_start
    batches = ahead * len(window) // int(starts[-1] - starts[window.start])
    points = min(max(batches, 1), _FUTURE_POINTS)
    return int(starts[-1]) + np.arange(1, points + 1) * ahead // points


def _look_ahead(
    history: History,
    whole: History,
    law: LatestLaw,
    window: range,
    stops: Ints,
    top: int,
    node: int | None,
    keep: int,
    random: list[np.random.Generator],
    executor: Executor | None,
) -> Forecast:
    """``whole`` only supplies the real statistics that are shown beside the bands."""
    log, name = history.log, history.label_of
    snapshot = Snapshot(history, law.laws).move_to(len(history.times))
    degree = snapshot.degree.astype(np.int64)
    pace = OuterBootstrap.of(history, window)
    futures = Futures(pace, law, history.population, degree, stops, keep)
    if node is not None or history.choices("internal", history.scored):
        futures = replace(futures, watched=likeliest_links(snapshot, top, node))
    pairs, runs = futures.watched, futures.grow(random, executor, "Growing futures")
    hits = np.sum([run.has_link for run in runs], axis=0).tolist()

    past = checkpoints(history.network.links().time, _PAST_POINTS)
    places = np.concatenate([past, stops])
    known = places[places <= len(whole.log.tail)]
    real, exact = measured(whole.log.tail, whole.log.head, len(whole.degree), whole.log.side, known)
    unknown = np.full(len(places) - len(known), np.nan)
    keys = statistics_for(history.sides)
    course = [course_of(key, np.append(real[key], unknown), len(past), runs) for key in keys]
    ahead, now = int(stops[-1]) - len(log.tail), len(past) - 1
    recent_links = len(log.tail) - int(log.batch_start[window.start])
    growths = [run.growth for run in runs if run.growth]
    return Forecast(
        model=law.text(history.sides),
        horizon=ahead,
        now=history.time_of(-1),
        until=time_after(history, window, ahead),
        pace_from=history.time_of(window.start),
        runs=len(runs),
        links=tuple(
            NextLink(name(tail), name(head), float(probability), *share_of(count, len(runs)))
            for tail, head, probability, count in zip(*pairs[:3], hits, strict=True)
        ),
        links_are_exhaustive=pairs.is_exhaustive,
        partners=sum(
            (_next_partners(history, r, snapshot, window, top) for r in history.new_roles), ()
        ),
        hubs=tuple(rising_hubs(history, degree, runs, top)),
        statistics=tuple(_at_horizon(band, now, not len(unknown)) for band in course),
        course=tuple(course),
        top_clique_is_exact=all(exact) and all(run.is_exact for run in runs),
        directed=log.directed,
        clock=history.network.clock,
        kept=KeptFutures.of(history, window, growths) if growths else None,
        internal_links=ahead * history.choices("internal", window) / 2 / recent_links,
        sides=history.sides,
    )


def _at_horizon(band: Band, now: int, is_known: bool) -> StatisticForecast:
    ends = band.middle[-1], band.low[-1], band.high[-1], band.observed[-1] if is_known else None
    return StatisticForecast(band.name, band.observed[now], *ends)


def _next_partners(
    history: History, role: Role, snapshot: Snapshot, window: range, top: int
) -> tuple[Partner, ...]:
    """Where the newcomer's group matters, the probability is a mean over the latest newcomers."""
    sets = history.events[role]
    newcomers = sets.newcomer[sets.batch_start[window.start] :]
    if not len(newcomers):
        return ()
    count = _NEWCOMERS_AVERAGED if snapshot.reads_groups(role) else 1
    newcomers = newcomers[-count:]
    first: Floats = np.zeros(snapshot.old)
    for newcomer in newcomers.tolist():
        first += np.maximum(snapshot.partners(newcomer), 0) / len(newcomers)
    takes_more = np.mean(np.diff(sets.start[sets.batch_start[window.start] :]) > 1)
    either = np.minimum(first + takes_more * snapshot.second_partners(newcomer, first), 1.0)
    nodes = (node for node in largest(either, top).tolist() if either[node] > 0)
    side = history.sides and history.sides[1 - history.log.side[newcomer]]
    return tuple(
        Partner(history.label_of(n), int(snapshot.degree[n]), float(either[n]), side) for n in nodes
    )
