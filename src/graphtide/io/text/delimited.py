"""Delimited text as a frame, with every line accounted for.

The text is taken a block at a time. A block that is provably plain goes to polars. Any other goes
line by line through the ``csv`` module, which is slower but knows where each row began. polars
alone would pad a short row in silence, refuse an inch mark in a name, and name no line.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import polars as pl

from graphtide.core.errors import InputError, phrase
from graphtide.core.sources import long_line
from graphtide.io import limits
from graphtide.io.errors import NoRowsError, RowError, no_rows
from graphtide.io.options import TableOptions
from graphtide.io.table import Table, frame_of
from graphtide.io.text import dialect
from graphtide.io.text.blocks import plain_rows, whole_numbers
from graphtide.io.text.outline import Outline, Recogniser, TextRow, find_outline
from graphtide.io.wording import LineCounts, LineKind, quoted
from graphtide.results.text import counted

BLOCK_BYTES = 2 * 2**20
_BLOCKS_OF_NUMBERS = 8
"""So many go to polars at once, for as long as they hold only whole numbers."""
_SAMPLE_ROWS = 300
_SAMPLE_BYTES = 2**20
_FOOTER_LINES = 30
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?[ \t;,]*\n', re.IGNORECASE)


@dataclass
class _Cursor:
    """Yields the lines of ``data`` one by one, up to ``stop``."""

    data: bytes
    name: str
    stop: int
    offset: int = 0
    line: int = 0
    """The number of the line last taken."""

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        if self.offset >= self.stop:
            raise StopIteration
        end = self.data.index(b"\n", self.offset)
        self.line += 1
        if end - self.offset > limits.MAX_LINE_BYTES:
            raise long_line(self.name, self.line)
        text, self.offset = self.data[self.offset : end].decode(), end + 1
        return text

    def row(self, separator: str) -> TextRow:
        """The next row, which takes several lines if a quoted cell does."""
        text = next(self)
        line = self.line
        try:
            is_unquoted = separator in (dialect.SPACES, dialect.COLONS) or '"' not in text
            if is_unquoted or text.lstrip()[0] in "#%":
                return TextRow(line, text, dialect.split(text, separator))
            taken = [text]

            def lines() -> Iterator[str]:
                yield text + "\n"
                for more in self:
                    taken.append(more)
                    yield more + "\n"
                raise csv.Error

            cells = next(csv.reader(lines(), delimiter=separator, skipinitialspace=True))
            if len(taken) > 1:
                # A stray quote must not swallow the rows below it.
                whole = ["\n".join(taken)]
                next(csv.reader(whole, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            raise RowError(
                f"a quote opens here and does not close within {csv.field_size_limit():,} "
                "characters, at the end of a cell",
                hint="Close the quote or remove it.",
                file=self.name,
                line=line,
            ) from None
        return TextRow(line, text, [cell.strip() for cell in cells])


def parse(data: bytes, name: str, options: TableOptions, known: Recogniser) -> Table:
    """``data`` is UTF-8, with a line feed after every line."""
    cursor, odd_lines = _Cursor(data, name, len(data)), LineCounts()
    for _ in zip(range(options.skip), cursor, strict=False):
        odd_lines.add("skipped line", cursor.line)
    separator = None if options.separator is None else dialect.named(options.separator)
    if hint := _EXCEL_HINT.match(data, cursor.offset):
        next(cursor)
        odd_lines.add("separator hint", cursor.line)
        separator = separator or dialect.named(hint[1].decode())
    separator = separator or dialect.sniff(list(_sample_lines(replace(cursor))), known)
    sample = list(_sample_rows(replace(cursor), separator))
    outline = find_outline(sample, options, known)
    if outline is None:
        raise no_rows(name, "it holds only comments" if sample else "it is empty", 1)

    reader = _Reader(cursor, separator, outline, odd_lines)
    preamble = reader.pass_titles()
    reader.cut_footers()
    frame, lines = reader.read_body()
    if not len(frame):
        raise NoRowsError(
            "it has a header and no rows of data",
            hint=phrase("If this line is data, use {header:False}."),
            file=name,
            line=outline.header_line or 1,
        )
    notes = [*odd_lines.set_aside(), *odd_lines.read_as_data()]
    if outline.listed:
        # One value of the list must not pass for the whole of it, as a weight say.
        frame = frame.with_columns(pl.lit(None, pl.String).alias(frame.columns[-1]))
        notes.append(f"The last header covers {outline.listed + 1:,} columns, which are not used.")
    return Table(
        name,
        frame,
        lines,
        header=None if outline.header is None else tuple(outline.header),
        header_line=outline.header_line or None,
        preamble=tuple(preamble),
        notes=tuple(notes),
        separator=separator,
        options=options,
        odd_lines=odd_lines,
    )


def _sample_lines(cursor: _Cursor) -> Iterator[str]:
    taken = size = 0
    for text in cursor:
        if text.strip():
            yield text
            if not re.match(r"\s*[#%][ \t]", text):
                taken, size = taken + 1, size + len(text)
        if taken >= _SAMPLE_ROWS or size > _SAMPLE_BYTES:
            return


def _sample_rows(cursor: _Cursor, separator: str) -> Iterator[TextRow]:
    taken = size = 0
    while cursor.offset < cursor.stop and taken < _SAMPLE_ROWS:
        row = cursor.row(separator)
        if len(row.cells) > limits.MAX_COLUMNS and not row.prose:
            raise InputError(
                f"the row has over {limits.MAX_COLUMNS:,} columns",
                hint="Give a table with one row a line.",
                file=cursor.name,
                line=row.line,
            )
        if any(row.cells):
            yield row
            if not row.prose:
                taken, size = taken + 1, size + len(row.text)
        if size > _SAMPLE_BYTES and taken > 5:
            return


@dataclass
class _Reader:
    cursor: _Cursor
    separator: str
    outline: Outline
    odd_lines: LineCounts

    def pass_titles(self) -> list[str]:
        """Move to the first row of data, and return the comments and titles above it."""
        preamble = []
        while self.cursor.line + 1 < self.outline.first_line:
            row = self.cursor.row(self.separator)
            if not any(row.cells):
                self.odd_lines.add("empty row", row.line)
            elif row.line != self.outline.header_line:
                self.odd_lines.add("comment" if row.marked else "title row", row.line)
                preamble.append(row.text.strip())
        return preamble

    def cut_footers(self) -> None:
        data, end = self.cursor.data, self.cursor.stop
        below: list[tuple[LineKind, int]] = []
        cut = 0
        while len(below) < _FOOTER_LINES:
            start = data.rfind(b"\n", 0, end - 1) + 1
            if start <= self.cursor.offset or end - start > 1000:
                break
            text = data[start : end - 1].decode()
            row = TextRow(0, text, dialect.split(text, self.separator))
            if not any(row.cells):
                below.append(("empty row", start))
            elif self.outline.is_comment(row):
                below.append(("comment", start))
            elif self.outline.is_footer(row):
                below.append(("footer", start))
                cut = len(below)
            else:
                break
            end = start
        if cut:
            self.cursor.stop = below[cut - 1][1]
            first = data.count(b"\n", 0, self.cursor.stop) + 1
            for line, (kind, _) in enumerate(reversed(below[:cut]), first):
                self.odd_lines.add(kind, line)

    def read_body(self) -> tuple[pl.DataFrame, pl.Series]:
        cursor, layout = self.cursor, (self.separator, self.outline)
        frames, lines, are_numbers = [], [], True
        while cursor.offset < cursor.stop:
            frame = None
            if are_numbers:
                end = self._end_of_block(_BLOCKS_OF_NUMBERS * BLOCK_BYTES)
                frame = whole_numbers(cursor.data[cursor.offset : end], *layout)
            if not (are_numbers := frame is not None):
                end = self._end_of_block(BLOCK_BYTES)
                frame = plain_rows(cursor.data[cursor.offset : end], *layout)
            if frame is None:
                frame, numbers = self._line_by_line(end)
            else:
                first, cursor.line = cursor.line + 1, cursor.line + len(frame)
                numbers = pl.int_range(first, cursor.line + 1, dtype=pl.UInt32, eager=True)
                cursor.offset = end
            if len(frame):
                frames.append(pl.DataFrame([_compact(column) for column in frame]))
                lines.append(numbers)
        if not frames:
            return pl.DataFrame(), pl.Series(dtype=pl.UInt32)
        return pl.concat(frames, how="vertical_relaxed"), pl.concat(lines)

    def _end_of_block(self, size: int) -> int:
        cursor = self.cursor
        return cursor.data.index(b"\n", min(cursor.offset + size, cursor.stop - 1)) + 1

    def _line_by_line(self, end: int) -> tuple[pl.DataFrame, pl.Series]:
        cursor, outline, width = self.cursor, self.outline, self.outline.width
        header = [name.lower() for name in outline.header or []]
        rows, lines = [], []
        while cursor.offset < end:
            row = cursor.row(self.separator)
            cells = row.cells
            if not any(cells):
                self.odd_lines.add("empty row", row.line)
                continue
            if cells[0][:1] in ("#", "%") and row.marked:
                if outline.is_comment(row):
                    self.odd_lines.add("comment", row.line)
                    continue
                self.odd_lines.add("hashtag row", row.line)
            is_whole = len(cells) == width + outline.listed or outline.spans(row)
            cells = cells[:width]
            if header and cells[-1].lower() == header[-1] and list(map(str.lower, cells)) == header:
                self.odd_lines.add("repeated header", row.line)
                continue
            if not is_whole:
                raise self._ragged(row)
            if cursor.line > row.line:
                self.odd_lines.add("multi-line row", row.line)
            rows.append(cells)
            lines.append(row.line)
        return frame_of(rows, width), pl.Series(lines, dtype=pl.UInt32)

    def _ragged(self, row: TextRow) -> InputError:
        width = self.outline.width + self.outline.listed
        short = len(row.cells) < width
        hint = "Complete the row" if short else "Put quotes around a cell that holds the separator"
        return RowError(
            f"the row {quoted(row.text)} has {counted(len(row.cells), 'cell')}, "
            f"and the table has {counted(width, 'column')}",
            hint=f"{hint}, or begin the line with '# ' to leave it out. "
            + phrase("If the cells were split wrongly, give {separator}."),
            file=self.cursor.name,
            line=row.line,
        )


def _compact(column: pl.Series) -> pl.Series:
    """Whole numbers take half the room of their text, where they spell it exactly."""
    if column.dtype != pl.String or not (column[0] or "").isdecimal():
        return column
    numbers = column.cast(pl.Int64, strict=False)
    exact = numbers.null_count() == column.null_count()
    return numbers if exact and not column.str.contains(r"^(?:\+|-0|0.)").any() else column
