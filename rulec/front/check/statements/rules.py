"""Checking rules and sends."""

from rulec import ir
from rulec.analysis import reach
from rulec.analysis.intervals import Knowledge
from rulec.front.check.expressions import cells, lets
from rulec.front.check.expressions.dispatch import Expressions
from rulec.front.check.names import built_ins, places
from rulec.front.check.names.bindings import Frame, Let, Outcome
from rulec.front.check.names.scope import Scope, Symbol, complete
from rulec.front.check.statements.changes import changeable, check_change
from rulec.front.check.statements.pictures import check_picture
from rulec.front.check.statements.symmetry import images, send_images
from rulec.front.check.statements.weights import check_weights
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import limits, tree


def check_rule(checker: Expressions, node: tree.Rule) -> ir.Rule | None:
    """The rule, or None if it has an error or needs a class that has no members."""
    scope, empty_uses = checker.scope, checker.scope.empty_uses
    anything = places.anything(scope.states.every)
    with scope.params.watching(node.span):
        checker.frame, checker.place = Frame({}), places.constant()
        if node.lets:
            _declare_lets(checker, node)
        picture = check_picture(checker, node.picture)
        demands = (ir.Is(ir.HERE, picture[0]), *picture[1]) if picture else ()
        known = anything.given(demands)
        # Offsets are bounded by what the picture proves, unless nothing can match it.
        checker.place = places.rule(known if all(known.cells.values()) else anything)
        conditions = complete([checker.condition(condition) for condition in node.conditions])
        uses_empty_class = scope.empty_uses > empty_uses
        changes = complete([check_change(checker, each, node.picture) for each in node.changes])
    weights = check_weights(checker, node.changes)
    if picture is None or not _can_move(scope, node, picture[0]):
        return None
    if conditions is None or changes is None or weights is None:
        return None
    if uses_empty_class and not _may_match(scope, (*demands, *conditions)):
        return None
    written = ir.Image(*picture, conditions, changes, weights.odds)
    rule = ir.Rule(
        node.name.text,
        node.span,
        images(written, {word.text for word in node.symmetries}, scope),
        weights.exact,
        weights.percentages,
        tuple(condition.span for condition in node.conditions),
        tuple(change.span for change in node.changes),
        formulas=weights.formulas,
    )
    if (
        scope.is_hex
        and node.symmetries
        and not _reaches(scope, node, *reach.sight([rule]), *reach.aim([rule]))
    ):
        return None
    return rule


def _reaches(scope: Scope, node: tree.Rule | tree.Send, *distances: int) -> bool:
    """On hexagons, an image may reach further along an axis than what was written does."""
    if (cells := max(distances)) > limits.REACH:
        cause = f"an image of this reaches {cells} cells, and the limit is {limits.REACH}"
        scope.report.error("limit", node.symmetries[0].span, cause)
    return cells <= limits.REACH


def _may_match(scope: Scope, demands: tuple[ir.Node, ...]) -> bool:
    return Knowledge(scope.states.every).given(demands).allows(demands)


def _declare_lets(checker: Expressions, node: tree.Rule) -> None:
    scope, own = checker.scope, dict[str, Symbol]()
    for written in node.lets:
        outcomes, is_sound = dict[places.Place, Outcome](), _is_well_paired(scope, written)
        for axis, name in enumerate(filter(None, (written.name, written.second))):
            outer = scope.peek(name.text)
            outer = outer if outer and scope.sees(name.span, outer) else None
            let = Let(written, checker.frame, outcomes, axis=axis if written.second else None)
            checker.frame.names[name.text] = let
            if scope.is_free(name, "let", own.get(name.text) or outer) and is_sound:
                own[name.text] = Symbol(name.text, "let", name.span, written.span, let, let.uses)
            else:
                let.status = "broken"
    scope.symbols += own.values()
    for symbol in own.values():
        assert isinstance(symbol.value, Let)
        if symbol.value.status == "untried":
            lets.try_out(checker, symbol.value)


def _is_well_paired(scope: Scope, let: tree.Let) -> bool:
    """Whether the `let` has one name, or else has two for what `best` or `pick` gives."""
    if let.second is None:
        return True
    name = let.value.function if isinstance(let.value, tree.Call) else None
    if name and name.text in built_ins.CHOOSING and not scope.declared(name):
        scope.choices.add(let.value.span)
        return True
    cause = "a pair of names takes the offset that `best(...)` or `pick(...)` gives"
    fix = built_ins.GUESSES.get(name.text if name else "", "give each number a `let` of its own")
    if name and name.text in built_ins.CHOOSING:
        fix = f"this program's own {quoted(name.text)} hides the built-in one, so rename it"
    scope.error_once("bad-call", let.value.span, cause, fix)
    return False


def _can_move(scope: Scope, node: tree.Rule, own: ir.StateSet) -> bool:
    moves = [c.action for c in node.changes if c.action and c.action.kind == "move"]
    if not moves or not own >> ir.EMPTY & 1:
        return True
    empty = scope.states[ir.EMPTY].name
    cause = f"only particles move, but this rule's own cell can be {quoted(empty)}, the empty state"
    if own == ir.ONLY_EMPTY:
        fix = "the first state declared is the empty one; to shift it, use `swap`"
    else:
        fix = f"leave it out, with {quoted('& !' + empty)}, or use `swap`"
    scope.report.error("bad-change", moves[0].span, cause, fix)
    return False


def check_send(checker: Expressions, node: tree.Send) -> ir.Send | None:
    scope = checker.scope
    checker.place = places.rule(places.anything(scope.states.every), "a send")
    quantity = changeable(checker, node.quantity)
    offset = cells.constant_offset(checker, node.offset)
    amount = (checker.real if quantity and quantity.is_real else checker.number)(node.amount)
    condition = checker.condition(node.condition) if node.condition else ir.TRUE
    if quantity and quantity.vector:
        cause = f"{quoted(quantity.name)} is a component of a vector, which cannot be sent"
        fix = f"declare it on its own, as in {quoted(f'{quantity.kind} {quantity.name} in ...')}"
        checker.error("bad-change", node.quantity.span, cause, fix)
    elif offset == ir.HERE:
        cause = "a `send` needs another cell, but (0, 0) is the sender's own"
        checker.error("bad-change", node.offset.span, cause, "try `to (1, 0) rotate`")
    elif quantity and offset and amount and condition:
        if not quantity.is_real and ir.kind_of(amount) == "real":
            amount = ir.call("floor", amount)
        amount = ir.apply("if", condition, amount, ir.ZERO)
        symmetries = {word.text for word in node.symmetries}
        turned = send_images(offset, amount, symmetries, scope)
        seen = reach.seen(amount for _, amount in turned).union(at for at, _ in turned)
        if not symmetries or _reaches(scope, node, *reach.extent(seen)):
            return ir.Send(quantity, node.span, turned)
    return None
