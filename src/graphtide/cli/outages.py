"""``graphtide outages``."""

from typing import Any

import graphtide as gt
from graphtide.cli import _toolkit as cli


@cli.command
@cli.input_argument("updates", nargs=-1, required=True)
@cli.input_file("--reports", "What people said: subnet, time and out.")
@cli.option(
    "--prefix PREFIX",
    "Keep the subnets in this prefix. Repeat for more.",
    name="prefixes",
    multiple=True,
)
@cli.option(
    "--origin ASN",
    "Keep the subnets that this AS originates. Repeat for more.",
    name="origins",
    multiple=True,
)
@cli.option("--settle TIME", "How long routing takes to calm. Default: 5min.")
@cli.number("--report-error", "The share of wrong reports. Default: 0.1.")
@cli.number(
    "--reset-share",
    "A peer that withdraws over this share at once may have lost its session. Default: 0.9.",
)
@cli.table_options
@cli.output_options()
def outages(updates: tuple[str, ...], reading: cli.Reading, **options: Any) -> cli.Result:
    """Infer which subnets were out, and when, from BGP updates and a few reports.

    UPDATES are tables (time, subnet, event, peer), MRT archives, or the text of bgpdump -m,
    bgpreader or RIS Live. Give - for standard input.

    \b
    Example: graphtide outages rib.bz2 updates.*.bz2 --origin 64500 --plot outages.png
    """
    return gt.states.outages(updates, **options, **reading.options)
