"""Writing out `let`s, their arguments and measures at the place of use.

Each is first tried out on its own, so that a mistake in it is reported there, and once.
"""

from rulec import ir
from rulec.front.check.expressions import carried, cells, choices
from rulec.front.check.expressions.checker import Checker
from rulec.front.check.expressions.mismatches import report_arguments
from rulec.front.check.names import places
from rulec.front.check.names.bindings import Argument, Frame, Let, Outcome
from rulec.front.check.names.values import StateValue, Value, Wanted
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import tree


def try_out(checker: Checker, let: Let) -> Value | None:
    scope, is_measure = checker.scope, isinstance(let.node, tree.Measure)
    unknown: dict[str, Argument | Let] = {}
    # The trial has a checker of its own, so that it uses up no numbers of draws.
    trial = type(checker)(
        scope, places.measure(scope.states.every) if is_measure else places.trial()
    )
    errors, parts = scope.mistakes, scope.budget.parts
    for name in let.parameters:
        if name.text in unknown:
            cause = f"{quoted(name.text)} is already an argument of this `let`"
            scope.error_once("duplicate", name.span, cause, "give one of them another name")
        unknown[name.text] = Argument(None, let.home, trial.place)
    trial.frame = Frame(unknown or let.home.names)
    let.status = "on trial"
    try:
        found = trial.value(let.node.value, "number" if is_measure else "value")
    finally:
        let.status = "broken"
    if scope.mistakes == errors:
        let.status = "sound"
    scope.budget.parts = parts
    if is_measure:
        scope.warn_of_divisions(trial.divisions, "in a measure")
    return found


def use(checker: Checker, let: Let, node: tree.Name | tree.Call) -> Value | None:
    scope, name = checker.scope, let.node.name.text
    given = node.arguments if isinstance(node, tree.Call) else ()
    scope.budget.grow()
    scope.budget.descend()
    if let.status == "on trial":
        cause = f"{quoted(name)} is defined by itself"
        fix = "a value that depends on its earlier self is a `field` or a `layer`"
        if let.axis is not None:
            fix = "give the pair names that its choice does not use, as in `let (i, j) = ...`"
        checker.error("circular", node.span, cause, fix)
    elif let.status == "untried":
        try_out(checker, let)
    found = None
    if let.status != "sound":
        scope.mistakes += 1
    elif let.axis is not None and name in ("dx", "dy") and checker.place.has_offsets:
        cause = f"here {quoted(name)} could mean the `let`, or the offset of each cell of the area"
        fix = "give the pair other names, as in `let (i, j) = ...`"
        checker.error("duplicate", node.span, cause, fix)
    elif len(given) != len(let.parameters):
        _report_arguments(checker, let, node)
    else:
        pairs = zip(let.parameters, given, strict=True)
        arguments = {
            name.text: Argument(text, checker.frame, checker.place) for name, text in pairs
        }
        frame = Frame({**arguments} or let.home.names, checker.frame.use or node)
        home = checker.place.home
        if home and let.outcomes is not None and isinstance(node, tree.Name):
            found = checker.within(home, _written_out, checker, let.node.value, frame, let.outcomes)
            found = carried.from_own_cell(checker, node, _named_part(let, found))
        else:
            found = _named_part(let, _written_out(checker, let.node.value, frame, let.outcomes))
        if isinstance(let.node, tree.Measure) and isinstance(found, ir.Node):
            checker.measures.append(ir.Measure(name, found, node.span))
        for argument in arguments.values():
            if not argument.used:
                _try_unused(checker, argument)
    scope.budget.depth -= 1
    return found


def _named_part(let: Let, value: Value | None) -> Value | None:
    if let.axis is not None and isinstance(value, ir.Choice):
        return choices.component(value, let.axis)
    return value


def at_offset(checker: Checker, let: Let, node: tree.Call) -> Value | None:
    """The value that a top-level `let` without arguments has at another cell."""
    if not checker.may_use("cell", node.span.text, node.span):
        return None
    cell = cells.aim(checker, tree.Offset(node.span, *node.arguments))  # type: ignore[arg-type]
    if cell is None:
        return None
    found = checker.within(checker.place.shifted(cell.offsets), use, checker, let, node.function)

    def shifted(value: ir.Node) -> ir.Node:
        if ir.kind_of(value) == "truth":
            return ir.apply("==", shifted(ir.apply("if", value, ir.ONE, ir.ZERO)), ir.ONE)
        if isinstance(value, ir.Uniform):
            return value
        return cell.read(lambda offset: ir.Over("+", value, (offset,)))

    if isinstance(found, StateValue):
        return StateValue(shifted(found.result), shifted(found.sought))
    return shifted(found) if isinstance(found, ir.Node) else None


def argument(checker: Checker, name: tree.Name, given: Argument, wanted: Wanted) -> Value | None:
    given.used = True
    if given.node is None:
        return None
    found = _written_out(checker, given.node, given.frame, given.outcomes, wanted)
    if checker.place.depth > given.place.depth and "cell" in given.place.offers:
        carried.note(checker, name, found)
    return found


def _written_out(
    checker: Checker,
    node: tree.Argument,
    frame: Frame,
    outcomes: dict[places.Place, Outcome] | None,
    wanted: Wanted = "value",
) -> Value | None:
    budget, place = checker.scope.budget, checker.place
    if outcomes and place in outcomes and not place.is_constant:
        outcome = outcomes[place]
        budget.grow(outcome.parts)
        budget.reach(budget.depth + outcome.height)
        checker.divisions += outcome.divisions
        checker.needs += 1
        return outcome.value
    parts, deepest, mark = budget.parts, budget.mark(), len(checker.divisions)
    found = checker.within(frame, checker.value, node, wanted)
    height = budget.height(deepest)
    budget.grow()
    if outcomes is not None:
        outcomes[place] = Outcome(found, budget.parts - parts, height, checker.divisions[mark:])
    return found


def _try_unused(checker: Checker, given: Argument) -> None:
    """Checks an argument that is never used, since a misspelt name in it is still a mistake."""
    trial = type(checker)(checker.scope, places.trial())
    trial.frame = given.frame
    if given.node and not isinstance(given.node, tree.Range | tree.Offset):
        trial.value(given.node, "anything")


def _report_arguments(checker: Checker, let: Let, node: tree.Name | tree.Call) -> None:
    name = let.node.name.text
    if let.parameters:
        form = f"{name}({', '.join(parameter.text for parameter in let.parameters)})"
        report_arguments(checker, node, len(let.parameters), form)
    else:
        fix = f"to read it at another cell, write {quoted(name + '(dx, dy)')}"
        if isinstance(let.node, tree.Measure):
            fix = "a measure is of the whole world"
        elif let.outcomes is not None:
            fix = "only a `let` outside the rules can be read at an offset"
        checker.error("bad-call", node.span, f"{quoted(name)} takes no arguments", fix)
