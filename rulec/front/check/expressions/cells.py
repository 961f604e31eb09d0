"""Checking offsets, and what is read of a single cell."""

from functools import partial
from itertools import product

from rulec import ir
from rulec.analysis.reach import extent
from rulec.base.span import Span
from rulec.front.check.expressions import sets
from rulec.front.check.expressions.checker import Checker
from rulec.front.check.names.param_uses import note_bounds
from rulec.front.check.names.places import Need
from rulec.front.check.names.scope import Property
from rulec.front.check.names.values import OWN_CELL, Aim, StateValue
from rulec.front.diagnostics.report import quoted
from rulec.front.syntax import limits, tree

_NEEDS: dict[str, Need] = {"t": "t", "width": "size", "height": "size", "run": "pass"}
_NEEDS |= {"x": "cell", "y": "cell", "dx": "asker", "dy": "asker"}
_CLAMP = "hold it within bounds, as in `clamp(n, -3, 3)`"


def variable(checker: Checker, name: str, span: Span) -> ir.Node | None:
    if not checker.may_use(_NEEDS[name], name, span):
        return None
    if name in checker.meanings:
        return checker.meanings[name]
    settled = checker.place.settled
    return ir.Constant(settled[name]) if name in settled else ir.Variable(name)  # type: ignore[arg-type]


def constant_offset(checker: Checker, node: tree.Offset) -> ir.Offset | None:
    mistakes = checker.scope.mistakes
    dx = checker.constant(node.dx, "this offset")
    if checker.scope.mistakes > mistakes:
        return None
    dy = checker.constant(node.dy, "this offset")
    if dx is None or dy is None:
        return None
    return (dx, dy) if within_reach(checker, (abs(dx), abs(dy)), node.span, "this offset") else None


def within_reach(
    checker: Checker, reach: tuple[int, int], span: Span, what: str, fix: str = ""
) -> bool:
    for cells, room in zip(reach, checker.place.room, strict=True):
        if cells > room:
            cause = f"{what} reaches {cells:,} cells, and the limit is {max(room, limits.REACH):,}"
            if room < limits.REACH:
                cause += f", of which the sums around it take {limits.REACH - room}"
            checker.error("limit", span, cause, fix)
            return False
    return True


def aim(checker: Checker, node: tree.Offset) -> Aim | None:
    return checker.limited(node.span, _aim, checker, node)


def _aim(checker: Checker, node: tree.Offset) -> Aim | None:
    budget, known = checker.scope.budget, checker.place.known
    dx, dy = checker.whole(node.dx), checker.whole(node.dy)
    if dx is None or dy is None:
        return None
    if isinstance(dx, ir.Constant) and isinstance(dy, ir.Constant):
        fits = within_reach(checker, (abs(dx.value), abs(dy.value)), node.span, "this offset")
        return Aim(((dx.value, dy.value),)) if fits else None
    if known is None:
        return Aim((ir.HERE,), ir.ZERO)
    if chosen := _chosen(dx, dy):
        budget.grow(len(chosen.offsets))
        fits = within_reach(checker, extent(chosen.offsets), node.span, "this offset")
        return chosen if fits else None
    checker.scope.params.uses += 1  # the bounds may rest on a real param
    ranges = []
    for step, written, room in zip((dx, dy), (node.dx, node.dy), checker.place.room, strict=True):
        low, high = known.bounds(step)
        note_bounds(checker.scope.params, known, step)
        if (reach := max(-low, high)) > room:
            size = "of any size" if reach >= 2**31 - 1 else f"anything from {low:,} to {high:,}"
            cause = f"{quoted(written.span.text)} may be {size}, and the limit of reach is {room:,}"
            checker.error("limit", written.span, cause, _CLAMP)
            return None
        ranges.append(range(low, high + 1))
    across, down = ranges
    if (count := len(across) * len(down)) > limits.OFFSETS:
        cause = f"this may be any of {count:,} offsets, and the limit is {limits.OFFSETS}"
        checker.error("limit", node.span, cause, _CLAMP)
        return None
    budget.grow(count)
    terms = [
        ir.Constant(-across[0] * len(down) - down[0]),
        dy if len(down) > 1 else ir.Constant(down[0]),
    ]
    if len(across) == 1:
        dx = ir.Constant(across[0])
    terms.append(ir.apply("*", dx, ir.Constant(len(down))) if len(down) > 1 else dx)
    return Aim(tuple(product(across, down)), ir.added(reversed(terms)))


def _chosen(dx: ir.Node, dy: ir.Node) -> Aim | None:
    """If only one `best` or `pick` decides the offset, it has few values, which can be listed."""
    inputs, pending = set(), [dx, dy]
    while pending:
        node = pending.pop()
        if isinstance(node, ir.Apply) or (isinstance(node, ir.Lookup) and not node.is_data):
            pending += ir.children(node)
        elif not isinstance(node, ir.Constant):
            inputs.add(node)
    if len(inputs) != 1 or not isinstance(choice := inputs.pop(), ir.Choice):
        return None
    outcomes = [
        (ir.worked_out(dx, {choice: place}), ir.worked_out(dy, {choice: place}))
        for place in range(len(choice.area) + 1)
    ]
    offsets = tuple(dict.fromkeys(outcomes))
    if len(offsets) == len(outcomes):
        return Aim(offsets, choice)
    return Aim(offsets, ir.Lookup("offset", tuple(map(offsets.index, outcomes)), choice))


def at(checker: Checker, node: tree.At) -> StateValue | None:
    cell = aim(checker, node.offset) if checker.may_use("cell", "at", node.span) else None
    if cell is None:
        return None
    state = cell.read(ir.Read)
    return StateValue(state, state, cell)


def level(checker: Checker, node: tree.Level) -> ir.Node | None:
    if node.offset is None and "level" in checker.place.settled:
        return ir.Constant(checker.place.settled["level"])
    if not checker.may_use("cell", "level", node.span):
        return None
    cell = aim(checker, node.offset) if node.offset else OWN_CELL
    levels = tuple(state.level for state in checker.scope.states) or (0,)
    return ir.Lookup("level", levels, cell.read(ir.Read)) if cell else None


def stored(quantity: ir.Quantity, cell: Aim) -> ir.Node:
    return cell.read(partial(ir.Stored, quantity))


def read(held: ir.Quantity | Property, cell: Aim) -> ir.Node | StateValue:
    if isinstance(held, ir.Quantity):
        return stored(held, cell)
    index = cell.read(ir.Read)
    found = ir.Lookup(held.name, held.values, index, is_data=True, formulas=held.formulas)
    return StateValue(found, found) if held.kind == "state" else found


def waits(checker: Checker, node: tree.Call, _: str) -> ir.Node | None:
    def one_if_waiting(offset: ir.Offset) -> ir.Node:
        return ir.apply(
            "if",
            ir.Inside(offset, of_box=True),
            ir.ZERO,
            ir.apply("if", ir.Inside(offset), ir.ONE, ir.ZERO),
        )

    cell = aim(checker, tree.Offset(node.span, *node.arguments))  # type: ignore[arg-type]
    return ir.apply("==", cell.read(one_if_waiting), ir.ONE) if cell else None


def span(checker: Checker, node: tree.Call, _: str) -> ir.Node | None:
    written_set, written_step, written_length = node.arguments
    sought, length = sets.sought(checker, written_set), checker.whole(written_length)
    offset, frame = checker.resolved(written_step)
    if offset and not isinstance(offset, tree.Offset):
        cause = f"{quoted(offset.span.text)} is not an offset, which a `span` steps by"
        fix = "write one in brackets, as in `span(air, (1, 0), 5)`"
        checker.within(frame, checker.error, "type-mismatch", offset.span, cause, fix)
    step = checker.within(frame, aim, checker, offset) if isinstance(offset, tree.Offset) else None
    known = checker.place.known
    if sought is None or length is None or step is None:
        return None
    most = max(known.bounds(length)[1], 0) if known else 1
    if known:
        note_bounds(checker.scope.params, known, length)
    across, down = extent(step.offsets)
    reach = most * (across or not down), most * down
    fix = "" if isinstance(length, ir.Constant) else _CLAMP
    if not within_reach(checker, reach, node.span, "this `span`", fix):
        return None
    if most == 0:
        return ir.ZERO
    checker.scope.budget.grow(3 * most * len(step.offsets))

    def holds(offset: ir.Offset) -> ir.Node:
        if isinstance(sought, int):
            return ir.Apply("and", (ir.Inside(offset), ir.Is(offset, sought)))
        return ir.Apply("and", (ir.Inside(offset), ir.apply("==", ir.Read(offset), sought)))

    found = step.read(
        lambda by: ir.call("streak", *(holds((by[0] * n, by[1] * n)) for n in range(1, most + 1)))
    )
    return found if isinstance(length, ir.Constant) else ir.call("clamp", length, ir.ZERO, found)
