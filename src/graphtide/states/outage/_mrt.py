"""MRT archives (RFC 6396 and 8050)."""

import struct
from collections.abc import Callable, Iterator
from pathlib import PurePath

from graphtide.core.errors import InputError
from graphtide.core.sources import Preview
from graphtide.results.text import counted
from graphtide.states.outage import _messages
from graphtide.states.outage._messages import ADDRESS_BYTES, address, field, sized_field
from graphtide.states.outage._updates import DUMPED, ESTABLISHED, LOST, Row, heard

MAX_RECORD_BYTES = 2**20
_HEADER = struct.Struct(">IHHI")
_TABLE, _TABLE_2, _BGP, _BGP_TIMED = 12, 13, 16, 17
_PEER_INDEX = 1
_RIBS = {2: 1, 4: 2, 6: None, 8: 1, 10: 2, 12: None}
"""The address family of each subtype of unicast routes. None if the record states it."""
_STATE_CHANGES = {0: 2, 5: 4}
_RECEIVED = {1: 2, 4: 4, 8: 2, 9: 4}
"""The bytes of an AS number, by subtype. Other subtypes hold what the collector itself sent."""
_FIRST_NUMBERED = 8
"""Subtypes from here on give each path a number (ADD-PATH)."""


def is_mrt(data: bytes) -> bool:
    if len(data) < _HEADER.size:
        return False
    _, kind, subtype, _ = _HEADER.unpack_from(data)
    # Zeros in these places tell it from UTF-16 text.
    return kind in (_TABLE, _TABLE_2, _BGP, _BGP_TIMED) and subtype < 16 and data[8] == 0


def check_start(preview: Preview) -> None:
    """Refuse an archive whose first records are damaged, before the rest is read."""
    list(_records(preview.head, preview.name, preview.is_whole))


def mrt_rows(
    data: bytes, name: str, notes: list[str], is_wanted: Callable[[str], bool]
) -> Iterator[Row]:
    """Damaged records are counted in a note. A cut archive is refused."""
    peers, damaged = list[str](), list[int]()
    for time, kind, subtype, start, stop in _records(data, name, is_whole=True):
        body = data[start + _HEADER.size : stop]
        try:
            if kind == _BGP:
                yield from _session_rows(time, subtype, body)
            elif kind == _BGP_TIMED:
                yield from _session_rows(time + int.from_bytes(body[:4]) / 1e6, subtype, body[4:])
            elif kind == _TABLE:
                yield _table_row(time, subtype, body)
            elif kind == _TABLE_2 and subtype == _PEER_INDEX:
                peers.clear()
                peers.extend(_peers(body))
            elif kind == _TABLE_2 and subtype in _RIBS:
                yield from _rib_rows(time, subtype, body, peers, is_wanted)
        except _messages.DAMAGE:
            damaged.append(start)
    if damaged:
        notes.append(
            f"{PurePath(name).name}: left out what could not be read of "
            f"{counted(len(damaged), 'damaged record')}, from byte {damaged[0]}."
        )


def _records(data: bytes, name: str, is_whole: bool) -> Iterator[tuple[int, int, int, int, int]]:
    """Each record's time, type and subtype, and where it starts and stops."""
    start = 0
    while start < len(data) - (0 if is_whole else _HEADER.size):
        header = data[start : start + _HEADER.size].ljust(_HEADER.size, b"\xff")
        time, kind, subtype, length = _HEADER.unpack(header)
        stop = start + _HEADER.size + length
        if (is_whole and stop > len(data)) or length > MAX_RECORD_BYTES or kind == 0:
            raise InputError(
                f"the MRT record at byte {start:,} is cut short or damaged",
                hint="Fetch the archive again.",
                file=name,
            )
        yield time, kind, subtype, start, stop
        start = stop


def _session_rows(time: float, subtype: int, body: bytes) -> Iterator[Row]:
    is_silent = True
    if subtype in _STATE_CHANGES:
        # The states come last. A session that never came up may have no address before them.
        old, new = struct.unpack(">HH", body[-4:])
        if old == ESTABLISHED != new:
            is_silent = False
            yield time, LOST, _session(body, _STATE_CHANGES[subtype])[0], None, None, None
    elif as_bytes := _RECEIVED.get(subtype):
        peer, message = _session(body, as_bytes)
        numbered = subtype >= _FIRST_NUMBERED
        for kind, prefix, path, path_id in _messages.routes_of(message, as_bytes, numbered):
            is_silent = False
            yield time, kind, peer, prefix, path, path_id
    if is_silent:
        yield heard(time)


def _session(body: bytes, as_bytes: int) -> tuple[str, bytes]:
    """The peer's address, and what follows the addresses."""
    at = 2 * as_bytes + 4
    size = ADDRESS_BYTES[int.from_bytes(body[at - 2 : at])]
    return address(field(body, at, size)), body[at + 2 * size :]


def _table_row(time: float, family: int, body: bytes) -> Row:
    size = ADDRESS_BYTES[family]
    prefix = _messages.prefix(body[4 : 4 + size], body[4 + size], size)
    attributes = _messages.attributes_of(sized_field(body, 12 + 2 * size)[0])
    peer = address(body[10 + size : 10 + 2 * size])
    return time, DUMPED, peer, prefix, _messages.path_of(attributes, 2), None


def _peers(body: bytes) -> Iterator[str]:
    _, at = sized_field(body, 4)
    count, at = struct.unpack_from(">H", body, at)[0], at + 2
    for _ in range(count):
        size, as_bytes = 16 if body[at] & 1 else 4, 4 if body[at] & 2 else 2
        yield address(field(body, at + 5, size))
        at += 5 + size + as_bytes


def _rib_rows(
    time: float, subtype: int, body: bytes, peers: list[str], is_wanted: Callable[[str], bool]
) -> Iterator[Row]:
    family, at, numbered = _RIBS[subtype], 4, subtype >= _FIRST_NUMBERED
    if family is None:
        (family, use), at = struct.unpack_from(">HB", body, at), at + 3
        if use != _messages.UNICAST or family not in ADDRESS_BYTES:
            return
    prefix, at = _messages.prefix_at(body, at, ADDRESS_BYTES[family])
    count, at = struct.unpack_from(">H", body, at)[0], at + 2
    # One entry of an unwanted prefix is enough to show that the dump was under way.
    for _ in range(count if is_wanted(prefix) else min(count, 1)):
        peer = peers[body[at] << 8 | body[at + 1]]
        path_id = int.from_bytes(body[at + 6 : at + 10]) if numbered else None
        packed, at = sized_field(body, at + 6 + 4 * numbered)
        path = _messages.path_of(_messages.attributes_of(packed), 4)
        yield time, DUMPED, peer, prefix, path, path_id
