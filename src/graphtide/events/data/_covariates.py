"""A table of numbers for pairs of nodes."""

from typing import Any

import polars as pl

from graphtide import io
from graphtide.core import progress
from graphtide.core.errors import InputError
from graphtide.io.columns.times import holds_numbers
from graphtide.io.networks.pair_tables import read_pairs
from graphtide.network import Network
from graphtide.network.pairs import pair_keys
from graphtide.results.text import counted


def read_covariates(net: Network, data: Any, directed: bool) -> pl.DataFrame:
    """The ends as indices, and every column of numbers. Rows for other nodes are left out."""
    pairs = read_pairs(net, data, timed=False)
    table = pairs.table
    numbers: dict[str, pl.Series] = {}
    for column, name in enumerate(table.header or ()):
        if column in pairs.columns or name in ("", "source", "target"):
            continue
        if name in numbers:
            raise table.header_error(f"two columns are headed {name!r}", hint="Rename one.")
        if holds_numbers(table, column):
            numbers[name] = io.read_numbers(table, column, gaps=True).cast(pl.Float64)
        else:
            progress.note(f"{table.label(column)} holds no numbers, and is no covariate.")
    if not numbers:
        hint = "Head two columns source and target, and each column of numbers by its name."
        raise table.header_error("it names no covariate", hint=hint)
    ends = {"source": pairs.source, "target": pairs.target}
    frame = pl.DataFrame(ends | numbers).filter(pl.min_horizontal("source", "target") >= 0)
    keys = pair_keys(frame["source"].to_numpy(), frame["target"].to_numpy(), directed)
    distinct = frame[:, 2:].with_columns(pl.Series("source", keys)).unique()
    if not frame.height or distinct["source"].is_duplicated().any():
        cause = "it gives a pair two values" if frame.height else "it names no pair of the nodes"
        raise InputError(cause, hint="Give one row for each pair.", file=table.name)
    if lost := table.height - frame.height:
        progress.note(f"Set aside {counted(lost, 'row')} of covariates for unknown nodes.")
    return frame
