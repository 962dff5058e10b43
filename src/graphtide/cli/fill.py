"""``graphtide fill``."""

from typing import Any

import click

from graphtide.cli.command import cluster_option, command
from graphtide.cli.output import Outputs, given, output_options, seed_option
from graphtide.cli.paths import INPUT
from graphtide.cli.reading import header_option, table_options
from graphtide.core import progress

_FORMS = click.Choice(["linear", "neural"])


@command
@click.argument("series", type=INPUT)
@click.option("--forecast", type=int, metavar="N", help="Add N steps after the last.")
@click.option("--denoise", is_flag=True, help="Replace the known values by estimates too.")
@click.option("--bands", is_flag=True, help="Add columns with each fill's 95% band.")
@click.option("--sources", type=int, metavar="N", help="Add columns with the N strongest modes.")
@click.option("--order", type=int, metavar="N", help="The past steps that the dynamics see.")
@click.option("--states", type=int, metavar="N", help="The hidden states that all series share.")
@click.option("--dynamics", type=_FORMS, help="How a state follows from the earlier ones.")
@click.option("--observation", type=_FORMS, help="How readings follow from the state.")
@click.option("--smoothness", type=float, metavar="W", help="The penalty on the states' moves.")
@click.option("--sparsity", type=float, metavar="W", help="The L1 penalty on learned weights.")
@seed_option
@cluster_option
@output_options("the filled table")
@table_options
@header_option
def fill(series: str, outputs: Outputs, **options: Any) -> None:
    """Fill the gaps in a table of series, or denoise, forecast or separate them.

    SERIES has a row a time and a column a series. An empty cell or NA is a gap. The output is the
    same table, with known cells, times and text as they were.

    \b
    Example:
      graphtide fill counters.csv -o filled.csv --plot filled.png
    """
    from graphtide.states import series as library

    result = library.fill(series, **given(**options))
    outputs.deliver(result, table=result.write)
    if not (outputs.files or outputs.as_json):
        progress.note("Nothing was written. -o FILE.csv writes the filled table.")
