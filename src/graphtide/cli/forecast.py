"""``graphtide forecast``."""

import re
from pathlib import Path
from typing import Any

import click

import graphtide as gt
from graphtide.cli import _modelling
from graphtide.cli import _toolkit as cli
from graphtide.cli._paths import InputFile, Output, named
from graphtide.core.files import check_output, together

_MOST_FILES = 10_000
_AMOUNT = re.compile(r"-?[\d.]+(%| ?(ms|s|min|h|d|w|mo|y))?|\d{4}-\d\d(-\d\d([T ][\d:.+Z-]+)?)?")


class _BareHoldout(cli.Command):
    """In ``forecast --holdout edges.csv``, the file is not the flag's value."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = [
            "--holdout=" if word == "--holdout" and not _AMOUNT.fullmatch(after) else word
            for word, after in zip(args, [*args[1:], ""], strict=False)
        ]
        return super().parse_args(ctx, words)


def _numbered(name: str, count: int) -> list[str]:
    """``next.csv.gz`` as ``next-01.csv.gz`` and so on, none of which may be another named file."""
    path, ctx = Path(name), click.get_current_context()
    if count > _MOST_FILES:
        raise cli.UsageError(f"--futures writes at most {_MOST_FILES:,} files.")
    ending = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix
    stem, width = path.name.removesuffix(ending), len(str(count))
    paths = [path.with_name(f"{stem}-{n:0{width}}{ending}") for n in range(1, count + 1)]
    inputs = [file for _, kind, value in named(ctx, InputFile) for file in kind.files(value)]
    outputs = {Path(value).resolve() for *_, value in named(ctx, Output)}
    for each in paths:
        check_output(each, inputs)
        if each.resolve() in outputs:
            raise cli.UsageError(f"--futures would write {each}, which another flag names.")
    return list(map(str, paths))


@click.command(cls=_BareHoldout)
@_modelling.model_option
@cli.option(
    "--horizon N|P%|WIDTH|DATE",
    "How far to look: a count of links, a share, a time such as 1y, or a date. Default: 20%.",
)
@cli.option(
    "--holdout [N|P%|WIDTH|DATE]",
    "Hide that much of the history's end, forecast it, and compare. Alone, it hides 20%.",
)
@cli.integer("--top N", "Rows a list. Default: 10.", min=1)
@cli.option("--node NAME", "List this node's likeliest links.")
@cli.integer("--runs N", "Futures to simulate. Default: 40 to 400.")
@cli.integer(
    "--keep N", "Keep N futures in the saved forecast, which resilience then takes.", min=1
)
@cli.option(
    "--futures",
    "With --keep: write each as an edge list. next.csv gives next-1.csv and so on.",
    type=cli.NETWORK,
)
@cli.flag(
    "--widen/--no-widen", "Widen the bands by the law's misses on the recent past. Default: widen."
)
@cli.switch("--regimes", "Find when the law changed, and use the latest.")
@_modelling.start_option
@_modelling.signed_option
@_modelling.ends_option
@cli.seed_option
@cli.cluster_option
@cli.network_analysis("the forecast", _modelling.history_options)
def forecast(
    edges: str,
    reading: cli.Reading,
    holdout: str | None,
    futures: str | None,
    outputs: cli.Outputs,
    **options: Any,
) -> None:
    """Predict the next links, the rising hubs and the network's statistics.

    \b
    Examples:
      graphtide forecast edges.csv --horizon 1000
      graphtide forecast edges.csv --holdout
      graphtide forecast edges.csv --regimes --horizon 1y --keep 40 -o next-year.json
    """
    keep = options.get("keep")
    if futures is not None and keep is None:
        raise cli.UsageError("--futures needs --keep, which says how many.")
    paths = _numbered(futures, keep) if futures and keep else []
    held = holdout is not None and (holdout or True)
    result = gt.growth.forecast(reading.read(edges), holdout=held, **options)
    with together():
        for path, future in zip(paths, result.futures() if paths else [], strict=True):
            gt.io.write(future, path)
        outputs.write(result, otherwise=result.save)
    cli.show(result, outputs.as_json)
