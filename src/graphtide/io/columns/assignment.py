"""Which column is which: by the user's word, then by the header, then by the values."""

from collections.abc import Iterable, Mapping

from graphtide.core.errors import Keyword, phrase
from graphtide.io.columns import _node_roles, _time_roles, _value_roles
from graphtide.io.columns._role_search import RoleSearch
from graphtide.io.columns.roles import Roles
from graphtide.io.options import Column
from graphtide.io.table import Table
from graphtide.io.text.declarations import Declaration


def assign_roles(
    table: Table,
    declared: Declaration,
    named: Mapping[str, Column],
    *,
    timeless: bool,
    ignore: Iterable[Column],
) -> Roles:
    if table.width < 2:
        raise table.header_error(
            "the table has one column, and an edge list needs two",
            hint=phrase("If the cells were not split, give {separator}."),
        )
    roles = Roles(named=frozenset(named))
    for role, column in named.items():
        place = table.find(column, role)
        for other, taken in roles.columns.items():
            if taken == place:
                raise table.header_error(
                    f"{table.label(place)} is named as both {other} and {role}",
                    hint=phrase("Give {} and {} different columns.", Keyword(other), Keyword(role)),
                )
        roles.columns[role] = place
    ignored = {table.find(column, "ignore") for column in ignore}
    _find_the_rest(RoleSearch(table, declared, roles, timeless, ignored))
    return roles


def _find_the_rest(search: RoleSearch) -> None:
    _time_roles.find_timesets(search)
    if search.table.header:
        _node_roles.find_nodes_by_name(search)
        _time_roles.find_time_by_name(search)
    if "source" not in search.taken or "target" not in search.taken:
        _node_roles.find_nodes_by_value(search)
    _node_roles.find_classes(search)
    if search.declared.weight_third and not search.table.header:
        _value_roles.find_konect_layout(search)
    if search.needs_time:
        _time_roles.find_time_by_value(search)
    _time_roles.find_time_of_day(search)
    if search.table.header:
        _time_roles.find_end_by_name(search)
        _value_roles.find_others_by_name(search)
    else:
        _value_roles.find_others_by_value(search)
