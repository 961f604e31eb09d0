"""The bottom of the recursion: a kernel that takes four leaves, and steps their middle."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rulec import ir
from rulec.backends.numba import cache
from rulec.backends.numba.machine import host
from rulec.base.tuning import TUNING, Tuning
from rulec.blueprint.blueprint import Blueprint
from rulec.engines.canvas import InfiniteCanvas
from rulec.engines.choice import make_plan
from rulec.engines.hashlife import limits
from rulec.engines.hashlife.leaves import BitLeaves, ByteLeaves, Leaves
from rulec.engines.reference.moment import Moment
from rulec.engines.reference.view import View
from rulec.engines.tiled.binding import Binding, callback_address, world_units
from rulec.kernels.hashlife import byte_case
from rulec.kernels.tiles.layout import Job, Strip
from rulec.kir.language import MOST_LANES, record_at
from rulec.lower import hashlife
from rulec.lower.bits.translate import state_bits
from rulec.lower.plan import Plan
from rulec.world.grid import Box

# A cell of bytes costs far more than a look-up, so the smallest leaves are the quickest.
_LEAST_SIDE = 4
_MOST_GATES = 500  # about three seconds of compiling


@dataclass(frozen=True)
class BaseCase:
    leaves: Leaves
    generations: int  # the most that one call can step, which is a multiple of the period
    period: int
    cost: int  # the time of a call, in about as many steps of the recursion
    address: int  # see `advance.Jump`
    context: int
    owned: object  # keeps alive the code and the memory that `address` and `context` point to


def base_case(program: ir.Program, tuning: Tuning) -> BaseCase:
    plan = _plan(program, tuning)
    if plan.engine == "bits":
        return _of_bits(program, plan)
    return _of_bytes(program, plan, max(_LEAST_SIDE, 1 << (2 * _border(program) - 1).bit_length()))


def base_case_units(program: ir.Program, tuning: Tuning) -> list[cache.Unit]:
    plan = _plan(program, tuning)
    if plan.engine == "bits":
        return [_bit_unit(program)]
    return world_units(_blueprint(program, plan), host(), [byte_case.base_case])


def _border(program: ir.Program) -> int:
    return limits.reach(program) * limits.period(program)


def _plan(program: ir.Program, tuning: Tuning) -> Plan:
    plan, _ = make_plan("auto", program, tuning)
    if plan.engine == "bits" and (plan.gates > _MOST_GATES or 2 * _border(program) > hashlife.SIDE):
        plan, _ = make_plan("bytes", program, tuning)
    return plan


def _bit_unit(program: ir.Program) -> cache.Unit:
    source = hashlife.bit_case_source(program, partial(_phases, program), limits.period(program))
    return cache.source_unit(program.path, source)


def _generations(program: ir.Program, side: int) -> int:
    """Powers of two suit the patterns that people build for HashLife."""
    period = limits.period(program)
    return period << (side // 2 // limits.reach(program) // period).bit_length() - 1


def _phases(program: ir.Program, condition: ir.Node) -> int:
    moments = (Moment(program, InfiniteCanvas(), t) for t in range(limits.period(program)))
    views = (View(moment, Box(0, 0, 1, 1)) for moment in moments)
    return sum(view.value(condition).item() << t for t, view in enumerate(views))


def _of_bits(program: ir.Program, plan: Plan) -> BaseCase:
    period = limits.period(program)
    (library,) = cache.load([_bit_unit(program)])
    return BaseCase(
        BitLeaves(state_bits(program)),
        _generations(program, hashlife.SIDE),
        period,
        cost=1 + plan.gates // 100,
        address=library.address("base_case"),
        context=0,
        owned=library,
    )


def _of_bytes(program: ir.Program, plan: Plan, side: int) -> BaseCase:
    """Run the rules' stages on small planes that are made here, in a world that has none."""
    runtime = Binding(_blueprint(program, plan), host(), 0, 1, [byte_case.base_case])
    area = 4 * side * side
    steps = sum(len(plan.passes[run.number].stages) for run in program.runs)
    # Stages read and write past the grid, by less than its size. A cell may take two bytes.
    room, grid = 2 * (area + MOST_LANES), runtime.grid
    size = 3 * room + plan.table_room + 2 * side * plan.sum_rows
    rooms = np.zeros((grid.plane_count + 3, size), np.uint8)
    *planes, spare, sums, activity = (each.ctypes.data for each in rooms)
    job = record_at(Job, grid.jobs)
    job.stride, job.spare, job.sums = 2 * side, spare, sums
    record_at(Strip, job.band).activity = activity
    runtime.heap.array(job.planes, np.int64, grid.plane_count)[:] = np.array(planes) + room
    generations = _generations(program, side)
    return BaseCase(
        ByteLeaves(side),
        generations,
        limits.period(program),
        cost=1 + area * generations * steps * (side + min(len(program.rules), 64)) // 4096,
        address=callback_address(runtime[byte_case.base_case]),
        context=grid.jobs,
        owned=(runtime, rooms),
    )


def _blueprint(program: ir.Program, plan: Plan) -> Blueprint:
    return Blueprint(replace(program, edges=ir.Edges(infinite=True)), plan, host().lanes, TUNING)
