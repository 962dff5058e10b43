"""What every analysis returns."""

import hashlib
import math
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from graphtide.core.errors import InputError
from graphtide.core.version import __version__
from graphtide.results import markup
from graphtide.results._late_altair import Chart
from graphtide.results.blocks import Description, Figure, Plain, Text, as_text
from graphtide.results.endings import form_of, is_markup
from graphtide.results.layout import as_table
from graphtide.results.text import printable

if TYPE_CHECKING:
    import polars as pl

    from graphtide.core.sources import Content

Setting = bool | int | float | str | None

KINDS: dict[str, type["Result"]] = {}
"""Every result type, by the name that its saved files carry."""


@dataclass(frozen=True)
class Provenance:
    """What it takes to get the same result again."""

    settings: dict[str, Setting] = field(default_factory=dict)
    seed: int | None = None
    version: str = __version__


_OTHER_WRITERS = {
    "table": "to_csv(path)",
    "page": "graphtide.report.page_of(result).save(path)",
    "picture": "graphtide.results.charts.save_picture(result.plot(), path)",
}


@dataclass(frozen=True, kw_only=True)
class Result(ABC):
    """An immutable answer that can be printed, tabulated, drawn and saved.

    Fields hold only numbers, text, tuples, dicts and dataclasses of those, so that a saved result
    opens equal to the one that was saved. A subclass sets ``kind``, which must never change.
    """

    kind: ClassVar[str]
    page_title: ClassVar[str]
    _paths: ClassVar[tuple[str, ...]] = ()
    """The fields and settings that name files."""
    provenance: Provenance = field(default_factory=Provenance)

    def __init_subclass__(cls) -> None:
        KINDS[cls.kind] = cls
        # Else the dataclass would write its own, which can run to megabytes.
        cls.__repr__ = Result.__repr__  # type: ignore[method-assign]

    @abstractmethod
    def _describe(self) -> Description:
        """The result's sentences and tables, with the most important first."""

    def blocks(self) -> list[Plain | Figure]:
        """The sentences, tables and chart from which every view of the result is made."""
        said = [Text(each) if isinstance(each, str) else each for each in self._describe() if each]
        return [*said, Figure(self.plot, self.page_title)]

    def summary(self) -> str:
        """The result as text for a person."""
        return as_text(self.blocks())

    @abstractmethod
    def to_frame(self) -> "pl.DataFrame":
        """The result's main table."""

    def to_pandas(self, *args: Any, **keywords: Any) -> Any:
        """``to_frame``, with any of its arguments, as a pandas dataframe. It needs no pyarrow."""
        from graphtide.core.dataframes import to_pandas

        return to_pandas(self.to_frame(*args, **keywords))

    @abstractmethod
    def plot(self) -> Chart:
        """The result's main picture."""

    def to_dict(self) -> dict[str, Any]:
        """What ``--json`` prints: strict JSON values, with None for a number that is not finite."""
        return _strict(asdict(self))

    def save(self, path: str | Path) -> None:
        """Write versioned JSON, whole or not at all."""
        from graphtide.results import storage

        if (form := form_of(path)) in _OTHER_WRITERS:
            hint = f"Name a .json file, or for a {form} use {_OTHER_WRITERS[form]}."
            raise InputError("save writes JSON", hint=hint, file=str(path))
        storage.save(self, self.kind, path)

    def to_csv(self, path: str | Path) -> None:
        """Write the main table, whole or not at all. The name may also end in ``.tsv``,
        ``.csv.gz``, ``.parquet``, ``.md`` or ``.tex``. Text that a spreadsheet would run as a
        formula goes behind an apostrophe.
        """
        from graphtide.results.tables import write_table

        if is_markup(path):
            markup.write_markup(self._printed(), path)
        else:
            write_table(self.to_frame(), path)

    def to_markdown(self) -> str:
        """The main table as Markdown."""
        return markup.to_markdown(self._printed())

    def to_latex(self) -> str:
        """The main table as LaTeX, for a document that loads the package booktabs."""
        return markup.to_latex(self._printed())

    def _printed(self) -> markup.Printed:
        """The main table for a paper, with any notes."""
        return [as_table(self.to_frame())]

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a file that ``save`` wrote."""
        return load_result(path, {k: v for k, v in KINDS.items() if issubclass(v, cls)})

    def _without_folders(self) -> Self:
        """For a page or a notebook, which are passed on, and should say nothing of the machine."""
        settings, changed = dict(self.provenance.settings), dict[str, Any]()
        for name in self._paths:
            if name in settings:
                settings[name] = _bare(settings[name])
            elif hasattr(self, name):
                changed[name] = _bare(getattr(self, name))
        made = replace(self.provenance, settings=settings)
        return replace(self, provenance=made, **changed) if self._paths else self

    def __str__(self) -> str:
        return printable(self.summary())

    def __repr__(self) -> str:
        """One line. It ends in a digest of every field, so only equal results look the same."""
        whole = repr([getattr(self, each.name) for each in fields(self)])
        digest = hashlib.sha256(whole.encode()).hexdigest()[:12]
        first = self._without_folders().summary()[:400].partition("\n")[0]
        opening = textwrap.shorten(first, 100, placeholder=" …")
        return f"<{type(self).__name__}: {printable(opening)} #{digest}>"

    def _repr_html_(self) -> str:
        from graphtide.results import notebook

        shown = self._without_folders()
        return notebook.view(shown.blocks(), shown.to_frame())


Loaded = TypeVar("Loaded", bound=Result)


def load_result(path: "str | Path | Content", kinds: Mapping[str, type[Loaded]]) -> Loaded:
    """Open a saved result of one of ``kinds``."""
    from graphtide.results import storage

    result = storage.load(path, kinds)
    # Types do not show that lists match in length, or that an index is in range. Use does.
    try:
        result.summary()
        result.to_frame()
    except Exception as error:
        cause = str(error).partition("\n")[0][:200]
        raise storage.not_saved(f"its parts do not agree: {cause}", path) from error
    return result


def _bare(paths: Any) -> Any:
    return tuple(map(_bare, paths)) if isinstance(paths, tuple) else paths and PurePath(paths).name


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value
