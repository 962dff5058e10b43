"""``graphtide diagnose``."""

from typing import Any

import graphtide as gt
from graphtide.cli import _alarm_files
from graphtide.cli import _toolkit as cli


@cli.command
@cli.input_argument("topology")
@cli.input_argument("alarms")
@cli.option("--every WIDTH", "A step's length, such as 5min. A log needs it.")
@cli.option("--classes ATTRIBUTE", "Learn rates for each value of this.")
@cli.integer("--ahead STEPS", "How far to forecast. Default: 10.")
@cli.integer("--sweeps N", "Draws for each chain. Default: 150.")
@cli.flag("--fold", "Fold storms into root alarms, by triggers learned from ALARMS.")
@cli.input_file("--triggers", "Fold by the .json that triggers saved.")
@_alarm_files.column_options
@cli.option("--alarm-end COLUMN", "The column of times at which alarms end.")
@cli.edge_options
@cli.seed_option
@cli.cluster_option
@cli.output_options()
def diagnose(topology: str, alarms: str, reading: cli.Reading, **options: Any) -> cli.Result:
    """Tell from noisy alarms what was down, what caused it, and what fails next.

    ALARMS has a column a device, or the columns time, device and alarm, or is a log of time and
    device. A log may give each alarm's end, or have rows that raise and clear. The flags for dates,
    decimals and encoding apply to both files, and the other reading flags to TOPOLOGY.

    \b
    Example: graphtide diagnose backbone.gml alarms.csv --every 5min --plot timeline.png
    """
    net = reading.with_every_row().read(topology)
    columns = cli.take(options, "every") | _alarm_files.keywords(options, reading)
    with diagnose.spelling_flags(time="alarm_time", end="alarm_end", device="alarm_device"):
        seen = gt.states.read_alarms(alarms, **columns)
    if "triggers" in options:
        options["triggers"] = gt.states.Triggers.load(options["triggers"])
    return gt.states.diagnose(net, seen, **options)
