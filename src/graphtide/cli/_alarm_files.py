"""The flags for a file of alarms, which is read beside a topology."""

from typing import Any

from graphtide.cli import _toolkit as cli

_FOR_BOTH = ("dates", "time_format", "time_zone", "repeated_hour", "decimal", "encoding")

column_options = cli.stack(
    cli.option("--alarm-time COLUMN", "The time column of ALARMS."),
    cli.option("--alarm-device COLUMN", "The column that names devices."),
    cli.option("--alarm-type COLUMN", "The column of the alarms' types."),
)


def keywords(options: dict[str, Any], reading: cli.Reading) -> dict[str, Any]:
    """Take the reader's keywords out of ``options``. Bare --time and --end are the topology's."""
    columns = {name: options.pop(f"alarm_{name}", None) for name in ("time", "device", "end")}
    shared = {name: reading.options.get(name) for name in _FOR_BOTH}
    return cli.given(**columns, **shared, alarm_type=options.pop("alarm_type", None))
