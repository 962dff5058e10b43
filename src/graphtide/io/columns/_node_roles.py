"""The columns of the two nodes, and of their classes."""

from graphtide.core.errors import phrase
from graphtide.io.columns import vocabulary
from graphtide.io.columns._profiles import (
    are_classes,
    is_contact_list,
    is_time_before_nodes,
)
from graphtide.io.columns._role_search import RoleSearch

_NAME_NODES = phrase("Use {source} and {target}.")


def find_nodes_by_name(search: RoleSearch) -> None:
    free = search.free
    if "source" not in search.taken and "target" not in search.taken:
        pairs = vocabulary.node_pairs([search.names[column] for column in free])
        if len(pairs) > 1:
            rivals = sorted({free[place] for pair in pairs for place in pair})
            raise search.refuse(rivals, "hold the nodes", _NAME_NODES)
        if pairs:
            search.taken["source"], search.taken["target"] = (free[place] for place in pairs[0])
            return
        plain = {vocabulary.plain(search.names[column]): column for column in free}
        ends = [plain[word] for word in ("start", "end") if word in plain]
        others = [each for each in free if vocabulary.time_rank(search.names[each]) is not None]
        if len(ends) == 2 and len({*free} - {*ends, *others}) < 2:
            search.taken["source"], search.taken["target"] = ends
            return
    for end, role in enumerate(("source", "target")):
        found = [column for column in free if vocabulary.node_end(search.names[column]) == end]
        if role not in search.taken and len(found) == 1:
            search.taken[role] = found[0]


def find_nodes_by_value(search: RoleSearch) -> None:
    wanted = [role for role in ("source", "target") if role not in search.taken]
    usable = search.unexplained
    if len(usable) < len(wanted):
        # Beside a named end, a column of weights does not stand in for the missing one.
        free = [c for c in search.free if wanted[1:] or not vocabulary.is_quantity(search.names[c])]
        usable = [column for column in free if not search.table.is_blank(column)] or free
    dated = [c for c in usable if search.profiles[c].kind in ("date", "time of day")]
    if len(usable) - len(dated) >= len(wanted):
        usable = [column for column in usable if column not in dated]
    else:
        dated = []
    if len(usable) < len(wanted):
        raise search.ask(f"no column is left to hold the {wanted[-1]}", _NAME_NODES)
    if len(usable) > len(wanted) and not search.declared.weight_third:
        if search.table.header and (len(wanted) == 1 or dated or not search.needs_time):
            usable = _likeliest_nodes(search, usable, len(wanted))
        elif len(wanted) == 2 and search.needs_time and not dated:
            usable = _without_leading_time(search, usable)
    search.taken.update(zip(wanted, usable, strict=False))


def _likeliest_nodes(search: RoleSearch, usable: list[int], count: int) -> list[int]:
    """Among columns with unknown headers, when the time is no longer in question."""
    if count == 1 and search.needs_time and len(usable) == 2:
        return usable
    whole = [column for column in usable if search.profiles[column].kind != "fraction"]
    words = [column for column in whole if search.profiles[column].kind == "text"]
    for group in (whole, words):
        if len(group) == count and (group is whole or group == usable[:count]):
            return group
    raise search.refuse(usable, "hold the nodes", _NAME_NODES)


def _without_leading_time(search: RoleSearch, usable: list[int]) -> list[int]:
    first, second, third = (search.profiles[column] for column in usable[:3])
    if len(usable) == 5 and is_contact_list([search.profiles[column] for column in usable]):
        search.taken["time"] = first.column
        return usable[1:3]
    if (
        any(search.profiles[column].kind != "text" for column in usable[3:])
        and first.counts_rows
        and is_time_before_nodes(first, second, third) is not False
    ):
        raise search.refuse(
            usable,
            "holds the time, as the first may only count the rows",
            phrase("Use {time}, or {ignore:{}}.", first.column + 1),
        )
    if any(search.profiles[column].is_unix for column in usable[3:]) and not first.is_unix:
        return usable
    for odd, partner in ((first, second), (second, first)):
        verdict = is_time_before_nodes(odd, partner, third)
        if verdict is None:
            raise search.refuse(
                [odd.column, third.column],
                "holds the time, since the second of them shares more values with "
                f"{search.table.label(partner.column)}",
                phrase("Use {time:{}} or {time:{}}.", odd.column + 1, third.column + 1),
            )
        if verdict:
            search.taken["time"] = odd.column
            return [partner.column, third.column]
    return usable


def find_classes(search: RoleSearch) -> None:
    """SocioPatterns puts the time first, and each person's class after the two people."""
    plain = {vocabulary.plain(search.names[column]): column for column in search.free}
    pair = next(([plain[a], plain[b]] for a, b in vocabulary.CLASSES if {a, b} <= {*plain}), [])
    ends = [search.taken["source"], search.taken["target"]]
    if not search.table.header and search.taken.get("time") == 0 and search.free == [3, 4]:
        pair = search.free
    if pair and are_classes(search.table, pair, ends):
        search.taken["source class"], search.taken["target class"] = pair
