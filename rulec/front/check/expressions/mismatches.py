"""What is said when one sort of thing stands where another is needed."""

from rulec import ir
from rulec.front.check.expressions.checker import Checker
from rulec.front.check.names.scope import Symbol
from rulec.front.check.names.values import Other, StateValue, Value, Wanted, sort_of
from rulec.front.diagnostics.report import counted, quoted, with_article
from rulec.front.syntax import tree


def report_mismatch(checker: Checker, node: tree.Argument, found: Value, wanted: Wanted) -> None:
    text = node.span.text
    named = isinstance(node, tree.Name) and node.text not in checker.frame.names
    symbol = checker.scope.peek(text) if named else None
    if symbol and symbol.kind in ("let", "measure", "property"):
        symbol = None
    noun = "a cell" if isinstance(node, tree.At) else with_article(sort_of(found))
    noun = {"a condition": "true or false", "a single state": "a state"}.get(noun, noun)
    if symbol and (wanted != "condition" or isinstance(found, StateValue | Other)):
        noun = with_article(symbol.kind)
    match wanted:
        case "number":
            fix = _number_fix(checker, node, found)
        case "condition":
            fix = _condition_fix(node, found)
        case "single state":
            fix = _state_fix(node, found, symbol)
        case _:
            fix = "a set of states is named with `class`, and an area with `neighbourhood`"
    needed = "a number, a truth or a state" if wanted == "value" else f"a {wanted}"
    code = "wrong-kind" if symbol and wanted != "condition" else "type-mismatch"
    checker.error(code, node.span, f"{quoted(text)} is {noun}, but {needed} is needed here", fix)


def report_arguments(
    checker: Checker, node: tree.Name | tree.Call, wanted: int | str, form: str
) -> None:
    """`form` shows the call as it should be."""
    given = len(node.arguments) if isinstance(node, tree.Call) else 0
    takes = counted(wanted, "argument") if isinstance(wanted, int) else f"{wanted} arguments"
    cause = f"{quoted(form.partition('(')[0])} takes {takes}, but has {given or 'none'}"
    checker.error("bad-call", node.span, cause, f"write {quoted(form)}")


def _is_set(node: tree.Argument, found: Value) -> bool:
    if isinstance(found, Other):
        return found.noun in ("class", "family", "set of states")
    return isinstance(found, StateValue) and not isinstance(node, tree.At)


def _number_fix(checker: Checker, node: tree.Argument, found: Value) -> str:
    text, offers = node.span.text, checker.place.offers
    if isinstance(node, tree.At):
        return "test its state with `is`, or read its level with `level(dx, dy)`"
    if found == Other("event"):
        return f"in a measure or a test, {quoted(f'total({text})')} is how often it happened"
    if isinstance(found, Other) and found.noun == "neighbourhood":
        return f"an area is a second argument, as in `most(level, {text})` or `pick(1, {text})`"
    if isinstance(found, StateValue) and not isinstance(found.result, ir.Constant):
        return f"states are not compared, but a cell can be tested: {quoted(f'at(0, 1) is {text}')}"
    if _is_set(node, found) and offers & {"cell", "world"}:
        of_world = "world" in offers and "pass" not in offers and checker.place.known
        counter = "total" if of_world else "count"
        fix = f"to count its cells, write {quoted(f'{counter}({text})')}"
        if checker.place.adds_cells:
            fix += f"; to add up only at them, {quoted(f'if at(0, 0) is {text} then ... else 0')}"
        return fix
    return "for 1 or 0, write `if ... then 1 else 0`" if sort_of(found) == "condition" else ""


def _condition_fix(node: tree.Argument, found: Value) -> str:
    text = node.span.text
    if isinstance(node, tree.At):
        return f"say what it holds: {quoted(text + ' is ...')}"
    if _is_set(node, found):
        return f"did you mean {quoted(f'count({text}) > 0')}?"
    if isinstance(node, tree.Number) and node.kind == "integer":
        return "to allow several values, write `in {2, 3}`"
    if isinstance(found, ir.Real | ir.Datum):
        return f"did you mean {quoted(f'chance({text})')}?"
    if sort_of(found) == "number":
        return f"compare it with something, as in {quoted(text + ' > 0')}"
    return ""


def _state_fix(node: tree.Argument, found: Value, symbol: Symbol | None) -> str:
    text = node.span.text
    if found == Other("neighbourhood"):
        return f"to count an area's cells, write {quoted(f'sum(1, {text})')}"
    if symbol and isinstance(symbol.value, ir.Family):
        return f"name a member, as in {quoted(f'{text}[{symbol.value.low}]')}"
    if symbol and symbol.kind == "class":
        return "to choose among states, write a change for each: `-> a -> b`"
    if symbol and symbol.kind == "param":
        return f"a weight is followed by a colon and a change: {quoted(f'-> {text}: ...')}"
    if symbol and symbol.kind in ("field", "layer"):
        return f"to assign to it, write {quoted(text + ' = ...')}"
    return ""
