"""Reading MRT archives, against bgpdump.

Run ``python -m benchmarks.mrt_speed FILE...``. graphtide's time, after imports, is to a table of
routes in memory. bgpdump's is to text, which is thrown away. A made-up dump with 20 peers is added.
"""

import gzip
import struct
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import cheapest, cpu_seconds, hardware, print_header, print_row
from graphtide.states.outage import _messages
from graphtide.states.outage._formats import read_updates


def table_dump(prefixes=25_000, peers=20):
    def record(subtype, body):
        return struct.pack(">IHHI", 1_700_000_000, 13, subtype, len(body)) + body

    def entry(peer, at):
        path = struct.pack(
            ">BBBBB4I", 0x40, 2, 18, 2, 4, peer + 1, 100 + at % 7, 200, 300 + at // 3
        )
        attributes = b"\x40\1\1\0" + path + struct.pack(">BBBI", 0x40, 3, 4, peer + 1)
        return struct.pack(">HIH", peer, 0, len(attributes)) + attributes

    index = b"".join(struct.pack(">BIII", 2, *[peer + 1] * 3) for peer in range(peers))
    records = [record(1, struct.pack(">IHH", 0, 0, peers) + index)]
    for at in range(prefixes):
        head = struct.pack(">IBBHH", at, 24, 10, at, peers)
        records.append(record(2, head + b"".join(entry(peer, at) for peer in range(peers))))
    return gzip.compress(b"".join(records))


def read_afresh(path, prefixes=()):
    _messages.prefix.cache_clear()
    _messages._path.cache_clear()
    return read_updates(path, {}, prefixes).frame


def main():
    print(f"{hardware()}\n")
    print_header("File", "Routes", "graphtide (s)", "With one prefix (s)", "bgpdump (s)", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        (made := Path(folder, "made-up.gz")).write_bytes(table_dump())
        for path in [*map(Path, sys.argv[1:]), made]:
            subnets = read_afresh(path)["subnet"].drop_nulls()
            ours = cpu_seconds(partial(read_afresh, path), 2)
            filtered = cpu_seconds(partial(read_afresh, path, [subnets[-1]]), 2)
            theirs = cheapest(["bgpdump", "-m", str(path)], 2).cpu
            spent = (f"{seconds:.2f}" for seconds in (ours, filtered, theirs))
            print_row([path.name, f"{len(subnets):,}", *spent, f"{ours / theirs:.1f}"])


if __name__ == "__main__":
    main()
