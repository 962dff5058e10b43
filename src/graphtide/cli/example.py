"""``graphtide example``."""

import click

from graphtide.cli.command import command
from graphtide.cli.output import announce, json_option


@command
@click.argument("name")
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
