"""``graphtide watch``."""

from typing import Any

import click

from graphtide.cli.command import command
from graphtide.cli.output import given, show_json
from graphtide.cli.paths import INPUT, OUTPUT
from graphtide.cli.reading import Reading, edge_options


@command
@click.argument("edges", type=INPUT, required=False)
@click.option("--every", metavar="WIDTH", help="A snapshot's length, such as 1h. Default: chosen.")
@click.option("--rate", type=float, help="The chance of a false alarm at a step. Default: 0.01.")
@click.option(
    "--period", type=int, metavar="N", help="Snapshots in a cycle, or 1 for none. Default: found."
)
@click.option("--lateness", metavar="WIDTH", help="How long to wait for late rows. Default: 0.")
@click.option("-f", "--follow", is_flag=True, help="Keep reading as the file grows or is rotated.")
@click.option("--steps", is_flag=True, help="Print a line for every snapshot too.")
@click.option("--roll-call", is_flag=True, help="A row from a node to itself says it is present.")
@click.option("--checkpoint", type=OUTPUT, help="Keep the state here, and resume from it.")
@click.option("--finish", is_flag=True, help="With --checkpoint: the input will not go on later.")
@click.option("-o", "--output", type=OUTPUT, help="Write the lines here too, each exactly once.")
@click.option("--json", is_flag=True, expose_value=False, help="The output is always JSON Lines.")
@edge_options
def watch(edges: str | None, reading: Reading, **options: Any) -> None:
    """Raise an alarm when a live stream of links changes. Without EDGES, read standard input.

    \b
    Example: graphtide watch edges.csv --follow --every 1h --checkpoint state -o alarms.jsonl
    """
    from graphtide import changes

    for record in changes.watch(**given(data=edges, **options), **reading.options):
        show_json(record)
