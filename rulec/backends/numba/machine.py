"""The processor that code is compiled for, and machine code loaded into this process."""

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numpy as np
from numpy.typing import NDArray

_WITHOUT_AVX = ("corei7-avx", "core-avx-i", "sandybridge", "ivybridge", "nocona")  # as in numba


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str
    lanes: int = 32  # the cells in a vector
    linked: bool = False  # its code goes to a linker, and is never loaded into this process


@cache
def host() -> Target:
    """This machine, as numba's variables describe it. numba itself is too slow to load."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, cpu = llvm.get_process_triple(), os.environ.get("NUMBA_CPU_NAME", "host")
    features = os.environ.get("NUMBA_CPU_FEATURES")
    if features is None:
        features = "" if cpu.lower() == "generic" else _own_features(cpu)
    if triple.startswith("x86_64"):  # or LLVM aborts on a name that it does not know
        features = f"+64bit,{features}".rstrip(",")
    lanes = lanes_for(triple, features)
    return Target(triple, llvm.get_host_cpu_name() if cpu == "host" else cpu, features, lanes)


def lanes_for(triple: str, features: str) -> int:
    present = set(features.split(","))
    if triple.startswith("x86") and "+avx2" not in present:
        return 16  # LLVM takes a mask that is wider than a register apart, lane by lane
    # Processors with AVX-512 but without VBMI slow their clock to run it.
    return 64 if {"+avx512bw", "+avx512vbmi"} <= present else 32


def _own_features(cpu: str) -> str:
    """Each is switched on or off, so a name alone never asks for what this machine lacks."""
    try:
        features = llvm.get_host_cpu_features()
    except RuntimeError:
        return ""
    avx = cpu not in _WITHOUT_AVX
    with suppress(KeyError, ValueError):
        avx = bool(int(os.environ["NUMBA_ENABLE_AVX"]))
    if not avx:
        features.update({name: False for name in features if name.startswith("avx")})
    return features.flatten()


def target_machine(target: Target) -> Any:
    host()  # which registers the processor with LLVM
    triple, cpu, features = target[:3]
    if target.linked:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        return llvm.Target.from_triple(triple).create_target_machine(
            cpu, features, opt=2, reloc="pic", codemodel="small"
        )
    relocation = "static" if triple.startswith("x86") else "default"
    return llvm.Target.from_triple(triple).create_target_machine(
        cpu, features, opt=2, reloc=relocation, codemodel="jitdefault", jit=True
    )


@cache
def _prototype(arguments: int) -> Any:
    return ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arguments)


class Library:
    """The exports of one compiled module. Its code is unloaded when it is collected."""

    def __init__(self, object_code: bytes) -> None:
        empty = llvm.parse_assembly("")
        self._engine = llvm.create_mcjit_compiler(empty, target_machine(host()))
        self._engine.remove_module(empty)  # which it would compile, for longer than loading takes
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_code))
        self._engine.finalize_object()
        self._addresses: dict[str, int] = {}

    def address(self, name: str) -> int:
        """For a kernel's `call`."""
        if name not in self._addresses:
            if not (address := self._engine.get_function_address(f"rulec_{name}")):
                raise LookupError(f"no export is named {name}")
            self._addresses[name] = address
        return self._addresses[name]

    def function(self, name: str, arguments: int) -> Callable[..., int]:
        """As `call`, for numbers only, and quicker. It is good while the library lives."""
        return _prototype(arguments)(self.address(name))

    def call(self, name: str, *arguments: int | NDArray[Any]) -> int:
        """Run an export, without the GIL. An array stands for the address of its first item."""
        numbers = [a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments]
        return self.function(name, len(numbers))(*numbers)
