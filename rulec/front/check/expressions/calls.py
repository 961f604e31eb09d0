"""Checking a name in an expression, with or without arguments, by what it turns out to be."""

from collections.abc import Callable

from rulec import ir
from rulec.front.check.expressions import arithmetic, cells, chances, choices, lets, lookups, sums
from rulec.front.check.expressions.checker import Checker
from rulec.front.check.expressions.mismatches import report_arguments
from rulec.front.check.names import built_ins, values
from rulec.front.check.names.bindings import Argument, Let
from rulec.front.check.names.places import Need
from rulec.front.check.names.scope import Property, Symbol, line_of
from rulec.front.check.names.values import OWN_CELL, Other, Value, Wanted
from rulec.front.diagnostics.report import quoted, with_article
from rulec.front.syntax import tree

# The built-in functions with checks of their own. All others are plain functions of numbers.
_SPECIAL: dict[str, tuple[Need | None, Callable[[Checker, tree.Call, str], Value | None]]] = {
    "sum": (None, sums.over),
    "least": (None, sums.over),
    "most": (None, sums.over),
    "best": ("cell", choices.choice),
    "pick": ("cell", choices.choice),
    "own": ("asker", sums.own),
    "span": ("cell", cells.span),
    "waits": ("pass", cells.waits),
    "random": ("draw", chances.random),
    "normal": ("draw", chances.normal),
    "noise": ("noise", chances.noise),
}


def named(checker: Checker, node: tree.Name | tree.Call, wanted: Wanted) -> Value | None:
    name = node.function if isinstance(node, tree.Call) else node
    local = checker.frame.names.get(name.text)
    if isinstance(local, Argument):
        if isinstance(node, tree.Name):
            return lets.argument(checker, node, local, wanted)
        passed, frame = checker.resolved(name)
        if not isinstance(passed, tree.Name):
            if passed:
                cause = f"{quoted(passed.span.text)} takes no arguments"
                fix = "only a property, a field, a layer or a `let` is read at an offset"
                checker.error("bad-call", node.span, cause, fix)
            return None
        name, local = passed, frame.names.get(passed.text)
    if isinstance(local, Let):
        local.uses.append(name.span)
        return lets.use(checker, local, node)
    symbol = checker.scope.declared(name)
    # A state cannot be called, so a material named `log` leaves the logarithm alone.
    is_function = isinstance(node, tree.Call) and name.text in built_ins.FORMS
    if symbol and not (is_function and symbol.kind == "state"):
        checker.scope.note_use(symbol, name)
        return _declared(checker, symbol, node)
    if name.text not in built_ins.NAMES:
        checker.scope.note_unknown(name, wanted, isinstance(node, tree.Call), checker.frame.names)
        return None
    if name.text in built_ins.AREAS:
        return Other("neighbourhood")
    if name.text in built_ins.VARIABLES:
        if isinstance(node, tree.Name):
            return cells.variable(checker, name.text, node.span)
        report_arguments(checker, node, "no", name.text)
        return None
    if not isinstance(node, tree.Call) or not _has_its_arguments(name.text, node):
        _report_form(checker, name.text, node)
        return None
    if name.text == "lookup":
        return lookups.lookup(checker, node)
    need, check = _SPECIAL.get(name.text, (None, arithmetic.function))
    if need and not checker.may_use(need, name.text, node.span):
        return None
    return check(checker, node, name.text)


def _has_its_arguments(name: str, node: tree.Call) -> bool:
    form = built_ins.FORMS[name]
    if form.endswith("()"):
        return not node.arguments
    if "..." in form:
        return len(node.arguments) >= form.count(",")
    return 0 <= form.count(",") + 1 - len(node.arguments) <= form.count("[")


def _report_form(checker: Checker, name: str, node: tree.Name | tree.Call) -> None:
    form = built_ins.FORMS[name]
    most, whole_form = form.count(",") + 1, form.replace("[", "").replace("]", "")
    if isinstance(node, tree.Name):
        fix = f"the function is written {quoted('random()' if name == 'random' else whole_form)}"
        if name not in checker.scope.unknown.suppressed:
            checker.scope.unknown.note(node, "", "number", (), fix)
    elif name == "normal":
        fix = "write `mean + deviation * normal()`"
        checker.error("bad-call", node.span, "`normal` takes no arguments", fix)
    else:
        least = most - max(form.count("["), 1)
        fewer = f"{least} {'or' if least == most - 1 else 'to'} {'more' if '...' in form else most}"
        report_arguments(checker, node, fewer if "[" in form or "..." in form else most, whole_form)


def _declared(checker: Checker, symbol: Symbol, node: tree.Name | tree.Call) -> Value | None:
    value, kind = symbol.value, symbol.kind
    given = len(node.arguments) if isinstance(node, tree.Call) else None
    # A call that does not fit the declared name was probably meant for the built-in that it hides.
    hides = given is not None and symbol.name in built_ins.FORMS
    if isinstance(value, Let) and kind == "let" and given == 2 and not value.parameters:
        assert isinstance(node, tree.Call)
        return lets.at_offset(checker, value, node)
    if isinstance(value, Let) and (value.parameters or not hides):
        may_use = kind == "let" or checker.may_use("world", symbol.name, node.span)
        return lets.use(checker, value, node) if may_use else None
    if kind in ("property", "field", "layer") and (given == 2 or not hides):
        return _read(checker, symbol, node)
    if isinstance(node, tree.Call):
        _report_not_a_function(checker, symbol, node)
        return None
    if symbol.name in checker.scope.unknown.suppressed and kind != "param":
        return None
    if kind == "state":
        # A state that has an error, or no number yet, still has the type of a state.
        return values.state(value.bit_length() - 1 if isinstance(value, int) else ir.EMPTY)
    if kind != "param":
        return Other(kind)
    return param(checker, value) if isinstance(value, ir.Param) else None


def param(checker: Checker, value: ir.Param) -> ir.Node:
    if value.kind == "integer":
        return ir.Constant(int(value.value))
    number = ir.rounded(value.value)
    checker.scope.params.uses += checker.place.folds
    if not checker.place.folds or checker.keeps_params:
        return ir.Datum(value.name, number, ir.converted(value.formula))
    checker.scope.params.compile_in(value.formula)
    return ir.real(number)


def _read(checker: Checker, symbol: Symbol, node: tree.Name | tree.Call) -> Value | None:
    if not checker.may_use("cell", symbol.name, node.span):
        return None
    cell: values.Aim | None = OWN_CELL
    if isinstance(node, tree.Call):
        if len(node.arguments) != 2:
            cause = f"{quoted(symbol.name)} is read at an offset, which is two numbers"
            fix = f"write {quoted(symbol.name + '(dx, dy)')}, or the name alone for the own cell"
            checker.error("bad-call", node.span, cause, fix)
            return None
        cell = cells.aim(checker, tree.Offset(node.span, *node.arguments))  # type: ignore[arg-type]
    held = symbol.value
    return cells.read(held, cell) if cell and isinstance(held, ir.Quantity | Property) else None


def _report_not_a_function(checker: Checker, symbol: Symbol, node: tree.Call) -> None:
    name, fix = symbol.name, ""
    if name in checker.scope.unknown.suppressed:
        return
    cause = f"{quoted(name)} is {with_article(symbol.kind)}, and takes no arguments"
    if name in built_ins.FORMS:
        cause = f"{quoted(name)} is declared on {line_of(symbol.span, node.span)}"
        cause += ", which hides the built-in function"
        fix = "declare it under another name"
    elif symbol.kind == "family":
        fix = f"an index stands in square brackets, as in {quoted(name + '[1]')}"
    elif symbol.kind in ("state", "class") and len(node.arguments) == 2:
        offset = node.span.text[len(node.function.span.text) :].strip()
        fix = f"to test a cell, write {quoted(f'at{offset} is {name}')}"
        if checker.place.name == "a rule":
            fix += f", and to put one there, {quoted(f'set {offset} {name}')}"
    elif symbol.kind == "param":
        fix = "to multiply, write `*`"
    checker.error("wrong-kind", node.span, cause, fix)
