"""``predict``."""

from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from graphtide.core import progress
from graphtide.core.arrays import Ints
from graphtide.core.checks import check_count, check_range, check_value
from graphtide.core.errors import InputError, UnsuitableError, phrase
from graphtide.core.randomness import Rng, seed_of
from graphtide.events.data.log import EventLog, Pool, closed_sides
from graphtide.events.inference.result import EventFit
from graphtide.events.inference.role_fit import Fitter
from graphtide.events.model.formula import parse, spell
from graphtide.events.model.lengths import spelled_length
from graphtide.events.prediction._cycles import cycles_of
from graphtide.events.prediction._pace import Pace, Rates
from graphtide.events.prediction._panels import panel_of
from graphtide.events.prediction._readings import Chances, Reader
from graphtide.events.prediction._rehearsals import learn, rehearse
from graphtide.events.prediction.forecast_result import EventForecast, PairChance
from graphtide.events.prediction.scoring import as_fitted
from graphtide.network import Network
from graphtide.network.clock import Duration
from graphtide.numerics.blas import one_thread
from graphtide.results import Provenance

MAX_TOP = 1000
_ALL_PAIRS, _RANKED_ROWS, _RIVALS = 100_000, 1_500_000, 64


def predict(
    net: Network,
    model: EventFit | str | None = None,
    *,
    node: Any = None,
    horizon: Duration | None = None,
    top: int = 5,
    min_probability: float = 0.01,
    self_loops: bool | None = None,
    candidates: Pool | None = None,
    covariates: Any = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> EventForecast:
    """The likeliest next partners, and each pair's chance of an event within a horizon.

    A pair's rate comes from the model's choice of a target, the recent pace of the pair and of its
    ends, and the daily and weekly cycles. How these add up over the horizon is learnt by stopping
    the same history at earlier times, and seeing which pairs came.

    Args:
        net: The events. The forecast begins at the last one.
        model: From ``fit``, and then not fitted again, or a formula. By default it is chosen.
        node: The one node to forecast. By default, all.
        horizon: How far to look ahead, up to half the log's span. By default a week, or about a
            twentieth of the span if that is under four weeks or the times have no calendar.
        top: How many old partners, and how many new ones, to list at least for each node.
        min_probability: Further pairs are listed if they have at least this chance.
        self_loops: Whether a node may pick itself. By default as in a fitted model, or else not.
        candidates: As for ``fit``.
        covariates: As for ``fit``.
        rng: A seed or a generator, for the samples.
        executor: Where parallel work runs.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.Network.from_arrays("abcd", [0, 2] * 40, [1, 3] * 40, directed=True)
        >>> first = gt.events.predict(net, "inertia", node="a", horizon=4, rng=1).pairs[0]
        >>> first.target, first.probability > 0.9
        ('b', True)
    """
    check_count("top", top, 1, MAX_TOP)
    check_range("min_probability", min_probability, 0, 1)
    seed = seed_of(rng)
    if isinstance(model, EventFit):
        log = _log_as_fitted(net, model, self_loops, candidates, covariates)
    else:
        closed = closed_sides(net, candidates)
        log = EventLog(net, self_loops=bool(self_loops), closed=closed, covariates=covariates)
    asked = None if node is None else log.net.index_of(node)
    pace = Pace(log, _horizon(log, horizon))
    settings = {
        "model": model.model if isinstance(model, EventFit) else model,
        "node": None if node is None else str(node),
        "horizon": None if horizon is None else str(horizon),
        "top": top,
        "min_probability": min_probability,
        "self_loops": self_loops,
        "candidates": candidates,
    }
    with one_thread():
        if isinstance(model, EventFit):
            formula = model.model
        else:
            parts = Fitter(log, None, seed, executor).fit_all(
                None if model is None else parse(model)
            )
            formula = spell({part.account.role: part.terms for part in parts})
        reader, random = Reader(pace, formula, executor), np.random.default_rng(seed)
        with progress.task("Rehearsing at earlier times"):
            rehearsals = rehearse(reader, random)
            rate_model = learn(rehearsals)
        with progress.task("Forecasting the pairs"):
            rates = pace.rates(pace.time[-1])
            rule = partial(rate_model.chances, pace, rates)
            keys = _keys(reader, rates, rule, asked, top, random)
            chances = _chances(reader, rates, rule, keys, asked, random)
    clock, last = net.clock, pace.time[-1]
    return EventForecast(
        pairs=_listed(log, chances, asked, top, min_probability),
        node=None if asked is None else log.net.labels[asked],
        start=clock.show(last),
        end=clock.show(last + pace.horizon),
        horizon=pace.horizon / clock.per_length,
        expected_repeats=float(chances.filter(~pl.col("new"))["probability"].sum()),
        daily=tuple(pace.cycles.daily.tolist()),
        weekly=tuple(pace.cycles.weekly.tolist()),
        rehearsals=len(rehearsals),
        model=formula,
        directed=log.directed,
        clock=clock,
        provenance=Provenance(settings, seed),
    )


def _log_as_fitted(
    net: Network, model: EventFit, self_loops: bool | None, candidates: Pool | None, covariates: Any
) -> EventLog:
    is_same = candidates is None or closed_sides(net, candidates) == model.listed
    if not is_same or self_loops not in (None, model.self_loops):
        hint = phrase("Leave out {self_loops} and {candidates}, or fit the model with them.")
        raise InputError("the model was fitted to other candidates", hint=hint)
    return EventLog(
        as_fitted(net, model),
        self_loops=model.self_loops,
        closed=model.listed,
        covariates=covariates,
    )


def _horizon(log: EventLog, horizon: Duration | None) -> int | float:
    """In stored units, and whole where the times are."""
    clock, time = log.net.clock, log.net.time
    if not log.span:
        raise UnsuitableError("all the events are at one time, so they show no pace")
    shortest = np.diff(np.unique(time)).min().item()
    length: int | float
    if horizon is not None:
        length = clock.duration(horizon)
        last = time[-1].item()
        is_felt = length > log.span or last + length > last
        check_value("horizon", horizon, is_felt, "a length above zero")
    else:
        length = 7 * 86_400 * (clock.per_second or 1)
        is_calendar = clock.per_second or cycles_of(clock, time).daily.std() > 0
        if not is_calendar or log.span < 4 * length:
            length = clock.duration(spelled_length(clock, log.span / 20))
        length = max(length, shortest)
    if length > log.span / 2:
        raise UnsuitableError(
            "the horizon is over half as long as the log, which leaves no room to rehearse it",
            hint=phrase("Give a {horizon} of under {}.", spelled_length(clock, log.span / 2, 3)),
        )
    return int(length) if length == int(length) else length


def _keys(
    reader: Reader,
    rates: Rates,
    rule: Chances,
    node: int | None,
    top: int,
    rng: np.random.Generator,
) -> Ints:
    """The pairs to forecast: all of one node's, or those that have met and the likeliest others."""
    pace, log, cut = reader.pace, reader.pace.log, reader.pace.time[-1]
    sources, targets = pace.candidates(cut, 0), pace.candidates(cut, log.target_side)
    if not (len(sources) and len(targets)):
        raise UnsuitableError("every node's spell has ended by the last event")
    if node is None and len(sources) * len(targets) <= _ALL_PAIRS:
        keys = pace.key(sources[:, None], targets).ravel()
    elif node is None:
        # The most active sources rank every target, and the rest a sample of the likely ones.
        ranked = sources[np.argsort(-rates.sent[2, sources], kind="stable")]
        busy, quiet = np.split(ranked, [_RANKED_ROWS // len(targets)])
        keys = np.concatenate(
            [
                pace.keys[np.isin(pace.source, sources) & np.isin(pace.target, targets)],
                reader.best_strangers(busy, 2 * top, 0, chances=rule, seed=seed_of(rng)),
                reader.best_strangers(
                    quiet, top, max(_RIVALS, 4 * top), chances=rule, seed=seed_of(rng)
                ),
            ]
        )
    elif node in sources:
        keys = pace.key(np.array([node]), targets)
    elif node in targets:
        keys = pace.key(sources, np.array([node]))
    else:
        cause = f"{log.net.labels[node]!r} has had no event with another node, or has left"
        raise UnsuitableError(cause)
    source, target = np.divmod(keys, pace.nodes)
    keys = keys[(source != target) | log.self_loops]
    return np.unique(keys if log.directed else [keys, pace.reversed(keys)])


def _chances(
    reader: Reader,
    rates: Rates,
    rule: Chances,
    keys: Ints,
    node: int | None,
    rng: np.random.Generator,
) -> pl.DataFrame:
    pace, log, cut = reader.pace, reader.pace.log, reader.pace.time[-1]
    source, target = np.divmod(keys, pace.nodes)
    panel = panel_of(pace, cut, rates, np.unique(source), rng)
    [reading] = reader.read([panel.with_pairs(source, target)])
    chance = rule(source, target, reading[len(panel.source) :])
    is_new = rates.bursts[pace.place(source, target)] == 0
    frame = pl.DataFrame({"source": source, "target": target, "probability": chance, "new": is_new})
    if log.directed:
        return frame
    # Each end has given its own view of the pair.
    mean = (chance + chance[np.searchsorted(keys, pace.reversed(keys))]) / 2
    is_kept = source <= target if node is None else source == node
    return frame.with_columns(probability=mean).filter(is_kept)


def _listed(
    log: EventLog, chances: pl.DataFrame, node: int | None, top: int, least: float
) -> tuple[PairChance, ...]:
    def is_among_best(ends: Ints) -> pl.Series:
        place = pl.int_range(pl.len()).over("end", "new")
        return chances.select("new", end=ends).select(place < top).to_series()

    chances = chances.sort("probability", "source", "target", descending=[True, False, False])
    source, target = chances["source"].to_numpy(), chances["target"].to_numpy()
    is_best = is_among_best(source if node is None else np.zeros_like(source))
    if node is None and not log.directed:
        is_best |= is_among_best(target)
    kept = chances.filter(is_best | (pl.col("probability") >= least))
    names = (log.net.labels.gather(kept[end]) for end in ("source", "target"))
    return tuple(map(PairChance, *names, kept["probability"], kept["new"]))
