"""Functions and their statements. Every call is copied in, unless its function says otherwise."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, assert_never

from rulec.backends.wasm.encoding import Signature, ValueType, module_bytes, of_words, unsigned
from rulec.backends.wasm.graph import Block, Edge, Graph, Label, Node
from rulec.backends.wasm.operations import Operations
from rulec.backends.wasm.vectors import Value, registers
from rulec.kir.expressions import Call, Expression, Load, Number, Operation, Variable
from rulec.kir.operations import LANE_BITS, Op, Type
from rulec.kir.printer import module_text
from rulec.kir.statements import Assign, For, Function, If, Jump, Statement, Store, While

_Variables: TypeAlias = dict[str, Value]
_Way: TypeAlias = tuple[Edge, _Variables]
_Code: TypeAlias = tuple[int, bytes]  # the number of a function's signature, and its code
# For each function: the numbers that its code has for other functions and signatures, and the code.
Kept: TypeAlias = dict[Function | str, tuple[dict[Function | Signature, int], _Code]]
_SCALARS: dict[Type, ValueType] = {"int": "i64", "float": "f64"}


def compile_module(
    imports: Mapping[str, int],
    table: Sequence[Function],
    exports: Mapping[str, Function],
    data: bytes,
    each_round: Sequence[Statement] = (),
    kept: Kept | None = None,
) -> bytes:
    """`imports` has the number of arguments of each. All arguments and results are i64.

    A kernel's `call` reaches the imports as 1, 2 and so on, and after them the `table`.
    `each_round` ends each round of any loop that holds another. Modules that share `kept` take
    from it the functions that they have in common, and must have the same `each_round`.
    """
    module = _Module(len(imports), each_round, kept)
    kinds = (module.signature_number(of_words(count)) for count in imports.values())
    imported = list(zip(imports, kinds, strict=True))
    named = {name: module.add(function) for name, function in exports.items()}
    slots = [*range(len(imports)), *map(module.add, table)]
    return module_bytes(list(module.signatures), imported, module.codes, slots, named, data)


def _value_types(*types: Type) -> tuple[ValueType, ...]:
    found: list[ValueType] = []
    for type in types:
        found += ["v128"] * registers(type) if type in LANE_BITS else [_SCALARS.get(type, "i32")]
    return tuple(found)


class _Module:
    def __init__(self, imports: int, each_round: Sequence[Statement], kept: Kept | None) -> None:
        self.codes: list[_Code] = []
        self.signatures: dict[Signature, int] = {}
        self.each_round, self._kept, self._imports = each_round, kept, imports
        self._functions: list[Function] = []
        self._numbers: dict[Function, int] = {}
        self._named: dict[Function | Signature, int] = {}  # by the function under way

    def add(self, function: Function) -> int:
        """Compiles it and all that it calls, so that no later function changes their numbers."""
        number = self.number_of(function)
        while len(self.codes) < len(self._functions):
            self.codes.append(self._code(self._functions[len(self.codes)]))
        return number

    def _code(self, function: Function) -> _Code:
        if self._kept is None:
            return _Compiler(self).function(function)
        key = function if function.source else re.sub(r"(?m)^#.*", "", module_text("", [function]))
        if key in self._kept:
            named, code = self._kept[key]
            if all(self._number(each) == number for each, number in named.items()):
                return code
        self._named = {}
        code = _Compiler(self).function(function)
        self._kept[key] = dict(self._named), code
        return code

    def _number(self, of: Function | Signature) -> int:
        return self.number_of(of) if isinstance(of, Function) else self.signature_number(of)

    def number_of(self, function: Function) -> int:
        if function not in self._numbers:
            self._numbers[function] = self._imports + len(self._functions)
            self._functions.append(function)
        return self._named.setdefault(function, self._numbers[function])

    def signature_number(self, signature: Signature) -> int:
        number = self.signatures.setdefault(signature, len(self.signatures))
        return self._named.setdefault(signature, number)


@dataclass
class _Exit:
    """Where a kind of jump goes, and the ways that lead there so far."""

    block: Block
    label: Label = field(default_factory=Label)
    ways: list[_Way] = field(default_factory=list)
    start: int = 0  # the first item of the block that holds a jump


class _Compiler:
    """Of one function. A variable stands for the value that it was last given."""

    def __init__(self, module: _Module) -> None:
        self._module = module
        self._variables: _Variables = {}
        self._exits: dict[Jump, _Exit] = {}
        self._is_reached = True
        self._loops = 0  # that have been begun

    def function(self, function: Function) -> _Code:
        is_export, parameters = function.linkage == "export", (*function.given, *function.inherited)
        types: list[Type] = ["int" if is_export else each.type for each in parameters]
        self._graph = graph = Graph(given := _value_types(*types))
        self._operations = operations = Operations(graph, self._module.signature_number)
        pairs = zip(_grouped(graph.parameters, types), parameters, strict=True)
        results = self._copied_in(function, [operations.cast(v, each.type) for v, each in pairs])
        if is_export:
            results = [operations.cast([*results, operations.constant(0, "int")][0], "int")]
        graph.effect("", *self._flat(results))
        signature = given, _value_types(*(each.type for each in results))
        return self._module.signature_number(signature), graph.code()

    def _flat(self, values: Sequence[Value]) -> list[Node]:
        narrow = self._operations.vectors.mask_of_width
        return [n for v in values for n in (narrow(v.parts, 8) if v.type == "mask" else v.parts)]

    def _call(self, call: Call) -> list[Value]:
        function = call.function
        arguments = [self._value(each) for each in (*call.operands, *function.inherited)]
        if function.linkage == "inline":
            return self._copied_in(function, arguments)
        types, number = [each.type for each in function.results], self._module.number_of(function)
        if function.linkage == "export":
            arguments, types = [self._operations.cast(each, "int") for each in arguments], ["int"]
        operands, gives = self._flat(arguments), _value_types(*types)
        nodes = self._graph.effect("call", *operands, immediate=unsigned(number), gives=gives)
        return list(_grouped(nodes, types))

    def _copied_in(self, function: Function, arguments: Sequence[Value]) -> list[Value]:
        outer, parameters = self._variables, (*function.given, *function.inherited)
        self._variables = {each.name: v for each, v in zip(parameters, arguments, strict=True)}
        body = function.body[:-1] if function.body[-1:] == [Jump.RETURN] else function.body
        names = [each.name for each in function.results]
        self._until(Jump.RETURN, lambda: self._block(body), names)
        results, self._variables = [self._variables[name] for name in names], outer
        return results

    def _until(
        self, jump: Jump, write: Callable[[], None], kept: Sequence[str] | None = None
    ) -> None:
        """That kind of jump comes to the end of what is written."""
        outer = self._exits
        self._exits = outer | {jump: (end := _Exit(self._graph.block))}
        write()
        self._exits = outer
        if end.ways:
            ways = [*end.ways, *self._way_out()]
            self._graph.enclose(end.start, end.label)
            for each in outer.values():
                each.start = min(each.start, end.start) if each.block is end.block else each.start
            self._join(ways, kept)

    def _way_out(self, target: Label | None = None) -> list[_Way]:
        return [(self._graph.edge(target), self._variables)] if self._is_reached else []

    def _jump(self, jump: Jump) -> None:
        end = self._exits[jump]
        end.start = end.start if end.ways else len(end.block.items)
        end.ways += self._way_out(end.label)
        self._is_reached = False

    def _join(self, ways: Sequence[_Way], kept: Sequence[str] | None = None) -> None:
        """A variable that differs between the ways becomes a local, which each of them sets."""
        self._is_reached = bool(ways)
        if not ways:
            return
        (_, first), *others = ways
        self._variables, depth = {}, self._graph.depth
        leaves_loop = any(edge.depth > depth for edge, _ in ways)
        for name in first if kept is None else kept:
            value = first[name]
            for _, variables in others:
                if variables.get(name) is not value:
                    break
            else:
                if not (leaves_loop and any(part.depth > depth for part in value.parts)):
                    self._variables[name] = value
                    continue
            if all(name in variables for _, variables in others):
                self._variables[name] = local = self._local([v[name] for _, v in ways])
                for edge, variables in ways:
                    self._move(edge, local, variables[name])

    def _local(self, values: Sequence[Value]) -> Value:
        """One that can hold any of them."""
        parts = min((each.parts for each in values), key=len)
        return Value(values[0].type, [self._graph.local(part.type) for part in parts])

    def _move(self, edge: Edge, local: Value, value: Value) -> None:
        parts = value.parts
        if len(parts) != len(local.parts):
            with self._graph.on(edge):
                bits = 8 * len(local.parts) // registers("mask")
                parts = self._operations.vectors.mask_of_width(parts, bits)
        for to, part in zip(local.parts, parts, strict=True):
            self._graph.move(edge, to, part)

    def _block(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            if not self._is_reached:
                return
            match statement:
                case Assign(targets, value):
                    values = self._call(value) if isinstance(value, Call) else [self._value(value)]
                    for target, each in zip(targets, values, strict=False):
                        self._variables[target.name] = each
                case If(condition, then, otherwise):
                    self._branch(self._value(condition), then, otherwise)
                case Store(plane, value):
                    self._operations.apply(
                        Op.STORE, [*map(self._value, (plane.pointer, value))], "none"
                    )
                case For() | While():
                    self._until(Jump.BREAK, lambda loop=statement: self._loop(loop))  # type: ignore[misc]
                case Jump():
                    self._jump(statement)
                case _:
                    assert_never(statement)

    def _branch(
        self, condition: Value, then: Sequence[Statement], otherwise: Sequence[Statement]
    ) -> None:
        (truth,) = self._operations.cast(condition, "bool").parts
        if truth.constant is not None:
            self._block(then if truth.constant else otherwise)
            return
        before, blocks, ways = self._variables, (Block(), Block()), []
        for block, statements in zip(blocks, (then, otherwise), strict=True):
            self._variables, self._is_reached = dict(before), True
            with self._graph.inside(block):
                self._block(statements)
                ways += self._way_out()
        self._graph.add_conditional(truth, *blocks)
        self._join(ways)

    def _loop(self, loop: For | While) -> None:
        graph, head, step = self._graph, Label(is_loop=True), []
        if isinstance(loop, For):
            # The ends are worked out once, and the body cannot change the count.
            count, stop, stride = (
                Variable(f"{name} {graph.depth}") for name in ("count", "stop", "stride")
            )
            ends = [Number(0), *loop.range] if len(loop.range) == 1 else [*loop.range]
            for variable, end in zip((count, stop, stride), [*ends, Number(1)], strict=False):
                self._variables[variable.name] = self._operations.cast(self._value(end), "int")
            falls = (self._variables[stride.name].parts[0].constant or 0) < 0
            step = [Assign((count,), count + stride)]
            loop = While(
                count > stop if falls else count < stop,
                [Assign((loop.variable,), count), *loop.body],
            )
        self._loops += 1
        entry, before, loops = graph.edge(), self._variables, self._loops
        changing = [
            name for name in dict.fromkeys(_assigned([*loop.body, *step])) if name in before
        ]
        with graph.loop(head):
            carried = {name: self._local([before[name]]) for name in changing}
            for name, local in carried.items():
                self._move(entry, local, before[name])
                for part in local.parts:
                    part.block = head.body
            self._variables = before | carried
            self._branch(self._value(loop.condition), [], [Jump.BREAK])
            self._until(Jump.CONTINUE, lambda: self._block(loop.body))
            self._block([*step, *(self._module.each_round if self._loops > loops else ())])
            for edge, variables in self._way_out(head):
                for name, local in carried.items():
                    self._move(edge, local, variables[name])
        self._is_reached = False

    def _value(self, value: Expression) -> Value:
        match value:
            case Variable():
                return self._variables[value.name]
            case Operation():
                if value.op == Op.CHOICE and not all(map(_is_harmless, value.operands[1:])):
                    return self._choice(value)
                return self._operations.apply(
                    value.op, [*map(self._value, value.operands)], value.type
                )
            case Number():
                return self._operations.constant(value.value, value.type)
            case Load():
                return self._operations.apply(Op.LOAD, [self._value(value.address)], value.type)
            case Call():
                return self._call(value)[0]
        assert_never(value)

    def _choice(self, choice: Operation) -> Value:
        condition, *options = choice.operands
        chosen = Variable("chosen value", choice.type)
        then, otherwise = (
            [Assign((chosen,), Operation(Op.CAST, (v,), choice.type))] for v in options
        )
        self._branch(self._value(condition), then, otherwise)
        return self._variables.pop(chosen.name)


def _grouped(nodes: Sequence[Node], types: Sequence[Type]) -> Iterator[Value]:
    rest = iter(nodes)
    return (Value(type, [next(rest) for _ in _value_types(type)]) for type in types)


def _is_harmless(value: Expression) -> bool:
    """Whether it may be worked out where it is not wanted, which saves a branch."""
    if isinstance(value, Operation):
        is_plain = value.op in (
            "+",
            "-",
            "&",
            "|",
            "<<",
            "==",
            "!=",
            "<",
            "<=",
            ">",
            ">=",
            "negate",
        )
        return is_plain and all(map(_is_harmless, value.operands))
    return isinstance(value, Number | Variable)


def _assigned(statements: Sequence[Statement]) -> Iterator[str]:
    for statement in statements:
        if isinstance(statement, Assign):
            yield from (target.name for target in statement.targets)
        elif isinstance(statement, If):
            yield from _assigned([*statement.then, *statement.otherwise])
        elif isinstance(statement, For | While):
            yield from [statement.variable.name] if isinstance(statement, For) else []
            yield from _assigned(statement.body)
