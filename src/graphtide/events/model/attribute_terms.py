"""The effects of the nodes' attributes that a search tries."""

from graphtide.events.model.formula import Term
from graphtide.network import Network

_MOST = 30


def attribute_terms(net: Network) -> list[Term]:
    terms = []
    for column in net.attributes if net.attributes is not None else ():
        is_number, kinds = column.dtype.is_numeric(), column.drop_nulls().n_unique()
        names = ["attr"] * is_number
        if not net.two_mode and 2 * kinds <= len(column) and not column.dtype.is_object():
            names += ["same"]
        names += ["difference"] * (is_number and kinds > 2 and not net.two_mode)
        terms += [Term(name, (column.name,)) for name in names if kinds > 1]
    return terms[:_MOST]
