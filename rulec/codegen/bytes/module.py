"""The whole module for a program, and the plan that runs it."""

from rulec import facts, ir
from rulec.codegen.bytes.matching import cost
from rulec.codegen.bytes.moves import move_steps
from rulec.codegen.bytes.propose import propose
from rulec.codegen.bytes.trades import trade_steps
from rulec.codegen.bytes.unit import Unit
from rulec.codegen.plan import PassPlan, Plan
from rulec.codegen.writer import module_text
from rulec.kernels.tiles.layout import BEHIND, CODE, MARKS, NEXT_MARKS, PICK, STATUS, WAITING

# Compiling takes about a millisecond for each unit of cost, and past this a tree is as quick to run.
_MOST_INLINE = 5000


def _too_big_to_inline(program: ir.Program) -> set[int]:
    """The passes to run from decision trees: the biggest, until the rest is small enough."""
    costs = {number: sum(map(cost, each.rules)) for number, each in enumerate(program.passes)}
    tabled = set()
    while sum(costs.values()) > _MOST_INLINE:
        tabled.add(biggest := max(costs, key=costs.__getitem__))
        del costs[biggest]
    return tabled


def plan_bytes(program: ir.Program) -> Plan:
    unit = Unit(program)
    passes, tabled = [], _too_big_to_inline(program)
    for shape in unit.shapes:
        steps = [propose(unit, shape, by_table=shape.number in tabled)]
        steps += move_steps(unit, shape) if shape.applies else []
        steps += trade_steps(unit, shape) if shape.trades else []
        chains = tuple(move.offset for move in shape.moves) if shape.chains else ()
        passes.append(PassPlan(tuple(steps), chains))
    planes = unit.planes | ({MARKS, NEXT_MARKS} if unit.planes & {MARKS, NEXT_MARKS} else set())
    widths = {WAITING: 16, BEHIND: 32} | dict.fromkeys(
        (CODE, PICK, STATUS) if unit.wide else (), 16
    )
    constants = {name: number for number, name in enumerate(unit.state_names)}
    return Plan(
        engine="bytes",
        source=module_text(f"{program.path}, a byte a cell.", constants, unit.functions),
        numbers=tuple(unit.numbers),
        passes=tuple(passes),
        depths={plane: widths.get(plane, 8) for plane in sorted(planes)},
        scratch=tuple(planes & {MARKS, NEXT_MARKS, CODE, PICK, STATUS}),
        reach=facts.extent(map(facts.influence, program.passes)),
        sum_rows=unit.sum_rows,
        table_room=unit.table_room,
    )
