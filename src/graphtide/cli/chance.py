"""``graphtide chance``."""

from typing import Any

import click

from graphtide.cli.carrying import keep_option, sweeps_option
from graphtide.cli.command import cluster_option, command
from graphtide.cli.output import Outputs, given, output_options, seed_option
from graphtide.cli.paths import INPUT
from graphtide.cli.reading import Reading, edge_options


@command
@click.argument("edges", type=INPUT)
@click.option("--measure", required=True, metavar="NAME", help="One of the measures named above.")
@keep_option
@click.option("--shuffles", type=int, metavar="N", help="How many shuffled networks to measure.")
@click.option(
    "--alternative", type=click.Choice(["two-sided", "greater", "less"]), help="The side to test."
)
@sweeps_option
@seed_option
@cluster_option
@output_options()
@edge_options
def chance(edges: str, outputs: Outputs, reading: Reading, **options: Any) -> None:
    """Test whether a measure is more, or less, than chance would give.

    The measures are burstiness, reachability, efficiency, mean_distance, diameter, clustering,
    assortativity, top_clique, max_degree and links. Each brings a fitting null model.

    \b
    Example: graphtide chance contacts.csv --measure efficiency --seed 1
    """
    from graphtide import temporal

    result = temporal.beyond_chance(reading.read(edges), **given(**options))
    outputs.deliver(result)
