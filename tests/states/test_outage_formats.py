import bz2
import gzip
import io
import ipaddress
import json
import random
import shutil
import signal
import struct
import subprocess
from contextlib import suppress

import pytest
from click.testing import CliRunner

from graphtide import InputError
from graphtide.cli.outages import outages as command
from graphtide.states import outages
from graphtide.states.outage._formats import read_updates
from graphtide.states.outage._updates import ANNOUNCED, DUMPED, WITHDRAWN

T = 1_125_273_600
PEER = ipaddress.ip_address("192.0.2.1").packed
PATH = bytes([0x40, 2, 10, 2, 2]) + struct.pack(">II", 64500, 64501)
V4, V6 = "198.51.100.0/24", "2001:db8::/32"


def record(time, kind, subtype, body):
    return struct.pack(">IHHI", T + time, kind, subtype, len(body)) + body


def packed(prefix):
    net = ipaddress.ip_network(prefix)
    return bytes([net.prefixlen]) + net.network_address.packed[: (net.prefixlen + 7) // 8]


def sized(body):
    return struct.pack(">H", len(body)) + body


SESSION = struct.pack(">IIHH", 64500, 64499, 0, 1) + PEER + bytes(4)


def update(withdrawn=b"", attributes=b"", announced=b""):
    body = sized(withdrawn) + sized(attributes) + announced
    return SESSION + b"\xff" * 16 + struct.pack(">HB", 19 + len(body), 2) + body


def ipv6(code, body):
    return bytes([0x80, code, len(body) + 3, 0, 2, 1]) + body


def dump(subtype, prefix):
    return record(
        0, 13, subtype, bytes(4) + packed(prefix) + struct.pack(">HHI", 1, 0, T) + sized(PATH)
    )


def numbered(path_id):
    return struct.pack(">I", path_id) + packed(V4)


MRT = b"".join(
    [
        record(0, 13, 1, bytes(6) + b"\0\1\2" + PEER + PEER + struct.pack(">I", 64500)),
        dump(2, V4),
        dump(4, V6),
        record(100, 16, 4, update(packed(V4))),
        record(110, 17, 4, struct.pack(">I", 500_000) + update(attributes=ipv6(15, packed(V6)))),
        record(4000, 16, 4, update(b"", PATH, packed(V4))),
        record(4010, 16, 4, update(b"", PATH + ipv6(14, b"\x10" + bytes(17) + packed(V6)))),
        record(5000, 16, 5, SESSION + struct.pack(">HH", 6, 1)),
        record(6000, 16, 9, update(b"", PATH, numbered(1) + numbered(2))),
        record(6100, 16, 9, update(numbered(1))),
        record(6200, 16, 7, update(packed(V4))),
    ]
)
FROM, ROUTE = "192.0.2.1|64500", "64500 64501|IGP|192.0.2.1|0|0||NAG||"
TEXT = f"""TABLE_DUMP2|{T}|B|{FROM}|{V4}|{ROUTE}
TABLE_DUMP2|{T}|B|{FROM}|{V6}|{ROUTE}
BGP4MP|{T + 100}|W|{FROM}|{V4}
BGP4MP_ET|{T + 110}.500000|W|{FROM}|{V6}
BGP4MP|{T + 4000}|A|{FROM}|{V4}|{ROUTE}
BGP4MP|{T + 4010}|A|{FROM}|{V6}|{ROUTE}
BGP4MP|{T + 5000}|STATE|{FROM}|6|1
BGP4MP_AP|{T + 6000}|A|{FROM}|{V4}|1|{ROUTE}
BGP4MP_AP|{T + 6000}|A|{FROM}|{V4}|2|{ROUTE}
BGP4MP_AP|{T + 6100}|W|{FROM}|{V4}|1
BGP4MP_LOCAL|{T + 6200}|W|{FROM}|{V4}
"""


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
@pytest.mark.parametrize(
    "data", [MRT, TEXT.encode(), TEXT.encode("utf-16")], ids=["mrt", "text", "wide"]
)
def test_every_form_gives_the_same_updates_and_outages(data, pack):
    frame = read_updates(io.BytesIO(pack(data)), {}).frame
    assert frame.equals(read_updates(io.StringIO(TEXT), {}).frame)
    found = outages(io.BytesIO(pack(data)))
    assert [(each.subnet, each.start, each.end) for each in found.outages] == [
        (V4, T + 100, T + 4000),
        (V6, T + 110.5, T + 4010),
    ]
    assert [(each.start, each.end) for each in found.resets] == [(T + 5000, T + 6000)]
    assert signal.getsignal(signal.SIGPIPE) == signal.SIG_IGN


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (MRT[:-3], "cut short"),
        (bz2.compress(MRT)[:-9], "cut short"),
        (TEXT.replace("100.0/24", "100.0/44").encode(), "line 1"),
        (TEXT.encode() + b"BGP4MP|1|A|x", "line 12"),
        (b"time,subnet,event\n1,a,wobble\n", "line 2.*wobble"),
        (b"time,subnet,event\n1,10.0.0.300/24,A\n", "not a prefix"),
        (b"U|A|1|ris|rrc00|||1|192.0.2.1|10.0.0.0/8|x|1 2\nU|W|2|ris|rr", "line 2.*bgpreader"),
        (b'{"type":"ris_message","data":{"timestamp":1,"pe', "line 1.*RIS Live"),
        (b'{"type":"ris_message","data":{"timestamp":1,"peer":7}}', "line 1.*RIS Live"),
        (b"time,subnet\n1,a\n", "headed event"),
        (b"time,subnet,event\n1,,reset\n", "no announcement"),
    ],
    ids=range(11),
)
def test_bad_input_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        outages(io.BytesIO(data))


def test_damaged_archives_are_refused_or_read_with_a_note():
    rng, noted = random.Random(1), 0
    for _ in range(200):
        data = bytearray(MRT)
        data[rng.randrange(12, len(data))] = rng.randrange(256)
        with suppress(InputError):
            noted += bool(read_updates(io.BytesIO(data), {}).notes)
    assert noted > 10


def test_the_command_joins_files_and_takes_dated_reports(tmp_path):
    lines = TEXT.splitlines(keepends=True)
    (tmp_path / "rib").write_text("".join(lines[:2]))
    (tmp_path / "updates").write_text("".join(lines[2:]))
    (tmp_path / "calls").write_text("subnet,time,out\n198.51.100.7,2005-08-29 00:30,yes\n")
    updates, rib, calls, out = (
        str(tmp_path / name) for name in ("updates", "rib", "calls", "o.csv")
    )
    run = CliRunner().invoke(command, [updates, rib, "--reports", calls, "--json", "-o", out])
    assert [each["reports"] for each in json.loads(run.stdout)["outages"]] == [1, 0]
    assert (tmp_path / "o.csv").read_text().count("\n") == 3


def routes(data):
    frame = read_updates(io.BytesIO(data), {}).frame
    return frame.select("kind", "subnet", "path", "path_id", "origin").rows()


def attribute(code, body):
    return bytes([0x90, code]) + sized(body)


def rib(subtype, prefix, attributes, path_id=b""):
    entry = struct.pack(">HHI", 1, 0, T) + path_id + sized(attributes)
    return MRT[:33] + record(0, 13, subtype, bytes(4) + prefix + entry)


def old_table(family, address, length):
    body = bytes(4) + address + bytes([length, 1, 0, 0, 0, 0]) + address + b"\0\7"
    return record(0, 12, family, body + sized(attribute(2, b"\2\2\0\7\0\x08")))


NEXT_HOPS = b"\x20" + 2 * ipaddress.ip_address("2001:db8::9").packed
VIA = ("64500 64501", None, 64501)
NARROW = attribute(2, b"\2\2" + struct.pack(">HH", 7, 23456))
WIDE = attribute(17, b"\2\1" + struct.pack(">I", 70000))
MERGED = attribute(2, b"\2\1" + struct.pack(">IBBII", 7, 1, 2, 8, 9))
VALID = {
    "IPv6 next hop": (
        record(
            0, 16, 4, update(b"", PATH + attribute(14, b"\0\1\1" + NEXT_HOPS + b"\0" + packed(V4)))
        ),
        (ANNOUNCED, V4, *VIA),
    ),
    "short MP_REACH, IPv4": (
        rib(2, packed(V4), attribute(14, NEXT_HOPS) + PATH),
        (DUMPED, V4, *VIA),
    ),
    "short MP_REACH, IPv6": (
        rib(4, packed(V6), attribute(14, NEXT_HOPS) + PATH),
        (DUMPED, V6, *VIA),
    ),
    "generic": (rib(6, b"\0\2\1" + packed(V6), PATH), (DUMPED, V6, *VIA)),
    "numbered dump": (rib(10, packed(V6), PATH, b"\0\0\0\5"), (DUMPED, V6, VIA[0], 5, 64501)),
    "trailing bits": (
        record(0, 16, 4, update(b"\x0d\x0b\x0d")),
        (WITHDRAWN, "11.8.0.0/13", None, None, None),
    ),
    "default route": (record(0, 16, 4, update(b"", PATH, b"\0")), (ANNOUNCED, "0.0.0.0/0", *VIA)),
    "unknown attribute": (
        record(0, 16, 4, update(b"", attribute(250, b"?") + PATH, packed(V4))),
        (ANNOUNCED, V4, *VIA),
    ),
    "AS4_PATH": (
        record(0, 16, 1, update(b"", NARROW + WIDE, packed(V4))[4:]),
        (ANNOUNCED, V4, "7 70000", None, 70000),
    ),
    "AS set": (
        record(0, 16, 4, update(b"", MERGED, packed(V4))),
        (ANNOUNCED, V4, "7 {8,9}", None, 7),
    ),
    "old dump, IPv4": (old_table(1, PEER, 24), (DUMPED, "192.0.2.0/24", "7 8", None, 8)),
    "old dump, IPv6": (old_table(2, NEXT_HOPS[1:17], 32), (DUMPED, V6, "7 8", None, 8)),
}


@pytest.mark.parametrize("name", VALID)
def test_no_valid_record_is_dropped(name):
    data, route = VALID[name]
    assert routes(data) == [route]
    assert read_updates(io.BytesIO(data), {}).notes == ()


def test_the_routes_before_a_damaged_one_are_kept():
    log = read_updates(io.BytesIO(record(0, 16, 4, update(b"", PATH, packed(V4) + b"\x18\1"))), {})
    assert log.frame["subnet"].to_list() == [V4]
    assert "1 damaged record" in log.notes[0]


def test_a_withdrawal_with_trailing_bits_ends_the_route():
    data = record(0, 16, 4, update(b"", PATH, b"\x0d\x0b\x08")) + record(
        60, 16, 4, update(b"\x0d\x0b\x0f")
    )
    assert [(o.subnet, o.start) for o in outages(io.BytesIO(data)).outages] == [
        ("11.8.0.0/13", T + 60)
    ]


def bgpreader(router, kinds=("R", "U")):
    def line(kind, event, time, rest):
        return f"{kinds[kind]}|{event}|{T + time}|ris|rrc03|{router}64500|192.0.2.1|{rest}\n"

    return (
        f"R|B|{T}|ris|rrc03\n"
        + line(0, "R", 0, f"{V4}|192.0.2.1|64500 64501|64501|||")
        + line(1, "W", 100, f"{V4}||||||")
        + line(1, "A", 4000, f"{V4}|192.0.2.1|64500 64501|64501|1:2||")
        + line(1, "S", 4500, "|||||ACTIVE|CONNECT")
        + line(1, "S", 5000, "|||||ESTABLISHED|IDLE")
    )


def ris_live(form, host="rrc03.ripe.net"):
    announced = {"path": [64500, 64501.0], "announcements": [{"next_hop": "::1", "prefixes": [V4]}]}
    messages = {
        0: announced,
        100: {"withdrawals": [V4]},
        200: {"type": "KEEPALIVE"},
        4000: announced,
        4500: {"type": "RIS_PEER_STATE", "state": "connected"},
        5000: {"type": "RIS_PEER_STATE", "state": "down"},
    }
    sender = {"peer": "192.0.2.1", "peer_asn": "64500", "host": host, "type": "UPDATE"}
    lines = (json.dumps(sender | {"timestamp": T + t} | rest) for t, rest in messages.items())
    return '{"type":"ris_subscribe_ok","data":{}}\n' + "".join(form % line for line in lines)


@pytest.mark.parametrize(
    "text",
    [
        bgpreader(""),
        bgpreader("||"),
        bgpreader("None|None|", ("rib", "update")),
        ris_live('{"type":"ris_message","data":%s}\n'),
        ris_live("%s\r\n"),
        ris_live("event: ris_message\ndata: %s\n\n"),
    ],
    ids=["bgpreader 1", "bgpreader 2", "pybgpstream", "RIS Live", "bare", "events"],
)
def test_streams_as_text_are_read_from_standard_input(run, text):
    found = json.loads(run("outages", "-", "--origin", "AS64501", "--json", stdin=text).stdout)
    assert [(o["subnet"], o["start"], o["end"], o["origin"]) for o in found["outages"]] == [
        (V4, T + 100, T + 4000, 64501)
    ]
    assert [(r["peer"], r["start"]) for r in found["resets"]] == [("192.0.2.1", T + 5000)]


def test_a_peer_of_two_collectors_has_two_sessions():
    found = outages(io.StringIO(ris_live("%s\n") + ris_live("%s\n", "rrc04")))
    assert [reset.peer for reset in found.resets] == ["192.0.2.1 at rrc03", "192.0.2.1 at rrc04"]


@pytest.mark.skipif(not shutil.which("bgpdump"), reason="bgpdump is not installed")
@pytest.mark.parametrize(
    "name", ["bview.20020722.2337", "updates.20020722.2238", "updates.20160811.1600"]
)
def test_real_archives_give_the_routes_that_bgpdump_does(shared_data, name):
    path = shared_data / "bgp" / f"{name}.gz"
    text = subprocess.run(["bgpdump", "-m", path], capture_output=True, check=True).stdout
    ours = read_updates(path, {})
    assert ours.notes == ()
    assert ours.frame.equals(read_updates(io.BytesIO(text), {}).frame)
    assert ours.frame["subnet"].count() == text.count(b"\n") - text.count(b"|STATE|")


@pytest.mark.parametrize("indent", [None, 2])
def test_ris_live_may_be_a_list_or_indented(indent):
    lines = ris_live("%s\n")
    messages = [json.loads(line) for line in lines.splitlines()]
    apart = "\n".join(json.dumps(each, indent=indent) for each in messages)
    expected = outages(io.StringIO(lines))
    assert expected.outages
    for text in (json.dumps(messages, indent=indent), apart):
        assert outages(io.StringIO(text)) == expected
    with pytest.raises(InputError, match=f"line {apart.count(chr(10)) + 2}"):
        outages(io.StringIO(apart + '\n{"type": '))


def test_an_empty_archive_among_others_is_left_out(tmp_path):
    (tmp_path / "quiet.bz2").write_bytes(bz2.compress(b""))
    (tmp_path / "live").write_text(ris_live("%s\n"))
    found = outages([tmp_path / "quiet.bz2", tmp_path / "live"])
    assert found.outages == outages(tmp_path / "live").outages
    assert found.notes == ("Empty files were left out.",)
