"""Whole lines from a pipe or a growing file, and the place that they have reached."""

import os
import select
import stat
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import FileIO
from pathlib import Path

from graphtide.core import progress, sources
from graphtide.core.errors import InputError
from graphtide.io import limits

_PIECE = 2**17
_WITNESS = 4096
_POLL_SECONDS = 0.1


@dataclass
class Mark:
    """How much of an input was taken. Its first and last bytes, as Latin-1, identify it."""

    offset: int = 0
    line: int = 0
    head: str = ""
    tail: str = ""

    def advance(self, taken: bytes) -> None:
        self.offset += len(taken)
        self.line += taken.count(b"\n")
        self.head += taken[: _WITNESS - len(self.head)].decode("latin-1")
        self.tail = (self.tail + taken[-_WITNESS:].decode("latin-1"))[-_WITNESS:]

    def is_in(self, file: FileIO) -> bool:
        place, found = file.tell(), []
        for start, text in ((0, self.head), (self.offset - len(self.tail), self.tail)):
            file.seek(start)
            found.append(file.read(len(text)).decode("latin-1") == text)
        file.seek(place)
        return all(found)


@dataclass
class Feed:
    path: str
    follow: bool
    marks: list[Mark] = field(default_factory=lambda: [Mark()])
    """For a pipe that was continued: all of it, and its latest part. Either may be replayed."""
    is_continued: bool = False
    """Whether this input is taken to go on from a checkpoint, without repeating what it holds."""
    rest: bytes = b""
    """Read, but not yet a whole line."""

    def __post_init__(self) -> None:
        self.name = sources.name_of(self.path)
        self._file = self._open(self.path)
        self._is_file = self.path != "-" and stat.S_ISREG(os.fstat(self._file.fileno()).st_mode)
        self._is_overlong = False

    def close(self) -> None:
        self._file.close()

    def resume(self, marks: list[Mark]) -> None:
        self.marks = marks
        if self._is_file:
            self._seek(marks[0])
        else:
            self._skip_replay()

    def blocks(self, finish: bool) -> Iterator[tuple[int, bytes]]:
        """Whole lines with the number of the first, or none while the input is quiet."""
        yield self._take(b"")
        while True:
            if self._is_file and self.follow and not self.marks[0].is_in(self._file):
                yield self._start_again("truncated")
            is_replaced = self._is_file and self.follow and self._is_replaced()
            piece = self._read()
            if piece != b"":
                yield self._take(piece or b"")
            elif is_replaced:
                if self.rest:
                    yield self._take(b"\n")
                yield self._start_again("replaced")
            elif self._is_file and self.follow:
                yield self._take(b"")
                time.sleep(_POLL_SECONDS)
            else:
                break
        if self.rest and finish:
            yield self._take(b"", is_last=True)
        elif self.rest:
            progress.note(f"Line {self.marks[-1].line + 1:,} has no end yet, and was not taken.")

    def other_input(self) -> InputError:
        return InputError(
            "this is not the input that the checkpoint was made from, nor does it go on from there",
            mend=f"Give the same input, or what follows its line {self.marks[0].line:,}, "
            "or use another --checkpoint.",
            file=self.name,
        )

    def _open(self, path: str) -> FileIO:
        try:
            return FileIO(sys.stdin.fileno(), closefd=False) if path == "-" else FileIO(path)
        except OSError as error:
            cause = error.strerror or "it cannot be read"
            raise InputError(cause, mend="Check the path.", file=self.name) from error

    def _read(self) -> bytes | None:
        """None if a pipe has nothing yet, and empty at the end."""
        may_wait = not self._is_file and sys.platform != "win32"
        if may_wait and not select.select([self._file], [], [], _POLL_SECONDS)[0]:
            return None
        return self._file.read(_PIECE)

    def _take(self, piece: bytes, is_last: bool = False) -> tuple[int, bytes]:
        first, data = self.marks[-1].line + 1, self.rest + piece
        end = len(data) if is_last else data.rfind(b"\n") + 1
        block = data[:end] + b"\n" * is_last
        if block and self._is_overlong:
            # A zero byte makes what is left of the line a bad row.
            block, self._is_overlong = b"\0" + block[block.index(b"\n") :], False
        elif not block and len(data) > limits.MAX_LINE_BYTES:
            if first == 1:
                raise sources.long_line(self.name, first)
            end, self._is_overlong = len(data), True
        for mark in self.marks:
            mark.advance(data[:end])
        self.rest = data[end:]
        return first, block

    def _is_replaced(self) -> bool:
        """The writer may keep to the old file until it has begun the new one."""
        try:
            now = Path(self.path).stat()
        except FileNotFoundError:
            return False
        return now.st_size > 0 and not os.path.samestat(now, os.fstat(self._file.fileno()))

    def _start_again(self, why: str) -> tuple[int, bytes]:
        lost = " Its unfinished last line was left out." * bool(self.rest)
        progress.note(f"{self.name} was {why}, and is read from its start.{lost}")
        self._file.close()
        self._file, self.marks, self.rest = self._open(self.path), [Mark()], b""
        return self._take(b"")

    def _seek(self, mark: Mark) -> None:
        self.marks = [mark]
        if mark.is_in(self._file):
            self._file.seek(mark.offset)
            return
        if not self.follow:
            raise self.other_input()
        path = Path(self.path)
        for other in sorted(path.parent.iterdir()):
            if other.name.startswith(path.stem) and other.is_file() and os.access(other, os.R_OK):
                rotated = FileIO(other)
                if mark.is_in(rotated):
                    progress.note(f"{self.name} was rotated, so {other} is finished first.")
                    self._file.close()
                    self._file = rotated
                    rotated.seek(mark.offset)
                    return
                rotated.close()
        progress.note(f"The earlier {self.name} is gone, with any rows after line {mark.line:,}.")
        self.marks, self.is_continued = [Mark()], True

    def _skip_replay(self) -> None:
        def could_be(mark: Mark) -> bool:
            return self.rest[: len(mark.head)] == mark.head.encode("latin-1")[: len(self.rest)]

        while any(could_be(mark) and len(self.rest) < len(mark.head) for mark in self.marks):
            if (piece := self._read()) == b"":
                break
            self.rest += piece or b""
        replayed = next((mark for mark in self.marks if mark.offset and could_be(mark)), None)
        if replayed is None or not self.rest:
            self.marks, self.is_continued = [self.marks[0], Mark()], True
            return
        start, passed = replayed.offset - len(replayed.tail), 0
        while passed + len(self.rest) < replayed.offset:
            drop = min(len(self.rest), start - passed)
            if (piece := self._read()) == b"":
                raise self.other_input()
            self.rest, passed = self.rest[drop:] + (piece or b""), passed + drop
        if self.rest[start - passed : replayed.offset - passed].decode("latin-1") != replayed.tail:
            raise self.other_input()
        self.rest = self.rest[replayed.offset - passed :]
        self.marks = self.marks[: self.marks.index(replayed) + 1]
