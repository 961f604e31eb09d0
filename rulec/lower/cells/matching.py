"""A match function for each rule: where it matches, and what it proposes there."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from rulec import ir
from rulec.analysis import effects
from rulec.analysis.intervals import Knowledge
from rulec.analysis.matches import proved, within_walls
from rulec.analysis.watches import Watch, watches
from rulec.analysis.writes import Writes, leaves_its_cell, other_writes, own_writes, read
from rulec.kernels import draws
from rulec.kir.build import any_lane, call, differs, joined, load, where
from rulec.kir.expressions import BITS, Expression, Number, Plane, Variable, cast, operation
from rulec.kir.operations import Op
from rulec.kir.printer import identifier
from rulec.kir.statements import Body, Function, Jump
from rulec.lower.amending import AMENDED, amend, latest
from rulec.lower.cells import pictures, sets
from rulec.lower.cells.costs import DRAW, WORTH_SKIPPING, sieves, work
from rulec.lower.cells.expressions import POSSIBLE, Expressions
from rulec.lower.cells.lowering import Lowering
from rulec.lower.cells.presence import Nearby
from rulec.lower.cells.shape import PassShape
from rulec.lower.cells.watching import note
from rulec.lower.merging import Merged
from rulec.lower.plan import quoted_rule
from rulec.lower.shades import Shading
from rulec.world.draws import CHANGE, IMAGE

# What the rules of a pass hand on to each other, along with the proposal. `restless` marks the
# cells at which a draw, or the time, has a say: those keep their tile awake.
UNDECIDED, RESTLESS = Variable("undecided", "mask"), Variable("restless", "mask")
CHANGED = Variable("changed", "mask")  # the cells whose planes a rule has amended


def proposed(plane: Plane) -> Variable:
    """What the rules so far have proposed to store there."""
    return Variable(f"new_{plane.name}", plane.type)


def _work_of_changes(rule: ir.Rule) -> int:
    tests = {demand for image in rule.images for demand in image.demands}
    rest = work(each for i in rule.images for each in i.expressions if each not in tests)
    draws = effects.picks_image(rule) * 2 + effects.uses_chance(rule) + isinstance(rule, Merged)
    return rest + DRAW * draws + 3 * sum(len(image.cases) for image in rule.images)


def _work_of_writes(program: ir.Program, rule: ir.Rule) -> int:
    """A particle that changes may have all its fields to reset."""
    image = rule.images[0]
    known = proved(image) if program.quantities else Knowledge(program.every_state)
    written = (each for case in image.cases for each in own_writes(program, known, case) if each)
    return sum(BITS[each.type] // 4 for each in written)


def match_function(
    lowering: Lowering,
    shape: PassShape,
    number: int,
    rule: ir.Rule,
    given: Mapping[ir.Node, Expression],
    nearby: Nearby,
) -> Function:
    match = _Match(lowering, shape, given)
    match.write(rule, nearby)
    name = identifier(f"match_{shape.number}", number, rule.name)
    comment = "\n".join(map(quoted_rule, rule.members if isinstance(rule, Merged) else [rule]))
    return Function(name, match.body.statements, results=list(match.results), comment=comment)


def _drawn(below: list[Expression]) -> list[list[Expression]]:
    """For each change, masks that all hold where it is drawn. The last is for what is left."""
    ends = pairwise([[], *([mask] for mask in below), []])
    return [[*high, *(~mask for mask in low)] for low, high in ends]


def _top_byte(threshold: ir.Node) -> ir.Uniform:
    return ir.settled(
        ir.apply("min", ir.apply("/", threshold, ir.Constant(2**24)), ir.Constant(255))
    )


class _Match:
    def __init__(
        self, lowering: Lowering, shape: PassShape, given: Mapping[ir.Node, Expression]
    ) -> None:
        self._lowering, self._shape = lowering, shape
        self.body = Body()
        self.results: dict[Variable, None] = {}
        self._values = Expressions(lowering, self.body, given)
        amended = lowering.amended if shape.only_in_place else ()
        self._amended = {lowering.storage.held[plane]: plane for plane in amended}
        self._amendments: dict[Plane, Expression] = {}

    def _update(self, variable: Variable, value: Expression) -> None:
        self.results[variable] = None
        self.body.set(variable, value)

    def write(self, rule: ir.Rule, nearby: Nearby) -> None:
        values = self._values
        own, *others = ir.parts("and", rule.images[0].demands)
        marks = [
            part
            for part in others
            if isinstance(ir.opposite(part), ir.Moved) or isinstance(part, ir.Moved)
        ]
        if isinstance(rule, Shading) and sets.sets_are_data(self._lowering):
            test = sets.open_test(self._lowering, rule.images[0].own)
            eligible = test.of(values.value(ir.Read(ir.HERE)))
        else:
            eligible = values.joined(Op.AND, map(values.value, (own, *marks)))
        candidates: Expression = self.body.new("candidates", UNDECIDED & eligible)
        demands = [ir.joined("and", (*i.demands[1:], within_walls(i))) for i in rule.images]
        demanded = ir.joined("or", demands)
        values.assume(rule.images)
        if (needed := nearby.needed_by(demanded)) is not None:
            candidates = values.joined(Op.AND, [candidates, needed])
        writing = _work_of_writes(self._lowering.program, rule)
        skips = _work_of_changes(rule) + writing >= WORTH_SKIPPING
        # Where it is not possible a chance is not exact, and even 100% may fail.
        possible = self._sift(candidates, effects.without_draws(demanded))
        if effects.is_uncertain(rule):
            self.body.set(POSSIBLE, possible)
            if skips or work(demands, values) >= WORTH_SKIPPING:
                self._leave_unless(POSSIBLE)
            stirring = (effects.may_act(*each) for each in zip(rule.images, demands, strict=True))
            stirred = values.joined(Op.AND, [possible, values.value(ir.joined("or", stirring))])
            self._update(RESTLESS, RESTLESS | stirred)
        images = [possible]
        if len(demands) > 1 or effects.varies(demanded):
            images = [values.joined(Op.AND, [possible, values.value(each)]) for each in demands]
        matched = values.joined(Op.OR, images) if effects.varies(demanded) else possible
        if skips and (matched != possible or not effects.is_uncertain(rule)):
            self._leave_unless(matched)
        self._update(UNDECIDED, UNDECIDED & ~matched)
        below = [] if rule.images[0].odds else self._draw_change(rule, matched)
        costly = isinstance(rule, Merged) or writing >= WORTH_SKIPPING
        if skips and rule.percentages and below and costly:
            self._leave_unless(matched & below[-1])
        if effects.picks_image(rule):
            images = self._draw_image(images)
        alike: dict[object, list[tuple[ir.Image, Expression]]] = {}
        for image, mask in zip(rule.images, images, strict=True):
            alike.setdefault((image.changes, image.odds), []).append((image, mask))
        for group in alike.values():
            image, mask = group[0][0], values.joined(Op.OR, (mask for _, mask in group))
            # Of several images, only the own cell is sure to be the same.
            known = proved(image if len(group) == 1 else replace(image, picture=(), conditions=()))
            changes = [*image.changes]
            while changes and self._does_nothing(changes[-1], known):
                changes.pop()
            drawn = _drawn(below or self._draw_odds(image.odds[: len(changes)], mask))
            for change, draw in zip(changes, drawn, strict=False):
                self._propose(rule, change, known, [mask, *draw])
        if self._amendments:
            self._amend()

    def _amend(self) -> None:
        """At once, so that the values need no registers while the other rules are tried."""
        body, values = self.body, self._amendments
        changes = (differs(value, body.let(load(plane))) for plane, value in values.items())
        changed = body.let(joined(Op.OR, changes))
        self._update(CHANGED, CHANGED | changed)
        self.results[AMENDED] = None
        with body.when(any_lane(changed)):
            amend(body, {p: where(changed, value, latest(p)) for p, value in values.items()})

    def _does_nothing(self, change: ir.Change | ir.Aimed, known: Knowledge) -> bool:
        program = self._lowering.program
        return all(
            case.kind == "become" and case.event is None and not own_writes(program, known, case)
            for case in change.cases
        )

    def _sift(self, cells: Expression, condition: ir.Node) -> Expression:
        """Those at which it holds. Its costly parts are tried only if the others leave any."""
        values, tested = self._values, None
        for sieve in sieves(condition, values):
            if cells != tested and work([sieve], values) >= WORTH_SKIPPING:
                self._leave_unless(tested := cells)
            values.wanted = cells = values.joined(Op.AND, [cells, values.value(sieve)])
        return cells

    def _leave_unless(self, mask: Expression) -> None:
        with self.body.when(~any_lane(mask)):
            self.body.statements.append(Jump.RETURN)

    def _draw_image(self, images: list[Expression]) -> list[Expression]:
        """Masks that share each matched cell out to one of the images that match it."""
        body, place = self.body, self._lowering.draw(self.body, IMAGE)
        if len(images) == 2:
            second = images[1] & call(draws.heads, place[0])
            first = body.let(images[0] & ~second, "first")
            return [first, body.let(images[1] & ~first, "second")]
        count = operation(Op.ADD, *(cast("u8", mask) for mask in images))
        nth, chosen = body.new("nth", call(draws.choose, *place, count)), []
        for number, mask in enumerate(images):
            chosen.append(body.new(f"image_{number}", mask & nth.eq(0)))
            body.set(nth, nth - cast("u8", mask))
        return [*chosen]

    def _draw_change(self, rule: ir.Rule, matched: Expression) -> list[Expression]:
        """For each threshold, where the draw is below it."""
        count = len(rule.weights) - (not rule.percentages)
        if isinstance(rule, Merged):
            return [
                self._below_by_state(*each, matched) for each in enumerate(rule.thresholds[:count])
            ]
        limits = map(self._lowering.datum, ir.change_limits(rule)[:count])
        return [self.body.let(call(draws.below, *self._draw(), n, matched)) for n in limits]

    def _draw(self) -> tuple[Expression, ...]:
        return self._lowering.draw(self.body, CHANGE)

    def _below_by_state(
        self, number: int, thresholds: Sequence[ir.Uniform], wanted: Expression
    ) -> Expression:
        tops = ir.by_own_state(tuple(map(_top_byte, thresholds)), f"top {number}")
        limit = self._values.value(tops)
        top = self._draw()[0]
        close = ((CHANGE, each) for each in thresholds)
        return self.body.let(
            (top < limit) | self._lowering.below_by_state(close, wanted & top.eq(limit))
        )

    def _draw_odds(self, chances: Sequence[ir.Node], wanted: Expression) -> list[Expression]:
        """The same where the weights are computed: below this threshold, or an earlier one."""
        found: list[Expression] = []
        for odds in chances:
            probability = cast("f32", self._values.value(odds))
            below = call(draws.below_each, *self._draw(), probability, wanted)
            found.append(self._values.joined(Op.OR, [*found[-1:], self.body.let(below)]))
        return found

    def _propose(
        self, rule: ir.Rule, change: ir.Change | ir.Aimed, known: Knowledge, masks: list[Expression]
    ) -> None:
        """With several changes, a match does not prove that this one stays within the walls."""
        several, mishaps = len(rule.images[0].changes) > 1, self._lowering.mishaps
        values, program = self._values, self._lowering.program
        updates: dict[tuple[Plane, Expression], list[Expression]] = {}
        for number, case in enumerate(change.cases):
            tests = [ir.apply("==", change.which, ir.Constant(number))]
            written = self._updates(case, known)
            if case.kind != "become":
                code = self._shape.code_of(case)
                leaves = ir.joined("and", (leaves_its_cell(program, gap) for gap in case.gaps))
                tests += map(ir.Inside, case.aims if several else ())
                if written or leaves == ir.TRUE:
                    tests.append(leaves)
                    written[self._lowering.storage.code] = Number(code)
                else:  # it is cheaper to propose nothing than to test
                    asked = ir.apply("if", leaves, ir.Constant(code), ir.ZERO)
                    written[self._lowering.storage.code] = self.body.let(
                        self._lowering.datum(asked)
                    )
            for update in written.items():
                taken = values.joined(Op.AND, [*masks, *map(values.value, tests)])
                updates.setdefault(update, []).append(taken)
            for watch in watches(program.every_state, case, mishaps) if mishaps else ():
                holds = map(values.value, (*tests, watch.condition))
                self._watch(rule, watch, values.joined(Op.AND, [*masks, *holds]))
        for (plane, value), cases in updates.items():
            taken = values.joined(Op.OR, cases)
            if own := self._amended.get(plane):
                before = self._amendments.get(own) or self.body.let(load(own))
                self._amendments[own] = self.body.let(where(taken, value, before))
            else:
                self._update(proposed(plane), where(taken, value, proposed(plane)))

    def _watch(self, rule: ir.Rule, watch: Watch, cells: Expression) -> None:
        self._lowering.logs = True
        note(self._lowering, self.body, rule, watch, cells)
        if (
            watch.mishap != "nan"
        ):  # the same value counts again next time, so its tile may not sleep
            self._lowering.counts_held = True
            self._update(RESTLESS, RESTLESS | cells)

    def _updates(self, change: ir.Change, known: Knowledge) -> dict[Plane, Expression]:
        program, storage, shape = self._lowering.program, self._lowering.storage, self._shape
        updates: dict[Plane, Expression] = {}
        others: Writes = {}
        if change.event is not None:
            updates[storage.event] = Number(change.event + 1)
        if change.kind == "picture":
            for _, plane, value, carrier in pictures.writes(
                storage, shape.pictures[change.picture]
            ):
                updates |= {carrier: self._values.stored(value, plane)} if carrier else {}
        if change.kind == "set":
            others = other_writes(program, known, change)
            layers = [plane for plane in map(storage.of, others) if plane in storage.layers]
            updates |= {storage.assigns[plane]: Number(1) for plane in layers}
            kept = [each for each in (None, *program.quantities) if each in shape.others]
            others = {each: read(each, change.offset) for each in kept} | others
        own = own_writes(program, known, change)
        for carriers, wanted, writes in (
            (storage.held, shape.holds, own),
            (storage.other, shape.others, others),
        ):
            for quantity in filter(wanted.__contains__, writes):
                plane = storage.of(quantity)
                updates[carriers[plane]] = self._values.stored(writes[quantity], plane)
        return updates
