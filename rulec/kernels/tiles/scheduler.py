"""Runs generations, and shares each step's tiles among threads.

Every thread runs `advance`. They meet at a spinning barrier that costs a fraction of a
microsecond, and come back to the host only once in many generations.
"""

from rulec.kernels.draws import fork
from rulec.kernels.tiles.activity import absorb_activity, acts, forget_activity, list_busy, list_due
from rulec.kernels.tiles.boxes import listed_count, undo_outside
from rulec.kernels.tiles.buffers import even_out, flip
from rulec.kernels.tiles.flooding import FLOODED
from rulec.kernels.tiles.layout import ASKED, AT_REST, PAUSED, SERIAL, SWEEP, Grid, Job, Run, Step
from rulec.kernels.tiles.surveys import take_surveys
from rulec.kernels.tiles.teamwork import map_strip, meet
from rulec.kir.language import Words, atomic_add, call, export, outline

_RUN_COST = 4096  # the fixed cost of a run, in cell updates
_WALK_COST = 128  # cells swept in the time that it takes to follow one link of a chain


@export
def advance(job: Job) -> None:
    grid = job.grid
    clock = grid.clock
    while True:
        job.generation = grid.generation + clock
        key = fork(grid.seed_key, job.generation)
        number = 0
        while number < grid.run_count:
            run = grid.runs[number]
            if job.thread == 0:
                _plan(job, run, number, clock)
            meet(job)
            if grid.halted:
                return
            if number == 0 and grid.run_wave and not grid.boxed:
                generations = call(grid.run_wave, job)
                if generations:
                    clock += generations - 1
                    break
            job.key, job.marked, job.repeat = fork(key, run.occasion), run.marked, run.repeat
            job.numbers, job.place = run.numbers, number
            _perform(job, run)
            number += 1
            if grid.end_run:
                if job.thread == 0:
                    grid.next_run = call(grid.end_run, job, run)
                meet(job)
                number = grid.next_run
        clock += 1


def _plan(job: Job, run: Run, number: int, clock: int) -> None:
    """List the strips of this run, or halt."""
    grid = job.grid
    grid.clock, grid.tick = clock, clock * grid.run_count + number + grid.late_ticks
    if grid.starved and call(grid.grow, number):
        grid.halted = PAUSED
        return
    if number == 0 and grid.count_row and clock == grid.count_at:
        call(grid.count_row, grid.world)
    if number == 0 and (clock == grid.stop or grid.budget < 0):
        grid.halted = PAUSED
        return
    if grid.begin_run:
        call(grid.begin_run, job, run)
    if run.survey_count and acts(job, run):
        take_surveys(job, run, grid.coarse)
    if list_due(job, run) == 0 and number == 0 and grid.count_at <= clock:
        grid.halted = AT_REST
    _share_out(grid)
    grid.budget -= grid.due_cells + 16 * listed_count(grid) + _RUN_COST


@outline
def _share_out(grid: Grid) -> None:
    """Each thread gets consecutive strips with an equal part of the cells."""
    index, cells = 0, 0
    for thread in range(grid.threads):
        grid.shares[thread].first = index
        while cells * grid.threads < grid.due_cells * (thread + 1):
            cells += grid.strips[index].width * grid.strips[index].height
            index += 1
        grid.shares[thread].last = index


def _perform(job: Job, run: Run) -> None:
    grid = job.grid
    for number in range(run.first_step, run.last_step + 1):
        step, started = grid.steps[number], _now(job)
        job.table = step.table
        if step.kind == SERIAL:
            if job.thread == 0:
                call(step.function, job)
        elif step.kind == SWEEP:
            _sweep(job, step)
        else:
            _map_all(job, run, number)
        if step.flips[0] >= 0:
            for place in range(job.thread, grid.idle_count, grid.threads):
                even_out(job, step, grid.idle[place])
            flip(job, step)
        meet(job)
        if step.has_rims:
            _finish(job, step)
        if job.thread == 0 and grid.now:
            step.cells += grid.due_cells
            step.nanoseconds += _now(job) - started
        if number == run.proposal_step and number < run.last_step and not grid.coarse:
            if job.thread == 0:
                list_busy(grid, run)
                _share_out(grid)
            meet(job)


def _finish(job: Job, step: Step) -> None:
    job.finishing, share = 1, job.grid.shares[job.thread]
    for index in range(share.first, share.last):
        call(step.function, job, job.grid.strips[index])
    job.finishing = 0
    meet(job)


def _now(job: Job) -> int:
    return call(job.grid.now) if job.grid.now and job.thread == 0 else 0


def _map_all(job: Job, run: Run, number: int) -> None:
    """A thread does its own share of the strips, and then helps with the others'."""
    grid, proposes, is_last = job.grid, number == run.proposal_step, number == run.last_step
    # Two counters take turns, so that the idle one can be reset with nobody looking.
    job.turn ^= 1
    Words(grid.shares[job.thread])[job.turn ^ 1] = 0
    for distance in range(grid.threads):
        share = grid.shares[(job.thread + distance) % grid.threads]
        while True:
            index = share.first + atomic_add(Words(share) + job.turn, 1)
            if index >= share.last:
                break
            # Every other step goes backwards, and so starts on what is still in the cache.
            index = share.first + share.last - 1 - index if job.turn else index
            map_strip(job, grid.steps[number], grid.strips[index])
            if grid.boxed and grid.slices:
                undo_outside(job, grid.steps[number], grid.strips[index])
            if proposes or is_last:
                absorb_activity(
                    grid, run, grid.strips[index], +proposes, run.changes if is_last else ASKED
                )
                forget_activity(grid, grid.strips[index])


def _sweep(job: Job, step: Step) -> None:
    """Sweep against the moves for as long as a sweep settles enough of them to pay for itself."""
    grid, upwards = job.grid, step.table[0]
    first, last = grid.shares[job.thread].first, grid.shares[job.thread].last
    before = -1
    while True:
        for index in range(first, last):
            strip = grid.strips[first + last - 1 - index if upwards else index]
            if before < 0 or strip.unknown:
                strip.unknown = map_strip(job, step, strip)
        if not step.table[1]:  # once is enough
            return
        meet(job)
        unknown, cells = 0, 0
        for index in range(grid.strip_count):
            strip = grid.strips[index]
            unknown += strip.unknown
            cells += strip.width * strip.height * (strip.unknown > 0)
        gain = unknown if before < 0 else min(unknown, before - unknown)
        if gain * _WALK_COST <= cells or (step.table[2] and unknown * FLOODED > cells):
            return
        before = unknown
        meet(job)
