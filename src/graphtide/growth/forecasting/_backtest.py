"""Holding out the end of a history, and setting a forecast beside it."""

import math
from dataclasses import replace

import numpy as np

from graphtide.core import progress
from graphtide.core.errors import InputError, UnsuitableError, phrase
from graphtide.growth.data.history import History
from graphtide.growth.drawing.simulator import Laws, law_for
from graphtide.growth.forecasting._probabilities import largest
from graphtide.growth.forecasting._ranking import rank_links, rankings
from graphtide.growth.forecasting._records import Backtest, RivalScore
from graphtide.growth.forecasting._result import Forecast
from graphtide.growth.forecasting._runs import (
    arrivals_of,
    gains_since,
    holds,
    on_each_side,
    with_real_gains,
)
from graphtide.growth.inference.result import GrowthFit
from graphtide.growth.likelihood.objective import log_likelihood, random_log_likelihood
from graphtide.growth.simulation.stages import stages_of
from graphtide.results.text import counted

RIVALS = ("degree", "pfp(0.048)")


def first_held_out(history: History, links: int) -> int:
    """The batch at the last time boundary that leaves at least ``links`` after it."""
    starts = history.log.batch_start
    batch = int(np.searchsorted(starts, int(starts[-1]) - links, "right")) - 1
    if batch <= history.scored.start:
        raise UnsuitableError(
            f"holding out the last {counted(links, 'link')} leaves no growth to learn from",
            hint=phrase("Give a smaller {holdout}, or finer times."),
        )
    if not any(
        history.choices(role, range(batch, len(history.times))) for role in history.all_roles
    ):
        raise UnsuitableError(
            "every held-out link joins two newcomers, so there is no choice to predict",
            hint=phrase("Give a larger {holdout}."),
        )
    return batch


def refuse_leak(history: History, batch: int, fit: GrowthFit) -> None:
    """A law that was fitted to these very links, past the cut, has seen the answers."""
    log, seen = history.log, fit.account
    if not batch < seen.times <= len(history.times):
        return
    size = log.batch_nodes[seen.times], log.batch_start[seen.times]
    learnt = fit.provenance.settings.get("model") is None or any(
        part.fitted_numbers for part in fit.roles
    )
    if learnt and size == (seen.nodes, seen.links):
        raise InputError(
            "this law was fitted to the links that are to be held out",
            hint="Give its terms as an expression, or no model, to fit the earlier links alone.",
        )


def held_out_c0(history: History, laws: Laws, later: range) -> float:
    roles = tuple(role for role in history.all_roles if history.choices(role, later))
    value = sum(log_likelihood(history, law_for(laws, role), (role,), later) for role in roles)
    gain = value - random_log_likelihood(history, roles, later)
    choices = sum(history.choices(role, later) for role in roles)
    # Signed weights can make a later probability negative, which is none.
    return 0.0 if math.isnan(gain) else math.exp(gain / choices)


def judged(
    forecast: Forecast, history: History, batch: int, laws: Laws, rng: np.random.Generator
) -> Forecast:
    """The forecast that was made before ``batch``, with what really came."""
    log, later = history.log, range(batch, len(history.times))
    cut = int(log.batch_start[batch])
    sources = arrivals_of(history, [link.source for link in forecast.links])
    targets = arrivals_of(history, [link.target for link in forecast.links])
    came = holds(log.tail[cut:], log.head[cut:], sources, targets, log.directed).tolist()
    degree, gain = gains_since(history, batch)
    hubs = with_real_gains(forecast.hubs, history, gain)
    found = by_degree = 0
    for side, own in zip(history.sides or [None], on_each_side(log.side, len(degree)), strict=True):
        if listed := [hub.observed or 0 for hub in hubs if hub.side == side]:
            enough = max(int(np.sort(gain[own])[-len(listed)]), 1)
            found += sum(real >= enough for real in listed)
            most_linked = own[largest(degree[own].astype(np.float64), len(listed))]
            by_degree += int((gain[most_linked] >= enough).sum())
    with progress.task("Ranking the held-out links"):
        ranks = rank_links(history, laws, batch, rng)
    backtest = Backtest(
        history.time_of(batch),
        history.time_of(-1),
        sum(history.choices(role, later) for role in history.all_roles),
        held_out_c0(history, laws, later),
        tuple(
            RivalScore(
                each, held_out_c0(history, stages_of(each, sides=history.sides)[0].laws, later)
            )
            for each in RIVALS
        ),
        rankings(ranks),
        len(ranks.reciprocal),
        ranks.of,
        sum(came) / len(came) if came else None,
        sum(hub.low <= (hub.observed or 0) <= hub.high for hub in hubs),
        found,
        by_degree,
    )
    links = (replace(link, appeared=hit) for link, hit in zip(forecast.links, came, strict=True))
    return replace(forecast, links=tuple(links), hubs=hubs, backtest=backtest)
