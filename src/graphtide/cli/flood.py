"""``graphtide flood``."""

from typing import Any

import click

from graphtide.cli.carrying import repeated_option
from graphtide.cli.command import cluster_option, command
from graphtide.cli.output import Outputs, given, output_options, seed_option
from graphtide.cli.paths import INPUT
from graphtide.cli.reading import Reading, edge_options
from graphtide.cli.travelling import read_contacts, rule_options


@command
@click.argument("edges", type=INPUT)
@repeated_option("--from", "sources", metavar="NODE", help="A source. Default: each node in turn.")
@click.option(
    "--share", type=float, metavar="P", help="The share of nodes to inform. Default: all."
)
@click.option("--samples", type=int, metavar="N", help="Flood from N random sources.")
@rule_options
@seed_option
@cluster_option
@output_options()
@edge_options
def flood(edges: str, outputs: Outputs, reading: Reading, **options: Any) -> None:
    """Time how long a flood takes to inform every node.

    \b
    Example: graphtide flood contacts.csv --share 0.9 --plot flood.png
    """
    from graphtide import temporal

    result = temporal.flooding(read_contacts(reading, edges, options), **given(**options))
    outputs.deliver(result)
