"""``graphtide spread``."""

from typing import Any

import click

from graphtide.cli.carrying import repeated_option, same_time_option, start_option
from graphtide.cli.command import cluster_option, command
from graphtide.cli.output import Outputs, given, output_options, seed_option
from graphtide.cli.paths import INPUT
from graphtide.cli.reading import Reading, edge_options
from graphtide.cli.travelling import read_contacts


@command
@click.argument("edges", type=INPUT)
@repeated_option(
    "--from", "sources", metavar="NODE", help="Infected at first. Default: a random node."
)
@click.option("--probability", type=float, metavar="P", help="The chance that an instant infects.")
@click.option(
    "--transmission-time", metavar="LENGTH", help="The mean time to cross a lasting link."
)
@click.option("--infectious-time", metavar="LENGTH", help="The mean time to recover. It makes SIR.")
@click.option("--fixed", is_flag=True, default=None, help="Recover after exactly that time.")
@click.option("--runs", type=int, metavar="N", help="How many outbreaks to simulate.")
@start_option
@click.option("--until", metavar="TIME", help="Stop each outbreak at this time.")
@same_time_option
@seed_option
@cluster_option
@output_options()
@edge_options
def spread(edges: str, outputs: Outputs, reading: Reading, **options: Any) -> None:
    """Simulate SI or SIR outbreaks, with bands.

    \b
    Example: graphtide spread contacts.csv --probability 0.01 --infectious-time 1d --seed 1
    """
    from graphtide import temporal

    result = temporal.spread(read_contacts(reading, edges, options), **given(**options))
    outputs.deliver(result)
