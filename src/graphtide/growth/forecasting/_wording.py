"""A forecast's parts as tables and sentences. Only a back-test shows a column of outcomes."""

import math
from collections.abc import Iterator, Sequence

from graphtide.growth.diagnostics.descriptions import described, formatted
from graphtide.growth.forecasting._records import (
    Backtest,
    Hub,
    NextLink,
    Partner,
    Rehearsal,
    StatisticForecast,
)
from graphtide.growth.model.law import Sides
from graphtide.measures import statistics_for
from graphtide.measures.descriptions import capitalised
from graphtide.network.modes import plural, singular
from graphtide.results import TextTable
from graphtide.results.text import counted, listed, number, percent

Rows = list[tuple[str, ...]]
"""A header, and then the rows."""

METHOD_TITLES = {
    "law": "This law",
    "preferential_attachment": "Preferential attachment",
    "common_neighbours": "Common neighbours",
    "adamic_adar": "Adamic-Adar",
    "four_cycles": "Four-cycles closed",
    "random_walk": "Random walk",
}
NO_FAVOURITES = (
    "This law favours no node, so the order of each list of nodes or links says nothing."
)


def links_note(expected: float | None, horizon: int) -> str:
    """How being next bears on a horizon in which ``expected`` links are internal."""
    if expected is None:
        return ""
    if expected == 0:
        return (
            "No recent link joined two old nodes, so none is expected within the horizon. "
            "These are the chances if one does come."
        )
    count = "Under 1" if expected < 0.5 else f"About {expected:,.0f}"
    count = "All" if expected == horizon else count
    return f"{count} of the next {counted(horizon, 'link')} should join two old nodes."


def _odds(probability: float) -> str:
    if probability <= 0:
        return "0%"
    return f"{probability:.1%}" if probability >= 0.01 else f"1 in {number(1 / probability)}"


def link_rows(links: Sequence[NextLink], directed: bool, can_come: bool) -> Rows:
    rows: Rows = [("Link", "Is the next such link", "Within the horizon (95%)", "Came")]
    for link in links:
        within = f"{percent(link.within_horizon)} ({link.low:.0%} to {link.high:.0%})"
        if link.within_horizon < 0.01:
            within = f"under {math.ceil(100 * link.high)}%"
        elif link.within_horizon > 0.99:
            within = f"over {math.floor(100 * link.low)}%"
        pair = f"{link.source} {'→' if directed else '–'} {link.target}"
        rows.append((pair, _odds(link.chance), within, "yes" if link.appeared else "no"))
    return rows if can_come else [(*row[:2], row[3]) for row in rows]


def partners_title(side: str | None, sides: Sides | None) -> str:
    """For the partners that are on ``side``."""
    if side is None or sides is None:
        return "Likeliest partners of the next newcomer"
    return f"Likeliest {plural(side)} for the next new {singular(sides[side == sides[0]])}"


def hubs_title(side: str | None) -> str:
    return "Rising hubs" + ("" if side is None else f" among {plural(side)}")


def _node_heading(side: str | None) -> str:
    return capitalised(singular(side or "node"))


def partner_rows(partners: Sequence[Partner], side: str | None) -> Rows:
    rows = [
        (each.node, f"{each.degree:,}", _odds(each.chance))
        for each in partners
        if each.side == side
    ]
    return [(_node_heading(side), "Degree", "Is in its first two picks"), *rows]


def hub_rows(hubs: Sequence[Hub], side: str | None) -> Rows:
    rows: Rows = [
        (_node_heading(side), "Degree", "Gain (95%)", "Rank now", "Rank then", "Real gain")
    ]
    for hub in (hub for hub in hubs if hub.side == side):
        gain = f"{hub.gain:,.1f} ({hub.low:,} to {hub.high:,})"
        ranks = f"{hub.rank:,}", f"{hub.future_rank:,}"
        rows.append((hub.node, f"{hub.degree:,}", gain, *ranks, number(hub.observed)))
    return rows


def statistic_rows(
    statistics: Sequence[StatisticForecast], is_exact: bool, sides: Sides | None
) -> Rows:
    rows: Rows = [("Statistic", "Now", "Then", "95% band", "Real")]
    for each in statistics:
        values = each.now, each.middle, each.observed or 0.0
        now, middle, real = (formatted(each.name, value, is_exact=is_exact) for value in values)
        low, high = formatted(each.name, each.low), formatted(each.name, each.high)
        real = "outside: " * each.is_missed + real
        band = low if low == high else f"{low} to {high}"
        rows.append((described(sides)[each.name].title, now, middle, band, real))
    return rows


def widening(rehearsal: Rehearsal, sides: Sides | None) -> str:
    """Which bands were widened, and why. Empty if none was."""
    titles = described(sides).items()
    missed = [each.title.lower() for name, each in titles if name in rehearsal.misses]
    among = [plural(side) for side, miss in rehearsal.side_hub_misses.items() if miss]
    hubs = f"the gains of hubs among {among[0]}" if len(among) == 1 else "the hubs' gains"
    missed += [hubs] * bool(rehearsal.hub_miss)
    if not missed:
        return ""
    bands = "Those bands are" if len(missed) > 1 or rehearsal.hub_miss else "That band is"
    change = f"{bands} widened to match."
    if rehearsal.biases:
        change = (
            "The bands allow for how far it strayed there, and assortativity and clustering are "
            "corrected by their misses."
        )
    return (
        f"In a rehearsal on the last {counted(rehearsal.links, 'known link')}, the law missed "
        f"{listed(missed)}. {change}"
    )


def backtest(
    test: Backtest,
    links: Sequence[NextLink],
    hubs: int,
    statistics: Sequence[StatisticForecast],
    sides: Sides | None,
) -> Iterator[TextTable | str]:
    scores = [("This law", test.c0), *((rival.model, rival.c0) for rival in test.rivals)]
    header = f"On {counted(test.choices, 'choice')}", "c0"
    yield TextTable(header, [(model, number(c0, 4)) for model, c0 in scores])
    ranks: Rows = []
    for each in test.rankings:
        means = each.mrr, each.internal, each.new, each.new_alone
        values = ("n/a" if mean is None else f"{mean:.4f}" for mean in means)
        lead = "" if each.method == "law" else f"{each.lead:+.4f} ± {each.lead_error:.4f}"
        ranks.append((METHOD_TITLES[each.method], *values, lead))
    columns = ("Mean reciprocal rank", "All", "Internal", "Newcomers", "Alone", "The law's lead")
    yield TextTable(columns, ranks)
    if test.rankings[0].new is not None:
        yield "A newcomer's partner is ranked given its other partners, and then alone."
    if test.ranked_links < test.rankable_links:
        yield f"Ranked: a sample of {test.ranked_links:,} of {test.rankable_links:,} links."
    if test.precision is not None:
        yield (
            f"Links: {sum(bool(link.appeared) for link in links)} of the top {len(links)} came "
            f"({percent(test.precision)}), and the law expected "
            f"{sum(link.within_horizon for link in links):.1f}."
        )
    if hubs:
        yield (
            f"Hubs: {test.hubs_found} of {hubs} were among the real top gainers "
            f"({test.hubs_found_by_degree} by degree alone), and {test.hubs_inside} stayed in "
            "their bands."
        )
    described = statistics_for(sides)
    outside = [described[each.name].title.lower() for each in statistics if each.is_missed]
    verdict = f"outside the band for {listed(outside)}" if outside else "all inside their bands"
    yield f"Statistics: {verdict}."
