"""Functions as numba source. A user's text gets in only as a comment or as a sanitised name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, assert_never

from rulec.base.errors import printable
from rulec.kir import language
from rulec.kir.expressions import Call, Expression, Load, Number, Operation, Variable
from rulec.kir.operations import Op, Type
from rulec.kir.statements import Assign, For, Function, If, Jump, Statement, Store, While

_CASTS: dict[Type, Any] = {"mask": language.every, "bool": bool, "int": int, "float": float}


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
    return ", ".join(variable.name for variable in variables)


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
            body = list(self._block([*function.body, Jump.RETURN], function))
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

    def _block(self, body: Sequence[Statement], function: Function) -> Iterator[str]:
        lines = [line for statement in body for line in self._statement(statement, function)]
        return (f"    {line}" for line in lines or ["pass"])

    def _statement(self, statement: Statement, function: Function) -> Iterator[str]:
        match statement:
            case Assign(targets, value):
                yield f"{_names(targets)} = {self._text(value)}" if targets else self._text(value)
            case Store(plane, value):
                yield f"{self._imported(language.store)}({plane.name}, {self._text(value)})"
            case If(condition, then, otherwise):
                yield from (f"if {self._text(condition)}:", *self._block(then, function))
                yield from ("else:", *self._block(otherwise, function)) if otherwise else ()
            case For(variable, ends, body):
                yield f"for {variable.name} in range({', '.join(map(self._text, ends))}):"
                yield from self._block(body, function)
            case While(condition, body):
                yield from (f"while {self._text(condition)}:", *self._block(body, function))
            case Jump():
                results = function.results if statement == Jump.RETURN else ()
                yield f"{statement} {_names(results)}".rstrip()
            case _:
                assert_never(statement)

    def _text(self, value: Expression) -> str:
        match value:
            case Number(number, name):
                if name:
                    self.constants[name] = number
                return name or (
                    hex(number) if value.type == "int" and number > 1 << 32 else repr(number)
                )
            case Variable(name):
                return name
            case Load(_, address):
                return f"{self._imported(language.load)}({self._text(address)})"
            case Call(function, operands):
                arguments = map(self._text, (*operands, *function.inherited))
                return f"{self.function(function)}({', '.join(arguments)})"
            case Operation():
                return self._operation(value)
        assert_never(value)

    def _operation(self, value: Operation) -> str:
        match op := value.op, operands := value.operands:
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
        if _is_infix(value):
            return f" {op} ".join(map(self._operand, operands))
        if op == Op.CAST:
            name = self._type(value.type)
        else:
            name = self._imported(getattr(language, op)) if hasattr(language, op) else op
        return f"{name}({', '.join(map(self._text, operands))})"

    def _operand(self, value: Expression) -> str:
        return f"({self._text(value)})" if _is_infix(value) else self._text(value)


def _is_infix(value: Expression) -> bool:
    if not isinstance(value, Operation) or len(value.operands) < 2:
        return False
    return value.op == Op.CHOICE or not value.op[0].isalpha()
