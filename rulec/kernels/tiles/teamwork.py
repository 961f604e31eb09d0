"""What every way of scheduling needs: a barrier, and running a stage on a strip."""

from rulec.kernels.tiles.layout import Job, Step, Strip
from rulec.kir.language import atomic_add, atomic_load, call, outline, pause

_SPINS = 4000  # before letting the system run another thread


@outline
def meet(job: Job) -> None:
    grid = job.grid
    if grid.threads > 1:
        job.barriers += grid.threads
        atomic_add(grid.arrivals, 1)
        spins = 0
        while atomic_load(grid.arrivals) < job.barriers:
            pause()
            spins += 1
            if spins > _SPINS:
                call(grid.give_way)


@outline
def map_strip(job: Job, step: Step, strip: Strip) -> int:
    for number in range(step.halo_count):
        call(job.grid.fill_halo, job, strip, step.halos[number])
    return call(step.function, job, strip)
