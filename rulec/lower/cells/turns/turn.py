"""One turn: the first rule that matches the cell makes its change at once."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from rulec import ir
from rulec.analysis import effects, reach
from rulec.analysis.intervals import Knowledge
from rulec.analysis.matches import proved, within_walls
from rulec.analysis.watches import SIDES, watches
from rulec.analysis.writes import in_empty_space, own_writes, read, target_writes
from rulec.kernels.runtime import events
from rulec.kernels.tiles import log
from rulec.kernels.turns import cells, queue, scalars
from rulec.kir.build import STRIDE, call, where
from rulec.kir.expressions import Expression, Number, Plane, Variable, cast, operation
from rulec.kir.operations import Op
from rulec.kir.printer import identifier
from rulec.kir.statements import Body, Function, Jump
from rulec.lower.cells.turns.values import AT, Access, Values
from rulec.lower.loops import HEIGHT, JOB, WIDTH, X, Y
from rulec.lower.plan import quoted_rule
from rulec.world.draws import CHANGE, IMAGE

NEWS = Variable("news")  # what the turn has done, as `kernels.turns.cells` has it
_MOST_BRANCHES = 8  # inside each other, since Python limits how deep code may be indented
# Changes that differ only in their offsets share their code, in which this stands for the offset.
_TARGET: ir.Offset = (1 << 20, 0)
_IMAGE = ir.Variable("image")  # type: ignore[arg-type]  # the code's variable of that name


class Queue(NamedTuple):
    """The planes by which a `shuffled` run knows who has a turn to come."""

    waiting: Plane
    places: Plane


class _Cell(NamedTuple):
    x: Expression
    y: Expression
    at: Expression


def demands(image: ir.Image) -> list[ir.Node]:
    """All that has to hold for a match, in the order in which it is best tested."""
    picture = ir.joined("and", image.picture)
    return [ir.Is(ir.HERE, image.own), picture, *image.conditions, within_walls(image)]


def matches(values: Values, tests: Sequence[ir.Node]) -> Expression:
    """Whether they all hold. Each is worked out only if those before it do."""
    body = values.body
    found = body.new(body.fresh_name("matches"), False)
    with ExitStack() as branches:
        for test in tests[:-1]:
            branches.enter_context(values.when(values.value(test)))
        body.set(found, values.value(tests[-1]))
    return found


def few(tests: Sequence[ir.Node]) -> list[ir.Node]:
    """The same tests, in no more branches than can be nested."""
    left = [test for test in tests if test != ir.TRUE]
    last = min(len(left), _MOST_BRANCHES) - 1
    return [*left[:last], ir.joined("and", left[last:])]


def turn_function(access: Access, one_pass: ir.Pass, lined_up: Queue | None) -> Function:
    """It takes the turn of the cell at `X` and `Y`, and gives its `NEWS`."""
    body, number = Body(), access.lowering.number
    body.set(NEWS, 0)
    for place, rule in enumerate(one_pass.rules):
        writer = _Rule(access, one_pass, lined_up, place)
        function = writer.function(identifier(f"turn_{number}", place, rule.name))
        body.do(call(function), NEWS)
        with body.when(NEWS >= 0):
            body.statements.append(Jump.RETURN)
    body.set(NEWS, 0)
    return Function(f"take_turn_{number}", body.statements, results=[NEWS])


def _anywhere(change: ir.Change) -> ir.Change:
    if change.offset == ir.HERE:
        return change
    return replace(change, offset=_TARGET, renewed=frozenset(_TARGET for _ in change.renewed))


def _as_one(rule: ir.Rule) -> ir.Image | None:
    """One image for them all, if their changes differ only in their offsets."""
    first, columns = rule.images[0], list(zip(*(i.changes for i in rule.images), strict=True))
    plain = [tuple(each for each in column if isinstance(each, ir.Change)) for column in columns]
    if plain != columns or any(image.odds != first.odds for image in rule.images):
        return None
    if any(len(set(map(_anywhere, column))) > 1 for column in plain):
        return None
    changes = tuple(ir.Aimed(c, _IMAGE) if len(set(c)) > 1 else c[0] for c in plain)
    return replace(first, picture=(), conditions=(), changes=changes)


class _Rule:
    """Its function gives the news, or -1 if the rule does not match."""

    def __init__(
        self, access: Access, one_pass: ir.Pass, lined_up: Queue | None, number: int
    ) -> None:
        self._access, self._pass, self._queue, self._number = access, one_pass, lined_up, number
        self._rule, self._lowering = one_pass.rules[number], access.lowering
        self._program, self._storage = self._lowering.program, self._lowering.storage
        self._body = Body()
        self._values = Values(access, self._body, {})

    def function(self, name: str) -> Function:
        body, values, rule = self._body, self._values, self._rule
        body.set(NEWS, -1)
        if len(rule.images) == 1:
            for test in demands(rule.images[0]):
                self._leave_unless(values.value(test))
            self._draw_change(rule.images[0])
        else:
            self._leave_unless(values.value(ir.Is(ir.HERE, rule.images[0].own)))
            self._draw_image()
        return Function(name, body.statements, results=[NEWS], comment=quoted_rule(rule))

    def _leave_unless(self, truth: Expression) -> None:
        if truth != Number(True, type="bool"):
            with self._body.when(~truth):
                self._body.statements.append(Jump.RETURN)

    def _branch(self, truth: Expression) -> Iterator[None]:
        """The caller's loop writes the branch, at the end of which the turn is over."""
        with self._values.when(truth):
            yield
            self._body.statements.append(Jump.RETURN)

    def _draw_image(self) -> None:
        body, values, images = self._body, self._values, self._rule.images
        shared = [
            test for test in images[0].conditions if all(test in i.conditions for i in images)
        ]
        for test in shared:
            self._leave_unless(values.value(test))
        own_tests = ([test for test in demands(i)[1:] if test not in shared] for i in images)
        flags = [body.let(cast("int", matches(values, few(tests)))) for tests in own_tests]
        count = body.let(operation(Op.ADD, *flags))
        self._leave_unless(count > 0)
        nth = body.new("nth", call(scalars.choose, values.draw(IMAGE), count))
        drawn = body.new("image", 0)
        for flag in flags[:-1]:  # every image up to the nth that matches is passed over
            body.set(nth, nth - flag)
            body.set(drawn, drawn + cast("int", nth >= 0))
        if merged := _as_one(self._rule):
            self._draw_change(merged)
            return
        for number, image in enumerate(images):
            for _ in self._branch(drawn.eq(number)):
                self._draw_change(image)

    def _draw_change(self, image: ir.Image) -> None:
        values, known = self._values, proved(image)
        self._body.set(NEWS, 0)
        if not effects.draws_change(self._rule):
            self._change(image.changes[0], known)
            return
        for number, change in enumerate(image.changes):
            if image.odds:
                is_drawn = values.below(CHANGE, image.odds[number])
            else:
                limit = self._lowering.datum(ir.change_limits(self._rule)[number])
                is_drawn = values.draw(CHANGE) < limit
            for _ in self._branch(is_drawn):
                self._change(change, known)

    def _change(self, change: ir.Change | ir.Aimed, known: Knowledge) -> None:
        def by_case(numbers: Sequence[int]) -> Expression:
            return self._values.value(ir.Lookup("case", tuple(numbers), change.which))

        if isinstance(change, ir.Change):
            self._carry_out(change, known, {})
            return
        shapes = [_anywhere(case) for case in change.cases]
        kinds = {shape: number for number, shape in enumerate(dict.fromkeys(shapes))}
        kind = by_case([kinds[shape] for shape in shapes])
        dx, dy = (by_case(steps) for steps in zip(*(c.offset for c in change.cases), strict=True))
        for shape, number in kinds.items():
            for _ in self._branch(kind.eq(number)):
                self._carry_out(shape, known, {_TARGET: (dx, dy)})

    def _carry_out(
        self,
        change: ir.Change,
        known: Knowledge,
        steps: dict[ir.Offset, tuple[Expression, Expression]],
    ) -> None:
        """`steps` has the offsets that are computed."""
        values, program = self._values, self._program
        here, places = _Cell(X, Y, AT), {}
        for offset in change.aims if change.kind != "become" else ():
            places[offset] = self._cell(offset, *steps.get(offset, map(Number, offset)))
        if any(program.edges.wraps) and len(places) > 1:
            for gap in change.gaps:
                self._leave_unless(values.value(effects.wraps_onto_itself(program, gap)).eq(0))
        elif any(program.edges.wraps) and places:
            self._leave_unless(next(iter(places.values())).at.ne(AT))
        self._watch(change)
        own = own_writes(program, known, change)
        writes = {here: {self._storage.of(q): values.value(node) for q, node in own.items()}}
        for target in change.targets:
            found = target_writes(program, known, target).items()
            writes[places[target.offset]] = {self._storage.of(q): values.value(n) for q, n in found}
        if change.kind in ("move", "swap"):
            there = places[change.offset]
            if change.kind == "move" and program.conflicts != "overwrite":
                self._leave_unless(values.value(ir.Is(change.offset, ir.ONLY_EMPTY)))
            writes[there] = self._exchange(change, there, writes[here])
        for cell, planes in writes.items():
            self._write(cell, planes)
        self._pass_on_turns(change, places)
        if change.event is not None:
            self._body.do(call(events.note_event, JOB, change.event, X, Y))

    def _cell(self, offset: ir.Offset, dx: Expression, dy: Expression) -> _Cell:
        """The turn is over if it lies beyond a wall."""
        body, axes = self._body, []
        sides = zip((X + dx, Y + dy), (WIDTH, HEIGHT), self._program.edges.wraps, strict=True)
        for place, side, wraps in sides:
            axes.append(body.let(call(scalars.wrapped, place, side) if wraps else place))
            if not wraps:
                self._leave_unless((axes[-1] >= 0) & (axes[-1] < side))
        cell = _Cell(axes[0], axes[1], body.let(axes[1] * STRIDE + axes[0]))
        if offset == _TARGET:
            for quantity in (None, *self._program.quantities):
                found = self._access.read(self._storage.of(quantity), cell.at)
                self._values.give(read(quantity, offset), found)
        return cell

    def _exchange(
        self, change: ir.Change, there: _Cell, own: dict[Plane, Expression]
    ) -> dict[Plane, Expression]:
        """What a move or a swap writes to its target. `own` becomes what it leaves behind."""
        values, marks, carried = self._values, self._storage.marks, {}
        for quantity in (None, *(q for q in self._program.quantities if q.kind != "layer")):
            plane, empty = (
                self._storage.of(quantity),
                in_empty_space(quantity) if quantity else ir.ZERO,
            )
            carried[plane] = own.get(plane) or values.value(read(quantity, ir.HERE))
            own[plane] = values.value(
                read(quantity, change.offset) if change.kind == "swap" else empty
            )
        if self._program.marks:
            carried[marks], own[marks] = (
                self._body.let(self._access.read(marks, at) | self._pass.marks)
                for at in (AT, there.at)
            )
            own[marks] = own[marks] if change.kind == "swap" else Number(0)
        return carried

    def _write(self, cell: _Cell, planes: dict[Plane, Expression]) -> None:
        body, edges = self._body, self._program.edges
        for plane, value in planes.items():
            news = cells.STIRRED if plane.role == "marks" else cells.ALTERED
            body.set(NEWS, NEWS | where(self._access.read(plane, cell.at).ne(value), news, 0))
            body.do(operation(Op.SET_ITEM, plane.pointer, cell.at, value))
        near: list[Expression] = []
        for axis, sight in enumerate(reach.sight(self._pass.rules)):
            if halo := max(sight, reach.aim(self._pass.rules)[axis]):
                side, place = (WIDTH, HEIGHT)[axis], cell[axis]
                is_copied = edges.wraps[axis] or edges.extends[axis]
                near += [place < halo, place >= side - halo] if is_copied else []
        if near and planes:
            with body.when(operation(Op.OR, *near)):
                body.do(call(cells.copy_to_halos, JOB, cell.x, cell.y))

    def _pass_on_turns(self, change: ir.Change, places: dict[ir.Offset, _Cell]) -> None:
        if not self._queue:
            return
        waiting, listed = (plane.pointer for plane in self._queue)
        if change.kind == "swap":
            self._body.do(
                call(queue.carry_turn, waiting, listed, places[change.offset].at, AT, X, Y)
            )
        for offset in [change.offset] if change.kind == "move" else sorted(change.renewed):
            self._body.do(operation(Op.SET_ITEM, waiting, places[offset].at, 0))

    def _watch(self, change: ir.Change) -> None:
        lowering = self._lowering
        for watch in watches(self._program.every_state, change, lowering.mishaps):
            lowering.logs, number = True, watch.quantity.number
            with self._values.when(self._values.value(watch.condition)):
                if watch.mishap == "nan":
                    self._body.do(
                        call(log.note_culprit, JOB, self._number << log.RULE_SHIFT | number)
                    )
                else:
                    lowering.counts_held = True
                    place = len(SIDES) * number + SIDES.index(watch.mishap)
                    self._body.do(call(log.add_held, JOB, place, 1))
