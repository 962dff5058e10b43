import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def run_capped():
    """Run steps in one process. Gives the exit status and the message of each, by its name."""
    if sys.platform != "linux":
        pytest.skip("the caps are those of Linux")

    def run(steps, folder):
        (folder / "plan.json").write_text(json.dumps([*steps.values()]))
        command = [sys.executable, Path(__file__).with_name("capped.py"), "plan.json"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
        ended = dict.fromkeys(steps, (None, f"the process ended: {done.stderr[-2000:]}"))
        return ended | dict(zip(steps, map(json.loads, done.stdout.splitlines()), strict=False))

    return run
