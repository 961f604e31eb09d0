"""A thread's log of what a run watches for. See `analysis.watches`."""

from rulec.kernels.tiles.layout import Job
from rulec.kir.language import Bytes, Words, outline, trailing_zeros

# The words of a log: the clock and the culprit of its first NaN, then two counts for each quantity.
CLOCK, CULPRIT, HELD = range(3)
# A culprit is the number of a run, a rule and a quantity, in one word, so that the least is first.
RUN_SHIFT, RULE_SHIFT = 40, 16


@outline
def note_nan(job: Job, runs: Words, culprits: Words, states: Bytes, lanes: int) -> None:
    """`runs` is by repeat, and `culprits` by state. A wave does not go in the clock's order."""
    log, clock = job.log, job.generation - job.grid.generation
    while lanes and clock <= log[CLOCK]:
        culprit = runs[job.repeat] << RUN_SHIFT | culprits[states[trailing_zeros(lanes)]]
        if clock < log[CLOCK] or culprit < log[CULPRIT]:
            log[CLOCK], log[CULPRIT] = clock, culprit
        lanes &= lanes - 1


def add_held(job: Job, place: int, count: int) -> None:
    job.log[HELD + place] += count
