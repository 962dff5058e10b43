"""What every command does around its own work."""

import functools
from collections.abc import Callable
from typing import Any

import click

from graphtide.cli.paths import check_files


class Command(click.Command):
    """A command that checks the files that it is to write before it does any work."""

    def invoke(self, ctx: click.Context) -> Any:
        check_files(ctx)
        return super().invoke(ctx)


class Group(click.Group):
    command_class = Command


command = click.command(cls=Command)


def cluster_option(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add ``--cluster``. The command receives ``executor``, which is None without the flag."""

    @click.option(
        "--cluster", metavar="ADDRESS", help="Run on this Dask scheduler, not on local threads."
    )
    @functools.wraps(function)
    def connected(cluster: str | None, **values: Any) -> Any:
        if cluster is None:
            return function(executor=None, **values)
        from graphtide.core.cluster import connect

        with connect(cluster) as executor:
            return function(executor=executor, **values)

    return connected
