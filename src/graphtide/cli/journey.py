"""``graphtide journey``."""

from typing import Any

import click

from graphtide.cli.command import command
from graphtide.cli.output import Outputs, given, output_options
from graphtide.cli.paths import INPUT
from graphtide.cli.reading import Reading, edge_options
from graphtide.cli.travelling import kind_option, read_contacts, rule_options


@command
@click.argument("edges", type=INPUT)
@click.option("--from", "origin", required=True, metavar="NODE", help="The node to leave.")
@click.option("--to", "goal", required=True, metavar="NODE", help="The node to reach.")
@kind_option
@rule_options
@output_options()
@edge_options
def journey(
    edges: str, origin: str, goal: str, outputs: Outputs, reading: Reading, **options: Any
) -> None:
    """Find the foremost, fastest or shortest journey between two nodes.

    \b
    Example: graphtide journey contacts.csv --from ann --to bo --kind fastest
    """
    from graphtide import temporal

    result = temporal.journey(
        read_contacts(reading, edges, options), origin, goal, **given(**options)
    )
    outputs.deliver(result)
