"""``graphtide triggers``."""

from typing import Any

import graphtide as gt
from graphtide.cli import _alarm_files
from graphtide.cli import _toolkit as cli


@cli.command
@cli.input_argument("alarms")
@cli.input_file("--topology", "The links between devices, as an edge list or a graph file.")
@_alarm_files.column_options
@cli.edge_options
@cli.output_options()
def triggers(alarms: str, topology: str | None, reading: cli.Reading, **options: Any) -> cli.Result:
    """Learn which types of alarm set off which, and how soon.

    ALARMS is a log with the columns time, device and type. The flags for dates, decimals and
    encoding apply to both files, and the other reading flags to the topology.

    \b
    Example: graphtide triggers alarms.csv --topology backbone.gml -o triggers.json
    """
    net = None if topology is None else reading.with_every_row().read(topology)
    with triggers.spelling_flags(time="alarm_time", device="alarm_device"):
        log = gt.states.read_alarm_log(alarms, **_alarm_files.keywords(options, reading))
        return gt.states.triggers(log, net)
