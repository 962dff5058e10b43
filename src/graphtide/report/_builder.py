"""``build``: run each analysis that suits the network, and keep the page whole when one doesn't."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from datetime import date
from functools import cache, partial
from pathlib import PurePath
from typing import Any, TypeVar

from graphtide import changes, growth, io, measures, temporal
from graphtide.core import progress
from graphtide.core.errors import UnsuitableError
from graphtide.core.randomness import Rng, seed_of
from graphtide.network import Moment, Network
from graphtide.report._anonymity import without_names
from graphtide.report._change_section import CHANGES, sudden_changes
from graphtide.report._check_sections import CHOICES, TWINS, real_and_simulated, who_gets_chosen
from graphtide.report._community_section import COMMUNITIES, find_communities, the_communities
from graphtide.report._compiling import compiling_ahead
from graphtide.report._effort import clique_work, forecast_settings, twin_count
from graphtide.report._event_section import (
    EVENTS,
    every_event,
    fit_events,
    hazard_for_twins,
    removals,
)
from graphtide.report._forecast_section import FORECAST, what_comes_next
from graphtide.report._headlines import Headline, headlines_of, leading, of_unsuited
from graphtide.report._law_sections import LAW, the_law, the_regimes, the_rivals
from graphtide.report._lookup import lookup_for
from graphtide.report._page import Finding, Section, readable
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
from graphtide.report._sample import sample_of
from graphtide.results import Result, Text
from graphtide.results.text import counted, listed

Analysis = TypeVar("Analysis", bound=Result)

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
    results: dict[str, Result] = {}
    sections: list[Section] = []
    headlines: list[Headline] = []

    def tell(found: list[Headline]) -> None:
        headlines.extend(found)
        for each in found:
            progress.note(str(each))

    def attempt(
        name: str,
        heading: tuple[str, str],
        analyse: Callable[[], Analysis],
        lay_out: Callable[[Analysis], Section],
    ) -> Analysis | None:
        try:
            results[name] = result = analyse()
        except UnsuitableError as error:
            sections.append(_unsuited(*heading, error, is_main=name == "growth"))
            tell(of_unsuited(heading[0], error.cause))
            return None
        sections.append(lay_out(result))
        tell(headlines_of(name, results))
        return result

    results["info"] = info = io.info(net)
    progress.note(f"{_subtitle(net, info)}.")
    later = ["search"] * (model is None) + ["twins", *["events"] * bool(info.repeats), "forecast"]
    with compiling_ahead(later, net.two_mode):
        results["stats"] = stats = measures.stats(net, work_limit=clique_work(info.links))
        if sample := sample_of(net, start):
            sections.append(sample.section())
        grown = sample.net if sample else net
        watched = grown if sample and sample.has_changes else net
        # The quick analyses go first, so that there is soon something to read.
        attempt(
            "communities",
            COMMUNITIES,
            lambda: find_communities(net, seed, executor),
            the_communities,
        )
        attempt(
            "changes",
            CHANGES,
            lambda: changes.detect(watched, executor=executor),
            partial(sudden_changes, watched),
        )
        attempt("structure", STRUCTURE, lambda: temporal.structure(net, rng=seed), the_structure)
        # Shards would change the last digits, and so what the seed draws.
        fit = partial(growth.fit, regimes=True, rivals=True, executor=executor, sharded=False)
        law = attempt(
            "growth",
            LAW,
            lambda: fit(grown, model, pooled=pooled, start=start, signed=signed),
            the_law,
        )
        replica: dict[str, Any] = {"start": start, "rng": seed, "executor": executor}
        events = cache(partial(fit_events, net, seed, executor))
        hazard = hazard_for_twins(grown, ends, events) if law else False
        if law:
            sections += [the_rivals(law), the_regimes(law)]
            # The checks are of the one law that the page states.
            with_regimes, law = law, replace(law, regimes=(), latest=None)
            count = twin_count(law.account.links) if twins is None else twins
            futures = forecast_settings(law.account.links)
            attempt(
                "goodness",
                CHOICES,
                lambda: growth.goodness_of_fit(grown, law, **replica),
                who_gets_chosen,
            )
            attempt(
                "twins",
                TWINS,
                lambda: growth.twins(grown, law, count=count, ends=hazard, **replica),
                real_and_simulated,
            )
            attempt(
                "forecast",
                FORECAST,
                sample.refuse_forecast
                if sample
                else lambda: growth.forecast(net, with_regimes, ends=hazard, **futures, **replica),
                what_comes_next,
            )
        if unexplained := info.repeats + removals(net):
            attempt("events", EVENTS, events, every_event)
        if "twins" not in results:
            attempt("course", COURSE, lambda: measures.stats_over_time(net), over_time)
        is_split = bool(net.origin and net.origin.added_events)
        account = law.account if law else None
        sections.append(what_was_read(info, account, stats, rows_are_events=not is_split))

        with progress.task("Drawing the network"):
            picture = picture_for(net, results, start, hazard, seed)
            lookup = None if anonymous else lookup_for(net, results, picture, executor)
    order = ("sample", "read", "events", *_ORDER) if 2 * unexplained > info.events else _ORDER
    name = PurePath(info.name).name if info.name else "the network"
    return Report(
        f"How {name} grows",
        _subtitle(net, info) + (f". {sample.sentence()}" if sample else ""),
        tuple(sorted(sections, key=lambda each: order.index(each.anchor))),
        results,
        seed,
        leading(sorted(headlines, key=lambda each: order.index(each.anchor))),
        picture,
        lookup,
        anonymous,
        sample,
    )


def _unsuited(anchor: str, title: str, error: UnsuitableError, *, is_main: bool) -> Section:
    # Without its file, whose folder is not for a page.
    reason = f"This could not be done, because {UnsuitableError(error.cause, hint=error.hint)}"
    findings = [Finding("No growth law.", reason)] if is_main else []
    return Section(anchor, title, [Text(reason, "caution")], findings)


def _subtitle(net: Network, info: io.Info) -> str:
    text = listed([*node_counts(info), counted(info.links, "link")])
    if info.start is None or info.end is None or info.time_kind == "step":
        return text
    first, last = readable([info.start, info.end], net.clock)
    return f"{text}, at one time ({first})" if first == last else f"{text}, from {first} to {last}"
