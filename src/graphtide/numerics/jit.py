"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.core import cgutils, event, types
from numba.extending import intrinsic

from graphtide.core import progress
from graphtide.numerics.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Only kernels call these, and the wrappers that Python would need are slow to compile.
_INNER: dict[str, Any] = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_OUTER: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk. No fastmath: likelihoods need ``-inf``."""
    return _cached(numba.njit(**_OUTER)(function))


def bare_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so is spared numba's reference counts on arrays."""
    return _cached(numba.njit(_nrt=False, **_OUTER)(function))


def inlined(function: Function) -> Function:
    """A step of a kernel that allocates nothing. It is compiled into each caller."""
    return _without_literals(numba.njit(forceinline=True, **_INNER)(function))


def subroutine(function: Function) -> Function:
    """A step of a kernel that allocates nothing, and is too long or too rare to inline."""
    return _without_literals(numba.njit(**_INNER)(function))


def _prefetch(_: Any, array: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        view = context.make_array(array)(context, builder, arguments[0])
        index = context.cast(builder, arguments[1], row, types.intp)
        offset = builder.mul(index, builder.extract_value(view.strides, 0))
        address = cgutils.pointer_add(builder, view.data, offset, cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        # For reading, into every level of the cache, as data.
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return types.void(array, row), generate


prefetch: Callable[[Any, int], None] = (
    (lambda array, row: None) if numba.config.DISABLE_JIT else intrinsic(_prefetch)
)
"""Inside a kernel, start to load ``array[row]``, which will soon be needed."""


def _cached(dispatcher: Any) -> Any:
    if not numba.config.DISABLE_JIT:
        dispatcher._cache = KernelCache(dispatcher.py_func)
    return dispatcher


def _without_literals(dispatcher: Any) -> Any:
    """Compile a step once, and not again for each constant that it is called with."""
    if numba.config.DISABLE_JIT:
        return dispatcher
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda arguments, keywords: template(
        [numba.types.unliteral(argument) for argument in arguments], keywords
    )
    return dispatcher


class _FirstCompileNotice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, compilation: Any) -> None:
        ours = compilation.data["dispatcher"].py_func.__module__.startswith("graphtide.")
        if ours and not self.given:
            self.given = True
            progress.note("First use: compiling the fast loops. Later runs skip this wait.")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _FirstCompileNotice())
