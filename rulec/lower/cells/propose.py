"""Stage 1: every cell runs the rules in order, and writes down what it proposes."""

from collections.abc import Iterator
from contextlib import nullcontext
from itertools import filterfalse

from rulec import ir
from rulec.analysis import effects, reach
from rulec.analysis.matches import movers
from rulec.analysis.watches import anything_at
from rulec.kernels import decision
from rulec.kernels.tiles.layout import LISTENING, RESTLESS_SHIFT
from rulec.kir import language
from rulec.kir.build import any_lane, call, differs, joined, load, where
from rulec.kir.expressions import Expression, Number, Operand, cast, is_vector
from rulec.kir.operations import Op
from rulec.kir.statements import Body
from rulec.lower.cells import pictures, sets, weighing
from rulec.lower.cells.boxes import at_rim, in_box, taking_part
from rulec.lower.cells.costs import cost
from rulec.lower.cells.emitting import emit
from rulec.lower.cells.expressions import Expressions
from rulec.lower.cells.lowering import Lowering
from rulec.lower.cells.matching import CHANGED, RESTLESS, UNDECIDED, match_function, proposed
from rulec.lower.cells.moves import OPEN, PUSHING, STAYS, UNKNOWN, is_move, write_standing
from rulec.lower.cells.presence import PRESENT, Nearby, gates
from rulec.lower.cells.shape import PassShape
from rulec.lower.cells.surveys import listening
from rulec.lower.cells.transport import Cargo, amended, cargoes
from rulec.lower.data import Table
from rulec.lower.loops import COLUMN, HOT, JOB, LANES, LENGTH, SPARE, CellWork, X, Y, report
from rulec.lower.plan import Stage
from rulec.lower.tables.tree import decision_table
from rulec.world.draws import CHANGE, IMAGE

_FEW_RULES, _WORTH_A_COPY = 12, 300  # a program so small compiles twice at little cost
_WORTH_GATES = 100  # in a cheaper pass, finding out what is present costs more than it saves


def propose(lowering: Lowering, shape: PassShape, by_table: bool) -> Stage:
    body, storage, rules = Body(), lowering.storage, shape.one_pass.rules
    summary, table, reads = "The first rule that matches a cell proposes a change.", Table(), {}
    changed = cargoes(lowering, shape, shape.holds | shape.others)
    amends = amended(changed) if shape.only_in_place else ()  # which the rules write themselves
    changed = [cargo for cargo in changed if cargo.plane not in amends]
    if amends:
        body.set(CHANGED, cast("mask", False))
    if by_table:
        table = _consult_table(lowering, shape, body)
        summary += f"\nThese {len(rules):,} rules are data: a table of {len(table):,} words."
        reads = {storage.cells: reach.sight(rules)}
    else:
        _match_rules(lowering, shape, body, changed)
    _keep_to_box(lowering, shape, body, changed, by_table)
    restless = _unrest(lowering, shape, body)
    if "become" in shape.emitting:  # the event will happen again, though nothing need change
        restless.append(emit(body, proposed(storage.event), proposed(storage.code).eq(0)))
    _write_proposals(lowering, shape, body, changed, [CHANGED] * bool(amends), restless)
    program = lowering.program
    is_small = len(program.rules) <= _FEW_RULES and sum(map(cost, program.rules)) <= _WORTH_A_COPY
    work = CellWork(shape.named("propose"), summary, body, has_unboxed_copy=is_small, amends=amends)
    return Stage(work, table=table, also_uses=reads)


def _at_own_cell(node: ir.Node) -> Iterator[ir.Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += () if isinstance(node, ir.Nested) else ir.children(node)[::-1]


def _running_sums(
    lowering: Lowering, body: Body, nodes: list[ir.Node]
) -> dict[ir.Node, Expression]:
    found = (node for expression in nodes for node in _at_own_cell(expression))
    counts = dict.fromkeys(count for node in found for count in sets.counts_needed(lowering, node))
    wide = [count for count in counts if sets.wants_running_sum(count.area)]
    sums: dict[ir.Node, Expression] = {}
    for area in dict.fromkeys(count.area for count in wide):
        alike = [count for count in wide if count.area == area]
        totals = sets.running_sums(lowering, body, [count.states for count in alike], area)
        sums.update(zip(alike, totals, strict=True))
    return sums


def _common_counts(rules: list[ir.Rule]) -> list[ir.Count]:
    """Those that several rules use, one of them at the empty cells that nearly every vector has."""
    users: dict[ir.Count, list[ir.StateSet]] = {}
    for rule in rules:
        nodes = (n for image in rule.images for e in image.expressions for n in _at_own_cell(e))
        for count in dict.fromkeys(node for node in nodes if isinstance(node, ir.Count)):
            users.setdefault(count, []).append(rule.images[0].own)
    return [
        count
        for count, owns in users.items()
        if len(owns) > 1 and any(own >> ir.EMPTY & 1 for own in owns)
    ]


def _match_rules(lowering: Lowering, shape: PassShape, body: Body, changed: list[Cargo]) -> None:
    rules, storage = shape.merged, lowering.storage
    taking_part(body, UNDECIDED.name)
    body.set(RESTLESS, cast("mask", False))
    body.set(proposed(storage.code), cast(storage.code.type, 0))
    for plane in (*([storage.event] if shape.emitting else ()), *pictures.carriers(storage, shape)):
        body.set(proposed(plane), cast(plane.type, 0))
    for cargo in changed:
        for plane in filter(None, (cargo.held, cargo.other, cargo.assigns)):
            body.set(proposed(plane), cast("u8", 0) if plane == cargo.assigns else cargo.found())
    expressions = [each for rule in rules for image in rule.images for each in image.expressions]
    nodes = [node for each in expressions for node in _at_own_cell(each)]
    nearby = Nearby(lowering, body, nodes)
    weighing.make_room(lowering, body, nodes)
    given = _running_sums(lowering, body, expressions) | nearby.answers
    values = Expressions(lowering, body, given)
    for count in filterfalse(nearby.watches, _common_counts(rules)):
        if is_vector(value := values.value(count)):  # and named apart from a rule's own values
            given[count] = body.new(body.fresh_name("common"), value)
    gated = {}
    if sum(map(cost, rules)) >= _WORTH_GATES:
        gated = gates(lowering, body, (rule.images[0].own for rule in rules))
    for purpose, draws_it in ((CHANGE, effects.draws_change), (IMAGE, effects.picks_image)):
        if sum(map(draws_it, rules)) > 1:
            lowering.shared_draws[purpose] = body.new(
                f"draw_{purpose}", lowering.draw(body, purpose)[0]
            )
    for number, rule in enumerate(rules):
        function = match_function(lowering, shape, number, rule, given, nearby)
        gate = gated.get(rule.images[0].own)
        with body.when((PRESENT & gate).ne(0)) if gate else nullcontext():
            body.do(call(function), *function.results)


def _consult_table(lowering: Lowering, shape: PassShape, body: Body) -> Table:
    storage, table = lowering.storage, decision_table(lowering.program, shape.one_pass, shape.codes)
    lowering.table_room = max(lowering.table_room, decision.COUNTS + 16 * table.count_slots)
    moved = any(isinstance(node, ir.Moved) for node in effects.nodes(shape.one_pass.rules))
    marks = storage.marks if moved else storage.cells
    for plane in (storage.cells, marks):
        body.let(load(plane))  # so that the stage is known to use them
    arguments = JOB, storage.cells.pointer, marks.pointer, X, Y, call(min, LENGTH - COLUMN, LANES)
    body.do(call(language.call, JOB.dot("decide"), *arguments, SPARE))

    def result(start: int, pointer: type = language.Bytes) -> Expression:
        return call(language.load, call(pointer, SPARE + start))

    body.set(proposed(storage.held[storage.cells]), result(decision.BECOMES))
    body.set(proposed(storage.other[storage.cells]), result(decision.WRITES))
    body.set(RESTLESS, result(decision.RESTLESS).ne(0))
    code = result(decision.PROPOSED, language.Shorts)
    body.set(proposed(storage.code), cast(storage.code.type, code))
    return table.table


def _keep_to_box(
    lowering: Lowering, shape: PassShape, body: Body, changed: list[Cargo], by_table: bool
) -> None:
    """A change that aims out of the box comes to nothing. A table knows nothing of the box."""
    actions = [*shape.moves, *(action for action, _ in shape.claims)]
    if not (actions or by_table):
        return
    storage = lowering.storage
    code = proposed(storage.code)
    with at_rim(body):
        refused = body.new("refused", ~in_box())
        body.set(RESTLESS, RESTLESS & ~refused)
        for aim in lowering.each(body, actions, unrolled=1):
            with body.when(any_lane(aims := body.new("aims", code.eq(aim.code)))):
                body.set(refused, refused | aims & ~in_box(aim.dx, aim.dy))
        for each in [code, *[proposed(storage.event)] * bool(shape.emitting)]:
            body.set(each, where(refused, 0, each))
        for cargo in changed:
            if cargo.held:
                body.set(proposed(cargo.held), where(refused, cargo.found(), proposed(cargo.held)))


def _unrest(lowering: Lowering, shape: PassShape, body: Body) -> list[Expression]:
    """Masks of the cells that are hot even if they do not change."""
    program, rules = lowering.program, shape.one_pass.rules
    if lowering.busy_void:
        return [_anything_at(lowering, body, (ir.HERE,))]
    hot = [proposed(lowering.storage.code) > len(shape.moves)] if shape.trades else []
    uncertain = [rule for rule in rules if lowering.counts_held or effects.is_uncertain(rule)]
    if program.edges.infinite and any(rule.images[0].own & 1 << ir.EMPTY for rule in uncertain):
        # No draw changes an empty region of the plane, so there is no need to keep one awake.
        return [*hot, RESTLESS & _sees_anything(lowering, shape, body)]
    return [*hot, RESTLESS] if uncertain else hot


def _sees_anything(lowering: Lowering, shape: PassShape, body: Body) -> Expression:
    images = (image for rule in shape.one_pass.rules for image in rule.images)
    seen = reach.seen(each for image in images for each in image.expressions)
    return _anything_at(lowering, body, tuple(sorted(seen)))


def _listening(lowering: Lowering, shape: PassShape, body: Body) -> list[Expression]:
    """A mask of the cells that a region or a total may affect, if the pass reads any."""
    if (node := listening(shape.one_pass.rules)) == ir.FALSE:
        return []
    cells = cast("mask", Expressions(lowering, body, {}).value(node))
    if lowering.program.edges.infinite:
        cells &= _sees_anything(lowering, shape, body)
    return [body.let(cells)]


def _anything_at(lowering: Lowering, body: Body, area: ir.Area) -> Expression:
    node = anything_at(lowering.program, area)
    values = Expressions(lowering, body, _running_sums(lowering, body, [node]))
    return cast("mask", values.value(node))


def _pushing(lowering: Lowering, shape: PassShape, body: Body, moving: Expression) -> Expression:
    """The cells that a gap may draw along a chain. A tile keeps one answer for all repeats."""
    if ir.Variable("run") not in effects.nodes(shape.one_pass.rules):
        return moving
    return Expressions(lowering, body, {}).value(ir.Is(ir.HERE, movers(shape.one_pass)))


def _write_proposals(
    lowering: Lowering,
    shape: PassShape,
    body: Body,
    changed: list[Cargo],
    hot: list[Expression],
    restless: list[Expression],
) -> None:
    storage = lowering.storage
    code, state = proposed(storage.code), proposed(storage.held[storage.cells])
    news: list[tuple[Expression, Operand]] = []
    news += [(cells, LISTENING) for cells in _listening(lowering, shape, body)]
    for cargo in changed if shape.in_place else ():
        if cargo.held:  # before the stores, which LLVM fears may alter planes
            hot.append(body.let(differs(proposed(cargo.held), cargo.found())))
    if shape.only_in_place:
        for cargo in changed:
            body.store(cargo.plane.next, proposed(storage.held[cargo.plane]))
    else:
        hot.append(code.ne(0))
        carriers = [
            plane
            for cargo in changed
            for plane in (cargo.held, cargo.other, cargo.assigns)
            if plane
        ]
        carriers += [storage.event] if shape.emitting - {"become"} else []
        for plane in (storage.code, *carriers, *pictures.carriers(storage, shape)):
            body.store(plane, proposed(plane))
    if shape.trades and not shape.applies:
        write_standing(lowering, shape, body, code, cast("mask", False))
    if shape.chains:
        moving, own = body.new("moving", is_move(shape, code)), load(storage.cells)
        after = where(code.eq(0), state, own) if None in shape.in_place else own
        status = where(moving, UNKNOWN, where(after.eq(Number(ir.EMPTY)), OPEN, STAYS))
        body.store(storage.status, cast(storage.status.type, status))
        news.append((_pushing(lowering, shape, body, moving), PUSHING))
    for masks, bits in ((hot, HOT), (restless, HOT << RESTLESS_SHIFT)):
        news += [(joined(Op.OR, masks), bits)] if masks else []
    report(body, *news)
