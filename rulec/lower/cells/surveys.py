"""The stages that work out a pass's regions and totals, before its rules are tried."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce

from rulec import ir
from rulec.analysis.effects import changes_unseen
from rulec.kernels.tiles import lanes, regions, surveys, totals
from rulec.kir import language
from rulec.kir.build import any_lane, call, load, where
from rulec.kir.expressions import Expression, Load, Variable, cast
from rulec.kir.statements import Body
from rulec.lower.cells.boxes import taking_part
from rulec.lower.cells.expressions import Expressions, plain_value
from rulec.lower.cells.lowering import Lowering
from rulec.lower.cells.pieces import each_piece
from rulec.lower.cells.shape import PassShape
from rulec.lower.loops import COLUMN, JOB, LENGTH, SPARE, CellWork
from rulec.lower.plan import Membership, Stage, Survey, Surveyed

_TABLE, _CHANGED = cast(language.Longs, JOB.dot("table")), Variable("changed")
_INSIDE = call(lanes.first_lanes, LENGTH - COLUMN)
_FEW = 3  # steps between the least part and the most, which are then counted as bits


def plan_surveys(
    lowering: Lowering, shape: PassShape, nodes: Iterable[ir.Node]
) -> tuple[Survey, ...]:
    """One for the totals, and one for each set. What stands inside another comes first."""
    groups: defaultdict[tuple[int, Membership | None], list[ir.Global]] = defaultdict(list)
    for node in dict.fromkeys(node for node in nodes if isinstance(node, ir.Global)):
        members = lowering.membership(node) if isinstance(node, ir.Region) else None
        groups[_depth(node), members].append(node)
    found: list[Survey] = []
    for (depth, members), group in sorted(groups.items(), key=lambda each: each[0][0]):
        name = f"survey_{len(found)}"
        if members:
            stages, values, words = _of_regions(lowering, shape.named(name), members, group)
        else:
            stages, values, words = _of_totals(lowering, shape.named(name), group)
        is_volatile = any(map(changes_unseen, ir.walk(*group)))
        found.append(Survey((*stages,), (*values,), words, members, is_volatile, depth > 1))
    return tuple(found)


@cache
def _depth(node: ir.Node) -> int:
    return isinstance(node, ir.Global) + max(map(_depth, ir.children(node)), default=0)


def _surveyed(node: ir.Global, answer: int, place: int = 0) -> Surveyed:
    is_real = ir.kind_of(node) == "real"
    adding = surveys.ADD_REALS if is_real else surveys.ADD
    operators = {"+": adding, "min": surveys.LEAST, "max": surveys.MOST}
    return Surveyed(operators[node.operator], is_real, answer, place)


def _part(values: Expressions, node: ir.Global) -> Expression:
    """What a cell gives, as a vector of numbers."""
    body = node.body if node.operator == "+" else _sortable(node.body)
    type = values.type_for(body)
    return cast("u8" if type == "mask" else type, values.value(body))


def _sortable(node: ir.Node) -> ir.Node:
    """A real as a whole number with the same order: the bits of its size, with its sign."""
    if ir.kind_of(node) != "real":
        return node
    size = ir.apply("bits", ir.apply("abs", plain_value(node)))
    return ir.apply("if", ir.apply("<", node, ir.ZERO), ir.negated(size), size)


def _rising(node: ir.Global, part: Expression) -> Expression:
    """The numbers of which to find the most."""
    return ~cast("i64", part) if node.operator == "min" else cast("i64", part)


def _of_totals(
    lowering: Lowering, name: str, nodes: Sequence[ir.Global]
) -> tuple[list[Stage], list[Surveyed], int]:
    body, found, place = Body(), [], 0
    values, inside = Expressions(lowering, body, {}), body.let(_INSIDE)
    for node in nodes:
        found.append(value := _surveyed(node, lowering.answer(node), place))
        part, total = _part(values, node), _TABLE + place
        if value.operator == surveys.ADD_REALS:
            body.do(call(totals.add_reals, total, SPARE, part, inside))
        elif value.operator == surveys.ADD:
            body.do(call(totals.add_wholes, total, part, inside))
        else:
            body.do(call(surveys.raise_to, total, SPARE, _rising(node, part), inside))
        place += totals.REAL_WORDS if value.operator == surveys.ADD_REALS else 1
    return [Stage(CellWork(name, "Each cell adds its part to the totals.", body))], found, place


def _of_regions(
    lowering: Lowering, name: str, members: Membership, nodes: Sequence[ir.Global]
) -> tuple[list[Stage], list[Surveyed], int]:
    body = Body()
    values = Expressions(lowering, body, {})
    holds = cast("mask", values.value(ir.Is(ir.HERE, members.states)))
    is_member = body.let(holds & taking_part(body, "in_box"))
    key = cast("u8", values.value(members.key or (ir.Read(ir.HERE) if members.alike else ir.ONE)))
    key = body.let(where(is_member, key, members.outsider) if members.outsider >= 0 else key)
    body.set(_CHANGED, _CHANGED | call(language.lane_bits, _INSIDE & load(members.keys).ne(key)))
    body.store(members.keys, key)
    keying = CellWork(name, "Each cell works out whether it is in the set.", body, counts=_CHANGED)
    stages = [Stage(keying), Stage(_adding(lowering, f"{name}_add", members, nodes))]
    records = lowering.reserve(0)
    for place, node in enumerate(nodes):
        lowering.answers[node] = records, place, len(nodes)
    return stages, [_surveyed(node, records, n) for n, node in enumerate(nodes)], regions.TILE_WORDS


def _adding(
    lowering: Lowering, name: str, members: Membership, nodes: Sequence[ir.Global]
) -> CellWork:
    body, numbers = Body(), load(members.pieces)
    assert isinstance(numbers, Load)
    values = Expressions(lowering, body, {})
    values.wanted = cells = body.let(_INSIDE & numbers.ne(0))
    with body.when(any_lane(cells)):
        adders = [_adder(values, node) for node in nodes]
        with each_piece(body, numbers, cells) as (piece, same):
            for place, add in enumerate(adders):
                add(_TABLE + (piece * len(nodes) + place), same)
    return CellWork(name, "Each cell adds its parts to its piece.", body)


def _adder(values: Expressions, node: ir.Global) -> Callable[[Expression, Expression], None]:
    """What joins the parts of the cells in a mask to the number at an address."""
    body, part = values.body, values.body.let(_part(values, node))
    low, high = values.known.bounds(node.body)
    if ir.kind_of(node) == "real" or high - low > _FEW or node.operator == "min":
        if node.operator == "+":
            return lambda total, cells: body.do(call(totals.add_wholes, total, part, cells))
        rising = body.let(_rising(node, part))
        return lambda most, cells: body.do(call(surveys.raise_to, most, SPARE, rising, cells))
    steps = [body.let(call(language.lane_bits, part > n)) for n in range(low, high)]

    def add(total: Expression, cells: Expression) -> None:
        bits = body.let(call(language.lane_bits, cells))
        count = partial(call, language.popcount) if node.operator == "+" else lambda n: n.ne(0)
        terms = (cast("int", count(bits & each)) for each in steps)
        found = reduce(operator.add, terms, cast("int", count(bits)) * low)
        body.do(call(surveys.join_to, total, _surveyed(node, 0).operator, found))

    return add


def listening(rules: Iterable[ir.Rule]) -> ir.Node:
    """A condition: some rule reads a region or a total, and its picture fits here."""
    images = (image for rule in rules for image in rule.images)
    return ir.joined(
        "or",
        dict.fromkeys(
            ir.joined("and", (each for each in image.demands if isinstance(each, ir.Is)))
            for image in images
            if any(isinstance(node, ir.Global) for node in image.nodes())
        ),
    )
