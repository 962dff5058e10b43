"""A log of alarms, a row for each or for its raising and clearing, as ``AlarmLog``."""

from graphtide.states.alarm_log._columns import (
    LogColumns,
    alarm_table,
    columns_of,
    device_column,
    has_types,
    headers,
)
from graphtide.states.alarm_log._devices import nodes_of, numbered_like
from graphtide.states.alarm_log._log import AlarmLog
from graphtide.states.alarm_log._rows import is_polled, log_of

__all__ = [
    "AlarmLog",
    "LogColumns",
    "alarm_table",
    "columns_of",
    "device_column",
    "has_types",
    "headers",
    "is_polled",
    "log_of",
    "nodes_of",
    "numbered_like",
]
