"""What the ending of a file's name asks for. This module loads nothing heavy."""

from pathlib import Path
from typing import Literal

from graphtide.core.errors import InputError

Form = Literal["result", "table", "page", "picture"]

PARQUET = (".parquet", ".parq", ".pq")
"""What the parts of a folder are called."""
MARKUP = (".md", ".markdown", ".tex")
"""Tables for a reader, which are not read back."""
ENDINGS: dict[Form, tuple[str, ...]] = {
    "result": (".json",),
    "table": (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".pq", *MARKUP),
    "page": (".html", ".htm"),
    "picture": (".png", ".svg", ".pdf"),
}


def form_of(path: str | Path) -> Form | None:
    name = str(path).lower()
    return next((form for form, endings in ENDINGS.items() if name.endswith(endings)), None)


def is_markup(path: str | Path) -> bool:
    return str(path).lower().endswith(MARKUP)


def graph_format_of(path: str | Path) -> str | None:
    kind = Path(Path(path).name.lower().removesuffix(".gz")).suffix[1:]
    return kind if kind in ("gexf", "graphml", "gml") else None


def refuse_workbook(path: str | Path) -> None:
    if str(path).lower().endswith((".xlsx", ".xls")):
        raise InputError(
            "workbooks are read but not written", hint="Name a .csv file.", file=str(path)
        )
