"""The cost of a call, or of a whole child process with its imports. Needs Linux or macOS."""

import compileall
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from graphtide.core.executors import cores

SOURCE = Path(__file__).parents[1] / "src"


class Cost(NamedTuple):
    cpu: float
    """Seconds, user and system, over all threads."""
    wall: float
    peak_bytes: int


def graphtide(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "graphtide", *map(str, arguments)]


def compile_bytecode(source: Path = SOURCE) -> None:
    """As an install does. Else ``PYTHONDONTWRITEBYTECODE`` adds half a second to each run."""
    compileall.compile_dir(source, quiet=2)


def run(command: Sequence[str], environment: Mapping[str, str] | None = None) -> Cost:
    with tempfile.TemporaryFile() as errors:
        began = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors, env=environment)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read().decode(errors='replace')}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * unit)


def cheapest(command: Sequence[str], repeats: int) -> Cost:
    """The run of least CPU, since other work on the machine only ever adds to it."""
    return min(run(command) for _ in range(repeats))


def cpu_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The least CPU time of ``work`` in this process, so a first compile does not count."""
    spent = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        spent.append(time.process_time() - began)
    return min(spent)


def hardware() -> str:
    name, info = platform.machine(), Path("/proc/cpuinfo")
    for line in info.read_text().splitlines() if info.exists() else []:
        if line.startswith("model name"):
            name = line.partition(":")[2].strip()
    return f"{name}, {cores()} cores, {platform.system()}, Python {platform.python_version()}"


def print_header(*titles: str) -> None:
    print_row(titles)
    print_row(["---"] * len(titles))


def print_row(cells: Iterable[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
