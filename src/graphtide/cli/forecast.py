"""``graphtide forecast``."""

import re
from concurrent.futures import Executor

import click

from graphtide.cli.command import Command, cluster_option
from graphtide.cli.modelling import (
    history_options,
    model_option,
    open_model,
    signed_option,
    start_option,
)
from graphtide.cli.output import Outputs, given, output_options, seed_option
from graphtide.cli.paths import INPUT
from graphtide.cli.reading import Reading


class _BareHoldout(Command):
    """In ``forecast --holdout edges.csv``, the file is not the flag's value."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = [
            "--holdout=" if word == "--holdout" and not re.fullmatch(r"-?[\d.]+%?", after) else word
            for word, after in zip(args, [*args[1:], ""], strict=False)
        ]
        return super().parse_args(ctx, words)


@click.command(cls=_BareHoldout)
@click.argument("edges", type=INPUT)
@model_option
@click.option(
    "--horizon", metavar="N|P%", help="How far to look: a count of links, or a share. Default: 20%."
)
@click.option(
    "--holdout",
    metavar="[P%]",
    help="Hide the end of the history, forecast it, and compare. Alone, it hides 20%.",
)
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="Rows a list. Default: 10.")
@click.option("--node", metavar="NAME", help="List this node's likeliest links.")
@click.option("--runs", type=int, metavar="N", help="Futures to simulate. Default: 40 to 400.")
@click.option("--regimes", is_flag=True, help="Find when the law changed, and use the latest.")
@start_option
@signed_option
@seed_option
@cluster_option
@output_options("the forecast")
@history_options
def forecast(
    edges: str,
    model: str | None,
    horizon: str | None,
    holdout: str | None,
    top: int | None,
    node: str | None,
    runs: int | None,
    regimes: bool,
    start: str | None,
    signed: bool,
    rng: int | None,
    executor: Executor | None,
    outputs: Outputs,
    reading: Reading,
) -> None:
    """Predict the next links, the rising hubs and the network's statistics.

    \b
    Examples: graphtide forecast edges.csv --horizon 1000
              graphtide forecast edges.csv --holdout
    """
    from graphtide import growth

    law = open_model(model)
    result = growth.forecast(
        reading.read(edges),
        law,
        horizon=horizon,
        holdout=holdout is not None and (holdout or True),
        node=node,
        runs=runs,
        start=start,
        signed=signed,
        regimes=regimes,
        rng=rng,
        executor=executor,
        **given(top=top),
    )
    outputs.deliver(result, otherwise=result.save)
