"""The order of a `shuffled` run: occupants go by their keys, the least first."""

from rulec.kernels.draws import fork
from rulec.kernels.tiles.layout import Job
from rulec.kernels.turns.scalars import choose
from rulec.kir.language import Bytes, Longs, Record, export, fill_bytes, inline, shift_right

LOW_HALF = 0xFFFFFFFF  # a place has x there, and y in its high half
_TOP_BIT = -(2**63)


class Queue(Record):
    """What `job.table` holds. The planes are used as plain arrays, except for `waiting`."""

    keys: int  # of the turns, in order
    places: int  # where the occupant of each turn is
    waiting: int  # at each cell: 1 + the turn that its occupant has yet to take, or 0
    found: int  # the places in reading order
    buckets: int
    wanted: int  # from here on, a byte for each state: 0 if its turn is sure to do nothing


@export
def line_up(job: Job) -> None:
    grid, queue = job.grid, Queue(job.table)
    progress, found = grid.runs[job.place].progress, Longs(job.planes[queue.found])
    wanted, count = Bytes(job.table + 5), 0
    for y in range(grid.height if progress.turns else 0):
        cells = Bytes(job.planes[0]) + (grid.origin + y * job.stride)
        for x in range(grid.width):
            found[count] = y << 32 | x
            count += wanted[cells[x]]
    progress.turns = count
    keys, places = Longs(job.planes[queue.keys]), Longs(job.planes[queue.places])
    _sort(job, found, Longs(job.planes[queue.buckets]), keys, places, count)
    waiting = Longs(job.planes[queue.waiting]) + grid.origin
    for turn in range(count):
        waiting[shift_right(places[turn], 32) * job.stride + (places[turn] & LOW_HALF)] = turn + 1


def _sort(job: Job, found: Longs, buckets: Longs, keys: Longs, places: Longs, count: int) -> None:
    """Keys are spread evenly, so few share one of twice as many buckets, where there is room."""
    key_of_run, width = job.key, job.grid.width
    spread = min(2 * count, width * job.grid.height)
    fill_bytes(Bytes(buckets), 0, 8 * spread + 8)
    for n in range(count):
        buckets[choose(shift_right(_key(key_of_run, width, found[n]), 32), spread) + 1] += 1
    total = 0
    for bucket in range(spread):
        total += buckets[bucket]
        buckets[bucket] = total
    for n in range(count):
        key = _key(key_of_run, width, found[n])
        bucket = choose(shift_right(key, 32), spread)
        turn = buckets[bucket]
        keys[turn], places[turn], buckets[bucket] = key, found[n], turn + 1
    for n in range(1, count):
        key, place, turn = keys[n], places[n], n
        while turn and keys[turn - 1] ^ _TOP_BIT > key ^ _TOP_BIT:
            keys[turn], places[turn] = keys[turn - 1], places[turn - 1]
            turn -= 1
        keys[turn], places[turn] = key, place


@inline
def _key(key_of_run: int, width: int, place: int) -> int:
    return fork(key_of_run, 1 + shift_right(place, 32) * width + (place & LOW_HALF))


@inline
def carry_turn(waiting: Longs, places: Longs, there: int, at: int, x: int, y: int) -> None:
    """A swap brings the occupant from `there` to the cell `at`, with any turn that it has left."""
    turn = waiting[there]
    waiting[at], waiting[there] = turn, 0
    if turn:
        places[turn - 1] = y << 32 | x
