"""The section on sudden changes of structure."""

from graphtide.changes import Change, Changes
from graphtide.changes.comparing import before_and_after
from graphtide.changes.records import cells
from graphtide.network import Moment, Network
from graphtide.report.page import Block, Charts, Finding, Folded, Section
from graphtide.report.times import readable
from graphtide.results.blocks import Table, Text
from graphtide.results.text import counted, listed, number

HEADING = ("changes", "Sudden changes")
_PICTURED = 12
_OPEN = 2
_NAMED = 3


def sudden_changes(net: Network | None, found: Changes) -> Section:
    if found.too_short:
        reason = "This could not be done, because the history is too short to decide."
        return Section(*HEADING, [Text(reason, "caution")])
    level = float(found.provenance.settings.get("level") or 0.05)
    blocks: list[Block] = [
        Text(
            f"The history was cut into {len(found.times):,} snapshots, and each was tested for "
            "a step in how much happens, in who the hubs are, or in which groups link together. "
            "Slow drift does not count. If nothing changed, the chance of any finding is "
            f"{100 * level:g}%."
        ),
        *(Text(note, "small") for note in found.notes),
        Charts.drawn(found.plot, "The evidence of change, and the events, over time."),
    ]
    if not found.changes:
        verdict = "No sudden change of volume, hubs or groups stands out from the noise."
        return Section(*HEADING, [Text(verdict), *blocks], [Finding("Sudden changes.", verdict)])
    shown = dict(zip(found.times, readable(found.times, found.clock), strict=True))
    rows = [(shown[change.time], *cells(change)[1:]) for change in found.changes]
    blocks.append(Table(("Time", "Kind", "Most involved", "Effect", "p"), rows, left=3))
    if net is not None:
        blocks += _pictures(net, found, shown)
    clearest = found.strongest(1)[0]
    who = f" It most involves {listed(clearest.nodes[:_NAMED])}." if clearest.nodes else ""
    text = (
        f"{counted(len(found.changes), 'change')} stood out from the noise. The clearest is at "
        f"{shown[clearest.time]}, when {_what(clearest)}.{who * (clearest.kind != 'volume')}"
    )
    return Section(*HEADING, blocks, [Finding("Sudden changes.", text)])


def _pictures(net: Network, found: Changes, shown: dict[Moment, str]) -> list[Block]:
    blocks: list[Block] = [
        Text(
            "Below, each row and each column is a node, and a darker cell is more links. "
            "The nodes most involved are named.",
            "small",
        )
    ]
    for rank, change in enumerate(found.strongest(_PICTURED)):
        if change.volume_ratio == 0:
            continue
        title = f"{shown[change.time]}: {_what(change)}"
        pictures = Charts(before_and_after(net, found, change), "The links before and after.")
        blocks += (
            [Text(title, "heading"), pictures] if rank < _OPEN else [Folded(title, [pictures])]
        )
    return blocks


def _what(change: Change) -> str:
    what = "the hubs changed" if change.kind == "hubs" else "the groups that link together changed"
    if change.kind == "volume":
        what = f"the volume became {number(change.volume_ratio, 2)} times what it was"
    return what + (f", for {counted(change.duration, 'snapshot')}" if change.duration else "")
