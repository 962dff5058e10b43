"""The section on sudden changes of structure."""

from functools import partial

from graphtide.changes import Change, Changes
from graphtide.changes.adjacency_plots import before_and_after
from graphtide.changes.result import cells
from graphtide.network import Moment, Network
from graphtide.report._page import Block, Finding, Folded, Section, readable
from graphtide.results import Figure, Text, TextTable
from graphtide.results.text import counted, listed, number

CHANGES = ("changes", "Sudden changes")
_PICTURED = 12
_OPEN = 2
_NAMED = 3
_WHAT = {
    "hubs": "the hubs changed",
    "community": "the groups that link together changed",
    None: "the network changed",
}


def sudden_changes(net: Network | None, found: Changes) -> Section:
    if found.too_short:
        reason = "This could not be done, because the history is too short to decide."
        return Section(*CHANGES, [Text(reason, "caution")])
    blocks: list[Block] = [
        Text(_method(found)),
        *(Text(note, "small") for note in found.notes),
        Figure(found.plot, "The evidence of change, and the events, over time."),
    ]
    if not found.changes:
        verdict = _no_change(found)
        return Section(*CHANGES, [Text(verdict), *blocks], [Finding("Sudden changes.", verdict)])
    shown = dict(zip(found.times, readable(found.times, found.clock), strict=True))
    rows = [(shown[change.time], *cells(change)) for change in found.changes]
    header = ("Time", "Kind", "Most involved", "Volume ratio", "Effect", "p")
    blocks.append(TextTable(header, rows, left=3))
    if net is not None:
        blocks += _pictures(net, found, shown)
    clearest, count = found.strongest(1)[0], len(found.changes)
    how = "stood out from the noise" if _is_tested(found) else "scored highest"
    text = (
        f"{counted(count, 'change')} {how}. {'The clearest' if count > 1 else 'It'} is in the "
        f"snapshot from {shown[clearest.time]}, when {what_changed(clearest)}."
    )
    if clearest.kind == "volume":
        text += _basis(clearest, found.period)
    elif clearest.nodes:
        text += f" It most involves {listed(clearest.nodes[:_NAMED])}."
    return Section(*CHANGES, blocks, [Finding("Sudden changes.", text)])


def _is_tested(found: Changes) -> bool:
    """The baselines only score, and know no kinds and no level."""
    return found.method == "calibrated"


def _method(found: Changes) -> str:
    cut = f"The history was cut into {len(found.times):,} snapshots"
    if not _is_tested(found):
        return f"{cut}, which were scored by the {found.method} method. It gives no p-values."
    level = float(found.provenance.settings.get("level") or 0.05)
    return (
        f"{cut}, and searched for a step in the volume, in who the hubs are, or in which groups "
        "link together. The volume is the total weight of a snapshot's events between two nodes, "
        "or their count if they have no weights. Slow drift and steady growth do not count. If "
        f"nothing changed, the chance of any finding is {100 * level:g}% at most."
    )


def _no_change(found: Changes) -> str:
    if not _is_tested(found):
        return "No snapshot scores high enough to be a change."
    # The first snapshot that is compared has no score of its own.
    compared = 1 + sum(score is not None for score in found.scores)
    among = f", in the {compared:,} of {len(found.times):,} snapshots that could be compared"
    among *= compared < len(found.times)
    return f"No sudden change of volume, hubs or groups stands out from the noise{among}."


def _pictures(net: Network, found: Changes, shown: dict[Moment, str]) -> list[Block]:
    pictured = [change for change in found.strongest() if change.kinds != ("volume",)][:_PICTURED]
    if not pictured:
        return []
    amount = "more events" if net.weight is None else "more weight"
    between = "from the row's node to the column's" if net.directed else "between the two"
    key = (
        f"Below, each row and each column is a node, and a darker cell is {amount} {between}. "
        "The nodes most involved are named. The others are their main partners, or busy nodes."
    )
    blocks: list[Block] = [Text(key, "small")]
    for rank, change in enumerate(pictured):
        title = f"{shown[change.time]}: {what_changed(change)}"
        pictures = Figure(
            partial(before_and_after, net, found, change), "The links before and after."
        )
        blocks += (
            [Text(title, "heading"), pictures] if rank < _OPEN else [Folded(title, [pictures])]
        )
    return blocks


def what_changed(change: Change) -> str:
    if change.kind != "volume":
        what = _WHAT[change.kind]
    elif change.volume_ratio == 0:
        what = "the events between nodes stopped"
    elif change.compared is None:
        # Results that were saved without it hold a ratio of square roots.
        what = "the volume changed"
    else:
        what = f"the volume became {number(change.volume_ratio)} times what it was"
    return what + (f", for {counted(change.duration, 'snapshot')}" if change.duration else "")


def _basis(change: Change, period: int) -> str:
    if change.compared is None:
        return ""
    before, after = (counted(count, "snapshot") for count in change.compared)
    cycle = ", matched by their place in the cycle where they can be" * (period > 1)
    return f" That sets the mean of {after} from then on against that of {before} before{cycle}."
