"""Calling LLVM's own functions, which take vectors of one length only."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from llvmlite import ir


def llvm_call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    module = builder.module
    return builder.call(module.globals.get(name) or ir.Function(module, signature, name), arguments)


@lru_cache(maxsize=1024)  # llvmlite makes an object of each lane, and spells each out
def _constant(bits: int, *numbers: int) -> Any:
    return ir.VectorType(ir.IntType(bits), len(numbers))(list(numbers))


def lanes_of(builder: Any, first: Any, lanes: Iterable[int], second: Any = None) -> Any:
    return builder.shuffle_vector(first, second or first, _constant(32, *lanes))


def pieces(builder: Any, vector: Any, lanes: int) -> list[Any]:
    firsts = range(0, vector.type.count, lanes)
    return [lanes_of(builder, vector, range(first, first + lanes)) for first in firsts]


def joined(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [lanes_of(builder, a, range(2 * a.type.count), b) for a, b in pairs]
    return parts[0]


def splat(like: Any, number: int) -> Any:
    return _constant(like.type.element.width, *[number] * like.type.count)
