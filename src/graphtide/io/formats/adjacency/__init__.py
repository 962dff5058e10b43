"""Tables that are matrices, with a row and a column a node, and not lists of links."""

from graphtide.io.formats.adjacency._layout import Layout
from graphtide.io.formats.adjacency._network import network
from graphtide.io.formats.adjacency._verdict import could_be_either, may_be_meant, verdict

__all__ = ["Layout", "could_be_either", "may_be_meant", "network", "verdict"]
