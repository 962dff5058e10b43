"""The routes and the AS path in BGP's wire format (RFC 4271, 4760, 6793 and 7911).

Nothing else is decoded, so no next hop or other attribute can make a route unreadable. Damage
raises one of ``DAMAGE``.
"""

import struct
from collections.abc import Iterator
from functools import lru_cache
from ipaddress import IPv6Address
from socket import inet_ntoa

from graphtide.states.outage._updates import ANNOUNCED, WITHDRAWN

DAMAGE = (ValueError, LookupError, struct.error)
ADDRESS_BYTES = {1: 4, 2: 16}
"""By the number of the address family."""
UNICAST = 1

_AS_PATH, _REACH, _UNREACH, _AS4_PATH = 2, 14, 15, 17
_UPDATE, _HEADER_BYTES, _LONG = 2, 19, 0x10
_SEGMENTS = {1: ("{", ",", "}"), 2: ("", " ", ""), 3: ("(", " ", ")"), 4: ("[", ",", "]")}
"""How bgpdump writes a set, a sequence, and those of a confederation."""


@lru_cache(maxsize=2**12)
def address(packed: bytes) -> str:
    return inet_ntoa(packed) if len(packed) == 4 else str(IPv6Address(packed))


def field(data: bytes, start: int, size: int) -> bytes:
    if start + size > len(data):
        raise ValueError("a field runs past its record")
    return data[start : start + size]


def sized_field(data: bytes, start: int) -> tuple[bytes, int]:
    """A field that follows its length in two bytes, and where it stops."""
    size = data[start] << 8 | data[start + 1]
    return field(data, start + 2, size), start + 2 + size


def prefix_at(data: bytes, start: int, address_bytes: int) -> tuple[str, int]:
    """A prefix that follows its length in bits, and where it stops."""
    length = data[start]
    size = (length + 7) // 8
    return prefix(field(data, start + 1, size), length, address_bytes), start + 1 + size


@lru_cache(maxsize=2**16)
def prefix(packed: bytes, length: int, address_bytes: int) -> str:
    """Bits past the length mean nothing, and are cleared."""
    spare = 8 * address_bytes - length
    network = int.from_bytes(packed.ljust(address_bytes, b"\0")) >> spare << spare
    return f"{address(network.to_bytes(address_bytes))}/{length}"


def attributes_of(data: bytes) -> dict[int, bytes]:
    found, at = dict[int, bytes](), 0
    while at < len(data):
        code = data[at + 1]
        if data[at] & _LONG:
            size, at = data[at + 2] << 8 | data[at + 3], at + 4
        else:
            size, at = data[at + 2], at + 3
        found.setdefault(code, data[at : at + size])
        at += size
    if at > len(data):
        raise ValueError("an attribute runs past its record")
    return found


def path_of(attributes: dict[int, bytes], as_bytes: int) -> str:
    wide = attributes.get(_AS4_PATH, b"") if as_bytes == 2 else b""
    return _path(attributes.get(_AS_PATH, b""), as_bytes, wide)


@lru_cache(maxsize=2**16)
def _path(packed: bytes, as_bytes: int, wide: bytes) -> str:
    try:
        hops = _hops(packed, as_bytes)
    except DAMAGE:
        # Some collectors label a record with the wrong width of AS numbers.
        hops = _hops(packed, 6 - as_bytes)
    # A session of two-byte AS numbers sends the true end of the path apart.
    if wide and len(tail := _hops(wide, 4)) <= len(hops):
        hops[len(hops) - len(tail) :] = tail
    return " ".join(hops)


def _hops(packed: bytes, as_bytes: int) -> list[str]:
    hops, at = list[str](), 0
    while at < len(packed):
        (opening, mark, closing), count = _SEGMENTS[packed[at]], packed[at + 1]
        numbers = struct.unpack_from(f">{count}{'H' if as_bytes == 2 else 'I'}", packed, at + 2)
        hops += [opening + mark.join(map(str, numbers)) + closing] if opening else map(str, numbers)
        at += 2 + count * as_bytes
    return hops


def routes_of(
    message: bytes, as_bytes: int, numbered: bool
) -> Iterator[tuple[int, str, str | None, int | None]]:
    """The kind, prefix, path and path's number of each unicast route, withdrawals first."""
    length, kind = struct.unpack_from(">HB", message, 16)
    if kind != _UPDATE:
        return
    message = field(message, 0, length)
    withdrawn, at = sized_field(message, _HEADER_BYTES)
    packed, at = sized_field(message, at)
    attributes = attributes_of(packed)
    path = path_of(attributes, as_bytes)
    for kind, code, listed, text in (
        (WITHDRAWN, _UNREACH, withdrawn, None),
        (ANNOUNCED, _REACH, message[at:], path),
    ):
        lists = [(listed, 4)]
        if other := attributes.get(code):
            family, use = struct.unpack_from(">HB", other)
            if use == UNICAST and family in ADDRESS_BYTES:
                # The next hop states its own length, and may be of another family (RFC 8950).
                start = 3 if code == _UNREACH else 5 + other[3]
                lists.append((other[len(field(other, 0, start)) :], ADDRESS_BYTES[family]))
        for data, address_bytes in lists:
            place = 0
            while place < len(data):
                path_id = int.from_bytes(data[place : place + 4]) if numbered else None
                name, place = prefix_at(data, place + 4 * numbered, address_bytes)
                yield kind, name, text, path_id
