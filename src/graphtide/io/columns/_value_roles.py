"""The columns that are left once nodes and times are known: weights, durations and actions."""

from graphtide.io.columns import durations, vocabulary
from graphtide.io.columns._role_search import RoleSearch
from graphtide.io.columns.numbers import is_numeric_but_for_gaps
from graphtide.io.columns.times import without_open_words


def find_konect_layout(search: RoleSearch) -> None:
    free = search.free
    if 2 not in free or (len(free) == 1 and search.needs_time and search.profiles[2].is_unix):
        return
    signs = search.profiles[2].numbers
    removes = search.declared.signs_are_actions and search.profiles[2].span[0] == -1
    search.taken.setdefault("action" if removes and (signs.abs() == 1).all() else "weight", 2)
    if search.needs_time and 3 in free:
        search.taken["time"] = 3


def find_others_by_name(search: RoleSearch) -> None:
    for column in search.free:
        name = search.names[column]
        lasts = "time" in search.taken and not {"end", "duration"} & {*search.taken}
        lasts &= not search.roles.has_timesets
        if search.table.is_blank(column) and not vocabulary.is_end(name):
            continue
        if vocabulary.is_weight(name):
            search.taken.setdefault("weight", column)
        elif lasts and vocabulary.is_end(name) and not search.roles.time_parts:
            search.taken["end"] = column
        elif lasts and vocabulary.is_bare_duration(name):
            cells = without_open_words(search.table, column).cells(column)
            is_numeric = search.profiles[column].end_kind in ("whole", "fraction")
            if is_numeric or durations.is_written_out(cells):
                search.taken["duration"] = column
        elif vocabulary.plain(name) in vocabulary.ACTIONS and search.holds_actions(column):
            # A "type" of 1 and -1 is more likely a sign.
            is_sign = search.profiles[column].is_numeric and name.lower() in ("type", "status")
            if not is_sign:
                search.taken.setdefault("action", column)
    quantities = [column for column in search.free if vocabulary.is_quantity(search.names[column])]
    if "weight" not in search.taken and len(quantities) == 1:
        _weigh_if_numeric(search, quantities[0])


def find_others_by_value(search: RoleSearch) -> None:
    free = search.unexplained
    if len(free) != 1 or search.timeless:
        return
    if search.profiles[free[0]].kind == "text" and search.holds_actions(free[0]):
        search.taken.setdefault("action", free[0])
    elif "weight" not in search.taken and not search.profiles[free[0]].is_unix:
        _weigh_if_numeric(search, free[0])


def _weigh_if_numeric(search: RoleSearch, column: int) -> None:
    """Its gaps are then asked about, so that one of them cannot cost all the weights."""
    if not search.table.is_blank(column) and is_numeric_but_for_gaps(search.table, column):
        search.taken["weight"] = column
