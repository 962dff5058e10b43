"""Runs many commands in one process, each under a cap, and prints a line of JSON for each.

``python capped.py PLAN`` reads a list of the commands' arguments, each with its caps.
"""

import json
import re
import resource
import sys
import traceback
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from graphtide.cli import main


def data_bytes():
    return 1024 * int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def run(arguments, more_memory=None, file_bytes=None, folder="."):
    caps = {resource.RLIMIT_DATA: more_memory and data_bytes() + more_memory}
    caps[resource.RLIMIT_FSIZE] = file_bytes
    before = {kind: resource.getrlimit(kind) for kind in caps}
    try:
        for kind, cap in caps.items():
            if cap is not None:
                resource.setrlimit(kind, (cap, before[kind][1]))
        with chdir(folder):
            done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    except BaseException:
        return None, traceback.format_exc()
    finally:
        for kind, limits in before.items():
            resource.setrlimit(kind, limits)
    return done.exit_code, " ".join(done.stderr.split())


if __name__ == "__main__":
    for step in json.loads(Path(sys.argv[1]).read_text()):
        print(json.dumps(run(**step)), flush=True)
