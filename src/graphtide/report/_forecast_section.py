"""The section on what the law expects next."""

import math
from dataclasses import replace

from graphtide.growth import Forecast
from graphtide.network import modes
from graphtide.numerics.tails import Z95
from graphtide.report._page import Block, Finding, Folded, Section, readable
from graphtide.results import Figure, Text
from graphtide.results.text import counted, listed, number

FORECAST = ("forecast", "What comes next")
_ENDS = (
    "Links also end and come back, at rates fitted to the real ones. Live links are those that are "
    "left. Every other number here counts all the links that ever appeared."
)


def what_comes_next(forecast: Forecast) -> Section:
    span = f"the next {counted(forecast.horizon, 'new link')}"
    if forecast.until not in (None, forecast.now) and forecast.clock.kind != "step":
        until = readable([forecast.now, forecast.until or 0], forecast.clock)[1]
        label = "" if forecast.clock.as_date(forecast.now) else "time "
        span += f" (to about {label}{until}, at the recent pace)"
    partners = forecast.table_blocks("partners")
    blocks: list[Block] = [
        Text(
            f"The history was continued {forecast.runs} times for {span}. Newcomers and links "
            "arrive as they have lately, and every choice is made by the latest law: the one "
            "that fits the end of the history."
        ),
        *forecast.law_blocks(),
        *([Text(_ENDS)] if _live(forecast) else []),
        Text(_caution(forecast), "caution"),
        *forecast.table_blocks("hubs"),
        *forecast.table_blocks("links"),
        *([Folded("The next newcomer", partners)] if partners and forecast.links else partners),
        Text("The network as a whole", "heading"),
        Figure(replace(forecast, hubs=()).plot, "Each statistic so far, and its forecast."),
        Folded("The same in numbers", forecast.table_blocks("statistics")),
    ]
    finding = _finding(forecast, span) + _live(forecast)
    return Section(*FORECAST, blocks, [Finding("What comes next.", finding)])


def _live(forecast: Forecast) -> str:
    """A sentence on the live links, if links end."""
    return "".join(
        f" About {each.middle:,.0f} links ({each.low:,.0f} to {each.high:,.0f}) are then live, "
        f"where {each.now:,.0f} are now."
        for each in forecast.statistics
        if each.name == "live_links"
    )


def _caution(forecast: Forecast) -> str:
    allowance = (
        "and for doubt about the law's numbers, but not for a law that is wrong or that changes."
        if forecast.rehearsal is None
        else "and doubt about the law's numbers, and for how far the law missed the recent past, "
        "but not for a change to come."
    )
    sentences = [
        f"The bands allow for chance {allowance}",
        forecast.widening,
        "To test them on the end of this history, run graphtide forecast with --holdout.",
    ]
    return " ".join(filter(None, sentences))


def _finding(forecast: Forecast, span: str) -> str:
    gains = {each.name: each.middle - each.now for each in forecast.statistics}
    kinds = {"nodes": "node"}
    if forecast.sides:
        kinds = dict(zip(("source_nodes", "target_nodes"), forecast.sides, strict=True))
    counts = [
        modes.counted(count, name)
        for key, name in kinds.items()
        if (count := round(gains[key])) > 1
    ]
    joining = f"about {listed(counts)} join" if counts else "hardly any node joins"
    text = f"If the latest law holds for {span}, {joining}"
    if not forecast.hubs or forecast.favours_no_node:
        return f"{text}."
    hub, *rivals = sorted(forecast.hubs, key=lambda each: -each.gain)
    gain = f"about {number(hub.gain, 2)} ({hub.low:,} to {hub.high:,})"
    # The first of many near-ties is only the luckiest in these futures.
    error = (hub.high - hub.low) / (2 * Z95) * math.sqrt(2 / forecast.runs)
    is_tied = bool(rivals) and hub.gain - rivals[0].gain < Z95 * error
    claim = "is among those that can expect most" if is_tied else "can expect the most"
    return f"{text}, and node {hub.node} {claim} new partners: {gain}."
