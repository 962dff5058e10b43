"""The cost of a whole default ``graphtide report``, beside that of another checkout."""

import argparse
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.fit_speed import INTERNAL, edges_of
from benchmarks.timing import (
    SOURCE,
    Cost,
    compile_bytecode,
    graphtide,
    hardware,
    print_header,
    print_row,
    run,
)

MADE_UP = "A million links, half internal"


class Install:
    """A copy of a checkout's source with bytecode and no kernel, as a fresh install is."""

    def __init__(self, source: Path, folder: Path) -> None:
        self.folder = folder
        shutil.copytree(source, folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
        compile_bytecode(folder / "src")

    def report(self, edges: Path) -> Cost:
        own = {"PYTHONPATH": self.folder / "src", "XDG_CACHE_HOME": self.folder / "cache"}
        environment = os.environ | {name: str(path) for name, path in own.items()}
        environment.pop("NUMBA_CACHE_DIR", None)
        command = graphtide("report", edges, "--seed", 1, "-o", self.folder / "report.html")
        return run(command, environment)

    def warm_report(self, edges: Path) -> Cost:
        """A run that had to compile a kernel is made again."""
        before, cost = self._kernels(), self.report(edges)
        return cost if self._kernels() == before else self.report(edges)

    def _kernels(self) -> set[Path]:
        return set(self.folder.rglob("*.nbc"))


def print_costs(title: str, costs: Sequence[Cost]) -> None:
    """This checkout's, and then the other's."""
    cells = [title]
    for ours, theirs, unit, digits in zip(*costs, (1, 1, 1e6), (1, 1, 0), strict=True):
        both = " / ".join(f"{each / unit:,.{digits}f}" for each in (ours, theirs))
        cells += [both, f"{ours / theirs:.2f}"]
    print_row(cells)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.report_speed", description=__doc__)
    parser.add_argument("other", type=Path, help="the folder of the other checkout")
    parser.add_argument("files", type=Path, nargs="*", help="edge lists to report on")
    parser.add_argument(
        "--cold", type=Path, metavar="FILE", help="first time this one, with nothing compiled"
    )
    parser.add_argument("--no-million", action="store_true", help="leave out the made-up history")
    options = parser.parse_args()
    if not (options.other / "src" / "graphtide").is_dir():
        parser.error(f"{options.other} has no src/graphtide")
    if missing := [each for each in (*options.files, options.cold) if each and not each.exists()]:
        parser.error(f"there is no file {missing[0]}")
    print(hardware(), "Each pair is this checkout / the other.", sep="\n\n", end="\n\n")
    print_header("History", "CPU (s)", "Ratio", "Wall (s)", "Ratio", "Peak (MB)", "Ratio")
    with tempfile.TemporaryDirectory() as scratch:
        folder, sources = Path(scratch), (SOURCE, options.other / "src")
        installs = [Install(source, folder / str(place)) for place, source in enumerate(sources)]
        # Without a cold run, a small history compiles most of the kernels.
        first = options.cold or edges_of(INTERNAL._replace(links=6000), folder)
        costs = [install.report(first) for install in installs]
        if options.cold:
            print_costs(f"`{first.name}`, with nothing compiled", costs)
        histories = {f"`{path.name}`": path for path in options.files}
        if not options.no_million:
            histories[MADE_UP] = edges_of(INTERNAL, folder)
        for title, path in histories.items():
            print_costs(title, [install.warm_report(path) for install in installs])


if __name__ == "__main__":
    main()
