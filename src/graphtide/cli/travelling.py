"""The flags of every command that follows journeys."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from graphtide.cli.reading import Reading
from graphtide.core import progress

if TYPE_CHECKING:
    from graphtide.network import Network

kind_option = click.option(
    "--kind",
    type=click.Choice(["foremost", "fastest", "shortest"]),
    help="Arrive first (the default), last least, or take the fewest hops.",
)

_RULES: dict[str, dict[str, Any]] = {
    "--start": {"metavar": "TIME", "help": "No hop leaves earlier. Default: the earliest time."},
    "--latency": {"metavar": "LENGTH", "help": "The time a hop takes, as 5 or 2h. Default: 0."},
    "--max-wait": {"metavar": "LENGTH", "help": "The longest stay between two hops."},
    "--same-time": {"is_flag": True, "help": "Let hops chain at one time."},
}


def rule_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add a flag for each keyword in ``temporal.journeys.Rules``."""
    for flag, settings in reversed(_RULES.items()):
        click.option(flag, default=None, **settings)(command)
    return command


def read_contacts(reading: Reading, edges: str, options: dict[str, Any]) -> "Network":
    """Say why, where the times alone will make a network look all but disconnected."""
    net = reading.read(edges)
    if not net.event_count or net.end is not None:
        return net
    if options["start"] is not None and net.clock.parse(options["start"]) > net.time[-1]:
        progress.note("Every link comes before --start, so nothing can travel.")
    elif net.time[0] == net.time[-1] and not options["same_time"]:
        progress.note(
            "Every link is at one time, so nothing goes further than one hop. "
            "To follow paths in a static network, give --same-time."
        )
    return net
