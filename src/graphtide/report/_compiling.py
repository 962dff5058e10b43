"""On a first run, other processes compile the kernels that the report will need later.

numba compiles one kernel at a time in a process. So while this one begins on the real network,
others try the later analyses on a tiny one, and leave their machine code in the cache.
"""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from numba.core import event

from graphtide.core.executors import cores

_REHEARSAL = "graphtide.report._tiny_analyses"


@contextmanager
def compiling_ahead(analyses: Sequence[str], two_mode: bool) -> Iterator[None]:
    """Nothing starts unless a kernel is compiled in this block, and nothing outlives it."""
    with ExitStack() as running:
        starter = _Starter(analyses, "two" if two_mode else "one", running)
        with event.install_listener("numba:compile", starter):
            yield


class _Starter(event.Listener):  # type: ignore[misc]
    def __init__(self, analyses: Sequence[str], modes: str, running: ExitStack) -> None:
        self._waiting, self._modes, self._running = analyses, modes, running

    def on_start(self, compilation: Any) -> None:
        folder = compilation.data["dispatcher"].stats.cache_path
        if not (folder and os.access(folder, os.W_OK)):
            return
        analyses, self._waiting = self._waiting, ()
        count = min(cores() - 1, len(analyses))
        for first in range(count):
            # Without them, this process compiles it all.
            with suppress(OSError):
                self._start(analyses[first::count])

    def on_end(self, compilation: Any) -> None:
        pass

    def _start(self, analyses: Sequence[str]) -> None:
        process = subprocess.Popen(
            # It imports only from where this process does.
            [sys.executable, "-P", "-m", _REHEARSAL, self._modes, *analyses],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._running.enter_context(process)
        self._running.callback(process.kill)
