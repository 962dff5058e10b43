"""A fitted law in words."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from graphtide.core.errors import InputError
from graphtide.growth.data.protocol import Account
from graphtide.growth.inference._families import shares_of
from graphtide.growth.inference._readings import (
    draws_of,
    is_long,
    labels_of,
    names_of,
    written_terms,
)
from graphtide.growth.inference.records import (
    Guidance,
    Parameter,
    PlainChance,
    RivalLaw,
    RoleFit,
    Unsettled,
)
from graphtide.growth.model.formula import parse_law
from graphtide.growth.model.law import DRAWS, Sides
from graphtide.measures import statistics_for
from graphtide.network.modes import singular
from graphtide.results import Bullets, Plain, Text, TextTable, caption
from graphtide.results.text import counted, listed, number, percent

NOT_CONVERGED = "The fit did not settle, so these numbers may not be the best ones."
_RIVALS_SHOWN = 5
_LONGEST_RIVAL = 80
_PARTNERS_NAMED = 10
_PAIRS_NAMED = 2
_NOT_NEEDED = 0.1
_UNSETTLED: dict[Unsettled, str] = {
    "no_upper_bound": "the history sets no upper limit",
    "no_lower_bound": "the history sets no lower limit",
    "no_bounds": "any value suits the history",
    "few_links": "only a handful of links tell",
    "by_chance": "a kind of chance explains the links as well",
    "for_twins": "it brings twins closer, and the likelihood has no need of it",
}


def short_model(part: RoleFit, terms: Sequence[str], directed: bool) -> str:
    """As an expression or, if that would be long, by its families."""
    mixtures = []
    for draw, name in draws_of(part, directed).items():
        weights = [p for p in part.parameters if p.name == "weight" and p.draw == draw]
        if is_long(part):
            shares = shares_of(part, draw, directed)
            families = ", ".join(f"{each.family.title} {percent(each.weight)}" for each in shares)
            mixtures.append(f"{name} by {families}" if name else families)
        else:
            texts = [terms[each.position] for each in weights]
            mixtures.append(_mixture([each.estimate for each in weights], texts))
    return ("; " if is_long(part) else " then ").join(mixtures)


def _mixture(weights: Sequence[float], terms: Sequence[str]) -> str:
    if len(weights) == 1 or any(map(math.isnan, weights)):
        return " + ".join(terms)
    (weight, term), *rest = zip(weights, terms, strict=True)
    later = (f" {'-' if each < 0 else '+'} {abs(each):.3g}*{name}" for each, name in rest)
    return f"{'- ' * (weight < 0)}{abs(weight):.3g}*{term}{''.join(later)}"


def _with_shorthand(term: str) -> str:
    """A term with ``attachment`` in place of the factors that spell out a curve."""
    # A saved law opens even where one of its terms has not been added.
    with suppress(InputError):
        factors = parse_law(term).terms[0].factors
        rest = [factor for factor in factors if factor.name != "above"]
        if len(factors) - len(rest) > 1 and any(factor.name == "degree" for factor in rest):
            curves = (replace(f, name="attachment", exponent=None) for f in rest)
            names = [
                (c if f.name == "degree" else f).text(3) for f, c in zip(rest, curves, strict=True)
            ]
            return f"product({', '.join(names)})" if len(names) > 1 else names[0]
    return term


def interval(parameter: Parameter) -> str:
    if parameter.fixed:
        return "fixed"
    if parameter.low is None or parameter.high is None:
        return "no effect" if not math.isnan(parameter.estimate) else "n/a"
    if parameter.unsettled == "no_bounds" or (
        parameter.std_error == math.inf and not parameter.unsettled
    ):
        return "any value"
    low, high = figure(parameter, parameter.low), figure(parameter, parameter.high)
    if parameter.unsettled == "no_upper_bound":
        return f"{low} or more"
    return f"{high} or less" if parameter.unsettled == "no_lower_bound" else f"{low} to {high}"


def figure(parameter: Parameter, value: float) -> str:
    """With as many decimals as the error makes worth reading."""
    error = parameter.std_error
    if not error or not math.isfinite(error) or not math.isfinite(value):
        return number(value, 4)
    return f"{value:,.{min(max(1 - math.floor(math.log10(error)), 0), 8)}f}"


def significance(p_value: float | None) -> str:
    if p_value is None:
        return ""
    return "<0.0001" if p_value < 1e-4 else f"{p_value:.2g}"


def coverage(account: Account) -> str:
    """Which links the law speaks for, and what became of the rest."""
    text = f"Scored {account.scored:,} of {counted(account.links, 'link')}"
    rest = [f"{account.starting:,} in the starting graph"]
    if account.between_newcomers:
        rest.append(f"{account.between_newcomers:,} between two newcomers")
    text += f" ({percent(account.scored_share)}). Not scored: {listed(rest)}."
    counts = {"repeat": account.repeats, "self-loop": account.self_loops}
    aside = [counted(count, noun) for noun, count in counts.items() if count]
    return f"{text} Set aside: {listed(aside)}." if aside else text


def no_preference(way: PlainChance, sides: Sides) -> str:
    """Says that a kind of chance explains the internal links."""
    first, second = map(singular, sides[:: -1 if way == "target_first" else 1])
    how = (
        f"every unlinked {first} and {second} are equally likely to link"
        if way == "even_pairs"
        else f"each link picks its {first} first and then its {second}"
    )
    return (
        f"This is no sign of a preference: blind chance explains the internal links as well, "
        f"if {how}. With so many pairs linked, that alone looks like a pull."
    )


def cautions(part: RoleFit) -> list[str]:
    return _cautions_on_terms(part) + cautions_on_the_whole(part)


def _cautions_on_terms(part: RoleFit) -> list[str]:
    pairs = list(dict.fromkeys(f"{one} and {other}" for one, other in part.indistinguishable))
    if len(pairs) > _PAIRS_NAMED:
        return [
            f"{len(pairs)} pairs of terms, such as {pairs[0]}, can't be told apart in this "
            "history, so trust only the sums of their weights."
        ]
    if pairs:
        return [
            f"{pair} can't be told apart in this history: either could stand in for the other, so "
            "trust only the sum of their weights."
            for pair in pairs
        ]
    names = names_of(part)
    return [
        f"The history does not clearly need {names[each.position]} "
        f"(p {significance(each.p_value)}), though its interval is above 0: without it, the other "
        "numbers shift to make up."
        for each in part.parameters
        if each.name == "weight" and (each.p_value or 0) > _NOT_NEEDED and (each.low or 0) > 0
    ]


def cautions_on_the_whole(part: RoleFit) -> list[str]:
    notes = []
    if impossible := part.impossible:
        named = [*impossible.partners[:_PARTNERS_NAMED]]
        if len(impossible.partners) > len(named):
            named.append(f"{len(impossible.partners) - len(named):,} more")
        notes.append(
            f"This law is impossible: it gives no chance to {impossible.node} linking with "
            f"{listed(named)} at time {impossible.time}. Add random to it."
        )
    if part.plain_chance and part.sides:
        notes.append(no_preference(part.plain_chance, part.sides))
    if part.at_edge:
        notes.append(
            "The history would have a weight go further below zero, but then some candidate's "
            "chance would be negative. The fit stops at that edge."
        )
    if not part.converged:
        notes.append(NOT_CONVERGED)
    return notes


def _unsettled_notes(part: RoleFit) -> list[str]:
    """What a table of numbers must say of those that are no findings."""
    names: dict[Unsettled, list[str]] = {}
    terms = names_of(part)
    products = len({each.position for each in part.parameters if each.term == "product"})
    for each in part.parameters:
        if each.unsettled:
            is_factor = each.term == "product" and each.name != "weight" and products == 1
            name = each.name if is_factor else f"the {each.name} of {terms[each.position]}"
            names.setdefault(each.unsettled, []).append(name)
    return [f"Don't quote {listed(some)}: {_UNSETTLED[why]}." for why, some in names.items()]


def blanks(shares: Mapping[str, float]) -> str:
    """Empty if no attribute has any."""
    if not shares:
        return ""
    columns = listed(f"{column} for {percent(share)}" for column, share in shares.items())
    return f"Some nodes have a blank: {columns} of them. Effects compare the nodes with a value."


def _numbers(part: RoleFit, directed: bool) -> TextTable:
    draws, labels, written = draws_of(part, directed), labels_of(part), written_terms(part)
    # A written number already shows in its term's label, and a knot in the name of its exponent.
    shown = [
        each
        for each in part.parameters
        if each.name == "weight"
        or not (each.position in written or (each.fixed and each.name == "above.knot"))
    ]
    columns = {
        "picks": [draws[each.draw] for each in shown],
        "term": [labels[each.position] for each in shown],
        "number": [each.name for each in shown],
        "estimate": [figure(each, each.estimate) for each in shown],
        "likeliest": [_cell(each, each.likeliest) for each in shown],
        "std error": [_cell(each, each.std_error) for each in shown],
        "95% interval": [interval(each) for each in shown],
        "p (for 0)": [significance(each.p_value) for each in shown],
    }
    for optional in ("picks", "likeliest"):
        if not any(columns[optional]):
            del columns[optional]
    rows = list(zip(*columns.values(), strict=True))
    return TextTable(tuple(columns), rows, left=2 + ("picks" in columns))


def _cell(parameter: Parameter, value: float | None) -> str:
    return "" if value is None else figure(parameter, value)


def number_blocks(part: RoleFit, directed: bool) -> list[Plain]:
    """The table of a law's numbers, and what a reader must know of them."""
    notes = (*_unsettled_notes(part), *cautions(part))
    if part.contest and part.contest.too_slow:
        slow, is_one = listed(part.contest.too_slow), len(part.contest.too_slow) == 1
        verb, them = ("was", "it") if is_one else ("were", "them")
        why = "being slow among so many hubs or triangles"
        notes += (f"{slow} {verb} not tried, {why}. A model can name {them}.",)
    return [_numbers(part, directed), *(Text(note, "caution") for note in notes)]


def role(part: RoleFit, directed: bool, brief: Sequence[str] = ()) -> Iterator[Plain | str]:
    """``brief`` are sentences that stand in for a long law's expression."""
    terms = tuple(map(_with_shorthand, part.terms))
    score = f"{counted(part.choices, 'choice')}, c0 {part.c0:.4f}"
    if brief:
        yield caption(f"{part.title} ({score}), by {counted(len(terms), 'term')}:")
        yield Bullets(brief)
    else:
        yield caption(f"{part.title} ({score}): {short_model(part, terms, directed)}")
    yield from number_blocks(part, directed)
    if terms != part.terms:
        yield "degree is the curve's first power, and each above(k) is added to it from k links on."
        yield "graphtide attachment gives the curve itself, with a band."
    if contest := part.contest:
        chosen = next(each for each in contest.rivals if each.chosen)
        shown = [r for rank, r in enumerate(contest.rivals) if rank < _RIVALS_SHOWN or r.chosen]
        yield caption(f"{counted(len(contest.rivals), 'law')} compared {contest.basis()}:")
        rows = [
            ("*" * each.chosen, rival_name(each, chosen), f"c0 {each.c0:.4f}") for each in shown
        ]
        yield TextTable((), rows, left=2)


def rival_name(rival: RivalLaw, chosen: RivalLaw) -> str:
    """Its terms or, where they would not fit a line, how it differs or else how many it has."""
    first, *rest = re.split(r" \+ | then ", rival.terms)
    if len(rival.terms) <= _LONGEST_RIVAL or len(rest) < 2:
        return rival.terms
    own, other = _terms_by_draw(rival), _terms_by_draw(chosen)
    changes = [f"with {term}" for term in own if term not in other]
    changes += [f"without {term}" for term in other if term not in own]
    if 0 < len(changes) <= 2:
        return f"the chosen law, {' and '.join(changes)}"
    return f"{first} and {len(rest)} more terms{', by draw' * (' then ' in rival.terms)}"


def _terms_by_draw(rival: RivalLaw) -> list[str]:
    mixtures = rival.terms.split(" then ")
    marks = [f" ({draw} draw)" for draw in DRAWS] if mixtures[1:] else [""]
    pairs = zip(mixtures, marks, strict=True)
    return [term + mark for mixture, mark in pairs for term in mixture.split(" + ")]


def guided(guidance: Guidance, sides: Sides | None) -> str:
    """Says that the twins' statistics had a part in the weights, and at what cost."""
    fault = "grew a hub far beyond the real one" if guidance.ran_away else "missed the real one"
    titles = listed(_statistic(each.name, sides).lower() for each in guidance.statistics)
    cost = f"{percent(guidance.c0_lost)} of c0" if guidance.c0_lost > 0 else "nothing in c0"
    return (
        f"Networks grown by the likeliest weights {fault}, so the weights were moved, at a cost of "
        f"{cost}. The choice was guided by {titles}, so a match on those is no test of the law."
    )


def guidance_blocks(guidance: Guidance, sides: Sides | None) -> list[Plain]:
    rows = [
        (_statistic(each.name, sides), *map(number, (each.real, each.likeliest, each.chosen)))
        for each in guidance.statistics
    ]
    return [
        Text(guided(guidance, sides)),
        caption(f"The real network and the median twins, at {counted(guidance.links, 'link')}:"),
        TextTable(("Statistic", "Real", "Likeliest weights", "This law"), rows),
        Text(
            "Beside each number that was moved stands the likeliest. The error and p are of that, "
            "and the interval is widened to hold both.",
            "small",
        ),
    ]


def _statistic(name: str, sides: Sides | None) -> str:
    described = statistics_for(sides).get(name)
    return described.title if described else name.replace("_", " ").capitalize()
