"""The one way that hot loops are compiled.

Two things here are not public in numba, so ``pyproject.toml`` caps its version. Before raising the
cap, run the tests and ``benchmarks/fit_speed.py``.

- ``_nrt=False`` leaves out the reference counts on arrays. With them, fitting
  ``random + degree + pfp + closure`` to a million links takes 40% longer.
- ``_cached`` steps in where numba loads and saves a kernel. Before its first load numba readies its
  whole compiler, which adds a quarter (0.45 s) to ``graphtide fit`` of a million links. It also
  stops a run at a damaged file or a full disk, where a compilation would do.
"""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import event
from numba.core.runtime import rtsys
from numba.extending import intrinsic

from graphtide.core import progress
from graphtide.numerics._kernel_cache import keyed_by_source
from graphtide.numerics._lean_compiler import KernelCompiler, register_step

Function = TypeVar("Function", bound=Callable[..., Any])

_COMPILING = not numba.config.DISABLE_JIT
_LINE = 64
"""The bytes in a line of the processor's cache."""
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk. No fastmath: likelihoods need ``-inf``."""
    return _cached(function)


def bare_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so is spared numba's reference counts on arrays."""
    return _cached(function, _nrt=False)


def inlined(function: Function) -> Function:
    """A step of a kernel that allocates nothing. It is compiled into each caller."""
    register_step(function, forceinline=True, **_OPTIONS)
    return function


def subroutine(function: Function) -> Function:
    """A step of a kernel that allocates nothing, and is too long or too rare to inline."""
    register_step(function, forceinline=False, **_OPTIONS)
    return function


@intrinsic  # type: ignore[untyped-decorator]
def trailing_zeros(_: Any, bits: Any) -> Any:
    """Inside a kernel, the place of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return bits(bits), generate


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.PointerType(ir.IntType(8)), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=shape)
        # For reading, into every level of the cache, as data.
        builder.call(hint, [builder.inttoptr(arguments[0], pointer), flag(0), flag(3), flag(1)])

    return numba.void(address), generate


@inlined
def prefetch(array: Any, row: int) -> None:
    """Inside a kernel, start to load ``array[row]``, which will soon be needed."""
    if _COMPILING:
        _prefetch(np.int64(array.ctypes.data) + np.int64(row) * array.strides[0])


@inlined
def prefetch_run(array: Any, first: int, count: int) -> None:
    """The same for so many items in a row, counted as they lie in memory."""
    if _COMPILING:
        start = np.int64(array.ctypes.data) + np.int64(first) * array.itemsize
        for address in range(start & -_LINE, start + count * array.itemsize, _LINE):
            _prefetch(address)


def _cached(function: Callable[..., Any], **options: bool) -> Any:
    if not _COMPILING:
        return function
    with keyed_by_source(function):
        dispatcher = numba.njit(
            cache=True, nogil=True, pipeline_class=KernelCompiler, **_OPTIONS, **options
        )(function)
    files = dispatcher._cache

    def load(signature: Any, context: Any) -> Any:
        # Machine code needs only the allocator.
        rtsys.initialize(context)
        try:
            found = files._load_overload(signature, context)
        except Exception:
            # A damaged pickle can raise any error. An empty index lets the next save succeed.
            with suppress(OSError):
                files.flush()
            return None
        # Two processes that save at the same moment can give two signatures one file.
        return found if found and found.signature.args == tuple(signature) else None

    def save(signature: Any, compiled: Any) -> None:
        try:
            files._save_overload(signature, compiled)
        except Exception:
            _note_unsaved()

    files.load_overload, files.save_overload = load, save
    return dispatcher


@cache
def _note_unsaved() -> None:
    progress.note(
        "The compiled loops cannot be saved, so the next run will compile them again. "
        "Set NUMBA_CACHE_DIR to a folder of your own that has room."
    )


class _Compilations(event.Listener):  # type: ignore[misc]
    """Announces the first, and holds off Python's collector, which would double their time.

    numba compiles under a lock, so only one thread is ever here.
    """

    is_announced, depth, was_collecting = False, 0, False

    def on_start(self, compilation: Any) -> None:
        if not _is_ours(compilation):
            return
        if not self.depth:
            self.was_collecting = gc.isenabled()
            gc.disable()
        self.depth += 1
        if not self.is_announced:
            self.is_announced = True
            progress.note("First use: compiling the fast loops. Later runs skip this wait.")

    def on_end(self, compilation: Any) -> None:
        self.depth -= _is_ours(compilation)
        if _is_ours(compilation) and not self.depth and self.was_collecting:
            gc.enable()


def _is_ours(compilation: Any) -> bool:
    return bool(compilation.data["dispatcher"].py_func.__module__.startswith("graphtide."))


event.register("numba:compile", _Compilations())
