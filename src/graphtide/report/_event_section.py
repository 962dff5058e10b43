"""The section on every event, for a log whose pairs repeat or whose links end."""

from collections.abc import Callable
from concurrent.futures import Executor
from itertools import dropwhile

from graphtide.core.errors import UnsuitableError
from graphtide.events import EventFit, LinkEnds, fit
from graphtide.events.removals.turnover import has_turnover
from graphtide.network import Network, forever
from graphtide.report._page import Block, Finding, Folded, Section
from graphtide.results import Bullets, Figure, Text, TextTable

EVENTS = ("events", "Every event")
_AT_THE_TOP = 3
_CHOICES = 10_000
_OPENING = (
    "A growth law explains only each pair's first event. This model explains them all, "
    "repeats included, from the events before each."
)


def removals(net: Network) -> int:
    if net.end is None:
        return 0
    return int(((net.end > net.time) & (net.end != forever(net.end.dtype))).sum())


def fit_events(net: Network, seed: int, executor: Executor | None) -> EventFit:
    """On fewer choices than the command takes, as the page states only the clearest effects."""
    return fit(net, choices=_CHOICES, rng=seed, executor=executor)


def hazard_for_twins(
    net: Network, ends: bool | None, events: Callable[[], EventFit]
) -> bool | LinkEnds | None:
    """That of the event model, so that the page has one hazard, fitted once."""
    if ends is False or not (ends or has_turnover(net)):
        return False
    try:
        return (events().ends if removals(net) else None) or ends
    except UnsuitableError:
        return ends


def every_event(found: EventFit) -> Section:
    blocks: list[Block] = []
    findings = []
    for role, (headline, said) in zip(found.roles, found.findings(), strict=True):
        if not role.plain:
            headline = "Nothing in the past foresees whom a source picks better than chance does."
        if said:
            headline += " Here i is the source and j the target. Brackets hold 95% intervals."
        blocks += [Text(f"{_OPENING} {headline}"), Bullets(said)]
        findings.append(Finding("Every event.", headline, said[:_AT_THE_TOP]))
    if found.ends and (ending := found.ends.findings()):
        blocks += [Text("Which links end", "heading"), Bullets(ending)]
        findings.append(Finding("Links that end.", "", ending[:_AT_THE_TOP]))
    # What comes before the first table has just been said.
    details = dropwhile(lambda block: not isinstance(block, TextTable), found.blocks()[:-1])
    blocks += [
        Folded("The whole model", list(details) or found.blocks()[:-1]),
        Folded("Its weights, and how memory fades", [Figure(found.plot, found.page_title)]),
    ]
    if found.roles:
        blocks.append(
            Text("To test it on the last events, run graphtide events evaluate.", "small")
        )
    return Section(*EVENTS, blocks, findings)
