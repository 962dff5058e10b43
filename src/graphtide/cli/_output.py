"""The options and printing that all commands share."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, TypedDict, Unpack

import click

import graphtide as gt
from graphtide.cli._options import Decorator, Function, option
from graphtide.cli._paths import NETWORK, OUTPUT, PAGE, PICTURE, InputFile, named
from graphtide.cli._terminal import say
from graphtide.core import progress
from graphtide.core.files import together
from graphtide.results import Chart, Result
from graphtide.results.endings import Form, form_of
from graphtide.results.failures import dispensable

output_option = functools.partial(option, section="Output")
json_option = output_option(
    "--json", "Print one JSON object instead of text.", name="as_json", is_flag=True
)
network_output_option = output_option(
    "-o --output",
    "Where to write the links: an edge list, or .gexf, .graphml or .gml.",
    type=NETWORK,
    required=True,
)


def show(result: Result, as_json: bool) -> None:
    if as_json:
        show_json(result.to_dict())
    else:
        say(result.summary())


def announce(text: str, values: Mapping[str, Any], as_json: bool) -> None:
    """``show``, for a command that has no result."""
    if as_json:
        show_json(values)
    else:
        say(text)


def show_json(values: Mapping[str, Any]) -> None:
    click.echo(json.dumps(values, allow_nan=False))


class _WriteOptions(TypedDict, total=False):
    net: "gt.Network"
    """The network that was analysed, with which a page can show more."""
    table: Callable[[str], None] | None
    """Writes a table other than the result's main one."""
    otherwise: Callable[[str], None]
    """Writes a file whose name tells no form, which is else a table."""
    pictures: Mapping[str, Callable[[], Chart]]
    """What makes each chart other than the result's own, by path."""


@dataclass(frozen=True)
class Outputs:
    """Where the user wants a command's result."""

    files: tuple[tuple[Form | None, str], ...]
    """Each file with its form, which is None where the name does not tell."""
    as_json: bool
    source: str
    """The names of the files that were read, for the top of a page."""

    def deliver(self, result: Result, **options: Unpack[_WriteOptions]) -> None:
        """Write the files, and then print."""
        self.write(result, **options)
        show(result, self.as_json)

    def write(self, result: Result, **options: Unpack[_WriteOptions]) -> None:
        """Write every file or none, but for a picture that cannot be drawn."""

        def draw(path: str, plot: Callable[[], Chart] = result.plot) -> None:
            with dispensable(path), progress.task("Drawing"):
                from graphtide.results.charts import save_picture

                save_picture(plot(), path)

        def lay_out(path: str) -> None:
            with progress.task("Writing the page"):
                gt.report.page_of(result, net=options.get("net"), source=self.source).save(path)

        table = options.get("table") or result.to_csv
        writers: dict[Form | None, Callable[[str], None]] = {
            "result": result.save,
            "table": table,
            None: options.get("otherwise", table),
            "picture": draw,
            "page": lay_out,
        }
        with together():
            for path, plot in options.get("pictures", {}).items():
                draw(path, plot)
            for form, path in self.files:
                writers[form](path)


def output_options(what: str = "the table") -> Decorator:
    """Add -o, --plot, --page and --json. ``what`` is the command's chief output, for the help.

    The command returns its result. One that has more to write names ``outputs``, and delivers.
    """

    def decorate(command: Function) -> Function:
        @output_option(
            "-o --output",
            f"Write {what}. The name's ending chooses: .csv, .md or .tex for the table, .json for "
            "the whole result, .html for a page. Repeat it for several.",
            type=OUTPUT,
            multiple=True,
        )
        @output_option("--plot", "Draw the result to .png, .svg or .pdf.", type=PICTURE)
        @output_option("--page", "Write the result as one offline HTML page.", type=PAGE)
        @json_option
        @functools.wraps(command)
        def with_outputs(as_json: bool, output: tuple[str, ...] = (), **rest: Any) -> None:
            extras: dict[str, Form] = {"plot": "picture", "page": "page"}
            files = [(form_of(path), path) for path in output]
            files += [(form, rest.pop(name)) for name, form in extras.items() if name in rest]
            outputs = Outputs(tuple(files), as_json, _source())
            if "outputs" in inspect.signature(command).parameters:
                command(outputs=outputs, **rest)
            else:
                outputs.deliver(command(**rest))

        return with_outputs

    return decorate


def _source() -> str:
    # Without their folders, which say more about the user's machine than a shared page should.
    inputs = named(click.get_current_context(), InputFile)
    names = [PurePath(p).name for _, kind, p in inputs if p != "-" and kind.files(p)]
    return ", ".join(names[:3]) + f" and {len(names) - 3:,} more" * (len(names) > 3)
