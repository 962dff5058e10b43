"""The sections on the fitted law, its rivals, and when it changed."""

import math
from collections.abc import Iterator

from graphtide.growth import GrowthFit, RoleFit
from graphtide.growth.inference import (
    drift_note,
    guidance_blocks,
    number_blocks,
    regime_tables,
    rival_name,
)
from graphtide.network import Clock
from graphtide.report._page import Block, Finding, Folded, Section, readable
from graphtide.results import Text, TextTable
from graphtide.results.text import counted, listed, percent

LAW = ("law", "The growth law")
_CLASSICS = ("random", "degree", "pfp", "random + degree")
_RIVALS_SHOWN = 5
_REGIMES = ("regimes", "When it changed")
_NAMED = 3


def the_law(law: GrowthFit) -> Section:
    figures = law.figures()
    opening = (
        "The law is a mixture of simple rules, called terms. Each time a node is chosen, one term "
        "does the choosing, and its weight says how often."
    )
    if any(each.draw for each in law.parameters):
        opening += " A first choice and those that follow it can each have a mixture of their own."
    reading = (
        "The intervals allow for links that come in bursts. A small p means that the history needs "
        "the term."
    )
    numbers: list[Block] = [figures[name] for name in ("weights", "shapes") if name in figures]
    for part in law.roles:
        numbers += [Text(f"{part.title}: {counted(part.choices, 'choice')}", "heading")]
        numbers += number_blocks(part, law.directed)
    if "profiles" in figures:
        numbers += [Text("How sharply each shape is known", "heading"), figures["profiles"]]
    blocks: list[Block] = [Text(f"{opening} {reading}"), *numbers]
    if "families" in figures:
        blocks = [
            Text(f"{opening} Terms that pick much the same nodes are shown as one family."),
            figures["families"],
            Folded("Every term, with its interval", [Text(reading), *numbers]),
        ]
    if law.guidance:
        blocks.append(Folded("Guided by its twins", [*guidance_blocks(law.guidance, law.sides)]))
    details: list[Block] = [
        Text(law.scores()),
        Text("To use this law in other commands, give it as --model:"),
        Text(law.expression(), "code"),
    ]
    blocks.append(Folded("Scores, and the law as an expression", details))
    return Section(*LAW, blocks, [Finding(*each) for each in law.findings()])


def the_rivals(law: GrowthFit) -> Section:
    blocks: list[Block] = [
        Text(
            "The score c0 says how many times likelier than blind chance a law finds a typical "
            "choice, so higher is better. A law with more numbers must win by a margin."
        )
    ]
    for part in law.roles:
        blocks += _contest(part, law.clock)
    if rival := law.fitness_rival:
        outcome = f"the fixed pulls alone gain only {percent(rival.share)} as much as both together"
        if rival.suffices:
            outcome = "the pull from partners adds nothing that fixed pulls could not mimic"
        blocks += [
            Text("Rich get richer, or born different?", "heading"),
            Text(
                "A node with many partners may be chosen because it has them, or because it was "
                "always more attractive. So each node was given a fixed pull of its own, with and "
                f"without a pull from its partners. On {counted(rival.choices, 'choice')}, "
                f"{outcome}."
            ),
        ]
    return Section("rivals", "Rival laws", blocks)


def _contest(part: RoleFit, clock: Clock) -> Iterator[Block]:
    if (contest := part.contest) is None:
        return
    chosen = next(rival for rival in contest.rivals if rival.chosen)
    shown, rows = [], {}
    for rank, rival in enumerate(contest.rivals):
        lead = rival.log_likelihood - chosen.log_likelihood
        against = f"{lead:+z,.1f}" if math.isfinite(lead) else "n/a"
        if rival.chosen or rival.log_likelihood == -math.inf:
            against = "this law" if rival.chosen else "impossible"
        rows[rival] = (rival.terms, str(rival.fitted_numbers), f"{rival.c0:.3f}", against)
        if rank < _RIVALS_SHOWN or rival.chosen or rival.terms in _CLASSICS:
            shown.append(rival)
    header = ("Law", "Fitted numbers", "c0", "Log-likelihood, relative")
    yield Text(part.title, "heading")
    yield Text(f"{counted(len(rows), 'law')} were compared {contest.basis(clock.as_text)}.")
    brief = [(rival_name(rival, chosen), *rows[rival][1:]) for rival in shown]
    yield TextTable(header, brief, marked=shown.index(chosen))
    if brief != list(rows.values()):
        whole = TextTable(header, list(rows.values()), marked=contest.rivals.index(chosen))
        yield Folded("All the laws that were tried", [whole])


def the_regimes(law: GrowthFit) -> Section:
    if not law.regimes:
        reason = "This could not be done, because the law gives the history no chance."
        return Section(*_REGIMES, [Text(reason, "caution")])
    curves = [law.figures()["curves"]] if law.curves else []
    if not law.changes:
        verdict = _steady(law) + drift_note(law.drift)
        return Section(*_REGIMES, [Text(verdict), *curves], [Finding("Over time.", verdict)])

    moments = [each for c in law.changes for each in (c.time, c.earliest, c.latest)]
    moments += [each for regime in law.regimes for each in (regime.start, regime.end)]
    shown = dict(zip(moments, readable(moments, law.clock), strict=True))
    changes, regimes = regime_tables(law.regimes, law.changes, shown, law.directed)
    note = drift_note(law.drift, is_capped=law.is_capped, besides=True)
    blocks: list[Block] = [
        Text(f"The history is better described as {len(law.regimes)} stretches, or regimes.{note}"),
        *curves,
        changes,
        Folded("The law of each regime", [regimes]),
    ]
    times = [change.time for change in law.changes]
    if len({shown[time] for time in times}) < len(set(times)):
        shown = dict(zip(times, readable(times, law.clock), strict=True))
    inner, outer = (
        [shown[change.time] for change in law.changes if change.kind != other]
        for other in ("outer", "inner")
    )
    sentences = [_steady(law)]
    if inner:
        changed = f"The law that fits best changed {_when(inner, law.is_capped)}"
        sentences = [f"{changed}, so no one law holds throughout."]
    if outer:
        sentences.append(f"The mix of newcomers and links changed {_when(outer, law.is_capped)}.")
    verdict = " ".join(sentences) + drift_note(law.drift, besides=True)
    return Section(*_REGIMES, blocks, [Finding("Over time.", verdict)])


def _steady(law: GrowthFit) -> str:
    if law.choices < 250 or law.account.times < 3:
        return "The history is too short to tell whether the law changed."
    is_searched = law.provenance.settings.get("model") is None
    if not (is_searched or any(part.fitted_numbers for part in law.roles)):
        return "This law leaves no number to fit, so a change in it cannot show."
    when = " at any one time" * (law.drift in ("inner", "both"))
    return f"There is no clear sign that the law changed{when}."


def _when(times: list[str], is_capped: bool) -> str:
    count = {1: "once", 2: "twice"}.get(len(times), f"{len(times)} times")
    if is_capped:
        return f"at least {count}"
    return f"{count}, at {listed(times)}" if len(times) <= _NAMED else count
