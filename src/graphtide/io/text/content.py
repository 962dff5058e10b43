"""Turning bytes into UTF-8 text."""

import codecs

from charset_normalizer import from_bytes

from graphtide.core import sources
from graphtide.core.errors import InputError, phrase
from graphtide.core.sources import Content, Limit, Source

_ENCODINGS = {"utf-8": "UTF-8", "utf-16": "UTF-16", "utf-32": "UTF-32", "cp1252": "Windows-1252"}


def read_text(source: Source, limit: Limit) -> str:
    """A whole text file, with a line feed after every line."""
    return to_text(sources.load(source, limit)).data.decode()


def encoding_of(data: bytes, name: str) -> str:
    # Ids look like noise to the library, and left to itself it takes most Western names for
    # another code page. So it judges no sample: the first of these that decodes it all is taken.
    match = from_bytes(
        data,
        cp_isolation=list(_ENCODINGS),
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise _not_text(name)
    return match.encoding.replace("_", "-")


def to_text(loaded: Content, encoding: str | None = None) -> Content:
    """UTF-8 with a line feed after every line, and a note if the encoding was another.

    The bytes are taken from ``loaded``, so that they are not held twice.
    """
    data, name, notes = loaded.take(), loaded.name, loaded.notes
    if (encoding := "utf-8" if loaded.decoded else encoding) is not None:
        data = _recode(data, name, encoding)
    elif (found := encoding_of(data, name)) != "utf-8":
        notes += (f"The text is {_ENCODINGS[found]}; --encoding names another.",)
        data = _recode(data, name, found)
    data = data.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a")
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if (zero := data.find(b"\0")) >= 0:
        raise _not_text(name, data.count(b"\n", 0, zero) + 1)
    if b"\xef" in data:
        # Joining files leaves each one's byte-order mark at the start of a line.
        data = data.replace(b"\n" + codecs.BOM_UTF8, b"\n")
    data = data if data.endswith(b"\n") or not data else data + b"\n"
    return Content(name, data, decoded=True, notes=notes)


def _recode(data: bytes, name: str, encoding: str) -> bytes:
    try:
        return data.decode(encoding).encode()
    except LookupError:
        raise InputError(
            f"{encoding!r} is not a text encoding",
            hint=phrase("Give one such as {encoding:utf-8}."),
        ) from None
    except UnicodeError as error:
        raise InputError(
            f"it is not {encoding} text",
            hint=phrase("Give the right {encoding}."),
            file=name,
            line=data.count(b"\n", 0, getattr(error, "start", 0)) + 1,
        ) from None


def _not_text(name: str, line: int | None = None) -> InputError:
    return InputError(
        "it is not text in UTF-8, UTF-16 or Windows-1252, nor an archive, xlsx or Parquet",
        hint=phrase("If it is text, give its {encoding}, such as utf-16-le."),
        file=name,
        line=line,
    )
