"""``graphtide design``."""

from typing import Any

import click

from graphtide.cli.carrying import latency_option, repeated_option, same_time_option, start_option
from graphtide.cli.command import cluster_option, command
from graphtide.cli.output import Outputs, given, output_options
from graphtide.cli.paths import INPUT
from graphtide.cli.reading import Reading, edge_options
from graphtide.cli.travelling import read_contacts


@command
@click.argument("edges", type=INPUT)
@click.option("--budget", type=int, metavar="N", help="The most contacts to add.")
@click.option(
    "--objective",
    type=click.Choice(["diameter", "balance"]),
    help="Cut the largest eccentricity (the default), or even them out.",
)
@repeated_option("--at", "times", metavar="TIME", help="A time at which a contact may be added.")
@click.option("--linked-only", is_flag=True, default=None, help="Only pairs that already meet.")
@click.option("--exact/--greedy", default=None, help="Default: exact where that is quick.")
@start_option
@latency_option
@same_time_option
@cluster_option
@output_options()
@edge_options
def design(edges: str, outputs: Outputs, reading: Reading, **options: Any) -> None:
    """Choose extra contacts that cut the diameter or balance eccentricity.

    \b
    Example: graphtide design contacts.csv --budget 3 -o extra.csv
    """
    from graphtide import temporal

    result = temporal.add_contacts(read_contacts(reading, edges, options), **given(**options))
    outputs.deliver(result)
