"""A world of the runtime, in this process: its memory, its kernels and its formulas."""

import ctypes
import mmap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rulec import ir
from rulec.backends.numba import cache
from rulec.backends.numba.machine import Library, Target
from rulec.base.errors import RulecError
from rulec.base.memory import require_memory
from rulec.base.signals import interrupts_deferred
from rulec.blueprint.blueprint import Blueprint, Fields
from rulec.blueprint.segment import Address, Kernel, Segment
from rulec.kernels.runtime import setup
from rulec.kernels.runtime.records import NO_MEMORY, World
from rulec.kernels.tiles.layout import Grid
from rulec.kir.language import record_at
from rulec.lower.data import Formula, packed

_HUGE = 1 << 22  # bytes, from which NumPy asks for huge pages, where one touch takes 2 MiB
_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


def callback_address(function: Any) -> int:
    """`ctypes.cast` would make a cycle, which keeps a dropped world's memory until a collection."""
    return ctypes.c_void_p.from_address(ctypes.addressof(function)).value or 0


def unit_of(kernel: Kernel, path: str, target: Target) -> cache.Unit:
    """What has to be compiled for it. `path` is that of the rules."""
    if kernel.part:
        return cache.source_unit(path, kernel.part.source, target)
    return cache.module_unit(kernel.function.__module__, target)


def world_units(
    blueprint: Blueprint, target: Target, needs: Sequence[Any], *parts: Callable[[Segment], Fields]
) -> list[cache.Unit]:
    """What a Binding would load, with these parts attached."""
    segment = Segment()
    segment.fill(Address(0), World, blueprint.core(segment, is_sized=True))
    for part in parts:
        segment.fill(Address(0), World, part(segment))
    kernels = [*_compiled(segment), *map(Kernel, needs)]
    return list(dict.fromkeys(unit_of(each, blueprint.program.path, target) for each in kernels))


def _compiled(segment: Segment) -> list[Kernel]:
    return [each for each in segment.kernels if not isinstance(each.function, str)]


class _Heap:
    """The runtime's memory is NumPy's, so it goes with the world, and arrays can look into it."""

    def __init__(self, what: str, has_regions: bool) -> None:
        self.what, self.besides = what, 0  # what needs the memory, and how much more it will
        self.blocks: dict[int, NDArray[np.uint8]] = {}
        self.failure: BaseException | None = None
        self.is_sparse = False  # most of the next blocks will stay untouched
        self._has_regions = has_regions  # which reserve room for a piece in every cell

    def allocate(self, size: int) -> int:
        try:
            # The first block is the segment. A refusal that waits for the planes can count them.
            require_memory(size + self.besides * bool(self.blocks), self.what)
            if (self.is_sparse or self._has_regions) and size >= _HUGE:
                block = np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), np.uint8)
            else:
                block = np.zeros(size, np.uint8)
        except BaseException as error:  # none can pass through a kernel
            self.failure = error
            return 0
        self.blocks[address := block.ctypes.data] = block
        return address

    def release(self, address: int) -> int:
        del self.blocks[address]
        return 0

    def block_of(self, address: int) -> int:
        return max(start for start in self.blocks if start <= address)

    def array(self, address: int, dtype: DTypeLike, count: int) -> NDArray[Any]:
        start = self.block_of(address)
        return np.frombuffer(self.blocks[start], dtype, count, address - start)


class _Formulas:
    """Python works them out itself, since a few numbers are never worth compiling."""

    def __init__(self, params: Sequence[ir.Param]) -> None:
        self._numbers = {each.name: number for number, each in enumerate(params)}
        self._written = [float(each.value) for each in params]
        self.values: Any = self._written  # of the params, in the world's memory once it has any
        # For each param: the formulas that read it, and the bytes that they write to.
        self._readers: list[list[tuple[Formula, Any, NDArray[np.uint8]]]] = [[] for _ in params]
        self._leaves: dict[ir.Given, int] = {}

    def add(self, segment: Segment, memory: NDArray[np.uint8]) -> None:
        for formula, rows in segment.formulas.items():
            places: dict[tuple[int, ...], list[int]] = {}
            for place, *inputs in rows:
                places.setdefault(tuple(inputs), []).append(place)
            spread = np.arange(formula.size) * formula.step
            targets = [(inputs, np.add.outer(firsts, spread)) for inputs, firsts in places.items()]
            leaves = {
                each: self._numbers[str(each.name)]
                for each in ir.givens(formula.node)
                if each.kind == "double"
            }
            self._leaves |= leaves
            for number in set(leaves.values()):
                self._readers[number].append((formula, targets, memory))

    def work_out(self, _: int = 0, since: Sequence[float] | None = None) -> int:
        """Those that read a param whose value is not as it was."""
        before, self._written = since or self._written, [*self.values]
        given: dict[ir.Node, float] = {
            leaf: self._written[number] for leaf, number in self._leaves.items()
        }
        found: dict[ir.Node, Any] = {}
        for readers, old, new in zip(self._readers, before, self._written, strict=True):
            for formula, targets, memory in readers if old != new else ():
                kind = ir.kind_of(formula.node)
                for inputs, places in targets:
                    own = dict(zip(formula.inputs, inputs, strict=True))
                    value = ir.worked_out(formula.node, given | own, None if own else found)
                    data = packed(value, kind).to_bytes(8, "little", signed=True)
                    memory[places] = np.frombuffer(data, np.uint8, formula.size)
        return 0


class Binding:
    def __init__(
        self,
        blueprint: Blueprint,
        target: Target,
        seed: int,
        threads: int,
        needs: Sequence[Any] = (),
    ) -> None:
        """It `needs` these exports at once, so they are compiled along with the rules."""
        self.blueprint, self._target, self._in_parallel = blueprint, target, threads > 1
        program, segment = blueprint.program, Segment()
        has_regions = any(s.members for each in blueprint.plan.passes for s in each.surveys)
        self.heap = heap = _Heap("a {}x{} world".format(*program.size), has_regions)
        self._formulas, self._errors = _Formulas(program.params), segment.errors
        host = heap.allocate, heap.release, self._formulas.work_out
        self._host = {function.__name__: _Callback(function) for function in host}
        self._functions: dict[Any, Callable[..., int]] = {}
        self._libraries: set[Library] = set()
        segment.fill(Address(0), World, blueprint.core(segment, threads, is_sized=True))
        kernels, result = self._linked(segment, [setup.create, *needs]), np.zeros(1, np.int64)
        # A finite world's start is painted at a byte a cell before it is copied in.
        heap.besides = 0 if program.edges.infinite else program.size[0] * program.size[1]
        self.require(
            setup.create, segment.words(), kernels, *program.size, ir.wrapped(seed), result
        )
        self.address, heap.besides = int(result[0]), 0
        self.world = record_at(World, self.address)
        self.grid = record_at(Grid, self.world.grid)
        self._formulas.values = heap.array(self.world.values, np.float64, len(program.params)).data
        self._formulas.add(segment, heap.array(self.address, np.uint8, -1))

    def _linked(self, segment: Segment, needs: Sequence[Any]) -> NDArray[np.int64]:
        """The address of each of the segment's kernels."""
        wanted = [*_compiled(segment), *map(Kernel, needs)]
        units = [unit_of(each, self.blueprint.program.path, self._target) for each in wanted]
        libraries = dict(zip(wanted, cache.load(units, in_parallel=self._in_parallel), strict=True))
        self._libraries.update(libraries.values())
        for each in needs:
            self._functions[each] = libraries[Kernel(each)].function(
                each.__name__, each.__code__.co_argcount
            )

        found = (
            libraries[each].address(each.name)
            if each in libraries
            else callback_address(self._host[each.name])
            for each in segment.kernels
        )
        return np.fromiter(found, np.int64)

    def attach(self, part: Callable[[Segment], Fields], *needs: Any) -> None:
        """Add one of the blueprint's parts to the world."""
        fields = part(segment := Segment())
        segment.fill(Address(0), World, fields)
        kernels = self._linked(segment, needs)
        with interrupts_deferred():
            if not (address := self.call(setup.load_segment, segment.words(), kernels)):
                raise self._failure(NO_MEMORY)
            self._formulas.add(segment, self.heap.array(address, np.uint8, -1))
            self._formulas.work_out(since=[float(p.value) for p in self.blueprint.program.params])
            for name in fields:
                setattr(self.world, name, getattr(record_at(World, address), name))

    def __getitem__(self, export: Any) -> Callable[..., int]:
        """A kernel as a function of numbers. The first use of its module may compile it."""
        if export not in self._functions:
            self._linked(Segment(), [export])
        return self._functions[export]

    def call(self, export: Any, *arguments: int | NDArray[Any]) -> int:
        """An array stands for the address of its first item."""
        return self[export](*(a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments))

    def attempt(self, export: Any, *arguments: int | NDArray[Any]) -> int:
        """For an export that may call back, where Ctrl-C would be lost."""
        self[export]  # compiling can be interrupted, and so comes first
        self.heap.failure = None
        with interrupts_deferred():
            return self.call(export, *arguments)

    def require(self, export: Any, *arguments: int | NDArray[Any]) -> None:
        if error := self.attempt(export, *arguments):
            raise self._failure(error)

    def _failure(self, error: int) -> BaseException:
        failure, self.heap.failure = self.heap.failure, None
        return failure or RulecError(self._errors[error])
