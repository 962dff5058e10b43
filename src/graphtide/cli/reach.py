"""``graphtide reach``."""

from typing import Any

import click

from graphtide.cli.command import command
from graphtide.cli.output import Outputs, given, output_options
from graphtide.cli.paths import INPUT
from graphtide.cli.reading import Reading, edge_options
from graphtide.cli.travelling import read_contacts, rule_options


@command
@click.argument("edges", type=INPUT)
@click.option("--from", "origin", required=True, metavar="NODE", help="The node to leave.")
@rule_options
@output_options()
@edge_options
def reach(edges: str, origin: str, outputs: Outputs, reading: Reading, **options: Any) -> None:
    """Find how soon one node can reach each of the others.

    \b
    Example: graphtide reach contacts.csv --from ann --max-wait 2h
    """
    from graphtide import temporal

    result = temporal.reach(read_contacts(reading, edges, options), origin, **given(**options))
    outputs.deliver(result)
