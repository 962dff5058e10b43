"""``graphtide compare``."""

from typing import Any

import graphtide as gt
from graphtide.cli import _modelling
from graphtide.cli import _toolkit as cli


@cli.command
@cli.input_argument("models", nargs=-1, required=True)
@cli.option(
    "--name TEXT",
    "A heading, once for each model in turn. Default: the files' names.",
    name="names",
    multiple=True,
)
@cli.input_file("--edges", "The data that they were fitted to, where a test asks for it.")
@cli.input_file("--covariates", "With --edges, the table of pairs that event models read.")
@cli.output_options("the comparison")
@_modelling.history_options
def compare(
    models: tuple[str, ...], edges: str | None, reading: cli.Reading, **options: Any
) -> cli.Result:
    """Set saved laws or event models side by side, and test how they differ.

    MODELS are .json files from fit -o, or from events fit -o.

    \b
    Example: graphtide compare degree.json mixed.json -o table.tex --plot numbers.pdf
    """
    if edges is None and (reading.options or "covariates" in options):
        raise cli.UsageError("The flags for reading data need the data. Give --edges.")
    net = None if edges is None else reading.read(edges)
    return gt.workflows.compare(models, edges=net, **options)
