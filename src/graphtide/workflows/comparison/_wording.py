"""A comparison's tables and sentences."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from graphtide.growth.inference import significance
from graphtide.results import TextTable
from graphtide.results.text import counted, listed, number
from graphtide.workflows.comparison._records import (
    LEVEL,
    ComparedModel,
    Difference,
    Estimate,
    Method,
    ModelTest,
)

Key = tuple[str, str, str]
Row = list[str]
"""One of a single cell is a heading."""

_METHODS: dict[Method | None, str] = {
    "likelihood_ratio": "likelihood ratio",
    "wald": "Wald",
    "vuong": "Vuong",
    None: "none",
}
_MOST_TOLD = 6


def rows_of(models: Sequence[ComparedModel]) -> list[Key]:
    """Each number once, with those of one role together, and those of one term."""
    found: dict[str, dict[str, dict[Key, None]]] = defaultdict(lambda: defaultdict(dict))
    for each in (each for model in models for each in model.parameters):
        found[each.role][each.term][each.row] = None
    return [row for terms in found.values() for rows in terms.values() for row in rows]


def row_name(row: Key) -> str:
    _, term, name = row
    return term if name == "weight" else f"{term}: {name}"


def number_rows(models: Sequence[ComparedModel]) -> list[Row]:
    columns = [{each.row: _cell(each) for each in model.parameters} for model in models]
    found = []
    for role, rows in groupby(rows_of(models), key=lambda row: row[0]):
        found.append([role])
        for row in rows:
            _, term, name = row
            cells = [column.get(row, "") for column in columns]
            found.append([term if name == "weight" else "", name, *cells])
    return found


def _cell(each: Estimate) -> str:
    error = each.std_error
    if each.fixed:
        return f"{each.estimate:z.4g}"
    if not error or not math.isfinite(error):
        return f"{number(each.estimate)} (?)"
    decimals = min(max(1 - math.floor(math.log10(error)), 0), 8)
    return f"{each.estimate:z,.{decimals}f} ({error:,.{decimals}f}{'?' * each.unsettled})"


def score_rows(models: Sequence[ComparedModel]) -> list[Row]:
    scores = {
        "Data set": [str(each.data_set) for each in models],
        "Log L": [f"{each.log_likelihood:z,.1f}" for each in models],
        "Choices": [f"{each.choices:,}" for each in models],
        "Fitted numbers": [str(each.fitted_numbers) for each in models],
        "AIC": [f"{each.aic:z,.1f}" for each in models],
        "BIC": [f"{each.bic:z,.1f}" for each in models],
        "c0": ["" if each.c0 is None else f"{each.c0:,.4f}" for each in models],
    }
    if len(set(scores["Data set"])) == 1:
        del scores["Data set"]
    return [["Scores"], *([title, "", *cells] for title, cells in scores.items())]


def table(models: Sequence[ComparedModel], rows: Sequence[Row]) -> TextTable:
    header = ["Term", "Number", *(each.name for each in models)]
    padded = [row + [""] * (len(header) - len(row)) for row in rows]
    headings = [place for place, row in enumerate(rows) if len(row) == 1]
    return TextTable(header, padded, left=2, headings=headings)


def key(models: Sequence[ComparedModel]) -> str:
    numbers = [each for model in models for each in model.parameters]
    return (
        "Standard errors, in brackets, allow for bursts."
        + " A number with none was not fitted." * any(each.fixed for each in numbers)
        + " A ? marks one that the data do not settle." * any("?" in _cell(n) for n in numbers)
        + " c0 is how many times likelier than chance a model finds a typical choice."
    )


def _pair(test: ModelTest) -> str:
    return f"{test.first} and {test.second}" + f" ({', '.join(test.roles)})" * bool(test.roles)


def test_table(tests: Sequence[ModelTest]) -> TextTable:
    def figure(value: float | None, form: str) -> str:
        return "" if value is None else format(value, form)

    rows = [
        (
            _pair(each),
            _METHODS[each.test],
            figure(each.gain, "z,.1f"),
            figure(each.statistic, "z,.2f")
            + (f" / {each.inflation:,.2f}" if each.inflation else ""),
            figure(each.degrees_of_freedom if each.test else None, ".0f"),
            significance(each.adjusted_p_value),
            each.better or ("" if each.p_value is None else "neither"),
        )
        for each in tests
    ]
    p = "p (Holm)" if sum(each.p_value is not None for each in tests) > 1 else "p"
    header = ("Models", "Test", "Gain", "Statistic", "df", p, "Better")
    return TextTable(header, rows, left=2, also_left=[6])


def reasons(tests: Sequence[ModelTest]) -> list[str]:
    """Each once, after the pairs that it is for, and then a key to the table of tests."""
    pairs = defaultdict(list)
    for each in tests:
        pairs[each.reason].append(_pair(each))
    said = [f"{'; '.join(some)}: {why[0].lower()}{why[1:]}" for why, some in pairs.items()]
    gain = "The gain is the second model's log L less the first's."
    divisor = " A likelihood ratio is divided as shown, to allow for bursts."
    return [*said, gain + divisor * any(each.inflation for each in tests)]


def difference_table(differences: Sequence[Difference]) -> TextTable:
    rows: list[Row] = []
    headings = []
    for title, some in groupby(differences, lambda d: f"{d.second} less {d.first}. {d.role}"):
        headings.append(len(rows))
        rows.append([title, "", "", ""])
        rows += [
            [
                row_name((each.role, each.term, each.name)),
                number(each.difference),
                f"{each.z:z.2f}",
                significance(each.adjusted_p_value),
            ]
            for each in some
        ]
    return TextTable(("Number", "Difference", "z", "p (Holm)"), rows, headings=headings)


def verdicts(
    models: Sequence[ComparedModel], tests: Sequence[ModelTest], differences: Sequence[Difference]
) -> Iterator[str]:
    if len(tests) <= _MOST_TOLD:
        yield from map(_verdict, tests)
    else:
        wins = {m.name: sum(each.better == m.name for each in tests) for m in models}
        leaders = [name for name, count in wins.items() if count == max(wins.values()) > 0]
        clear = f"{sum(wins.values())} of {counted(len(tests), 'pair')} of models"
        yield f"In {clear}, one is clearly better."
        yield f"That is most often {listed(leaders)}." if leaders else ""
    if len({each.data_set for each in models}) == 1:
        return
    clear_ones = [each for each in differences if each.adjusted_p_value < LEVEL]
    if not differences:
        yield "The models of different data share no fitted number that could be tested."
    else:
        tested = counted(len(differences), "shared number")
        verb = "differs" if len(clear_ones) < 2 else "differ"
        yield f"Of {tested}, {len(clear_ones) or 'none'} clearly {verb} between the data sets."


def _verdict(test: ModelTest) -> str:
    within = f" in the {'roles' if test.roles[1:] else 'role'} {', '.join(test.roles)}"
    within *= bool(test.roles)
    p_value = significance(test.adjusted_p_value)
    basis = f" ({_METHODS[test.test]} test, p {p_value})" * bool(test.test)
    if test.better:
        worse = test.first if test.better == test.second else test.second
        return f"{test.better} explains the data better than {worse}{within}{basis}."
    if test.test is None:
        return f"{test.first} and {test.second} were not tested{within}. {test.reason}"
    return f"Neither {test.first} nor {test.second} is clearly better{within}{basis}."
