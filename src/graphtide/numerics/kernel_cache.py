"""Compiled kernels on disk.

numba's own cache fails where no folder can be written, stops a run at a damaged file, and loads
stale code after an edit to a callee in another file. Here any trouble costs only a compilation.
"""

import hashlib
import os
import pickle
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, serialize
from numba.core.runtime import rtsys

from graphtide.core import progress
from graphtide.core.version import __version__

# ruff keeps imports in this form, and parsing each module would add to every start.
_IMPORT = re.compile(r"^ *from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_SEAL_BYTES = hashlib.sha256().digest_size


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """A file for each signature of one kernel, sealed with the source that it was made from."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._source = Path(function.__code__.co_filename)
        self._name = function.__qualname__
        # Taken at import, so that it describes the code in memory even if an upgrade follows.
        self._stamp = _stamp(self._source, function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        name = self._file_name(signature, context.codegen())
        for folder in _folders(self._source.parent):
            if (body := self._read(folder / name)) is None:
                continue
            # Readying numba's whole compiler takes 0.4 s. Machine code needs only the allocator.
            rtsys.initialize(context)
            saved_signature, parts = pickle.loads(body)
            if saved_signature == signature:
                return compiler.CompileResult._rebuild(context, *parts)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Such code holds addresses that mean nothing in another process.
        if compiled.library.has_dynamic_globals:
            return
        name = self._file_name(signature, compiled.codegen)
        body = serialize.dumps((signature, compiled._reduce()))
        for folder in _folders(self._source.parent):
            with suppress(OSError):
                _write(folder / name, self._seal(body) + body)
                return
        _note_unsaved()

    def _file_name(self, signature: Any, codegen: Any) -> str:
        variant = repr((signature, codegen.magic_tuple(), sys.implementation.cache_tag))
        return f"{self._source.stem}.{self._name}.{_short_digest(variant)}.nbc"

    def _seal(self, body: bytes) -> bytes:
        return hashlib.sha256(self._stamp + self._name.encode() + body).digest()

    def _read(self, path: Path) -> bytes | None:
        """The body of a file that is whole, fresh and trusted."""
        with suppress(OSError), path.open("rb") as file:
            # Loading runs code, and a home folder may be shared, as under HOME=/tmp.
            owner = os.fstat(file.fileno()).st_uid
            if not hasattr(os, "geteuid") or owner in (os.geteuid(), self._source.stat().st_uid):
                seal, body = file.read(_SEAL_BYTES), file.read()
                if seal == self._seal(body):
                    return body
        return None


def _folders(source_folder: Path) -> list[Path]:
    """Where the kernels of a source folder may be kept, best first."""
    apart = f"{source_folder.name}-{_short_digest(str(source_folder))}"
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, apart)]
    folders = [source_folder / "__pycache__"]
    # A user with no home gets an error or a relative path, by the version of platformdirs.
    with suppress(RuntimeError):
        if (own := platformdirs.user_cache_path("graphtide", appauthor=False)).is_absolute():
            folders.append(own / apart)
    return folders


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, suffix=".part")
    part = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        # What the owner of an install compiles serves its other users too.
        part.chmod(0o644)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


@cache
def _note_unsaved() -> None:
    progress.note(
        "The compiled loops cannot be saved, so the next run will compile them again. "
        "Set NUMBA_CACHE_DIR to a folder of your own that has room."
    )


@cache
def _stamp(source: Path, module: str) -> bytes:
    """A digest of all that a module's kernels can call, or take a constant from."""
    digest = hashlib.sha256(repr((__version__, numba.__version__, np.__version__)).encode())
    for path in sorted(sources_behind(source, module)):
        digest.update(_content(path))
    return digest.digest()


def sources_behind(source: Path, module: str) -> set[Path]:
    """A module's file, and the files of its package that it imports, however indirectly."""
    root = source.parents[module.count(".") + (source.stem == "__init__")]
    package = module.partition(".")[0]
    found, waiting = {source}, [source]
    while waiting:
        new = _imported(waiting.pop(), root, package) - found
        found |= new
        waiting += new
    return found


@cache
def _imported(source: Path, root: Path, package: str) -> set[Path]:
    files = set()
    for module, names in _IMPORT.findall(_content(source).decode()):
        if module.partition(".")[0] != package:
            continue
        home = root.joinpath(*module.split("."))
        # What is imported from a package may be one of its modules.
        members = re.findall(r"\w+", names) if home.is_dir() else []
        for stem in (home, *(home / member for member in members)):
            files |= {
                path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()
            }
    return files


@cache
def _content(source: Path) -> bytes:
    return source.read_bytes()


def _short_digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
