"""``graphtide outages``."""

from typing import Any

import click

from graphtide.cli.command import command
from graphtide.cli.output import Outputs, given, output_options
from graphtide.cli.paths import INPUT
from graphtide.cli.reading import table_options


@command
@click.argument("updates", type=INPUT, nargs=-1, required=True)
@click.option("--reports", type=INPUT, help="What people said: subnet, time and out.")
@click.option("--settle", metavar="TIME", help="How long routing takes to calm. Default: 5min.")
@click.option("--report-error", type=float, help="The share of wrong reports. Default: 0.1.")
@click.option(
    "--reset-share",
    type=float,
    help="A peer that withdraws over this share at once lost its session. Default: 0.9.",
)
@table_options
@output_options()
def outages(updates: tuple[str, ...], outputs: Outputs, **options: Any) -> None:
    """Infer which subnets were out, and when, from BGP updates and a few reports.

    UPDATES are tables (time, subnet, event, peer), bgpdump -m text, or MRT archives.

    \b
    Example: graphtide outages rib.bz2 updates.*.bz2 --reports calls.csv --plot outages.png
    """
    from graphtide import states

    outputs.deliver(states.outages(updates, **given(**options)))
