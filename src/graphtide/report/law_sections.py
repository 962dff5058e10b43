"""The sections on the fitted law and its rivals."""

import math

from graphtide.growth import GrowthFit, RoleFit, plots, wording
from graphtide.growth.expression import parse_law
from graphtide.growth.model import Term
from graphtide.growth.records import SCOPE_TITLES, Contest, Parameter, Rival
from graphtide.report.page import Block, Charts, Finding, Folded, Section
from graphtide.results.blocks import Table, Text
from graphtide.results.text import counted, number, percent

_CHOOSERS = {
    "new": "A newcomer picks each of its partners",
    "internal": "A link between two old nodes picks each of its ends",
    "all": "Every link picks its old nodes",
}
_LEADS = {"new": "Newcomers.", "internal": "Old nodes.", "all": "The law."}
_CLASSICS = ("random", "degree", "pfp", "random + degree")
_RIVALS_SHOWN = 5


def the_law(law: GrowthFit) -> Section:
    blocks: list[Block] = [
        Text(
            "The law is a mixture of simple rules, called terms. Each time a node is chosen, one "
            "term does the choosing, and its weight says how often. The intervals allow for links "
            "that come in bursts. A small p means that the history needs the term."
        ),
        Charts([plots.weights(part) for part in law.roles], "The weight of each term."),
    ]
    for part in law.roles:
        title = f"{SCOPE_TITLES[part.role]}: {counted(part.choices, 'choice')}"
        header = ("Term", "Number", "Estimate", "Standard error", "95% interval", "p")
        blocks += [
            Text(title, "heading"),
            Table(header, wording.parameter_rows(part.parameters), left=2),
            *(Text(note, "caution") for note in wording.cautions(part)),
        ]
    curves = [plots.profile(part, curve) for part in law.roles for curve in part.profiles]
    if curves:
        blocks += [
            Text("How sharply each shape is known", "heading"),
            Charts(curves, "The loss of fit as each shape moves off its estimate."),
        ]
    scores = {
        "Log-likelihood": law.log_likelihood,
        "Deviance": law.deviance,
        "AIC": law.aic,
        "BIC": law.bic,
    }
    rows = [(name, f"{score:,.1f}") for name, score in scores.items()]
    details: list[Block] = [
        Table((), [*rows, ("c0", f"{law.c0:.4f}")]),
        Text("To use this law in other commands, give it as --model:"),
        Text("; ".join(_named(part, len(law.roles) > 1) for part in law.roles), "code"),
    ]
    blocks.append(Folded("Scores, and the law as an expression", details))
    return Section("law", "The growth law", blocks, [*map(_finding, law.roles), _reach(law)])


def _named(part: RoleFit, with_role: bool) -> str:
    return f"{part.role}: " * with_role + parse_law(part.model).text(6)


def _finding(part: RoleFit) -> Finding:
    if part.impossible:
        return Finding(_LEADS[part.role], " ".join(wording.cautions(part)))
    terms = parse_law(part.model).terms
    weights = sorted(
        (p for p in part.parameters if p.name == "weight" and p.estimate),
        key=lambda weight: -weight.estimate,
    )
    if part.c0 < 1.005:
        worth = "That explains the real choices no better than blind chance does."
    else:
        worth = (
            f"That makes a typical real choice {number(part.c0)} times likelier than blind chance."
        )
    if len(weights) == 1:
        choice = wording.meaning(terms[weights[0].position])
        if terms[weights[0].position].name == "random":
            worth = "No other rule that was tried does clearly better." if part.contest else ""
        return Finding(_LEADS[part.role], f"{_CHOOSERS[part.role]} by one rule: {choice}. {worth}")
    items = [_share(weight, terms[weight.position]) for weight in weights]
    return Finding(
        _LEADS[part.role],
        f"{_CHOOSERS[part.role]} by a mixture of rules. {worth} It picks:",
        [*items, *wording.cautions(part)],
    )


def _share(weight: Parameter, term: Term) -> str:
    if weight.estimate < 0:
        return f"less often (weight {weight.estimate:.2f}), {wording.meaning(term)}"
    text = f"{percent(weight.estimate)} of the time"
    if weight.low is not None and weight.high is not None:
        digits = int(round(weight.low, 2) == round(weight.high, 2))
        text += f" (likely {weight.low:.{digits}%} to {weight.high:.{digits}%})"
    return f"{text}, {wording.meaning(term)}"


def _reach(law: GrowthFit) -> Finding:
    account = law.account
    text = f"The law rests on {percent(law.scored_share)} of the links ({account.scored:,})."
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
    if law.choices < 200:
        text += " That is very little to learn from, so take the law as a guess."
    return Finding("How much it covers.", text)


def the_rivals(law: GrowthFit) -> Section:
    blocks: list[Block] = [
        Text(
            "The score c0 says how many times likelier than blind chance a law finds a typical "
            "choice, so higher is better. A law with more numbers must win by a margin."
        )
    ]
    for part in law.roles:
        if part.contest:
            blocks += [Text(SCOPE_TITLES[part.role], "heading"), *_contest(part.contest)]
    return Section("rivals", "Rival laws", blocks)


def _contest(contest: Contest) -> list[Block]:
    shown = [
        rival
        for rank, rival in enumerate(contest.rivals)
        if rank < _RIVALS_SHOWN or rival.chosen or rival.terms in _CLASSICS
    ]
    basis = wording.contest_basis(contest)
    blocks: list[Block] = [
        Text(f"{counted(len(contest.rivals), 'law')} were compared {basis}."),
        _ranking(shown),
    ]
    if len(shown) < len(contest.rivals):
        blocks.append(Folded("All the laws that were tried", [_ranking(list(contest.rivals))]))
    return blocks


def _ranking(rivals: list[Rival]) -> Table:
    chosen = next(rank for rank, rival in enumerate(rivals) if rival.chosen)
    rows = []
    for rival in rivals:
        lead = rival.log_likelihood - rivals[chosen].log_likelihood
        against = "this law" if rival.chosen else f"{lead:+z,.1f}" if math.isfinite(lead) else "n/a"
        rows.append((rival.terms, str(rival.fitted_numbers), f"{rival.c0:.3f}", against))
    return Table(("Law", "Fitted numbers", "c0", "Log-likelihood, relative"), rows, marked=chosen)
