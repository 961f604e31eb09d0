"""A stack machine for the conditions and results of one cell.

An instruction is four words of `job.table`: an operation, and its arguments a, b and c.
"""

from rulec.kernels.draws import one_draw
from rulec.kernels.tiles.layout import Job
from rulec.kir.language import Bytes, Record, Words, outline

# These push a value.
CONSTANT, X, Y, TIME = range(4)
STATE = 4  # at the offset (a, b)
AMONG = 5  # whether the state at (a, b) is in the set at c, which is four words of bits
COUNT = 6  # of the set at c in the area at a, remembered in slot b
CHANCE = 7  # of purpose a and threshold b
MARKED = 8  # with the bit a
# These replace the top value.
LOOK_UP = 9  # in the list at a
COUNT_STATE = 10  # in the area at a
NOT, NEGATE, ABSOLUTE = 11, 12, 13
# These replace the top two.
ADD, MULTIPLY, DIVIDE, REMAINDER, MIN, MAX, LESS, EQUAL = range(14, 22)
# If the top value's truth is b, go to a and keep it; otherwise drop it.
SHORTCUT = 22
RETURN = 23

STACK_WORDS = 1024


class Site(Record):
    """The cell in question, at the start of a thread's room for this machine."""

    cell: Bytes
    x: int
    y: int
    marks: int
    serial: int  # differs for each cell that is looked at, so that stale counts are known
    stack: Words
    counts: Words  # for each slot, a serial and a count


def _among(table: Words, states: int, state: int) -> int:
    return table[states + (state >> 6)] >> (state & 63) & 1


def _neighbour(job: Job, site: Site, entry: int) -> int:
    return site.cell[job.table[entry + 1] * job.stride + job.table[entry]]


def _pushed(job: Job, site: Site, at: int) -> int:
    table = job.table
    operation, a, b = table[at], table[at + 1], table[at + 2]
    if operation == AMONG:
        return _among(table, table[at + 3], _neighbour(job, site, at + 1))
    if operation == COUNT:
        if site.counts[2 * b] != site.serial:
            count = 0
            for entry in range(a + 1, table[a], 2):
                count += _among(table, table[at + 3], _neighbour(job, site, entry))
            site.counts[2 * b], site.counts[2 * b + 1] = site.serial, count
        return site.counts[2 * b + 1]
    if operation == STATE:
        return _neighbour(job, site, at + 1)
    if operation == CHANCE:
        return +(one_draw(job.key, a, site.x, site.y) < b)
    if operation == MARKED:
        return site.marks >> a & 1
    if operation == CONSTANT:
        return a
    return site.x if operation == X else site.y if operation == Y else job.generation


def _mapped(job: Job, site: Site, operation: int, a: int, value: int) -> int:
    if operation == NOT:
        return value ^ 1
    if operation == LOOK_UP:
        return job.table[a + value]
    if operation == COUNT_STATE:
        count = 0
        for entry in range(a + 1, job.table[a], 2):
            count += _neighbour(job, site, entry) == value
        return count
    return -value if operation == NEGATE else abs(value)


def _combined(operation: int, left: int, right: int) -> int:
    if operation >= LESS:
        return +(left < right if operation == LESS else left == right)
    if operation >= MIN:
        return min(left, right) if operation == MIN else max(left, right)
    if operation <= MULTIPLY:
        return left + right if operation == ADD else left * right
    if right == -1:  # the one division that can overflow
        return -left if operation == DIVIDE else 0
    return left // right if operation == DIVIDE else left % right


@outline
def evaluate(job: Job, site: Site, at: int) -> int:
    table, top = job.table, site.stack
    while table[at] != RETURN:
        operation = table[at]
        if operation < LOOK_UP:
            top += 1
            top[0] = _pushed(job, site, at)
        elif operation < ADD:
            top[0] = _mapped(job, site, operation, table[at + 1], top[0])
        elif operation < SHORTCUT:
            top -= 1
            top[0] = _combined(operation, top[0], top[1])
        elif top[0] == table[at + 2]:
            at = table[at + 1] - 4
        else:
            top -= 1
        at += 4
    return top[0]
