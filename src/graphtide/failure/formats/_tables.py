"""Reading shared risks, and other tables about pairs of nodes."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import polars as pl

from graphtide.failure.layers.system import Event
from graphtide.io import Table, read_numbers, read_table
from graphtide.io.columns import link_values, vocabulary
from graphtide.io.columns.labels import node_labels
from graphtide.io.columns.vocabulary import first_headed
from graphtide.io.wording import quoted
from graphtide.network import Network, ProbabilisticNetwork

AMOUNT = ("demand", "volume", "traffic", "demand value", "cost", "value", "weight")
_GROUP = ("group", "srlg", "risk", "event", "name")
_PROBABILITY = ("probability", "prob", "p", "chance")
HEADINGS = (*AMOUNT, *_GROUP, "probability")


def read_pairs(
    data: Any, net: Network | ProbabilisticNetwork
) -> list[tuple[tuple[str, str], float]]:
    """Read each row's two nodes, and its amount: a demand or a cost, which is 1 if left out.

    Args:
        data: A path, a stream or a data frame.
        net: The network whose nodes the table names.

    Examples:
        >>> import io
        >>> import graphtide as gt
        >>> path = gt.Network.from_arrays("abc", [0, 1], [1, 2])
        >>> gt.failure.read_pairs(io.StringIO("source,target,cost\\na,c,7\\n"), path)
        [(('a', 'c'), 7.0)]
    """
    table = read_table(data, known=partial(is_header, HEADINGS))
    ends, column = pair_columns(table, AMOUNT, [])
    amounts = [1.0] * table.height if column is None else _numbers(table, column, math.inf)
    return list(zip(zip(*both_named(table, ends, net), strict=True), amounts, strict=True))


def pair_columns(
    table: Table, amounts: Sequence[str], spent: list[int]
) -> tuple[tuple[int, int], int | None]:
    """The columns of the two nodes, and any of the amount, which may have one of these headers."""
    names = [
        "rate" if link_values.is_rate_unit(name) else link_values.without_unit(name)
        for name in table.header or ()
    ]
    column = first_headed(names, amounts)
    ends = _end_columns(table, [column, *spent])
    others = [each for each in range(table.width) if each not in (*ends, *spent)]
    if column is None and len(others) > 1:
        raise table.header_error("the amount's column is unclear", hint="Head it demand or cost.")
    return ends, others[0] if column is None and others else column


def both_named(
    table: Table, ends: tuple[int, int], net: Network | ProbabilisticNetwork
) -> tuple[list[str], list[str]]:
    """The labels of each row's two nodes."""
    source, target = [], []
    for row, (one, other) in enumerate(_named(table, ends, net)):
        if other is None:
            raise table.cell_error(ends[1], row, "is empty", hint="Name a node.")
        source.append(one)
        target.append(other)
    return source, target


def read_groups(data: Any, net: Network | ProbabilisticNetwork) -> tuple[Event, ...]:
    """Read groups of parts that fail together, from a table of group, probability, source, target.

    A row is a member: every link between the two nodes or, with no target, the node itself.

    Args:
        data: A path, a stream or a data frame.
        net: The network whose nodes the table names.

    Examples:
        >>> import io
        >>> import graphtide as gt
        >>> path = gt.Network.from_arrays("abc", [0, 1], [1, 2])
        >>> text = "group,probability,source,target\\nduct,0.01,a,b\\nduct,0.01,b,c\\n"
        >>> gt.failure.read_groups(io.StringIO(text), path)
        (Event(name='duct', probability=0.01, links=(0, 1), nodes=()),)
    """
    links = net.links if isinstance(net, ProbabilisticNetwork) else net
    table = read_table(data, known=partial(is_header, HEADINGS))
    name, risk = first_headed(table.header, _GROUP), first_headed(table.header, _PROBABILITY)
    if name is None or risk is None:
        hint = "Head the columns group, probability, source and target."
        raise table.header_error("it lacks a group or a probability", hint=hint)
    between: dict[frozenset[str], list[int]] = {}
    labels = list(links.labels)
    for link, ends in enumerate(zip(links.source, links.target, strict=True)):
        between.setdefault(frozenset(labels[end] for end in ends), []).append(link)
    members = _named(table, _end_columns(table, [name, risk]), net)
    groups: dict[str, tuple[float, set[int], set[int]]] = {}
    for row, (group, p, (one, other)) in enumerate(
        zip(table.text(name), _numbers(table, risk, 1), members, strict=True)
    ):
        if group is None:
            raise table.cell_error(name, row, "is empty", hint="Name the group.")
        first, cut, nodes = groups.setdefault(group, (p, set(), set()))
        if first != p:
            raise table.error(f"{quoted(group)} has two probabilities", hint="Keep one.", row=row)
        if other is None:
            nodes.add(links.index_of(one))
        elif (pair := frozenset((one, other))) in between:
            cut.update(between[pair])
        else:
            cause = f"no link joins {quoted(one)} and {quoted(other)}"
            raise table.error(cause, hint="Check their names.", row=row)
    return tuple(
        Event(group, p, tuple(sorted(cut)), tuple(sorted(nodes)))
        for group, (p, cut, nodes) in sorted(groups.items())
    )


def is_header(headings: Sequence[str], cells: Sequence[str]) -> bool:
    """Whether a row is an edge list's header, or holds one of the ``headings``."""
    return vocabulary.is_header(cells) or any(vocabulary.plain(cell) in headings for cell in cells)


def _end_columns(table: Table, taken: list[int | None]) -> tuple[int, int]:
    if pairs := vocabulary.node_pairs(table.header or ()):
        return pairs[0]
    free = [column for column in range(table.width) if column not in taken]
    if len(free) < 2:
        raise table.header_error("it lacks two columns of nodes", hint="Give source and target.")
    return free[0], free[1]


def _numbers(table: Table, column: int, most: float) -> list[float]:
    values = read_numbers(table, column).cast(pl.Float64)
    hint = "Use numbers from 0 to 1." if most == 1 else "Use numbers from 0 up."
    table.refuse(column, (values < 0) | (values > most), "is out of range", hint)
    return values.to_list()


def _named(
    table: Table, ends: tuple[int, int], net: Network | ProbabilisticNetwork
) -> Iterator[tuple[str, str | None]]:
    links = net.links if isinstance(net, ProbabilisticNetwork) else net
    first, second = (node_labels(table, column, links) for column in ends)
    for row, (one, other, given) in enumerate(zip(first, second, table.text(ends[1]), strict=True)):
        if one is None or (given is not None and other is None):
            column = ends[one is not None]
            raise table.cell_error(column, row, "is no node of the network", hint="Check its name.")
        yield one, other
