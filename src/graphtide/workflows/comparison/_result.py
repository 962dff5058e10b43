"""Fitted models side by side."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from graphtide.results import (
    Bullets,
    Chart,
    Description,
    Result,
    Text,
    TextTable,
    alt,
    caption,
    charts,
)
from graphtide.results.coefficients import Coefficient, coefficient_panel
from graphtide.results.text import numbered
from graphtide.workflows.comparison import _wording
from graphtide.workflows.comparison._records import ComparedModel, Difference, ModelTest, Scale

_PANELS: dict[Scale, str] = {
    "weight": "Weights",
    "shape": "Exponents and shapes",
    "logarithmic": "Memories and other scales",
}
_SCORES = ("data_set", "log_likelihood", "choices", "fitted_numbers", "aic", "bic", "c0")
_LONGEST_TABLE = 50
"""A longer one is parted from its scores, which a page would else cut off."""


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    """What ``compare`` returns."""

    kind = "comparison"
    page_title = "Models side by side"

    models: tuple[ComparedModel, ...]
    tests: tuple[ModelTest, ...]
    """For each two models of the same data."""
    differences: tuple[Difference, ...]
    """For each fitted number that two models of different data share."""
    cautions: tuple[str, ...]

    def _describe(self) -> Description:
        yield from _wording.verdicts(self.models, self.tests, self.differences)
        yield from (Text(each, "caution") for each in self.cautions)
        numbers, scores = _wording.number_rows(self.models), _wording.score_rows(self.models)
        for rows in [numbers + scores] if len(numbers) <= _LONGEST_TABLE else [scores, numbers]:
            yield _wording.table(self.models, rows)
        yield Text(_wording.key(self.models), "small")
        if self.tests:
            yield caption("Tests of models of the same data:")
            yield _wording.test_table(self.tests)
            yield Bullets(_wording.reasons(self.tests))
        if self.differences:
            yield caption("Tests of the numbers that models of different data share:")
            yield _wording.difference_table(self.differences)

    def _printed(self) -> Iterator[Text | TextTable]:
        rows = _wording.number_rows(self.models) + _wording.score_rows(self.models)
        yield _wording.table(self.models, rows)
        yield from map(Text, (_wording.key(self.models), *self.cautions))
        if self.tests:
            yield _wording.test_table(self.tests)
            yield from map(Text, _wording.reasons(self.tests))
        if self.differences:
            yield _wording.difference_table(self.differences)

    def to_frame(self) -> pl.DataFrame:
        """A row a number and then a row a score, with each model's value and its error."""
        rows = _wording.rows_of(self.models)
        keys = [*rows, *((None, None, score) for score in _SCORES)]
        titles = ["role", "term", "number"]
        columns = [pl.Series(each, dtype=pl.String) for each in zip(*keys, strict=True)]
        for model in self.models:
            found = list(map({each.row: each for each in model.parameters}.get, rows))
            values = [each and each.estimate for each in found]
            values += [getattr(model, score) for score in _SCORES]
            errors = [each and each.std_error for each in found] + [None] * len(_SCORES)
            titles += [model.name, f"{model.name} std_error"]
            columns += [pl.Series(each, dtype=pl.Float64) for each in (values, errors)]
        return pl.DataFrame(dict(zip(numbered(titles), columns, strict=True)))

    def plot(self) -> Chart:
        """Each role's weights, exponents and shapes, with a mark and an interval for each model."""
        order = {row: place for place, row in enumerate(_wording.rows_of(self.models))}
        numbers = [(model.name, each) for model in self.models for each in model.parameters]
        numbers.sort(key=lambda pair: order[pair[1].row])
        panels = [
            panel
            for role in dict.fromkeys(role for role, _, _ in order)
            for scale, title in _PANELS.items()
            for panel in coefficient_panel(
                (
                    Coefficient(_wording.row_name(n.row), n.estimate, n.low, n.high, n.unsettled, m)
                    for m, n in numbers
                    if (n.role, n.scale) == (role, scale) and (n.fixed or n.low is not None)
                ),
                role,
                f"{title}, with 95% intervals",
                models=[each.name for each in self.models],
                logarithmic=scale == "logarithmic",
            )
        ]
        empty = charts.chart_of([{"text": "The models have no number to draw."}]).mark_text()
        # The panels share their colours, and so one legend.
        return charts.styled(alt.concat(*(panels or [empty.encode(text="text:N")]), columns=2))
