"""The stages of a pass with an `order`. The last takes all its turns, on one thread."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import NamedTuple

from rulec import ir
from rulec.analysis import effects, turns
from rulec.kernels.draws import fork
from rulec.kernels.tiles.layout import SERIAL
from rulec.kernels.turns import cells, matches, queue, scalars
from rulec.kir import language
from rulec.kir.build import STRIDE, call
from rulec.kir.expressions import Expression, Plane, Variable, cast, operand, operation
from rulec.kir.operations import Op
from rulec.kir.statements import Body, Function, Jump, While
from rulec.lower.cells.expressions import Expressions
from rulec.lower.cells.lowering import Lowering
from rulec.lower.cells.shape import PassShape
from rulec.lower.cells.turns import turn
from rulec.lower.cells.turns.turn import Queue, turn_function
from rulec.lower.cells.turns.values import AT, TURN_KEY, Access, Values
from rulec.lower.data import Table, byte_words
from rulec.lower.loops import (
    HEIGHT,
    INVARIANTS,
    JOB,
    KEY,
    WIDTH,
    CellWork,
    X,
    Y,
    defined,
    origin,
)
from rulec.lower.plan import Stage

_GRID = JOB.dot("grid")
_TURNS = _GRID.dot("runs")[JOB.dot("place")].dot("progress").dot("turns")
_TURN, _DONE, _WORDS = map(Variable, ("turn", "done", "words"))


def turn_stages(lowering: Lowering, shape: PassShape) -> list[Stage]:
    one_pass, storage, body = shape.one_pass, lowering.storage, Body()
    access = Access(lowering, {})
    stages = _as_found(lowering, shape, access.found)
    write = {"shuffled": _shuffled, "sampled": _sampled, "one": _one}[str(one_pass.order)]
    before = list(write(access, one_pass, body))
    marks = storage.marks.number if storage.marks in access.planes else -1
    # A survey with a new answer must wake the pass. But `order one` tests totals anew at each
    # turn, and keeps its sets of matches without them.
    listens = bool(access.found) or (one_pass.order != "one" and _is_surveyed(one_pass))
    starts = {plane.pointer: origin(plane, _GRID.dot("origin")) for plane in access.planes}
    arrays = {p.pointer: origin(p, operand(0)) for p in access.planes if p.role == "array"}
    statements = defined(INVARIANTS | starts | arrays, body.statements)
    summary = f"Cells take turns, in the order `{one_pass.order}`."
    function = Function(shape.named("turns"), statements, (JOB,), (), summary, "export")
    return [
        *stages,
        Stage(cells.prepare, SERIAL, Table([marks, +listens])),
        *before,
        Stage(function, SERIAL, also_uses=access.planes),
    ]


def _is_surveyed(one_pass: ir.Pass) -> bool:
    return any(isinstance(node, ir.Global) for node in effects.nodes(one_pass.rules))


def _as_found(lowering: Lowering, shape: PassShape, planes: dict[ir.Node, Plane]) -> list[Stage]:
    """The stage that stores each value over a region, so that later turns cannot alter them."""
    body = Body()
    values = Expressions(lowering, body, {})
    for node in turns.regions(shape.one_pass):
        name = f"found_{shape.number}_{len(planes)}"
        planes[node] = plane = lowering.storage.add(name, values.type_for(node))
        body.store(plane, cast(plane.type, values.value(node)))
    summary = "Each cell stores what turns read of its regions."
    return [Stage(CellWork(shape.named("found"), summary, body))] if planes else []


def _half(number: Expression, is_high: bool) -> Expression:
    return call(language.shift_right, number, 32) if is_high else number & queue.LOW_HALF


def _go_to(body: Body, x: Expression, y: Expression) -> None:
    body.set(X, x)
    body.set(Y, y)
    body.set(AT, Y * STRIDE + X)


def _take(body: Body, function: Function, key: Expression) -> None:
    body.set(TURN_KEY, key)
    body.set(_DONE, _DONE | call(function))


def _spend(body: Body, turns_worth: Expression | int) -> None:
    """The host looks for Ctrl-C when the budget has run out, so all work must count."""
    left = _GRID.dot("budget") - turns_worth * cells.COST
    body.do(operation(Op.SET_FIELD, *_GRID.dot("budget").operands, left))


def _sampled(access: Access, one_pass: ir.Pass, body: Body) -> list[Stage]:
    body.set(_DONE, 0)
    with body.loop(_TURN, _TURNS):
        key = body.new("drawn", call(fork, KEY, _TURN + 1))
        _go_to(body, *(call(scalars.choose, _half(key, s == HEIGHT), s) for s in (WIDTH, HEIGHT)))
        _take(body, turn_function(access, one_pass, None), key)
    _finish(access, one_pass, body)
    return []


def _shuffled(access: Access, one_pass: ir.Pass, body: Body) -> list[Stage]:
    planes = access.lowering.storage.queue
    keys, places, waiting = (access.use(plane) for plane in planes[:3])
    body.set(_DONE, 0)
    with body.loop(_TURN, _TURNS):
        _go_to(body, _half(places[_TURN], False), _half(places[_TURN], True))
        with body.when(waiting[AT].eq(_TURN + 1)):
            body.do(operation(Op.SET_ITEM, waiting, AT, 0))
            _take(body, turn_function(access, one_pass, Queue(planes[2], planes[1])), keys[_TURN])
    _finish(access, one_pass, body)
    wanted = byte_words([turns.wanted(one_pass) >> state & 1 for state in range(256)], 256)
    table = Table([*(plane.number for plane in planes), *wanted])
    return [Stage(queue.line_up, SERIAL, table, dict.fromkeys(planes, (0, 0)))]


def _finish(access: Access, one_pass: ir.Pass, body: Body) -> None:
    """Wake the tiles, and keep the pass awake if a run with other draws could do anything."""
    _spend(body, _TURNS)
    with body.when(_DONE.ne(0)):
        body.do(call(cells.note_turns, JOB, _DONE, 0, 0, WIDTH, HEIGHT))
    # A value that is held at a bound counts again in every run.
    restless = body.new("restless", _DONE.ne(0) | access.lowering.counts_held)
    with body.when(~restless & _TURNS.ne(0)), body.loop(Y, HEIGHT):
        with body.loop(X, WIDTH):
            body.set(AT, Y * STRIDE + X)
            body.set(restless, restless | call(_may_act(access, one_pass)))
        with body.when(restless):
            body.statements.append(Jump.BREAK)
    body.do(call(cells.note_rest, JOB, restless))


def _may_act(access: Access, one_pass: ir.Pass) -> Function:
    """Whether some draw lets a turn at this cell do anything."""
    body, program = Body(), access.lowering.program
    values, result = Values(access, body, {}), body.new("may_act", False)
    for rule in one_pass.rules:
        hopes = (turns.may_do_anything(program, one_pass, image) for image in rule.images)
        sure = ir.joined("or", (ir.joined("and", turn.demands(image)) for image in rule.images))
        with values.when(values.value(ir.Is(ir.HERE, rule.images[0].own))):
            body.set(result, values.value(ir.joined("or", hopes)))
            with body.when(result | values.value(effects.without_draws(sure, optimistic=False))):
                body.statements.append(Jump.RETURN)
    return Function(f"may_act_{access.lowering.number}", body.statements, results=[result])


class _Set(NamedTuple):
    """The arguments that stand for a set of `kernels.turns.matches`."""

    bits: Expression
    tree: Expression
    words: Expression


def _one(access: Access, one_pass: ir.Pass, body: Body) -> list[Stage]:
    """Each rule keeps the set of cells at which it may match, which a turn alters only nearby."""
    lowering, sets = access.lowering, []
    for number in range(len(one_pass.rules)):
        names = (f"{what}_{lowering.number}_{number}" for what in ("matches", "counts"))
        planes = (lowering.storage.add(name, "slices", role="array") for name in names)
        bits, tree = (cast(language.Longs, access.use(plane)) for plane in planes)
        sets.append(_Set(bits, tree, _WORDS))
    recount = _recount(access, one_pass, sets)
    body.set(_WORDS, (HEIGHT * STRIDE + 63) >> 6)
    with body.loop(index := Variable("index"), _GRID.dot("strip_count")):
        strip = body.new("strip", _GRID.dot("strips")[index])
        with (
            body.loop(Y, strip.dot("y"), strip.dot("y") + strip.dot("height")),
            body.loop(X, strip.dot("x"), strip.dot("x") + strip.dot("width")),
        ):
            body.set(AT, Y * STRIDE + X)
            body.do(call(recount))
    body.statements.append(repeats := While(operand(True), []))
    with body.inside(repeats.body):
        body.set(KEY, JOB.dot("key"))
        body.set(Variable("loop_run"), JOB.dot("repeat"))
        chosen = body.new("chosen", -1)
        for rule, cells_of_rule in zip(one_pass.rules, sets, strict=True):
            guard = Values(access, body, {}).value(ir.joined("and", _placeless(rule)))
            with body.when((chosen < 0) & (cells_of_rule.tree[0] > 0) & guard):
                _choose(access, body, rule, cells_of_rule, chosen)
        with body.when(chosen >= 0):
            body.set(_DONE, 0)
            _take(body, turn_function(access, one_pass, None), _visit(body, chosen))
            with body.when(_DONE.ne(0)):
                body.do(call(cells.note_turns, JOB, _DONE, X, Y, 1, 1))
                _recount_nearby(lowering, one_pass, body, recount)
        left = body.new(
            "left", operation(Op.OR, operand(0), 0, *(each.tree[0] for each in sets)) > 0
        )
        body.do(call(cells.note_rest, JOB, left))
        # Regions and totals are found anew for each run, which takes the scheduler.
        repeats_itself = not _is_surveyed(one_pass) and any(
            loop.span == one_pass.span for loop in lowering.program.loops
        )
        with body.when(~call(matches.next_repeat, JOB, left)) if repeats_itself else nullcontext():
            body.statements.append(Jump.BREAK)
    return []


def _placeless(rule: ir.Rule) -> list[ir.Node]:
    """The conditions of every image that need testing only once for the whole world."""
    first, *others = (ir.parts("and", image.conditions) for image in rule.images)
    return [c for c in first if turns.is_placeless(c) and all(c in other for other in others)]


def _visit(body: Body, at: Expression) -> Expression:
    """Go to the cell with that index. The result is the key of a turn there."""
    _go_to(body, at % STRIDE, operation(Op.QUOTIENT, at, STRIDE))
    return call(fork, KEY, Y * WIDTH + X + 1)


def _choose(access: Access, body: Body, rule: ir.Rule, found: _Set, chosen: Variable) -> None:
    """One of the cells at which the rule matches, if there are any."""

    def nth_of(count: Expression) -> Expression:
        return call(scalars.choose, call(scalars.draw, KEY, 0), count)

    tests = {test for image in rule.images for test in ir.parts("and", turn.demands(image))}
    if all(map(turns.is_settled, tests.difference(_placeless(rule)))):
        body.set(chosen, call(matches.member, *found, nth_of(found.tree[0])))
        return
    # Each cell of the set is tried twice: to count the matches, and to find the one that is drawn.
    _spend(body, found.tree[0] * 2)
    sought = body.new("sought", -1)
    with body.loop(Variable("sweep"), 2):
        count = body.new("count", 0)
        with body.loop(nth := Variable("nth"), found.tree[0]):
            body.set(TURN_KEY, _visit(body, body.new("tried", call(matches.member, *found, nth))))
            with body.when(_matches(Values(access, body, {}), rule, lambda test: test)):
                with body.when(count.eq(sought)):
                    body.set(chosen, AT)
                body.set(count, count + 1)
        body.set(sought, nth_of(count))


def _matches(values: Values, rule: ir.Rule, loosened: Callable[[ir.Node], ir.Node]) -> Expression:
    found = values.body.new(values.body.fresh_name("found"), False)
    with values.when(values.value(ir.Is(ir.HERE, rule.images[0].own))):
        tests = (turn.few([*map(loosened, turn.demands(image)[1:])]) for image in rule.images)
        values.body.set(found, values.joined(Op.OR, [turn.matches(values, t) for t in tests]))
    return found


def _recount(access: Access, one_pass: ir.Pass, sets: list[_Set]) -> Function:
    """It brings every set up to date at one cell."""
    values = Values(access, body := Body(), {})
    for rule, each in zip(one_pass.rules, sets, strict=True):
        body.do(call(matches.put, *each, AT, _matches(values, rule, turns.settled_part)))
    return Function(f"recount_{access.lowering.number}", body.statements)


def _recount_nearby(lowering: Lowering, one_pass: ir.Pass, body: Body, recount: Function) -> None:
    centre = body.new("centre_x", X), body.new("centre_y", Y)
    _spend(body, len(affected := turns.affected(one_pass)))
    for steps in lowering.rows(body, affected, "dx", "dy", unrolled=0):
        places, inside = [], [operand(True), operand(True)]
        for axis, side in enumerate((WIDTH, HEIGHT)):
            place = centre[axis] + steps[axis]
            if lowering.program.edges.wraps[axis]:
                place = call(scalars.wrapped, place, side)
            else:
                inside[axis] = (place >= 0) & (place < side)
            places.append(place)
        with body.when(inside[0] & inside[1]):
            _go_to(body, *places)
            body.do(call(recount))
