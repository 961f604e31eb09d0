"""Functions as numba source. A user's text gets in only as a comment or as a sanitised name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, assert_never

from rulec.base.errors import printable
from rulec.kir import language
from rulec.kir.expressions import Expression, Load, Number, Operation, Variable
from rulec.kir.operations import Op, Type
from rulec.kir.statements import Assign, For, Function, If, Jump, Statement, Store, While

_CASTS: dict[Type, Any] = {"mask": language.every, "bool": bool, "int": int, "float": float}
_INFIX = {op for op in Op if not op[0].isalpha()}
_LOOSE = {*_INFIX, Op.CHOICE}  # as operands, these need brackets
_CALLED = {op: getattr(language, op) for op in Op if hasattr(language, op)}
_INDENT = " " * 4


def identifier(prefix: str, number: int, name: str) -> str:
    """Unique by its number; the name is only there to be read."""
    return f"{prefix}_{number}_{re.sub('[^A-Za-z0-9]+', '_', name)[:40]}".rstrip("_")


def module_text(title: str, exports: Iterable[Function]) -> str:
    """A whole module: the exports, and the functions, imports and constants that they use."""
    printer = _Printer()
    for function in exports:
        printer.function(function)
    imports = sorted(printer.imports.items())
    head = [f"from {home} import {', '.join(sorted(names))}" for home, names in imports]
    constants = [f"{name} = {value}" for name, value in sorted(printer.constants.items())]
    return "\n".join([*_comment(title), *head, "", *constants, *printer.lines]) + "\n"


def _comment(text: str) -> list[str]:
    return [f"# {line}".rstrip() for line in printable(text).split("\n")] if text else []


def _names(variables: Iterable[Variable]) -> str:
    return ", ".join([variable.name for variable in variables])


class _Printer:
    def __init__(self) -> None:
        self.imports: dict[str, set[str]] = defaultdict(set)
        self.constants: dict[str, int] = {}
        self.lines: list[str] = []
        self._printed: set[Function] = set()

    def function(self, function: Function) -> str:
        if function.source:  # a hand-written kernel is numba source already
            return self._imported(function.source)
        if function not in self._printed:
            self._printed.add(function)
            head, parameters = [], _names((*function.given, *function.inherited))
            if function.linkage != "inline":
                head = [f"@{self._imported(getattr(language, function.linkage))}"]
            if function.linkage == "export":
                parameters = ", ".join(f"{v.name}: {self._type(v.type)}" for v in function.given)
            head.append(f"def {function.name}({parameters}):")
            body = self._block([*function.body, Jump.RETURN], function, _INDENT)
            self.lines += ["", "", *_comment(function.comment), *head, *body]
        return function.name

    def _imported(self, thing: Any) -> str:
        if thing.__module__ != "builtins":
            self.imports[thing.__module__].add(thing.__name__)
        return thing.__name__

    def _type(self, type: Type) -> str:
        """The name of what casts to it."""
        if isinstance(type, str):
            return self._imported(_CASTS.get(type) or getattr(language, type))
        return self._imported(type)

    def _block(self, body: Sequence[Statement], function: Function, indent: str) -> list[str]:
        lines: list[str] = []
        for statement in body:
            match statement:
                case Assign():
                    targets = f"{_names(statement.targets)} = " if statement.targets else ""
                    head = targets + self._text(statement.value)
                case Store(plane, value):
                    head = f"{self._imported(language.store)}({plane.name}, {self._text(value)})"
                case If(condition):
                    head = f"if {self._text(condition)}:"
                case For(variable, ends):
                    head = f"for {variable.name} in range({', '.join(map(self._text, ends))}):"
                case While(condition):
                    head = f"while {self._text(condition)}:"
                case Jump():
                    results = function.results if statement == Jump.RETURN else ()
                    head = f"{statement} {_names(results)}".rstrip()
                case _:
                    assert_never(statement)
            lines.append(indent + head)
            if isinstance(statement, (For, While)):
                lines += self._block(statement.body, function, indent + _INDENT)
            elif isinstance(statement, If):
                lines += self._block(statement.then, function, indent + _INDENT)
                if statement.otherwise:
                    lines.append(f"{indent}else:")
                    lines += self._block(statement.otherwise, function, indent + _INDENT)
        return lines or [f"{indent}pass"]

    def _text(self, value: Expression) -> str:
        if isinstance(value, Variable):
            return value.name
        if isinstance(value, Operation):
            return self._operation(value)
        if isinstance(value, Number):
            if value.name:
                self.constants[value.name] = value.value
            is_long = value.type == "int" and value.value > 1 << 32
            return value.name or (hex if is_long else repr)(value.value)
        if isinstance(value, Load):
            return f"{self._imported(language.load)}({self._text(value.address)})"
        arguments = map(self._text, (*value.operands, *value.function.inherited))
        return f"{self.function(value.function)}({', '.join(arguments)})"

    def _operation(self, value: Operation) -> str:
        op, operands = value.op, value.operands
        if op in _INFIX and len(operands) > 1:
            return f" {op} ".join(map(self._operand, operands))
        if primitive := _CALLED.get(op):
            return f"{self._imported(primitive)}({', '.join(map(self._text, operands))})"
        match op, operands:
            case Op.CAST, (only,):
                return f"{self._type(value.type)}({self._text(only)})"
            case ((Op.ITEM | Op.SET_ITEM), (pointer, index, *new)):
                return " = ".join(
                    [f"{self._operand(pointer)}[{self._text(index)}]", *map(self._text, new)]
                )
            case ((Op.FIELD | Op.SET_FIELD), (record, Number(_, name), *new)):
                return " = ".join([f"{self._operand(record)}.{name}", *map(self._text, new)])
            case ((Op.NEGATE | Op.INVERT), (only,)):
                return ("-" if op == Op.NEGATE else "~") + self._operand(only)
            case Op.CHOICE, _:
                return "{1} if {0} else {2}".format(*map(self._operand, operands))
        return f"{op}({', '.join(map(self._text, operands))})"

    def _operand(self, value: Expression) -> str:
        if isinstance(value, Variable):
            return value.name
        is_loose = isinstance(value, Operation) and value.op in _LOOSE and len(value.operands) > 1
        return f"({self._text(value)})" if is_loose else self._text(value)
