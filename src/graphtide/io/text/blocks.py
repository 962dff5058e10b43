"""The fast path for text: blocks of lines so regular that polars can take them whole."""

import re

import numpy as np
import polars as pl

from graphtide.core.arrays import Ints
from graphtide.io import limits
from graphtide.io.text import dialect
from graphtide.io.text.outline import Outline

_SPACES = (b" ", b"\t", b"\x0b", b"\x0c")
_DIGITS_FIRST = re.compile(rb"\d+(?:[^\w\n.-]\d+)*\n")


def plain_rows(block: bytes, separator: str, outline: Outline) -> pl.DataFrame | None:
    """The block's rows, if each of its lines is one row of data of the right width."""
    if separator == dialect.COLONS:
        is_plain = b"\t" not in block and b'"' not in block
        return plain_rows(block.replace(b"::", b"\t"), "\t", outline) if is_plain else None
    mark, width = separator.encode(), outline.width + outline.listed
    if len(block) > limits.MAX_LINE_BYTES:
        return None
    if (numbers := whole_numbers(block, separator, outline)) is not None:
        return numbers
    if _may_hold_comments(block):
        return None
    has_quotes = b'"' in block
    if separator == dialect.SPACES:
        if has_quotes and (b"  " in block or b"\t" in block):
            return None
        block = block.replace(b"\t", b" ")
    shape = mark * (width - 1) + b"\n"
    if separator == dialect.SPACES:
        block = _single_spaced(block)
    elif mark + b"\n" in block and not has_quotes:
        trimmed = block.replace(mark + b"\n", b"\n")
        block = trimmed if _has_shape(trimmed, shape) else block
    is_regular = (
        _is_well_quoted(block, separator, width) if has_quotes else _has_shape(block, shape)
    )
    # The leading line keeps polars from taking the first bytes for a packed format's.
    if not is_regular or (frame := _read(b"\n" + block, separator, outline, pl.String)) is None:
        return None
    if has_quotes or not block.isascii() or any(each in block for each in _SPACES if each != mark):
        frame = frame.select(pl.all().str.strip_chars().replace("", None))
    return None if _has_other_rows(frame, outline.header) else frame


def _read(
    block: bytes, separator: str, outline: Outline, dtype: type[pl.DataType]
) -> pl.DataFrame | None:
    try:
        return pl.read_csv(
            block,
            skip_lines=int(block.startswith(b"\n")),
            has_header=False,
            separator=separator,
            schema={str(place): dtype for place in range(1, outline.width + 1)},
            quote_char='"' if dtype is pl.String else None,
            truncate_ragged_lines=bool(outline.listed),
        )
    except pl.exceptions.PolarsError:
        return None


def _may_hold_comments(block: bytes) -> bool:
    return any(mark in block and re.search(rb"(?m)^[ \t]*" + mark, block) for mark in (b"#", b"%"))


def _has_other_rows(frame: pl.DataFrame, header: list[str] | None) -> bool:
    """Whether any row is empty, or may repeat the header."""
    if all(column.has_nulls() for column in frame.iter_columns()) and (
        frame.select(pl.all_horizontal(pl.all().is_null()).any()).item()
    ):
        return True
    if not header or not (word := header[-1]):
        return False
    return bool(frame[:, -1].is_in([word, word.lower(), word.upper(), word.title()]).any())


def _has_shape(block: bytes, shape: bytes) -> bool:
    marks = block.translate(None, bytes(set(range(256)) - set(shape)))
    return marks == shape * (len(marks) // len(shape))


def whole_numbers(block: bytes, separator: str, outline: Outline) -> pl.DataFrame | None:
    """The rows, if each cell is a whole number with no sign, padding or leading zero.

    Any other spelling of a number is longer, as is a block with any other line. So it is enough
    that the digits and separators account for the block's length.
    """
    if separator == dialect.COLONS or not _DIGITS_FIRST.match(block):
        return None
    if separator == dialect.SPACES:
        block = block.replace(b"\t", b" ")
    if (frame := _read(block, separator, outline, pl.Int64)) is None:
        return None
    length = frame.height * frame.width
    for column in frame:
        if column.has_nulls():
            return None
        length += sum(_digits(chunk.to_numpy()) for chunk in column.get_chunks())
    return frame if length == len(block) else None


def _digits(values: Ints) -> int:
    """Of all together. A minus sign is not counted."""
    fewest, most = (len(str(max(int(each), 0))) for each in (values.min(), values.max()))
    longer = (int(np.count_nonzero(values >= 10**digits)) for digits in range(fewest, most))
    return fewest * len(values) + sum(longer)


def _single_spaced(block: bytes) -> bytes:
    while b"  " in block:
        block = block.replace(b"  ", b" ")
    return block.replace(b" \n", b"\n").replace(b"\n ", b"\n").removeprefix(b" ")


def _is_well_quoted(block: bytes, separator: str, width: int) -> bool:
    mark = f"\\x{ord(separator):02x}"
    cell = rf'(?:[^"{mark}\n]*|"(?:[^"\n]|"")*")'
    pattern = rf"\A(?:{cell}(?:{mark}{cell}){{{width - 1}}}\n)+\z"
    return width <= 100 and pl.Series([block.decode()]).str.contains(pattern).item()
