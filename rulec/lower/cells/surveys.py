"""The stages that work out a pass's regions and totals, before its rules are tried."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from rulec import ir
from rulec.analysis.effects import changes_unseen
from rulec.kernels.tiles import lanes, regions, surveys, totals
from rulec.kir.build import any_lane, call, load, where
from rulec.kir.expressions import Expression, Plane, Variable, cast
from rulec.kir.language import Longs
from rulec.kir.statements import Body
from rulec.lower.cells.boxes import taking_part
from rulec.lower.cells.expressions import Expressions, plain_value
from rulec.lower.cells.lowering import Lowering
from rulec.lower.cells.shape import PassShape
from rulec.lower.loops import COLUMN, JOB, LENGTH, SPARE, CellWork
from rulec.lower.plan import Membership, Stage, Survey, Surveyed

_TABLE, _CHANGED = cast(Longs, JOB.dot("table")), Variable("changed")
_INSIDE = call(lanes.first_lanes, LENGTH - COLUMN)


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
            stages, values, words = _of_regions(lowering, shape, name, members, group)
        else:
            stages, values, words = _of_totals(lowering, shape.named(name), group)
        is_volatile = any(map(changes_unseen, ir.walk(*group)))
        found.append(Survey((*stages,), (*values,), words, members, is_volatile, depth > 1))
    return tuple(found)


@cache
def _depth(node: ir.Node) -> int:
    return isinstance(node, ir.Global) + max(map(_depth, ir.children(node)), default=0)


def _surveyed(lowering: Lowering, node: ir.Global, place: int = 0) -> Surveyed:
    is_real = ir.kind_of(node) == "real"
    adding = surveys.ADD_REALS if is_real else surveys.ADD
    operator = {"+": adding, "min": surveys.LEAST, "max": surveys.MOST}[node.operator]
    return Surveyed(operator, is_real, lowering.answer(node), place)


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
        found.append(value := _surveyed(lowering, node, place))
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
    lowering: Lowering, shape: PassShape, name: str, members: Membership, nodes: Sequence[ir.Global]
) -> tuple[list[Stage], list[Surveyed], int]:
    body, adding = Body(), []
    values, inside = Expressions(lowering, body, {}), body.let(_INSIDE)

    def renew(plane: Plane, new: Expression, cells: Expression, bit: int) -> None:
        differs = any_lane(cells & load(plane).ne(new))
        body.set(_CHANGED, _CHANGED | where(differs, bit, 0))
        body.store(plane, new)

    holds = cast("mask", values.value(ir.Is(ir.HERE, members.states)))
    is_member = body.let(holds & taking_part(body, "in_box"))
    joiner = members.key or (ir.Read(ir.HERE) if members.alike else ir.ONE)
    key = cast("u8", values.value(joiner))
    if members.key:
        is_member = body.let(is_member & key.ne(0))
    key = where(is_member, key, members.outsider) if members.outsider >= 0 else key
    renew(members.keys, body.let(key), inside, regions.KEYS_CHANGED)
    with body.when(any_lane(cells := body.let(inside & is_member))):
        for number, node in enumerate(nodes):
            part = body.let(_part(values, node))
            plane = lowering.storage.add(shape.named(f"{name}_part_{number}"), part.type)
            renew(plane, part, cells, 1 << min(1 + number, regions.LAST_BIT))
            adding.append(_adding(shape.named(f"{name}_add_{number}"), members, node, plane))
    summary = "Each cell works out whether it is in the set, and its parts in its region."
    looking = Stage(CellWork(shape.named(name), summary, body, counts=_CHANGED))
    return [looking, *adding], [_surveyed(lowering, node) for node in nodes], regions.TILE_WORDS


def _adding(name: str, members: Membership, node: ir.Global, parts: Plane) -> Stage:
    body, place = Body(), members.pieces.pointer
    cells = _INSIDE & load(members.keys).ne(members.outsider) if members.outsider >= 0 else _INSIDE
    with body.when(any_lane(cells := body.let(cells))):
        body.let(load(members.pieces))  # so that the stage is known to use the plane
        if node.operator == "+":
            body.do(call(regions.add_to_pieces, _TABLE, place, load(parts), cells))
        else:
            numbers = _rising(node, load(parts))
            body.do(call(regions.raise_pieces, _TABLE, SPARE, place, numbers, cells))
    return Stage(CellWork(name, "Each cell adds its part to its piece.", body))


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
