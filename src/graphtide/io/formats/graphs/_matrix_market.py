"""Reading Matrix Market through scipy, once its sizes are known to be true."""

import io
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from graphtide.core.errors import InputError
from graphtide.io import limits
from graphtide.io.wording import first_line, quoted
from graphtide.network import Network, Origin
from graphtide.network.modes import labels_apart

_HEAD = re.compile(rb"\s*+(%.*+)\n((?:[ \t]*+(?:%.*+)?\n)*+)")
_SIZE = rb"[ \t]*+(\d{1,18})[ \t]++(\d{1,18})"
_SIZES = {"coordinate": _SIZE + rb"[ \t]++(\d{1,18})[ \t]*+\n", "array": _SIZE + rb"[ \t]*+\n"}
_NO_ENTRY = re.compile(rb"(?m)^[ \t]*+(?:%.*+)?\n")
_INDEX, _VALUE = rb"\d++", rb"-?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+"
_AS_EDGE_LIST = "Or delete the banner and the size line, to read it as an edge list."
_MIRRORS = {"symmetric": 1, "hermitian": 1, "skew-symmetric": -1}


@dataclass(frozen=True)
class _File:
    name: str
    layout: str
    is_complex: bool
    symmetry: str
    shape: tuple[int, int]
    body: bytes
    """The entries, and perhaps empty lines."""
    count: int
    first_line: int

    def error(self, cause: str, hint: str, line: int | None = None) -> InputError:
        return InputError(cause, hint=hint, file=self.name, line=line)


def _split(data: bytes, name: str) -> _File:
    """Network Repository's banners may lack a % or a word, and put a % before the size line."""
    head = _HEAD.match(data)
    words = head[1].decode().lower().split("matrixmarket")[-1].split() if head else []
    kind, layout, field, symmetry = [*words, "", "", "", ""][:4]
    if head is None or kind != "matrix" or layout not in _SIZES:
        cause = "its banner names neither a coordinate matrix nor an array"
        raise InputError(cause, hint="Save it as a matrix.", file=name, line=1)
    rest = data[head.end() :]
    if b"%" in rest:
        rest = re.sub(rb"%.*", b"", rest)
    lines = rest.count(b"\n")
    if re.search(rb"\n[ \t]*\n", rest):
        lines -= sum(1 for _ in _NO_ENTRY.finditer(rest))
    size, start = re.match(_SIZES[layout], rest), data.count(b"\n", 0, head.end()) + 1
    body, count = (rest[size.end() :], lines - 1) if size else (rest, lines)
    if layout == "coordinate" and (size is None or int(size[3]) != count):
        commented = re.finditer(rb"(?m)^%" + _SIZES[layout], head[2])
        if found := next((m for m in commented if not size or int(m[3]) == lines), None):
            size, body, count, start = found, rest, lines, start - 1
    if size is None:
        hint = "Put its rows, columns and entries on the line after the comments."
        raise InputError("the MatrixMarket file has no size line", hint=hint, file=name, line=start)
    height, width = int(size[1]), int(size[2])
    symmetry = (symmetry or "symmetric") if height == width else "general"
    file = _File(
        name, layout, field == "complex", symmetry, (height, width), body, count, start + 1
    )
    if symmetry not in ("general", *_MIRRORS):
        raise file.error(f"{quoted(symmetry)} is no symmetry", "Write general or symmetric.", 1)
    stored = height * (height + _MIRRORS[symmetry]) // 2 if symmetry in _MIRRORS else height * width
    if (promised := int(size[3]) if layout == "coordinate" else stored) != count:
        cause = f"the size line promises {promised:,} entries, and {count:,} follow"
        raise file.error(cause, "Fetch the whole file, or correct that line.")
    if not (height and width):
        raise file.error("the matrix is empty", "Give one with rows and columns.")
    if height + width * (height != width) > 2 * count + limits.MAX_UNLISTED_NODES:
        cause = f"over {limits.MAX_UNLISTED_NODES:,} of its rows and columns have no entry"
        raise file.error(cause, "Correct the size line, or give an edge list.")
    return file


def _read(file: _File) -> tuple[Any, bool]:
    """The matrix, and whether it has values. Of coordinates, only the entries that are written."""
    from scipy.io import mmread

    # scipy would take Fortran's 1D2 for 1.
    body = file.body.translate(bytes.maketrans(b"dD", b"ee")).replace(b" +", b" ")
    is_array, (height, width) = file.layout == "array", file.shape
    # The first entry tells the field, since many banners say pattern above values, or the reverse.
    values = len(body.lstrip().partition(b"\n")[0].split()) - 2 * (not is_array)
    field = "pattern" if values < 1 else "complex" if file.is_complex and values > 1 else "real"
    _check_entries(file, body, ("pattern", "real", "complex").index(field))
    kind = f"array {field} {file.symmetry}" if is_array else f"coordinate {field} general"
    size = f"{height} {width}" + f" {file.count}" * (not is_array)
    if not file.count:
        return np.zeros(file.shape) if is_array else _no_entries(file.shape), False
    try:
        text = io.BytesIO(f"%%MatrixMarket matrix {kind}\n{size}\n".encode() + body)
        return mmread(text, spmatrix=False), field != "pattern"
    except (ValueError, OverflowError) as error:
        found = re.match(r"Line (\d+): (.*)", said := first_line(error))
        cause, at = (found[2], int(found[1]) - 3) if found else (said, 0)
        cause = f"an entry is faulty ({cause.rstrip('.')})"
        hint = f"Count rows and columns from 1. {_AS_EDGE_LIST}"
        raise file.error(cause, hint, file.first_line + at) from None


def _check_entries(file: _File, body: bytes, values: int) -> None:
    """scipy drops the rest of a line in silence, and so takes 0,5 for 0."""
    cells = [_INDEX] * 2 * (file.layout == "coordinate") + [_VALUE] * values
    sound = re.match(rb"(?:[ \t]*+(?:%s[ \t]*+)?+\n)*+" % rb"[ \t]++".join(cells), body)
    assert sound is not None
    if sound.end() < len(body):
        parts = ["two indices"] * (file.layout == "coordinate")
        parts += [("no value", "one finite number", "two finite numbers")[values]]
        line = file.first_line + body.count(b"\n", 0, sound.end())
        cause = f"this entry is not {' and '.join(parts)}"
        raise file.error(cause, f"Correct it. {_AS_EDGE_LIST}", line)


def _no_entries(shape: tuple[int, int]) -> Any:
    from scipy import sparse

    return sparse.coo_array(shape)


def network(data: bytes, name: str, directed: bool | None, two_mode: bool | None) -> Network:
    """An event an entry, in the order of the file."""
    from scipy import sparse

    file = _split(data, name)
    matrix, has_values = _read(file)
    entries, (height, width) = sparse.coo_array(matrix), file.shape
    if file.layout == "array" and file.symmetry in _MIRRORS:
        entries = sparse.tril(entries)
    notes = [
        "It is a Matrix Market file, without times. Where order matters, each entry is a step."
    ]
    values = entries.data
    if values.dtype.kind == "c":
        values = np.abs(values)
        notes.append("A link's weight is the modulus of its complex entry.")
    if not np.isfinite(values).all():
        raise file.error("an entry is too large a number", "Correct it.")
    source, target = entries.row, entries.col
    is_two_mode = height != width if two_mode is None else two_mode
    if directed is None:
        directed = not is_two_mode and _MIRRORS.get(file.symmetry) != 1
    time = np.arange(1, len(source) + 1)
    if file.symmetry in _MIRRORS and (directed or is_two_mode):
        off, sign = source != target, 1 if file.is_complex else _MIRRORS[file.symmetry]
        source, target = np.append(source, target[off]), np.append(target, source[off])
        values, time = np.append(values, sign * values[off]), np.append(time, time[off])
    ids = pl.int_range(1, max(height, width) + 1, eager=True).cast(pl.String)
    if is_two_mode:
        ids = pl.concat(labels_apart(ids[:height], ids[:width], always=True))
    net = Network.from_arrays(
        ids,
        source,
        target + height * is_two_mode,
        time,
        directed=directed,
        weight=values if has_values else None,
        keep_zero_weights=True,  # They are set aside as in any graph file.
        origin=Origin(name, file.count, {}, tuple(notes), is_numbered=not is_two_mode),
        side=np.repeat([0, 1], file.shape) if is_two_mode else None,
    )
    return replace(net, clock=replace(net.clock, kind="step"))
