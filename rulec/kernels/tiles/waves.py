"""Runs several generations in one trip through memory, where a finite world is busy all over.

Every run must be one stage. The world is cut into bands of rows, and each run follows one band
behind the run before it, while those rows are still in the cache:

    run 0  ████████░░░░     A thread first does what its own rows allow, which is a band less at
    run 1   ██████░░░░░     each end for each run. After a barrier, it fills in the wedge
    run 2    ████░░░░░░     between its rows and the next thread's.
"""

from rulec.kernels.draws import fork
from rulec.kernels.tiles.activity import absorb_activity, forget_activity
from rulec.kernels.tiles.buffers import flip
from rulec.kernels.tiles.layout import Grid, Job, Strip
from rulec.kernels.tiles.teamwork import map_strip, meet
from rulec.kir.language import export, outline


@export
def run_wave(job: Job) -> int:
    """Every thread calls this before the first run. The result is the generations done, or 0."""
    grid = job.grid
    clock, generations = grid.clock, _generations(grid)
    if generations * grid.run_count < 2:
        return 0
    runs, tile_height = generations * grid.run_count, grid.tiles[0].height
    rows = grid.height // tile_height  # of tiles. Threads must not share one, as they share heat
    first, last = rows * job.thread // grid.threads, rows * (job.thread + 1) // grid.threads
    start, stop = first * tile_height // grid.wave_rows, last * tile_height // grid.wave_rows
    stop = grid.height // grid.wave_rows if last == rows else stop
    for front in range(start, stop):
        _advance(job, clock, runs, front, front - start, 1)
    meet(job)
    if job.thread == 0:
        grid.clock = clock + generations - 1
        grid.tick = (clock + generations) * grid.run_count - 1
        grid.budget -= (runs - 1) * grid.width * grid.height
    for front in range(stop, stop + 2 * runs):
        _advance(job, clock, runs, front, front - stop, 0)
    for number in range(runs):
        flip(job, grid.steps[grid.runs[number % grid.run_count].first_step])
    meet(job)
    for row in range(first, last):
        strip = _band(job, row * tile_height, tile_height)
        for number in range(grid.run_count):
            absorb_activity(grid, grid.runs[number], strip, 0, grid.runs[number].changes)
        forget_activity(grid, strip)
    meet(job)
    return generations


def _generations(grid: Grid) -> int:
    cells, tile_height = grid.width * grid.height, grid.tiles[0].height
    if 8 * grid.due_cells < 7 * cells or grid.now:
        return 0
    own_rows = grid.height // tile_height // grid.threads * tile_height
    runs = min(grid.wave_runs, (own_rows - tile_height) // (2 * grid.wave_rows))
    most = min(runs, grid.budget // cells + grid.run_count) // grid.run_count
    end = min(grid.stop, grid.count_at) if grid.count_at > grid.clock else grid.stop
    return min(most, end - grid.clock)


@outline
def _advance(job: Job, clock: int, runs: int, front: int, lead: int, inside: int) -> None:
    """Run n does the band n behind the front, if that is inside the thread's rows or wedge."""
    grid = job.grid
    bands, height = grid.height // grid.wave_rows, grid.wave_rows
    for number in range(runs):
        run = grid.runs[number % grid.run_count]
        step = grid.steps[run.first_step]
        if (2 * number <= lead) == inside:
            job.generation = grid.generation + clock + number // grid.run_count
            job.key = fork(fork(grid.seed_key, job.generation), run.occasion)
            job.place = number % grid.run_count
            job.repeat, job.numbers, job.table = run.repeat, run.numbers, step.table
            band = (front - number) % bands
            rows = grid.height - band * height if band == bands - 1 else height
            map_strip(job, step, _band(job, band * height, rows))
        flip(job, step)
    for number in range(runs):
        flip(job, grid.steps[grid.runs[number % grid.run_count].first_step])


def _band(job: Job, y: int, height: int) -> Strip:
    """Whole rows, within one row of tiles."""
    grid, strip, corner = job.grid, job.band, job.grid.tiles[0]
    strip.tiles = grid.width // corner.width
    strip.tile = min(y // corner.height * strip.tiles, grid.tile_count - strip.tiles)
    strip.at, strip.y, strip.height = corner.at + y * job.stride, y, height
    strip.width, strip.activity = grid.width, grid.activity + grid.tiles[strip.tile].activity
    return strip
