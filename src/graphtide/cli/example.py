"""``graphtide example``."""

import click

from graphtide.cli.command import command
from graphtide.cli.output import announce, json_option

# Written out, because --help and Tab must not wait for graphtide.io to load.
_NAMES = ("pubmed", "collegemsg", "ieee14", "ieee118", "pegase1354")


@command
@click.argument("name", type=click.Choice(_NAMES, case_sensitive=False), metavar="NAME")
@json_option
def example(name: str, as_json: bool) -> None:
    """Print the path of a real network to try.

    NAME is pubmed (citations by year), collegemsg (messages between students), or one of the power
    grids ieee14, ieee118 and pegase1354.

    \b
    Example: graphtide example pubmed
    """
    from graphtide import io

    path = str(io.example(name))
    announce(path, {"path": path}, as_json)
