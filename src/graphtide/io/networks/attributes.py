"""Node attributes from a table with a row a node."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from graphtide.core.dataframes import index_names_nodes, is_pandas
from graphtide.core.keywords import checks_keywords
from graphtide.core.phrases import Keyword, phrase
from graphtide.io import whole_ids
from graphtide.io.columns import vocabulary
from graphtide.io.columns.kinds import kind_of
from graphtide.io.columns.numbers import is_gap, looks_numeric, read_numbers
from graphtide.io.errors import AmbiguityError
from graphtide.io.formats.folders import is_folder
from graphtide.io.formats.tables import read_table, with_text
from graphtide.io.networks._node_tables import UNKNOWN, named_nodes, side_of_header
from graphtide.io.options import Column, TableKeywords
from graphtide.io.table import Table, first_true
from graphtide.io.wording import bare, quoted, some
from graphtide.network import Modes, Network
from graphtide.network.modes import labels_of_ids
from graphtide.results.text import counted

_ID_HEADS = ("name", "names", "node", "nodes", "email", "address", "x")
"""The last is what R writes above a vector."""
_BYTES_GLANCED = 2**16
_NUMERIC_SHARE = 0.9
"""A column with this share of numbers is numeric, and its other cells are mistakes."""


@checks_keywords()
def add_attributes(
    net: Network,
    data: Any,
    *,
    node: Column | None = None,
    side: str | None = None,
    **options: Unpack[TableKeywords],
) -> Network:
    """Add the node attributes in a table, matched to the nodes by the text of their labels.

    A column of numbers becomes Float64 and any other String. A node without a row gets nulls.
    The table also gives an event model its candidates, and for that it may hold the ids alone.

    Args:
        net: The network.
        data: A table with a row a node, as ``read_table`` takes it, or a list of such tables.
        node: The column of labels. By default, the one that names most of the nodes.
        side: With two modes, the side whose ids the table holds, if nothing in it says.
        **options: The fields of ``TableOptions``.

    Examples:
        >>> import graphtide as gt
        >>> import polars as pl
        >>> net = gt.Network.from_arrays(["ann", "bo"], [0], [1])
        >>> ages = pl.DataFrame({"name": ["bo", "ann"], "age": [31, 45]})
        >>> gt.io.add_attributes(net, ages).attributes["age"].to_list()
        [45.0, 31.0]
    """
    return join_attributes(net, data, node, side, ("node", "side"), **options)


def join_attributes(
    net: Network,
    data: Any,
    node: Column | None,
    side: str | None,
    keywords: tuple[str, str] = ("nodes_column", "nodes_side"),
    **options: Unpack[TableKeywords],
) -> Network:
    """``add_attributes``, for a caller whose user gives ``node`` and ``side`` by ``keywords``."""
    if isinstance(data, list | tuple):
        for each in data:
            net = join_attributes(net, each, node, side, keywords, **options)
        return net
    keyword, side_keyword = keywords

    def is_header(cells: Sequence[str]) -> bool:
        names = [vocabulary.plain(cell) for cell in cells]
        if net.labels.is_in(list(cells)).any():
            return False
        if len(names) == 1 and _heads_ids(cells[0]):
            return True
        if net.modes is not None and any(kind_of(cell).name in net.modes.names for cell in cells):
            return True
        return any(name in vocabulary.NODE_NAMES or name == str(node).lower() for name in names)

    if is_pandas(data) and node is None:
        data = _with_ids_named(data, net.labels)
    if not options.get("separator") and not is_folder(data):
        data, text = with_text(data, options.get("encoding"))
        if text is not None and _lists_spaced_names(text, net.labels):
            options["separator"] = "tab"
    table = read_table(data, known=is_header, **options)
    key = _node_column(table, net, keyword) if node is None else table.find(node, keyword)
    names, sides, side_column = named_nodes(net, table, key, side, side_keyword)
    columns = [each for each in range(table.width) if each not in (key, side_column)]
    columns = [each for each in columns if not table.is_blank(each)]
    frame = pl.DataFrame([names.alias(""), *_attributes(table, columns)])
    frame = _one_row_a_node(table, frame)
    matched = frame.to_series().is_in(net.labels.implode())
    if not matched.any():
        raise table.header_error(
            f"{table.label(key)} names none of the nodes, such as {quoted(net.labels[0])}",
            hint=phrase("Name the column of nodes with {}.", Keyword(keyword)),
        )

    kinds = [
        f"{name} ({'numbers' if dtype == pl.Float64 else 'categories'})"
        for name, dtype in frame[:, 1:].schema.items()
    ]
    file = bare(table.name)
    if columns:
        notes = [f"Node attributes from {file}, by {table.label(key)}: {some(kinds, shown=12)}."]
    else:
        notes = [f"{file} lists {counted(frame.height, 'node')}, by {table.label(key)}."]
    notes += [f"In {file}: {note}" for note in table.notes]
    if repeats := table.height - frame.height:
        notes.append(f"Set aside {counted(repeats, 'repeated row')} of attributes.")
    is_covered = np.ones(net.node_count, np.bool_)
    if net.modes is not None and sides is not None:
        is_covered = np.isin(net.modes.side, sides)
    if len(
        lacking := net.labels.filter(~net.labels.is_in(names.implode()).to_numpy() & is_covered)
    ):
        notes.append(f"{'No attributes for' if columns else 'It lacks'} {_some_nodes(lacking)}.")
    if len(spare := frame.to_series().filter(~matched)):
        notes.append(f"Only event models use its {_some_nodes(spare)} not in the network.")
    side_of = (
        np.zeros(frame.height, int)
        if sides is None
        else sides[names.is_first_distinct().to_numpy()]
    )
    is_other = ~matched.to_numpy() & (side_of != UNKNOWN)
    net = net.listing(frame.filter(is_other), side_of[is_other], {*side_of.tolist()} - {UNKNOWN})
    joined = net.with_attributes(frame).attributes if columns else net.attributes
    if joined is not None and net.attributes is not None and not is_covered.all():
        joined = _keeping(joined, net.attributes, pl.Series(~is_covered))
    return replace(net, attributes=joined, origin=net.origin and net.origin.with_notes(*notes))


def _lists_spaced_names(text: bytes, labels: pl.Series) -> bool:
    """Whether whole lines are nodes, so the space in ``Ann Lee`` or ``Full name`` parts nothing."""
    top = text[:_BYTES_GLANCED].decode(errors="ignore")
    lines = [line.strip('" ') for line in top.splitlines()]
    spaced = [line for line in lines if " " in line]
    if spaced and spaced == lines[:1] and labels.is_in(lines[1:]).any():
        return not any(mark in top for mark in ",;|\t")
    return labels.is_in(spaced).any()


def _heads_ids(cell: str) -> bool:
    """Whether the top of a lone column is such as ``email`` or ``user_id``, and no node."""
    kind, words = kind_of(cell), vocabulary.tokens(cell)
    if not words or "@" in cell or any(map(str.isdigit, words)):
        return False
    return kind.is_id or kind.family is not None or words[-1] in _ID_HEADS


def _keeping(joined: pl.DataFrame, earlier: pl.DataFrame, kept: pl.Series) -> pl.DataFrame:
    """One side's table leaves the other side's values, though their columns share a name."""
    return joined.with_columns(
        pl.when(kept).then(old).otherwise(joined[old.name]).alias(old.name) for old in earlier
    )


def _with_ids_named(data: Any, labels: pl.Series) -> Any:
    """Whole numbers in an index without a name are row numbers, unless they are the nodes' ids."""
    frame = data if data.ndim == 2 else data.to_frame(data.name or "value")
    header = list(map(str, frame.columns))
    is_headed = vocabulary.first_headed(header, vocabulary.NODE_NAMES[:5]) is not None
    if is_headed or frame.index.name is not None or not frame.columns.is_unique:
        return frame
    is_ids = index_names_nodes(frame, list(frame.columns), labels)
    return frame.set_axis(header, axis=1).rename_axis("node") if is_ids else frame


def _some_nodes(labels: pl.Series) -> str:
    examples = some([quoted(label) for label in labels.head(3)], len(labels))
    return f"{counted(len(labels), 'node')} ({examples})"


def _node_column(table: Table, net: Network, keyword: str) -> int:
    header, modes = table.header or (), net.modes
    names = [vocabulary.plain(name) for name in header]
    headed = [names.index(word) for word in vocabulary.NODE_NAMES if word in names]
    sided = [
        at for at in range(len(header)) if modes and side_of_header(modes, table, at) is not None
    ]
    ids = [column for column, name in enumerate(header) if kind_of(name).is_id]
    # A column without a header, among ones with, is an index that pandas or R added.
    others = [column for column in range(table.width) if not names or names[column]]

    def matches(column: int) -> int:
        if table.cells(column).dtype.is_nested():
            return 0
        text = table.text(column).drop_nulls()
        spellings = [text, whole_ids.whole_numbers(text).cast(pl.String)]
        if modes is not None:
            spellings += [labels_of_ids(modes, net.labels, side, spellings[1]) for side in (0, 1)]
        return int(net.labels.is_in(pl.concat(spellings).implode()).sum())

    if modes is not None and sided:
        keys = {*sided, *(at for at, name in enumerate(names) if name == "id")}
        sided = (
            _of_one_side(table, modes, [at for at in sorted(keys) if matches(at)], keyword) or sided
        )
    for group in (sided, headed + ids, others, range(table.width)):
        if not group or not matches(best := max(group, key=matches)):
            continue
        expected = sided + headed + ids
        if expected and best not in expected and looks_numeric(table.text(best).drop_nulls()).all():
            # Floors, ages and counts are small numbers, as ids are.
            cause = (
                f"{table.label(expected[0])} names none of the nodes, and {table.label(best)} "
                "may do so only by chance"
            )
            hint = phrase("Name the column of nodes with {}.", Keyword(keyword))
            raise AmbiguityError.of(table.header_error(cause, hint=hint))
        return best
    return 0


def _of_one_side(table: Table, modes: Modes, keys: list[int], keyword: str) -> list[int]:
    """A table of posts may name their users too, but only its own ids never repeat."""
    keys = [at for at in keys if table.cells(at).is_unique().all()] or keys
    if len({side_of_header(modes, table, at) for at in keys}) > 1:
        cause = f"cannot tell which of {some(list(map(table.label, keys)))} names each row's node"
        hint = phrase("Name the column of nodes with {}.", Keyword(keyword))
        raise AmbiguityError.of(table.header_error(cause, hint=hint))
    return keys


def _attributes(table: Table, columns: Sequence[int]) -> list[pl.Series]:
    found: dict[str, pl.Series] = {}
    for column in columns:
        name = (table.header[column] if table.header else "") or f"column{column + 1}"
        if name in found:
            raise table.header_error(f"two columns are headed {quoted(name)}", hint="Rename one.")
        found[name] = _typed(table, column).alias(name)
    return list(found.values())


def _typed(table: Table, column: int) -> pl.Series:
    if not table.cells(column).dtype.is_numeric():
        text = table.text(column)
        filled = text.filter(~is_gap(text))
        is_code = filled.str.contains(r"^0\d+$").any()
        if is_code or looks_numeric(filled).sum() < max(_NUMERIC_SHARE * len(filled), 1):
            return text
    hint = "Correct the cell or leave it empty: the rest of the column holds numbers."
    return read_numbers(table, column, gaps=True, hint=hint).cast(pl.Float64)


def _one_row_a_node(table: Table, frame: pl.DataFrame) -> pl.DataFrame:
    names = frame.to_series()
    first = names.is_first_distinct()
    if first.all():
        return frame
    row = first_true(~first & frame.to_struct().is_first_distinct())
    if row is not None:
        earlier = table.place(names.index_of(names[row]) or 0)
        raise table.error(
            f"the node {quoted(names[row])} has other attributes in {earlier}",
            hint="Keep one row for each node.",
            row=row,
        )
    return frame.filter(first)
