"""Proposes changes by walking a decision tree, at much the same cost for any number of rules.

`job.table` starts with the root, the number of levels, and the (dx, dy) that each level looks at.
A node has a child for each state. The word before a leaf is its verdict: a state to become,
KEEP, or minus the index of a list of the images that may still match, which ends in 0.
Images, rules and changes are the records below, found by their index in the table.
"""

from rulec.kernels.bytecode import STACK_WORDS, Site, evaluate
from rulec.kernels.draws import one_draw
from rulec.kernels.tiles.layout import Job
from rulec.kir.language import (
    MOST_LANES,
    Bytes,
    Record,
    Shorts,
    Words,
    export,
    load,
    outline,
    store,
    u8,
)
from rulec.world.draws import CHANGE, IMAGE

KEEP = -1
MOST_LEVELS = 12

# A thread's room, in bytes. The first four parts are the results, a lane each.
BECOMES, WRITES, RESTLESS, PROPOSED = 0, MOST_LANES, 2 * MOST_LANES, 3 * MOST_LANES
_SHIFTS = 5 * MOST_LANES
_MATCHES = _SHIFTS + 8 * MOST_LEVELS
_SITE = _MATCHES + 8 * 8
_STACK = _SITE + 8 * 8
COUNTS = _STACK + 8 * STACK_WORDS


class ImageRecord(Record):
    rule: int  # the index of its thresholds, one for each change, and then one that no draw reaches
    matches: int  # bytecode
    hopes: int  # bytecode for whether it could match after other draws or at another time; or 0
    changes: int  # the first, with the others and then a `stay` after it


class ChangeRecord(Record):
    code: int
    allowed: int  # bytecode, as are the next two; 0 where there is nothing to do
    result: int
    other: int


@export
def decide(job: Job, cells: Bytes, marks: Bytes, x: int, y: int, count: int, room: Bytes) -> None:
    """Fill the results for `count` cells of a row, at most a vector."""
    table, shifts = job.table, Words(room + _SHIFTS)
    root, levels = table[0], table[1]
    for level in range(levels):
        shifts[level] = table[2 * level + 3] * job.stride + table[2 * level + 2]
    store(room + BECOMES, load(cells))
    store(room + RESTLESS, u8(0))
    store(Shorts(room + PROPOSED), u8(0))
    for lane in range(count):
        node = root
        for level in range(levels):
            node = table[node + cells[lane + shifts[level]]]
        verdict = table[node - 1]
        if verdict < KEEP:
            site = Site(room + _SITE)
            site.cell, site.x, site.y = cells + lane, x + lane, y
            site.marks = marks[lane] & job.marked
            site.stack, site.counts = Words(room + _STACK), Words(room + COUNTS)
            site.serial += 1
            _try_images(job, site, table - verdict, room, lane)
        else:
            room[BECOMES + lane] = cells[lane] if verdict == KEEP else verdict


@outline
def _try_images(job: Job, site: Site, listed: Words, room: Bytes, lane: int) -> None:
    table, matches, found, rule = job.table, Words(room + _MATCHES), 0, 0
    while listed[0]:
        image = ImageRecord(table + listed[0])
        if found and image.rule != rule:
            break
        rule = image.rule
        if image.hopes and evaluate(job, site, image.hopes):
            room[RESTLESS + lane] = 1
        if evaluate(job, site, image.matches):
            matches[found] = image.changes
            found += 1
        listed += 1
    if not found:
        return
    nth = one_draw(job.key, IMAGE, site.x, site.y) * found >> 32 if found > 1 else 0
    drawn = 0
    if table[rule] < 1 << 32:
        draw = one_draw(job.key, CHANGE, site.x, site.y)
        while draw >= table[rule + drawn]:
            drawn += 1
    change = ChangeRecord(table + matches[nth])[drawn]
    if change.allowed and not evaluate(job, site, change.allowed):
        return
    Shorts(room + PROPOSED)[lane] = change.code
    if change.result:
        room[BECOMES + lane] = evaluate(job, site, change.result)
    if change.other:
        room[WRITES + lane] = evaluate(job, site, change.other)
