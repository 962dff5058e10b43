"""numba's compiler, without the work that it would do twice.

numba optimises each function three times and assembles it, and then does so again inside each
caller. Here a step, which Python never calls, is only tidied, and a kernel is optimised once.
"""

from typing import Any

from llvmlite import binding
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import NopythonRewrites
from numba.core.typing.templates import infer_global
from numba.core.untyped_passes import InlineClosureLikes

_FOR_NEW_ARRAYS = (InlineClosureLikes, NopythonRewrites)
"""These passes serve comprehensions and expressions of whole arrays."""


def register_step(function: Any, **options: Any) -> None:
    """Let kernels call this function, which allocates nothing."""
    options |= {"nopython": True, "no_cpython_wrapper": True, "_nrt": False}
    # numba's type holds the step only weakly.
    function.step = _Step(function, targetoptions=options, pipeline_class=_StepCompiler)
    infer_global(function, types.Dispatcher(function.step))


class _Step(CPUDispatcher):  # type: ignore[misc]
    """Takes every signed number as 64 bits, or it would be compiled anew for each constant."""

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        return super().get_call_template(tuple(map(_widened, arguments)), keywords)


def _widened(argument: Any) -> Any:
    plain = types.unliteral(argument)
    return types.int64 if isinstance(plain, types.Integer) and plain.signed else plain


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            # This one only unpacks Python's arguments, once a call.
            if function.name.startswith("_ZN7cpython"):
                function.attributes.update({"noinline", "optnone"})
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _StepLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return self

    def set_env(self, name: str, environment: Any) -> None:
        """A step reads no Python objects."""


class KernelCompiler(Compiler):  # type: ignore[misc]
    library = _KernelLibrary

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        if not self.state.flags.nrt:
            pipeline.passes = [each for each in pipeline.passes if each[0] not in _FOR_NEW_ARRAYS]
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _StepCompiler(KernelCompiler):
    library = _StepLibrary
