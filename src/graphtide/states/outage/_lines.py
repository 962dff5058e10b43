"""Updates as lines of text: those of ``bgpdump -m``, of ``bgpreader`` and of RIS Live."""

import io
import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from graphtide.core.errors import InputError
from graphtide.core.sources import glimpse
from graphtide.states.outage._updates import (
    ANNOUNCED,
    AT_COLLECTOR,
    DUMPED,
    ESTABLISHED,
    LOST,
    WITHDRAWN,
    Row,
    heard,
    prefix_of,
)

_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
_BETWEEN_MESSAGES = re.compile(r"(?:[\s,\[\]]+|data:|(?:event:|id:|retry:|[:#]).*)*+")


def _lines(text: bytes) -> Iterator[tuple[int, str]]:
    for number, raw in enumerate(io.BytesIO(text), 1):
        if (line := raw.decode().strip()) and not line.startswith("#"):
            yield number, line


def _messages(data: bytes) -> Iterator[tuple[int, str]]:
    """JSON objects, each with its first line: one after another, in a list, or as server events."""
    text, decoder, number, start, stop = data.decode(), json.JSONDecoder(), 1, 0, 0
    while (gap := _BETWEEN_MESSAGES.match(text, stop)) and gap.end() < len(text):
        number, start = number + text.count("\n", start, gap.end()), gap.end()
        try:
            stop = decoder.raw_decode(text, start)[1]
        except _UNREADABLE:
            stop = len(text)
        yield number, text[start:stop]


class LineFormat(NamedTuple):
    start: str
    """A pattern for how one of the first lines begins."""
    parse: Callable[[str], list[Row]]
    line: str
    hint: str
    split: Callable[[bytes], Iterator[tuple[int, str]]] = _lines


def line_format(head: bytes) -> LineFormat | None:
    text = glimpse(head[:4096])
    return next((each for each in _FORMATS if re.search(each.start, text, re.MULTILINE)), None)


def line_rows(text: bytes, name: str, form: LineFormat) -> Iterator[Row]:
    for number, line in form.split(text):
        try:
            yield from form.parse(line)
        except _UNREADABLE:
            cause = f"this is not a whole {form.line}"
            raise InputError(cause, hint=form.hint, file=name, line=number) from None


def _bgpdump(line: str) -> list[Row]:
    """``type|time|A, W or B|peer|peer's AS|prefix|AS path|...``.

    A type that ends in ``_AP`` has a path's number after the prefix. A ``STATE`` line has the old
    and the new state after the peer's AS. ``_LOCAL`` lines are what the collector itself sent.
    """
    fields = line.split("|", 8)
    time = _time(fields[1])
    if "_LOCAL" in fields[0]:
        return [heard(time)]
    if fields[2] == "STATE":
        return _state(time, fields[3], int(fields[5]) == ESTABLISHED != int(fields[6]))
    kind, numbered = _BGPDUMP_KINDS[fields[2]], fields[0].endswith("_AP")
    path = None if kind == WITHDRAWN else fields[6 + numbered]
    path_id = int(fields[6]) % 2**32 if numbered else None
    return [(time, kind, fields[3], _spelled(fields[5]), path, path_id)]


def _bgpreader(line: str) -> list[Row]:
    """``R or U|R, A, W or S|time|project|collector|router|its address|peer's AS|peer|prefix|...``.

    The next hop and the AS path follow, and the line ends with the old and the new state. Version 1
    has no fields for the router. ``B``, ``M`` and ``E`` lines mark places in a file.
    """
    fields = line.split("|")
    if fields[1] in ("B", "M", "E"):
        return []
    time = _time(fields[2])
    address, prefix, _, path = fields[8:12] if fields[7].isdigit() else fields[6:10]
    peer = address + AT_COLLECTOR + fields[4]
    if fields[1] == "S":
        # Streams from BMP and RIS Live do not know the old state.
        old, new = (state.upper() for state in fields[-2:])
        return _state(time, peer, new != "ESTABLISHED" and old in ("ESTABLISHED", "", "NONE"))
    kind = _BGPREADER_KINDS[fields[1]]
    return [(time, kind, peer, _spelled(prefix), None if kind == WITHDRAWN else path, None)]


def _ris_live(line: str) -> list[Row]:
    """A JSON message, with or without its envelope."""
    message = json.loads(line)
    if message["type"] == "ris_message":
        message = message["data"]
    elif "peer" not in message:
        return []
    time, peer = _time(message["timestamp"]), message["peer"]
    if host := message.get("host"):
        peer += AT_COLLECTOR + host.removesuffix(".ripe.net")
    if not isinstance(peer, str):
        raise TypeError(peer)
    if "state" in message:
        return _state(time, peer, message["state"] == "down")
    path = " ".join(map(_hop, message.get("path") or ()))
    routes: list[tuple[int, str, str | None]]
    routes = [(WITHDRAWN, prefix, None) for prefix in message.get("withdrawals") or ()]
    for group in message.get("announcements") or ():
        routes += [(ANNOUNCED, prefix, path) for prefix in group["prefixes"]]
    rows: list[Row] = [(time, kind, peer, _spelled(net), via, None) for kind, net, via in routes]
    return rows or [heard(time)]


def _hop(hop: Any) -> str:
    return "{" + ",".join(map(_hop, hop)) + "}" if isinstance(hop, list) else str(int(hop))


def _state(time: float, peer: str, is_lost: bool) -> list[Row]:
    return [(time, LOST, peer, None, None, None) if is_lost else heard(time)]


def _time(given: Any) -> float:
    if not 0 <= (time := float(str(given))) < 2**32:
        raise ValueError(time)
    return time


@lru_cache(maxsize=2**16)
def _spelled(name: str) -> str:
    if "/" not in name or (prefix := prefix_of(name)) is None:
        raise ValueError(name)
    return str(prefix)


_BGPDUMP_KINDS = {"A": ANNOUNCED, "W": WITHDRAWN, "B": DUMPED}
_BGPREADER_KINDS = {"A": ANNOUNCED, "W": WITHDRAWN, "R": DUMPED}
_FORMATS = (
    LineFormat(
        r"^(?:BGP4MP|TABLE_DUMP)\w*\|",
        _bgpdump,
        "A, W, B or STATE line with a Unix time",
        "Correct it, or make the file again with bgpdump -m (not -M).",
    ),
    LineFormat(
        r"^(?:[RU]|rib|update)\|[RAWSBE]\|\d[\d.]*\|[^|\n]*\|",
        _bgpreader,
        "R, A, W or S line of bgpreader",
        "Correct it, or make the file again with bgpreader -e.",
    ),
    LineFormat(
        r'^(?:data: ?|\[\s*)?\{(?s:.*)"(?:ris_\w+|peer_asn)"',
        _ris_live,
        "message of RIS Live",
        "Correct it, or delete a last message that was cut short.",
        _messages,
    ),
)
