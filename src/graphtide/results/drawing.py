"""Charts as SVG, PNG and PDF. Each is drawn in a process of its own, which a crash ends alone."""

import json
import os
import signal
import subprocess
import sys
from functools import cache
from typing import Any

from graphtide.results.failures import ChartError

_RENDERER = "graphtide.results.renderer"


@cache
def script() -> str:
    """The JavaScript that draws charts, here and in a page."""
    from altair import SCHEMA_VERSION

    return _ask(form="script", version=SCHEMA_VERSION.removeprefix("v").rpartition(".")[0]).decode()


def picture(spec: dict[str, Any], form: str, scale: float = 2) -> bytes:
    """A Vega-Lite specification as ``svg``, ``pdf`` or ``png``."""
    return _ask(form=form, script=script(), spec=json.dumps(spec), scale=scale)


def png_of(svg: str, scale: float) -> bytes:
    return _ask(form="png", svg=svg, scale=scale)


def _ask(**job: Any) -> bytes:
    try:
        done = subprocess.run(
            # It imports only from where this process does.
            [sys.executable, "-P", "-m", _RENDERER],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            input=json.dumps(job).encode(),
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise ChartError(f"the renderer did not start: {error.strerror}") from error
    if done.returncode < 0:
        raise ChartError(f"the renderer crashed: {signal.strsignal(-done.returncode)}")
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ChartError(said[:300] or f"the renderer ended with status {done.returncode}")
    return done.stdout
