"""All that a built world holds, for any host: one segment, and the kernels that it names."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from rulec import ir
from rulec.api.launch import Launch
from rulec.base.errors import RulecError
from rulec.base.tuning import TUNING, Tuning
from rulec.blueprint.blueprint import WORK_OUT, WORK_OUT_MEASURES, Blueprint, Fields
from rulec.blueprint.scenes import Line, Scene, file_name, placed, scene_of
from rulec.blueprint.segment import Address, Kernel, Segment
from rulec.engines.choice import fresh_plan
from rulec.kernels.runtime.records import DRAWING, VALUES, World
from rulec.kir.expressions import Expression, cast, operation
from rulec.kir.language import Doubles
from rulec.kir.operations import Op
from rulec.kir.statements import Function
from rulec.lower.cells.totals import summed
from rulec.lower.data import Formula, Formulas
from rulec.lower.plan import Part, Stage
from rulec.lower.work_out import WORLD, word_at, work_out_function
from rulec.session.simulation import Simulation
from rulec.session.start import Start
from rulec.world import draws
from rulec.world.grid import Box, Quadtree

GIVEN = "init"  # the name of a start that came from a file. No scene can have it
_GENERATION_BITS = 53  # past which JavaScript cannot count


class Contents:
    """`lanes` are the most of any processor that will run it. A `draft` has empty scenes."""

    def __init__(
        self,
        launch: Launch,
        lanes: int,
        tuning: Tuning = TUNING,
        *,
        draft: bool = False,
        threads: int = 1,
    ) -> None:
        if launch.program.edges.infinite:
            raise RulecError(
                f"{launch.path}: the infinite plane cannot be built, since a built world has a "
                "fixed size; give `--edges wrap` or `--edges wall`"
            )
        self.launch, self.program = launch, replace(launch.program, size=launch.world_size)
        if draft:
            emptied = tuple(replace(each, lines=()) for each in self.program.scenes)
            self.program = replace(self.program, scenes=emptied)
        self.seed = (
            launch.start.seed
            if launch.seed is None and isinstance(launch.start, Start)
            else launch.seed
        )
        self.scenes = self._scenes()
        plan, _ = fresh_plan("auto", self.program, tuning.most_inline)
        self.blueprint = Blueprint(self.program, plan, lanes, tuning)
        self.segment = segment = Segment()
        program, totals = self.program, sum(map(len, summed(self.program)))
        self._row, self._results = (
            segment.room(len(program.states) + totals + len(program.events)),
            segment.room(len(program.measures)),
        )
        census: Fields = {
            "own_row": self._row,
            "results": self._results,
            "measure_count": len(program.measures),
        }
        fields = self.blueprint.core(segment, threads)
        fields |= self.blueprint.scenes(
            segment, [*self.scenes, Scene("", [])]
        )  # the last empties it
        fields |= self.blueprint.drawing(segment)
        fields |= self.blueprint.totals(segment, work_out=WORK_OUT_MEASURES, **census)
        segment.fill(Address(0), World, fields)

    @cached_property
    def kernels(self) -> list[Kernel]:
        """Those that the segment names, after the host's two. This completes the segment."""
        program, segment = self.program, self.segment
        places = {
            8 * (self._results.word + n): each.value for n, each in enumerate(program.measures)
        }
        measured: Formulas = {}
        for place, value in places.items():
            number = (
                ir.apply("if", value, ir.ONE, ir.ZERO) if ir.kind_of(value) == "truth" else value
            )
            measured.setdefault(Formula(ir.converted(number, "double"), ()), []).append((place,))
        made = {WORK_OUT: segment.formulas, WORK_OUT_MEASURES: measured}
        return [
            self._lowered(each, made[each]) if each in made else each
            for each in list(segment.kernels)[2:]
        ]

    def _lowered(self, kernel: Kernel, formulas: Formulas) -> Kernel:
        def add_table(words: Any) -> int:
            return 8 * self.segment.table(words).word

        inputs = dict(self._inputs(formulas))
        function: Function = work_out_function(
            str(kernel.function), self.program, formulas, inputs, add_table
        )
        return Kernel(function, Part((Stage(function),)))

    def _inputs(self, formulas: Formulas) -> Iterator[tuple[ir.Node, Expression]]:
        """Where the world has each thing that a formula may read."""
        program, row = self.program, word_at(8 * self._row.word)
        numbers = {each.name: number for number, each in enumerate(program.params)}
        for given in {each for formula in formulas for each in ir.givens(formula.node)}:
            name = str(given.name)
            is_param = given.kind == "double"
            yield (
                given,
                cast("f64", WORLD.dot("values")[numbers[name]])
                if is_param
                else WORLD.dot("grid").dot(name),
            )
        yield ir.TIME, WORLD.dot("generation")
        yield from (
            (ir.Variable(side), WORLD.dot("grid").dot(side)) for side in ("width", "height")
        )
        wholes, reals = summed(program)
        for place, total in enumerate([*wholes, *reals], len(program.states)):
            yield total, row[place] if total in wholes else cast("f32", cast(Doubles, row)[place])
        for event in range(len(program.events)):
            yield ir.Emitted(event), row[len(program.states) + len(wholes) + len(reals) + event]
        for node in ir.walk(*(each.value for each in program.measures)):
            if isinstance(node, ir.Total) and node.counted is not None:
                yield (
                    node,
                    operation(Op.ADD, 0, 0, *(row[state] for state in ir.members(node.counted))),
                )

    def _scenes(self) -> list[Scene]:
        """The one that the user asked for comes first, with any fields that they loaded."""
        launch, program = self.launch, self.program
        found = [scene_of(program, each) for each in program.scenes]
        found.sort(key=lambda each: each.name != launch.scene)
        if isinstance(start := launch.start, Start):
            if start.generation >> _GENERATION_BITS:
                raise RulecError(
                    f"the start is at generation {start.generation}, and a built world must "
                    f"start below 2^{_GENERATION_BITS}"
                )
            found.insert(0, Scene(GIVEN, list(self._given(start)), start.generation))
        for file, (quantity, values) in zip(launch.fields, launch.field_values, strict=True):
            what = f"{file_name(file.path)}: this {{}} field"
            found[0].lines.append(placed(program, VALUES, quantity.number, values, what))
        for line in found[0].lines:  # or else what is built could not start at its own size
            if line.cells is not None:
                x, y = (ir.worked_out(axis, {}) for axis in line.corner)
                (height, width), (room_across, room_down) = line.cells.shape, program.size
                if min(x, y, room_across - width - x, room_down - height - y) < 0:
                    raise RulecError(
                        f"{line.misfit}, {room_across}x{room_down}; give a larger --size"
                    )
        return found

    def _given(self, start: Start) -> Iterator[Line]:
        """In a world of another size, what was centred stays so."""
        program, world = self.program, Simulation(self.program, start, seed=0, engine="reference")
        has_values = not isinstance(start.content, Quadtree) and any(
            b.values for b in start.content
        )
        box = world.window if has_values else world.bounds() or Box(0, 0, 0, 0)
        block, what = world.read_block(box), "the {} pattern that it starts from"
        sides = zip(box[:2], box[2:], program.size, strict=True)
        is_centred = all(place == (room - side) // 2 for place, side, room in sides)
        corner = () if is_centred else map(ir.Constant, box[:2])
        yield placed(
            program, DRAWING, draws.COLOUR_OCCASION, block.cells.astype("<u2") + 1, what, *corner
        )
        for number, values in enumerate(block.values if has_values else ()):
            yield placed(program, VALUES, number, values, what)
