"""The capacities, IGP weights and probabilities of links, from a table's or a graph's columns."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from graphtide.core.arrays import Floats, Ints
from graphtide.core.errors import phrase
from graphtide.failure.layers.instance import IGP_ROLE, Instance
from graphtide.io import Table, read_numbers
from graphtide.io.columns import link_values, vocabulary
from graphtide.io.formats.graphs.document import Document
from graphtide.io.options import Column, as_columns
from graphtide.network import Network, ProbabilisticNetwork

PROBABILITY = ("probability", "prob")
_MOST_ATTRIBUTES = 200


class Wanted(NamedTuple):
    """The columns that the user named, and the keywords of ``read``."""

    capacity: Column | None
    igp_weight: Column | None
    probability: Column | None
    options: dict[str, Any]


@dataclass(frozen=True)
class LinkColumns:
    """Each role has no column, one, or one for each direction."""

    table: Table
    capacity: list[int]
    igp_weight: list[int]
    probability: list[int]
    in_graph: bool

    @classmethod
    def of(cls, table: Table, wanted: Wanted, *, in_graph: bool) -> "LinkColumns":
        options, header = wanted.options, list(table.header or ())
        spent = [options.get(role) for role in ("source", "target", "time", "end", "duration")]
        spent += [wanted.capacity, wanted.igp_weight, *as_columns(options.get("ignore", ()))]
        names = {str(each).strip().lower() for each in spent}
        free = ["" if {n.lower(), str(at + 1)} & names else n for at, n in enumerate(header)]

        def found(named: Column | None, keyword: str, usual: list[int]) -> list[int]:
            return usual if named is None else [table.find(named, keyword)]

        usual = vocabulary.first_headed(free, PROBABILITY[: 1 if in_graph else None])
        probability = found(wanted.probability, "probability", [] if usual is None else [usual])
        capacity = link_values.columns_of(free, "capacity")
        weight = found(wanted.igp_weight, "igp_column", link_values.columns_of(free, "IGP weight"))
        capacity = capacity or link_values.speed_columns(table, free)
        capacity = found(wanted.capacity, "capacity_column", capacity)
        if capacity or weight:
            # Beside a capacity, a weight is what routers mean by the word.
            plain = link_values.columns_of(free, "weight")
            if (named := options.get("weight")) is not None and wanted.igp_weight is None:
                chosen = [table.find(named, "weight")]
                weight = weight if chosen[0] in capacity else chosen
            elif plain and (not weight or _is_bare_cost(free[weight[0]])):
                weight = plain
        return cls(table, capacity, weight, probability, in_graph)

    @property
    def is_backbone(self) -> bool:
        return bool(self.capacity or self.igp_weight)

    @property
    def taken(self) -> list[int]:
        return sorted({*self.capacity, *self.igp_weight, *self.probability})

    def instance(self, net: Network, rows: Ints) -> Instance:
        """``rows`` has the table's row for each event. Values are a row a link: there and back."""
        assert net.origin is not None
        roles = {"capacity": self.capacity, IGP_ROLE: self.igp_weight}
        roles["probability"] = self.probability
        account = {role: name for role, name in net.origin.columns.items() if role != "weight"}
        account |= {role: " and ".join(map(self._label, at)) for role, at in roles.items() if at}
        net = replace(net, weight=None, origin=replace(net.origin, columns=account))
        capacity, unit = self._capacity()
        weight = self._both_ways([self._numbers(at) for at in self.igp_weight])
        values = [None if each is None else each[rows] for each in (capacity, weight)]
        return Instance(self._with_probabilities(net, rows), values[0], {}, values[1], unit)

    def _with_probabilities(self, net: Network, rows: Ints) -> Network | ProbabilisticNetwork:
        if not self.probability:
            return net
        (column,) = self.probability
        values = read_numbers(self.table, column, gaps=self.in_graph).cast(pl.Float64).fill_null(1)
        hint = "Use numbers from 0 to 1."
        self.table.refuse(column, ~values.is_between(0, 1), "is no probability", hint)
        is_certain = self.in_graph and (values == 1).all()
        return net if is_certain else ProbabilisticNetwork.of(net, values.to_numpy()[rows])

    def _capacity(self) -> tuple[Floats | None, float | None]:
        rates = [
            link_values.read_rates(self.table, at, gaps=True, hint=self._hint(at))
            for at in self.capacity
        ]
        unit = rates[0].unit if rates else None
        columns = [r.values * (r.unit / unit if r.unit and unit else 1) for r in rates]
        capacity = self._both_ways(columns)
        return capacity if capacity is None else np.where(
            np.isnan(capacity), np.inf, capacity
        ), unit

    def _numbers(self, column: int) -> Floats:
        values = read_numbers(self.table, column, gaps=True, hint=self._hint(column))
        return values.cast(pl.Float64).to_numpy()

    @staticmethod
    def _both_ways(columns: list[Floats]) -> Floats | None:
        if not columns:
            return None
        there, back = columns[0], columns[-1]
        return np.column_stack([there, np.where(np.isnan(back), there, back)])

    def _label(self, column: int) -> str:
        return (self.table.header or ())[column] if self.in_graph else self.table.label(column)

    def _hint(self, column: int) -> str:
        name = (self.table.header or ())[column] if self.in_graph else column + 1
        return phrase("Correct the cell, or use {ignore:{}}.", name)


def table_of(document: Document) -> Table:
    """The links' attributes, a column each."""
    links = document.links
    keys = list(dict.fromkeys(key for link in links for key in link.values))[:_MOST_ATTRIBUTES]
    columns = []
    for place, key in enumerate(keys):
        values = [link.values.get(key) for link in links]
        if all(isinstance(value, float | None) for value in values):
            columns.append(pl.Series(str(place), values, pl.Float64))
        else:
            text = [None if value is None else str(value) for value in values]
            columns.append(pl.Series(str(place), text, pl.String))
    lines = pl.Series([link.line for link in links], dtype=pl.Int64)
    has_lines = len(lines) and not lines.has_nulls()
    return Table(document.name, pl.DataFrame(columns), lines if has_lines else None, tuple(keys))


def _is_bare_cost(header: str) -> bool:
    """Beside a weight, that may as well be money."""
    return vocabulary.plain(header) == "cost"
