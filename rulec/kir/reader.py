"""Reading a hand-written kernel into the IR, once for each tuple of argument types."""

import ast
import builtins
import linecache
from collections.abc import Sequence
from functools import cache, reduce
from types import FunctionType
from typing import Any, get_type_hints

from rulec.kir.expressions import Call, Expression, Operation, Variable, cast, operand, operation
from rulec.kir.language import Pointer, Primitive, Record
from rulec.kir.operations import Op, Type, annotated
from rulec.kir.statements import Assign, Body, Function, Jump, While

_OPERATORS: dict[type, Op] = {
    ast.Add: Op.ADD, ast.Sub: Op.SUBTRACT, ast.Mult: Op.MULTIPLY, ast.Div: Op.DIVIDE,
    ast.FloorDiv: Op.QUOTIENT, ast.Mod: Op.REMAINDER, ast.BitAnd: Op.AND, ast.BitOr: Op.OR,
    ast.BitXor: Op.XOR, ast.LShift: Op.SHIFT_LEFT, ast.RShift: Op.SHIFT_RIGHT, ast.Eq: Op.EQUAL,
    ast.NotEq: Op.UNEQUAL, ast.Lt: Op.LESS, ast.LtE: Op.AT_MOST, ast.Gt: Op.GREATER,
    ast.GtE: Op.AT_LEAST,
}  # fmt: skip
_CASTS: dict[str, Any] = {"every": "mask", "address": "int"}  # the others have their type's name


def called(function: Any, operands: Sequence[Any]) -> Expression:
    """Among the operands of a hand-written kernel may be other kernels, for it to call."""
    if isinstance(function, FunctionType):
        kinds = tuple(each if isinstance(each, FunctionType) else each.type for each in operands)
        function = _read(function, kinds)
        operands = [each for each in operands if not isinstance(each, FunctionType)]
    if isinstance(function, Function):
        results = function.results
        return Call(function, tuple(operands), results[0].type if len(results) == 1 else "none")
    if isinstance(function, type) and issubclass(function, Pointer | Record):
        return cast(function, *operands)
    name = function.__name__
    if isinstance(function, type) or (isinstance(function, Primitive) and function.is_cast):
        return cast(_CASTS.get(name, name), *operands)
    return operation(Op(name), *operands)


def exported(kernel: Any) -> Function:
    """An entry point, whose annotations give the types of its arguments."""
    hints = get_type_hints(kernel)
    types: Any = tuple(annotated(hint) for name, hint in hints.items() if name != "return")
    return _read(kernel, types)


@cache
def _definitions(path: str) -> dict[str, ast.FunctionDef]:
    tree = ast.parse("".join(linecache.getlines(path)))
    return {each.name: each for each in tree.body if isinstance(each, ast.FunctionDef)}


@cache
def _read(kernel: FunctionType, kinds: tuple[Type | FunctionType, ...]) -> Function:
    definition = _definitions(kernel.__code__.co_filename)[kernel.__name__]
    reader = _Reader(kernel)
    for parameter, kind in zip(definition.args.args, kinds, strict=True):
        is_kernel = isinstance(kind, FunctionType)
        reader.names[parameter.arg] = kind if is_kernel else Variable(parameter.arg, kind)  # type: ignore[arg-type]
    given = [each for each in reader.names.values() if isinstance(each, Variable)]
    reader.block(definition.body)
    linkage = kernel.__dict__.get("linkage", "inline")
    body, results = reader.body.statements, reader.results
    return Function(kernel.__name__, body, given, results, linkage=linkage, source=kernel)


def _truth(value: Expression) -> Expression:
    return cast("bool", value)


class _Reader:
    """A variable keeps the type of the first value that it is given."""

    def __init__(self, kernel: FunctionType) -> None:
        self._kernel = kernel
        self.body = Body()
        self.names: dict[str, Any] = {}
        self.results: list[Variable] = []

    def block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            try:
                self._statement(statement)
            except (TypeError, LookupError, ValueError) as error:
                error.add_note(f"at {self._kernel.__code__.co_filename}:{statement.lineno}")
                raise

    def _statement(self, statement: ast.stmt) -> None:
        body = self.body
        match statement:
            case ast.Assign(targets, value):
                values = self._values(value, keep=len(targets) > 1)
                for target in targets:
                    places = target.elts if isinstance(target, ast.Tuple) else [target]
                    for place, each in zip(places, values, strict=True):
                        self._assign(place, each)
            case ast.AugAssign(target, operator, value):
                self._assign(target, self._value(ast.BinOp(target, operator, value)))
            case ast.If(test, then, otherwise):
                with body.when(_truth(self._value(test))):
                    self.block(then)
                with body.otherwise():
                    self.block(otherwise)
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), ends), inner, []):
                ends_read = [cast("int", self._value(end)) for end in ends]
                with body.loop(self.names.setdefault(name, Variable(name)), *ends_read):
                    self.block(inner)
            case ast.While(test, inner, []):
                body.statements.append(loop := While(_truth(self._value(test)), []))
                with body.inside(loop.body):
                    self.block(inner)
            case ast.Return(value):
                values = self._values(value) if value else []
                self.results = self.results or [
                    Variable(f"result {n}", each.type) for n, each in enumerate(values)
                ]
                for result, each in zip(self.results, values, strict=True):
                    self._set(result, each)
                body.statements.append(Jump.RETURN)
            case ast.Break() | ast.Continue():
                body.statements.append(Jump[type(statement).__name__.upper()])
            case ast.Expr(ast.Call() as call):
                body.do(self._value(call))
            case ast.Expr(ast.Constant(str())):
                pass
            case _:
                raise TypeError(f"a kernel cannot have `{ast.unparse(statement)}`")

    def _values(self, node: ast.expr, keep: bool = False) -> Sequence[Expression]:
        """Of a tuple, or of one value. Several are all worked out before any is assigned."""
        values = list(map(self._value, node.elts if isinstance(node, ast.Tuple) else [node]))
        if isinstance(call := values[0], Call) and len(results := call.function.results) > 1:
            kept = [Variable(self.body.fresh_name("part "), each.type) for each in results]
            self.body.statements.append(Assign(tuple(kept), call))
            return kept
        if keep or len(values) > 1:
            return [self.body.new(self.body.fresh_name("part "), each) for each in values]
        return values

    def _set(self, variable: Variable, value: Expression) -> None:
        widens = (variable.type, value.type) == ("int", "bool")
        self.body.set(variable, cast("int", value) if widens else value)

    def _assign(self, place: ast.expr, value: Expression) -> None:
        match place:
            case ast.Name(name):
                self._set(self.names.setdefault(name, Variable(name, value.type)), value)
            case ast.Subscript(pointer, index):
                self.body.do(operation(Op.SET_ITEM, *map(self._value, (pointer, index)), value))
            case _:
                field = self._value(place)
                assert isinstance(field, Operation)
                self.body.do(operation(Op.SET_FIELD, *field.operands, cast(field.type, value)))

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name):
                if name in self.names:
                    return self.names[name]
                found = self._kernel.__globals__.get(name, vars(builtins).get(name))
                return operand(found) if isinstance(found, int | float) else found
            case ast.Constant(int() | float() as number):
                return operand(number)
            case ast.Attribute(record, name):
                return self._value(record).dot(name)
            case ast.BinOp(left, operator, right):
                return operation(_OPERATORS[type(operator)], self._value(left), self._value(right))
            case ast.Subscript(pointer, index):
                return self._value(pointer)[self._value(index)]
            case ast.Call(function, arguments, []):
                return called(self._value(function), list(map(self._value, arguments)))
            case ast.Compare(first, operators, others):
                sides = list(map(self._value, (first, *others)))
                ops = (_OPERATORS[type(each)] for each in operators)
                return reduce(_both, map(operation, ops, sides, sides[1:]))
            case ast.BoolOp(operator, parts):
                join = _both if isinstance(operator, ast.And) else _either
                return reduce(join, (_truth(self._value(part)) for part in parts))
            case ast.IfExp(test, then, otherwise):
                branches = self._value(then), self._value(otherwise)
                return operation(Op.CHOICE, _truth(self._value(test)), *branches)
            case ast.UnaryOp(ast.Not(), inner):
                return ~_truth(self._value(inner))
            case ast.UnaryOp(ast.UAdd(), inner):
                return cast("int", self._value(inner))
            case ast.UnaryOp(operator, inner):
                return (
                    -self._value(inner) if isinstance(operator, ast.USub) else ~self._value(inner)
                )
        raise TypeError(f"a kernel cannot have `{ast.unparse(node)}`")


def _both(first: Expression, second: Expression) -> Expression:
    return operation(Op.CHOICE, first, second, False)


def _either(first: Expression, second: Expression) -> Expression:
    return operation(Op.CHOICE, first, True, second)
