"""Reading traffic: a list, a matrix, a series of matrices, or a file of SNDlib or REPETITA."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from graphtide.core import progress, sources
from graphtide.core.arrays import Floats
from graphtide.core.errors import InputError, phrase
from graphtide.failure.formats import _tables
from graphtide.failure.formats._instance import traffic_of
from graphtide.failure.layers.instance import Instance, as_instance
from graphtide.io import Table, read_table
from graphtide.io.columns import link_values, vocabulary
from graphtide.io.columns.labels import node_labels
from graphtide.io.columns.link_values import Rates
from graphtide.io.formats import folders
from graphtide.io.formats.graphs import files
from graphtide.io.wording import quoted, some
from graphtide.network import Network, ProbabilisticNetwork

Traffic = dict[tuple[str, str], float]
_AMOUNT = ("demand", "volume", "traffic", "demand value", "bandwidth", "bw", "rate", "load", "flow")
_VAGUE_AMOUNT = ("value", "weight", "cost")
_LIST_WIDTH = 3
_PERIODS = ("hour", "minute", "interval", "slot")


def read_demands(
    data: Any, net: Network | ProbabilisticNetwork | Instance, *, at: str | None = None
) -> Traffic:
    """Read the traffic from node to node.

    A demand is 1 if left out. Rows of one pair and time add up, and traffic from a node to itself
    is left out.

    Args:
        data: A table of source, target and demand, a matrix with sources down its side, or a file
            of SNDlib or REPETITA. It may be a path, a stream or a data frame.
        net: The network whose nodes it names. Given what ``read_topology`` returns, demands that
            have a unit are converted to that of the capacities.
        at: For a table with times: "busiest" takes the time of most traffic, and is the default.
            Or "mean", "sum", or one time as the table writes it.

    Examples:
        >>> import io
        >>> import graphtide as gt
        >>> path = gt.Network.from_arrays("abc", [0, 1], [1, 2])
        >>> gt.failure.read_demands(io.StringIO("source,target,demand\\na,c,2\\na,c,3\\n"), path)
        {('a', 'c'): 5.0}
    """
    given, name = as_instance(net), sources.name_of(data)
    if sources.is_source(data) and not folders.is_folder(data):
        data = sources.load(data, files.edges_limit)
    if isinstance(data, sources.Content) and files.is_graph_file(data.data):
        _refuse_time(at, name)
        found, unit = _from_document(data, given.links)
    else:
        found, unit = _from_table(data, given.links, at)
    if not found:
        raise InputError("no demand is above zero", hint="Give traffic between two nodes.")
    scale = _conversion(sum(found.values()), unit, given, name)
    return {pair: found[pair] * scale for pair in sorted(found)}


def _from_document(data: sources.Content, net: Network) -> tuple[Traffic, float | None]:
    document = files.GraphFiles([data]).parsed(None).document
    if document is None or not document.demands:
        hint = "Give a table, or a file of SNDlib or REPETITA with demands."
        raise InputError("it holds no demands", hint=hint, file=data.name)
    labels = net.labels.to_list()
    # The nodes of a table have no order of their own, so there a position can only be a name.
    by_position = document.format == files.REPETITA and not (
        net.origin and "source" in net.origin.columns
    )
    ids = map(str, range(len(labels))) if by_position else labels
    return traffic_of(document, dict(zip(ids, labels, strict=True))), document.unit


def _from_table(data: Any, net: Network, at: str | None) -> tuple[Traffic, float | None]:
    nodes = set(net.labels)
    known = partial(_tables.is_header, _tables.HEADINGS)
    table = read_table(data, known=lambda cells: known(cells) or _heads_matrix(cells, nodes))
    header = table.header or ()
    if (matrix := _as_matrix(table, nodes)) is not None:
        _refuse_time(at, table.name)
        return _from_matrix(matrix, net)
    named = {end for pair in vocabulary.node_pairs(header)[:1] for end in pair}
    times = [place for place, name in enumerate(header) if _is_time(name) and place not in named]
    if not named and table.width - len(times) < 3:
        times = []
    ends, column = _tables.pair_columns(table, _AMOUNT + _VAGUE_AMOUNT, times)
    rates = Rates(np.ones(table.height), None) if column is None else _rates(table, column)
    source, target = _tables.both_named(table, ends, net)
    rows = pl.DataFrame({"source": source, "target": target, "volume": rates.values})
    if times:
        words = (table.text(each).fill_null("").alias(str(each)) for each in times)
        time = pl.DataFrame(list(words)).select(pl.concat_str(pl.all(), separator=" ")).to_series()
        rows = _at_time(rows.with_columns(time=time), at, table)
    else:
        _refuse_time(at, table.name)
    return _added(rows), rates.unit


def _heads_matrix(cells: Any, nodes: set[str]) -> bool:
    """A corner that is no node, and then nodes alone. Or every node, if no list's row could be."""
    names = [cell.strip() for cell in cells]
    if len(names) == len(nodes) > _LIST_WIDTH and nodes == set(names):
        return True
    return len(names) > 2 and names[0] not in nodes and nodes.issuperset(names[1:])


def _as_matrix(table: Table, nodes: set[str]) -> Table | None:
    """With the sources down its side. A bare square's nodes are numbered from 0, or from 1."""
    names = [name.strip() for name in table.header or ()]
    if not names and table.width == table.height > _LIST_WIDTH:
        names = [str(at + ("0" not in nodes)) for at in range(table.width)]
    if not _heads_matrix(names, nodes):
        return None
    if names[0] not in nodes:
        return table if table.header else None
    if table.height != table.width:
        raise table.error("its matrix is not square", hint="Name each row's source before it.")
    frame = table.frame.select(pl.Series("side", names), pl.all())
    return replace(table, frame=frame, header=("", *names))


def _from_matrix(table: Table, net: Network) -> tuple[Traffic, float | None]:
    source = pl.Series(node_labels(table, 0, net), dtype=pl.String)
    table.refuse(0, source.is_null(), "is no node of the network", "Check its name.")
    columns = [_rates(table, column, gaps=True) for column in range(1, table.width)]
    units = {each.unit for each in columns if np.nansum(each.values)}
    if len(units) > 1:
        raise table.error("only some of its cells have a unit", hint="Give all one, as in 10G.")
    volume: Floats = np.nan_to_num(np.concatenate([each.values for each in columns]))
    target = np.repeat([name.strip() for name in (table.header or ())[1:]], table.height)
    rows = {"source": pl.concat([source] * len(columns)), "target": target, "volume": volume}
    return _added(pl.DataFrame(rows)), next(iter(units), None)


def _rates(table: Table, column: int, *, gaps: bool = False) -> Rates:
    return link_values.read_rates(table, column, gaps=gaps, hint="Correct the cell.")


def _added(rows: pl.DataFrame) -> Traffic:
    found: Traffic = {}
    for one, other, volume in rows.select("source", "target", "volume").iter_rows():
        if one != other and volume:
            found[one, other] = found.get((one, other), 0.0) + volume
    return found


def _is_time(header: str) -> bool:
    return vocabulary.time_rank(header) is not None or vocabulary.plain(header) in _PERIODS


def _refuse_time(at: str | None, name: str) -> None:
    if at is not None:
        raise InputError("its demands have no times", hint=phrase("Leave out {at}."), file=name)


def _at_time(rows: pl.DataFrame, at: str | None, table: Table) -> pl.DataFrame:
    """Rates at different times never load a link together, so their sum is no default."""
    between = pl.col("volume").filter(pl.col("source") != pl.col("target"))
    totals = (
        rows.group_by("time").agg(between.sum()).sort("volume", "time", descending=[True, False])
    )
    if at in ("mean", "sum"):
        return rows.with_columns(pl.col("volume") / (totals.height if at == "mean" else 1))
    time = totals["time"][0] if at in (None, "busiest") else str(at).strip()
    chosen = rows.filter(pl.col("time") == time)
    if chosen.is_empty():
        such = some([quoted(each) for each in totals["time"].sort().head(2)], totals.height)
        hint = phrase("Give {at} busiest, mean, sum or one of {}.", such)
        raise table.error(f"no row has the time {quoted(time)}", hint=hint)
    if at is None and 2 * chosen.n_unique(["source", "target"]) < rows.n_unique(
        ["source", "target"]
    ):
        raise table.error(
            "its busiest time lacks most pairs, so it may be a log and not a series of matrices",
            hint=phrase("Use {at:sum}, {at:mean} or {at:busiest}."),
        )
    if at in (None, "busiest") and totals.height > 1:
        note = "The demands are those of {}, the busiest of {} times. {at} chooses otherwise."
        progress.note(phrase(note, quoted(time), f"{totals.height:,}"))
    return chosen


def _conversion(total: float, unit: float | None, given: Instance, name: str) -> float:
    """What makes demands comparable with the capacities. Bare numbers share the other's unit."""
    if given.capacity is None or (unit is None and given.unit is None):
        return 1.0
    if unit and given.unit:
        return unit / given.unit
    # Bare numbers are bit/s only if no larger unit would make sense of them.
    room = given.capacity[np.isfinite(given.capacity)]
    if given.unit == 1 and total * 1e3 < np.median(room):
        cause, hint = "the capacities have a unit and the demands none", "demand_mbps"
    elif unit == 1 and total > 1e2 * room.sum():
        cause, hint = "the demands have a unit and the capacities none", "capacity_gbps"
    else:
        progress.note("The demands and the capacities are taken to have the same unit.")
        return 1.0
    raise InputError(
        cause, hint=phrase("Head the column {} or the like, or use {peak_load}.", hint), file=name
    )
