"""A backbone's columns: capacities and IGP weights by their headers, and rates with their units."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from graphtide.core.arrays import Floats
from graphtide.io.columns import vocabulary
from graphtide.io.columns.numbers import is_gap, read_numbers
from graphtide.io.columns.vocabulary import word_set
from graphtide.io.table import Table

Kind = Literal["capacity", "IGP weight", "weight"]
_HEADERS: dict[Kind, Sequence[str]] = {
    "capacity": ["capacity", "cap", "capacities", "bandwidth", "bw", "speedraw", "speed"],
    "IGP weight": [
        "igpmetric",
        "igpweight",
        "igpcost",
        "igp",
        "ospfcost",
        "ospfmetric",
        "ospfweight",
        "ospf",
        "isismetric",
        "isiscost",
        "isisweight",
        "isis",
        "metric",
        "routingweight",
        "routingmetric",
        "cost",
    ],
    "weight": ["weight", "adminweight", "weights", "wt", "w"],
}
"""The surest first. The Topology Zoo's ``LinkSpeedRaw`` is in bit/s."""
_NOISE = word_set("link edge port if interface line circuit max maximum total installed in")
_BACK = word_set("reverse rev back backward ba za")
_FORTH = word_set("forward fwd ab az")
_PREFIXES = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}
_UNIT_IN_HEADER = re.compile(r" (?:([kmgt])(?:b|bps|bits?)?|bps|bits?)(?: (?:per )?s(?:ec)?)?$")
_UNIT_IN_CELL = r"(?i)^(.*[\d.])\s*(?:([kmgt])(?:b?e|bps|b|bits?|ige?)?|bps|bits?)(?:/s(?:ec)?)?$"
_SONET = {r"(?i)^OC-?(\d{1,4})c?$": 51.84e6, r"(?i)^STM-?(\d{1,4})c?$": 155.52e6}
_UNLIMITED = ("inf", "infinity", "infinite", "unlimited")


class Rates(NamedTuple):
    values: Floats
    """NaN for a gap."""
    unit: float | None
    """In bit/s. None for bare numbers."""


def without_unit(header: str) -> str:
    """Its plain words, as ``demand`` for ``Demand (Mbit/s)``."""
    return _UNIT_IN_HEADER.sub("", vocabulary.plain(header)).removesuffix(" in")


def columns_of(header: Sequence[str] | None, kind: Kind) -> list[int]:
    """None, one for both directions, or that from the source and then that back to it."""
    names = [without_unit(name).split() for name in header or ()]
    cores = ["".join(w for w in words if w not in _NOISE | _BACK | _FORTH) for words in names]
    for wanted in _HEADERS[kind]:
        found = [at for at, core in enumerate(cores) if core == wanted]
        # A bare speed may be a road's.
        found = [at for at in found if header and vocabulary.plain(header[at]) != "speed"]
        back = [at for at in found if _BACK.intersection(names[at])]
        if forth := [at for at in found if at not in back]:
            return forth[:1] + back[:1]
    return []


def unit_of(header: str) -> float | None:
    if vocabulary.plain(header).endswith("speed raw"):
        return 1.0
    found = _UNIT_IN_HEADER.search(f" {vocabulary.plain(header)}")
    return _PREFIXES[found[1] or ""] if found else None


def speed_columns(table: Table, header: Sequence[str]) -> list[int]:
    """The first speed or rate that has a unit, or column headed by a unit alone, if any."""
    for at, name in enumerate(header):
        core = set(without_unit(name).split()) - _NOISE
        is_speed = core in ({"speed"}, {"rate"})
        if is_rate_unit(name) or (is_speed and (unit_of(name) or _holds_rates(table, at))):
            return [at]
    return []


def is_rate_unit(header: str) -> bool:
    """Whether it is a unit alone, as ``Gbps`` or ``Mbit/s``. A bare ``m`` or ``t`` is not."""
    return bool(re.fullmatch(r"[kmgt]?(?:bps|b(?:its?)? (?:per )?s)", vocabulary.plain(header)))


def _holds_rates(table: Table, column: int) -> bool:
    """Whether any cell has a unit, as ``10G`` does."""
    cells = table.cells(column)
    pattern = "|".join([_UNIT_IN_CELL, *_SONET])
    return cells.dtype == pl.String and bool(cells.str.contains(pattern).any())


def read_rates(table: Table, column: int, *, gaps: bool, hint: str) -> Rates:
    """Numbers from 0 up. Cells such as ``10G`` become the header's unit, or else bit/s."""
    unit, scale = unit_of(table.header[column]) if table.header else None, None
    bare = table
    if table.cells(column).dtype == pl.String:
        text = table.text(column).str.strip_chars()
        if gaps:
            text = text.set(text.str.to_lowercase().is_in(_UNLIMITED).fill_null(False), None)
        digits = text.str.extract(_UNIT_IN_CELL, 1)
        prefix = text.str.extract(_UNIT_IN_CELL, 2).str.to_lowercase().fill_null("")
        scale = prefix.replace_strict(_PREFIXES, return_dtype=pl.Float64).set(
            digits.is_null(), None
        )
        for pattern, rate in _SONET.items():
            level = text.str.extract(pattern)
            digits, scale = digits.fill_null(level), scale.set(level.is_not_null(), rate)
        bare = table.with_cells(column, digits.fill_null(text))
    values = read_numbers(bare, column, gaps=gaps, hint=hint).cast(pl.Float64)
    table.refuse(column, values < 0, "is out of range", "Use numbers from 0 up.")
    if scale is not None and scale.count():
        if unit is None:
            lacking = scale.is_null() & ~is_gap(table.text(column)) & (values > 0)
            table.refuse(column, lacking, "has no unit, unlike others", "Write one, as in 10G.")
        unit = unit or 1.0
        values = values * scale.fill_null(unit) / unit
    return Rates(np.array(values.to_numpy()), unit)
