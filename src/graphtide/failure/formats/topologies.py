"""Reading the network whose resilience is asked for, which another command may have written."""

from dataclasses import fields, replace
from functools import partial
from typing import Any, get_args

import numpy as np
import polars as pl

from graphtide.core import sources
from graphtide.core.checks import check_choice
from graphtide.core.errors import InputError, Keyword, phrase
from graphtide.core.keywords import checks_keywords
from graphtide.core.sources import Content, Limit, Preview
from graphtide.failure.formats import _node_link
from graphtide.failure.formats._circuits import OppositeRows, as_links
from graphtide.failure.formats._instance import instance_of
from graphtide.failure.formats._link_values import PROBABILITY, LinkColumns, Wanted, table_of
from graphtide.failure.formats._tables import is_header
from graphtide.failure.layers.instance import Instance
from graphtide.growth import Forecast
from graphtide.io import Table, limits, read, read_probabilistic, read_table
from graphtide.io.columns import vocabulary
from graphtide.io.formats.graphs import files
from graphtide.io.networks.probabilistic import read_graph
from graphtide.io.options import Column, TableOptions, as_columns
from graphtide.io.text import content
from graphtide.network import ProbabilisticNetwork
from graphtide.reconstruction import Reconstruction, grids, matpower
from graphtide.results import storage
from graphtide.results.result import load_result

_HEADINGS = (*PROBABILITY, "cost", "demand", "traffic", "volume", "capacity", "bandwidth", "metric")
_DELAYS = vocabulary.word_set("delay latency rtt")
_ROW = "row number"
"""It rides through any sorting by time, as the weight."""
_SAVED: dict[str, type[Reconstruction | Forecast]] = {k.kind: k for k in (Reconstruction, Forecast)}


@checks_keywords(read)
def read_topology(
    data: Any,
    *,
    probability: Column | None = None,
    capacity_column: Column | None = None,
    igp_column: Column | None = None,
    opposite_rows: OppositeRows | None = None,
    **options: Any,
) -> Instance:
    """Read a network for ``resilience``, with any capacities, IGP weights and demands of its file.

    Give the whole ``Instance`` to ``resilience`` or ``layered_system``. It also unpacks as
    ``network, capacity, demands``. If links have probabilities, the network is a
    ``ProbabilisticNetwork``.

    Args:
        data: Node-link JSON, a MATPOWER case, a saved reconstruction, or anything that ``read``
            takes, such as a file of SNDlib or REPETITA.
        probability: The column or link attribute with the probability that a link exists. By
            default, the one named "probability", as ``reconstruct`` writes it.
        capacity_column: That with each link's capacity. By default it is found by its name, such
            as "capacity" or "bandwidth".
        igp_column: That with each link's IGP weight. By default one named "metric", "igp", "cost"
            or the like, or a "weight" beside a capacity.
        opposite_rows: Whether the rows from a to b and from b to a are "one-link" or "parallel". By
            default they are one link in SNDlib and REPETITA, and where every row has its opposite.
        **options: The keywords of ``read``.

    Examples:
        >>> import graphtide as gt
        >>> net, capacity, demands = gt.failure.read_topology("examples/europe.gml")
        >>> "Lisbon" in net.labels, capacity, demands
        (True, None, {})

    References:
        S. Orlowski, R. Wessäly, M. Pióro and A. Tomaszewski, "SNDlib 1.0—Survivable Network Design
        Library", Networks 55(3), 2010.

        S. Gay, P. Schaus and S. Vissicchio, "REPETITA: Repeatable Experiments for Performance
        Evaluation of Traffic-Engineering Algorithms", 2017.
    """
    found = read_topology_or_forecast(
        data,
        probability=probability,
        capacity_column=capacity_column,
        igp_column=igp_column,
        opposite_rows=opposite_rows,
        **options,
    )
    if isinstance(found, Forecast):
        raise InputError(
            "this is a forecast, which holds many networks",
            hint="Open it with graphtide.load, and give it to workflows.future_resilience.",
            file=sources.name_of(data),
        )
    return found


def read_topology_or_forecast(
    data: Any,
    *,
    probability: Column | None = None,
    capacity_column: Column | None = None,
    igp_column: Column | None = None,
    opposite_rows: OppositeRows | None = None,
    **options: Any,
) -> Instance | Forecast:
    """One function for both, since a stream can be looked at only once."""
    if opposite_rows is not None:
        check_choice("opposite_rows", opposite_rows, get_args(OppositeRows))
    columns = {
        "probability": probability,
        "capacity_column": capacity_column,
        "igp_column": igp_column,
    }
    named = (options.keys() | {key for key, each in columns.items() if each is not None}) - {
        "directed"
    }
    # A topology is every link, whatever dates its rows bear.
    options["keep_stray_times"] = True
    wanted = Wanted(capacity_column, igp_column, probability, options)
    if grids.is_case(data):
        _refuse_options("a MATPOWER case", named, sources.name_of(data))
        return Instance(matpower.read_case(data, merged=False))
    if not sources.is_source(data):
        return as_links(_from_table(data, wanted), opposite_rows)
    data = sources.load(data, _limit)
    if _is_saved(data.data):
        _refuse_options("a saved result", named, data.name)
        return _saved(data, options.get("directed"))
    encoding = "utf-8" if data.decoded else options.get("encoding")
    named -= {"encoding", "ignore", "capacity_column", "igp_column"}
    if _node_link.is_json(data.data):
        _refuse_options("node-link JSON", named, data.name)
        text = content.to_text(data, encoding).data
        found = instance_of(_node_link.parse(text, data.name, options.get("directed")), wanted)
    elif not files.is_graph_file(data.data):
        found = _from_table(data, wanted)
    else:
        graph = files.GraphFiles([data]).parsed(encoding)
        if (document := graph.document) and document.format in files.BACKBONE_FORMATS:
            _refuse_options(document.format, named, data.name)
            document.directed &= opposite_rows is None
            found, opposite_rows = instance_of(document, wanted), opposite_rows or "one-link"
        else:
            found = _from_graph(graph, wanted)
    return as_links(found, opposite_rows)


def _from_graph(graph: files.GraphFiles, wanted: Wanted) -> Instance:
    if (document := graph.document) is not None:
        table = table_of(document)
        if LinkColumns.of(table, wanted._replace(probability=None), in_graph=True).is_backbone:
            for row, link in enumerate(document.links, 1):
                link.values[_ROW] = row
            columns = LinkColumns.of(table, wanted, in_graph=True)
            return _numbered(graph, columns, wanted.options | {"weight": _ROW})
    if wanted.capacity is not None or wanted.igp_weight is not None:
        cause, hint = "it holds a matrix or a history, with no such attribute", "Give an edge list."
        raise InputError(cause, hint=hint, file=graph.files[0].name)
    return Instance(read_graph(graph, wanted.probability, **wanted.options))


def _from_table(data: Any, wanted: Wanted) -> Instance:
    options = dict(wanted.options)
    keys = {field.name for field in fields(TableOptions)} & options.keys()
    table = read_table(
        data, known=partial(is_header, _HEADINGS), **{key: options.pop(key) for key in keys}
    )
    columns = LinkColumns.of(table, wanted, in_graph=False)
    if _is_timeless(table, columns, options):
        options["time"] = False
    if columns.is_backbone and not options.get("matrix"):
        ignored = [*as_columns(options.get("ignore", ())), *(at + 1 for at in columns.taken)]
        options |= {"ignore": ignored, "weight": table.width + 1, "matrix": False}
        return _numbered(_with_row_numbers(table, columns.taken), columns, options)
    if not columns.probability:
        return Instance(read(table, **options))
    net = read_probabilistic(table, probability=wanted.probability, **options)
    return Instance(_without_placeholders(net))


def _is_timeless(table: Table, columns: LinkColumns, options: dict[str, Any]) -> bool:
    """An inventory's further numbers, such as delays, would else be guessed to be times."""
    header = table.header or ()
    is_inventory = columns.is_backbone or any(
        _DELAYS.intersection(vocabulary.tokens(name)) for name in header
    )
    is_told = any(options.get(key) is not None for key in ("time", "end", "duration", "matrix"))
    is_dated = any(vocabulary.time_rank(name) is not None for name in header)
    return is_inventory and not (is_told or is_dated)


def _with_row_numbers(table: Table, taken: list[int]) -> Table:
    """The ``taken`` columns are blanked, or the account would call them unused."""
    frame = table.frame.with_columns(
        *(pl.lit(None).alias(table.frame.columns[each]) for each in taken),
        pl.int_range(1, table.height + 1).alias(_ROW),
    )
    return replace(table, frame=frame, header=table.header and (*table.header, _ROW))


def _numbered(data: Any, columns: LinkColumns, options: dict[str, Any]) -> Instance:
    net = read(data, **options)
    assert net.weight is not None
    return columns.instance(net, net.weight.astype(np.int64) - 1)


def _is_saved(data: bytes) -> bool:
    text = sources.glimpse(data)
    return text.startswith("{") and '"graphtide"' in text


def _limit(preview: Preview) -> Limit:
    if _is_saved(preview.head):
        return storage.SAVED_RESULT
    if _node_link.is_json(preview.head):
        return limits.GRAPH_FILE
    return files.edges_limit(preview)


def _refuse_options(form: str, unused: set[str], name: str) -> None:
    if unused:
        hint = phrase("Leave out {}.", Keyword(min(unused)))
        raise InputError(f"{form} takes no table options", hint=hint, file=name)


def _saved(data: Content, directed: bool | None) -> Instance | Forecast:
    result = load_result(data, _SAVED)
    if isinstance(result, Forecast):
        return result
    net = result.network()
    if directed is not None:
        net = replace(net, links=replace(net.links, directed=directed))
    return Instance(net)


def _without_placeholders(net: ProbabilisticNetwork) -> ProbabilisticNetwork:
    """A row from a node to itself with probability 0 only says that the node is there."""
    links = net.links
    kept = (links.source != links.target) | (net.probability > 0)
    links = replace(links, **links.events.select(kept)._asdict())
    return replace(net, links=links, probability=net.probability[kept])
