"""The flags of every command that reads an edge list or a table."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import graphtide as gt
from graphtide.cli._options import Decorator, Function, choice, edges_argument, flag, option, stack
from graphtide.cli._output import output_options
from graphtide.cli._paths import INPUT
from graphtide.core import progress

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Reading:
    """The reading flags that the user gave."""

    options: dict[str, Any]

    def read(self, path: str | Path | list[str]) -> "gt.Network":
        """Read an edge list, and say on standard error what was taken and set aside."""
        net = gt.io.read(path, **self.options)
        if net.origin is not None:
            progress.note(net.origin.describe())
        return net

    def with_every_row(self) -> "Reading":
        """For a command that makes no use of times, so that a stray one costs no link."""
        return replace(self, options=self.options | {"keep_stray_times": True})

    def scan(self, path: str) -> "gt.Network | gt.io.Partitions":
        """Parquet is only sized, for a fit that may go out of core. Anything else is read."""
        from graphtide.io.networks.partitions import is_partitioned, scan

        return scan(path, **self.options) if is_partitioned(path) else self.read(path)

    def attributes(self, nodes: int) -> "pl.DataFrame | None":
        """The rows of ``--nodes-file`` for nodes that are named 0, 1 and so on."""
        from graphtide.io.networks.attributes import join_attributes

        if "nodes_file" not in self.options:
            return None
        unlinked = gt.Network.from_arrays(range(nodes), [], [], [])
        file, column = self.options["nodes_file"], self.options.get("nodes_column")
        return join_attributes(unlinked, file, column, None).attributes


def reading_option(
    usage: str, help: str, kind: Callable[..., Decorator] = option, **settings: Any
) -> Decorator:
    """An option that reaches the command inside ``reading``."""
    word = usage.split()[0].split("/")[0].removeprefix("--").replace("-", "_")
    # The prefix keeps it apart from any option of the command that has the same keyword.
    return kind(usage, help, name=f"reading_{word}", keyword=word, section="Reading", **settings)


def _as_reading(command: Function) -> Function:
    """Hand the command all its reading options as the one keyword ``reading``."""

    @functools.wraps(command)
    def with_reading(**values: Any) -> Any:
        names = [name for name in values if name.startswith("reading_")]
        options = {name.removeprefix("reading_"): values.pop(name) for name in names}
        for word in ("time", "split"):
            if options.pop(f"no_{word}", False):
                if word in options:
                    raise click.UsageError(f"Give --{word} or --no-{word}, not both.")
                options[word] = False
        return command(reading=Reading(options), **values)

    return with_reading


_flag = functools.partial(reading_option, kind=flag)
_choice = functools.partial(reading_option, kind=choice)
_time_option = reading_option("--time COLUMN", "The time column.")
_date_options = stack(
    _choice("--dates day-first|month-first|year-first", "How to read 01/02/03."),
    reading_option("--time-format PATTERN", "A strftime pattern, such as %Y%m%d."),
    reading_option("--time-zone ZONE", "The zone of times that state none, and of days."),
    _choice("--repeated-hour first|second", "Which is meant of an hour that came twice."),
)
_decimal_option = _choice("--decimal point|comma", "The decimal mark.")
_file_options = stack(
    reading_option("--skip N", "Pass over N top lines.", type=click.IntRange(min=0)),
    reading_option("--separator MARK", "One character, or tab, or space."),
    _choice("--comments always|never", "Whether a line that begins with # or % is a comment."),
    reading_option("--encoding NAME", "The text's encoding, such as cp1250."),
    reading_option("--sheet SHEET", "A workbook's sheet, by name or position from 1."),
)

header_option = _flag("--header/--no-header", "Whether the first row names the columns.")
text_options = stack(_decimal_option, _file_options, _as_reading)
"""For a table without times."""
table_options = stack(_time_option, _date_options, text_options)
"""The flags that ``read_wide`` takes."""
edge_options = stack(
    reading_option("--source COLUMN", "The source column, by header or position from 1."),
    reading_option("--target COLUMN", "The target column."),
    _time_option,
    _flag("--no-time", "Take each row as a step, in the file's order."),
    _flag("--directed/--undirected", "Default: undirected, unless the file declares otherwise."),
    _flag("--two-mode/--one-mode", "Whether each column names its own kind of node."),
    reading_option("--split MARK", "The mark between the names in a cell that lists several."),
    _flag("--no-split", "Take each cell as one name."),
    _flag("--matrix/--no-matrix", "Whether the table is an adjacency matrix."),
    _choice("--missing-nodes drop", "Set aside the rows that lack a source or a target."),
    reading_option("--weight COLUMN", "The weight column."),
    reading_option("--missing-weight W", "The weight of a row that has none.", type=float),
    _choice("--zero-weights drop|keep", "Whether a row of weight 0 is no link, or is one."),
    reading_option("--end COLUMN", "The column of times at which links end."),
    reading_option("--duration COLUMN", "The column of how long links last."),
    _choice("--duration-unit ns|us|ms|s|min|h|d|w|mo|y", "The unit of that column."),
    reading_option("--action COLUMN", "The column that says add or remove (+1 or -1)."),
    reading_option("--ignore COLUMN", "Give this column no role.", multiple=True),
    reading_option(
        "--nodes-file",
        "A table of nodes and any attributes, a row a node. Repeatable.",
        type=INPUT,
        multiple=True,
    ),
    reading_option("--nodes-column COLUMN", "The column of that table that names nodes."),
    reading_option("--nodes-side SIDE", "With two modes, the side whose ids that table holds."),
    reading_option("--spells-file", "A table of node, start, end and weight.", type=INPUT),
    _flag("--lasting", "Each row holds until the next one of its pair."),
    reading_option("--times T1,T2,...", "The times of several files that are snapshots."),
    _flag("--keep-stray-times", "Keep the few rows whose times lie far outside all the others."),
    _date_options,
    _decimal_option,
    header_option,
    _file_options,
    _as_reading,
)
"""The flags that ``read`` takes."""


def network_analysis(
    what: str = "the table", reading_options: Decorator = edge_options
) -> Decorator:
    """Add EDGES, ``output_options(what)`` and the reading flags.

    The command names ``net`` to receive the network, or ``edges`` and ``reading`` to read it.
    """
    return stack(edges_argument, output_options(what), reading_options, _with_network)


def _with_network(command: Function) -> Function:
    @functools.wraps(command)
    def with_network(edges: str, reading: Reading, **values: Any) -> Any:
        return command(net=reading.read(edges), **values)

    return with_network if "net" in inspect.signature(command).parameters else command
