"""``build``: run each analysis that suits the network, and keep the page whole when one doesn't."""

from concurrent.futures import Executor
from dataclasses import replace
from datetime import date
from functools import cache, partial
from pathlib import PurePath
from typing import Any

from graphtide import changes, growth, io, measures, temporal
from graphtide.core import progress
from graphtide.core.randomness import Rng, seed_of
from graphtide.events import LinkEnds
from graphtide.network import Moment, Network
from graphtide.report._anonymity import without_names
from graphtide.report._change_section import CHANGES, sudden_changes
from graphtide.report._check_sections import CHOICES, TWINS, real_and_simulated, who_gets_chosen
from graphtide.report._community_section import COMMUNITIES, find_communities, the_communities
from graphtide.report._compiling import compiling_ahead
from graphtide.report._draft import Draft
from graphtide.report._effort import clique_work, forecast_settings, twin_count
from graphtide.report._event_section import (
    EVENTS,
    every_event,
    fit_events,
    hazard_for_twins,
    removals,
)
from graphtide.report._forecast_section import FORECAST, what_comes_next
from graphtide.report._headlines import leading
from graphtide.report._law_sections import LAW, the_law, the_regimes, the_rivals
from graphtide.report._lookup import lookup_for
from graphtide.report._page import readable
from graphtide.report._picture import picture_for
from graphtide.report._reading_section import (
    COURSE,
    STRUCTURE,
    node_counts,
    over_time,
    the_structure,
    what_was_read,
)
from graphtide.report._report import Report
from graphtide.report._sample import Sample, sample_of
from graphtide.results.text import counted, listed

_ORDER = (
    *("sample", "read", "law", "rivals", "regimes", "attachment", "twins", "forecast", "events"),
    *("course", "structure", "communities", "changes"),
)
"""Of the sections on the page, which is not that of the work."""


def build(
    net: Network,
    model: str | growth.GrowthFit | None = None,
    *,
    pooled: bool = False,
    start: Moment | date | None = None,
    signed: bool = False,
    twins: int | None = None,
    ends: bool | None = None,
    anonymous: bool = False,
    rng: Rng = None,
    executor: Executor | None = None,
) -> Report:
    """Fit the network's growth law, check it, and explain both in plain words on one page.

    The page opens with a few findings and a picture of the network, and a reader can look a node
    up. It also covers the network's structure, communities and sudden changes. An analysis that
    does not suit the data says why in its section, and the rest still appears. The report's
    ``save`` writes the page, and its ``results`` hold each analysis by name. From two million links
    on, the law is learnt and checked on the first million, which ``sample`` records.

    Args:
        net: The network, with the time of each link.
        model: A formula or an earlier fit. By default, a law is searched for.
        pooled: Whether newcomers and links between old nodes share one law.
        start: The links up to this time form the starting graph, and are not scored.
        signed: Whether a term's weight may be negative.
        twins: How many networks to simulate from the law, to set beside the real one.
        ends: Whether links end in twins and futures. By default, if the history has removals.
        anonymous: Whether to leave out the names of the nodes and of the file, and the values of
            attributes, from the page and the results. The page then has no look-up.
        rng: A seed or a generator.
        executor: Where parallel work runs.

    Examples:
        >>> import graphtide as gt
        >>> net = gt.generators.barabasi_albert(40, 2, rng=1)
        >>> report = gt.report.build(net, "degree", twins=4, rng=1)
        >>> report.results["stats"].nodes
        40
    """
    seed = seed_of(rng)
    net = without_names(net, model, seed) if anonymous else net
    info = io.info(net)
    draft = Draft({"info": info})
    progress.note(f"{_subtitle(net, info)}.")
    later = ["search"] * (model is None) + ["twins", *["events"] * bool(info.repeats), "forecast"]
    with compiling_ahead(later, net.two_mode):
        draft.results["stats"] = stats = measures.stats(net, work_limit=clique_work(info.links))
        if sample := sample_of(net, start):
            draft.sections.append(sample.section())
        grown = sample.net if sample else net
        # The quick analyses go first, so that there is soon something to read.
        _describe(draft, net, grown if sample and sample.has_changes else net, seed, executor)
        # Shards would change the last digits, and so what the seed draws.
        fit = partial(growth.fit, regimes=True, rivals=True, executor=executor, sharded=False)
        search = partial(fit, grown, model, pooled=pooled, start=start, signed=signed)
        law = draft.attempt("growth", LAW, search, the_law)
        events = cache(partial(fit_events, net, seed, executor))
        hazard = hazard_for_twins(grown, ends, events) if law else False
        if law:
            draft.sections += [the_rivals(law), the_regimes(law)]
            replica = {"start": start, "rng": seed, "executor": executor}
            _simulate(draft, grown, law, sample, twins, hazard, replica)
        if unexplained := info.repeats + removals(net):
            draft.attempt("events", EVENTS, events, every_event)
        if "twins" not in draft.results:
            draft.attempt("course", COURSE, partial(measures.stats_over_time, net), over_time)
        is_split = bool(net.origin and net.origin.added_events)
        account = law.account if law else None
        draft.sections.append(what_was_read(info, account, stats, rows_are_events=not is_split))

        with progress.task("Drawing the network"):
            picture = picture_for(net, draft.results, start, hazard, seed)
            lookup = None if anonymous else lookup_for(net, draft.results, picture, executor)
    order = ("sample", "read", "events", *_ORDER) if 2 * unexplained > info.events else _ORDER
    name = PurePath(info.name).name if info.name else "the network"
    return Report(
        f"How {name} grows",
        _subtitle(net, info) + (f". {sample.sentence()}" if sample else ""),
        tuple(sorted(draft.sections, key=lambda each: order.index(each.anchor))),
        draft.results,
        seed,
        leading(sorted(draft.headlines, key=lambda each: order.index(each.anchor))),
        picture,
        lookup,
        anonymous,
        sample,
    )


def _describe(
    draft: Draft, net: Network, watched: Network, seed: int, executor: Executor | None
) -> None:
    """What needs no law. Sudden changes are sought in ``watched``."""
    groups = partial(find_communities, net, seed, executor)
    draft.attempt("communities", COMMUNITIES, groups, the_communities)
    detect = partial(changes.detect, watched, executor=executor)
    draft.attempt("changes", CHANGES, detect, partial(sudden_changes, watched))
    draft.attempt("structure", STRUCTURE, partial(temporal.structure, net, rng=seed), the_structure)


def _simulate(
    draft: Draft,
    net: Network,
    law: growth.GrowthFit,
    sample: Sample | None,
    twins: int | None,
    ends: bool | LinkEnds | None,
    replica: dict[str, Any],
) -> None:
    """Replay the past under the one law that the page states, and grow futures by the latest."""
    stated, links = replace(law, regimes=(), latest=None), law.account.links
    goodness = partial(growth.goodness_of_fit, net, stated, **replica)
    draft.attempt("goodness", CHOICES, goodness, who_gets_chosen)
    count = twin_count(links) if twins is None else twins
    replay = partial(growth.twins, net, stated, count=count, ends=ends, **replica)
    draft.attempt("twins", TWINS, replay, real_and_simulated)
    ahead = partial(growth.forecast, net, law, ends=ends, **forecast_settings(links), **replica)
    forecast = sample.refuse_forecast if sample else ahead
    draft.attempt("forecast", FORECAST, forecast, what_comes_next)


def _subtitle(net: Network, info: io.Info) -> str:
    text = listed([*node_counts(info), counted(info.links, "link")])
    if info.start is None or info.end is None or info.time_kind == "step":
        return text
    first, last = readable([info.start, info.end], net.clock)
    return f"{text}, at one time ({first})" if first == last else f"{text}, from {first} to {last}"
