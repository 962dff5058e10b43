"""The nodes of an edge list: those of each event, and whether they are of one kind or two."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from graphtide.core.arrays import Bools, Ints
from graphtide.core.errors import phrase
from graphtide.io.columns import groups, kinds, vocabulary
from graphtide.io.columns.groups import Split
from graphtide.io.columns.labels import Nodes, index_nodes, index_sides, node_ids
from graphtide.io.errors import AmbiguityError, no_rows
from graphtide.io.networks._node_columns import DeclaredSides
from graphtide.io.networks._shared_ids import SharedIds
from graphtide.io.table import Table
from graphtide.io.wording import quoted
from graphtide.network.modes import UNNAMED, Modes, plural, prefixes
from graphtide.results.text import counted

_ENOUGH_ROWS = 30
"""In fewer, the columns of a one-mode network may share no node by chance."""


class Ends(NamedTuple):
    """The two nodes of each event."""

    nodes: Nodes
    modes: Modes | None
    row: Ints | None
    """Each event's row, unless each row made one."""
    marks: dict[int, str]
    """The mark at which each column of lists was split."""


def read_ends(
    table: Table,
    columns: tuple[int, int],
    notes: list[str],
    *,
    two_mode: bool | None,
    split: Split,
    is_bipartite: bool,
    declared: DeclaredSides | None,
    has_ratings: bool,
) -> Ends:
    """``is_bipartite`` is a declaration that each column numbers its own nodes."""
    headers = [table.header[column] if table.header else "" for column in columns]
    verdict = "two" if is_bipartite or declared else kinds.verdict(*headers)
    if two_mode is not None:
        verdict = "two" if two_mode else "one"
    ids, nodes, row, marks = _event_ids(table, columns, split, notes, index=verdict != "two")
    if nodes is not None:
        shared = SharedIds(nodes)
        # DyGLib numbers its items after its users, so shared ids there are shared nodes.
        if kinds.is_user_item(*headers) and "idx" in (table.header or ()) and not shared.are_apart:
            verdict = "one"
        elif two_mode is None:
            verdict = _by_ids(headers, shared, verdict, bool(marks), has_ratings, notes)
        if verdict == "one":
            return Ends(nodes, None, row, marks)
    if verdict == "either":
        cause = (
            f"cannot tell whether {table.label(columns[0])} and {table.label(columns[1])} name two "
            "kinds of node, each with its own ids, or one kind"
        )
        hint = phrase("Use {two_mode:True} or {two_mode:False}.")
        raise AmbiguityError.of(table.header_error(cause, hint=hint))

    names = kinds.side_names(*headers)
    if declared is not None:
        names = declared.names[::-1] if vocabulary.node_end(headers[0]) == 1 else declared.names
    nodes, side = index_sides(ids[0], ids[1], names, always=is_bipartite)
    modes = Modes(side.astype(np.int8), names)
    notes.append(_modes_note(modes, nodes.labels, ids[0][0], nodes.source[0], two_mode is None))
    return Ends(nodes, modes, row, marks)


def _event_ids(
    table: Table, columns: tuple[int, int], split: Split, notes: list[str], *, index: bool
) -> tuple[list[pl.Series], Nodes | None, Ints | None, dict[int, str]]:
    """Each event's two ids and, with ``index``, those as one kind. The rest is as in ``Ends``."""
    table, is_linked = _without_blanks(table, columns)
    ids, row, marks = node_ids(table, *columns), None, {}
    # Most files have no lists, which their distinct names show at little cost.
    nodes = index_nodes(*ids) if index and not any(each.dtype.is_nested() for each in ids) else None
    is_text = any(not each.dtype.is_integer() for each in ids)
    if is_text and (nodes is None or split or groups.may_hold_lists(nodes.labels)):
        marks = groups.find_marks(table, columns, ids, split)
    if marks:
        ids, row = groups.split_cells(table, columns, ids, marks)
    if is_linked is not None:
        row = np.arange(table.height) if row is None else row
        ids, row = [each.filter(is_linked[row]) for each in ids], row[is_linked[row]]
    if row is None:
        return ids, nodes, None, marks
    if not len(row):
        raise no_rows(table.name)
    if idle := table.height - int(np.count_nonzero(np.bincount(row))):
        notes.append(f"Set aside {counted(idle, 'row')} with a node missing.")
    if marks:
        notes.append(_split_note(table, marks, len(row)))
    return ids, index_nodes(*ids) if index else None, row, marks


def _without_blanks(table: Table, columns: tuple[int, int]) -> tuple[Table, Bools | None]:
    """Marks the rows that name both nodes, if some do not. Their gaps get a neighbour's name."""
    if not any(table.cells(column).has_nulls() for column in columns):
        return table, None
    is_linked = np.ones(table.height, np.bool_)
    for column in columns:
        cells = table.cells(column)
        if table.options.missing_nodes is None or table.is_blank(column):
            table.refuse(column, cells.is_null(), "", groups.NAME_OR_DROP)
        is_linked &= cells.is_not_null().to_numpy()
        # Taking the rows out would shift the numbers by which errors name them.
        table = table.with_cells(column, cells.forward_fill().backward_fill())
    return table, is_linked


def _by_ids(
    headers: list[str],
    ids: SharedIds,
    verdict: kinds.Verdict,
    has_lists: bool,
    has_ratings: bool,
    notes: list[str],
) -> kinds.Verdict:
    """One, two or either, where headers do not plainly name two kinds."""
    if verdict == "two unless shared":
        return "one" if ids.share_a_name else "two"
    is_named = kinds.side_names(*headers) != UNNAMED
    if (
        verdict != "one"
        and ids.are_apart
        and (kinds.is_user_item(*headers) or (has_lists and is_named))
    ):
        return "two"
    if verdict == "either":
        return "one" if ids.show_one_kind else "either"
    if verdict == "unknown" and ids.may_be_two_numberings:
        return "either"
    if verdict in ("unknown", "unsaid") and ids.are_apart and len(ids.nodes.source) >= _ENOUGH_ROWS:
        notes.append("No node is in both columns. If they are two kinds, use --two-mode.")
    elif ids.are_two_series:
        names_a_kind = is_named or any(kinds.kind_of(header).family for header in headers)
        if not vocabulary.node_pairs(headers) and (names_a_kind or has_ratings):
            return "either"
        notes.append("Each column counts its ids from the start. For two kinds, use --two-mode.")
    return "one"


def _split_note(table: Table, marks: Mapping[int, str], events: int) -> str:
    split = [
        table.label(column) + f" at {quoted(mark)}" * (mark != groups.BRACKETS)
        for column, mark in marks.items()
    ]
    return (
        f"Split the lists in {' and '.join(split)}: {counted(table.height, 'row')} made "
        f"{counted(events, 'event')}."
    )


def _modes_note(modes: Modes, labels: pl.Series, id_: object, node: int, is_found: bool) -> str:
    note = f"There are two modes: {modes.describe()}."
    if labels[int(node)] != str(id_):
        spelled = zip(map(plural, modes.names), prefixes(modes.names), strict=True)
        first, second = (f"{quoted(prefix)} for {name}" for name, prefix in spelled)
        note += f" Each side has its own ids, so names begin with {first} and {second}."
    return note + " --one-mode overrides that." * is_found
