"""A numba target for kernels: vector types, C's calling convention, and no Python runtime.

numba's own CPU target spends half a second loading NumPy's implementations, and then optimises
each function on its own. This one loads none, and puts all functions in one LLVM module.
"""

import operator
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import pairwise
from types import FunctionType
from typing import Any, NamedTuple, get_type_hints

from llvmlite import ir
from numba.core import (
    analysis,
    base,
    bytecode,
    cgutils,
    compiler,
    funcdesc,
    interpreter,
    lowering,
    typeinfer,
    types,
    typing,
)
from numba.core import ir as numba_ir
from numba.core.datamodel import models, register_default
from numba.core.errors import TypingError
from numba.core.targetconfig import ConfigStack
from numba.core.typing import builtins, templates

from rulec.backends.numba import primitives
from rulec.backends.numba.machine import Target
from rulec.backends.numba.values import (
    I64,
    NUMBER,
    Module,
    PointerType,
    Value,
    VectorType,
    annotated,
    convert,
    llvm_type,
)
from rulec.base.signals import interrupts_deferred
from rulec.ir import wrapped
from rulec.kir import language


def _plain(kind: Any) -> Any:
    return NUMBER if isinstance(kind, types.Integer) else types.unliteral(kind)


class _Callee(types.Callable, types.Opaque):  # type: ignore[misc]
    """An operator, a primitive, a cast or another kernel."""

    def __init__(self, callee: Any) -> None:
        self.callee = callee
        super().__init__(f"{callee.__name__}@{id(callee):x}")

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return context.resolve_function_type(self, args, kws)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, sig: Any) -> Any:
        return self.callee


register_default(_Callee)(models.OpaqueModel)
_callee = lru_cache(maxsize=512)(_Callee)  # numba is slow to make a type


def _emitter(callee: Any) -> primitives.Emitter | None:
    if isinstance(callee, type) and issubclass(callee, language.Pointer | language.Record):
        return primitives.cast_to(callee)
    return primitives.EMITTERS.get(callee) if callable(callee) else None


@cache
def _emitted_type(callee: Any, arguments: tuple[Any, ...], target: Target) -> Any:
    """An emitter's result type, found by running it on a scratch function."""
    signature = ir.FunctionType(ir.VoidType(), map(llvm_type, arguments))
    scratch = ir.Function(Module(target), signature, "scratch")
    emit = _emitter(callee)
    assert emit
    result = emit(ir.IRBuilder(scratch.append_basic_block()), *map(Value, arguments, scratch.args))
    return result.type if result else types.none


class _Typing(typing.BaseContext):  # type: ignore[misc]
    compilation: "Compilation"

    def refresh(self) -> None:
        """Only `range`, tuples and iteration. Any other template would load numba's CPU target."""
        everything, wanted = templates.builtin_registry, templates.Registry()
        wanted.functions = [f for f in everything.functions if f.__module__ == builtins.__name__]
        wanted.globals = [(value, kind) for value, kind in everything.globals if value is range]
        if not self._registries:
            self.install_registry(wanted)

    def resolve_value_type(self, value: Any) -> Any:
        if isinstance(value, FunctionType) or _emitter(value):
            return _callee(value)
        return super().resolve_value_type(value)

    def resolve_function_type(self, function: Any, args: Any, kws: Any) -> Any:
        if function is operator.getitem:
            function = _callee(function)
        if not isinstance(function, _Callee):
            return super().resolve_function_type(function, args, kws)
        if kws:
            raise TypingError("kernels take no keyword arguments")
        plain, target = tuple(map(_plain, args)), self.compilation.module.target
        if isinstance(function.callee, FunctionType):
            result = _typed(function.callee, plain, target).result
        else:
            result = _emitted_type(function.callee, plain, target)
        return templates.Signature(result, plain, None)

    def resolve_getattr(self, kind: Any, name: str) -> Any:
        if isinstance(kind, PointerType):
            field = language.fields(kind.target).get(name)
            return field and annotated(field)
        return super().resolve_getattr(kind, name)

    def resolve_setattr(self, kind: Any, name: str, value: Any) -> Any:
        field = self.resolve_getattr(kind, name)
        return field and typing.signature(types.none, kind, field)


class _CallingConvention:
    """Results come back in registers, because a kernel cannot raise."""

    def init_call_helper(self, builder: Any) -> None:
        pass

    def return_value(self, builder: Any, value: Any) -> None:
        builder.ret(value)

    def return_user_exc(self, builder: Any, *_: Any, **__: Any) -> None:
        builder.unreachable()


class _Context(base.BaseContext):  # type: ignore[misc]
    call_conv = _CallingConvention()

    def load_additional_registries(self) -> None:
        from numba.cpython import builtins, iterators, numbers, rangeobj, tupleobj  # noqa: F401

    def add_linking_libs(self, libraries: Any) -> None:
        pass

    def cast(self, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
        return value if given is wanted else super().cast(builder, value, given, wanted)

    def subtarget(self, **_: Any) -> "_Context":
        return self

    def get_return_value(self, builder: Any, kind: Any, value: Any) -> Any:
        return value

    def get_function(self, function: Any, signature: Any, _firstcall: bool = True) -> Any:
        if not isinstance(function, _Callee):
            return super().get_function(function, signature, _firstcall)
        emit = _emitter(function.callee)

        def lower(builder: Any, arguments: Any, loc: Any = None) -> Any:
            if not emit:
                callee = self.typing_context.compilation.function(function.callee, signature.args)
                return builder.call(callee.llvm, arguments)
            result = emit(builder, *map(Value, signature.args, arguments))
            return result.llvm if result else self.get_dummy_value()

        return lower

    def get_getattr(self, kind: Any, name: str) -> Any:
        if not isinstance(kind, PointerType):
            return super().get_getattr(kind, name)
        return lambda _, builder, __, record, ___: (
            primitives.get_field(builder, Value(kind, record), name).llvm
        )

    def get_setattr(self, name: str, signature: Any) -> Any:
        def lower(builder: Any, arguments: Any) -> None:
            record, value = map(Value, signature.args, arguments)
            primitives.set_field(builder, record, name, value)

        return lower

    def get_constant_generic(self, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, _Callee):
            return self.get_dummy_value()
        return super().get_constant_generic(builder, kind, value)


class _Lower(lowering.Lower):  # type: ignore[misc]
    function: Any

    def setup_function(self, fndesc: Any) -> None:
        self.entry_block = self.function.append_basic_block("entry")
        self.builder = ir.IRBuilder(self.entry_block)

    def extract_function_arguments(self) -> None:
        self.fnargs = self.function.args

    def _find_singly_assigned_variable(self) -> None:
        """Those assigned once, ahead of every use, need no place in memory."""
        made = [
            (a.target.name, at)
            for at, b in self.blocks.items()
            for a in b.find_insts(numba_ir.Assign)
        ]
        times = Counter(name for name, _ in made)
        homes = {name: at for name, at in made if times[name] == 1 and "phi" not in name}
        ahead = analysis.compute_cfg_from_blocks(self.blocks).dominators()
        for at, block in self.blocks.items():
            for name in {used.name for each in block.body for used in each.list_vars()}:
                if name in homes and (homes[name] > at or homes[name] not in ahead.get(at, ())):
                    del homes[name]
        self._singly_assigned_vars = set(homes)
        self._temporaries: dict[str, Any] = {}

    def lower_block(self, block: Any) -> None:
        for statement in block.body:
            self.loc = statement.loc
            if type(statement) is numba_ir.Assign:  # `lower_inst` would first print it
                name = statement.target.name
                self.storevar(self.lower_assign(self.typeof(name), statement), name)
            else:
                self.lower_inst(statement)

    # numba would look for overloads, for literal operands and for keywords. Kernels have none.

    def lower_binop(self, result: Any, expression: Any, op: Any) -> Any:
        return self._applied(result, expression, _callee(op), (expression.lhs, expression.rhs))

    def lower_call(self, result: Any, expression: Any) -> Any:
        callee = self.typeof(expression.func.name)
        if expression.vararg or not isinstance(callee, _Callee):  # a long call has a tuple
            return super().lower_call(result, expression)
        return self._applied(result, expression, callee, expression.args)

    def _applied(self, result: Any, expression: Any, callee: _Callee, operands: Any) -> Any:
        signature, cast = self.fndesc.calltypes[expression], self.context.cast
        arguments = [
            cast(self.builder, self.loadvar(each.name), self.typeof(each.name), kind)
            for each, kind in zip(operands, signature.args, strict=True)
        ]
        value = self.context.get_function(callee, signature)(self.builder, arguments)
        return cast(self.builder, value, signature.return_type, result)

    # numba's own variables cannot hold an untyped pointer.

    def _slot(self, name: str) -> tuple[Any, Any]:
        kind = self.context.get_value_type(self.typeof(name))
        if name not in self.varmap:
            self.varmap[name] = cgutils.alloca_once(self.builder, kind)
        return self.varmap[name], kind

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if name in self._singly_assigned_vars:
            self._temporaries[name] = value
        else:
            self.builder.store(value, self._slot(name)[0])

    def loadvar(self, name: str) -> Any:
        if name in self._singly_assigned_vars:
            return self._temporaries[name]
        slot, kind = self._slot(name)
        return self.builder.load(slot, typ=kind)

    def debug_print(self, message: str) -> None:
        pass


@cache
def _contexts() -> tuple[_Typing, _Context]:
    with interrupts_deferred():  # these import more of numba
        typer = _Typing()
        target = _Context(typer, "cpu")
        target.refresh()
    return typer, target


def _plain_constants(code: Any) -> None:
    """Make each integer constant an int64. numba would give it a type of its own."""
    for block in code.blocks.values():
        for assign in block.find_insts(numba_ir.Assign):
            constant = assign.value
            known = isinstance(constant, numba_ir.Const | numba_ir.Global)
            if known and isinstance(value := constant.value, int):
                value = value if isinstance(value, bool) else wrapped(value)
                assign.value = numba_ir.Const(value, constant.loc, use_literal_type=False)


def _instructions(identity: Any) -> Any:
    """Without Python 3.11's inline caches, which numba would interpret. They are over half."""
    code = bytecode.ByteCode(func_id=identity)
    kept = [each for each in code if each.opname != "CACHE"]
    if len(kept) < len(code.table):
        for each, following in pairwise(kept):
            each.next = following.offset
        code.table = {each.offset: each for each in kept}
    return code


class _Interpreter(interpreter.Interpreter):  # type: ignore[misc]
    def post_process(self, peepholes: Any, code: Any) -> Any:
        """Only calls and tuples of more than thirty items need these, and they are slow."""
        long = any(instruction.opname == "BUILD_LIST" for instruction in self.bytecode)
        return super().post_process(peepholes, code) if long else code


class _Constraints(typeinfer.ConstraintNetwork):  # type: ignore[misc]
    """numba types each call again in every round, though few have a new type of argument."""

    def __init__(self) -> None:
        super().__init__()
        self._given: dict[Any, list[Any]] = {}

    def propagate(self, inferer: Any) -> list[Any]:
        errors, known = [], inferer.typevars
        for constraint in self.constraints:
            try:
                if isinstance(constraint, typeinfer.CallConstraint):
                    given = [known[each.name].type for each in constraint.args]
                    if self._given.get(constraint) != given:
                        constraint(inferer)
                        self._given[constraint] = given
                else:
                    constraint(inferer)
            except TypingError as error:
                errors.append(TypingError(str(error), loc=constraint.loc))
        return errors


class _Typed(NamedTuple):
    code: Any  # in numba's IR
    typemap: Any
    result: Any
    calltypes: Any


@lru_cache(maxsize=512)  # modules share their helpers
def _typed(source: FunctionType, arguments: tuple[Any, ...], _: Target) -> _Typed:
    identity = bytecode.FunctionIdentity.from_function(source)
    code = _Interpreter(identity).interpret(_instructions(identity))
    _plain_constants(code)
    inferer = typeinfer.TypeInferer(_contexts()[0], code, None)
    inferer.constraints = _Constraints()
    for index, (name, kind) in enumerate(zip(code.arg_names, arguments, strict=True)):
        inferer.seed_argument(name, index, kind)
    inferer.build_constraint()
    inferer.propagate()
    return _Typed(code, *inferer.unify())


class _Function:
    """One kernel, in one module."""

    def __init__(
        self, compilation: "Compilation", source: FunctionType, arguments: tuple[Any, ...]
    ) -> None:
        target = _contexts()[1]
        code, typemap, self.result, calltypes = _typed(source, arguments, compilation.module.target)
        description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            code, typemap, self.result, calltypes, None, False, False, ()
        )
        kinds = [target.get_value_type(kind) for kind in (self.result, *arguments)]
        name = compilation.module.get_unique_name(source.__name__)
        self.llvm = ir.Function(compilation.module, ir.FunctionType(kinds[0], kinds[1:]), name)
        self.llvm.linkage = "internal"
        self.llvm.attributes.add("nounwind")
        linkage = source.__dict__.get("linkage")
        if linkage == "outline":
            self.llvm.attributes.add("noinline")
            self.llvm.attributes.add("cold")  # so that callers keep their registers on other paths
        elif linkage == "inline" or any(
            isinstance(k, VectorType | types.BaseTuple) for k in (self.result, *arguments)
        ):
            self.llvm.attributes.add("alwaysinline")
        lower = _Lower(target, compilation, description, code)
        lower.function = self.llvm
        lower.lower_normal_function(description)


class Compilation:
    """An LLVM module that holds some exports and all that they call."""

    def __init__(self, exports: list[FunctionType], target: Target) -> None:
        self.module = Module(target)
        self._functions: dict[tuple[Callable[..., Any], tuple[Any, ...]], _Function] = {}
        _contexts()[0].compilation = self
        with ConfigStack().enter(compiler.Flags()):
            for source in exports:
                self._export(source)
        if target.linked and "windows" in target.triple:  # which walks a stack only by such tables
            for function in self.module.functions:
                if not function.is_declaration:
                    function.attributes.add("uwtable")

    def create_ir_module(self, name: str) -> Any:
        """What numba's lowering asks of a library."""
        return self.module

    def function(self, source: FunctionType, arguments: tuple[Any, ...]) -> _Function:
        if (source, arguments) not in self._functions:
            self._functions[source, arguments] = _Function(self, source, arguments)
        return self._functions[source, arguments]

    def _export(self, source: FunctionType) -> None:
        hints = get_type_hints(source)
        kinds = tuple(annotated(hint) for name, hint in hints.items() if name != "return")
        inner = self.function(source, kinds)
        signature = ir.FunctionType(I64, map(llvm_type, kinds))
        entry = ir.Function(self.module, signature, f"rulec_{source.__name__}")
        entry.attributes.add("nounwind")
        builder = ir.IRBuilder(entry.append_basic_block())
        result = Value(_plain(inner.result), builder.call(inner.llvm, entry.args))
        builder.ret(I64(0) if result.type == types.none else convert(builder, result, NUMBER))
