"""``graphtide report``."""

from typing import Any

import graphtide as gt
from graphtide.cli import _modelling
from graphtide.cli import _toolkit as cli
from graphtide.core import progress


@cli.command
@cli.edges_argument
@cli.output_option(
    "-o --output", "The page.", type=cli.PAGE, default="report.html", show_default=True
)
@_modelling.model_option
@_modelling.pooled_option
@_modelling.start_option
@_modelling.signed_option
@cli.integer("--twins N", "Twins to grow. Default: 20, and fewer above 60,000 links.", min=4)
@_modelling.ends_option
@cli.switch("--anonymous", "Leave out all names: of the nodes, of the file and of categories.")
@cli.seed_option
@cli.cluster_option
@cli.json_option
@_modelling.history_options
def report(edges: str, output: str, as_json: bool, reading: cli.Reading, **options: Any) -> None:
    """Find the network's growth law, and write one offline page that explains it.

    \b
    Example: graphtide report edges.csv
    """
    page = gt.report.build(reading.read(edges), **options)
    with progress.task("Writing the page"):
        page.save(output)
    found = page.to_dict() if as_json else {}
    cli.announce(f"{page.summary()}\n\nWrote {output}", {"file": output} | found, as_json)
