"""A thread's log of what a run watches for. See `analysis.watches`."""

from rulec.kernels.tiles.layout import Job
from rulec.kir.language import Bytes, Words, outline, trailing_zeros

# The words of a log: the clock and the culprit of its first NaN, then two counts for each quantity.
CLOCK, CULPRIT, HELD = range(3)
# A culprit is the number of a run, a rule and a quantity, in one word, so that the least is first.
RUN_SHIFT, RULE_SHIFT = 40, 16


@outline
def note_nan(job: Job, culprits: Words, states: Bytes, lanes: int) -> None:
    """`culprits` is by state."""
    while lanes and job.generation - job.grid.generation <= job.log[CLOCK]:
        note_culprit(job, culprits[states[trailing_zeros(lanes)]])
        lanes &= lanes - 1


def note_culprit(job: Job, culprit: int) -> None:
    """It has its rule and its quantity. A wave does not go in the clock's order."""
    log, clock = job.log, job.generation - job.grid.generation
    culprit |= job.place << RUN_SHIFT
    if clock < log[CLOCK] or (clock == log[CLOCK] and culprit < log[CULPRIT]):
        log[CLOCK], log[CULPRIT] = clock, culprit


def add_held(job: Job, place: int, count: int) -> None:
    job.log[HELD + place] += count
