"""``evaluate``: the Temporal Graph Benchmark's protocol, on any log."""

from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np

from graphtide.core import progress
from graphtide.core.arrays import Bools, Floats, Ints
from graphtide.core.errors import UnsuitableError
from graphtide.core.randomness import Rng, seed_of
from graphtide.events.data.log import EventLog, Pool, Questions, closed_sides
from graphtide.events.data.sweep import Measured, sweep
from graphtide.events.inference.fitting import event_fit
from graphtide.events.inference.role_fit import Fitter
from graphtide.events.model.effect import Effect
from graphtide.events.model.formula import parse
from graphtide.events.model.statistics import Count, Memory
from graphtide.events.prediction._probabilities import Predictor, distinct_questions, rows_of
from graphtide.events.prediction._rankings import CalibrationBin, rank_score
from graphtide.events.prediction.evaluation_result import EventEvaluation
from graphtide.events.prediction.scoring import predictor_of
from graphtide.network import Network
from graphtide.numerics.blas import one_thread
from graphtide.results import Provenance, Setting

CUTS = 0.7, 0.85
_MOST_ROWS, _FEWEST_QUESTIONS = 60_000_000, 200
_BASELINES = "EdgeBank", "EdgeBank, windowed", "recency", "popularity"
_EDGES = np.array([0, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 1])
_ELAPSED = Count("pair", memory=Memory("last"))


def evaluate(
    net: Network,
    model: str | None = None,
    *,
    self_loops: bool = False,
    candidates: Pool | None = None,
    covariates: Any = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> EventEvaluation:
    """Rank the target of each of the last 15% of events, by a model and by plain baselines.

    The weights are fitted to the first 70%, and the effects are chosen on the next 15%. Test events
    join the history as they pass, but the weights stay as they are. A real target is ranked among
    all the nodes, less the source's other targets at that time, and a tie counts half.

    Args:
        net: The events.
        model: A formula, as for ``fit``. By default the effects are chosen.
        self_loops: Whether a node may pick itself. By default such events are set aside.
        candidates: As for ``fit``.
        covariates: As for ``fit``.
        rng: A seed or a generator, for the samples.
        executor: Where parallel work runs.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.Network.from_arrays("abcd", [0, 2] * 20, [1, 3] * 20, directed=True)
        >>> gt.events.evaluate(net, "inertia", rng=1).mrr
        1.0

    References:
        Huang and others (2023), "Temporal Graph Benchmark for machine learning on temporal graphs".
    """
    formula = None if model is None else parse(model)
    if formula == {}:
        hint = "Add the role target, or see the held-out likelihood of events ends."
        raise UnsuitableError("the role end ranks no targets", hint=hint)
    closed = closed_sides(net, candidates)
    log = EventLog(net, self_loops=self_loops, closed=closed, covariates=covariates)
    trained, tuned = np.quantile(log.net.time, CUTS, method="lower")
    if tuned == log.net.time[-1]:
        raise UnsuitableError(
            "over 15% of the events are at the last time, so none is left to test"
        )
    # Even the time scales that are tried must owe nothing to the test part.
    fitter = Fitter(log.until(tuned), None, seed_of(rng), executor)

    def until(role: Any, time: Any) -> Questions:
        return (observed := log.observed(role)).select(observed.time <= time)

    with one_thread():
        if formula is None:
            parts = [fitter.search(until("target", tuned), trained, refit=False)]
        else:
            parts = [
                fitter.fit(role, terms, until(role, trained)) for role, terms in formula.items()
            ]
    settings: dict[str, Setting] = {
        "model": model,
        "self_loops": self_loops,
        "candidates": candidates,
    }
    fitted = event_fit(log, parts, Provenance(settings, fitter.seed))
    test = log.both_ways.select(log.both_ways.time > tuned)
    ranked = rank_targets(log, predictor_of(log, fitted.model), test, fitter.seed, executor)
    own, *others = (
        rank_score(name, ranks, ranked.is_repeat)
        for name, ranks in zip(("the model", *_BASELINES), ranked.ranks, strict=True)
    )
    count, stated, came = ranked.tallies.tolist()
    return EventEvaluation(
        mrr=own.mrr,
        hits_at_10=own.hits_at_10,
        ranks=own,
        baselines=tuple(others),
        calibration=tuple(
            CalibrationBin(low, high, round(rows), total / rows, real / rows)
            for low, high, rows, total, real in zip(
                _EDGES.tolist(), _EDGES[1:].tolist(), count, stated, came, strict=False
            )
            if rows
        ),
        events=len(ranked.is_repeat),
        test_events=len(test.time),
        repeated=float(ranked.is_repeat.mean()),
        targets=_target_count(log),
        trained_until=net.clock.show(trained),
        tuned_until=net.clock.show(tuned),
        fit=fitted,
        provenance=fitted.provenance,
    )


class Ranked(NamedTuple):
    ranks: Floats
    """By method and event."""
    is_repeat: Bools
    tallies: Floats
    """For each bin of probability: its candidates, their total probability, and how many came."""


def _target_count(log: EventLog) -> int:
    return int(np.count_nonzero(log.side == log.target_side))


def rank_targets(
    log: EventLog, predictor: Predictor, test: Questions, seed: int, executor: Executor | None
) -> Ranked:
    """By the model, and then by each baseline."""
    # In the order of the questions, so that each block's events lie together.
    test = test.select(np.lexsort((test.source, test.time)))
    first, question = distinct_questions(test.source, test.time)
    if len(first) > (most := max(_MOST_ROWS // _target_count(log), _FEWEST_QUESTIONS)):
        kept = np.random.default_rng(seed).choice(len(first), most, replace=False)
        test = test.select(np.isin(question, kept))
        first, question = distinct_questions(test.source, test.time)
    window = (1 - CUTS[1]) * log.span
    popular = Count("received", "target", Memory("half-life", log.span / 100))

    def use(block: Measured) -> Ranked:
        events = slice(*np.searchsorted(question, [block.first, block.first + len(block.size)]))
        choice, target, rows = question[events] - block.first, test.target[events], block.rows
        own, elapsed = predictor.log_probabilities(block), rows.statistics[_ELAPSED]
        at, newcomer = rows_of(block, choice, target), rows.target < 0
        truth = np.where(at < 0, rows_of(block, choice, np.full(len(at), -1)), at)
        tallies = _tallies(np.exp(own), rows.choice, choice, truth)
        # Each row counts for the nodes that it stands for, less the real targets.
        barred = not (log.self_loops or log.net.two_mode)
        unseen = (_target_count(log) - barred - (block.size - 1))[rows.choice[newcomer]]
        rivals = np.ones(len(own))
        rivals[newcomer] = unseen
        np.subtract.at(
            rivals, truth[np.unique(choice * log.net.node_count + target, return_index=True)[1]], 1
        )
        own[newcomer] -= np.log(np.maximum(block.size - 1, 1))[rows.choice[newcomer]]
        methods = own, np.isfinite(elapsed), elapsed <= window, -elapsed, rows.statistics[popular]
        ranks = _ranks(np.stack(methods), rivals, block.start, choice, truth)
        return Ranked(ranks, np.isfinite(elapsed[truth]), tallies)

    effects = [*predictor.effects, Effect(lambda rows: rows.choice, (_ELAPSED, popular))]
    with progress.task("Ranking the later events"):
        parts = sweep(
            log, "target", effects, test.select(first), use, observed=False, executor=executor
        )
    ranks, is_repeat, tallies = zip(*parts, strict=True)
    return Ranked(np.concatenate(ranks, axis=1), np.concatenate(is_repeat), np.sum(tallies, axis=0))


def _ranks(scores: Floats, rivals: Floats, start: Ints, choice: Ints, truth: Ints) -> Floats:
    ranks = np.empty((len(scores), len(truth)))
    for event, (at, row) in enumerate(zip(choice.tolist(), truth.tolist(), strict=True)):
        rows = slice(start[at], start[at + 1])
        others, own = scores[:, rows], scores[:, row : row + 1]
        ranks[:, event] = 1 + (((others > own) + 0.5 * (others == own)) * rivals[rows]).sum(1)
    return ranks


def _tallies(probability: Floats, row_choice: Ints, choice: Ints, truth: Ints) -> Floats:
    """A source with several events at one time made that choice several times."""
    times, bins = np.bincount(choice)[row_choice], np.searchsorted(_EDGES[1:-1], probability)
    size = len(_EDGES) - 1
    came = np.bincount(bins[truth], minlength=size)
    return np.stack(
        [np.bincount(bins, times, size), np.bincount(bins, times * probability, size), came]
    )
