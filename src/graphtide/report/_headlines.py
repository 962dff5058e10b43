"""The few findings of the first screen. How sure each is follows from its analysis's own tests."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from graphtide.changes import Changes
from graphtide.events import EventFit, LinkEnds
from graphtide.growth import GrowthFit, RoleFit, Twins
from graphtide.growth.inference import HANDFUL, favours_the_linked, leading_rule
from graphtide.io import Info
from graphtide.network.modes import singular
from graphtide.report._change_section import what_changed
from graphtide.report._page import readable
from graphtide.results import Result
from graphtide.results.text import counted, number, percent
from graphtide.temporal import Communities

Sureness = Literal["sure", "fairly sure", "unsure", "nothing found", "can't tell"]

_MOST = 5
_MANY = 0.05
"""With a smaller share of repeats, the law says all that the event model would."""
_SURE = 0.001
_CLEAR_GAIN, _SURE_GAIN = 3.0, 10.0
"""In log-likelihood over blind chance, after BIC's price for each fitted number."""
_FAR = 3.0
"""How many times as far from the twins' middle as their band reaches."""
_SURE_EXCESS = 0.15
"""Of modularity over that of rewired snapshots: three times the most that a verdict asks."""
_EFFECTS = {
    "inertia": "Nodes go back to the partners that they have had.",
    "reciprocity": "Nodes answer those who have contacted them.",
    "transitivity": "Nodes turn to their partners' partners.",
    "four_cycles": "Nodes pick what others with the same partners have picked.",
}
"""Not popularity, which also seems to pull wherever nodes differ in unseen ways."""
_SOUGHT = {"law": "a rule of growth", "communities": "communities", "changes": "sudden changes"}


@dataclass(frozen=True)
class Headline:
    claim: str
    sureness: Sureness
    evidence: str
    anchor: str
    """Of the section that has the detail."""

    @property
    def is_found(self) -> bool:
        return self.sureness not in ("nothing found", "can't tell")

    def __str__(self) -> str:
        return f"{self.claim} {self.sureness.capitalize()}: {self.evidence}"


def headlines_of(name: str, results: Mapping[str, Result]) -> list[Headline]:
    """Those of one of a report's results, which is read beside the ones before it."""
    match found := results[name]:
        case GrowthFit():
            return [_of_law(found)]
        case Twins() if isinstance(law := results["growth"], GrowthFit):
            return [_of_twins(found, _of_law(law))]
        case EventFit() if isinstance(info := results["info"], Info):
            repeats = info.repeats / (info.repeats + info.links)
            of_roles = _of_events(found, repeats) if found.roles and repeats > _MANY else []
            return of_roles + ([_of_ends(found.ends)] if found.ends else [])
        case Communities():
            return [_of_communities(found)]
        case Changes():
            return [_of_changes(found)]
    return []


def leading(headlines: Sequence[Headline]) -> tuple[Headline, ...]:
    """In their order. What was not found makes room first, but the law always stays."""
    kept = sorted(headlines, key=lambda each: not (each.is_found or each.anchor == "law"))[:_MOST]
    return tuple(each for each in headlines if each in kept)


def _by_p(p_value: float) -> Sureness:
    return "sure" if p_value < _SURE else "fairly sure" if p_value < 0.05 else "unsure"


def _p(p_value: float) -> str:
    return f"p < {_SURE}" if p_value < _SURE else f"p = {p_value:.2g}"


def _gain(part: RoleFit) -> float:
    price = part.fitted_numbers * math.log(max(part.choices, 1)) / 2
    return part.log_likelihood - part.random_log_likelihood - price


def _of_law(law: GrowthFit) -> Headline:
    """On the role that the law explains most of."""
    if broken := next((part for part in law.roles if part.impossible), None):
        evidence = f"it gives no chance to some real links ({broken.title.lower()})."
        return Headline("The law that was given is impossible.", "sure", evidence, "law")
    choices = counted(law.choices, "choice")
    parts = [part for part in law.roles if part.choices >= HANDFUL]
    if not parts:
        return _untested("law", f"there are too few choices to go by ({law.choices})")
    part = max(parts, key=lambda each: (not each.plain_chance, _gain(each)))
    rule, gain = leading_rule(part, law.directed), _gain(part)
    if part.plain_chance or rule is None or gain < _CLEAR_GAIN:
        is_searched = law.provenance.settings.get("model") is None
        tried = "no rule that was tried beats" if is_searched else "the law does not clearly beat"
        evidence = f"{tried} blind chance on {choices}."
        return Headline("No rule of growth was found.", "nothing found", evidence, "law")

    weight, share, least = rule.weights[0], f"about {percent(rule.share)} of the time", rule.share
    if rule.share > 0.99:
        share = "nearly always"
    if len(rule.weights) == 1 and weight.low is not None and weight.high is not None:
        least = max(weight.low, 0)
        low, high = f"{least:.0%}", f"{min(weight.high, 1):.0%}"
        share += f" ({low} to {high})" if low != high else " (to within a point)"
    often = "mostly" if least > 0.5 else "often" if rule.share > 0.2 else "sometimes"
    picks = rule.picks.replace(" by its ", " picked by its ")
    claim = f"{_choice(part, rule.draw)} is {often} {picks}."
    sureness: Sureness = "sure" if gain > _SURE_GAIN else "fairly sure"
    if all(each.unsettled for each in rule.weights):
        sureness, share = "unsure", "the history does not settle how often"
    elif tests := [each.p_value for each in rule.weights if each.p_value is not None]:
        by_tests = _by_p(min(tests) * len(part.terms))
        sureness = sureness if by_tests == "sure" else by_tests
    elif part.contest is None:
        # Beating chance is all that is known of a rule that met no rival.
        sureness, share = "fairly sure", "the rule was given, not tested against others"
    elif len(part.terms) == 1:
        share = "no rule that was tried does clearly better"
    times = number(part.c0, 2)
    evidence = f"{share}. The law finds real choices {times} times likelier than chance does."
    has_double = law.fitness_rival is None or law.fitness_rival.suffices
    if "many partners" in rule.picks and favours_the_linked(part) and has_double:
        evidence += " Nodes that differ from the start could look the same."
    return Headline(claim, sureness, evidence, "law")


def _choice(part: RoleFit, draw: str) -> str:
    if part.role == "new":
        who = f"new {singular(part.side)}" if part.side else "newcomer"
        return f"A {who}'s {draw.removesuffix('s') or 'partner'}"
    if part.role == "all":
        return f"A new link's {draw.removesuffix('s') or 'old end'}"
    return f"When old nodes link, {f'the {draw}' if draw else 'each end'}"


def _of_twins(twins: Twins, law: Headline) -> Headline:
    """Without a rule, a match is no finding. Nor is it chance's, as the law grew the twins."""
    verdicts, bands = twins.verdicts(), twins.bands
    tested = [name for name in verdicts if not math.isnan(bands[name].observed[-1])]
    missed = [name for name in tested if verdicts[name]]
    guides = sum(name in twins.guides for name in tested)
    tuned = f" The law was tuned to {guides} of the {len(tested)}." * bool(guides)
    if not missed:
        # A match only fails to refute the law, so it is never sure.
        claim, sureness = "Twins show no flaw in the fitted law.", law.sureness
        if law.is_found:
            claim, sureness = "The fitted law grows networks like the real one.", "fairly sure"
        evidence = (
            f"{twins.count} such networks (twins) match it on all {len(tested)} measures.{tuned}"
        )
        return Headline(claim, sureness, evidence, "twins")
    clear = [name for name in missed if "clearly" in str(verdicts[name])]
    # Twins often agree on a small count, and then a miss by one lies infinitely far out.
    by_more = (
        name for name in clear if abs(bands[name].observed[-1] - bands[name].middle[-1]) != 1
    )
    far = [name for name in by_more if bands[name].sides_beyond(_FAR)[-1]]
    missed.sort(key=lambda name: (name not in far, name not in clear))
    evidence = (
        f"{twins.count} networks grown by it (twins) miss on {len(missed)} of {len(tested)} "
        f"measures{', such as' if len(missed) > 2 else ':'} {twins.named(missed[:2])}.{tuned}"
    )
    if not (law.is_found or far):
        claim = "Twins show no clear flaw in the fitted law."
        return Headline(
            claim, law.sureness, f"{evidence} A miss of this size can be luck.", "twins"
        )
    claim = "The fitted law is not the whole story."
    return Headline(claim, "sure" if far else "fairly sure", evidence, "twins")


def _of_events(found: EventFit, repeats: float) -> list[Headline]:
    """``repeats`` is the share of the events whose pair had met."""
    role = found.roles[0]
    if not role.plain:
        evidence = f"nothing in the past beats chance on {counted(role.choices, 'choice')}."
        return [Headline("No pattern in who contacts whom.", "nothing found", evidence, "events")]
    effects = [each for each in role.plain if each.name == "weight"]
    names = {each: name for each in effects for name in _EFFECTS if name in each.effect}
    clear = [each for each in names if each.estimate > 0 and each.is_clear(len(effects))]
    if not clear:
        return []
    best = min(clear, key=lambda each: (each.robust_error or 0) / each.estimate)
    p_value = (best.p_value or 0) * len(effects)
    times = math.exp((role.log_likelihood - role.blind_log_likelihood) / role.choices)
    evidence = (
        f"{percent(repeats)} of events repeat a pair. The past makes real partners "
        f"{number(times, 2)} times likelier than chance ({_p(p_value)} for this effect)."
    )
    return [Headline(_EFFECTS[names[best]], _by_p(p_value), evidence, "events")]


def _of_ends(found: LinkEnds) -> Headline:
    removals = counted(found.removals, "removal")
    clear = [each for each in found.by_age if each.low > 1 or each.high < 1]
    if not clear:
        if said := found.findings():
            evidence = f"{said[0][:-1]}, over {removals}."
            return Headline("Some links end sooner than others.", "fairly sure", evidence, "events")
        evidence = f"no effect is clear among {removals}."
        return Headline("Links seem to end at random.", "nothing found", evidence, "events")
    age = max(clear, key=lambda each: max(each.low, 1 / each.high))
    way = 1 if age.ratio > 1 else -1
    size, *ends = (each**way for each in (age.ratio, age.low, age.high))
    # The interval is of the logarithm, and reaches two standard errors each way.
    is_far = math.log(size) > math.log(max(ends) / min(ends))
    claim = f"{'Old' if way > 0 else 'Young'} links are the likeliest to end."
    evidence = (
        f"age changes the risk up to {number(size, 2)}-fold ({number(min(ends), 2)} to "
        f"{number(max(ends), 2)}), over {removals}."
    )
    return Headline(claim, "sure" if is_far else "fairly sure", evidence, "events")


def _of_communities(found: Communities) -> Headline:
    if found.structure == "sparse":
        return _untested("communities", f"a snapshot has only {found.mean_degree:.1f} links a node")
    evidence = (
        f"modularity is {found.modularity:.2f}, against {found.chance_modularity:.2f} with the "
        "links rewired at random."
    )
    if found.structure == "none":
        return Headline("No clear communities.", "nothing found", evidence, "communities")
    is_far = found.modularity - found.chance_modularity >= _SURE_EXCESS
    sureness: Sureness = "sure" if is_far else "fairly sure"
    return Headline("The nodes fall into communities.", sureness, evidence, "communities")


def _of_changes(found: Changes) -> Headline:
    if found.too_short:
        return _untested("changes", "the history is too short")
    if not found.changes:
        evidence = "no step in the volume, the hubs or the groups stands out from the noise."
        return Headline("No sudden change.", "nothing found", evidence, "changes")
    (change,), count = found.strongest(1), len(found.changes)
    when = readable(found.times, found.clock)[found.times.index(change.time)]
    when = when if found.clock.as_date(change.time) or "step" in when else f"time {when}"
    p_value = change.p_value or 0.0
    evidence = f"allowing for every time that was tried, {_p(p_value)}."
    evidence += f" It is the clearest of {count} sudden changes." * (count > 1)
    return Headline(f"From {when}, {what_changed(change)}.", _by_p(p_value), evidence, "changes")


def of_unsuited(anchor: str, cause: str) -> list[Headline]:
    """For the analyses that every report has, so that it has three headlines."""
    return [_untested(anchor, cause)] if anchor in _SOUGHT else []


def _untested(anchor: str, cause: str) -> Headline:
    """It must not read as if the thing were absent."""
    return Headline(f"No test for {_SOUGHT[anchor]}.", "can't tell", f"{cause}.", anchor)
