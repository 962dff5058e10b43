"""``graphtide fill``."""

from typing import Any

import graphtide as gt
from graphtide.cli import _toolkit as cli
from graphtide.cli._reading import header_option
from graphtide.core import progress


@cli.command
@cli.input_argument("series")
@cli.integer("--forecast N", "Add N steps after the last.")
@cli.switch("--denoise", "Replace the known values by estimates too.")
@cli.switch("--bands", "Add columns with each fill's 95% band.")
@cli.switch("--signed", "Allow negative fills in a series with no negative reading.")
@cli.integer("--sources N", "Add columns with the N strongest modes.")
@cli.integer("--order N", "The past steps that the dynamics see.")
@cli.integer("--states N", "The hidden states that all series share.")
@cli.choice("--dynamics linear|neural", "How a state follows from the earlier ones.")
@cli.choice("--observation linear|neural", "How readings follow from the state.")
@cli.number("--smoothness W", "The penalty on the states' moves.")
@cli.number("--sparsity W", "The L1 penalty on learned weights.")
@cli.seed_option
@cli.cluster_option
@cli.output_options("the filled table")
@cli.table_options
@header_option
def fill(series: str, reading: cli.Reading, outputs: cli.Outputs, **options: Any) -> None:
    """Fill the gaps in a table of series, or denoise, forecast or separate them.

    SERIES has a row a time and a column a series. An empty cell or NA is a gap. The output is the
    same table, with known cells, times and text as they were.

    \b
    Example:
      graphtide fill counters.csv -o filled.csv --plot filled.png
    """
    result = gt.states.fill(series, **options, **reading.options)
    outputs.deliver(result, table=result.write)
    if not (outputs.files or outputs.as_json):
        progress.note("Nothing was written. -o FILE.csv writes the filled table.")
