"""The nodes that a table lists, and that have no event. A model of choices needs them as rivals."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from graphtide.core.arrays import Ints
from graphtide.network.modes import Modes

_LABEL, _SIDE = "", " "
"""No attribute has such a name."""


class Roster(NamedTuple):
    nodes: pl.DataFrame
    """Each one's ``_LABEL``, ``_SIDE`` and attributes."""
    sides: tuple[int, ...]
    """Those that the tables cover. One mode is side 0."""


def extended(roster: Roster | None, table: pl.DataFrame, side: Ints, sides: set[int]) -> Roster:
    """With one more table's nodes. An attribute that two tables give is the later one's."""
    nodes = table.rename({table.columns[0]: _LABEL}).with_columns(pl.Series(_SIDE, side, pl.Int8))
    if roster is not None:
        both = pl.concat([roster.nodes, nodes], how="diagonal_relaxed")
        nodes = both.group_by(_LABEL).agg(pl.all().drop_nulls().last())
        sides = sides | {*roster.sides}
    return Roster(nodes.sort(_LABEL), tuple(sorted(sides)))


def enrolled(
    roster: Roster, labels: pl.Series, attributes: pl.DataFrame | None, modes: Modes | None
) -> dict[str, Any]:
    """The fields of a network that has the roster's nodes after its own."""
    added = roster.nodes.filter(~pl.col(_LABEL).is_in(labels.implode()))
    own = labels.to_frame(_LABEL).with_columns(() if attributes is None else attributes)
    table = pl.concat([own, added.drop(_SIDE)], how="diagonal_relaxed")
    return {
        "labels": table[_LABEL].alias("node"),
        "attributes": table.drop(_LABEL) if table.width > 1 else None,
        "modes": modes and replace(modes, side=np.append(modes.side, added[_SIDE])),
        "roster": roster._replace(nodes=added.clear()),
    }
