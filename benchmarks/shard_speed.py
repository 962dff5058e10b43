"""The cost of a fit out of core, against polars summing the same Parquet, and a fit in memory."""

import argparse
import sys
import tempfile
from pathlib import Path

import polars as pl

import graphtide as gt
from benchmarks.timing import graphtide, hardware, print_header, print_row, run

LAW, MODEL = "0.3*random + 0.7*degree", "random + degree"
LINKS_PER_NODE = 3
ROWS_PER_FILE = 2_500_000
MOST_IN_MEMORY = 10_000_000
PEER = (
    "import sys, polars as pl; "
    "pl.scan_parquet(sys.argv[1]).select(pl.all().sum()).collect(engine='streaming')"
)


def write_history(folder: Path, links: int, internal: int) -> None:
    nodes = links // (LINKS_PER_NODE + internal) + 1
    shape = {"nodes": nodes, "links_per_node": LINKS_PER_NODE, "internal_links": internal}
    net = gt.growth.simulate(LAW, **shape, rng=1)
    frame = pl.DataFrame({"source": net.source, "target": net.target, "time": net.time})
    folder.mkdir()
    for place, part in enumerate(frame.iter_slices(ROWS_PER_FILE)):
        part.write_parquet(folder / f"part-{place}.parquet")


def history(parent: Path, links: int, internal: int) -> Path:
    folder = parent / f"links-{links}-internal-{internal}"
    if not folder.exists():
        # In a child, since a child's peak memory counts from that of its parent.
        code = "import sys, pathlib; from benchmarks.shard_speed import write_history as write; "
        code += f"write(pathlib.Path(sys.argv[1]), {links}, {internal})"
        run([sys.executable, "-c", code, str(folder)])
    return folder


def measure(parent: Path, links: int, internal: int) -> None:
    def fit(folder: Path, where: str) -> list[str]:
        return graphtide("fit", folder, "--model", MODEL, where, "--scratch", parent)

    for where in ("--out-of-core", "--in-memory"):
        run(fit(history(parent, 3000, internal), where))  # compiles the kernels
    folder = history(parent, links, internal)
    peer, cost = run([sys.executable, "-c", PEER, str(folder)]), run(fit(folder, "--out-of-core"))
    whole = run(fit(folder, "--in-memory")) if links <= MOST_IN_MEMORY else None
    print_row(
        [
            f"{links:,}" + ", half internal" * bool(internal),
            f"{cost.cpu:.1f}",
            f"{cost.wall:.1f}",
            f"{cost.peak_bytes / 1e6:,.0f}",
            f"{cost.cpu / peer.cpu:.0f}",
            f"{cost.cpu / whole.cpu:.1f}" if whole else "",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.shard_speed", description=__doc__)
    parser.add_argument("--millions", type=int, nargs="+", default=[1, 10], help="of links")
    parser.add_argument("--folder", type=Path, help="keep the Parquet here for the next run")
    options = parser.parse_args()
    print(hardware(), end="\n\n")
    print_header("Links", "CPU (s)", "Wall (s)", "Peak (MB)", "Times polars", "Times in memory")
    with tempfile.TemporaryDirectory() as scratch:
        parent = options.folder or Path(scratch)
        parent.mkdir(parents=True, exist_ok=True)
        for internal in (0, LINKS_PER_NODE):
            for millions in options.millions:
                measure(parent, millions * 1_000_000, internal)


if __name__ == "__main__":
    main()
