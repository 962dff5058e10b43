"""``graphtide reconstruct``."""

from typing import Any

import graphtide as gt
from graphtide.cli import _toolkit as cli


@cli.command
@cli.input_file("--states CSV", "A column a node, a row a reading.", required=True)
@cli.input_file("--flows CSV", "The same, for what each node injects or receives.")
@cli.number("--noise SD", "A flow's noise. Default: learned.")
@cli.choice(
    "--model auto|grid|traffic|same-time|linear|nonlinear|diffusion",
    "Default: auto, which picks one to suit the readings. The last four take no flows.",
)
@cli.choice(
    "--method auto|joint-ep|gibbs|node-ep", "Default: auto, which picks one to suit the readings."
)
@cli.input_file("--prior-map GRID", "An old map: list the links lost and gained.")
@cli.input_file("--truth GRID", "Count the true, false and missed links.")
@cli.reading_option("--run COLUMN", "Without flows: the column that names each row's run.")
@cli.table_options
@cli.seed_option
@cli.cluster_option
@cli.output_options()
def reconstruct(states: str, flows: str | None, reading: cli.Reading, **options: Any) -> cli.Result:
    """Find hidden links from measurements at the nodes, and say which node to measure next.

    \b
    Example: graphtide reconstruct --states angles.csv --flows power.csv -o links.csv
    Example: graphtide reconstruct --states series.csv
    """
    grids = cli.take(options, "prior_map", "truth")
    model = options.get("model", "auto")
    if flows is not None and model not in ("auto", "grid", "traffic"):
        raise cli.UsageError(f"The {model} model takes only --states. Leave out --flows.")
    if flows is None and model in ("grid", "traffic"):
        raise cli.UsageError(f"The {model} model needs --flows. Give them, or leave out --model.")
    if flows is not None and "run" in reading.options:
        raise cli.UsageError("Only a series of states has runs. Leave out --run or --flows.")
    if flows is None:
        readings = gt.reconstruction.read_series(
            states, even=model != "same-time", **reading.options
        )
    else:
        readings = gt.reconstruction.read_readings(states, flows, **reading.options)
    options |= {name: gt.reconstruction.read_grid(path) for name, path in grids.items()}
    return gt.reconstruction.reconstruct(readings, **options)
