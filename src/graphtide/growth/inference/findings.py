"""What a fitted law says, in sentences. A number that the history does not settle is not quoted."""

import re
from collections.abc import Sequence

from graphtide.growth.data.protocol import Account
from graphtide.growth.inference import _families, wording
from graphtide.growth.inference._families import Share, family_of, shares_of
from graphtide.growth.inference._meanings import blind, meaning
from graphtide.growth.inference._readings import Numbers, draws_of, is_long, terms_of
from graphtide.growth.inference.records import FitnessRival, Parameter, RoleFit, SideRival
from graphtide.growth.inference.unsettled import HANDFUL
from graphtide.growth.model import Term
from graphtide.network.modes import plural, singular
from graphtide.results.text import counted, listed, number, percent

_CHOOSERS = {
    "new": "A newcomer picks each of its partners",
    "internal": "A new link between two old nodes picks each of its ends",
    "all": "Every new link picks its old nodes",
}
_NEARLY_ALL = 0.9
_LASTING = 0.05
"""Activity that takes this share of the choices to fade is much like a count of partners."""
_SMALL_SHARE = 0.05
_FAMILIES_TOLD = 4


def of_role(part: RoleFit, directed: bool, rival: FitnessRival | None) -> tuple[str, list[str]]:
    """A paragraph on one role's law, and the items of a list that follows it."""
    if part.impossible or part.plain_chance:
        return " ".join(wording.cautions(part)), []
    if part.choices < HANDFUL:
        few = f"Only {counted(part.choices, 'choice')} could be scored"
        return f"{few}, which is too few to show a rule.", []
    chooser, terms = _chooser(part, directed), terms_of(part)
    if terms[0][0].name == "random" and len(terms) == 1:
        worth = " No other rule that was tried does clearly better." * bool(part.contest)
    elif part.c0 < 1.005:
        worth = " That explains the real choices hardly better than blind chance does, if at all."
    else:
        times = number(part.c0)
        worth = f" That makes a typical real choice {times} times likelier than blind chance."
    if favours_the_linked(part):
        worth += f" {rich_or_different(rival, part.chosen)}".rstrip()
    if len(terms) == 1:
        return f"{chooser} by one rule: {_picked(part, directed, *terms[0])}.{worth}", []
    text = f"{chooser} by a mixture of rules.{worth}"
    if is_long(part):
        rough = ["Some of these rules can stand in for each other, so the shares are rough."]
        notes = rough * bool(part.indistinguishable) + wording.cautions_on_the_whole(part)
        return text, in_brief(part, directed) + notes
    items = []
    for draw, name in draws_of(part, directed).items():
        mixture = [(term, numbers) for term, numbers in terms if term.draw == draw]
        items += [
            _item(part, directed, *each, name, is_alone=len(mixture) == 1) for each in mixture
        ]
    return f"{text} The rules pick:", items + wording.cautions(part)


def in_brief(part: RoleFit, directed: bool) -> list[str]:
    """A long law as a sentence for each draw, and one for each term that reads attributes."""
    sentences = []
    for draw, name in draws_of(part, directed).items():
        shares = shares_of(part, draw, directed)
        told = [each for each in shares[:_FAMILIES_TOLD] if abs(each.weight) >= _SMALL_SHARE]
        told = shares if len(told) >= len(shares) - 1 else told
        clauses = [_clause(part, directed, each, draw is None) for each in told]
        if rest := shares[len(told) :]:
            titles = listed(each.family.title for each in rest)
            clauses.append(f"the rest by {titles}")
        sentences.append(_sentence(f"the {name}: " * bool(name) + "; ".join(clauses)))
        for share in shares:
            if share.family == _families.ATTRIBUTES:
                sentences += [_sentence(_item(part, directed, *each, name)) for each in share.terms]
    return sentences


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _clause(part: RoleFit, directed: bool, share: Share, makes_first_draws: bool) -> str:
    """How often one family picks, and what."""
    weights = [numbers["weight"] for _, numbers in share.terms]
    often = f"{percent(share.weight)} of the time"
    # Terms of one family can stand in for each other, though their sum is well known.
    if [each.unsettled for each in weights] == ["no_bounds"]:
        often = "for a share of the time that the history does not settle"
    elif all(each.unsettled == "for_twins" for each in weights):
        often += ", only to bring twins closer"
    elif share.weight < 0:
        often = f"less often (weight {share.weight:.2f})"
    if not share.family.picks:
        return f"{often}, {picked_by(part, directed, share)}"
    aside = ""
    if any(term.reads("neighbours") for term, _ in share.terms):
        aside = " (never as a first choice)" * (
            makes_first_draws and share.family != _families.CHANCE
        )
    elif share.memories and "lately" in share.family.picks:
        ends = share.memories[0], share.memories[-1]
        span = dict.fromkeys(number(float(f"{each:.2g}"), 2) for each in ends)
        aside = f" (a pull that fades over {' to '.join(span)} links)"
    return f"{often}, {picked_by(part, directed, share)}{aside}"


def picked_by(part: RoleFit, directed: bool, share: Share) -> str:
    """What one family picks."""
    if share.family.picks:
        return _with_noun(part, share.family.picks)
    return _picked(part, directed, *share.terms[0])


def _item(
    part: RoleFit, directed: bool, term: Term, numbers: Numbers, draw: str, is_alone: bool = False
) -> str:
    often = "" if is_alone else f"{_how_often(numbers['weight'])}, "
    return f"{f'for the {draw}, ' * bool(draw)}{often}{_picked(part, directed, term, numbers)}"


def _chooser(part: RoleFit, directed: bool) -> str:
    if part.sides is None:
        is_either_way = part.role == "new" and directed
        return (
            "A link to or from a newcomer picks its old end"
            if is_either_way
            else _CHOOSERS[part.role]
        )
    if part.side:
        return f"A new {singular(part.side)} picks {plural(part.chosen[0])}"
    if part.role == "all":
        return f"Every new link picks its old {listed(map(plural, part.sides))}"
    first, second = map(singular, part.sides)
    return f"A new link between an old {first} and an old {second} picks each of its ends"


def _picked(part: RoleFit, directed: bool, term: Term, numbers: Numbers) -> str:
    """``meaning``, in the names of the sides if there are two."""
    family = family_of(term, part, directed)
    if term.is_walk and family == _families.CHANCE:
        return _with_noun(part, blind(term))
    is_written = all(each.fixed for name, each in numbers.items() if name != "weight")
    if is_written and family in (_families.ONE_WAY, _families.CLOSING_ONE_WAY):
        return family.picks
    text = meaning(term, numbers)
    templates = term.factors[0].rule.two_mode_meanings
    if part.sides and templates and not term.is_product:
        node, other = (part.chosen[0], part.side) if part.side else part.sides
        text = templates[part.side is None].format(
            node=singular(node), nodes=plural(node), others=plural(other)
        )
    # A rule for the later draws never makes a first.
    return _with_noun(part, text.partition(" (at first, ")[0] if term.draw else text)


def _with_noun(part: RoleFit, text: str) -> str:
    if part.sides is None:
        return text
    noun = " or ".join(map(singular, part.chosen))
    article = "an" if re.match(r"[aeio]|u[^aeiou]{2}", noun.lower()) else "a"
    words = {"a node": f"{article} {noun}", "any node": f"any {noun}"}
    return re.sub(r"^(a|any) node\b", lambda found: words[found[0]], text)


def of_coverage(account: Account, choices: int) -> str:
    text = f"The law rests on {percent(account.scored_share)} of the links ({account.scored:,})."
    reasons = {
        "joined two nodes that appeared at the same time": account.between_newcomers,
        "were there from the start": account.starting,
    }
    large = [
        f"{percent(count / account.links)} {reason}"
        for reason, count in reasons.items()
        if count > 0.02 * account.links
    ]
    if large:
        text += f" Another {' and '.join(large)}, so they show no choice."
    if account.repeats > 0.02 * account.links:
        text += (
            " Only the first event of a link counts, so the law says nothing of the "
            f"{counted(account.repeats, 'repeat')}."
        )
    if choices < 200:
        text += " That is very little to learn from, so take the law as a guess."
    return text


def _how_often(weight: Parameter) -> str:
    if weight.unsettled == "few_links":
        return "in a handful of cases"
    if weight.unsettled == "for_twins":
        return f"{percent(weight.estimate)} of the time, only to bring twins closer"
    if weight.unsettled:
        return "for a share of the time that the history does not settle"
    if weight.estimate < 0:
        return f"less often (weight {weight.estimate:.2f})"
    text = f"{percent(weight.estimate)} of the time"
    if weight.low is None or weight.high is None:
        return text
    digits = int(round(weight.low, 2) == round(weight.high, 2))
    return f"{text} (likely {weight.low:.{digits}%} to {weight.high:.{digits}%})"


def favours_the_linked(part: RoleFit) -> bool:
    """Whether the law has a term by which the rich get richer."""
    return not (part.impossible or part.plain_chance) and any(
        numbers["weight"].estimate > 0
        and _families.favours_the_linked(term, _LASTING * part.choices)
        for term, numbers in terms_of(part)
    )


def rich_or_different(rival: FitnessRival | None, sides: Sequence[str] = ()) -> str:
    """Follows a statement that well-linked nodes are chosen more: on these ``sides``, or on any."""
    if rival is None:
        return "Nodes that differ from the start can look the same, and that was not tested."
    if not rival.by_side:
        return _verdict(rival, "Nodes")
    tested = (each for each in rival.by_side if each.side in sides or not sides)
    names = ((each, plural(each.side)) for each in tested)
    return " ".join(_verdict(each, name[0].upper() + name[1:]) for each, name in names)


def _verdict(rival: FitnessRival | SideRival, nodes: str) -> str:
    if rival.share is None:
        return f"{nodes} come and go too fast for a test of whether they differ from the start."
    if rival.suffices:
        verb = "explain" if rival.share >= _NEARLY_ALL else "may explain"
        return (
            f"{nodes} that differ from the start {verb} the pull of the well linked as well, "
            "so this history can't tell whether the rich get richer or were born different."
        )
    return (
        f"{nodes} that merely differ from the start explain the pull of the well linked less well "
        f"({percent(rival.share)} as much)."
    )
