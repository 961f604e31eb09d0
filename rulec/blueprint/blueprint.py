"""The parts of a world's segment. A built world has them all, and Python adds each when it is used.

Each part gives the fields of the World record that it fills.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from rulec import ir
from rulec.analysis import reach
from rulec.analysis.boxes import needs_every_cell, obstacle_to_stepping
from rulec.analysis.watches import Mishap
from rulec.base.tuning import Tuning
from rulec.blueprint.colours import gradient_table, palette_fields
from rulec.blueprint.grids import Layout, add_grid, layout_of
from rulec.blueprint.lattice import lattice_of
from rulec.blueprint.scenes import Line, Scene
from rulec.blueprint.segment import ALLOCATE, RELEASE, Address, Kernel, Segment, Word
from rulec.front.check.names.defines import shown_amount
from rulec.front.syntax import limits
from rulec.kernels import colours
from rulec.kernels.runtime import generating, measures, panes, records, setup
from rulec.kernels.tiles import scheduler
from rulec.lower.cells.module import plan_bytes
from rulec.lower.cells.totals import plan_totals, summed
from rulec.lower.plan import Plan
from rulec.lower.scenes import fills_as_passes, with_passes
from rulec.lower.shades import shades_as_a_pass

Fields: TypeAlias = dict[str, Word]

WORK_OUT, WORK_OUT_MEASURES = Kernel("work_out"), Kernel("work_out_measures")
_KINDS = {"field": records.FIELD, "layer": records.LAYER, "grain": records.GRAIN}
_ONE_TILE = 1 << 32  # a side that no world exceeds


@dataclass(frozen=True)
class Blueprint:
    program: ir.Program
    plan: Plan
    lanes: int  # the most of any processor that will run it
    tuning: Tuning

    @cached_property
    def halo(self) -> reach.Reach:
        """Scenes, shades and totals read the rules' planes, and may look further than rules do."""
        program = self.program
        nodes = [node for each in program.shades for node in (each.value, each.condition) if node]
        nodes += [total.body for kind in summed(program) for total in kind]
        nodes += [
            node for scene in program.scenes for fill in scene.fills for node in fill.expressions
        ]
        return reach.extent(
            [self.plan.reach, *(() if program.edges.infinite else reach.seen(nodes))]
        )

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.program, self.plan, self.lanes, self.halo, self.tuning)

    def core(self, segment: Segment, threads: int = 1, *, is_sized: bool = False) -> Fields:
        """`is_sized` says that the world will have the program's size, and no other."""
        program = self.program
        demands: list[Fields] = [
            {"holds": ir.datum("", each.condition), "error": segment.error(each.complaint)}
            for each in program.demands
        ]
        values = [ir.real(float(each.value), "double") for each in program.params]
        counts = 2 * len(program.events)
        logs: list[Fields] = [{"counts": segment.room(counts)} for _ in range(threads) if counts]
        return {
            "grid": add_grid(segment, program, self.plan, self.layout, threads=threads),
            "lattice": lattice_of(program),
            "state_count": len(program.states),
            "quantities": segment.records(
                records.Quantity, *(self._quantity(segment, q) for q in program.quantities)
            ),
            "quantity_count": len(program.quantities),
            "params": segment.records(
                records.Param, *(self._param(segment, p) for p in program.params)
            ),
            "param_count": len(program.params),
            "values": segment.table(values * 2),
            "demands": segment.records(records.Demand, *demands),
            "demand_count": len(demands),
            "census": segment.records(records.Census, {}),
            "event_logs": segment.records(records.EventLog, *logs),
            "event_count": len(program.events),
            "properties": segment.table(
                ir.converted(ir.entry(each.table, state), "double")
                for each in (() if is_sized else program.properties)
                for state in range(len(program.states))
            ),
            "box_error": segment.error(cause) if (cause := obstacle_to_stepping(program)) else 0,
            "team": segment.records(records.Team, {"handles": segment.room(threads)}),
            **self._squares(is_sized),
            "allocate": ALLOCATE,
            "release": RELEASE,
            "work_out": WORK_OUT,
            "lay_out": Kernel(setup.lay_out),
            "advance": Kernel(scheduler.advance, is_hot=True),
        }

    def _squares(self, is_sized: bool) -> Fields:
        """Planes of bits need none: they are small, and empty space leaves their memory unused."""
        program, most = self.program, self.tuning.most_whole
        is_small = is_sized and program.size[0] * program.size[1] <= most
        if is_small or self.plan.engine == "bits" or needs_every_cell(program):
            return {}
        return {
            "most_whole": most,
            "make_squares": Kernel(panes.make_squares),
            "hold": Kernel(panes.hold),
            "reset_squares": Kernel(generating.reset_squares),
        }

    def _quantity(self, segment: Segment, quantity: ir.Quantity) -> Fields:
        starts = ir.start_of(quantity, ir.Read(ir.HERE))
        return {
            "kind": _KINDS[quantity.kind],
            "plane": self.plan.contents[1 + quantity.number].number,
            "is_real": quantity.is_real,
            "is_signed": quantity.type.startswith("i"),
            "bounds": segment.table(ir.converted(end, "double") for end in ir.bounds_of(quantity)),
            "starts": segment.table(ir.entry(starts, state) for state in range(len(starts.values))),
        }

    def _param(self, segment: Segment, param: ir.Param) -> Fields:
        name, (low, high) = f"the param `{param.name}`", param.range
        if param.name not in self.program.settable:
            complaint = (
                f"{name} is compiled in; to change it, build again with -D {param.name}=VALUE"
            )
            low = high = float(param.value)
        elif high > (largest := float(limits.REAL)):
            complaint, low, high = f"{name} takes a finite real", -largest, largest
        else:
            complaint = f"{name} takes a value in {shown_amount(low)}..{shown_amount(high)}"
        of_quantities = (
            {given.name for each in quantity.formulas for given in ir.givens(each)}
            for quantity in self.program.quantities
        )
        return {
            "bounds": segment.table(ir.real(end, "double") for end in (low, high)),
            "error": segment.error(complaint),
            "passes": ir.wrapped(
                sum((param.name in each.params) << n for n, each in enumerate(self.plan.passes))
            ),
            "quantities": sum((param.name in names) << n for n, names in enumerate(of_quantities)),
        }

    def _aside(self, segment: Segment, program: ir.Program, plan: Plan, **options: Any) -> Address:
        """A grid that has the rules' cells, and so their layout, unless those are sliced."""
        layout = layout_of(program, plan, self.lanes, self.halo, self.tuning)
        layout = layout._replace(tile_width=_ONE_TILE, tile_height=_ONE_TILE)
        shared = [
            p for p in self.plan.planes if p.role in ("state", "quantity") and p in plan.planes
        ]
        return add_grid(segment, program, plan, layout, borrowed=shared, **options)

    def scenes(
        self, segment: Segment, scenes: Sequence[Scene], mishaps: tuple[Mishap, ...] = ()
    ) -> Fields:
        fills = [line for scene in scenes for line in scene.lines if line.fill]
        program = fills_as_passes(self.program, [line.fill for line in fills if line.fill])
        plan = plan_bytes(program, ir.HIGHEST, mishaps)  # no fill gains from a decision tree
        runs = iter(range(len(fills)))

        def line_fields(line: Line) -> Fields:
            if own := line.own:
                planned = plan_bytes(own, self.tuning.most_inline, mishaps)
                layout = layout_of(own, planned, self.lanes, planned.reach, self.tuning)
                grid = add_grid(segment, own, planned, layout, is_hot=False)
                return {"kind": line.kind, "number": line.number, "grid": grid}
            if line.cells is None:
                return {"kind": line.kind, "number": next(runs)}
            (x, y), (height, width) = line.corner, line.cells.shape
            box: Fields = {"x": x, "y": y, "width": width, "height": height}
            rest: Fields = {"cells": segment.array(line.cells), "error": segment.error(line.misfit)}
            return {"kind": line.kind, "number": line.number, **box, **rest}

        described: list[Fields] = [
            {
                "generation": scene.generation,
                "lines": segment.records(records.Line, *map(line_fields, scene.lines)),
                "line_count": len(scene.lines),
                "error": segment.error(scene.obstacle) if scene.obstacle else 0,
                "across": scene.margin[0],
                "down": scene.margin[1],
            }
            for scene in scenes
        ]
        grid = self._aside(
            segment, program, plan, occasions=[line.number for line in fills], is_hot=False
        )
        return {
            "fills": grid,
            "scenes": segment.records(records.Scene, *described),
            "scene_count": len(scenes),
        }

    def drawing(self, segment: Segment) -> Fields:
        given = palette_fields(self.program.states) | {
            "gradients": gradient_table(self.program.shades)
        }
        picture: Fields = {
            k: v if isinstance(v, int) else segment.array(v) for k, v in given.items()
        }
        picture["spare"], found = segment.room(colours.SPARE // 8), {}
        if self.program.shades:
            plan = _plan_shades(program := shades_as_a_pass(self.program))
            picture["steps_plane"], found["shades"] = (
                plan.contents[-1].number,
                self._aside(segment, program, plan),
            )
        return {
            **found,
            "picture": segment.records(colours.Picture, picture),
            "draw": Kernel(colours.draw, is_hot=True),
        }

    def totals(self, segment: Segment, **more: Word) -> Fields:
        """With `more` fields of the Census."""
        (wholes, reals), found = summed(self.program), {}
        census: Fields = {"wholes": len(wholes), "reals": len(reals), **more}
        if wholes or reals:
            program = with_passes(self.program, [[]])
            found["totals"] = self._aside(segment, program, plan_totals(program))
            census["add_totals"] = Kernel(measures.add_totals)
        return {**found, "census": segment.records(records.Census, census)}


@lru_cache(maxsize=4)  # the window asks which kernels a world needs before it makes one
def _plan_shades(program: ir.Program) -> Plan:
    return plan_bytes(program, ir.HIGHEST)
