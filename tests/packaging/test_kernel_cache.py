"""Each run is a new process on a toy package, whose one kernel compiles in a moment."""

import ast
import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import graphtide
from graphtide.numerics.kernel_cache import sources_behind

TOY = {
    "__init__.py": "",
    "constants.py": "OFFSET = 1\n",
    "steps.py": """
from graphtide.numerics.jit import inlined
from toy.constants import OFFSET

@inlined
def step(x):
    return x + OFFSET
""",
    "loops.py": """
from graphtide.numerics.jit import bare_kernel
from toy import (
    steps,
)

@bare_kernel
def loop(x):
    return 10 * steps.step(x)
""",
}
CALL = """
import json
from toy.loops import loop
print(json.dumps([loop(1), "compiled" if loop._cache_misses else "loaded"]))
"""
# Writes past this size fail as they do on a full disk.
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"


@pytest.fixture
def toy(tmp_path):
    folder = tmp_path / "toy"
    folder.mkdir()
    for name, text in TOY.items():
        (folder / name).write_text(text)
    return folder


def call(toy, before=""):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    done = subprocess.run(
        [sys.executable, "-B", "-c", before + CALL],
        cwd=toy.parent,
        env=environment | {"XDG_CACHE_HOME": str(toy.parent / "cache")},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_an_upgrade_never_loads_stale_code_even_on_a_full_disk(toy):
    assert call(toy) == [20, "compiled"]
    assert call(toy) == [20, "loaded"]
    (toy / "constants.py").write_text("OFFSET = 2\n")
    assert call(toy, before=FULL_DISK) == [30, "compiled"]
    assert not list(toy.parent.rglob("*.part"))
    assert call(toy) == [30, "compiled"]
    assert len(list(toy.parent.rglob("*.nbc"))) == 1


def test_a_damaged_file_is_replaced(toy):
    call(toy)
    (saved,) = toy.rglob("*.nbc")
    whole = saved.read_bytes()
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for damaged in (whole[:middle], flipped):
        saved.write_bytes(damaged)
        assert call(toy) == [20, "compiled"]
    assert call(toy) == [20, "loaded"]


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root gives files away")
def test_a_file_of_another_user_is_not_loaded(toy):
    call(toy)
    (saved,) = toy.rglob("*.nbc")
    os.chown(saved, 54321, 54321)
    assert call(toy) == [20, "compiled"]


def parsed_imports(module, seen):
    """The slow twin: follow every import by Python's own parser and importer."""
    if module.__name__.partition(".")[0] != "graphtide" or Path(module.__file__) in seen:
        return seen
    seen.add(Path(module.__file__))
    for node in ast.walk(ast.parse(Path(module.__file__).read_bytes())):
        if isinstance(node, ast.Import):
            for alias in node.names:
                parsed_imports(import_module(alias.name), seen)
        elif isinstance(node, ast.ImportFrom):
            home = import_module("." * node.level + (node.module or ""), module.__package__)
            parsed_imports(home, seen)
            for alias in node.names:
                if isinstance(member := getattr(home, alias.name, None), type(home)):
                    parsed_imports(member, seen)
    return seen


def test_the_stamp_covers_every_import_behind_every_kernel():
    package = Path(graphtide.__file__).parent
    sources = [path for path in package.rglob("*.py") if b"kernel\ndef " in path.read_bytes()]
    assert len(sources) > 20
    for source in sources:
        name = ".".join(source.relative_to(package.parent).with_suffix("").parts)
        assert sources_behind(source, name) >= parsed_imports(import_module(name), set())
