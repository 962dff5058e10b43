"""The section on when the law changed."""

from graphtide.growth import GrowthFit, plots, wording
from graphtide.growth.records import SCOPE_TITLES
from graphtide.report.page import Block, Charts, Finding, Folded, Section
from graphtide.report.times import readable
from graphtide.results.blocks import Table, Text
from graphtide.results.text import listed

HEADING = ("regimes", "When it changed")
_NAMED = 3


def the_regimes(law: GrowthFit) -> Section:
    if not law.regimes:
        reason = "This could not be done, because the law gives the history no chance."
        return Section(*HEADING, [Text(reason, "caution")])
    panels = plots.weights_over_time(law)
    curves = [Charts(panels, "Each term's weight over time.")] if panels else []
    if not law.changes:
        verdict = "There is no clear sign that the way it grows has changed."
        if law.choices < 250 or law.account.times < 3:
            verdict = "The history is too short to tell whether the way it grows has changed."
        elif not any(part.fitted_numbers for part in law.roles):
            verdict = "There is no clear sign that the mix of links has changed."
        return Section(*HEADING, [Text(verdict), *curves], [Finding("Over time.", verdict)])

    moments = [each for c in law.changes for each in (c.time, c.earliest, c.latest)]
    moments += [each for regime in law.regimes for each in (regime.start, regime.end)]
    shown = dict(zip(moments, readable(moments, law.clock), strict=True))
    changes = [
        (
            shown[change.time],
            f"{shown[change.earliest]} to {shown[change.latest]}",
            wording.CHANGED[change.kind],
            wording.significance(change.p_value),
        )
        for change in law.changes
    ]
    regimes = [
        (
            f"{shown[regime.start]} to {shown[regime.end]}",
            wording.pace(regime),
            "\n".join(f"{SCOPE_TITLES[p.role]}: {wording.short_model(p)}" for p in regime.roles),
        )
        for regime in law.regimes
    ]
    blocks: list[Block] = [
        Text(
            "The law above is an average over the whole history, which is better described as "
            f"{len(law.regimes)} stretches, or regimes. {wording.CAPPED * law.is_capped}"
        ),
        *curves,
        Table(("Change", "95% interval", "In", "p"), changes, left=3),
        Folded("The law of each regime", [Table(("Regime", "Pace", "Law"), regimes, left=3)]),
    ]
    count = len(law.changes)
    times = {1: "once", 2: "twice"}.get(count, f"{'at least ' * law.is_capped}{count} times")
    when = f", at {listed(row[0] for row in changes)}" if count <= _NAMED else ""
    text = f"The way it grows changed {times}{when}, so the law above is an average."
    return Section(*HEADING, blocks, [Finding("Over time.", text)])
