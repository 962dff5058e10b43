"""A log's devices, as the nodes of a topology."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from graphtide.core import progress
from graphtide.core.errors import InputError, phrase
from graphtide.network import Network
from graphtide.states.alarm_log._log import NO_DEVICES


def numbered_like(net: Network, devices: Sequence[str]) -> Network:
    """A matrix without labels counts its nodes from 1, and a log may count its devices from 0."""
    if not (net.origin and net.origin.is_numbered and "0" in devices):
        return net
    if "0" in net.labels or str(net.node_count) in devices:
        return net
    progress.note("The alarms name a device 0, so the rows of the matrix are counted from 0.")
    return replace(net, labels=(net.labels.cast(pl.Int64) - 1).cast(pl.String))


def nodes_of(net: Network, devices: Sequence[str]) -> list[int | None]:
    """Each device's node in the topology, or None."""
    nodes = net.find_nodes(devices)
    known = [node for node in nodes if node is not None]
    if len(set(known)) < len(known):
        hint = "Write each device's name with its side's prefix, or each without."
        raise InputError("the alarms give one device two names", hint=hint)
    if not known and tuple(devices) == NO_DEVICES:
        hint = phrase("Name it with {device}.")
        raise InputError("the alarms' column of devices cannot be told", hint=hint)
    if not known:
        example = f", such as {net.labels[0]!r}," if net.node_count else ""
        raise InputError(
            f"the alarms name no device of the topology: they have {devices[0]!r}",
            hint=f"Use its names{example} in the header or a column 'device'.",
        )
    return nodes
