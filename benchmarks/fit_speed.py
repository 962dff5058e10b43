"""The cost of ``graphtide fit``, against a process that only runs ``polars.read_csv``."""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import (
    Cost,
    cheapest,
    compile_bytecode,
    graphtide,
    hardware,
    print_header,
    print_row,
    run,
)

LAW = "0.3*random + 0.7*degree"
SIMPLE = "random + degree"
RICH = "random + degree + pfp + closure"
LINKS_PER_NODE = 3
MILLION = 1_000_000


class Case(NamedTuple):
    links: int
    model: str
    half_internal: bool = False
    law: str = LAW


BASE = Case(MILLION, SIMPLE)
LARGE = Case(10 * MILLION, SIMPLE)
LARGE_RICH = Case(10 * MILLION, RICH)
INTERNAL = Case(MILLION, SIMPLE, half_internal=True)
LARGE_INTERNAL = Case(10 * MILLION, SIMPLE, half_internal=True)
HUBS = INTERNAL._replace(law="0.3*random + 0.7*power(1.5)")
LARGE_HUBS = HUBS._replace(links=10 * MILLION)
COMPARISONS = [
    ("Ten times the links", LARGE, BASE, 13),
    ("Adding `pfp` and `closure`", LARGE_RICH, LARGE, 5),
    ("Ten times the links, half internal", LARGE_INTERNAL, INTERNAL, 30),
    ("The same with giant hubs", LARGE_HUBS, HUBS, 30),
]


def edges_of(case: Case, folder: Path) -> Path:
    internal = LINKS_PER_NODE * case.half_internal
    path = folder / f"links-{case.links}-internal-{internal}-hubs-{case.law != LAW}.csv"
    if not path.exists():
        nodes = case.links // (LINKS_PER_NODE + internal) + 1
        shape = ["--nodes", nodes, "--links-per-node", LINKS_PER_NODE, "--internal-links", internal]
        run(graphtide("grow", "--model", case.law, *shape, "--seed", 1, "-o", path))
    return path


def measure(case: Case, folder: Path, repeats: int) -> Cost:
    # A small fit of the same kind compiles the kernels.
    run(graphtide("fit", edges_of(case._replace(links=3000), folder), "--model", case.model))
    path = edges_of(case, folder)
    read = [sys.executable, "-c", "import sys, polars; polars.read_csv(sys.argv[1])", str(path)]
    peer = cheapest(read, max(repeats, 3))
    cost = cheapest(graphtide("fit", path, "--model", case.model), repeats)
    print_row(
        [
            f"{case.links:,}"
            + ", half internal" * case.half_internal
            + ", hubs" * (case.law != LAW),
            f"`{case.model}`",
            f"{cost.cpu:.2f}",
            f"{cost.wall:.2f}",
            f"{cost.peak_bytes / 1e6:,.0f}",
            f"{peer.cpu:.2f}",
            f"{cost.cpu / peer.cpu:.1f}",
        ]
    )
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit_speed", description=__doc__)
    parser.add_argument("--large", action="store_true", help="add 10 million and internal links")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each fit (default: 3)")
    parser.add_argument("--folder", type=Path, help="keep the edge lists here for the next run")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be 1 or more")
    cases = [BASE, *[LARGE, LARGE_RICH, INTERNAL, LARGE_INTERNAL, HUBS, LARGE_HUBS] * options.large]
    compile_bytecode()
    print(hardware(), end="\n\n")
    print_header("Links", "Model", "CPU (s)", "Wall (s)", "Peak (MB)", "polars CPU (s)", "Ratio")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        costs = {case: measure(case, folder, options.repeats) for case in cases}
    if options.large:
        print()
        print_header("Change", "CPU ratio", "Limit")
        for title, case, base, limit in COMPARISONS:
            print_row([title, f"{costs[case].cpu / costs[base].cpu:.1f}", str(limit)])


if __name__ == "__main__":
    main()
