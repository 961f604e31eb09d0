"""The numba types of kernels, and conversions between their LLVM values."""

from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import types
from numba.core.datamodel import models, register_default
from numba.core.errors import TypingError

from rulec.backends.numba.machine import Target
from rulec.kir import language

NUMBER, TRUTH, FLOAT = types.int64, types.boolean, types.float64
I32, I64, POINTER = ir.IntType(32), ir.IntType(64), ir.PointerType()
_FLOATS = {32: ir.FloatType(), 64: ir.DoubleType()}


class Module(ir.Module):  # type: ignore[misc]
    def __init__(self, target: Target) -> None:
        super().__init__("kernels")
        self.target = target


class VectorType(types.Type):  # type: ignore[misc]
    """With one bit a lane, it is a mask."""

    def __init__(self, bits: int, lanes: int, signed: bool = False, real: bool = False) -> None:
        self.bits, self.lanes, self.signed, self.real = bits, lanes, signed, real
        super().__init__(f"{'f' if real else 'i' if signed else 'u'}{bits}x{lanes}")


class PointerType(types.Type):  # type: ignore[misc]
    def __init__(self, target: type[language.Pointer | language.Record]) -> None:
        self.target: Any = target
        super().__init__(f"{target.__module__}.{target.__name__}")


def llvm_type(kind: Any) -> Any:
    if isinstance(kind, VectorType):
        return ir.VectorType(_FLOATS[kind.bits] if kind.real else ir.IntType(kind.bits), kind.lanes)
    if isinstance(kind, PointerType):
        return POINTER
    return ir.IntType(1) if kind == TRUTH else _FLOATS[64] if kind == FLOAT else I64


@register_default(VectorType)
@register_default(PointerType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, llvm_type(kind))


def annotated(annotation: type) -> Any:
    """The type of a record's field, or of an export's parameter."""
    return NUMBER if annotation is int else PointerType(annotation)


class Value(NamedTuple):
    type: Any
    llvm: Any


def number(value: int) -> Value:
    return Value(NUMBER, I64(value))


def is_signed(kind: Any) -> bool:
    return kind == NUMBER or (isinstance(kind, VectorType) and kind.signed)


def is_real(kind: Any) -> bool:
    return kind == FLOAT or (isinstance(kind, VectorType) and kind.real)


def _bits(kind: Any) -> int:
    return kind.bits if isinstance(kind, VectorType) else 1 if kind == TRUTH else 64


class _Zeros(ir.Constant):  # type: ignore[misc]
    """In one word. llvmlite would spell out each lane, which is most of a module's text."""

    def __init__(self, kind: Any) -> None:
        self.type, self.constant = kind, ()

    def _get_reference(self) -> str:
        return "zeroinitializer"


def convert(builder: Any, value: Value, kind: Any) -> Any:
    """`value` as `kind`: resized, and repeated in every lane if it is not yet a vector."""
    if value.type == kind:
        return value.llvm
    if isinstance(value.type, PointerType):
        return value.llvm if isinstance(kind, PointerType) else builder.ptrtoint(value.llvm, I64)
    if isinstance(kind, PointerType):
        return builder.inttoptr(value.llvm, POINTER)
    wanted = llvm_type(kind)
    spread = isinstance(kind, VectorType) and not isinstance(value.type, VectorType)
    result, resized = value.llvm, wanted.element if spread else wanted
    signed = is_signed(kind if is_real(value.type) else value.type)
    if is_real(value.type) != is_real(kind):
        names = ("sitofp", "uitofp") if is_real(kind) else ("fptosi", "fptoui")
        result = getattr(builder, names[not signed])(result, resized)
    elif _bits(value.type) > _bits(kind):
        result = (builder.fptrunc if is_real(kind) else builder.trunc)(result, resized)
    elif _bits(value.type) < _bits(kind):
        result = (builder.fpext if is_real(kind) else builder.sext if signed else builder.zext)(
            result, resized
        )
    if not spread:
        return result
    first = builder.insert_element(_Zeros(wanted), result, I32(0))
    return builder.shuffle_vector(first, first, _Zeros(ir.VectorType(I32, kind.lanes)))


def unify(builder: Any, left: Value, right: Value) -> tuple[Any, Any, Any]:
    """The type that two operands share, and both as that type."""
    vectors = {side.type for side in (left, right) if isinstance(side.type, VectorType)}
    if len(vectors) > 1:
        raise TypingError(f"{left.type} and {right.type} do not mix")
    both = {left.type, right.type}
    kind = (
        (vectors or both).pop() if vectors or len(both) == 1 else FLOAT if FLOAT in both else NUMBER
    )
    return kind, convert(builder, left, kind), convert(builder, right, kind)


def llvm_suffix(kind: Any) -> str:
    if not isinstance(kind, VectorType):
        return "f64" if kind == FLOAT else "i64"
    return f"v{kind.lanes}{'f' if kind.real else 'i'}{kind.bits}"
