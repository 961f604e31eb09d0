"""The events of a step. Each thread keeps a log, and reading them joins the logs.

Threads meet events in no fixed order. So a log that is full is a heap, with the last event in the
list's order on top, and an earlier event takes its place. What is listed in the end is then the
same on any number of threads.
"""

from rulec.kernels.runtime.memory import allocate
from rulec.kernels.runtime.records import NO_MEMORY, EventLog, World
from rulec.kernels.tiles.layout import Job
from rulec.kir.language import (
    Bytes,
    Words,
    address,
    copy_bytes,
    export,
    fill_bytes,
    outline,
    trailing_zeros,
)
from rulec.world.events import MOST_LISTED

ROW = 4  # words: the generation that was being made, y, x and the event's number


@export
def forget_events(world: World) -> int:
    """Start a new list. This comes before the first step, since it finds the memory."""
    logs, threads = world.event_logs, world.grid.job_count
    if not address(logs.rows):
        start = allocate(world.allocate, 8 * ROW * (MOST_LISTED + 1) * threads)
        if not start:
            return NO_MEMORY
        for thread in range(threads):
            logs[thread].rows = Words(start) + ROW * (MOST_LISTED + 1) * thread
    for thread in range(threads):
        logs[thread].listed = 0
        fill_bytes(logs[thread].counts, 0, 8 * world.event_count)
    return 0


def clear_events(world: World) -> None:
    """Leave them as in a world that has never stepped."""
    for thread in range(world.grid.job_count if world.event_count else 0):
        log = world.event_logs[thread]
        log.listed = log.clock = 0
        fill_bytes(log.counts, 0, 16 * world.event_count)


def sleep_through(world: World) -> None:
    """The last generation had no events, though the grid's clock has stood still."""
    for thread in range(world.grid.job_count if world.event_count else 0):
        world.event_logs[thread].clock = 0


@outline
def note_events(job: Job, events: Bytes, x: int, y: int, lanes: int) -> None:
    """For a vector of cells, whose `events` count from 1."""
    while lanes:
        lane = trailing_zeros(lanes)
        note_event(job, events[lane] - 1, x + lane, y)
        lanes &= lanes - 1


def note_event(job: Job, event: int, x: int, y: int) -> None:
    world = World(job.grid.world)
    log, kinds = world.event_logs[job.thread], world.event_count
    clock = job.generation - job.grid.generation + 1
    if clock > log.clock:
        log.clock = clock
        fill_bytes(log.counts + kinds, 0, 8 * kinds)
    log.counts[event] += 1
    log.counts[kinds + event] += clock == log.clock  # a wave does not go in the clock's order
    row = log.rows + ROW * log.listed
    row[0], row[1], row[2], row[3] = job.generation + 1, y, x, event
    _keep(log)


def _keep(log: EventLog) -> None:
    """Take in the row that follows those listed."""
    rows = log.rows
    if log.listed < MOST_LISTED:
        log.listed += 1
        if log.listed == MOST_LISTED:
            _make_heap(rows, MOST_LISTED)
    elif _is_before(rows, MOST_LISTED, 0):
        _exchange(rows, MOST_LISTED, 0)
        _sink(rows, 0, MOST_LISTED)


def _is_before(rows: Words, one: int, other: int) -> bool:
    word = 0
    while word < ROW - 1 and rows[ROW * one + word] == rows[ROW * other + word]:
        word += 1
    return rows[ROW * one + word] - rows[ROW * other + word] < 0


def _exchange(rows: Words, one: int, other: int) -> None:
    for word in range(ROW):
        a, b = ROW * one + word, ROW * other + word
        rows[a], rows[b] = rows[b], rows[a]


@outline
def _sink(rows: Words, place: int, count: int) -> None:
    while 2 * place + 1 < count:
        child = 2 * place + 1
        if child + 1 < count and _is_before(rows, child, child + 1):
            child += 1
        if not _is_before(rows, place, child):
            return
        _exchange(rows, place, child)
        place = child


@outline
def _make_heap(rows: Words, count: int) -> None:
    for place in range(count // 2 - 1, -1, -1):
        _sink(rows, place, count)


@export
def read_events(world: World, out: Words, room: int) -> int:
    """Copy the first rows, in ascending order. The result is how many are listed."""
    if not world.event_count:
        return 0
    log = world.event_logs
    for thread in range(1, world.grid.job_count):
        other = log[thread]
        for number in range(other.listed):
            copy_bytes(log.rows + ROW * log.listed, other.rows + ROW * number, 8 * ROW)
            _keep(log)
        other.listed = 0
    if min(room, log.listed) > 0:
        _make_heap(log.rows, log.listed)
        for count in range(log.listed - 1, 0, -1):
            _exchange(log.rows, 0, count)
            _sink(log.rows, 0, count)
        copy_bytes(out, log.rows, 8 * ROW * min(room, log.listed))
        _make_heap(log.rows, log.listed)
    return log.listed


@export
def count_events(world: World, counts: Words) -> int:
    """How often each has happened since the list was started, whether or not it is listed."""
    for event in range(world.event_count):
        counts[event] = 0
        for thread in range(world.grid.job_count):
            counts[event] += world.event_logs[thread].counts[event]
    return 0


@export
def count_emitted(world: World, counts: Words) -> None:
    """How often each happened in the last generation."""
    for event in range(world.event_count):
        counts[event] = 0
        for thread in range(world.grid.job_count):
            log = world.event_logs[thread]
            counts[event] += log.counts[world.event_count + event] * (log.clock == world.grid.clock)
