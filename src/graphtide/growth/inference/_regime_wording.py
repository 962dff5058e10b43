"""A history's regimes in words."""

from collections.abc import Mapping, Sequence

from graphtide.growth.inference.records import (
    Change,
    ChangeKind,
    Regime,
)
from graphtide.growth.inference.wording import role, short_model, significance
from graphtide.network import Moment
from graphtide.results import Description, Text, TextTable, caption
from graphtide.results.text import counted, number

_CHANGED: dict[ChangeKind, str] = {
    "inner": "how partners are chosen",
    "outer": "how many links of each kind appear",
    "both": "both how many links appear and how partners are chosen",
}
_DRIFTING: dict[ChangeKind, str] = {
    "inner": "law's best numbers drift, as they can even under a fixed rule.",
    "outer": "mix of newcomers and links drifts.",
    "both": "mix of newcomers and links drifts, and so do the law's best numbers, as they can "
    "even under a fixed rule.",
}


def drift_note(drift: ChangeKind | None, *, is_capped: bool = False, besides: bool = False) -> str:
    """What may move with no time of change, each sentence after a space. Empty if nothing does."""
    capped = " That is as many regimes as are looked for, so the law may simply keep drifting."
    opening = "Besides, the" if besides else "The"
    return capped * is_capped + (f" {opening} {_DRIFTING[drift]}" if drift else "")


def _pace(regime: Regime) -> str:
    """The outer model, in brief."""
    if not regime.newcomers:
        return "no newcomers"
    internal = regime.outer.internal_links / (1 + regime.outer.pairs + regime.outer.followers)
    each = f"{number(regime.links / regime.newcomers)} links for each newcomer"
    return f"{each}, {number(internal, 2)} of them internal" if internal > 0.005 else each


def regimes(
    found: Sequence[Regime],
    changes: Sequence[Change],
    drift: ChangeKind | None,
    is_capped: bool,
    directed: bool,
) -> Description:
    is_fixed = not any(part.fitted_numbers for regime in found for part in regime.roles)
    untested = (
        " This law leaves no number to fit, so a change in it cannot show: try 'random + degree'."
        * is_fixed
    )
    aside = drift_note(drift, is_capped=is_capped) + untested
    if not changes:
        tested = "the outer model" if is_fixed else "the law or the outer model"
        when = " at any one time" * bool(drift)
        yield f"One regime: there is no clear sign that {tested} changed{when}.{aside}"
        return
    yield f"{len(found)} regimes.{aside}"
    for place, (change, regime) in enumerate(zip((None, *changes), found, strict=True), 1):
        if change:
            yield caption(
                f"Change at {change.time} (95%: {change.earliest} to {change.latest}, "
                f"p {significance(change.p_value)}), in {_CHANGED[change.kind]}"
            )
        span = f"{regime.start} to {regime.end}, {counted(regime.links, 'link')}"
        yield Text(f"Regime {place}: {span}, {_pace(regime)}", "heading")
        for part in regime.roles:
            yield from role(part, directed)


def regime_tables(
    found: Sequence[Regime], changes: Sequence[Change], shown: Mapping[Moment, str], directed: bool
) -> tuple[TextTable, TextTable]:
    """A row a change, and a row a regime, with each time as it is ``shown``."""
    by_change = [
        (
            shown[change.time],
            f"{shown[change.earliest]} to {shown[change.latest]}",
            _CHANGED[change.kind],
            significance(change.p_value),
        )
        for change in changes
    ]
    by_regime = [
        (
            f"{shown[regime.start]} to {shown[regime.end]}" if part is regime.roles[0] else "",
            _pace(regime) if part is regime.roles[0] else "",
            f"{part.title}: {short_model(part, part.terms, directed)}",
        )
        for regime in found
        for part in regime.roles
    ]
    return (
        TextTable(("Change", "95% interval", "In", "p"), by_change, left=3),
        TextTable(("Regime", "Pace", "Law"), by_regime, left=3),
    )
