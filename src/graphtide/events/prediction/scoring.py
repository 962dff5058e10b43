"""``score``."""

import re
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from graphtide.core import progress
from graphtide.core.arrays import Floats
from graphtide.core.errors import InputError, phrase
from graphtide.events.data.log import EventLog, Questions
from graphtide.events.data.sweep import Measured, sweep
from graphtide.events.inference.result import EventFit
from graphtide.events.model.formula import effect_of, parse
from graphtide.events.prediction._probabilities import Predictor, distinct_questions, rows_of
from graphtide.io.networks.pair_tables import read_pairs
from graphtide.network import Moment, Network
from graphtide.results import Chart, Description, Result, TextTable, alt, charts
from graphtide.results.text import counted, number

_SHOWN = 10


@dataclass(frozen=True, kw_only=True)
class PairScores(Result):
    """What ``events.score`` returns. Each field has a value a row, in the order given."""

    kind = "pair_scores"
    page_title = "The probability of each pair"

    source: tuple[str, ...]
    target: tuple[str, ...]
    time: tuple[Moment, ...]
    probability: tuple[float, ...]
    """That an event of this source at this time has this target."""

    def _describe(self) -> Description:
        yield f"Scored {counted(len(self.time), 'row')}, each from the events before its time."
        rows = [(s, t, str(at), number(p)) for s, t, at, p in self.to_frame().head(_SHOWN).rows()]
        yield TextTable(("source", "target", "time", "probability"), rows, left=3)

    def to_frame(self) -> pl.DataFrame:
        """The rows, with their probabilities."""
        names = "source", "target", "time", "probability"
        return pl.DataFrame({name: getattr(self, name) for name in names}, strict=False)

    def plot(self) -> Chart:
        """How many rows have each probability."""
        counts, edges = np.histogram(self.probability, 20, (0, 1))
        data = charts.records(
            low=edges[:-1].tolist(), high=edges[1:].tolist(), rows=counts.tolist()
        )
        bars = charts.chart_of(data).mark_bar(color=charts.MODELLED)
        chart = bars.encode(
            alt.X("low:Q", title="probability", bin="binned"), x2="high:Q", y="rows:Q"
        )
        return charts.finished(chart, "The rows' probabilities", "", width=400, height=200)


def predictor_of(log: EventLog, model: str) -> Predictor:
    """A model of pairs serves too: given the source, the rest of it picks the target."""
    formula = parse(model) if model else {}
    role = next((each for each in ("target", "pair") if each in formula), None)
    if role is None:
        raise InputError("the model picks no target", hint="Fit one for the role target.")
    terms, setting = formula[role], log.setting(role)
    return Predictor([effect_of(each, setting) for each in terms], [t.weight or 0.0 for t in terms])


def score(
    net: Network,
    model: EventFit,
    pairs: Any,
    *,
    covariates: Any = None,
    executor: Executor | None = None,
) -> PairScores:
    """The probability that an event of each row's source, at its time, has its target.

    Only the events strictly before a row count, and nothing is fitted again. The nodes not yet seen
    share the newcomer's probability. They are taken to be as many as those seen, or as many as the
    rows name for that source and time if that is more.

    Args:
        net: The events, which may go on past those that the model was fitted to.
        model: From ``fit``, or from ``graphtide.load``.
        pairs: A table of ``source``, ``target`` and ``time``, which is read as the events were.
        covariates: The table of pairs that the model needs, if any.
        executor: Where parallel work runs.

    Examples:
        >>> import graphtide as gt
        >>> import polars as pl
        >>> net = gt.Network.from_arrays("abc", [0, 1], [1, 2], directed=True)
        >>> model = gt.events.fit(net, "1.0986123*reciprocity", candidates="all")
        >>> rows = pl.DataFrame({"source": ["b", "b"], "target": ["a", "c"], "time": [2, 2]})
        >>> [round(each, 2) for each in gt.events.score(net, model, rows).probability]
        [0.75, 0.25]
    """
    log = EventLog(
        as_fitted(net, model),
        self_loops=model.self_loops,
        closed=model.listed,
        covariates=covariates,
    )
    predictor, asked = predictor_of(log, model.model), read_pairs(log.net, pairs, timed=True)
    if model.listed[1]:
        fault, hint = "is none of the candidates", phrase("Add it to {nodes_file}.")
        asked.table.refuse(asked.columns[1], pl.Series(asked.target < 0), fault, hint)
    if strangers := int(((asked.source < 0) | (asked.target < 0)).sum()):
        progress.note(f"A node of {counted(strangers, 'row')} has no event, and is taken as new.")
    first, question = distinct_questions(asked.source, asked.time)
    by_question = np.argsort(question, kind="stable")
    sorted_questions = question[by_question]

    def use(block: Measured) -> Floats:
        span = np.searchsorted(sorted_questions, [block.first, block.first + len(block.size)])
        rows = by_question[slice(*span)]
        choice, source, target = (
            question[rows] - block.first,
            asked.source[rows],
            asked.target[rows],
        )
        found = np.append(np.exp(predictor.log_probabilities(block)), 0.0)
        is_barred = (source == target) & (not model.self_loops)
        at = np.where(target < 0, -1, rows_of(block, choice, target.clip(0)))
        is_new = (at < 0) & ~is_barred
        named = np.unique(np.stack([choice[is_new], target[is_new]]), axis=1)[0]
        unseen = np.maximum(block.size - 1, np.bincount(named, minlength=len(block.size))).clip(1)
        share = found[rows_of(block, choice, np.full(len(rows), -1))] / unseen[choice]
        return np.where(is_new, share, found[at])

    sources = asked.source[first].clip(-1)
    questions = Questions(sources, np.full(len(first), -1), asked.time[first])
    parts = sweep(
        log, "target", predictor.effects, questions, use, observed=False, executor=executor
    )
    probability = np.empty(len(question))
    probability[by_question] = np.concatenate(parts)
    source, target = (tuple(asked.table.names(column)) for column in asked.columns[:2])
    time = tuple(map(asked.clock.show, asked.time.tolist()))
    return PairScores(
        source=source, target=target, time=time, probability=tuple(probability.tolist())
    )


def as_fitted(net: Network, model: EventFit) -> Network:
    """Read with the model's direction. What can't be read as the model was is refused."""
    if net.two_mode != model.two_mode:
        cause = f"the model was fitted to {'two modes' if model.two_mode else 'one mode'}"
        raise InputError(cause, hint=phrase("Use {two_mode:{}}.", model.two_mode))
    had_table = model.provenance.settings.get("candidates") is None and any(model.listed)
    if had_table and net.roster is None and net.spells is None:
        cause = "the model chose among the nodes of a table"
        raise InputError(cause, hint=phrase("Give it as {nodes_file}."))
    is_absolute = net.clock.zoned or net.clock.unix_per_second is not None
    reads_clock = re.search(r"\b(hours\(|weekend\b)", model.model)
    if reads_clock and is_absolute and net.clock.zone != model.clock.zone:
        zone = model.clock.zone or "UTC"
        cause = f"the model's hours and days are those of {zone}"
        raise InputError(cause, hint=phrase("Use {time_zone:{}}.", zone))
    return net.as_directed() if model.directed else net.as_undirected()
