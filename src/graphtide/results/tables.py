"""Writing a table whole or not at all, with its text kept as text."""

import gzip
import json
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from graphtide.core import files
from graphtide.results.endings import is_markup, refuse_workbook
from graphtide.results.layout import as_table
from graphtide.results.markup import write_markup

FORMULA_START = r"'*\s*[=+\-@]"
"""Text that a spreadsheet would run. It is written behind an apostrophe, which reading removes."""

_PLAIN_NUMBER = r"^\s*[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?\s*$"
_ROWS_AT_ONCE = 500_000
_as_json = partial(json.dumps, ensure_ascii=False, default=str)


def write_table(frame: pl.DataFrame, path: str | Path) -> None:
    """Write CSV, or as the name ends: ``.tsv``, either with ``.gz``, or ``.parquet``.

    For a reader, ``.md`` gives Markdown and ``.tex`` LaTeX, with numbers to six digits.

    Text that a spreadsheet would run as a formula goes behind an apostrophe, which
    ``read_table`` removes. Dates are ISO 8601, and a cell that holds a list or a record is JSON.

    Args:
        frame: The table.
        path: The file, which is written whole or not at all.

    Examples:
        >>> import graphtide as gt
        >>> import polars as pl
        >>> gt.io.write_table(pl.DataFrame({"name": ["=1+1"], "n": [2]}), "table.csv")
        >>> gt.io.read_table("table.csv").text(0).to_list()
        ['=1+1']
    """
    name = Path(path).name.lower()
    refuse_workbook(path)
    if is_markup(path):
        write_markup([as_table(frame)], path)
        return
    with files.writing(path) as scratch, ExitStack() as stack:
        # An open file, since polars would treat some names as URLs or expand a leading tilde.
        stream: Any = stack.enter_context(scratch.open("wb"))
        if name.endswith((".parquet", ".pq")):
            frame.write_parquet(stream)
            return
        if name.endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        separator = "\t" if name.removesuffix(".gz").endswith(".tsv") else ","
        header = _as_cells(pl.Series(frame.columns, dtype=pl.String))
        stream.write(f"{separator.join(header)}\n".encode())
        for part in frame.iter_slices(_ROWS_AT_ONCE):
            text = pl.DataFrame([_as_cells(column) for column in part]).write_csv(
                include_header=False, separator=separator, quote_style="never"
            )
            stream.write(text.encode())


def _as_cells(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.Datetime):
        return column.dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + "%:z" * bool(column.dtype.time_zone))
    if column.dtype.is_nested():
        cells = [None if cell is None else _as_json(cell) for cell in column.to_list()]
        column = pl.Series(column.name, cells, dtype=pl.String)
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return column
    text = column.cast(pl.String)
    if not text.str.contains(r"""^['=+\-@#%\s]|[",;|\t\r\n]""").any():
        return text
    runs = text.str.contains(f"^{FORMULA_START}") & ~text.str.contains(_PLAIN_NUMBER)
    text = ("'" + text).zip_with(runs, text)
    # Quotes also keep a leading # or % from being taken for a comment.
    needs_quotes = text.str.contains(r'^[#%]|[",;|\t\r\n]')
    enclosed = '"' + text.str.replace_all('"', '""', literal=True) + '"'
    return enclosed.zip_with(needs_quotes, text).alias(column.name)
