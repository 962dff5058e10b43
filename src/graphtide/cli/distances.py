"""``graphtide distances``."""

from concurrent.futures import Executor
from typing import Any

import click

from graphtide.cli.command import cluster_option, command
from graphtide.cli.output import Outputs, given, output_options
from graphtide.cli.paths import INPUT
from graphtide.cli.reading import Reading, edge_options


@command
@click.argument("edges", type=INPUT)
@click.argument("other", type=INPUT, required=False)
@click.option("--every", metavar="WIDTH", help="The time between snapshots, such as 1h or 7d.")
@click.option("--width", metavar="WIDTH", help="How long each lasts, if not until the next.")
@click.option("--cumulative", is_flag=True, default=None, help="Keep all earlier links in each.")
@click.option("--all-pairs", is_flag=True, default=None, help="Compare every two snapshots.")
@click.option(
    "--measure",
    multiple=True,
    metavar="NAME",
    help="Only edit, mcs, feature or spectral. Repeatable.",
)
@click.option("--weighted/--unweighted", default=None, help="Count repeats and weights, or don't.")
@click.option("--eigenvalues", type=int, metavar="N", help="How many the spectral distance uses.")
@cluster_option
@output_options()
@edge_options
def distances(
    edges: str,
    other: str | None,
    measure: tuple[str, ...],
    weighted: bool | None,
    eigenvalues: int | None,
    executor: Executor | None,
    outputs: Outputs,
    reading: Reading,
    **cutting: Any,
) -> None:
    """Measure how far apart snapshots, or two networks, are.

    \b
    Examples:
      graphtide distances contacts.csv --every 1h --all-pairs --plot map.png
      graphtide distances before.csv after.csv --measure edit
    """
    if other is not None and (flags := given(**cutting)):
        flag = next(iter(flags)).replace("_", "-")
        raise click.UsageError(f"--{flag} is for the snapshots of one network, and two were given.")
    from graphtide import temporal

    settings = given(measures=measure or None, weighted=weighted, eigenvalues=eigenvalues)
    if other is not None:
        reading = reading.with_every_row()
    net = reading.read(edges)
    result = (
        temporal.snapshot_distances(net, **given(**cutting, executor=executor), **settings)
        if other is None
        else temporal.graph_distance(net, reading.read(other), **settings)
    )
    outputs.deliver(result)
