"""A network with no name in it. Analyses of that one can give none away."""

import hashlib
from dataclasses import replace

import numpy as np
import polars as pl

from graphtide.core.errors import InputError, phrase
from graphtide.growth import GrowthFit
from graphtide.growth.model import parse_model
from graphtide.network import Network, Origin
from graphtide.results.text import counted


def without_names(net: Network, model: str | GrowthFit | None, seed: int) -> Network:
    """Nodes become ``#1``, ``#2`` and so on, and the values of categories ``v1``, ``v2``."""
    whole = net.with_roster()
    rng, count = _secret_stream(whole, seed), net.node_count
    # Those that only a table lists stay last.
    order = np.append(rng.permutation(count), count + rng.permutation(whole.node_count - count))
    number = np.argsort(order).astype(np.int32)
    labels = ("#" + pl.int_range(1, len(order) + 1, eager=True).cast(pl.String)).alias("node")
    table = None
    if whole.attributes is not None:
        table = _masked(whole.attributes[order], _read_as_categories(net, model), rng)

    # The order of rows, and of a pair's two ends, is often that of the names.
    source, target = number[net.source], number[net.target]
    if not (net.directed or net.two_mode):
        source, target = np.minimum(source, target), np.maximum(source, target)
    events = net.events._replace(source=source, target=target)
    events = events.select(np.lexsort((target, source, net.time)))
    spells = net.spells and net.spells._replace(node=number[net.spells.node])
    modes = whole.modes and whole.modes.select(order)
    hidden = replace(
        net,
        **events._asdict(),
        labels=labels[:count],
        attributes=None if table is None else table[:count],
        spells=spells and spells.select(np.lexsort((spells.node, spells.time))),
        modes=modes and modes.select(np.arange(count)),
        origin=net.origin and _bare(net.origin),
        zeros=None,
        roster=None,
    )
    if net.roster is None:
        return hidden
    others = labels.to_frame().with_columns(() if table is None else table)[count:]
    side = modes.side[count:] if modes else np.zeros(len(others), np.int8)
    return hidden.listing(others, side, {*net.roster.sides})


def _secret_stream(net: Network, seed: int) -> np.random.Generator:
    """The page states its seed, so the order must also hang on what only the file holds."""
    digest = hashlib.sha256("\0".join([str(seed), *net.labels]).encode())
    for array in (net.source, net.target, net.time):
        digest.update(array.tobytes())
    return np.random.default_rng(int.from_bytes(digest.digest()))


def _read_as_categories(net: Network, model: str | GrowthFit | None) -> set[str]:
    """The columns, in lower case, whose values the law would quote even if they are numbers."""
    if model is None:
        return set()
    sides = net.modes.names if net.modes else None
    laws = (
        parse_model(model, signed=True, sides=sides)
        if isinstance(model, str)
        else model.laws_on(sides)
    )
    factors = [factor for law in laws.values() for term in law.terms for factor in term.factors]
    if named := [factor.column for factor in factors if factor.level is not None]:
        raise InputError(
            f"the law names a value of the attribute {named[0]!r}, which the page would show",
            hint=phrase("Write category({}) without a value, or drop {anonymous}.", named[0]),
        )
    return {str(factor.column).casefold() for factor in factors if factor.name == "category"}


def _masked(
    table: pl.DataFrame, categories: set[str], rng: np.random.Generator
) -> pl.DataFrame | None:
    """Numbers stay, since a page shows only their effects. So do blanks."""
    columns = []
    for column in table:
        if column.dtype.is_numeric() and column.name.casefold() not in categories:
            columns.append(column)
        elif not (column.dtype.is_nested() or column.dtype.is_object()):
            text = (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
            values = text.filter(text != "").unique().sort()
            codes = "v" + pl.Series(rng.permutation(len(values)) + 1).cast(pl.String)
            columns.append(text.replace(values, codes))
    return pl.DataFrame(columns) if columns else None


def _bare(origin: Origin) -> Origin:
    """Only its counts. Notes can quote rows, and a header can be a name."""
    note = f"Names were left out, and with them {counted(len(origin.notes), 'note')} on reading."
    return Origin(
        "",
        origin.rows,
        notes=(note,) * bool(origin.notes),
        stray_rows=origin.stray_rows,
        added_events=origin.added_events,
        zero_rows=origin.zero_rows,
    )
