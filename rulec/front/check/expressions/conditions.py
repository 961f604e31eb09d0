"""Checking comparisons and the other truths."""

from rulec import ir
from rulec.front.check.expressions import carried, cells, sets
from rulec.front.check.expressions.checker import Checker
from rulec.front.check.names.scope import complete
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import limits, tree


def logic(checker: Checker, node: tree.Logic) -> ir.Node | None:
    operands = complete([checker.condition(operand) for operand in node.operands])
    return None if operands is None else ir.joined(node.operator, operands)


def compare(checker: Checker, node: tree.Compare) -> ir.Node | None:
    if isinstance(node.left, tree.At) and isinstance(node.right, tree.Name | tree.At | tree.Call):
        cell, state = node.left.span.text, node.right.span.text
        negation = "!" if isinstance(node.right, tree.Name) else ""
        meant = f"{cell} is {state}"
        if node.operator == "!=":
            meant = f"{cell} is !{state}" if negation else f"not {meant}"
        cause = f"`{node.operator}` compares numbers, and a cell's state is tested with `is`"
        checker.error("type-mismatch", node.span, cause, f"write {quoted(meant)}")
        return None
    mistakes = checker.scope.mistakes
    left = checker.number(node.left)
    # Two states that are compared are one mistake.
    if checker.scope.mistakes > mistakes:
        checker.value(node.right, "anything")
        return None
    right = checker.number(node.right)
    if left is None or right is None:
        return None
    is_nan_test = ir.kind_of(left) == "real" and node.left.span.text == node.right.span.text
    if not (is_nan_test and node.operator in ("==", "!=")):
        carried.compared(checker, node.span, [left], [right], scaled=True)
    return ir.Apply(node.operator, ir.alike(left, right))


def within(checker: Checker, node: tree.Within) -> ir.Node | None:
    if isinstance(node.value, tree.At):
        cause = "`in` compares numbers, and a cell's state is tested with `is`"
        checker.error("type-mismatch", node.span, cause, "as in `at(0, 1) is sand | water`")
        return None
    numbers = [checker.number(node.value)]
    for choice in node.choices:
        if isinstance(choice, tree.Range):
            numbers += checker.number(choice.low), checker.number(choice.high)
        else:
            numbers += [checker.number(choice)] * 2
    if (operands := complete(numbers)) is None:
        return None
    carried.compared(checker, node.span, operands[:1], operands[1:], scaled=True)
    found = ir.Apply("in", ir.alike(*operands))
    return ir.opposite(found) if node.negated else found


def is_(checker: Checker, node: tree.Is) -> ir.Node | None:
    if not checker.may_use("cell", "at", node.cell.span):
        return None
    aim, sought = cells.aim(checker, node.cell.offset), sets.sought(checker, node.states)
    if aim is None or sought is None:
        return None
    if isinstance(sought, int):
        return aim.read(lambda offset: ir.Is(offset, sought))
    state = aim.read(ir.Read)
    carried.compared(checker, node.span, [state], [sought])
    return ir.apply("==", state, sought)


def moved(checker: Checker, node: tree.Moved) -> ir.Node | None:
    name, marks = node.name, checker.scope.marks
    if not checker.may_use("pass", "moved", node.span):
        return None
    if not checker.scope.find(name, ("pass",), "pass"):
        return None
    if checker.place.known is None:
        return ir.Moved(0)  # a `let` that is only tried out takes no mark
    if name.text not in checker.passes:
        cause = f"{quoted(name.text)} leaves no marks here, as a pass in a scene keeps its own"
        fix = "put both passes inside one, or keep what has moved in a field"
        checker.error("not-available", name.span, cause, fix)
    elif name.text not in marks and len(marks) == limits.MARKED_PASSES:
        cause = f"`moved` names more passes than the limit of {limits.MARKED_PASSES}"
        fix = "put several passes inside one, and name that"
        checker.error("limit", name.span, cause, fix)
    return ir.Moved(marks.setdefault(name.text, len(marks)))
