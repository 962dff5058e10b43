"""``graphtide convert``."""

import click

from graphtide.cli.command import command
from graphtide.cli.output import json_option, network_output_option, output_option, show
from graphtide.cli.paths import INPUT, TABLE
from graphtide.cli.reading import Reading, edge_options
from graphtide.core import progress
from graphtide.core.files import together
from graphtide.results.endings import graph_format_of


@command
@click.argument("files", type=INPUT, nargs=-1, required=True)
@network_output_option
@output_option("--spells-output", type=TABLE, help="Also write the node spells as a table.")
@json_option
@edge_options
def convert(
    files: tuple[str, ...], output: str, spells_output: str | None, as_json: bool, reading: Reading
) -> None:
    """Convert between edge lists, GEXF, GraphML and GML.

    Several graph files are the snapshots of one history.

    \b
    Example: graphtide convert Geant*.graphml -o geant.gexf
    """
    from graphtide import io

    net = reading.with_every_row().read(list(files) if len(files) > 1 else files[0])
    with together():
        if spells_output is not None:
            io.write_spells(net, spells_output)
        io.write(net, output)
    show(io.info(net), as_json)
    kind = graph_format_of(output)
    progress.note(f"Wrote {output} as {kind.upper() if kind else 'an edge list'}.")
