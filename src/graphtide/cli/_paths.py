"""Parameters that name files. Their types are all that a command says about what it reads and
writes: ``check_files`` and shell completion both work from them.
"""

import glob
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TypeVar

import click
from click.shell_completion import CompletionItem

from graphtide.core.errors import InputError
from graphtide.core.files import check_output
from graphtide.results.endings import (
    ENDINGS,
    PARQUET,
    Form,
    form_of,
    graph_format_of,
    is_markup,
    refuse_workbook,
)


class _File(click.types.StringParamType):
    name = "file"

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type="file")]


class InputFile(_File):
    """A file that the command reads."""

    def files(self, value: str) -> list[str]:
        """What may be opened for ``value``, which can be a pattern, a folder or -."""
        if value == "-":
            return ["/dev/stdin"]
        found = [value, *glob.glob(value)]  # noqa: PTH207 (it may be absolute)
        parts = (_read_of(folder, folder.rglob("*")) for folder in _folders(found))
        return [*found, *map(str, chain.from_iterable(parts))]


class History(InputFile):
    """A network. Several files in a row, as a shell makes of a pattern, are one history."""


def _read_of(folder: Path, paths: Iterable[Path]) -> list[Path]:
    """Those of the paths that would be read as a part of the folder."""
    from graphtide.io.formats import folders, inputs

    inside = [each for each in paths if folder in each.parents and not each.is_dir()]
    if folders.is_one_table(folder):
        return [each for each in inside if each.suffix.lower() in PARQUET]
    return [each for each in inside if inputs.is_data(each.name)]


def _folders(paths: list[str]) -> set[Path]:
    return {Path(each).resolve() for each in paths if each and Path(each).is_dir()}


class Output(_File):
    """A file that the command writes. If it has one ``form``, its name must not tell another."""

    def __init__(self, form: Form | None = None) -> None:
        self.form = form

    def check_name(self, flag: str, path: str) -> None:
        refuse_workbook(path)
        if self.form in (None, "table") and graph_format_of(path):
            raise InputError(
                f"{flag} writes no graph file",
                hint="Name a .csv file. graphtide convert turns an edge list into one.",
                file=path,
            )
        allowed = {self.form} if self.form == "picture" else {self.form, None}
        if self.form is not None and form_of(path) not in allowed:
            endings = ".png, .svg or .pdf" if self.form == "picture" else ENDINGS[self.form][0]
            raise InputError(
                f"{flag} writes a {self.form}", hint=f"Name a {endings} file.", file=path
            )


class _NetworkOutput(Output):
    """A file for ``io.write``."""

    def check_name(self, flag: str, path: str) -> None:
        refuse_workbook(path)
        if form_of(path) not in ("table", None) or is_markup(path):
            raise InputError(
                f"{flag} writes a network",
                hint="Name a .csv, .parquet, .gexf, .graphml or .gml file.",
                file=path,
            )


HISTORY = History()
INPUT = InputFile()
NETWORK = _NetworkOutput()
OUTPUT = Output()
PAGE = Output("page")
PICTURE = Output("picture")
TABLE = Output("table")

Kind = TypeVar("Kind", bound=_File)


def named(ctx: click.Context, kind: type[Kind]) -> Iterator[tuple[click.Parameter, Kind, str]]:
    """Each file of that kind on the command line, with its parameter and that parameter's type."""
    # Arguments come first, because a page is headed by the names in this order.
    for param in sorted(ctx.command.params, key=lambda each: isinstance(each, click.Option)):
        value = ctx.params.get(param.name or "")
        if isinstance(param.type, kind) and value is not None:
            for path in [value] if isinstance(value, str) else value:
                yield param, param.type, path


def check_files(ctx: click.Context) -> None:
    """Refuse an output that cannot be written, or that is an input or another output."""
    outputs = [(param.opts[0], kind, path) for param, kind, path in named(ctx, Output)]
    if not outputs:
        return
    inputs = [file for _, kind, path in named(ctx, InputFile) for file in kind.files(path)]
    for place, (flag, _, path) in enumerate(outputs):
        check_output(path)
        if any(_same_file(path, source) for source in inputs):
            raise InputError(
                "the output would replace an input", hint="Choose another name.", file=path
            )
        if any(_read_of(folder, [Path(path).resolve()]) for folder in _folders(inputs)):
            raise InputError(
                "the output would become a part of the input folder",
                hint="Write it outside that folder.",
                file=path,
            )
        for other_flag, _, other in outputs[:place]:
            if _same_file(path, other):
                raise InputError(
                    f"{other_flag} and {flag} name the same file",
                    hint="Give each output its own file.",
                    file=path,
                )
    for flag, kind, path in outputs:
        kind.check_name(flag, path)


def _same_file(first: str, second: str) -> bool:
    try:
        # A terminal or /dev/null loses nothing by being named twice.
        return Path(first).samefile(second) and Path(first).is_file()
    except OSError:
        return Path(first).resolve() == Path(second).resolve()
