"""The grid that runs a plan: its planes, its tiles, its threads and its passes."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rulec import ir
from rulec.analysis.effects import lookbacks, marks_in_force
from rulec.analysis.periods import Period
from rulec.analysis.reach import Reach, extent
from rulec.base.tuning import Tuning
from rulec.blueprint.loops import course
from rulec.blueprint.segment import Address, Kernel, Segment, Word
from rulec.blueprint.surveys import Surveys
from rulec.kernels import decision
from rulec.kernels.tiles import extended_halo, finite_halo, infinite_halo, log, ragged_halo
from rulec.kernels.tiles.layout import SIDES, Grid, Job, Room, Run, Share, Step, Strip, Tile
from rulec.kir.expressions import BITS, Plane
from rulec.kir.language import MOST_LANES, fields
from rulec.lower.plan import PassPlan, Plan
from rulec.world import draws

# Bytes a cell, times runs. Past it, smaller tiles save more by sleeping than they cost to keep.
_HEAVY = 64
_LEAST_SPARE = 8 * MOST_LANES  # bytes, which a bit-sliced stage and a total use
_PAGE = 4096  # between the rooms of threads, which prefetching would otherwise pull to and fro


def round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


class Layout(NamedTuple):
    """These are fields of a `Grid`."""

    left: int
    top: int
    vector: int
    tile_width: int
    tile_height: int


def layout_of(program: ir.Program, plan: Plan, lanes: int, halo: Reach, tuning: Tuning) -> Layout:
    """With no tile smaller than the reach, a cell affects only the tiles next to its own."""
    is_sliced, infinite = plan.engine == "bits", program.edges.infinite
    width, height = (tuning.bit_tiles if is_sliced else tuning.byte_tiles)[infinite]
    work = len(program.runs) * sum(BITS[plane.type] for plane in plan.contents) // 8
    if work >= _HEAVY and not infinite:
        width, height = width // 2, -(-height // 2)
    if plan.sum_rows:  # which start afresh at the top of each tile
        height *= 1 + plan.reach[1] // 8
    per_byte = 8 if is_sliced else 1
    vector = max(lanes, 32) if infinite else lanes * per_byte
    left = round_up(halo[0], 8 * per_byte) if infinite else round_up(max(halo[0], 1), vector)
    width = round_up(max(width, plan.reach[0]), vector)
    return Layout(left, halo[1], vector, width, max(height, plan.reach[1]))


def add_grid(
    segment: Segment,
    program: ir.Program,
    plan: Plan,
    layout: Layout,
    *,
    threads: int = 1,
    borrowed: Sequence[Plane] = (),
    occasions: Sequence[int] = (),
    is_hot: bool = True,
) -> Address:
    """With `occasions`, each run has that one for its draws."""
    planes = {plane.number: plane for plane in plan.planes}
    numbers = range(max(planes) + 2 & -2)
    grid, slices = segment.room(len(fields(Grid))), len(plan.contents) * (plan.engine == "bits")
    addresses = [segment.room(len(numbers)) for _ in range(threads)]
    jobs = segment.records(
        Job, *(_job(segment, program, plan, grid, *each) for each in enumerate(addresses))
    )
    own = (plane for plane in plan.planes if plane not in borrowed)
    rooms = list(_rooms(plan, grid, jobs, threads))
    for plane in own:
        place = Address(addresses[0].word + plane.number)
        rooms.append({"place": place, "bits_a_cell": BITS[plane.type]})
    sides, ends = (
        segment.table(
            _wall(program, plan, planes[n], max(wall or 0, 0)) if n in planes else 0
            for n in numbers
        )
        for wall in (program.edges.left_right, program.edges.top_bottom)
    )
    may_be_ragged = slices and not program.edges.infinite
    halos = infinite_halo.fill_halo if program.edges.infinite else finite_halo.fill_halo
    if extends := program.edges.extends[0] | program.edges.extends[1] << 1:
        halos = extended_halo.fill_halo
    held = {n for n in planes if planes[n].role in ("state", "quantity")}
    surveys = Surveys(segment, plan, program.is_hex, layout.tile_width * layout.tile_height)
    segment.fill(grid, Grid, {
        **layout._asdict(),
        **_schedule(segment, program, plan, layout, occasions, is_hot, surveys),
        "width": program.size[0], "height": program.size[1], "infinite": program.edges.infinite,
        "wraps_across": program.edges.wraps[0], "wraps_down": program.edges.wraps[1],
        "reach_across": plan.reach[0], "reach_down": plan.reach[1],
        "coarse": plan.coarse, "has_regions": bool(surveys.labels), "blinks": plan.blinks,
        "plane_count": len(numbers), "slices": slices, "stamp_count": plan.stamp_count,
        "depths": segment.table(BITS[planes[n].type] if n in planes else 0 for n in numbers),
        "walls": sides, "end_walls": ends,
        "extends": segment.table(extends * (n in held) for n in numbers) if extends else 0,
        "cleared": segment.table([*(n for n in planes if planes[n].role == "cleared"), -1]),
        "borrowed": segment.table([*(plane.number for plane in borrowed), -1]),
        "marks_bit": sum({1 << n // 2 for n in planes if planes[n].role == "marks"}),
        "flipped": sum(1 << n // 2 for n in planes if n % 2),
        "rooms": segment.records(Room, *rooms, *surveys.rooms, {}),
        "fill_halo": Kernel(halos, is_hot=True),
        "fill_ragged_halo": Kernel(ragged_halo.fill_halo, is_hot=True) if may_be_ragged else 0,
        "vigil": plan.vigil, "count_at": -1, "threads": 1, "jobs": jobs, "job_count": threads,
        "shares": segment.records(Share, *[{}] * threads), "arrivals": segment.room(16),
    })  # fmt: skip
    return grid


def _job(
    segment: Segment, program: ir.Program, plan: Plan, grid: Address, thread: int, planes: Address
) -> dict[str, Word]:
    notes = segment.room(log.HELD + 2 * len(program.quantities))
    segment.put(Address(notes.word + log.CLOCK), ir.HIGHEST)
    decide = Kernel(decision.decide, is_hot=True) if plan.table_room else 0
    band = segment.records(Strip, {})
    return {
        "grid": grid,
        "planes": planes,
        "thread": thread,
        "log": notes,
        "decide": decide,
        "band": band,
    }


def _rooms(plan: Plan, grid: Address, jobs: Address, threads: int) -> Iterator[dict[str, Word]]:
    """All but the planes."""
    tile, strip = (8 * len(fields(kind)) for kind in (Tile, Strip))
    of_tiles = {"tiles": tile, "strips": strip, "stamps": 8 * plan.stamp_count, "links": 4 * 9}
    for name, size in (
        of_tiles | {"until": 8, "flags": 1, "stack": 4, "idle": 4, "listed": 4}
    ).items():
        yield {"place": grid.of(Grid, name), "bytes_a_tile": size}
    yield {"place": grid.of(Grid, "inside"), "bytes_a_column": 1}
    yield {"place": grid.of(Grid, "activity"), "bytes_a_tile_row": 1}
    lists = [each for stage in plan.stages if (each := stage.amendments).offsets]
    rims = max((2 * each.down * each.size for each in lists), default=0)
    yield {"place": grid.of(Grid, "rims"), "bytes_a_tile_row": rims}
    rows = max(((each.down + 1) * each.size for each in lists), default=0)
    for thread in range(threads):
        yield {"place": jobs.of(Job, "amendments", thread), "bytes_a_column": rows}
        yield {"place": jobs.of(Job, "spare", thread), "bytes": max(plan.table_room, _LEAST_SPARE)}
        yield {
            "place": jobs.of(Job, "sums", thread),
            "bytes_a_column": plan.sum_rows,
            "bytes": _PAGE,
        }


def _wall(program: ir.Program, plan: Plan, plane: Plane, state: int) -> ir.Node | int:
    """A word of the plane, where all its cells hold what a wall of that state does."""
    if plane.role not in ("state", "quantity"):
        return 0
    place, cells = (
        [each.number for each in plan.contents].index(plane.number & -2),
        1 << BITS[plane.type],
    )
    value: ir.Node = ir.Constant(state >> place if plan.engine == "bits" else state)
    if plane.role == "quantity":
        value = ir.entry(ir.start_of(program.quantities[place - 1], value), state)
        value = ir.apply("bits", value) if plane.type == "f32" else value
    repeats = ir.Constant(ir.wrapped((2**64 - 1) // (cells - 1)))
    return ir.apply("*", ir.apply("%", value, ir.Constant(cells)), repeats)


def _schedule(
    segment: Segment,
    program: ir.Program,
    plan: Plan,
    layout: Layout,
    occasions: Sequence[int],
    is_hot: bool,
    surveys: Surveys,
) -> dict[str, Word]:
    steps: list[dict[str, Word]] = []
    for part in (part for planned in plan.passes for part in planned.parts):
        for stage in part.stages:
            across, down = extent(stage.halos.values())
            assert across <= layout.left and down <= layout.top, "the planes have no such halo"
            halos = (n for plane, reach in stage.halos.items() for n in (plane.number, *reach))
            steps.append({
                "function": Kernel(stage.function, part if stage.is_generated else None, is_hot),
                "kind": stage.kind, "across": across, "down": down,
                "has_rims": stage.amendments.down > 0,
                "halos": segment.table(halos), "halo_count": len(stage.halos),
                "table": segment.table(stage.table), "flips": segment.table([*stage.flips, -1]),
            })  # fmt: skip
    numbers = [segment.table(planned.numbers) for planned in plan.passes]
    watches = [segment.table([*plan.watches(number), -1]) for number in range(len(plan.passes))]
    ends = [0, *accumulate(len(planned.stages) for planned in plan.passes)]
    records = segment.records(Step, *steps)
    surveyed = [surveys.of_pass(n, records, ends[n], each) for n, each in enumerate(numbers)]
    occasions = occasions or [draws.pass_occasion(run.number, run.repeat) for run in program.runs]
    runs: list[dict[str, Word]] = []
    of_grid, of_runs = course(segment, program, plan)
    for (number, repeat, _), marked, lookback, occasion in zip(
        program.runs, marks_in_force(program), lookbacks(program), occasions, strict=True
    ):
        planned, period = plan.passes[number], plan.periods[number] if plan.periods else Period()
        if lookback > len(runs):  # to the last generation in which the pass acted
            lookback += (period.length - 1) * len(program.runs)
        runs.append({
            "number": number, "repeat": repeat, "occasion": occasion, "numbers": numbers[number],
            "first_step": ends[number] + sum(len(each.stages) for each in planned.surveys),
            "last_step": ends[number + 1] - 1, **surveyed[number],
            "proposal_step": ends[number] + planned.proposal,
            "period": period.length, "phase": period.phase,
            "marked": marked, "marks": program.passes[number].marks,
            "lookback": lookback, "changes": plan.changes(number), "watches": watches[number],
            "flipped": sum(1 << n // 2 for n in planned.flips), "upstream": _upstream(planned),
            **of_runs[len(runs)],
        })  # fmt: skip
    return {
        "steps": records,
        "runs": segment.records(Run, *runs),
        "run_count": len(runs),
        **of_grid,
    }


def _upstream(planned: PassPlan) -> int:
    """The neighbouring tiles from which a move can lead into a tile."""
    sides = {
        (across, down)
        for dx, dy in planned.chain_offsets
        for across in (0, (dx < 0) - (dx > 0))
        for down in (0, (dy < 0) - (dy > 0))
    }
    return sum(1 << SIDES.index(side) for side in sides - {(0, 0)})
