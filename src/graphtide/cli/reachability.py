"""``graphtide reachability``."""

from typing import Any

import click

from graphtide.cli.command import cluster_option, command
from graphtide.cli.output import Outputs, given, output_options, seed_option
from graphtide.cli.paths import INPUT
from graphtide.cli.reading import Reading, edge_options
from graphtide.cli.travelling import kind_option, read_contacts, rule_options


@command
@click.argument("edges", type=INPUT)
@kind_option
@click.option("--betweenness", is_flag=True, default=None, help="Add betweenness, which is slower.")
@click.option(
    "--samples", type=click.IntRange(min=2), metavar="N", help="Estimate from N random sources."
)
@click.option("--unit", metavar="LENGTH", help="The delay that halves a pair's nearness.")
@rule_options
@seed_option
@cluster_option
@output_options()
@edge_options
def reachability(edges: str, outputs: Outputs, reading: Reading, **options: Any) -> None:
    """Measure temporal distance, diameter, efficiency and centrality.

    \b
    Example: graphtide reachability contacts.csv --betweenness --samples 200 --seed 1
    """
    from graphtide import temporal

    result = temporal.reachability(read_contacts(reading, edges, options), **given(**options))
    outputs.deliver(result)
