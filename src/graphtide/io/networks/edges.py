"""Reading an edge list as a network."""

from collections.abc import Sequence
from typing import Any, Literal, Unpack

from graphtide.core import progress
from graphtide.core.errors import InputError, phrase
from graphtide.core.keywords import checks_keywords
from graphtide.io.columns import vocabulary
from graphtide.io.columns.groups import Split
from graphtide.io.formats import inputs
from graphtide.io.formats.graphs.files import GraphFiles
from graphtide.io.networks._spells import add_spells
from graphtide.io.networks._strays import without_strays
from graphtide.io.networks._table_files import read_files
from graphtide.io.networks._table_reader import TableReader
from graphtide.io.networks.attributes import join_attributes
from graphtide.io.options import CELL_OPTIONS, Column, TableKeywords, TableOptions
from graphtide.network import ZERO_WEIGHTS, Network


@checks_keywords()
def read(
    data: Any,
    *,
    source: Column | None = None,
    target: Column | None = None,
    time: Column | Literal[False] | None = None,
    weight: Column | None = None,
    end: Column | None = None,
    duration: Column | None = None,
    action: Column | None = None,
    ignore: Column | Sequence[Column] = (),
    directed: bool | None = None,
    two_mode: bool | None = None,
    split: Split = None,
    matrix: bool | None = None,
    nodes_file: Any = None,
    nodes_column: Column | None = None,
    nodes_side: str | None = None,
    spells_file: Any = None,
    lasting: bool = False,
    times: str | Sequence[Any] | None = None,
    keep_stray_times: bool = False,
    **options: Unpack[TableKeywords],
) -> Network:
    """Read an edge list, a matrix or a graph file, or several, as a network.

    A column is named by its header, in any case, or by its position from 1. Columns that are left
    out are found from the header or the values, and what cannot be told raises ``InputError``. The
    result's ``origin`` says which columns were taken and what was set aside.

    Args:
        data: A path, ``"-"`` (standard input), an open file or a dataframe. A folder, a list of
            files or a pattern such as ``net*.csv`` is one history: of snapshots, or else of the
            parts of a log if their rows have times.
        source: The column of each link's first node.
        target: The column of its second node, or several, as in ``"To+Cc"``.
        time: The column of times. False makes each row a step.
        weight: The column of weights.
        end: The column of times at which links end.
        duration: The column of how long links last.
        action: The column that says whether a row adds or removes its link.
        ignore: Columns to keep from any role.
        directed: By default, undirected unless the file declares otherwise.
        two_mode: Whether sources and targets are two kinds of node, each with its own ids. By
            default, only if the file or its headers say so.
        split: The mark between the names in a cell that lists several nodes, each of which makes
            an event. By default lists are split on clear evidence, and False keeps cells whole.
        matrix: Whether the table is an adjacency matrix. By default its labels and values tell.
        nodes_file: A table of nodes and any attributes, or several, as for ``add_attributes``.
        nodes_column: The column of that table that names the nodes.
        nodes_side: With two modes, the side whose ids that table holds, if nothing in it says.
        spells_file: A table of when nodes exist and what they weigh, as for ``add_spells``.
        lasting: Whether each row holds until the next one of its pair.
        times: The times of snapshots. By default their own dates, or those in their names.
        keep_stray_times: Keep the few rows whose times lie far outside all the others, such as
            1970 for "unknown". By default they are set aside, and named in ``origin``.
        **options: The fields of ``TableOptions``.

    Examples:
        >>> import graphtide as gt
        >>> import io
        >>> net = gt.read(io.StringIO("To;From;Date\\n7;007;15.04.2004\\nNA;7;16.04.2004\\n"))
        >>> net.labels.to_list(), net.start
        (['007', '7', 'NA'], '2004-04-15')
    """
    if nodes_column is not None and nodes_file is None:
        cause = phrase("{nodes_column} names a column of no file")
        raise InputError(cause, hint=phrase("Give {nodes_file}."))
    given = {"source": source, "target": target, "time": time, "weight": weight}
    given |= {"end": end, "duration": duration, "action": action}
    others = [spells_file, *(nodes_file if isinstance(nodes_file, list | tuple) else [nodes_file])]
    with progress.task("Reading"):
        data = inputs.opened(data, is_sequence=times is not None, others=others)
        if isinstance(data, GraphFiles):
            net = data.network(given, directed, two_mode, times, TableOptions(**options))
            net = _as_zeros_are_meant(net, data, weight, options.get("zero_weights"))
            rows, is_sequence = None, len(data.files) > 1 or times is not None
        else:
            reader = TableReader(given, ignore, directed, two_mode, split, matrix, options)
            is_several = isinstance(data, inputs.TableFiles)
            net, rows, is_sequence = (
                read_files(reader, data, times) if is_several else reader.read(data)
            )
        if lasting:
            net = net.lasting()
        # The times of a sequence are those of whole files, however few links each one adds.
        if not is_sequence:
            net = without_strays(net, rows, keep=keep_stray_times)
        if spells_file is not None:
            shared: Any = {key: value for key, value in options.items() if key in CELL_OPTIONS}
            net = add_spells(net, spells_file, **shared)
        if nodes_file is not None:
            decimal = options.get("decimal")
            net = join_attributes(net, nodes_file, nodes_column, nodes_side, decimal=decimal)
    return net


def _as_zeros_are_meant(
    net: Network, files: GraphFiles, weight: Column | None, wanted: str | None
) -> Network:
    if wanted == "keep" or ZERO_WEIGHTS not in net.declarations():
        return net
    are_values = vocabulary.has_real_zero(str(weight or "")) or files.mention(ZERO_WEIGHTS)
    return net if wanted is None and are_values else net.without_zero_weights()
