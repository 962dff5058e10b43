"""From updates and reports to outages."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from statistics import median_low
from typing import Any

import numpy as np
import polars as pl

from graphtide.core import progress
from graphtide.core.checks import check_above, check_range, check_value
from graphtide.core.keywords import checks_keywords
from graphtide.io import TableOptions
from graphtide.network import Clock, Moment
from graphtide.network.clock import Duration
from graphtide.results import Provenance
from graphtide.results.text import counted
from graphtide.states.outage import _logistic
from graphtide.states.outage._episodes import Episode, clusters_of, cut_short, episodes_of
from graphtide.states.outage._formats import Updates, read_updates
from graphtide.states.outage._origins import Origins
from graphtide.states.outage._prefixes import Nesting, unserved
from graphtide.states.outage._records import Outage, OutageCluster, OutageReport, Reset, Unobserved
from graphtide.states.outage._replay import Replay
from graphtide.states.outage._resets import with_resets
from graphtide.states.outage._result import Outages
from graphtide.states.outage._selection import origins_asked, prefixes_asked
from graphtide.states.outage._surges import surges
from graphtide.states.outage._tables import read_reports
from graphtide.states.outage._updates import UNIX, shown

_Span = tuple[float, float, int]
"""An episode's start, its end, and its place among all episodes."""


@checks_keywords(TableOptions, "time")
def outages(
    updates: Any,
    reports: Any = None,
    *,
    prefixes: str | Iterable[str] | None = None,
    origins: int | str | Iterable[int | str] | None = None,
    settle: Duration = "5min",
    report_error: float = 0.1,
    reset_share: float = 0.9,
    **options: Any,
) -> Outages:
    """Which subnets were out and when, each with a probability, from BGP updates.

    Losses of routes are clustered in time. Loss i of cluster c was an outage with the probability
    σ(w·x_i + u_c), where σ is the logistic function and x_i holds features such as its length.
    Reports teach the weights w, and speak for their cluster through u_c. Without reports the
    weights are those that suit simulated outages. Time that nobody observed is not dark. The idea
    is Erjongmanee and Ji's, and the model graphtide's own.

    Args:
        updates: A table, an MRT archive, or the text of ``bgpdump -m``, ``bgpreader`` or RIS Live.
            Or a list of them.
        reports: What people said: a table of ``subnet``, ``time`` and ``out``.
        prefixes: Keep only the subnets in these prefixes, and the narrowest that holds each.
        origins: Keep only the subnets that one of these AS numbers originates at some time.
        settle: How long routing takes to calm down. A bare number is in seconds.
        report_error: The share of reports that are wrong.
        reset_share: A peer that withdraws over this share of its routes within ``settle`` has lost
            its session, if it then sends its table again and other peers kept the routes. With 1,
            only declared resets count.
        **options: ``time``, to name the time column, and the fields of ``io.TableOptions``.

    Examples:
        >>> import graphtide as gt
        >>> import polars as pl
        >>> events = {"time": [0, 100, 21700], "event": ["dump", "withdraw", "announce"]}
        >>> updates = pl.DataFrame(events).with_columns(subnet=pl.lit("192.0.2.0/24"))
        >>> [(o.start, o.end, round(o.probability, 2)) for o in gt.states.outages(updates).outages]
        [(100, 21700, 0.77)]

    References:
        Erjongmanee and Ji (2008), "Inferring network service disruption upon Hurricane Katrina:
        large-scale sensory measurements and human inputs", Sensor-KDD, as given in Ji's slides
        "Learning for heterogeneous networks".
    """
    calm = UNIX.duration(settle)
    check_value("settle", settle, calm != 0, "a time such as 5min")
    check_above("report_error", report_error, 0, 0.5)
    check_range("reset_share", reset_share, 0.5, 1)
    blocks, asns = prefixes_asked(prefixes), origins_asked(origins)
    with progress.task("Reading the updates"):
        log = read_updates(updates, options, blocks, asns)
    said = pl.DataFrame() if reports is None else read_reports(reports, log.clock, options)
    first, last = log.coverage.first, log.coverage.last
    with progress.task("Following the routes"):
        replay = Replay(with_resets(log.frame, calm, reset_share, log.coverage), calm, log.coverage)
        for known in replay.subnets.values():
            for spell in known.spells:
                cut_short(spell, log.coverage)
        nesting = Nesting(replay.subnets)
        spells = unserved(replay.subnets, nesting)
    spells = {name: own for name, own in spells.items() if name in log.chosen}
    groups = clusters_of(episodes_of(spells, calm, log.coverage), calm)
    owners = Origins(log.frame, log.chosen, is_whole=not blocks)
    owners.mark(groups)
    episodes = [episode for group in groups for episode in group]

    votes, unexplained, strays = np.zeros((len(episodes), 2)), [], 0
    spans = defaultdict[str, list[_Span]](list)
    for place, episode in sorted(enumerate(episodes), key=lambda pair: pair[1].start):
        spans[episode.subnet].append((episode.start, episode.end, place))
    for name, time, out in said.iter_rows():
        subnet = name if name in replay.subnets else next(nesting.around(name), None)
        if subnet is None or subnet not in log.chosen or not first - calm <= time <= last + calm:
            strays += 1
        # People notice an outage before routing does. A "no" nearby says nothing of it.
        elif (at := _episode_at(spans[subnet], time, calm if out else 0)) is not None:
            votes[at, int(out)] += 1
        elif out:
            unexplained.append(OutageReport(name, shown(time, log.clock)))
    notes = [f"Left out {counted(strays, 'report')} on other subnets or times."] if strays else []

    quorums = _quorums(log)
    x = np.array(
        [
            _logistic.features(each, len(group), surge, quorums[":" in each.subnet])
            for group, surge in zip(groups, surges(groups, log.coverage), strict=True)
            for each in group
        ]
    )
    member = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    evidence = (votes[:, 1] - votes[:, 0]) * math.log((1 - report_error) / report_error)
    probabilities, weights = _logistic.infer(x.reshape(-1, len(_logistic.PRIOR)), member, evidence)
    totals = np.bincount(member, probabilities)
    clock, counts = log.clock, votes.sum(axis=1).astype(int).tolist()
    rows = zip(episodes, probabilities.tolist(), (member + 1).tolist(), counts, strict=True)
    found = tuple(_outage(*row, clock) for row in rows)
    settings: dict[str, Any] = {
        "settle": calm,
        "report_error": report_error,
        "reset_share": reset_share,
    }
    filters = {"prefixes": ",".join(blocks), "origins": ",".join(map(str, asns))}
    return Outages(
        outages=found,
        origins=owners.summary(found),
        unobserved=tuple(
            Unobserved(shown(a, clock), shown(b, clock)) for a, b in log.coverage.gaps
        ),
        clusters=tuple(
            _cluster(group, place + 1, float(totals[place]), clock)
            for place, group in enumerate(groups)
        ),
        resets=tuple(
            Reset(gap.peer, shown(gap.start, clock), _end(gap.end, clock), gap.inferred)
            for gap in sorted(replay.gaps, key=lambda gap: (gap.start, gap.peer))
        ),
        covered=tuple(sorted(name for name, left in spells.items() if not left)),
        unexplained=tuple(unexplained),
        weights=dict(zip(_logistic.PRIOR, weights.tolist(), strict=True)),
        updates=log.frame.height,
        subnets=len(log.chosen),
        peers=log.frame["peer"].drop_nulls().n_unique(),
        reports=said.height,
        start=shown(first, clock),
        end=shown(last, clock),
        clock=clock,
        notes=(*log.notes, *notes),
        provenance=Provenance(settings | {key: each for key, each in filters.items() if each}),
    )


def _quorums(log: Updates) -> dict[bool, float]:
    """How many peers should tell of a whole loss, by whether the subnet is IPv6.

    With no dump, a peer that keeps its route says nothing, so this is as many as speak of the
    median route's subnet. A dump shows who keeps it, and half as many will do.
    """
    routes = log.frame.select("peer", "subnet").drop_nulls().unique()
    families = routes.with_columns(peers=pl.len().over("subnet")).group_by(
        pl.col("subnet").str.contains(":")
    )
    return dict(families.agg(pl.col("peers").median() / (2 if log.coverage.dumps else 1)).rows())


def _episode_at(spans: list[_Span], time: float, slack: float) -> int | None:
    after = bisect_right(spans, time, key=lambda span: span[0])
    near = spans[max(after - 1, 0) : after + 1]
    misses = [(max(start - time, time - end), place) for start, end, place in near]
    return min(misses)[1] if misses and min(misses)[0] <= slack else None


def _end(seconds: float, clock: Clock) -> Moment | None:
    return None if seconds == math.inf else shown(seconds, clock)


def _outage(
    episode: Episode, probability: float, cluster: int, reports: int, clock: Clock
) -> Outage:
    return Outage(
        subnet=episode.subnet,
        start=shown(episode.start, clock),
        end=_end(episode.end, clock),
        probability=probability,
        cluster=cluster,
        dark_seconds=episode.dark,
        flaps=episode.spells - 1,
        share_of_peers=episode.depth,
        reports=reports,
        origin=episode.origin,
        end_unseen=episode.end_unseen,
    )


def _cluster(group: list[Episode], number: int, expected: float, clock: Clock) -> OutageCluster:
    return OutageCluster(
        number=number,
        start=shown(median_low(episode.start for episode in group), clock),
        end=_end(median_low(episode.end for episode in group), clock),
        probability=expected / len(group),
        dark_seconds=median_low(episode.dark for episode in group),
        subnets=tuple(episode.subnet for episode in group),
        end_unseen=2 * sum(episode.end_unseen for episode in group) > len(group),
    )
