"""From a module of kernels to object code."""

from collections.abc import Mapping
from typing import Any

import llvmlite.binding as llvm
from numba.core.compiler_lock import global_compiler_lock

from rulec.backends.numba.machine import Target, target_machine
from rulec.backends.numba.target import Compilation
from rulec.base.collector import without_collections


def optimised(namespace: Mapping[str, Any], target: Target, machine: Any) -> Any:
    exports = [
        value
        for value in namespace.values()
        if getattr(value, "linkage", None) == "export" and value.__module__ == namespace["__name__"]
    ]
    with global_compiler_lock, without_collections():
        module = llvm.parse_assembly(str(Compilation(exports, target).module))
    module.triple, module.data_layout = target.triple, str(machine.target_data)
    module.verify()
    # Kernels spell out their vectors, so these passes, and a higher level, would only cost time.
    tuning = llvm.create_pipeline_tuning_options(speed_level=1)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    tuning.loop_unrolling = tuning.loop_interleaving = False
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    return module


def object_code(namespace: Mapping[str, Any], target: Target, prefix: str = "") -> bytes:
    """A linker sees the exports of all modules at once, and tells them apart by `prefix`."""
    machine = target_machine(target)
    module = optimised(namespace, target, machine)
    for function in module.functions if prefix else ():
        if function.name.startswith("rulec_") and function.linkage == llvm.Linkage.external:
            function.name = prefix + function.name.removeprefix("rulec_")
            function.visibility = "hidden"
    return machine.emit_object(module)
