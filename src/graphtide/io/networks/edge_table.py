"""From the table of an edge list to the arrays of a network."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from graphtide.core.arrays import Ints
from graphtide.core.errors import InputError, phrase
from graphtide.io.columns import vocabulary
from graphtide.io.columns.assignment import assign_roles
from graphtide.io.columns.groups import Split
from graphtide.io.columns.labels import Nodes
from graphtide.io.columns.roles import Roles
from graphtide.io.columns.timesets import time_rows
from graphtide.io.networks._edge_nodes import read_ends
from graphtide.io.networks._event_values import (
    event_times,
    keeps_zero_weights,
    removals_and_weights,
)
from graphtide.io.networks._node_columns import (
    check_head_and_tail,
    copies_note,
    declared_sides,
    with_joined_targets,
    with_kind_columns,
)
from graphtide.io.networks._strays import RowTimes
from graphtide.io.options import CELL_OPTIONS, Column, DateOrder, as_columns
from graphtide.io.table import Table
from graphtide.io.text import declarations
from graphtide.io.text.declarations import Declaration
from graphtide.io.wording import quoted, some
from graphtide.network import ZERO_WEIGHTS, Clock, Origin
from graphtide.results.text import counted

_ROWS_GLANCED = 100
_TEXT_OPTIONS = ("separator", "encoding", "comments")


def named_columns(
    given: Mapping[str, Column | Literal[False] | None], ignore: Column | Sequence[Column]
) -> tuple[dict[str, Column], list[Column]]:
    named = {role: each for role, each in given.items() if each is not None and each is not False}
    if "end" in named and "duration" in named:
        hint = phrase("Give {end} or {duration}.")
        raise InputError("an event has an end or a duration", hint=hint)
    return named, as_columns(ignore)


class EdgeList(NamedTuple):
    arrays: dict[str, Any]
    """What ``Network.from_arrays`` takes, in the order of the rows."""
    rows: RowTimes | None
    date_order: DateOrder | None
    """The order of day and month, where that mattered."""
    has_lone_nodes: bool
    """Whether a partner of -1 was taken to mark a node without a link."""
    marks: dict[int, str]
    """The mark at which each column of lists was split."""
    roles: Roles


def event_arrays(
    table: Table,
    *,
    ignore: Column | Sequence[Column] = (),
    directed: bool | None = None,
    two_mode: bool | None = None,
    split: Split = None,
    **given: Column | Literal[False] | None,
) -> EdgeList:
    """What a table says, short of building the network. The keywords are as in ``read``."""
    named, ignored = named_columns(given, ignore)
    declared = declarations.declaration_of(table)
    sides = declared_sides(table)
    declaring = [*sides.columns] if sides else []
    if ZERO_WEIGHTS in (header := table.header or ()):
        declaring.append(header.index(ZERO_WEIGHTS))
        declared = replace(
            declared, zero_is_value=bool((table.text(declaring[-1]) == "keep").any())
        )
    table, named, joined = with_joined_targets(table, named, split)
    declaring += joined
    ignored += [column + 1 for column in declaring]
    table, placed = with_kind_columns(table, named, ignored)
    roles = assign_roles(
        table, declared, placed, timeless=given.get("time") is False, ignore=ignored
    )
    columns, notes = roles.columns, [*table.notes, *roles.notes]
    directed = _direction(table, roles, declared, directed, notes)
    ends = columns["source"], columns["target"]
    if directed and not {"source", "target"} & named.keys():
        check_head_and_tail(table, ends)

    height = table.height
    if roles.has_timesets:
        table = _by_time(table, columns, notes)
    events, date_order = event_times(table, roles, notes)
    events |= removals_and_weights(table, columns, notes)
    keep_zero_weights = keeps_zero_weights(table, roles, declared, events, notes)
    places = replace(table, frame=pl.DataFrame())
    rows = RowTimes(events["time"], places.place) if "time" in events else None
    nodes, modes, row, marks = read_ends(
        table,
        ends,
        notes,
        two_mode=two_mode,
        split=split,
        is_bipartite=declared.bipartite,
        declared=sides,
        has_ratings=_are_ratings(events.get("weight")),
    )
    if row is not None:
        events = _for_each_event(events, row)
        rows = rows and rows._replace(events=np.bincount(row, minlength=table.height))
    attributes = _classes(table, roles, nodes) if row is None else None
    if has_lone_nodes := modes is None and _marks_lone_nodes(table, roles):
        nodes, events, attributes = _without_placeholder(nodes, events, attributes, notes)

    used = {*columns.values(), *roles.time_parts, *roles.end_parts, *declaring}
    unused = [each for each in range(table.width) if each not in used and not table.is_blank(each)]
    if unused:
        notes.append(f"Not used: {some([table.label(each) for each in unused], shown=8)}.")
    notes += copies_note(table, ends[1], unused)
    order = ("source", "target", "time", *columns)
    taken = {role: table.label(columns[role]) for role in order if role in columns}
    if roles.time_parts:
        taken["time"] = " with ".join(map(table.label, [columns["time"], *roles.time_parts]))
    if roles.end_parts:
        taken["end"] = " with ".join(map(table.label, [columns["end"], *roles.end_parts]))
    if roles.has_timesets:
        taken.pop("end", None)
    if table.header is None and "time" not in columns and not declared.weight_third:
        notes.append("No header was found; if the first row is one, use --header.")
    values = [*unused, columns["weight"]] if "weight" in columns else unused
    headers = tuple(table.header[each] for each in values) if table.header else ()
    arrays = {
        **nodes._asdict(),
        **events,
        **({"side": modes.side, "side_names": modes.names} if modes else {}),
        "directed": directed,
        "keep_zero_weights": keep_zero_weights,
        "attributes": attributes,
        "origin": Origin(
            table.name,
            height,
            taken,
            tuple(notes),
            value_headers=headers,
            added_events=(table.height if row is None else len(row)) - height,
            options=_options_of(table, date_order),
        ),
    }
    return EdgeList(arrays, rows, date_order, has_lone_nodes, marks, roles)


def _options_of(table: Table, date_order: DateOrder | None) -> dict[str, str]:
    """Those that a table of the same network's pairs shares."""
    given = {name: getattr(table.options, name) for name in (*CELL_OPTIONS, *_TEXT_OPTIONS)}
    given["dates"] = given["dates"] or date_order
    return {name: value for name, value in given.items() if value is not None}


def _are_ratings(weights: Any) -> bool:
    """Whether weights are stars, from a half to five."""
    top = set() if weights is None else set(weights[:_ROWS_GLANCED])
    return len(top) > 2 and top <= {halves / 2 for halves in range(1, 11)}


def _by_time(table: Table, columns: dict[str, int], notes: list[str]) -> Table:
    """A row for each interval or stamp in the cells of times. ``columns`` gains any ends."""
    table, kind = time_rows(table, columns["time"], columns.get("weight"))
    if kind == "interval":
        columns["end"] = table.width - 1
    notes.append(f"The cells of times hold {counted(table.height, kind)}.")
    return table


def _for_each_event(by_row: dict[str, Any], row: Ints) -> dict[str, Any]:
    """The events of one row share its time, which is its step if there are no times."""
    steps = {"time": row + 1, "clock": Clock("step")}
    return steps | {
        name: value[row] if isinstance(value, np.ndarray) else value
        for name, value in by_row.items()
    }


def _direction(
    table: Table, roles: Roles, declared: Declaration, wanted: bool | None, notes: list[str]
) -> bool:
    stated = declared.directed
    for column, name in enumerate(table.header or ()):
        is_free = wanted is None and stated is None and column not in roles.columns.values()
        if is_free and vocabulary.plain(name) in vocabulary.DIRECTIONS:
            stated = declarations.declared_by_column(table, column)
            if stated is not None:
                roles.columns["direction"] = column
    if wanted is None and stated:
        notes.append("The file declares its links directed; --undirected overrides that.")
    elif wanted is not None and stated is not None and wanted != stated:
        kinds = ("undirected", "directed")
        notes.append(
            f"The file declares its links {kinds[stated]}; they were read as {kinds[wanted]}."
        )
    elif wanted is None and stated is None and (ends := _one_way_ends(table, roles)):
        notes.append(
            f"The columns {ends} suggest links that go one way, and they were read as undirected: "
            "--directed probably applies."
        )
    return bool(stated if wanted is None else wanted)


def _one_way_ends(table: Table, roles: Roles) -> str | None:
    if table.header is None:
        return None
    columns = roles.columns["source"], roles.columns["target"]
    source, target = (table.header[each] for each in columns)
    top = table.cells(columns[0]).head(_ROWS_GLANCED)
    has_addresses = top.dtype == pl.String and 2 * top.str.contains(".@.").sum() > len(top)
    is_mail = has_addresses or vocabulary.is_of_mail(table.header)
    if not vocabulary.goes_one_way(source, target, is_mail=is_mail):
        return None
    return f"{quoted(source)} and {quoted(target)}"


def _classes(table: Table, roles: Roles, nodes: Nodes) -> pl.DataFrame | None:
    if "source class" not in roles.columns:
        return None
    classes = pl.concat([table.text(roles.columns[f"{end} class"]) for end in ("source", "target")])
    rows = np.empty(len(nodes.labels), dtype=np.int64)
    rows[np.concatenate([nodes.source, nodes.target])] = np.arange(len(classes))
    return classes.gather(rows).to_frame("class")


def _marks_lone_nodes(table: Table, roles: Roles) -> bool:
    """PAFit's ids are 0 or more, and a partner of -1 brings in a node without a link."""
    columns = [roles.columns["source"], roles.columns["target"]]
    names = {vocabulary.plain(table.header[each]) for each in columns} if table.header else None
    if "time" not in roles.columns or names not in (None, {"from node", "to node"}):
        return False
    ends = [table.cells(each) for each in columns]
    if any(cells.dtype == pl.String and (cells == "-1").any() for cells in ends):
        ends = [cells.cast(pl.Int64, strict=False) for cells in ends]
    if not all(cells.dtype.is_numeric() and not cells.has_nulls() for cells in ends):
        return False
    lowest: Any = [cells.min() for cells in ends]
    return min(lowest) == -1 and max(lowest) >= 0


def _without_placeholder(
    nodes: Nodes, events: dict[str, Any], attributes: pl.DataFrame | None, notes: list[str]
) -> tuple[Nodes, dict[str, Any], pl.DataFrame | None]:
    is_node = nodes.labels != "-1"
    index = np.cumsum(is_node.to_numpy(), dtype=np.int32) - 1
    linked = is_node.to_numpy()[nodes.source] & is_node.to_numpy()[nodes.target]
    notes.append(
        f"A partner of -1 marks a node without a link, as in PAFit: "
        f"{counted(int((~linked).sum()), 'row')} gave a node and no event."
    )
    nodes = Nodes(nodes.labels.filter(is_node), *(index[end[linked]] for end in nodes[1:]))
    events = {key: value if key == "clock" else value[linked] for key, value in events.items()}
    return nodes, events, None if attributes is None else attributes.filter(is_node)
