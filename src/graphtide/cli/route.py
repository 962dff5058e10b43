"""``graphtide route``."""

from typing import Any

import click

from graphtide.cli.carrying import latency_option, repeated_option, same_time_option, start_option
from graphtide.cli.command import cluster_option, command
from graphtide.cli.output import Outputs, given, output_options, seed_option
from graphtide.cli.paths import INPUT
from graphtide.cli.reading import Reading, edge_options
from graphtide.cli.travelling import read_contacts


@command
@click.argument("edges", type=INPUT)
@repeated_option(
    "--protocol",
    "protocols",
    type=click.Choice(["direct", "spray-and-wait", "epidemic"]),
    help="Default: all three.",
)
@click.option("--messages", type=int, metavar="N", help="Send N messages between random pairs.")
@repeated_option("--pair", "pairs", nargs=2, metavar="FROM TO", help="Send this message instead.")
@click.option("--copies", type=int, metavar="N", help="The copies that spray-and-wait may make.")
@click.option("--lifetime", metavar="LENGTH", help="A message is dropped at this age.")
@click.option("--created-over", metavar="LENGTH", help="Make messages over this time, not at once.")
@start_option
@latency_option
@same_time_option
@seed_option
@cluster_option
@output_options()
@edge_options
def route(edges: str, outputs: Outputs, reading: Reading, **options: Any) -> None:
    """Compare delay-tolerant protocols by delivery, delay and cost.

    \b
    Example: graphtide route contacts.csv --copies 16 --lifetime 4h --seed 1
    """
    if (pairs := options.pop("pairs")) is not None:
        if options["messages"] is not None:
            raise click.UsageError("Give --messages or --pair, not both.")
        options["messages"] = pairs
    from graphtide import temporal

    result = temporal.routing(read_contacts(reading, edges, options), **given(**options))
    outputs.deliver(result)
