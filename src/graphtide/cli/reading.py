"""The flags of every command that reads an edge list."""

import functools
import glob
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graphtide.cli.output import given
from graphtide.cli.paths import INPUT
from graphtide.core import progress

if TYPE_CHECKING:
    import polars as pl

    from graphtide.network import Network

_OPTIONS: dict[str, dict[str, Any]] = {
    "--source": {"metavar": "COLUMN", "help": "The source column, by header or position from 1."},
    "--target": {"metavar": "COLUMN", "help": "The target column."},
    "--time": {"metavar": "COLUMN", "help": "The time column."},
    "--no-time": {"is_flag": True, "help": "Take each row as a step, in the file's order."},
    "--directed/--undirected": {"help": "Default: undirected, unless the file declares otherwise."},
    "--weight": {"metavar": "COLUMN", "help": "The weight column."},
    "--end": {"metavar": "COLUMN", "help": "The column of times at which links end."},
    "--duration": {"metavar": "COLUMN", "help": "The column of how long links last."},
    "--action": {"metavar": "COLUMN", "help": "The column that says add or remove (+1 or -1)."},
    "--ignore": {"metavar": "COLUMN", "multiple": True, "help": "Give this column no role."},
    "--nodes-file": {"type": INPUT, "help": "A table of node attributes, a row a node."},
    "--nodes-column": {"metavar": "COLUMN", "help": "The column of that table that names nodes."},
    "--spells-file": {"type": INPUT, "help": "A table of node, start, end and weight."},
    "--lasting": {"is_flag": True, "help": "Each row holds until the next one of its pair."},
    "--times": {"metavar": "T1,T2,...", "help": "The times of a sequence of graph files."},
    "--dates": {
        "type": click.Choice(["day-first", "month-first", "year-first"]),
        "help": "How to read 01/02/03.",
    },
    "--time-format": {"metavar": "PATTERN", "help": "A strftime pattern, such as %Y%m%d."},
    "--time-zone": {"metavar": "ZONE", "help": "The zone of times that state none."},
    "--decimal": {"type": click.Choice(["point", "comma"]), "help": "The decimal mark."},
    "--header/--no-header": {"help": "Whether the first row names the columns."},
    "--skip": {"type": click.IntRange(min=0), "metavar": "N", "help": "Pass over N top lines."},
    "--separator": {"metavar": "MARK", "help": "One character, or tab, or space."},
    "--comments": {
        "type": click.Choice(["always", "never"]),
        "help": "Whether a line that begins with # or % is a comment.",
    },
    "--encoding": {"metavar": "NAME", "help": "The text's encoding, such as cp1250."},
    "--sheet": {"metavar": "SHEET", "help": "A workbook's sheet, by name or position from 1."},
}


@dataclass(frozen=True)
class Reading:
    """The reading flags that the user gave."""

    options: dict[str, Any]

    def read(self, path: str | Path | list[str]) -> "Network":
        """Read an edge list, and say on standard error what was taken and set aside."""
        from graphtide.io import read

        net = read(path, **self.options)
        if net.origin is not None:
            progress.note(net.origin.describe())
        return net

    def attributes(self, nodes: int) -> "pl.DataFrame | None":
        """The rows of ``--nodes-file`` for nodes that are named 0, 1 and so on."""
        from graphtide.io import add_attributes
        from graphtide.network import Network

        if "nodes_file" not in self.options:
            return None
        unlinked = Network.from_arrays(range(nodes), [], [], [])
        column = self.options.get("nodes_column")
        return add_attributes(unlinked, self.options["nodes_file"], node=column).attributes

    def inputs(self, path: str | Path | None) -> list[str]:
        """The files that ``read`` opens, which no output may replace."""
        tables = map(self.options.get, ("nodes_file", "spells_file"))
        paths = [os.fspath(each) for each in (path, *tables) if each]
        paths += glob.glob(os.fspath(path)) if path else []  # noqa: PTH207 (it may be absolute)
        return ["/dev/stdin" if each == "-" else each for each in paths]


def edge_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the reading flags to a command, which receives them as the one keyword ``reading``."""
    keywords = {flag: flag.split("/")[0][2:].replace("-", "_") for flag in _OPTIONS}

    @functools.wraps(command)
    def with_reading(*arguments: Any, **values: Any) -> Any:
        options = given(**{word: values.pop(f"reading_{word}") for word in keywords.values()})
        if not options.get("ignore"):
            options.pop("ignore", None)
        if options.pop("no_time", False):
            if "time" in options:
                raise click.UsageError("Give --time or --no-time, not both.")
            options["time"] = False
        return command(*arguments, reading=Reading(options), **values)

    for flag, settings in reversed(_OPTIONS.items()):
        click.option(flag, f"reading_{keywords[flag]}", default=None, **settings)(with_reading)
    return with_reading


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags that ``read_wide`` takes. Each is a keyword, and None unless given."""
    flags = "time dates time-format time-zone decimal skip separator comments encoding sheet"
    for name in reversed(flags.split()):
        click.option(f"--{name}", default=None, **_OPTIONS[f"--{name}"])(command)
    return command
